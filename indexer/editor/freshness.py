"""How well an analysis fits the code as it is now."""

from enum import IntEnum


class Freshness(IntEnum):
    """From best to worst. An analysis only ever gets worse, until another takes its place."""

    EXACT = 0
    PATCHED = 1
    """Functions were replaced that no other file's check had looked at. It is read again when the user saves."""
    PATCHED_FAR = 2
    """Other files' checks had. It answers for the open files, and the next reading for the rest."""
    OUTDATED = 3
    """None of its findings can be trusted."""
