"""Stores once any text that occurs twice in a lockfile, and refers to it by a short digest, as in `$Qx7b`.

Docstrings repeat each other a great deal: a zoo describes `init_cfg` in the same words a few hundred times. A reference
is named by its content alone, so two branches agree on it, and adding a record never takes a shared text away.

The lines come with *marks*, control characters that JSON never holds. They say where a line may be cut into pieces.
"""

import string
import zlib
from collections.abc import Iterable, Sequence

KEEP = "\0"
"""Marks a piece that a reviewer must see, such as a name. Neither it nor what holds it is replaced."""
PART, SENTENCE, LABEL, ROW = CUTS = ("\2", "\3", "\4", "\5")
"""The marks for cutting, from the largest pieces to the smallest."""

_DIGITS = string.digits + string.ascii_letters
_SHORTEST_SHARED = 12
"""A shorter piece would save a few bytes, and cost a reviewer a look-up."""
_DIGEST_LENGTH = 4
_REFERENCE_BYTES = len("$") + _DIGEST_LENGTH
_DEFINITION_BYTES = _REFERENCE_BYTES + len("||\n")
"""What the line `$Qx7b|text|` takes besides its text."""


def digest(text: str, length: int) -> str:
    """Return some letters and digits that depend only on a text."""
    number = zlib.crc32(text.encode())
    digits = ""
    for _ in range(length):
        number, digit = divmod(number, len(_DIGITS))
        digits += _DIGITS[digit]
    return digits


def without_marks(text: str) -> str:
    for mark in (KEEP, *CUTS):
        text = text.replace(mark, "")
    return text


def share(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the lines with references and without marks, and the lines that define the references."""
    pieces = _Pieces()
    for line in lines:
        pieces.count(line)
    pieces.choose_references()
    definitions = [f"{reference}|{pieces.spell_out(piece)}|" for piece, reference in pieces.references.items()]
    return _all_without_marks(map(pieces.spell, lines)), sorted(_all_without_marks(definitions))


def _all_without_marks(lines: Iterable[str]) -> list[str]:
    """Return many lines without their marks. No line holds a line break, so they can be done as one text."""
    return without_marks("".join([f"{line}\n" for line in lines])).split("\n")[:-1]


def _pays(piece: str, count: int) -> bool:
    """Tell whether a piece may be shared, and the file is shorter for it."""
    if KEEP in piece or len(piece) < _SHORTEST_SHARED:
        return False
    return count * len(piece) > count * _REFERENCE_BYTES + _DEFINITION_BYTES + len(piece)


class _Pieces:
    """The pieces of all lines, at every size."""

    def __init__(self) -> None:
        self.references: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        self._parts: dict[str, list[str]] = {}

    def count(self, piece: str) -> None:
        """Count a piece and its parts. Those of a repeated piece count once, since it will be written once."""
        count = self._counts[piece] = self._counts.get(piece, 0) + 1
        if count > 1 and KEEP not in piece:
            return
        for cut in CUTS:
            if cut in piece:
                parts = self._parts[piece] = piece.split(cut)
                for part in parts:
                    if len(part) >= _SHORTEST_SHARED:
                        self.count(part)
                return

    def choose_references(self) -> None:
        """Name the repeated pieces. Of two whose digests collide, one stays written out."""
        repeated = [piece for piece, count in self._counts.items() if count > 1 and _pays(piece, count)]
        by_digest = {digest(piece, _DIGEST_LENGTH): piece for piece in sorted(repeated)}
        self.references = {piece: f"${name}" for name, piece in by_digest.items()}

    def spell(self, piece: str) -> str:
        return self.references.get(piece) or self.spell_out(piece)

    def spell_out(self, piece: str) -> str:
        if piece not in self._parts:
            return piece
        spelt = []
        for part in self._parts[piece]:
            spelt.append(self.references.get(part) or (self.spell_out(part) if part in self._parts else part))
        return "".join(spelt)
