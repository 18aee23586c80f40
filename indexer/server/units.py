"""The units in which an editor counts the columns of a line."""

ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
"""For each of the protocol's encodings: Python's codec, and the bytes of one unit."""


class ColumnUnits:
    def __init__(self, encoding: str) -> None:
        self._codec, self._unit_bytes = ENCODINGS[encoding]

    def count(self, text: str) -> int:
        return len(text.encode(self._codec, "replace")) // self._unit_bytes

    def prefix(self, line: str, units: int) -> str:
        """Return the part of a line before a column. A column inside a character means the start of that."""
        return line.encode(self._codec, "replace")[: units * self._unit_bytes].decode(self._codec, "ignore")
