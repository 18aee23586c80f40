"""The LibCST visitor: collects a module's statements, in order, as facts."""

from collections.abc import Sequence
from typing import Any

import libcst as cst

from indexer.source import facts
from indexer.source.docs import clean_doc
from indexer.source.expressions import MAX_NESTING, ExpressionReader, TooDeepError, identifier, operator_of
from indexer.source.match_patterns import pattern_as_test
from indexer.source.placeholders import CUT, read_placeholder

_SUITES = {cst.Module, cst.IndentedBlock, cst.SimpleStatementSuite, cst.SimpleStatementLine}
_CLAUSES = {cst.Else, cst.Finally}
_MATCH_SUBJECT = facts.Name("_(subject)")
"""A variable that no code can name."""


class FactCollector(cst.CSTVisitor):
    """Each `visit_` method adds its statement to the current block, and reads the parts that matter itself."""

    def __init__(self, view: int) -> None:
        super().__init__()
        self.reader = ExpressionReader(view)
        self._block: list[facts.Statement] = []
        self._functions_seen = 0
        self._is_in_function = False

    def collect(self, module: cst.Module) -> facts.FileFacts:
        doc, body = self._documented_block(module)
        return facts.FileFacts(doc, body)

    # Blocks

    def _inner_block(self, node: cst.CSTNode | None) -> list[facts.Statement]:
        return _attach_docs(self._statements_of(node)) if node else []

    def _documented_block(self, node: cst.CSTNode) -> tuple[str | None, list[facts.Statement]]:
        """Return the docstring of a module, a class or a function, and its other statements."""
        block = self._statements_of(node)
        doc = _as_doc(block[0]) if block else None
        return doc, _attach_docs(block)

    def _statements_of(self, node: cst.CSTNode) -> list[facts.Statement]:
        if self.reader.depth >= MAX_NESTING:
            raise TooDeepError
        outer = self._block
        block: list[facts.Statement] = []
        self._block = block
        self.reader.depth += 1
        self._enter(node)
        self.reader.depth -= 1
        self._block = outer
        return block

    def _enter(self, node: Any) -> None:
        # Not `node.visit`, which rebuilds every node and its white space on the way.
        if type(node) in _SUITES:
            for child in node.body:
                self._enter(child)
        elif type(node) in _CLAUSES:
            self._enter(node.body)
        else:
            self.on_visit(node)

    # Imports

    def visit_Import(self, node: cst.Import) -> None:
        for alias in node.names:
            module = self._dotted(alias.name)
            self._block.append(facts.Import(module, 0, None, self._as_name(alias.asname), self.reader.site(alias)))

    def visit_ImportFrom(self, node: cst.ImportFrom) -> None:
        module = self._dotted(node.module)
        level = len(node.relative)
        if isinstance(node.names, cst.ImportStar):
            self._block.append(facts.Import(module, level, "*", None, self.reader.site(node)))
            return
        for alias in node.names:
            name = self._dotted(alias.name)
            self._block.append(facts.Import(module, level, name, self._as_name(alias.asname), self.reader.site(alias)))

    def _dotted(self, node: cst.CSTNode | None) -> str:
        return facts.dotted(self.reader.optional(node)) or ""

    def _as_name(self, node: cst.AsName | None) -> str | None:
        return self._dotted(node.name) if node else None

    # Other simple statements

    def visit_Assign(self, node: cst.Assign) -> None:
        targets = [self.reader.read(target.target) for target in node.targets]
        self._block.append(facts.Assign(targets, self.reader.read(node.value), site=self.reader.site(node)))

    def visit_AnnAssign(self, node: cst.AnnAssign) -> None:
        target = self.reader.read(node.target)
        value = self.reader.optional(node.value)
        annotation = self.reader.annotation(node.annotation)
        self._block.append(facts.Assign([target], value, annotation, site=self.reader.site(node)))

    def visit_TypeAlias(self, node: cst.TypeAlias) -> None:
        self._block.append(facts.Assign([self.reader.read(node.name)], facts.Quoted(self.reader.read(node.value))))

    def visit_AugAssign(self, node: cst.AugAssign) -> None:
        target = self.reader.read(node.target)
        self._block.append(facts.Augment(target, operator_of(node.operator), self.reader.read(node.value)))

    def visit_Expr(self, node: cst.Expr) -> None:
        value = self.reader.read(node.value)
        if isinstance(value, facts.Name) and (numbers := read_placeholder(value.id)):
            _, functions = numbers
            self._functions_seen += functions
        self._block.append(facts.Evaluate(value))

    def visit_Return(self, node: cst.Return) -> None:
        self._block.append(facts.Exit("return", self.reader.optional(node.value)))

    def visit_Raise(self, node: cst.Raise) -> None:
        self._block.append(facts.Exit("raise", self.reader.optional(node.exc)))

    def visit_Break(self, node: cst.Break) -> None:
        self._block.append(facts.Exit("break"))

    def visit_Continue(self, node: cst.Continue) -> None:
        self._block.append(facts.Exit("continue"))

    def visit_Assert(self, node: cst.Assert) -> None:
        self._block.append(facts.Assert(self.reader.read(node.test)))

    def visit_Del(self, node: cst.Del) -> None:
        self._block.append(facts.Delete(self.reader.read(node.target)))

    def visit_Global(self, node: cst.Global) -> None:
        self._block.append(facts.Declare("global", [identifier(item.name) for item in node.names]))

    def visit_Nonlocal(self, node: cst.Nonlocal) -> None:
        self._block.append(facts.Declare("nonlocal", [identifier(item.name) for item in node.names]))

    # Compound statements

    def visit_If(self, node: cst.If) -> None:
        arms = []
        rest: cst.CSTNode | None = node
        while isinstance(rest, cst.If):  # each `elif` is an arm, so that a long chain needs no deep recursion
            arms.append(facts.Arm(self.reader.read(rest.test), self._inner_block(rest.body)))
            rest = rest.orelse
        self._block.append(facts.If(arms, self._inner_block(rest)))

    def visit_Match(self, node: cst.Match) -> None:
        subject = self.reader.read(node.subject)
        if not facts.dotted(subject):  # it is evaluated once, however many cases there are
            self._block.append(facts.Assign([_MATCH_SUBJECT], subject))
            subject = _MATCH_SUBJECT
        arms = []
        for case in node.cases:
            test = pattern_as_test(case.pattern, subject, self.reader)
            if case.guard:
                test = facts.Chain(["and"], [test, self.reader.read(case.guard)])
            arms.append(facts.Arm(test, self._inner_block(case.body)))
        self._block.append(facts.If(arms, []))

    def visit_For(self, node: cst.For) -> None:
        target = self.reader.read(node.target)
        source = self.reader.read(node.iter)
        self._block.append(facts.Loop(target, source, self._inner_block(node.body), self._inner_block(node.orelse)))

    def visit_While(self, node: cst.While) -> None:
        test = self.reader.read(node.test)
        self._block.append(facts.Loop(None, test, self._inner_block(node.body), self._inner_block(node.orelse)))

    def visit_Try(self, node: cst.Try | cst.TryStar) -> None:
        body = self._inner_block(node.body)
        handlers = []
        for handler in node.handlers:
            caught = self.reader.optional(handler.type) or facts.Name("BaseException")
            handlers.append(facts.Arm(caught, self._inner_block(handler.body), self._as_name(handler.name)))
        self._block.append(facts.Try(body, handlers, self._inner_block(node.orelse), self._inner_block(node.finalbody)))

    def visit_TryStar(self, node: cst.TryStar) -> None:
        self.visit_Try(node)

    def visit_With(self, node: cst.With) -> None:
        items = []
        for item in node.items:
            manager = self.reader.read(item.item)
            target = self.reader.read(item.asname.name) if item.asname else None
            items.append((manager, target))
        body = self._inner_block(node.body)
        for manager, target in reversed(items):
            body = [facts.With(manager, target, body)]
        self._block += body

    # Definitions

    def visit_ClassDef(self, node: cst.ClassDef) -> None:
        decorators = self._decorators(node.decorators)
        site = self.reader.site(node.name)
        bases, keywords = self.reader.arguments([*node.bases, *node.keywords])
        doc, body = self._documented_block(node.body)
        self._block.append(facts.ClassDef(identifier(node.name), bases, keywords, decorators, doc, body, site))

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        decorators = self._decorators(node.decorators)
        parameters = self.reader.parameters(node.params)
        is_nested = self._is_in_function
        if not is_nested:
            self._functions_seen += 1
        self._is_in_function = True
        doc, block = self._documented_block(node.body)
        self._is_in_function = is_nested

        words_of_cut = _words_of_cut_body(block) if self.reader.view == facts.OUTLINE else None
        function = facts.FunctionDef(
            name=identifier(node.name),
            parameters=parameters,
            returns=self.reader.annotation(node.returns),
            decorators=decorators,
            doc=doc,
            is_async=node.asynchronous is not None,
            words=" ".join(sorted(facts.words(block))) if words_of_cut is None else words_of_cut,
            body=block if words_of_cut is None else None,
            number=0 if is_nested else self._functions_seen,
        )
        self._block.append(function)

    def _decorators(self, nodes: Sequence[cst.Decorator]) -> list[facts.Decorator]:
        return [facts.Decorator(self.reader.read(node.decorator), self.reader.site(node.decorator)) for node in nodes]


def _words_of_cut_body(block: facts.Block) -> str | None:
    """Return the words that an outline has in the place of a body, or None if this body is the real one."""
    match block:
        case [facts.Exit("return", facts.Constant(str(text)))] if text.startswith(CUT):
            return text.removeprefix(CUT)
    return None


def _as_doc(statement: facts.Statement) -> str | None:
    """Return the text of a string that stands alone, without its indentation. None for any other statement."""
    match statement:
        case facts.Evaluate(facts.Constant(str(text))):
            return clean_doc(text)
    return None


def _is_bare_string(statement: facts.Statement) -> bool:
    if not isinstance(statement, facts.Evaluate) or not isinstance(statement.value, facts.Constant):
        return False
    return isinstance(statement.value.value, str)


def _attach_docs(block: list[facts.Statement]) -> list[facts.Statement]:
    """Return a block without its bare strings. Each is given to the assignment that it follows, if any."""
    kept: list[facts.Statement] = []
    previous = None
    for statement in block:
        if not _is_bare_string(statement):
            kept.append(statement)
        elif isinstance(previous, facts.Assign):
            kept[-1] = previous._replace(doc=_as_doc(statement))
        previous = statement
    return kept
