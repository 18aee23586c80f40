"""Tells which of the dicts that one call fills is the registry, and which only go along with it."""

from collections import defaultdict

from indexer.interpreter.trace import Step
from indexer.registries.component_tables import ComponentTable


def without_companions(tables: list[ComponentTable]) -> list[ComponentTable]:
    """Of several dicts that one call fills under one key, keep the fullest, and of equals the first.

    MODELS[name] = function
    MODEL_MODULES[name] = function.__module__    # a companion: the same registry
    """
    registrations: dict[ComponentTable, set[tuple[Step | None, str]]] = {}
    for found in tables:
        registrations[found] = {(addition.store.at.step, addition.name) for addition in found.additions}

    def fullness(found: ComponentTable) -> tuple[int, int]:
        return len(registrations[found]), sum(addition.is_own_definition for addition in found.additions)

    kept_by_registration: dict[tuple[Step | None, str], list[ComponentTable]] = defaultdict(list)
    companions = set()
    for found in sorted(filter(_may_be_companion, tables), key=fullness, reverse=True):
        first = found.additions[0]
        rivals = kept_by_registration[first.store.at.step, first.name]
        if any(registrations[found] <= registrations[rival] for rival in rivals):
            companions.add(found)
        else:
            for registration in registrations[found]:
                kept_by_registration[registration].append(found)
    return [found for found in tables if found not in companions]


def _may_be_companion(found: ComponentTable) -> bool:
    """A table that is written out stands by itself, even if a loop then adds the same names to it and to another."""
    if found.added_by_calls:
        return True
    added = {addition.name for addition in found.additions}
    return bool(added) and added >= found.table.named().keys()
