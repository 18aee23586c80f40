"""Judges one run of an app: the composition that a command line asks for, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import dirname

from indexer.configs.tree import Place, Table
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, UseEvent
from indexer.frameworks.hydra.apps import App
from indexer.frameworks.hydra.command_line import CommandLine, CommandWord, read_command_line
from indexer.frameworks.hydra.composing import Composition, Primary
from indexer.frameworks.hydra.instantiation import InstantiationCheck
from indexer.frameworks.hydra.overrides import Sweep
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.reads import ConfigFlow
from indexer.frameworks.hydra.references import ReferenceCheck
from indexer.frameworks.hydra.refusals import as_fault, unread_events
from indexer.frameworks.hydra.resolvers import ResolverCheck
from indexer.frameworks.hydra.resolving import KeyPath, spell
from indexer.frameworks.hydra.structured import is_missing
from indexer.frameworks.hydra.survey import Survey, leaves
from indexer.frameworks.hydra.trials import Trial, try_composition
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

    def judge_command(self, app: App, words: Sequence[CommandWord], directory: str, place: Place) -> list[UseEvent]:
        """Return what a command comes to, given the words after its script and its working directory.

        A fault that one word causes has that word's place. What the command lacks is reported at `place`. Any other
        fault has its place in a config. The uses among the events are for the checker of data configs.
        """
        line = read_command_line(words)
        if line.errors and self._project.queries.references("sys.argv", among=[app.script]):
            return [Doubt(Reason.CHANGED_BY_CODE, place.location(), "the command", relative(app.script))]
        if line.errors:
            return [as_fault(error, app.script) for error in line.errors]
        if not line.composes:
            return []
        name = line.flags.get("--config-name") or app.config_name
        if line.unknown_words or not (name is None or isinstance(name, str)):
            where = line.unknown_words[0].place if line.unknown_words else place
            return [Doubt(Reason.NOT_FOLLOWED, where.location(), "the command", "a word of it")]
        folders = app.folders
        if config_path := line.flags.get("--config-path"):
            folders = (absolute(config_path, dirname(app.script)),)
        if folders is not None and (config_dir := line.flags.get("--config-dir")):
            folders = (*folders, absolute(config_dir, directory))
        # A primary config that is missing is this command's fault, as another may name one that is there.
        name_place = getattr(line.flags.get("--config-name"), "place", place)
        primary = self._project.primary(app, name, name_place, folders)
        return list(dict.fromkeys(self._events_of_line(app, primary, line, place)))

    def _events_of_line(self, app: App, primary: Primary, line: CommandLine, place: Place) -> Iterator[UseEvent]:
        for overrides in line.runs():
            trial = try_composition(place.file, primary, overrides, is_written=True)
            has_sweep = any(isinstance(override.value, Sweep) for override in line.overrides)
            if has_sweep and "--multirun" not in line.flags and not _setting(trial.composition, "mode"):
                trial = try_composition(place.file, primary, line.overrides, is_written=True)
            yield from self.events(app, trial, place)

    def events(self, app: App | None, trial: Trial, place: Place) -> Iterator[UseEvent]:
        """Yield the events of one composition. What its command line lacks is reported at `place`."""
        for error in trial.errors:
            fault = as_fault(error, trial.head)
            if fault.rule == "missing-key":
                fault = replace(fault, place=place, related=(fault.place.location("left open at"),))
            yield fault
        if trial.composition is None or trial.errors:
            return
        survey = Survey([trial])
        yield from unread_events(trial.composition)
        yield from self._resolvers.events(trial.composition.values)
        yield from (event for _, event in ReferenceCheck(survey, self._targets, self._project.queries).events())
        yield from (event for _, event in InstantiationCheck(survey, self._targets, self._checker).events())
        if not trial.composition.unread and not _setting(trial.composition, "sweeper"):
            yield from self._mandatory_values(app, trial.composition, place)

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


def _setting(composition: Composition | None, key: str) -> bool:
    """Tell whether the configs or the command line set a key of the `hydra` section."""
    settings = composition.hydra_settings if composition else None
    return isinstance(settings, Table) and key in settings.places
