"""The bytes of a tree's files, and a note of how much of each has been looked at."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from indexer.workspace.cache import digest


class Contents(Mapping[str, bytes]):
    """Each file's bytes, by its path.

    Once a file's bytes are taken, any edit of it makes the run's result stale. If it was only searched, the result
    stands for as long as the searches come out the same. So prefer `holds` and `find`.
    """

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._digests: dict[str, bytes] = {}
        self.read: set[str] = set()
        """The files whose bytes have been handed out."""
        self.held: dict[str, dict[str, bool]] = defaultdict(dict)
        """What `holds` answered, by file and text."""
        self.found: dict[str, dict[str, str]] = defaultdict(dict)
        """A digest of what `find` answered, by file and pattern."""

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
        """Return a file's bytes and make no note of it. This is for the parser, which keeps its own account."""
        return self._files[path]

    def digest(self, path: str) -> bytes:
        if path not in self._digests:
            self._digests[path] = digest(self._files[path])
        return self._digests[path]

    def holds(self, path: str, text: str) -> bool:
        """Return whether the text occurs in a file."""
        is_held = text.encode(errors="replace") in self._files[path]
        self.held[path][text] = is_held
        return is_held

    def find(self, path: str, pattern: str) -> list[bytes]:
        """Return each match in a file of a regular expression that has at most one group."""
        matches = re.findall(pattern.encode(errors="replace"), self._files[path])
        self.found[path][pattern] = digest(*matches).hex()
        return matches

    def gives_the_same(self, path: str, held: Mapping[str, bool], found: Mapping[str, str]) -> bool:
        """Return whether the searches that an earlier run made of a file have the results that they had."""
        for pattern, matches_before in found.items():
            self.find(path, pattern)
            if self.found[path][pattern] != matches_before:
                return False
        return all(self.holds(path, text) == was_held for text, was_held in held.items())
