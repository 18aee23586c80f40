"""What a team's settings say of its registries: those that they declare, switch off or rename."""

import fnmatch
from collections.abc import Iterable, Mapping

from indexer.interpreter.known import content_of, primary
from indexer.interpreter.trace import Moment, Site
from indexer.interpreter.values import Class, Dict, Function, Instance, Module, Native
from indexer.plumbing.errors import near
from indexer.plumbing.spelling import is_misspelling
from indexer.registries.ledger import Registry, Simulation
from indexer.registries.profiles.schema import Profile, Registrar, Table
from indexer.registries.registering import note_unknown

OFF = "off"


def claim_declared(m: Simulation) -> list[Table]:
    """Enters the dicts that profiles declare, and gives the declarations that match one."""
    matched = []
    for profile in m.profiles:
        for declared in profile.tables:
            pattern, _, name = declared.variable.rpartition(".")
            for module in list(m.modules.values()):
                if fnmatch.fnmatchcase(module.name, pattern) and name in module.scope.assigned:
                    matched.append(declared)
                    _claim(m, profile, declared.kind, module, name)
    return matched


def _claim(m: Simulation, profile: Profile, kind: str, module: Module, name: str) -> None:
    variable, table = f"{module.name}.{name}", content_of(primary(module.scope.names.get(name)))
    if not isinstance(table, Dict):
        with m.at_moment(Moment(module, Site(module.path or "", module.scope.assigned[name].site))):
            note_unknown(m, f"the keys of {variable}", table)
    elif (table, ()) not in m.ledger.tables:
        m.ledger.tables[table, ()] = variable, kind
        m.ledger.registries.setdefault(variable, Registry(profile, table, module.path, "table"))


def apply_choices(m: Simulation, choices: Mapping[str, str]) -> None:
    """A choice is for a registry, by its name or a pattern, or for one of its kinds as `registry:kind`."""
    for pattern, choice in choices.items():
        wanted, _, kind = pattern.partition(":")
        for name, registry in m.ledger.registries.items():
            if not fnmatch.fnmatchcase(name, wanted):
                continue
            chosen = [entry for entry in m.ledger.entries if entry.registry == name and kind in ("", entry.kind)]
            if choice == OFF:
                dropped = set(chosen)
                m.ledger.entries[:] = [entry for entry in m.ledger.entries if entry not in dropped]
                m.ledger.unknown[:] = [fault for fault in m.ledger.unknown if fault.registry != name]
                continue
            for entry in chosen:
                registry.repeats[choice] = registry.repeats.pop(entry.kind, entry.repeat)
                entry.kind = choice


def note_unmatched(m: Simulation, registrars: list[Registrar], tables: list[Table], choices: Mapping[str, str]) -> None:
    """A declaration that matches nothing would otherwise leave a registry unchecked, in silence."""
    unmatched = m.ledger.unmatched
    for profile in (profile for profile in m.profiles if profile.origin):
        for registrar in profile.registrars:
            if not any(registrar is other for other in registrars) and not _is_defined(m, registrar):
                unmatched.append((profile.origin, registrar.call[0], near(registrar.call[0], _callables(m), 0.7)))
        for table in profile.tables:
            if table not in tables:
                unmatched.append((profile.origin, table.variable, near(table.variable, _dicts(m), 0.7)))
    places = {f"{entry.registry}:{entry.kind}" for entry in m.ledger.entries} | set(m.ledger.registries)
    for pattern in choices:
        if not any(fnmatch.fnmatchcase(place, pattern) for place in places):
            unmatched.append(("", pattern, near(pattern, places)))


def _is_defined(m: Simulation, registrar: Registrar) -> bool:
    """Whether the function is there, although nothing calls it yet. Of one outside the tree we cannot tell."""
    for call in registrar.call:
        top = call.partition(".")[0]
        if "*" in call or "{" in call or not (top in m.library.namespaces or top in m.library.files):
            if not is_misspelling(top, {name.partition(".")[0] for name in m.library.files}):
                return True
        elif m.overlay.function(found := m.find(call)) or isinstance(found, Native):
            return True
    return False


def _callables(m: Simulation) -> Iterable[str]:
    for module in m.modules.values():
        for name, value in module.scope.names.named().items():
            if isinstance(value, Function) and value.scope.module is module:
                yield value.target
            cls = value.of if isinstance(value, Instance) else value
            if isinstance(cls, Class):
                yield from (f"{module.name}.{name}.{method}" for method in cls.scope.definitions)


def _dicts(m: Simulation) -> Iterable[str]:
    for module in m.modules.values():
        for name, value in module.scope.names.named().items():
            if isinstance(value, Dict):
                yield f"{module.name}.{name}"
