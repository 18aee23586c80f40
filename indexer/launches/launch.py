"""One run of one of the tree's scripts, as a command asks for it."""

from collections.abc import Iterator, Mapping, Sequence

from indexer.configs.tree import Place, Text, text_at
from indexer.plumbing.dataclass import dataclass
from indexer.source.commands.records import Word, kind_of

CONFIG_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".py", ".gin")
_NOT_IN_A_PATH = ("=", "://", ",", " ", "\0")
"""The signs of an override, a URL, a list and a phrase; and NUL, which no path may hold."""
TYPED = "<command>"
"""Stands for the file of the command that `preflight` is given."""


@dataclass(frozen=True, eq=False)
class Launch:
    script: str
    words: tuple[Word, ...]
    """Those that the script gets."""
    place: Place
    """That of the word that names the script."""
    directories: tuple[str, ...]
    """Those from which it may be run, the likeliest first."""
    origin: str
    """The file whose reading led to it. The command may lie in a shell script that this one calls."""
    entry: str = ""
    """The function that is called, for a console script."""
    supplied: tuple[str, ...] = ()
    """The flags that the launcher adds."""
    is_direct: bool = True
    """The command names the script itself, and not a shell script that runs it."""

    @property
    def is_typed(self) -> bool:
        """The user gave the command to `preflight`, so it is written in no file."""
        return self.origin == TYPED


@dataclass(frozen=True, eq=False)
class ParsedLaunch:
    """What a framework is told of a launch."""

    launch: Launch
    values: Mapping[str, Sequence[Word]] | None = None
    """The words that argparse stores under each name, as far as the script's parser is known.

    A framework is first asked with None, in case it takes the whole command line, and the script has no parser.
    """
    configs: Sequence[str] = ()
    """The configs that the words name, and that are there."""


def place_of(word: Word) -> Place:
    stretch = word.stretch
    return Place(stretch.file, stretch.line, stretch.column, stretch.line, stretch.column + stretch.length)


def text_of(word: Word) -> Text:
    return text_at(word.text, place_of(word))


def is_prose(origin: str) -> bool:
    """Tell whether a file's commands are there to be read and adapted, and not run as they stand."""
    kind = kind_of(origin)
    return kind is not None and kind.is_prose


def config_words(launch: Launch) -> Iterator[Word]:
    """Yield the words of a launch, and the values of its `--flag=value`, that are paths with the suffix of a config."""
    for word in launch.words:
        if word.text.startswith("-"):
            word = word.part(word.text.find("=") + 1)
        is_path = not any(sign in word.text for sign in _NOT_IN_A_PATH) and not word.text.startswith("-")
        if word.is_known and is_path and word.text.endswith(CONFIG_SUFFIXES):
            yield word
