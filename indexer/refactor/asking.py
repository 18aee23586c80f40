"""Finds the uses that ask for one registration. They are those that `check` judges, with the same answers."""

from collections import defaultdict

from indexer.configs import formats
from indexer.configs.tree import Place
from indexer.constructors.checker import Verdict
from indexer.constructors.uses import ANY_REGISTRY, NO_REGISTRY
from indexer.explain.usages import verdicts_in
from indexer.frameworks import is_python_config
from indexer.refactor.origins import Renamed
from indexer.refactor.records import How, PlaceSurvey
from indexer.refactor.spelling import Spellings
from indexer.uses.gathering import Uses


def add_uses(survey: PlaceSurvey, uses: Uses, spellings: Spellings, renamed: Renamed) -> None:
    """Add each use of the name. One text may serve several uses, by an alias, a variable or a shared base."""
    name = spellings.word
    opinions: dict[Place, set[bool | None]] = defaultdict(set)
    for place, verdict in verdicts_in(uses, spellings.files, name):
        # A dotted path or a reference in code reaches the class without any registry, so not by its registered name.
        gives_class_itself = verdict.use.registry == NO_REGISTRY or verdict.answer.registry == NO_REGISTRY
        if gives_class_itself and verdict.answer.verdict == "found":
            continue
        if name not in (verdict.answer.name, verdict.use.name.rpartition(".")[2]):
            continue
        is_ours = _is_ours(verdict, renamed)
        if spelt := spellings.within(place):
            opinions[spelt].add(is_ours)
        elif is_ours:
            survey.doubt(place, "it asks for the name, and does not spell it out")

    for place, said in opinions.items():
        if said == {False}:
            survey.dismiss(place)
        elif False in said:
            survey.doubt(place, "another lookup gets this same text, by an alias, a variable or a shared base")
        elif True in said:
            survey.accept(place, how_asked(place.file, spellings.files[place.file]))
        # Otherwise nothing is known of it, and `leftovers.py` has its say.


def how_asked(path: str, data: bytes) -> How:
    """Return the kind of a use, by the file that it is in."""
    if formats.is_data_file(path) or (path.endswith(".py") and is_python_config(path, data)):
        return "config"
    return "code" if path.endswith((".py", ".ipynb")) else "command"


def _is_ours(verdict: Verdict, renamed: Renamed) -> bool | None:
    """Tell whether a use gets one of the registrations that are renamed. None if it may."""
    answer = verdict.answer
    if answer.verdict == "open":
        return None
    is_registry_known = verdict.use.registry != ANY_REGISTRY
    is_held_with_ours = any((answer.registry, answer.name) == (entry.registry, entry.name) for entry in renamed.entries)
    if answer.verdict == "unknown" or not is_held_with_ours:
        # If we do not know which registry is asked and no one class answers, ours may yet be the one that is meant.
        is_ambiguous = not is_registry_known and answer.verdict == "found" and answer.target is None
        return None if is_ambiguous else False

    rivals = renamed.rivals  # the other registrations of the same name
    if is_registry_known:
        rivals = [rival for rival in rivals if rival.registry == answer.registry]
    if not rivals:
        return True
    if answer.target is None:
        return None
    return any(entry.value is answer.target for entry in renamed.entries)
