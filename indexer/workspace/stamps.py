"""Tells that files are as they were without reading them, as git does: by what the file system says of each.

A stamp can only spare a reading. Where it differs, or cannot be trusted, the bytes decide.
"""

import os
import time
from collections.abc import Iterable

_SECOND = 10**9
_TICK = _SECOND // 20
"""Two changes within one tick of a file system's clock may leave the same time. No clock with fractions is coarser."""
_COARSE_TICK = 3 * _SECOND
"""The same for a file system that keeps only whole seconds."""


def now() -> int:
    return time.time_ns()


def stamp_of(paths: Iterable[str], *, settled_by: int) -> bytes | None:
    """Return what differs after any change to some files or directories, which may be absent.

    None says that one of them had not been left alone for a tick by the time `settled_by`, so that what was read of it
    since may not be what the stamp stands for.
    """
    if os.name == "nt":  # which has no time of last change that a program cannot set back
        return None
    rows: list[tuple[int, ...]] = []
    for path in paths:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            rows.append(())
            continue
        changed = status.st_ctime_ns
        if changed > settled_by - (_TICK if changed % _SECOND else _COARSE_TICK):
            return None
        rows.append((changed, status.st_mtime_ns, status.st_size, status.st_ino))
    return repr(rows).encode()
