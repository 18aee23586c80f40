"""The result of `diff` for two configs, as text, Markdown and JSON."""

import json
from collections.abc import Sequence

import click

from indexer.configs.differences import ValueDifference
from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.errors import count
from indexer.render.markdown import code_span
from indexer.render.terminal import printable

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_COLOURS = {"added": "green", "removed": "red", "changed": None}


def as_text(differences: Sequence[ValueDifference]) -> str:
    lines = [_summary(differences)]
    for difference in differences:
        line = f"  {_SIGNS[difference.change]} {_key(difference)}: {' -> '.join(_values(difference))}"
        lines.append(click.style(printable(line), fg=_COLOURS[difference.change]))
    return "\n".join(lines)


def as_markdown(differences: Sequence[ValueDifference]) -> str:
    lines = [_summary(differences), ""]
    for difference in differences:
        values = " -> ".join(map(code_span, _values(difference)))
        lines.append(f"- {difference.change} {code_span(_key(difference))}: {values}")
    return "\n".join(lines).rstrip()


def as_json(differences: Sequence[ValueDifference]) -> str:
    rows = []
    for difference in differences:
        row: dict[str, Json] = {"change": difference.change, "key": _key(difference), "path": difference.path}
        if difference.old is not ABSENT:
            row["old"] = difference.old
        if difference.new is not ABSENT:
            row["new"] = difference.new
        rows.append(row)
    return json.dumps(rows, indent=2)


def _summary(differences: Sequence[ValueDifference]) -> str:
    return f"{count(len(differences), 'difference')}." if differences else "No differences."


def _key(difference: ValueDifference) -> str:
    """Return the path as `config --key` takes it."""
    return ".".join(map(str, difference.path)) or "(the whole config)"


def _values(difference: ValueDifference) -> list[str]:
    return [repr(value) for value in (difference.old, difference.new) if value is not ABSENT]
