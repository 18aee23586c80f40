"""Keeps an analysis in step with the editor's buffers, and publishes its findings."""

import asyncio
import gc
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from indexer.configs.tree import ConfigError, read_disk
from indexer.editor.analysis import Analysis
from indexer.editor.buffers import syntax_error
from indexer.pipeline.request import Request
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Finding
from indexer.server.diagnostics import diagnostic
from indexer.server.texts import Buffer, Texts

_PAUSE = 0.2
"""The seconds without an edit to code after which the zoo is read again."""
_CHECKS_PER_REPORT = 50


class Session:
    """It runs on the event loop, but for the making of an analysis, which nothing else sees until it is whole."""

    def __init__(self, server: LanguageServer, make_request: Callable[[], Request]) -> None:
        self.buffers: dict[str, Buffer] = {}
        self._server, self._make_request = server, make_request
        self._analysis: Analysis | None = None
        self._reading: asyncio.Task[None] | None = None
        self._checking: asyncio.Task[None] | None = None
        self._is_stale = False
        self._edited: set[str] = set()
        """The files that changed since the analysis under way took its texts."""
        self._owed: set[str] = set()
        """The files whose findings must be sent even if they are the same, since their text is not."""
        self._published: dict[str, list[Finding]] = {}
        self._complaint = ""

    async def texts(self, *, is_current: bool = False) -> Texts | None:
        """The last whole analysis or, if it must be current, the next. None if the zoo cannot be read."""
        while self._reading and not self._reading.done() and (is_current or not self._analysis):
            await asyncio.shield(self._reading)
        if is_current and self._complaint:
            raise ZooIndexError(self._complaint)
        if self._analysis is None:
            return None
        return Texts(self._analysis, self.buffers, self._server.workspace.position_codec)

    def close(self) -> None:
        if self._analysis:
            self._analysis.close()

    # What the editor tells

    def typed(self, path: str, uri: str, version: int, text: str) -> None:
        good = text.encode(errors="replace")
        if syntax_error(path, good):
            earlier = self.buffers[path].good if path in self.buffers else _saved(path)
            good = earlier if earlier and not syntax_error(path, earlier) else good
        self.buffers[path] = Buffer(uri, version, text, good)
        self._take(path, good)

    def closed(self, path: str) -> None:
        self.buffers.pop(path, None)
        self._take(path, _saved(path))

    def changed_on_disk(self, path: str) -> None:
        analysis = self._analysis
        if not analysis or self._complaint or analysis.is_setting(path) or analysis.is_listed_wrongly(path):
            self.read_again()
        elif path not in self.buffers:
            self._take(path, _saved(path))

    def _take(self, path: str, data: bytes) -> None:
        self._edited.add(path)
        if path in self.buffers or self._published.get(path):
            self._owed.add(path)
        if self._analysis and self._analysis.edit(path, data):
            self._check()
        elif self._analysis:
            self.read_again()

    # Reading the zoo

    def read_again(self) -> None:
        self._is_stale = True
        if not self._reading or self._reading.done():
            self._reading = asyncio.ensure_future(self._read())

    async def _read(self) -> None:
        while self._is_stale:
            self._is_stale = False
            if self._analysis:
                await asyncio.sleep(_PAUSE)
                if self._is_stale:
                    continue
            self._edited.clear()
            try:
                analysis = await asyncio.wrap_future(self._start_reading())
            except Exception as error:
                self._complain(error)
                continue
            self._complaint = ""
            self._adopt(analysis)
            del analysis
            # What an analysis holds lives as long as it does, so it is looked through only when it is replaced.
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            gc.enable()
        self._check()

    def _start_reading(self) -> "Future[Analysis]":
        result: Future[Analysis] = Future()
        result.set_running_or_notify_cancel()
        texts, earlier = {path: buffer.good for path, buffer in self.buffers.items()}, self._analysis

        def read() -> None:
            try:
                result.set_result(Analysis(self._make_request(), texts, earlier))
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=read, daemon=True).start()  # a pool's thread would hold up the exit
        return result

    def _adopt(self, analysis: Analysis) -> None:
        self.close()
        self._analysis = analysis
        for path in sorted(self._edited):
            self._take(path, self.buffers[path].good if path in self.buffers else _saved(path))

    def _complain(self, error: Exception) -> None:
        is_expected = isinstance(error, ZooIndexError | OSError)
        text = str(error) if is_expected else f"a bug stopped it ({type(error).__name__}: {error})"
        if text != self._complaint:
            self._server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, f"zoo-index: {text}"))
        self._complaint = text

    # Findings

    def _check(self) -> None:
        if not self._checking or self._checking.done():
            self._checking = asyncio.ensure_future(self._check_all())

    async def _check_all(self) -> None:
        """One config at a time, so that requests are answered in between."""
        checked = 0
        while analysis := self._analysis:
            try:
                if analysis.unchecked:
                    analysis.check_next()
                checked += 1
                is_due = self._owed and not any(map(analysis.awaits_check, self._owed))
                if is_due or not analysis.unchecked or checked % _CHECKS_PER_REPORT == 0:
                    self._publish(analysis)
            except Exception as error:
                self._complain(error)
            if not analysis.unchecked:
                return
            del analysis
            await asyncio.sleep(0.001)

    def _publish(self, analysis: Analysis) -> None:
        found = defaultdict(list)
        for finding in analysis.findings():
            found[finding.file].append(finding)
        texts = Texts(analysis, self.buffers, self._server.workspace.position_codec)
        for path in sorted({*found, *self._published, *self._owed}):
            buffer = self.buffers.get(path)
            if buffer and (analysis.awaits_check(path) or not analysis.has_text(path, buffer.good)):
                continue
            if path in self._owed or found[path] != self._published.get(path, []):
                self._owed.discard(path)
                self._published[path] = found[path]
                diagnostics = [diagnostic(texts, finding) for finding in found[path]]
                report = lsp.PublishDiagnosticsParams(texts.uri(path), diagnostics, buffer.version if buffer else None)
                self._server.text_document_publish_diagnostics(report)


def _saved(path: str) -> bytes:
    try:
        return read_disk(path) or b""
    except ConfigError:
        return b""
