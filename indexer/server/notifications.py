"""Passes on to the session what the editor tells of its documents, and of the files on disk."""

from indexer.plumbing.dataclass import dataclass
from indexer.server import messages, notebooks
from indexer.server.connection import ClientMessage
from indexer.server.documents import OpenDocument, path_of
from indexer.server.messages import read_params
from indexer.server.session import Session


@dataclass(frozen=True)
class _NotebookParams:
    notebook_document: messages.Addressed


def take_notification(session: Session, message: ClientMessage) -> None:
    """Raises `MisfitError` on bad parameters. An unknown notification is passed over, as the protocol asks."""
    match message.method:
        case "textDocument/didOpen":
            opened = read_params(messages.DidOpenParams, message.params).text_document
            session.typed(OpenDocument(opened.uri, opened.version, opened.text))
        case "textDocument/didChange":
            change = read_params(messages.DidChangeParams, message.params)
            if before := _open_document(session, change.text_document.uri):
                text = notebooks.edited_text(before.text, change.content_changes, session.units)
                session.typed(OpenDocument(before.uri, change.text_document.version, text))
        case "textDocument/didClose":
            session.closed(read_params(messages.DocumentParams, message.params).text_document.uri)
        case "textDocument/didSave":
            session.changed_on_disk(read_params(messages.DocumentParams, message.params).text_document.uri)
        case "workspace/didChangeWatchedFiles":
            for event in read_params(messages.WatchedFilesParams, message.params).changes:
                session.changed_on_disk(event.uri)
        case "notebookDocument/didOpen":
            session.typed(notebooks.opened_notebook(read_params(notebooks.DidOpenNotebookParams, message.params)))
        case "notebookDocument/didChange":
            of_cells = read_params(notebooks.DidChangeNotebookParams, message.params)
            if before := _open_document(session, of_cells.notebook_document.uri):
                session.typed(notebooks.changed_notebook(before, of_cells, session.units))
        case "notebookDocument/didClose":
            session.closed(read_params(_NotebookParams, message.params).notebook_document.uri)


def _open_document(session: Session, uri: str) -> OpenDocument | None:
    return session.documents.by_path.get(path_of(uri) or "")
