"""Finds what a repeated name does, by running a registering statement once more."""

from collections import Counter, defaultdict

from indexer.interpreter.known import unwrapped
from indexer.interpreter.trace import Step, Trace
from indexer.interpreter.values import MISSING, Table
from indexer.registries.component_tables import split_key
from indexer.registries.components import calls_at
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.profiles.schema import Repeat

_STRICTEST_FIRST: tuple[Repeat, ...] = ("raises", "keeps first", "overwrites", "unknown")
_TRIES = 3


def settle_repeats(m: Simulation) -> None:
    """Gives each entry what its registry does with a repeat, and marks those that ask for something milder."""
    kinds: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in m.ledger.entries:
        kinds[entry.registry, entry.kind].append(entry)
    for (registry, kind), entries in kinds.items():
        by_call = [entry for entry in entries if entry.at.frame or entry.profile.registrars]
        usual = _usual_effect(m, by_call)
        if usual == "unknown":
            written = [entry for entry in entries if not entry.implied] or entries
            m.ledger.registries[registry].repeats[kind] = written[0].repeat
            continue
        m.ledger.registries[registry].repeats[kind] = usual
        times = Counter(entry.name for entry in entries)
        for entry in by_call:
            if entry.repeat != "allowed":
                entry.repeat = usual
            if times[entry.name] > 1 and usual != "overwrites":
                _mark_if_milder(m, entry, usual)


def _usual_effect(m: Simulation, entries: list[Entry]) -> Repeat:
    """The plainest definitions are tried: they pass no flag, and make a new object, which no registry lets by."""
    followed = [entry for entry in entries if entry.table and entry.at.step]
    followed.sort(key=lambda entry: (entry.forced, entry.at.subject is None, len(entry.arguments)))
    tried: dict[int, Entry] = {}
    for entry in followed:
        if len(tried) < _TRIES:
            tried.setdefault(id(entry.at.step), entry)
    shown = {_effect(m, entry) for entry in tried.values()} | {entry.seen_repeat for entry in followed}
    return next((repeat for repeat in _STRICTEST_FIRST if repeat in shown), "unknown")


def _mark_if_milder(m: Simulation, entry: Entry, usual: Repeat) -> None:
    own = _effect(m, entry) if entry.seen_repeat == "unknown" else entry.seen_repeat
    if own == "overwrites":
        entry.forced = True
    elif own == "keeps first" and usual == "raises" and entry.at.subject is not None:
        entry.tolerant = True


def _effect(m: Simulation, entry: Entry) -> Repeat:
    if entry.table is None or entry.at.step is None:
        return "unknown"
    trace = _replay(m, entry, entry.table, entry.at.step)
    stores = [store for store in trace.stores if store.table is entry.table and store.at.site == entry.site]
    hits = [lookup for lookup in trace.lookups if lookup.found is not MISSING and lookup.at.site == entry.site]
    is_seen = any(lookup.table is entry.table for lookup in hits)
    # The name may be looked for in a companion, such as a dict of aliases.
    is_seen_beside = any(key[1] == entry.name for lookup in hits if (key := split_key(lookup.key)))
    has_raised = any(it.is_explicit and not it.at.guards and it.at.site == entry.site for it in trace.raised)
    if has_raised and (is_seen or is_seen_beside):
        return "raises"
    if any(not store.is_kept_out and store.previous is not MISSING for store in stores):
        return "overwrites"
    if any(store.is_kept_out for store in stores) or (is_seen and not stores):
        return "keeps first"
    return _effect_in_new_table(m, entry, entry.table) if entry.table.time > entry.at.step.time else "unknown"


def _effect_in_new_table(m: Simulation, entry: Entry, table: Table) -> Repeat:
    """The statement makes the table too, and would make another. So the call that stored the name is made again."""
    calls = [call for call in calls_at(entry.at) if call.time > table.time and call.args]
    storing = [call for call in calls if any(unwrapped(given) is entry.value for given in call.args)]
    if not storing:
        return "unknown"
    call = storing[-1]
    trace = m.trace_of(lambda: m.call(call.function, call.args, call.keywords))
    if any(error.is_explicit and not error.at.guards for error in trace.raised):
        return "raises"
    return "overwrites" if any(store.table is table and not store.is_kept_out for store in trace.stores) else "unknown"


def _replay(m: Simulation, entry: Entry, table: Table, step: Step) -> Trace:
    """Runs the statement against a copy of the table, which surely holds the name."""
    entries, gap = table.entries, table.gap
    table.entries = {key: value for key in entries if (value := table.get(key, MISSING)) is not MISSING}
    table.entries.setdefault(entry.name, entry.value)
    table.gap, m.muted = None, m.questioner
    try:
        return m.replay(step)
    finally:
        table.entries, table.gap, m.muted = entries, gap, None
