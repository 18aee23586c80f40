"""Goes through the code that importing a file runs, and gathers what its sketch is made of."""

import ast
import re
from collections.abc import Iterable, Set
from itertools import filterfalse

from indexer.source import abilities, facts, stores, syntax
from indexer.source.scanning import scan
from indexer.source.sketch import BoundName, Sketch

_QUOTED_NAME = re.compile(r"""['"]([^\W\d]\w*)['"{%]""")
"""A name, or the start of one, that `getattr` may be given."""
_STANDARD_TABLES = {"os", "sys", "globals", "locals"}
"""What is stored through these, as in `os.environ`, is no component."""


class Draft:
    """A sketch in the making. Fields mean what those of `Sketch` do, but words are still sets."""

    def __init__(self) -> None:
        self.imports: list[facts.Import] = []
        self.lazy_imports: list[facts.Import] = []
        self.script_imports: list[facts.Import] = []
        self.mentioned: set[str] = set()
        self.called: set[str] = set()
        self.offered: set[str] = set()
        self.looked_up: set[str] = set()
        self.stores = False
        self.is_script = False
        self.run_later: set[str] = set()
        """The words of the code that importing does not run: that in functions, and under the main test."""
        self._bindings: list[tuple[BoundName, Set[str]]] = []

    def bind(self, binding: BoundName, words: Set[str] = frozenset()) -> None:
        """Add a binding. Its words are filled in at the end, when it is known which names the file binds."""
        self._bindings.append((binding, words))

    def bound_names(self) -> set[str]:
        """Return the names that the module and its classes bind, with `*` if it imports that."""
        names = {binding.name for binding, _ in self._bindings}
        for statement in self._all_imports():
            names.add(statement.alias or statement.name or statement.module.partition(".")[0])
        return names

    def finish(self, text: str) -> Sketch:
        """Return the sketch, as yet without an outline. `text` is the file's."""
        imports = self._all_imports()
        bound = self.bound_names()
        if "getattr" in self.mentioned:
            self.called.update(_attributes_quoted(text))
        looked_up = {word.rpartition(".")[2] for word in _joined(self.looked_up, bound).split()}
        looked_up.update(each.name for each in imports if each.name and each.alias in self.looked_up)
        used_later: set[str] = set()
        used: set[str] = set()
        if abilities.may_have_any([*self.run_later, *self.mentioned], imports):
            used_later = abilities.full_names(self.run_later, imports)
            used = used_later | abilities.full_names(self.mentioned, imports)
        bindings = [
            BoundName(name, owner, kind, _joined(words, bound), is_storing, metaclass, function)
            for (name, owner, kind, _, is_storing, metaclass, function), words in self._bindings
        ]
        return Sketch(
            is_readable=True,
            imports=list(dict.fromkeys(self.imports)),
            lazy_imports=list(dict.fromkeys(self.lazy_imports)),
            script_imports=list(dict.fromkeys(self.script_imports)),
            is_script=self.is_script,
            edits_path=abilities.uses_import_path(used),
            imports_by_name=abilities.imports_by_name(used),
            imports_by_name_later=abilities.imports_by_name(used_later),
            runs_text="exec" in used,
            bindings=bindings,
            mentioned=" ".join(sorted(self.mentioned)),
            called=_joined(self.called, bound),
            offered=_joined(self.offered, bound),
            stores=self.stores,
            looked_up=" ".join(sorted(looked_up)),
        )

    def _all_imports(self) -> list[facts.Import]:
        return self.imports + self.lazy_imports + self.script_imports


