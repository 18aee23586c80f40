"""Says what may be written at a place, by writing a marker there and asking the checker what it expected.

    stem=dict(type="St|        is checked as        stem=dict(type="zooIndexMarker"))

The use that covers the marker says which registry is asked there.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from indexer.configs.formats import is_data_file, suffix_of
from indexer.constructors.checker import Verdict
from indexer.constructors.uses import ANY_REGISTRY
from indexer.editor.analysis import Analysis
from indexer.editor.definitions import describe_parameter
from indexer.editor.pointing import PointedName, covers, key_at, verdicts_at
from indexer.editor.texts import encode, follow, lines_of, parses
from indexer.frameworks.protocol import Meaning
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location

_MARKER = "zooIndexMarker"
_NAME = re.compile(r"[\w.-]*")
"""A registered name may have a scope before it, as in `mmdet.ResNet`."""
_WORD = re.compile(r"[\w-]*")
_TOKEN = re.compile(r"""#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()\[\]{}]""")
"""A comment, a whole string or a bracket."""
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_VALUES = {".py": ("=0", ": 0"), ".toml": ("=0",)}
"""What turns a word into a key and its value. In the other formats that is a colon."""
_NAMING_KEY = re.compile(r"""\btype["']?\s*[=:]\s*["']$""")


@dataclass(frozen=True)
class Completions:
    """What may be written, the likeliest first, and the characters of the line that it would replace."""

    choices: Sequence[PointedName | Meaning]
    start: Location
    length: int


def complete(analysis: Analysis, lines: list[str], cursor: Location) -> Completions:
    """Return the completions at the cursor. `lines` are the file as the editor shows it."""
    line = lines[cursor.line - 1]
    choices = _choices(analysis, lines, cursor)
    are_names = any(isinstance(choice, PointedName) for choice in choices)
    start, end = _extent(_NAME if are_names else _WORD, line, cursor.column)
    return Completions(choices, replace(cursor, column=start + 1), end - start)


def _extent(word: re.Pattern[str], line: str, column: int) -> tuple[int, int]:
    """Return the start and the end, from 0, of the word around a cursor."""
    before = word.match(line[: column - 1][::-1])
    after = word.match(line, column - 1)
    assert before and after  # both patterns match the empty text
    return column - 1 - len(before[0]), after.end()


def _choices(analysis: Analysis, lines: list[str], cursor: Location) -> Sequence[PointedName | Meaning]:
    path = cursor.file
    line = lines[cursor.line - 1]
    before = line[: cursor.column - 1]
    start, end = _extent(_NAME, line, cursor.column)
    at_start = replace(cursor, column=start + 1)
    analysed = lines_of(path, analysis.files.content(path))
    is_config = analysis.is_config(path)

    # In a config that does not parse, the nearest place in its last good text may be under another key.
    if lines == analysed or not is_config:
        words = _words_of_frameworks(analysis, follow(cursor, lines, analysed), before)
        if words:
            return words
    if not is_config:
        # Code is not read again for a marker, so the use must be one that the analysis knows.
        expected = _expected(analysis, follow(at_start, lines, analysed), before[start:])
        if not expected and path.endswith(".py") and _NAMING_KEY.search(line[:start]):
            return [PointedName(entry.name, entry.registry) for entry in analysis.zoo.entries]
        return expected

    head = "\n".join([*lines[: cursor.line - 1], line[:start]]) + _MARKER
    later_lines = "\n".join(["", *lines[cursor.line :]])
    for data in _finished(path, head, line[end:], later_lines):
        with analysis.supposing(path, data):
            found = _expected(analysis, at_start, before[start:]) or _words_of_frameworks(analysis, cursor, before)
        if found:
            return found
    return []


def _words_of_frameworks(analysis: Analysis, at: Location, before: str) -> Sequence[Meaning]:
    for source in analysis.uses.config_sources:
        if words := source.completions_at(at, before):
            return words
    return []


def _finished(path: str, head: str, rest: str, later_lines: str) -> Iterator[bytes]:
    """Yield a file that parses with the marker as a value, and then with it as a key. `rest` follows it in its line."""
    if not (path.endswith(".py") or is_data_file(path)):  # a script or a page, in which any text will do
        yield encode(path, head + rest + later_lines)
        return
    unclosed_part = _TOKEN.sub("", head.rpartition("\n")[2])
    quote = next((letter for letter in unclosed_part if letter in "\"'"), "")
    for value in ("", *_VALUES.get(suffix_of(path), (": 0",))):
        for text in _endings(head + quote + value, rest.removeprefix(quote), later_lines):
            if parses(path, encode(path, text)):
                yield encode(path, text)
                break


def _endings(head: str, rest: str, later_lines: str) -> Iterator[str]:
    """Yield the ways in which a half-typed line may go on, the likeliest first."""
    closers = _missing_brackets(head + rest + later_lines)
    for tail in dict.fromkeys((rest, "," + rest, rest + closers, rest + closers + ",")):
        yield head + tail + later_lines
    if closers and later_lines.strip():
        yield head + rest + later_lines + closers


def _missing_brackets(text: str) -> str:
    """Return the brackets that would close what a text leaves open."""
    innermost_first: list[str] = []
    for token in _TOKEN.findall(text):
        if token in _CLOSERS:
            innermost_first.insert(0, _CLOSERS[token])
        elif token in innermost_first:
            innermost_first.remove(token)
    return "".join(innermost_first)


def _expected(analysis: Analysis, at: Location, typed: str) -> Sequence[PointedName | Meaning]:
    """Return the names that the registry asked at a place holds, or the keys that the component there takes."""
    keys: list[Meaning] = []
    for checker, verdict in verdicts_at(analysis, at):
        use = verdict.use
        if covers(use.place, at):
            names = checker.catalogue.names(use.registry or ANY_REGISTRY, typed, use.program)
            return [PointedName(name, registry) for name, registry in sorted(names.items())]
        written = key_at(verdict, at)
        if written and not keys:
            keys = _keys_not_given(verdict, written)
            if keys and written == _MARKER:  # a real key's place may also be that of a name further in
                break
    return keys


def _keys_not_given(verdict: Verdict, written: str) -> list[Meaning]:
    """Return the parameters that no other key sets, the required ones first."""
    given = verdict.use.arguments or ()
    offers = [offer for name, offer in verdict.offers.items() if name == written or name not in given]
    offers.sort(key=lambda offer: offer.parameter.default is not None)
    return [describe_parameter(offer) for offer in offers]
