"""Reads the comments that silence a finding, such as `# zoo-index: ignore[unknown-key, missing-key]`."""

import re

MARK = "zoo-index"
"""A file without this is not worth searching. Few have it."""
_IGNORE = re.compile(rb"#.*zoo-index:\s*ignore\[([^\]]*)\]")


def is_ignored(data: bytes, rule: str, first_line: int, last_line: int) -> bool:
    """Tell whether a comment silences a rule: on one of the given lines of a file, or alone on the line above."""
    if MARK.encode() not in data:
        return False
    lines = data.splitlines()
    searched = lines[first_line - 1 : last_line]
    if 1 < first_line <= len(lines):
        line_above = lines[first_line - 2]
        if line_above.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"#"):
            searched.append(line_above)
    return any(rule.encode() in _ignored_rules(line) for line in searched)


def _ignored_rules(line: bytes) -> list[bytes]:
    comment = _IGNORE.search(line)
    return comment[1].replace(b",", b" ").split() if comment else []
