"""The bytes of a tree's files, and a note of how much of each has been looked at."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from stringzilla import contains  # Python's own `in` would be a tenth of the main process's time

from indexer.workspace.cache import digest

NOTEBOOK = (".ipynb", ".IPYNB")
"""How the name of a notebook ends."""

# What a search came to in one file. A search's results are a row of these, one for each file in order.
_NOT_ASKED, _ABSENT, _PRESENT = b"-01"

# A search is named by one of these, and then its text or its pattern.
_TEXT, _PATTERN = "=~"


class _WithNotebooksAsCode(dict[str, bytes]):
    """A notebook's code is worked out when it is first wanted, as a run that is answered from the cache needs none."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__((path, data) for path, data in files.items() if not path.endswith(NOTEBOOK))
        self._written = files

    def __missing__(self, path: str) -> bytes:
        from indexer.source.notebooks import read_notebook

        self[path] = read_notebook(self._written[path]).script.encode(errors="replace")
        return self[path]


class Contents(Mapping[str, bytes]):
    """Each file's bytes, by its path. Those of a notebook are its code, as one script.

    Once a file's bytes are taken, any edit of it makes the run's result stale. If it was only searched, the result
    stands for as long as the searches come out the same. So prefer `holds` and `find`.
    """

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._written = files
        self._files = _WithNotebooksAsCode(files)
        self._numbers = {path: number for number, path in enumerate(files)}
        self._digests: dict[str, bytes] = {}
        self._results: dict[str, bytearray] = {}
        self._earlier_results: dict[str, bytearray] = {}
        self.read: set[str] = set()
        """The files whose bytes have been handed out."""
        self.matches: dict[str, dict[str, str]] = defaultdict(dict)
        """A digest of what `find` found, if anything, by file and pattern."""

    def __getitem__(self, path: str) -> bytes:
        data = self._files[path]
        self.read.add(path)
        return data

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __len__(self) -> int:
        return len(self._written)

    def __contains__(self, path: object) -> bool:
        return path in self._written

    def unnoted(self, path: str) -> bytes:
        """Return a file's bytes and make no note of it. This is for callers that keep their own account."""
        return self._files[path]

    def as_saved(self, path: str, *, is_noted: bool = True) -> bytes:
        """Return the bytes that a file has on disk, which for a notebook are its JSON."""
        if is_noted:
            self.read.add(path)
        return self._written[path]

    def digest(self, path: str) -> bytes:
        if path not in self._digests:
            self._digests[path] = digest(self._written[path])
        return self._digests[path]

    def replace(self, path: str, data: bytes) -> None:
        """Give a file other bytes, and forget what was learnt of those that it had."""
        self._written = {**self._written, path: data}
        self._files = _WithNotebooksAsCode(self._written)
        self._digests.pop(path, None)
        self.matches.pop(path, None)
        for results in (*self._results.values(), *self._earlier_results.values()):
            results[self._numbers[path]] = _NOT_ASKED

    # Searching

    def holds(self, path: str, text: str) -> bool:
        """Return whether the text occurs in a file."""
        results, earlier = self._rows(_TEXT + text)
        number = self._numbers[path]
        if earlier[number] == _NOT_ASKED:
            earlier[number] = _PRESENT if contains(self._files[path], text.encode(errors="replace")) else _ABSENT
        results[number] = earlier[number]
        return results[number] == _PRESENT

    def each_holding(self, text: str, paths: Iterable[str]) -> Iterator[str]:
        """Yield those of some files in which the text occurs. For many files, this is quicker than `holds`."""
        results, earlier = self._rows(_TEXT + text)
        encoded = text.encode(errors="replace")
        for path in paths:
            number = self._numbers[path]
            result = earlier[number]
            if result == _NOT_ASKED:
                result = earlier[number] = _PRESENT if contains(self._files[path], encoded) else _ABSENT
            results[number] = result
            if result == _PRESENT:
                yield path

    def find(self, path: str, pattern: str) -> list[bytes]:
        """Return each match in a file of a regular expression that has at most one group."""
        results, earlier = self._rows(_PATTERN + pattern)
        number = self._numbers[path]
        matches = [] if earlier[number] == _ABSENT else re.findall(pattern.encode(errors="replace"), self._files[path])
        results[number] = earlier[number] = _PRESENT if matches else _ABSENT
        if matches:
            self.matches[path][pattern] = digest(*matches).hex()
        return matches

    def _rows(self, search: str) -> tuple[bytearray, bytearray]:
        """Return what this run has been told of a search, and all that is known of it."""
        if search not in self._results:
            self._results[search] = bytearray([_NOT_ASKED]) * len(self._written)
            self._earlier_results.setdefault(search, self._results[search].copy())
        return self._results[search], self._earlier_results[search]

    # Comparing with an earlier run on files of the same names

    def search_results(self) -> dict[str, str]:
        """Return what each search came to, in a form that can be kept as JSON."""
        return {search: results.decode() for search, results in self._results.items()}

    def take_over(self, search_results: Mapping[str, str], edited: Collection[str]) -> None:
        """Learn what an earlier run's searches came to, so that only the edited files are searched again."""
        for search, written in search_results.items():
            results = bytearray(written.encode())
            for path in edited:
                results[self._numbers[path]] = _NOT_ASKED
            self._earlier_results.setdefault(search, results)

    def texts_held(self, path: str, search_results: Mapping[str, str]) -> list[str]:
        """Return the texts that an earlier run looked for in a file, and found."""
        number = self._numbers[path]
        found = [search for search, results in search_results.items() if ord(results[number]) == _PRESENT]
        return [search[1:] for search in found if search.startswith(_TEXT)]

    def gives_the_same(self, path: str, search_results: Mapping[str, str], matches: Mapping[str, str]) -> bool:
        """Return whether the searches that an earlier run made of a file have the results that they had."""
        data = self._files[path]
        for search, results in search_results.items():
            before = ord(results[self._numbers[path]])
            if before == _NOT_ASKED:
                continue
            sought = search[1:].encode(errors="replace")
            if search.startswith(_TEXT):
                is_same = (sought in data) == (before == _PRESENT)
            else:
                is_same = digest(*re.findall(sought, data)).hex() == matches.get(search[1:], digest().hex())
            if not is_same:
                return False
        return True
