"""Makes shell text of a Makefile's recipes, in which its variables are the shell's."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import dirname

from indexer.source.commands.records import SOME_TEXT, Piece, Snippet, Stretch
from indexer.source.commands.snippets import logical_lines

_ASSIGNMENT = re.compile(r"(?:export +|override +)?(?P<name>\w+) *(?P<operator>[:?+!]*=) *(?P<value>[^#]*?)\s*(?:#.*)?")
_OF_ONE_TARGET = re.compile(r"[^\t#=][^=]*: *(?:export +)?(?P<name>\w+) *[:?+]*=.*", re.DOTALL)
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")
_PREFIX = re.compile(r"\t[ \t@+-]*")
_DOLLAR = re.compile(r"\$\$[({]?|\$\((\w+)\)|\$[@<^*?%]")
# Each is as long as what it replaces. A variable of the shell gets another name, lest it be taken for one of make's.
_FOR_THE_SHELL = {"$$": "$_", "$$(": "$( ", "$${": "${_"}


def recipes(text: str) -> Iterator[Snippet]:
    """Yield what each shell gets: one line of a recipe, or under `.ONESHELL` all of them."""
    has_one_shell = re.search(r"^\.ONESHELL\b", text, re.MULTILINE)
    recipe: list[Snippet] = []
    for line in logical_lines(Snippet(text + "\n")):
        prefix = _PREFIX.match(line.text)
        if prefix:
            command = " " * prefix.end() + line.text[prefix.end() :]
            recipe.append(Snippet(_DOLLAR.sub(_for_the_shell, command), line.first_line))
        if recipe and not (prefix and has_one_shell):
            yield Snippet("\n".join(part.text for part in recipe), recipe[0].first_line)
            recipe = []


def _for_the_shell(dollar: re.Match[str]) -> str:
    if dollar[1]:
        return "${" + dollar[1] + "}"
    return _FOR_THE_SHELL.get(dollar[0], "$_")


def make_variables(path: str, text: str) -> dict[str, list[Piece]]:
    """Return the variables that are given one value, which holds nothing that the shell would act on."""
    variables = {"CURDIR": [Piece(dirname(path))]}
    lines = list(logical_lines(Snippet(text)))
    matches = (_ASSIGNMENT.match(line.text) or _OF_ONE_TARGET.match(line.text) for line in lines)
    times_assigned = Counter(match["name"] for match in matches if match)
    for line in lines:
        assignment = _ASSIGNMENT.fullmatch(line.text)
        if not assignment or times_assigned[assignment["name"]] > 1 or assignment["operator"] in ("+=", "!="):
            continue
        value = assignment["value"]
        stretch = Stretch(path, line.first_line, assignment.start("value") + 1, len(value))
        pieces = list(_expanded(value, stretch, variables))
        if pieces and not any(re.search(r"""[$"'`\\;&|<>*]""", piece.text) for piece in pieces):
            variables[assignment["name"]] = pieces
    return variables


def _expanded(value: str, stretch: Stretch, variables: dict[str, list[Piece]]) -> Iterator[Piece]:
    """Yield the pieces of a value that is written at `stretch`, with those of a variable in place of its `$(NAME)`."""

    def plain_text(start: int, end: int) -> Iterator[Piece]:
        if start < end:
            yield Piece(value[start:end], Stretch(stretch.file, stretch.line, stretch.column + start, end - start))

    position = 0
    for reference in _REFERENCE.finditer(value):
        yield from plain_text(position, reference.start())
        yield from variables.get(reference[1], [Piece(SOME_TEXT)])
        position = reference.end()
    yield from plain_text(position, len(value))
