"""Signatures and bounds as text."""

from collections.abc import Sequence

from indexer.lock.records import Method, ParameterRecord
from indexer.plumbing.codec import Json

_BOUNDS = {
    "gt": ">",
    "ge": ">=",
    "lt": "<",
    "le": "<=",
    "multiple_of": "multiple of",
    "min_length": "length >=",
    "max_length": "length <=",
}


def bounds_text(bounds: dict[str, Json]) -> str:
    """Return bounds as in `> 0, <= 8`."""
    return ", ".join(f"{_BOUNDS.get(name, name)} {limit}" for name, limit in bounds.items())


def signature(method: Method) -> str:
    """Return a signature as Python would write it, without the function's name."""
    text = f"({', '.join(parameter_texts(method.parameters))})"
    if method.returns:
        text += f" -> {method.returns}"
    return text


def parameter_texts(parameters: Sequence[ParameterRecord]) -> list[str]:
    """Return each parameter as Python would write it, with `/` and `*` where they belong."""
    texts = []
    previous_kind = ""
    for parameter in parameters:
        if previous_kind == "positional" and parameter.kind != "positional":
            texts.append("/")
        if parameter.kind == "keyword" and previous_kind not in ("*", "keyword"):
            texts.append("*")
        texts.append(_parameter_text(parameter))
        previous_kind = parameter.kind
    if previous_kind == "positional":
        texts.append("/")
    return texts


def _parameter_text(parameter: ParameterRecord) -> str:
    text = starred(parameter)
    equals = "="
    if parameter.annotation:
        text += f": {parameter.annotation}"
        equals = " = "
    if parameter.default is not None:
        text += equals + parameter.default
    return text


def starred(parameter: ParameterRecord) -> str:
    """Return a parameter's name, with the stars of `*args` or `**kwargs`."""
    if "*" in parameter.kind:
        return parameter.kind + parameter.name
    return parameter.name
