"""Gives the words of a launch to the arguments of a declared parser, and says what argparse would refuse.

The matching is argparse's own: it gets a parser of the same shape, whose actions only note their words.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import field
from typing import Any, NoReturn

from indexer.configs.tree import Place
from indexer.constructors.uses import Fault
from indexer.launches.launch import Launch, is_prose, place_of
from indexer.launches.parsers import SUBCOMMAND, DeclaredParser, Known, Option, ParseCall
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Suggestion, suggest
from indexer.source.commands.records import SOME_WORDS, Piece, Word

_CONVERTERS: dict[Known | None, type] = {Known.INT: int, Known.FLOAT: float, Known.STR: str}
_MAX_CHOICES_SHOWN = 12
PARSER = "the script's parser"
_SOME_WORD = "a word of it"
_OTHER_WORDS = "what becomes of the words that the parser does not know"
_TAKEN = "taken by each action"


@dataclass
class Match:
    """What one parser makes of a command line."""

    given: dict[Option, list[Word]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    chosen: list[Word] = field(default_factory=list)
    """The words that must be one of some choices."""
    unclear: str = ""
    """What keeps us from knowing which argument each word went to, if anything does."""
    ends_the_run: bool = False
    """It asks for the help or the version."""


class _Token(str):
    """A word's text. argparse hands most of them on as the very objects that it got."""

    word: Word


class _RefusedError(Exception):
    pass


class _Note(argparse.Action):
    def __call__(self, parser: object, namespace: Any, values: Any, option_string: str | None = None) -> None:
        texts = [values] if isinstance(values, str) else values or []
        if texts or option_string:
            vars(namespace)[_TAKEN].append((self, texts))


class _SilentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _RefusedError


def match_words(call: ParseCall, launch: Launch, script_name: str) -> Match:
    """Return what a call of `parse_args` or `parse_known_args` makes of a launch."""
    matcher = _Matcher(launch, script_name, allows_others=call.allows_others)
    matcher.match(call.parser, [_with_known_flag(word) for word in launch.words])
    match = matcher.result
    match.ends_the_run = any(option.ends_the_run for option in match.given)
    if match.ends_the_run:
        match.faults.clear()
    return match


def _with_known_flag(word: Word) -> Word:
    """Return the word, or for a flag whose name we cannot tell, one that may be anything."""
    is_vague = word.text.startswith("-") and not word.is_known and "=" not in word.known_start
    return Word((Piece(SOME_WORDS),), word.written) if is_vague else word


