"""Reads the tags that a module lists for its names, where the call that would record them is too slow to follow.

default_cfgs = generate_default_cfgs({"net50.a1": ..., "net50.a2*": ...})
"""

from collections import defaultdict
from collections.abc import Iterator

from indexer.installed.machines import ImportingMachine
from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Deferred, Dict, Module
from indexer.registries.patterns import matches_any
from indexer.registries.profiles.schema import Tags
from indexer.source import facts


def listed_tags(machine: ImportingMachine, module: Module, convention: Tags) -> dict[str, tuple[str, ...]]:
    """Return the tags of each name that a module lists. If one key cannot be worked out, nothing is known."""
    tags: dict[str, list[str]] = defaultdict(list)
    for statement in machine.library.statements(module.path or ""):
        match statement:
            case facts.Assign(_, facts.Call(facts.Name(function), [_]) as call):
                if not matches_any(dotted_name(look_up(function, module.scope)) or "", convention.call):
                    continue
                for key in _keys_given(machine, module, call):
                    if not isinstance(key, str):
                        return {}
                    name, _, tag = key.partition(".")
                    tags[name].append(tag.strip("*"))  # a star marks the default
    return {name: tuple(filter(None, listed)) for name, listed in tags.items()}


def _keys_given(machine: ImportingMachine, module: Module, call: facts.Call) -> Iterator[object]:
    """Yield the keys of the dict that a call is given, and None for those that are not known.

    A dict that is written in the call is skipped with it, so only its keys are worked out here. One in a variable has
    been made, and a loop may have added to it.
    """
    [argument] = call.args
    given = machine.variables_given.get((module, call.site))
    match argument:
        case facts.Comprehension("dict", facts.Display(kind, [key, _]), clauses):
            without_values = facts.Comprehension("dict", facts.Display(kind, [key, facts.Constant(None)]), clauses)
            given = machine.final(Deferred(without_values, module.scope))
    if isinstance(argument, facts.DictDisplay):
        yield from (item.key.value if isinstance(item.key, facts.Constant) else None for item in argument.items)
    elif isinstance(given, Dict) and not given.gap:
        yield from given.entries
    else:
        yield None
