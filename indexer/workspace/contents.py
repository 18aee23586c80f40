"""The bytes of a tree's files, and a note of how much of each has been looked at."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from indexer.workspace.cache import digest


class Contents(Mapping[str, bytes]):
    """A result is kept over an edit to a file that was only searched, so prefer `holds` and `find` to its bytes."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._digests: dict[str, bytes] = {}
        self.read: set[str] = set()
        """The files whose bytes have been handed out."""
        self.held: dict[str, dict[str, bool]] = defaultdict(dict)
        self.found: dict[str, dict[str, str]] = defaultdict(dict)
        """For each file, what `holds` answered, and a digest of what `find` did."""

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
        is_held = self.held[path][text] = text.encode(errors="replace") in self._files[path]
        return is_held

    def find(self, path: str, pattern: str) -> list[bytes]:
        """Each match of a regular expression that has at most one group."""
        matches = re.findall(pattern.encode(errors="replace"), self._files[path])
        self.found[path][pattern] = digest(*matches).hex()
        return matches

    def gives_the_same(self, path: str, held: Mapping[str, bool], found: Mapping[str, str]) -> bool:
        """Whether the searches that another reading made of a file have the results that they had."""
        for pattern in found:
            self.find(path, pattern)
        is_held_alike = all(self.holds(path, text) == was_held for text, was_held in held.items())
        return is_held_alike and found.items() <= self.found[path].items()
