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
        pieces = []
        column = assignment.start("value") + 1
        for position, part in enumerate(re.split(f"({_REFERENCE.pattern})", assignment["value"])):
            # Of every three parts, the first is plain text, the second a reference and the third its name.
            if position % 3 == 2:
                pieces += variables.get(part, [Piece(SOME_TEXT)])
                continue
            if position % 3 == 0 and part:
                pieces.append(Piece(part, Stretch(path, line.first_line, column, len(part))))
            column += len(part)
        if pieces and not any(re.search(r"""[$"'`\\;&|<>*]""", piece.text) for piece in pieces):
            variables[assignment["name"]] = pieces
    return variables