class _Matcher:
    def __init__(self, launch: Launch, script_name: str, *, allows_others: bool) -> None:
        self.result = Match()
        self._launch = launch
        self._script = script_name
        self._allows_others = allows_others

    def match(self, parser: DeclaredParser, words: Sequence[Word]) -> None:
        given: dict[Option, list[Word]] = {}
        try:
            others = self._parse(parser, words, given)
        except (_RefusedError, argparse.ArgumentError, ValueError) as error:
            self.result.unclear = PARSER if parser.is_open else _SOME_WORD
            if not parser.is_open:
                self.result.faults += self._refusals(parser, words, getattr(error, "argument_name", None))
            return

        # A variable that stands alone may hold flags, or nothing. One that follows a flag is taken for its value.
        values: list[Word] = []
        for option, taken in given.items():
            values += taken[: _most(option)] if option.flags else ()
        loose = [position for position, word in enumerate(words) if word.is_loose and word not in values]
        is_complete = not loose
        # After such a variable, or a flag that we do not know, a word may have gone to the wrong positional.
        unclear = list(loose)
        if parser.is_open or not self._allows_others:
            unclear += (words.index(word) for word in others if word in words and _is_flag(word))
        sure = words[: min(unclear, default=len(words))]
        given = {option: taken for option, taken in given.items() if option.flags or taken[0] in sure}
        self.result.given |= given
        if parser.is_open:
            self.result.unclear = PARSER
            return
        if loose or others:
            self.result.unclear = _SOME_WORD if loose or not self._allows_others else _OTHER_WORDS

        faults = list(self._unknown_flags(parser, others))
        if is_complete and not faults:
            faults += self._omissions(parser, given)
            if others and not self._allows_others and others[0].is_known:
                faults.append(self._fault("unknown-argument", others[0], f"has no use for {others[0].text!r}"))
        self.result.faults += faults
        for option, taken in given.items():
            if option.nargs == SUBCOMMAND:
                self.result.chosen.append(taken[0])
                self._subcommand(option, taken)
            else:
                self.result.chosen += taken if option.choices is not None else ()
                self.result.faults += self._wrong_values(option, taken)

    def _parse(self, parser: DeclaredParser, words: Sequence[Word], given: dict[Option, list[Word]]) -> list[Word]:
        """Fill in the words of each argument, and return those that are left over."""
        tokens = []
        for word in words:
            tokens.append(_Token(word.text))
            tokens[-1].word = word

        is_abbreviated = parser.allows_abbreviations and not parser.is_open
        shape = _SilentParser(
            add_help=False, allow_abbrev=is_abbreviated, exit_on_error=False, conflict_handler="resolve"
        )
        options = {}
        for option in parser.options:
            action = shape.add_argument(*option.flags or ["_"], action=_Note, nargs=option.nargs)
            action.required = False
            options[action] = option
        notes, others = shape.parse_known_args(tokens, argparse.Namespace(**{_TAKEN: []}))
        for action, texts in vars(notes)[_TAKEN]:
            option = options[action]
            with_flag = [word for word in words if _may_spell(word, option)]
            given.setdefault(option, []).extend(_word_of(text, with_flag or words) for text in texts)
        return [_word_of(text, words) for text in others if text != "--"]

    def _subcommand(self, option: Option, words: Sequence[Word]) -> None:
        name, *rest = words
        if name.text in option.subcommands:
            self.match(option.subcommands[name.text], rest)
            return
        self.result.unclear = _SOME_WORD
        if name.is_known:
            suggestion = suggest(name.text, option.subcommands)
            problem = f"has no command {name.text!r}"
            self.result.faults.append(self._fault("wrong-choice", name, problem, suggestion, list(option.subcommands)))

    # What is refused

    def _refusals(self, parser: DeclaredParser, words: Sequence[Word], argument_name: str | None) -> Iterator[Fault]:
        """Yield the cause of an error that stopped argparse: an unclear abbreviation, or a flag without its values."""
        named = [word for word in words if _is_flag(word)]
        for position, word in enumerate(words):
            flag = _flag_of(word)
            meant = _options_meant(parser, flag.text) if word in named else []
            if len(meant) > 1 and all(option.is_sure for option in meant):
                names = " or ".join(option.name for option in meant)
                yield self._fault("unknown-argument", flag, f"cannot tell whether {flag.text} means {names}")
                return
            if len(meant) != 1 or not set(meant[0].flags).intersection((argument_name or "").split("/")):
                continue
            following = words[position + 1 :][: _least(meant[0])]
            if meant[0].nargs == 0 and flag.text != word.text:
                yield self._fault("unknown-argument", flag, f"takes no value after {flag.text}")
            is_short = len(following) < _least(meant[0]) or any(value in named for value in following)
            if is_short and flag.text == word.text and not any(value.is_loose for value in following):
                needed = "a value" if _least(meant[0]) == 1 else f"{meant[0].nargs} values"
                yield self._fault("missing-argument", flag, f"needs {needed} after {flag.text}")

    def _unknown_flags(self, parser: DeclaredParser, others: Sequence[Word]) -> Iterator[Fault]:
        known = [flag for option in parser.options for flag in option.flags]
        for flag in map(_flag_of, () if self._allows_others else others):
            if _is_flag(flag):
                yield self._fault(
                    "unknown-argument", flag, f"has no option {flag.text}", suggest(flag.text, known, 0.8)
                )

    def _omissions(self, parser: DeclaredParser, given: dict[Option, list[Word]]) -> Iterator[Fault]:
        flags = {flag for option in given for flag in option.flags}.union(self._launch.supplied)
        for option in parser.options:
            if option.is_required and option not in given and flags.isdisjoint(option.flags):
                name = option.name if option.flags else f"a value for {option.name!r}"
                yield _missing(self._launch.place, option, f"{self._script} requires {name}")

    def _wrong_values(self, option: Option, words: Sequence[Word]) -> Iterator[Fault]:
        convert = _CONVERTERS.get(option.converter)
        for word in words:
            if convert is None or not word.is_known:
                continue
            try:
                value = convert(word.text)
            except ValueError:
                wanted = "a whole number" if convert is int else "a number"
                yield self._fault("wrong-type", word, f"takes {wanted} for {option.name}, and not {word.text!r}")
                continue
            choices = list(map(str, option.choices or ()))
            is_menu = is_prose(self._launch.origin) and set(choices).issuperset(word.text.split("/"))  # `fit/score`
            if option.choices is not None and value not in option.choices and not is_menu:
                problem = f"does not take {word.text!r} for {option.name}"
                yield self._fault("wrong-choice", word, problem, suggest(word.text, choices), choices)

    def _fault(
        self, rule: str, word: Word, problem: str, suggestion: Suggestion | None = None, choices: Sequence[str] = ()
    ) -> Fault:
        advice = suggestion.question if suggestion else ""
        if not advice and 0 < len(choices) <= _MAX_CHOICES_SHOWN:
            advice = f"choose one of {', '.join(choices)}"
        return Fault(rule, place_of(word), word.text, f"{self._script} {problem}", advice, suggestion=suggestion)


def _missing(place: Place, option: Option, problem: str) -> Fault:
    related = (option.declared.location("declared at"),) if option.declared else ()
    return Fault("missing-argument", place, option.name, problem, "add it to the command", related)


def _word_of(text: str, words: Sequence[Word]) -> Word:
    """Return the word behind a text that argparse hands on. It cuts the value off `--seed=1` and `-s1`."""
    if isinstance(text, _Token):
        return text.word
    for word in words:
        if word.text.startswith("-") and word.text.endswith(text):
            return word.part(len(word.text) - len(text))
    return Word((Piece(text),), words[0].written)


def _may_spell(word: Word, option: Option) -> bool:
    """Tell whether a word starts with one of an option's flags, in full or abbreviated."""
    written = word.text.partition("=")[0]
    return any(flag.startswith(written) or flag == written[:2] for flag in option.flags)


def _is_flag(word: Word) -> bool:
    return word.text.startswith("-") and word.text.lstrip("-")[:1].isalpha()


def _flag_of(word: Word) -> Word:
    """Return a word without its value, which may be a secret."""
    return word.part(0, len(word.text.partition("=")[0]))


def _options_meant(parser: DeclaredParser, flag: str) -> list[Option]:
    exact = [option for option in parser.options if flag in option.flags]
    if exact or not (parser.allows_abbreviations and flag.strip("-")):
        return exact[-1:]
    return [option for option in parser.options if any(known.startswith(flag) for known in option.flags)]


def _least(option: Option) -> int:
    """Return how many words must follow a flag."""
    return option.nargs if isinstance(option.nargs, int) else int(option.nargs in (None, "+"))


def _most(option: Option) -> int | None:
    """Return how many of a flag's words are surely values, with None for all. A list may end in a variable of flags."""
    return None if option.nargs is None or isinstance(option.nargs, int) else 1
