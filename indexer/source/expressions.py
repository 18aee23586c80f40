"""Reads LibCST expressions into facts."""

import ast
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from indexer.source import facts as f
from indexer.source.printer import PRECEDENCE, show

MAX_NESTING = 100

_OPERATORS = dict(
    pair.split("=", 1)
    for pair in (
        "Add=+,Subtract=-,Multiply=*,Divide=/,FloorDivide=//,Modulo=%,Power=**,LeftShift=<<,RightShift=>>,BitOr=|,"
        "BitAnd=&,BitXor=^,MatrixMultiply=@,And=and,Or=or,Not=not,Plus=+,Minus=-,BitInvert=~,LessThan=<,GreaterThan=>,"
        "Equal===,NotEqual=!=,LessThanEqual=<=,GreaterThanEqual=>=,In=in,NotIn=not in,Is=is,IsNot=is not"
    ).split(",")
)
_CONSTANTS: dict[str, f.Expression] = {"True": f.Constant(True), "False": f.Constant(False), "None": f.Constant(None)}


class TooDeepError(Exception):
    def __init__(self) -> None:
        super().__init__(f"the code is nested more deeply than the limit of {MAX_NESTING} levels")


def operator_of(node: cst.CSTNode) -> str:
    return _OPERATORS[type(node).__name__.removesuffix("Assign")]


def identifier(name: cst.Name) -> str:
    return name.value if name.value.isascii() else unicodedata.normalize("NFKC", name.value)


