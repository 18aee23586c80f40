"""Parses a word of Hydra's command line: `[+|++|~]key[@package][=value]`."""

import re
from collections.abc import Callable
from typing import Literal

from indexer.configs.tree import MAX_DEPTH, UNKNOWN, ConfigTable, ConfigValue, Place, Scalar, UnknownValue, text_at
from indexer.frameworks.hydra.errors import CompositionError
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.findings import Suggestion

Action = Literal["set", "add", "force", "delete"]
_ACTIONS: dict[str, Action] = {"": "set", "+": "add", "++": "force", "~": "delete"}

_NAME = r"[A-Za-z_][A-Za-z0-9_-]*"
_KEY = r"[A-Za-z_$][A-Za-z0-9_$-]*"
_WHOLE_NUMBER = r"(?:0|[1-9](?:_?[0-9])*)"
_DOTTED_KEY = rf"(?:(?:{_KEY}|{_WHOLE_NUMBER})(?:\.(?:{_KEY}|{_WHOLE_NUMBER}))+|{_KEY}|)"
_HEAD = re.compile(rf"(\+{{0,2}}|~)({_NAME}(?:/{_NAME})+|{_DOTTED_KEY})(?:@({_DOTTED_KEY}))?(=|\Z)")

_DIGITS = r"[0-9](?:_?[0-9])*"
_DECIMAL = rf"(?:{_WHOLE_NUMBER}?\.{_DIGITS}|{_WHOLE_NUMBER}\.)"
_INTEGER = re.compile(rf"[+-]?{_WHOLE_NUMBER}")
_FLOAT = re.compile(rf"[+-]?(?:(?:{_DECIMAL}|{_WHOLE_NUMBER})e[+-]?{_DIGITS}|{_DECIMAL}|inf|nan)", re.IGNORECASE)
_WORDS = {"true": True, "false": False, "null": None}
_MAX_NUMBER_LENGTH = 1000

_ESCAPE = r"\\([\\()\[\]{}:=, \t])"
_INTERPOLATION = r"\$\{[^}]+\}"
_UNQUOTED = re.compile(rf"(?:{_INTERPOLATION}|{_ESCAPE}|[A-Za-z0-9_/\-\\+.$%*@?|: \t])+")
_DICT_KEY = re.compile(rf"(?:{_ESCAPE}|[A-Za-z0-9_/\-\\+.$%*@?| \t])+")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_FUNCTION = re.compile(rf"({_NAME})[ \t]*\(")
_ARGUMENT_NAME = re.compile(rf"[ \t]*({_NAME})[ \t]*=")
_BLANKS = re.compile(r"[ \t]*")

_CASTS: dict[str, Callable[..., Scalar]] = {"int": int, "float": float, "str": str, "bool": bool}
_SWEEPS = ("choice", "range", "interval", "glob", "tag")
_ORDERINGS = ("sort", "shuffle")


@dataclass(frozen=True)
class Sweep:
    """`a,b` or `range(3)`: one run for each value. There are no `choices` where they are not written out."""

    choices: tuple["ConfigValue | Sweep", ...] = ()


@dataclass(frozen=True)
class Override:
    word: str
    place: Place
    action: Action
    key: str
    package: str | None
    value: ConfigValue | Sweep
    """It is None for `~key`, as for `key=null`."""

    @property
    def choice_key(self) -> str:
        """The key by which it finds an entry of a defaults list: `db`, or `db@backup`."""
        return self.key if self.package is None else f"{self.key}@{self.package}"

    def refused(
        self, problem: str, advice: str = "", rule: str = "invalid-config", suggestion: Suggestion | None = None
    ) -> CompositionError:
        problem = f"{self.word}: {problem}"
        return CompositionError(self.place, problem, advice, subject=self.choice_key, rule=rule, suggestion=suggestion)


def parse_override(word: str, place: Place) -> Override:
    """Return what a word asks for, once the shell has taken its quotes off. Raises CompositionError."""
    head = _HEAD.match(word)
    if not head or not (head[4] or head[1] == "~"):
        advice = "write key=value, +key=value, ++key=value or ~key"
        if "[" in word.partition("=")[0]:
            advice = "name an item of a list as key.0"
        raise CompositionError(place, f"{word!r} is not an override", advice, subject=word)
    prefix, key, package, equals_sign = head.groups()
    value = _ValueParser(word, head.end(), place).whole() if equals_sign else None
    return Override(word, place, _ACTIONS[prefix], key, package, value)


def read_scalar(written: str) -> Scalar:
    """Return what unquoted text stands for. This is not YAML: `yes` and `010` are text."""
    if written.lower() in _WORDS:
        return _WORDS[written.lower()]
    if len(written) <= _MAX_NUMBER_LENGTH:
        if _INTEGER.fullmatch(written):
            return int(written)
        if _FLOAT.fullmatch(written):
            return float(written)
    return re.sub(rf"{_INTERPOLATION}|{_ESCAPE}", lambda match: match[1] or match[0], written)


