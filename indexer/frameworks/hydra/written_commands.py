"""Finds the commands in shell scripts and Markdown that run a Hydra app.

They only ever excuse a finding, by adding a key or by replacing a default. So this reading may be rough.
"""

import shlex
from collections.abc import Collection, Iterator
from posixpath import basename

from indexer.configs.tree import Place
from indexer.frameworks.hydra.command_line import WrittenCommand
from indexer.frameworks.protocol import CommandWord
from indexer.workspace.library import Library


def find_written_commands(library: Library, scripts: Collection[str]) -> Iterator[WrittenCommand]:
    contents = library.tree.contents
    for path in contents:
        if not path.endswith((".sh", ".md")):
            continue
        named = [script for script in scripts if contents.holds(path, basename(script).removesuffix(".py"))]
        text = contents[path].decode(errors="replace") if named else ""
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").split("\n"):
            for script in named:
                if (words := _words_after(script, line.replace("`", " "))) is not None:
                    yield WrittenCommand(script, tuple(_command_word(word, Place(path)) for word in words))


def _words_after(script: str, line: str) -> list[str] | None:
    module = basename(script).removesuffix(".py")
    if module not in line:
        return None
    try:
        words = shlex.split(line, comments=True)
    except ValueError:  # prose, with an apostrophe
        words = line.split()
    for position, word in enumerate(words[1:], 1):
        is_module = words[position - 1] == "-m" and word.rpartition(".")[2] == module
        is_file = basename(word) == basename(script) and ("python" in line or "=" in line)
        if is_module or is_file:
            return words[position + 1 :]
    return None


def _command_word(word: str, place: Place) -> CommandWord:
    start, dollar, _ = word.partition("$")
    return CommandWord(start, place, is_whole=not dollar)
