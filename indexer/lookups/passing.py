"""Works out what a function does to a mapping before it spreads it over the call of a component.

def build(config):
    name = config.pop("type")           # taken
    config.setdefault("seed", 0)        # supplied
    return MODELS[name](**config)
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, ConfigValue
from indexer.lookups.key_paths import text_of
from indexer.lookups.records import ANY_KEY, KWARGS, Origin, Passing
from indexer.source import facts

_KEYS_WITH_NONE = "<none>"
"""In place of a key: all those whose value is None."""


class KeyChanges:
    """The keys that one function takes out of the mappings that it was given, and the keys that it puts in."""

    def __init__(self) -> None:
        self._taken: dict[Hashable, set[str]] = defaultdict(set)
        self._added: dict[Hashable, set[str]] = defaultdict(set)

    def take(self, mappings: Sequence[Origin], key: facts.Expression | None) -> None:
        """Note that a key is taken out. One that is no constant may be any."""
        for mapping in mappings:
            self._taken[mapping.identity].add(text_of(key) or ANY_KEY)

    def add(self, mappings: Sequence[Origin], key: facts.Expression | None) -> None:
        """Note that a key is put in. One that is no constant may be any."""
        for mapping in mappings:
            self._added[mapping.identity].add(text_of(key) or ANY_KEY)

    def applied_to(self, passing: Passing) -> Passing | None:
        """Return a passing with these changes made to its mapping, or None if any key may have been taken out."""
        taken = self._taken[passing.spread.identity]
        added = self._added[passing.spread.identity]
        if ANY_KEY in taken:
            return None
        return replace(
            passing,
            taken=passing.taken | taken,
            supplied=passing.supplied | (added - {ANY_KEY}),
            is_open=passing.is_open or ANY_KEY in added,
            drops_none=passing.drops_none or _KEYS_WITH_NONE in taken,
        )


def passed_by(call: facts.Call, spreads: Sequence[Origin]) -> Passing | None:
    """Return how a call passes its keywords. `spreads` are the origins of what it writes after `**`."""
    followed = [spread for spread in spreads if _is_followed(spread)]
    if not followed:
        return None
    keywords = frozenset(keyword.name for keyword in call.keywords if keyword.name)
    spread_count = sum(keyword.name is None for keyword in call.keywords)
    is_open = spread_count > 1 or any(isinstance(argument, facts.Starred) for argument in call.args)
    return Passing(followed[-1], supplied=keywords, positional=len(call.args), is_open=is_open, stated=keywords)


def _is_followed(origin: Origin) -> bool:
    return bool(origin.parameter or origin.keys) and origin.literal is None and not origin.is_derived


def seen_by_caller(
    inner: Passing, parameters: Sequence[str], call: facts.Call, given: Mapping[str | None, Sequence[Origin]]
) -> Passing | None:
    """Return what a function passes on, in the terms of one call of that function.

    `given` has the origins of each argument by its parameter, and of what the call spreads under None.
    """
    if inner.spread != KWARGS:
        spread = _spread_in_caller(inner.spread, given.get(inner.spread.parameter, ()))
        return replace(inner, spread=spread) if spread else None

    # The function passes on its own `**kwargs`, which are the call's keywords less its named parameters.
    inner = replace(inner, taken=inner.taken.union(parameters))
    if all(keyword.name for keyword in call.keywords):
        return replace(inner, spread=Origin(literal=call))
    outer = passed_by(call, given.get(None, ()))
    if outer is None:
        return replace(inner, spread=Origin(literal=call), is_open=True)
    supplied = inner.supplied | outer.supplied.difference(parameters)
    return replace(inner, spread=outer.spread, supplied=supplied, is_open=inner.is_open or outer.is_open)


def _spread_in_caller(spread: Origin, arguments: Sequence[Origin]) -> Origin | None:
    followed = [argument for argument in arguments if argument.literal is None]
    if followed:
        return followed[-1].below(*spread.keys)
    if len(arguments) != 1:
        return None
    literal = _written_below(arguments[0].literal, spread.keys)
    return Origin(literal=literal) if literal else None


def positional_arguments(passing: Passing) -> tuple[ConfigValue, ...]:
    """Return stand-ins for the positional arguments that the code passes."""
    if passing.is_open and passing.positional:
        return (GAP,)
    return (UNKNOWN,) * passing.positional


def written_keywords(literal: facts.Expression | None) -> list[facts.Keyword] | None:
    """Return the entries of a dict that is written out, or the keywords of a call. One with no name may be any."""
    if isinstance(literal, facts.Call):
        return list(literal.keywords)
    if not isinstance(literal, facts.DictDisplay):
        return None
    keywords = []
    for item in literal.items:
        site = item.key.site if isinstance(item.key, facts.Constant) else -1
        keywords.append(facts.Keyword(text_of(item.key), item.value, site))
    return keywords


def _written_below(literal: facts.Expression | None, keys: Sequence[str]) -> facts.Expression | None:
    """Return the dict that is written under some keys of another. An absent one is empty."""
    for key in keys:
        entries = written_keywords(literal)
        if entries is None or not all(entry.name for entry in entries):
            return None
        literal = next((entry.value for entry in entries if entry.name == key), facts.DictDisplay(()))
    match literal:
        case facts.DictDisplay() | facts.Call(facts.Name("dict"), []):
            return literal
    return None


class FilteredCopy(NamedTuple):
    mapping: facts.Expression
    left_out: list[facts.Expression]


def filtered_copy(node: facts.Comprehension) -> FilteredCopy | None:
    """Recognise a copy that leaves keys out, such as `{k: v for k, v in mapping.items() if k != "name"}`."""
    match node:
        case facts.Comprehension("dict", element, [facts.Clause(target, iterable, conditions)]):
            pass
        case _:
            return None
    match iterable:
        case facts.Call(facts.Attribute(mapping, "items"), []):
            pass
        case _:
            return None
    if facts.words(element) != facts.words(target) or any(isinstance(part, facts.Call) for part in facts.walk(element)):
        return None  # it changes the keys or the values

    left_out: list[facts.Expression] = []
    for condition in conditions:
        match condition:
            case facts.Chain(["!="], [facts.Name(), key]):
                left_out.append(key)
            case facts.Chain(["not in"], [facts.Name(), facts.Display(_, keys)]):
                left_out += keys
            case facts.Chain(["is not"], [facts.Name(), facts.Constant(None)]):
                left_out.append(facts.Constant(_KEYS_WITH_NONE))
            case _:
                return None
    return FilteredCopy(mapping, left_out)
