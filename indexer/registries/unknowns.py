"""Notes in the ledger the parts of a registration that could not be worked out without running the code."""

from indexer.interpreter.known import dotted_name, unwrapped, why_unknown
from indexer.interpreter.values import Class, Function, Unknown, Value
from indexer.lock.kinds import in_words
from indexer.registries.ledger import DISCOVERED, RegistrationFault, Simulation

_ADVICE = "write it as a literal or a constant"


def note_unknown(simulation: Simulation, what: str, value: Value) -> None:
    """Note that `value`, which is `what` of a registration, is not a constant."""
    fault = RegistrationFault(simulation.now(), what, _cannot_work_out(what, value), _ADVICE, cause=value)
    simulation.ledger.unknown.append(fault)


def note_unnamed(simulation: Simulation, registry_name: str, kind: str, name: Value, target: Value) -> None:
    """Note a registration whose name is not known, which leaves its registry open."""
    registry = simulation.ledger.registries[registry_name]
    registry.is_open = True
    dotted = dotted_name(target)
    whose = f" of {dotted.rpartition('.')[2]}" if dotted else ""
    problem = _cannot_work_out(f"the {in_words(kind)} name{whose}", name)
    fault = RegistrationFault(simulation.now(), f"the {kind} name{whose}", problem, _ADVICE, cause=name)
    fault.registry = registry_name
    fault.kind = kind
    # Nobody has said that a discovered registry's names are literals.
    fault.is_quiet = registry.profile is DISCOVERED or not _could_be_written_out(target)
    if isinstance(name, Unknown):
        fault.prefix = name.prefix
    simulation.ledger.unknown.append(fault)


def _could_be_written_out(target: Value) -> bool:
    """Tell whether the user could name this target by hand, as they cannot in a loop over a library's classes."""
    if target is None:
        return True
    dotted = dotted_name(target) or ""
    return isinstance(unwrapped(target), (Class, Function)) and "<locals>" not in dotted and "<lambda>" not in dotted


def _cannot_work_out(what: str, value: Value) -> str:
    if isinstance(value, Unknown) and value.source:
        what += f" from `{value.source}`"
    return f"cannot work out {what}: {why_unknown(value)}"