class SketchReader:
    """Fills one draft. In its methods, `owner` is the class whose body is being read, or empty for the module."""

    def __init__(self, lines: list[str], functions: list[syntax.Function]) -> None:
        """`functions` are the file's outer ones, in order."""
        self._lines = lines
        self._numbers = {function: number for number, function in enumerate(functions, start=1)}
        self._draft = Draft()

    def read(self, tree: ast.Module) -> Draft:
        self._read_block(tree.body, "", self._draft.imports)
        return self._draft

    def _read_block(self, block: list[ast.stmt], owner: str, imports: list[facts.Import]) -> None:
        """Read some statements, and add their imports to `imports`."""
        for statement in block:
            if isinstance(statement, syntax.FUNCTIONS):
                self._read_function(statement, owner)
            elif isinstance(statement, (ast.Import, ast.ImportFrom)):
                imports += syntax.imports_of(statement)
            elif isinstance(statement, ast.ClassDef):
                self._read_class(statement, owner)
                self._read_block(statement.body, statement.name, imports)
            elif isinstance(statement, ast.If) and syntax.last_name(statement.test) == "TYPE_CHECKING":
                self._read_block(statement.orelse, owner, imports)
            elif isinstance(statement, ast.If) and syntax.is_main_test(statement.test):
                self._read_main_block(statement.body, owner)
                self._read_block(statement.orelse, owner, imports)
            elif not _is_bare_constant(statement):
                self._read_statement(statement, owner)
                for inner in syntax.blocks(statement):
                    self._read_block(inner, owner, imports)

    def _read_main_block(self, block: list[ast.stmt], owner: str) -> None:
        draft = self._draft
        draft.is_script = True
        for statement in block:
            for node in syntax.walk(statement):
                if isinstance(node, (ast.Name, ast.Attribute)):
                    draft.run_later.add(syntax.word_of(node)[0])
        draft.script_imports += syntax.imports_in(block)
        definitions = [statement for statement in block if hasattr(statement, "decorator_list")]
        self._read_block(definitions, owner, draft.script_imports)

    def _read_function(self, function: syntax.Function, owner: str) -> None:
        draft = self._draft
        words = self._words([*function.args.defaults, *function.args.kw_defaults])
        if function.decorator_list:
            words |= self._words_of_decorators(function.decorator_list, is_offer=not owner)
        body = function.body[1:] if _is_bare_constant(function.body[0]) else function.body
        may_store = False
        if body:
            code = "\n".join(self._lines[syntax.first_line(body[0]) - 1 : function.end_lineno])
            inside = scan(code)
            may_store = stores.may_store(code)
            words.update(inside.names, inside.dotted)
            draft.run_later.update(inside.names, inside.dotted)
            draft.looked_up |= inside.looked_up
            if "import" in inside.names:
                draft.lazy_imports += syntax.imports_in(body)
            if "getattr" in inside.names:
                words.update(_attributes_quoted(code))
            if "global" in code:
                for name in syntax.global_names_in(body):  # which the function may bind to anything
                    draft.bind(BoundName(name, "", "table", ""))
        draft.bind(BoundName(function.name, owner, "function", "", may_store, function=self._numbers[function]), words)

    def _read_class(self, node: ast.ClassDef, owner: str) -> None:
        self._words_of_decorators(node.decorator_list, is_offer=True)
        bases = self._words(base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
        metaclass: set[str] = set()
        for keyword in node.keywords:
            words = self._words([keyword.value])
            if keyword.arg in ("metaclass", None):
                metaclass |= words
        self._draft.bind(BoundName(node.name, owner, "class", "", metaclass=" ".join(sorted(metaclass))), bases)

    def _words_of_decorators(self, decorators: list[ast.expr], *, is_offer: bool) -> set[str]:
        words = self._words(decorators)
        self._draft.called |= words
        if is_offer:
            self._draft.offered |= words
        return words

    def _read_statement(self, statement: ast.stmt, owner: str) -> None:
        """Read any other statement, without the blocks inside it."""
        draft = self._draft
        fields = vars(statement)
        value = fields.get("value") or fields.get("iter")
        managers: list[ast.withitem] = fields.get("items", [])
        evaluated = [value, fields.get("test"), fields.get("subject"), *(item.context_expr for item in managers)]
        targets = [*fields.get("targets", ()), fields.get("target"), *(item.optional_vars for item in managers)]
        words = self._words(evaluated)
        self._words(targets)

        is_storing = any(word.endswith(stores.STORING_METHODS) for word in words)
        only_names = isinstance(statement, ast.Assign) and all(isinstance(each, ast.Name) for each in statement.targets)
        if is_storing or not only_names:
            filled = stores.filled_by(statement, may_call_methods=any(map(stores.may_be_method_that_fills, words)))
            draft.stores |= any(syntax.root_name(container) not in _STANDARD_TABLES for container in filled)
        if isinstance(statement, ast.Expr) and any(map(_may_be_text, syntax.walk(statement.value))):
            draft.offered |= words

        is_table = stores.may_be_table(value) and not isinstance(statement, ast.For)
        while targets:
            target = targets.pop()
            if isinstance(target, (ast.Tuple, ast.List)):
                targets += target.elts
            elif isinstance(target, (ast.Name, ast.Attribute)):
                holder = owner if isinstance(target, ast.Name) else syntax.last_name(target.value) or "?"
                name = syntax.last_name(target)
                draft.bind(BoundName(name, holder, "table" if is_table else "variable", "", is_storing), words)

    def _words(self, expressions: Iterable[ast.AST | None]) -> set[str]:
        """Return the words of expressions that importing evaluates, and note which of them are called or offered."""
        outside_calls: list[ast.AST] = [node for node in expressions if node and type(node) is not ast.Constant]
        if not outside_calls:
            return set()
        inside_calls: list[ast.AST] = []
        words = self._take_words(outside_calls, inside_calls)
        if inside_calls:
            called = self._take_words(inside_calls, inside_calls)
            self._draft.called |= called
            words |= called
        self._draft.mentioned |= words
        return words

    def _take_words(self, pending: list[ast.AST], inside_calls: list[ast.AST]) -> set[str]:
        """Empty `pending`, and return the words of its nodes. The parts of each call go to `inside_calls`."""
        words = set()
        while pending:
            node = pending.pop()
            if type(node) is ast.Constant:
                continue
            if type(node) is ast.Name:
                words.add(node.id)
            elif type(node) is ast.Attribute:
                word, start = syntax.word_of(node)
                words.add(word)
                if start:
                    pending.append(start)
            elif type(node) is ast.Call:
                arguments = syntax.arguments(node)
                if any(map(_may_be_definition, arguments)):
                    self._draft.offered.add(_callee(node))
                inside_calls.append(node.func)
                inside_calls += arguments
            else:
                self._note_main_test_or_lambda(node)
                pending += syntax.children(node)
        return words

    def _note_main_test_or_lambda(self, node: ast.AST) -> None:
        if isinstance(node, ast.Compare):
            self._draft.is_script |= syntax.compares_name_with_main(node)
        elif isinstance(node, ast.Lambda):
            self._draft.looked_up |= scan("\n".join(self._lines[node.lineno - 1 : node.end_lineno])).looked_up


def _joined(words: Set[str], bound: set[str]) -> str:
    """Return words as a sketch holds them. Of one whose first name the file does not bind, only attributes count."""
    if not words or "*" in bound:
        return " ".join(sorted(filter(None, words)))
    kept = bound.intersection(words)
    for word in filterfalse(str.isidentifier, words):
        head, dot, rest = word.partition(".")
        kept.add(word if head in bound else dot + rest)
    kept.discard("")
    return " ".join(sorted(kept))


def _is_bare_constant(statement: ast.stmt) -> bool:
    """Tell whether a statement is a docstring, or `...`."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _attributes_quoted(code: str) -> list[str]:
    return [f".{name}" for name in _QUOTED_NAME.findall(code)]


def _callee(node: ast.expr) -> str:
    """Return the `register` of `register("name")(cls)`."""
    while isinstance(node, ast.Call):
        node = node.func
    return syntax.word_of(node)[0]


def _may_be_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _may_be_definition(node: ast.expr) -> bool:
    return not isinstance(node, (ast.Constant, ast.JoinedStr)) and stores.may_be_component(node)
