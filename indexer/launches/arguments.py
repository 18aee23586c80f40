"""Holds the words of a launch to the script's own parser."""

from dataclasses import field
from functools import cache

from indexer.constructors.uses import Fault
from indexer.launches.launch import Launch
from indexer.launches.matching import PARSER, Match, match_words
from indexer.launches.parser_code import ParserCode
from indexer.launches.parser_search import ParserSearch
from indexer.launches.parsers import ParseCall
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import relative
from indexer.source.commands.records import Word
from indexer.workspace.library import Library


@dataclass(frozen=True)
class ParsedArguments:
    values: dict[str, list[Word]] = field(default_factory=dict)
    """The words that are stored under each name."""
    faults: list[Fault] = field(default_factory=list)
    unclear: str = ""
    """What kept some of the words from being checked, if anything did."""
    ends_the_run: bool = False
    chosen: list[Word] = field(default_factory=list)
    """The words that must be one of some choices."""


class ScriptParsers:
    def __init__(self, library: Library, queries: CodeQueries) -> None:
        self._library = library
        self._code = ParserCode(library, queries)
        self._parse_calls = cache(self._find_parse_calls)

    def _find_parse_calls(self, script: str, entry: str) -> list[ParseCall]:
        return ParserSearch(self._code, script).parse_calls(entry) if script in self._library.names else []

    def may_take_alone(self, launch: Launch) -> bool:
        """Tell whether some runs of a script, and not all, meet a parser that takes every word of a launch."""
        for call in self._parse_calls(launch.script, launch.entry):
            if not call.is_sure and not call.allows_others:
                match = match_words(call, launch, launch.script)
                if match.given and not match.faults:
                    return True
        return False

    def parse(self, launch: Launch) -> ParsedArguments:
        """Return what the script makes of its words. Of several parsers, one that every run meets may refuse alone."""
        calls = self._parse_calls(launch.script, launch.entry)
        name = relative(launch.script, self._library.tree.home)
        matches = [match_words(call, launch, name) for call in calls]
        if any(match.ends_the_run for match in matches):
            return ParsedArguments(ends_the_run=True)
        values: dict[str, list[Word]] = {}
        faults = []
        chosen = []
        for call, match in zip(calls, matches, strict=True):
            chosen += match.chosen
            values |= {option.destination: words for option, words in match.given.items()}
            for fault in match.faults:
                if call.is_sure or all(_has_fault(other, fault) for other in matches):
                    faults.append(fault)
        unclear = min((match.unclear for match in matches), default=PARSER)  # which is empty if any is
        return ParsedArguments(values, list(dict.fromkeys(faults)), unclear, chosen=chosen)


def _has_fault(match: Match, fault: Fault) -> bool:
    return any((other.subject, other.place) == (fault.subject, fault.place) for other in match.faults)
