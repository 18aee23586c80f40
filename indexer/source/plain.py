"""Reads imports, data and signatures from the standard library's tree, which a sketch has made anyway.

    from .blocks import Stem                                      # an import
    SIZES = {"small": (2, 2), "large": Size(depth=3)}             # data
    def forward(self, x: Tensor, norm=dict(type="BN")): ...       # a signature, with its docstring

Such statements would be most of LibCST's work. Every class statement, every call that is no part of such data, and
every decorator but Python's own three for methods is read by the LibCST visitor, and so is anything in the least
unusual. The facts are the same either way.
"""

import ast
import re
from typing import Any, Literal

from indexer.source import facts
from indexer.source.docs import clean_doc
from indexer.source.syntax import Function, bare_string

# The visitor has limits on nesting and on the digits of a number. Whatever comes near them is left for it to judge.
_MAX_NESTING = 20
_MAX_BITS = 128
_ONLY_NAMES = re.compile(r"[\w.\[\], |]{1,200}")
_KINDS_OF_METHOD = ("staticmethod", "classmethod", "property")
_DISPLAYS: dict[type, Literal["list", "tuple", "set"]] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}


class _NotPlainError(Exception):
    """Leaves a statement to LibCST."""


def _may_be_more_than_data(value: ast.expr | None) -> bool:
    """Tell whether a value is a call, other than `dict(...)` or one that only wraps a display, as `frozen({...})`."""
    match value:
        case ast.Call(ast.Name("dict")) | ast.Call(ast.Name(), [ast.Dict() | ast.List() | ast.Set()], []):
            return False
    return isinstance(value, ast.Call)


