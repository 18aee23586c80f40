"""Hands parsing jobs to worker processes, and outlives the death of any of them.

Each worker is fed by a thread of its own, so that it goes on while the main thread interprets what has come back.
Once the main process needs a core, the worker on that core becomes the *spare* one. It gives way to every other
process, and takes only the jobs that can wait.
"""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable

from indexer.plumbing.errors import ZooIndexError
from indexer.source.worker import END_OF_BATCH, receive, send

_MAX_WORKERS = 8
_JOBS_PER_WORKER = 12
"""With fewer jobs than this waiting for each worker, another would take longer to start than it saves."""
_JOBS_FOR_LAST_CORE = 600
"""The same, once the main process is busy. Only so long a queue makes up for competing with it."""
_MAX_BATCH = 16
_MAX_BATCH_WHILE_BUSY = 2
"""Once the main process is at work, a job that it waits for must not stand behind many."""
_NICENESS_OF_SPARE = 10
"""A tenth of a busy core. With less, a busy machine would hold up its last batch."""
_SWITCH_SECONDS = 0.0005
"""How long a feeding thread waits for the busy main thread. Python's own 5 ms is longer than most jobs take."""
_CRASHES = (-signal.SIGSEGV, -signal.SIGILL, -getattr(signal, "SIGBUS", signal.SIGSEGV), 0xC0000005, 0xC00000FD)
"""How a process ends whose stack has overflowed. macOS may send any of the signals, and the last two are Windows's."""

_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(8 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(2**20)}
"""Or glibc gives each file's tree back to the system, and to get it again is a twentieth of a worker's time."""

_Job = tuple[Hashable, tuple[bytes, str]]
_Queue = OrderedDict[Hashable, tuple[bytes, str]]
_Result = tuple[Hashable, bytes | None]


