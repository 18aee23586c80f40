"""The bytes of a tree's files, and a note of how much of each has been looked at."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from indexer.workspace.cache import digest

Findings = dict[str, dict[str, str]]
"""For each thing that was searched for, what was found in each file that had any."""


class Contents(Mapping[str, bytes]):
    """A result is kept over an edit to a file that was only searched, so prefer `holds` and `find` to its bytes."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._digests: dict[str, bytes] = {}
        self.read: set[str] = set()
        """The files whose bytes have been handed out."""
        self.held: Findings = defaultdict(dict)
        self.found: Findings = defaultdict(dict)

    def __getitem__(self, path: str) -> bytes:
        data = self._files[path]
        self.read.add(path)
        return data

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __contains__(self, path: object) -> bool:
        return path in self._files

    def unnoted(self, path: str) -> bytes:
        """For the library, which keeps its own account of what it parses."""
        return self._files[path]

    def digest(self, path: str) -> bytes:
        if path not in self._digests:
            self._digests[path] = digest(self._files[path])
        return self._digests[path]

    def holds(self, path: str, text: str) -> bool:
        holders = self.held[text]
        if is_held := text.encode() in self._files[path]:
            holders[path] = "yes"
        return is_held

    def find(self, path: str, pattern: str) -> list[bytes]:
        """Each match of a regular expression that has at most one group."""
        results = self.found[pattern]
        if matches := re.findall(pattern.encode(), self._files[path]):
            results[path] = digest(repr(matches).encode()).hex()
        return matches

    def is_found_alike(self, path: str, held: Findings, found: Findings) -> bool:
        """Whether each search of another reading gives in this file what it gave there."""
        for text in held:
            self.holds(path, text)
        for pattern in found:
            self.find(path, pattern)
        pairs = ((held, self.held), (found, self.found))
        return all(before[key].get(path) == now[key].get(path) for before, now in pairs for key in before)
