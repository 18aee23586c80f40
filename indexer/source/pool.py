"""Hands parsing jobs to worker processes, and outlives the death of any of them.

Each worker is fed by a thread of its own, so that it goes on while the main thread interprets what has come back.
"""

import contextlib
import queue
import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from indexer.plumbing.errors import ZooIndexError
from indexer.source.processes import Process, answer_of_death, count_cores, lower_priority, start_worker
from indexer.source.worker import END_OF_BATCH, receive, send

_MAX_WORKERS = 8
_JOBS_PER_WORKER = 12
"""With fewer jobs than this waiting for each worker, another would take longer to start than it saves."""
_JOBS_FOR_LAST_CORE = 600
"""The same, once the main process is busy. Only so long a queue makes up for competing with it."""
_MAX_BATCH = 16
_MAX_BATCH_WHILE_BUSY = 4
"""Once the main process is at work, a job that it waits for must not stand behind many."""
_NICENESS_ON_LAST_CORE = 10
"""Which gives it a tenth of a busy core. With less, a busy machine would hold up a batch that is waited for."""
_NICENESS_OF_SPARE = 19
_IDLE_SECONDS = 0.1
"""A worker that gives way ends after so long without a job, for its memory. The next job starts another."""
_SWITCH_SECONDS = 0.0001
"""How long a feeding thread waits for the busy main thread. Python's own 5 ms is longer than most jobs take."""


class Job(NamedTuple):
    """What a worker is sent."""

    header: bytes
    source: bytes
    """Apart from the header, so that a long queue holds no copy of each file."""
    address: bytes
    """Where in the cache the worker is to keep its answer, if anywhere."""


_Batch = list[tuple[Hashable, Job]]
_Result = tuple[Hashable, bytes | None]


