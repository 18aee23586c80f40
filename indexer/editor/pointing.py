"""Says what is written at a place in a file: a registered name, or a key of the component that a config names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeGuard

from indexer.configs.tree import Place, Table, Value, children, tables
from indexer.constructors.checker import Checker, Verdict
from indexer.constructors.code import Class, Function
from indexer.constructors.uses import Program, Use, UseEvent
from indexer.editor.analysis import Analysis
from indexer.frameworks.cerebras.sections import Section
from indexer.lock import members
from indexer.lock.index import Index, in_force
from indexer.lock.records import ClassRecord, FunctionRecord, Registration, type_name
from indexer.plumbing import codec
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import absolute, relative
from indexer.query import answers
from indexer.query.docstrings import parameter_docs
from indexer.registries.ledger import Entry
from indexer.schemas.describing import describe_class, describe_function
from indexer.source import yamltree
from indexer.source.places import find_definition
from indexer.source.printer import show_optional

_MAX_HEIRS = 8
"""How many of the configs that inherit a fragment are asked what it means."""
_MAX_VERDICTS = 200


@dataclass(frozen=True)
class Name:
    """As it is registered, with no scope before it."""

    text: str
    registry: str
    target: Value = None
    """The class or function, if the interpreter's own is at hand."""


@dataclass(frozen=True)
class Key:
    text: str
    target: str
    """The dotted name of the parameter or field that it sets."""
    file: str | None
    type: str = ""
    default: str | None = None
    """None if it is required."""
    docs: tuple[str | None, ...] = ()
    """The docstrings that may list it."""
    own_doc: str | None = None

    @property
    def doc(self) -> str:
        listed = (parameter_docs(text).get(self.target.rpartition(".")[2]) for text in self.docs)
        return self.own_doc or next(filter(None, listed), "")


def covers(place: Place | None, at: Location) -> bool:
    return place is not None and place.file == at.file and place[1:3] <= (at.line, at.column) <= place[3:5]


def pointed_at(analysis: Analysis, at: Location) -> Name | Key | None:
    for _, verdict in verdicts_at(analysis, at):
        if covers(verdict.use.place, at):
            answer = verdict.answer
            if answer.verdict in ("found", "unloaded"):
                return Name(answer.name, answer.registry, answer.target)
        elif (written := key_written(verdict, at)) in verdict.offers:
            return next(key for key in offered(verdict) if key.text == written)
    if found := section_at(analysis, at):
        section, _, written = found
        return next((key for key in fields(analysis, section) if key.text == written), None)
    return _registered_at(analysis, at)


# Uses


def verdicts_at(analysis: Analysis, at: Location) -> Iterator[tuple[Checker, Verdict]]:
    """The verdicts on the uses that hold a place, from the outermost inward. No other use is followed."""
    for source in analysis.uses.sources:
        if source.takes(at.file):
            for path in (at.file, *analysis.heirs(at.file)[:_MAX_HEIRS]):
                yield from _descend(source.checker, source.events(path), at)
            if at.file.endswith(".py") and analysis.is_config(at.file):
                # Nothing builds it yet, so its name alone must say what it is.
                written = tables(analysis.uses.load(at.file).values)
                guesses = (source.checker.catalogue.unfollowed(table, Program()) for table in written)
                yield from _descend(source.checker, chain.from_iterable(guesses), at)


def _descend(checker: Checker, events: Iterable[UseEvent], at: Location) -> Iterator[tuple[Checker, Verdict]]:
    pending = [use for use in events if _holds(use, at)]
    for use in pending:  # which grows meanwhile
        yield checker, (verdict := checker.judge(use))
        if len(pending) < _MAX_VERDICTS:
            pending += (inner for inner in verdict.events if _holds(inner, at))


def _holds(use: UseEvent, at: Location) -> TypeGuard[Use]:
    def is_inside(value: Value) -> bool:
        if type(value) is Table:
            places: Iterable[Place | None] = value.places.values()
        else:
            places = [getattr(value, "place", None)]
        return any(covers(place, at) for place in places) or any(map(is_inside, children(value)))

    return isinstance(use, Use) and (covers(use.place, at) or is_inside([use.arguments, *use.positional]))


def key_written(verdict: Verdict, at: Location) -> str | None:
    places = verdict.use.arguments.places if verdict.use.arguments is not None else {}
    return next((str(key) for key, place in places.items() if covers(place, at)), None)


def offered(verdict: Verdict) -> Iterator[Key]:
    for name, offer in verdict.offers.items():
        function, parameter = offer.function, offer.parameter
        owner = function.scope.made
        yield Key(
            name,
            f"{function.target}.{parameter.name}",
            function.scope.module.path,
            show_optional(parameter.annotation) or "",
            show_optional(parameter.default),
            (function.definition.doc, owner.definition.doc if owner else None),
        )


# Params files


