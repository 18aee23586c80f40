"""Makes a file's sketch from the standard library's tree, or from LibCST's facts where the syntax is too new."""

import ast
import re
import warnings
from collections.abc import Iterable
from importlib.util import decode_source
from typing import Literal

from indexer.source import abilities, outlines, stores
from indexer.source import facts as f
from indexer.source.compiling import compile_fault
from indexer.source.sketch import BoundName, Sketch

_GLOBAL = re.compile(r"global ([\w ,]+)")
_QUOTED_NAME = re.compile(r"""['"]([^\W\d]\w*)['"{%]""")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def of_file(data: bytes) -> Sketch:
    try:
        text = decode_source(data)
    except (SyntaxError, LookupError, ValueError):
        return Sketch()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _sketch(text, ast.parse(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        from indexer.source.parse import answer  # LibCST, which most sketches do without

        facts = answer(data, f.WHOLE)
    return _from_facts(text, facts) if isinstance(facts, f.FileFacts) else Sketch()


def _sketch(text: str, tree: ast.Module) -> Sketch:
    reader = _Reader(text.split("\n"))
    reader.read(tree.body, "", reader.imports)
    found, bound = reader.sketch(text), reader.bound()
    bound.update(" ".join(_GLOBAL.findall(text)).replace(",", " ").split())
    has_unseen_names = "*" in bound or "globals(" in text
    outline = outlines.outline(text, tree, keep_lines=False, bound=None if has_unseen_names else bound)
    outlines.scan.cache_clear()
    extents = [outlines.extent(function) for function in outlines.functions(tree)]
    return found if compile_fault(text, tree) else found._replace(outline=outline, functions=extents)


def _from_facts(text: str, facts: f.FileFacts) -> Sketch:
    """Far coarser than one from a tree: everything in the file is taken to store, and every word to be looked up."""
    reader = _Reader([])
    reader.imports = [it for it in f.statements(facts.body) if isinstance(it, f.Import)]
    reader.lazy = [it for it in f.walk(facts.body) if isinstance(it, f.Import) and it not in reader.imports]
    reader.looked_up |= outlines.scan(text)[1]
    reader.stores = True
    reader.is_script = abilities.has_main_test(facts.body)
    reader.in_functions = f.words(facts.body)
    pending = [("", facts.body)]
    while pending:
        owner, block = pending.pop()
        for it in f.statements(block):
            if isinstance(it, f.FunctionDef | f.ClassDef):
                reader.bindings.append(BoundName(it.name, owner, "function", "", stores=True))
                pending += [(it.name, it.body)] if isinstance(it, f.ClassDef) else []
            elif isinstance(it, f.Assign):
                reader.bindings += [BoundName(name, owner, "table", "", stores=True) for name in f.words(it.targets)]
    return reader.sketch(text)


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self.imports: list[f.Import] = []
        self.lazy: list[f.Import] = []
        self.script: list[f.Import] = []
        self.bindings: list[BoundName] = []
        self.mentioned: set[str] = set()
        self.called: set[str] = set()
        self.offered: set[str] = set()
        self.looked_up: set[str] = set()
        self.filled: set[str] = set()
        self.stores = False
        self.is_script = False
        self.in_functions: set[str] = set()
        """The words of the code that importing does not run: that in functions, and under the main test."""

    def bound(self) -> set[str]:
        imports = [*self.imports, *self.lazy, *self.script]
        imported = {it.alias or it.name or it.module.partition(".")[0] for it in imports}
        return imported | {it.name for it in self.bindings}

    def sketch(self, text: str) -> Sketch:
        imports, bound = [*self.imports, *self.lazy, *self.script], self.bound()
        if "getattr" in self.mentioned:
            self.called.update(f".{name}" for name in _QUOTED_NAME.findall(text))
        looked_up = {word.rpartition(".")[2] for word in _not_local(self.looked_up, bound).split()}
        looked_up.update(it.name for it in imports if it.name and it.alias in self.looked_up)
        # The standard library's own tables, such as `os.environ`, hold no components.
        self.filled -= {"os", "sys", "globals", "locals"}
        run_later = abilities.full_names(self.in_functions, imports)
        used = run_later | abilities.full_names(self.mentioned, imports)
        return Sketch(
            is_readable=True,
            imports=list(dict.fromkeys(self.imports)),
            lazy_imports=list(dict.fromkeys(self.lazy)),
            script_imports=list(dict.fromkeys(self.script)),
            is_script=self.is_script,
            edits_path=abilities.uses_import_path(used),
            imports_by_name=abilities.imports_by_name(used),
            imports_by_name_later=abilities.imports_by_name(run_later),
            runs_text="exec" in used,
            bindings=[it._replace(words=_not_local(it.words.split(), bound)) for it in self.bindings],
            mentioned=" ".join(sorted(self.mentioned)),
            called=_not_local(self.called, bound),
            offered=_not_local(self.offered, bound),
            stores=self.stores or bool(self.filled),
            looked_up=" ".join(sorted(looked_up)),
        )

    def read(self, block: list[ast.stmt], owner: str, imports: list[f.Import]) -> None:
        """The statements of the module, or of the class `owner`."""
        for node in block:
            if isinstance(node, ast.Import | ast.ImportFrom):
                imports += _imports(node)
            elif isinstance(node, stores.FUNCTIONS):
                self._function(node, owner)
            elif isinstance(node, ast.ClassDef):
                self._class(node, owner)
                self.read(node.body, node.name, imports)
            elif isinstance(node, ast.If) and stores.last_name(node.test) == "TYPE_CHECKING":
                self.read(node.orelse, owner, imports)
            elif isinstance(node, ast.If) and _is_main_test(node.test):
                self.is_script = True
                self.in_functions |= _words_in(node.body)
                _collect_imports(node.body, self.script)
                self.read([it for it in node.body if hasattr(it, "decorator_list")], owner, self.script)
                self.read(node.orelse, owner, imports)
            elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                self._statement(node, owner)
                for inner in stores.blocks(node):
                    self.read(inner, owner, imports)

    def _function(self, node: _Function, owner: str) -> None:
        words = self._decorators(node.decorator_list, is_offer=not owner)
        words |= self._words([*node.args.defaults, *node.args.kw_defaults])
        has_docstring = isinstance(head := node.body[0], ast.Expr) and isinstance(head.value, ast.Constant)
        if body := node.body[has_docstring:]:
            first = min(it.lineno for it in (body[0], *getattr(body[0], "decorator_list", ())))
            code = "\n".join(self._lines[first - 1 : node.end_lineno])
            inside, looked_up = outlines.scan(code)
            words |= inside
            self.in_functions |= inside
            self.looked_up |= looked_up
            if "import" in inside:
                _collect_imports(body, self.lazy)
            if "getattr" in inside:
                words.update(f".{name}" for name in _QUOTED_NAME.findall(code))
        self.bindings.append(
            BoundName(node.name, owner, "function", " ".join(words), stores.function_stores(node, self._lines))
        )

    def _class(self, node: ast.ClassDef, owner: str) -> None:
        self._decorators(node.decorator_list, is_offer=True)
        bases = " ".join(self._words(it.value if isinstance(it, ast.Subscript) else it for it in node.bases))
        metaclass = " ".join(sorted(self._words(it.value for it in node.keywords if it.arg in ("metaclass", None))))
        self._words(it.value for it in node.keywords)
        self.bindings.append(BoundName(node.name, owner, "class", bases, metaclass=metaclass))

    def _decorators(self, nodes: list[ast.expr], *, is_offer: bool) -> set[str]:
        words = self._words(nodes)
        self.called |= words
        if is_offer:
            self.offered |= words
        return words

    def _statement(self, node: ast.stmt, owner: str) -> None:
        value = getattr(node, "value", None) or getattr(node, "iter", None)
        others = [getattr(node, part, None) for part in ("test", "subject")]
        words = self._words([value, *others, *(it.context_expr for it in getattr(node, "items", ()))])
        targets = [*getattr(node, "targets", ()), getattr(node, "target", None)]
        targets += [it.optional_vars for it in getattr(node, "items", ())]
        self._words(targets)
        is_storing = any(word.endswith(stores.STORING_METHODS) for word in words)
        if is_storing or not (isinstance(node, ast.Assign) and all(isinstance(it, ast.Name) for it in node.targets)):
            self.filled.update(map(stores.root_name, stores.filled_by(node)))
        if isinstance(node, ast.Expr) and any(_is_text(it) for it in ast.walk(node.value)):
            self.offered |= words
        is_table = stores.may_be_table(value) and not isinstance(node, ast.For)
        kind: Literal["table", "variable"] = "table" if is_table else "variable"
        while targets:
            target = targets.pop()
            targets += getattr(target, "elts", ())
            if isinstance(target, ast.Name | ast.Attribute):
                holder = owner if isinstance(target, ast.Name) else stores.last_name(target.value) or "?"
                self.bindings.append(BoundName(stores.last_name(target), holder, kind, " ".join(words), is_storing))

    def _words(self, expressions: Iterable[ast.AST | None]) -> set[str]:
        """Those of code that importing runs."""
        found: set[str] = set()
        pending = [(node, False) for node in expressions]
        while pending:
            node, is_in_call = pending.pop()
            if node is None or isinstance(node, ast.Constant):
                continue
            if isinstance(node, ast.Name | ast.Attribute):
                word, start = _dotted(node)
                found.add(word)
                pending.append((start, is_in_call))
                if is_in_call:
                    self.called.add(word)
                continue
            if isinstance(node, ast.Call):
                is_in_call = True
                if any(map(_may_be_definition, [*node.args, *(it.value for it in node.keywords)])):
                    self.offered.add(_callee(node))
            elif isinstance(node, ast.Compare):
                self.is_script |= _compares_name_with_main(node)
            elif isinstance(node, ast.Lambda):
                self.looked_up |= outlines.scan("\n".join(self._lines[node.lineno - 1 : node.end_lineno]))[1]
            pending += [(child, is_in_call) for child in ast.iter_child_nodes(node)]
        self.mentioned |= found
        return found


def _dotted(node: ast.expr) -> tuple[str, ast.expr | None]:
    """The word for a chain of attributes, and what the chain starts from if that is no name."""
    word = ""
    while isinstance(node, ast.Attribute):
        word, node = f".{node.attr}{word}", node.value
    return (node.id + word, None) if isinstance(node, ast.Name) else (word, node)


def _callee(node: ast.expr) -> str:
    while isinstance(node, ast.Call):
        node = node.func
    return _dotted(node)[0]


def _not_local(words: Iterable[str], bound: set[str]) -> str:
    """Of a word whose first name the file does not bind, only the attributes can lead anywhere."""
    if "*" not in bound:
        words = {word if (head := word.partition(".")[0]) in bound else word[len(head) :] for word in words}
    return " ".join(sorted(filter(None, words)))


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _may_be_definition(node: ast.expr) -> bool:
    return not isinstance(node, ast.Constant | ast.JoinedStr) and stores.may_be_component(node)


def _imports(node: ast.Import | ast.ImportFrom) -> list[f.Import]:
    if isinstance(node, ast.Import):
        return [f.Import(alias.name, 0, None, alias.asname) for alias in node.names]
    return [f.Import(node.module or "", node.level, alias.name, alias.asname) for alias in node.names]


def _collect_imports(block: list[ast.stmt], found: list[f.Import]) -> None:
    for node in block:
        if isinstance(node, ast.Import | ast.ImportFrom):
            found += _imports(node)
        for inner in stores.blocks(node):
            _collect_imports(inner, found)


def _words_in(block: list[ast.stmt]) -> set[str]:
    """Return every dotted name in some statements."""
    nodes = (node for statement in block for node in ast.walk(statement))
    return {_dotted(node)[0] for node in nodes if isinstance(node, ast.Name | ast.Attribute)}


def _compares_name_with_main(test: ast.Compare) -> bool:
    """Tell whether a comparison of any form, such as `__name__ in ("__main__", "run")`, asks if this is the script."""
    if not any(isinstance(side, ast.Name) and side.id == "__name__" for side in (test.left, *test.comparators)):
        return False
    return any(isinstance(node, ast.Constant) and node.value == "__main__" for node in ast.walk(test))


def _is_main_test(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False
