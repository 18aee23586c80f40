"""A name that is registered twice, in this tree or between it and an upstream."""

from collections import defaultdict
from collections.abc import Iterator

from indexer.checks.report import Report, is_silenced
from indexer.graph.assemble import Zoo
from indexer.lock.upstreams import Upstreams
from indexer.registries.ledger import Entry, Site

_RULE = "duplicate-registration"
_MAX_SITES = 50
_EFFECTS = {
    "raises": "importing both raises an error",
    "overwrites": "importing both silently overwrites the first with the second",
    "unknown": "importing both raises an error or overwrites the first",
}


def check(zoo: Zoo) -> Iterator[Report]:
    by_name, by_path = defaultdict(list), defaultdict(list)
    for entry in zoo.entries:
        if entry.repeat != "allowed":
            by_name[entry.key].append(entry)
            if entry.written_path:
                by_path[entry.registry, entry.written_path].append(entry)
    for group in by_name.values():
        yield from _within_tree(zoo, group, group[0].label, "rename one of them")
        yield from _against_upstream(zoo, group)
    for (_, path), group in by_path.items():
        if len({entry.name for entry in group}) > 1:
            yield from _within_tree(zoo, group, f"the path {path}", "give each name a class of its own")


def _is_deliberate(zoo: Zoo, entry: Entry) -> bool:
    return entry.forced or any(guard.tolerant for guard in entry.guards) or is_silenced(zoo, entry.site, _RULE)


def _clash(zoo: Zoo, first: Entry, second: Entry) -> bool:
    if (first.implied and second.implied) or second.owner in first.removed_in or _is_deliberate(zoo, second):
        return False
    if is_silenced(zoo, first.site, _RULE) or not zoo.loading.can_meet(first, second):
        return False
    return not _is_deliberate(zoo, first) or zoo.loading.order_is_known(first, second)


def _within_tree(zoo: Zoo, group: list[Entry], what: str, remedy: str) -> Iterator[Report]:
    group = group[:_MAX_SITES]
    pairs = [(first, second) for at, second in enumerate(group) for first in group[:at] if _clash(zoo, first, second)]
    if not pairs:
        return
    first, second = pairs[0]
    involved = list(dict.fromkeys(entry for pair in pairs for entry in pair))
    related = [("first registered at", first.site), *(("also registered at", entry.site) for entry in involved[2:])]
    is_latent = all(entry.loaded is False and not entry.by_path for entry in involved)
    effect = "loading the registry raises an error" if second.by_path else _EFFECTS[second.repeat]
    yield Report(
        "warning" if is_latent else "error",
        second.site,
        f"{what} by {len(involved)}",
        f"{what} is already registered",
        f"{remedy}; {effect}" + (", though start-up loads neither" if is_latent else ""),
        tuple(related),
    )


def _against_upstream(zoo: Zoo, group: list[Entry]) -> Iterator[Report]:
    entry = group[0]
    for index in zoo.machine.upstreams.indexes:
        theirs = [
            it
            for it in index.named(entry.name, entry.kind)
            if it.registry == entry.registry and it.target != entry.target
        ]
        is_removed = any(removal.key == entry.key for removal in zoo.machine.ledger.removals)
        if theirs and not is_removed and not _is_deliberate(zoo, entry):
            label = Upstreams.label(index)
            yield Report(
                "warning" if {entry.loaded, *(it.loaded for it in theirs)} == {False} else "error",
                entry.site,
                f"{entry.label} upstream",
                f"{entry.label} is already registered by {label}, as {theirs[0].target}",
                f"choose another name; {_EFFECTS[entry.repeat]}",
                tuple(
                    ("first registered in", Site(index.location(it.file, it.upstream) or label, line=1))
                    for it in theirs
                ),
            )
            return
