"""Shows in the editor that long work is under way."""

import itertools
import threading
from functools import partial

from indexer.plumbing.codec import Json
from indexer.server.connection import Connection

_SECONDS_UNSHOWN = 1.0
"""Shorter work would only make the status bar flicker."""


class EditorProgress:
    """One bar for each stretch of work, from `report` to `end`. Any thread may call it.

    A timer brings the bar up, so it appears even while the work itself has no chance to report.
    """

    def __init__(self, connection: Connection, *, is_supported: bool) -> None:
        self._connection = connection
        self._is_supported = is_supported
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._token: str | None = None
        """That of the work under way."""
        self._timer: threading.Timer | None = None
        self._is_shown = False
        self._state: dict[str, Json] = {}

    def report(self, activity: str, done: int, total: int) -> None:
        """Say what is being done and, where that is known, how much of it is behind."""
        percentage = 100 * done // total if total else 0
        state = {"message": activity, "percentage": percentage}
        with self._lock:
            if not self._is_supported or state == self._state:
                return
            self._state = state
            if self._token is None:
                self._token = f"zoo-index-{next(self._numbers)}"
                self._timer = threading.Timer(_SECONDS_UNSHOWN, self._ask_for_bar, [self._token])
                self._timer.daemon = True
                self._timer.start()
            elif self._is_shown:
                self._send({"kind": "report", **state})

    def end(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._is_shown:
                self._send({"kind": "end"})
            self._token = None
            self._is_shown = False
            self._state = {}

    def _ask_for_bar(self, token: str) -> None:
        self._connection.request("window/workDoneProgress/create", {"token": token}, partial(self._begin, token))

    def _begin(self, token: str) -> None:
        with self._lock:
            if token == self._token:  # or the work has ended while the client was being asked
                self._is_shown = True
                self._send({"kind": "begin", "title": "zoo-index", **self._state})

    def _send(self, value: Json) -> None:
        self._connection.notify("$/progress", {"token": self._token, "value": value})
