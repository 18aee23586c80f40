"""Makes a file's sketch from the standard library's tree, or from LibCST's facts where the syntax is too new."""

import ast
import re
from collections.abc import Iterator

from indexer.source import facts as f
from indexer.source.sketch import Sketch

_MAIN_TEST = re.compile(r"""__name__\s*(==|!=|in)[\s(\[{]*['"]__main__|__main__['"]\s*[=!]=\s*__name__""")
_IMPORTERS = ("import_module", "__import__", "spec_from_file_location")


def from_tree(text: str, tree: ast.Module) -> Sketch:
    imports = _Imports()
    imports.collect(tree.body, imports.eager)
    return _sketch(text, imports.eager, imports.lazy, imports.script)


def from_facts(text: str, facts: f.FileFacts) -> Sketch:
    """Coarser than `from_tree`: any import of the module's own scope counts as run."""
    eager = [it for it in f.statements(facts.body) if isinstance(it, f.Import)]
    lazy = [it for it in f.walk(facts.body) if isinstance(it, f.Import) and it not in eager]
    return _sketch(text, eager, lazy, [])


def _sketch(text: str, eager: list[f.Import], lazy: list[f.Import], script: list[f.Import]) -> Sketch:
    takes_path = any(it.module == "sys" and (it.name == "path" or it.alias) for it in (*eager, *lazy, *script))
    return Sketch(
        is_readable=True,
        imports=list(dict.fromkeys(eager)),
        lazy_imports=list(dict.fromkeys(lazy)),
        script_imports=list(dict.fromkeys(script)),
        is_script="__main__" in text and bool(_MAIN_TEST.search(text)),
        edits_path=takes_path or "sys.path" in text,
        imports_by_name=any(word in text for word in _IMPORTERS),
    )


class _Imports:
    def __init__(self) -> None:
        self.eager: list[f.Import] = []
        self.lazy: list[f.Import] = []
        self.script: list[f.Import] = []

    def collect(self, block: list[ast.stmt], found: list[f.Import]) -> None:
        for node in block:
            if isinstance(node, ast.Import):
                found += [f.Import(alias.name, 0, None, alias.asname) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found += [f.Import(node.module or "", node.level, alias.name, alias.asname) for alias in node.names]
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                self.collect(node.body, self.lazy)
            elif isinstance(node, ast.If) and _is_type_checking(node.test):
                self.collect(node.orelse, found)
            elif isinstance(node, ast.If) and found is self.eager and is_main_test(node.test):
                self.collect(node.body, self.script)
                self.collect(node.orelse, found)
            else:
                for inner in blocks(node):
                    self.collect(inner, found)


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


def is_main_test(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _is_type_checking(test: ast.expr) -> bool:
    return getattr(test, "id", None) == "TYPE_CHECKING" or getattr(test, "attr", None) == "TYPE_CHECKING"
