"""What is kept of an installed library. It holds no path of this computer, so that every project can use it."""

from dataclasses import field, replace
from typing import Literal

from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.registries.profiles.schema import Profile, Repeat
from indexer.workspace.cache import digest


def package_of(dotted: str) -> str:
    return dotted.partition(".")[0]


@dataclass(frozen=True)
class Errand:
    """What to import of a library in order to survey it."""

    package: str
    modules: tuple[str, ...] = ()
    """With none, the package is started as its profile says. One such as `pack.envs:register` is called, too."""
    own_profiles: tuple[Profile, ...] = ()
    """Those that the user has written. The built-in ones that apply are told from the package's own code."""


@dataclass(frozen=True)
class KeptName:
    """One registration that a library makes."""

    name: str
    module: str
    """The module whose import makes it."""
    site: int
    target: str | None = None
    site_module: str = ""
    """The module that the site is in, if that is another."""
    forced: bool = False
    is_conditional: bool = False
    tags: tuple[str, ...] | None = None
    """All that may follow the name and a dot, where a profile says how to tell."""


@dataclass(frozen=True)
class TableAddress:
    """The way to a dict, a set, a list or a namespace."""

    module: str
    steps: tuple[str, ...]
    """The variable, attributes and keys that lead to it from its module."""
    prefix: tuple[str, ...] = ()
    """How the keys of one registry start, in a dict whose keys are tuples."""


@dataclass(frozen=True)
class KeptRegistry:
    """The names of one kind that a library puts in a registry, which may be another library's."""

    name: str
    kind: str
    profile: str
    repeat: Repeat
    names: tuple[KeptName, ...] = ()
    tables: tuple[TableAddress, ...] = ()
    registrars: tuple[str, ...] = ()
    """The functions that were running when its names were stored, each after the name of its package."""
    style: str = ""
    """How a discovered one is filled: by a `call`, a `subclass` or a `table`."""
    is_open: bool = False
    """It may hold names that we could not work out."""
    is_outside: bool = False
    """The source of the registry itself is not at hand."""
    lists_tags: bool = False
    """Its profile says where the tags of its names are listed."""
    overrides_tag: str = ""
    """The keyword of a lookup with which any tag will do."""


@dataclass(frozen=True)
class KeptTable:
    """What a dict, a set, a list or a namespace holds once other modules have filled it."""

    address: TableAddress
    contents: Json
    """As `tables.freeze` gives it."""
    is_whole: bool = False
    """These are all its contents, and not additions to those that its own module gives it."""


@dataclass(frozen=True)
class ComputedName:
    """A registration whose name could not be worked out."""

    module: str
    registry: str
    prefix: str = ""


@dataclass(frozen=True)
class LibrarySurvey:
    """What importing a library, or some more of its modules, does to registries."""

    package: str
    modules: dict[str, str] = field(default_factory=dict)
    """The modules that ran, each with its file as `InstalledCode.portable` spells it."""
    registries: tuple[KeptRegistry, ...] = ()
    tables: tuple[KeptTable, ...] = ()
    computed: tuple[ComputedName, ...] = ()
    imports: tuple[str, ...] = ()
    """The other packages that it imports."""
    digest: str = ""
    """Of all the rest. The replies that are worked out from the survey are kept by it."""

    def with_digest(self) -> "LibrarySurvey":
        return replace(self, digest=digest(ascii(self).encode()).hex())


@dataclass(frozen=True)
class LibraryFunction:
    """A function of a library that takes a name, as a try with a made-up name has shown."""

    dotted: str = ""
    role: Literal["none", "looks up", "registers"] = "none"
    parameters: tuple[str, ...] = ()
    """The names of its parameters, up to the one that takes the name."""
    leading: tuple[str | None, ...] = ()
    """The arguments before the name: the text that picks the registry, as in `get("layers", name)`, or None for any."""
    is_picked_by_first: bool = False
    """It seeks its first argument and needs a second, so that the first may pick a registry for the second."""
    surely_raises: bool = True
    """It raises for an unknown name whatever we cannot see, such as entry points, may hold."""
    keys: tuple[str, ...] = ()
    """The keys under which the argument has the name, if the function takes a config."""
    tables: tuple[TableAddress, ...] = ()
    """The dicts that it asks, the last first."""
    imports: tuple[str, ...] = ()
    """The modules that it imports first, which may fill that dict."""


@dataclass(frozen=True)
class LibraryCall:
    """A call of a `LibraryFunction`, less the name. Each argument is `(constant,)`, or `()` if it is unknown."""

    function: LibraryFunction
    positional: tuple[tuple[Json, ...], ...] = ()
    keywords: tuple[tuple[str, tuple[Json, ...]], ...] = ()
    has_more: bool = False
    """The call spreads further arguments, with `*` or `**`."""


@dataclass(frozen=True)
class Reply:
    """What a library's function does with one name."""

    verdict: Literal["found", "refused", "taken", "open"]
    """A lookup has `found` it or surely `refused` it, or a registrar surely raises because it is `taken`."""
    name: str = ""
    """As the function sought it: in lower case, say, or without its tag."""
    registry: str = ""
    kind: str = ""
