"""A registered name that its own config's discriminator refuses."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.lock import members
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for entry, record in zoo.entries.items():
        key = entry.profile.links.discriminators.get(entry.kind)
        if not (key and record.config and (found := members.fields(zoo.classes, record.config).get(key))):
            continue
        field = found[0]
        is_rewritten = any(
            {key, "*"} & set(it.keys) and it.effect != "fills" for it in members.validators(zoo.classes, record.config)
        )
        if field.shape.kind != "literal" or entry.name in field.shape.values or field.shape.rewrites or is_rewritten:
            continue
        accepted = " or ".join(map(repr, field.shape.values))
        problem = (
            f"{entry.label} cannot be chosen by name: {record.config.rpartition('.')[2]}.{key} accepts only {accepted}"
        )
        yield Report(
            "error",
            entry.site,
            entry.subject,
            problem,
            f"add {entry.name!r} to that Literal, or rename the {entry.kind}",
        )
