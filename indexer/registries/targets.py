"""Finds the class behind each dotted path, as the registry does when it is first asked."""

from indexer.interpreter.known import dotted_name, primary, unwrapped
from indexer.interpreter.values import MISSING, Value
from indexer.registries.components import registering_call
from indexer.registries.ledger import Entry, Simulation


def resolve_paths(m: Simulation) -> None:
    seen: set[tuple[object, ...]] = set()
    kept = []
    for entry in m.ledger.entries:
        if not (entry.implied and entry.by_path and (*entry.key, entry.target) in seen):
            seen.add((*entry.key, entry.target))
            kept.append(entry)
    m.ledger.entries[:] = kept
    unresolved = [entry for entry in kept if entry.by_path and entry.target and not entry.written_path]
    own = [entry for entry in unresolved if not entry.owner.is_dependency]
    m.library.preload(path for entry in own if (path := m.library.files.get(split_path(entry.target or "")[0])))
    defined: dict[str, str] = {}
    for entry in unresolved:
        entry.written_path = entry.target or ""
        entry.target = entry.written_path.replace(":", ".")
        if not entry.owner.is_dependency:
            _resolve(m, entry)
        defined[entry.written_path] = entry.target or ""
    m.ledger.entries[:] = [entry for entry in m.ledger.entries if not (entry.missing and _may_be_declined(entry))]
    for entry in unresolved:
        entry.pinned = entry.pinned and tuple(defined.get(target, target) for target in entry.pinned)


def _may_be_declined(entry: Entry) -> bool:
    """Whether the registrar has a test of its own that we could not decide. It may ask if the target is there."""
    call = registering_call(entry.at)
    return entry.by_path and call is not None and any(guard not in call.guards for guard in entry.guards)


def split_path(path: str) -> tuple[str, str]:
    """The module and the name in it, of `module.Name` or `module:Name`."""
    module, _, name = path.partition(":") if ":" in path else path.rpartition(".")
    return module, name


def _resolve(m: Simulation, entry: Entry) -> None:
    module, name = split_path(entry.written_path)
    if module in m.library.files:
        with m.aside():
            value: Value = m.import_file(m.library.files[module])
            for part in name.split("."):
                value = value if value is MISSING else m.find_attribute(value, part)
            entry.value = unwrapped(primary(value))
        if entry.value is MISSING:
            entry.value, entry.missing = None, f"{module} does not define {name}"
        entry.target = m.upstreams.target(dotted_name(entry.value) or entry.target or "")
    elif not module or any(f"{module}.".startswith(f"{package}.") for package in m.library.whole_packages):
        entry.missing = f"there is no module {module or entry.written_path}"
    else:
        entry.target = m.upstreams.target(entry.target or "")
