"""Finds the code blocks of a document, and makes of what people write there something that a shell would take."""

import re
from collections.abc import Iterator, Sequence

from indexer.source.commands.records import Snippet

_FENCE = re.compile(r"(?P<lead>[ \t>]*(?:[-*+] +|\d+\. +)?)(?P<fence>`{3,}|~{3,})(?P<language>[^`]*)")
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_QUOTE_MARKS = re.compile(r"^[ \t>]*")
_LITERAL_BLOCK = re.compile(r"\s*(?:\.\. +(?:code|code-block|sourcecode|prompt)::.*|(?!\s|\.\. ).*::\s*)")
_RST_COMMENT = re.compile(r"\s*\.\.(?: (?!.*::).*)?")
_CODE_INDENT = 4
_UNKNOWN_WORDS = " $_"
"""A variable that nothing sets. It ends a command that goes on with words that we cannot tell."""

_PROMPT = re.compile(
    r"\s*(?:\([\w.-]+\) *)?(?:[\w.-]+@[\w.:~/-]+ ?|\[[\w@ .~/-]+\] ?)?(?:[$%>] +|\$(?=python)|!(?=\w))"
)
"""`$ `, `% ` or `> `, perhaps after `(venv)` and `me@box:~` or `[me@box ~]`; also `$python`, and a notebook's `!`."""
_FAILURE = re.compile(r"(?i)\berror\b|Traceback|Exception\b|(?-i:[a-z]Error\b)")
_AFTER_BACKSLASH = re.compile(r"(?<=\\)(?:[ \t]+|[ \t]*#.*)$")
_ANGLED = re.compile(r"(?<!<)<(?=[^\s<>(&])[^<>\n]*(?<=[^\s<>])>")
"""`<path to data>`. A pair of redirections, as in `sort <a >b`, has a space before the second."""
_INNERMOST_BRACKETS = r"\[[^\[\]]*\]"
_BRACKETS = rf"\[(?:[^\[\]]|\[(?:[^\[\]]|{_INNERMOST_BRACKETS})*\])*\]"
"""A pair of square brackets, with others up to two deep inside."""
_OPTIONAL = re.compile(
    rf"""
      (?<=\s) (?! \[[ \[] ) (?:{_BRACKETS})+ (?= [\s\\/] | $ )  # [--seed N], and not the shell's [ -f x ]
    | (?<=[=/]) \[ \w+ (?: [ ]? \| [ ]? \w+ )+ \]               # mode=[fit|score], data/[a | b]
    | (?<=\w) \[ \w+ [ ] [\w ]+ \]                              # small[or large]
    """,
    re.VERBOSE,
)
"""What a usage line leaves to the reader."""
_DESCRIBED = re.compile(r"""\$?\{\w+(?:[/|-]+[\w.]+)+\}|\$?\{\w[^{}:;"' ]* [^{}:;"']*\}|\$\{\}""")
"""`${path/to/data}` and `{number of shards, from 0}`. A mapping has a colon, and the shell's braces have no space."""


def markdown_blocks(text: str) -> Iterator[Snippet]:
    """Yield the fenced and the indented blocks, whatever language they name: many name the wrong one."""
    lines = _HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).split("\n")
    start = 0
    while start < len(lines):
        if opening := _FENCE.fullmatch(lines[start]):
            end = _closing_fence(lines, start + 1, opening["fence"])
            block = lines[start + 1 : end]
            if ">" in opening["lead"]:
                block = [_QUOTE_MARKS.sub(_blanked, line) for line in block]
            if opening["language"].strip() == "diff":
                block = list(map(_after_the_change, block))
            yield Snippet("\n".join(block), start + 2)
            start = end + 1
        elif (
            _indent(lines[start]) >= _CODE_INDENT and lines[start].strip() and not (start and lines[start - 1].strip())
        ):
            end = start + 1
            while end < len(lines) and _continues_indented_block(lines[end]):
                end += 1
            yield Snippet("\n".join(lines[start:end]), start + 1)
            start = end
        else:
            start += 1


def _after_the_change(line: str) -> str:
    """Return a line of a diff without its sign. One that is taken out keeps only a backslash at its end."""
    if line.startswith("- "):
        return " \\" if line.endswith("\\") else ""
    return " " + line[1:] if line.startswith("+") else line


def _closing_fence(lines: Sequence[str], start: int, fence: str) -> int:
    for number in range(start, len(lines)):
        line = lines[number].strip(" \t>")
        if line.startswith(fence) and not line.strip(fence[0]):
            return number
    return len(lines)


def _continues_indented_block(line: str) -> bool:
    return not line.strip() or (_indent(line) >= _CODE_INDENT and not _FENCE.fullmatch(line))


def restructured_text_blocks(text: str) -> Iterator[Snippet]:
    """Yield what is indented below `::` or a directive for code."""
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        is_code = _LITERAL_BLOCK.fullmatch(lines[start])
        end = start + 1
        if is_code or _RST_COMMENT.fullmatch(lines[start]):
            while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > _indent(lines[start])):
                end += 1
        if is_code:
            yield Snippet("\n".join(lines[start + 1 : end]), start + 2)
        start = end


def _indent(line: str) -> int:
    expanded = line.expandtabs(_CODE_INDENT)
    return len(expanded) - len(expanded.lstrip())


def as_typed(block: Snippet) -> Snippet:
    """Return what a reader would type of a block: no prompts, no output, and a variable for each placeholder."""
    lines = block.text.split("\n")
    first_line = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    is_transcript = bool(_PROMPT.match(first_line))
    typed: list[str] = []
    command_start = 0
    for line in lines:
        is_continued = bool(typed) and typed[-1].endswith("\\")
        if not is_continued and (prompt := _PROMPT.match(line)):
            line = _blanked(prompt) + line[prompt.end() :]
            command_start = len(typed)
        elif is_transcript and not is_continued:
            if _FAILURE.search(line):  # the command is shown to fail
                typed[command_start:] = [""] * (len(typed) - command_start)
            line = ""
        if typed and not is_continued and line.lstrip().startswith("--"):  # a command that is broken into lines
            typed[-1] += _UNKNOWN_WORDS
        if is_continued and line.lstrip().startswith("#"):  # a remark between the lines of one command
            line = " \\"
        line = _AFTER_BACKSLASH.sub("", line)
        typed.append(_DESCRIBED.sub(_as_variable, _OPTIONAL.sub(_as_variable, line)))
    return Snippet("\n".join(typed), block.first_line)


def without_angled_placeholders(text: str) -> str:
    """Return shell text with a variable for each `<placeholder>`. Scripts that are to be edited have them too."""
    return _ANGLED.sub(_as_variable, text)


def logical_lines(snippet: Snippet) -> Iterator[Snippet]:
    """Yield each line, with those that continue it."""
    number = snippet.first_line
    for line in re.split(r"(?<!\\)\n", snippet.text):
        yield Snippet(line, number)
        number += line.count("\n") + 1


def _blanked(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _as_variable(match: re.Match[str]) -> str:
    return "$" + "_" * (len(match[0]) - 1)
