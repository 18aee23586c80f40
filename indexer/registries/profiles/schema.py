"""What a profile can say about a library. docs/reference/profiles.md describes each key."""

from dataclasses import field
from typing import Literal

from indexer.plumbing.dataclass import dataclass

Repeat = Literal["raises", "overwrites", "keeps first", "allowed", "unknown"]
Refusal = Literal["repeated class name", "later reference"]


@dataclass(frozen=True)
class Registrar:
    """A function or method that registers something."""

    call: tuple[str, ...]
    kind: str = "{kind}"
    instance_of: tuple[str, ...] = ()
    action: Literal["register", "name", "entry", "aliases", "remove", "unregister", "directory", "factory"] = "register"
    signature: tuple[str, ...] = ("name",)
    name: str = "name"
    target: str = "target"
    force: str = "force"
    suffix: str = ""
    config: str = ""
    references: dict[str, str] = field(default_factory=dict)
    repeat: Repeat = "unknown"
    registry: str = ""
    when: str = ""
    bare: bool = True
    bare_in: tuple[str, ...] = ()
    exact: Literal["", "optional", "required"] = ""
    lists: bool = True
    names_in: str = ""
    implies: str = ""
    refuses: tuple[Refusal, ...] = ()
    returns: int = 0

    @property
    def takes_target_first(self) -> bool:
        """Whether its first parameter is the class or function, so that it needs no brackets."""
        return self.signature[:1] == (self.target,)

    @property
    def is_guess(self) -> bool:
        """Whether its profile knows it only by the form of its name, as with `register_{kind}`."""
        return self.action == "register" and ("{kind}" in self.kind or "{variable}" in self.kind)


@dataclass(frozen=True)
class DeclaredTable:
    """A module-level dict whose keys are the registered names."""

    variable: str
    kind: str


@dataclass(frozen=True)
class NamePlace:
    """A place in a YAML, JSON or TOML config that holds a name of some kind."""

    at: str
    kind: str
    arguments: str = ""
    supplied: tuple[str, ...] = ()
    asked_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scan:
    """Start-up imports the files that match `files` under each directory registered as `directory`."""

    directory: str
    files: str


@dataclass(frozen=True)
class Startup:
    """What a library loads as it starts, beyond its own package."""

    modules: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()
    locations: str = ""
    installed: tuple[str, ...] = ()
    scans: tuple[Scan, ...] = ()


@dataclass(frozen=True)
class Manifest:
    """A YAML file that lists entries, each holding the keyword arguments of the profile's `entry` registrar."""

    file: str
    key: str
    folders: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Links:
    """Where a model's folder, params files and config classes are."""

    run_path: str = ""
    yaml_configs: str = ""
    yaml_prefix: str = ""
    configs: dict[str, str] = field(default_factory=dict)
    config_parameter: str = ""
    discriminators: dict[str, str] = field(default_factory=dict)
    required: tuple[str, ...] = ()


@dataclass(frozen=True)
class Converters:
    """Where the table of checkpoint converters is."""

    variables: tuple[str, ...]
    formats: str
    aliases: str = ""


@dataclass(frozen=True)
class SectionOutline:
    """One part of a params file."""

    holds: Literal["keys", "model", "processor", "subclass", "anything", "unchecked"] = "keys"
    of: tuple[str, ...] = ()
    keys: "dict[str, SectionOutline]" = field(default_factory=dict)
    required: tuple[str, ...] = ()
    many: Literal["no", "optionally", "always"] = "no"
    open: bool = False
    name: tuple[str, ...] = ()
    moved: tuple[str, ...] = ()
    installed: tuple[str, ...] = ()
    nests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tags:
    """Where a library lists what may follow a name and a dot, as `a1` does in `net50.a1`."""

    call: str
    """The function that a module gives a dict whose keys are its names with their tags."""
    unless: str = ""
    """The keyword of a lookup that makes it pass over the tag."""


@dataclass(frozen=True)
class Profile:
    """One library's conventions, or those that a team declares for its own registry."""

    name: str
    detect: tuple[str, ...] = ()
    registrars: tuple[Registrar, ...] = ()
    tables: tuple[DeclaredTable, ...] = ()
    lookups: dict[str, str] = field(default_factory=dict)
    names: tuple[NamePlace, ...] = ()
    libraries: tuple[str, ...] = ()
    config_classes: tuple[str, ...] = ()
    renaming_decorators: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    tags: Tags | None = None
    removers: tuple[str, ...] = ("pop", "remove", "__delitem__")
    same_registry: tuple[str, ...] = ()
    also_same: tuple[tuple[str, ...], ...] = ()
    scope: str = ""
    naming_key: str = ""
    outside: str = ""
    spellings: dict[str, str] = field(default_factory=dict)
    attributes: tuple[str, ...] = ()
    startup: Startup = Startup()
    manifest: Manifest | None = None
    links: Links = Links()
    converters: Converters | None = None
    layouts: dict[str, SectionOutline] = field(default_factory=dict)
    origin: str = ""
    """The file that a team's own profile is written in."""
