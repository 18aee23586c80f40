"""A name that one program registers twice: in this tree, or in it and in a library that it extends."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from indexer.checks.report import Report, is_silenced
from indexer.graph.load_order import MAX_SITES
from indexer.interpreter.trace import Site
from indexer.interpreter.values import Value
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.findings import Severity
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo

_RULE = "duplicate-registration"
_EFFECTS = {
    "raises": "importing both raises an error",
    "overwrites": "importing both silently overwrites the first with the second",
    "keeps first": "the registry keeps the first, and silently drops the second",
    "unknown": "importing both raises an error or overwrites the first",
}


def check(zoo: Zoo) -> Iterator[Report]:
    by_name, by_path, installed = defaultdict(list), defaultdict(list), defaultdict(list)
    for entry in zoo.reading.entries:
        if entry.owner.is_dependency:
            installed[entry.key].append(entry)
        elif entry.repeat != "allowed" and entry in zoo.entries:
            by_name[entry.key].append(entry)
            if entry.written_path and entry.profile.manifest:
                by_path[entry.registry, entry.written_path].append(entry)
    for key, group in by_name.items():
        yield from _within_tree(zoo, group, group[0].label, group[0].subject, "rename one of them")
        yield from _against_installed(zoo, group, installed[key]) or _against_upstream(zoo, group[0])
    for (_, path), group in by_path.items():
        if len({entry.name for entry in group}) > 1:
            what = f"the path {path}"
            yield from _within_tree(zoo, group, what, what, "give each name a class of its own")


def _is_deliberate(zoo: Zoo, entry: Entry) -> bool:
    registrars = zoo.reading.registrars
    mentioned = cast(list[Value], [value for guard in entry.guards for value in guard.mentions])
    asks_first = any(map(registrars.is_registry, mentioned))
    return entry.forced or entry.tolerant or entry.at.is_caught or asks_first or is_silenced(zoo, entry.site, _RULE)


def _is_harmless(first: Entry, second: Entry) -> bool:
    """Whether the second changes nothing, or only does again what a program that we did not run had done."""
    if first.target != second.target or first.name != second.name:
        return False
    if first.site == second.site and first.owner is not second.owner:
        return second.seen_repeat != "raises"
    if first.target is None and second.at.frame:  # to overwrite what is no definition is to set a variable
        return second.repeat == "overwrites"
    is_same = first.value is second.value or first.by_path or second.by_path
    is_let_by = second.repeat in ("overwrites", "keeps first") or second.seen_repeat == "overwrites"
    return is_same and is_let_by and not second.profile.manifest


def _makes_room(zoo: Zoo, old: Entry, new: Entry) -> bool:
    """Whether a module takes one out of the registry, and makes or imports the other."""
    return any(new.owner is it or new.owner in zoo.loading.reach(it) for it in old.removed_in)


def _clash(zoo: Zoo, first: Entry, second: Entry) -> bool:
    if (first.implied and second.implied) or _is_harmless(first, second):
        return False
    if _makes_room(zoo, first, second) or _makes_room(zoo, second, first):
        return False
    if (
        _is_deliberate(zoo, second)
        or is_silenced(zoo, first.site, _RULE)
        or not zoo.reading.clashes.can_meet(first, second)
    ):
        return False
    return not _is_deliberate(zoo, first) or zoo.reading.load_order.order_is_known(first, second)


def _within_tree(zoo: Zoo, group: list[Entry], what: str, subject: str, remedy: str) -> Iterator[Report]:
    group = group[:MAX_SITES]
    pairs = [(first, second) for at, second in enumerate(group) for first in group[:at] if _clash(zoo, first, second)]
    if not pairs:
        return
    first, second = pairs[0]
    involved = list(dict.fromkeys(entry for pair in pairs for entry in pair))
    related = [("first registered at", first.site), *(("also registered at", entry.site) for entry in involved[2:])]
    is_latent = all(entry.loaded is False and not entry.by_path and not entry.loaded_by for entry in involved)
    is_listed = second.by_path and second.profile.manifest
    effect = "loading the registry raises an error" if is_listed else _EFFECTS[second.repeat]
    yield Report(
        "warning" if is_latent else "error",
        second.site,
        f"{subject} by {len(involved)}",
        f"{what} is already registered",
        f"{remedy}; {effect}" + (", though start-up loads neither" if is_latent else ""),
        tuple(related),
    )


def _against_installed(zoo: Zoo, group: list[Entry], theirs: list[Entry]) -> list[Report]:
    is_removed = any(removal.key == group[0].key for removal in zoo.machine.ledger.removals)
    for entry in group if not is_removed else ():
        for other in theirs:
            if (
                other.target != entry.target
                and not _is_deliberate(zoo, entry)
                and zoo.reading.clashes.can_meet(other, entry)
            ):
                place = Site(other.owner.path or "", line=1)
                return [_taken("error", entry, other.owner.name.partition(".")[0], other.target, [place])]
    return []


def _against_upstream(zoo: Zoo, entry: Entry) -> list[Report]:
    if any(removal.key == entry.key for removal in zoo.machine.ledger.removals):
        return []
    for index in zoo.machine.upstreams.indexes:
        named = index.named(entry.name, entry.kind)
        theirs = [it for it in named if it.registry == entry.registry and it.target != entry.target]
        if theirs and not _is_deliberate(zoo, entry):
            label = Upstreams.label(index)
            places = [Site(index.location(it.file, it.upstream) or label, line=1) for it in theirs]
            is_latent = {entry.loaded, *(it.loaded for it in theirs)} == {False}
            return [_taken("warning" if is_latent else "error", entry, label, theirs[0].target, places)]
    return []


def _taken(severity: Severity, entry: Entry, library: str, target: str | None, places: list[Site]) -> Report:
    return Report(
        severity,
        entry.site,
        f"{entry.subject} upstream",
        f"{entry.label} is already registered by {library}, as {target}",
        f"choose another name; {_EFFECTS[entry.repeat]}",
        tuple(("first registered in", place) for place in places),
    )
