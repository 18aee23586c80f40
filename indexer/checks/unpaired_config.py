"""A config whose name no model or processor has, so that nothing is ever checked against it."""

from collections import defaultdict
from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.plumbing.errors import did_you_mean
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    names = defaultdict(set)
    for record in (
        *zoo.entries.values(),
        *(it for index in zoo.machine.upstreams.indexes for it in index.registrations),
    ):
        names[record.kind].add(record.name)
    for entry in zoo.entries:
        for kind, config_kind in entry.profile.links.configs.items():
            if entry.kind == config_kind and entry.name not in names[kind]:
                near = did_you_mean(entry.name, names[kind] - names[config_kind], 0.9)
                advice = near or f"register the {kind} under the same name, or remove the config"
                yield Report("warning", entry.site, entry.subject, f"{entry.label} has no {kind} of that name", advice)
