"""Turns a finding's near names into edits."""

import re
from difflib import get_close_matches

from indexer.plumbing.findings import Finding

_QUOTED = re.compile(r"'([^'\s]+)'")
_SUGGESTED = re.compile(r"(?:did you mean|write) ('[^'\s]+'(?: or '[^'\s]+')*)")
_WORD = re.compile(r"""[\w./-]+|"[^"]*"|'[^']*'|\S|""")


def extent(finding: Finding, line: str) -> int:
    """How many characters of its line a finding is about."""
    word = _WORD.match(line, finding.column - 1)
    return len(word[0]) if word else 0


def near_names(finding: Finding, line: str) -> list[tuple[int, int, str]]:
    """For each name that the advice offers: the start and the end, from 0, of what it replaces in the line."""
    offered = [name for group in _SUGGESTED.findall(finding.advice) for name in _QUOTED.findall(group)]
    if not offered:
        return []
    # A finding may stand at a key or a call, and be about a name further along the line.
    places = {}
    for name in _QUOTED.findall(finding.problem):
        if found := re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])").search(line, finding.column - 1):
            places[name] = found.span()
    wrong = get_close_matches(offered[0], places, 1, 0)
    return [(*places[wrong[0]], name) for name in offered] if wrong else []
