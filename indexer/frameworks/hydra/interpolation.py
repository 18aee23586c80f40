"""Parses the `${...}` in a text, by OmegaConf's grammar.

`runs/${model.name}-${now:%Y}` has four parts: a text, a `KeyReference`, a text and a `ResolverCall`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from indexer.configs.tree import MAX_DEPTH
from indexer.plumbing.dataclass import dataclass

_OPENING = re.compile(r"(\\*)\$\{")
_BLANKS = re.compile(r"[ \t]*")
_KEY = re.compile(r"""[^\\{}()\[\]:. \t'"]+""")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_UNQUOTED = re.compile(r"(?:\\[\\()\[\]{}:=, \t]|\$(?!\{)|[A-Za-z0-9_/\-\\+.%*@?|: \t])+")
_DICT_KEY = re.compile(r"(?:\\[\\()\[\]{}:=, \t]|[A-Za-z0-9_/\-\\+.$%*@?| \t])+:")
_PLAIN_ARGUMENT = r"[A-Za-z0-9_/\-\\+.$%*@?|]+"
_NAMELESS_CALL = re.compile(rf"\s*:\s*{_PLAIN_ARGUMENT}(?:\s*,\s*{_PLAIN_ARGUMENT})*\s*\}}")
"""OmegaConf lets `${:text}` load, and fails only when it is read."""


@dataclass(frozen=True)
class KeyReference:
    """`${a.b}`. Each leading dot counts one level: none starts at the root, and one beside the value itself."""

    dots: int
    keys: tuple[Part, ...]


@dataclass(frozen=True)
class ResolverCall:
    """`${name:first,second}`. The name is None if it is itself interpolated."""

    name: str | None
    arguments: tuple[Template, ...]


Part = str | KeyReference | ResolverCall
Template = tuple[Part, ...]


class MalformedInterpolationError(Exception):
    """OmegaConf refuses such a text as soon as it is put into a config."""


def is_interpolated(value: object) -> bool:
    return isinstance(value, str) and "${" in value


@lru_cache(maxsize=8192)
def parse_template(text: str) -> Template:
    """Return the parts of a text. Raises MalformedInterpolationError."""
    return _TemplateParser(text).whole()


def resolver_calls(template: Template) -> Iterator[ResolverCall]:
    """Yield every call in a template, however deep it is nested."""
    for part in template:
        if isinstance(part, KeyReference):
            yield from resolver_calls(part.keys)
        elif isinstance(part, ResolverCall):
            yield part
            for argument in part.arguments:
                yield from resolver_calls(argument)


class _TemplateParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._depth = 0

    def whole(self) -> Template:
        parts: list[Part] = []
        while opening := _OPENING.search(self._text, self._position):
            pairs, is_escaped = divmod(len(opening[1]), 2)
            parts.append(self._text[self._position : opening.start()] + "\\" * pairs)
            self._position = opening.end()
            parts.append("${" if is_escaped else self._interpolation())
        parts.append(self._text[self._position :])
        return tuple(part for part in parts if part)

    def _take(self, sign: str) -> bool:
        if not self._text.startswith(sign, self._position):
            return False
        self._position += len(sign)
        return True

    def _match(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self._position)
        if not match:
            return ""
        self._position = match.end()
        return match[0]

    def _expect(self, sign: str) -> None:
        self._match(_BLANKS)
        if not self._take(sign):
            raise self._unexpected()

    def _unexpected(self) -> MalformedInterpolationError:
        if self._position >= len(self._text):
            return MalformedInterpolationError("it is never closed")
        return MalformedInterpolationError(f"{self._text[self._position]!r} cannot stand there without quotes")

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise MalformedInterpolationError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")

    def _interpolation(self) -> KeyReference | ResolverCall:
        """Read from just behind a `${` to its closing brace."""
        if self._match(_NAMELESS_CALL):
            return ResolverCall("", ())
        self._descend()
        self._match(_BLANKS)
        dots = 0
        while self._take("."):
            dots += 1
        keys = self._keys()
        self._match(_BLANKS)
        found: KeyReference | ResolverCall = KeyReference(dots, keys)
        if not dots and self._take(":"):
            found = ResolverCall(self._resolver_name(keys), self._elements())
        self._expect("}")
        self._depth -= 1
        return found

    def _keys(self) -> Template:
        keys: list[Part] = []
        while True:
            if self._take("["):
                keys.append(self._key())
                self._expect("]")
            elif not keys or self._take("."):
                keys.append(self._key())
            else:
                return tuple(keys)

    def _key(self) -> Part:
        if self._take("${"):
            return self._interpolation()
        if key := self._match(_KEY):
            return key
        raise self._unexpected()

    def _resolver_name(self, keys: Template) -> str | None:
        words = [key for key in keys if isinstance(key, str)]
        for word in words:
            if not _IDENTIFIER.fullmatch(word):
                raise MalformedInterpolationError(f"{word!r} cannot be the name of a resolver")
        return ".".join(words) if len(words) == len(keys) else None

    def _elements(self) -> tuple[Template, ...]:
        elements = [self._element()]
        while self._take(","):
            elements.append(self._element())
        return tuple(elements)

    def _element(self) -> Template:
        """Read one argument. A list or a mapping counts as a call without a name, as only its contents matter."""
        self._descend()
        self._match(_BLANKS)
        element: Template
        if self._take("["):
            element = (ResolverCall(None, self._elements()),)
            self._expect("]")
        elif self._take("{"):
            element = (ResolverCall(None, self._mapping_values()),)
        elif self._text.startswith(("'", '"'), self._position):
            element = self._quoted()
        else:
            element = self._unquoted()
        self._match(_BLANKS)
        self._depth -= 1
        return element

    def _mapping_values(self) -> tuple[Template, ...]:
        values = []
        while self._match(_DICT_KEY):
            values.append(self._element())
            if not self._take(","):
                break
        self._expect("}")
        return tuple(values)

    def _unquoted(self) -> Template:
        parts: list[Part] = []
        while True:
            if self._take("${"):
                parts.append(self._interpolation())
            elif text := self._match(_UNQUOTED):
                parts.append(text)
            else:
                break
        if parts and isinstance(parts[-1], str):
            parts[-1] = parts[-1].rstrip(" \t")
        return tuple(part for part in parts if part)

    def _quoted(self) -> Template:
        """Read a quoted argument. It starts with an empty text, which tells `'1'` from the number `1`."""
        quote = self._text[self._position]
        self._position += 1
        literal = re.compile(rf"(?:\\.|\$(?!\{{)|[^\\${quote}])+", re.DOTALL)
        parts: list[Part] = [""]
        while not self._take(quote):
            if self._take("${"):
                parts.append(self._interpolation())
            elif text := self._match(literal):
                parts.append(text.replace("\\" + quote, quote))
            else:
                raise self._unexpected()
        return tuple(parts)
