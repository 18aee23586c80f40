"""An ask is one way by which a name gets to a registry."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.configs.lookups.symbols import Definition
from indexer.source import facts as f

EACH, ANY_KEY = "[]", "*"
"""In place of a key: what a loop over the value meets, and the value under whichever key."""


class Shelf(NamedTuple):
    """One registry may keep several kinds apart."""

    registry: str
    kind: str


@dataclass(frozen=True)
class Origin:
    """Where a value comes from: a parameter, a literal or somewhere unknown, and then these keys or attributes."""

    parameter: str = ""
    keys: tuple[str, ...] = ()
    literal: f.Expression | None = field(default=None, compare=False)
    is_loose: bool = field(default=False, compare=False)
    """It is worked out from that value, as by cutting off a tag or adding a suffix."""

    @property
    def identity(self) -> object:
        return self.parameter, self.keys, id(self.literal)

    @property
    def named_keys(self) -> list[str]:
        return [key for key in self.keys if key not in (EACH, ANY_KEY)]


@dataclass(eq=False)
class Ask:
    shelf: Shelf
    origin: Origin
    path: str
    """The file in which the origin is."""
    is_sure: bool = True
    """The code has no other way to go for a name that the registry lacks."""
    is_soft: bool = False
    """Such a name gives None, which so far has done no harm."""
    is_returned: bool = False
    exceptions: frozenset[str] = frozenset()
    """The names that the code deals with by itself."""
    call: f.Call | None = None
    """The call of what was found."""
    builder: tuple[Definition, str] | None = None
    """The function, with its parameter, that takes the name from a mapping and passes on the rest as keywords."""
