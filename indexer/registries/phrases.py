"""Collects the dotted names through which a tree registers, such as `MODELS.register`.

Code that could not be followed, or a file that cannot be parsed, matters only if it uses one of these phrases.
"""

from collections.abc import Iterable

from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Class, Instance, Module
from indexer.registries.ledger import Entry
from indexer.registries.tokens import dotted_names
from indexer.source import facts


def called_by(statement: facts.Statement) -> dict[int, str]:
    """Return, by their sites, the dotted names that a statement decorates with, or calls for their effect."""
    callees = []
    if isinstance(statement, (facts.FunctionDef, facts.ClassDef)):
        callees = [(decorator.site, decorator.value) for decorator in statement.decorators]
    elif isinstance(statement, facts.Evaluate):
        callees = [(-1, statement.value)]
    names = {}
    for site, callee in callees:
        if isinstance(callee, facts.Call):
            site = callee.site
        while isinstance(callee, facts.Call):
            callee = callee.function
        if name := facts.dotted(callee):
            names[site] = name
    return names


def registering_phrases(entries: Iterable[Entry]) -> set[str]:
    """Return the dotted names through which these entries were registered."""
    phrases: set[str] = set()
    for entry in entries:
        if entry.at.step is None:
            continue
        if name := called_by(entry.at.step.statement).get(entry.site.number):
            phrases.update((name, _without_alias(name, entry.owner)))
    return phrases


def hooked_bases(entries: Iterable[Entry]) -> set[str]:
    """Return the names of the bases of those classes that registered themselves by being defined."""
    phrases: set[str] = set()
    for entry in entries:
        subject = entry.at.subject
        if isinstance(subject, Class) and entry.site.number == subject.definition.site:
            for base in facts.words(subject.definition.bases):
                phrases.update((base, _without_alias(base, entry.owner)))
    return phrases


def phrases_in(source: bytes) -> set[str]:
    """Return the dotted names in the code of a file that cannot be parsed."""
    return dotted_names(source)


def _without_alias(name: str, module: Module) -> str:
    """Return a dotted name with its start spelt as it is where it is defined."""
    first, dot, rest = name.partition(".")
    value = primary(module.scope.names.get(first))
    defined = value.variable if isinstance(value, Instance) else dotted_name(value)
    return (defined or first).rpartition(".")[2] + dot + rest
