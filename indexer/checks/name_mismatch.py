"""A registered name that its own config's discriminator refuses.

@registry.register_config("new")
class NewConfig(GptjConfig): ...     # which inherits `name: Literal["gptj"]`
"""

from collections.abc import Iterator, Sequence

from indexer.checks.report import Report
from indexer.lock import members
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for entry, record in zoo.entries.items():
        key = entry.profile.links.discriminators.get(entry.kind)
        if not key or not record.config:
            continue
        accepted = _accepted_values(zoo, record.config, key)
        if accepted is None or entry.name in accepted:
            continue
        config_name = record.config.rpartition(".")[2]
        choices = " or ".join(map(repr, accepted))
        problem = f"{entry.label} cannot be chosen by name: {config_name}.{key} accepts only {choices}"
        advice = f"add {entry.name!r} to that Literal, or rename the {entry.kind}"
        yield Report("error", entry.site, entry.subject, problem, advice)


def _accepted_values(zoo: Zoo, config: str, key: str) -> Sequence[object] | None:
    """Return the values of a config's `Literal` field, or None if the field may accept others too."""
    found = members.fields(zoo.classes, config).get(key)
    if not found:
        return None
    shape = found[0].shape
    if shape.kind != "literal" or shape.rewrites:
        return None
    for validator in members.validators(zoo.classes, config):
        if validator.effect != "fills" and (key in validator.keys or "*" in validator.keys):
            return None
    return shape.values
