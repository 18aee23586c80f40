"""What a check could not see. With its doubts beside it, "no findings" means that all the rest was checked."""

from collections.abc import Iterable
from enum import Enum

from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Finding, Location

RULE = "unchecked"
"""The rule of the notes that doubts become."""


class Reason(Enum):
    """Why something was not checked: the words that say so, and the remedy. `{}` stands for a doubt's cause."""

    NOT_INSTALLED = "{} is not installed", "install it, or name its environment with --python"
    """The cause is the package."""
    NO_ENVIRONMENT = "no environment was found to read {} from", "activate one that has it, or name one with --python"
    """The cause is the package."""
    FILE_SKIPPED = "{}", "mend the file, or leave it out with `exclude`"
    """The cause is what is wrong with the file, as in "it is not UTF-8 text"."""
    OUTSIDE_ROOTS = "{} is outside the roots", "name it too, or add it to `roots` or to `exclude`"
    """The cause is the folder."""
    AMONG_TESTS = "tests may hold wrong ones on purpose", "name one to `validate`, or add the folder to `exclude`"
    """The cause is the folder."""
    STALE_LOCKFILE = "{} is older than the sources", "run `zoo-index build`"
    """The cause is the lockfile."""
    NOT_HERE = "{} is not here", "if it is generated or downloaded, do that first"
    """The cause is a module, a file or a folder that something else may supply, as a submodule does."""
    NOT_A_LAUNCH = "it runs no script or module that was found in this project", "check its spelling"
    """There is no cause."""
    NOT_INDEXED = (
        "no class was found for the section {}",
        "if a library defines it, install that and run `zoo-index build --python ENVIRONMENT`",
    )
    """The cause is the key of a params file's section."""
    OPEN_REGISTRY = "{} may hold names that its source does not show", "register them under constant names"
    """The cause is the registry."""
    CHANGED_BY_CODE = "{} may change it first", ""
    """The cause is the code, as in "train.py:12"."""
    NOT_FOLLOWED = "{} cannot be worked out without running it", ""
    """The cause is the value or the code, as in "its name" or "the interpolation"."""
    SOME_OPTIONS = "it fails with some options, which nobody may mean to choose together ({})", "try `validate --set`"
    """The cause is the fault."""
    PAST_LIMIT = "{} is past the limit", ""
    """The cause is the work that was left undone."""

    def __init__(self, words: str, remedy: str) -> None:
        self.words = words
        self.remedy = remedy


@dataclass(frozen=True)
class Doubt:
    """One thing that was not checked, or one finding that was withheld.

    It reads "SUBJECT is not checked: WORDS; REMEDY". So `Doubt(Reason.NOT_INSTALLED, place, "'Conv'", "mmcv")` is
    "'Conv' is not checked: mmcv is not installed; install it, ...".
    """

    reason: Reason
    place: Location
    subject: str
    """What was not checked, as a sentence would name it: "'Conv'", "the key 'depth'", "this file"."""
    cause: str = ""
    """What stands in the way. Each reason says what it expects. The summary counts the doubts of one cause together."""

    @property
    def explanation(self) -> str:
        return self.reason.words.format(self.cause or "it")

    def as_row(self) -> list[Json]:
        """Return it as JSON data, in the form that is quickest to read back."""
        reason, place, *texts = vars(self).values()
        return [reason.name, list(vars(place).values()), *texts]

    @classmethod
    def of_row(cls, row: list[Json]) -> "Doubt":
        reason, place, *texts = row
        return cls(Reason[reason], Location(*place), *texts)

    def as_note(self) -> Finding:
        return Finding(
            rule=RULE,
            severity="note",
            file=self.place.file,
            line=self.place.line,
            column=self.place.column,
            problem=f"{self.subject} is not checked: {self.explanation}",
            advice=self.reason.remedy,
            subject=self.subject,
        )


@dataclass(frozen=True)
class Results:
    """What a check comes to."""

    findings: tuple[Finding, ...] = ()
    doubts: tuple[Doubt, ...] = ()


def in_order(doubts: Iterable[Doubt]) -> tuple[Doubt, ...]:
    """Return each doubt once, by file and line."""
    return tuple(sorted(set(doubts), key=lambda doubt: (doubt.place, doubt.subject, doubt.reason.name, doubt.cause)))
