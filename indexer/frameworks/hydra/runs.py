"""Judges one run of an app: the composition that a command line asks for, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import dirname

from indexer.configs.tree import ConfigError, ConfigTable, Place
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, UseEvent
from indexer.frameworks.hydra.apps import App
from indexer.frameworks.hydra.command_line import CommandLine, read_command_line
from indexer.frameworks.hydra.composing import Composition, Primary
from indexer.frameworks.hydra.errors import UnmatchedOverrideError
from indexer.frameworks.hydra.instantiation import InstantiationCheck
from indexer.frameworks.hydra.named_files import start_of
from indexer.frameworks.hydra.overrides import Override, Sweep, parse_override
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.reads import ConfigFlow
from indexer.frameworks.hydra.references import ReferenceCheck
from indexer.frameworks.hydra.refusals import as_fault, unread_events
from indexer.frameworks.hydra.resolvers import ResolverCheck
from indexer.frameworks.hydra.resolving import KeyPath, spell
from indexer.frameworks.hydra.search_path import SUFFIX
from indexer.frameworks.hydra.selection import GLOBAL
from indexer.frameworks.hydra.structured import is_missing
from indexer.frameworks.hydra.survey import Survey, leaves
from indexer.frameworks.hydra.swept_keys import swept_key_faults_of_run
from indexer.frameworks.hydra.trials import Trial, try_composition
from indexer.frameworks.protocol import CheckedRun, ConfiguredRun
from indexer.frameworks.targets.dialects import HYDRA
from indexer.frameworks.targets.nodes import Targets
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import absolute, relative


class RunCheck:
    def __init__(self, project: HydraProject, targets: Targets, resolvers: ResolverCheck, checker: Checker) -> None:
        self._project = project
        self._targets = targets
        self._resolvers = resolvers
        self._checker = checker

    def check(self, run: ConfiguredRun) -> CheckedRun | None:
        """Return what a run comes to, or None if it is not that of a Hydra app.

        A fault that one word causes has that word's place. What the command lacks is reported at the run's place. Any
        other fault has its place in a config.
        """
        if run.script is None:
            return self._check_named_file(run, run.config) if run.config else None
        apps = [app for app in self._project.apps if app.script == run.script and app.task]
        if len(apps) > 1:
            return CheckedRun(None, [_unchecked_command(run.place, "which of the script's apps it runs")])
        return self._check_command(apps[0], run) if apps else None

    def _check_named_file(self, run: ConfiguredRun, path: str) -> CheckedRun | None:
        project = self._project
        if not path.endswith(SUFFIX) or not (project.apps_reading(path) or project.folders.looks_composed(path)):
            return None
        app, primary, choices = start_of(project, project.folders, path)
        try:
            overrides = [parse_override(word.text, word.place) for word in run.words]
        except ConfigError as error:
            return CheckedRun(None, [as_fault(error, path)])
        return self._check_trials(app, [try_composition(path, primary, [*choices, *overrides], is_written=True)], run)

    def _check_command(self, app: App, run: ConfiguredRun) -> CheckedRun:
        line = read_command_line(run.words)
        if line.errors and self._project.queries.references("sys.argv", among=[app.script]):
            doubt = Doubt(Reason.CHANGED_BY_CODE, run.place.location(), "the command", relative(app.script))
            return CheckedRun(None, [doubt])
        if line.errors or not line.composes:
            return CheckedRun(None, [as_fault(error, app.script) for error in line.errors])
        if line.unknown_words:
            return CheckedRun(None, [_unchecked_command(line.unknown_words[0].place, "a word of it")])
        name = line.flags.get("--config-name") or app.config_name
        if not (name is None or isinstance(name, str)):
            return CheckedRun(None, [_unchecked_command(run.place, "the name of its primary config")])
        folders = app.folders
        if config_path := line.flags.get("--config-path"):
            folders = (absolute(config_path, dirname(app.script)),)
        if folders is not None and (config_dir := line.flags.get("--config-dir")):
            folders = (*folders, absolute(config_dir, run.directory))
        # A primary config that is missing is this command's fault, as another may name one that is there.
        name_place = getattr(line.flags.get("--config-name"), "place", run.place)
        primary = self._project.primary(app, name, name_place, folders)
        trials = list(_trials_of_line(primary, line, run.place))
        if app.is_legacy and (word := _lacks_global_package(trials[0])):
            cause = f"whether Hydra is later than 1.1.0, and so wants {word.key}@{GLOBAL},"
            return CheckedRun(None, [_unchecked_command(word.place, cause)])
        checked = self._check_trials(app, trials, run)
        if _is_multirun(line, trials[0]):
            return replace(checked, events=[*checked.events, *swept_key_faults_of_run(Survey(trials, line.overrides))])
        return checked

    def _check_trials(self, app: App | None, trials: Sequence[Trial], run: ConfiguredRun) -> CheckedRun:
        events = [event for trial in trials for event in self._events(app, trial, run.place)]
        composition = trials[0].composition
        return CheckedRun(composition.values if composition else None, list(dict.fromkeys(events)))

    def _events(self, app: App | None, trial: Trial, place: Place) -> Iterator[UseEvent]:
        """Yield the events of one composition. What its command line lacks is reported at `place`."""
        for error in trial.errors:
            fault = as_fault(error, trial.head)
            if fault.rule == "missing-key":
                fault = replace(fault, place=place, related=(fault.place.location("left open at"),))
            yield fault
        if trial.composition is None or trial.errors:
            return
        survey = Survey([trial])
        yield from unread_events(trial.composition, trial.head)
        yield from self._resolvers.events(trial.composition.values)
        yield from self._reference_events(survey, trial)
        yield from (event for _, event in InstantiationCheck(survey, self._targets, self._checker).events())
        if not trial.composition.unread and not _setting(trial.composition, "sweeper"):
            yield from self._mandatory_values(app, trial.composition, place)

    def _reference_events(self, survey: Survey, trial: Trial) -> Iterator[UseEvent]:
        """Yield the events of a run's `${a.b}`. One that the defaults resolve may be of no use to this run."""
        queries = self._project.queries
        events = [event for _, event in ReferenceCheck(survey, self._targets, queries).events()]
        if not events:
            return
        by_default = Survey([try_composition(trial.head, trial.primary, [])])
        resolved = ReferenceCheck(by_default, self._targets, queries).resolved
        for event in events:
            if isinstance(event, Fault) and event.certainty is not Certainty.SURE and event.place in resolved:
                yield Doubt(Reason.NOT_FOLLOWED, event.place.location(), repr(event.subject), "whether it is read")
            else:
                yield event

    def _mandatory_values(self, app: App | None, composition: Composition, place: Place) -> Iterator[UseEvent]:
        """Yield an event for each `???` that is left. It fails only when it is read."""
        missing = [located for located in leaves(composition.values) if is_missing(located.value)]
        flow = ConfigFlow(self._project.queries, app.task) if missing and app and app.task else None
        for value, path in missing:
            keys = tuple(map(str, path))
            written = getattr(value, "place", place)
            if self._is_filled_by_call(composition, path):
                continue
            is_read = flow is not None and any(read.keys == keys for read in flow.reads)
            is_built = self._targets.is_built(HYDRA, keys)
            if (not is_read and not is_built) or self._project.queries.sets(keys[-1]):
                yield Doubt(
                    Reason.NOT_FOLLOWED, written.location(), f"the ??? of {spell(path)!r}", "whether it is read"
                )
                continue
            yield Fault(
                "missing-key",
                place,
                spell(path),
                f"{spell(path)!r} is mandatory, and is given no value",
                f"add {spell(path)}=VALUE",
                (written.location("left open at"),),
                Certainty.SURE if is_built else Certainty.LIKELY,
            )

    def _is_filled_by_call(self, composition: Composition, path: KeyPath) -> bool:
        """Tell whether a value is an argument that code may pass, at once or to a partial."""
        keys = tuple(map(str, path))
        for node in self._targets.nodes(composition.values):
            if node.trail == keys[:-1]:
                arguments = self._targets.use(node).arguments
                return arguments is None or arguments.is_open or keys[-1] in self._targets.added_keywords(node)
        return False


