"""The commands in a tree's scripts and documents, as sources of uses and faults."""

from collections.abc import Sequence

from indexer.constructors.checker import Checker
from indexer.constructors.uses import UseEvent
from indexer.launches.launch import TYPED
from indexer.launches.pairing import Launches
from indexer.source.commands.records import kind_of
from indexer.uses.launch_check import CheckedCommands, LaunchCheck


class CommandFiles:
    """Checks each file of commands once."""

    def __init__(self, launches: Launches, check: LaunchCheck) -> None:
        self._launches = launches
        self._check = check
        self._checked: dict[str, CheckedCommands] = {}

    @property
    def paths(self) -> Sequence[str]:
        return [path for path in self._launches.commands.paths if self._launches.found_in(path)]

    def takes(self, path: str) -> bool:
        return path in self._checked or (kind_of(path) is not None and path in self._launches.commands.paths)

    def checked(self, path: str) -> CheckedCommands:
        if path not in self._checked:
            self._checked[path] = self._check.check(path, self._launches.found_in(path))
        return self._checked[path]

    def add_typed(self, words: Sequence[str], directory: str) -> CheckedCommands:
        """Check a command that is in no file. It is then taken under the name `TYPED`."""
        found = self._launches.finder.in_typed(words, directory)
        self._checked[TYPED] = self._check.check(TYPED, found)
        return self._checked[TYPED]

    def forget(self, path: str) -> None:
        """Any file may be a config that some launch composes."""
        self._launches.forget(path)
        self._checked.clear()


class CommandUses:
    """What the commands have for one checker. Each framework has its own, for its registries."""

    def __init__(self, files: CommandFiles, checker: Checker) -> None:
        self.checker = checker
        self._files = files

    @property
    def paths(self) -> Sequence[str]:
        return self._files.paths

    def takes(self, path: str) -> bool:
        return self._files.takes(path)

    def events(self, path: str) -> Sequence[UseEvent]:
        return self._files.checked(path).events.get(self.checker, ())
