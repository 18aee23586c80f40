"""Finds the last outcome without reading a file, where the file system says that none has been touched."""

import copy
import json
import os
from dataclasses import replace

from indexer.pipeline.outcomes import Outcome, files_named_by, load_outcome
from indexer.pipeline.request import Request
from indexer.workspace import stamps
from indexer.workspace.cache import Cache, digest
from indexer.workspace.environment import Listings
from indexer.workspace.listing import FileListing
from indexer.workspace.tree import READ_SUFFIXES, packages_above


class UntouchedOutcome:
    """The cache, as one request sees it that has listed its files and read none. Make it before any is read."""

    def __init__(self, request: Request, listing: FileListing, cache: Cache, *, wants_lock: bool) -> None:
        self._request = request
        self._cache = cache
        self._wants_lock = wants_lock
        self._started = stamps.now()
        # What git's index holds is not on the disk to be stamped.
        self._is_usable = request.cache and not request.tracked and not any(listing.values())
        paths = sorted(path for path in listing if path != request.lock)
        self._files = [path for path in paths if path.endswith(READ_SUFFIXES)] + files_named_by(request)
        setting = (wants_lock, packages_above(request.roots, request.disk))
        self._setting = digest(ascii(setting).encode(), os.fsencode("\0".join(paths)))
        self._look_up(request)

    def _look_up(self, request: Request) -> None:
        self._key = digest(b"untouched", self._setting, ascii(replace(request, jobs=None, asked=())).encode())
        self._kept = self._cache.get(self._key) if self._is_usable else None

    def for_command(self, command: tuple[str, ...]) -> "UntouchedOutcome":
        """Return the cache as the same request would see it with another command."""
        other = copy.copy(self)
        other._look_up(replace(self._request, command=command))
        return other

    @property
    def is_first_run(self) -> bool:
        """Whether the request is known not to have been made of these files before."""
        return self._is_usable and self._kept is None

    def find(self) -> Outcome | None:
        if self._kept is None:
            return None
        outside, stamp, outcome_key = json.loads(self._kept)
        if self._stamp(outside) != stamp:
            return None
        return load_outcome(self._cache, bytes.fromhex(outcome_key), wants_lock=self._wants_lock)

    def keep(self, outcome: Outcome, outcome_key: bytes) -> None:
        """Note that the cache has the outcome of the files as they now are."""
        if not self._is_usable:
            return
        outside = self._read_outside_the_tree(outcome)
        if stamp := self._stamp(outside):
            self._cache.put(self._key, json.dumps([outside, stamp, outcome_key.hex()]).encode())

    def _stamp(self, outside: list[str]) -> str | None:
        stamp = stamps.stamp_of(self._files + outside, settled_by=self._started)
        return digest(stamp).hex() if stamp else None

    def _read_outside_the_tree(self, outcome: Outcome) -> list[str]:
        """Return the files that an outcome rests on besides, and the directories in which modules were looked for."""
        paths = list(outcome.inputs)
        listings: Listings = {}
        for name in outcome.installed:
            if "/" in name:
                paths.append(name)
            else:
                self._request.environment.locate(name, listings)
        return paths + list(listings)
