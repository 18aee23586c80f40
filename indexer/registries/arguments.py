"""The arguments of a registrar's call: by the names that its profile gives them, and as a lockfile keeps them."""

from indexer.interpreter.known import (
    dotted_name,
    is_unclear,
    primary,
    to_json,
    why_unknown,
)
from indexer.interpreter.values import (
    Class,
    Function,
    Gap,
    Keywords,
    PendingName,
    Unknown,
    Value,
)
from indexer.plumbing.codec import ABSENT, Json
from indexer.registries import refusals
from indexer.registries.hooks import Hook
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.source.printer import show


def starts_with_target(args: list[Value]) -> bool:
    return bool(args) and isinstance(primary(args[0]), Class | Function)


def with_sources(m: Simulation, args: list[Value], keywords: Keywords) -> tuple[list[Value], Keywords]:
    """An argument that could not be worked out keeps its source text."""

    def kept(value: Value, source: str) -> Value:
        is_lost = is_unclear(value) and not isinstance(value, Gap | PendingName) and not dotted_name(value)
        return Unknown(why_unknown(value), getattr(value, "prefix", ""), source=source) if is_lost else value

    if m.node is None or m.node.site != m.site.number or len(m.node.args) != len(args):
        return args, keywords
    written = {keyword.name: keyword.value for keyword in m.node.keywords}
    return (
        [
            kept(value, show(node)) if is_unclear(value) else value
            for value, node in zip(args, m.node.args, strict=True)
        ],
        {
            name: kept(value, show(written[name])) if name in written and is_unclear(value) else value
            for name, value in keywords.items()
        },
    )


def by_name(hook: Hook, registrar: Registrar, args: list[Value], keywords: Keywords) -> Keywords:
    given: Keywords = {}
    if registrar.action == "register" and starts_with_target(args) and registrar.signature[:1] != (registrar.target,):
        given[registrar.target], args = args[0], args[1:]
    given |= zip(registrar.signature, args, strict=False)
    given |= {hook.profile.spellings.get(name, name): value for name, value in keywords.items()}
    if gap := next((arg for arg in args if isinstance(arg, Gap)), None):
        given["**"] = Unknown(gap.reason)
    # A keyword may be spelt as this tree's own registry spells it, or as plain `name`.
    parameters = [parameter.name for parameter in refusals.parameters_of(hook) if parameter.kind == "either"]
    for theirs, ours in (*zip(parameters, registrar.signature, strict=False), ("name", registrar.name)):
        if theirs in given and theirs not in registrar.signature and ours not in given:
            if ours == registrar.name and isinstance(given[theirs], bool):
                continue
            is_target = isinstance(primary(given[theirs]), Class | Function) and ours == registrar.name
            given[registrar.target if is_target else ours] = given.pop(theirs)
    return given


def argument(value: Value) -> Json:
    if (known := to_json(value)) is not ABSENT:
        return known
    return dotted_name(value) or {"unknown": (value.source if isinstance(value, Unknown) else "") or why_unknown(value)}
