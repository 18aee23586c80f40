"""A new config as Python, YAML, TOML or JSON. A key that is left at its default is written as a comment."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence

import yaml

from indexer.plumbing.codec import ABSENT, Json
from indexer.query.starters import StarterKey
from indexer.render.configs import flow
from indexer.render.terminal import printable

_WIDTH = 100


def as_text(keys: Sequence[StarterKey], suffix: str, heading: str = "") -> list[str]:
    """Return the lines of a config in the format that has this suffix."""
    if suffix == ".json":  # which has no comments
        return json.dumps(_written_values(keys), indent=2).splitlines()
    writer = {".py": _python, ".toml": _toml}.get(suffix, _yaml)
    lines = [f"# {heading}"] if heading else []
    lines += writer(keys, "")
    return [printable(line) for line in lines]


def _written_values(keys: Sequence[StarterKey]) -> Json:
    values = {}
    for key in keys:
        if key.keys is not None:
            values[key.name] = _written_values(key.keys)
        elif key.is_written:
            values[key.name] = None if key.value is ABSENT else key.value
    return values


def _entry(key: StarterKey, text: str, indent: str) -> Iterator[str]:
    """Yield the line that sets a key, under the first paragraph of its doc, and with its type beside it."""
    summary = " ".join(key.doc.strip().split("\n\n")[0].split())
    yield from textwrap.wrap(summary, _WIDTH, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## ")
    line = indent + (text if key.is_written else f"# {text}").rstrip()
    notes = []
    if key.is_written and key.value is ABSENT:
        notes.append("required")
    if key.type:
        notes.append(" ".join(key.type.split()))
    yield f"{line}  # {': '.join(notes)}" if notes else line


def _python(keys: Sequence[StarterKey], indent: str) -> Iterator[str]:
    """Yield assignments at the top, and keywords of `dict(...)` below it."""
    equals, comma = ("=", ",") if indent else (" = ", "")
    for key in keys:
        if key.keys is None:
            value = "..." if key.value is ABSENT else repr(key.value)
            source = " ".join(key.source.split())
            yield from _entry(key, f"{key.name}{equals}{source or value}{comma}", indent)
        else:
            opening, closing = ("[dict(", ")]") if key.is_list else ("dict(", ")")
            yield f"{indent}{key.name}{equals}{opening}"
            yield from _python(key.keys, indent + "    ")
            yield f"{indent}{closing}{comma}"


def _yaml(keys: Sequence[StarterKey], indent: str) -> Iterator[str]:
    for key in keys:
        name = flow(key.name)
        if key.keys is not None:
            is_empty = not any(inner.is_written for inner in key.keys)
            yield f"{indent}{name}: {{}}" if is_empty else f"{indent}{name}:"
            yield from _yaml(key.keys, indent + "  ")
        elif key.is_written and _holds_mapping(key.value):
            yield from _entry(key, f"{name}:", indent)
            block = yaml.safe_dump(key.value, sort_keys=False, allow_unicode=True, width=_WIDTH)
            yield from textwrap.indent(block, indent + "  ").splitlines()
        else:
            value = "" if key.value is ABSENT else flow(key.value)
            yield from _entry(key, f"{name}: {value}", indent)


def _holds_mapping(value: Json) -> bool:
    if isinstance(value, list):
        return any(map(_holds_mapping, value))
    return isinstance(value, dict) and bool(value)


def _toml(keys: Sequence[StarterKey], table: str) -> Iterator[str]:
    """Yield a table's own keys, and then the tables in it. `table` is its dotted name, with a final dot."""
    for key in sorted(keys, key=lambda key: key.keys is not None):
        name = key.name if re.fullmatch(r"[\w-]+", key.name, re.ASCII) else json.dumps(key.name)
        if key.keys is not None:
            yield f"[{table}{name}]"
            yield from _toml(key.keys, f"{table}{name}.")
        else:
            # TOML has no null, and writes a mapping otherwise than JSON does.
            is_like_json = key.value is not ABSENT and not isinstance(key.value, dict | None)
            value = json.dumps(key.value if is_like_json else "", ensure_ascii=False)
            yield from _entry(key, f"{name} = {value}", "")
