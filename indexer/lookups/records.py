"""The records that describe a lookup: which registry is asked, where the name comes from, and what is passed on."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import field, replace
from typing import NamedTuple

from indexer.installed.records import LibraryCall
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

EACH = "[]"
"""In place of a key: what a loop over the value meets. That is each item of a list, or each key of a mapping."""
ANY_KEY = "*"
"""In place of a key: the value under whichever key."""


class RegistryKey(NamedTuple):
    """One set of names. A registry that keeps several kinds apart has a key for each."""

    registry: str
    kind: str

    @property
    def package(self) -> str:
        return self.registry.partition(".")[0]


@dataclass(frozen=True)
class Origin:
    """Where a value comes from: a parameter, a literal or somewhere unknown, and then some keys or attributes.

    In `def build(config)`, the origin of `config.model["name"]` is `Origin("config", ("model", "name"))`.
    """

    parameter: str = ""
    keys: tuple[str, ...] = ()
    literal: facts.Expression | None = field(default=None, compare=False)
    is_derived: bool = field(default=False, compare=False)
    """The value is worked out from what lies there, as by cutting off a tag or adding a suffix."""
    is_document: bool = field(default=False, compare=False)
    """The keys start at the top of a YAML, JSON or TOML file that the code has loaded."""
    is_own_attribute: bool = field(default=False, compare=False)
    """The parameter is a method's `self` or `cls`."""
    file: str = field(default="", compare=False)
    """The file that has the literal, if that is a global."""
    is_default: bool = field(default=False, compare=False)
    """The literal is one choice of several, or a value that every run may replace."""

    @property
    def identity(self) -> Hashable:
        """What two origins share if they stand for the same value. Unlike equality, it tells literals apart."""
        if isinstance(self.literal, facts.Constant):
            return self.parameter, self.keys, self.literal.value
        return self.parameter, self.keys, id(self.literal)

    @property
    def named_keys(self) -> list[str]:
        return [key for key in self.keys if key not in (EACH, ANY_KEY)]

    def below(self, *keys: str) -> Origin:
        """Return the origin of what lies under these keys.

        Inside a derived value, or inside `**kwargs`, the way back to the parameter is lost, and only the keys remain.
        """
        if keys and (self.is_derived or self == KWARGS):
            return Origin(keys=keys)
        return replace(self, keys=(*self.keys, *keys))


UNKNOWN_ORIGIN = Origin()
KWARGS = Origin("**")
"""A function's own `**kwargs`."""


@dataclass(frozen=True)
class Passing:
    """How the call of a component gets its arguments, as in `MODELS[name](device, **config["args"], seed=1)`."""

    spread: Origin
    """The mapping after the `**`."""
    supplied: frozenset[str] = frozenset()
    """The keywords that the code may add."""
    taken: frozenset[str] = frozenset()
    """The keys that the code takes out of the mapping first."""
    positional: int = 0
    is_open: bool = False
    """The code adds arguments that we cannot name."""
    stated: frozenset[str] = frozenset()
    """The supplied keywords that the call itself spells out, and so always passes."""
    drops_none: bool = False
    """The code takes out the keys whose value is None."""


@dataclass(eq=False)
class NameLookup:
    """One way by which a name gets to a registry. It is filled in as the rest of its function is read."""

    registry_key: RegistryKey
    origin: Origin
    path: str
    """The file in which the origin is."""
    is_sure: bool = True
    """The code has no other way to go for a name that the registry lacks."""
    is_soft: bool = False
    """Such a name gives None, as from `dict.get`, and so far nothing has failed on that None."""
    is_one_of_several: bool = False
    """Another value of the same config chooses between this lookup and other code, which may read the name too."""
    is_returned: bool = False
    """The function returns what was found."""
    exceptions: frozenset[str] = frozenset()
    """The names that the code deals with by itself, as in `if name == "none": return None`."""
    separators: frozenset[str] = frozenset()
    """The code takes a name apart if it has one of these, as in `if ":" in name`."""
    call: facts.Call | None = None
    """The call of what was found."""
    passing: Passing | None = None
    callers: tuple[str, ...] = ()
    """The name of the function, or the class, that makes the lookup. A script that calls one is taken to make it."""
    library_call: LibraryCall | None = None
    """The call of an installed library that the name is handed to. That library's own code then judges the name."""

    def fails_without(self, name: str) -> bool:
        """Tell whether the code surely fails if the registry lacks this name."""
        return self.is_sure and not self.is_soft and not self.is_dealt_with(name)

    def is_dealt_with(self, name: str) -> bool:
        """Tell whether the code has a way of its own for this name."""
        return name in self.exceptions or any(separator in name for separator in self.separators)


@dataclass(frozen=True)
class ConfigFunctions:
    """The functions through which a config keeps its keys, by their dotted names."""

    loaders: frozenset[str] = frozenset()
    """Each returns the whole of a config file."""
    copiers: frozenset[str] = frozenset()
    """Each returns its first argument, or the like of it."""
    copy_methods: frozenset[str] = frozenset()
    """Each returns the like of its receiver. The receiver's type is unknown, so these are bare names."""

    def __or__(self, other: ConfigFunctions) -> ConfigFunctions:
        return ConfigFunctions(
            self.loaders | other.loaders, self.copiers | other.copiers, self.copy_methods | other.copy_methods
        )


STANDARD_FUNCTIONS = ConfigFunctions(
    loaders=frozenset({"json.load", "json.loads", "tomllib.load", "tomllib.loads"}),
    copiers=frozenset(
        {"copy.copy", "copy.deepcopy", *(f"builtins.{name}" for name in ("dict", "list", "sorted", "str", "tuple"))}
    ),
    copy_methods=frozenset({"copy", "keys"}),  # a loop over `mapping.keys()` meets what one over the mapping does
)
