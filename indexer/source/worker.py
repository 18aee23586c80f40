"""The process that parses. It reads batches of jobs from its input, and ends when that closes.

Each job is followed by the address in the cache at which to keep its answer, which spares the main process.

The main process imports this module too, for the format of messages, so the parsers are imported late.
"""

import contextlib
import functools
import gc
import importlib.util
import os
import signal
import struct
import sys
from typing import IO

from indexer.plumbing import shelves

SECONDS_PER_FILE = 15
"""Of CPU time, so that a busy machine or a suspended process changes no answer."""
MEMORY_LIMIT = 1536 * 2**20
JOB = struct.Struct("!I??")
"""What precedes the source in a job: the view, whether positions are wanted, and whether it is an excerpt."""
END_OF_BATCH = b""

_LENGTH = struct.Struct("!I")
_RECURSION_LIMIT = 10_000
"""Python takes a sum of some hundred terms, whose tree is as deep."""


def send(stream: IO[bytes], *messages: bytes) -> None:
    stream.write(b"".join(_LENGTH.pack(len(message)) + message for message in messages))
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Return the next message. Raises EOFError if the other side is gone."""
    (length,) = _LENGTH.unpack(_read_exactly(stream, _LENGTH.size))
    return _read_exactly(stream, length)


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) != size:
        raise EOFError
    return data


def serve() -> None:
    """Say "ready", and then answer each job in turn. Without LibCST, end at once."""
    gc.disable()
    if importlib.util.find_spec("libcst") is None:
        return
    _limit_resources()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.freeze()
    with contextlib.suppress(EOFError, BrokenPipeError):
        send(sys.stdout.buffer, b"ready")
        while True:
            _serve_batch()
    os._exit(0)


def _serve_batch() -> None:
    # A batch is taken in whole before any answer goes out, so that neither side can block the other.
    jobs = []
    while (job := receive(sys.stdin.buffer)) != END_OF_BATCH:
        jobs.append((job, receive(sys.stdin.buffer)))
    if not jobs:
        _load_libcst()
    unsent = []
    for job, address in jobs:
        _limit_cpu_time(SECONDS_PER_FILE)
        answer = _work(job)
        _limit_cpu_time(0)
        if address:
            name, shelf = address[: shelves.NAME_SIZE], address[shelves.NAME_SIZE :]
            shelves.add(os.fsdecode(shelf), name, answer)
        unsent.append(answer)
        if _may_be_waited_for(job):
            send(sys.stdout.buffer, *unsent)
            unsent.clear()
        gc.collect(0)  # once a file, when little but garbage is left of what it made
    send(sys.stdout.buffer, *unsent)


def _may_be_waited_for(job: bytes) -> bool:
    """Tell whether an answer is worth waking the main process for. It wants sketches and checks by the hundred."""
    from indexer.source.sketch import SKETCH, VALIDITY

    view, _, _ = JOB.unpack_from(job)
    return view not in (SKETCH, VALIDITY)


@functools.cache
def _load_libcst() -> None:
    """Import LibCST. Sketches do without it, so it waits for the first job that needs it, or for an empty batch."""
    from indexer.source.libcst_loading import import_libcst

    import_libcst()
    importlib.import_module("indexer.source.parse")
    gc.freeze()


def _work(job: bytes) -> bytes:
    from indexer.source import facts, skimming, wire
    from indexer.source.sketch import SKETCH, VALIDITY

    view, positions, is_excerpt = JOB.unpack_from(job)
    data = job[JOB.size :]
    if view == SKETCH:
        from indexer.source import sketching

        return wire.dumps(sketching.of_file(data))
    if view == VALIDITY:
        return wire.dumps(facts.Validity(skimming.is_valid(data)))

    _load_libcst()
    from indexer.source import parse

    answer = parse.answer_excerpt if is_excerpt else parse.answer
    return wire.dumps(answer(data, view, positions=positions))


def _limit_cpu_time(seconds: float) -> None:
    """Zero lifts the limit. The signal is not handled, so it ends the process even inside native code."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _limit_resources() -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
