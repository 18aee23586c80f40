"""Works out the edits that give a registration another name, and what stands in their way. Nothing is written here.

A name that is a class's own is changed by renaming the class. Adding an argument to the registration would not do for
every registry, and renaming back could not tell that argument from one that was always there.
"""

import keyword
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from indexer.configs import formats
from indexer.configs.tree import MAX_BYTES, ConfigError
from indexer.editor.overlay import file_identity
from indexer.explain.names import Sources
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import is_within, real, relative
from indexer.refactor.leftovers import spellings_beyond_the_roots
from indexer.refactor.origins import Renamed
from indexer.refactor.records import Unfollowed
from indexer.refactor.references import References, find_references
from indexer.refactor.rehearsal import rehearse
from indexer.refactor.texts import Edit, lines_of, with_edits
from indexer.refactor.writing import FileChange
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo

_PLAIN_NAME = re.compile(r"\w[\w.+/-]*")
"""What needs no quoting or escaping in any of the formats."""


@dataclass(frozen=True)
class Rename:
    renamed: Renamed
    edits: dict[str, list[Edit]]
    """By file, in reading order. A file that symbolic links lead to is here once, by its own name."""
    changes: dict[str, FileChange]
    """What those edits make of each file."""
    obstacles: list[Unfollowed]
    """Where the edits would, or may, break something. If there are any, write nothing unless the user insists."""
    unfollowed: list[Unfollowed]
    """The other places that have the name and are left."""


def plan_rename(sources: Sources, entry: Entry, new: str) -> Rename:
    """Return the rename, tried out in memory. Raises ZooIndexError if the registration itself cannot have the name."""
    zoo = sources.zoo
    _refuse_bad_name(zoo, entry, new)
    references = find_references(sources, entry)
    _refuse_unwritten(zoo, references.renamed)
    _refuse_taken(zoo, references.renamed, new)
    _refuse_unspellable(references, new)

    draft = _Draft(zoo, references, new)
    left = [*references.unfollowed, *draft.obstacles]
    left += spellings_beyond_the_roots(sources.beyond_the_roots(), entry.name)
    left += rehearse(sources, references, draft.edits, draft.changes, new)
    obstacles: dict[tuple[str, int], Unfollowed] = {}
    for place in left:
        if place.is_obstacle:  # the first reason for a line is its cause, and the others are its effects
            obstacles.setdefault((place.place.file, place.place.line), place)

    own_names = sorted(path for path in draft.edits if _own_name(path, draft.edits) == path)
    return Rename(
        renamed=references.renamed,
        edits={path: draft.edits[path] for path in own_names},
        changes={path: draft.changes[path] for path in own_names},
        obstacles=[_with_source_line(sources, obstacle) for obstacle in sorted(obstacles.values())],
        unfollowed=[place for place in left if (place.place.file, place.place.line) not in obstacles],
    )


def _with_source_line(sources: Sources, obstacle: Unfollowed) -> Unfollowed:
    path, line = obstacle.place.file, obstacle.place.line
    try:
        lines = lines_of(path, sources.uses.read(path) or b"")
    except ConfigError:
        return obstacle
    return replace(obstacle, source_line="".join(lines[line - 1 : line]))


def refuse_ambiguous(sources: Sources, entry: Entry, text: str) -> None:
    """Raise ZooIndexError if a bare name is held in several registries. To `describe`, it means the likeliest."""
    if text != entry.name:
        return
    zoo = sources.zoo
    namesakes = [other for other in zoo.entries if other.name == entry.name and other.key != entry.key]
    if not namesakes:
        return
    rivals = [other for other in namesakes if other in find_references(sources, entry).renamed.rivals]
    if rivals:
        choices = [
            f"\n  {_spelling_of(zoo, other, [entry, *rivals])}  ({_where(zoo, other)})" for other in (entry, *rivals)
        ]
        raise ZooIndexError(f"{text!r} could mean any of these; name one:{''.join(choices)}")


def _spelling_of(zoo: Zoo, entry: Entry, namesakes: list[Entry]) -> str:
    shares_kind = any(other.kind == entry.kind and other.registry != entry.registry for other in namesakes)
    scope = f"{zoo.scope_of(entry.registry)}." if shares_kind else ""
    return f"{entry.kind}:{scope}{entry.name}"


