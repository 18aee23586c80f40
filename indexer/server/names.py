"""References and rename: the answers of `usages` and `rename`, in the protocol's terms."""

from collections import defaultdict
from dataclasses import replace

from indexer.configs.tree import Place
from indexer.editor.analysis import Analysis
from indexer.editor.definitions import definitions
from indexer.editor.overlay import file_identity
from indexer.editor.pointing import PointedName, entry_at, word_start
from indexer.explain.names import Sources
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.refactor.rename import Rename, plan_rename
from indexer.refactor.usages import find_usages
from indexer.registries.ledger import Entry
from indexer.render.names import obstacle_lines, unfollowed_lines
from indexer.server.connection import MessageType
from indexer.server.features import Asking
from indexer.server.messages import PositionParams, ReferenceParams, RenameParams
from indexer.server.positions import PositionConverter


def references(asking: Asking, params: ReferenceParams) -> Json:
    analysis = asking.analysis
    entry = _entry_at(asking, params)
    if entry is None:
        return None
    found = []
    if params.context.include_declaration:
        declared = definitions(analysis, PointedName(entry.name, entry.registry, entry.value))
        found += [asking.positions.location(place) for place in declared]
    usages = find_usages(_sources(analysis), entry).found
    return found + [_location(asking.positions, usage.place) for usage in usages]


def prepare_rename(asking: Asking, params: PositionParams) -> Json:
    """Return the range of the name at the cursor, without the scope before it."""
    entry = _entry_at(asking, params)
    cursor = asking.positions.cursor(params.text_document.uri, params.position)
    if entry is None or cursor is None:
        return None
    line = asking.positions.shown(cursor.file)[cursor.line - 1]
    # The cursor may be on the scope, as in `mm|det.ResNet`.
    next_name = line.find(entry.name, cursor.column - 1) + 1
    start = word_start(line, cursor.column, entry.name) or next_name
    if not start:
        return None
    return asking.positions.shown_location(replace(cursor, column=start), len(entry.name))["range"]


def rename(asking: Asking, params: RenameParams) -> Json:
    """Return the edits for the editor to apply. Raises ZooIndexError, with the reasons, if they would not be safe."""
    analysis = asking.analysis
    positions = asking.positions
    entry = _entry_at(asking, params)
    if entry is None:
        raise ZooIndexError("there is no registered name here")
    plan = plan_rename(_sources(analysis), entry, params.new_name)
    for path in plan.edits:
        if _trimmed(positions.shown(path)) != _trimmed(positions.analysed(path)):
            raise ZooIndexError(f"cannot rename {entry.label} while {relative(path)} does not parse")
    if plan.obstacles:
        problem = f"renaming {entry.label} could break these places; nothing was changed"
        raise ZooIndexError("\n".join([problem, *obstacle_lines(plan.obstacles)]))
    if plan.unfollowed:
        left = unfollowed_lines(plan.unfollowed, "could not be followed")
        asking.connection.show(MessageType.WARNING, "\n".join(left))
    return _workspace_edit(positions, plan)


def _trimmed(lines: list[str]) -> str:
    """An editor may add the last line break that a file lacks."""
    return "\n".join(lines).rstrip()


def _workspace_edit(positions: PositionConverter, plan: Rename) -> Json:
    """Return the edits, once for each file. One that has several paths is edited under the one that is open."""
    open_paths = {file_identity(path): path for path in positions.documents.by_path}
    edits_by_file = {file_identity(path): (path, edits) for path, edits in plan.edits.items()}
    changes = defaultdict(list)
    for identity, (path, edits) in edits_by_file.items():
        for edit in edits:
            replaced = _location(positions, edit.place._replace(file=open_paths.get(identity, path)))
            changes[replaced["uri"]].append({"range": replaced["range"], "newText": edit.text})
    return {"changes": changes}


def _sources(analysis: Analysis) -> Sources:
    return Sources(analysis.files.request, analysis.zoo, analysis.uses)


def _entry_at(asking: Asking, params: PositionParams) -> Entry | None:
    at = asking.place(params)
    return entry_at(asking.analysis, at) if at else None


def _location(positions: PositionConverter, place: Place) -> Json:
    length = place.end_column - place.column if place.line == place.end_line else 0
    return positions.location(place.location(), length)
