"""Parses a file without most of its function bodies, which a sketch reads only as text.

    def forward(self, x):              def forward(self, x):
        x = self.norm(x)       ->          pass; from .acts import act
        from .acts import act
        x = act(x)
        return x                           pass

A body is found by its indentation alone, which is sound where it has no long string. The tree must then show each pair
of `pass` as a whole body, or the file is parsed as it is. So for valid Python the tree is the true one, but for those
bodies. Whether they are valid matters only if the file is imported, and is then asked of `is_valid`.
"""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from typing import NamedTuple

from indexer.source import syntax

_MIN_CHARACTERS = 2000
"""In a smaller file, skimming spares less than a later call of `is_valid` costs."""
_HEAD_OF_FUNCTION = re.compile(
    r"""
    ([ ]*) (?:async[ ])? def [ ]
    (?: .* (?<!:) \n (?= \1 [ )] ) )*?                            # a signature over several lines
    [^\n\#]* : [ ]* (?: \#.* )? \n
    (?: \1 [ ]+ r?\"\"\" [^"]* (?: "(?!"") [^"]* )* \"\"\" \n )?  # the docstring, which stays
    (?: [ ]* (?: \#.* )? \n )*                                    # blank lines and comments
    (?= (?P<indentation> \1 [ ]+ ) (?! \w{0,2}['"] ) \w )         # a first line that is no string, such as r'doc'
    """,
    re.VERBOSE,
)
_KEEPS_A_BODY = ('"""', "'''", "\t", "\f", "global ", "nonlocal")
"""A long string and odd white space hide where a body ends. Global names are read from the tree.

Whether a `nonlocal` is valid depends on the function's parameters, which `is_valid` does not see.
"""
_IMPORT_KEYWORD = re.compile(r"import\b")
_IMPORT_STATEMENT = re.compile(r"(?m)^ +((?:from [\w.]+ )?import (?:\([\w,\s]*\) *|[\w., ]+))(?:#.*)?$")


class _Body(NamedTuple):
    """The statements of a function that a skimmed file is parsed without."""

    start: int
    text: str
    indentation: str
    imports: list[str]


def parse_skimmed(text: str) -> ast.Module | None:
    """Return the tree of a file with `pass` in the place of some bodies, or None if that is unsure or spares little."""
    if len(text) < _MIN_CHARACTERS:
        return None
    skimmed, blanked = _blank_bodies(text)
    if not blanked:
        return None
    try:
        tree = ast.parse(skimmed)
    except (SyntaxError, ValueError):
        return None
    bodies = map(syntax.after_docstring, syntax.outer_functions(tree))
    found = {(body[0].lineno, body[-1].lineno) for body in bodies if body}
    return tree if blanked <= found else None


def _blank_bodies(text: str) -> tuple[str, set[tuple[int, int]]]:
    """Return a text with the same lines but without some bodies, and the first and the last line of each of those."""
    pieces = []
    blanked = set()
    position = 0
    line = 1
    for start, body, indentation, imports in _bodies_to_blank(text):
        before = text[position:start]
        first = line + before.count("\n")
        line = first + body.count("\n")
        statement = indentation + "pass"
        pieces += [before, "; ".join([statement, *imports]), "\n" * (line - first), statement]
        blanked.add((first, line))
        position = start + len(body)
    return "".join([*pieces, text[position:]]), blanked


def _bodies_to_blank(text: str) -> Iterator[_Body]:
    for start, end, indentation in _bodies(text):
        body = text[start:end]
        if "\n" not in body or body.endswith("\\") or any(map(body.__contains__, _KEEPS_A_BODY)):
            continue
        imports = _imports_in(body)
        if imports is not None:
            yield _Body(start, body, indentation, imports)


def _imports_in(body: str) -> list[str] | None:
    """Return a body's import statements, each on one line. None unless every `import` in it is plainly one."""
    count = len(_IMPORT_KEYWORD.findall(body))
    if not count:
        return []
    statements = _IMPORT_STATEMENT.findall(body)
    if len(statements) < count or "\\\n" in body:  # after a backslash, a line may be the rest of a string
        return None
    return [statement.replace("\n", " ") for statement in statements]


def _bodies(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield where each outer function's body seems to start and to end, and its indentation."""
    position = 0
    while (keyword := text.find("def ", position)) >= 0:
        head = _HEAD_OF_FUNCTION.match(text, text.rfind("\n", 0, keyword) + 1)
        if head is None:
            position = text.find("\n", keyword) + 1 or len(text)
            continue
        beyond = _line_outside(len(head[1])).search(text, head.end())
        position = _end_of_code(text, beyond.start() if beyond else len(text))
        yield head.end(), position, head["indentation"]


@functools.cache
def _line_outside(column: int) -> re.Pattern[str]:
    """Return the pattern for a line of code that is not indented beyond a column."""
    return re.compile(rf"\n {{0,{column}}}[^ #\n]")


def _end_of_code(text: str, end: int) -> int:
    """Return the end of the last line up to `end` that is neither blank nor a comment. There must be one."""
    while True:
        start = text.rfind("\n", 0, end)
        if text[start + 1 : end].lstrip(" ")[:1] not in ("", "#"):
            return end
        end = start


def is_valid(data: bytes) -> bool:
    """Tell whether Python surely takes the bodies that a skimmed file was parsed without. This builds no tree."""
    functions = [f"async def _():\n{body.text}\n" for body in _bodies_to_blank(decode_source(data))]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            symtable.symtable("".join(functions), "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
