"""Reads LibCST expressions into facts."""

import ast
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, Literal

import libcst as cst

from indexer.source import facts
from indexer.source.facts import Expression
from indexer.source.printer import PRECEDENCE, show

MAX_NESTING = 100
"""Of blocks and expressions together. All that goes through facts later may recurse this deep."""
_MAX_DIGITS = 300
"""Python itself refuses to print an integer of some thousand digits."""

# By the name of LibCST's class, less the `Assign` of `+=` and its like.
_OPERATORS = {
    "Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//", "Modulo": "%", "Power": "**",
    "LeftShift": "<<", "RightShift": ">>", "BitOr": "|", "BitAnd": "&", "BitXor": "^", "MatrixMultiply": "@",
    "And": "and", "Or": "or", "Not": "not", "Plus": "+", "Minus": "-", "BitInvert": "~",
    "LessThan": "<", "GreaterThan": ">", "LessThanEqual": "<=", "GreaterThanEqual": ">=",
    "Equal": "==", "NotEqual": "!=", "In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not",
}  # fmt: skip
_NAMED_CONSTANTS = {"True": facts.Constant(True), "False": facts.Constant(False), "None": facts.Constant(None)}
_DISPLAYS: dict[type, Literal["list", "tuple", "set"]] = {cst.List: "list", cst.Tuple: "tuple", cst.Set: "set"}
_COMPREHENSIONS: dict[type, Literal["list", "set", "generator"]] = {
    cst.ListComp: "list",
    cst.SetComp: "set",
    cst.GeneratorExp: "generator",
}


class TooDeepError(Exception):
    def __init__(self) -> None:
        super().__init__(f"the code is nested more deeply than the limit of {MAX_NESTING} levels")


def operator_of(node: cst.CSTNode) -> str:
    """Return an operator as it is written."""
    return _OPERATORS[type(node).__name__.removesuffix("Assign")]


def identifier(name: cst.Name) -> str:
    """Return a name as Python stores it, which is normalized."""
    return name.value if name.value.isascii() else unicodedata.normalize("NFKC", name.value)


