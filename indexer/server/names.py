"""References and rename in the editor: the answers of `usages` and `rename`, in the protocol's terms."""

from collections.abc import Callable

from lsprotocol import types as lsp

from indexer.configs.tree import Place
from indexer.editor import completing, pointing
from indexer.explain.names import Sources
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.refactor.rename import plan_rename
from indexer.refactor.usages import find_usages
from indexer.render.names import obstacle_lines, unfollowed_lines
from indexer.server.texts import Texts


def references(texts: Texts, path: str, params: lsp.ReferenceParams) -> list[lsp.Location] | None:
    analysis, at = texts.analysis, texts.place(path, params.position)
    if (entry := pointing.entry_at(analysis, at)) is None:
        return None
    name = pointing.Name(entry.name, entry.registry, entry.value)
    declared = pointing.definitions(analysis, name) if params.context.include_declaration else []
    found = find_usages(Sources(analysis.request, analysis.zoo, analysis.uses), entry).found
    return [*map(texts.location, declared), *(_location(texts, it.place) for it in found)]


def prepare_rename(texts: Texts, path: str, params: lsp.PrepareRenameParams) -> lsp.Range | None:
    """The name at the cursor, without a scope before it."""
    if (entry := pointing.entry_at(texts.analysis, texts.place(path, params.position))) is None:
        return None
    at = texts.cursor(path, params.position)
    line = texts.shown(path)[at.line - 1]
    _, end = completing.word_around(line, at.column - 1)
    start = line.rfind(entry.name, 0, end + len(entry.name) - 1)
    return texts.span(path, at.line - 1, start, start + len(entry.name)) if start >= 0 else None


def rename(texts: Texts, path: str, params: lsp.RenameParams, warn: Callable[[str], None]) -> lsp.WorkspaceEdit:
    analysis = texts.analysis
    if (entry := pointing.entry_at(analysis, texts.place(path, params.position))) is None:
        raise ZooIndexError("there is no registered name here")
    plan = plan_rename(Sources(analysis.request, analysis.zoo, analysis.uses), entry, params.new_name)
    for file in plan.edits:
        if "\n".join(texts.shown(file)).rstrip() != "\n".join(texts.analysed(file)).rstrip():
            raise ZooIndexError(f"cannot rename {entry.label} while {relative(file)} does not parse")
    if plan.obstacles:
        problem = f"renaming {entry.label} could break these places; nothing was changed"
        raise ZooIndexError("\n".join([problem, *obstacle_lines(plan.obstacles)]))
    if plan.unfollowed:
        warn("\n".join(unfollowed_lines(plan.unfollowed, "could not be followed")))
    changes = {
        texts.uri(file): [lsp.TextEdit(_location(texts, edit.place).range, edit.text) for edit in edits]
        for file, edits in plan.edits.items()
    }
    return lsp.WorkspaceEdit(changes)


def _location(texts: Texts, place: Place) -> lsp.Location:
    return texts.location(place.location(), place.end_column - place.column if place.line == place.end_line else 0)
