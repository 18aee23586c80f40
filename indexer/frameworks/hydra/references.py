"""Checks that each `${a.b}` leads to a value. One that dangles fails only when it is read."""

from collections.abc import Container, Iterator

from indexer.configs.tree import Place, Text
from indexer.constructors.uses import Certainty, Fault, UseEvent
from indexer.frameworks.hydra.interpolation import is_interpolated
from indexer.frameworks.hydra.resolving import InterpolationError, ValueAtPath, spell
from indexer.frameworks.hydra.survey import Survey, leaves
from indexer.frameworks.hydra.trials import CHOSEN_BY_US, Trial
from indexer.frameworks.targets.dialects import HYDRA
from indexer.frameworks.targets.nodes import Targets
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import suggest
from indexer.plumbing.paths import relative


class ReferenceCheck:
    def __init__(self, survey: Survey, targets: Targets, queries: CodeQueries) -> None:
        self._survey = survey
        self._targets = targets
        self._queries = queries
        self.resolved: set[Place] = set()
        """The texts that resolve in some trial."""
        self._failed: dict[Place, tuple[Trial, ValueAtPath, InterpolationError]] = {}
        for trial in survey.sound_trials:
            for located, error in _outcomes(trial):
                assert isinstance(located.value, Text)
                place = located.value.place
                if error is None:
                    self.resolved.add(place)
                elif place.file in trial.own_files and _is_placed(trial):
                    self._failed.setdefault(place, (trial, located, error))

    def events(self, resolved_by_any_app: Container[Place] = ()) -> Iterator[tuple[str, UseEvent]]:
        """Yield each event with the head of the trial that shows it.

        An app may compose one folder of another's configs, and put the result where its references lead somewhere.
        """
        for place, (trial, located, error) in self._failed.items():
            if place in self.resolved and not _is_as_written(trial):
                continue
            for event in self._judge(trial, located, error):
                is_for_another_app = place in resolved_by_any_app and place not in self.resolved
                if not is_for_another_app or (isinstance(event, Fault) and event.certainty is Certainty.SURE):
                    yield trial.head, event

    def _judge(self, trial: Trial, located: ValueAtPath, error: InterpolationError) -> Iterator[UseEvent]:
        text = located.value
        assert isinstance(text, Text)
        is_read = self._targets.is_built(HYDRA, [str(key) for key in located.path])
        certainty = Certainty.SURE if is_read and not trial.is_guess else Certainty.LIKELY
        if error.failure == "absent":
            if self._survey.is_typed(error.wanted) or self._survey.is_typed(located.path):
                return
            if doubt := self._excuse(text, located, error, is_surely_read=is_read and _is_as_written(trial)):
                yield doubt
                return
            if trial.composition and trial.composition.defaults.absent_optional:
                certainty = Certainty.LIKELY  # each user may have a local file that gives the key
        elif setter := self._queries.sets(*map(str, located.path[-2:])):
            yield Doubt(Reason.CHANGED_BY_CODE, text.place.location(), repr(str(text)), relative(setter.path))
            return
        suggestion = suggest(str(error.wanted[-1]), map(str, error.siblings))
        yield Fault(
            "unresolved-reference",
            text.place,
            spell(error.wanted),
            f"cannot resolve {str(text)!r}: {error.problem}",
            suggestion.question,
            certainty=certainty,
            suggestion=suggestion,
        )

    def _excuse(
        self, text: Text, located: ValueAtPath, error: InterpolationError, is_surely_read: bool
    ) -> Doubt | None:
        """Return why a key that this composition lacks may be there when it is read."""
        location, subject = text.place.location(), repr(str(text))
        if not is_surely_read and self._survey.may_give(error.wanted):
            return Doubt(Reason.SOME_OPTIONS, location, subject, error.problem)
        wanted_key = str(error.wanted[-1])
        own_keys = [str(key) for key in located.path[-2:]]
        if setter := self._queries.sets(wanted_key) or self._queries.sets(*own_keys):
            return Doubt(Reason.CHANGED_BY_CODE, location, subject, relative(setter.path))
        return None


def _outcomes(trial: Trial) -> Iterator[tuple[ValueAtPath, InterpolationError | None]]:
    """Yield each interpolated text of a trial, with the error that it is itself to blame for."""
    if trial.composition is None or trial.resolver is None:
        return
    for located in leaves(trial.composition.values):
        if not isinstance(located.value, Text) or not is_interpolated(located.value):
            continue
        try:
            trial.resolver.resolve(located)
        except InterpolationError as error:
            if error.source and error.source.path == located.path and error.failure != "mandatory":
                yield located, error
        else:
            yield located, None


def _is_as_written(trial: Trial) -> bool:
    return trial.is_written and all(override.place != CHOSEN_BY_US for override in trial.overrides)


def _is_placed(trial: Trial) -> bool:
    """Tell whether we know what a trial's head is merged with. One that nothing lists may go anywhere."""
    if not trial.is_guess or trial.composition is None:
        return True
    heads = [layer for layer in trial.composition.defaults.layers if layer.file and layer.file.place.file == trial.head]
    is_composed = bool(trial.overrides) or any(layer.file and layer.file.defaults for layer in heads)
    return is_composed and all(not layer.package for layer in heads)
