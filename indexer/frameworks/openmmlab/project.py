"""The uses that a project's Python configs make."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.checker import Checker
from indexer.configs.tree import ConfigError, Table
from indexer.configs.uses import Certainty, Fault, Program, Use
from indexer.frameworks.openmmlab.loading import Loader
from indexer.frameworks.openmmlab.runner import Runner, is_whole
from indexer.frameworks.openmmlab.scopes import LIBRARIES, Scopes


class PythonConfigs:
    def __init__(self, loader: Loader, scopes: Scopes, find: Callable[[], list[str]]) -> None:
        self.checker, self._find = Checker(scopes), find
        self._loader, self._scopes, self._runner = loader, scopes, Runner(scopes)

    @cached_property
    def paths(self) -> Sequence[str]:
        return self._find()

    def takes(self, path: str) -> bool:
        return path.endswith(".py")

    def forget(self, path: str) -> None:
        self._loader.forget(path)
        self._runner = Runner(self._scopes)

    def reached_through(self, path: str) -> list[str]:
        """A fragment means something only in the configs that inherit it."""
        config = self._loader.load(path)
        if config.error or is_whole(path, config.values):
            return []
        return [other for other in self.paths if path in self._loader.load(other).bases]

    def events(self, path: str) -> list[Use | Fault]:
        config = self._loader.load(path)
        if error := config.error:
            subject = error.subject or error.problem
            fault = Fault("invalid-config", error.place, subject, error.problem, error.advice, error.related)
            return [self._excused(error) or fault]
        if not is_whole(path, config.values):
            return []
        faults: list[Use | Fault] = []
        program = self._program(path, config.values, faults)
        return faults + self._runner.uses(path, config.values, program)

    def components(self, path: str) -> list[Use]:
        """Every outermost table that names a component, in a fragment too."""
        values = self._loader.load(path).values
        return list(self._scopes.unfollowed(list(values.values()), self._program(path, values, [])))

    def _excused(self, error: ConfigError) -> Fault | None:
        """A whole folder of bases may be a submodule's, or that of the library over which this project is copied."""
        directory, name = os.path.split(error.missing)
        if not name or any(basename(other) in (name, f"{name}.py") for other in self.paths):
            return None
        if os.path.isdir(directory) and os.listdir(directory):
            return None
        while not os.path.isdir(dirname(directory)):
            directory = dirname(directory)
        problem = f"configs that inherit from {basename(directory)}/ are not checked, as that folder is not here"
        return Fault(
            "absent-bases", error.place, basename(directory), problem, f"{error.problem}; fetch it to check them"
        )

    def _program(self, path: str, values: Table, faults: list[Use | Fault]) -> Program:
        wanted = values.get("custom_imports")
        names = wanted.get("imports") if type(wanted) is Table else wanted
        is_open = values.is_open or (type(wanted) is Table and wanted.is_open)
        may_fail = type(wanted) is not Table or wanted.get("allow_failed_imports", False) is not False
        files: list[str] = []
        for name in names if isinstance(names, list | tuple) else [names] if names is not None else []:
            if not isinstance(name, str):
                is_open = True
                continue
            found, place = self._scopes.holdings.import_from(path, name), getattr(name, "place", None)
            files += found.files
            # A library that is not installed registers into its own scope, which is open already.
            is_open |= found.is_absent and name.partition(".")[0] not in LIBRARIES
            if found.problem and place and not may_fail:
                problem = f"custom_imports names {name!r}, and {found.problem}"
                faults.append(Fault("unknown-import", place, name, problem, found.advice or "remove it"))
                is_open = True  # what it was to register is the same fault
            if found.files and place and (other := self._scopes.holdings.second_name(found.files[-1], name)):
                problem = f"{name} is also imported as {other[0]}, so it runs, and registers, twice"
                advice = f"import it as {name} there too"
                faults.append(Fault("imported-twice", place, name, problem, advice, other[1:], Certainty.LIKELY))
        # The scripts of many projects import the folder that such a key names.
        for key, folder in values.items():
            if "plugin" in str(key) and isinstance(folder, str):
                found = self._scopes.holdings.import_from(path, folder.strip("./").replace("/", "."))
                files, is_open = files + list(found.files), is_open or not found.files
        scope = values.get("default_scope")
        foreign = self._scopes.holdings.foreign_packages(path)
        return Program(tuple(files), str(scope) if isinstance(scope, str) else None, is_open, foreign)
