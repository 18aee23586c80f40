"""Reads the tags that a module lists for its names, where the call that would record them is too slow to follow.

default_cfgs = generate_default_cfgs({"net50.a1": ..., "net50.a2*": ...})
"""

from collections import defaultdict
from collections.abc import Iterator

from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Module
from indexer.registries.patterns import matches_any
from indexer.registries.profiles.schema import Tags
from indexer.source import facts
from indexer.workspace.library import Library


def listed_tags(library: Library, module: Module, convention: Tags) -> dict[str, tuple[str, ...]]:
    """Return the tags of each name that a module lists. If one key is not written out, nothing is known."""
    tags: dict[str, list[str]] = defaultdict(list)
    for listing in _listings(library.statements(module.path or ""), module, convention):
        for item in listing.items:
            if not isinstance(item.key, facts.Constant) or not isinstance(item.key.value, str):
                return {}
            name, _, tag = item.key.value.partition(".")
            tags[name].append(tag.strip("*"))  # a star marks the default
    return {name: tuple(filter(None, listed)) for name, listed in tags.items()}


def _listings(statements: list[facts.Statement], module: Module, convention: Tags) -> Iterator[facts.DictDisplay]:
    """Yield the dicts that the convention's function is given: in the call, or by way of a variable.

    A loop may add to such a variable first. That derives further names from the written ones, which keep their tags.
    """
    written: dict[str, facts.DictDisplay] = {}
    for statement in statements:
        match statement:
            case facts.Assign([facts.Name(variable)], facts.DictDisplay() as listing):
                written[variable] = listing
            case facts.Assign(_, facts.Call(facts.Name(function), [argument])):
                given = written.get(argument.id) if isinstance(argument, facts.Name) else argument
                callee = dotted_name(look_up(function, module.scope)) or ""
                if isinstance(given, facts.DictDisplay) and matches_any(callee, convention.call):
                    yield given
