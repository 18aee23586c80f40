"""Makes shell text of a notebook's `!` lines, its `%run` lines and its `%%bash` cells."""

import posixpath
import re
from collections.abc import Iterator

from indexer.source.commands.records import SOME_TEXT, Snippet
from indexer.source.commands.snippets import logical_lines
from indexer.source.notebooks import Notebook

_SHELL_CELLS = ("bash", "sh", "shell")
_ESCAPE = re.compile(r"\s*(?:[\w, ]+=\s*)?!(?!=)")
_CHANGE_OF_DIRECTORY = re.compile(r"""\s*%?cd +(?!=)(?:-q +)?["']?(?P<target>[^"'#]+?)["']?\s*(?:#.*)?|.*\bchdir\(.*""")
_PYTHON_VALUE = re.compile(r"(?<!\$)\{[^{}\n]+\}")
"""IPython puts the value of an expression in place of `{expression}`."""


def shell_snippets(notebook: Notebook) -> Iterator[Snippet]:
    """Yield what each shell gets. Lines and columns are those of the notebook's script."""
    directory = "."
    for cell in notebook.cells:
        text = "\n".join(f" {line.rstrip()}" for line in cell.lines)
        if cell.magic in _SHELL_CELLS:
            yield Snippet(re.sub(r"%%.*", "", text, count=1), cell.first_line, directory)
        elif cell.magic in ("writefile", "file"):
            yield Snippet(text.strip().partition("\n")[0].replace(f"%%{cell.magic}", "tee"), cell.first_line, directory)
        if cell.magic not in ("", "time", "capture"):
            continue
        for line in logical_lines(Snippet(text, cell.first_line)):
            command = _PYTHON_VALUE.sub(lambda value: "$" + "_" * (len(value[0]) - 1), line.text)
            if escape := _ESCAPE.match(command):
                yield Snippet(" " * escape.end() + command[escape.end() :], line.first_line, directory)
            elif command.lstrip().startswith("%run "):
                yield Snippet(command, line.first_line, directory)
            elif change := _CHANGE_OF_DIRECTORY.fullmatch(command):
                is_known = change["target"] and not re.search(r"[$~]|^-$", change["target"])
                directory = posixpath.normpath(
                    posixpath.join(directory, change["target"] if is_known else f"/{SOME_TEXT}")
                )
