"""Reads the text of format 2 back into rows, also after a union merge.

Such a merge keeps both versions of the lines that two branches changed. A line that only says the same again counts
once; of two versions of a member, the later counts.
"""

import json
import re
from functools import partial

from indexer.lock.format_2 import shorthand
from indexer.lock.format_2.shorthand import LogicalLine
from indexer.lock.rows import PENDING, BrokenLineError, Rows
from indexer.plumbing.codec import Json

# Each `describe` reads the whole file, so patterns take it apart. A loop over its lines would be three times as slow.
_SECTION = re.compile(
    r"""\n(?:
        # A record's first line, and the lines with its tag that follow at once.
        (?P<keyword>[a-z]+)\ (?P<tag>\w\w)\ (?P<lines>(?:"(?P<title>[^"\n]*))?.*(?:\n\ (?P=tag)\ .*)*)
        # A line that a merge has parted from its record.
      | (?P<stray>\ \w\w\ .*)
        # Lines of no record, which are passed over: a run of shared texts, the last line, the header or a blank line.
      | (?:\$\w{4}\|.*\|\n)*(?:\$\w{4}\|.*\||end|{.*}|)$
        # Anything else is damage, such as the marker of a conflict.
      | (?P<broken>.*)
    )""",
    re.VERBOSE | re.MULTILINE,
)
_SHARED_TEXT = re.compile(r"\n(\$\w{4})\|(.*)\|")
"""`$Qx7b|How deep to go.|`, the line that gives a reference its text."""
_REFERENCE = re.compile(r"\$\w{4}")
_REFERENCE_AS_VALUE = re.compile(r'"\w+":(\$\w{4})')
"""`"shape":$Qx7b`, where a reference stands for a whole JSON value."""
_PLAIN_REGISTRATION = re.compile(rf'\n \w\w {shorthand.REGISTERED_AS} "([^"\\\t]*)"(.*)')
"""` k3 as "tool:saw in zoo.TOOLS"` and its details, if the title has no escape or tab to undo."""
_NAME = re.compile(r'\w+ "[^("]*')
"""`def "cut`, the start that two versions of one member have in common."""
_TAG = slice(1, 3)
"""Where the tag is in each line of a block after the first, such as ` k3 def ...`."""
_AFTER_TAG = len(" k3 ")
_LOST = "[...]"
"""Takes the place of a lost text within a string."""
_LOST_ENTRY = '"lost":0'
"""Takes the place of a key whose whole value is lost, so that the JSON around it still parses."""
_MAX_DEPTH = 8
"""Shared texts nest one level for each of the four `sharing.CUTS`. At twice that depth they must form a circle."""

_decode = json.JSONDecoder().raw_decode


class _Block:
    """The physical lines of one record, as one text. The first is the record's own, less its keyword and tag."""

    def __init__(self, keyword: str, title: str, lines: str) -> None:
        self.keyword = keyword
        self.title = title
        self.lines = lines
        self.has_later_version = False


