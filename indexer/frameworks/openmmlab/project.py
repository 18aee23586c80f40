"""The uses that a project's Python configs make."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, Table, Text
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.frameworks.openmmlab.loading import Config, Loader
from indexer.frameworks.openmmlab.runner import Runner, is_for_engine, is_whole
from indexer.frameworks.openmmlab.scopes import LIBRARIES, Scopes
from indexer.frameworks.protocol import ConfigSource
from indexer.plumbing.errors import near
from indexer.plumbing.paths import relative


class PythonConfigs(ConfigSource):
    is_exclusive = True

    def __init__(self, loader: Loader, scopes: Scopes, find: Callable[[], list[str]]) -> None:
        self.checker, self._find = Checker(scopes), find
        self._loader, self._scopes, self._runner = loader, scopes, Runner(scopes)

    @cached_property
    def paths(self) -> Sequence[str]:
        return self._find()

    def takes(self, path: str) -> bool:
        return path.endswith(".py")

    def load(self, path: str) -> LoadedConfig | None:
        if not self.takes(path):
            return None
        config = self._loader.load(path)
        return LoadedConfig(path, config.values, config.error, set(config.bases))

    def heirs(self, path: str) -> list[str]:
        return self._loader.heirs(path)

    def forget(self, path: str) -> None:
        self._loader.forget(path)
        self._runner = Runner(self._scopes)

    def reached_through(self, path: str) -> list[str]:
        """A fragment means something only in the configs that inherit it."""
        config = self._loader.load(path)
        if config.error or is_whole(path, config.values, self._is_inherited):
            return []
        return [other for other in self.paths if path in self._loader.load(other).bases]

    def _is_inherited(self, path: str) -> bool:
        return any(path in self._loader.load(other).bases for other in self.paths)

    def events(self, path: str) -> list[Use | Fault]:
        config = self._loader.load(path)
        if error := config.error:
            subject = error.subject or error.problem
            fault = Fault("invalid-config", error.place, subject, error.problem, error.advice, error.related)
            return [self._excused(error) or fault]
        if not is_whole(path, config.values, self._is_inherited):
            return []
        faults: list[Use | Fault] = [*self._mixed_styles(config), *self._misspelt_scope(config.values)]
        program = self._program(path, config.values, faults)
        return faults + self._runner.uses(path, config.values, program)

    def components(self, path: str) -> list[Use]:
        """Every outermost table that names a component, in a fragment too."""
        values = self._loader.load(path).values
        return list(self._scopes.unfollowed(list(values.values()), self._program(path, values, [])))

    def _mixed_styles(self, config: Config) -> Iterator[Fault]:
        is_refused = is_for_engine(config.values) and not (config.uses_read_base or config.lazy_import)
        for base in sorted(config.bases) if is_refused else ():
            if place := self._loader.load(base).lazy_import:
                name = relative(base, dirname(base))
                problem = f"by this import mmengine takes {name} for a lazy-import config, which `_base_` cannot name"
                yield Fault("invalid-config", place, name, problem, "remove it, or put `_base_ = []` above it")

    def _misspelt_scope(self, values: Table) -> Iterator[Fault]:
        scope, holdings = values.get("default_scope"), self._scopes.holdings
        if isinstance(scope, Text) and scope not in LIBRARIES and self._scopes.library(scope) is None:
            known = sorted(LIBRARIES | {registry.partition(".")[0] for registry in holdings.registries()})
            meant = near(scope, known, 0.85)
            if meant and holdings.has_module(meant[0]):
                problem, advice = (
                    f"default_scope is {scope!r}, and there is no such scope",
                    f"did you mean {meant[0]!r}?",
                )
                yield Fault("unknown-name", scope.place, scope, problem, advice, (), Certainty.LIKELY)

    def _excused(self, error: ConfigError) -> Fault | None:
        """A whole folder of bases may be a submodule's, or that of the library over which this project is copied."""
        directory, name = os.path.split(error.missing)
        if not name or any(basename(other) in (name, f"{name}.py") for other in self.paths):
            return None
        if os.path.isdir(directory) and os.listdir(directory):
            return None
        while not os.path.isdir(dirname(directory)):
            directory = dirname(directory)
        # Where the loader is installed, this is the place from which the config is meant to load.
        is_empty = not os.listdir(directory if os.path.isdir(directory) else dirname(directory))
        if not is_empty and any(map(self._scopes.holdings.has_module, ("mmengine", "mmcv"))):
            return None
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
        if isinstance(wanted, list | tuple | str) and wanted and (at := values.places.get("custom_imports")):
            advice = "write custom_imports = dict(imports=[...])"
            faults.append(Fault("invalid-config", at, "custom_imports", "custom_imports must be a dict", advice))
        for name in names if isinstance(names, list | tuple) else [names] if names is not None else []:
            if not isinstance(name, str):
                is_open = True
                continue
            found, place = self._scopes.holdings.import_from(path, name), getattr(name, "place", None)
            files += found.files
            # A library that is not installed registers into its own scope, which is open already.
            is_open |= found.is_absent and not found.problem and name.partition(".")[0] not in LIBRARIES
            if found.problem and place and not may_fail:
                problem = f"custom_imports names {name!r}, and {found.problem}"
                certainty = Certainty.LIKELY if found.is_absent else Certainty.SURE
                faults.append(Fault("unknown-import", place, name, problem, found.advice or "remove it", (), certainty))
                is_open = True  # what it was to register is the same fault
            if found.files and place and (other := self._scopes.scripts.second_import(found.files[-1], name)):
                problem = f"{name} is also imported as {other.name}, so it runs, and registers, twice"
                advice = f"import it as {name} there too"
                faults.append(
                    Fault("imported-twice", place, name, problem, advice, (other.location,), Certainty.LIKELY)
                )
        # The scripts of many projects import the folder that such a key names.
        for key, folder in values.items():
            if "plugin" in str(key) and isinstance(folder, str):
                found = self._scopes.holdings.import_from(path, folder.strip("./").replace("/", "."))
                files, is_open = files + list(found.files), is_open or not found.files
        scope = values.get("default_scope")
        foreign = self._scopes.holdings.foreign_packages(path)
        return Program(tuple(files), str(scope) if isinstance(scope, str) else None, is_open, foreign)
