"""The notebooks that the editor has open. It sends them cell by cell, and the analysis reads them as `.ipynb` text."""

import json
import re
from dataclasses import replace

from indexer.plumbing.dataclass import dataclass
from indexer.server.documents import OpenDocument
from indexer.server.messages import ClientPosition, ContentChange, TextDocumentItem, Versioned
from indexer.server.units import ColumnUnits

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_CODE_LANGUAGES = ("python", "shellscript")
"""An editor may give a cell that starts with `%%bash` the second."""

# The protocol's records, as in `messages.py`.


@dataclass(frozen=True)
class NotebookCell:
    document: str


@dataclass(frozen=True)
class NotebookDocument:
    uri: str
    version: int
    cells: tuple[NotebookCell, ...]


@dataclass(frozen=True)
class DidOpenNotebookParams:
    notebook_document: NotebookDocument
    cell_text_documents: tuple[TextDocumentItem, ...]


@dataclass(frozen=True)
class CellArrayChange:
    start: int
    delete_count: int
    cells: tuple[NotebookCell, ...] = ()


@dataclass(frozen=True)
class CellStructureChange:
    array: CellArrayChange
    did_open: tuple[TextDocumentItem, ...] = ()


@dataclass(frozen=True)
class CellTextChange:
    document: Versioned
    changes: tuple[ContentChange, ...]


@dataclass(frozen=True)
class CellChanges:
    structure: CellStructureChange | None = None
    text_content: tuple[CellTextChange, ...] = ()


@dataclass(frozen=True)
class NotebookChange:
    cells: CellChanges | None = None


@dataclass(frozen=True)
class DidChangeNotebookParams:
    notebook_document: Versioned
    change: NotebookChange


def opened_notebook(params: DidOpenNotebookParams) -> OpenDocument:
    notebook = params.notebook_document
    items = {item.uri: item for item in params.cell_text_documents}
    return _assembled(notebook.uri, notebook.version, [cell.document for cell in notebook.cells], items)


def changed_notebook(before: OpenDocument, params: DidChangeNotebookParams, units: ColumnUnits) -> OpenDocument:
    """Return a notebook after cells were added, removed, moved or typed in."""
    changes = params.change.cells or CellChanges()
    order = [cell.uri for cell in before.cells]
    items = {cell.uri: cell for cell in before.cells}
    if changes.structure:
        array = changes.structure.array
        order[array.start : array.start + array.delete_count] = [cell.document for cell in array.cells]
        items |= {item.uri: item for item in changes.structure.did_open}
    for typed in changes.text_content:
        if cell := items.get(typed.document.uri):
            text = edited_text(cell.text, typed.changes, units)
            items[cell.uri] = replace(cell, version=typed.document.version, text=text)
    return _assembled(before.uri, params.notebook_document.version, order, items)


def edited_text(text: str, changes: tuple[ContentChange, ...], units: ColumnUnits) -> str:
    """Return a text after some changes, each of which counts in the text that the one before it left."""
    for change in changes:
        if change.range is None:
            text = change.text
        else:
            start, end = _offset(text, change.range.start, units), _offset(text, change.range.end, units)
            text = text[:start] + change.text + text[end:]
    return text


def _offset(text: str, position: ClientPosition, units: ColumnUnits) -> int:
    lines = _LINE.findall(text)
    if position.line >= len(lines):
        return len(text)
    line = lines[position.line].rstrip("\r\n")
    return sum(map(len, lines[: position.line])) + len(units.prefix(line, position.character))


def _assembled(uri: str, version: int, order: list[str], items: dict[str, TextDocumentItem]) -> OpenDocument:
    cells = tuple(items.get(cell_uri, TextDocumentItem(cell_uri, 0, "")) for cell_uri in order)
    written = []
    for cell in cells:
        kind = "code" if cell.language_id in _CODE_LANGUAGES else "raw"
        lines = _LINE.findall(re.sub("\r\n?", "\n", cell.text))
        written.append({"cell_type": kind, "source": [line for line in lines if line]})
    return OpenDocument(uri, version, json.dumps({"cells": written}, indent=1), cells)
