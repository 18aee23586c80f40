"""A model's folder that was copied and not finished: nothing registers it, or its params files name the old model."""

from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.checks.report import Report
from indexer.interpreter.trace import Site
from indexer.lock import members
from indexer.plumbing.paths import is_within, relative
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo
from indexer.zoo.model_folders import model_folders, unregistered_models


def check(zoo: Zoo) -> Iterator[Report]:
    for path, cls in unregistered_models(zoo):
        name, folder = cls.definition.name, basename(dirname(path))
        problem = f"nothing registers {name}, unlike the models in the folders beside {folder}"
        advice = f"register it, as `zoo-index why {folder}` shows, or remove the folder"
        yield Report("warning", Site(path, cls.definition.site), f"class {name}", problem, advice)
    yield from _params_of_the_old_model(zoo)


def _params_of_the_old_model(zoo: Zoo) -> Iterator[Report]:
    """Report the files in a model's folder that train another model.

    One such file among the model's own may be meant, as for a second stage of training. It is reported only if the
    other model has a file of that very name.
    """
    params_files = zoo.params_files
    folders = model_folders(zoo)
    by_name = {entry.name: entry for entry in folders}
    one_model_of_each_folder = {folder: entry for entry, folder in folders.items()}
    for folder, entry in one_model_of_each_folder.items():
        # Models may share a folder, or have theirs within another's.
        residents = set()
        for other, other_folder in folders.items():
            if is_within(folder, other_folder) or is_within(other_folder, folder):
                residents.add(other.name)
        strangers = params_files.naming(entry, by_name.keys() - residents)
        if not strangers or not _is_chosen_by_name(zoo, entry):
            continue
        has_own_files = bool(params_files.naming(entry, residents))
        for path, node in strangers:
            old = by_name[node.value]
            is_twin = basename(path) in map(basename, params_files.paths(old))
            if old.target != entry.target and (is_twin or not has_own_files):
                problem = f"this file lies in the folder of {entry.label}, but trains {old.label}"
                advice = f"write {entry.name!r} here, or move the file to {relative(folders[old], zoo.base)}"
                yield Report("warning", Site(path, line=node.line, column=node.column), old.subject, problem, advice)


def _is_chosen_by_name(zoo: Zoo, model: Entry) -> bool:
    """Tell whether a file's name for its model decides which is trained. In older zoos the run script does."""
    config = zoo.entries[model].config
    return model.pinned is not None or members.style(zoo.classes, config or "") == "pydantic"
