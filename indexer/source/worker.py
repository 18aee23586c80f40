"""The process that parses. It reads batches of jobs from its input, and ends when that closes."""

import contextlib
import functools
import gc
import importlib.util
import os
import signal
import struct
import sys
from typing import IO

SECONDS_PER_FILE = 15
"""Of CPU time, so that a busy machine or a suspended process changes no answer."""
MEMORY_LIMIT = 1536 * 2**20
JOB = struct.Struct("!I??")
"""What precedes the source in a job: the view, whether positions are wanted, and whether it is cut already."""

_LENGTH = struct.Struct("!I")
_TRIED_WITHOUT_CHECKS = ("1.10.",)
"""The versions of LibCST that gave the same facts with the checks of their nodes switched off."""


def send(stream: IO[bytes], *messages: bytes) -> None:
    stream.write(b"".join(_LENGTH.pack(len(message)) + message for message in messages))
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """The next message. Raises EOFError if the other side is gone."""
    header = stream.read(_LENGTH.size)
    if len(header) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        if len(message := stream.read(length)) == length:
            return message
    raise EOFError


def serve() -> None:
    gc.disable()
    import indexer.source.sketching  # noqa: F401

    if importlib.util.find_spec("libcst") is None:
        return
    _limit_resources()
    sys.setrecursionlimit(10_000)
    gc.freeze()
    with contextlib.suppress(EOFError, BrokenPipeError):
        send(sys.stdout.buffer, b"ready")
        while True:
            # A batch is taken in whole before any answer goes out, so neither side can block the other.
            for job in list(iter(lambda: receive(sys.stdin.buffer), b"")):
                _limit_cpu_time(SECONDS_PER_FILE)
                result = _work(job)
                _limit_cpu_time(0)
                send(sys.stdout.buffer, result)
                gc.collect(0)  # once a file, when little but garbage is left of what it made
            _load_libcst()
    os._exit(0)


@functools.cache
def _load_libcst() -> None:
    """That takes a while, and a sketch of the edited file may be all that is asked, so it waits for the first batch."""
    import libcst

    import indexer.source.parse  # noqa: F401

    # Each node checks itself as it is made, for the sake of code that builds trees. That is a quarter of a parse.
    if libcst.LIBCST_VERSION.startswith(_TRIED_WITHOUT_CHECKS):
        libcst.CSTNode.__post_init__ = lambda self: None  # type: ignore[method-assign]
    gc.freeze()


def _work(job: bytes) -> bytes:
    from indexer.source import sketching, wire
    from indexer.source.sketch import SKETCH

    view, positions, is_cut = JOB.unpack_from(job)
    data = job[JOB.size :]
    if view == SKETCH:
        return wire.dumps(sketching.of_file(data))
    _load_libcst()
    from indexer.source import parse

    return wire.dumps(parse.answer_cut(data, view) if is_cut else parse.answer(data, view, positions=positions))


def _limit_cpu_time(seconds: float) -> None:
    """Zero lifts the limit. The signal is not handled, so it ends the process even inside native code."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _limit_resources() -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
