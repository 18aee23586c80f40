"""One reading of a zoo, kept between edits.

An edit to a config changes it in place, and so does most typing inside a function. Any other edit needs another.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from indexer.checks.run import run_rules
from indexer.checks.uses import findings_of
from indexer.constructors.uses import Fault
from indexer.editor.backlog import Backlog
from indexer.editor.freshness import Freshness
from indexer.editor.kept import for_editor, keep_findings
from indexer.editor.overlay import OverlaidTree
from indexer.editor.patching import ReadAtStart, patch
from indexer.frameworks import is_python_config
from indexer.frameworks.protocol import ConfigSource, UseSource
from indexer.lock.index import Index
from indexer.pipeline.configs import open_uses
from indexer.pipeline.reading import zoo_in
from indexer.plumbing.findings import Finding
from indexer.plumbing.progress import Progress
from indexer.source.pool import Pool
from indexer.workspace.cache import Cache
from indexer.workspace.contents import NOTEBOOK
from indexer.workspace.library import Library
from indexer.zoo.assemble import Zoo


class Analysis:
    def __init__(self, files: OverlaidTree, earlier: Analysis | None = None, progress: Progress | None = None) -> None:
        """Read the zoo, and check no file's uses yet. What the `earlier` one parsed is not parsed again."""
        self.files = files
        self.freshness = Freshness.EXACT
        request = files.request
        # A worker takes long to start, so they are kept. The earlier analysis still answers, and needs a pool too.
        self._pools: list[Pool] = earlier._pools[::-1] if earlier else [Pool(request.jobs), Pool(request.jobs)]
        try:
            self.zoo = self._read_zoo(earlier, progress)
        except Exception:
            if earlier is None:
                self.close()
            raise
        self._findings_of_rules = run_rules(self.zoo).findings
        self._read_at_start = ReadAtStart(self.zoo.machine.library.notes)
        self.uses = open_uses(request, self.zoo, files.inputs)
        self.backlog = Backlog(self._faults_of, self.heirs)
        self._heirs: dict[str, set[str]] = defaultdict(set)
        self._checked_python_configs: set[str] = set()

    def _read_zoo(self, earlier: Analysis | None, progress: Progress | None) -> Zoo:
        request = self.files.request
        pool = self._pools[0]
        while pool.pending:  # which an analysis that is gone had asked for
            pool.take()
        library = Library(self.files.tree, Cache(enabled=request.cache), pool, request.environment, progress=progress)
        if earlier:
            library.inherit(earlier.zoo.machine.library)
        with zoo_in(library, request) as zoo:
            return zoo

    def close(self) -> None:
        """End the workers, which the analyses that follow from this one share."""
        for pool in self._pools:
            pool.close()

    @cached_property
    def index(self) -> Index:
        """The lockfile that the tree would have."""
        return self.uses.codebase.index()

    # Which kind of file

    def is_config(self, path: str) -> bool:
        """Tell whether a file is read only for the uses in it, so that trying another text in it is cheap."""
        return not self._is_code(path, self.files.content(path))

    def _is_code(self, path: str, data: bytes) -> bool:
        """Tell whether a file, with this text, has a part in what is registered."""
        if path.endswith(NOTEBOOK):
            return True
        if not path.endswith(".py"):
            registers = any(entry.site.path == path for entry in self.zoo.entries)
            return registers or any(finding.file == path for finding in self._findings_of_rules)
        return path in self.zoo.machine.modules or not self._is_python_config(path, data)

    def _is_python_config(self, path: str, data: bytes) -> bool:
        if is_python_config(path, data):
            return True
        # A base may have nothing in it that marks it as a config.
        return path not in self.zoo.machine.modules and bool(self.heirs(path) or path in self._listed_configs)

    @cached_property
    def _listed_configs(self) -> set[str]:
        return set(self.uses.configs)

    def sources_of(self, path: str) -> list[UseSource]:
        """Return the sources that have something to check in a file."""
        sources = self.uses.sources_of(path)
        if path.endswith(".py") and not self._is_python_config(path, self.files.content(path)):
            # For `validate`, any Python file that the user names is a config. An open file is not named in that way.
            return [source for source in sources if not isinstance(source, ConfigSource)]
        return sources

    def heirs(self, path: str) -> list[str]:
        """Return the configs that have been seen to inherit from a file: first those that the editor holds."""
        # A loader forgets a file's heirs along with the file, so they are remembered here.
        self._heirs[path].update(self.uses.heirs(path))
        return sorted(self._heirs[path], key=lambda heir: (heir not in self.files.inputs.texts, heir))

    # Edits

    def is_outdated_by(self, changed: Collection[str]) -> bool:
        """Tell whether changes on the disk are more than new texts of files, so that the zoo must be read again."""
        installed = self.zoo.machine.library.installed
        if any(self.files.is_setting(path) or path in installed for path in changed):
            return True
        are_edits = all(path in self.files.tree.contents and os.path.isfile(path) for path in changed)
        return not (are_edits or self.files.is_listed_as_before())

    def edit(self, path: str, data: bytes) -> bool:
        """Take a file's new text. Returns whether that changed the code, and so perhaps the `freshness`."""
        has_changed_code = False
        for spelling in self.files.spellings(path):
            if self.files.holds(spelling) and self.files.has_text(spelling, data):
                continue
            if not self._is_code(spelling, data):
                self._edit_config(spelling, data)
            elif self.files.would_list(spelling):
                self.freshness = max(self.freshness, self._edit_code(spelling, data))
                has_changed_code = True
        return has_changed_code

    def _edit_config(self, path: str, data: bytes) -> None:
        heirs = self.heirs(path)
        self._put_text(path, data)
        # A Python config depends only on its bases. Any other file may launch, compose or read the edited one.
        others = [origin for origin in self.backlog.faults if origin not in self._checked_python_configs]
        self.backlog.check_again([path, *heirs, *others])

    def _edit_code(self, path: str, data: bytes) -> Freshness:
        library = self.zoo.machine.library
        is_module = path.endswith(".py") and path in library.names and path not in library.tree.problems
        if self.freshness is Freshness.OUTDATED or not is_module:
            return Freshness.OUTDATED
        freshness = self.freshness
        self.freshness = Freshness.OUTDATED  # which stays if a bug of ours stops the patch half way
        patched = patch(self.zoo, path, data, self._read_at_start)
        if patched is Freshness.OUTDATED:
            return patched

        self.files.inputs.texts[path] = data
        if patched is Freshness.PATCHED_FAR:
            self.zoo.forget_records()
            vars(self).pop("index", None)
        self._findings_of_rules = run_rules(self.zoo).findings
        self.uses = open_uses(self.files.request, self.zoo, self.files.inputs)
        self.freshness = freshness
        if patched is Freshness.PATCHED_FAR:
            self.backlog.check_again(list(self.backlog.faults))
        else:
            self.backlog.check_again([path, *self.backlog.origins_pointing_into(path)])  # since its lines have moved
        return patched

    @contextmanager
    def supposing(self, path: str, data: bytes) -> Iterator[None]:
        """Give a config another text for as long as the block lasts."""
        real = self.files.content(path)
        self._put_text(path, data)
        try:
            yield
        finally:
            self._put_text(path, real)

    def _put_text(self, path: str, data: bytes) -> None:
        self.heirs(path)
        self.files.inputs.texts[path] = data
        self.uses.forget(path)

    # Findings

    def add_all_to_backlog(self) -> None:
        """Queue every file that `check` would check. Listing them takes a while, so the open files go before it."""
        if self.files.request.settings.configs:
            self.backlog.add(self.uses.paths)

    def settle(self, path: str) -> None:
        """Check whatever the findings in one file wait for."""
        self.backlog.add([path])
        while origin := self.backlog.next_for(path):
            self.backlog.check(origin)

    def _faults_of(self, path: str) -> list[Fault]:
        exists = path in self.files.inputs.texts or os.path.exists(path)
        if not (exists and self.sources_of(path)):
            return []
        if path.endswith(".py") and self.is_config(path):
            self._checked_python_configs.add(path)
        return self.uses.faults(path)

    def findings(self) -> list[Finding]:
        """Return what `check` would print, as far as the files have been checked. None of it is out of date."""
        return for_editor(self.files.request, self._all_findings())

    def keep_findings(self) -> None:
        """Put the findings in the cache for the next session, once every file has been checked."""
        library = self.zoo.machine.library
        if self.freshness is Freshness.EXACT and not self.backlog.waiting and not library.cut_short:
            keep_findings(self.files, library, self._all_findings())

    def _all_findings(self) -> list[Finding]:
        return [*self._findings_of_rules, *findings_of(self.uses.read, self.backlog.faults)]
