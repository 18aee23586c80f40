"""Works out the edits that give a registration another name, and what stands in their way. Nothing is written here.

A name that is a class's own is changed by renaming the class. Adding an argument to the registration would not do for
every registry, and renaming back could not tell that argument from one that was always there.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from indexer.configs.tree import MAX_BYTES, ConfigError
from indexer.editor.overlay import file_identity
from indexer.explain.names import Sources
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import is_within, real
from indexer.refactor.leftovers import spellings_beyond_the_roots
from indexer.refactor.origins import Renamed
from indexer.refactor.records import Unfollowed
from indexer.refactor.references import References, find_references
from indexer.refactor.refusals import refuse_bad_name, refuse_impossible
from indexer.refactor.rehearsal import rehearse
from indexer.refactor.texts import Edit, lines_of, with_edits
from indexer.refactor.writing import FileChange
from indexer.registries.ledger import Entry
from indexer.workspace.contents import NOTEBOOK
from indexer.zoo.assemble import Zoo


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
    refuse_bad_name(zoo, entry, new)
    references = find_references(sources, entry)
    refuse_impossible(zoo, references, new)

    draft = _EditedFiles(zoo, references, new)
    left = [*references.unfollowed, *draft.obstacles]
    left += spellings_beyond_the_roots(sources.beyond_the_roots(), references.renamed)
    left += rehearse(sources, references, draft.edits, draft.changes, new)
    obstacles: dict[tuple[str, int], Unfollowed] = {}
    for place in left:
        if place.is_obstacle:  # the first reason for a line is its cause, and the others are its effects
            obstacles.setdefault((place.place.file, place.place.line), place)

    own_names = _own_names(draft.edits)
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


class _EditedFiles:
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
        elif len(before) > MAX_BYTES and not names[0].endswith(NOTEBOOK):  # a config is read only that far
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


def _own_names(paths: Iterable[str]) -> list[str]:
    """Return one path for each place that the paths lead to: if possible, the one with no link in it."""
    by_place: dict[str, str] = {}
    for path in sorted(paths, key=lambda path: (path != real(path), os.path.islink(path), path)):
        by_place.setdefault(real(path), path)
    return sorted(by_place.values())
