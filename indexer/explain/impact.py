"""Works out what a list of changed files and names reaches, from the current sources."""

import os
from collections.abc import Iterable, Sequence

from indexer.configs.formats import is_data_file
from indexer.explain.launches import commands_asking, commands_naming
from indexer.explain.names import Sources
from indexer.explain.reach import ChangedPart, Dependents, Impact, node_of_registration
from indexer.explain.usages import inheritors
from indexer.lock.index import Index
from indexer.lock.records import Registration
from indexer.pipeline.history import changed_since, content_at
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.plumbing.paths import absolute, is_within, relative
from indexer.zoo.assemble import Zoo
from indexer.zoo.cerebras.manifests import Listing, edited_entries, read_listings

_CONFIG_FILE = "config file"


def impact(sources: Sources, asked: Sequence[str], since: str | None) -> list[Impact]:
    """Return what is reached by the files and names that were `asked` about, and by the changes `since` a git ref."""
    zoo = sources.zoo
    dependents = Dependents(zoo, sources.options)
    changes = []
    if since is not None:
        changes += [_change_of_file(path, dependents) for path in changed_since(since)]
    for text in asked:
        changes += _changes_meant_by(text, sources, dependents)

    # A table of models registers them all, and yet an edit of it reaches only the entries that differ.
    removed = []
    for listing in read_listings(zoo.machine):
        label = relative(listing.path)
        if not any(change.label == label for change in changes):
            continue
        edited = _edited_entries(sources, listing, since)
        if edited is not None:
            narrowed = ChangedPart(label, [node_of_registration(registration_id) for registration_id in edited])
            changes = [narrowed if change.label == label else change for change in changes]
            removed += _removals(zoo, label, edited)
    impacts = [*dependents.reach(changes), *removed, *_configs_that_inherit(sources, changes)]
    return [*impacts, *_commands_reached(sources, changes, impacts)]


def _commands_reached(sources: Sources, changes: list[ChangedPart], impacts: list[Impact]) -> list[Impact]:
    """Return the commands that name a changed file, or a config or a registration that a change reaches."""
    files = {absolute(reached.name): reached.via for reached in impacts if reached.kind == _CONFIG_FILE}
    files |= {change.path: [change.label] for change in changes if change.path}
    names = {reached.name: reached.via for reached in impacts if reached.kind != _CONFIG_FILE}
    chains = [(place, files[file]) for place, file in commands_naming(sources.uses, files)]
    chains += [(place, names[name]) for place, name in commands_asking(sources.uses, names)]
    commands: dict[str, Impact] = {}
    for place, via in sorted(chains):
        line = f"{relative(place.file)}:{place.line}"
        commands.setdefault(line, Impact("command", line, [*via, line]))
    return list(commands.values())


def _configs_that_inherit(sources: Sources, changes: list[ChangedPart]) -> list[Impact]:
    """Return the configs that have a changed file among their bases, however remotely."""
    impacts: dict[str, Impact] = {}
    for change in changes:
        if change.path and _may_be_config(change.path, sources):
            for heir in map(relative, inheritors(sources.uses, change.path)):
                impacts.setdefault(heir, Impact(_CONFIG_FILE, heir, [change.label, heir]))
    return [impacts[heir] for heir in sorted(impacts)]


def _may_be_config(path: str, sources: Sources) -> bool:
    """Tell whether it is worth loading every config to find a file's heirs. A deleted file may have been a base."""
    if not path.endswith(".py"):
        return is_data_file(path)
    module = sources.zoo.machine.modules.get(path)
    return module not in sources.zoo.loading.possible


def _changes_meant_by(text: str, sources: Sources, dependents: Dependents) -> list[ChangedPart]:
    """Return the changes for a registered name, a file, a directory or a dotted name."""
    zoo = sources.zoo
    named = [record for record in dependents.registrations if text in (record.name, record.id)]
    if named and not os.path.isfile(text):
        return [_change_of_registration(record, dependents) for record in named]

    # A path may be given from the working directory, or from a root or a package.
    library = zoo.machine.library
    for start in (".", *library.tree.roots, *library.packages):
        path = absolute(text, start)
        if os.path.exists(path):
            return [_change_of_file(file, dependents) for file in _files_at(path, sources)]

    symbols = dependents.of_file(absolute(text))  # of a file that has been deleted
    if not symbols and "/" not in text:
        symbols = dependents.of_name(text)
    if not symbols:
        question = did_you_mean(text, {record.name for record in zoo.entries.values()})
        raise ZooIndexError(sentence(f"{text} is not a file, a registered name or a dotted name in the tree", question))
    return [ChangedPart(text, symbols)]


def _files_at(path: str, sources: Sources) -> list[str]:
    if os.path.isfile(path):
        return [path]
    files = [file for file in sources.zoo.machine.library.tree.paths if is_within(file, path)]
    # A package may ship its configs in a hidden folder, which is no part of the tree.
    return files or [config for config in sources.uses.configs if is_within(config, path)]


def _change_of_file(path: str, dependents: Dependents) -> ChangedPart:
    return ChangedPart(relative(path), dependents.of_file(path), path)


def _change_of_registration(record: Registration, dependents: Dependents) -> ChangedPart:
    symbols = [node_of_registration(record.id)]
    if record.target:
        symbols += dependents.of_name(record.target)
    return ChangedPart(record.id, symbols)


def _edited_entries(sources: Sources, listing: Listing, since: str | None) -> set[str] | None:
    """Return the entries of a listing that differ from those in git, or else in the lockfile. None if none is known."""
    zoo, lock = sources.zoo, sources.request.lock
    before = content_at(since or "HEAD", listing.path)
    if before is not None and before != zoo.machine.library.content(listing.path):
        return edited_entries(listing, before)
    if since is not None or not os.path.isfile(lock):
        return None
    registries = {entry.registry for entry in zoo.entries if entry.site.path == listing.path}

    def listed(records: Iterable[Registration]) -> set[tuple[str, str | None, tuple[str, ...]]]:
        in_registries = [record for record in records if record.registry in registries]
        return {(record.id, record.target, record.pinned) for record in in_registries if record.pinned is not None}

    differing = listed(Index.open(lock).own) ^ listed(zoo.entries.values())
    return {registration_id for registration_id, _, _ in differing} or None


def _removals(zoo: Zoo, label: str, edited: set[str]) -> list[Impact]:
    """Return the edited entries that are no longer registered, and so are not in the graph."""
    removals = []
    for registration_id in sorted(edited - {record.id for record in zoo.entries.values()}):
        kind, _, name = registration_id.partition(":")
        removals.append(Impact(kind, name, [label, f"{registration_id} (removed)"]))
    return removals
