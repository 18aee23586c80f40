"""Tells under which key a Python string is kept, or with which key it is compared.

In each of these the key is `type`:

    dict(type="Saw")            cfg["type"] = "Saw"         cfg.setdefault("type", "Saw")
    cfg.type == "Saw"           cfg.get("type") in ("Saw", "Drill")
    parser.add_argument("--type", default="Saw", choices=["Saw", "Drill"])
"""

import ast

from indexer.refactor.python import PythonFile, dotted_name


def key_of(file: PythonFile, expression: ast.AST) -> str:
    """Return nothing for what is under no key, such as a positional argument or the value of a plain variable."""
    value = file.outermost_display(expression)
    holder = file.parents[value]
    if isinstance(holder, ast.Compare) and len(holder.comparators) == 1:
        other_side = holder.comparators[0] if value is holder.left else holder.left
        return _key_read_by(other_side)
    return _key_stored_by(file, holder, value)


def _key_stored_by(file: PythonFile, holder: ast.AST, value: ast.AST) -> str:
    match holder:
        case ast.Dict(keys, values) if value in values:
            return next(_text_of(key) for key, other in zip(keys, values, strict=True) if other is value)
        case ast.AnnAssign(ast.Name(field)) if isinstance(file.parents[holder], ast.ClassDef):
            return field
        case ast.Assign([target]) | ast.AnnAssign(target):
            return _key_read_by(target)
        case ast.Call(ast.Attribute(attr="get" | "pop" | "setdefault"), [key, default]) if value is default:
            return _text_of(key)
        case ast.keyword(str(name)) if isinstance(call := file.parents[holder], ast.Call):
            return _key_of_keyword(call, name)
    return ""


def _key_of_keyword(call: ast.Call, keyword: str) -> str:
    """Any other call's keyword is a parameter, which may lead anywhere."""
    function = dotted_name(call.func).rpartition(".")[2]
    if function == "add_argument" and keyword in ("choices", "const", "default"):
        return _destination_of_option(call)
    makes_a_mapping = function.lower().endswith("dict") or function in ("update", "set_defaults")
    return keyword if makes_a_mapping else ""


def _destination_of_option(call: ast.Call) -> str:
    for keyword in call.keywords:
        if keyword.arg == "dest":
            return _text_of(keyword.value)
    flags = [_text_of(argument) for argument in call.args]
    long_flags = [flag for flag in flags if flag.startswith("--")]
    first_flag = next(iter(long_flags + flags), "")
    return first_flag.lstrip("-").replace("-", "_")


def _key_read_by(node: ast.AST) -> str:
    match node:
        case ast.Attribute(attr=key):
            return key
        case ast.Subscript(slice=index) | ast.Call(ast.Attribute(attr="get" | "pop"), [index, *_]):
            return _text_of(index)
    return ""


def _text_of(node: ast.AST | None) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return ""
