"""A name that one program registers twice: in this tree, or in it and in a library that it extends."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import cast

from indexer.checks.report import Report, is_silenced, location_of
from indexer.graph.load_order import MAX_SITES
from indexer.interpreter.guards import Comparison
from indexer.interpreter.known import outside_name
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.trace import Site
from indexer.interpreter.values import Function, Value
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Severity
from indexer.registries.calls import registering_call
from indexer.registries.ledger import Entry
from indexer.registries.targets import split_path
from indexer.zoo.assemble import Zoo

_RULE = "duplicate-registration"
_EFFECTS = {
    "raises": "importing both raises an error",
    "overwrites": "importing both silently overwrites the first with the second",
    "keeps first": "the registry keeps the first, and silently drops the second",
    "unknown": "importing both raises an error or overwrites the first",
}
_Key = tuple[str, str, str]


def check(zoo: Zoo) -> Iterator[Report | Doubt]:
    by_name: dict[_Key, list[Entry]] = defaultdict(list)
    installed: dict[_Key, list[Entry]] = defaultdict(list)
    by_path: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in zoo.reading.entries:
        if entry.owner.is_dependency:
            installed[entry.key].append(entry)
        elif entry.repeat != "allowed" and entry in zoo.entries:
            by_name[entry.key].append(entry)
            if entry.written_path and entry.profile.manifest:
                by_path[entry.registry, entry.written_path].append(entry)

    removed = {removal.key for removal in zoo.machine.ledger.removals}
    for key, entries in by_name.items():
        yield from _within_tree(zoo, entries, entries[0].label, entries[0].subject, "rename one of them")
        if key in removed:
            continue  # the tree has made room for its own
        if report := _against_installed(zoo, entries, installed[key]) or _against_upstream(zoo, entries[0]):
            yield report
    for (_, path), entries in by_path.items():
        if len({entry.name for entry in entries}) > 1:
            label = f"the path {path}"
            yield from _within_tree(zoo, entries, label, label, "give each name a class of its own")


def _within_tree(zoo: Zoo, entries: list[Entry], label: str, subject: str, remedy: str) -> Iterator[Report | Doubt]:
    """Yield one report for all the clashes among some entries, and a doubt for each that may never come about."""
    clashing: list[Entry] = []
    for position, later in enumerate(entries[:MAX_SITES]):
        for earlier in entries[:position]:
            if not _clash(zoo, earlier, later):
                continue
            if _may_exclude_each_other(earlier, later):
                cause = "whether both of its conditions can hold"
                yield Doubt(Reason.NOT_FOLLOWED, location_of(zoo, later.site), f"the repeat of {label}", cause)
            else:
                clashing += [earlier, later]
    if not clashing:
        return
    involved = list(dict.fromkeys(clashing))
    first, second, *others = involved
    related = (("first registered at", first.site), *(("also registered at", other.site) for other in others))
    is_listed = second.by_path and second.profile.manifest
    effect = "loading the registry raises an error" if is_listed else _EFFECTS[second.repeat]
    severity: Severity = "error"
    if all(_is_left_out(zoo, entry) for entry in involved):
        severity = "warning"
        effect += ", though start-up loads neither"
    problem = f"{label} is already registered"
    yield Report(severity, second.site, f"{subject} by {len(involved)}", problem, f"{remedy}; {effect}", related)


def _is_left_out(zoo: Zoo, entry: Entry) -> bool:
    """Tell whether no program that we can show makes an entry, in a registry that such programs do fill.

    A loader may still import its file by a path from a config, but nothing shows that one run gets two such files.
    """
    if entry.by_path or entry.loaded_by or entry.loaded:
        return False
    if entry.loaded is False:
        return True
    peers = (peer for peer in zoo.entries if peer.registry == entry.registry)
    return entry.owner not in zoo.loading.possible and any(peer.loaded or peer.loaded_by for peer in peers)


def _clash(zoo: Zoo, first: Entry, second: Entry) -> bool:
    """Tell whether two entries of one name, in the order in which we saw them, are a fault."""
    if (first.implied and second.implied) or _is_harmless(first, second) or _is_missing_target(first, second):
        return False
    if _is_bookkeeping(second) or _makes_room(zoo, first, second) or _makes_room(zoo, second, first):
        return False
    if _is_deliberate(zoo, second) or is_silenced(zoo, first.site, _RULE):
        return False
    if not zoo.reading.clashes.can_meet(first, second):
        return False
    # If the first allows for a repeat, then it may be meant to come second.
    return not _is_deliberate(zoo, first) or zoo.reading.load_order.order_is_known(first, second)


def _may_exclude_each_other(first: Entry, second: Entry) -> bool:
    """Tell whether each entry has a condition of its own that a library decides, as `is_cuda()` and `is_rocm()` are.

    Two tests of one value, such as `MAJOR >= 2` and `MAJOR <= 2`, are no such pair: those we can compare.
    """
    of_first, of_second = _tested_by_libraries(first), _tested_by_libraries(second)
    return bool(of_first - of_second and of_second - of_first)


def _tested_by_libraries(entry: Entry) -> set[Hashable]:
    """Return what an entry's conditions test, where they ask a function or a package outside the standard library."""
    tested = set()
    for guard in entry.guards:
        if any(map(_is_library_code, cast(Sequence[Value], guard.mentions))):
            tested.add(guard.subject.left if isinstance(guard.subject, Comparison) else guard.subject)
    return tested


