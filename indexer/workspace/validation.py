"""Finds out whether skimmed files are valid Python, while a first run goes on in the hope that they are.

A skimmed sketch has not parsed most function bodies (see `source/skimming.py`), so before the file's facts are used, a
worker must check them. On a first run that would be a wait for hundreds of files, of which nearly all are valid.
So such a run leaves them to a worker of their own, which runs whenever a core is free, and is made again if need be.
"""

from indexer.source import facts, wire
from indexer.source.pool import Job, Pool
from indexer.source.sketch import VALIDITY
from indexer.source.worker import JOB
from indexer.workspace.cache import Cache

_HEADER = JOB.pack(VALIDITY, False, False)
_VALID = wire.dumps(facts.Validity(True))


class Hope:
    """The files that one run has taken to be valid."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._pool = Pool(1, gives_way=True)
        self._unconfirmed: set[str] = set()
        self._held: list[tuple[str, Job]] = []
        """The checks that the worker has not been given yet."""

    def add(self, path: str, data: bytes, file_digest: bytes) -> None:
        """Take a file to be valid."""
        key = _HEADER + file_digest  # under which `Parser` looks for it too
        if self._cache.get(key) != _VALID:
            self._unconfirmed.add(path)
            self._held.append((path, Job(_HEADER, data, self._cache.address_of(key))))

    def start_checks(self) -> None:
        """Give the worker the files that have been added."""
        for path, job in self._held:
            self._pool.submit(path, job)
        self._held.clear()

    def end(self) -> list[str]:
        """Stop the worker, and return the files that it has not found valid. On a busy machine, that may be all."""
        self._pool.close()
        for path, answer in self._pool.answers_left():
            if answer == _VALID:
                self._unconfirmed.discard(str(path))
        return sorted(self._unconfirmed)
