"""Holds a config to defaults, by the rules of yacs 0.1.8."""

import ast
import warnings
from collections.abc import Iterator
from enum import Enum, auto

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Place, UnknownValue
from indexer.frameworks.yacs.defaults import DeclaredNode, DeclaredValue, Defaults, Unread
from indexer.plumbing.dataclass import dataclass

_NONE = type(None)
_SEQUENCES = (list, tuple)
_PLAIN_TYPES = (*_SEQUENCES, str, int, float, bool, _NONE)


class Objection(Enum):
    UNDECLARED = auto()
    RENAMED = auto()
    WRONG_TYPE = auto()
    UNREAD = auto()
    """The key is not among those that we know of, but its section may have more."""


@dataclass(frozen=True, eq=False)
class Refusal:
    """A key that yacs refuses, or may refuse."""

    objection: Objection
    keys: tuple[str, ...]
    """The path to it from the top of the config."""
    place: Place
    choices: tuple[str, ...] = ()
    """The declared keys that may be meant; the key's new name; or the names of the types that are taken."""
    given_type: str = ""
    unread: Unread | None = None

    @property
    def name(self) -> str:
        return ".".join(self.keys)


def judge_config(defaults: Defaults, config: ConfigTable) -> list[Refusal]:
    """Return all that `merge_from_file` would object to. yacs itself stops at the first."""
    return list(_judge_section(defaults, defaults.top, config, ()))


def _judge_section(
    defaults: Defaults, section: DeclaredNode, config: ConfigTable, above: tuple[str, ...]
) -> Iterator[Refusal]:
    for key, value in config.items():
        keys = (*above, str(key))
        name = ".".join(keys)
        place = config.places[key]
        default = section.keys.get(key)
        if isinstance(default, DeclaredNode) and isinstance(value, ConfigTable):
            yield from _judge_section(defaults, default, value, keys)
        elif default is not None:
            yield from _judge_type(default, value, keys, place)
        elif section.allows_new or name in defaults.deprecated:
            continue
        elif section.unread:
            yield Refusal(Objection.UNREAD, keys, place, unread=section.unread)
        elif name in defaults.renamed:
            yield Refusal(Objection.RENAMED, keys, place, (defaults.renamed[name],))
        else:
            unused = tuple(declared for declared in section.keys if declared not in config)
            yield Refusal(Objection.UNDECLARED, keys, place, unused)


def _judge_type(
    default: DeclaredNode | DeclaredValue, value: ConfigValue, keys: tuple[str, ...], place: Place
) -> Iterator[Refusal]:
    given = decoded_type(value)
    if given is UnknownValue:
        return
    if isinstance(default, DeclaredNode):
        if not default.unread:  # an unread one may be no section at all
            yield Refusal(Objection.WRONG_TYPE, keys, place, (_type_name(ConfigTable),), _type_name(given))
    elif default.types is not None and not any(_can_replace(original, given) for original in default.types):
        expected = tuple(sorted(map(_type_name, default.types)))
        yield Refusal(Objection.WRONG_TYPE, keys, place, expected, _type_name(given))


def decoded(value: ConfigValue) -> ConfigValue:
    """Return a value once yacs has read any text as a Python literal, as it does `1e-4` and `(1, 2)`."""
    if not isinstance(value, str):
        return value
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            literal: ConfigValue = ast.literal_eval(value)
            return literal
    except (ValueError, SyntaxError):
        return value
    except (TypeError, MemoryError, RecursionError):
        return UNKNOWN


def decoded_type(value: ConfigValue) -> type:
    value = decoded(value)
    return str if isinstance(value, str) else type(value)


def _can_replace(original: type, given: type) -> bool:
    """Return whether yacs takes one type for another. It never takes an int for a float."""
    if original is given:
        return True
    if _NONE in (original, given):
        return original in _PLAIN_TYPES and given in _PLAIN_TYPES
    return original in _SEQUENCES and given in _SEQUENCES


def _type_name(value_type: type) -> str:
    if value_type is ConfigTable:
        return "a section"
    if value_type is _NONE:
        return "None"
    return "an int" if value_type is int else f"a {value_type.__name__}"