def section_at(analysis: Analysis, at: Location) -> tuple[Section, list[str], str] | None:
    """For a key of a params file: what its mapping may hold, the keys that it does hold, and the key."""
    if not at.file.endswith((".yaml", ".yml")) or not analysis.params.layouts:
        return None
    try:
        analysis.params.check(yamltree.read(analysis.content(at.file)).root, at.file, is_named=False)
    except yamltree.YamlError:
        return None
    found = []
    for entry, section in analysis.params.checker.visited:
        for key, inner in entry.node.value.items():
            if inner.key.line == at.line and 0 <= at.column - inner.key.column <= len(str(key)):
                found.append((section, [*map(str, entry.node.value)], str(key)))
    # Each arm of a union was tried.
    return max(found, key=lambda it: sum(key in it[0].keys for key in it[1]), default=None)


def fields(analysis: Analysis, section: Section) -> Iterator[Key]:
    index = analysis.index
    declared = members.fields(index, section.target) if section.target else {}
    for key, name in section.keys.items():
        field = section.fields[name]
        if name in declared:
            owner = index.classes[declared[name][1]]
            target = owner.target
        else:
            owner = _class_named(analysis, section.title)
            target = f"{owner.target}.__init__"
        default = repr(field.default) if field.default is not codec.ABSENT else field.default_source or "..."
        docs = (owner.doc, *(method.doc for method in owner.methods if method.name == "__init__"))
        file = index.location(owner.file, owner.upstream)
        yield Key(key, f"{target}.{name}", file, field.type, None if field.required else default, docs, field.doc)


def _class_named(analysis: Analysis, title: str) -> ClassRecord:
    """The lockfile has only the parameters of the classes that a layout is made of."""
    machine = analysis.zoo.machine
    found = {it.target: it for it in machine.trace.classes if f".{it.target}".endswith(f".{title}")}
    if len(found) != 1:
        return ClassRecord(title)
    (cls,) = found.values()
    file = relative(cls.scope.module.path or "", analysis.zoo.base)
    return replace(describe_class(machine, cls, None, [], []), file=file)


# Registrations


def _registered_at(analysis: Analysis, at: Location) -> Name | None:
    """The name of a registration that this file makes, if that is the word at the place."""
    lines = analysis.content(at.file).splitlines()
    line = lines[at.line - 1].decode(errors="replace") if at.line <= len(lines) else ""
    found = []
    for entry in analysis.zoo.entries:
        if entry.site.path == at.file and entry.name:
            start = line.find(entry.name, max(at.column - 1 - len(entry.name), 0))
            around = line[max(start - 1, 0) : start] + line[start + len(entry.name) :][:1]
            if 0 <= start < at.column and not any(letter.isalnum() or letter in "_-" for letter in around):
                site = entry.site
                first = site.line or analysis.zoo.machine.library.span(site.path, site.number)[0]
                found.append((abs(first - at.line), Name(entry.name, entry.registry)))
    return min(found, key=lambda it: it[0])[1] if found else None


def entry_at(analysis: Analysis, at: Location) -> Entry | None:
    """The registration that the name at a place means."""
    name = pointed_at(analysis, at)
    if not isinstance(name, Name):
        return None
    held = [it for it in analysis.zoo.held_by(name.registry) if it.name == name.text]
    return max(held, key=lambda it: (it.value is name.target, it.site.path == at.file, not it.shadowed), default=None)


def registrations(index: Index, name: Name) -> list[Registration]:
    found = [entry for entry in index.named(name.text) if entry.registry == name.registry]
    return in_force([it for it in found if it.target == getattr(name.target, "target", None)] or found)


def described(analysis: Analysis, name: Name) -> answers.Answer | None:
    """What `describe` says, or would say if the lockfile held an installed package's classes."""
    if found := registrations(analysis.index, name):
        return answers.describe(analysis.index, found[0])
    machine, target = analysis.zoo.machine, name.target
    if isinstance(target, Function):
        records: list[ClassRecord | FunctionRecord] = [FunctionRecord(target.target, describe_function(target))]
    elif isinstance(target, Class):
        lineage = analysis.uses.codebase.code.lineage(target)
        records = [describe_class(machine, it, None, [], []) for it in lineage if isinstance(it, Class)]
    else:
        return None
    index = Index({type_name(type(records[0])): [*map(codec.encode, records)]}, analysis.index.path)
    return answers.describe(index, records[0])


def definitions(analysis: Analysis, pointed: Name | Key) -> list[Location]:
    if isinstance(pointed, Key):
        found = [locate(analysis, pointed.file, pointed.target)]
    elif isinstance(pointed.target, Class | Function):
        found = [locate(analysis, pointed.target.scope.module.path, pointed.target.target)]
    else:
        found = [locate_registration(analysis, entry) for entry in registrations(analysis.index, pointed)]
    return [place for place in found if place]


def locate(analysis: Analysis, file: str | None, dotted: str) -> Location | None:
    if file and file.endswith(".py") and (found := find_definition(analysis.content(file), dotted)):
        return Location(file, *found)
    return None


def locate_registration(analysis: Analysis, record: Registration) -> Location | None:
    """Its class or function or, where no file defines that, the place that registers it."""
    if record.file is None or record.upstream:
        return None
    if found := locate(analysis, absolute(record.file, analysis.zoo.base), record.target or ""):
        return found
    for entry in analysis.zoo.entries:
        if entry.key == (record.registry, record.kind, record.name):
            site = entry.site
            span = (site.line, site.column) if site.line else analysis.zoo.machine.library.span(site.path, site.number)
            return Location(site.path, span[0], span[1])
    return None