def _trials_of_line(primary: Primary, line: CommandLine, place: Place) -> Iterator[Trial]:
    """Yield the one composition that a command line asks for, or several for a sweep."""
    has_sweep = any(isinstance(override.value, Sweep) for override in line.overrides)
    for overrides in line.runs():
        trial = try_composition(place.file, primary, overrides, is_written=True)
        if has_sweep and not _is_multirun(line, trial):
            trial = try_composition(place.file, primary, line.overrides, is_written=True)  # which refuses the sweep
        yield trial


def _is_multirun(line: CommandLine, trial: Trial) -> bool:
    """Tell whether a command may sweep, by its flag or by `hydra.mode`."""
    return "--multirun" in line.flags or _setting(trial.composition, "mode")


def _lacks_global_package(trial: Trial) -> Override | None:
    """Return the `task=x` of a trial whose defaults list has `task@_global_`. Hydra 1.1.0 takes one for the other."""
    unmatched = [error.subject for error in trial.errors if isinstance(error, UnmatchedOverrideError)]
    for word in trial.overrides:
        if word.key in unmatched:
            overrides = [replace(other, package=GLOBAL) if other is word else other for other in trial.overrides]
            return word if try_composition(trial.head, trial.primary, overrides).is_sound else None
    return None


def _unchecked_command(place: Place, unknown: str) -> Doubt:
    return Doubt(Reason.NOT_FOLLOWED, place.location(), "the command", unknown)


def _setting(composition: Composition | None, key: str) -> bool:
    """Tell whether the configs or the command line set a key of the `hydra` section."""
    settings = composition.hydra_settings if composition else None
    return isinstance(settings, ConfigTable) and key in settings.places
