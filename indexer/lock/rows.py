"""What the reader of each format gives: *rows*, which are records as JSON, not yet decoded."""

from indexer.plumbing.codec import Json

Rows = dict[str, list[Json]]
"""The rows of each type of record."""

PENDING = "pending"
"""The key of a function that returns the rest of a row. So far such a row has only its `target`."""

_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")


class BrokenLineError(Exception):
    """A lockfile is damaged. The text says how."""

    @classmethod
    def at(cls, number: int, line: str) -> "BrokenLineError":
        fault = "is a merge conflict marker" if line.startswith(_CONFLICT_MARKERS) else "is not a record"
        return cls(f"line {number} {fault}")


def completed(row: Json) -> Json:
    """Return a whole row. Raises BrokenLineError if the lines of its record are broken."""
    if not callable(row.get(PENDING)):
        return row
    try:
        return row[PENDING]() | {key: value for key, value in row.items() if key != PENDING}
    except (ValueError, TypeError, RecursionError):
        raise BrokenLineError(f"the line of {row.get('target')} is not a record") from None
