"""An import path, and which file Python would import from it for a name. Nothing is imported to find that out."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from posixpath import join, split

from indexer.plumbing.dataclass import dataclass
from indexer.workspace.disk import WHOLE_DISK, Disk

Listings = dict[str, list[str]]
"""The names in each directory that has been listed so far."""

PATH_EXTENDERS = ("extend_path", "declare_namespace")
"""The functions of `pkgutil` and `pkg_resources` by which a package takes in other directories of its name."""

_COMPILED_SUFFIX = re.compile(r"(\.[^.]+)?\.(so|pyd)|\.pyc")


@dataclass(frozen=True)
class Located:
    """Where an installed module is."""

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
    """The installed dependencies, without the standard library. It is false when empty. Its paths are absolute."""

    directories: tuple[str, ...] = ()
    """The import path, in order."""
    packages: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The editable installs that import hooks serve: each dotted name's directories, or its file less `.py`."""
    disk: Disk = field(default=WHOLE_DISK, compare=False, repr=False)

    def __bool__(self) -> bool:
        return bool(self.directories or self.packages)

    def followed_by(self, other: "Environment") -> "Environment":
        """Return an environment that searches this one, and then the other."""
        packages = dict(self.packages)
        for name, places in other.packages.items():
            packages[name] = _without_repeats(packages.get(name, ()) + places)
        return Environment(_without_repeats(self.directories + other.directories), packages)

    def on_disk(self, disk: Disk) -> "Environment":
        """Return this environment without the project's own files that `disk` hides."""
        disk.admit_installed(self.directories)
        for places in self.packages.values():
            disk.admit_installed(places)
        return replace(self, disk=disk)

    def has(self, top_level_name: str) -> bool:
        return self.locate(top_level_name) is not None

    def locate(self, dotted: str, listings: Listings | None = None) -> Located | None:
        """Return what `import dotted` would find. Calls that share their `listings` list each directory only once."""
        if listings is None:
            listings = {}
        parent, dot, name = dotted.rpartition(".")
        if not name or "/" in name:
            return None
        directories = self.directories
        if dot:
            package = self.locate(parent, listings)
            if package is None:
                return None
            # setuptools' hook also answers for the children of each name that it maps.
            directories = _without_repeats(package.directories + self.packages.get(parent, ()))

        found = self._search([join(directory, name) for directory in directories], listings)
        hooked = self._search(self.packages.get(dotted, ()), listings)
        # The hooks come after the import path, but can add a portion to a namespace package.
        if found and hooked and found.is_namespace and hooked.is_namespace:
            return Located(None, _without_repeats(found.directories + hooked.directories))
        if found or hooked:
            return found or hooked
        if any(mapped.startswith(f"{dotted}.") for mapped in self.packages):
            return Located()
        return None

    def _search(self, places: Sequence[str], listings: Listings) -> Located | None:
        """Return the first package or module among `places`, or else a namespace package of the directories there."""
        folders = [place for place in places if self._is_directory(place, listings)]
        for place in places:
            if place in folders and (init := self._module_at(f"{place}/__init__", listings)):
                if len(folders) > 1 and init.path and _file_extends_path(init.path):
                    return replace(init, directories=_without_repeats([place, *folders]))
                return replace(init, directories=(place,))
            if module := self._module_at(place, listings):
                return module
        return Located(None, tuple(folders)) if folders else None

    def _is_directory(self, place: str, listings: Listings) -> bool:
        parent, name = split(place)
        return name in self._entries(parent, listings) and os.path.isdir(place)

    def _module_at(self, stem: str, listings: Listings) -> Located | None:
        """Return the module whose file is `stem` and a suffix."""
        directory, name = split(stem)
        entries = self._entries(directory, listings)
        # Python would prefer an extension, but source that lies beside one is what it was compiled from.
        if f"{name}.py" in entries and os.path.isfile(f"{stem}.py"):
            return Located(f"{stem}.py")
        for entry in entries:
            if entry.startswith(name) and _COMPILED_SUFFIX.fullmatch(entry, len(name)):
                return Located(is_compiled=True)
        return None

    def _entries(self, directory: str, listings: Listings) -> list[str]:
        # Names are looked up in a listing, as Python does it, so that case counts on every file system.
        if directory not in listings:
            listings[directory] = self.disk.listing(directory)
        return listings[directory]


def extends_path(source: bytes) -> bool:
    """Return whether an `__init__.py` joins its package with the others of that name on the import path.

    __path__ = __import__("pkgutil").extend_path(__path__, __name__)
    """
    if not any(name.encode() in source for name in PATH_EXTENDERS):
        return False

    import ast

    from indexer.source.places import parse

    module = parse(source)
    if module is None:
        return False
    for node in ast.walk(module):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name) if name in PATH_EXTENDERS:
                return True
    return False


def _file_extends_path(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return extends_path(file.read())
    except OSError:
        return False


def _without_repeats(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))
