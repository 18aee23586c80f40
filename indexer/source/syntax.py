"""Small questions to the standard library's syntax tree, from which sketches and outlines are made."""

import ast
from collections.abc import Iterator

from indexer.source import facts

Function = ast.FunctionDef | ast.AsyncFunctionDef
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECORATED = (*FUNCTIONS, ast.ClassDef)

_WITH_BLOCKS = frozenset(
    kind for kind in ast.stmt.__subclasses__() if "body" in kind._fields or "cases" in kind._fields
)


# Statements


def is_compound(statement: ast.stmt) -> bool:
    """Tell whether a statement has other statements inside it."""
    return type(statement) in _WITH_BLOCKS


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """Return the lists of statements that lie directly inside a statement, in order. Some may be empty."""
    if type(statement) not in _WITH_BLOCKS:
        return []
    if isinstance(statement, ast.Match):
        return [case.body for case in statement.cases]
    fields = vars(statement)
    handlers = [handler.body for handler in fields.get("handlers", ())]
    return [fields["body"], *handlers, fields.get("orelse", []), fields.get("finalbody", [])]


def blocks_outside_functions(module: ast.Module) -> Iterator[list[ast.stmt]]:
    """Yield each list of statements that is not inside a function, the module's own first. None is empty."""
    pending = [module.body]
    while pending:
        block = pending.pop()
        if block:
            yield block
        for statement in block:
            if type(statement) in _WITH_BLOCKS and type(statement) not in FUNCTIONS:
                pending += blocks(statement)


def outer_functions(module: ast.Module) -> list[Function]:
    """Return the functions that are not inside another, in the order of their numbers (`facts.FunctionDef.number`)."""
    found: list[Function] = []
    for block in blocks_outside_functions(module):
        found += [statement for statement in block if isinstance(statement, FUNCTIONS)]
    return sorted(found, key=lambda function: function.lineno)


def first_line(statement: ast.stmt) -> int:
    """Return the line on which a statement starts, which for a decorated one is that of its first decorator."""
    if isinstance(statement, _DECORATED) and statement.decorator_list:
        return statement.decorator_list[0].lineno
    return statement.lineno


def after_docstring(function: Function) -> list[ast.stmt]:
    """Return the statements of a function without its docstring."""
    return function.body if bare_string(function.body[0]) is None else function.body[1:]


def bare_string(statement: ast.stmt) -> str | None:
    """Return the text of a string that stands alone, as a docstring does. None for any other statement."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return statement.value.value if isinstance(statement.value.value, str) else None
    return None


def imports_of(statement: ast.Import | ast.ImportFrom) -> list[facts.Import]:
    """Return one fact for each name that an import statement binds."""
    if isinstance(statement, ast.Import):
        return [facts.Import(alias.name, 0, None, alias.asname) for alias in statement.names]
    module = statement.module or ""
    return [facts.Import(module, statement.level, alias.name, alias.asname) for alias in statement.names]


def imports_in(block: list[ast.stmt]) -> list[facts.Import]:
    """Return the imports among some statements, however deeply they lie."""
    found = []
    for statement in block:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            found += imports_of(statement)
        for inner in blocks(statement):
            found += imports_in(inner)
    return found


def global_names_in(block: list[ast.stmt]) -> list[str]:
    """Return the names that the `global` statements among some statements list, however deeply those lie."""
    found = []
    for statement in block:
        if isinstance(statement, ast.Global):
            found += statement.names
        for inner in blocks(statement):
            found += global_names_in(inner)
    return found


# Expressions


def children(node: ast.AST) -> list[ast.AST]:
    """Return the nodes directly inside a node. This takes half the time of `ast.iter_child_nodes`."""
    found: list[ast.AST] = []
    for field in node._fields:
        child = getattr(node, field)
        if type(child) is list:
            found += [item for item in child if isinstance(item, ast.AST)]
        elif field != "ctx" and isinstance(child, ast.AST):
            found.append(child)
    return found


def walk(node: ast.AST) -> list[ast.AST]:
    """Return a node and all those below it."""
    found = [node]
    for inner in found:  # which grows meanwhile
        if type(inner) is not ast.Constant and type(inner) is not ast.Name:
            found += children(inner)
    return found


def arguments(call: ast.Call) -> list[ast.expr]:
    """Return what a call is given, by position or by keyword."""
    return call.args + [keyword.value for keyword in call.keywords]


def word_of(node: ast.expr) -> tuple[str, ast.expr | None]:
    """Return the word for a chain of attributes, and what the chain starts from if that is no name.

    `a.b.c` gives `"a.b.c"` and None. `make().b.c` gives `".b.c"` and the call.
    """
    word = ""
    while isinstance(node, ast.Attribute):
        word = f".{node.attr}{word}"
        node = node.value
    if isinstance(node, ast.Name):
        return node.id + word, None
    return word, node


def last_name(node: ast.AST) -> str:
    """Return the `c` of `c` or of `a.b.c`, and nothing for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def root_name(node: ast.expr) -> str:
    """Return the `a` of `a.b[key].c()`, or nothing if the chain starts from no name."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_main_test(test: ast.expr) -> bool:
    """Tell whether a condition is exactly `__name__ == "__main__"`, either way round."""
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def compares_name_with_main(test: ast.Compare) -> bool:
    """Tell whether a comparison of any form, such as `__name__ in ("__main__", "run")`, asks if this is the script."""
    if not any(isinstance(side, ast.Name) and side.id == "__name__" for side in (test.left, *test.comparators)):
        return False
    return any(isinstance(node, ast.Constant) and node.value == "__main__" for node in walk(test))
