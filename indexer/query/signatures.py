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
    return ", ".join(f"{_BOUNDS.get(name, name)} {limit}" for name, limit in bounds.items())


def signature(method: Method) -> str:
    return f"({', '.join(parameter_texts(method.parameters))})" + (f" -> {method.returns}" if method.returns else "")


def parameter_texts(parameters: Sequence[ParameterRecord]) -> list[str]:
    texts, previous = [], ""
    for parameter in parameters:
        if previous == "positional" != parameter.kind:
            texts.append("/")
        if parameter.kind == "keyword" and previous not in ("*", "keyword"):
            texts.append("*")
        text = starred(parameter) + (f": {parameter.annotation}" if parameter.annotation else "")
        equals = " = " if parameter.annotation else "="
        texts.append(text if parameter.default is None else text + equals + parameter.default)
        previous = parameter.kind
    return [*texts, "/"] if previous == "positional" else texts


def starred(parameter: ParameterRecord) -> str:
    return parameter.kind + parameter.name if "*" in parameter.kind else parameter.name
