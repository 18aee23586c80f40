"""Installed dependencies: which file Python would import for a name, found without importing anything."""

import os
import re
from dataclasses import dataclass, field
from posixpath import join, split

Listings = dict[str, list[str]]


@dataclass(frozen=True)
class Located:
    path: str | None = None
    """The `.py` file. A namespace package has none, and nor has a compiled module."""
    directories: tuple[str, ...] = ()
    """Where its submodules are looked for: its `__path__`."""
    is_compiled: bool = False

    @property
    def is_namespace(self) -> bool:
        return self.path is None and not self.is_compiled


@dataclass(frozen=True)
class Environment:
    """Every path in it is absolute. It is false when empty, and does not hold the standard library."""

    directories: tuple[str, ...] = ()
    """The import path, in order."""
    packages: dict[str, str] = field(default_factory=dict)
    """The editable installs that an import hook serves: each dotted name's directory, or its file less `.py`."""

    def __bool__(self) -> bool:
        return bool(self.directories or self.packages)

    def followed_by(self, other: "Environment") -> "Environment":
        return Environment(tuple(dict.fromkeys(self.directories + other.directories)), other.packages | self.packages)

    def has(self, top_level_name: str) -> bool:
        return self.locate(top_level_name) is not None

    def locate(self, dotted: str, listings: Listings | None = None) -> Located | None:
        """What `import dotted` would find, if no package on the way changes its `__path__`.

        Calls that share their `listings` list each directory only once.
        """
        listings = {} if listings is None else listings
        parent, dot, name = dotted.rpartition(".")
        if not name or "/" in name:
            return None
        directories = self.directories
        if dot:
            if (package := self.locate(parent, listings)) is None:
                return None
            directories = package.directories
        places = [join(directory, name) for directory in directories]
        found = _first_of(places, listings)
        # The hooks come after the import path, but can add a portion to a namespace package.
        if (mapped := self.packages.get(dotted)) and (hooked := _first_of([mapped], listings)):
            if found is None:
                return hooked
            if found.is_namespace and hooked.is_namespace:
                return Located(None, tuple(dict.fromkeys(found.directories + hooked.directories)))
        if found is None and any(known.startswith(f"{dotted}.") for known in self.packages):
            return Located()
        return found


def _first_of(places: list[str], listings: Listings) -> Located | None:
    """In each place a package beats a module. Directories without `__init__` count only if there is neither."""
    portions = []
    for place in places:
        directory, name = split(place)
        entries = _entries(directory, listings)
        is_directory = name in entries and os.path.isdir(place)
        if is_directory and (start := _module(place, "__init__", _entries(place, listings))):
            return Located(start.path, (place,), start.is_compiled)
        if module := _module(directory, name, entries):
            return module
        if is_directory:
            portions.append(place)
    return Located(None, tuple(portions)) if portions else None


def _module(directory: str, name: str, entries: list[str]) -> Located | None:
    # Python would prefer an extension, but source that lies beside one is what it was compiled from.
    if f"{name}.py" in entries and os.path.isfile(path := join(directory, f"{name}.py")):
        return Located(path)
    for entry in entries:
        if entry.startswith(name) and re.fullmatch(r"(\.[^.]+)?\.(so|pyd)|\.pyc", entry[len(name) :]):
            return Located(is_compiled=True)
    return None


def _entries(directory: str, listings: Listings) -> list[str]:
    """Names are looked up in a listing, as Python does it, so that case counts on every file system."""
    if directory not in listings:
        try:
            listings[directory] = os.listdir(directory)
        except OSError:
            listings[directory] = []
    return listings[directory]
