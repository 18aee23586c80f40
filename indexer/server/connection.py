"""JSON-RPC 2.0 over two byte streams, with the headers of LSP's base protocol.

Two libraries were tried. Importing pygls takes 11 times as long as importing click, which is twice what the first
findings take without it. python-lsp-jsonrpc never answers a cancelled request, and hangs if `Content-Type` comes first.
"""

import contextlib
import itertools
import json
import threading
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import BinaryIO

from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass

_MAX_MESSAGE_BYTES = 2**28


class ErrorCode(IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    SERVER_NOT_INITIALIZED = -32002
    REQUEST_CANCELLED = -32800
    CONTENT_MODIFIED = -32801
    REQUEST_FAILED = -32803


class MessageType(IntEnum):
    ERROR = 1
    WARNING = 2


@dataclass(frozen=True)
class ClientMessage:
    """A request, or without an `id`, a notification."""

    method: str
    params: Json
    id: int | str | None


class Connection:
    """One thread reads from it, and any may write."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._writing = threading.Lock()
        self._next_id = itertools.count(1)
        self._on_success: dict[int | str | None, Callable[[], None]] = {}

    def messages(self) -> Iterator[ClientMessage]:
        """Yield the client's requests and notifications until its stream ends. What is malformed is refused here."""
        while (body := self._read_body()) is not None:
            try:
                data = json.loads(body)
            except (ValueError, RecursionError) as error:
                self.refuse(None, ErrorCode.PARSE_ERROR, f"this is not JSON: {error}")
                continue
            if message := self._take(data):
                yield message

    def _read_body(self) -> bytes | None:
        """Return the next message's bytes, or None if there will be no more."""
        headers = {}
        while line := self._incoming.readline().strip():
            name, _, value = line.partition(b":")
            headers[name.lower()] = value.strip()
        if not headers:
            return None
        length = headers.get(b"content-length", b"")
        if not length.isdigit() or float(length) > _MAX_MESSAGE_BYTES:
            # Nothing tells where the next message starts.
            self.refuse(None, ErrorCode.PARSE_ERROR, f"Content-Length must be a number up to {_MAX_MESSAGE_BYTES}")
            return None
        return self._incoming.read(int(length))

    def _take(self, data: Json) -> ClientMessage | None:
        """Return a request or a notification. A response goes to whoever waits for it."""
        fields = data if isinstance(data, dict) else {}
        identifier = fields.get("id") if type(fields.get("id")) in (int, str) else None
        if "method" not in fields and ("result" in fields or "error" in fields):
            on_success = self._on_success.pop(identifier, None)
            if on_success and "error" not in fields:
                on_success()
            return None
        has_bad_id = "id" in fields and identifier is None
        if has_bad_id or fields.get("jsonrpc") != "2.0" or not isinstance(fields.get("method"), str):
            self.refuse(identifier, ErrorCode.INVALID_REQUEST, "this is no request of JSON-RPC 2.0")
            return None
        return ClientMessage(fields["method"], fields.get("params"), identifier)

    def respond(self, identifier: int | str | None, result: Json) -> None:
        self._send({"id": identifier, "result": result})

    def refuse(self, identifier: int | str | None, code: ErrorCode, problem: str) -> None:
        self._send({"id": identifier, "error": {"code": code, "message": problem}})

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Json, on_success: Callable[[], None] | None = None) -> None:
        """Ask the client for something. `on_success` is called on the reading thread, once the client has agreed."""
        identifier = next(self._next_id)
        if on_success:
            self._on_success[identifier] = on_success
        self._send({"id": identifier, "method": method, "params": params})

    def show(self, kind: MessageType, text: str) -> None:
        """Have the editor show a message to its user."""
        self.notify("window/showMessage", {"type": kind, "message": f"zoo-index: {text}"})

    def _send(self, fields: dict[str, Json]) -> None:
        # A file name that is not UTF-8 holds lone surrogates. A strict client would drop the message for their escapes.
        body = json.dumps({"jsonrpc": "2.0", **fields}, ensure_ascii=False).encode(errors="replace")
        # If the client is gone, its own stream ends too, and that stops the server.
        with self._writing, contextlib.suppress(OSError):
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._outgoing.flush()
