"""Finds what a repeated name does, by running a registering statement once more."""

from collections import defaultdict

from indexer.interpreter.values import MISSING
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.profiles.schema import Repeat

_STRICTEST_FIRST: tuple[Repeat, ...] = ("raises", "keeps first", "overwrites", "unknown")
_TRIES = 3


def settle_repeats(m: Simulation) -> None:
    """Gives each entry what its registry does with a repeat, and marks those that ask for something milder."""
    kinds: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    names: dict[tuple[str, str, str], int] = defaultdict(int)
    for entry in m.ledger.entries:
        kinds[entry.registry, entry.kind].append(entry)
        names[entry.key] += 1
    for (registry, kind), entries in kinds.items():
        followed = [entry for entry in entries if entry.table and entry.at.step and _is_by_call(entry)]
        # A definition makes a new object when it runs again. A registry may let the same object by.
        followed.sort(key=lambda entry: (entry.forced, entry.at.subject is None))
        shown = {_effect(m, entry) for entry in followed[:_TRIES]} | {entry.seen_repeat for entry in followed}
        usual: Repeat = next((repeat for repeat in _STRICTEST_FIRST if repeat in shown), "unknown")
        for entry in entries:
            if usual != "unknown" and entry.repeat != "allowed" and _is_by_call(entry):
                entry.repeat = usual
        for entry in followed:
            if names[entry.key] > 1 and usual in ("raises", "keeps first"):
                own = _effect(m, entry) if entry.seen_repeat == "unknown" else entry.seen_repeat
                entry.forced |= own == "overwrites"
                entry.tolerant |= own == "keeps first" and usual == "raises" and entry.at.subject is not None
        stated = [entry.repeat for entry in entries if not entry.implied] or [entries[0].repeat]
        m.ledger.registries[registry].repeats[kind] = usual if usual != "unknown" else stated[0]


def _is_by_call(entry: Entry) -> bool:
    return entry.at.frame is not None or bool(entry.profile.registrars)


def _effect(m: Simulation, entry: Entry) -> Repeat:
    table, step = entry.table, entry.at.step
    assert table and step
    kept, gap = table.entries, table.gap
    table.entries = {key: value for key in kept if (value := table.get(key, MISSING)) is not MISSING}
    table.entries.setdefault(entry.name, entry.value)
    table.gap, m.muted = None, m.questioner
    try:
        trace = m.replay(step)
    finally:
        table.entries, table.gap, m.muted = kept, gap, None
    stores = [store for store in trace.stores if store.table is table and store.at.site == entry.site]
    is_seen = any(it.table is table and it.found is not MISSING and it.at.site == entry.site for it in trace.lookups)
    if is_seen and any(it.is_explicit and not it.at.guards and it.at.site == entry.site for it in trace.raised):
        return "raises"
    if any(not store.is_kept_out and store.previous is not MISSING for store in stores):
        return "overwrites"
    return "keeps first" if any(store.is_kept_out for store in stores) or (is_seen and not stores) else "unknown"
