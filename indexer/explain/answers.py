"""The answers of `why` and `describe` that come from the sources, as the JSON that the commands print."""

import re

from indexer.constructors.uses import ANY_REGISTRY
from indexer.explain.names import Sources
from indexer.explain.why import explain
from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Class, Function
from indexer.pipeline.configs import require_config
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.query.answers import Answer


def why(sources: Sources, name: str, start: str | None = None) -> Answer:
    if start:
        require_config(start)
    found = explain(sources.zoo, sources.uses, name, sources.candidates(name), start)
    chain = [{"file": relative(it.file), "line": it.line, "text": it.label} for it in found.chain]
    answer: Answer = {"name": name, "loaded": found.loaded, "cause": found.cause, "reason": found.reason}
    add = found.addition
    addition = add and {"file": add.file and relative(add.file), "text": add.text, "where": add.where}
    return answer | {"chain": chain, "add": addition}


def located(sources: Sources, answer: Answer) -> Answer:
    """A description with the lines at which the sources now have its subject, its config and its registration."""
    zoo, found = sources.zoo, dict(answer)
    if place := _definition(sources, answer["target"]):
        found["file"], found["line"] = place["file"], place["line"]
    if answer.get("config") not in (None, answer["target"]) and (place := _definition(sources, answer["config"])):
        found["config_at"] = place
    key = answer.get("registry"), answer["kind"], answer["name"]
    entries = [it for it in zoo.entries if it.key == key]
    for entry in sorted(entries, key=lambda it: it.target != answer["target"])[:1]:
        found["registered_at"] = {"file": relative(entry.site.path), "line": zoo.location(entry.site).line}
    return found


def _definition(sources: Sources, target: str | None) -> Answer | None:
    library = sources.zoo.machine.library
    registered = (it.value for it in sources.zoo.entries if it.target == target)
    value = (next(registered, None) or sources.zoo.machine.find(target)) if target else None
    if not isinstance(value, Class | Function) or not (path := value.scope.module.path):
        return None
    if isinstance(value, Class):
        return {"file": relative(path), "line": library.span(path, value.definition.site)[0]}
    # A function has no site of its own. Its `def` is the first after its decorators.
    decorators = value.definition.decorators
    start = library.span(path, decorators[-1].site)[2] if decorators else 0
    indent = rb"(?:\xef\xbb\xbf)?" if value.scope.kind == "module" and not decorators else rb"\s*"
    header = re.compile(indent + rb"(?:async +)?def +%b\b" % re.escape(value.definition.name.encode()))
    lines = enumerate(library.content(path).splitlines(), 1)
    line = next((number for number, text in lines if number > start and header.match(text)), None)
    return {"file": relative(path), "line": line} if line else None


def what_it_builds(sources: Sources, path: str) -> Answer:
    """Each component that a config names, itself or through its bases, in the order in which they are reached."""
    require_config(path)
    for fault in sources.uses.faults(path):
        if fault.rule in ("invalid-config", "absent-bases"):
            raise ZooIndexError(f"{relative(fault.place.file)}:{fault.place.line}: {fault.problem}")
    kinds = {(it.registry, it.name): it.kind for it in sources.zoo.reading.entries}
    rows: dict[object, Answer] = {}
    for verdict in list(sources.uses.verdicts(path)) or sources.uses.guesses(path):
        use, answer = verdict.use, verdict.answer
        if use.place:
            registry = answer.registry or (use.registry if use.registry != ANY_REGISTRY else "")
            row = {"kind": kinds.get((registry, answer.name)), "name": str(use.name), "registry": registry or None}
            row |= {"target": dotted_name(answer.target), "status": answer.verdict, "file": relative(use.place.file)}
            rows.setdefault(use.place, {**row, "line": use.place.line, "column": use.place.column})
    return {"kind": "config file", "name": relative(path), "builds": list(rows.values())}
