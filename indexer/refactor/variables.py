"""Sorts the identifiers of a file that spell one word into variables, by Python's rules of scope.

    from shed import Saw        # the module's variable
    class Kit:
        Saw = Saw               # the class's on the left, the module's on the right
    def cut(Saw): ...           # the function's

A variable is renamed in all its places or in none.
"""

import ast
from collections import defaultdict
from dataclasses import field

from indexer.configs.tree import Place
from indexer.plumbing.dataclass import dataclass
from indexer.refactor.python import DEFINITIONS, PythonFile, dotted_name, module_of

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class WordVariable:
    """The word as a variable of one scope."""

    places: list[Place] = field(default_factory=list)
    """All that bind, read or declare it."""
    definitions: list[Place] = field(default_factory=list)
    """Its `class` and `def` statements."""
    imports: dict[Place, str] = field(default_factory=dict)
    """The module of each `from module import Word`."""
    is_bound: bool = False
    """If not, it comes from a star import, or is a builtin."""


@dataclass(frozen=True)
class WordAttribute:
    """The word in `owner.Word`."""

    place: Place
    owner: str
    """Empty if that is no dotted name."""
    is_assigned: bool = False


class Identifiers:
    """The identifiers of one file that spell the word."""

    def __init__(self, file: PythonFile) -> None:
        self.attributes: list[WordAttribute] = []
        self.aliased_imports: dict[Place, str] = {}
        """The module of each `from module import Word as Other`."""
        self._file = file
        self._reads: list[tuple[ast.AST, Place]] = []
        self._bindings: dict[ast.AST, Place] = {}
        self._declarations: dict[ast.AST, ast.AST] = {}
        """The `global` or `nonlocal` statement of each scope that has one."""
        for node in file.parents:
            self._collect(node)
        for string in file.quoted_code:
            self._collect_quoted(string)

        self._bindings_by_scope = defaultdict(list)
        for node in self._bindings:
            self._bindings_by_scope[self._scope_of(node)].append(node)
        self._by_scope: dict[ast.AST, WordVariable] = defaultdict(WordVariable)
        for node, place in self._reads:
            self._by_scope[self._home_of(node)].places.append(place)
        for node, place in self._bindings.items():
            self._add_binding(node, place)

    @property
    def variables(self) -> list[WordVariable]:
        return list(self._by_scope.values())

    def variable_of(self, dotted: str) -> WordVariable | None:
        """Return the variable of the class or function that has a dotted name, or with none, the module's."""
        if not dotted:
            return self._by_scope.get(self._file.module)
        for scope, variable in self._by_scope.items():
            if isinstance(scope, DEFINITIONS) and dotted == f"{self._file.within(scope)}.{scope.name}".lstrip("."):
                return variable
        return None

    @property
    def class_variables(self) -> list[WordVariable]:
        return [variable for scope, variable in self._by_scope.items() if isinstance(scope, ast.ClassDef)]

    def from_elsewhere(self) -> list[Place]:
        """Return the places that may get the word from another module: imports, attributes and unbound names."""
        places = [*self.aliased_imports, *(attribute.place for attribute in self.attributes)]
        for variable in self.variables:
            places += variable.imports if variable.is_bound else variable.places
        return places

    # Finding the identifiers

    def _collect(self, node: ast.AST) -> None:
        file = self._file
        match node:
            case ast.Name(file.word, ast.Load()):
                self._reads.append((node, file.place_in(node)))
            case ast.Name(file.word) | ast.arg(file.word):
                self._bindings[node] = file.place_in(node)
            case ast.ClassDef(file.word) | ast.FunctionDef(file.word) | ast.AsyncFunctionDef(file.word):
                self._bindings[node] = file.place_in(node)
            case ast.MatchAs(name=file.word) | ast.MatchStar(file.word) | ast.MatchMapping(rest=file.word):
                self._bindings[node] = file.place_in(node, -1)
            case ast.ExceptHandler(ast.expr() as caught, file.word):
                self._bindings[node] = file.place_in(node, len(file.spellings_in(caught)))
            case ast.Global(names) | ast.Nonlocal(names) if file.word in names:
                self._declarations[self._scope_of(node)] = node
                self._reads.append((node, file.place_in(node)))
            case ast.Attribute(owner, file.word, context):
                is_assigned = isinstance(context, ast.Store)
                self.attributes.append(WordAttribute(file.place_in(node, -1), dotted_name(owner), is_assigned))
            case ast.alias():
                self._collect_import(node)

    def _collect_import(self, alias: ast.alias) -> None:
        file = self._file
        statement = file.parents[alias]
        if isinstance(statement, ast.ImportFrom) and alias.name == file.word and alias.asname not in (None, file.word):
            self.aliased_imports[file.place_in(alias)] = module_of(statement)
        elif alias.asname == file.word:
            self._bindings[alias] = file.place_in(alias, -1)
            if alias.name == file.word:  # `import Word as Word` is how a stub marks what it exports
                self._reads.append((alias, file.place_in(alias)))
        elif alias.asname is None and alias.name.partition(".")[0] == file.word:
            self._bindings[alias] = file.place_in(alias)

    def _collect_quoted(self, string: ast.Constant) -> None:
        for spelling in self._file.spellings_in(string):
            if spelling.before.endswith("."):
                self.attributes.append(WordAttribute(spelling.place, spelling.dotted_path))
                continue
            # Such a string inside another is a value, as in "Literal['Word']".
            is_nested = spelling.is_quoted and string.value != self._file.word
            if not is_nested:
                self._reads.append((string, spelling.place))

    # Which variable each one is

    def _add_binding(self, node: ast.AST, place: Place) -> None:
        variable = self._by_scope[self._home_of(node)]
        variable.is_bound = True
        variable.places.append(place)
        statement = self._file.parents[node]
        if isinstance(node, DEFINITIONS):
            variable.definitions.append(place)
        elif isinstance(node, ast.alias) and isinstance(statement, ast.ImportFrom) and node.name == self._file.word:
            variable.imports[place] = module_of(statement)

    def _home_of(self, node: ast.AST) -> ast.AST:
        """Return the scope whose variable an identifier is."""
        module = self._file.module
        innermost = scope = self._scope_of(node)
        while scope is not module:
            # What a class binds is hidden from the functions inside it.
            if scope is innermost or not isinstance(scope, ast.ClassDef):
                declaration = self._declarations.get(scope)
                if isinstance(declaration, ast.Global):
                    return module
                if declaration is None and scope in self._bindings_by_scope:
                    return module if self._is_read_before_class_binds(node, scope) else scope
            scope = self._scope_of(scope)
        return module

    def _is_read_before_class_binds(self, node: ast.AST, scope: ast.AST) -> bool:
        if not isinstance(scope, ast.ClassDef) or node in self._bindings:
            return False
        read_at = (vars(node)["lineno"], vars(node)["col_offset"])
        return all(read_at < self._end_of_statement(binding) for binding in self._bindings_by_scope[scope])

    def _end_of_statement(self, node: ast.AST) -> tuple[int, int]:
        statement = next(child for child, _ in self._file.ancestry(node) if isinstance(child, ast.stmt))
        return statement.end_lineno or 0, statement.end_col_offset or 0

    def _scope_of(self, node: ast.AST) -> ast.AST:
        """Return the scope in which a node is evaluated. Decorators, bases and defaults lie outside what they adorn."""
        parents = self._file.parents
        if isinstance(node, ast.arg):
            return parents[parents[node]]
        above = parents[node]
        escapes_comprehensions = isinstance(above, ast.NamedExpr) and node is above.target
        passed = set()
        for child, parent in self._file.ancestry(node):
            passed.add(child)
            if isinstance(parent, DEFINITIONS) and child in parent.body:
                return parent
            if isinstance(parent, ast.Lambda) and child is parent.body:
                return parent
            if isinstance(parent, _COMPREHENSIONS) and not escapes_comprehensions:
                is_first_iterable = parent.generators[0].iter in passed
                if not is_first_iterable:
                    return parent
        return self._file.module