class Pool:
    """Workers start as the queue grows long enough to pay for them."""

    def __init__(self, limit: int | None) -> None:
        """`limit` is the most workers. Without one, there is a worker for each core."""
        self.pending = 0
        """How many jobs have been submitted and not taken."""
        self._limit = limit or min(_count_cores(), _MAX_WORKERS)
        self._jobs_per_worker = _JOBS_PER_WORKER
        self._max_batch = _MAX_BATCH
        self._has_left_a_core = False
        self._expects_facts = False
        self._jobs: _Queue = OrderedDict()
        self._jobs_that_can_wait: _Queue = OrderedDict()
        self._results: queue.SimpleQueue[_Result | Exception] = queue.SimpleQueue()
        self._working: list[threading.Thread] = []
        """The feeding threads. One that finds itself gone from here ends."""
        self._spare: threading.Thread | None = None
        """The thread of the spare worker, which is not among those."""
        self._changed = threading.Condition()
        """Guards the jobs, the threads and `_expects_facts`."""
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        self._is_closed = False
        self._starting = threading.Lock()
        self._switch_seconds_before = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)

    def submit(self, key: Hashable, job: bytes, destination: str = "", *, can_wait: bool = False) -> None:
        """Queue a job. Its answer is also written to the `destination`, if there is one.

        A job that `can_wait` is done when there is nothing else to do.
        """
        with self._changed:
            jobs = self._jobs_that_can_wait if can_wait else self._jobs
            jobs[key] = job, destination
            self._changed.notify_all()
        self.pending += 1
        if self.pending - len(self._jobs_that_can_wait) > len(self._working) * self._jobs_per_worker:
            self.add_worker()

    def hurry(self, key: Hashable) -> None:
        """Put a job first, if no worker has it yet."""
        with self._changed:
            if key in self._jobs_that_can_wait:
                self._jobs[key] = self._jobs_that_can_wait.pop(key)
                self._changed.notify_all()
            if key in self._jobs:
                self._jobs.move_to_end(key, last=False)

    def expect_facts(self) -> None:
        """Have one worker import LibCST now, so that it is at hand by the time it is wanted."""
        with self._changed:
            self._expects_facts = True
            self._changed.notify_all()

    def add_worker(self) -> None:
        if len(self._working) < self._limit:
            thread = threading.Thread(target=self._feed_one_worker, daemon=True)
            with self._changed:
                self._working.append(thread)
            self._threads.append(thread)
            thread.start()

    def leave_a_core_free(self, *, keeps_spare: bool) -> None:
        """Take a worker off if there is one on every core, because the main process is about to be busy too.

        That spares its import of LibCST, and its memory. Only a very long queue brings another in its place.
        """
        self._max_batch = _MAX_BATCH_WHILE_BUSY
        has_no_free_core = len(self._working) >= max(_count_cores(), 2)
        if has_no_free_core and not self.pending and not self._has_left_a_core:
            self._has_left_a_core = True
            self._jobs_per_worker = _JOBS_FOR_LAST_CORE
            with self._changed:
                last = self._working.pop()
                self._spare = last if keeps_spare else None
                self._changed.notify_all()

    def use_every_core(self) -> None:
        """Let no job wait any longer, because the main process has nothing else to do."""
        with self._changed:
            self._jobs.update(self._jobs_that_can_wait)
            self._jobs_that_can_wait.clear()
            self._max_batch = _MAX_BATCH
            if self._spare:
                self._working.append(self._spare)
                self._spare = None
            self._changed.notify_all()

    def stop_workers(self) -> None:
        """End the workers, for their memory. A busy one finishes its batch first, and a new job starts a new one."""
        with self._changed:
            self._working.clear()
            self._spare = None
            self._expects_facts = False
            self._changed.notify_all()

    def take(self) -> _Result:
        """Return the next finished job's key and answer. None says that its worker met a limit, or was killed."""
        result = self._results.get()
        if isinstance(result, Exception):
            raise result
        self.pending -= 1
        return result

    def close(self) -> None:
        """End the workers, whatever they are at."""
        self.stop_workers()
        with self._starting:
            self._is_closed = True
            for process in self._processes:
                process.kill()
        for thread in self._threads:
            thread.join()
        for process in self._processes:
            with contextlib.suppress(OSError), process:  # which closes its pipes, and waits for it
                pass
        sys.setswitchinterval(self._switch_seconds_before)

    # The rest runs in the feeding threads.

    def _feed_one_worker(self) -> None:
        try:
            process = self._start_process()
            while (batch := self._next_batch()) is not None:
                if threading.current_thread() is self._spare:
                    _give_way(process)
                while not self._run_batch(process, batch):
                    process = self._start_process()
                self._end_spare_if_done()
            process.kill()
            process.wait()
        except (EOFError, OSError) as error:
            cause = str(error) or "check that libcst is installed"
            self._results.put(ZooIndexError(f"cannot start the parser's process: {cause}"))

    def _end_spare_if_done(self) -> None:
        """Give back the spare worker's memory before the main process needs the most. Few jobs come after a lull."""
        with self._changed:
            if threading.current_thread() is self._spare and not self._jobs_that_can_wait:
                self._spare = None

    def _next_batch(self) -> list[_Job] | None:
        """Wait for a job, and return it with some of those behind it. None tells the thread to end."""
        thread = threading.current_thread()
        with self._changed:
            while thread in self._working or thread is self._spare:
                if self._expects_facts and thread in self._working[:1]:
                    self._expects_facts = False
                    return []  # which is how a worker is told
                if jobs := self._queue_for(thread):
                    # Batches shrink with the queue, so that the workers finish together.
                    size = min(self._max_batch, len(jobs) // (self._limit + 1) + 1)
                    return [jobs.popitem(last=False) for _ in range(size)]
                self._changed.wait()
        return None

    def _queue_for(self, thread: threading.Thread) -> _Queue:
        """Return the jobs that a thread's worker may take."""
        if thread is self._spare:
            return self._jobs_that_can_wait
        # The first worker stays free for what the main process may wait for next, unless it is the only one.
        has_help = self._spare is not None or len(self._working) > 1
        if self._jobs or (has_help and thread is self._working[0]):
            return self._jobs
        return self._jobs_that_can_wait

    def _run_batch(self, process: "subprocess.Popen[bytes]", batch: list[_Job]) -> bool:
        """Empty a batch, and return True. If the worker dies, return False, with the jobs that it never began left."""
        assert process.stdin and process.stdout
        messages = []
        for _, (job, destination) in batch:
            messages += [job, os.fsencode(destination)]
        try:
            send(process.stdin, *messages, END_OF_BATCH)
            while batch:
                answer = receive(process.stdout)
                key, _ = batch.pop(0)
                self._results.put((key, answer))
        except (EOFError, OSError):
            if batch:
                key, _ = batch.pop(0)
                self._results.put((key, _answer_of_death(process)))
            return False
        return True

    def _start_process(self) -> "subprocess.Popen[bytes]":
        # The working directory may be the indexed tree, so it is kept off the worker's import path.
        path = [entry for entry in sys.path if entry and os.path.abspath(entry) != os.getcwd()]
        path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
        code = f"import sys; sys.path[:] = {path!a}; from indexer.source.worker import serve; serve()"
        with self._starting:  # so that `close` sees every process
            if self._is_closed:
                raise EOFError
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=_KEEP_FREED_MEMORY | dict(os.environ),
            )
            self._processes.append(process)
        assert process.stdout
        receive(process.stdout)  # its "ready"
        return process


def _count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _give_way(process: "subprocess.Popen[bytes]") -> None:
    """Have a process run only when no other wants its core."""
    if hasattr(os, "setpriority"):  # which Windows lacks
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS_OF_SPARE)


def _answer_of_death(process: "subprocess.Popen[bytes]") -> bytes | None:
    """Return what a worker's death says of its file. A crash is the file's doing; any other may be the machine's."""
    from indexer.source import facts, wire

    if process.wait() in _CRASHES:
        return wire.dumps(facts.Unreadable("the parser crashed on it"))
    return None
