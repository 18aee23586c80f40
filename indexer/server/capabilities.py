"""What the server tells a client that it can do, given what that client can."""

from indexer.plumbing.codec import Json
from indexer.plumbing.version import VERSION
from indexer.server.messages import InitializeParams
from indexer.server.units import ENCODINGS

_SYNC_WHOLE_TEXTS = 1


def position_encoding(client: InitializeParams) -> str:
    """Return the units in which columns are counted: the client's first choice, or what every client must take."""
    offered = client.listed("general.position_encodings")
    return next((encoding for encoding in offered if encoding in tuple(ENCODINGS)), "utf-16")


def initialize_result(client: InitializeParams) -> Json:
    capabilities: dict[str, Json] = {
        "positionEncoding": position_encoding(client),
        "textDocumentSync": {"openClose": True, "change": _SYNC_WHOLE_TEXTS, "save": True},
        "notebookDocumentSync": {"notebookSelector": [{"notebook": {"scheme": "file", "pattern": "**/*.ipynb"}}]},
        "definitionProvider": True,
        "hoverProvider": True,
        "completionProvider": {"triggerCharacters": ['"', "'", ".", "{"]},
        "referencesProvider": True,
        "renameProvider": True,
        "workspaceSymbolProvider": True,
    }
    if client.capability("text_document.rename.prepare_support"):
        capabilities["renameProvider"] = {"prepareProvider": True}
    if takes_quick_fixes(client):
        capabilities["codeActionProvider"] = {"codeActionKinds": ["quickfix"]}
    return {"capabilities": capabilities, "serverInfo": {"name": "zoo-index", "version": VERSION}}


def takes_quick_fixes(client: InitializeParams) -> bool:
    """Tell whether a client takes a code action that carries its own edit."""
    return client.capability("text_document.code_action.code_action_literal_support") is not None


def watching_files() -> Json:
    """Return the registration by which a client is asked to report changes on the disk."""
    # Not only the files that we read: when a folder comes or goes, an editor may report the folder alone.
    watchers = [{"globPattern": "**/*"}]
    method = "workspace/didChangeWatchedFiles"
    return {"registrations": [{"id": "files", "method": method, "registerOptions": {"watchers": watchers}}]}
