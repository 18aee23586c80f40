"""All that a registration, class or function can be found by. `search` and the catalogue look through the same."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, FunctionRecord, Registration
from indexer.query import kinds, parameters
from indexer.query.answers import is_deprecated

NAME, NEAR, FAR, DOC = 0, 3, 4, 9
"""What a match costs at the least: in the name, in something of its own, in something nested or handed on, in prose."""


class Term(NamedTuple):
    matched: str
    """What it is: `name`, `class`, `function`, `module`, `config`, `yaml`, `field`, `parameter` or `doc`."""
    spelling: str
    cost: int
    member: str = ""
    """The field or parameter that it belongs to. A nested field is a dotted path."""


class Searchable(NamedTuple):
    subject: Registration | ClassRecord | FunctionRecord
    kind: str
    name: str
    terms: list[Term]


def searchables(index: Index) -> list[Searchable]:
    """In the order that settles a tie: models, other registrations, deprecated names, and last what is unregistered."""
    models = kinds.model_kinds(index)
    entries = sorted(index.registrations, key=lambda it: (is_deprecated(it), (it.registry, it.kind) not in models))
    fields: dict[str, list[Term]] = {}
    found = []
    for entry in entries:
        own_configs = [name for name in entry.yaml_configs if name not in entry.yaml_configs_of_others]
        terms = [Term("name", entry.name, NAME), *(Term("yaml", name, NEAR) for name in own_configs)]
        terms += _of_definition(index, entry.target or "")
        config = entry.config or (entry.target if members.style(index, entry.target or "") else None)
        if config:
            if config not in fields:
                fields[config] = [Term("config", _last_name(config), NEAR), *_of_fields(index, config)]
            terms += fields[config]
        found.append(Searchable(entry, entry.kind, entry.name, terms))
    registered = {entry.target for entry in entries}
    for kind, table in (("class", index.classes), ("function", index.functions)):
        for target in (target for target in table if target not in registered):
            terms = [Term("name", _last_name(target), NEAR), Term("doc", _doc(table[target]), DOC)]
            found.append(Searchable(table[target], kind, _last_name(target), terms))
    return found


def _last_name(target: str) -> str:
    return target.rpartition(".")[2]


def _doc(definition: ClassRecord | FunctionRecord) -> str:
    return (definition.doc if isinstance(definition, ClassRecord) else definition.definition.doc) or ""


def _of_definition(index: Index, target: str) -> Iterator[Term]:
    if (definition := index.classes.get(target) or index.functions.get(target)) is None:
        return
    yield Term("class" if isinstance(definition, ClassRecord) else "function", _last_name(target), NEAR)
    for cost, found in ((NEAR, parameters.own(index, target)), (FAR, parameters.inherited(index, target))):
        yield from (Term("parameter", it.name, cost, it.name) for it, _ in found if "*" not in it.kind)
    yield Term("doc", _doc(definition), DOC)
    if constructor := members.methods(index, target).get("__init__"):
        yield Term("doc", constructor[0].doc or "", DOC)
    yield Term("module", target, DOC)


def _of_fields(index: Index, config: str) -> Iterator[Term]:
    """Those of the configs that it holds too, each config once, by the shortest path to it."""
    paths = {config: ""}
    pending = [config]
    for target in pending:  # which grows meanwhile
        for field, _ in members.fields(index, target).values():
            path = paths[target] + field.name
            cost = NEAR if target == config else FAR
            yield from (Term("field", name, cost, path) for name in (field.name, *field.aliases) if name != "*")
            if field.doc:
                yield Term("doc", field.doc, DOC, path)
            for nested in members.configs_in(field.shape):
                if nested not in paths:
                    paths[nested] = f"{path}."
                    pending.append(nested)
                    yield Term("config", _last_name(nested), FAR, path)