class ExpressionReader:
    def __init__(self, view: int = f.OUTLINE) -> None:
        self.sites: list[cst.CSTNode] = []
        self.depth = 0
        self.view = view
        self._readers: dict[type, Callable[[Any], f.Expression]] = {
            cst.Name: lambda node: _CONSTANTS.get(node.value) or f.Name(identifier(node)),
            cst.Attribute: lambda node: f.Attribute(self.read(node.value), identifier(node.attr)),
            cst.Ellipsis: lambda node: f.Name("..."),
            cst.Integer: self._integer,
            cst.Float: lambda node: f.Constant(float(node.value)),
            cst.Imaginary: lambda node: f.Opaque(node.value.lower()),
            cst.SimpleString: self._string,
            cst.ConcatenatedString: self._concatenated,
            cst.FormattedString: lambda node: self._formatted(node.parts, node),
            cst.Call: self._call,
            cst.Subscript: self._subscript,
            cst.List: lambda node: f.Display("list", [self.read(item) for item in node.elements]),
            cst.Tuple: lambda node: f.Display("tuple", [self.read(item) for item in node.elements]),
            cst.Set: lambda node: f.Display("set", [self.read(item) for item in node.elements]),
            cst.Element: lambda node: self.read(node.value),
            cst.StarredElement: lambda node: f.Starred(self.read(node.value)),
            cst.Dict: self._dict,
            cst.BinaryOperation: self._chain,
            cst.BooleanOperation: self._chain,
            cst.Comparison: self._comparison,
            cst.UnaryOperation: lambda node: f.Unary(operator_of(node.operator), self.read(node.expression)),
            cst.IfExp: lambda node: f.Conditional(self.read(node.test), self.read(node.body), self.read(node.orelse)),
            cst.Lambda: lambda node: f.Lambda(self.parameters(node.params), self.read(node.body)),
            cst.NamedExpr: lambda node: f.Walrus(identifier(node.target), self.read(node.value)),
            cst.ListComp: lambda node: f.Comprehension("list", self.read(node.elt), self._clauses(node)),
            cst.SetComp: lambda node: f.Comprehension("set", self.read(node.elt), self._clauses(node)),
            cst.GeneratorExp: lambda node: f.Comprehension("generator", self.read(node.elt), self._clauses(node)),
            cst.DictComp: self._dict_comprehension,
            cst.Yield: self._yield,
            cst.Await: lambda node: f.Opaque(f"(await {show(self.read(node.expression))})"),
        }

    def site(self, node: cst.CSTNode) -> int:
        self.sites.append(node)
        return f.make_site(self.view, len(self.sites) - 1)

    def read(self, node: cst.CSTNode) -> f.Expression:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooDeepError
        reader = self._readers.get(type(node))
        result = reader(node) if reader else f.Opaque(cst.Module([]).code_for_node(node))
        self.depth -= 1
        return result

    def optional(self, node: cst.CSTNode | None) -> f.Expression | None:
        return None if node is None else self.read(node)

    def annotation(self, node: cst.Annotation | None) -> f.Expression | None:
        value = self.optional(node and node.annotation)
        if isinstance(value, f.Constant) and isinstance(value.value, str):
            try:
                ast.parse(value.value.strip(), mode="eval")
                return f.Quoted(ExpressionReader().read(cst.parse_expression(value.value.strip())))
            except (SyntaxError, ValueError, RecursionError, MemoryError, TooDeepError, cst.ParserSyntaxError):
                pass
        return value

    def arguments(self, args: Sequence[cst.Arg]) -> tuple[list[f.Expression], list[f.Keyword]]:
        positional: list[f.Expression] = []
        keywords = []
        for arg in args:
            value = self.read(arg.value)
            if arg.keyword or arg.star == "**":
                keywords.append(
                    f.Keyword(identifier(arg.keyword), value, self.site(arg.keyword))
                    if arg.keyword
                    else f.Keyword(None, value)
                )
            else:
                positional.append(f.Starred(value) if arg.star else value)
        return positional, keywords

    def parameters(self, node: cst.Parameters) -> list[f.Parameter]:
        groups: list[tuple[Any, Sequence[object]]] = [
            ("positional", node.posonly_params),
            ("either", node.params),
            ("*", [node.star_arg]),
            ("keyword", node.kwonly_params),
            ("**", [node.star_kwarg]),
        ]
        return [
            f.Parameter(identifier(param.name), kind, self.annotation(param.annotation), self.optional(param.default))
            for kind, params in groups
            for param in params
            if isinstance(param, cst.Param)
        ]

    def _integer(self, node: cst.Integer) -> f.Expression:
        return f.Constant(int(node.value, 0)) if len(node.value) < 300 else f.Opaque(node.value)

    def _string(self, node: cst.SimpleString) -> f.Expression:
        if "\\" not in node.value and node.value[0] in "'\"":
            return f.Constant(node.raw_value, self.site(node))
        value = ast.literal_eval(node.value)
        return f.Constant(value, self.site(node)) if isinstance(value, str) else f.Opaque(repr(value))

    def _concatenated(self, node: cst.BaseExpression) -> f.Expression:
        pieces, whole = [], node
        while isinstance(node, cst.ConcatenatedString):
            pieces.append(self.read(node.left))
            node = node.right
        pieces.append(self.read(node))
        parts: list[str | f.FormattedValue] = []
        for piece in pieces:
            if not isinstance(piece, f.Constant | f.Formatted):
                return f.Opaque(" ".join(map(show, pieces)))
            parts += [str(piece.value)] if isinstance(piece, f.Constant) else piece.parts
        texts = [part for part in parts if isinstance(part, str)]
        return f.Constant("".join(texts), self.site(whole)) if len(texts) == len(parts) else f.Formatted(parts)

    def _formatted(self, contents: Sequence[cst.CSTNode], string: cst.FormattedString) -> f.Formatted:
        parts: list[str | f.FormattedValue] = []
        for content in contents:
            if isinstance(content, cst.FormattedStringText):
                text = content.value.replace("{{", "{").replace("}}", "}")
                if "\\" in text and "r" not in string.prefix:
                    text = ast.literal_eval(f"{string.end}{text} {string.end}")[:-1]
                parts.append(text)
            elif isinstance(content, cst.FormattedStringExpression):
                value = self.read(content.expression)
                spec = self._formatted(content.format_spec, string) if content.format_spec else None
                shown = f.Opaque(show(value) + "=") if content.equal else value
                parts.append(f.FormattedValue(shown, content.conversion or "", spec))
        return f.Formatted(parts)

    def _yield(self, node: cst.Yield) -> f.Expression:
        if isinstance(node.value, cst.From):
            return f.Yield(self.read(node.value.item), True)
        return f.Yield(self.optional(node.value) or f.Constant(None), False)

    def _call(self, node: cst.Call) -> f.Expression:
        return f.Call(self.read(node.func), *self.arguments(node.args), self.site(node))

    def _subscript(self, node: cst.Subscript) -> f.Expression:
        keys: list[f.Expression] = []
        for element in node.slice:
            if isinstance(key := element.slice, cst.Slice):
                keys.append(f.Slice([self.optional(key.lower), self.optional(key.upper), self.optional(key.step)]))
            elif isinstance(key, cst.Index):
                keys.append(f.Starred(self.read(key.value)) if key.star else self.read(key.value))
        # A formatter's trailing comma in `Optional[X,]` means nothing, so one key is never a tuple.
        single = len(keys) == 1 and not isinstance(keys[0], f.Starred)
        return f.Subscript(self.read(node.value), keys[0] if single else f.Display("tuple", keys))

    def _dict(self, node: cst.Dict) -> f.Expression:
        return f.DictDisplay(
            [
                f.DictItem(self.optional(getattr(item, "key", None)), self.read(item.value), self.site(item))
                for item in node.elements
            ]
        )

    def _chain(self, node: Any) -> f.Expression:
        level = PRECEDENCE[operator_of(node.operator)]
        operators, operands = [], []
        while True:
            operators.append(operator_of(node.operator))
            operands.append(node.right)
            node = node.left
            joins = isinstance(node, cst.BinaryOperation | cst.BooleanOperation) and operators[0] != "**"
            if not joins or PRECEDENCE[operator_of(node.operator)] != level:
                return f.Chain(operators[::-1], [self.read(operand) for operand in [node, *reversed(operands)]])

    def _comparison(self, node: cst.Comparison) -> f.Expression:
        operands = [node.left, *(target.comparator for target in node.comparisons)]
        return f.Chain([operator_of(target.operator) for target in node.comparisons], [*map(self.read, operands)])

    def _dict_comprehension(self, node: cst.DictComp) -> f.Expression:
        pair = f.Display("tuple", [self.read(node.key), self.read(node.value)])
        return f.Comprehension("dict", pair, self._clauses(node))

    def _clauses(self, node: cst.BaseComp) -> list[f.Clause]:
        clauses = []
        loop: cst.CompFor | None = node.for_in
        while loop:
            clauses.append(
                f.Clause(self.read(loop.target), self.read(loop.iter), [self.read(c.test) for c in loop.ifs])
            )
            loop = loop.inner_for_in
        return clauses
