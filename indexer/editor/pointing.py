"""Says what is written at a place: a registered name, a key that sets a parameter, or a word of some framework."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeGuard

from indexer.configs.tree import ConfigTable, Place, children, tables
from indexer.constructors.binding import Offer
from indexer.constructors.checker import Checker, Verdict
from indexer.constructors.uses import Program, Use, UseEvent
from indexer.editor.analysis import Analysis
from indexer.editor.texts import lines_of
from indexer.frameworks.protocol import Meaning
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Entry

_MAX_HEIRS = 8
"""How many of the configs that inherit a fragment are asked what it means."""
_MAX_VERDICTS = 200
"""How many uses are followed inward from one file. A constructor may pass its arguments round in a circle."""


@dataclass(frozen=True)
class PointedName:
    """A name as it is registered, with no scope before it."""

    text: str
    registry: str
    target: object = None
    """The interpreter's class or function, if that is at hand."""


Pointed = PointedName | Offer | Meaning


def pointed_at(analysis: Analysis, at: Location) -> Pointed | None:
    for _, verdict in verdicts_at(analysis, at):
        answer = verdict.answer
        if not covers(verdict.use.place, at):
            if offer := verdict.offers.get(key_at(verdict, at) or ""):
                return offer
        elif answer.verdict in ("found", "unloaded"):
            return PointedName(answer.name, answer.registry, analysis.uses.codebase.code.reveal(answer.target))
    for source in analysis.uses.config_sources:
        if meaning := source.meaning_at(at):
            return meaning
    return _file_named_at(analysis, at) or _registered_at(analysis, at)


def entry_at(analysis: Analysis, at: Location) -> Entry | None:
    """Return the registration that the name at a place means."""
    name = pointed_at(analysis, at)
    if not isinstance(name, PointedName):
        return None

    def likeness(entry: Entry) -> tuple[bool, bool, bool]:
        return entry.value is name.target, entry.site.path == at.file, not entry.shadowed

    named = [entry for entry in analysis.zoo.held_by(name.registry) if entry.name == name.text]
    return max(named, key=likeness, default=None)


def covers(place: Place | None, at: Location) -> bool:
    """Tell whether a cursor is in a range, or at either end of it."""
    if place is None or place.file != at.file:
        return False
    return (place.line, place.column) <= (at.line, at.column) <= (place.end_line, place.end_column)


# Uses


def verdicts_at(analysis: Analysis, at: Location) -> Iterator[tuple[Checker, Verdict]]:
    """Yield the verdicts on the uses that hold a place, from the outermost inward. No other use is followed."""
    is_python_config = at.file.endswith(".py") and analysis.is_config(at.file)
    for source in analysis.sources_of(at.file):
        yield from _descend(source.checker, source.events(at.file), at)
        for heir in analysis.heirs(at.file)[:_MAX_HEIRS]:
            yield from _descend(source.checker, source.events(heir), at)
        if is_python_config:
            # Nothing builds the component yet, so its name alone must say what it is.
            written = tables(analysis.uses.load(at.file).values)
            guesses = (source.checker.catalogue.unfollowed(table, Program()) for table in written)
            yield from _descend(source.checker, chain.from_iterable(guesses), at)


def _descend(checker: Checker, events: Iterable[UseEvent], at: Location) -> Iterator[tuple[Checker, Verdict]]:
    pending = [event for event in events if _is_use_around(event, at)]
    for use in pending:  # which grows meanwhile
        verdict = checker.judge(use)
        yield checker, verdict
        if len(pending) < _MAX_VERDICTS:
            pending += [event for event in verdict.events if _is_use_around(event, at)]


def _is_use_around(event: UseEvent, at: Location) -> TypeGuard[Use]:
    """Tell whether an event is a use with the place in its name, or anywhere in its arguments."""
    if not isinstance(event, Use):
        return False
    return covers(event.place, at) or _is_written_at([event.arguments, *event.positional], at)


def _is_written_at(value: object, at: Location) -> bool:
    places = value.places.values() if type(value) is ConfigTable else [getattr(value, "place", None)]
    if any(covers(place, at) for place in places):
        return True
    return any(_is_written_at(child, at) for child in children(value))


def key_at(verdict: Verdict, at: Location) -> str | None:
    """Return the key among a use's own arguments that is written at a place."""
    if verdict.use.arguments is None:
        return None
    return next((str(key) for key, place in verdict.use.arguments.places.items() if covers(place, at)), None)


def _file_named_at(analysis: Analysis, at: Location) -> Meaning | None:
    """Return the script or the config whose path is written at a place, in a command or in code."""
    uses = analysis.uses
    named: list[tuple[Place, str]] = []
    if uses.commands.takes(at.file):
        named += uses.commands.checked(at.file).files
    if at.file in analysis.zoo.machine.library.names:
        named += uses.code_paths.files_named(at.file)
    for place, file in named:
        if covers(place, at):
            return Meaning(relative(file), (Location(file),))
    return None


# Registrations


def _registered_at(analysis: Analysis, at: Location) -> PointedName | None:
    """Return the word at a place, if it is the name of a registration that this file makes."""
    lines = lines_of(at.file, analysis.files.content(at.file))
    if at.line > len(lines):
        return None
    own = [entry for entry in analysis.zoo.entries if entry.site.path == at.file and entry.name]
    spelt = [entry for entry in own if word_start(lines[at.line - 1], at.column, entry.name)]
    nearest = min(spelt, key=lambda entry: abs(analysis.zoo.location(entry.site).line - at.line), default=None)
    return PointedName(nearest.name, nearest.registry) if nearest else None


def word_start(line: str, column: int, word: str) -> int | None:
    """Return the column at which a word starts, if it stands as a whole word around the given column."""
    for found in re.finditer(rf"(?<![\w-]){re.escape(word)}(?![\w-])", line):
        if found.start() < column <= found.end() + 1:
            return found.start() + 1
    return None
