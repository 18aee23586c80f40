"""An effective config as text or JSON, with or without where each value comes from."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from indexer.configs.tree import Imported, Place, Table, Unknown, Value, tables, to_json
from indexer.plumbing.codec import Json
from indexer.plumbing.paths import relative
from indexer.render.terminal import dim, printable

Defaults = Mapping[Place | None, Mapping[str, str]]
"""For the place of each component's table: the source of the defaults that it leaves unsaid."""

_Line = tuple[str, str]
_COMMENT_COLUMN = 48


@dataclass(frozen=True)
class _Writer:
    explains: bool
    defaults: Defaults = field(default_factory=dict)

    def origin(self, table: Table, key: Value) -> str:
        place = table.places.get(key)
        return f"{relative(place.file)}:{place.line}" if place and self.explains else ""

    def unsaid(self, table: Table) -> Iterator[tuple[str, str]]:
        found = self.defaults.get(table.places.get("type", table.place)) or self.defaults.get(table.place, {})
        return ((key, text) for key, text in found.items() if key not in table)

    def python(self, lead: str, value: Value, tail: str, origin: str, indent: str) -> Iterator[_Line]:
        inner = indent + "    "
        if not _is_nested(value):
            yield f"{indent}{lead}{_literal(value)}{tail}", origin
        elif type(value) is Table:
            is_call = all(isinstance(key, str) and key.isidentifier() for key in value)
            yield f"{indent}{lead}{'dict(' if is_call else '{'}", origin
            for key, item in value.items():
                yield from self.python(
                    f"{key}=" if is_call else f"{key!r}: ", item, ",", self.origin(value, key), inner
                )
            yield from ((f"{inner}# {key}={text},", "default") for key, text in self.unsaid(value))
            yield from [(f"{inner}# and keys that are not known", "")] if value.is_open else []
            yield f"{indent}{')' if is_call else '}'}{tail}", ""
        else:
            opening, closing = "[]" if isinstance(value, list) else "()"
            yield f"{indent}{lead}{opening}", origin
            for item in value:
                yield from self.python("", item, ",", "", inner)
            yield f"{indent}{closing}{tail}", ""

    def yaml(self, lead: str, value: Value, origin: str, indent: str) -> Iterator[_Line]:
        inner = indent + "  " if lead else indent
        if not _is_nested(value):
            yield f"{indent}{lead} {flow(value)}" if lead else flow(value), origin
            return
        yield from [(indent + lead, origin)] if lead else []
        if type(value) is Table:
            for key, item in value.items():
                yield from self.yaml(f"{flow(key)}:", item, self.origin(value, key), inner)
            yield from ((f"{inner}# {key}: {text}", "default") for key, text in self.unsaid(value))
        else:
            for item in value:
                yield from self.yaml("-", item, "", inner)


def _is_nested(value: Value) -> bool:
    return any(table or table.is_open for table in tables(value))


def _literal(value: Value) -> str:
    if isinstance(value, list | tuple):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return str(to_json(value)) if isinstance(value, Unknown | Imported) else repr(value)


def flow(value: Value) -> str:
    import yaml

    text = yaml.safe_dump([to_json(value)], default_flow_style=True, allow_unicode=True, width=2**30).strip()[1:-1]
    return json.dumps(to_json(value)) if "\n" in text else text


def as_text(path: str, values: Value, defaults: Defaults | None) -> list[str]:
    """In Python for a Python config, and else in YAML. With `defaults`, each value is explained."""
    writer = _Writer(defaults is not None, defaults or {})
    lines: list[_Line] = []
    if path.endswith(".py"):
        for key, value in values.items():
            lines += writer.python(f"{key} = ", value, "", writer.origin(values, key), "")
        lines += [("# and variables that are not known", "")] if values.is_open else []
    else:
        lines += writer.yaml("", values, "", "")
    return [
        f"{printable(code):{_COMMENT_COLUMN}}  {dim('# ' + printable(comment))}" if comment else printable(code)
        for code, comment in lines
    ]


def as_json(values: Value, defaults: Defaults | None) -> Json:
    if defaults is None:
        return to_json(values)
    origins: list[Json] = []
    unsaid: list[Json] = []

    def visit(value: Value, path: list[Json]) -> None:
        if type(value) is Table:
            for key, item in value.items():
                if place := value.places.get(key):
                    origins.append({"path": [*path, to_json(key)], "file": relative(place.file), "line": place.line})
                visit(item, [*path, to_json(key)])
            unsaid.extend({"path": [*path, key], "source": text} for key, text in _Writer(True, defaults).unsaid(value))
        elif isinstance(value, list | tuple):
            for number, item in enumerate(value):
                visit(item, [*path, number])

    visit(values, [])
    return {"config": to_json(values), "origins": origins, "defaults": unsaid}
