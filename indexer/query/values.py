"""The `KEY=VALUE` of `search`, and the registrations that have such a value by default."""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import cache

from indexer.lock.index import Index
from indexer.lock.records import Registration
from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.dataclass import dataclass
from indexer.query import parameters
from indexer.query.answers import Answer
from indexer.query.fields import config_of, nested_fields
from indexer.query.search import search
from indexer.query.search_text import folded
from indexer.query.starters import literal
from indexer.query.terms import by_precedence

_SETTING = re.compile(r"([\w.-]*\w)=(.*)", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}


@dataclass(frozen=True)
class WantedValue:
    """What `optimizer.lr=1e-4` asks for."""

    keys: tuple[str, ...]
    """The last keys of the path to the value."""
    text: str
    """The value as it was typed. If it is empty, any will do."""

    @staticmethod
    def parse(word: str) -> "WantedValue | None":
        match = _SETTING.fullmatch(word)
        return WantedValue(tuple(match[1].split(".")), match[2]) if match else None

    def fits(self, path: Sequence[object], value: Json) -> bool:
        """Tell whether a value, under some keys, is what was asked for."""
        if tuple(map(str, path[-len(self.keys) :])) != self.keys:
            return False
        return not self.text or _comparable(value) == _comparable(self.text)


def _comparable(value: Json) -> object:
    """Return a value in a form in which `1e-4` equals `0.0001`, and `true` equals `True` but not `1`."""
    if isinstance(value, str):
        text = value.strip().lower()
        if text in _CONSTANTS:
            return _comparable(_CONSTANTS[text])
        with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return _comparable(ast.literal_eval(text))
        return text
    if isinstance(value, list | tuple):
        return [_comparable(item) for item in value]
    if isinstance(value, bool):
        return str(value)
    return value


def defaults_that_fit(index: Index, wanted: WantedValue) -> Iterator[Answer]:
    """Yield a hit for each registration whose config or constructor has the value by default."""

    @cache  # many registrations share one config
    def in_config(config: str) -> str | None:
        for nested in nested_fields(index, config):
            *outer_keys, name = nested.path.split(".")
            default = nested.field.default
            spellings = (name, *nested.field.aliases)
            if default is not ABSENT and any(wanted.fits([*outer_keys, key], default) for key in spellings):
                return f"{nested.path} = {default!r}"
        return None

    for registration in by_precedence(index):
        config = config_of(index, registration)
        text = in_config(config) if config else _in_parameters(index, registration, wanted)
        if text:
            yield {"kind": registration.kind, "name": registration.name, "matched": "default", "text": text}


def _in_parameters(index: Index, registration: Registration, wanted: WantedValue) -> str | None:
    # Of a parent's parameters nothing is said, since the subclass may pass another value.
    for parameter, _ in parameters.own(index, registration.target or ""):
        if parameter.default is not None and parameter.name == wanted.keys[-1]:
            default = literal(parameter.default)
            if wanted.fits([parameter.name], parameter.default if default is ABSENT else default):
                return f"{parameter.name} = {parameter.default}"
    return None


def in_all(hits_of_each_value: list[list[Answer]]) -> list[Answer]:
    """Return the hits for the first value whose subject has a hit for every other."""
    hits, *others = hits_of_each_value
    for other_hits in others:
        subjects = set(map(_subject, other_hits))
        hits = [hit for hit in hits if _subject(hit) in subjects]
    return hits


def with_words(index: Index, hits: list[Answer], text: str) -> list[Answer]:
    """Return the hits whose subject an ordinary search for a text finds. A config must have the words in its path."""
    found = set(map(_subject, search(index, text)))
    words = folded(text).split()
    kept = []
    for hit in hits:
        is_in_path = hit["matched"] == "value" and all(word in folded(hit["name"]) for word in words)
        if is_in_path or _subject(hit) in found:
            kept.append(hit)
    return kept


def _subject(hit: Answer) -> tuple[str, str]:
    return hit["kind"], hit["name"]
