"""Joins the two versions of a record that a union merge leaves where both branches changed it."""

from collections import Counter

from indexer.lock.rows import Rows, completed
from indexer.plumbing.codec import Json

_IDENTITY = {
    "class": ("target",),
    "function": ("target",),
    "module": ("target",),
    "layout": ("key",),
    "registry": ("name",),
    "registration": ("name", "kind", "registry", "target", "copy"),
}
"""For each type of record, the keys in which two versions of one record agree. The first is its name."""
_MEMBER_KEYS = ("fields", "methods", "variables", "validators", "functions")


def join_versions(rows: Rows) -> list[str]:
    """Make one row of each record's versions, with the members of all, and return the names of those records."""
    doubled = set()
    for record_type, keys in _IDENTITY.items():
        names = [str(row.get(keys[0])) for row in rows.get(record_type, [])]
        counts = Counter(names)
        if len(counts) == len(names):
            continue
        joined: dict[str, Json] = {}
        for name, row in zip(names, rows[record_type], strict=True):
            if counts[name] == 1:
                joined[repr(name)] = row
                continue
            row = completed(row)
            identity = repr([row.get(key) for key in (*keys, "upstream")])
            earlier = joined.setdefault(identity, row)
            if earlier != row:
                doubled.add(name)
                joined[identity] = _with_members_of(earlier, row)
        rows[record_type] = list(joined.values())
    return sorted(doubled)


def _with_members_of(earlier: Json, later: Json) -> Json:
    """Return the later version of a row, with the members that only the earlier one has."""
    row = dict(later)
    if "definition" in earlier:
        row.setdefault("definition", earlier["definition"])
    for key in _MEMBER_KEYS:
        if isinstance(earlier.get(key), list) and isinstance(later.get(key, []), list):
            by_name = {_name_of(member): member for member in earlier[key] + later.get(key, [])}
            row[key] = list(by_name.values())
    return row


def _name_of(member: Json) -> str:
    return repr(member.get("name") if isinstance(member, dict) else member)
