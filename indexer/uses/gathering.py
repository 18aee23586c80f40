"""Every use of a name in a zoo, file by file. It can be kept in memory, and told of each config that changes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Protocol

from indexer.configs.tree import Reader
from indexer.constructors.checker import Checker, Review, Verdict
from indexer.constructors.code import Code
from indexer.constructors.uses import Fault, UseEvent
from indexer.frameworks.cerebras.uses import ParamsFiles
from indexer.frameworks.openmmlab.calls import ScopedCalls
from indexer.frameworks.openmmlab.files import find_configs, is_config_in
from indexer.frameworks.openmmlab.loading import Loader
from indexer.frameworks.openmmlab.project import PythonConfigs
from indexer.frameworks.openmmlab.scopes import Scopes
from indexer.lock.index import Index
from indexer.lock.records import Layout
from indexer.lookups.literals import LiteralNames
from indexer.names.registrations import ZooRegistrations
from indexer.names.resolver import NameResolver
from indexer.uses.data import DataConfigs
from indexer.uses.overrides import Overrides
from indexer.workspace.roles import is_test
from indexer.zoo.assemble import Zoo


class Source(Protocol):
    """One kind of file that makes uses."""

    checker: Checker

    @property
    def paths(self) -> Sequence[str]:
        """Those in the tree."""

    def takes(self, path: str) -> bool:
        """Whether a file that was named is of this kind."""

    def events(self, path: str) -> Sequence[UseEvent]:
        """The file's outermost uses, and the faults and doubts that need no checker."""

    def reached_through(self, path: str) -> list[str]:
        """The files through which a fragment is checked."""

    def forget(self, path: str) -> None: ...


class Uses:
    def __init__(
        self, zoo: Zoo, loader: Loader, listing: Callable[[str], list[str]], index: Callable[[], Index]
    ) -> None:
        """Config text comes from the loader's reader, and the names in a directory from `listing`."""
        self.loader = loader
        self.read: Reader = loader.read
        tree = zoo.machine.library.tree
        code, holdings, library = Code(zoo.machine), ZooRegistrations(zoo), zoo.machine.library
        scopes, plain = Scopes(code, holdings), NameResolver(zoo, code, holdings)
        python, checker = PythonConfigs(loader, scopes, lambda: find_configs(tree, listing)), Checker(plain)
        self._configs: list[Source] = [python]
        if any(isinstance(record, Layout) for record in zoo.records) or zoo.machine.upstreams.indexes:
            files = [path for path in tree.contents if not path.endswith(".py") and not is_test(library, path)]
            self._configs.append(ParamsFiles(index, files, self.read, checker))
        others = self._configs[1:]
        self.data = DataConfigs(zoo, plain, self.read, lambda path: any(it.takes(path) for it in others))
        self._configs.append(self.data)
        self._code: list[Source] = [LiteralNames(library, plain, checker)]
        self._code.append(ScopedCalls(zoo.machine, scopes, python.checker))
        self._code.append(Overrides(plain, self.data.names, self.data.checker))
        self.sources = self._configs + self._code
        self._contents, self._python = tree.contents, python
        self._expect_constructors = partial(code.expect_constructors, zoo.entries)

    @property
    def configs(self) -> list[str]:
        return sorted({path for source in self._configs for path in source.paths})

    @property
    def paths(self) -> list[str]:
        """The configs, and the code that names something."""
        if self._python.paths:  # such configs build most of what is registered
            self._expect_constructors()
        return sorted({path for source in self.sources for path in source.paths})

    def _sources_of(self, path: str) -> list[Source]:
        is_code = path.endswith(".py") and not is_config_in(self._contents, path)
        found = [source for source in self._code if is_code and source.takes(path)]
        return found or [source for source in self._configs if source.takes(path)][:1]

    def takes(self, path: str) -> bool:
        """Whether there is a source for a file."""
        return bool(self._sources_of(path))

    def heirs(self, path: str) -> list[str]:
        """Of the configs that have been loaded, those that inherit from a file."""
        return self.loader.heirs(path) + self.data.documents.heirs(path)

    def faults(self, path: str) -> list[Fault]:
        return self.review(path).faults

    def review(self, path: str) -> Review:
        """Return the faults and the doubts of all that a file leads to."""
        review = Review()
        for source in self._sources_of(path):
            review.add(source.checker.review(source.events(path)))
        return review

    def verdicts(self, path: str, seen: set[Hashable] | None = None, words: tuple[str, ...] = ()) -> Iterator[Verdict]:
        """Each use that the file leads to, with what it names. Share `seen` to get what files share only once."""
        for source in self._sources_of(path):
            yield from source.checker.walk(source.events(path), seen, words)

    def guesses(self, path: str, words: tuple[str, ...] = ()) -> Iterator[Verdict]:
        """What the components in a config would name, whether or not anything is known to build them."""
        for source in self._sources_of(path):
            if isinstance(source, PythonConfigs) and path in source.paths:
                yield from source.checker.walk(source.components(path), None, words)

    def reached_through(self, path: str) -> list[str]:
        return [other for source in self._sources_of(path) for other in source.reached_through(path)]

    def forget(self, path: str) -> None:
        """The text of a config has changed. A change to the zoo's code needs a new zoo."""
        for source in self.sources:
            source.forget(path)
            source.checker.forget_events()
