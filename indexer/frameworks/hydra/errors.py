"""The errors with which Hydra or OmegaConf would stop."""

from indexer.configs.tree import ConfigError, Place
from indexer.plumbing.findings import Suggestion

_MAX_OPTIONS_SHOWN = 12


class CompositionError(ConfigError):
    """A config or an override that Hydra refuses. Its place is in a file, or is that of a word of the command line."""

    def __init__(
        self,
        place: Place,
        problem: str,
        advice: str = "",
        *,
        subject: str,
        rule: str = "invalid-config",
        suggestion: Suggestion | None = None,
    ) -> None:
        """`advice` is given only if `suggestion` has nothing to offer."""
        question = suggestion.question if suggestion else ""
        super().__init__(place, problem, question or advice, subject=subject, suggestion=suggestion)
        self.rule = rule


class ChoiceError(CompositionError):
    """An entry of a defaults list leads to no config. Choosing another option for its key would get round that."""

    key = ""
    options: tuple[str, ...] = ()


class OpenChoiceError(ChoiceError):
    """A defaults list has `group: ???`, and the command line does not choose."""

    def __init__(self, place: Place, key: str, options: list[str]) -> None:
        advice = f"add {key}=OPTION"
        if 0 < len(options) <= _MAX_OPTIONS_SHOWN:
            advice += f", with one of {', '.join(options)}"
        super().__init__(place, f"an option of {key!r} must be chosen", advice, subject=key, rule="missing-key")
        self.key = key
        self.options = tuple(options)


class AbsentPrimaryError(CompositionError):
    """The config to start from is not in the search path."""


class ClashError(CompositionError):
    """Configs do not fit together, though each may be sound beside others."""


class UnmatchedOverrideError(ClashError):
    """An override names a group that no defaults list of this composition has. The subject is its key."""
