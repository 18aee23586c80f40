"""Reads the tags that a module lists for its names, where the call that would record them is too slow to follow.

default_cfgs = generate_default_cfgs({"net50.a1": ..., "net50.a2*": ...})
"""

from collections import defaultdict

from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Module
from indexer.registries.patterns import matches_any
from indexer.registries.profiles.schema import Tags
from indexer.source import facts


def listed_tags(module: Module, convention: Tags) -> dict[str, tuple[str, ...]]:
    """Return the tags of each name that a module lists. If one key is not written out, nothing is known."""
    tags: dict[str, list[str]] = defaultdict(list)
    for statement in module.scope.assigned.values():
        match statement.value:
            case facts.Call(facts.Name(function), [facts.DictDisplay(items)]):
                if not matches_any(dotted_name(look_up(function, module.scope)) or "", convention.call):
                    continue
                for item in items:
                    if not isinstance(item.key, facts.Constant) or not isinstance(item.key.value, str):
                        return {}
                    name, _, tag = item.key.value.partition(".")
                    tags[name].append(tag.strip("*"))  # a star marks the default
    return {name: tuple(filter(None, listed)) for name, listed in tags.items()}
