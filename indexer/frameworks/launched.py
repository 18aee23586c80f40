"""Converts a `Launch`, which has a shell's words, to the `ConfiguredRun` that a framework checks.

The overrides of `config FILE --set` are a `ConfiguredRun` too, so a framework needs only one check for both.
"""

from collections.abc import Sequence

from indexer.frameworks.protocol import CommandWord, ConfiguredRun
from indexer.launches.launch import Launch, place_of
from indexer.source.commands.records import Word


def run_of(launch: Launch, config: str | None, words: Sequence[Word]) -> ConfiguredRun:
    """Return the run of a launch, given its config and those of its words that change it."""
    return ConfiguredRun(config, command_words(words), launch.place, launch.script, launch.directories[0])


def command_words(words: Sequence[Word]) -> list[CommandWord]:
    return [CommandWord(word.known_start, place_of(word), word.is_known) for word in words]
