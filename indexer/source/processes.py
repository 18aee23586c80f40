"""What the pool asks of the operating system: to start a worker, to have it give way, and why it died."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import TypeAlias

Process: TypeAlias = "subprocess.Popen[bytes]"

_CRASHES = (-signal.SIGSEGV, -signal.SIGILL, -getattr(signal, "SIGBUS", signal.SIGSEGV), 0xC0000005, 0xC00000FD)
"""How a process ends whose stack has overflowed. macOS may send any of the signals, and the last two are Windows's."""
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(4 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(2**20)}
"""Or glibc gives each file's tree back to the system, and to get it again is a twentieth of a worker's time."""


def start_worker(*, keeps_freed_memory: bool) -> Process:
    """Return a new process that runs `worker.serve`."""
    # The working directory may be the indexed tree, so it is kept off the worker's import path.
    path = [entry for entry in sys.path if entry and os.path.abspath(entry) != os.getcwd()]
    path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    code = f"import sys; sys.path[:] = {path!a}; from indexer.source.worker import serve; serve()"
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=_KEEP_FREED_MEMORY | dict(os.environ) if keeps_freed_memory else None,
    )


def lower_priority(process: Process, niceness: int) -> None:
    if hasattr(os, "setpriority"):  # which Windows lacks
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, niceness)


def count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def answer_of_death(process: Process) -> bytes | None:
    """Return what a worker's death says of its file. A crash is the file's doing; any other may be the machine's."""
    from indexer.source import facts, wire

    if process.wait() in _CRASHES:
        return wire.dumps(facts.Unreadable("the parser crashed on it"))
    return None
