"""An argparse parser as a script's source declares it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from enum import Enum, auto

from indexer.lookups.queries import Evidence
from indexer.plumbing.dataclass import dataclass

REMAINDER = "..."
SUBCOMMAND = "A..."
"""These are argparse's own values of `nargs`."""
Keywords = Mapping[str | None, object]
"""The values of a call's keywords. What `**` spreads is under None."""
_TAKE_NO_VALUE = ("store_true", "store_false", "store_const", "append_const", "count")
_END_THE_RUN = ("help", "version")
_TAKE_VALUES = ("store", "append", "extend")


class Known(Enum):
    """The objects of the standard library that a parser's declaration may name."""

    INT = auto()
    FLOAT = auto()
    STR = auto()
    BOOLEAN_OPTIONAL = auto()
    ARGV = auto()
    COMMAND_LINE = auto()
    """`sys.argv[1:]`."""


class Unseen(Enum):
    UNSEEN = auto()


UNSEEN = Unseen.UNSEEN
"""A value that cannot be worked out."""


@dataclass(frozen=True, eq=False)
class Option:
    """One call of `add_argument`. A positional has no flags."""

    flags: tuple[str, ...]
    destination: str
    nargs: int | str | None = None
    declared: Evidence | None = None
    converter: Known | None = Known.STR
    """None for a function of the script's own."""
    choices: tuple[object, ...] | None = None
    is_required: bool = False
    is_sure: bool = True
    """Every run declares it."""
    ends_the_run: bool = False
    subcommands: dict[str, DeclaredParser] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return max(self.flags, key=len, default=self.destination)


@dataclass(eq=False)
class DeclaredParser:
    """It is filled in as the script's code is followed."""

    options: list[Option] = field(default_factory=list)
    allows_abbreviations: bool = True
    is_open: bool = False
    """It may take more than we know of, or take it in another way."""

    def add(self, option: Option) -> None:
        for other in self.options:
            if set(other.flags) & set(option.flags):  # in another branch, or under `conflict_handler="resolve"`
                self.is_open |= other.nargs != option.nargs
                option = replace(option, choices=None, converter=None, is_required=False)
                self.options[self.options.index(other)] = replace(other, is_required=False)
        self.is_open |= not option.flags and not option.is_sure
        self.options.append(option)

    def copy(self) -> DeclaredParser:
        return replace(self, options=list(self.options))


@dataclass(frozen=True)
class ParseCall:
    """A call that parses the command line, with its parser as it is by then."""

    parser: DeclaredParser
    allows_others: bool
    """It hands back the words that it does not know, as `parse_known_args` does."""
    is_sure: bool
    """Every run gets there."""


def new_parser(keywords: Keywords) -> DeclaredParser:
    """Return the parser that `ArgumentParser` or `add_parser` makes of its keywords."""
    parser = DeclaredParser(allows_abbreviations=keywords.get("allow_abbrev", True) is not False)
    parser.is_open = None in keywords or "prefix_chars" in keywords or "fromfile_prefix_chars" in keywords
    if keywords.get("add_help", True) is not False:
        parser.add(Option(("-h", "--help"), "help", 0, ends_the_run=True))
    parents = keywords.get("parents", ())
    for parent in parents if isinstance(parents, tuple) else [UNSEEN]:
        parser.is_open |= not isinstance(parent, DeclaredParser) or parent.is_open
        if not isinstance(parent, DeclaredParser):
            continue
        for option in parent.options:
            parser.add(option)
    return parser


def add_option(
    parser: DeclaredParser,
    names: Sequence[object],
    keywords: Keywords,
    call: Evidence,
    is_sure: bool,
) -> None:
    """Do what `add_argument` does with the values of its arguments."""
    texts = [name for name in names or [keywords.get("dest")] if isinstance(name, str) and name]
    flags = tuple(text for text in texts if text.startswith("-"))
    is_one_positional = len(texts) == 1 and not flags
    if None in keywords or len(texts) < len(names) or not (is_one_positional or 0 < len(flags) == len(texts)):
        parser.is_open = True
        return

    action = keywords.get("action") or "store"
    nargs = keywords.get("nargs")
    destination = keywords.get("dest") or _destination(flags) or texts[0]
    if action is Known.BOOLEAN_OPTIONAL:
        flags += tuple(f"--no-{flag[2:]}" for flag in flags if flag.startswith("--"))
    if action is Known.BOOLEAN_OPTIONAL or action in _TAKE_NO_VALUE or action in _END_THE_RUN:
        nargs = 0
    elif action not in _TAKE_VALUES and nargs is None:  # a class of action may choose its own
        nargs = UNSEEN
    if not (nargs in (None, "?", "*", "+", REMAINDER) or (isinstance(nargs, int) and nargs >= (0 if flags else 1))):
        parser.is_open = True
        nargs = "*"

    converter = keywords.get("type") or Known.STR
    choices = keywords.get("choices")
    is_required = keywords.get("required") is True if flags else nargs not in ("?", "*", REMAINDER)
    option = Option(
        flags=flags,
        destination=destination if isinstance(destination, str) else "",
        nargs=nargs if isinstance(nargs, int | str) else None,
        declared=call,
        converter=converter if isinstance(converter, Known) else None,
        choices=choices if isinstance(choices, tuple) and UNSEEN not in choices else None,
        is_required=is_required and is_sure,
        is_sure=is_sure,
        ends_the_run=action in _END_THE_RUN,
    )
    parser.add(option)


def _destination(flags: Sequence[str]) -> str:
    long_flags = [flag for flag in flags if flag.startswith("--")]
    return (long_flags or flags or [""])[0].lstrip("-").replace("-", "_")
