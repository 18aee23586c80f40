"""Says where a name or a key is defined, and describes it."""

from indexer.constructors.binding import Offer
from indexer.constructors.code import Class, Function
from indexer.editor.analysis import Analysis
from indexer.editor.pointing import Pointed, PointedName
from indexer.frameworks.protocol import Meaning
from indexer.lock.index import Index, in_force
from indexer.lock.records import ClassRecord, FunctionRecord, Registration, type_name
from indexer.plumbing import codec
from indexer.plumbing.docstrings import declaration, documented
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import absolute
from indexer.query import answers
from indexer.schemas.describing import describe_class, describe_function
from indexer.source.places import find_definition
from indexer.source.printer import show_optional


def definitions(analysis: Analysis, pointed: Pointed) -> list[Location]:
    """Return the places that "go to definition" leads to."""
    if isinstance(pointed, Meaning):
        return list(pointed.definitions)
    if isinstance(pointed, Offer):
        function = pointed.function
        found = [_locate(analysis, function.scope.module.path, f"{function.target}.{pointed.parameter.name}")]
    elif isinstance(pointed.target, Class | Function):
        found = [_locate(analysis, pointed.target.scope.module.path, pointed.target.target)]
    else:
        found = [locate_registration(analysis, record) for record in _registrations(analysis.index, pointed)]
    return [place for place in found if place]


def locate_registration(analysis: Analysis, record: Registration) -> Location | None:
    """Return the place of its class or function or, where no file defines that, the place that registers it."""
    if record.file is None or record.upstream:
        return None
    if found := _locate(analysis, absolute(record.file, analysis.zoo.base), record.target or ""):
        return found
    for entry in analysis.zoo.entries:
        if entry.key == (record.registry, record.kind, record.name):
            return analysis.zoo.location(entry.site)
    return None


def _locate(analysis: Analysis, file: str | None, dotted: str) -> Location | None:
    if not (file and file.endswith(".py")):
        return None
    found = find_definition(analysis.files.content(file), dotted)
    return Location(file, *found) if found else None


def _registrations(index: Index, name: PointedName) -> list[Registration]:
    named = [record for record in index.named(name.text) if record.registry == name.registry]
    target = getattr(name.target, "target", None)
    return in_force([record for record in named if record.target == target] or named)


def describe_name(analysis: Analysis, name: PointedName) -> answers.Answer | None:
    """Return what `describe` says, or would say if the lockfile held an installed package's classes."""
    if registrations := _registrations(analysis.index, name):
        return answers.describe(analysis.index, registrations[0])
    records: list[ClassRecord | FunctionRecord]
    if isinstance(name.target, Function):
        records = [FunctionRecord(name.target.target, describe_function(name.target))]
    elif isinstance(name.target, Class):
        classes = [cls for cls in analysis.uses.codebase.code.lineage(name.target) if isinstance(cls, Class)]
        records = [describe_class(analysis.zoo.machine, cls, None, [], []) for cls in classes]
    else:
        return None
    index = Index({type_name(type(records[0])): [codec.encode(record) for record in records]}, analysis.index.path)
    return answers.describe(index, records[0])


def describe_parameter(offer: Offer) -> Meaning:
    """Return a parameter's type, default and documentation, and whose it is."""
    function = offer.function
    parameter = offer.parameter
    docstrings = [function.definition.doc]
    if cls := function.scope.made:
        docstrings.append(cls.definition.doc)
    summary = declaration(parameter.name, show_optional(parameter.annotation), show_optional(parameter.default))
    owner = function.target.removesuffix(".__init__")
    return Meaning(parameter.name, summary=summary, details=f"{documented(parameter.name, docstrings)}\nof {owner}")
