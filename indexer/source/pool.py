"""Hands parsing jobs to worker processes, and outlives the death of any of them."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Hashable, Iterator

from indexer.plumbing.errors import ZooIndexError
from indexer.source.worker import receive, send

_BATCH = 8
_MAX_WORKERS = 8
_JOBS_PER_WORKER = 12
_Job = tuple[Hashable, bytes]


class Pool:
    """Workers start as the queue grows long enough to pay for them."""

    def __init__(self, limit: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.pending = 0
        self._limit = limit or min(cores, _MAX_WORKERS)
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[tuple[Hashable, bytes | None] | Exception] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        self._closed = False
        self._starting = threading.Lock()

    def submit(self, key: Hashable, job: bytes) -> None:
        self._jobs.put((key, job))
        self.pending += 1
        if self.pending > len(self._threads) * _JOBS_PER_WORKER:
            self.add_worker()

    def add_worker(self) -> None:
        if len(self._threads) < self._limit:
            self._threads.append(thread := threading.Thread(target=self._feed, daemon=True))
            thread.start()

    def take(self) -> tuple[Hashable, bytes | None]:
        """The next finished job, with None for an answer if its worker ran out of time or memory, or was killed."""
        result = self._results.get()
        if isinstance(result, Exception):
            raise result
        self.pending -= 1
        return result

    def close(self) -> None:
        with self._starting:
            self._closed = True
        for process in self._processes:
            process.kill()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()
        for process in self._processes:
            with contextlib.suppress(OSError), process:
                pass

    def _feed(self) -> None:
        try:
            process = self._start()
            for batch in self._batches():
                while batch:
                    assert process.stdin and process.stdout
                    try:
                        send(process.stdin, *(job for _, job in batch), b"")
                        while batch:
                            self._results.put((batch[0][0], receive(process.stdout)))
                            del batch[0]
                    except (EOFError, OSError):
                        self._results.put((batch.pop(0)[0], _last_answer(process)))
                        process = self._start()
        except (EOFError, OSError) as error:
            cause = str(error) or "check that libcst is installed"
            self._results.put(ZooIndexError(f"cannot start the parser's process: {cause}"))

    def _batches(self) -> Iterator[list[_Job]]:
        while (job := self._jobs.get()) and not self._closed:
            batch = [job]
            while len(batch) < min(_BATCH, self._jobs.qsize() // self._limit):
                try:
                    job = self._jobs.get_nowait()
                except queue.Empty:
                    break
                if job is None:
                    self._jobs.put(None)
                    return
                batch.append(job)
            yield batch

    def _start(self) -> "subprocess.Popen[bytes]":
        # The working directory may be the indexed tree, so it is kept off the worker's import path.
        path = [entry for entry in sys.path if entry and os.path.abspath(entry) != os.getcwd()]
        path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
        code = f"import sys; sys.path[:] = {path!a}; from indexer.source.worker import serve; serve()"
        with self._starting:
            if self._closed:
                raise EOFError
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._processes.append(process)
        assert process.stdout
        receive(process.stdout)
        return process


def _last_answer(process: "subprocess.Popen[bytes]") -> bytes | None:
    """What a worker's death says of its file. A crash is the file's doing; any other end may be the machine's."""
    from indexer.source import facts, wire

    if process.wait() == -signal.SIGSEGV:
        return wire.dumps(facts.Unreadable("the parser crashed on it"))
    return None
