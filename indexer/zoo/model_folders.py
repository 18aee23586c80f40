"""The folders of a zoo that keeps each model in its own, and the models there that nothing registers."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.interpreter.values import Class
from indexer.plumbing.paths import absolute, is_within
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo
from indexer.zoo.cerebras.unlisted import config_if_listed


def model_folders(zoo: Zoo) -> dict[Entry, str]:
    """Return the run path of each model that has one, as an absolute path."""
    return {entry: absolute(record.run_path, zoo.base) for entry, record in zoo.entries.items() if record.run_path}


def unregistered_models(zoo: Zoo) -> Iterator[tuple[str, Class]]:
    """Yield each file that is placed as a model's is and has a model which nothing registers, with that class.

    models/finch/model.py   # registered
    models/siskin/model.py  # the same name, in a folder beside it
    """
    folders = model_folders(zoo)
    models_by_place: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry, folder in folders.items():
        file = entry.value.scope.module.path if isinstance(entry.value, Class) else None
        if file and dirname(file) == folder:
            models_by_place[dirname(folder), basename(file)].append(entry)
    if not models_by_place:
        return

    for path in zoo.machine.library.names:
        folder = dirname(path)
        models = models_by_place.get((dirname(folder), basename(path)))
        if models and not _is_in_use(zoo, folder, folders) and (cls := _model_in(zoo, path, models)):
            yield path, cls


def _is_in_use(zoo: Zoo, folder: str, folders: dict[Entry, str]) -> bool:
    """Tell whether a folder holds a registered model, or code that something outside it imports, such as a base."""
    if any(is_within(other, folder) for other in folders.values()):
        return True
    for entry in zoo.entries:
        is_model_class = entry.kind == "model" and isinstance(entry.value, Class)
        if is_model_class and is_within(entry.site.path, folder):
            return True
    for path in zoo.machine.library.names:
        if is_within(path, folder):
            importers = zoo.loading.importers(zoo.loading.module_of(path))
            if any(importer.path and not is_within(importer.path, folder) for importer in importers):
                return True
    return False


def _model_in(zoo: Zoo, path: str, models: list[Entry]) -> Class | None:
    """Return a class of a file that has a registered model's name, or that takes a config as a listed model does."""
    machine = zoo.machine
    registered_names = {(model.target or "").rpartition(".")[2] for model in models}
    with machine.aside():
        module = machine.import_file(path)
        defined = [value for value in module.scope.names.named().values() if isinstance(value, Class)]
        for cls in reversed(defined):  # a model comes after its parts
            if cls.scope.module is not module:
                continue
            if cls.definition.name in registered_names or config_if_listed(machine, cls, models[0]):
                return cls
    return None
