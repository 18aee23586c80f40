"""Checks the files of one analysis a step at a time, and has each file's findings published once they are settled."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from indexer.plumbing.progress import Progress
from indexer.server.positions import PositionConverter
from indexer.server.publishing import Publisher

if TYPE_CHECKING:
    from indexer.editor.analysis import Analysis

_CHECKS_PER_REPORT = 50


class CheckingRound:
    def __init__(
        self,
        analysis: Analysis,
        publisher: Publisher,
        make_positions: Callable[[], PositionConverter],
        progress: Progress,
        complain: Callable[[Exception], object],
    ) -> None:
        self._analysis = analysis
        self._backlog = analysis.backlog
        self._publisher = publisher
        self._make_positions = make_positions
        self._progress = progress
        self._complain = complain
        self._is_all_queued = False
        self._has_news = True
        """Whether anything has been checked since the last report."""
        self._checks = 0

    def serve_open_files(self, paths: list[str]) -> bool:
        """Check one file for the sake of these, the first one first. Returns False if all have their findings."""
        self._backlog.add(paths)
        for path in paths:
            if origin := self._backlog.next_for(path):
                self._check(origin)
                if self._backlog.next_for(path) is None:
                    self._publish(paths)
                return True
            if path in self._publisher.owed:
                self._publish(paths)
        return False

    def serve_other_files(self, open_paths: Collection[str]) -> bool:
        """Check one more file. Returns False if every file has its findings."""
        if not self._is_all_queued:
            self._is_all_queued = self._has_news = True
            self._analysis.add_all_to_backlog()
        elif self._backlog.waiting:
            self._check(next(iter(self._backlog.waiting)))
            if self._checks % _CHECKS_PER_REPORT == 0 and self._backlog.waiting:
                self._publish(open_paths)
        elif self._has_news or self._publisher.owed:
            self._publish(open_paths)
        else:
            return False
        return True

    def _check(self, path: str) -> None:
        done = len(self._backlog.faults)
        self._progress("checking files", done, done + len(self._backlog.waiting) if self._is_all_queued else 0)
        self._checks += 1
        self._has_news = True
        try:
            self._backlog.check(path)
        except Exception as error:  # the other files are still to be checked
            self._complain(error)

    def _publish(self, open_paths: Collection[str]) -> None:
        backlog = self._backlog
        is_complete = self._is_all_queued and not backlog.waiting
        findings = self._analysis.findings()
        with_findings = {finding.file for finding in findings}

        def is_settled(path: str) -> bool:
            # A closed file with no finding so far may have one that only a config further down the queue leads to.
            is_judged = path in open_paths or path in with_findings or path in backlog.faults
            return is_complete or (is_judged and backlog.next_for(path) is None)

        self._has_news = False
        self._publisher.publish(findings, self._make_positions(), is_settled)
