"""Reads one YAML, JSON or TOML file. Each format's own library gives the values; the places are added here.

It takes a file's path and bytes, and gives the values of `configs/tree.py`, or raises `ConfigError`. Start at `read`
below, which hands the file's text (`text.py`) to the module for its format. `python_file.py` only parses.
"""

from collections.abc import Callable

from indexer.configs import tree
from indexer.configs.formats.json_file import read_json
from indexer.configs.formats.text import FileText, decode, point, spelled
from indexer.configs.formats.toml_file import read_toml
from indexer.configs.formats.yaml_file import read_yaml
from indexer.configs.tree import ConfigError, ConfigValue, LoadFailure, Place

__all__ = [
    "SUFFIXES",
    "TOO_LARGE",
    "decode",
    "is_data_file",
    "point",
    "read",
    "read_strict_yaml",
    "spelled",
    "suffix_of",
    "too_large",
]

SUFFIXES = (".yaml", ".yml", ".json", ".toml")
TOO_LARGE = f"it is past the limit of {tree.MAX_DEPTH} levels or {tree.MAX_VALUES:,} values"


def suffix_of(path: str) -> str:
    """Return a file's suffix in lower case. `open` does not mind `.YAML`, so neither do we."""
    return "." + path.rpartition(".")[2].lower()


def is_data_file(path: str) -> bool:
    return suffix_of(path) in SUFFIXES


def too_large(path: str) -> ConfigError:
    return ConfigError(Place(path), TOO_LARGE, kind=LoadFailure.UNREADABLE)


def read(path: str, data: bytes) -> ConfigValue:
    """Return the values of a YAML, JSON or TOML file. Raises `ConfigError`."""
    file = FileText(path, data)
    try:
        match suffix_of(path):
            case ".json":
                values = read_json(file)
            case ".toml":
                values = read_toml(file)
            case _:
                values = read_yaml(file)
    except RecursionError:
        raise too_large(path) from None
    if not tree.is_within_limits([values]):
        raise too_large(path)
    return values


def read_strict_yaml(path: str, data: bytes, scalar_rule: Callable[[str, str], str]) -> ConfigValue:
    """Return the values for a library that types unquoted scalars by its own rule, and refuses a repeated key.

    An empty file gives None. Raises `ConfigError`.
    """
    return read_yaml(FileText(path, data), scalar_rule)