class _ValueParser:
    def __init__(self, word: str, start: int, place: Place) -> None:
        self._word = word
        self._position = start
        self._place = place

    def whole(self) -> ConfigValue | Sweep:
        if not self._word[self._position :].strip(" \t"):
            return text_at("", self._place)
        elements = [self._element(0)]
        while self._take(","):
            elements.append(self._element(0))
        if self._position < len(self._word):
            raise self._unexpected()
        return elements[0] if len(elements) == 1 else Sweep(tuple(elements))

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._word, self._position)
        if match:
            self._position = match.end()
        return match

    def _take(self, sign: str) -> bool:
        rest = self._word[self._position :].lstrip(" \t")
        if not rest.startswith(sign):
            return False
        self._position = len(self._word) - len(rest) + 1
        return True

    def _error(self, problem: str, advice: str = "") -> CompositionError:
        return CompositionError(self._place, f"{self._word}: {problem}", advice, subject=self._word)

    def _unexpected(self) -> CompositionError:
        if self._position >= len(self._word):
            return self._error("the value ends too soon")
        sign = self._word[self._position]
        return self._error(f"{sign!r} cannot stand there", "quote the value for Hydra too, as in \"key='value'\"")

    def _is_finished(self, closing: str, is_first: bool) -> bool:
        """Read the bracket that ends a series of elements, or the comma before its next one."""
        if self._take(closing):
            return True
        if not is_first and not self._take(","):
            raise self._unexpected()
        return False

    def _element(self, depth: int) -> ConfigValue | Sweep:
        if depth > MAX_DEPTH:
            raise self._error(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
        if self._take("["):
            items: list[ConfigValue] = []
            while not self._is_finished("]", is_first=not items):
                items.append(self._inner_element(depth))
            return items
        if self._take("{"):
            return self._mapping(depth)
        self._match(_BLANKS)
        if quoted := self._match(_QUOTED):
            return text_at(_without_quotes(quoted[0]), self._place)
        if function := self._match(_FUNCTION):
            return self._call(function[1], depth)
        return self._scalar(_UNQUOTED)

    def _inner_element(self, depth: int) -> ConfigValue:
        element = self._element(depth + 1)
        return UNKNOWN if isinstance(element, Sweep) else element

    def _scalar(self, pattern: re.Pattern[str]) -> Scalar:
        self._match(_BLANKS)
        match = self._match(pattern)
        if not match:
            raise self._unexpected()
        # The blanks after a colon belong to it.
        value = read_scalar(re.sub(r"(?<![\\: \t])[ \t]+\Z", "", match[0]))
        return text_at(value, self._place) if isinstance(value, str) else value

    def _mapping(self, depth: int) -> ConfigTable:
        table = ConfigTable(self._place)
        while not self._is_finished("}", is_first=not table):
            key = self._scalar(_DICT_KEY)
            if not self._take(":"):
                raise self._unexpected()
            table.put(key, self._inner_element(depth), self._place)
        return table

    def _call(self, name: str, depth: int) -> ConfigValue | Sweep:
        arguments: list[ConfigValue | Sweep] = []
        keywords: dict[str, ConfigValue | Sweep] = {}
        while not self._is_finished(")", is_first=not arguments and not keywords):
            if keyword := self._match(_ARGUMENT_NAME):
                keywords[keyword[1]] = self._element(depth + 1)
            else:
                arguments.append(self._element(depth + 1))
        if name in _SWEEPS:
            return Sweep(tuple(arguments) if name == "choice" else ())
        if name not in _CASTS and name not in _ORDERINGS:
            advice = did_you_mean(name, [*_CASTS, *_SWEEPS, *_ORDERINGS]) or "quote the value if it is text"
            raise self._error(f"Hydra has no function {name!r}", advice)
        given = arguments or [value for key, value in keywords.items() if key != "reverse"]
        if not given:
            raise self._error(f"{name}() needs a value")
        if len(given) != 1 or isinstance(given[0], Sweep):
            return Sweep()
        try:
            return _cast(name, given[0]) if name in _CASTS else UNKNOWN
        except (ValueError, TypeError, OverflowError):
            raise self._error(f"{given[0]!r} cannot be made a {name}") from None


def _without_quotes(quoted: str) -> str:
    """Backslashes escape only where they lead up to the quote."""
    quote = quoted[0]
    return re.sub(rf"(\\+){quote}", lambda match: "\\" * (len(match[1]) // 2) + quote, quoted[1:])[:-1]


def _cast(name: str, value: ConfigValue) -> ConfigValue:
    if isinstance(value, list):
        return [_cast(name, item) for item in value]
    if isinstance(value, ConfigTable | UnknownValue):
        return UNKNOWN
    if name == "str" and isinstance(value, bool):
        return str(value).lower()
    if name == "bool" and isinstance(value, str):
        if value.lower() not in ("true", "false"):
            raise ValueError(value)
        return value.lower() == "true"
    return _CASTS[name](value)
