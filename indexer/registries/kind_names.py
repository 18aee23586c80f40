"""Names the kind of a discovered registry after what its own code calls it.

`NAME_TO_MODEL`, `register_model` and `models/registry.py` all give `model`. The words only label the kind: whether a
dict is a registry has been decided before.
"""

import re
from collections.abc import Iterable

from indexer.interpreter import hierarchy
from indexer.interpreter.values import Class, Dict
from indexer.lock.kinds import in_words
from indexer.registries.calls import calls_at, registering_call
from indexer.registries.component_tables import ComponentTable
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


def kind_of(found: ComponentTable, home: Home, *, is_alone: bool) -> str:
    """Return the kind from the first name that says what is held. `is_alone` if the holder has no other table."""
    module_words = _words(home.module.name.rpartition(".")[2])
    for name in _names_around(found, home, is_alone):
        if name.endswith("__"):
            continue
        if words := _what_is_held(_words(name), module_words):
            return in_words("_".join(words)).replace(" ", "_")
    return "component"


def kind_of_variant(found: ComponentTable, kind: str, neighbours: Iterable[tuple[ComponentTable, Home]]) -> str:
    """Return the kind of the neighbour that a table is a variant of, or else `kind`.

    `LAYERS_FAST` has other components for a few of the names in `LAYERS`, and so holds layers too.
    """
    stem = kind.rpartition("_")[0]
    if not stem:
        return kind
    for neighbour, home in neighbours:
        if found.table.entries.keys() < neighbour.table.entries.keys():
            neighbours_kind = kind_of(neighbour, home, is_alone=True)
            if neighbours_kind in (stem, in_words(stem)):
                return neighbours_kind
    return kind


def _names_around(found: ComponentTable, home: Home, is_alone: bool) -> list[str]:
    """Return the names of the dict, its holder, its registrar and its module, the most telling first."""
    variable = home.name.rpartition(".")[2]
    attributes = list(reversed(home.rest))
    if is_alone and _holder_is_named_for_contents(found, home):
        names = [variable, *attributes]
    else:
        names = [*attributes, variable]
    if found.added_by_calls:
        moment = found.added_by_calls[0].store.at
        registrar = (registering_call(moment) or calls_at(moment)[-1]).function
        outermost = registrar.target.partition(".<locals>.")[0]
        names.append(outermost.rpartition(".")[2])
    package, *modules = home.module.name.split(".")
    return [*names, *reversed(modules or [package])]


def _holder_is_named_for_contents(found: ComponentTable, home: Home) -> bool:
    """Tell whether the holder's name says more than the dict's.

    That of an object or a closure does, since code that it shares with others names its dict. So does that of the
    components' base class.
    """
    if not isinstance(home.holder, Class):
        return not isinstance(home.holder, Dict)
    if not found.additions:
        return False
    first = found.additions[0].component.value
    return isinstance(first, Class) and home.holder in hierarchy.resolution_order(first)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _WORD_BREAK.sub("_", name).lower())


def _what_is_held(words: list[str], module_words: list[str]) -> list[str]:
    """Return `["model"]` for the words of `register_model`, `NAME_TO_MODEL` or `MODEL2FN`."""
    for word in words:
        sides = word.split("2")
        # In `SEQ2SEQ` both sides tell, and the digit is no "to".
        if len(sides) == 2 and all(sides) and len(_telling(sides)) < 2:
            spelt_out = [_spelt_out(side, module_words) for side in _telling(sides)]
            return _telling(_replaced(words, word, spelt_out))
    position = words.index("to") if "to" in words else 0
    return _telling(words[position:]) or _telling(words[:position])


def _replaced(words: list[str], old: str, new: list[str]) -> list[str]:
    replaced = []
    for word in words:
        replaced += new if word == old else [word]
    return replaced


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in _EMPTY_WORDS]


def _spelt_out(short: str, words: list[str]) -> str:
    """Return the word that has the letters of an abbreviation in order, as `hammers` has those of `hmr`."""
    for word in _telling(words):
        if re.match(".*?".join(short), word):
            return word
    return short
