"""A lockfile opened for questions. Records are decoded only as they are asked for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Literal, TypeVar

from indexer.lock import file as lockfile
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
from indexer.lock.rows import BrokenLineError, Rows, completed
from indexer.plumbing import codec, storage
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative

R = TypeVar("R", bound=Record)


class Index(Hierarchy):
    """The records of one lockfile. A *row* is a record as JSON, before it is decoded."""

    def __init__(self, content: str | Rows, path: str) -> None:
        """`content` is the lockfile's text, or the rows of each type of record."""
        self.path = path
        self._traces_of_a_merge: list[str] = []
        if isinstance(content, str):
            self.table, self._traces_of_a_merge = lockfile.read_rows(content, path)
        else:
            self.table = content
        self._decoded: dict[int, Registration] = {}
        self._groups: dict[str, dict[str, list[codec.Json]]] = {}
        super().__init__(_ByTarget(self, ClassRecord))
        self.functions = _ByTarget(self, FunctionRecord)
        self.modules = _ByTarget(self, ModuleRecord)

    @classmethod
    def open(cls, given: "str | os.PathLike[str] | None" = None) -> "Index":
        """Open the lockfile at a path, or else the nearest one upward from the working directory."""
        path = lockfile.locate(given)
        advice = "run `zoo-index build PATH` first, or name one with --lock"
        if path is None:
            raise ZooIndexError(f"no {lockfile.NAME} here or in a directory above; {advice}")
        if not os.path.exists(path):
            raise ZooIndexError(f"{relative(path)} does not exist; {advice}")
        return cls(storage.read_text(path), path)

    @classmethod
    def of_records(cls, records: Iterable[Record], path: str) -> "Index":
        """Return the index that a lockfile of some records would give, without making its text."""
        table: Rows = {}
        for row in sorted(lockfile.to_rows(records), key=_first_values):
            table.setdefault(row["record"], []).append(row)
        return cls(table, path)

    def rows(self, cls: type) -> list[codec.Json]:
        return self.table.get(type_name(cls), [])

    def decode(self, cls: type[R], row: codec.Json) -> R:
        try:
            return codec.decode(cls, completed(row))
        except BrokenLineError as error:
            raise lockfile.damaged(self.path, str(error)) from None
        except codec.MisfitError as error:
            raise lockfile.damaged(self.path, f"in a {type_name(cls)} record, {error}") from None

    def all(self, cls: type[R]) -> list[R]:
        return [self.decode(cls, row) for row in self.rows(cls)]

    def records(self) -> list[Record]:
        records: list[Record] = []
        for record_type in TYPES:
            records += self.all(record_type)
        return records

    @cached_property
    def build(self) -> Build:
        return lockfile.merged_build(self.all(Build))

    @cached_property
    def registrations(self) -> list[Registration]:
        """Every registration, with those that were copied from upstream."""
        return self._registrations(self.rows(Registration))

    def _registrations(self, rows: Iterable[codec.Json]) -> list[Registration]:
        """Return the registrations of some rows, sorted. Each is one object, however it is reached."""
        unique = {}
        for row in rows:
            if id(row) not in self._decoded:
                self._decoded[id(row)] = self.decode(Registration, row)
            found = self._decoded[id(row)]
            unique[found.kind, found.name, found.registry, found.target or "", found.copy] = found
        return [unique[identity] for identity in sorted(unique)]

    def having(self, key: Literal["name", "target", "config"], value: str | None) -> list[Registration]:
        """Return the registrations with this name, target or config. No other is decoded."""
        if value is None:
            return []
        if key not in self._groups:
            groups = self._groups[key] = {}
            for row in self.rows(Registration):
                if isinstance(row.get(key), str):
                    groups.setdefault(row[key], []).append(row)
        return self._registrations(self._groups[key].get(value, []))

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
        """The registrations of this tree, without those of upstreams."""
        return [registration for registration in self.registrations if registration.upstream is None]

    @cached_property
    def has_table(self) -> bool:
        """Whether models come from a table, which then also closes the set of names."""
        return any(registration.pinned is not None for registration in self.registrations)

    def named(self, name: str, kind: str | None = None) -> list[Registration]:
        return [registration for registration in self.having("name", name) if kind in (None, registration.kind)]

    def referenced(self, user: Registration, kind: str, name: str) -> list[Registration]:
        """Return the registrations that one registration means by a name in its lists."""
        return [other for other in self.named(name, kind) if user.pinned is None or other.target in user.pinned]

    def incompleteness(self) -> str:
        """Return what every answer must say if a file could not be read or a merge left its mark, or else nothing."""
        notices = []
        files = [relative(self.location(record.file) or "") for record in self.all(UnreadableRecord)]
        if files:
            notices.append(f"the index is incomplete: {_some_of(files)} could not be read; `zoo-index check` says why")
        if self._traces_of_a_merge:
            problem = f"the lockfile {_some_of(self._traces_of_a_merge)}, as after a merge"
            notices.append(f"{problem}; run `zoo-index build`")
        return "; also, ".join(notices)

    def location(self, path: str | None, upstream: str | None = None) -> str | None:
        """Return the absolute form of a stored path. Those of an installed or upstream package stay as they are."""
        if path is None or upstream or self.build.package:
            return path
        return absolute(path, os.path.dirname(self.path))


def _first_values(row: codec.Json) -> list[str]:
    """Return a key that puts rows in the order of the lockfile. A record's first fields say which one it is."""
    return [str(value) for value in row.values() if isinstance(value, str | int)][:3]


def _some_of(names: list[str]) -> str:
    text = ", ".join(names[:3])
    if len(names) > 3:
        text += f" and {len(names) - 3} more"
    return text


def with_upstreams(index: Index) -> Index:
    """Return an index that also holds everything in the lockfiles that one extends. Its own records prevail."""
    if not index.build.upstreams:
        return index
    joined = {record_type: list(rows) for record_type, rows in index.table.items()}
    for stored_path in index.build.upstreams:
        upstream = Index.open(absolute(stored_path, os.path.dirname(index.path)))
        for record_type in ("registration", "class", "layout"):
            copies = [row | {"upstream": stored_path} for row in upstream.table.get(record_type, [])]
            if record_type == "layout" and copies:  # the library, and not what extends it, reads the params files
                joined[record_type] = copies
            else:
                joined[record_type] = copies + joined.get(record_type, [])
    return Index(joined, index.path)


def in_force(namesakes: Iterable[Registration]) -> list[Registration]:
    """Return, of registrations that share a name, those that may be the one that a running program gets."""
    candidates = list(namesakes)
    candidates = [candidate for candidate in candidates if not candidate.shadowed] or candidates
    return [candidate for candidate in candidates if candidate.loaded is not False] or candidates


class _ByTarget(Mapping[str, R]):
    """The records of one type by their dotted names, each decoded when it is first asked for."""

    def __init__(self, index: Index, cls: type[R]) -> None:
        self._index = index
        self._cls = cls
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
