"""The server's loop: which message goes where, and what is refused before `initialize` or after `shutdown`.

Every request gets exactly one response. One that needs an analysis waits here until there is one.
"""

import gc
import os
import queue
import sys
import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from indexer.pipeline.request import Request
from indexer.plumbing.codec import Json, MisfitError
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.server import capabilities, messages
from indexer.server.connection import ClientMessage, Connection, ErrorCode, MessageType
from indexer.server.documents import OpenDocument, OpenDocuments, path_in
from indexer.server.messages import InitializeParams, read_params
from indexer.server.notifications import take_notification
from indexer.server.session import Session

MakeRequest = Callable[[str | None], Request]
"""Returns the request for the working directory, given the Python environment that was chosen in the editor."""

_RECURSION_LIMIT = 12_000
"""What the interpreter needs. An analysis raises the limit only while it lasts, and here their lives overlap."""
_EXIT = ClientMessage("exit", None, None)


@dataclass(frozen=True)
class _Feature:
    """How one kind of request is answered. Its module is imported late, since the first findings need none of them."""

    module: str
    function: str
    params: type
    needs_current_code: bool = False
    """If not, the analysis from before the last edit to code will do."""


_FEATURES = {
    "textDocument/definition": _Feature("features", "definition", messages.PositionParams),
    "textDocument/hover": _Feature("features", "hover", messages.PositionParams),
    "textDocument/completion": _Feature("features", "completion", messages.PositionParams),
    "textDocument/codeAction": _Feature("features", "code_actions", messages.CodeActionParams),
    "workspace/symbol": _Feature("features", "symbols", messages.SymbolParams),
    "textDocument/references": _Feature("names", "references", messages.ReferenceParams, True),
    "textDocument/prepareRename": _Feature("names", "prepare_rename", messages.PositionParams, True),
    "textDocument/rename": _Feature("names", "rename", messages.RenameParams, True),
}


@dataclass(frozen=True)
class _Unanswered:
    id: int | str
    feature: _Feature
    params: Any
    uri: str
    document: OpenDocument | None
    """What its positions count in, as that was when it was asked."""


def serve(make_request: MakeRequest) -> int:
    """Speak on standard input and output until the editor leaves, and return the exit status."""
    gc.disable()  # the session collects when it has time
    sys.setrecursionlimit(_RECURSION_LIMIT)
    # The protocol gets streams of its own, so that neither git nor a stray `print` can touch them.
    incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return Server(Connection(incoming, outgoing), make_request).run()


