"""A new config as Python, YAML, TOML or JSON. A key that has a default is written as a comment."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence

from indexer.plumbing.codec import ABSENT, Json
from indexer.query.starters import StarterKey
from indexer.render.configs import flow
from indexer.render.terminal import printable

_WIDTH = 100


def as_text(keys: Sequence[StarterKey], suffix: str) -> list[str]:
    if suffix == ".json":
        return json.dumps(_required(keys), indent=2).splitlines()
    writer = {".py": _python, ".toml": _toml}.get(suffix, _yaml)
    return [printable(line) for line in writer(keys, "")]


def _required(keys: Sequence[StarterKey]) -> Json:
    values = ((it.name, it.value if it.keys is None else _required(it.keys)) for it in keys if it.is_required)
    return {name: None if value is ABSENT else value for name, value in values}


def _entry(key: StarterKey, text: str, indent: str) -> Iterator[str]:
    summary = " ".join(key.doc.strip().split("\n\n")[0].split())
    yield from textwrap.wrap(summary, _WIDTH, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## ")
    notes = ["required" * (key.is_required and key.value is ABSENT), " ".join(key.type.split())]
    note = f"  # {': '.join(filter(None, notes))}" if any(notes) else ""
    yield f"{indent}{'' if key.is_required else '# '}{text}".rstrip() + note


def _python(keys: Sequence[StarterKey], indent: str) -> Iterator[str]:
    sign, end = ("=", ",") if indent else (" = ", "")
    for key in keys:
        if key.keys is None:
            value = " ".join(key.source.split()) or ("..." if key.value is ABSENT else repr(key.value))
            yield from _entry(key, f"{key.name}{sign}{value}{end}", indent)
        else:
            yield from (f"{indent}{key.name}{sign}dict(", *_python(key.keys, indent + "    "), f"{indent}){end}")


def _yaml(keys: Sequence[StarterKey], indent: str) -> Iterator[str]:
    for key in keys:
        if key.keys is None:
            yield from _entry(key, f"{flow(key.name)}: {'' if key.value is ABSENT else flow(key.value)}", indent)
        else:
            is_empty = not any(it.is_required for it in key.keys)
            yield f"{indent}{flow(key.name)}:{' {}' * is_empty}"
            yield from _yaml(key.keys, indent + "  ")


def _toml(keys: Sequence[StarterKey], table: str) -> Iterator[str]:
    for key in sorted(keys, key=lambda it: it.keys is not None):
        name = key.name if re.fullmatch(r"[\w-]+", key.name, re.ASCII) else json.dumps(key.name)
        if key.keys is not None:
            yield from (f"[{table}{name}]", *_toml(key.keys, f"{table}{name}."))
        else:  # it has no null
            is_plain = key.value is not ABSENT and not isinstance(key.value, dict | None)
            yield from _entry(key, f"{name} = {json.dumps(key.value if is_plain else '', ensure_ascii=False)}", "")
