"""The faults and doubts of the trials that do not compose, or compose only in part."""

from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.configs.tree import ConfigError, Place
from indexer.constructors.uses import Certainty, Fault, UseEvent
from indexer.frameworks.hydra import builtin
from indexer.frameworks.hydra.composing import Composition
from indexer.frameworks.hydra.errors import ChoiceError, CompositionError, OpenChoiceError, UnmatchedOverrideError
from indexer.frameworks.hydra.search_path import SUFFIX
from indexer.frameworks.hydra.survey import Survey
from indexer.frameworks.hydra.trials import CHOSEN_BY_US, Trial
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.spelling import intended


def shown_at(place: Place, head: str) -> Place:
    """Return a place that is in a file or a command, or else the top of the file `head`."""
    return place if place.file and place not in (CHOSEN_BY_US, builtin.PLACE) else Place(head)


def as_fault(error: ConfigError, head: str) -> Fault:
    """Return the fault of an error in the composition of the file `head`."""
    rule = error.rule if isinstance(error, CompositionError) else "invalid-config"
    place = shown_at(error.place, head)
    subject = error.subject or error.problem
    return Fault(rule, place, subject, error.problem, error.advice, error.related, suggestion=error.suggestion)


def refusal_events(survey: Survey, trial: Trial) -> Iterator[UseEvent]:
    for error in trial.errors:
        if isinstance(error, OpenChoiceError):
            continue  # it is for the command line to choose
        fault = as_fault(error, trial.head)
        if trial.is_written or not _works_elsewhere(survey, trial, error):
            yield fault
        else:
            yield Doubt(Reason.SOME_OPTIONS, fault.place.location(), "this entry", fault.problem)
    if trial.composition:
        yield from unread_events(trial.composition, trial.head)


def _works_elsewhere(survey: Survey, trial: Trial, error: ConfigError) -> bool:
    if isinstance(error, UnmatchedOverrideError):
        # With no sound composition there is nothing to say which groups the primary config is meant to list.
        has_sound_start = any(not other.is_guess for other in survey.sound_trials)
        is_added = any(word.choice_key == error.subject and word.action == "add" for word in survey.typed_overrides)
        # An option has been tried beside all that list the group, but a guess only beside the primary configs.
        if is_added or not has_sound_start or (trial.is_guess and error.subject in survey.choice_keys):
            return True
    if isinstance(error, ChoiceError) and error.place.file not in trial.own_files:
        return True  # as for `train: ${task}_fast`, where the command line may choose that group too
    return trial.head in survey.sound_files


def unread_events(composition: Composition, head: str) -> Iterator[UseEvent]:
    """Yield a doubt for each config that is chosen and not found, where a plug-in or code may supply it."""
    search_path = composition.search_path
    for layer in composition.unread:
        place = shown_at(layer.place, head)
        if not layer.is_choice:
            yield Doubt(Reason.NOT_FOLLOWED, place.location(), "what this brings in", "the config")
            continue
        group, option = dirname(layer.name), basename(layer.name).removesuffix(SUFFIX)
        if search_path.store.open_groups:
            yield Doubt(Reason.OPEN_REGISTRY, place.location(), "what this brings in", "the ConfigStore")
            continue
        meant = intended(option, search_path.options(group))
        if not meant:
            yield Doubt(Reason.NOT_HERE, place.location(), "what this brings in", f"the config {layer.name!r}")
            continue
        suggestion = Suggestion(option, tuple(meant))
        problem = f"there is no config {layer.name!r} in the folders that are known"
        yield Fault(
            "invalid-config",
            place,
            option,
            problem,
            suggestion.question,
            certainty=Certainty.LIKELY,
            suggestion=suggestion,
        )
