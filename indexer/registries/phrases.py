"""How a tree's registrations are written, by which to recognise one in code that could not be followed."""

from collections.abc import Iterable

from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Class, Instance, Module
from indexer.registries.ledger import Entry
from indexer.registries.tokens import dotted_names
from indexer.source import facts as f


def called_by(statement: f.Statement) -> dict[int, str]:
    """By their sites, the dotted names that a statement decorates with, or calls for their effect."""
    if isinstance(statement, f.FunctionDef | f.ClassDef):
        calls = [(decorator.site, decorator.value) for decorator in statement.decorators]
    else:
        calls = [(-1, statement.value)] if isinstance(statement, f.Evaluate) else []
    found = {}
    for site, call in calls:
        site = call.site if isinstance(call, f.Call) else site
        while isinstance(call, f.Call):
            call = call.function
        if name := f.dotted(call):
            found[site] = name
    return found


def registering_phrases(entries: Iterable[Entry]) -> set[str]:
    """The dotted names through which these were registered, such as `MODELS.register`."""
    found = set()
    for entry in entries:
        if entry.at.step and (name := called_by(entry.at.step.statement).get(entry.site.number)):
            found.add(name)
            found.add(_without_alias(name, entry.owner))
    return found


def _without_alias(name: str, module: Module) -> str:
    """Return a dotted name with its start spelt as it is where it is defined."""
    first, dot, rest = name.partition(".")
    value = primary(module.scope.names.get(first))
    defined = value.variable if isinstance(value, Instance) else dotted_name(value)
    return (defined or first).rpartition(".")[2] + dot + rest


def phrases_in(text: bytes) -> set[str]:
    """The dotted names in a file that cannot be parsed, which may be UTF-16."""
    return dotted_names(text)


def hooked_bases(entries: Iterable[Entry]) -> set[str]:
    """The names of the bases of those classes that registered themselves by being defined."""
    found: set[str] = set()
    for entry in entries:
        subject = entry.at.subject
        if isinstance(subject, Class) and entry.site.number == subject.definition.site:
            bases = f.words(subject.definition.bases)
            found.update(bases, (_without_alias(base, entry.owner) for base in bases))
    return found
