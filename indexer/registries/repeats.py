"""Finds what a registry does with a repeated name, by running a registering statement once more.

The statement then meets its own name in the dict, and raises, overwrites it, or leaves the first one there.
"""

from collections import Counter, defaultdict

from indexer.interpreter.known import unwrapped
from indexer.interpreter.trace import KeyTest, Raised, Step, Trace
from indexer.interpreter.values import MISSING, Table
from indexer.registries.calls import calls_at
from indexer.registries.component_tables import split_key
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.profiles.schema import Repeat

_STRICTEST_FIRST: tuple[Repeat, ...] = ("raises", "keeps first", "overwrites")
_TRIES = 3
"""How many statements of each kind are run again. One alone may be an exception to the registry's rule."""


def settle_repeats(simulation: Simulation) -> None:
    """Give each entry what its registry does with a repeat, and mark those that ask for something milder."""
    entries_by_kind: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in simulation.ledger.entries:
        entries_by_kind[entry.registry, entry.kind].append(entry)
    for (registry, kind), entries in entries_by_kind.items():
        simulation.ledger.registries[registry].repeats[kind] = _settle_kind(simulation, entries)


def _settle_kind(simulation: Simulation, entries: list[Entry]) -> Repeat:
    """Settle the entries of one kind, and return what a repeat usually does there."""
    made_by_calls = [entry for entry in entries if entry.at.frame or entry.profile.registrars]
    usual = _usual_effect(simulation, made_by_calls)
    if usual == "unknown":
        written = [entry for entry in entries if not entry.implied] or entries
        return written[0].repeat
    times_registered = Counter(entry.name for entry in entries)
    for entry in made_by_calls:
        if entry.repeat != "allowed":
            entry.repeat = usual
        if times_registered[entry.name] > 1 and usual != "overwrites":
            _mark_if_milder(simulation, entry, usual)
    return usual


def _usual_effect(simulation: Simulation, entries: list[Entry]) -> Repeat:
    """Return the strictest effect that the registry's own code shows."""
    followed = [entry for entry in entries if entry.table and entry.at.step]
    # The plainest definitions come first: they pass no flag, and make a new object, which no registry lets by.
    followed.sort(key=lambda entry: (entry.forced, entry.at.subject is None, len(entry.arguments)))
    tried: dict[Step | None, Entry] = {}
    for entry in followed:
        if len(tried) < _TRIES:
            tried.setdefault(entry.at.step, entry)
    shown = {_effect(simulation, entry) for entry in tried.values()}
    shown |= {entry.seen_repeat for entry in followed}
    for repeat in _STRICTEST_FIRST:
        if repeat in shown:
            return repeat
    return "unknown"


def _mark_if_milder(simulation: Simulation, entry: Entry, usual: Repeat) -> None:
    """Mark an entry whose own call gets past the registry's rule, as one with `force=True` does."""
    effect = entry.seen_repeat
    if effect == "unknown":
        effect = _effect(simulation, entry)
    if effect == "overwrites":
        entry.forced = True
    elif effect == "keeps first" and usual == "raises" and entry.at.subject is not None:
        entry.tolerant = True


def _effect(simulation: Simulation, entry: Entry) -> Repeat:
    """Return what an entry's statement does when it runs a second time."""
    table, step = entry.table, entry.at.step
    if table is None or step is None:
        return "unknown"
    trace = _replay(simulation, entry, table, step)
    stores = [store for store in trace.stores if store.table is table and store.at.site == entry.site]
    hits = [test for test in trace.lookups if test.found is not MISSING and test.at.site == entry.site]
    is_seen = any(test.table is table for test in hits)
    # The name may be looked for in a companion, such as a dict of aliases.
    is_seen_beside = any(_asks_for(test, entry.name) for test in hits)
    has_raised = any(_is_sure_refusal(error) and error.at.site == entry.site for error in trace.raised)
    if has_raised and (is_seen or is_seen_beside):
        return "raises"
    if any(not store.is_kept_out and store.previous is not MISSING for store in stores):
        return "overwrites"
    if any(store.is_kept_out for store in stores) or (is_seen and not stores):
        return "keeps first"
    if table.time > step.time:
        return _effect_in_new_table(simulation, entry, table)
    return "unknown"


def _asks_for(test: KeyTest, name: str) -> bool:
    key = split_key(test.key)
    return key is not None and key[1] == name


def _is_sure_refusal(error: Raised) -> bool:
    return error.is_explicit and not error.at.guards


def _effect_in_new_table(simulation: Simulation, entry: Entry, table: Table) -> Repeat:
    """Return the effect where the statement makes the table too, as `Resolver([Saw, Axe])` does.

    Running it again would make another table, so only the call that stored the name is made again.
    """
    for call in reversed(calls_at(entry.at)):
        if call.time > table.time and any(unwrapped(argument) is entry.value for argument in call.args):
            break
    else:
        return "unknown"
    trace = simulation.trace_of(lambda: simulation.call(call.function, call.args, call.keywords))
    if any(map(_is_sure_refusal, trace.raised)):
        return "raises"
    if any(store.table is table and not store.is_kept_out for store in trace.stores):
        return "overwrites"
    return "unknown"


def _replay(simulation: Simulation, entry: Entry, table: Table, step: Step) -> Trace:
    """Run the statement against a copy of the table that surely holds the name, and return what happened."""
    real_entries, real_gap = table.entries, table.gap
    values = {key: table.get(key, MISSING) for key in real_entries}
    table.entries = {key: value for key, value in values.items() if value is not MISSING}
    table.entries.setdefault(entry.name, entry.value)
    table.gap = None
    simulation.muted = simulation.questioner
    try:
        return simulation.replay(step)
    finally:
        table.entries, table.gap = real_entries, real_gap
        simulation.muted = None
