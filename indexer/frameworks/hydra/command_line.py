"""Reads the words after a Hydra app's script, as its parser of arguments does."""

from collections.abc import Iterator, Sequence
from dataclasses import field, replace

from indexer.configs.tree import UNKNOWN, Text, text_at
from indexer.frameworks.hydra.errors import CompositionError
from indexer.frameworks.hydra.overrides import Override, Sweep, parse_override
from indexer.frameworks.protocol import CommandWord
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import suggest

_SHORT_FLAGS = {
    "-h": "--help",
    "-c": "--cfg",
    "-p": "--package",
    "-r": "--run",
    "-m": "--multirun",
    "-sc": "--shell-completion",
    "-cp": "--config-path",
    "-cn": "--config-name",
    "-cd": "--config-dir",
    "-i": "--info",
}
_FLAGS = {*_SHORT_FLAGS.values(), "--hydra-help", "--version", "--resolve", "--experimental-rerun"}
_TAKE_A_VALUE = {"--cfg", "--package", "--config-path", "--config-name", "--config-dir", "--experimental-rerun"}
_RUN_NOTHING = {"--help", "--hydra-help", "--version", "--shell-completion", "--info", "--experimental-rerun"}


@dataclass
class CommandLine:
    overrides: list[Override] = field(default_factory=list)
    flags: dict[str, Text | None] = field(default_factory=dict)
    """By their long names. The value is None for one that takes none, or whose value we cannot tell."""
    errors: list[CompositionError] = field(default_factory=list)
    unknown_words: list[CommandWord] = field(default_factory=list)
    """The words that may be anything."""

    @property
    def composes(self) -> bool:
        """Whether it gets as far as the app's own config."""
        return _RUN_NOTHING.isdisjoint(self.flags)

    def runs(self) -> Iterator[list[Override]]:
        """Yield the overrides of enough runs of a sweep for each value to be in one."""
        sweeps = [override.value for override in self.overrides if isinstance(override.value, Sweep)]
        for number in range(max([1, *(len(sweep.choices) for sweep in sweeps)])):
            yield [_in_run(override, number) for override in self.overrides]


def _in_run(override: Override, number: int) -> Override:
    if not isinstance(override.value, Sweep):
        return override
    choices = override.value.choices
    value = choices[min(number, len(choices) - 1)] if choices else UNKNOWN
    return replace(override, value=UNKNOWN if isinstance(value, Sweep) else value)


def read_command_line(words: Sequence[CommandWord]) -> CommandLine:
    line = CommandLine()
    remaining = iter(words)
    follows_wrong_flag = False
    for word in remaining:
        is_flag = word.text.startswith("-")
        if follows_wrong_flag and not is_flag and "=" not in word.text:
            continue  # it is that flag's value, and no second fault
        follows_wrong_flag = False
        try:
            if not word.is_whole and "=" not in word.text:
                line.unknown_words.append(word)
            elif is_flag:
                _read_flag(line, word, remaining)
            elif word.is_whole:
                line.overrides.append(parse_override(word.text, word.place))
            else:
                key = word.text.partition("=")[0]
                line.overrides.append(replace(parse_override(f"{key}=", word.place), value=UNKNOWN))
        except CompositionError as error:
            line.errors.append(error)
            follows_wrong_flag = is_flag
    return line


def _read_flag(line: CommandLine, word: CommandWord, remaining: Iterator[CommandWord]) -> None:
    written, equals_sign, text = word.text.partition("=")
    # argparse takes the start of a long flag for the whole, if only one starts so.
    meant = [flag for flag in _FLAGS if flag.startswith(written) and len(written) > 2]
    flag = _SHORT_FLAGS.get(written) or (meant[0] if len(meant) == 1 else written)
    if flag not in _FLAGS:
        advice = f"write {written.lstrip('-')}=VALUE to set a key"
        suggestion = suggest(written, _FLAGS, 0.8)
        problem = f"Hydra has no option {written}"
        raise CompositionError(word.place, problem, advice, subject=written, rule="unknown-key", suggestion=suggestion)
    line.flags[flag] = None
    if flag not in _TAKE_A_VALUE:
        return
    value = replace(word, text=text) if equals_sign else next(remaining, None)
    if value is None:
        raise CompositionError(word.place, f"{written} needs a value", subject=written)
    if value.is_whole:
        line.flags[flag] = text_at(value.text, value.place)
    else:
        line.unknown_words.append(value)