class ExpressionReader:
    """Reads the expressions of one view of a file, and numbers their sites in the order in which it meets them."""

    def __init__(self, view: int = facts.OUTLINE) -> None:
        self.view = view
        self.sites: list[cst.CSTNode] = []
        self.depth = 0

    def site(self, node: cst.CSTNode) -> int:
        """Return a new site, which stands for the position of a node."""
        self.sites.append(node)
        return facts.make_site(self.view, len(self.sites) - 1)

    def read(self, node: cst.CSTNode) -> Expression:
        """Return the fact for an expression. Raises TooDeepError past the limit of nesting."""
        if self.depth >= MAX_NESTING:
            raise TooDeepError
        reader = _READERS.get(type(node))
        if reader is None:
            return facts.Opaque(cst.Module([]).code_for_node(node))
        self.depth += 1
        expression = reader(self, node)
        self.depth -= 1
        return expression

    def optional(self, node: cst.CSTNode | None) -> Expression | None:
        return None if node is None else self.read(node)

    def annotation(self, node: cst.Annotation | None) -> Expression | None:
        """Return an annotation. One that is written inside a string is read too."""
        if node is None:
            return None
        value = self.read(node.annotation)
        if not isinstance(value, facts.Constant) or not isinstance(value.value, str):
            return value
        text = value.value.strip()
        try:
            ast.parse(text, mode="eval")  # which refuses what is deep enough to crash LibCST
            return facts.Quoted(ExpressionReader().read(cst.parse_expression(text)))
        except (SyntaxError, ValueError, RecursionError, MemoryError, TooDeepError, cst.ParserSyntaxError):
            return value

    def arguments(self, arguments: Sequence[cst.Arg]) -> tuple[list[Expression], list[facts.Keyword]]:
        """Return the positional arguments of a call or of a class statement, and its keywords."""
        positional: list[Expression] = []
        keywords = []
        for argument in arguments:
            value = self.read(argument.value)
            if argument.keyword:
                keywords.append(facts.Keyword(identifier(argument.keyword), value, self.site(argument.keyword)))
            elif argument.star == "**":
                keywords.append(facts.Keyword(None, value))
            else:
                positional.append(facts.Starred(value) if argument.star else value)
        return positional, keywords

    def parameters(self, node: cst.Parameters) -> list[facts.Parameter]:
        groups: list[tuple[Any, Sequence[object]]] = [
            ("positional", node.posonly_params),
            ("either", node.params),
            ("*", [node.star_arg]),
            ("keyword", node.kwonly_params),
            ("**", [node.star_kwarg]),
        ]
        found = []
        for kind, group in groups:
            for parameter in group:
                if isinstance(parameter, cst.Param):  # and no bare `*`, or the absence of one
                    annotation = self.annotation(parameter.annotation)
                    default = self.optional(parameter.default)
                    found.append(facts.Parameter(identifier(parameter.name), kind, annotation, default))
        return found

    # Names and literals

    def _name(self, node: cst.Name) -> Expression:
        return _NAMED_CONSTANTS.get(node.value) or facts.Name(identifier(node))

    def _attribute(self, node: cst.Attribute) -> Expression:
        return facts.Attribute(self.read(node.value), identifier(node.attr))

    def _integer(self, node: cst.Integer) -> Expression:
        if len(node.value) >= _MAX_DIGITS:
            return facts.Opaque(node.value)
        return facts.Constant(int(node.value, 0))

    def _string(self, node: cst.SimpleString) -> Expression:
        if "\\" not in node.value and node.value[0] in "'\"":
            return facts.Constant(node.raw_value, self.site(node))
        value = ast.literal_eval(node.value)
        if isinstance(value, bytes):
            return facts.Opaque(repr(value))
        return facts.Constant(value, self.site(node))

    def _adjacent_strings(self, node: cst.ConcatenatedString) -> Expression:
        pieces = []
        rest: cst.BaseExpression = node
        while isinstance(rest, cst.ConcatenatedString):
            pieces.append(self.read(rest.left))
            rest = rest.right
        pieces.append(self.read(rest))

        parts: list[str | facts.FormattedValue] = []
        for piece in pieces:
            if isinstance(piece, facts.Constant):
                parts.append(str(piece.value))
            elif isinstance(piece, facts.Formatted):
                parts += piece.parts
            else:  # bytes
                return facts.Opaque(" ".join(map(show, pieces)))
        texts = [part for part in parts if isinstance(part, str)]
        if len(texts) < len(parts):
            return facts.Formatted(parts)
        return facts.Constant("".join(texts), self.site(node))

    def _formatted_string(self, node: cst.FormattedString) -> Expression:
        return self._formatted(node.parts, node)

    def _formatted(self, contents: Sequence[cst.CSTNode], string: cst.FormattedString) -> facts.Formatted:
        """Return the parts of an f-string, or of a format specification inside one."""
        parts: list[str | facts.FormattedValue] = []
        for content in contents:
            if isinstance(content, cst.FormattedStringText):
                text = content.value.replace("{{", "{").replace("}}", "}")
                if "\\" in text and "r" not in string.prefix:
                    # The space keeps a last backslash or quote from ending the literal.
                    text = ast.literal_eval(f"{string.end}{text} {string.end}")[:-1]
                parts.append(text)
            elif isinstance(content, cst.FormattedStringExpression):
                value = self.read(content.expression)
                specification = self._formatted(content.format_spec, string) if content.format_spec else None
                if content.equal:
                    value = facts.Opaque(show(value) + "=")
                parts.append(facts.FormattedValue(value, content.conversion or "", specification))
        return facts.Formatted(parts)

    # Containers

    def _display(self, node: cst.List | cst.Tuple | cst.Set) -> Expression:
        return facts.Display(_DISPLAYS[type(node)], [self.read(element) for element in node.elements])

    def _dict(self, node: cst.Dict) -> Expression:
        items = []
        for element in node.elements:
            key = self.read(element.key) if isinstance(element, cst.DictElement) else None
            items.append(facts.DictItem(key, self.read(element.value), self.site(element)))
        return facts.DictDisplay(items)

    def _comprehension(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp) -> Expression:
        return facts.Comprehension(_COMPREHENSIONS[type(node)], self.read(node.elt), self._clauses(node))

    def _dict_comprehension(self, node: cst.DictComp) -> Expression:
        pair = facts.Display("tuple", [self.read(node.key), self.read(node.value)])
        return facts.Comprehension("dict", pair, self._clauses(node))

    def _clauses(self, node: cst.BaseComp) -> list[facts.Clause]:
        clauses = []
        loop: cst.CompFor | None = node.for_in
        while loop:
            target = self.read(loop.target)
            iterable = self.read(loop.iter)
            clauses.append(facts.Clause(target, iterable, [self.read(condition.test) for condition in loop.ifs]))
            loop = loop.inner_for_in
        return clauses

    # Operations

    def _call(self, node: cst.Call) -> Expression:
        function = self.read(node.func)
        positional, keywords = self.arguments(node.args)
        return facts.Call(function, positional, keywords, self.site(node))

    def _subscript(self, node: cst.Subscript) -> Expression:
        keys: list[Expression] = []
        for element in node.slice:
            key = element.slice
            if isinstance(key, cst.Slice):
                keys.append(facts.Slice([self.optional(key.lower), self.optional(key.upper), self.optional(key.step)]))
            elif isinstance(key, cst.Index):
                keys.append(facts.Starred(self.read(key.value)) if key.star else self.read(key.value))
        # A formatter's trailing comma in `Optional[X,]` means nothing, so one key is never a tuple.
        is_single = len(keys) == 1 and not isinstance(keys[0], facts.Starred)
        return facts.Subscript(self.read(node.value), keys[0] if is_single else facts.Display("tuple", keys))

    def _chain(self, node: cst.BinaryOperation | cst.BooleanOperation) -> Expression:
        """Return `a + b - c` as one flat chain. LibCST nests it to the left, so it is taken apart from its end."""
        operators = [operator_of(node.operator)]
        operands = [node.right]
        left = node.left
        while operators[0] != "**" and isinstance(left, (cst.BinaryOperation, cst.BooleanOperation)):
            operator = operator_of(left.operator)
            if PRECEDENCE[operator] != PRECEDENCE[operators[0]]:
                break
            operators.append(operator)
            operands.append(left.right)
            left = left.left
        operands.append(left)
        return facts.Chain(operators[::-1], [self.read(operand) for operand in reversed(operands)])

    def _comparison(self, node: cst.Comparison) -> Expression:
        operators = [operator_of(target.operator) for target in node.comparisons]
        operands = [node.left, *(target.comparator for target in node.comparisons)]
        return facts.Chain(operators, [self.read(operand) for operand in operands])

    def _unary(self, node: cst.UnaryOperation) -> Expression:
        return facts.Unary(operator_of(node.operator), self.read(node.expression))

    def _conditional(self, node: cst.IfExp) -> Expression:
        return facts.Conditional(self.read(node.test), self.read(node.body), self.read(node.orelse))

    def _lambda(self, node: cst.Lambda) -> Expression:
        return facts.Lambda(self.parameters(node.params), self.read(node.body))

    def _yield(self, node: cst.Yield) -> Expression:
        if isinstance(node.value, cst.From):
            return facts.Yield(self.read(node.value.item), is_from=True)
        return facts.Yield(self.optional(node.value) or facts.Constant(None), is_from=False)