class Pool:
    """Workers start as the queue grows long enough to pay for them."""

    def __init__(self, limit: int | None, *, gives_way: bool = False) -> None:
        """`limit` is the most workers. Without one, there is a worker for each core.

        If it `gives_way`, its workers run only when no other process wants a core, so nothing may wait for them.
        """
        self._gives_way = gives_way
        self.pending = 0
        """How many jobs have been submitted and not taken."""
        self._limit = limit or min(count_cores(), _MAX_WORKERS)
        self._jobs_per_worker = _JOBS_PER_WORKER
        self._max_batch = _MAX_BATCH
        self._has_left_a_core = False
        self._expects_facts = False
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._hurried: set[Hashable] = set()
        """The jobs among those that the main process is about to wait for."""
        self._results: queue.SimpleQueue[_Result | Exception] = queue.SimpleQueue()
        self._working: list[threading.Thread] = []
        """The feeding threads. One that finds itself gone from here ends."""
        self._changed = threading.Condition()
        """Guards `_jobs`, `_hurried`, `_working` and `_expects_facts`."""
        self._threads: list[threading.Thread] = []
        self._processes: list[Process] = []
        self._is_closed = False
        self._starting = threading.Lock()
        self._switch_seconds_before = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)

    @property
    def has_queue(self) -> bool:
        """Whether some job is waiting for a worker."""
        return bool(self._jobs)

    def submit(self, key: Hashable, job: Job) -> None:
        with self._changed:
            self._jobs[key] = job
            self._changed.notify_all()
        self.pending += 1
        if self.pending > len(self._working) * self._jobs_per_worker:
            self.add_worker()

    def hurry(self, key: Hashable) -> None:
        """Put a job first, if no worker has it yet."""
        with self._changed:
            if key in self._jobs:
                self._jobs.move_to_end(key, last=False)
                self._hurried.add(key)
                self._changed.notify_all()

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

    def leave_a_core_free(self) -> None:
        """End a worker if there is one on every core, because the main process is about to be busy too.

        That spares its import of LibCST, and its memory. Only a very long queue brings it back.
        """
        self._max_batch = _MAX_BATCH_WHILE_BUSY
        has_no_free_core = len(self._working) >= max(count_cores(), 2)
        if has_no_free_core and not self.pending and not self._has_left_a_core:
            self._has_left_a_core = True
            self._jobs_per_worker = _JOBS_FOR_LAST_CORE
            with self._changed:
                self._working.pop()
                self._changed.notify_all()

    def stop_workers(self) -> None:
        """End the workers, for their memory. A busy one finishes its batch first, and a new job starts a new one."""
        with self._changed:
            self._working.clear()
            self._expects_facts = False
            self._changed.notify_all()

    def take(self) -> _Result:
        """Return the next finished job's key and answer. None says that its worker met a limit, or was killed."""
        result = self._results.get()
        if isinstance(result, Exception):
            raise result
        self.pending -= 1
        return result

    def answers_left(self) -> Iterator[_Result]:
        """Yield what a pool had finished when it was closed, and was never taken."""
        while not self._results.empty():
            result = self._results.get()
            if not isinstance(result, Exception):
                yield result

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
                process = self._work_off(process, batch)
            process.kill()
            process.wait()
        except (EOFError, OSError) as error:
            cause = str(error) or "check that libcst is installed"
            self._results.put(ZooIndexError(f"cannot start the parser's process: {cause}"))

    def _is_wanted(self) -> bool:
        return threading.current_thread() in self._working

    def _is_to_load_libcst(self) -> bool:
        return self._expects_facts and threading.current_thread() is self._working[0]

    def _has_job(self) -> bool:
        """Of several workers beside a busy main process, the first stays free for the jobs that are hurried."""
        if not self._jobs:
            return False
        is_on_call = self._has_left_a_core and len(self._working) > 1 and threading.current_thread() is self._working[0]
        return not is_on_call or next(iter(self._jobs)) in self._hurried

    def _has_news(self) -> bool:
        return not self._is_wanted() or self._has_job() or self._is_to_load_libcst()

    def _next_batch(self) -> _Batch | None:
        """Wait for a job, and return it with some of those behind it. None tells the thread to end."""
        with self._changed:
            patience = _IDLE_SECONDS if self._gives_way else None
            if not self._changed.wait_for(self._has_news, patience):
                self._working.remove(threading.current_thread())
            if not self._is_wanted():
                return None
            if self._is_to_load_libcst():
                self._expects_facts = False
                return []  # which is how a worker is told
            # Batches shrink with the queue, so that the workers finish together.
            size = min(self._max_batch, len(self._jobs) // (self._limit + 1) + 1)
            batch: _Batch = []
            while len(batch) < size and self._has_job():
                batch.append(self._jobs.popitem(last=False))
                self._hurried.discard(batch[-1][0])
            return batch

    def _work_off(self, process: Process, batch: _Batch) -> Process:
        """Get an answer to each job of a batch, and return the worker, which is a new one if the first has died."""
        if self._run_batch(process, batch):
            return process
        if len(batch) == 1:
            key, _ = batch[0]
            self._results.put((key, answer_of_death(process)))
            return self._start_process()
        # It may have held answers back, so only a job that is sent alone shows which one it died of.
        process = self._start_process()
        for job in batch:
            process = self._work_off(process, [job])
        return process

    def _run_batch(self, process: Process, batch: _Batch) -> bool:
        """Empty a batch, and return True. If the worker dies, return False, with the unanswered jobs left."""
        assert process.stdin and process.stdout
        messages = []
        for _, job in batch:
            messages += [job.header + job.source, job.address]
        try:
            send(process.stdin, *messages, END_OF_BATCH)
            while batch:
                answer = receive(process.stdout)
                key, _ = batch.pop(0)
                self._results.put((key, answer))
        except (EOFError, OSError):
            return False
        return True

    def _start_process(self) -> Process:
        with self._starting:  # so that `close` sees every process
            if self._is_closed:
                raise EOFError
            process = start_worker(keeps_freed_memory=not self._gives_way)
            self._processes.append(process)
            if self._gives_way:
                lower_priority(process, _NICENESS_OF_SPARE)
            elif self._has_left_a_core and threading.current_thread() in self._working[count_cores() - 1 :]:
                lower_priority(process, _NICENESS_ON_LAST_CORE)
        assert process.stdout
        receive(process.stdout)  # its "ready"
        return process
