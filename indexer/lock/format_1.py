"""Reads format 1 of the lockfile: JSON Lines, with a header and then one record on each line, in any order."""

import json
import re
from functools import partial

from indexer.lock.rows import PENDING, BrokenLineError, Rows
from indexer.plumbing.codec import Json

_DEFINITION = re.compile(r'{"record":"(class|function)","target":"([^"\\]*)","')


def read_rows(text: str) -> Rows:
    """Return the rows of a lockfile's text. Raises BrokenLineError if it is damaged."""
    rows: Rows = {}
    lines = text.split("\n")
    for line in dict.fromkeys(lines):
        definition = _DEFINITION.match(line)
        if definition and line.endswith("}"):  # definitions are most of the file, and a question needs few of them
            record_type, target = definition.groups()
            rows.setdefault(record_type, []).append({"target": target, PENDING: partial(json.loads, line)})
        elif line.strip():
            row = _parse(line)
            if not isinstance(row, dict) or not isinstance(row.get("record"), str):
                raise BrokenLineError.at(lines.index(line) + 1, line)
            rows.setdefault(row["record"], []).append(row)
    _refuse_if_cut(rows)
    return rows


def _parse(line: str) -> Json:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _refuse_if_cut(rows: Rows) -> None:
    """The records were sorted by type, so a file that lost its last lines lacks those of the last type."""
    if "build" not in rows:  # which comes first, so only a cut after the header takes it
        if len(rows) == 1:
            raise BrokenLineError("it holds only a header")
        return
    registries = {str(row.get("name")) for row in rows.get("registry", [])}
    for row in rows.get("registration", []):
        if not row.get("upstream") and str(row.get("registry")) not in registries:
            raise BrokenLineError(f"the registry {row.get('registry')} has no record, so lines are missing")
    if not any(_last_type(build) in rows for build in rows["build"]):
        raise BrokenLineError("its last lines are missing")


def _last_type(build: Json) -> str:
    if build.get("last"):
        return str(build["last"])
    # What was built only for its includes may hold no registration.
    return "build" if build.get("includes") else "registry"
