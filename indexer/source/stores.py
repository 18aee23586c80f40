"""Tells from the standard library's tree whether code may put a component into a mapping. It errs towards yes."""

import ast
import re
import warnings
from collections.abc import Iterator

from indexer.source import syntax

STORING_METHODS = ("setdefault", "update", "__setitem__")
_GROUPING_METHODS = ("append", "add")
"""These store only on what was just taken from a mapping, as in `GROUPS[kind].append(cls)`."""

_MAY_STORE_BY_KEY = re.compile(r"\][\s)]*(?:\+?=(?!=)|[,:][^\n=]* = |\.a[pd])")
"""`table[key] = ...`, or `table[key].append(...)`."""
_MAY_CALL_STORING_METHOD = re.compile(r"\.\s*(?:setdefault|update|__setitem__)\b")
_DOTTED_PATH = re.compile(r"[\w.]*\w[.:]\w[\w.:]*")
_MAX_PATH_LENGTH = 300
_NEW_CONTAINERS = (ast.Dict, ast.DictComp, ast.List, ast.ListComp)
_CONTAINER_MAKERS = {"dict", "list", "OrderedDict", "defaultdict", "Counter", "copy", "deepcopy"}
_NUMBER_MAKERS = {"int", "float", "bool", "len", "sum", "round"}


def may_be_component(node: ast.expr | None) -> bool:
    """Tell whether an expression may give a class, a function, a dotted path, or a record that holds one."""
    match node:
        case ast.Constant(value):
            return isinstance(value, str) and len(value) < _MAX_PATH_LENGTH and bool(_DOTTED_PATH.fullmatch(value))
        case ast.Name():
            return True
        case None | ast.Compare() | ast.UnaryOp():
            return False
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(_, items):
            return any(map(may_be_component, items))
        case ast.BinOp(_, operator):
            return isinstance(operator, (ast.Add, ast.Mod, ast.BitOr))  # which join paths, or merge dicts
        case ast.Call(ast.Name("dict")):
            return any(map(may_be_component, syntax.arguments(node)))
        case ast.Call(ast.Name(name)):
            return name not in _NUMBER_MAKERS
    return True


def may_be_table(node: ast.expr | None) -> bool:
    """Tell whether an expression may give a mapping from text to components."""
    match node:
        case ast.Dict(keys, values):
            return any(_may_be_text(key) and may_be_component(value) for key, value in zip(keys, values, strict=True))
        case ast.Call() | ast.BinOp(_, ast.BitOr()):
            return may_be_component(node)
        case ast.IfExp(_, first, second):
            return may_be_table(first) or may_be_table(second)
    return isinstance(node, ast.DictComp)


def _may_be_text(key: ast.expr | None) -> bool:
    if isinstance(key, ast.Constant):
        return isinstance(key.value, str)
    return not isinstance(key, (ast.Slice, ast.UnaryOp))


def filled_by(statement: ast.stmt, *, may_call_methods: bool = True) -> Iterator[ast.expr]:
    """Yield each container that a statement itself may store a component in."""
    if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        yield from _filled_by_assignment(statement)
    expression = getattr(statement, "value", None) or getattr(statement, "test", None)
    if expression and may_call_methods:
        yield from _filled_by_methods(expression)


def may_be_method_that_fills(word: str) -> bool:
    """Tell whether a dotted name ends as the methods do that `filled_by` looks for."""
    return word.endswith(STORING_METHODS) or word.endswith(_GROUPING_METHODS)


def _filled_by_assignment(statement: ast.Assign | ast.AnnAssign | ast.AugAssign) -> Iterator[ast.expr]:
    containers = []
    pending: list[ast.expr] = list(statement.targets) if isinstance(statement, ast.Assign) else [statement.target]
    while pending:
        target = pending.pop()
        if isinstance(target, (ast.Tuple, ast.List)):
            pending += target.elts
        elif isinstance(target, ast.Subscript) and _may_be_text(target.slice):
            containers.append(target.value)
    if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.BitOr):
        containers.append(statement.target)
    if containers and may_be_component(statement.value):
        yield from containers


def _filled_by_methods(expression: ast.expr) -> Iterator[ast.expr]:
    for call in syntax.walk(expression):
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            continue
        container, method = call.func.value, call.func.attr
        is_grouping = method in _GROUPING_METHODS and not isinstance(container, (ast.Name, ast.Attribute))
        if (is_grouping or method in STORING_METHODS) and any(map(may_be_component, syntax.arguments(call))):
            yield container


def may_store(code: str) -> bool:
    """Tell from its text alone whether some code may have a store."""
    # One pattern for all three would have no first character to look for, and would take nearly twice as long.
    return "|=" in code or bool(_MAY_STORE_BY_KEY.search(code) or _MAY_CALL_STORING_METHOD.search(code))


def function_stores(source: str) -> bool:
    """Tell whether the function in some source, or one inside it, fills a container that it did not make."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            [function] = syntax.outer_functions(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    statements = list(_statements_in(function.body))
    filled = set()
    for statement, is_nested in statements:
        for container in filled_by(statement):
            if is_nested:  # what the outer function made lives on in the closure
                return True
            filled.add(syntax.root_name(container))
    return not filled <= _own_containers(function, [statement for statement, _ in statements])


def _statements_in(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield each statement at any depth, and whether it lies in an inner function."""
    pending = [(body, False)]
    while pending:
        block, is_nested = pending.pop()
        for statement in block:
            yield statement, is_nested
            for inner in syntax.blocks(statement):
                pending.append((inner, is_nested or isinstance(statement, syntax.FUNCTIONS)))


def _own_containers(function: syntax.Function, statements: list[ast.stmt]) -> set[str]:
    """Return the variables that only ever hold a container which the function made, and gives no second name."""
    fresh = {function.args.kwarg.arg} if function.args.kwarg else set()
    shared: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.Global):
            shared.update(statement.names)
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names = [target.id for target in targets if isinstance(target, ast.Name)]
            if len(targets) == 1 and _makes_container(statement.value):
                fresh.update(names)
            else:
                shared.update(names)
            if isinstance(statement.value, ast.Name):
                shared.add(statement.value.id)
    return fresh - shared


def _makes_container(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return syntax.last_name(value.func) in _CONTAINER_MAKERS
    return isinstance(value, _NEW_CONTAINERS)
