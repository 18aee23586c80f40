"""Tells from the standard library's tree whether code may put a component into a mapping. It errs towards yes."""

import ast
import re
from collections.abc import Iterator

STORING_METHODS = ("setdefault", "update", "__setitem__")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

_MAY_STORE = re.compile(r"\][\s)]*(?:\+?=(?!=)|[,:][^\n=]* = |\.a[pd])|\|=|\.\s*(?:setdefault|update|__setitem__)\b")
_PATH = re.compile(r"[\w.]*\w[.:]\w[\w.:]*")
_FRESH = (ast.Dict, ast.DictComp, ast.List, ast.ListComp)
_MAKERS = {"dict", "list", "OrderedDict", "defaultdict", "Counter", "copy", "deepcopy"}
_PLAIN_MAKERS = {"int", "float", "bool", "len", "sum", "round"}


def blocks(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly inside a statement."""
    if hasattr(node, "body"):
        yield node.body
        for handler in getattr(node, "handlers", ()):
            yield handler.body
        yield getattr(node, "orelse", [])
        yield getattr(node, "finalbody", [])
    elif isinstance(node, ast.Match):
        for case in node.cases:
            yield case.body


def last_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def may_be_component(node: ast.expr | None) -> bool:
    """A class, a function, a dotted path, or a record that holds one."""
    match node:
        case None | ast.Compare() | ast.UnaryOp():
            return False
        case ast.Constant(value):
            return isinstance(value, str) and len(value) < 300 and bool(_PATH.fullmatch(value))
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(_, items):
            return any(map(may_be_component, items))
        case ast.BinOp(_, operator):
            return isinstance(operator, ast.Add | ast.Mod | ast.BitOr)
        case ast.Call(ast.Name("dict"), args, keywords):
            return any(map(may_be_component, [*args, *(keyword.value for keyword in keywords)]))
        case ast.Call(ast.Name(name)):
            return name not in _PLAIN_MAKERS
    return True


def may_be_text(key: ast.expr | None) -> bool:
    return isinstance(key.value, str) if isinstance(key, ast.Constant) else not isinstance(key, ast.Slice | ast.UnaryOp)


def may_be_table(node: ast.expr | None) -> bool:
    match node:
        case ast.Dict(keys, values):
            return any(may_be_text(key) and may_be_component(value) for key, value in zip(keys, values, strict=True))
        case ast.Call() | ast.BinOp(_, ast.BitOr()):
            return may_be_component(node)
        case ast.IfExp(_, first, second):
            return may_be_table(first) or may_be_table(second)
    return isinstance(node, ast.DictComp)


def filled_by(node: ast.stmt) -> Iterator[ast.expr]:
    """Each container that a statement may store a component in."""
    value = getattr(node, "value", None)
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and may_be_component(value):
        pending: list[ast.expr] = list(node.targets) if isinstance(node, ast.Assign) else [node.target]
        while pending:
            target = pending.pop()
            pending += getattr(target, "elts", [])
            if isinstance(target, ast.Subscript) and may_be_text(target.slice):
                yield target.value
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.BitOr):
            yield node.target
    for call in ast.walk(value) if (value := value or getattr(node, "test", None)) else ():
        if isinstance(call, ast.Call) and isinstance(method := call.func, ast.Attribute):
            is_grouping = method.attr in ("append", "add") and not isinstance(method.value, ast.Name | ast.Attribute)
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            if (is_grouping or method.attr in STORING_METHODS) and any(map(may_be_component, given)):
                yield method.value


def root_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")


def function_stores(function: ast.FunctionDef | ast.AsyncFunctionDef, lines: list[str]) -> bool:
    """Whether it, or a function inside it, fills a container that it did not make. `lines` are the file's."""
    if not _MAY_STORE.search("\n".join(lines[function.lineno - 1 : function.end_lineno])):
        return False
    fresh = {function.args.kwarg.arg} if function.args.kwarg else set()
    shared: set[str] = set()
    filled: set[str] = set()
    pending = [(statement, False) for statement in function.body]
    while pending:
        node, is_nested = pending.pop()
        if hasattr(node, "body") or isinstance(node, ast.Match):
            is_nested |= isinstance(node, FUNCTIONS)
            pending += [(statement, is_nested) for block in blocks(node) for statement in block]
        elif isinstance(node, ast.Global):
            shared.update(node.names)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            is_fresh = len(targets) == 1 and _is_fresh(node.value)
            (fresh if is_fresh else shared).update(it.id for it in targets if isinstance(it, ast.Name))
            if isinstance(node.value, ast.Name):
                shared.add(node.value.id)
        last = node.lineno if hasattr(node, "body") else node.end_lineno
        if _MAY_STORE.search("\n".join(lines[node.lineno - 1 : last])):
            for container in filled_by(node):
                if is_nested:  # what the outer function made lives on in the closure
                    return True
                filled.add(root_name(container))
    return bool(filled - (fresh - shared))


def _is_fresh(value: ast.expr) -> bool:
    return isinstance(value, _FRESH) or (isinstance(value, ast.Call) and last_name(value.func) in _MAKERS)
