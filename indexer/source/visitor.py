"""The LibCST visitor: collects a module's statements, in order, as facts."""

import inspect
from collections.abc import Sequence
from typing import Any, Literal

import libcst as cst

from indexer.source import facts as f
from indexer.source.expressions import MAX_NESTING, ExpressionReader, TooDeepError, identifier, operator_of
from indexer.source.outlines import MARKER

_SUITES = {cst.Module, cst.IndentedBlock, cst.SimpleStatementSuite, cst.SimpleStatementLine}
_UNKNOWN = f.Opaque("...")
_SUBJECT = f.Name("_(subject)")


class FactCollector(cst.CSTVisitor):
    """Each `visit_` method records its statement and returns False, having read the parts that matter itself."""

    def __init__(self, view: int) -> None:
        super().__init__()
        self.reader = ExpressionReader(view)
        self._block: list[f.Statement] = []
        self._functions = 0
        self._in_function = False

    def collect(self, module: cst.Module) -> f.FileFacts:
        return f.FileFacts(*self._documented(module))

    def _suite(self, node: cst.CSTNode | None, *, keep_strings: bool = False) -> list[f.Statement]:
        outer, self._block = self._block, []
        self.reader.depth += 1
        if self.reader.depth > MAX_NESTING:
            raise TooDeepError
        if node is not None:
            self._enter(node)
        self.reader.depth -= 1
        block, self._block = self._block, outer
        return block if keep_strings else _attach_docs(block)

    def _enter(self, node: Any) -> None:
        # Not `node.visit`, which rebuilds every node and its white space on the way.
        if type(node) in (cst.Else, cst.Finally):
            self._enter(node.body)
        elif type(node) in _SUITES:
            for child in node.body:
                self._enter(child)
        else:
            self.on_visit(node)

    def _documented(self, node: cst.CSTNode) -> tuple[str | None, list[f.Statement]]:
        block = self._suite(node, keep_strings=True)
        doc = _doc(block[0]) if block else None
        return doc, _attach_docs(block)

    def _add(self, *statements: f.Statement) -> bool:
        self._block += statements
        return False

    def _dotted(self, node: cst.CSTNode | None) -> str:
        return f.dotted(self.reader.optional(node)) or ""

    def _decorators(self, nodes: Sequence[cst.Decorator]) -> list[f.Decorator]:
        return [f.Decorator(self.reader.read(node.decorator), self.reader.site(node.decorator)) for node in nodes]

    def _alias(self, alias: cst.ImportAlias) -> str | None:
        return self._dotted(alias.asname.name) if alias.asname else None

    def visit_Import(self, node: cst.Import) -> bool:
        for alias in node.names:
            self._add(f.Import(self._dotted(alias.name), 0, None, self._alias(alias), self.reader.site(alias)))
        return False

    def visit_ImportFrom(self, node: cst.ImportFrom) -> bool:
        module, level = self._dotted(node.module), len(node.relative)
        if isinstance(node.names, cst.ImportStar):
            return self._add(f.Import(module, level, "*", None, self.reader.site(node)))
        for alias in node.names:
            self._add(f.Import(module, level, self._dotted(alias.name), self._alias(alias), self.reader.site(alias)))
        return False

    def visit_Assign(self, node: cst.Assign) -> bool:
        targets = [self.reader.read(target.target) for target in node.targets]
        return self._add(f.Assign(targets, self.reader.read(node.value), site=self.reader.site(node)))

    def visit_AnnAssign(self, node: cst.AnnAssign) -> bool:
        target, value = self.reader.read(node.target), self.reader.optional(node.value)
        return self._add(
            f.Assign([target], value, self.reader.annotation(node.annotation), None, self.reader.site(node))
        )

    def visit_TypeAlias(self, node: cst.TypeAlias) -> bool:
        return self._add(f.Assign([self.reader.read(node.name)], f.Quoted(self.reader.read(node.value))))

    def visit_AugAssign(self, node: cst.AugAssign) -> bool:
        read = self.reader.read
        return self._add(f.Augment(read(node.target), operator_of(node.operator), read(node.value)))

    def visit_Expr(self, node: cst.Expr) -> bool:
        return self._add(f.Evaluate(self.reader.read(node.value)))

    def visit_Return(self, node: cst.Return) -> bool:
        return self._add(f.Exit("return", self.reader.optional(node.value)))

    def visit_Raise(self, node: cst.Raise) -> bool:
        return self._add(f.Exit("raise", self.reader.optional(node.exc)))

    def visit_Break(self, node: cst.Break) -> bool:
        return self._add(f.Exit("break"))

    def visit_Continue(self, node: cst.Continue) -> bool:
        return self._add(f.Exit("continue"))

    def visit_Assert(self, node: cst.Assert) -> bool:
        return self._add(f.Assert(self.reader.read(node.test)))

    def visit_Del(self, node: cst.Del) -> bool:
        return self._add(f.Delete(self.reader.read(node.target)))

    def _declare(self, kind: Literal["global", "nonlocal"], names: Sequence[cst.NameItem]) -> bool:
        return self._add(f.Declare(kind, [identifier(item.name) for item in names]))

    def visit_Global(self, node: cst.Global) -> bool:
        return self._declare("global", node.names)

    def visit_Nonlocal(self, node: cst.Nonlocal) -> bool:
        return self._declare("nonlocal", node.names)

    def visit_If(self, node: cst.If) -> bool:
        arms = []
        rest: cst.CSTNode | None = node
        while isinstance(rest, cst.If):
            arms.append(f.Arm(self.reader.read(rest.test), self._suite(rest.body)))
            rest = rest.orelse
        return self._add(f.If(arms, self._suite(rest)))

    def visit_Match(self, node: cst.Match) -> bool:
        subject = self.reader.read(node.subject)
        if not f.dotted(subject):  # it is evaluated once, however many cases there are
            self._add(f.Assign([_SUBJECT], subject))
            subject = _SUBJECT
        arms = []
        for case in node.cases:
            test = self._pattern(subject, case.pattern)
            if case.guard:
                test = f.Chain(["and"], [test, self.reader.read(case.guard)])
            arms.append(f.Arm(test, self._suite(case.body)))
        return self._add(f.If(arms, []))

    def _pattern(self, subject: f.Expression, pattern: cst.CSTNode | None) -> f.Expression:
        """A test that holds where the pattern matches, and binds what it captures."""
        if pattern is None:
            return f.Constant(True)
        if isinstance(pattern, cst.MatchValue | cst.MatchSingleton):
            operator = "==" if isinstance(pattern, cst.MatchValue) else "is"
            return f.Chain([operator], [subject, self.reader.read(pattern.value)])
        if isinstance(pattern, cst.MatchOr):
            options = [self._pattern(subject, option.pattern) for option in pattern.patterns]
            return f.Chain(["or"] * (len(options) - 1), options)
        if isinstance(pattern, cst.MatchAs):
            test = self._pattern(subject, pattern.pattern)
            return _capturing(test, [identifier(pattern.name)], subject) if pattern.name else test
        if isinstance(pattern, cst.MatchClass) and not (pattern.patterns or pattern.kwds):
            return f.Call(f.Name("isinstance"), [subject, self.reader.read(pattern.cls)], [], self.reader.site(pattern))
        return _capturing(f.Opaque("case " + cst.Module([]).code_for_node(pattern)), _captured(pattern), _UNKNOWN)

    def visit_For(self, node: cst.For) -> bool:
        target, source = self.reader.read(node.target), self.reader.read(node.iter)
        return self._add(f.Loop(target, source, self._suite(node.body), self._suite(node.orelse)))

    def visit_While(self, node: cst.While) -> bool:
        return self._add(f.Loop(None, self.reader.read(node.test), self._suite(node.body), self._suite(node.orelse)))

    def visit_Try(self, node: cst.Try | cst.TryStar) -> bool:
        body = self._suite(node.body)
        handlers = [
            f.Arm(
                self.reader.optional(handler.type) or f.Name("BaseException"),
                self._suite(handler.body),
                self._dotted(handler.name.name) if handler.name else None,
            )
            for handler in node.handlers
        ]
        return self._add(f.Try(body, handlers, self._suite(node.orelse), self._suite(node.finalbody)))

    def visit_TryStar(self, node: cst.TryStar) -> bool:
        return self.visit_Try(node)

    def visit_With(self, node: cst.With) -> bool:
        read = self.reader.optional
        items = [(self.reader.read(item.item), read(item.asname.name if item.asname else None)) for item in node.items]
        body = self._suite(node.body)
        for manager, target in reversed(items):
            body = [f.With(manager, target, body)]
        return self._add(*body)

    def visit_ClassDef(self, node: cst.ClassDef) -> bool:
        decorators, site = self._decorators(node.decorators), self.reader.site(node.name)
        bases, keywords = self.reader.arguments([*node.bases, *node.keywords])
        return self._add(
            f.ClassDef(identifier(node.name), bases, keywords, decorators, *self._documented(node.body), site)
        )

    def visit_FunctionDef(self, node: cst.FunctionDef) -> bool:
        decorators, parameters = self._decorators(node.decorators), self.reader.parameters(node.params)
        was_nested, self._in_function = self._in_function, True
        self._functions += not was_nested
        number = 0 if was_nested else self._functions
        doc, block = self._documented(node.body)
        self._in_function = was_nested
        body: f.Block | None = block
        match block:
            case [f.Exit("return", f.Constant(str(text)))] if text.startswith(MARKER) and self.reader.view == f.OUTLINE:
                body, words = None, text.removeprefix(MARKER)
            case _:
                words = " ".join(sorted(f.words(block)))
        returns, is_async = self.reader.annotation(node.returns), node.asynchronous is not None
        return self._add(
            f.FunctionDef(identifier(node.name), parameters, returns, decorators, doc, is_async, words, body, number)
        )


def _capturing(test: f.Expression, names: list[str], value: f.Expression) -> f.Expression:
    bindings = f.Display("tuple", [f.Walrus(name, value) for name in names])  # true, as it is not empty
    return f.Chain(["and"], [test, bindings]) if names else test


def _captured(pattern: cst.CSTNode) -> list[str]:
    name = pattern.name if isinstance(pattern, cst.MatchAs | cst.MatchStar) else getattr(pattern, "rest", None)
    inner = [name for child in pattern.children for name in _captured(child)]
    return [identifier(name), *inner] if name else inner


def _doc(statement: f.Statement) -> str | None:
    match statement:
        case f.Evaluate(f.Constant(str(text))):
            return inspect.cleandoc("\n".join(line.rstrip() for line in text.split("\n"))).strip()
    return None


def _attach_docs(block: list[f.Statement]) -> list[f.Statement]:
    """Drops bare strings, giving each to the assignment that it follows."""
    kept: list[f.Statement] = []
    previous = None
    for statement in block:
        doc = _doc(statement) if isinstance(statement, f.Evaluate) else None
        if doc is None:
            kept.append(statement)
        elif isinstance(previous, f.Assign):
            kept[-1] = previous._replace(doc=doc)
        previous = statement
    return kept
