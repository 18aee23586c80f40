"""Prints expressions one way, so that reformatting the source changes nothing in the lockfile."""

import re
from collections.abc import Iterable, Sequence

from indexer.source import facts

# How tightly each kind of expression binds. What binds less tightly than its place needs is put in brackets.
_CONDITIONAL = 1
PRECEDENCE = {
    "or": 2,
    "and": 3,
    "not": 4,
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!=", "in", "not in", "is", "is not"], 5),
    "|": 6,
    "^": 7,
    "&": 8,
    **dict.fromkeys(["<<", ">>"], 9),
    **dict.fromkeys(["+", "-"], 10),
    **dict.fromkeys(["*", "/", "//", "%", "@"], 11),
    "**": 13,
}
COMPARISON = PRECEDENCE["=="]
_SIGN = 12
_ATOM = 14
_ABOVE_CONDITIONAL = PRECEDENCE["or"]
_AFTER_STAR = PRECEDENCE["|"]

_BRACKETS = {"list": "[]", "set": "{}", "dict": "{}", "generator": "()", "tuple": "()"}
_NEEDS_ESCAPE = re.compile(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]")


def show(node: facts.Expression, within: int = 0) -> str:
    """Return the source of an expression, in brackets if it binds less tightly than the level `within`."""
    text, level = _text_and_level(node)
    return f"({text})" if level < within else text


def show_optional(node: facts.Expression | None) -> str | None:
    return None if node is None else show(node)


def show_parameters(parameters: Sequence[facts.Parameter]) -> str:
    """Return names and defaults without annotations, as a lambda has them."""
    parts: list[str] = []
    for parameter in parameters:
        if parameter.kind == "keyword" and not any(part.startswith("*") for part in parts):
            parts.append("*")
        name = parameter.kind + parameter.name if parameter.kind in ("*", "**") else parameter.name
        parts.append(name if parameter.default is None else f"{name}={show(parameter.default)}")
    return ", ".join(parts)


def _text_and_level(node: facts.Expression) -> tuple[str, int]:
    match node:
        case facts.Name(text) | facts.Opaque(text):
            return text, _ATOM
        case facts.Constant(value):
            return _quoted(value) if isinstance(value, str) else repr(value), _ATOM
        case facts.Attribute(owner, name):
            return f"{show(owner, _ATOM)}.{name}", _ATOM
        case facts.Subscript():
            return _subscript(node), _ATOM
        case facts.Call():
            return _call(node), _ATOM
        case facts.Display("tuple", [only]):
            return f"({show(only)},)", _ATOM
        case facts.Display(kind, items):
            return _bracketed(kind, _listed(items)), _ATOM
        case facts.DictDisplay(entries):
            return _bracketed("dict", ", ".join(map(_dict_item, entries))), _ATOM
        case facts.Chain(operators):
            return _chain(node), PRECEDENCE[operators[0]]
        case facts.Unary("not", operand):
            return "not " + show(operand, PRECEDENCE["not"]), PRECEDENCE["not"]
        case facts.Unary(operator, operand):
            return operator + show(operand, _SIGN), _SIGN
        case facts.Slice(bounds):
            written = bounds if bounds[2] else bounds[:2]
            return ":".join(show_optional(bound) or "" for bound in written), _ATOM
        case facts.Starred(inner):
            return "*" + show(inner, _AFTER_STAR), _ATOM
        case facts.Formatted():
            return "f" + _quoted(_template(node)), _ATOM
        case facts.Conditional(test, body, otherwise):
            text = f"{show(body, _ABOVE_CONDITIONAL)} if {show(test, _ABOVE_CONDITIONAL)} else {show(otherwise)}"
            return text, _CONDITIONAL
        case facts.Lambda(parameters, body):
            head = f"lambda {show_parameters(parameters)}".rstrip()
            return f"{head}: {show(body)}", _CONDITIONAL
        case facts.Comprehension():
            return _comprehension(node), _ATOM
        case facts.Walrus(name, inner):
            return f"({name} := {show(inner)})", _ATOM
        case facts.Yield(inner, is_from):
            keyword = "yield from" if is_from else "yield"
            return f"({keyword} {show(inner)})", _ATOM
        case facts.Quoted(inner):
            return _text_and_level(inner)


def _listed(nodes: Iterable[facts.Expression]) -> str:
    return ", ".join(map(show, nodes))


def _bracketed(kind: str, text: str) -> str:
    brackets = _BRACKETS[kind]
    return brackets[0] + text + brackets[1]


def _subscript(node: facts.Subscript) -> str:
    key = node.key
    if isinstance(key, facts.Display) and key.kind == "tuple" and len(key.items) > 1:
        return f"{show(node.value, _ATOM)}[{_listed(key.items)}]"
    return f"{show(node.value, _ATOM)}[{show(key)}]"


def _call(node: facts.Call) -> str:
    arguments = [show(argument) for argument in node.args]
    for keyword in node.keywords:
        if keyword.name:
            arguments.append(f"{keyword.name}={show(keyword.value)}")
        else:
            arguments.append(f"**{show(keyword.value, _AFTER_STAR)}")
    return f"{show(node.function, _ATOM)}({', '.join(arguments)})"


def _dict_item(item: facts.DictItem) -> str:
    if item.key is None:
        return f"**{show(item.value, _AFTER_STAR)}"
    return f"{show(item.key)}: {show(item.value)}"


def _chain(node: facts.Chain) -> str:
    tighter = PRECEDENCE[node.operators[0]] + 1
    parts = [show(node.operands[0], tighter)]
    for operator, operand in zip(node.operators, node.operands[1:], strict=True):
        parts += [operator, show(operand, tighter)]
    return " ".join(parts)


def _comprehension(node: facts.Comprehension) -> str:
    if node.kind == "dict" and isinstance(node.element, facts.Display):
        text = ": ".join(map(show, node.element.items))
    else:
        text = show(node.element)
    for clause in node.clauses:
        text += f" for {show(clause.target)} in {show(clause.iterable, _ABOVE_CONDITIONAL)}"
        for condition in clause.conditions:
            text += f" if {show(condition, _ABOVE_CONDITIONAL)}"
    return _bracketed(node.kind, text)


def _quoted(text: str) -> str:
    # Not repr, whose escapes follow the Unicode tables of the running Python.
    text = _NEEDS_ESCAPE.sub(lambda match: ascii(match.group())[1:-1], text)
    if "'" in text and '"' not in text:
        return f'"{text}"'
    return "'" + text.replace("'", "\\'") + "'"


def _template(node: facts.Formatted) -> str:
    """Return what stands between the quotes of an f-string."""
    text = ""
    for part in node.parts:
        if isinstance(part, str):
            text += part.replace("{", "{{").replace("}", "}}")
            continue
        text += "{" + show(part.value, _ABOVE_CONDITIONAL)
        if part.conversion:
            text += f"!{part.conversion}"
        if part.spec:
            text += f":{_template(part.spec)}"
        text += "}"
    return text
