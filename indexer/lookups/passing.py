"""What a function does to a mapping before it spreads it over the call of a component."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from indexer.lookups.records import REST, Origin, Passing
from indexer.source import facts as f

_ANY = "*"
NONES = f.Constant("<none>")
"""Stands for the keys whose value is None."""


class Changes:
    """The keys that one function takes out of the mappings that it was given, and those that it puts in."""

    def __init__(self) -> None:
        self._taken: dict[object, set[str]] = defaultdict(set)
        self._added: dict[object, set[str]] = defaultdict(set)

    def take(self, owners: Sequence[Origin], key: f.Expression | None) -> None:
        for owner in owners:
            self._taken[owner.identity].add(_spelling(key))

    def add(self, owners: Sequence[Origin], key: f.Expression | None) -> None:
        for owner in owners:
            self._added[owner.identity].add(_spelling(key))

    def applied_to(self, passing: Passing) -> Passing | None:
        """None if any key may have been taken out."""
        taken, added = self._taken[passing.spread.identity], self._added[passing.spread.identity]
        if _ANY in taken:
            return None
        is_open = passing.is_open or _ANY in added
        return replace(
            passing,
            taken=passing.taken | taken,
            supplied=passing.supplied | added - {_ANY},
            is_open=is_open,
            drops_none=passing.drops_none or NONES.value in taken,
        )


def _spelling(key: f.Expression | None) -> str:
    return key.value if isinstance(key, f.Constant) and isinstance(key.value, str) else _ANY


def passed_by(call: f.Call, spreads: Sequence[Origin]) -> Passing | None:
    """How a call passes keywords, given what each of its `**` may be."""
    known = [it for it in spreads if (it.parameter or it.keys) and it.literal is None and not it.is_loose]
    if not known:
        return None
    spread_count = sum(it.name is None for it in call.keywords)
    is_open = spread_count > 1 or any(isinstance(it, f.Starred) for it in call.args)
    supplied = frozenset(it.name for it in call.keywords if it.name)
    return Passing(known[-1], supplied, positional=len(call.args), is_open=is_open, stated=supplied)


def seen_by_caller(
    inner: Passing, parameters: Sequence[str], call: f.Call, given: Mapping[str | None, Sequence[Origin]]
) -> Passing | None:
    """What a function passes on, in the terms of a call of that function. `given` has what `**` spreads under None."""
    if inner.spread != REST:
        owners = given.get(inner.spread.parameter, ())
        if followed := [it for it in owners if it.literal is None]:
            return replace(inner, spread=followed[-1].below(*inner.spread.keys))
        literal = _written_below(owners[0].literal, inner.spread.keys) if len(owners) == 1 else None
        return replace(inner, spread=Origin(literal=literal)) if literal else None
    taken = inner.taken.union(parameters)
    if all(it.name for it in call.keywords):
        return replace(inner, spread=Origin(literal=call), taken=taken)
    if not (outer := passed_by(call, given.get(None, ()))):
        return replace(inner, spread=Origin(literal=call), taken=taken, is_open=True)
    supplied = inner.supplied | outer.supplied.difference(parameters)
    return replace(inner, spread=outer.spread, supplied=supplied, taken=taken, is_open=inner.is_open or outer.is_open)


def written(literal: f.Expression | None) -> list[f.Keyword] | None:
    """The entries of a dict that is written out, or the keywords of a call. One with no name stands for any."""
    match literal:
        case f.Call(_, _, keywords):
            return list(keywords)
        case f.DictDisplay(items):
            return [
                f.Keyword(it.key.value, it.value, it.key.site)
                if isinstance(it.key, f.Constant) and isinstance(it.key.value, str)
                else f.Keyword(None, it.value)
                for it in items
            ]
    return None


def _written_below(literal: f.Expression | None, keys: Sequence[str]) -> f.Expression | None:
    for key in keys:
        entries = written(literal)
        if entries is None or not all(it.name for it in entries):
            return None
        literal = next((it.value for it in entries if it.name == key), f.DictDisplay(()))
    is_dict = isinstance(literal, f.Call) and literal.function == f.Name("dict") and not literal.args
    return literal if is_dict or isinstance(literal, f.DictDisplay) else None


def left_out(node: f.Comprehension) -> tuple[f.Expression, list[f.Expression]] | None:
    """For `{k: v for k, v in mapping.items() if k != "name"}`: the mapping, and the keys that are left out."""
    match node:
        case f.Comprehension("dict", element, [f.Clause(target, f.Call(f.Attribute(owner, "items"), []), conditions)]):
            if f.words(element) != f.words(target) or any(isinstance(it, f.Call) for it in f.walk(element)):
                return None
            keys: list[f.Expression] = []
            for condition in conditions:
                match condition:
                    case f.Chain(["!="], [f.Name(), key]):
                        keys.append(key)
                    case f.Chain(["not in"], [f.Name(), f.Display(_, items)]):
                        keys += items
                    case f.Chain(["is not"], [f.Name(), f.Constant(None)]):
                        keys.append(NONES)
                    case _:
                        return None
            return owner, keys
    return None
