"""The keys under `hydra.sweeper.params`. Each becomes an override in a sweep, and so must be a key or a group."""

from collections.abc import Iterator

from indexer.constructors.uses import Certainty, Fault
from indexer.frameworks.hydra.survey import Survey
from indexer.plumbing.findings import suggest


def swept_key_faults(survey: Survey) -> Iterator[Fault]:
    """Yield a warning for each swept key that no composition has. A run that is no sweep does not mind it."""
    for key, place in survey.swept_keys.items():
        *parent, last = path = tuple(key.split("."))
        is_plain = all(map(str.isidentifier, path))  # and not `+key`, `~key` or `group/inner@package`
        if not is_plain or path[0] == "hydra" or key in survey.choice_keys or survey.may_give(path):
            continue
        siblings = survey.keys_in(tuple(parent))
        if siblings is None or _is_added(survey, key):
            continue
        suggestion = suggest(last, siblings)
        problem = f"the sweep sets {key!r}, which no config has"
        advice = suggestion.question or "put a + before it to add the key"
        yield Fault("unknown-key", place, key, problem, advice, certainty=Certainty.LIKELY, suggestion=suggestion)


def swept_key_faults_of_run(survey: Survey) -> Iterator[Fault]:
    """Yield the same for one command. If its sweep chooses options or adds anything, those may bring any key."""
    if not any(key.startswith("+") or key in survey.choice_keys for key in survey.swept_keys):
        yield from swept_key_faults(survey)


def _is_added(survey: Survey, key: str) -> bool:
    """Tell whether the sweep or a written command adds a key, or a mapping around it."""
    added = [swept.lstrip("+") for swept in survey.swept_keys if swept.startswith("+")]
    added += (override.key for override in survey.typed_overrides if override.action in ("add", "force"))
    return any(f"{key}.".startswith(f"{other}.") for other in added)
