"""Checks the files of an analysis one at a time, and knows for which of them the findings are complete enough to show.

A fault is found by checking one file, its origin, and may lie in another:

    # base.py                                   # apple.py, the origin
    model = dict(type="Stem", widht=2)          _base_ = "base.py"

So the findings in `base.py` are settled only when some of its heirs have been checked as well.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from indexer.configs.tree import Place
from indexer.constructors.uses import Fault

_PROMPT_HEIRS = 2
"""How many heirs are checked before a base's findings are shown. A shared base may have hundreds."""


class Backlog:
    def __init__(self, check: Callable[[str], list[Fault]], heirs: Callable[[str], list[str]]) -> None:
        """`check` gives the faults that a file leads to, and `heirs` the configs that are known to inherit from it."""
        self._check = check
        self._heirs = heirs
        self.faults: dict[str, list[Fault]] = {}
        """By origin, for each file that has been checked since anything that it depends on changed."""
        self.waiting: dict[str, None] = {}
        """The files that are still to be checked, the most wanted first."""
        self._witnesses: dict[str, set[str]] = defaultdict(set)
        """For each file, an origin of each fault that was in it. Until those are checked, the fault may be there."""

    def continue_from(self, earlier: Backlog) -> None:
        """Take over where an earlier analysis had found faults, so that those are looked for first."""
        for file, origins in earlier._witnesses.items():
            self._witnesses[file] |= origins & earlier.waiting.keys()
        self._note_witnesses(earlier.faults)
        self.waiting |= dict.fromkeys(sorted(set().union(*self._witnesses.values())))

    def add(self, paths: Iterable[str]) -> None:
        """Put the files that have not been checked at the end."""
        self.waiting |= dict.fromkeys(path for path in paths if path not in self.faults)

    def check_again(self, paths: list[str]) -> None:
        """Drop what was found through some files, and put them first."""
        self._note_witnesses({path: self.faults.pop(path) for path in paths if path in self.faults})
        self.waiting = dict.fromkeys(paths) | self.waiting

    def _note_witnesses(self, faults: dict[str, list[Fault]]) -> None:
        origins: dict[tuple[Place, str, str], str] = {}
        for origin, found in faults.items():
            for fault in found:
                origins.setdefault((fault.place, fault.rule, fault.subject), origin)
        for (place, _, _), origin in origins.items():
            self._witnesses[place.file].add(origin)

    def origins_pointing_into(self, path: str) -> list[str]:
        """Return the files that led to a fault with its place, or a related one, in this file."""
        origins = []
        for origin, faults in self.faults.items():
            files = {fault.place.file for fault in faults}
            for fault in faults:
                files.update(place.file for place in fault.related)
            if path in files:
                origins.append(origin)
        return origins

    def next_for(self, path: str) -> str | None:
        """Return a file that must be checked before the findings in this one are shown, or None if they are settled."""
        for origin in (path, *sorted(self._witnesses.get(path, ()))):
            if origin in self.waiting:
                return origin
        heirs = self._heirs(path)
        unchecked = [heir for heir in heirs if heir not in self.faults]
        if unchecked and len(heirs) - len(unchecked) < _PROMPT_HEIRS:
            return unchecked[0]
        return None

    def check(self, path: str) -> None:
        # It leaves the queue first, so that a bug of ours on one file does not hold up the others.
        self.waiting.pop(path, None)
        self.faults[path] = []
        self.faults[path] = self._check(path)
