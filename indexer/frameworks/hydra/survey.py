"""What the trials of one config folder show together. A fault of one trial is weighed against all the others."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from indexer.configs.tree import ConfigTable, ConfigValue, Place, children
from indexer.frameworks.hydra.overrides import Override
from indexer.frameworks.hydra.resolving import InterpolationError, KeyPath, ValueAtPath, spell
from indexer.frameworks.hydra.trials import Trial
from indexer.plumbing.dataclass import dataclass


@dataclass(frozen=True, eq=False)
class Survey:
    trials: Sequence[Trial]
    typed_overrides: Sequence[Override] = ()
    """Those of the commands that the repository's scripts and documents have."""

    @cached_property
    def sound_trials(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.is_sound]

    @cached_property
    def sound_files(self) -> set[str]:
        """The files that are part of some composition which Hydra accepts."""
        return {path for trial in self.sound_trials if trial.composition for path in trial.composition.files}

    @cached_property
    def choice_keys(self) -> set[str]:
        """The groups that some defaults list has."""
        keys: set[str] = set()
        for trial in self.trials:
            added = {override.choice_key for override in trial.overrides if override.action == "add"}
            keys.update(trial.composition.defaults.choices.keys() - added if trial.composition else ())
        return keys

    @cached_property
    def swept_keys(self) -> dict[str, Place]:
        """The keys that `hydra.sweeper.params` has, as they are written. Each becomes an override."""
        keys = {}
        for params in self._sweeper_settings("params"):
            if isinstance(params, ConfigTable):
                keys.update({str(key): place for key, place in params.places.items()})
        return keys

    @cached_property
    def sweeps_by_code(self) -> bool:
        """Whether a sweeper is given a function that chooses the overrides, and may so add any key."""
        return any(self._sweeper_settings("custom_search_space"))

    def _sweeper_settings(self, key: str) -> Iterator[ConfigValue]:
        """Yield what each trial has under `hydra.sweeper.KEY`."""
        for trial in self.trials:
            section = trial.composition.hydra_settings if trial.composition else None
            for name in ("sweeper", key):
                section = section.get(name) if isinstance(section, ConfigTable) else None
            yield section

    def may_give(self, path: KeyPath) -> bool:
        """Tell whether some composition has a key, or may have it."""
        for trial in self.trials:
            try:
                if trial.resolver:
                    trial.resolver.select(path)
                    return True
            except InterpolationError as error:
                if error.failure != "absent" or error.source:
                    return True
        return False

    def keys_in(self, path: KeyPath) -> set[str] | None:
        """Return the keys that a mapping has in any composition. None if it is no mapping, as for `cfg.name.upper`."""
        mappings = []
        for trial in self.sound_trials:
            try:
                mappings.append(trial.resolver.select(path).value if trial.resolver else None)
            except InterpolationError:
                continue
        tables = [mapping for mapping in mappings if isinstance(mapping, ConfigTable)]
        return {str(key) for table in tables for key in table} if tables else None

    def is_typed(self, path: KeyPath) -> bool:
        """Tell whether a written command or a sweep sets a key, a key inside it, or a whole mapping around it."""
        key = spell(path)
        if any(f"{swept.lstrip('+')}.".startswith(f"{key}.") for swept in self.swept_keys):
            return True
        for override in self.typed_overrides:
            if override.action != "delete" and f"{override.key}.".startswith(f"{key}."):
                return True
            if key.startswith(f"{override.key}.") and not isinstance(override.value, str | int | float | None):
                return True
        return False


def leaves(value: ConfigValue, path: KeyPath = ()) -> Iterator[ValueAtPath]:
    """Yield each value of a config that is no mapping or list."""
    for key, child in value.items() if isinstance(value, ConfigTable) else enumerate(children(value)):
        if isinstance(child, ConfigTable | list):
            yield from leaves(child, (*path, key))
        else:
            yield ValueAtPath(child, (*path, key))
