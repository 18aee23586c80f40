"""Prints expressions one way, so that reformatting the source changes nothing in the lockfile."""

import re
from collections.abc import Iterable, Sequence

from indexer.source import facts as f

_LEVELS = ("or", "and", "not", "<|>|<=|>=|==|!=|in|not in|is|is not", "", "^", "&", "<<|>>", "+|-", "*|/|//|%|@")
PRECEDENCE = {op: level + 2 for level, ops in enumerate(_LEVELS) for op in (ops.split("|") if ops else "|")}
PRECEDENCE["**"] = 13
COMPARISON = PRECEDENCE["=="]
_SIGN, _ATOM = 12, 14
_BRACKETS = {"list": "[{}]", "set": "{{{}}}", "dict": "{{{}}}", "generator": "({})", "tuple": "({})"}
_NEEDS_ESCAPE = re.compile(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]")


def show(node: f.Expression, within: int = 0) -> str:
    """The source of `node`, in brackets if it binds less tightly than the level `within`."""
    text, level = _show(node)
    return f"({text})" if level < within else text


def show_optional(node: f.Expression | None) -> str | None:
    return None if node is None else show(node)


def show_parameters(parameters: Sequence[f.Parameter]) -> str:
    """Names and defaults, as a lambda has them."""
    parts: list[str] = []
    for parameter in parameters:
        if parameter.kind == "keyword" and not any(part.startswith("*") for part in parts):
            parts.append("*")
        name = parameter.kind + parameter.name if "*" in parameter.kind else parameter.name
        parts.append(name if parameter.default is None else f"{name}={show(parameter.default)}")
    return ", ".join(parts)


def _quote(text: str) -> str:
    # Not repr, whose escapes follow the Unicode tables of the running Python.
    text = _NEEDS_ESCAPE.sub(lambda match: ascii(match.group())[1:-1], text)
    return f'"{text}"' if "'" in text and '"' not in text else "'" + text.replace("'", "\\'") + "'"


def _listed(nodes: Iterable[f.Expression]) -> str:
    return ", ".join(show(node) for node in nodes)


def _template(node: f.Formatted) -> str:
    return "".join(
        part.replace("{", "{{").replace("}", "}}")
        if isinstance(part, str)
        else "{"
        + show(part.value, 2)
        + (f"!{part.conversion}" if part.conversion else "")
        + (f":{_template(part.spec)}" if part.spec else "")
        + "}"
        for part in node.parts
    )


def _show(node: f.Expression) -> tuple[str, int]:
    match node:
        case f.Name(name) | f.Opaque(name):
            return name, _ATOM
        case f.Constant(value):
            return _quote(value) if isinstance(value, str) else repr(value), _ATOM
        case f.Attribute(owner, name):
            return f"{show(owner, _ATOM)}.{name}", _ATOM
        case f.Subscript(owner, key):
            several = isinstance(key, f.Display) and key.kind == "tuple" and len(key.items) > 1
            return f"{show(owner, _ATOM)}[{show(key)[1:-1] if several else show(key)}]", _ATOM
        case f.Call(function, args, keywords):
            named = [f"{k.name}={show(k.value)}" if k.name else f"**{show(k.value, 6)}" for k in keywords]
            return f"{show(function, _ATOM)}({', '.join([*map(show, args), *named])})", _ATOM
        case f.Display(kind, items):
            return _BRACKETS[kind].format(_listed(items) + ("," if kind == "tuple" and len(items) == 1 else "")), _ATOM
        case f.DictDisplay(entries):
            pairs = (f"**{show(e.value, 6)}" if e.key is None else f"{show(e.key)}: {show(e.value)}" for e in entries)
            return "{" + ", ".join(pairs) + "}", _ATOM
        case f.Chain(operators, operands):
            level = PRECEDENCE[operators[0]]
            rest = (f" {op} {show(operand, level + 1)}" for op, operand in zip(operators, operands[1:], strict=True))
            return show(operands[0], level + 1) + "".join(rest), level
        case f.Unary("not", operand):
            return "not " + show(operand, PRECEDENCE["not"]), PRECEDENCE["not"]
        case f.Unary(operator, operand):
            return operator + show(operand, _SIGN), _SIGN
        case f.Slice(bounds):
            return ":".join(show_optional(bound) or "" for bound in (bounds if bounds[2] else bounds[:2])), _ATOM
        case f.Starred(inner):
            return "*" + show(inner, 6), _ATOM
        case f.Formatted():
            return "f" + _quote(_template(node)), _ATOM
        case f.Conditional(test, body, otherwise):
            return f"{show(body, 2)} if {show(test, 2)} else {show(otherwise)}", 1
        case f.Lambda(parameters, body):
            return f"lambda {show_parameters(parameters)}".rstrip() + f": {show(body)}", 1
        case f.Comprehension(kind, element, clauses):
            text = ": ".join(
                map(show, element.items if kind == "dict" and isinstance(element, f.Display) else [element])
            )
            for clause in clauses:
                text += f" for {show(clause.target)} in {show(clause.iterable, 2)}"
                text += "".join(f" if {show(condition, 2)}" for condition in clause.conditions)
            return _BRACKETS[kind].format(text), _ATOM
        case f.Walrus(name, inner):
            return f"({name} := {show(inner)})", _ATOM
        case f.Yield(inner, is_from):
            return f"(yield {'from ' if is_from else ''}{show(inner)})", _ATOM
        case f.Quoted(inner):
            return _show(inner)
