"""Says how the classes and functions that two indexes both hold differ in their docstrings, bases and methods."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, Field, Method, Variable
from indexer.query.signatures import signature

_Member = Field | Method | Variable


class DefinitionChange(NamedTuple):
    """One change to a class, a function or a module, in words."""

    kind: str
    target: str
    detail: str


def definition_changes(old: Index, new: Index) -> Iterator[DefinitionChange]:
    """Yield the changes. A definition that only one index holds came or went with a registration, which tells of it."""
    for target in sorted(old.classes.keys() & new.classes.keys()):
        for detail in _of_class(old.classes[target], new.classes[target]):
            yield DefinitionChange("class", target, detail)
    for target in sorted(old.functions.keys() & new.functions.keys()):
        for detail in _of_function(old.functions[target].definition, new.functions[target].definition):
            yield DefinitionChange("function", target, detail)
    for target in sorted(old.modules.keys() & new.modules.keys()):
        was, now = old.modules[target], new.modules[target]
        if was.doc != now.doc:
            yield DefinitionChange("module", target, "docstring changed")
        for detail in _of_methods(was.functions, now.functions):
            yield DefinitionChange("module", target, detail)


def _of_class(was: ClassRecord, now: ClassRecord) -> Iterator[str]:
    if was.doc != now.doc:
        yield "docstring changed"
    if was.bases != now.bases:
        yield f"bases ({', '.join(was.bases)}) -> ({', '.join(now.bases)})"
    yield from _of_docstrings([*was.fields, *was.variables], [*now.fields, *now.variables])
    yield from _of_methods(was.methods, now.methods)
    sources = {variable.name: variable.source for variable in was.variables}
    for variable in now.variables:
        if sources.get(variable.name, variable.source) != variable.source:
            yield f"value of {variable.name} changed"


def _of_function(was: Method, now: Method) -> Iterator[str]:
    if was.doc != now.doc:
        yield "docstring changed"
    if signature(was) != signature(now):
        yield "signature changed"


def _of_methods(old_methods: Sequence[Method], new_methods: Sequence[Method]) -> Iterator[str]:
    before = {method.name: signature(method) for method in old_methods}
    after = {method.name: signature(method) for method in new_methods}
    for name in before | after:
        if name not in after:
            yield f"{name}() removed"
        elif name not in before:
            yield f"{name}() added"
        elif before[name] != after[name]:
            yield f"signature of {name}() changed"
    yield from _of_docstrings(old_methods, new_methods)


def _of_docstrings(old_members: Sequence[_Member], new_members: Sequence[_Member]) -> Iterator[str]:
    docs = {member.name: member.doc for member in old_members}
    for member in new_members:
        if docs.get(member.name, member.doc) != member.doc:
            yield f"docstring of {member.name} changed"
