"""All that the rest of the program knows of a framework, and all that a framework is told.

A `Framework` loads configs, which needs only files. Given a `Codebase`, it also makes the sources that say which uses
of names there are in a file. Each method has a default, so a framework writes only those that it has an answer to.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative

if TYPE_CHECKING:  # `validate` asks every framework about a file before it knows whether any code is to be read
    from indexer.configs.documents import Documents
    from indexer.configs.loading import FileAccess, LoadedConfig
    from indexer.configs.tree import ConfigValue, Place
    from indexer.constructors.checker import Checker
    from indexer.constructors.code import Code
    from indexer.constructors.uses import Use, UseEvent
    from indexer.launches.launch import ParsedLaunch
    from indexer.launches.loaders import Loader
    from indexer.launches.pairing import Launches
    from indexer.lock.index import Index
    from indexer.lock.records import Record
    from indexer.names.registrations import ZooRegistrations
    from indexer.names.resolver import NameResolver
    from indexer.plumbing.findings import Location
    from indexer.registries.ledger import Simulation
    from indexer.zoo.assemble import Zoo


@dataclass(frozen=True)
class Codebase:
    """What is known of a tree's code. All frameworks share it, so that nothing is worked out twice."""

    zoo: Zoo
    code: Code
    registrations: ZooRegistrations
    resolver: NameResolver
    """Says whether a name is registered, unless its registry has scopes as in OpenMMLab. Its `queries` search code."""
    launches: Launches
    index: Callable[[], Index]
    """Returns the lockfile that the tree would have."""
    checker: Checker
    """Checks uses against `resolver`."""
    data_checker: Checker
    """The same for uses in YAML, JSON and TOML, which code may change between loading and building."""
    documents: Documents
    """Loads YAML, JSON and TOML over the files that a key such as `_BASE_` names."""
    data_files: Sequence[str]
    """The YAML, JSON and TOML files of the tree that may be configs: all but those of its tests."""


@dataclass(frozen=True)
class CommandWord:
    """A word as the program gets it, without the shell's quotes. Its faults are reported at `place`."""

    text: str
    place: Place
    is_whole: bool = True
    """False if it goes on with something that we cannot tell, as `lr=$RATE` does. `text` is then its start."""


@dataclass(frozen=True)
class ConfiguredRun:
    """One run of a program, as far as a command line says what its config is."""

    config: str | None
    """The file that it is given. None if that is unknown, or if the program finds its config by itself."""
    words: Sequence[CommandWord]
    """Those that change the config, in the framework's own grammar. Without a config, all after the script."""
    place: Place
    """Where to report what the command lacks."""
    script: str | None = None
    """None for `--set`, where the user names only the config."""
    directory: str = ""
    """The working directory, if there is a script."""


@dataclass(frozen=True)
class RunOptions:
    """What the user says of one run, for which a config is to be loaded."""

    overrides: Sequence[CommandWord]
    """The words of the program's command line that change its config, in the framework's own grammar."""
    resolves: bool
    """Whether references from one value to another are to be filled in."""
    read_code: Callable[[str], Simulation | None]
    """Returns an interpreter on the tree in which nothing has run yet, or None if no Python file has that text."""
    codebase: Callable[[], Codebase]
    """Returns all that is known of the code, which costs as much as a `build`."""


@dataclass(frozen=True)
class CheckedRun:
    """The config of one run, and what a framework finds in it."""

    values: ConfigValue
    events: Sequence[UseEvent]
    has_read: Callable[[Place], bool] = lambda place: True
    """Tells, once the events have been checked, whether the value in the command's word at a place played a part."""


@dataclass(frozen=True)
class Meaning:
    """What a word means to a framework, for an editor to show: an option of a group, say, or a key of a config."""

    word: str
    """As it is written. A completion puts it in place of the letters, digits, `_` and `-` around the cursor."""
    definitions: tuple[Location, ...] = ()
    """Where it is defined, the place that prevails first."""
    summary: str = ""
    """One line of plain text that is shown beside the word, such as its value."""
    details: str = ""
    """More lines of plain text, for a hover."""


