"""All that a registration, class or function can be found by. `search` and the catalogue look through the same."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, FunctionRecord, Registration, type_name
from indexer.query import kinds, parameters
from indexer.query.answers import is_deprecated
from indexer.query.fields import config_of, nested_fields

# What a match costs at the least, by where it is found.
NAME = 0
OWN_MEMBER = 3
NESTED_MEMBER = 4
"""A field of a nested config, or a parameter that `**kwargs` hands on."""
DOC = 9


class Term(NamedTuple):
    """One text by which something can be found."""

    matched: str
    """What it is: `name`, `class`, `function`, `module`, `config`, `yaml`, `field`, `parameter` or `doc`."""
    spelling: str
    cost: int
    member: str = ""
    """The field or parameter that it belongs to. A nested field is a dotted path."""


class Searchable(NamedTuple):
    """One thing that a search can find."""

    subject: Registration | ClassRecord | FunctionRecord
    kind: str
    name: str
    terms: list[Term]


def by_precedence(index: Index) -> list[Registration]:
    """Return the registrations in the order that settles a tie: models, the others, and last the deprecated names."""
    models = kinds.model_kinds(index)

    def precedence(registration: Registration) -> tuple[bool, bool]:
        return is_deprecated(registration), (registration.registry, registration.kind) not in models

    return sorted(index.registrations, key=precedence)


def searchables(index: Index) -> list[Searchable]:
    """Return all that can be found: the registrations by precedence, and then the unregistered definitions."""
    terms_of_config: dict[str, list[Term]] = {}
    found = []
    for registration in by_precedence(index):
        target = registration.target or ""
        terms = [Term("name", registration.name, NAME), *_of_yaml_configs(registration), *_of_definition(index, target)]
        config = config_of(index, registration)
        if config:
            if config not in terms_of_config:
                terms_of_config[config] = list(_of_config(index, config))
            terms += terms_of_config[config]
        found.append(Searchable(registration, registration.kind, registration.name, terms))
    return found + list(_unregistered(index))


def _unregistered(index: Index) -> Iterator[Searchable]:
    registered = {registration.target for registration in index.registrations}
    for kind, definitions in (("class", index.classes), ("function", index.functions)):
        for target in definitions:
            if target not in registered:
                terms = [Term("name", _last_name(target), OWN_MEMBER), Term("doc", _doc(definitions[target]), DOC)]
                terms += _dotted_paths(index, target)
                yield Searchable(definitions[target], kind, _last_name(target), terms)


def _last_name(target: str) -> str:
    return target.rpartition(".")[2]


def _doc(definition: ClassRecord | FunctionRecord) -> str:
    if isinstance(definition, ClassRecord):
        return definition.doc or ""
    return definition.definition.doc or ""


def _of_yaml_configs(registration: Registration) -> Iterator[Term]:
    for name in registration.yaml_configs:
        if name not in registration.yaml_configs_of_others:
            yield Term("yaml", name, OWN_MEMBER)


def _of_definition(index: Index, target: str) -> Iterator[Term]:
    definition = index.classes.get(target) or index.functions.get(target)
    if definition is None:
        yield from _dotted_paths(index, target)
        return
    yield Term(type_name(type(definition)), _last_name(target), OWN_MEMBER)
    yield from _of_parameters(parameters.own(index, target), OWN_MEMBER)
    yield from _of_parameters(parameters.inherited(index, target), NESTED_MEMBER)
    yield Term("doc", _doc(definition), DOC)
    methods = members.methods(index, target)
    if "__init__" in methods:
        constructor, _ = methods["__init__"]
        yield Term("doc", constructor.doc or "", DOC)
    yield from _dotted_paths(index, target)


def _dotted_paths(index: Index, target: str) -> Iterator[Term]:
    """Yield the paths by which a target can be imported: where it is defined, and the packages that export it."""
    exports = index.classes[target].exports if target in index.classes else ()
    for path in filter(None, (target, *exports)):
        yield Term("module", path, DOC)


def _of_parameters(declared: parameters.DeclaredParameters, cost: int) -> Iterator[Term]:
    for parameter, _ in declared:
        if "*" not in parameter.kind:
            yield Term("parameter", parameter.name, cost, parameter.name)


def _of_config(index: Index, config: str) -> Iterator[Term]:
    """Yield the terms of a config and of the configs nested in it, each of those once, by the shortest path to it."""
    yield Term("config", _last_name(config), OWN_MEMBER)
    yield from _dotted_paths(index, config)
    met = {config}
    for path, field, holder in nested_fields(index, config):
        cost = OWN_MEMBER if holder == config else NESTED_MEMBER
        for name in (field.name, *field.aliases):
            if name != "*":
                yield Term("field", name, cost, path)
        if field.doc:
            yield Term("doc", field.doc, DOC, path)
        for nested in members.configs_in(field.shape):
            if nested not in met:
                met.add(nested)
                yield Term("config", _last_name(nested), NESTED_MEMBER, path)
