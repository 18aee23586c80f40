"""The answers of `why` and `describe` that come from the sources, as the JSON that the commands print."""

import re

from indexer.configs.tree import Place
from indexer.constructors.uses import ANY_REGISTRY
from indexer.explain.explanations import Explanation
from indexer.explain.names import Sources
from indexer.explain.why import explain
from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Class, External, Function
from indexer.pipeline.configs import require_config
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.query.answers import Answer
from indexer.workspace.library import Library
from indexer.zoo.assemble import Zoo


def why(sources: Sources, name: str, start: str | None = None) -> Answer:
    """Return the answer of `why`. `start` is the script or the config that it is asked for."""
    if start:
        require_config(start)
    if option := sources.option(name):
        reason = f"{option.id} is an option of a config group, which is found by its name and needs no import"
        explanation = Explanation(True, "loaded", reason, (Location(sources.file_of(option), label="gives it"),))
    else:
        explanation = explain(sources.zoo, sources.uses, name, sources.candidates(name), start)
    chain = [{"file": relative(place.file), "line": place.line, "text": place.label} for place in explanation.chain]
    to_add = None
    if addition := explanation.addition:
        file = relative(addition.file) if addition.file else None
        to_add = {"file": file, "text": addition.text, "where": addition.where}
    return {
        "name": name,
        "loaded": explanation.loaded,
        "cause": explanation.cause,
        "reason": explanation.reason,
        "chain": chain,
        "add": to_add,
    }


def located(sources: Sources, description: Answer) -> Answer:
    """Return a description with the lines at which the sources now have its subject, config and registration."""
    zoo = sources.zoo
    answer = dict(description)
    target, config = description["target"], description.get("config")
    if place := _place_of_definition(zoo, target):
        answer |= place
    if config != target and (place := _place_of_definition(zoo, config)):
        answer["config_at"] = place

    key = (description.get("registry"), description["kind"], description["name"])
    namesakes = [entry for entry in zoo.entries if entry.key == key]
    if namesakes:
        entry = next((entry for entry in namesakes if entry.target == target), namesakes[0])
        answer["registered_at"] = {"file": relative(entry.site.path), "line": zoo.location(entry.site).line}
    return answer


def _place_of_definition(zoo: Zoo, target: str | None) -> Answer | None:
    if not target:
        return None
    registered = next((entry.value for entry in zoo.entries if entry.target == target), None)
    definition = registered or zoo.machine.find(target)
    if not isinstance(definition, Class | Function) or not (path := definition.scope.module.path):
        return None
    line: int | None
    if isinstance(definition, Class):
        line, _, _ = zoo.machine.library.span(path, definition.definition.site)
    else:
        line = _line_of_function(zoo.machine.library, path, definition)
    return {"file": relative(path), "line": line} if line else None


def _line_of_function(library: Library, path: str, function: Function) -> int | None:
    """Return the line of a `def`. A function has no site of its own, so it is the first after its decorators."""
    decorators = function.definition.decorators
    end_of_decorators = 0
    indent = rb"\s*"
    if decorators:
        _, _, end_of_decorators = library.span(path, decorators[-1].site)
    elif function.scope.kind == "module":
        indent = rb"(?:\xef\xbb\xbf)?"  # so that a method of the same name is not taken for it
    header = re.compile(indent + rb"(?:async +)?def +%b\b" % re.escape(function.definition.name.encode()))
    for number, line in enumerate(library.content(path).splitlines(), 1):
        if number > end_of_decorators and header.match(line):
            return number
    return None


def what_it_builds(sources: Sources, path: str) -> Answer:
    """Return each component that a config names, itself or through its bases, in the order they are reached."""
    require_config(path)
    for fault in sources.uses.faults(path):
        if fault.rule in ("invalid-config", "absent-bases"):
            raise ZooIndexError(f"{relative(fault.place.file)}:{fault.place.line}: {fault.problem}")
    kinds = {(entry.registry, entry.name): entry.kind for entry in sources.zoo.reading.entries}
    rows: dict[Place, Answer] = {}
    for verdict in list(sources.uses.verdicts(path)) or sources.uses.guesses(path):
        use, answer = verdict.use, verdict.answer
        if use.place is None or use.place in rows:
            continue
        registry = answer.registry
        if not registry and use.registry != ANY_REGISTRY:
            registry = use.registry
        rows[use.place] = {
            "kind": kinds.get((registry, answer.name)),
            "name": str(use.name),
            "registry": registry or None,
            "target": dotted_name(answer.target) if isinstance(answer.target, Class | Function | External) else None,
            "status": answer.verdict,
            "file": relative(use.place.file),
            "line": use.place.line,
            "column": use.place.column,
        }
    return {"kind": "config file", "name": relative(path), "builds": list(rows.values())}
