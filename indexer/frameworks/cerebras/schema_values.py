"""The JSON Schema of single values, as lenient as `scalars.py` is."""

from indexer.frameworks.cerebras import scalars
from indexer.lock.records import Shape
from indexer.plumbing.codec import Json

Schema = dict[str, Json]

JSON_TYPES = {
    "none": "null",
    "bool": "boolean",
    "int": "integer",
    "float": "number",
    "str": "string",
    "list": "array",
    "dict": "object",
}
_NUMBER_AS_TEXT = {
    "int": r"^\s*[-+]?[0-9_]+(\.0*)?\s*$",
    "float": r"^([-+0-9_.eE\s]+|[-+_\s]*[iInN][iInNfFaAtTyY_\s]+)$",
}
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}


def _in_any_case(word: str) -> str:
    # The patterns of JSON Schema have no flag for this.
    return "".join(f"[{letter}{letter.upper()}]" for letter in word)


_BOOLEAN_WORDS = "|".join(map(_in_any_case, (*scalars.TRUE_WORDS, *scalars.FALSE_WORDS)))
_BOOLEAN: Schema = {
    "type": ["boolean", "string", "integer"],
    "pattern": f"^({_BOOLEAN_WORDS})$",
    "minimum": 0,
    "maximum": 1,
}


def scalar_schema(shape: Shape) -> Schema:
    """Return the schema of null, a boolean, a number or text, with what pydantic would convert to one."""
    schema: Schema = {"type": JSON_TYPES[shape.kind]}
    if shape.kind == "str":
        schema |= length_rules(shape, "Length")
    if shape.kind in _NUMBER_AS_TEXT:
        schema |= {_BOUNDS[name]: limit for name, limit in shape.bounds.items() if name in _BOUNDS}
    if shape.strict or shape.kind in ("none", "str"):
        return schema
    if shape.kind == "bool":
        return _BOOLEAN
    return schema | {"type": [schema["type"], "string", "boolean"], "pattern": _NUMBER_AS_TEXT[shape.kind]}


def choices_schema(shape: Shape) -> Schema:
    """Return the schema of a `Literal` or an enum."""
    options: list[Schema] = [{"enum": list(shape.values)}]
    numbers = [value for value in shape.values if isinstance(value, int | float)]
    # To Python, though not to JSON, true is 1 and false is 0.
    for number in numbers:
        if isinstance(number, bool):
            options.append({"const": int(number)})
        elif number in (0, 1):
            options.append({"const": bool(number)})
    is_enum = bool(shape.name)
    if is_enum and numbers:
        options.append({"type": "string", "pattern": _NUMBER_AS_TEXT["float"]})
    if is_enum and any(isinstance(number, bool) for number in numbers):
        options.append(_BOOLEAN)
    if len(options) == 1:
        return options[0]
    return {"anyOf": options}


def length_rules(shape: Shape, unit: str) -> Schema:
    """Return the least and the greatest length. `unit` is `Length` for text, and `Items` for a list."""
    rules = {}
    for end in ("min", "max"):
        if f"{end}_length" in shape.bounds:
            rules[f"{end}{unit}"] = shape.bounds[f"{end}_length"]
    return rules
