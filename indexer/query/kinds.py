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
    """Return the kinds whose registry a profile describes, and leave out those that were discovered."""
    discovered = {registry.name for registry in index.registries.values() if not registry.profile}
    return {(registry, kind) for registry, kind in kinds if registry not in discovered}


def _spelt_as(word: str, kinds: Kinds) -> Kinds:
    return {(registry, kind) for registry, kind in kinds if _stem(kind) == _stem(word)}


def model_kinds(index: Index) -> Kinds:
    """Return the kind that holds the models. A discovered one never displaces a profile's."""
    for candidates in (profiled(index, index.kinds), index.kinds):
        for word in _MODELS:
            found = _spelt_as(word, candidates)
            if found:
                return found
    return set()


def meant_by(index: Index, word: str) -> Kinds:
    """Return the kinds that a word means: in singular or plural, in any case, or by the name of their registry."""
    exact = {(registry, kind) for registry, kind in index.kinds if kind == word}
    if profiled(index, exact):
        return exact
    found = _spelt_as(word, index.kinds)
    if _stem(word) == "model":
        found |= model_kinds(index)
    synonym = _SYNONYMS.get(_stem(word), word)
    return found or _held_by_registry_named(index, word) or _spelt_as(synonym, index.kinds)


def _held_by_registry_named(index: Index, word: str) -> Kinds:
    found: set[tuple[str, str]] = set()
    for record in index.registries.values():
        held = {(registry, kind) for registry, kind in index.kinds if registry == record.name}
        dotted_names = (record.name, *record.exports)
        variable_stems = {_stem(name.rpartition(".")[2]) for name in dotted_names}
        # A bare variable such as `registry` would otherwise mean every kind that it holds.
        if word in dotted_names or (len(held) == 1 and _stem(word) in variable_stems):
            found |= held
    return found


def require(index: Index, word: str) -> Kinds:
    """Return the kinds that a word means, or raise an error that lists those there are."""
    found = meant_by(index, word)
    if found:
        return found
    known = ", ".join(sorted({kind for _, kind in index.kinds}))
    raise ZooIndexError(f"nothing of the kind {word!r} is registered; the kinds are {known}")


def foremost(index: Index, word: str) -> Kinds:
    """Return the kinds that a query for one fixed kind, such as `model list`, is about."""
    found = model_kinds(index) if word == "model" else meant_by(index, word)
    return profiled(index, found) or found


def among(registrations: list[Registration], kinds: Kinds) -> list[Registration]:
    """Return the registrations that are of these kinds."""
    return [registration for registration in registrations if (registration.registry, registration.kind) in kinds]
