"""Finds the kinds that a word means, however the zoo spells them."""

import functools
from collections.abc import Set

from indexer.lock.index import Index
from indexer.lock.kinds import in_words
from indexer.lock.records import PROCESSOR, Registration
from indexer.plumbing.errors import ZooIndexError

Kinds = Set[tuple[str, str]]
"""Each is a registry's name and one kind in it."""

_MODELS = ("model", "meta_arch", "meta_architecture", "arch", "architecture")
"""What zoos call their models. One that has several of these means the earliest."""
_SYNONYMS = {"dataprocessor": PROCESSOR, "processor": PROCESSOR, "scheduler": "lr_scheduler"}


@functools.lru_cache
def _stem(word: str) -> str:
    # Spelling cannot tell whether a plural added `s` or `es`, so a last `e` does not count.
    return in_words(word).replace(" ", "").removesuffix("e")


def profiled(index: Index, kinds: Kinds) -> Kinds:
    """Those that a profile describes, and not discovery."""
    discovered = {registry.name for registry in index.registries.values() if not registry.profile}
    return {(registry, kind) for registry, kind in kinds if registry not in discovered}


def _spelt(kinds: Kinds, word: str) -> Kinds:
    return {(registry, kind) for registry, kind in kinds if _stem(kind) == _stem(word)}


def model_kinds(index: Index) -> Kinds:
    """The kind that holds the models. A discovered one never displaces a profile's."""
    kinds = index.kinds
    for candidates in (profiled(index, kinds), kinds):
        for word in _MODELS:
            if found := _spelt(candidates, word):
                return found
    return set()


def meant_by(index: Index, word: str) -> Kinds:
    """By singular or plural, in any case, with or without `_registry`, or by any name of the registry's variable."""
    kinds = index.kinds
    exact = {(registry, kind) for registry, kind in kinds if kind == word}
    if profiled(index, exact):
        return exact
    found = _spelt(kinds, word) | (model_kinds(index) if _stem(word) == "model" else set())
    return found or _by_variable(index, kinds, word) or _spelt(kinds, _SYNONYMS.get(_stem(word), word))


def _by_variable(index: Index, kinds: Kinds, word: str) -> Kinds:
    found: set[tuple[str, str]] = set()
    for record in index.registries.values():
        held = {(registry, kind) for registry, kind in kinds if registry == record.name}
        names = (record.name, *record.exports)
        if word in names or (len(held) == 1 and any(_stem(it.rpartition(".")[2]) == _stem(word) for it in names)):
            found |= held
    return found


def require(index: Index, word: str) -> Kinds:
    if found := meant_by(index, word):
        return found
    known = ", ".join(sorted({kind for _, kind in index.kinds}))
    raise ZooIndexError(f"nothing of the kind {word!r} is registered; the kinds are {known}")


def foremost(index: Index, word: str) -> Kinds:
    """What a query for one fixed kind, such as `model list`, is about."""
    found = model_kinds(index) if word == "model" else meant_by(index, word)
    return profiled(index, found) or found


def among(entries: list[Registration], kinds: Kinds) -> list[Registration]:
    return [entry for entry in entries if (entry.registry, entry.kind) in kinds]
