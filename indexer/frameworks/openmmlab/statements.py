"""Works out the variables of a Python config, statement by statement. Nothing is executed."""

import ast
from collections.abc import Callable, Iterator, Sequence

from indexer.configs import operations
from indexer.configs.tree import UNKNOWN, ConfigError, ConfigTable, Imported, Place, Text
from indexer.frameworks.openmmlab.expressions import (
    BASE,
    DEFINITION,
    OPERATORS,
    READING_BUILTINS,
    Definition,
    ExpressionEvaluator,
)
from indexer.frameworks.openmmlab.source import ParsedConfig


class StatementEvaluator(ExpressionEvaluator):
    def __init__(self, source: ParsedConfig, read_base: Callable[[ast.ImportFrom], ConfigTable]) -> None:
        """`read_base` returns the values of a config that is imported under `with read_base():`."""
        super().__init__(source)
        self._read_base = read_base
        self._definitions: dict[Definition, None] = {}  # a set in order; a loop may define one many times

    def run(self, block: Sequence[ast.stmt]) -> ast.Break | ast.Continue | None:
        """Follow a block, and return the `break` or `continue` that ended it, if one did."""
        for statement in block:
            if isinstance(statement, (ast.Break, ast.Continue)):
                return statement
            holds = operations.truth(self.value(statement.test)) if isinstance(statement, ast.If) else None
            if isinstance(statement, ast.If) and holds is not None:
                if ending := self.run(statement.body if holds else statement.orelse):
                    return ending
            else:
                self._follow(statement)
        return None

    def _follow(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, expression):
                value = self.value(expression)
                for target in targets:
                    self.assign(target, value)
            case ast.AnnAssign(target, annotation, expression):
                if expression:
                    self.assign(target, self.value(expression))
                else:
                    self._slot(target)
                self.allow_for(annotation)
            case ast.AugAssign(target, sign, expression):
                self._augment(target, OPERATORS.get(type(sign), ""), expression)
            case ast.Expr(expression) | ast.Assert(expression):
                self.value(expression)
            case ast.Delete(targets):
                for target in targets:
                    container, key, _ = self._slot(target)
                    operations.delete_item(container, key)
            case ast.For(orelse=[]):
                self._loop(statement)
            case ast.Import():
                self._import(statement)
            case ast.ImportFrom():
                self._import_from(statement)
            case ast.With([ast.withitem(ast.Call(ast.Name("read_base")))], body):
                for inner in body:
                    self._inherit(inner)
            case ast.FunctionDef() | ast.ClassDef():
                self.variables[statement.name] = self.define(statement)
            case _:
                self.allow_for(statement)

    def _loop(self, loop: ast.For) -> None:
        items = operations.items_of(self.value(loop.iter))
        if items is None:
            self.allow_for(loop)
        for item in items or ():
            self.assign(loop.target, item)
            if isinstance(self.run(loop.body), ast.Break):
                break

    # Imports

    def _import(self, statement: ast.Import) -> None:
        for alias in statement.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self.variables[alias.asname or module] = Imported(module, self.source.place(alias))

    def _import_from(self, statement: ast.ImportFrom) -> None:
        module = f"{'.' * statement.level}{statement.module}"
        for alias in statement.names:
            if alias.name == "*":
                self.variables.is_open = True
            else:
                imported = Imported(f"{module}.{alias.name}", self.source.place(alias))
                self.variables[alias.asname or alias.name] = imported

    def _inherit(self, statement: ast.stmt) -> None:
        """Follow a statement under `with read_base():`."""
        if not isinstance(statement, ast.ImportFrom) or not statement.module:
            problem = "only `from MODULE import ...` may stand under read_base()"
            raise ConfigError(self.source.place(statement), problem)
        base = self._read_base(statement)
        for alias in statement.names:
            if alias.name == "*":
                operations.update(self.variables, base)
            else:
                value = self.member(base, alias.name, self.source.place(alias), statement.module)
                self.variables.put(alias.asname or alias.name, value, base.places.get(alias.name))

    # Assignment

    def assign(self, target: ast.expr, value: object) -> None:
        if not isinstance(target, (ast.Tuple, ast.List)):
            container, key, place = self._slot(target)
            operations.set_item(container, key, value, place)
            return
        items = operations.items_of(value) or []
        if len(items) != len(target.elts) or any(isinstance(inner, ast.Starred) for inner in target.elts):
            items = [UNKNOWN] * len(target.elts)
        for inner, item in zip(target.elts, items, strict=True):
            self.assign(inner.value if isinstance(inner, ast.Starred) else inner, item)

    def _augment(self, target: ast.expr, operator: str, expression: ast.expr) -> None:
        if any(isinstance(node, ast.Call) for node in ast.walk(target)):
            self.allow_for(target, expression)  # Python makes the call once, and we would make it twice
        else:
            self.assign(target, operations.augmented(operator, self.value(target), self.value(expression)))

    def _slot(self, target: ast.expr) -> tuple[object, object, Place | None]:
        """Return the container and the key that an assignment writes to, and where the key is spelt."""
        match target:
            case ast.Name(name):
                return self.variables, name, self.source.place(target)
            case ast.Attribute(owner, name):
                return self.value(owner), name, self.source.last_word(target, name)
            case ast.Subscript(owner, index):
                key = self.index(index)
                place = key.place if isinstance(key, Text) else self.source.place(index)
                return self.value(owner), key, place
        return UNKNOWN, UNKNOWN, None

    # Code that cannot be followed

    def define(self, definition: Definition) -> object:
        self._allow_for_calls(_nodes_in(*_run_when_defined(definition)))
        self._definitions[definition] = None
        return DEFINITION

    def allow_for_definitions(self) -> None:
        for definition in self._definitions:
            self._forget_changed(_nodes_in(definition))

    def allow_for(self, *code: ast.AST) -> None:
        nodes = _nodes_in(*code)
        self._allow_for_calls(nodes)
        if any(isinstance(node, (ast.alias, ast.FunctionDef, ast.ClassDef)) for node in nodes):
            self.variables.is_open = True
        # The loop variables of a comprehension are its own.
        own = set(_nodes_in(*(node.target for node in nodes if isinstance(node, ast.comprehension))))
        for target in filter(_is_target, nodes):
            if isinstance(target, ast.Name) and target not in own:
                self.variables.put(target.id, UNKNOWN, self.source.place(target))
        if isinstance(code[0], ast.If) and any(isinstance(node, (ast.Break, ast.Continue)) for node in nodes):
            operations.forget(self.variables)  # the rest of the loop around it may not run

    def _allow_for_calls(self, nodes: list[ast.AST]) -> None:
        """Forget the containers that some code may change, by itself or through the config's own functions."""
        if any(isinstance(node, ast.Name) and self.variables.get(node.id) is DEFINITION for node in nodes):
            self.allow_for_definitions()
        self._forget_changed(nodes)

    def _forget_changed(self, nodes: list[ast.AST]) -> None:
        targets = filter(_is_target, nodes)
        may_change_containers = any(map(_is_unfollowed_call, nodes)) or not all(map(_is_variable, targets))
        for node in nodes:
            if isinstance(node, ast.Name) and may_change_containers:
                self._forget_content(node.id)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self._forget_content(node.target.id)
            elif isinstance(node, ast.Global):
                self.variables.is_open = True

    def _forget_content(self, variable: str) -> None:
        operations.forget(self.own_base() if variable == BASE else self.variables.get(variable))


def _nodes_in(*code: ast.AST) -> list[ast.AST]:
    return [node for part in code for node in ast.walk(part)]


def _run_when_defined(code: ast.AST) -> Iterator[ast.AST]:
    """Yield the parts of a definition that run at once: all but the bodies of functions."""
    if isinstance(code, ast.ClassDef):
        for part in ast.iter_child_nodes(code):
            yield from _run_when_defined(part)
    elif isinstance(code, ast.FunctionDef):
        yield from (code.args, *code.decorator_list)
    elif isinstance(code, ast.Lambda):
        yield code.args
    else:
        yield code


def _is_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))


def _is_variable(node: ast.AST) -> bool:
    """Tell whether a target is a variable, or a row of targets, which are judged one by one."""
    return isinstance(node, (ast.Name, ast.Tuple, ast.List, ast.Starred))


def _is_unfollowed_call(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    return not isinstance(node.func, ast.Name) or node.func.id not in operations.FUNCTIONS | READING_BUILTINS
