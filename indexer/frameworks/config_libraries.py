"""The functions of config libraries that load a file or copy a config, so that keys can be followed through them."""

from indexer.lookups.records import ConfigFunctions

_LOADERS = {
    "yaml": ("load", "safe_load", "full_load", "unsafe_load"),
    "ruamel.yaml": ("load", "safe_load", "round_trip_load", "YAML().load"),
    "hyperpyyaml": ("load_hyperpyyaml",),
    "omegaconf.OmegaConf": ("load",),
    **dict.fromkeys(("toml", "tomli", "tomlkit", "rtoml"), ("load", "loads")),
    **dict.fromkeys(("json5", "commentjson", "orjson", "simplejson", "ujson"), ("load", "loads")),
}

CONFIG_FUNCTIONS = ConfigFunctions(
    loaders=frozenset(f"{library}.{function}" for library, functions in _LOADERS.items() for function in functions),
    copiers=frozenset({"omegaconf.OmegaConf.to_container", "omegaconf.OmegaConf.to_object"}),
    copy_methods=frozenset({"clone", "deepcopy", "to_dict"}),  # of yacs, mmengine and addict
)
