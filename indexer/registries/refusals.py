"""Tells what a registry would refuse: by its own definition where that is at hand, and else by its profile."""

from collections.abc import Sequence

from indexer.interpreter import hierarchy, operators
from indexer.interpreter.known import has_gap, outside_name
from indexer.interpreter.signatures import bind
from indexer.interpreter.trace import Raised
from indexer.interpreter.values import Class, Function, Instance, Keywords, Partial, Value
from indexer.plumbing.errors import did_you_mean
from indexer.registries.hooks import Hook, Run
from indexer.registries.ledger import Fault, Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.source import facts as f
from indexer.source.printer import show_parameters


def note(m: Simulation, hook: Hook, problem: str, advice: str) -> None:
    m.ledger.refused.append(Fault(m.now(), f"{hook.word}: {problem}", problem, advice))


def note_raised(m: Simulation, hook: Hook, error: Raised) -> None:
    said = f": {error.message}" if error.message else ""
    note(m, hook, f"{hook.word} raises {error.type} here{said}", "give it what it asks for")


def parameters_of(hook: Hook) -> Sequence[f.Parameter]:
    """Those that a caller gives."""
    parameters = hook.function.definition.parameters if hook.function else ()
    is_bound = isinstance(hook.source, Partial) and parameters and "*" not in parameters[0].kind
    return parameters[1:] if is_bound else parameters


def check_call(m: Simulation, hook: Hook, registrar: Registrar, args: list[Value], keywords: Keywords) -> bool:
    """Tells whether the call is refused."""
    if "**" in keywords or has_gap(args):
        return False
    if hook.function is not None:
        parameters = parameters_of(hook)
    elif registrar.exact and hook.source is None:
        default = None if registrar.exact == "required" else f.Constant(None)
        parameters = [f.Parameter(name, "either", None, default) for name in registrar.signature]
    else:
        _check_method_exists(m, hook)
        return False
    if problem := bind(parameters, args, keywords).problem:
        names = {parameter.name for parameter in parameters}
        meant = [(key, hook.profile.spellings[key]) for key in keywords if hook.profile.spellings.get(key) in names]
        advice = " and ".join(f"write {right}= for {wrong}=" for wrong, right in meant)
        advice = advice or f"call it as {hook.word}({show_parameters(parameters)})"
        note(m, hook, f"{hook.word} {problem}, so this call raises TypeError", advice)
    return bool(problem)


def check_target(m: Simulation, hook: Hook, registrar: Registrar, target: Value) -> None:
    if registrar.signature[:1] == (registrar.target,) and (registrar.exact or hook.function):
        problem = f"{hook.word} is given {target!r} where it takes a class or a function, so it raises"
        note(m, hook, problem, "leave the name out, and call the class or function by it")


def check_result(m: Simulation, hook: Hook, registrar: Registrar, run: Run, target: Value) -> None:
    """A decorator that gives nothing back does harm once the name that it has bound is used."""
    gives_none = run.result is None and bool(run.stores) if hook.source else registrar.exact == "optional"
    if gives_none and isinstance(target, Class | Function) and m.now().subject is target and m.frame is None:
        name = target.definition.name
        if name in {word.partition(".")[0] for word in m.library.sketch(m.site.path).mentioned.split()}:
            problem = f"{hook.word} gives nothing back without its brackets, so {name} is None where this file uses it"
            note(m, hook, problem, f"write {hook.word}()")


def is_lenient(m: Simulation, hook: Hook) -> bool:
    """Whether a registry whose source is not at hand comes from a library that works without brackets."""
    holder = hook.holder.of if isinstance(hook.holder, Instance) else None
    package = outside_name(holder).partition(".")[0]
    return hook.source is None and any(package in option.registrar.bare_in for option in hook.options)


def keeps_no_names(m: Simulation, hook: Hook, run: Run) -> bool:
    """Whether a registrar's source has real work to do, and neither stores under a name nor looks for one."""
    has_work = bool(hook.function and hook.function.definition.words.strip(". "))
    return has_work and run.was_followed and not run.stores and not run.looked


def lacks_kind(hook: Hook, kind: str) -> bool:
    """Tell whether the registry's class is at hand, and has none of the methods that register this kind."""
    cls = hook.holder.of if isinstance(hook.holder, Instance) else hook.holder
    if not isinstance(cls, Class) or not hierarchy.is_fully_read(cls) or hierarchy.defining(cls, "__getattr__"):
        return False
    calls = [call for registrar in hook.profile.registrars if registrar.kind == kind for call in registrar.call]
    return bool(calls) and not any(hierarchy.defining(cls, call.rpartition(".")[2]) for call in calls)


def _check_method_exists(m: Simulation, hook: Hook) -> None:
    cls = hook.holder.of if isinstance(hook.holder, Instance) else hook.holder
    if hook.source is not None or not isinstance(cls, Class) or not hierarchy.is_fully_read(cls):
        return
    if hierarchy.defining(cls, "__getattr__") or isinstance(cls.metaclass, Class):
        return
    lineage = [base for base in hierarchy.resolution_order(cls) if isinstance(base, Class)]
    methods = [name for base in lineage for name in base.scope.names.named()]
    meant = hook.profile.spellings.get(hook.word)
    advice = f"write {meant}" if meant in methods else did_you_mean(hook.word, methods) or "define it on the registry"
    note(m, hook, f"the registry has no method {hook.word}, so this call raises AttributeError", advice)


def check_name(m: Simulation, hook: Hook, registrar: Registrar, name: str) -> None:
    if not registrar.names_in or hook.holder is None:
        return
    if operators.contains(m, m.find_attribute(hook.holder, registrar.names_in), name) is False:
        problem = f"{name!r} is not in the registry's {registrar.names_in}, so {hook.word} raises"
        note(m, hook, problem, f"add it to {registrar.names_in}")
