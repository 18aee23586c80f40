"""Finds the defaults that a config leaves unsaid."""

from collections.abc import Iterator, Sequence

from indexer.configs.tree import Place
from indexer.constructors.checker import Verdict
from indexer.frameworks.protocol import CommandWord, ConfiguredRun
from indexer.plumbing.findings import Location
from indexer.source.printer import show
from indexer.uses.gathering import Uses


def unsaid_defaults(uses: Uses, path: str, overrides: Sequence[CommandWord]) -> dict[Location, dict[str, str]]:
    """Return the source of each default that is left unsaid, by where its mapping starts or names its class."""
    found: dict[Location, dict[str, str]] = {}
    for source in uses.config_sources:
        found.update(source.declared_defaults(path))
    for verdict in _verdicts(uses, path, overrides):
        arguments = verdict.use.arguments
        if arguments is None or arguments.place is None:
            continue
        defaults = {}
        for name, offer in verdict.offers.items():
            if offer.parameter.default and name not in arguments:
                defaults[name] = show(offer.parameter.default)
        found.setdefault(arguments.place.location(), defaults)
    return found


def _verdicts(uses: Uses, path: str, overrides: Sequence[CommandWord]) -> Iterator[Verdict]:
    """Yield the uses that the run makes, and then those of the file as it stands."""
    for source in uses.config_sources:
        if checked := source.check_run(ConfiguredRun(path, overrides, Place(path))):
            yield from source.checker.walk(checked.events)
            break
    yield from uses.verdicts(path)
