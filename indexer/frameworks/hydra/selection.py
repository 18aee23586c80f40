"""An entry of a defaults list in its surroundings: which config it names, and in which package that lands."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import cached_property

from indexer.frameworks.hydra.files import Choice, DefaultsEntry
from indexer.plumbing.dataclass import dataclass

GLOBAL = "_global_"


@dataclass(frozen=True)
class Selection:
    """`- engine: fast` in the file `db/mysql.yaml` has the group `db/engine`, and the package `db.engine`."""

    entry: DefaultsEntry
    parent_group: str = ""
    parent_package: str = ""
    is_legacy: bool = False

    def choosing(self, choice: Choice) -> Selection:
        return replace(self, entry=replace(self.entry, choice=choice))

    @cached_property
    def _written_group(self) -> str:
        if self.entry.group is not None:
            return self.entry.group
        folder, slash, _ = str(self.entry.choice).rpartition("/")
        return folder or slash

    @cached_property
    def group(self) -> str:
        if self._written_group.startswith("/"):
            return self._written_group[1:]
        return "/".join(filter(None, [self.parent_group, self._written_group]))

    @property
    def option(self) -> str:
        """In `model: big/wide` it is `big/wide`, but in the plain entry `model/big/wide` it is `wide`."""
        written = str(self.entry.choice)
        return posixpath.basename(written) if self.entry.group is None else written

    @property
    def config_name(self) -> str:
        return f"{self.group}/{self.option}" if self.group else self.option

    @cached_property
    def key(self) -> str:
        """The key by which an override finds the entry: its group, with the package if that is not the group's own."""
        package = self.package(None)
        if package == self._own_package:
            return self.group
        return f"{self.group}@{package or GLOBAL}"

    @property
    def _own_package(self) -> str:
        return self.group.replace("/", ".")

    def package(self, header: str | None) -> str:
        """Return the dotted keys under which the config is merged, given the package that its header names."""
        package = self._requested_package(header)
        if self.is_legacy and isinstance(self.entry.choice, str):
            package = package.replace("_name_", self.option)
        joined = ".".join(filter(None, [self.parent_package, package]))
        _, restart, rest = joined.rpartition(GLOBAL)
        return rest[1:] if restart else joined

    def _requested_package(self, header: str | None) -> str:
        """Return the package relative to the parent's: by the entry, or else the header, or else the group."""
        written = self.entry.package
        if written == "_here_":
            return ""
        if written is not None and "_group_" in written:
            return f"{GLOBAL}.{written.replace('_group_', self._own_package)}"
        if written is not None:
            return written
        if header is None or (self.is_legacy and header == "_group_"):
            return self._written_group.removeprefix("/").replace("/", ".")
        if self.is_legacy:
            header = header.replace("_group_", self._own_package)
        return f"{GLOBAL}.{header}"
