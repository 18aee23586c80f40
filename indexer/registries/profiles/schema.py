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
    """Patterns for its dotted name. `*` matches any text, and so does `{kind}`, whose match is then the kind."""
    kind: str = "{kind}"
    """The kind that it registers. `{variable}` stands for the name of the registry's variable."""
    instance_of: tuple[str, ...] = ()
    """Patterns for the name of the registry's class. If that class is known, it must match one."""
    action: Literal["register", "name", "entry", "aliases", "remove", "unregister", "directory", "factory"] = "register"
    """What a call does. `name` registers a name alone, `entry` a dotted path, and `factory` makes a registry."""
    signature: tuple[str, ...] = ("name",)
    """The names of its positional parameters, in order."""
    name: str = "name"
    """The parameter that holds the name. If a call gives none, the class's own name is used."""
    target: str = "target"
    """The parameter that holds the class or function."""
    force: str = "force"
    """The parameter that allows an entry to be replaced."""
    suffix: str = ""
    """A parameter whose value is appended to the name."""
    config: str = ""
    """A parameter that holds a config class."""
    references: dict[str, str] = field(default_factory=dict)
    """The parameters that list other registered names, each with the kind of those names."""
    repeat: Repeat = "unknown"
    """What registering a name twice does. If `unknown`, it is worked out from the registrar's code."""
    registry: str = ""
    """The name to give the registry, for a function that can be imported by several paths."""
    when: str = ""
    """A keyword that a call must pass for this description to apply."""
    bare: bool = True
    """Whether it works as a decorator without brackets, as in `@register`."""
    bare_in: tuple[str, ...] = ()
    """If `bare` is false, the packages whose registry class does work without brackets."""
    exact: Literal["", "optional", "required"] = ""
    """Set if it takes only the parameters in `signature`, and says whether a call must give them."""
    lists: bool = True
    """Whether it takes a list of names as well as a single one."""
    names_in: str = ""
    """An attribute of the registry that must already contain the name."""
    implies: str = ""
    """A second kind, under which the name is also registered when a config is given."""
    refuses: tuple[Refusal, ...] = ()
    """What else makes it raise. A `later reference` is one to a name that is not registered yet."""
    returns: int = 0
    """For a `factory`, the position of the new registry's decorator in the result."""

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
    """The dict's dotted name. The module's name may contain `*`."""
    kind: str
    """The kind of the names in it."""


@dataclass(frozen=True)
class NamePlace:
    """A place in a YAML, JSON or TOML config that holds a name of some kind."""

    at: str
    """The path to the name, from the top of the config. `*` matches any text, and `[]` each item or key."""
    kind: str
    """The kind of registration that is named there."""
    arguments: str = ""
    """The key that holds the arguments, or `.` for the keys beside the name. If empty, none is checked."""
    supplied: tuple[str, ...] = ()
    """The arguments that code adds to those of the config."""
    asked_by: tuple[str, ...] = ()
    """The functions and classes that build this part. A script that uses one must load the name."""


@dataclass(frozen=True)
class Scan:
    """Start-up imports the files that match `files` under each directory registered as `directory`."""

    directory: str
    files: str


@dataclass(frozen=True)
class Startup:
    """What a library loads as it starts, beyond its own package."""

    modules: tuple[str, ...] = ()
    """The modules that it imports, named relative to the package."""
    calls: tuple[str, ...] = ()
    """The functions that it calls, named relative to the package."""
    locations: str = ""
    """A keyword of the registry that lists modules to import."""
    installed: tuple[str, ...] = ()
    """Further modules to import where the library is installed."""
    scans: tuple[Scan, ...] = ()
    """The files that it imports from registered directories."""


@dataclass(frozen=True)
class Manifest:
    """A YAML file that lists entries, each holding the keyword arguments of the profile's `entry` registrar."""

    file: str
    """How the file's path ends."""
    key: str
    """The top-level key that holds the list."""
    folders: dict[str, str] = field(default_factory=dict)
    """For each kind, the folder whose public classes count as registered."""


@dataclass(frozen=True)
class Links:
    """Where a model's folder, params files and config classes are."""

    run_path: str = ""
    """The kind of registered directory that holds a folder for each model."""
    yaml_configs: str = ""
    """A pattern for the params files in a model's folder, such as `configs/*.yaml`."""
    yaml_prefix: str = ""
    """What is cut from the start of such a file's name when it is listed."""
    configs: dict[str, str] = field(default_factory=dict)
    """For each kind, the kind under which its config class is registered with the same name."""
    config_parameter: str = ""
    """The constructor's parameter whose annotation is the config class, for a model listed by its path."""
    discriminators: dict[str, str] = field(default_factory=dict)
    """For each kind, the field of its config that repeats the registered name."""
    required: tuple[str, ...] = ()
    """The names of the default values that mark a field as required."""


