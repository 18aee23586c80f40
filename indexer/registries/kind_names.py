"""Names the kind of a discovered registry, after what its own code calls it."""

import re
from collections.abc import Iterable

from indexer.interpreter import hierarchy
from indexer.interpreter.values import Class, Dict
from indexer.lock.kinds import in_words
from indexer.registries.component_tables import Find
from indexer.registries.components import calls_at, registering_call
from indexer.registries.homes import Home

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?<![A-Za-z]2)(?=[A-Z])")
"""Where a name in camel case has one. `Seq2Seq` is a single word."""
_EMPTY_WORDS = frozenset(
    """add all available base builtin builtins by call catalog class classes cls collection common content core create
    data deco decorator default dict do entries entry factory fn fns func funcs get global helpers id index inner item
    items key known list lookup make map mapping meta mixin module name names new obj objects of reg register
    registered registration registries registry resolver set store str string subclass subclasses supported table
    tables the to type types util utils wrap wrapper""".split()
)
"""They say how components are kept, and nothing of what they are."""


def kind_of(find: Find, home: Home, *, is_alone: bool) -> str:
    """From the first name that says what is held. `is_alone` if the holder has no other table."""
    around = _words(home.module.name.rpartition(".")[2])
    for name in _names(find, home, is_alone):
        if not name.endswith("__") and (words := _what_is_held(_words(name), around)):
            return in_words("_".join(words)).replace(" ", "_")
    return "component"


def kind_of_variant(find: Find, kind: str, neighbours: Iterable[tuple[Find, Home]]) -> str:
    """A table with other components for a few of its neighbour's names, as `LAYERS_FAST` has, is of that one's kind."""
    stem = kind.rpartition("_")[0]
    for other, home in neighbours if stem else ():
        is_part = find.table.entries.keys() < other.table.entries.keys()
        if is_part and kind_of(other, home, is_alone=True) in (stem, in_words(stem)):
            return kind_of(other, home, is_alone=True)
    return kind


def _names(find: Find, home: Home, is_alone: bool) -> list[str]:
    """The most telling first."""
    variable, inner = home.name.rpartition(".")[2], list(reversed(home.rest))
    names = [variable, *inner] if is_alone and _is_named_for_contents(find, home) else [*inner, variable]
    if find.by_calls:
        at = find.by_calls[0].store.at
        registrar = (registering_call(at) or calls_at(at)[-1]).function
        names.append(registrar.target.partition(".<locals>.")[0].rpartition(".")[2])
    package, *modules = home.module.name.split(".")
    return [*names, *reversed(modules or [package])]


def _is_named_for_contents(find: Find, home: Home) -> bool:
    """An object or a closure is, since the code that it shares with others names its dict. So is their base class."""
    if not isinstance(home.holder, Class):
        return not isinstance(home.holder, Dict)
    first = find.additions[0].component.value if find.additions else None
    return isinstance(first, Class) and home.holder in hierarchy.resolution_order(first)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _WORD_BREAK.sub("_", name).lower())


def _what_is_held(words: list[str], around: list[str]) -> list[str]:
    """`model` of `register_model`, `NAME_TO_MODEL` or `MODEL2FN`. The last style is terse: `around` spells it out."""
    for word in words:
        if len(sides := word.split("2")) == 2 and all(sides) and len(telling := _telling(sides)) < 2:
            spelt_out = [_spelt_out(short, around) for short in telling]
            return _telling([new for old in words for new in (spelt_out if old == word else [old])])
    at = words.index("to") if "to" in words else 0
    return _telling(words[at:]) or _telling(words[:at])


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in _EMPTY_WORDS]


def _spelt_out(short: str, words: list[str]) -> str:
    return next((word for word in _telling(words) if re.match(".*?".join(short), word)), short)
