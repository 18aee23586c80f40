"""How a tree's registrations are written, by which to recognise one in code that could not be followed."""

import re
from collections.abc import Iterable

from indexer.interpreter.values import Class
from indexer.registries.ledger import Entry
from indexer.source import facts as f

_DOTTED_NAME = re.compile(rb"[A-Za-z_][\w.]*")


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
    return found


def phrases_in(text: bytes) -> set[str]:
    """The dotted names in a file that cannot be parsed, which may be UTF-16."""
    return {name.decode() for name in set(_DOTTED_NAME.findall(text.replace(b"\0", b"")))}


def hooked_bases(entries: Iterable[Entry]) -> set[str]:
    """The names of the bases of those classes that registered themselves by being defined."""
    found = set()
    for entry in entries:
        subject = entry.at.subject
        if isinstance(subject, Class) and entry.site.number == subject.definition.site:
            found.update(f.words(subject.definition.bases))
    return found