class Server:
    def __init__(self, connection: Connection, make_request: MakeRequest) -> None:
        self._connection = connection
        self._make_request = make_request
        self._inbox: queue.SimpleQueue[ClientMessage | None] = queue.SimpleQueue()
        """None only wakes the loop."""
        self._client = InitializeParams({})
        self._session: Session | None = None
        """There is one from `initialize` to `shutdown`."""
        self._is_initialized = False
        self._is_shut_down = False
        self._unanswered: list[_Unanswered] = []

    def run(self) -> int:
        threading.Thread(target=self._listen, daemon=True).start()
        seconds_to_work: float | None = None
        while True:
            try:
                message = self._inbox.get(timeout=seconds_to_work)
            except queue.Empty:
                seconds_to_work = self._work()
                continue
            if message and message.method == "exit" and message.id is None:
                self._end_session()
                return 0 if self._is_shut_down else 1
            if message:
                self._take(message)
            seconds_to_work = 0

    def _listen(self) -> None:
        try:
            for message in self._connection.messages():
                self._inbox.put(message)
                if message.method == "exit" and message.id is None:
                    break
        finally:
            self._inbox.put(_EXIT)

    def _work(self) -> float | None:
        if self._session is None or not self._is_initialized:
            return None
        try:
            self._answer_all_that_can_be(self._session)
            return self._session.work()
        except Exception as error:
            self._session.complain(error)
            return None  # to try again at once would only fail again

    def _take(self, message: ClientMessage) -> None:
        try:
            if message.id is not None:
                self._take_request(message.id, message)
            elif self._session:
                self._take_notification(self._session, message)
        except MisfitError as misfit:
            problem = f"bad parameters of {message.method}: {misfit}"
            if message.id is None:
                self._connection.notify("window/logMessage", {"type": MessageType.ERROR, "message": problem})
            else:
                self._connection.refuse(message.id, ErrorCode.INVALID_PARAMS, problem)

    # Requests

    def _take_request(self, identifier: int | str, message: ClientMessage) -> None:
        refuse = partial(self._connection.refuse, identifier)
        if self._is_shut_down:
            refuse(ErrorCode.INVALID_REQUEST, "the server has been shut down")
        elif message.method == "initialize" and self._session:
            refuse(ErrorCode.INVALID_REQUEST, "the server has been initialized already")
        elif message.method == "initialize":
            self._start_session(read_params(InitializeParams, message.params))
            self._connection.respond(identifier, capabilities.initialize_result(self._client))
        elif self._session is None:
            refuse(ErrorCode.SERVER_NOT_INITIALIZED, "the first request must be `initialize`")
        elif message.method == "shutdown":
            self._end_session()
            self._is_shut_down = True
            self._connection.respond(identifier, None)
        elif feature := _FEATURES.get(message.method):
            params: Any = read_params(feature.params, message.params)
            uri = params.text_document.uri if hasattr(params, "text_document") else ""
            document = self._session.documents.holding(uri)
            self._unanswered.append(_Unanswered(identifier, feature, params, uri, document))
            self._is_initialized = True  # a client that skips the notification is to get its answer all the same
            self._work()
        else:
            refuse(ErrorCode.METHOD_NOT_FOUND, f"there is no method {message.method}")

    def _start_session(self, client: InitializeParams) -> None:
        uris = [client.root_uri, *(folder.uri for folder in client.workspace_folders)]
        folder = next(filter(None, map(path_in, uris)), client.root_path)
        try:
            os.chdir(folder)
        except (OSError, ValueError):  # an editor that has only a file open names no folder
            folder = "."
        self._client = client
        documents = OpenDocuments(os.path.abspath(folder) if os.path.isabs(folder) else os.getcwd())
        make_request = partial(self._make_request, client.python)
        self._session = Session(self._connection, client, documents, make_request, partial(self._inbox.put, None))

    def _end_session(self) -> None:
        self._give_up(lambda request: True, ErrorCode.REQUEST_CANCELLED, "the server is stopping")
        if self._session:
            self._session.close()
        self._session = None

    def _give_up(self, is_meant: Callable[[_Unanswered], bool], code: ErrorCode, reason: str) -> None:
        for request in [request for request in self._unanswered if is_meant(request)]:
            self._unanswered.remove(request)
            self._connection.refuse(request.id, code, reason)

    def _answer_all_that_can_be(self, session: Session) -> None:
        session.catch_up()
        for request in list(self._unanswered):
            is_ready = session.is_current if request.feature.needs_current_code else session.analysis is not None
            if is_ready or not session.is_reading:
                self._unanswered.remove(request)
                self._answer(session, request)

    def _answer(self, session: Session, request: _Unanswered) -> None:
        try:
            self._connection.respond(request.id, self._result(session, request))
        except ZooIndexError as error:
            self._connection.refuse(request.id, ErrorCode.REQUEST_FAILED, str(error))
        except Exception as error:
            self._connection.refuse(request.id, ErrorCode.INTERNAL_ERROR, session.complain(error))

    def _result(self, session: Session, request: _Unanswered) -> Json:
        feature = request.feature
        if session.failure and feature.needs_current_code:
            raise ZooIndexError(session.failure)
        if session.analysis is None:
            return None

        from indexer.server.features import Asking

        asking = Asking(session.analysis, session.positions(session.analysis.files), self._client, self._connection)
        answer = getattr(import_module(f"indexer.server.{feature.module}"), feature.function)
        return answer(asking, request.params)

    # Notifications

    def _take_notification(self, session: Session, message: ClientMessage) -> None:
        match message.method:
            case "initialized":
                self._is_initialized = True
                if self._client.capability("workspace.did_change_watched_files.dynamic_registration"):
                    self._connection.request("client/registerCapability", capabilities.watching_files())
            case "$/cancelRequest":
                cancelled = read_params(messages.CancelParams, message.params).id
                self._give_up(lambda request: request.id == cancelled, ErrorCode.REQUEST_CANCELLED, "it was cancelled")
            case _:
                take_notification(session, message)
                self._give_up(
                    lambda request: request.document is not session.documents.holding(request.uri),
                    ErrorCode.CONTENT_MODIFIED,
                    "the document has changed since",
                )
