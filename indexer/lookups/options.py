"""The values of the flow analysis. An expression has a list of options: the things that it may be."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from indexer.lookups.records import ANY_KEY, EACH, KWARGS, UNKNOWN_ORIGIN, NameLookup, Origin
from indexer.lookups.symbols import Symbol
from indexer.source import facts

MAX_OPTIONS = 40
"""Each `if` may double the options of a variable. Those beyond this many are dropped."""
_MAX_KEYS = 6
"""Code that walks down a config in a loop would otherwise make ever longer origins."""

Option = Origin | NameLookup | Symbol
"""Data with its origin, the component that a lookup found, or a function, class, module or registry."""


def origins_in(options: Iterable[Option]) -> list[Origin]:
    return [option for option in options if isinstance(option, Origin)]


def lookups_in(options: Iterable[Option]) -> list[NameLookup]:
    return [option for option in options if isinstance(option, NameLookup)]


def symbols_in(options: Iterable[Option]) -> list[Symbol]:
    return [option for option in options if not isinstance(option, (Origin, NameLookup))]


def derived_from(options: Iterable[Option]) -> list[Option]:
    """Return the options of a value that is worked out from these, such as `name.lower()` or `f"{name}_v2"`."""
    derived: list[Option] = []
    for origin in origins_in(options):
        # A literal that is only a part of a name is no use of one.
        if origin.literal is None and origin not in (UNKNOWN_ORIGIN, KWARGS):
            derived.append(replace(origin, is_derived=True))
    return derived[:MAX_OPTIONS] or [UNKNOWN_ORIGIN]


def inside(owners: Iterable[Option], key: str) -> list[Option]:
    """Return the options of what lies under a key of these."""
    found: list[Option] = []
    for owner in owners:
        if not isinstance(owner, Origin) or owner.is_derived:
            found.append(Origin(keys=(key,)))
        elif owner.literal is not None:
            is_default = owner.is_default or key == ANY_KEY
            for part in _parts(owner.literal, key):
                found.append(Origin(literal=part, file=owner.file, is_default=is_default))
        elif len(owner.keys) < _MAX_KEYS:
            found.append(owner.below(key))
    return found[:MAX_OPTIONS] or [UNKNOWN_ORIGIN]


def _parts(literal: facts.Expression, key: str) -> Iterator[facts.Expression]:
    """Yield what a list or a dict that is written out has under a key."""
    match literal:
        case facts.Display(_, items) if key in (EACH, ANY_KEY):
            yield from items
        case facts.DictDisplay(items) if all(isinstance(item.key, facts.Constant) for item in items):
            for item in items:
                if isinstance(item.key, facts.Constant) and key in (item.key.value, ANY_KEY):
                    yield item.value
        case facts.Call(facts.Name("dict"), [], keywords):
            yield from (keyword.value for keyword in keywords if keyword.name == key)
