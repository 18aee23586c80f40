"""The configs of a tree's Hydra apps, as a source of uses and faults."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field, replace
from functools import cached_property

from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, ConfigTable
from indexer.constructors.uses import UseEvent
from indexer.frameworks.hydra.apps import App
from indexer.frameworks.hydra.command_line import CommandLine
from indexer.frameworks.hydra.composing import merge_files
from indexer.frameworks.hydra.instantiation import InstantiationCheck, targets_in_overrides
from indexer.frameworks.hydra.launches import check_launch, is_always_replaced, is_made_later, written_command_lines
from indexer.frameworks.hydra.meanings import Meanings
from indexer.frameworks.hydra.overrides import parse_override
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.reads import ConfigFlow, read_events
from indexer.frameworks.hydra.references import ReferenceCheck
from indexer.frameworks.hydra.refusals import as_fault, refusal_events
from indexer.frameworks.hydra.resolvers import ResolverCheck
from indexer.frameworks.hydra.runs import RunCheck
from indexer.frameworks.hydra.search_path import SUFFIX
from indexer.frameworks.hydra.survey import Survey
from indexer.frameworks.hydra.swept_keys import swept_key_faults
from indexer.frameworks.hydra.trials import MAX_COMPOSITIONS, Trial, TrialPlanner
from indexer.frameworks.protocol import CheckedRun, Codebase, ConfigSource, ConfiguredRun, Meaning
from indexer.frameworks.targets.nodes import Targets
from indexer.launches.launch import ParsedLaunch
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location


@dataclass
class _Checked:
    """What all apps come to."""

    events: dict[str, list[UseEvent]] = field(default_factory=lambda: defaultdict(list))
    """By the file that they are checked through. Each config has an entry, and some Python files have."""
    trials: list[Trial] = field(default_factory=list)
    surveys: dict[App, Survey] = field(default_factory=dict)
    excused: set[UseEvent] = field(default_factory=set)
    """The faults of absent configs that commands replace or make."""

    def add(self, path: str, events: Iterable[UseEvent]) -> None:
        self.events[path] += events


class HydraConfigs(ConfigSource):
    def __init__(self, codebase: Codebase, project: HydraProject, targets: Targets) -> None:
        self.checker = codebase.data_checker
        self._queries = codebase.resolver.queries
        self._data_files = codebase.data_files
        self._targets = targets
        self.project = project
        self._loaded: dict[str, LoadedConfig] = {}
        self._resolvers = ResolverCheck(self.project)
        self._runs = RunCheck(self.project, targets, self._resolvers, self.checker)
        self._launches = codebase.launches

    # Which files

    @property
    def paths(self) -> Sequence[str]:
        configs = [path for path in self.checked.events if not path.endswith(".py")]
        return sorted({*filter(self.project.library.exists, configs), *self._misspelt_resolvers})

    def takes(self, path: str) -> bool:
        return self.is_composed(path) or path in self._misspelt_resolvers

    def is_composed(self, path: str) -> bool:
        return not path.endswith(".py") and path in self.checked.events

    def events(self, path: str) -> Sequence[UseEvent]:
        return self.checked.events.get(path) or self._misspelt_resolvers.get(path, [])

    def check_launch(self, launch: ParsedLaunch) -> CheckedRun | None:
        run = check_launch(launch, self._runs, self.project, self._launches)
        if run is None or launch.launch.is_typed:  # one that is about to be made needs its files now
            return run
        return replace(run, events=[event for event in run.events if event not in self.checked.excused])

    def check_run(self, run: ConfiguredRun) -> CheckedRun | None:
        return self._runs.check(run)

    def load(self, path: str) -> LoadedConfig | None:
        """Return what a file and those that it brings in set, each under the keys where the program finds it."""
        if not self.is_composed(path):
            return None
        if path not in self._loaded:
            self._loaded[path] = self._merge_own_files(path)
        return self._loaded[path]

    def _merge_own_files(self, path: str) -> LoadedConfig:
        holding = self._trials_holding.get(path, [])
        trial = next((trial for trial in holding if trial.head == path), holding[0] if holding else None)
        files = trial.own_files if trial and trial.head == path else {path}
        layers = trial.composition.defaults.layers if trial and trial.composition else []
        try:
            values = merge_files([layer for layer in layers if layer.file and layer.file.place.file in files])
        except ConfigError:  # which is among the events
            values = None
        file = next((layer.file for layer in layers if layer.file and layer.file.place.file == path), None)
        if values is not None and trial and trial.is_guess and file and isinstance(file.values, ConfigTable):
            # Nothing chooses it, so it may just as well be the primary config of another program.
            for key, value in file.values.items():
                if key not in values:
                    values.put(key, value, file.values.places.get(key))
        return LoadedConfig(path, values, is_partial=True)

    def heirs(self, path: str) -> list[str]:
        heads = (trial.head for trial in self._trials_holding.get(path, ()) if path in trial.own_files)
        return [head for head in dict.fromkeys(heads) if head != path]

    def reached_through(self, path: str) -> list[str]:
        return self.heirs(path)

    def meaning_at(self, at: Location) -> Meaning | None:
        return Meanings(self.project, self.checked.surveys).meaning_at(at)

    def completions_at(self, at: Location, before: str) -> Sequence[Meaning]:
        return Meanings(self.project, self.checked.surveys).completions_at(at, before)

    def forget(self, path: str) -> None:
        self.project.folders.forget(path)
        if path.endswith((SUFFIX, ".yml")):
            self._loaded.clear()
            for result in ("checked", "_trials_holding", "_misspelt_resolvers"):
                vars(self).pop(result, None)

    @cached_property
    def _trials_holding(self) -> dict[str, list[Trial]]:
        holding = defaultdict(list)
        for trial in self.checked.trials:
            if not trial.composition:
                continue
            for path in trial.composition.files:
                holding[path].append(trial)
        return holding

    # What is in them

    @cached_property
    def checked(self) -> _Checked:
        checked = _Checked()
        by_folders: dict[tuple[str, ...], list[App]] = defaultdict(list)
        for app in self.project.apps:
            if app.folders is None:
                checked.add(app.script, [Doubt(Reason.NOT_FOLLOWED, app.place.location(), "its config", "the folder")])
            else:
                by_folders[app.folders].append(app)
        for script in sorted({app.script for app in self.project.apps if not app.task}):
            checked.add(script, targets_in_overrides(self._queries, script))
        for apps in by_folders.values():
            self._check_apps(apps, checked)
        surveys = dict.fromkeys(checked.surveys.values())
        reference_checks = [ReferenceCheck(survey, self._targets, self._queries) for survey in surveys]
        resolved = {place for references in reference_checks for place in references.resolved}
        for references in reference_checks:
            for path, event in references.events(resolved):
                checked.add(path, [event])
        return checked

    @cached_property
    def _command_lines(self) -> dict[str, list[CommandLine]]:
        return written_command_lines(self._launches, {app.script for app in self.project.apps if app.task})

    def _check_apps(self, apps: Sequence[App], checked: _Checked) -> None:
        """Check the apps that share a config folder."""
        planner = self._plan(apps, checked)
        lines = [line for app in apps for line in self._command_lines[app.script]]
        survey = Survey(planner.trials, [override for line in lines for override in line.overrides])
        checked.trials += survey.trials
        checked.surveys.update(dict.fromkeys(apps, survey))
        if planner.is_cut_short:
            limit = f"trying more than {MAX_COMPOSITIONS:,} compositions"
            checked.add(apps[0].script, [Doubt(Reason.PAST_LIMIT, apps[0].place.location(), "some option", limit)])
        for trial in survey.trials:
            excused = self._excused_by_commands(trial, apps)
            checked.excused.update(excused)
            for event in refusal_events(survey, trial):
                checked.add(trial.head, excused.get(event, [event]))
        for fault in swept_key_faults(survey):
            checked.add(fault.place.file, [fault])
        instantiation = InstantiationCheck(survey, self._targets, self.checker)
        for path, event in instantiation.events():
            checked.add(path, [event])
        composed = {path for trial in survey.trials if trial.composition for path in trial.composition.files}
        for path in sorted({*composed, *self.project.configs_of(apps[0])}):
            if path.endswith((SUFFIX, ".yml")):
                checked.add(path, self._events_of_file(path, apps[0], instantiation))
        for app in apps:
            if app.task and any(trial.is_sound and not trial.is_guess for trial in survey.trials):
                checked.add(app.script, read_events(ConfigFlow(self._queries, app.task), survey, self._queries))

    def _plan(self, apps: Sequence[App], checked: _Checked) -> TrialPlanner:
        planner = TrialPlanner()
        for app in apps:
            if isinstance(app.config_name, str):
                primary = self.project.primary(app, app.config_name, app.place)
                try:
                    overrides = [parse_override(word, word.place) for word in app.overrides]
                except ConfigError as error:
                    checked.add(app.script, [as_fault(error, app.script)])
                else:
                    planner.start(primary.search_path.file_of(app.config_name) or app.script, primary, overrides)
        planner.try_options()
        planner.guess(self.project.configs_of(apps[0]), self.project.primary(apps[0], None, apps[0].place))
        return planner

    def _excused_by_commands(self, trial: Trial, apps: Sequence[App]) -> dict[UseEvent, list[UseEvent]]:
        """Return the faults of absent configs that are none, each with what to say in its place."""
        scripts = [app.script for app in apps if trial.is_written and app.place == trial.primary.place]
        lines = [line for script in scripts for line in self._command_lines[script] if line.composes]
        excused: dict[UseEvent, list[UseEvent]] = {}
        for error in trial.errors:
            fault = as_fault(error, trial.head)
            if is_always_replaced(error, lines):
                excused[fault] = []
            elif is_made_later(error, trial.primary.search_path, self._launches):
                excused[fault] = [Doubt(Reason.NOT_HERE, fault.place.location(), "this entry", repr(error.subject))]
        return excused

    def _events_of_file(self, path: str, app: App, instantiation: InstantiationCheck) -> Iterator[UseEvent]:
        try:
            file = self.project.folders.load(path, is_legacy=app.is_legacy)
        except ConfigError as error:
            yield as_fault(error, path)
            return
        if file:
            yield from self._resolvers.events(file.values)
            yield from instantiation.events_of_leftovers(file.values)

    @cached_property
    def _misspelt_resolvers(self) -> dict[str, list[UseEvent]]:
        """The faults of the YAML files outside any app, which code may give to OmegaConf itself."""
        found = {}
        if self._queries.importers("omegaconf"):
            for path in self._data_files:
                if not path.endswith((SUFFIX, ".yml")) or self.is_composed(path):
                    continue
                try:
                    has_interpolation = b"${" in (self.project.folders.read(path) or b"")
                    file = self.project.folders.load(path, is_legacy=True) if has_interpolation else None
                except ConfigError:  # then it is not OmegaConf's
                    continue
                if file and (events := list(self._resolvers.events(file.values, only_misspellings=True))):
                    found[path] = events
        return found


class HydraCode:
    """The faults that lie in Python files: a primary config that is missing, a stored target, a key that is read."""

    def __init__(self, configs: HydraConfigs) -> None:
        self.checker = configs.checker
        self._configs = configs

    @property
    def paths(self) -> Sequence[str]:
        return [path for path in self._configs.checked.events if self.takes(path)]

    def takes(self, path: str) -> bool:
        return path.endswith(".py") and bool(self._configs.checked.events.get(path))

    def events(self, path: str) -> Sequence[UseEvent]:
        return self._configs.checked.events.get(path, [])
