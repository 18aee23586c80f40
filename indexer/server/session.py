"""Keeps an analysis in step with the editor, and has its findings published: the open files' first.

The editor's notifications only note what has changed. The work is done later, in small steps, so that a burst of
keystrokes costs one check, and a question never waits for more than one file.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from indexer.editor.freshness import Freshness
from indexer.editor.overlay import OverlaidTree
from indexer.editor.texts import may_matter
from indexer.pipeline.request import Request
from indexer.plumbing.errors import ZooIndexError
from indexer.server.capabilities import position_encoding
from indexer.server.checking import CheckingRound
from indexer.server.connection import Connection, MessageType
from indexer.server.documents import OpenDocument, OpenDocuments, path_of
from indexer.server.garbage import Garbage
from indexer.server.messages import InitializeParams
from indexer.server.positions import PositionConverter
from indexer.server.progress import EditorProgress
from indexer.server.publishing import Publisher
from indexer.server.reading import BackgroundReading
from indexer.server.units import ColumnUnits

if TYPE_CHECKING:
    from indexer.editor.analysis import Analysis

_TYPING_PAUSE = 0.3
"""Once an edit has cut a reading short, the next one waits for this many seconds without another."""
_CONFIRMING_PAUSE = 1.0
"""The same for a reading that nobody waits for, as the open files have their findings already."""


class Session:
    def __init__(
        self,
        connection: Connection,
        client: InitializeParams,
        documents: OpenDocuments,
        make_request: Callable[[], Request],
        wake: Callable[[], None],
    ) -> None:
        """`wake` is called from another thread when there is new work."""
        self.documents = documents
        self.analysis: Analysis | None = None
        """The last whole one. The code may have changed since."""
        self.failure = ""
        """Why the last reading gave no analysis."""
        self.units = ColumnUnits(position_encoding(client))
        self._connection = connection
        self._make_request = make_request
        self._wake = wake
        self._publisher = Publisher(connection, documents)
        self._progress = EditorProgress(connection, is_supported=bool(client.capability("window.work_done_progress")))
        self._last_complaint = ""

        self._texts: dict[str, bytes] = {}
        """The bytes that stand for each open file, the last edited last."""
        self._edited: dict[str, None] = {}
        """The files whose text the analysis is still to be given."""
        self._changed_on_disk: set[str] = set()
        self._reading: BackgroundReading | None = None
        self._edited_while_reading: dict[str, None] = {}
        self._read_at: float | None = 0.0
        """When the zoo is to be read again, if it must be."""

        self._checking: CheckingRound | None = None
        self._is_saved = False
        """Whether the zoo was read, or a file was saved, since every file was last checked."""
        self._garbage = Garbage()

    def positions(self, files: OverlaidTree) -> PositionConverter:
        return PositionConverter(files, self.documents, self.units)

    @property
    def is_reading(self) -> bool:
        """Whether another analysis is on its way."""
        return self._reading is not None or self._read_at is not None

    @property
    def is_current(self) -> bool:
        """Whether there is an analysis, and it fits the code as it is now."""
        return self.analysis is not None and self.analysis.freshness is not Freshness.OUTDATED

    def close(self) -> None:
        self._progress.end()
        if self._reading:
            self._reading.is_abandoned = True
        if self.analysis:
            self.analysis.close()

    def complain(self, error: Exception) -> str:
        """Show an error to the user, unless it was the last one shown, and return its text."""
        is_expected = isinstance(error, ZooIndexError | OSError)
        text = str(error) if is_expected else f"a bug stopped it ({type(error).__name__}: {error})"
        if text != self._last_complaint:
            self._connection.show(MessageType.ERROR, text)
        self._last_complaint = text
        return text

    # What the editor tells

    def typed(self, document: OpenDocument) -> None:
        path = path_of(document.uri)
        if path and may_matter(path):
            self.documents.put(path, document)
            self._edited[path] = None
            self._publisher.owed.add(path)

    def closed(self, uri: str) -> None:
        path = path_of(uri)
        if path and path in self.documents.by_path:
            self.documents.close(path)
            self._edited[path] = None
            self._publisher.owed.add(path)

    def changed_on_disk(self, uri: str) -> None:
        """Note that a file or a folder has come, changed or gone."""
        path = path_of(uri)
        if path and "/.git/" not in path and (may_matter(path) or not os.path.isfile(path)):
            self._changed_on_disk.add(path)

    # Bringing the analysis up to date

    def catch_up(self) -> None:
        """Give the analysis what the editor has told, and take the next one if it is ready."""
        if self._reading and self._reading.is_over:
            self._end_reading(self._reading)
        if self._changed_on_disk and not self._reading:
            self._take_changes_on_disk()
        while self._edited:
            path = next(iter(self._edited))
            del self._edited[path]
            self._take_edit(path)

    def _take_changes_on_disk(self) -> None:
        paths = self._changed_on_disk
        self._changed_on_disk = set()
        analysis = self.analysis
        if analysis is None or self.failure:
            self._read_again(after=0.0)
        elif analysis.is_outdated_by(paths):
            analysis.freshness = Freshness.OUTDATED
            self._read_again(after=0.0)
        else:
            self._edited |= dict.fromkeys(path for path in sorted(paths) if analysis.files.holds(path))
            self._is_saved = True

    def _take_edit(self, path: str) -> None:
        data = self.documents.data(path)
        self._texts.pop(path, None)
        if path in self.documents.by_path:
            self._texts[path] = data
        if self._reading:
            self._edited_while_reading[path] = None
        if self.analysis is None or not self.analysis.edit(path, data):
            return
        is_typing = self._reading is not None or self._read_at is not None
        if self.analysis.freshness is Freshness.OUTDATED:
            self._read_again(after=_TYPING_PAUSE if is_typing else 0.0)
        elif self.analysis.freshness is Freshness.PATCHED_FAR or is_typing or path not in self.documents.by_path:
            self._read_again(after=_CONFIRMING_PAUSE)

    def _read_again(self, after: float) -> None:
        self._read_at = time.monotonic() + after
        if self._reading:
            self._reading.is_abandoned = True

    def _start_reading(self) -> None:
        self._read_at = None
        if self.analysis:
            self._garbage.collect_if_pressing()  # abandoned readings leave some too
        report = self._progress.report
        report("reading files", 0, 0)
        self._reading = BackgroundReading(self._make_request, self._texts, self.analysis, report, self._wake)

    def _end_reading(self, reading: BackgroundReading) -> None:
        self._reading = None
        edited = self._edited_while_reading
        self._edited_while_reading = {}
        if reading.is_abandoned:
            return
        if reading.error:
            self.failure = self.complain(reading.error)
            self._publisher.withdraw_all()
        elif reading.analysis:
            self.failure = self._last_complaint = ""
            if self.analysis:
                reading.analysis.backlog.continue_from(self.analysis.backlog)
            self.analysis = reading.analysis
            positions = partial(self.positions, self.analysis.files)
            self._checking = CheckingRound(
                self.analysis, self._publisher, positions, self._progress.report, self.complain
            )
            self._is_saved = True
            self._edited = edited | self._edited

    # The work between messages

    def work(self) -> float | None:
        """Do one small step. Returns the seconds until the next is due, or None if only a message can bring one."""
        self.catch_up()
        open_paths = list(reversed(self._texts))
        checking = self._checking if self.is_current and not self.failure else None
        if checking and checking.serve_open_files(open_paths):
            return 0.0
        if self._reading:
            self._publish_kept(self._reading)
            return None
        if checking:
            self._garbage.collect_if_pressing()
        elif self._read_at is None and not self.failure:  # a bug of ours has stopped an edit half way
            self._read_again(after=0.0)
        if self._read_at is not None:
            seconds_left = self._read_at - time.monotonic()
            if seconds_left > 0:
                return seconds_left
            self._start_reading()
            return None
        if checking and checking.serve_other_files(open_paths):
            return 0.0
        if checking and self.analysis and self._is_saved:
            self._confirm_or_keep(self.analysis)
            return 0.0
        self._progress.end()
        self._garbage.collect_at_leisure()
        return None

    def _confirm_or_keep(self, analysis: Analysis) -> None:
        self._is_saved = False
        if analysis.freshness is Freshness.EXACT:
            analysis.keep_findings()
        else:
            self._read_again(after=_CONFIRMING_PAUSE)

    def _publish_kept(self, reading: BackgroundReading) -> None:
        """Show what the cache holds, for as long as every file is as it was when that was found."""
        if reading.kept is None or self._changed_on_disk:
            return
        files, findings = reading.kept
        is_edited = any(not files.has_text(path, self.documents.data(path)) for path in self._edited_while_reading)
        if not is_edited:
            is_covered = {*files.tree.paths, *(finding.file for finding in findings)}.__contains__
            self._publisher.publish(findings, self.positions(files), is_covered)
