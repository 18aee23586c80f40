"""Loads a config over the files that it inherits from, which are its *bases*.

    _base_: [../models/small.yaml, ../schedule.yaml]
    model: {depth: 50}

Every library has its own way to name bases and to merge them. The rest is the same for all, and is here: each file is
loaded once, a base knows its heirs, and a missing base, a cycle and too long a chain are errors.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from posixpath import basename, dirname
from typing import Generic, TypeVar

from indexer.configs import formats
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, LoadFailure, Place, Reader, read_disk
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import Suggestion, suggest
from indexer.plumbing.paths import relative

MAX_BASES_DEEP = 50
"""Far more than anyone writes, and few enough for Python's stack."""


def list_directory(directory: str) -> list[str]:
    """Return the names in a directory, in order. One that cannot be listed has none."""
    try:
        return sorted(os.listdir(directory))
    except (OSError, ValueError):
        return []


@dataclass(frozen=True)
class FileAccess:
    """How a loader gets at the world. Through it the editor supplies unsaved text, and the cache sees what was read."""

    read: Reader = read_disk
    listing: Callable[[str], list[str]] = list_directory
    find_package: Callable[[str], str | None] = lambda name: None
    """Returns the directory of a package, in the tree or installed."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """The environment variables that a config may read. Only commands that show a config's values supply any."""


@dataclass
class LoadedConfig:
    """A config with its bases merged. It is filled in as it loads; a framework may derive a record with more fields."""

    path: str
    values: ConfigValue = None
    """Parts are shared with other configs, so copy what you change. None if it does not load."""
    error: ConfigError | None = None
    """Why it does not load. That may lie in a base."""
    bases: set[str] = field(default_factory=set)
    """Every file that it inherits from, however remotely, or looked for in vain."""
    is_partial: bool = False
    """It inherits from something that we have not read, so it may have more keys than these."""
    includes_more: bool = False
    """It is partial because of a key such as `include`, which only the project's own loader understands."""
    doubts: list[Doubt] = field(default_factory=list)
    """What could not be read of it and of its bases."""


@dataclass(frozen=True)
class BaseReference:
    """Where a config names one of its bases."""

    path: str
    """The file that is meant, which may not exist."""
    written: str
    place: Place


ConfigT = TypeVar("ConfigT", bound=LoadedConfig)


class ConfigLoader(ABC, Generic[ConfigT]):
    """Works out each file once, until `forget` is told of a change.

    A library gives `bases_of` and `merge`. One that finds its bases only as it evaluates a file gives `values_of` too,
    and calls `inherit` for each.
    """

    cycle_subject = ""
    """The `subject` of the error for a cycle of bases. If empty, it is the base that closes the cycle."""

    def __init__(self, files: FileAccess, record: type[ConfigT]) -> None:
        self.files = files
        self._record = record
        self._configs: dict[str, ConfigT] = {}
        self._chain: list[str] = []
        """The files that are being loaded, each for the one before it."""

    @abstractmethod
    def bases_of(self, config: ConfigT, own: ConfigTable) -> tuple[Sequence[BaseReference], ConfigTable]:
        """Return the bases that a file's own values name, in the order of merging, and those values without them."""

    @abstractmethod
    def merge(self, config: ConfigT, base: ConfigTable, child: ConfigTable) -> ConfigTable:
        """Return the child laid over its base, changing neither."""

    def load(self, path: str) -> ConfigT:
        if path in self._configs:
            return self._configs[path]
        config = self._record(path)
        self._chain.append(path)
        try:
            config.values = self.values_of(config)
        except ConfigError as error:
            config.error = error
        except RecursionError:
            config.error = formats.too_large(path)
        finally:
            self._chain.pop()
        # Where a cycle closes, and how deep a base lies, depend on the config that was asked for.
        depends_on_heir = (
            bool(self._chain) and config.error is not None and config.error.kind is LoadFailure.ENDLESS_BASES
        )
        if not depends_on_heir:
            self._configs[path] = config
        return config

    def forget(self, path: str) -> None:
        """Drop a file whose text has changed, and all that inherit from it."""
        for stale in (path, *self.heirs(path)):
            self._configs.pop(stale, None)

    def heirs(self, path: str) -> list[str]:
        """Return the configs that inherit from a file, of those that have been loaded so far."""
        return [config.path for config in self._configs.values() if path in config.bases]

    def values_of(self, config: ConfigT) -> ConfigValue:
        """Return the values of a YAML, JSON or TOML file, laid over those of its bases. Raises `ConfigError`."""
        own = formats.read(config.path, self.files.read(config.path) or b"")
        if type(own) is not ConfigTable:
            return own
        references, own = self.bases_of(config, own)
        inherited = ConfigTable(own.place)
        for reference in references:
            base = self.inherit(config, reference)
            if type(base.values) is ConfigTable:
                inherited = self.merge(config, inherited, base.values)
            else:
                config.is_partial = True
        return self.merge(config, inherited, own) if inherited else own

    def inherit(self, heir: ConfigT, reference: BaseReference) -> ConfigT:
        """Return a base, loaded, and note it in its heir. Raises `ConfigError` if the base does not load."""
        heir.bases.add(reference.path)
        self._refuse_endless_chain(heir, reference)
        if not self.exists(reference.path):
            raise self.missing_base(heir, reference)
        base = self.load(reference.path)
        heir.bases |= base.bases
        heir.is_partial |= base.is_partial
        heir.includes_more |= base.includes_more
        heir.doubts += base.doubts
        if base.error:
            raise base.error
        return base

    def exists(self, path: str) -> bool:
        return path in self._configs or ("\0" not in path and self.files.read(path) is not None)

    def missing_base(self, heir: ConfigT, reference: BaseReference) -> ConfigError:
        """Return the error for a base that has no file, with the files that may have been meant."""
        folder = dirname(reference.path)
        neighbours = [name for name in self.files.listing(folder) if f"{folder}/{name}" != heir.path]
        suggestion = _suggest_file(reference.written, neighbours)
        advice = suggestion.question or "add the file, or name another"
        if not neighbours and basename(reference.path) in self.files.listing(dirname(heir.path)):
            advice = "it is beside this file, and the path starts from here"
        problem = f"the base {reference.written} does not exist"
        subject = str(reference.written)
        return ConfigError(
            reference.place, problem, advice, subject=subject, suggestion=suggestion, missing=reference.path
        )

    def _refuse_endless_chain(self, heir: ConfigT, reference: BaseReference) -> None:
        if reference.path in self._chain:
            cycle = [*self._chain[self._chain.index(reference.path) :], reference.path]
            problem = f"the bases form a cycle: {' -> '.join(relative(path, dirname(heir.path)) for path in cycle)}"
        elif len(self._chain) > MAX_BASES_DEEP:
            problem = f"the bases go deeper than the limit of {MAX_BASES_DEEP} files"
        else:
            return
        subject = self.cycle_subject or str(reference.written)
        raise ConfigError(
            reference.place, problem, "remove one of them", subject=subject, kind=LoadFailure.ENDLESS_BASES
        )


def _suggest_file(written: str, neighbours: Sequence[str]) -> Suggestion:
    """Return the paths that a user may have meant, which differ from the written one in the file's name alone."""
    name = basename(written)
    folder = written.removesuffix(name)
    with_suffix = [other for other in neighbours if os.path.splitext(other)[0] == name]
    meant = with_suffix or suggest(name, neighbours, CLOSE).replacements
    return Suggestion(str(written), tuple(folder + other for other in meant))
