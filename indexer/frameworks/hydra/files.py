"""Reads one config as Hydra does: its values, its `# @package` header and its defaults list."""

import re

from indexer.configs import formats
from indexer.configs.tree import UNKNOWN, ConfigError, ConfigTable, ConfigValue, Place, UnknownValue, children
from indexer.frameworks.hydra.errors import CompositionError
from indexer.frameworks.hydra.interpolation import MalformedInterpolationError, is_interpolated, parse_template
from indexer.plumbing.dataclass import dataclass

SELF = "_self_"
_HEADER_LENGTH = 512
"""Hydra looks no further for a header."""
_HEADER_LINE = re.compile(r"#\s*@")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:_[0-9]+)*(?:\.[0-9_]*)?[eE][-+]?[0-9]+")
"""The numbers that are text to YAML 1.1, such as `1e-3`."""

Choice = str | tuple[str, ...] | UnknownValue | None
"""What is chosen of a group: an option, several, something that depends on the run, or nothing."""


@dataclass(frozen=True)
class DefaultsEntry:
    """One item of a defaults list: `- group@package: option`, or with no group a plain `- path@package`."""

    place: Place
    group: str | None
    choice: Choice
    package: str | None = None
    is_optional: bool = False
    is_override: bool = False

    @property
    def is_self(self) -> bool:
        return self.choice == SELF


@dataclass(frozen=True, eq=False)
class ConfigFile:
    """A YAML file, or a node that code has stored under a file's name."""

    place: Place
    values: ConfigTable | list[ConfigValue]
    """Without the defaults list."""
    package: str | None = None
    defaults: tuple[DefaultsEntry, ...] = ()

    @staticmethod
    def unread(place: Place) -> "ConfigFile":
        """Return a config that may hold anything, and list any defaults."""
        return ConfigFile(place, ConfigTable(), defaults=(DefaultsEntry(place, None, UNKNOWN),))


def read_values(path: str, data: bytes) -> ConfigTable | list[ConfigValue]:
    """Return what `OmegaConf.load` gives. Raises ConfigError."""
    values = formats.read_strict_yaml(path, data, _omegaconf_type)
    if values is None:
        return ConfigTable(Place(path))
    if isinstance(values, str):  # OmegaConf takes a lone word for a key
        table = ConfigTable(Place(path))
        table.put(values, None)
        return table
    if not isinstance(values, ConfigTable | list):
        raise ConfigError(Place(path), "a config must be a mapping or a list")
    require_loadable(values, Place(path))
    return values


def _omegaconf_type(written: str, yaml_type: str) -> str:
    if yaml_type == "timestamp":
        return "str"
    return "float" if yaml_type == "str" and _NUMBER.fullmatch(written) else yaml_type


def require_loadable(value: ConfigValue, place: Place) -> None:
    """Refuse what is sound YAML, and still cannot be put into an OmegaConf config."""
    if is_interpolated(value):
        try:
            parse_template(str(value))
        except MalformedInterpolationError as error:
            problem = f"the interpolation in {str(value)!r} is malformed: {error}"
            raise CompositionError(getattr(value, "place", place), problem, subject=str(value)) from None
    if isinstance(value, ConfigTable) and None in value:
        raise CompositionError(value.places.get(None, place), "a key cannot be null", "quote it", subject="null")
    for child in children(value):
        require_loadable(child, place)


def read_config_file(path: str, data: bytes, *, is_legacy: bool) -> ConfigFile:
    """Raises ConfigError. `is_legacy` allows what Hydra does only with a `version_base` below 1.2."""
    package = header_package(path, data)
    return split_defaults(Place(path), read_values(path, data), package, is_legacy=is_legacy)


def lists_defaults(path: str, data: bytes) -> bool:
    """Tell whether a file has a defaults list, sound or not. Raises ConfigError."""
    values = formats.read_strict_yaml(path, data, _omegaconf_type) if b"defaults" in data else None
    return isinstance(values, ConfigTable) and isinstance(values.get("defaults"), list)


def header_package(path: str, data: bytes) -> str | None:
    """Return the package that the first lines name. Any other comment ends them."""
    package = None
    for number, line in enumerate(formats.decode(path, data)[:_HEADER_LENGTH].splitlines(), 1):
        if not line.strip():
            continue
        if not _HEADER_LINE.match(line.strip()):
            break
        words = line.strip().lstrip("#").split()
        if len(words) != 2:
            problem = "Hydra takes this comment for a header, which must be one @key and one value"
            raise CompositionError(formats.point(path, number), problem, subject=line.strip())
        if words[0] == "@package":
            package = words[1]
    return package


def split_defaults(
    place: Place, values: ConfigTable | list[ConfigValue], package: str | None, *, is_legacy: bool
) -> ConfigFile:
    if not isinstance(values, ConfigTable) or "defaults" not in values:
        return ConfigFile(place, values, package)
    list_place = values.places.get("defaults", place)
    if not isinstance(values["defaults"], list):
        raise CompositionError(list_place, "'defaults' must be a list", subject="defaults")
    entries = [_entry(item, list_place, is_legacy) for item in values["defaults"]]
    selves = [entry for entry in entries if entry.is_self]
    if len(selves) > 1:
        raise CompositionError(selves[1].place, "_self_ is listed twice", "remove one", subject=SELF)
    return ConfigFile(place, values.without("defaults"), package, tuple(entries))


def _entry(item: ConfigValue, list_place: Place, is_legacy: bool) -> DefaultsEntry:
    place = getattr(item, "place", None) or list_place
    if isinstance(item, UnknownValue):
        return DefaultsEntry(place, None, item)
    if isinstance(item, str):
        path, package = _split_package(item)
        if path == SELF and package is not None:
            raise CompositionError(place, "_self_ takes no package", subject=str(item))
        return DefaultsEntry(place, None, path, package)
    is_optional = False
    if is_legacy and isinstance(item, ConfigTable) and len(item) > 1:
        is_optional = bool(item.get("optional"))
        item = item.without("optional")
    if not isinstance(item, ConfigTable) or len(item) != 1 or not isinstance(next(iter(item)), str):
        problem = "an item of a defaults list must be a config's name, or one 'group: option'"
        raise CompositionError(place, problem, subject="defaults")
    ((key, chosen),) = item.items()
    place = item.places.get(key, place)
    head, package = _split_package(key)
    *keywords, group = head.split(" ")
    if not group:
        raise CompositionError(place, f"{key!r} names no group", subject=key)
    is_optional = is_optional or "optional" in keywords
    return DefaultsEntry(place, group, as_choice(chosen, group, place), package, is_optional, "override" in keywords)


def as_choice(chosen: object, group: str, place: Place) -> Choice:
    if chosen is None or isinstance(chosen, str | UnknownValue):
        return chosen
    if isinstance(chosen, list) and all(isinstance(option, str) for option in chosen):
        return tuple(option for option in chosen if isinstance(option, str))
    problem = f"the option of {group!r} must be a name or a list of names"
    raise CompositionError(place, problem, "quote it if it is a name", subject=group)


def _split_package(written: str) -> tuple[str, str | None]:
    name, at_sign, package = written.partition("@")
    if not at_sign:
        return name, None
    return name, package.partition(":")[0]
