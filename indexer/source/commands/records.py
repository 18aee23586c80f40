"""A command, and its words with their places."""

from enum import Enum, auto
from functools import cached_property
from posixpath import basename

from indexer.plumbing.dataclass import dataclass

# Both are private-use characters, which no real command has.
SOME_TEXT = "\ue000"
"""Stands in a word for text that we cannot tell, as for `"$RATE"` or `path/to/data`."""
SOME_WORDS = "\ue001"
"""The same, where the shell may make any number of words of it, as of `$OPTIONS`."""


class FileKind(Enum):
    SCRIPT = auto()
    MAKEFILE = auto()
    MARKDOWN = auto()
    RESTRUCTURED_TEXT = auto()
    NOTEBOOK = auto()

    @property
    def is_prose(self) -> bool:
        """Whether its commands are there to be read and adapted, and not run as they stand."""
        return self in (FileKind.MARKDOWN, FileKind.RESTRUCTURED_TEXT)


_KINDS = {
    **dict.fromkeys(("sh", "bash", "slurm", "sbatch", "slrm", "pbs"), FileKind.SCRIPT),
    **dict.fromkeys(("md", "markdown", "mdx"), FileKind.MARKDOWN),
    "mk": FileKind.MAKEFILE,
    "rst": FileKind.RESTRUCTURED_TEXT,
    "ipynb": FileKind.NOTEBOOK,
}


def kind_of(path: str) -> FileKind | None:
    """Return the kind of a file that may hold commands, and None for any other."""
    if path.endswith(("/Makefile", "/makefile", "/GNUmakefile")):
        return FileKind.MAKEFILE
    return _KINDS.get(path.rpartition(".")[2].lower())


@dataclass(frozen=True)
class Stretch:
    """Some characters of one line of a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    length: int


@dataclass(frozen=True)
class Piece:
    """A part of a word. One that came by way of a variable lies where the variable got it."""

    text: str
    stretch: Stretch | None = None
    """Where these very characters are written, if they are."""


@dataclass(frozen=True)
class Word:
    """A word as the program gets it: without quotes, and with the values of variables."""

    pieces: tuple[Piece, ...]
    written: Stretch
    """The word as it stands in the command."""

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def known_start(self) -> str:
        """The text up to the first part that we cannot tell."""
        return self.text.partition(SOME_TEXT)[0].partition(SOME_WORDS)[0]

    @property
    def is_known(self) -> bool:
        return self.known_start == self.text

    @property
    def is_loose(self) -> bool:
        """Whether it may be no word at all, or several."""
        return set(self.text) == {SOME_WORDS}

    @property
    def name(self) -> str:
        """The last part of the word as a path."""
        return basename(self.text)

    @property
    def stretch(self) -> Stretch:
        """Where to mend it: at its text if that is written in one piece, and else in the command."""
        if len(self.pieces) == 1 and self.pieces[0].stretch:
            return self.pieces[0].stretch
        return self.written

    def part(self, start: int, end: int | None = None) -> "Word":
        """Return a slice of the word, such as the value of `--model=small`."""
        end = len(self.text) if end is None else end
        pieces = []
        for piece in self.pieces:
            if text := piece.text[max(start, 0) : max(end, 0)]:
                pieces.append(part_of_piece(piece, max(start, 0), text))
            start -= len(piece.text)
            end -= len(piece.text)
        return Word(tuple(pieces), self.written)


def part_of_piece(piece: Piece, offset: int, text: str) -> Piece:
    """Return the piece for some text that lies at an offset in another."""
    stretch = piece.stretch
    return Piece(text, stretch and Stretch(stretch.file, stretch.line, stretch.column + offset, len(text)))


@dataclass(frozen=True)
class Command:
    words: tuple[Word, ...]
    directory: str = "."
    """Where `cd` has led, from wherever the file is run. It may hold `SOME_TEXT`."""


@dataclass(frozen=True)
class FileCommands:
    """All that a file says in the shell's language."""

    commands: tuple[Command, ...] = ()
    touched: tuple[str, ...] = ()
    """The files that it redirects to or tests for, which need not be there beforehand."""
    unparsed: tuple[Stretch, ...] = ()
    """Where the parser gave up."""
    entered: tuple[str, ...] = ()
    """The directories that it changes to."""


@dataclass(frozen=True)
class Snippet:
    """Lines of a file that one shell would get. What is not for the shell is blanked, so that columns stay."""

    text: str
    first_line: int = 1
    directory: str = "."
    """Where the shell starts, as for a `Command`."""
