"""The result of `diff` as an upgrade note, in text or Markdown, and as JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from indexer.plumbing.errors import count
from indexer.query.diff import IndexChange
from indexer.render.terminal import bold, printable, wrapped

_Quote = Callable[[str], str]


def as_json(changes: Sequence[IndexChange]) -> str:
    rows = [{key: value for key, value in vars(change).items() if value is not None} for change in changes]
    return json.dumps(rows, indent=2)


def summary(changes: Sequence[IndexChange]) -> str:
    breaking = sum(change.breaking for change in changes)
    return (
        f"{count(len(changes), 'change')}, of which {breaking} can break existing YAML." if changes else "No changes."
    )


def as_text(changes: Sequence[IndexChange]) -> str:
    lines = [summary(changes)]
    for title, groups in _parts(changes, str):
        lines += ["", bold(title)]
        for heading, items in groups.items():
            lines += wrapped(heading, 2, 4) + [line for item in items for line in wrapped(f"- {item}", 4, 2)]
    return "\n".join(lines)


def as_markdown(changes: Sequence[IndexChange]) -> str:
    lines = [summary(changes)]
    for title, groups in _parts(changes, _code):
        lines += ["", f"### {title}", ""]
        for heading, items in groups.items():
            lines += [f"- {heading}", *(f"  - {item}" for item in items)]
    return "\n".join(lines)


def _code(text: str) -> str:
    """A code span, in which nothing is markup."""
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _parts(changes: Sequence[IndexChange], quote: _Quote) -> Iterator[tuple[str, dict[str, list[str]]]]:
    defaults = [it for it in changes if it.change == "changed" and it.detail.startswith("default ")]
    rest = [
        it for it in changes if not it.breaking and not (it.change == "changed" and it.detail.startswith("default "))
    ]
    parts = {
        "Breaks existing YAML": [it for it in changes if it.breaking],
        "Changed defaults": defaults,
        "Other changes to registrations": [it for it in rest if it.field is None],
        "Other changes to fields": [it for it in rest if it.field is not None],
    }
    yield from ((title, _grouped(part, quote)) for title, part in parts.items() if part)


def _grouped(changes: list[IndexChange], quote: _Quote) -> dict[str, list[str]]:
    """A change in a shared base reaches many registrations. It is told once, under all of their names."""
    whole: dict[str, list[str]] = defaultdict(list)
    subjects: dict[tuple[str, str, str | None, str], list[str]] = defaultdict(list)
    for it in changes:
        if it.old_name is not None:
            whole[f"{quote(it.kind)} renamed"].append(f"{quote(it.old_name)} -> {quote(it.name)}")
        elif it.field is None and it.change != "changed":
            whole[f"{quote(it.kind)} {it.change}"].append(
                quote(it.name) + " (its class is missing)" * it.detail.endswith("missing)")
            )
        else:
            subjects[it.kind, it.change, it.field, it.detail].append(it.name)
    groups = {heading: [", ".join(names)] for heading, names in whole.items()}
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (kind, change, field, detail), names in sorted(
        subjects.items(), key=lambda pair: (pair[0][0] != "model", pair[0][0], -len(pair[1]), pair[1])
    ):
        heading = f"{quote(kind)} {', '.join(map(quote, names))}"
        if field is None:
            groups.setdefault(heading, []).append(quote(detail))
        else:
            groups.setdefault(heading, [])
            detail = "" if change == "added" and detail != "required" else detail
            alike[heading, change, detail].append(quote(field))
    for (heading, change, detail), fields in alike.items():
        listed = ", ".join(fields)
        note = f" ({quote(detail)})" if detail else ""
        groups[heading].append(f"{listed}: {quote(detail)}" if change == "changed" else f"{change} {listed}{note}")
    return groups
