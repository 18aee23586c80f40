"""Names the target of each entry. One that is given as text is looked up, as the registry does when first asked.

register("Saw-v1", entry_point="shed.tools:Saw")
"""

from indexer.interpreter.known import dotted_name, primary, unwrapped
from indexer.interpreter.values import MISSING, Class, Instance, Partial, Value
from indexer.registries.calls import registering_call
from indexer.registries.ledger import Entry, Simulation


def target_name(simulation: Simulation, value: Value) -> str | None:
    """Return the dotted name of what was registered. An object goes by its class, and a `partial` by its function."""
    value = unwrapped(value)
    if isinstance(value, Partial) and not value.is_method:
        value = value.function
    if isinstance(value, Instance) and isinstance(value.of, Class):
        value = value.of
    name = dotted_name(value)
    return name and simulation.upstreams.target(name)


def split_path(path: str) -> tuple[str, str]:
    """Return the module and the name in it, of `module.Name` or `module:Name`."""
    module, _, name = path.partition(":") if ":" in path else path.rpartition(".")
    return module, name


def resolve_paths(simulation: Simulation) -> None:
    """Give each entry whose target is still text the class that it names, or the reason why that is missing."""
    entries = simulation.ledger.entries
    entries[:] = _without_implied_repeats(entries)
    unresolved = [entry for entry in entries if entry.by_path and entry.target and not entry.written_path]
    _parse_ahead(simulation, unresolved)
    defined_as: dict[str, str] = {}
    for entry in unresolved:
        entry.written_path = entry.target or ""
        entry.target = entry.written_path.replace(":", ".")
        if not entry.owner.is_dependency:
            _resolve(simulation, entry)
        defined_as[entry.written_path] = entry.target or ""
    entries[:] = [entry for entry in entries if not (entry.missing and _may_be_declined(entry))]
    for entry in unresolved:
        if entry.pinned:
            entry.pinned = tuple(defined_as.get(path, path) for path in entry.pinned)


def _without_implied_repeats(entries: list[Entry]) -> list[Entry]:
    """Keep one entry for a path that many registrations list, as models do a data processor."""
    seen = set()
    kept = []
    for entry in entries:
        identity = (entry.key, entry.target)
        if not (entry.implied and entry.by_path and identity in seen):
            seen.add(identity)
            kept.append(entry)
    return kept


def _parse_ahead(simulation: Simulation, entries: list[Entry]) -> None:
    files = simulation.library.files
    modules = [split_path(entry.target or "")[0] for entry in entries if not entry.owner.is_dependency]
    simulation.library.preload(files[module] for module in modules if module in files)


def _may_be_declined(entry: Entry) -> bool:
    """Tell whether the registrar has a test of its own that we could not decide. It may ask if the target is there."""
    call = registering_call(entry.at)
    return entry.by_path and call is not None and any(guard not in call.guards for guard in entry.guards)


def _resolve(simulation: Simulation, entry: Entry) -> None:
    library = simulation.library
    module, name = split_path(entry.written_path)
    if module in library.files:
        with simulation.aside():
            entry.value = _attribute_of_file(simulation, library.files[module], name)
        if entry.value is MISSING:
            entry.value = None
            # A registry that no profile describes may hold the paths of modules, and import those.
            if entry.profile.name or entry.written_path not in library.files:
                entry.missing = f"{module} does not define {name}"
        entry.target = simulation.upstreams.target(dotted_name(entry.value) or entry.target or "")
    elif not module or any(f"{module}.".startswith(f"{package}.") for package in library.whole_packages):
        entry.missing = f"there is no module {module or entry.written_path}"
    else:
        entry.target = simulation.upstreams.target(entry.target or "")


def _attribute_of_file(simulation: Simulation, path: str, dotted: str) -> Value:
    value: Value = simulation.import_file(path)
    for name in dotted.split("."):
        value = simulation.find_attribute(value, name)
        if value is MISSING:
            break
    return unwrapped(primary(value))
