"""Works out what the words of a command come to, from the constant values of variables. All else is unknown."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from indexer.plumbing.paths import is_absolute
from indexer.source.commands.records import SOME_TEXT, SOME_WORDS, Piece, Snippet, Stretch, Word, part_of_piece

Variables = dict[str, list[Piece]]
"""The value of each variable that has a constant one. The arguments of the script are under `@`, like an array."""

BREAK = Piece(" ")
"""Lies between the words of one expansion. It is told from a quoted space by its identity."""
_UNKNOWN = Piece(SOME_TEXT)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\([$`"\\\n])')
_PATTERN = re.compile(r"\*|\{.*(?:,|\.\.).*\}")
"""What the shell expands in text without quotes: a glob, or braces."""
_BARE_VARIABLE = re.compile(rb"(?<![\\$])\$(\d|\w+)")
_REFERENCE = re.compile(r"\$\{?(?P<name>\w+|[@*])(?:\[(?P<index>[@*]|\d+)\]|(?<=@): ?(?P<start>\d+))?\}?")
_WITH_DEFAULT = re.compile(r"\$\{(?P<name>\w+):?[-=].+", re.DOTALL)
_PLACEHOLDER = re.compile(r"(?i)path[/_-]?to[/_-]|(?<![a-z])(?:your|(?:x{3,}|y{3,})(?![a-z]))|\.\.\.|…|\{\w*\}")
"""What people write for a value that the user is to fill in."""
_PLACEHOLDER_IN_PROSE = re.compile(r"[A-Z]{3,}[A-Z_]*\d?|[A-Z]+_[A-Z_]+|[NXK]|(?:my[_-]\w+|\w+[_-]name)(?:\.yaml)?")
"""A script may well mean these as they stand."""


class Expander:
    """Expands the words of one snippet."""

    def __init__(self, path: str, snippet: Snippet, variables: Variables, *, is_prose: bool) -> None:
        self.source = snippet.text.encode(errors="replace")
        self.variables = variables
        self._path = path
        self._first_line = snippet.first_line
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.source))]
        self._is_prose = is_prose

    @property
    def source_to_parse(self) -> bytes:
        """The source with `_NAME` for each `$NAME`, as the parser goes wrong on a word such as `$A/b/$C/d`."""
        return _BARE_VARIABLE.sub(rb"_\1", self.source) + b"\n"

    def text(self, node: Node) -> str:
        return self._between(node.start_byte, node.end_byte)

    def _between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def stretch(self, start: int, end: int) -> Stretch:
        """Return the place of some bytes, as far as their first line goes."""
        row = bisect_right(self._line_starts, start) - 1
        column = len(self._between(self._line_starts[row], start)) + 1
        return Stretch(self._path, self._first_line + row, column, len(self._between(start, end).partition("\n")[0]))

    # Whole words

    def words(self, nodes: Sequence[Node]) -> list[Word]:
        """Return the words that a program gets for some arguments."""
        words: list[Word] = []
        for group in self._adjoining(nodes):
            written = self.stretch(group[0].start_byte, group[-1].end_byte)
            pieces = self._joined(group, is_quoted=False)
            if _PATTERN.search("".join(self._bare_text(node) for node in group)):
                pieces = _up_to_value(Word(tuple(pieces), written), SOME_WORDS)
            words += (self._without_placeholder(Word(tuple(field), written)) for field in fields(pieces))
        return words

    def _adjoining(self, nodes: Sequence[Node]) -> list[list[Node]]:
        """Group the nodes that are one word to the shell, though the parser has several."""
        groups: list[list[Node]] = []
        for node in nodes:
            gap = self.source[groups[-1][-1].end_byte : node.start_byte] if groups else None
            if gap == b"" or (gap == b"\\\n" and not (self._is_prose and self.text(node).startswith("-"))):
                groups[-1].append(node)
            else:
                groups.append([node])
        return groups

    def _bare_text(self, node: Node) -> str:
        """Return the text of a word that is neither in quotes nor an expansion."""
        if node.type == "concatenation":
            return "".join(map(self._bare_text, node.children))
        return _ESCAPE.sub("", self.text(node)) if node.type in ("word", "brace_expression") else ""

    def _without_placeholder(self, word: Word) -> Word:
        value = word.text.partition("=")[2] or word.text
        if word.text.strip(".…") == "" and len(word.text.replace("…", "...")) > 2:
            return Word((Piece(SOME_WORDS),), word.written)
        is_flag = word.text.startswith("-") and "=" not in word.text
        if _PLACEHOLDER.search(value.replace(self._path.rpartition("/")[0], "")) and not is_flag:
            return Word(tuple(_up_to_value(word, SOME_TEXT)), word.written)
        if self._is_prose and _PLACEHOLDER_IN_PROSE.fullmatch(value):
            return Word(tuple(_up_to_value(word, SOME_WORDS)), word.written)
        return word

    # Their parts

    def pieces(self, node: Node, *, is_quoted: bool) -> list[Piece]:
        """Return what a part of a word comes to. The value of an assignment counts as quoted."""
        match node.type:
            case "word" | "number" | "$" | "==" | "=~" | "brace_expression":
                return list(self._with_variables(node.start_byte, node.end_byte, _ESCAPE, is_quoted=is_quoted))
            case "raw_string":
                return [self._literal(node.start_byte + 1, node.end_byte - 1, None)]
            case "string":
                return list(self._in_double_quotes(node))
            case "concatenation" | "command_name":
                return self._joined(node.children, is_quoted=is_quoted)
            case "array":
                items = [child for child in node.named_children if child.type != "comment"]
                return as_array(self.words(items))
            case "simple_expansion" | "expansion":
                value = self._value(node)
            case "command_substitution":
                value = [Piece(self._path_printed(node) or SOME_TEXT)]
            case _:
                value = [_UNKNOWN]
        return value if is_quoted else list(_split(value))

    def _joined(self, nodes: Sequence[Node], *, is_quoted: bool) -> list[Piece]:
        pieces = []
        for node in nodes:
            pieces += self.pieces(node, is_quoted=is_quoted)
        return pieces

    def _with_variables(self, start: int, end: int, escape: re.Pattern[str], *, is_quoted: bool) -> Iterator[Piece]:
        """Yield the pieces of what the parser took for plain text, in which it was not shown any `$NAME`."""
        for variable in _BARE_VARIABLE.finditer(self.source, start, end):
            if start < variable.start():
                yield self._literal(start, variable.start(), escape)
            value = self._referred_to(variable[1].decode(), None, None)
            yield from value if is_quoted else _split(value)
            start = variable.end()
        if start < end:
            yield self._literal(start, end, escape)

    def _literal(self, start: int, end: int, escape: re.Pattern[str] | None) -> Piece:
        written = self._between(start, end)
        text = escape.sub(lambda match: match[1].strip("\n"), written) if escape else written
        return Piece(text, self.stretch(start, end) if text == written and "\n" not in text else None)

    def _in_double_quotes(self, node: Node) -> Iterator[Piece]:
        start = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                # The parser counts the white space before an expansion as part of it.
                dollar = child.end_byte - len(self.source[child.start_byte : child.end_byte].lstrip())
                yield from self._with_variables(start, dollar, _QUOTED_ESCAPE, is_quoted=True)
                yield from self.pieces(child, is_quoted=True)
                start = child.end_byte
        yield from self._with_variables(start, node.end_byte - 1, _QUOTED_ESCAPE, is_quoted=True)
        if node.end_byte - node.start_byte == 2:  # `""` is a word too
            yield Piece("")

    def _value(self, node: Node) -> list[Piece]:
        """Return the value of `$NAME`, `${NAME[@]}`, `${@:3}` or `${NAME:-default}`."""
        written = self.text(node).strip()
        if reference := _REFERENCE.fullmatch(written):
            return self._referred_to(reference["name"], reference["index"], reference["start"])
        if (choice := _WITH_DEFAULT.fullmatch(written)) and len(node.named_children) == 2:
            value = self._referred_to(choice["name"], None, None)
            # The default is what some run gets, so it has to be right too.
            default = self.pieces(node.named_children[1], is_quoted=True)
            return default if value in ([], [_UNKNOWN]) and any(piece.text for piece in default) else value
        return [Piece(SOME_WORDS if "@" in written else SOME_TEXT)]

    def _referred_to(self, name: str, index: str | None, start: str | None) -> list[Piece]:
        if name in ("0", "BASH_SOURCE"):
            return [Piece(self._path)]
        if name.isdigit():
            name, index = "@", str(int(name) - 1)
        value = self.variables.get("@" if name == "*" else name)
        is_one_item = index is not None and index.isdigit()
        if value is None:
            is_list = not is_one_item and (index is not None or name in ("@", "*"))
            return [Piece(SOME_WORDS if is_list else SOME_TEXT)]
        if index and is_one_item:
            return next(iter(fields(without_first(value, int(index)))), [])
        return without_first(value, int(start) - 1) if start else value

    def _path_printed(self, node: Node) -> str | None:
        """Return the output of the commands by which scripts find their own folder, as `$(dirname "$0")`."""
        path = None
        commands = node.named_children
        if len(commands) == 1 and commands[0].type == "list":
            commands = commands[0].named_children
        for statement in commands:
            command = statement.child_by_field_name("body") or statement  # less any redirection
            words = self.words(command.named_children) if command.type == "command" else []
            match [word.text for word in words if not word.text.startswith("-")]:
                case ["dirname", given] if is_absolute(given):
                    path = posixpath.dirname(posixpath.normpath(given))
                case ["cd" | "realpath" | "readlink", given] if is_absolute(given):
                    path = posixpath.normpath(given)
                case ["pwd"]:
                    path = path or "."
                case _:
                    return None
        return path


def as_array(words: Sequence[Word]) -> list[Piece]:
    """Return the value of a variable that holds several words."""
    return _with_breaks([word.pieces for word in words])


def _with_breaks(items: Sequence[Sequence[Piece]]) -> list[Piece]:
    pieces: list[Piece] = []
    for item in items:
        pieces += (BREAK, *item)
    return pieces[1:]


def fields(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Return the pieces of each word of a value."""
    found: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece is BREAK:
            found.append([])
        else:
            found[-1].append(piece)
    return [field for field in found if field]


def without_first(array: Sequence[Piece], count: int) -> list[Piece]:
    """Return an array less its first items. An item that may be several words is taken for one, unless it is last."""
    items = fields(array)
    if len(items) <= count and items[-1:] == [[Piece(SOME_WORDS)]]:
        return items[-1]
    return _with_breaks(items[count:])


def _split(value: Sequence[Piece]) -> Iterator[Piece]:
    """Yield the pieces of an expansion without quotes, which the shell splits at white space."""
    for piece in value:
        if piece is BREAK:
            yield piece
            continue
        for match in re.finditer(r"(\s+)|\S+", piece.text):
            yield BREAK if match[1] else part_of_piece(piece, match.start(), match[0].replace(SOME_TEXT, SOME_WORDS))


def _up_to_value(word: Word, unknown: str) -> list[Piece]:
    """Return the pieces of `key=` and then of something unknown, for `key=value`; and for any other word only that."""
    return [*word.part(0, word.text.find("=") + 1).pieces, Piece(unknown)]
