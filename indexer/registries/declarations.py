"""Applies what a team's settings say of its registries: those that they declare, switch off or rename.

[tool.zoo-index]
tables = [{ variable = "shed.TOOLS", kind = "tool" }]
registries = { "shed.vendor.*" = "off", "shed.Tool" = "implement" }
"""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from indexer.interpreter.known import content_of, primary
from indexer.interpreter.trace import Moment, Site
from indexer.interpreter.values import Class, Dict, Function, Instance, Module, Native
from indexer.plumbing.errors import CLOSE, near
from indexer.plumbing.spelling import is_misspelling
from indexer.registries.ledger import KnownRegistry, Ledger, Simulation
from indexer.registries.profiles.schema import DeclaredTable, Profile, Registrar
from indexer.registries.unknowns import note_unknown

OFF = "off"


def claim_declared(simulation: Simulation) -> list[DeclaredTable]:
    """Enter the dicts that profiles declare, and return the declarations that match one."""
    matched = []
    for profile in simulation.profiles:
        for declared in profile.tables:
            module_pattern, _, name = declared.variable.rpartition(".")
            for module in list(simulation.modules.values()):
                if fnmatchcase(module.name, module_pattern) and name in module.scope.assigned:
                    matched.append(declared)
                    _claim(simulation, profile, declared.kind, module, name)
    return matched


def _claim(simulation: Simulation, profile: Profile, kind: str, module: Module, name: str) -> None:
    ledger = simulation.ledger
    variable = f"{module.name}.{name}"
    table = content_of(primary(module.scope.names.get(name)))
    if not isinstance(table, Dict):
        assignment = Site(module.path or "", module.scope.assigned[name].site)
        with simulation.at_moment(Moment(module, assignment)):
            note_unknown(simulation, f"the keys of {variable}", table)
    elif (table, ()) not in ledger.tables:
        ledger.tables[table, ()] = variable, kind
        ledger.registries.setdefault(variable, KnownRegistry(profile, table, module.path, "table"))


def apply_choices(simulation: Simulation, choices: Mapping[str, str]) -> None:
    """Switch off or rename what the settings choose: a registry by a name or a pattern, or one `registry:kind`."""
    ledger = simulation.ledger
    for pattern, choice in choices.items():
        registry_pattern, _, kind = pattern.partition(":")
        for name in ledger.registries:
            if fnmatchcase(name, registry_pattern):
                _apply_choice(ledger, name, kind, choice)


def _apply_choice(ledger: Ledger, registry: str, kind: str, choice: str) -> None:
    chosen = [entry for entry in ledger.entries if entry.registry == registry and kind in ("", entry.kind)]
    if choice == OFF:
        dropped = set(chosen)
        ledger.entries[:] = [entry for entry in ledger.entries if entry not in dropped]
        ledger.unknown[:] = [fault for fault in ledger.unknown if fault.registry != registry]
        return
    repeats = ledger.registries[registry].repeats
    for entry in chosen:
        repeats[choice] = repeats.pop(entry.kind, entry.repeat)
        entry.kind = choice


def note_unmatched(
    simulation: Simulation, registrars: list[Registrar], tables: list[DeclaredTable], choices: Mapping[str, str]
) -> None:
    """Note each declaration that matches nothing, which would otherwise leave a registry unchecked in silence.

    `registrars` and `tables` are the declarations that did match.
    """
    ledger = simulation.ledger
    for profile in simulation.profiles:
        if not profile.origin:
            continue  # a built-in profile describes more than any one tree has
        for registrar in profile.registrars:
            was_called = any(registrar is other for other in registrars)
            if not was_called and not any(_may_be_defined(simulation, call) for call in registrar.call):
                nearest = near(registrar.call[0], _callable_names(simulation), CLOSE)
                ledger.unmatched.append((profile.origin, registrar.call[0], nearest))
        for table in profile.tables:
            if table not in tables:
                nearest = near(table.variable, _dict_names(simulation), CLOSE)
                ledger.unmatched.append((profile.origin, table.variable, nearest))
    places = {f"{entry.registry}:{entry.kind}" for entry in ledger.entries} | set(ledger.registries)
    for pattern in choices:
        if not any(fnmatchcase(place, pattern) for place in places):
            ledger.unmatched.append(("", pattern, near(pattern, places)))


def _may_be_defined(simulation: Simulation, call: str) -> bool:
    """Tell whether a declared function may be there, although nothing calls it yet."""
    library = simulation.library
    package = call.partition(".")[0]
    is_pattern = "*" in call or "{" in call
    if is_pattern or not (package in library.namespaces or package in library.files):
        # Of these we cannot tell, unless the package is a slip for one of the tree's.
        return not is_misspelling(package, {name.partition(".")[0] for name in library.files})
    found = simulation.find(call)
    return bool(simulation.overlay.function(found)) or isinstance(found, Native)


def _callable_names(simulation: Simulation) -> Iterator[str]:
    for module in simulation.modules.values():
        for name, value in module.scope.names.objects().items():
            if isinstance(value, Function) and value.scope.module is module:
                yield value.target
            cls = value.of if isinstance(value, Instance) else value
            if isinstance(cls, Class):
                yield from (f"{module.name}.{name}.{method}" for method in cls.scope.definitions)


def _dict_names(simulation: Simulation) -> Iterator[str]:
    for module in simulation.modules.values():
        for name, value in module.scope.names.objects().items():
            if isinstance(value, Dict):
                yield f"{module.name}.{name}"