def _is_library_code(value: Value) -> bool:
    package = outside_name(value).partition(".")[0]
    return package not in fixed_names("standard_library") if package else isinstance(value, Function)


def _is_deliberate(zoo: Zoo, entry: Entry) -> bool:
    """Tell whether an entry allows for its name being taken: it overrides, looks first, or catches the error."""
    if entry.forced or entry.tolerant or entry.at.is_caught:
        return True
    in_conditions = cast(list[Value], [value for guard in entry.guards for value in guard.mentions])
    return any(map(zoo.reading.registrars.is_registry, in_conditions)) or is_silenced(zoo, entry.site, _RULE)


def _is_harmless(first: Entry, second: Entry) -> bool:
    """Tell whether the second changes nothing, or only does again what a program that we did not run had done."""
    if first.target != second.target or first.name != second.name:
        return False
    if first.site == second.site and first.owner is not second.owner:
        return second.seen_repeat != "raises"
    if first.target is None and second.at.frame:  # to overwrite what is no definition is to set a variable
        return second.repeat == "overwrites"
    is_same = first.value is second.value or first.by_path or second.by_path
    is_tolerated = second.repeat in ("overwrites", "keeps first") or second.seen_repeat == "overwrites"
    return is_same and is_tolerated and not second.profile.manifest


def _is_missing_target(first: Entry, second: Entry) -> bool:
    """Tell whether the first is a wrong path into the second's module, which `missing-target` reports.

    LAZY = {"wren": "birds.wren:Wrenn"}  # and birds/wren.py registers its class Wren as "wren"
    """
    return bool(first.missing) and split_path(first.written_path)[0] == second.owner.name


def _is_bookkeeping(entry: Entry) -> bool:
    """Tell whether a function overwrites a key of its own choice, which its caller never asked for."""
    call = registering_call(entry.at)
    if entry.repeat != "overwrites" or call is None or entry.at.frame is None:
        return False
    if any(isinstance(given, str) and given == entry.name for given in (*call.args, *call.keywords.values())):
        return False
    if entry.target is None and entry.guards:
        return True  # it may rework what the registry already holds, as in `table[key] = reorder(table[key])`
    # It files whatever was given no name under a constant, as in `name = name or UNNAMED`.
    function = entry.at.frame.function
    constants = (function.scope.module.scope.names.get(word) for word in function.definition.words.split())
    return any(isinstance(constant, str) and constant == entry.name for constant in constants)


def _makes_room(zoo: Zoo, old: Entry, new: Entry) -> bool:
    """Tell whether a module takes the old entry out of the registry, and makes or imports the new one."""
    return any(new.owner in zoo.loading.reach(remover) for remover in old.removed_in)


def _against_installed(zoo: Zoo, ours: list[Entry], theirs: list[Entry]) -> Report | None:
    """Return a report if an installed library has a name that the tree takes for something else."""
    for entry in ours:
        for other in theirs:
            if other.target == entry.target or _is_deliberate(zoo, entry):
                continue
            if zoo.reading.clashes.can_meet(other, entry):
                package = other.owner.name.partition(".")[0]
                return _taken("error", entry, package, other.target, [other.owner.path or ""])
    return None


def _against_upstream(zoo: Zoo, entry: Entry) -> Report | None:
    """Return a report if an upstream lockfile has a name that the tree takes for something else."""
    for index in zoo.machine.upstreams.indexes:
        namesakes = index.named(entry.name, entry.kind)
        theirs = [record for record in namesakes if record.registry == entry.registry and record.target != entry.target]
        if theirs and not _is_deliberate(zoo, entry):
            library = Upstreams.label(index)
            files = [index.location(record.file, record.upstream) or library for record in theirs]
            is_latent = entry.loaded is False and all(record.loaded is False for record in theirs)
            return _taken("warning" if is_latent else "error", entry, library, theirs[0].target, files)
    return None


def _taken(severity: Severity, entry: Entry, library: str, target: str | None, files: list[str]) -> Report:
    return Report(
        severity,
        entry.site,
        f"{entry.subject} upstream",
        f"{entry.label} is already registered by {library}, as {target}",
        f"choose another name; {_EFFECTS[entry.repeat]}",
        tuple(("first registered in", Site(file, line=1)) for file in files),
    )
