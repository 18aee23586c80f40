"""Says how much of its line a finding is about, and which edits would mend it."""

import re

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Finding, Location

_TOKEN = re.compile(r"""[\w./-]+|"[^"]*"|'[^']*'|\S""")
"""A name or a path, a string, or else one character."""


@dataclass(frozen=True)
class QuickFix:
    at: Location
    written: str
    replacement: str


def underlined_length(finding: Finding, line: str) -> int:
    """Return the length of the token that a finding stands at."""
    token = _TOKEN.match(line, finding.column - 1)
    return len(token[0]) if token else 0


def quick_fixes(finding: Finding, line: str) -> list[QuickFix]:
    """Return an edit for each word that a finding suggests, the likeliest first."""
    suggestion = finding.suggestion
    if suggestion is None:
        return []
    # A finding may stand at a key or a call, and be about a word further along the line.
    whole_word = re.compile(rf"(?<![\w-]){re.escape(suggestion.written)}(?![\w-])")
    found = whole_word.search(line, finding.column - 1)
    if found is None:
        return []
    at = Location(finding.file, finding.line, found.start() + 1)
    return [QuickFix(at, suggestion.written, replacement) for replacement in suggestion.replacements]
