"""Notes which functions the check of each use walked, and what came of it.

After an edit to a function that nothing else read, only those walks need be made again. Most often they give what they
gave, and then the whole of the last result stands.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import field
from functools import cache

from indexer.plumbing.dataclass import dataclass
from indexer.workspace.cache import digest

FunctionKey = tuple[str, int]
"""A file, and the number of a function in it."""


@dataclass(frozen=True)
class Recheck:
    """What must be done again before an earlier result can be trusted. It is false if that is nothing."""

    expected: dict[FunctionKey, str] = field(default_factory=dict)
    """The edited functions, each with the digest that the walks through it must come to."""
    paths: set[str] = field(default_factory=set)
    """The files in whose check one of them was walked."""
    names: set[str] = field(default_factory=set)
    """The names of the uses that led there."""

    def __bool__(self) -> bool:
        return bool(self.expected)


@dataclass(frozen=True)
class _Walk:
    path: str
    """The file that was being checked."""
    names: tuple[str, ...]
    """Those of the use and of the uses around it, as in `("Detector", "ResNet")`."""
    functions: Collection[FunctionKey]
    result: list[Hashable]


class Walks:
    """The walks of one run."""

    def __init__(self, read_functions: set[FunctionKey]) -> None:
        """What is walked outside the check of any file may have any effect, and is added to `read_functions`."""
        self._read_functions = read_functions
        self._by_function: dict[FunctionKey, list[_Walk]] = defaultdict(list)
        self._path: str | None = None
        self._running: list[_Walk] = []
        self._recheck = Recheck()
        self._spelt = cache(repr)

    def checking_each(self, paths: Iterable[str], recheck: Recheck | None = None) -> Iterator[str]:
        """Yield the files whose uses are to be checked. The walks made meanwhile are put down to the current one."""
        self._by_function.clear()
        self._recheck = recheck or Recheck()
        for path in paths:
            self._path = path
            yield path
        self._path = None
        self._recheck = Recheck()

    def is_wanted(self, name: str) -> bool:
        """Tell whether to check a use. In a recheck, only those that lead to an edited function or follow from it."""
        if not self._recheck or name in self._recheck.names:
            return True
        edited = self._recheck.expected.keys()
        return any(not edited.isdisjoint(walk.functions) for walk in self._running)

    @contextmanager
    def noting(self, name: str, functions: Collection[FunctionKey]) -> Iterator[list[Hashable]]:
        """Note that a use has walked some functions. The block adds all that comes of that to the list it is given."""
        if self._path is None:
            self._read_functions.update(functions)
            yield []
            return
        around = self._running[-1].names if self._running else ()
        walk = _Walk(self._path, (*around, name), functions, [])
        for function in functions:
            self._by_function[function].append(walk)
        self._running.append(walk)
        try:
            yield walk.result
        finally:
            self._running.pop()

    def functions(self) -> list[FunctionKey]:
        return list(self._by_function)

    def ways_to(self, function: FunctionKey) -> tuple[set[str], set[str]]:
        """Return the files in whose check a function was walked, and the names of the uses that led to it."""
        paths: set[str] = set()
        names: set[str] = set()
        for walk in self._by_function.get(function, ()):
            paths.add(walk.path)
            names.update(walk.names)
        return paths, names

    def digest_of(self, function: FunctionKey) -> str:
        """Return a digest of the results of all the walks through a function."""
        parts = []
        for walk in self._by_function.get(function, ()):
            parts.append(walk.path)
            parts += map(self._spelt, walk.result)
        return digest("\n".join(parts).encode(errors="replace")).hex()
