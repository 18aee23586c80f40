"""Works out which model one run of a params file is for: the one that it names, or the one in whose folder it lies."""

from collections.abc import Iterator
from dataclasses import field

from indexer.frameworks.cerebras.issues import Issue
from indexer.frameworks.cerebras.layout import is_enforced, model_route, registered
from indexer.lock.index import Index
from indexer.lock.records import Layout, Registration
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Severity, suggest
from indexer.plumbing.paths import is_within
from indexer.source.yamltree import MappingEntry, Node


@dataclass
class ModelChoice:
    """The model of one run, and what is wrong with the way in which the file names it."""

    model: Registration | None = None
    is_told: bool = False
    """Whether the file's text or its place says which model is meant, even one that is not registered."""
    issues: list[Issue] = field(default_factory=list)
    names: dict[Node, Registration] = field(default_factory=dict)
    """The nodes that spell the model's name."""


def choose_model(
    index: Index, run: Node, layout: Layout, path: str, given_model: Registration | None, *, is_named: bool
) -> ModelChoice:
    """Return the model of a run. `given_model` is that of `--model`, and `is_named` that the user named the file."""
    model = given_model or _model_whose_folder_holds(index, path)
    choice = ModelChoice(model, is_told=model is not None)
    keys, shape = model_route(layout)
    section = _entry_at(run, keys)
    if section is None or not isinstance(section.node.value, dict):
        return choice
    name_entries = [section.node.value[key] for key in shape.values if key in section.node.value]

    if model and not is_enforced(index, model):
        # Without a table, a zoo chooses the model by its run script, and a name in the file means something else.
        choice.names = _nodes_that_spell(model, name_entries)
        return choice

    if name_entries:
        named = registered(index, "model", name_entries[0].node.value)
        if named:
            choice.names = _nodes_that_spell(named, name_entries)
        if named or index.has_table:
            choice.is_told = True
        if named or index.has_table or is_named:
            choice.model = named
            choice.issues = list(_name_issues(index, named, name_entries, str(shape.values[0])))
            return choice

    is_trainer_layout = len(keys) > 1
    if index.has_table and is_trainer_layout and not given_model:
        problem = f"the model section needs the key {shape.values[0]!r}"
        choice.issues = [Issue("missing-key", "error", section.key, problem, "add it, with the model's name")]
    elif model is None:
        severity: Severity = "error" if is_named else "warning"
        advice = "pass --model, or move it into a model's run path"
        choice.issues = [Issue("unknown-name", severity, section.key, "cannot tell which model this is for", advice)]
    return choice


def _entry_at(run: Node, keys: list[str]) -> MappingEntry | None:
    entry = MappingEntry(run, run)
    for key in keys:
        if not isinstance(entry.node.value, dict) or key not in entry.node.value:
            return None
        entry = entry.node.value[key]
    return entry


def _nodes_that_spell(model: Registration, entries: list[MappingEntry]) -> dict[Node, Registration]:
    return {entry.node: model for entry in entries if entry.node.value == model.name}


def _model_whose_folder_holds(index: Index, path: str) -> Registration | None:
    """Return the model in whose run path a file lies. Of several, the deepest, and then the one named for it."""
    best = None
    best_rank = (0, False)
    for registration in index.registrations:
        if not registration.run_path:
            continue
        folder = index.location(registration.run_path, registration.upstream) or ""
        rank = (len(folder), folder.endswith(f"/{registration.name}"))
        if is_within(path, folder) and rank >= best_rank:
            best = registration
            best_rank = rank
    return best


def _name_issues(
    index: Index, model: Registration | None, name_entries: list[MappingEntry], proper_key: str
) -> Iterator[Issue]:
    """Yield what is wrong with the keys that name the model. All but `proper_key` are deprecated spellings of it."""
    first_key = name_entries[0].key
    name = name_entries[0].node.value
    if model is None:
        known = {registration.name for registration in index.registrations if registration.kind == "model"}
        suggestion = suggest(str(name), known)
        advice = suggestion.question or "`zoo-index list model` shows those that are"
        problem = f"no model named {name!r} is registered"
        yield Issue("unknown-name", "error", first_key, problem, advice, suggestion=suggestion)
    elif model.missing:
        problem = f"the class of the model {name!r} is missing"
        yield Issue("unknown-name", "error", first_key, problem, "see `zoo-index check`")
    for entry in name_entries:
        key = entry.key.value
        if entry.node.value != name:
            problem = f"{key} and {first_key.value} name different models"
            yield Issue("repeated-key", "error", entry.key, problem, f"keep {proper_key!r}")
        elif key != proper_key and (model is None or is_enforced(index, model)):
            yield Issue("deprecated-key", "warning", entry.key, f"{key!r} is deprecated", f"write {proper_key!r}")
