"""A config whose name no model or processor has, so that nothing is ever checked against it."""

from collections import defaultdict
from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.plumbing.errors import VERY_CLOSE
from indexer.plumbing.findings import suggest
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    names_by_kind = defaultdict(set)
    for record in (*zoo.entries.values(), *zoo.machine.upstreams.registrations):
        names_by_kind[record.kind].add(record.name)
    for entry in zoo.entries:
        for kind, config_kind in entry.profile.links.configs.items():  # such as `datasetprocessor` and `data_config`
            if entry.kind != config_kind or entry.name in names_by_kind[kind]:
                continue
            without_config = names_by_kind[kind] - names_by_kind[config_kind]
            suggestion = suggest(entry.name, without_config, VERY_CLOSE)
            problem = f"{entry.label} has no {kind} of that name"
            advice = suggestion.question or f"register the {kind} under the same name, or remove the config"
            yield Report("warning", entry.site, entry.subject, problem, advice, suggestion=suggestion)
