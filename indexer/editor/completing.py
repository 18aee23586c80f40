"""Says what may be written at a place, by writing a marker there and asking the checker what it expected."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from indexer.constructors.uses import ANY_REGISTRY
from indexer.editor import pointing
from indexer.editor.analysis import Analysis
from indexer.editor.buffers import follow, syntax_error
from indexer.editor.pointing import Key, Name
from indexer.plumbing.findings import Location

_MARKER = "zooIndexMarker"
_WORD_BEFORE, _WORD_AFTER = re.compile(r"[\w.-]*$"), re.compile(r"[\w.-]*")
_TOKEN = re.compile(r"""#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()\[\]{}]""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_VALUES = {".py": ("=0", ": 0"), ".toml": ("=0",)}
"""What turns a word into a key and its value. In the other formats that is a colon."""
_NAMING = re.compile(r"""\btype["']?\s*[=:]\s*["']$""")


def word_around(line: str, column: int) -> tuple[int, int]:
    """The start and the end of what a completion replaces. All count from 0."""
    before, after = _WORD_BEFORE.search(line[max(column - 200, 0) : column]), _WORD_AFTER.match(line, column)
    assert before and after
    return column - len(before[0]), after.end()


def choices(analysis: Analysis, lines: list[str], at: Location) -> Sequence[Name | Key]:
    """`lines` are the file as the editor has it, and `at` is a place in them."""
    line = lines[at.line - 1]
    start, end = word_around(line, at.column - 1)
    typed = line[start : at.column - 1]
    if not analysis.is_config(at.file):
        # Code is not read again for a marker, so the use must be one that the analysis knows.
        known = analysis.content(at.file).decode(errors="replace").splitlines() or [""]
        number, column = follow(lines, known, at.line - 1, start)
        found = _expected(analysis, Location(at.file, number + 1, column + 1), typed)
        if not found and at.file.endswith(".py") and _NAMING.search(line[:start]):
            return [Name(entry.name, entry.registry) for entry in analysis.index.registrations]
        return found
    before = "\n".join([*lines[: at.line - 1], line[:start]]) + _MARKER
    for text in _mended(at.file, before, line[end:], "\n".join(["", *lines[at.line :]])):
        if not syntax_error(at.file, data := text.encode(errors="replace")):
            with analysis.supposing(at.file, data):
                if found := _expected(analysis, replace(at, column=start + 1), typed):
                    return found
    return []


def _mended(path: str, before: str, rest: str, after: str) -> Iterator[str]:
    """The ways in which a half-typed line may go on, the likeliest first."""
    line = _TOKEN.sub("", before.rpartition("\n")[2])
    quote = next((letter for letter in line if letter in "\"'"), "")
    is_closed = bool(quote) and rest.startswith(quote)
    rest = rest[is_closed:]
    values = _VALUES.get(path[path.rfind(".") :], (": 0",))
    for value in ("", *values):
        head = before + quote + value
        closers = _unclosed(head + rest + after)
        for tail in dict.fromkeys((rest, "," + rest, rest + closers, rest + closers + ",")):
            yield head + tail + after
        if closers and after.strip():
            yield head + rest + after + closers


def _unclosed(text: str) -> str:
    """The brackets that would close what a text leaves open."""
    waiting = []
    for token in _TOKEN.findall(text):
        if token in _CLOSERS:
            waiting.append(_CLOSERS[token])
        elif token in waiting:
            del waiting[len(waiting) - 1 - waiting[::-1].index(token)]
    return "".join(reversed(waiting))


def _expected(analysis: Analysis, at: Location, typed: str) -> list[Name] | list[Key]:
    keys: list[Key] = []
    for checker, verdict in pointing.verdicts_at(analysis, at):
        use = verdict.use
        if pointing.covers(use.place, at):
            names = checker.catalogue.names(use.registry or ANY_REGISTRY, typed, use.program)
            return [Name(name, registry) for name, registry in names.items()]
        if not keys and (written := pointing.key_written(verdict, at)):
            keys = [
                key for key in pointing.offered(verdict) if key.text == written or key.text not in (use.arguments or ())
            ]
            if keys and written == _MARKER:
                break
    if not keys and (found := pointing.section_at(analysis, at)):
        section, given, _ = found
        usable = (key for key in pointing.fields(analysis, section) if key.text not in given)
        keys = [key for key in usable if not section.fields[section.keys[key.text]].deprecated]
    return keys
