"""A method's name, parameters and return type as one text, which reads as Python would write it."""

from indexer.plumbing.codec import Json

SEPARATOR = ",\n    "
"""Between parameters. No printed expression holds a line break, so the text can be split without parsing it."""
ARROW = ")\n    -> "


def to_text(method: Json) -> str | None:
    """Return the text of a method's row, or None in the rare case that it could not be read back."""
    texts = []
    previous_kind = ""
    for parameter in method.get("parameters", ()):
        kind = parameter.get("kind", "")
        if previous_kind == "positional" and kind != "positional":
            texts.append("/")
        if kind == "keyword" and previous_kind not in ("*", "keyword"):
            texts.append("*")
        text = parameter["name"]
        if "*" in kind:
            text = kind + text
        if "annotation" in parameter:
            text += f": {parameter['annotation']}"
        if " = " in text:  # as in `Literal["a = b"]`, which would be taken for a default
            return None
        if "default" in parameter:
            text += f" = {parameter['default']}"
        texts.append(text)
        previous_kind = kind
    if previous_kind == "positional":
        texts.append("/")

    if "(" in method["name"] or any("\n" in text for text in [*texts, method.get("returns", "")]):
        return None
    ending = ARROW + method["returns"] if "returns" in method else ")"
    return f"{method['name']}({SEPARATOR.join(texts)}{ending}"


def from_text(text: str) -> Json:
    """Return the `name`, `parameters` and `returns` of a method's row."""
    name, _, rest = text.partition("(")
    method: Json = {"name": name}
    listed, arrow, returns = rest.partition(ARROW)
    if arrow:
        method["returns"] = returns
    else:
        listed = listed.removesuffix(")")
    if listed:
        method["parameters"] = _parameters(listed.split(SEPARATOR))
    return method


def _parameters(texts: list[str]) -> list[Json]:
    parameters: list[Json] = []
    kind = "positional" if "/" in texts else ""
    for text in texts:
        if text in ("/", "*"):
            kind = "" if text == "/" else "keyword"
            continue
        declaration, equals, default = text.partition(" = ")
        starred_name, colon, annotation = declaration.partition(": ")
        name = starred_name.lstrip("*")
        stars = starred_name.removesuffix(name)
        parameter = {"name": name}
        if equals:
            parameter["default"] = default
        if colon:
            parameter["annotation"] = annotation
        if stars or kind:
            parameter["kind"] = stars or kind
        if stars:
            kind = "keyword"
        parameters.append(parameter)
    return parameters
