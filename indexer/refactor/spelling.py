"""Finds where files spell one word, whatever it means there."""

import re
from collections.abc import Iterator, Mapping

from indexer.configs.tree import Place
from indexer.plumbing.dataclass import dataclass
from indexer.refactor.texts import PYTHON_SUFFIXES, lines_of
from indexer.source import notebooks
from indexer.workspace.contents import NOTEBOOK

_MAX_CONTEXT = 300
"""Characters on each side of the word. A JSON file may be one line of megabytes."""
_DOTTED_PATH = re.compile(r"(?<![\w./-])([A-Za-z_]\w*(?:\.\w+)*)[.:]$")
_OPENING_QUOTE = re.compile(r"""(["'])(?:[\w.-]+[.:/])?$""")
_CLOSING_QUOTE = re.compile(r"""(?:[.:][\w.-]+)?\\?(["'])""")
_START_OF_VALUE = re.compile(r"(?:^|(?:^|\s)-|[:=\[{,])\s*(?:[&!]\S+\s+|[\w.]+\.)?$")
_END_OF_VALUE = re.compile(r"[\w.]*\s*(?:$|[#:=,\]}])")
_BLOCK_SCALAR = re.compile(r"(?:[&!]\S*\s+)*[|>][-+\d]*\s*(?:#.*)?")
"""What YAML has in place of a text that follows on the next line, as in `name: >-`."""


@dataclass(frozen=True)
class Spelling:
    """One place that has the word, with the text before and after it on its line."""

    place: Place
    before: str
    after: str
    in_code: tuple[int, int] | None = None
    """Its line, and its offset there, in the file's Python code. A notebook's magics and shell lines have none."""

    @property
    def dotted_path(self) -> str:
        """What stands before the word in `package.module.Word` or `package.module:Word`, if anything."""
        match = _DOTTED_PATH.search(self.before)
        return match[1] if match else ""

    @property
    def is_in_comment(self) -> bool:
        """Whether it follows a `#` that starts a word. This is for files that we have no parser for."""
        return bool(re.search(r"(?:^|\s)#", self.before))

    @property
    def is_part_of_a_name(self) -> bool:
        """Whether it is a piece of a longer name or of a file's path, as in `word-large` or `data/word`."""
        return self.before.endswith(("/", "-")) or self.after.startswith(("/", "-"))

    @property
    def is_quoted(self) -> bool:
        """Whether it fills a pair of quotes, perhaps with a prefix or a tag, as in `"hub:word.small"`."""
        opening = _OPENING_QUOTE.search(self.before)
        closing = _CLOSING_QUOTE.match(self.after)
        is_file_name = self.before.endswith("/") and self.after.startswith(".")
        return bool(opening and closing and opening[1] == closing[1]) and not is_file_name

    @property
    def is_value(self) -> bool:
        """Whether it stands as a value or a key of its own, and not as a word in a sentence."""
        if self.is_in_comment:
            return False
        if self.is_quoted:
            return True
        stands_alone = _START_OF_VALUE.search(self.before) and _END_OF_VALUE.match(self.after)
        is_inside_dotted_path = self.before.endswith(".") and self.after.startswith(".")
        return bool(stands_alone) and not self.is_part_of_a_name and not is_inside_dotted_path


class Spellings:
    """Every spelling of one word in some files."""

    def __init__(self, files: Mapping[str, bytes], word: str) -> None:
        self.word = word
        self.files = files
        self._whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        self._lines = {path: lines_of(path, data) for path, data in files.items()}
        self._by_file = {path: list(self._find_in(path)) for path in files}

    def lines(self, path: str) -> list[str]:
        return self._lines[path]

    def lines_of_code(self, path: str) -> list[str]:
        """Return the lines that Python's parser is to get: for a notebook, its code cells as one script."""
        if path.endswith(NOTEBOOK):
            return notebooks.read_notebook(self.files[path]).script.split("\n")
        return self._lines[path]

    def in_file(self, path: str) -> list[Spelling]:
        return self._by_file.get(path, [])

    def within(self, place: Place) -> Place | None:
        """Return where the word is in the range of a value, which may also hold a scope, a module or a tag."""
        start = (place.line, place.column)
        end = (place.end_line, place.end_column)
        for spelling in reversed(self.in_file(place.file)):
            word = spelling.place
            if start <= (word.line, word.column) and (word.end_line, word.end_column) <= end:
                return word
            if word.line == place.line + 1 and self._is_block_scalar(place, spelling):
                return word
        return None

    def _is_block_scalar(self, start: Place, spelling: Spelling) -> bool:
        header = self._lines[start.file][start.line - 1][start.column - 1 :]
        return bool(_BLOCK_SCALAR.fullmatch(header)) and not (spelling.before + spelling.after).strip()

    def _find_in(self, path: str) -> Iterator[Spelling]:
        notebook = notebooks.read_notebook(self.files[path]) if path.endswith(NOTEBOOK) else None
        if notebook and notebook.is_readable:
            yield from self._find_in_cells(path, notebook)
            return
        for number, line in enumerate(self._lines[path], 1):
            for start, before, after in self._find_in_line(line):
                in_code = (number, start) if path.endswith(PYTHON_SUFFIXES) else None
                yield Spelling(self._place(path, number, start + 1), before, after, in_code)

    def _find_in_cells(self, path: str, notebook: notebooks.Notebook) -> Iterator[Spelling]:
        """Only code cells count. A notebook's text and its outputs are prose."""
        script = self.lines_of_code(path)
        for cell in notebook.cells:
            for number, line in enumerate(cell.lines, cell.first_line):
                for start, before, after in self._find_in_line(line):
                    offset = start + 1  # the script indents each line by one column
                    is_python = script[number - 1].startswith(self.word, offset)
                    place = self._place(path, *notebook.in_file(number, offset + 1))
                    yield Spelling(place, before, after, (number, offset) if is_python else None)

    def _find_in_line(self, line: str) -> Iterator[tuple[int, str, str]]:
        if self.word not in line:
            return
        for match in self._whole_word.finditer(line):
            start, end = match.span()
            yield start, line[max(start - _MAX_CONTEXT, 0) : start], line[end : end + _MAX_CONTEXT]

    def _place(self, path: str, line: int, column: int) -> Place:
        """Return the word's range, or an empty one if the file has it in another form, as JSON's escapes are."""
        written = "".join(self._lines[path][line - 1 : line])
        length = len(self.word) if written.startswith(self.word, column - 1) else 0
        return Place(path, line, column, line, column + length)
