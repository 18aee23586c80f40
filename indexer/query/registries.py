"""The answer of `registries`."""

from indexer.lock.index import Index
from indexer.lock.records import RegistryRecord
from indexer.query.answers import Answer, shown_path


def registries(index: Index) -> list[Answer]:
    """Return one row for each kind in each registry. A name that is registered twice counts once."""
    records = index.registries
    names: dict[tuple[str, str], set[str]] = {}
    for record in records.values():
        for kind in record.repeats:  # so that a kind with no registration gets its row too
            names[record.name, kind] = set()
    for registration in index.own:
        names.setdefault((registration.registry, registration.kind), set()).add(registration.name)
    rows = []
    for registry, kind in sorted(names):
        record = records.get(registry) or RegistryRecord(registry)
        rows.append(
            {
                "registry": registry,
                "kind": kind,
                "file": shown_path(index, record.file),
                "count": len(names[registry, kind]),
                "repeat": record.repeats.get(kind, "unknown"),
                "found_by": f"profile {record.profile}" if record.profile else record.style or "unknown",
            }
        )
    return rows
