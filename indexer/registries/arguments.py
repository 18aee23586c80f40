"""Gives the arguments of a registrar's call the names that its profile has for them, and a form for the lockfile."""

from indexer.interpreter.known import dotted_name, is_unclear, primary, to_json, why_unknown
from indexer.interpreter.values import Class, Function, Gap, Keywords, PendingName, Unknown, Value
from indexer.plumbing.codec import ABSENT, Json
from indexer.registries.hooks import Hook
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.source import facts
from indexer.source.printer import show


def is_definition(value: Value) -> bool:
    """Tell whether a value is a class or a function."""
    return isinstance(primary(value), (Class, Function))


def starts_with_target(args: list[Value]) -> bool:
    """Tell whether a call's first argument is a class or a function, as that of a decorator without brackets is."""
    return bool(args) and is_definition(args[0])


def with_sources(simulation: Simulation, args: list[Value], keywords: Keywords) -> tuple[list[Value], Keywords]:
    """Return the running call's arguments, with its source text on each that could not be worked out."""
    call = simulation.node
    if call is None or call.site != simulation.site.number or len(call.args) != len(args):
        return args, keywords
    args = [_with_source(value, written) for value, written in zip(args, call.args, strict=True)]
    keywords = dict(keywords)
    for keyword in call.keywords:
        if keyword.name is not None and keyword.name in keywords:
            keywords[keyword.name] = _with_source(keywords[keyword.name], keyword.value)
    return args, keywords


def _with_source(value: Value, written: facts.Expression) -> Value:
    if not is_unclear(value) or isinstance(value, (Gap, PendingName)) or dotted_name(value):
        return value
    prefix = value.prefix if isinstance(value, Unknown) else ""
    return Unknown(why_unknown(value), prefix, source=show(written))


def by_name(hook: Hook, registrar: Registrar, args: list[Value], keywords: Keywords) -> Keywords:
    """Return a call's arguments under the profile's names. `**` stands for those that could not be worked out."""
    given: Keywords = {}
    if registrar.action == "register" and starts_with_target(args) and not registrar.takes_target_first:
        given[registrar.target] = args[0]
        args = args[1:]
    given |= zip(registrar.signature, args, strict=False)
    for name, value in keywords.items():
        given[hook.profile.spellings.get(name, name)] = value
    gaps = [argument for argument in args if isinstance(argument, Gap)]
    if gaps:
        given["**"] = Unknown(gaps[0].reason)
    _rename_keywords(hook, registrar, given)
    return given


def _rename_keywords(hook: Hook, registrar: Registrar, given: Keywords) -> None:
    """Rename the keywords that are spelt as this tree's own registry spells them, or as plain `name`."""
    parameters = [parameter.name for parameter in hook.parameters if parameter.kind == "either"]
    spellings = [*zip(parameters, registrar.signature, strict=False), ("name", registrar.name)]
    for in_source, in_profile in spellings:
        if in_source not in given or in_source in registrar.signature or in_profile in given:
            continue
        if in_profile == registrar.name:
            # The first parameter need not be the name after all.
            if isinstance(given[in_source], bool):
                continue
            if is_definition(given[in_source]):
                in_profile = registrar.target
        given[in_profile] = given.pop(in_source)


def argument_as_json(value: Value) -> Json:
    """Return an argument as the lockfile keeps it: as data, as a dotted name, or as `{"unknown": why}`."""
    data = to_json(value)
    if data is not ABSENT:
        return data
    if name := dotted_name(value):
        return name
    if isinstance(value, Unknown) and value.source:
        return {"unknown": value.source}
    return {"unknown": why_unknown(value)}
