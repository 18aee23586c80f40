"""Reads one Python file for one word: which of its spellings are identifiers, and which are strings."""

import ast
from collections.abc import Iterator
from functools import cached_property

from indexer.configs.formats.python_file import parse_python
from indexer.configs.tree import ConfigError, Place
from indexer.plumbing.dataclass import dataclass
from indexer.refactor.spelling import Spelling, Spellings

DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_PASSES_ITS_ITEMS_ON = (ast.List, ast.Tuple, ast.Set, ast.IfExp, ast.BoolOp)
_GENERIC_BUILTINS = ("dict", "frozenset", "list", "set", "tuple", "type")
_TYPING_MODULES = ("typing.", "typing_extensions.", "collections.abc.")


@dataclass(frozen=True)
class WordString:
    """A string that has the word in it, and is neither a docstring, a type nor an item of `__all__`."""

    spelling: Spelling
    value: str
    node: ast.Constant
    within: str
    """The dotted name of the class or function around it."""
    variable: str
    """The variable, or the keyword of a class statement, in whose value or annotation it lies."""

    @property
    def place(self) -> Place:
        return self.spelling.place


class PythonFile:
    """The syntax tree of a file, with the way up from each node and the word's spellings in it."""

    def __init__(self, path: str, spellings: Spellings) -> None:
        """Raises ConfigError if the file does not parse."""
        self.path = path
        self.word = spellings.word
        lines = spellings.lines_of_code(path)
        self.module = ast.Module(parse_python(path, "\n".join(lines)), [])
        self.parents: dict[ast.AST, ast.AST] = {}
        for parent in ast.walk(self.module):
            for child in ast.iter_child_nodes(parent):
                self.parents[child] = parent

        # Python's parser counts columns in bytes of UTF-8.
        self._by_position = {}
        for spelling in spellings.in_file(path):
            if spelling.in_code:
                line, offset = spelling.in_code
                self._by_position[line, len(lines[line - 1][:offset].encode())] = spelling

    def ancestry(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield a node with its parent, then that parent with its own, and so on."""
        while node in self.parents:
            yield node, self.parents[node]
            node = self.parents[node]

    def within(self, node: ast.AST) -> str:
        """Return the dotted name of the classes and functions around a node."""
        names = [parent.name for _, parent in self.ancestry(node) if isinstance(parent, DEFINITIONS)]
        return ".".join(reversed(names))

    def outermost_display(self, node: ast.AST) -> ast.AST:
        """Return the list, tuple, set or choice of which a node is an item, however deep; or else the node."""
        while isinstance(self.parents[node], _PASSES_ITS_ITEMS_ON):
            node = self.parents[node]
        return node

    def spellings_in(self, node: ast.AST) -> list[Spelling]:
        fields = vars(node)
        start = (fields["lineno"], fields["col_offset"])
        end = (fields["end_lineno"], fields["end_col_offset"])
        return [spelling for position, spelling in self._by_position.items() if start <= position < end]

    def place_in(self, node: ast.AST, index: int = 0) -> Place:
        """Return one of the word's places in a node, or an empty range if the parser's position is off.

        Before Python 3.12 it is off in an f-string of several lines.
        """
        if spellings := self.spellings_in(node):
            return spellings[index].place
        line = vars(node)["lineno"]
        return Place(self.path, line, 1, line, 1)

    # Imports

    @cached_property
    def _imported_names(self) -> dict[str, str]:
        """What each name that an import binds stands for. A relative import keeps its dots."""
        names = {}
        for node in self.parents:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    package = alias.name.partition(".")[0]
                    names[alias.asname or package] = alias.name if alias.asname else package
            elif isinstance(node, ast.ImportFrom):
                prefix = module_of(node) + "." if node.module else module_of(node)
                for alias in node.names:
                    names[alias.asname or alias.name] = prefix + alias.name
        return names

    def imported(self, dotted: str) -> str:
        """Return `numpy.linalg` for `np.linalg`, or nothing if no import binds the first name."""
        first, dot, rest = dotted.partition(".")
        if first not in self._imported_names:
            return ""
        return self._imported_names[first] + dot + rest

    # Strings

    @cached_property
    def _texts(self) -> list[ast.Constant]:
        """The string constants that have the word, but for docstrings."""
        found = []
        for node, parent in self.parents.items():
            has_word = isinstance(node, ast.Constant) and isinstance(node.value, str) and self.word in node.value
            if has_word and not isinstance(parent, ast.Expr):
                assert isinstance(node, ast.Constant)
                found.append(node)
        return sorted(found, key=lambda node: (node.lineno, node.col_offset))

    @cached_property
    def quoted_code(self) -> list[ast.Constant]:
        """The strings that stand for code: a type such as `"list[Word]"`, or an item of `__all__`."""
        return [node for node in self._texts if self._is_type(node) or self._is_export(node)]

    @cached_property
    def strings(self) -> list[WordString]:
        found = []
        for node in self._texts:
            if node not in self.quoted_code:
                for spelling in self.spellings_in(node):
                    found.append(WordString(spelling, str(node.value), node, self.within(node), self._variable(node)))
        return found

    @property
    def whole_strings(self) -> list[WordString]:
        """The strings that are the word and no more."""
        return [string for string in self.strings if string.value == self.word]

    def _is_export(self, node: ast.Constant) -> bool:
        return self._variable(node) == "__all__"

    def _variable(self, node: ast.AST) -> str:
        for _, parent in self.ancestry(node):
            match parent:
                case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
                    return dotted_name(target)
                case ast.Call(ast.Attribute(ast.Name("__all__"))):
                    return "__all__"
                case ast.keyword(str(name)) if isinstance(self.parents[parent], ast.ClassDef):
                    return name
        return ""

    def _is_type(self, node: ast.AST) -> bool:
        for child, parent in self.ancestry(node):
            match parent:
                case ast.arg() | ast.AnnAssign() if child is parent.annotation:
                    return True
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    return child is parent.returns
                case ast.AnnAssign(annotation=annotation):
                    return self._typing_name(annotation) == "TypeAlias"
                case ast.Call(function, arguments):
                    return self._typing_name(function) == "cast" and child in arguments[:1]
                case ast.keyword("bound"):
                    call = self.parents[parent]
                    return isinstance(call, ast.Call) and self._typing_name(call.func) == "TypeVar"
                case ast.Subscript(generic) if name := self._typing_name(generic):
                    return name != "Literal" and not (name == "Annotated" and self._is_metadata(node, parent))
                case ast.stmt():
                    return False
        return False

    def _is_metadata(self, node: ast.AST, annotated: ast.Subscript) -> bool:
        parts = annotated.slice.elts if isinstance(annotated.slice, ast.Tuple) else []
        return any(child in parts[1:] for child, _ in self.ancestry(node))

    def _typing_name(self, node: ast.AST) -> str:
        """Return `Optional` for `t.Optional`, and nothing for what is not one of typing's."""
        written = dotted_name(node)
        last_name = (self.imported(written) or written).rpartition(".")[2]
        is_typing = self.imported(written).startswith(_TYPING_MODULES) or written in _GENERIC_BUILTINS
        # A project may take these two from a module of its own, which picks them by Python's version.
        return last_name if is_typing or last_name in ("Literal", "Annotated") else ""


class PythonFiles:
    """Parses each file once."""

    def __init__(self, spellings: Spellings) -> None:
        self._spellings = spellings
        self._files: dict[str, PythonFile | None] = {}

    def get(self, path: str) -> PythonFile | None:
        """Return None for a file that lacks the word, has it in no Python code, or does not parse."""
        if path not in self._files:
            is_in_code = any(spelling.in_code for spelling in self._spellings.in_file(path))
            try:
                self._files[path] = PythonFile(path, self._spellings) if is_in_code else None
            except ConfigError:
                self._files[path] = None
        return self._files[path]

    def whole_strings(self, path: str) -> list[WordString]:
        file = self.get(path)
        return file.whole_strings if file else []


def module_of(statement: ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "")


def dotted_name(node: ast.AST) -> str:
    """Return the text of `a.b.c`, or nothing for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr}"
    return ""
