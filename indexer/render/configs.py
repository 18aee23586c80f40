"""An effective config, or one part of it, as text or JSON. It can be explained: where each value comes from."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from indexer.configs.tree import (
    ConfigTable,
    ConfigValue,
    Imported,
    Place,
    Text,
    UnknownValue,
    children,
    tables,
    to_json,
)
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.render.terminal import dim, printable

Defaults = Mapping[Location, Mapping[str, str]]
"""The source of the defaults that each mapping leaves unsaid, by where it starts or names its class."""

_COMMENT_COLUMN = 48


class _ConfigLine(NamedTuple):
    code: str
    comment: str = ""


@dataclass(frozen=True)
class ShownConfig:
    """What is to be printed."""

    value: ConfigValue
    defaults: Defaults | None = None
    """If they are given, each value is explained."""
    place: Place | None = None
    """For a part of a config, where its key is written."""

    def origin(self, place: Place | None) -> str:
        if place is None or self.defaults is None:
            return ""
        return f"{relative(place.file)}:{place.line}"

    def unsaid(self, table: ConfigTable) -> dict[str, str]:
        """Return the defaults that one mapping leaves unsaid."""
        texts = [value.place for value in table.values() if isinstance(value, Text)]
        for place in filter(None, [table.places.get("type"), *texts, table.place]):
            if self.defaults and place.location() in self.defaults:
                return {key: source for key, source in self.defaults[place.location()].items() if key not in table}
        return {}


def as_python(config: ShownConfig, *, is_whole: bool) -> list[str]:
    """Return the lines of a Python config, or those of one expression for a part of it."""
    if not is_whole or not isinstance(config.value, ConfigTable):
        return _aligned(_python_lines(config, config.value, config.place))
    lines: list[_ConfigLine] = []
    for key, value in config.value.items():
        lines += _python_lines(config, value, config.value.places.get(key), lead=f"{key} = ")
    if config.value.is_open:
        lines.append(_ConfigLine("# and variables that are not known"))
    return _aligned(lines)


def as_yaml(config: ShownConfig) -> list[str]:
    return _aligned(_yaml_lines(config, config.value, config.place))


def as_json(config: ShownConfig) -> Json:
    """Return the values. Explained, they stand under `config`, beside `origins` and `defaults` with paths into them."""
    if config.defaults is None:
        return to_json(config.value)
    origins: list[Json] = []
    defaults: list[Json] = []
    for path, value, place in _parts([], config.value, config.place):
        if place:
            origins.append({"path": path, "file": relative(place.file), "line": place.line})
        if type(value) is ConfigTable:
            defaults += ({"path": [*path, key], "source": source} for key, source in config.unsaid(value).items())
    return {"config": to_json(config.value), "origins": origins, "defaults": defaults}


def flow(value: ConfigValue) -> str:
    """Return a value as one line of YAML."""
    import yaml

    # Inside a list, since PyYAML ends a document that is a lone scalar with `...`.
    text = yaml.safe_dump([to_json(value)], default_flow_style=True, allow_unicode=True, width=2**30).strip()[1:-1]
    return json.dumps(to_json(value)) if "\n" in text else text


def _parts(
    path: list[Json], value: ConfigValue, place: Place | None
) -> Iterator[tuple[list[Json], ConfigValue, Place | None]]:
    """Yield a value and all that lie in it, each with the keys that lead to it and the place of the last key."""
    yield path, value, place
    if type(value) is ConfigTable:
        for key, item in value.items():
            yield from _parts([*path, to_json(key)], item, value.places.get(key))
    elif isinstance(value, list | tuple):
        for position, item in enumerate(value):
            yield from _parts([*path, position], item, None)


def _python_lines(
    config: ShownConfig, value: ConfigValue, place: Place | None, lead: str = "", tail: str = ""
) -> list[_ConfigLine]:
    """Return a value as Python. `lead` and `tail` are what stands before and after it."""
    if not _is_nested(value):
        return [_ConfigLine(f"{lead}{_literal(value)}{tail}", config.origin(place))]
    inner: list[_ConfigLine] = []
    if type(value) is ConfigTable:
        is_call = all(isinstance(key, str) and key.isidentifier() for key in value)
        opening, closing = ("dict(", ")") if is_call else ("{", "}")
        for key, item in value.items():
            inner += _python_lines(config, item, value.places.get(key), f"{key}=" if is_call else f"{key!r}: ", ",")
        inner += (_ConfigLine(f"# {key}={source},", "default") for key, source in config.unsaid(value).items())
        if value.is_open:
            inner.append(_ConfigLine("# and keys that are not known"))
    else:
        opening, closing = ("[", "]") if isinstance(value, list) else ("(", ")")
        for item in children(value):
            inner += _python_lines(config, item, None, tail=",")
    return [_ConfigLine(lead + opening, config.origin(place)), *_indented(inner, "    "), _ConfigLine(closing + tail)]


def _yaml_lines(config: ShownConfig, value: ConfigValue, place: Place | None, lead: str = "") -> list[_ConfigLine]:
    """Return a value as YAML. `lead` is its key with the colon, or the dash of an item."""
    inner: list[_ConfigLine] = []
    if type(value) is ConfigTable:
        for key, item in value.items():
            inner += _yaml_lines(config, item, value.places.get(key), f"{flow(key)}:")
    elif _is_nested(value):
        for item in children(value):
            inner += _yaml_lines(config, item, None, "-")
    unsaid = config.unsaid(value) if type(value) is ConfigTable else {}
    defaults = [_ConfigLine(f"# {key}: {source}", "default") for key, source in unsaid.items()]
    if not inner:
        line = _ConfigLine(f"{lead} {flow(value)}".lstrip(), config.origin(place))
        return [line, *_indented(defaults, "  ")]
    if not lead:
        return inner + defaults
    return [_ConfigLine(lead, config.origin(place)), *_indented(inner + defaults, "  ")]


def _is_nested(value: ConfigValue) -> bool:
    """Tell whether a value takes several lines: it has a mapping with keys in it."""
    return any(table or table.is_open for table in tables(value))


def _literal(value: ConfigValue) -> str:
    if isinstance(value, UnknownValue | Imported):
        return str(to_json(value))
    if not isinstance(value, list | tuple):
        return repr(value)
    items = ", ".join(map(_literal, value))
    if isinstance(value, list):
        return f"[{items}]"
    return f"({items},)" if len(value) == 1 else f"({items})"


def _indented(lines: list[_ConfigLine], indent: str) -> list[_ConfigLine]:
    return [_ConfigLine(indent + code, comment) for code, comment in lines]


def _aligned(lines: list[_ConfigLine]) -> list[str]:
    """Return the lines as text, with their comments in one column."""
    texts = []
    for code, comment in lines:
        if comment:
            texts.append(f"{printable(code):{_COMMENT_COLUMN}}  {dim('# ' + printable(comment))}")
        else:
            texts.append(printable(code))
    return texts
