"""A project's Python configs, as a source of uses and faults."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.tree import ConfigError, ConfigTable, Place, Text
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Use, UseEvent
from indexer.frameworks.openmmlab.files import find_configs
from indexer.frameworks.openmmlab.imports import ConfigImports
from indexer.frameworks.openmmlab.launches import run_of_launch
from indexer.frameworks.openmmlab.loading import PythonConfig, PythonConfigLoader
from indexer.frameworks.openmmlab.overrides import apply_options, misspelt_keys, read_options, watch_numbers
from indexer.frameworks.openmmlab.registries import LIBRARIES
from indexer.frameworks.openmmlab.runner import ConfigRunner
from indexer.frameworks.openmmlab.scopes import Scopes
from indexer.frameworks.openmmlab.styles import is_whole, lazy_import_errors
from indexer.frameworks.protocol import CheckedRun, Codebase, ConfigSource, ConfiguredRun
from indexer.launches.launch import TYPED, ParsedLaunch
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.spelling import intended


class PythonConfigs(ConfigSource):
    is_exclusive = True

    def __init__(self, codebase: Codebase, loader: PythonConfigLoader, scopes: Scopes) -> None:
        self.checker = Checker(scopes)
        self._codebase = codebase
        self._loader = loader
        self._scopes = scopes
        self._imports = ConfigImports(codebase.registrations, scopes.scripts)
        self._runner = ConfigRunner(scopes)

    @cached_property
    def paths(self) -> Sequence[str]:
        zoo = self._codebase.zoo
        paths = find_configs(zoo.machine.library.tree, self._loader.files.listing)
        if paths:  # such configs build most of what is registered
            self._codebase.code.expect_constructors(zoo.entries)
        return paths

    def takes(self, path: str) -> bool:
        return path.endswith(".py")

    def load(self, path: str) -> PythonConfig | None:
        return self._loader.load(path) if self.takes(path) else None

    def forget(self, path: str) -> None:
        self._loader.forget(path)
        self._runner = ConfigRunner(self._scopes)

    def heirs(self, path: str) -> list[str]:
        return self._loader.heirs(path)

    def reached_through(self, path: str) -> list[str]:
        config = self._loader.load(path)
        if config.error or is_whole(config, self._is_inherited):
            return []
        return list(self._heirs_in_tree(path))

    def _heirs_in_tree(self, path: str) -> Iterator[str]:
        return (other for other in self.paths if path in self._loader.load(other).bases)

    def _is_inherited(self, path: str) -> bool:
        return any(self._heirs_in_tree(path))

    def events(self, path: str) -> list[UseEvent]:
        return self._events_of(self._loader.load(path))

    def check_launch(self, launch: ParsedLaunch) -> CheckedRun | None:
        run = run_of_launch(launch, self._codebase.resolver.queries)
        return self.check_run(run) if run else None

    def check_run(self, run: ConfiguredRun) -> CheckedRun | None:
        if run.config is None or not self.takes(run.config):
            return None
        config = self._loader.load(run.config)
        if config.error:
            return CheckedRun(None, self._events_of(config))
        try:
            options = read_options(run.words)
            numbers = watch_numbers(options) if run.place.file == TYPED else {}
            values = apply_options(config.values, options)
        except ConfigError as error:
            return CheckedRun(None, [_load_fault(error)])
        unknown_words = [word for word in run.words if "=" not in word.text]
        doubts = [Doubt(Reason.NOT_FOLLOWED, word.place.location(), "an override", "its key") for word in unknown_words]
        events = self._events_of(replace(config, values=values))

        def has_read(place: Place) -> bool:
            if place in numbers:
                return numbers[place].has_mattered
            return any(word.place == place for word in run.words)

        blamed = {event.place for event in events if isinstance(event, Fault)}
        slips = [fault for fault in misspelt_keys(config.values, options) if fault.place not in blamed]
        return CheckedRun(values, [*slips, *doubts, *events], has_read)

    def _events_of(self, config: PythonConfig) -> list[UseEvent]:
        path = config.path
        if config.error:
            return [self._absent_bases(config.error) or _load_fault(config.error)]
        if not is_whole(config, self._is_inherited):
            return []
        program, import_events = self._imports.program(path, config.values)
        return [
            *config.doubts,
            *map(_load_fault, lazy_import_errors(config, self._loader)),
            *self._misspelt_scope(config.values),
            *import_events,
            *self._runner.uses(path, config.values, program),
        ]

    def components(self, path: str) -> list[Use]:
        values = self._loader.load(path).values
        program, _ = self._imports.program(path, values)
        return list(self._scopes.unfollowed(list(values.values()), program))

    def _misspelt_scope(self, values: ConfigTable) -> Iterator[Fault]:
        """A scope that is not here may be installed where the config runs, unless it is a letter off one that is."""
        scope = values.get("default_scope")
        if not isinstance(scope, Text) or scope in LIBRARIES or self._scopes.registries.library(scope) is not None:
            return
        registrations = self._codebase.registrations
        packages = {registry.partition(".")[0] for registry in registrations.registries()}
        meant = intended(scope, LIBRARIES | packages)
        if meant and registrations.has_module(meant[0]):
            suggestion = Suggestion(str(scope), (meant[0],))
            problem = f"default_scope is {scope!r}, and there is no such scope"
            advice = suggestion.question
            yield Fault(
                "unknown-name", scope.place, scope, problem, advice, (), Certainty.LIKELY, suggestion=suggestion
            )

    def _absent_bases(self, error: ConfigError) -> Fault | None:
        """A whole folder of bases may be a submodule's, or that of the library over which this project is copied."""
        folder, name = os.path.split(error.missing)
        listing = self._loader.files.listing
        is_elsewhere = any(basename(other) in (name, f"{name}.py") for other in self.paths)
        if not name or is_elsewhere or listing(folder):
            return None
        while not os.path.isdir(dirname(folder)):
            folder = dirname(folder)
        is_unfetched = not listing(folder if os.path.isdir(folder) else dirname(folder))
        # Where the loader is installed, this is the place from which the config is meant to load.
        if not is_unfetched and any(map(self._codebase.registrations.has_module, ("mmengine", "mmcv"))):
            return None
        problem = f"configs that inherit from {basename(folder)}/ are not checked, as that folder is not here"
        return Fault("absent-bases", error.place, basename(folder), problem, f"{error.problem}; fetch it to check them")


def _load_fault(error: ConfigError) -> Fault:
    subject = error.subject or error.problem
    return Fault(
        "invalid-config", error.place, subject, error.problem, error.advice, error.related, suggestion=error.suggestion
    )