@dataclass(frozen=True)
class Converters:
    """Where the table of checkpoint converters is."""

    variables: tuple[str, ...]
    """The dotted names that the table may have, relative to the package."""
    formats: str
    """The method of a converter that returns the formats on its two sides."""
    aliases: str = ""
    """A dict in the table's module, from other keys of the table to the models that they stand for."""


@dataclass(frozen=True)
class SectionOutline:
    """One part of a params file."""

    holds: Literal["keys", "model", "processor", "subclass", "anything", "unchecked"] = "keys"
    """What is in it. A `subclass` is chosen by name, and of `unchecked` the user is told that it was not checked."""
    of: tuple[str, ...] = ()
    """The class whose constructor gives the keys, or the base of the subclasses, relative to the zoo's package."""
    keys: "dict[str, SectionOutline]" = field(default_factory=dict)
    """The sections within this one."""
    required: tuple[str, ...] = ()
    """Those of `keys` that must be there."""
    many: Literal["no", "optionally", "always"] = "no"
    """Whether the section is a list."""
    open: bool = False
    """Whether other keys are allowed."""
    name: tuple[str, ...] = ()
    """The keys that may hold the component's name."""
    moved: tuple[str, ...] = ()
    """The keys that other code removes or supplies before the class sees them."""
    installed: tuple[str, ...] = ()
    """The same as `of` for a class of a dependency, by its full name."""
    nests: tuple[str, ...] = ()
    """The parameters that hold a list of further such sections, as a scheduler that chains others has."""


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
    """What `--profile` and the lockfile call it."""
    detect: tuple[str, ...] = ()
    """A built-in profile applies if the code contains one of these texts, or a file's path ends in one."""
    registrars: tuple[Registrar, ...] = ()
    """The functions and methods that register."""
    tables: tuple[DeclaredTable, ...] = ()
    """The plain dicts that serve as registries."""
    lookups: dict[str, str] = field(default_factory=dict)
    """The functions that look a name up, each with its registry. They are used if the library is not installed."""
    names: tuple[NamePlace, ...] = ()
    """The places where a config holds a name."""
    libraries: tuple[str, ...] = ()
    """The installed packages to start before YAML configs are checked."""
    config_classes: tuple[str, ...] = ()
    """Patterns for the dict classes into which the library loads a config, for `isinstance` in a constructor."""
    renaming_decorators: tuple[str, ...] = ()
    """Patterns for the decorators whose first argument maps old keywords to new ones."""
    ignore: tuple[str, ...] = ()
    """The names of methods that fit a `{kind}` pattern but register nothing."""
    skip: tuple[str, ...] = ()
    """The functions that are slow to follow and affect no name. Calls to them are passed over."""
    tags: Tags | None = None
    """Where the installed library lists the tags of its names."""
    removers: tuple[str, ...] = ("pop", "remove", "__delitem__")
    """The methods that take a name out of the registry or its dict, for when its source is not installed."""
    same_registry: tuple[str, ...] = ()
    """Dotted names that all mean one registry."""
    also_same: tuple[tuple[str, ...], ...] = ()
    """More lists like `same_registry`, one for each further registry."""
    scope: str = ""
    """The keyword of the registry's constructor that gives its scope."""
    naming_key: str = ""
    """The key under which a dict in code names a component, such as `type`."""
    outside: str = ""
    """How to name a registry that is defined outside the tree, such as `{package}.registry.{variable}`."""
    spellings: dict[str, str] = field(default_factory=dict)
    """Other spellings of a method, a parameter or a kind of folder, each with the usual one."""
    attributes: tuple[str, ...] = ()
    """The attributes of the registry to keep in the lockfile."""
    startup: Startup = Startup()
    """What the library loads as it starts."""
    manifest: Manifest | None = None
    """The YAML file that lists registrations, if there is one."""
    links: Links = Links()
    """How to find what belongs to a model."""
    converters: Converters | None = None
    """Where the checkpoint converters are, if there are any."""
    layouts: dict[str, SectionOutline] = field(default_factory=dict)
    """The forms that a params file may have, each under its top-level key."""
    origin: str = ""
    """The file that a team's own profile is written in."""
