"""A lockfile opened for questions. Records are decoded only as they are asked for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Literal, TypeVar

from indexer.lock import file as lockfile
from indexer.lock import wholeness
from indexer.lock.build import Build
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import (
    TYPES,
    ClassRecord,
    FunctionRecord,
    ModuleRecord,
    Record,
    Registration,
    RegistryRecord,
    UnreadableRecord,
    type_name,
)
from indexer.plumbing import codec, storage
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative

R = TypeVar("R", bound=Record)


class Index(Hierarchy):
    def __init__(self, content: str | dict[str, list[codec.Json]], path: str) -> None:
        """`content` is the lockfile's text, or the rows of each type of record."""
        self.path = path
        self.table = lockfile.rows(content, path) if isinstance(content, str) else content
        self._doubled = wholeness.join_versions(self.table, self._completed) if isinstance(content, str) else []
        self._decoded: dict[int, Registration] = {}
        self._groups: dict[str, dict[str, list[codec.Json]]] = {}
        super().__init__(_ByTarget(self, ClassRecord))
        self.functions = _ByTarget(self, FunctionRecord)
        self.modules = _ByTarget(self, ModuleRecord)

    @classmethod
    def open(cls, given: "str | os.PathLike[str] | None" = None) -> "Index":
        path = lockfile.locate(given)
        if path is None or not os.path.exists(path):
            where = f"{relative(path)} does not exist" if path else f"no {lockfile.NAME} here or in a directory above"
            raise ZooIndexError(f"{where}; run `zoo-index build PATH` first, or name one with --lock")
        return cls(storage.read_text(path), path)

    def rows(self, cls: type) -> list[codec.Json]:
        return self.table.get(type_name(cls), [])

    def _completed(self, row: codec.Json) -> codec.Json:
        return lockfile.completed(row, self.path)

    def decode(self, cls: type[R], row: codec.Json) -> R:
        try:
            return codec.decode(cls, self._completed(row))
        except codec.MisfitError as error:
            raise lockfile.damaged(self.path, f"in a {type_name(cls)} record, {error}") from None

    def all(self, cls: type[R]) -> list[R]:
        return [self.decode(cls, row) for row in self.rows(cls)]

    def records(self) -> list[Record]:
        return [record for cls in TYPES for record in self.all(cls)]

    @cached_property
    def build(self) -> Build:
        return lockfile.merged_build(self.all(Build))

    @cached_property
    def registrations(self) -> list[Registration]:
        """All of them, with those copied from upstream."""
        return self._registrations(self.rows(Registration))

    def _registrations(self, rows: Iterable[codec.Json]) -> list[Registration]:
        """Each is decoded once, so that it is the same object however it is reached."""
        unique = {}
        for row in rows:
            if id(row) not in self._decoded:
                self._decoded[id(row)] = self.decode(Registration, row)
            entry = self._decoded[id(row)]
            unique[entry.kind, entry.name, entry.registry, entry.target or "", entry.copy] = entry
        return [unique[key] for key in sorted(unique)]

    def having(self, key: Literal["name", "target", "config"], value: str | None) -> list[Registration]:
        """The registrations with this name, target or config. No other is decoded."""
        if key not in self._groups:
            groups = self._groups[key] = {}
            for row in self.rows(Registration):
                if isinstance(held := row.get(key), str):
                    groups.setdefault(held, []).append(row)
        return [] if value is None else self._registrations(self._groups[key].get(value, []))

    @cached_property
    def referrers(self) -> list[Registration]:
        """The registrations that list others by name."""
        return self._registrations(row for row in self.rows(Registration) if "references" in row or "losses" in row)

    @cached_property
    def kinds(self) -> frozenset[tuple[str, str]]:
        """Each registry's name, with each kind that it holds."""
        return frozenset({(str(row.get("registry")), str(row.get("kind"))) for row in self.rows(Registration)})

    @cached_property
    def registries(self) -> dict[str, RegistryRecord]:
        return {registry.name: registry for registry in self.all(RegistryRecord)}

    @cached_property
    def own(self) -> list[Registration]:
        return [entry for entry in self.registrations if entry.upstream is None]

    @cached_property
    def has_table(self) -> bool:
        """Whether models come from a table, which then also closes the set of names."""
        return any(entry.pinned is not None for entry in self.registrations)

    def named(self, name: str, kind: str | None = None) -> list[Registration]:
        return [entry for entry in self.having("name", name) if kind in (None, entry.kind)]

    def referenced(self, entry: Registration, kind: str, name: str) -> list[Registration]:
        """The registrations that `entry` means by a name in one of its lists."""
        return [other for other in self.named(name, kind) if entry.pinned is None or other.target in entry.pinned]

    def incompleteness(self) -> str:
        """What every answer must say if a file could not be read or a merge left its mark, or else nothing."""
        notices = []
        if files := [relative(self.location(record.file) or "") for record in self.all(UnreadableRecord)]:
            notices.append(f"the index is incomplete: {_some(files)} could not be read; `zoo-index check` says why")
        if self._doubled:
            problem = f"the lockfile holds two versions of {_some(self._doubled)}, as after a merge"
            notices.append(f"{problem}; run `zoo-index build`")
        return "; also, ".join(notices)

    def location(self, path: str | None, upstream: str | None = None) -> str | None:
        """The absolute form of a stored path. Those of an installed or upstream package stay as they are."""
        if path is None or upstream or self.build.package:
            return path
        return absolute(path, os.path.dirname(self.path))


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def with_upstreams(index: Index) -> Index:
    """An index that also holds everything in the lockfiles that it extends. Its own records prevail."""
    joined = {kind: list(rows) for kind, rows in index.table.items()}
    for stored in index.build.upstreams:
        other = Index.open(absolute(stored, os.path.dirname(index.path)))
        for kind in ("registration", "class", "layout"):
            copies = [row | {"upstream": stored} for row in other.table.get(kind, [])]
            joined[kind] = copies if copies and kind == "layout" else copies + joined.get(kind, [])
    return Index(joined, index.path) if index.build.upstreams else index


def in_force(entries: Iterable[Registration]) -> list[Registration]:
    """Of registrations that share a name, those that may be the one a running program gets."""
    entries = list(entries)
    entries = [entry for entry in entries if not entry.shadowed] or entries
    return [entry for entry in entries if entry.loaded is not False] or entries


class _ByTarget(Mapping[str, R]):
    def __init__(self, index: Index, cls: type[R]) -> None:
        self._index, self._cls = index, cls
        self._rows = {str(row.get("target")): row for row in index.rows(cls)}
        self._decoded: dict[str, R] = {}

    def __getitem__(self, target: str) -> R:
        if target not in self._decoded:
            self._decoded[target] = self._index.decode(self._cls, self._rows[target])
        return self._decoded[target]

    def __contains__(self, target: object) -> bool:
        return target in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._rows))

    def __len__(self) -> int:
        return len(self._rows)
