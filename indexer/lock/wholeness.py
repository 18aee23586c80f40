"""Notices a lockfile that lost its last lines, or that a merge left with two versions of a record."""

from collections import Counter
from collections.abc import Callable

from indexer.plumbing.codec import Json

Table = dict[str, list[Json]]
"""The rows of each type of record."""

LAST = "last"
"""The key of the build record that names the type of the file's last record, where a reader could not tell."""

_USUALLY_LAST = "registry"
_IDENTITY = {
    "class": ("target",),
    "function": ("target",),
    "module": ("target",),
    "layout": ("key",),
    "registry": ("name",),
    "registration": ("name", "kind", "registry", "target", "copy"),
}
_MEMBERS = ("fields", "methods", "variables", "validators", "functions")


def mark_end(rows: list[Json]) -> None:
    """Records are sorted by type, so that knowing the last type is enough to notice a cut."""
    last = max(row["record"] for row in rows)
    for row in rows:
        if row["record"] == "build" and last != _expected_end(row):
            row[LAST] = last


def _expected_end(build: Json) -> str:
    # What was built only for its includes may hold no registration.
    return str(build.get(LAST) or ("build" if build.get("includes") else _USUALLY_LAST))


def missing(table: Table) -> str:
    """What shows that lines are lost, or nothing."""
    if "build" not in table:  # which comes first, so only a cut after the header takes it
        return "it holds only a header" if len(table) == 1 else ""
    registries = {str(row.get("name")) for row in table.get("registry", [])}
    for row in table.get("registration", []):
        if not row.get("upstream") and str(row.get("registry")) not in registries:
            return f"the registry {row.get('registry')} has no record, so lines are missing"
    if not any(_expected_end(build) in table for build in table["build"]):
        return "its last lines are missing"
    return ""


def join_versions(table: Table, completed: Callable[[Json], Json]) -> list[str]:
    """Makes one row of each record's versions, with the members of all, and gives the names of those records."""
    doubled = set()
    for kind, keys in _IDENTITY.items():
        names = [str(row.get(keys[0])) for row in table.get(kind, [])]
        counts = Counter(names)
        if len(counts) == len(names):
            continue
        joined: dict[str, Json] = {}
        for name, row in zip(names, table[kind], strict=True):
            if counts[name] == 1:
                joined[repr(name)] = row
                continue
            row = completed(row)
            identity = repr([row.get(key) for key in (*keys, "upstream")])
            other: Json = joined.setdefault(identity, row)
            if other is not row and other != row:
                doubled.add(name)
                joined[identity] = row | {key: _both(other[key], row.get(key, [])) for key in _MEMBERS if key in other}
        table[kind] = list(joined.values())
    return sorted(doubled)


def _both(first: Json, second: Json) -> Json:
    if not isinstance(first, list) or not isinstance(second, list):
        return second
    members = {repr(it.get("name") if isinstance(it, dict) else it): it for it in first + second}
    return list(members.values())