_READERS: dict[type, Callable[[ExpressionReader, Any], Expression]] = {
    cst.Name: ExpressionReader._name,
    cst.Attribute: ExpressionReader._attribute,
    cst.Ellipsis: lambda reader, node: facts.Name("..."),
    cst.Integer: ExpressionReader._integer,
    cst.Float: lambda reader, node: facts.Constant(float(node.value)),
    cst.Imaginary: lambda reader, node: facts.Opaque(node.value.lower()),
    cst.SimpleString: ExpressionReader._string,
    cst.ConcatenatedString: ExpressionReader._adjacent_strings,
    cst.FormattedString: ExpressionReader._formatted_string,
    **dict.fromkeys(_DISPLAYS, ExpressionReader._display),
    cst.Element: lambda reader, node: reader.read(node.value),
    cst.StarredElement: lambda reader, node: facts.Starred(reader.read(node.value)),
    cst.Dict: ExpressionReader._dict,
    **dict.fromkeys(_COMPREHENSIONS, ExpressionReader._comprehension),
    cst.DictComp: ExpressionReader._dict_comprehension,
    cst.Call: ExpressionReader._call,
    cst.Subscript: ExpressionReader._subscript,
    cst.BinaryOperation: ExpressionReader._chain,
    cst.BooleanOperation: ExpressionReader._chain,
    cst.Comparison: ExpressionReader._comparison,
    cst.UnaryOperation: ExpressionReader._unary,
    cst.IfExp: ExpressionReader._conditional,
    cst.Lambda: ExpressionReader._lambda,
    cst.NamedExpr: lambda reader, node: facts.Walrus(identifier(node.target), reader.read(node.value)),
    cst.Yield: ExpressionReader._yield,
    cst.Await: lambda reader, node: facts.Opaque(f"(await {show(reader.read(node.expression))})"),
}
"""How each kind of node is read. Any other kind is kept as its text."""
