"""Every use of a name in a zoo, file by file. It can be kept in memory, and told of each config that changes."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from indexer.configs import formats
from indexer.configs.documents import Documents
from indexer.configs.loading import FileAccess, LoadedConfig
from indexer.configs.tree import Place
from indexer.constructors.checker import Checker, Review, Verdict
from indexer.constructors.code import Code
from indexer.constructors.uses import Fault
from indexer.frameworks import all_frameworks, is_python_config
from indexer.frameworks.config_libraries import CONFIG_FUNCTIONS
from indexer.frameworks.protocol import Codebase, CommandWord, ConfigSource, ConfiguredRun, UseSource, refuse_overrides
from indexer.launches.pairing import Launches
from indexer.lock.index import Index
from indexer.lookups.literals import LiteralNames
from indexer.names.registrations import ZooRegistrations
from indexer.names.resolver import NameResolver
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.uses.code_paths import CodePaths
from indexer.uses.commands import CommandFiles, CommandUses
from indexer.uses.data import DataConfigs
from indexer.uses.data_checker import DataChecker
from indexer.uses.data_files import find_data_files, may_be_config, outermost_test_folder
from indexer.uses.entry_points import EntryPoints
from indexer.uses.key_changes import SectionChanges
from indexer.uses.launch_check import LaunchCheck
from indexer.uses.library_calls import LibraryCalls
from indexer.uses.overrides import Overrides
from indexer.workspace.contents import NOTEBOOK
from indexer.zoo.assemble import Zoo


class Uses:
    """Asks the sources of uses about a file: those of the frameworks, and those that any project has."""

    def __init__(self, zoo: Zoo, files: FileAccess, index: Callable[[], Index], overrides: Sequence[str] = ()) -> None:
        """With `overrides`, a config is checked only as a program that is given them would get it."""
        self.read = files.read
        self._overrides = overrides
        self.codebase = codebase = _make_codebase(zoo, files, index)
        of_frameworks: list[UseSource] = []
        for framework in all_frameworks():
            of_frameworks += framework(files).sources(codebase)

        framework_configs = [source for source in of_frameworks if isinstance(source, ConfigSource)]
        self.data = DataConfigs(codebase, framework_configs)
        self.config_sources: list[ConfigSource] = [*framework_configs, self.data]

        self.code_paths = CodePaths(codebase)
        self._code_sources: list[UseSource] = [
            LiteralNames(zoo.machine.library, codebase.resolver, codebase.checker),
            LibraryCalls(codebase),
            *(source for source in of_frameworks if not isinstance(source, ConfigSource)),
            Overrides(codebase.resolver, self.data.names, codebase.data_checker),
            self.code_paths,
        ]

        self.commands = CommandFiles(codebase.launches, LaunchCheck(codebase, self.config_sources, self.data))
        # A command's uses are judged by the checker of whichever framework gets its config.
        checkers = dict.fromkeys([codebase.checker, *(source.checker for source in self.config_sources)])
        self._other_sources: list[UseSource] = [
            *(CommandUses(self.commands, checker) for checker in checkers),
            EntryPoints(codebase),
        ]
        self.sources: list[UseSource] = [*self.config_sources, *self._code_sources, *self._other_sources]

    # Which files

    @property
    def configs(self) -> list[str]:
        return sorted(_paths_of(self.config_sources))

    @property
    def paths(self) -> list[str]:
        """The configs, the code that names something, and the files that may be configs and could not be read."""
        return sorted(_paths_of(self.sources).union(self.data.skipped))

    def doubts_about_tests(self) -> list[Doubt]:
        """Return one doubt for each folder of tests that has configs. `paths` leaves those out."""
        zoo = self.codebase.zoo
        library = zoo.machine.library
        considered = {*self.configs, *self.codebase.data_files}
        first_configs: dict[str, str] = {}
        for path in library.tree.paths:
            if "test" in path and path not in considered:
                folder = outermost_test_folder(library, path)
                if folder and folder not in first_configs and self._is_config(path):
                    first_configs[folder] = path
        doubts = []
        for folder, path in first_configs.items():
            shown = f"{relative(folder, zoo.base)}/"
            doubts.append(Doubt(Reason.AMONG_TESTS, Location(path), f"the set of configs in {shown}", shown))
        return doubts

    def _is_config(self, path: str) -> bool:
        if path.endswith(".py"):
            return not self._is_code(path)
        if not formats.is_data_file(path) or not may_be_config(path, self.read):
            return False
        return any(source.takes(path) for source in self.config_sources)

    def takes(self, path: str) -> bool:
        """Tell whether any source has something to check in a file."""
        return bool(self._overrides or self.sources_of(path))

    def heirs(self, path: str) -> list[str]:
        """Return the configs that inherit from a file, of those that have been loaded so far."""
        return [heir for source in self.config_sources for heir in source.heirs(path)]

    def reached_through(self, path: str) -> list[str]:
        """Return the configs through which a file is checked, if it is a fragment."""
        if self._overrides:
            return []
        heirs: list[str] = []
        for source in self.sources_of(path):
            if isinstance(source, ConfigSource):
                heirs += source.reached_through(path)
        return list(dict.fromkeys(heirs))

    def forget(self, path: str) -> None:
        """Drop what was worked out from a config whose text has changed. A change to the code needs a new zoo."""
        for config_source in self.config_sources:
            config_source.forget(path)
        self.commands.forget(path)
        for source in self.sources:
            source.checker.forget_events()

    # What is in a file

    def load(self, path: str) -> LoadedConfig:
        """Return a config as its framework loads it."""
        return self.data.load(path)

    def faults(self, path: str) -> list[Fault]:
        return self.review(path).faults

    def review(self, path: str) -> Review:
        """Return the faults and the doubts of all that a file leads to."""
        if self._overrides:
            return self._review_with_overrides(path)
        review = Review()
        sources = self.sources_of(path)
        if not sources and (doubt := self.data.doubt_about(path)):
            review.doubts.append(doubt)
        for source in sources:
            review.add(source.checker.review(source.events(path)))
        return review

    def verdicts(self, path: str, seen: set[Hashable] | None = None, words: tuple[str, ...] = ()) -> Iterator[Verdict]:
        """Yield each use that a file leads to, with what it names. Share `seen` to get what files share only once."""
        for source in self.sources_of(path):
            yield from source.checker.walk(source.events(path), seen, words)

    def guesses(self, path: str, words: tuple[str, ...] = ()) -> Iterator[Verdict]:
        """Yield what the components in a config would name, whether or not anything is known to build them."""
        for source in self.sources_of(path):
            if isinstance(source, ConfigSource) and path in source.paths:
                yield from source.checker.walk(source.components(path), None, words)

    def review_run(self, run: ConfiguredRun) -> Review | None:
        """Return the faults and the doubts of a config as one run gets it, or None if no framework can tell."""
        for source in self.config_sources:
            if checked := source.check_run(run):
                review = source.checker.review(checked.events)
                if checked.values is not None and not source.is_exclusive:
                    uses = self.data.uses_in(run.config or run.place.file, checked.values)
                    review.add(self.data.checker.review(uses))
                return review
        return None

    def _review_with_overrides(self, path: str) -> Review:
        words = [CommandWord(word, Place(path)) for word in self._overrides]
        review = self.review_run(ConfiguredRun(path, words, Place(path)))
        if review is None:
            raise refuse_overrides(path)
        return review

    def sources_of(self, path: str) -> list[UseSource]:
        """Return the sources that have something to check in a file."""
        other_sources = [source for source in self._other_sources if source.takes(path)]
        if path.endswith(NOTEBOOK):
            return [*(source for source in self._code_sources if source.takes(path)), *other_sources]
        if other_sources:
            return other_sources
        if self._is_code(path):
            code_sources = [source for source in self._code_sources if source.takes(path)]
            if code_sources:
                return code_sources
        config_sources: list[UseSource] = []
        for source in self.config_sources:
            if source.takes(path):
                config_sources.append(source)
                if source.is_exclusive:
                    break
        return config_sources

    def _is_code(self, path: str) -> bool:
        contents = self.codebase.zoo.machine.library.tree.contents
        # Unnoted, since a framework's own search for its configs shows any edit that makes one of a file.
        return path.endswith(".py") and not is_python_config(path, contents.unnoted(path) if path in contents else b"")


def _paths_of(sources: Sequence[UseSource]) -> set[str]:
    return {path for source in sources for path in source.paths}


def _make_codebase(zoo: Zoo, files: FileAccess, index: Callable[[], Index]) -> Codebase:
    code = Code(zoo.machine)
    registrations = ZooRegistrations(zoo)
    resolver = NameResolver(zoo, code, registrations, CONFIG_FUNCTIONS)
    documents = Documents(files)
    data_files = find_data_files(zoo.machine.library, files.read)
    key_changes = SectionChanges(resolver.queries, documents, data_files)
    loaders = [loader for framework in all_frameworks() for loader in framework.loaders]
    return Codebase(
        zoo=zoo,
        code=code,
        registrations=registrations,
        resolver=resolver,
        launches=Launches(zoo, resolver.scripts, resolver.queries, files, loaders),
        index=index,
        checker=Checker(resolver),
        data_checker=DataChecker(resolver, key_changes, zoo.base),
        documents=documents,
        data_files=data_files,
    )