class UseSource(Protocol):
    """One kind of file that makes uses. A source of uses in Python code needs no more than this."""

    checker: Checker

    @property
    def paths(self) -> Sequence[str]:
        """The files of the tree that it has something to check in."""

    def takes(self, path: str) -> bool:
        """Tell whether it has something to check in a file, which may lie outside the tree."""

    def events(self, path: str) -> Sequence[UseEvent]:
        """Return a file's outermost uses, and the faults and doubts that need no checker."""


class ConfigSource(ABC):
    """A source of uses whose files are configs. These inherit from each other, and change while the code stands."""

    checker: Checker
    is_exclusive = False
    """Whether a file that it takes is closed to later sources. If not, names are also sought in what `load` gives."""

    @property
    @abstractmethod
    def paths(self) -> Sequence[str]:
        """The configs of the tree that it has something to check in."""

    @abstractmethod
    def takes(self, path: str) -> bool:
        """Tell whether it has something to check in a file, which may lie outside the tree."""

    @abstractmethod
    def events(self, path: str) -> Sequence[UseEvent]:
        """Return a config's outermost uses, and the faults and doubts that need no checker."""

    @abstractmethod
    def forget(self, path: str) -> None:
        """Drop what was worked out from a file, whose text has changed."""

    def load(self, path: str) -> LoadedConfig | None:
        """Return a config as the framework loads it, or None if it has no way of its own for that file."""
        return None

    def check_run(self, run: ConfiguredRun) -> CheckedRun | None:
        """Return what a config comes to under a command line's overrides, or None if the run is not its to judge."""
        return None

    def check_launch(self, launch: ParsedLaunch) -> CheckedRun | None:
        """Return what the config of a launch comes to, or None if its script is not this framework's."""
        return None

    def heirs(self, path: str) -> list[str]:
        """Return the configs that inherit from a file, of those that have been loaded so far."""
        return []

    def reached_through(self, path: str) -> list[str]:
        """Return the configs through which a file is checked, if it is a fragment that means nothing alone."""
        return []

    def components(self, path: str) -> Sequence[Use]:
        """Return a use for each outermost mapping such as `dict(type="Stem")`, even if nothing is known to build it."""
        return []

    def declared_defaults(self, path: str) -> Mapping[Location, dict[str, str]]:
        """Return the defaults that a schema has for the keys that a config's mappings lack, by where each starts."""
        return {}

    def meaning_at(self, at: Location) -> Meaning | None:
        """Return what the word at a place means, where it is no use of a name. The file may be code or any other."""
        return None

    def completions_at(self, at: Location, before: str) -> Sequence[Meaning]:
        """Return the words that may be written at the cursor. `before` is its line up to there, as it is typed now.

        A half-typed file may not parse. It is then read as it last did, and `at` is the nearest place in that text.
        """
        return []


class Framework:
    """One library's rules. An instance lasts for one command, or in the editor until the code changes."""

    loaders: Sequence[Loader] = ()
    """Its functions that load a config by its path."""

    def __init__(self, files: FileAccess) -> None:
        self.files = files

    @staticmethod
    def is_python_config(path: str, data: bytes) -> bool:
        """Tell whether a Python file is one of its configs, and not code."""
        return False

    @staticmethod
    def as_python(path: str, text: str) -> str:
        """Return the text of a Python config with its templates filled in, where those are not Python."""
        return text

    def load(self, path: str) -> LoadedConfig | None:
        """Return the config that a program would get from a file, or None if the file is not this framework's."""
        return None

    def load_for_run(self, path: str, run: RunOptions) -> LoadedConfig | None:
        """Return the config of one run, for a framework that takes overrides or must read code to load a file."""
        return None

    def records(self, zoo: Zoo) -> Sequence[Record]:
        """Return what it adds to the lockfile: the names that files, and not code, make available."""
        return []

    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        """Return its sources of uses in a tree. Those that read configs derive from `ConfigSource`."""
        return []


def refuse_overrides(path: str) -> ZooIndexError:
    """Return the error for overrides of a config that no framework has rules to apply them to."""
    problem = f"--set cannot be used with {relative(path)}, as nothing says how its program reads overrides"
    return ZooIndexError(f"{problem}; name a config of Hydra, OpenMMLab or yacs, from the folder of its project")
