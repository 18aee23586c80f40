"""Hydra's own configs: the groups that every app has, and the keys of its `hydra` section."""

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Place
from indexer.frameworks.hydra.files import ConfigFile, DefaultsEntry
from indexer.frameworks.hydra.structured import Schema, Structured

ROOT = "hydra/config"
PLACE = Place("<hydra>")

_OPTIONS = {
    "output": ["default"],
    "launcher": ["basic"],
    "sweeper": ["basic"],
    "help": ["default"],
    "hydra_help": ["default"],
    "hydra_logging": ["default", "hydra_debug", "none", "disabled"],
    "job_logging": ["default", "stdout", "none", "disabled"],
    "callbacks": [],
    "env": ["default"],
}
"""The first option of each group is the one that is chosen."""


def _section(name: str, keys: str, **sections: ConfigValue) -> Structured:
    """The values are left unknown: they differ between versions, and nothing that we check depends on them."""
    section = Structured(Schema(name, {}))
    section.update(dict.fromkeys(keys.split(), UNKNOWN))
    section.update(sections)
    return section


def _configs() -> dict[str, ConfigFile]:
    settings = _section(
        "Hydra's own config",
        "mode searchpath hydra_logging job_logging sweeper launcher callbacks help hydra_help output_subdir overrides"
        " runtime verbose",
        run=_section("hydra.run", "dir"),
        sweep=_section("hydra.sweep", "dir subdir"),
        job=_section("hydra.job", "name chdir override_dirname id num config_name env_set env_copy config"),
    )
    defaults = [DefaultsEntry(PLACE, None, "_self_")]
    configs = {}
    for group, options in _OPTIONS.items():
        defaults.append(DefaultsEntry(PLACE, group, options[0] if options else None))
        for option in options:
            configs[f"hydra/{group}/{option}"] = ConfigFile(PLACE, ConfigTable(), package="hydra")
    configs[ROOT] = ConfigFile(PLACE, settings, defaults=tuple(defaults))
    return configs


CONFIGS = _configs()
GROUPS = frozenset({"hydra", *(f"hydra/{group}" for group in _OPTIONS)})