class PlainReader:
    """Reads the plain statements of one file, and returns None for any other.

    A fact holds no position, but a *site*: a number by which `positions` can give that later.
    """

    def __init__(self) -> None:
        self.sites: list[tuple[Any, int]] = []
        """The node at which each site starts, and the line on which it ends."""

    def imports(self, node: ast.Import | ast.ImportFrom) -> list[facts.Import] | None:
        """Return a fact for each name that an import statement binds."""
        if isinstance(node, ast.Import):
            return [facts.Import(alias.name, 0, None, alias.asname, self._site(alias)) for alias in node.names]
        if node.module == "__future__" or node.names[0].name == "*":
            return None  # Python allows these only in some places, which `compiling` must see
        module = node.module or ""
        return [facts.Import(module, node.level, alias.name, alias.asname, self._site(alias)) for alias in node.names]

    def assignment(self, node: ast.Assign | ast.AnnAssign, doc: str | None) -> facts.Assign | None:
        """Return an assignment of data to one name. `doc` is the string that follows it."""
        target, *others = node.targets if isinstance(node, ast.Assign) else [node.target]
        if others or not isinstance(target, ast.Name) or _may_be_more_than_data(node.value):
            return None
        sites_before = len(self.sites)
        try:
            value = self._expression(node.value) if node.value else None
            annotation = self._annotation(node.annotation) if isinstance(node, ast.AnnAssign) else None
        except _NotPlainError:
            del self.sites[sites_before:]
            return None
        cleaned = None if doc is None else clean_doc(doc)
        return facts.Assign([facts.Name(target.id)], value, annotation, cleaned, self._site(node))

    def function(self, node: Function, number: int, words: str) -> facts.FunctionDef | None:
        """Return a function without its body, of which `words` are the names that it mentions.

        It lacks its decorators too, unless it has just one such as `@property`.
        """
        sites_before = len(self.sites)
        try:
            parameters = self._parameters(node.args)
            returns = self._annotation(node.returns)
        except _NotPlainError:
            del self.sites[sites_before:]
            return None
        written_doc = bare_string(node.body[0])
        return facts.FunctionDef(
            name=node.name,
            parameters=parameters,
            returns=returns,
            decorators=self._plain_decorators(node),
            doc=None if written_doc is None else clean_doc(written_doc),
            is_async=isinstance(node, ast.AsyncFunctionDef),
            words=words,
            body=None,
            number=number,
        )

    def positions(self, lines: list[str]) -> facts.Positions:
        """Return where the sites are. `lines` are the file's."""
        spans = []
        for first, last_line in self.sites:
            before = lines[first.lineno - 1].encode(errors="surrogatepass")[: first.col_offset]  # `ast` counts bytes
            spans.append([first.lineno, len(before.decode(errors="ignore")) + 1, last_line])
        return facts.Positions(spans)

    def _site(self, node: Any, last_line: int | None = None) -> int:
        self.sites.append((node, last_line or node.end_lineno))
        return facts.make_site(facts.PLAIN, len(self.sites) - 1)

    def _plain_decorators(self, node: Function) -> list[facts.Decorator]:
        match node.decorator_list:
            case [ast.Name(name) as decorator] if name in _KINDS_OF_METHOD:
                return [facts.Decorator(facts.Name(name), self._site(decorator))]
        return []

    def _parameters(self, node: ast.arguments) -> list[facts.Parameter]:
        without_default = len(node.posonlyargs) + len(node.args) - len(node.defaults)
        found = []
        for position, argument in enumerate([*node.posonlyargs, *node.args]):
            default = node.defaults[position - without_default] if position >= without_default else None
            kind = "positional" if position < len(node.posonlyargs) else "either"
            found.append(self._parameter(argument, kind, default))
        if node.vararg:
            found.append(self._parameter(node.vararg, "*", None))
        for argument, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
            found.append(self._parameter(argument, "keyword", default))
        if node.kwarg:
            found.append(self._parameter(node.kwarg, "**", None))
        if len({parameter.name for parameter in found}) < len(found):
            raise _NotPlainError  # so that `compiling`, which sees only the outline, finds the fault
        return found

    def _parameter(self, node: ast.arg, kind: Any, default: ast.expr | None) -> facts.Parameter:
        annotation = self._annotation(node.annotation)
        return facts.Parameter(node.arg, kind, annotation, self._expression(default) if default else None)

    def _annotation(self, node: ast.expr | None) -> facts.Expression | None:
        if node is None:
            return None
        if type(node) is ast.Constant and type(node.value) is str:
            return self._quoted(node.value)
        return self._expression(node)

    def _quoted(self, text: str) -> facts.Quoted:
        """Return an annotation that is written inside a string. Its parts have no place, so it may have no sites."""
        if not _ONLY_NAMES.fullmatch(text):
            raise _NotPlainError
        try:
            return facts.Quoted(self._expression(ast.parse(text, mode="eval").body))
        except SyntaxError:
            raise _NotPlainError from None

    def _expression(self, node: ast.expr, depth: int = 0) -> facts.Expression:
        # The commonest come first.
        if type(node) is ast.Name:
            return facts.Name(node.id)
        if type(node) is ast.Constant:
            return self._constant(node)
        if depth > _MAX_NESTING:
            raise _NotPlainError
        depth += 1
        match node:
            case ast.Subscript(slice=ast.Tuple(elts=[_])):
                raise _NotPlainError  # only LibCST tells `Optional[X,]` from `table[(x,)]`
            case ast.Subscript():
                return facts.Subscript(self._expression(node.value, depth), self._expression(node.slice, depth))
            case ast.Attribute():
                return facts.Attribute(self._expression(node.value, depth), node.attr)
            case ast.Tuple() | ast.List() | ast.Set():
                return facts.Display(_DISPLAYS[type(node)], [self._expression(item, depth) for item in node.elts])
            case ast.Dict():
                return self._dict(node, depth)
            case ast.Call():
                return self._call(node, depth)
            case ast.UnaryOp(op=ast.USub()):
                return facts.Unary("-", self._expression(node.operand, depth))
            case ast.BinOp(op=ast.BitOr()):
                return self._union(node, depth)
        raise _NotPlainError

    def _constant(self, node: ast.Constant) -> facts.Expression:
        value = node.value
        if isinstance(value, str):
            return facts.Constant(value, self._site(node))
        if value is None or isinstance(value, float) or (isinstance(value, int) and value.bit_length() < _MAX_BITS):
            return facts.Constant(value)
        if value is ...:
            return facts.Name("...")
        raise _NotPlainError

    def _dict(self, node: ast.Dict, depth: int) -> facts.DictDisplay:
        items = []
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:  # `**other`
                raise _NotPlainError
            site = self._site(key, value.end_lineno)
            items.append(facts.DictItem(self._expression(key, depth), self._expression(value, depth), site))
        return facts.DictDisplay(items)

    def _call(self, node: ast.Call, depth: int) -> facts.Call:
        if len({keyword.arg for keyword in node.keywords}) < len(node.keywords):
            raise _NotPlainError  # so that `compiling` finds a keyword that is repeated
        function = self._expression(node.func, depth)
        positional = [self._expression(argument, depth) for argument in node.args]
        keywords = []
        for keyword in node.keywords:
            value = self._expression(keyword.value, depth)
            site = self._site(keyword, keyword.lineno) if keyword.arg else -1
            keywords.append(facts.Keyword(keyword.arg, value, site))
        return facts.Call(function, positional, keywords, self._site(node))

    def _union(self, node: ast.BinOp, depth: int) -> facts.Chain:
        """Return `int | str | None` as one flat chain."""
        left = self._expression(node.left, depth)
        right = self._expression(node.right, depth)
        if isinstance(left, facts.Chain):
            return facts.Chain([*left.operators, "|"], [*left.operands, right])
        return facts.Chain(["|"], [left, right])