class Reader:
    """Reads one lockfile's text."""

    def __init__(self, text: str) -> None:
        self._shared = dict(_SHARED_TEXT.findall(text))
        self.lost = set(_REFERENCE.findall(text)).difference(self._shared)
        """The references whose text is gone. One branch stopped sharing a text, while the other added a use of it."""
        if self.lost:
            text = _REFERENCE_AS_VALUE.sub(lambda entry: _LOST_ENTRY if entry[1] in self.lost else entry[0], text)
        self._text = text
        self._details: dict[str, dict[str, Json]] = {}

    def rows(self) -> Rows:
        """Return the rows. Raises BrokenLineError if the text is damaged."""
        rows: Rows = {"registration": []}
        for block in self._blocks():
            try:
                if block.keyword in ("class", "function"):  # these are most of the file, and a question needs few
                    target = json.loads(f'"{block.title}"') if "\\" in block.title else block.title
                    row = {"target": target, PENDING: partial(self._row_of, block)}
                    rows["registration"] += self._registrations_of(block, target)
                else:
                    row = self._row_of(block)
            except (ValueError, TypeError, RecursionError):
                raise BrokenLineError(f"the lines of the {block.keyword} {block.title} are not a record") from None
            rows.setdefault(block.keyword, []).append(row)
        return rows

    def _blocks(self) -> list[_Block]:
        """Return the blocks. A line belongs to the latest one with its tag, even if a merge has put another between."""
        blocks = []
        by_tag: dict[str, _Block] = {}
        for section in _SECTION.finditer("\n" + self._text):
            keyword, tag, lines, title, stray, broken = section.groups("")
            if broken:
                raise BrokenLineError.at(self._text.count("\n", 0, section.start()) + 1, broken)
            if stray[_TAG] in by_tag:  # if not, one branch has removed the record that the other changed
                by_tag[stray[_TAG]].lines += f"\n{stray}"
            if not keyword:
                continue
            earlier = by_tag.get(tag)
            if earlier and (earlier.keyword, earlier.title) == (keyword, title):
                if self._first_line(earlier.lines) == self._first_line(lines):
                    earlier.lines += f"\n {tag} {keyword} {lines}"
                    continue
                earlier.has_later_version = True
            by_tag[tag] = _Block(keyword, title, lines)
            blocks.append(by_tag[tag])
        return blocks

    def _first_line(self, lines: str) -> str:
        return self._expand(lines.partition("\n")[0])

    def _registrations_of(self, block: _Block, target: str) -> list[Json]:
        """Return the rows of the registrations among a block's members."""
        plain = _PLAIN_REGISTRATION.findall(block.lines)
        is_all_plain = len(plain) == block.lines.count(f' {shorthand.REGISTERED_AS} "')
        try:
            if is_all_plain:  # most registrations have one line each, with the same details as many others
                lines = [LogicalLine("", title, dict(self._details_of(details))) for title, details in plain]
                return [shorthand.to_registration(line, target) for line in lines]
        except ValueError:
            pass
        texts = [text for text in self._logical_lines(block) if text.startswith(f"{shorthand.REGISTERED_AS} ")]
        return [shorthand.to_registration(line, target) for line in _parse_members(texts)]

    def _details_of(self, text: str) -> dict[str, Json]:
        if text not in self._details:
            self._details[text] = dict(json.loads(self._expand(text) or "{}"))
        return self._details[text]

    def _row_of(self, block: _Block) -> Json:
        """Return the row of a block. Raises ValueError if a line of it is broken."""
        head, *members = self._logical_lines(block)
        try:
            first = _parse(head)
        except ValueError:
            if not block.has_later_version:  # which a merge would have given the rest of the line
                raise
            first = LogicalLine(block.keyword, block.title, {})
        members = [text for text in members if not text.startswith(f"{shorthand.REGISTERED_AS} ")]
        try:
            return shorthand.to_row(first, _parse_members(members))
        except (KeyError, AttributeError, TypeError) as error:
            raise ValueError(error) from None

    def _logical_lines(self, block: _Block) -> list[str]:
        """Return the text of each logical line of a block, from its keyword on, with references and tabs spelt out.

        After its tag, a physical line has a keyword, or else a sign that it continues the line before. A repeated `|`
        line was left by a merge and counts once. The writer puts `+` where the text really does repeat.
        """
        head, *physical_lines = self._expand(block.lines).split("\n")
        continuation: list[str] = []
        by_first_line = {f"{block.keyword} {head}": continuation}
        for line in physical_lines:
            text = line[_AFTER_TAG:]
            sign, rest = text[:1], text[1:]
            if sign not in ("|", "+"):
                continuation = by_first_line.setdefault(text, [])
            elif sign == "+" or rest not in continuation:
                continuation.append(rest)
        return [_without_tabs(first + "".join(rest)) for first, rest in by_first_line.items()]

    def _expand(self, text: str) -> str:
        for _ in range(_MAX_DEPTH):
            if "$" not in text:
                break
            text = _REFERENCE.sub(lambda reference: self._shared.get(reference[0], _LOST), text)
        return text


def _without_tabs(text: str) -> str:
    """Undo `writing._with_tabs`, which spells a line break with one to three levels of indentation as so many tabs."""
    for depth in (3, 2, 1):
        text = text.replace("\t" * depth, "\\n" + "    " * depth)
    return text


def _parse_members(texts: list[str]) -> list[LogicalLine]:
    """Parse the logical lines of members. One may stop short if its other version follows, and has the rest."""
    members = []
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        try:
            members.append(_parse(text))
        except ValueError:
            name = _NAME.match(text)
            if not name or not following.startswith(name[0]):
                raise
    return members


def _parse(text: str) -> LogicalLine:
    """Parse a keyword and up to three JSON values. What follows them is another version of the last physical line."""
    keyword = text.partition(" ")[0]
    position = len(keyword)
    texts: list[str] = []
    details = {}
    while text.startswith((' "', " {"), position):
        is_docstring = bool(texts) and text.startswith(' "', position)
        # Where two branches wrapped a docstring differently, neither's closing quote may be left.
        value, position = _decode(text + '"' if is_docstring else text, position + 1)
        if isinstance(value, str):
            texts.append(value)
        else:
            details = value
    title, doc, *_ = [*texts, None, None]
    return LogicalLine(keyword, title or "", details, doc)
