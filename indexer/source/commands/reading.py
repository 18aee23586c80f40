"""Reads the commands of a file of any kind. Text chooses the blocks that are worth parsing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from indexer.source.commands import makefiles, snippets
from indexer.source.commands.notebook_lines import shell_snippets
from indexer.source.commands.records import Command, FileCommands, FileKind, Piece, Snippet, Stretch, Word
from indexer.source.notebooks import read_notebook

MAX_SNIPPET_LENGTH = 256 * 2**10
"""Longer shell text is generated, or carries data."""


def read_commands(
    path: str, kind: FileKind, text: str, wanted: re.Pattern[str], arguments: Sequence[Word] | None = None
) -> FileCommands:
    """Return the commands of those parts of a file in which `wanted` finds something.

    `arguments` are what a script is called with, if that is known.
    """
    if kind is FileKind.NOTEBOOK:
        return _of_notebook(path, text, wanted)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    chosen = [snippet for snippet in _snippets(kind, text) if kind is FileKind.MAKEFILE or wanted.search(snippet.text)]
    variables = makefiles.make_variables(path, text) if kind is FileKind.MAKEFILE else {}
    found = _of_snippets(path, chosen, variables, arguments, is_prose=kind.is_prose)
    if kind is FileKind.SCRIPT:
        return found
    # A block may hold any language. What does not parse is worth a word only if it may be a launch.
    lines = text.split("\n")
    return replace(found, unparsed=tuple(start for start in found.unparsed if wanted.search(_first_word(lines, start))))


def _of_snippets(
    path: str,
    chosen: Sequence[Snippet],
    variables: dict[str, list[Piece]],
    arguments: Sequence[Word] | None = None,
    *,
    is_prose: bool = False,
) -> FileCommands:
    if not chosen:
        return FileCommands()
    if too_long := [snippet for snippet in chosen if len(snippet.text) > MAX_SNIPPET_LENGTH]:
        return FileCommands(unparsed=(Stretch(path, too_long[0].first_line, 1, 0),))

    # The parser takes longer to import than most files do to read.
    from indexer.source.commands.expanding import as_array
    from indexer.source.commands.shell import ShellReader

    if arguments is not None:
        variables = variables | {"@": as_array(arguments)}
    reader = ShellReader(path, variables, is_prose=is_prose)
    for snippet in chosen:
        reader.read(snippets.as_typed(snippet) if is_prose else snippet)
    return reader.result()


def _of_notebook(path: str, text: str, wanted: re.Pattern[str]) -> FileCommands:
    """Return a notebook's commands, with their places in its JSON. A cell that is not Python counts as unparsed."""
    notebook = read_notebook(text.encode())
    if not notebook.is_readable:
        return FileCommands(unparsed=(Stretch(path, 1, 1, 0),))

    def in_file(stretch: Stretch) -> Stretch:
        line, column = notebook.in_file(stretch.line, stretch.column)
        end_line, end_column = notebook.in_file(stretch.line, stretch.column + stretch.length)
        return Stretch(path, line, column, end_column - column if end_line == line else 0)

    def moved(word: Word) -> Word:
        pieces = (Piece(piece.text, piece.stretch and in_file(piece.stretch)) for piece in word.pieces)
        return Word(tuple(pieces), in_file(word.written))

    found = _of_snippets(path, [snippet for snippet in shell_snippets(notebook) if wanted.search(snippet.text)], {})
    commands = (Command(tuple(map(moved, command.words)), command.directory) for command in found.commands)
    broken = [Stretch(path, cell.first_line, 1, 0) for cell in notebook.cells if cell.is_python and cell.code is None]
    return replace(found, commands=tuple(commands), unparsed=tuple(map(in_file, [*found.unparsed, *broken])))


def typed_commands(name: str, texts: Sequence[str]) -> FileCommands:
    """Return the command that a shell has split into words, each with its column as if they were one line of a file.

    A single word with spaces in it is a command that was quoted as a whole, and is read as a script is.
    """
    if len(texts) == 1 and " " in texts[0]:
        return read_commands(name, FileKind.SCRIPT, texts[0], re.compile(""))
    words = []
    column = 1
    for text in texts:
        stretch = Stretch(name, 1, column, len(text))
        words.append(Word((Piece(text, stretch),), stretch))
        column += len(text) + 1
    return FileCommands((Command(tuple(words)),))


def _snippets(kind: FileKind, text: str) -> list[Snippet]:
    match kind:
        case FileKind.MARKDOWN:
            return list(snippets.markdown_blocks(text))
        case FileKind.RESTRUCTURED_TEXT:
            return list(snippets.restructured_text_blocks(text))
        case FileKind.MAKEFILE:
            return list(makefiles.recipes(text))
    return [Snippet(text)]


def _first_word(lines: Sequence[str], stretch: Stretch) -> str:
    return "".join(lines[stretch.line - 1 : stretch.line])[stretch.column - 1 :].partition(" ")[0]
