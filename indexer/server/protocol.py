"""Joins the protocol's messages to the session and the features."""

import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from indexer import __version__
from indexer.pipeline.request import Request
from indexer.plumbing.errors import ZooIndexError
from indexer.server import features, names
from indexer.server.session import Session
from indexer.server.texts import Texts, path_of
from indexer.zoo.reading import deep_recursion

_STACK_BYTES = 64 * 2**20
"""The interpreter recurses deeply, and some systems give a thread half a megabyte."""
_WATCHED = "**/*.{py,yaml,yml,json,toml}"


def serve(make_request: Callable[[], Request]) -> None:
    """Speaks on standard input and output until the editor leaves. The request is made in the editor's folder."""
    server = LanguageServer("zoo-index", __version__, lsp.TextDocumentSyncKind.Full)
    session = Session(server, make_request)
    _follow_editor(server, session)
    _answer_requests(server, session)
    threading.stack_size(_STACK_BYTES)
    with deep_recursion():
        try:
            server.start_io()
        finally:
            session.close()


def _follow_editor(server: LanguageServer, session: Session) -> None:
    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        if (root := server.workspace.root_path) and os.path.isdir(root):
            os.chdir(root)

    @server.feature(lsp.INITIALIZED)
    def initialized(params: lsp.InitializedParams) -> None:
        session.read_again()
        workspace = server.client_capabilities.workspace
        if workspace and (watching := workspace.did_change_watched_files) and watching.dynamic_registration:
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
            wish = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(lsp.RegistrationParams([wish]))

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def typed(params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
        document = params.text_document
        if path := path_of(document.uri):
            session.typed(path, document.uri, document.version, server.workspace.get_text_document(document.uri).source)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            session.closed(path)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            session.changed_on_disk(path)

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(params: lsp.DidChangeWatchedFilesParams) -> None:
        for path in filter(None, (path_of(change.uri) for change in params.changes)):
            session.changed_on_disk(path)


def _answer_requests(server: LanguageServer, session: Session) -> None:
    def answer(
        method: str, feature: Callable[[Texts, str, Any], object], options: object = None, *, is_current: bool = False
    ) -> None:
        @server.feature(method, options)
        async def handle(params: Any) -> object:
            try:
                path, texts = path_of(params.text_document.uri), await session.texts(is_current=is_current)
                return feature(texts, path, params) if texts and path else None
            except ZooIndexError as error:
                raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None

    answer(lsp.TEXT_DOCUMENT_DEFINITION, features.definition)
    answer(lsp.TEXT_DOCUMENT_HOVER, features.hover)
    answer(lsp.TEXT_DOCUMENT_COMPLETION, features.completion, lsp.CompletionOptions(trigger_characters=['"', "'", "."]))
    answer(lsp.TEXT_DOCUMENT_CODE_ACTION, features.code_actions, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))

    def warn(text: str) -> None:
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, f"zoo-index: {text}"))

    answer(lsp.TEXT_DOCUMENT_REFERENCES, names.references, is_current=True)
    answer(lsp.TEXT_DOCUMENT_PREPARE_RENAME, names.prepare_rename, is_current=True)
    answer(lsp.TEXT_DOCUMENT_RENAME, partial(names.rename, warn=warn), is_current=True)

    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def symbols(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        texts = await session.texts()
        return features.symbols(texts, params.query[:100]) if texts else []
