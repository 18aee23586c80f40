"""One reading of a zoo, kept between edits. An edit to a config changes it in place; one to code needs another."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from indexer.checks.run import run_rules
from indexer.checks.uses import findings_of
from indexer.constructors.uses import Fault
from indexer.editor.backlog import Backlog
from indexer.editor.kept import for_editor
from indexer.editor.overlay import Overlay
from indexer.frameworks import is_python_config
from indexer.frameworks.protocol import ConfigSource, UseSource
from indexer.lock.index import Index
from indexer.pipeline.configs import open_uses
from indexer.pipeline.reading import read_zoo
from indexer.plumbing.findings import Finding
from indexer.plumbing.progress import Progress
from indexer.workspace.cache import Cache
from indexer.workspace.contents import NOTEBOOK
from indexer.workspace.library import Library
from indexer.zoo.assemble import Zoo


class Analysis:
    def __init__(self, files: Overlay, earlier: Library | None = None, progress: Progress | None = None) -> None:
        """Read the zoo, and check no file's uses yet. What the `earlier` library parsed is not parsed again."""
        self.files = files
        request = files.request
        self._cache = Cache(enabled=request.cache)
        with ExitStack() as stack:
            self.zoo: Zoo = stack.enter_context(read_zoo(request, files.tree, self._cache, progress, earlier))
            self._findings_of_rules = run_rules(self.zoo).findings
            self.uses = open_uses(request, self.zoo, files.inputs)
            self._cleanup = stack.pop_all()
        self.backlog = Backlog(self._faults_of, self.heirs)
        self._heirs: dict[str, set[str]] = defaultdict(set)

    def continue_from(self, earlier: Analysis) -> None:
        """Take over what helps to check the right files first, and close the earlier analysis."""
        self.backlog.continue_from(earlier.backlog)
        earlier.close()

    def close(self) -> None:
        self._cleanup.close()
        self._cache.trim()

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
        """Take a file's new text. Returns False if the zoo must be read again for it."""
        is_taken = [self._edit(spelling, data) for spelling in self.files.spellings(path)]
        return all(is_taken)

    def _edit(self, path: str, data: bytes) -> bool:
        if self.files.holds(path) and self.files.has_text(path, data):
            return True
        if self._is_code(path, data):
            return not self.files.would_list(path)
        heirs = self.heirs(path)
        self._put_text(path, data)
        self.backlog.check_again([path, *heirs])
        return True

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
        return self.uses.faults(path) if exists and self.sources_of(path) else []

    def findings(self) -> list[Finding]:
        """Return what `check` would print, as far as the files have been checked. None of it is out of date."""
        of_uses = findings_of(self.uses.read, self.backlog.faults)
        return for_editor(self.files.request, [*self._findings_of_rules, *of_uses])
