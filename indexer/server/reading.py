"""Reads the zoo on a thread of its own, so that the editor's questions are answered meanwhile."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from indexer.editor.kept import kept_findings
from indexer.editor.overlay import OverlaidTree
from indexer.pipeline.request import Request
from indexer.plumbing.findings import Finding
from indexer.plumbing.progress import Progress

if TYPE_CHECKING:
    from indexer.editor.analysis import Analysis

_STACK_BYTES = 64 * 2**20
"""The interpreter recurses deeply, and some systems give a thread half a megabyte."""


class _Abandoned(BaseException):
    """Ends a reading that nobody waits for. It is no `Exception`, so that nothing on its way takes it for a fault."""


class BackgroundReading:
    """One attempt to read the zoo. The thread sets each result once, and then calls `wake`."""

    def __init__(
        self,
        make_request: Callable[[], Request],
        texts: Mapping[str, bytes],
        earlier: Analysis | None,
        report: Progress,
        wake: Callable[[], None],
    ) -> None:
        self.kept: tuple[OverlaidTree, list[Finding]] | None = None
        """What the cache holds for these files. It is looked for only if there is no earlier analysis."""
        self.analysis: Analysis | None = None
        self.error: Exception | None = None
        self.is_over = False
        self.is_abandoned = False
        """Set this to have it stop soon. What it has read by then is not to be used."""
        self._make_request = make_request
        self._texts = dict(texts)
        self._earlier = earlier
        self._report = report
        self._wake = wake
        threading.stack_size(_STACK_BYTES)
        threading.Thread(target=self._run, daemon=True).start()
        threading.stack_size(0)

    def _run(self) -> None:
        try:
            self._read()
        except _Abandoned:
            pass
        except Exception as error:
            self.error = error
        self._earlier = None  # or each analysis would keep the one before it alive
        self.is_over = True
        self._wake()

    def _read(self) -> None:
        files = OverlaidTree(self._make_request(), self._texts)
        if self._earlier is None and (findings := kept_findings(files)) is not None:
            self.kept = files, findings
            self._wake()

        from indexer.editor.analysis import Analysis  # which takes longer to import than all of the above

        self.analysis = Analysis(files, self._earlier, self._progress)

    def _progress(self, activity: str, done: int, total: int) -> None:
        if self.is_abandoned:
            raise _Abandoned
        self._report(activity, done, total)
