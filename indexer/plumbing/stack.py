"""Makes room on Python's stack for code that recurses deeply, as the interpreter does."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

_Result = TypeVar("_Result")
_RECURSION_LIMIT = 12_000
"""Enough for the longest chain of imports that the interpreter follows, with the deepest calls at its end."""
_WORDS_CLAIMED = 2**17
"""A megabyte. CPython rounds the block up to two, and the second holds some thousand frames."""


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Raise Python's recursion limit for a while. Each import in a chain takes many frames of the interpreter."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def in_one_block(action: Callable[[], _Result]) -> _Result:
    """Return the result of an action, whose frames lie in one block of memory.

    CPython gets a block of 16 KiB from the system whenever the stack outgrows the last, and gives it back as soon as
    that is left. A loop that calls across such an edge pays for both each time, which was a tenth of some runs.
    This function claims so large a frame that the block made for it has room for all the calls below.
    """
    return action()


in_one_block.__code__ = in_one_block.__code__.replace(co_stacksize=_WORDS_CLAIMED)
