"""What a run notes, as it goes, of the functions and the variables that it looks at. A `Footprint` is made of it."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from functools import cache

from indexer.workspace.cache import digest

FunctionKey = tuple[str, int]
"""A file, and the number of a function in it."""


class RunNotes:
    def __init__(self) -> None:
        self.functions: set[FunctionKey] = set()
        """The functions whose bodies were read, with any effect on the result."""
        self.holders: dict[str, dict[str, list[int]]] = defaultdict(dict)
        """What `Library.functions_holding` answered, by file and text."""
        self.last_lines: dict[str, int] = {}
        """The last line of each file on which a position was looked up."""
        self.names: set[Hashable] = set()
        """Each name that was looked up in any module, whether or not it was there."""
        self.listed: set[str] = set()
        """The files whose module had all its variables gone through, as by `dir` or `globals()`."""
        self.star_importers: dict[str, set[str]] = defaultdict(set)
        """For each file, those that `import *` from it."""
        self._walks: dict[FunctionKey, list[tuple[str, Sequence[Hashable]]]] = defaultdict(list)
        self._file_in_check: str | None = None
        self._spelt = cache(repr)

    def files_listed(self, watched: Container[str]) -> set[str]:
        """Return the `listed` files, with those whose variables were copied to one, or to one that is not `watched`."""
        found = set(self.listed)
        while True:
            count = len(found)
            for source, importers in self.star_importers.items():
                if any(importer in found or importer not in watched for importer in importers):
                    found.add(source)
            if len(found) == count:
                return found

    def checking_each(self, paths: Iterable[str]) -> Iterator[str]:
        """Yield the files whose uses are to be checked. The walks made meanwhile are put down to the current one."""
        self._walks.clear()
        for path in paths:
            self._file_in_check = path
            yield path
        self._file_in_check = None

    def note_walk(self, functions: Iterable[FunctionKey], result: Sequence[Hashable]) -> None:
        """Note that the check of one use went through some functions, and that nothing but `result` came of it.

        After an edit to one of them, only those walks need be made again, and most often they give what they gave.
        """
        if self._file_in_check is None:
            self.functions.update(functions)
            return
        for function in functions:
            self._walks[function].append((self._file_in_check, result))

    def walked_functions(self) -> list[FunctionKey]:
        return list(self._walks)

    def files_walking(self, function: FunctionKey) -> list[str]:
        """Return the files in whose check a function was walked."""
        return list(dict.fromkeys(path for path, _ in self._walks.get(function, ())))

    def digest_of_walks(self, function: FunctionKey) -> str:
        """Return a digest of the results of all the walks through a function."""
        parts = []
        for path, result in self._walks.get(function, ()):
            parts.append(path)
            parts += map(self._spelt, result)
        return digest("\n".join(parts).encode(errors="replace")).hex()
