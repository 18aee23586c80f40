"""An ask is one way by which a name gets to a registry."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from indexer.source import facts as f

EACH, ANY_KEY = "[]", "*"
"""In place of a key: what a loop over the value meets, and the value under whichever key."""


class RegistryKey(NamedTuple):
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
    is_document: bool = field(default=False, compare=False)
    """The keys start at the top of a YAML, JSON or TOML file that the code has loaded."""

    @property
    def identity(self) -> object:
        literal = self.literal
        return self.parameter, self.keys, literal.value if isinstance(literal, f.Constant) else id(literal)

    @property
    def named_keys(self) -> list[str]:
        return [key for key in self.keys if key not in (EACH, ANY_KEY)]

    def below(self, *keys: str) -> Origin:
        """What lies inside a value that was worked out, or inside `**kwargs`, has lost its way back."""
        is_lost = keys and (self.is_loose or self == REST)
        return Origin(keys=keys) if is_lost else replace(self, keys=(*self.keys, *keys))


REST = Origin("**")
"""A function's own `**kwargs`."""


@dataclass(frozen=True)
class Passing:
    """How the call of what was found gets its keywords from a mapping."""

    spread: Origin
    supplied: frozenset[str] = frozenset()
    """The keywords that the code adds."""
    taken: frozenset[str] = frozenset()
    """The keys that the code takes out first."""
    positional: int = 0
    is_open: bool = False
    """The code adds arguments that we cannot name."""
    stated: frozenset[str] = frozenset()
    """Of the keywords that it adds, those that it always does."""
    drops_none: bool = False
    """It takes out the keys whose value is None."""


@dataclass(eq=False)
class NameLookup:
    registry_key: RegistryKey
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
    passing: Passing | None = None
    callers: tuple[str, ...] = ()
    """The name of the function, or the class, that makes it. A script that mentions one is taken to make it."""
