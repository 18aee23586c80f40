"""Frees the analyses that have been replaced, at moments when nobody waits.

Python's own collector is off. It would look through the live analysis at any moment, and that takes about as long as
reading the zoo.
"""

import gc
import sys

_GROWTH_AT_LEISURE = 1.2
_PRESSING_GROWTH = 2
"""By what factor the memory in use must have grown since the last collection."""


class Garbage:
    def __init__(self) -> None:
        self._blocks_in_use = 0

    def collect_at_leisure(self) -> None:
        """Look through everything. What is left is frozen, so that a pressing collection can pass it over."""
        if sys.getallocatedblocks() > self._blocks_in_use * _GROWTH_AT_LEISURE:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._blocks_in_use = sys.getallocatedblocks()

    def collect_if_pressing(self) -> None:
        """Keep memory bounded for a user who never pauses."""
        blocks = sys.getallocatedblocks()
        if not self._blocks_in_use:
            self._blocks_in_use = blocks
        elif blocks > self._blocks_in_use * _PRESSING_GROWTH:
            gc.collect()
            self._blocks_in_use = sys.getallocatedblocks()
