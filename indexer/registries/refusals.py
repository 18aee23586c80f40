"""Reads a registry's own definition, where the tree has it, to tell what it would refuse."""

from __future__ import annotations

from typing import TYPE_CHECKING

from indexer.interpreter import attributes
from indexer.interpreter.signatures import bind
from indexer.interpreter.values import Class, Function, Gap, Instance, Value, is_open
from indexer.plumbing.errors import did_you_mean
from indexer.registries.ledger import Fault
from indexer.registries.profiles.schema import Registrar, Repeat
from indexer.source import facts as f
from indexer.source.printer import show_parameters

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine
    from indexer.registries.registering import Hook


def note(m: Machine, hook: Hook, problem: str, advice: str) -> None:
    m.ledger.refused.append(Fault(m.site, f"{hook.word}: {problem}", problem, advice))


def check_call(m: Machine, hook: Hook, args: list[Value], keywords: dict[str, Value]) -> None:
    if hook.function is None:
        _check_method_exists(m, hook)
        return
    if "**" in keywords or any(isinstance(arg, Gap) for arg in args) or _is_wrapped(hook.function):
        return
    parameters = hook.function.definition.parameters
    if hook.holder is not None and hook.function.binding != "static" and parameters and "*" not in parameters[0].kind:
        parameters = parameters[1:]
    if problem := bind(parameters, args, keywords)[1]:
        names = {parameter.name for parameter in parameters}
        meant = [(key, hook.profile.spellings[key]) for key in keywords if hook.profile.spellings.get(key) in names]
        signature = show_parameters(parameters)
        advice = " and ".join(f"write {right}= for {wrong}=" for wrong, right in meant)
        note(
            m,
            hook,
            f"{hook.word} {problem}, so this call raises TypeError",
            advice or f"call it as {hook.word}({signature})",
        )


def _is_wrapped(function: Function) -> bool:
    return len(function.decorators) > (function.binding != "instance")


def _check_method_exists(m: Machine, hook: Hook) -> None:
    cls = hook.holder.of if isinstance(hook.holder, Instance) else hook.holder
    if (
        not isinstance(cls, Class)
        or not attributes.is_fully_read(cls)
        or hook.word in getattr(hook.holder, "attributes", ())
    ):
        return
    if attributes.defining(cls, hook.word) or attributes.defining(cls, "__getattr__") or "metaclass" in cls.keywords:
        return
    methods = [
        name for base in attributes.resolution_order(cls) if isinstance(base, Class) for name in base.scope.names
    ]
    meant = hook.profile.spellings.get(hook.word)
    advice = f"write {meant}" if meant in methods else did_you_mean(hook.word, methods) or "define it on the registry"
    note(m, hook, f"the registry has no method {hook.word}, so this call raises AttributeError", advice)


def check_name(m: Machine, hook: Hook, registrar: Registrar, name: str) -> None:
    if registrar.names_in and hook.holder is not None:
        allowed = m.attribute(hook.holder, registrar.names_in)
        if isinstance(allowed, dict | list | tuple) and not is_open(allowed) and name not in allowed:
            problem = f"{name!r} is not in the registry's {registrar.names_in}, so {hook.word} raises"
            note(m, hook, problem, f"add it to {registrar.names_in}")


def repeat_of(m: Machine, hook: Hook, registrar: Registrar) -> Repeat:
    """What a repeated name does: as the profile says, or else as the registrar's own code shows."""
    if registrar.repeat != "unknown" or hook.function is None:
        return registrar.repeat
    nodes = list(f.walk(m.library.body(hook.function.scope.module.path or "", hook.function.definition)))
    for node in nodes:
        raises = isinstance(node, f.Arm) and any(
            isinstance(s, f.Exit) and s.kind == "raise" for s in f.statements(node.body)
        )
        if isinstance(node, f.Assert | f.Arm) and (raises or isinstance(node, f.Assert)):
            wanted = "in" if raises else "not in"
            if any(isinstance(part, f.Chain) and wanted in part.operators for part in f.walk(node.test)):
                return "raises"
    stores = (target for node in nodes if isinstance(node, f.Assign) for target in node.targets)
    return "overwrites" if any(isinstance(target, f.Subscript) for target in stores) else "unknown"
