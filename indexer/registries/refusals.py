"""Notes the calls that a registry would refuse: by its own definition where that is at hand, or else by its profile.

A repeated name is not among them. That takes two registrations, and is a rule of its own.
"""

from collections.abc import Sequence

from indexer.interpreter import hierarchy, operators
from indexer.interpreter.known import has_gap, outside_name
from indexer.interpreter.signatures import bind
from indexer.interpreter.trace import Raised
from indexer.interpreter.values import Class, Function, Instance, Keywords, Value
from indexer.plumbing.errors import did_you_mean
from indexer.registries.hooks import Hook, SourceRun
from indexer.registries.ledger import RegistrationFault, Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.source import facts
from indexer.source.printer import show_parameters


def note(simulation: Simulation, hook: Hook, problem: str, advice: str) -> None:
    """Note that the running call of a registrar is refused."""
    simulation.ledger.refused.append(RegistrationFault(simulation.now(), f"{hook.word}: {problem}", problem, advice))


def note_raised(simulation: Simulation, hook: Hook, error: Raised) -> None:
    """Note an error that the registrar's own source raises."""
    problem = ": ".join(filter(None, [f"{hook.word} raises {error.type} here", error.message]))
    note(simulation, hook, problem, "give it what it asks for")


def check_call(simulation: Simulation, hook: Hook, registrar: Registrar, args: list[Value], keywords: Keywords) -> bool:
    """Note a call whose arguments do not fit the registrar's parameters, and tell whether it is one."""
    if "**" in keywords or has_gap(args):
        return False
    parameters = _known_parameters(hook, registrar)
    if parameters is None:
        _check_method_exists(simulation, hook)
        return False
    problem = bind(parameters, args, keywords).problem
    if problem:
        advice = _respellings(hook, parameters, keywords) or f"call it as {hook.word}({show_parameters(parameters)})"
        note(simulation, hook, f"{hook.word} {problem}, so this call raises TypeError", advice)
    return bool(problem)


def _known_parameters(hook: Hook, registrar: Registrar) -> Sequence[facts.Parameter] | None:
    if hook.function is not None:
        return hook.parameters
    if not registrar.exact or hook.source is not None:
        return None
    default = None if registrar.exact == "required" else facts.Constant(None)
    return [facts.Parameter(name, "either", None, default) for name in registrar.signature]


def _respellings(hook: Hook, parameters: Sequence[facts.Parameter], keywords: Keywords) -> str:
    """Return advice for the keywords that the profile knows as other spellings of these parameters."""
    spellings = hook.profile.spellings
    names = {parameter.name for parameter in parameters}
    misspelt = [keyword for keyword in keywords if spellings.get(keyword) in names]
    return " and ".join(f"write {spellings[keyword]}= for {keyword}=" for keyword in misspelt)


def _check_method_exists(simulation: Simulation, hook: Hook) -> None:
    cls = hook.holder_class
    if hook.source is not None or not isinstance(cls, Class):
        return
    if not _shows_all_methods(cls) or isinstance(cls.metaclass, Class):
        return
    methods: list[str] = []
    for base in hierarchy.resolution_order(cls):
        if isinstance(base, Class):
            methods += base.scope.names.named()
    meant = hook.profile.spellings.get(hook.word)
    advice = f"write {meant}" if meant in methods else did_you_mean(hook.word, methods)
    problem = f"the registry has no method {hook.word}, so this call raises AttributeError"
    note(simulation, hook, problem, advice or "define it on the registry")


def _shows_all_methods(cls: Class) -> bool:
    return hierarchy.is_fully_read(cls) and not hierarchy.defining(cls, "__getattr__")


def check_target(simulation: Simulation, hook: Hook, registrar: Registrar, target: Value) -> None:
    """Note a name that is given to a registrar which takes only the class: `@ARCH_REGISTRY.register("net")`."""
    if registrar.takes_target_first and (registrar.exact or hook.function):
        problem = f"{hook.word} is given {target!r} where it takes a class or a function, so it raises"
        note(simulation, hook, problem, "leave the name out, and call the class or function by it")


def check_result(simulation: Simulation, hook: Hook, registrar: Registrar, run: SourceRun, target: Value) -> None:
    """Note a decorator that gives nothing back, if its file goes on to use the name that is now None."""
    gives_none = registrar.exact == "optional"  # where there is no source to show it
    if hook.source:
        gives_none = run.result is None and bool(run.stores)
    if not gives_none or not isinstance(target, (Class, Function)):
        return
    is_decorator_at_top = simulation.now().subject is target and simulation.frame is None
    if not is_decorator_at_top:
        return
    name = target.definition.name
    mentioned = simulation.library.sketch(simulation.site.path).mentioned.split()
    if any(word.partition(".")[0] == name for word in mentioned):
        problem = f"{hook.word} gives nothing back without its brackets, so {name} is None where this file uses it"
        note(simulation, hook, problem, f"write {hook.word}()")


def check_name(simulation: Simulation, hook: Hook, registrar: Registrar, name: str) -> None:
    """Note a name that is not in the attribute of the registry that must hold it."""
    if not registrar.names_in or hook.holder is None:
        return
    allowed = simulation.find_attribute(hook.holder, registrar.names_in)
    if operators.contains(simulation, allowed, name) is False:
        problem = f"{name!r} is not in the registry's {registrar.names_in}, so {hook.word} raises"
        note(simulation, hook, problem, f"add it to {registrar.names_in}")


def needs_no_brackets(hook: Hook) -> bool:
    """Tell whether a registry whose source is not at hand comes from a library that works without brackets."""
    if hook.source is not None or not isinstance(hook.holder, Instance):
        return False
    package = outside_name(hook.holder.of).partition(".")[0]
    return any(package in form.registrar.bare_in for form in hook.forms)


def keeps_no_names(hook: Hook, run: SourceRun) -> bool:
    """Tell whether a registrar's source is more than a stub, and neither stores under a name nor looks for one."""
    has_work = bool(hook.function and hook.function.definition.words.strip(". "))
    return has_work and run.was_followed and not run.stores and not run.has_tested_keys


def lacks_kind(hook: Hook, kind: str) -> bool:
    """Tell whether the registry's class is at hand, and has none of the methods that register this kind."""
    cls = hook.holder_class
    if not isinstance(cls, Class) or not _shows_all_methods(cls):
        return False
    methods = []
    for registrar in hook.profile.registrars:
        if registrar.kind == kind:
            methods += [call.rpartition(".")[2] for call in registrar.call]
    return bool(methods) and not any(hierarchy.defining(cls, method) for method in methods)
