"""Goes through shell text in order, and notes each command with the variables and the directory that it would have.

    SETS="pets cars"
    for name in $SETS; do python train.py configs/$name.yaml; done

gives two commands. What differs between the ways through an `if` or a `while` is unknown after it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from indexer.plumbing.paths import is_absolute
from indexer.source.commands.expanding import BREAK, Expander, Variables, as_array, without_first
from indexer.source.commands.records import SOME_TEXT, SOME_WORDS, Command, FileCommands, Piece, Snippet, Stretch, Word
from indexer.source.commands.snippets import logical_lines, without_angled_placeholders

_MAX_STEPS = 50_000
"""How many statements are gone through in one file. Functions that call each other could make any number."""
_MAX_PIECES = 1_000
"""A variable that is made of more is unknown. One that doubles itself would fill the memory."""
_MAX_TEXT = 10_000
_REMARK = re.compile(r"`#[^`\n]*`")
"""A way to put a comment between the lines of one command, which the parser does not know."""
_SET_THEIR_ARGUMENTS = ("read", "readarray", "mapfile", "getopts", "let", "printf")
_STARTING_DIRECTORY = ("PWD", "SLURM_SUBMIT_DIR", "PBS_O_WORKDIR")


class _TooLongError(Exception):
    """Going through the file takes more than `_MAX_STEPS`."""


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


class ShellReader:
    """Reads the snippets of one file."""

    def __init__(self, path: str, variables: Variables, *, is_prose: bool) -> None:
        """`variables` are those that each snippet starts with."""
        self._path = path
        self._is_prose = is_prose
        self._first_variables = {name: [Piece(".")] for name in _STARTING_DIRECTORY} | variables
        self._commands: list[Command] = []
        self._touched: list[str] = []
        self._unparsed: list[Stretch] = []
        self._entered: list[str] = []
        self._steps = 0
        self._expander: Expander
        self._variables: Variables = {}
        self._directories: list[str] = []
        """Each that it has been in. The last is the present one."""
        self._functions: dict[str, Node] = {}
        self._loops_met: set[int] = set()

    def result(self) -> FileCommands:
        commands = tuple(dict.fromkeys(self._commands))
        return FileCommands(commands, tuple(self._touched), tuple(self._unparsed), tuple(self._entered))

    def read(self, snippet: Snippet) -> None:
        """Read what a new shell gets. Of a script that does not parse, only what comes before the fault counts."""
        self._variables = dict(self._first_variables)
        self._directories = [snippet.directory]
        text = _REMARK.sub(lambda remark: " " * len(remark[0]), without_angled_placeholders(snippet.text))
        snippet = Snippet(text.rstrip().removesuffix("\\"), snippet.first_line)
        root = self._parse(snippet)
        if root.has_error and self._is_prose:  # output or other languages may lie between the commands
            for line in logical_lines(snippet):
                self._read_statements(self._parse(line))
        else:
            self._read_statements(root)

    def _parse(self, snippet: Snippet) -> Node:
        self._expander = Expander(self._path, snippet, self._variables, is_prose=self._is_prose)
        self._functions = {}
        self._loops_met = set()
        return _parser().parse(self._expander.source_to_parse).root_node

    def _read_statements(self, root: Node) -> None:
        source = self._expander.source
        end = source.rfind(b"\n", 0, _first_error(root).start_byte) if root.has_error else len(source) + 1
        for statement in root.named_children:
            try:
                if statement.end_byte <= end and not source[statement.end_byte : end + 1].startswith(b" \\\n"):
                    self._visit(statement)
                    continue
            except (RecursionError, _TooLongError):
                pass
            start = min(statement.start_byte, len(source))
            self._unparsed.append(self._expander.stretch(start, statement.end_byte))
            return

    # Statements

    def _visit(self, node: Node) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise _TooLongError
        match node.type:
            case "command":
                self._command(node)
            case "variable_assignment":
                self._assign(node)
            case "redirected_statement":
                self._redirected(node)
            case "for_statement":
                self._for_loop(node)
            case "function_definition":
                self._functions[self._expander.text(node.named_children[0])] = node.named_children[-1]
            case "test_command":
                self._test(node)
            case "unset_command" | "binary_expression" | "unary_expression" | "postfix_expression":
                self._forget(_below(node, "variable_name", "word"))
            case "subshell" | "pipeline":
                variables, directories = dict(self._variables), list(self._directories)
                self._visit_each(node.named_children)
                self._restore(variables, directories)
            case "if_statement" | "case_statement":
                self._branches(node)
            case "while_statement" | "c_style_for_statement":
                self._forget(_assigned_in(node))
                with self._perhaps():
                    self._visit_each(node.named_children)
            case "list" if node.children[1].type == "||" or node.children[0].type == "test_command":
                self._visit(node.children[0])
                with self._perhaps():
                    self._visit_each(node.named_children[1:])
            case "negated_command":  # it is meant to fail
                pass
            case _:
                self._visit_each(node.named_children)

    def _visit_each(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self._visit(node)

    def _command(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        arguments = node.children_by_field_name("argument")
        words = self._expander.words([name, *arguments]) if name else []
        if not words:
            return
        program = words[0].text
        operands = [word.text for word in words[1:] if word.text == "-" or not word.text.startswith("-")]
        if program in ("cd", "pushd", "popd"):
            self._change_directory(operands[0] if operands else {"popd": "-"}.get(program, SOME_TEXT))
        elif program == "shift" and "@" in self._variables:
            count = int(operands[0]) if operands and operands[0].isdecimal() else 1
            self._variables["@"] = without_first(self._variables["@"], count)
        elif program in _SET_THEIR_ARGUMENTS:
            self._forget([argument for argument in arguments if argument.type == "word"])
        elif program in self._functions:
            self._call(program, words[1:])
        else:
            self._commands.append(Command(tuple(words), self._directories[-1]))

    def _change_directory(self, target: str) -> None:
        if target == "-":
            self._directories.append(self._directories[-2:][0])
            return
        target = target.replace(SOME_WORDS, SOME_TEXT)
        if target.startswith((SOME_TEXT, "~")):
            target = f"/{SOME_TEXT}/{target[1:]}"
        start = "" if is_absolute(target) else self._directories[-1]
        self._directories.append(posixpath.normpath(posixpath.join(start, target)))
        self._entered.append(self._directories[-1])

    def _call(self, function: str, arguments: Sequence[Word]) -> None:
        body = self._functions.pop(function)  # so that it does not call itself
        with self._perhaps():  # which of its variables are local is not worked out
            self._variables["@"] = as_array(arguments)
            self._visit(body)
        self._functions[function] = body

    def _assign(self, node: Node) -> None:
        target, value = node.children[0], node.child_by_field_name("value")
        name = self._expander.text(target).partition("[")[0]
        pieces = self._expander.pieces(value, is_quoted=True) if value else []
        if value and node.children[1].type == "+=":
            separator = [BREAK] if value.type == "array" else []
            pieces = [*self._variables.get(name, [Piece(SOME_WORDS)]), *separator, *pieces]
        length = sum(len(piece.text) for piece in pieces)
        # An empty value is there for the user to fill in.
        if target.type == "variable_name" and 0 < length <= _MAX_TEXT and len(pieces) <= _MAX_PIECES:
            self._variables[name] = pieces
        else:
            self._variables.pop(name, None)

    def _redirected(self, node: Node) -> None:
        earlier = len(self._commands)
        body = node.child_by_field_name("body")
        if body:
            self._visit(body)
        for redirect in _below(node, "file_redirect"):
            words = self._expander.words(redirect.children_by_field_name("destination"))
            self._touched += (word.text for word in words[:1])
            # The parser takes the arguments that follow a redirection for more of its targets.
            if words[1:] and len(self._commands) > earlier:
                last = self._commands.pop()
                self._commands.append(Command((*last.words, *words[1:]), last.directory))

    # Loops and branches

    def _for_loop(self, node: Node) -> None:
        """Go through the body for each value. An inner loop does so only once, or sweeps would multiply."""
        variable, body = node.named_children[0], node.named_children[-1]
        values = self._expander.words(node.children_by_field_name("value"))
        if node.start_byte in self._loops_met:
            values = values[:1]
        self._loops_met.add(node.start_byte)
        with self._perhaps():
            for pieces in [value.pieces for value in values] or [(Piece(SOME_TEXT),)]:
                self._variables[self._expander.text(variable)] = list(pieces)
                self._visit(body)

    def _branches(self, node: Node) -> None:
        others = [child for child in node.named_children if child.type in ("elif_clause", "else_clause", "case_item")]
        first = [child for child in node.named_children if child not in others]
        if node.type == "case_statement":
            self._test(first.pop(0))
        before = dict(self._variables), list(self._directories)
        outcomes = []
        for branch in [first, *(other.named_children for other in others)]:
            self._visit_each(branch)
            outcomes.append((dict(self._variables), self._directories[-1]))
            self._restore(*before)
        for variables, directory in outcomes:
            self._keep_what_is_shared(variables, directory)

    def _test(self, node: Node) -> None:
        """A test may keep some values of its variables from the commands after it, and a file that is not there."""
        for test in _below(node, "unary_expression"):
            self._touched += (word.text for word in self._expander.words(test.named_children[1:]))
        for name in re.findall(r"\$\{?(\w+)", self._expander.text(node)):
            self._variables.pop(name, None)

    @contextmanager
    def _perhaps(self) -> Iterator[None]:
        """What is visited inside may not run."""
        variables, directory = dict(self._variables), self._directories[-1]
        yield
        self._keep_what_is_shared(variables, directory)

    def _keep_what_is_shared(self, variables: Variables, directory: str) -> None:
        for name, value in list(self._variables.items()):
            if variables.get(name) != value:
                del self._variables[name]
        if directory != self._directories[-1]:
            self._directories.append(f"/{SOME_TEXT}")

    def _restore(self, variables: Variables, directories: Sequence[str]) -> None:
        self._variables.clear()  # the expander has this very dict
        self._variables.update(variables)
        self._directories = list(directories)

    def _forget(self, names: Sequence[Node]) -> None:
        for name in names:
            self._variables.pop(self._expander.text(name).partition("=")[0].rstrip("+-"), None)


def _below(node: Node, *types: str) -> list[Node]:
    """Return the nodes of some types in and below a node."""
    found = []
    pending = [node]
    while pending:
        current = pending.pop()
        if current.type in types:
            found.append(current)
        pending += reversed(current.named_children)
    return found


def _assigned_in(node: Node) -> list[Node]:
    return [assignment.children[0] for assignment in _below(node, "variable_assignment")]


def _first_error(node: Node) -> Node:
    while not node.is_error and (faulty := [child for child in node.children if child.has_error]):
        node = faulty[0]
    return node