class _Draft:
    """The edits and the new bytes of each file, under every name that links give it."""

    def __init__(self, zoo: Zoo, references: References, new: str) -> None:
        self.edits: dict[str, list[Edit]] = {}
        self.changes: dict[str, FileChange] = {}
        self.obstacles: list[Unfollowed] = []
        self._roots = [real(root) for root in zoo.machine.library.tree.roots]
        self._files = references.spellings.files

        names_by_file = defaultdict(list)
        for path in self._files:
            names_by_file[file_identity(path)].append(path)
        edits_by_file = defaultdict(list)
        for reference in references.found:
            place = reference.place
            if place.column == place.end_column:
                self.obstacles.append(Unfollowed(place, "its exact place is not known"))
            else:
                edits_by_file[file_identity(place.file)].append(Edit(place, new))
        for identity, edits in edits_by_file.items():
            self._add_file(names_by_file[identity], edits)

    def _add_file(self, names: list[str], edits: list[Edit]) -> None:
        before = self._files[names[0]]
        after = with_edits(names[0], before, _in_file(names[0], edits))
        if not any(is_within(real(names[0]), root) for root in self._roots):
            problem = "the file lies outside the tree"
        elif len(before) > MAX_BYTES:
            problem = f"the file is over the limit of {MAX_BYTES // 2**20} MiB"
        elif after is None:
            problem = "the file's encoding does not allow the change; save it as UTF-8"
        else:
            for name in names:
                self.edits[name] = _in_file(name, edits)
                self.changes[name] = FileChange(before, after)
            return
        self.obstacles += [Unfollowed(edit.place, problem) for edit in edits]


def _in_file(path: str, edits: Iterable[Edit]) -> list[Edit]:
    return sorted({Edit(edit.place._replace(file=path), edit.text) for edit in edits})


def _own_name(path: str, paths: Iterable[str]) -> str:
    """Return the one of the paths that stands for all that lead to the same place: if possible, no link."""
    same = [other for other in paths if real(other) == real(path)]
    return min(same, key=lambda other: (other != real(other), os.path.islink(other), other))


# Refusals


def _refuse_bad_name(zoo: Zoo, entry: Entry, new: str) -> None:
    if entry not in zoo.entries:
        raise ZooIndexError(f"cannot rename {entry.label}: it is registered outside the tree, by {entry.owner.name}")
    if new == entry.name:
        raise ZooIndexError(f"{entry.label} has that name already")
    would_be_scope = "." in new and bool(entry.profile.scope)
    if would_be_scope or not _PLAIN_NAME.fullmatch(new):
        signs = "_+/-" if entry.profile.scope else "_.+/-"
        raise ZooIndexError(f"cannot rename to {new!r}: use only letters, digits and {signs}, and start with no sign")


def _refuse_unwritten(zoo: Zoo, renamed: Renamed) -> None:
    packages = {module.partition(".")[0] for module in zoo.machine.library.files}
    for entry in renamed.unwritten:
        target = entry.target or ""
        cause = "it is computed, not written out"
        if target.endswith(f".{entry.name}") and target.partition(".")[0] not in packages:
            cause = f"it is the name of {target}, outside the tree"
        raise ZooIndexError(f"cannot rename {entry.label}, registered at {_where(zoo, entry)}: {cause}")


def _refuse_taken(zoo: Zoo, renamed: Renamed, new: str) -> None:
    wanted = {(entry.registry, entry.kind, new) for entry in renamed.entries}
    for other in zoo.reading.entries:
        if other.key in wanted:
            problem = f"{other.label} is already registered at {_where(zoo, other)}"
            raise ZooIndexError(f"cannot rename to {new!r}: {problem}")


def _refuse_unspellable(references: References, new: str) -> None:
    definition = references.renamed.definition
    if definition and (not new.isidentifier() or keyword.iskeyword(new)):
        problem = f"the name is that of {definition.target} itself, so it must be a Python identifier"
        raise ZooIndexError(f"cannot rename to {new!r}: {problem}")
    is_in_yaml = any(formats.suffix_of(found.place.file) in (".yaml", ".yml") for found in references.found)
    if is_in_yaml and not _is_text_in_yaml(new):
        raise ZooIndexError(f"cannot rename to {new!r}: YAML would not read that as text")


def _is_text_in_yaml(name: str) -> bool:
    try:
        return formats.read("name.yaml", f"name: {name}".encode()) == {"name": name}
    except ConfigError:
        return False


def _where(zoo: Zoo, entry: Entry) -> str:
    return f"{relative(entry.site.path)}:{zoo.location(entry.site).line}"
