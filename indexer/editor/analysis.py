"""One reading of a zoo, kept between edits. An edit to a config changes it in place; one to code needs another."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from indexer.checks import baseline
from indexer.checks.run import run_rules
from indexer.checks.uses import check_uses
from indexer.configs.tree import ConfigError
from indexer.editor.buffers import laid_over, would_list
from indexer.frameworks import is_python_config
from indexer.frameworks.cerebras.params import ParamsChecker
from indexer.lock import file as lockfile
from indexer.lock.index import Index, with_upstreams
from indexer.pipeline.configs import open_uses
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.reading import read_zoo
from indexer.pipeline.request import Request
from indexer.pipeline.run import take_snapshot
from indexer.pipeline.settings import beside
from indexer.plumbing.findings import REACHED, Finding, in_reading_order, with_severities
from indexer.plumbing.paths import is_within
from indexer.workspace.cache import Cache
from indexer.workspace.tree import READ_SUFFIXES
from indexer.zoo.assemble import Zoo

_PROMPT_HEIRS = 2


class Analysis:
    def __init__(self, request: Request, texts: Mapping[str, bytes], earlier: Analysis | None = None) -> None:
        """`texts` stand for the files on disk. What `earlier` parsed is not parsed again."""
        self.request = request
        self.tree = laid_over(take_snapshot(request), texts)
        self._inputs, self._cache = Inputs(self.tree, texts), Cache(enabled=request.cache)
        with ExitStack() as stack:
            library = earlier.zoo.machine.library if earlier else None
            self.zoo: Zoo = stack.enter_context(read_zoo(request, self.tree, self._cache, earlier=library))
            self._of_rules = run_rules(self.zoo).findings
            self.index = with_upstreams(Index(lockfile.dumps([request.record(), *self.zoo.records]), request.lock))
            self.params = ParamsChecker(self.index, None)
            self.uses = open_uses(request, self.zoo, self._inputs)
            self._configs = set(self.uses.paths)
            self._workers = stack.pop_all()
        # Until a config's turn comes, what was last found in it is the best that we know.
        self._of_configs: dict[str, list[Finding]] = earlier._of_configs.copy() if earlier else {}
        self._heirs: dict[str, set[str]] = {}
        everything = sorted(self._configs) if request.settings.configs else []
        self.unchecked = dict.fromkeys([*texts, *self._of_configs, *everything])
        """The files whose findings may be out of date, the most wanted first."""

    def close(self) -> None:
        self._workers.close()
        self._cache.trim()

    # The texts

    def content(self, path: str) -> bytes:
        """The text of a file, as every position in this analysis counts it."""
        try:
            return self._inputs.read(path) or b""
        except ConfigError:
            return b""

    def is_config(self, path: str) -> bool:
        if path.endswith(".py"):
            is_marked = is_python_config(path, self.content(path))
            return is_marked or (self._is_loaded(path) and path not in self.zoo.machine.modules)
        return path in self._configs or (path.endswith((".yaml", ".yml")) and bool(self.params.layouts))

    def is_code(self, path: str, data: bytes) -> bool:
        """Whether a file, with this text, has a part in what is registered."""
        if not path.endswith(".py"):
            sites = (entry.site.path for entry in self.zoo.entries)
            return path in sites or any(finding.file == path for finding in self._of_rules)
        is_run = path in self.zoo.machine.modules
        return would_list(self.tree, path) and (is_run or not (self._is_loaded(path) or is_python_config(path, data)))

    def _is_loaded(self, path: str) -> bool:
        return path in self._configs or bool(self.heirs(path))

    def is_setting(self, path: str) -> bool:
        """Whether a file says how the zoo is to be read. Those count only as they are saved."""
        request = self.request
        return os.path.basename(path) == "pyproject.toml" or path in (*request.profiles, *request.upstreams)

    def is_listed_wrongly(self, path: str) -> bool:
        """Whether a source file has come or gone since the tree was listed."""
        is_inside = path.endswith(READ_SUFFIXES) and any(is_within(path, root) for root in self.tree.roots)
        return is_inside and os.path.exists(path) != (path in self.tree.contents)

    def has_text(self, path: str, data: bytes) -> bool:
        """An editor may hand over a file with other line endings, and without its byte order mark."""
        return data.removeprefix(BOM_UTF8).splitlines() == self.content(path).removeprefix(BOM_UTF8).splitlines()

    def edit(self, path: str, data: bytes) -> bool:
        """Takes a file's new text, unless that needs another analysis. Tells whether it did."""
        if self.has_text(path, data):
            self.unchecked = {path: None, **self.unchecked}
        elif self.is_code(path, data):
            return False
        else:
            heirs = self.heirs(path)
            self._replace(path, data)
            for heir in heirs:
                self._keep(heir, [it for it in self._of_configs.get(heir, ()) if it.file != path])
            self.unchecked = dict.fromkeys([path, *heirs]) | self.unchecked
        return True

    @contextmanager
    def supposing(self, path: str, data: bytes) -> Iterator[None]:
        """For as long as the block lasts, a config has another text."""
        real = self.content(path)
        self._replace(path, data)
        try:
            yield
        finally:
            self._replace(path, real)

    def _replace(self, path: str, data: bytes) -> None:
        self.heirs(path)
        self._inputs.texts[path] = data
        self.uses.forget(path)

    def heirs(self, path: str) -> list[str]:
        """The configs that have been seen to inherit from a file: first those that the editor holds."""
        known = self._heirs.setdefault(path, set())
        known.update(self.uses.heirs(path))
        return sorted(known, key=lambda heir: (heir not in self._inputs.texts, heir not in self._configs, heir))

    # The findings

    def awaits_check(self, path: str) -> bool:
        """Whether it is too early to say what is wrong in a file. A base is checked through its heirs."""
        return path in self.unchecked or any(heir in self.unchecked for heir in self.heirs(path)[:_PROMPT_HEIRS])

    def check_next(self) -> None:
        """Checks the first of `unchecked`."""
        del self.unchecked[path := next(iter(self.unchecked))]
        found = []
        if (self.is_config(path) or path in self._configs) and (path in self._inputs.texts or os.path.exists(path)):
            found = list(check_uses(self.uses, [path]).findings)
        self._keep(path, found)

    def _keep(self, path: str, findings: list[Finding]) -> None:
        self._of_configs.pop(path, None)
        if findings:
            # One mistake in a base is one finding, whichever config it was reached through.
            self._of_configs[path] = [
                replace(it, related=tuple(place for place in it.related if place.label != REACHED)) for it in findings
            ]

    def findings(self) -> list[Finding]:
        """What `check` and `validate` would print."""
        found = in_reading_order([*self._of_rules, *(it for some in self._of_configs.values() for it in some)])
        settings = self.request.settings
        found = with_severities(found, settings.severity)
        if settings.baseline and os.path.exists(accepted := beside(self.request.settings_file, settings.baseline)):
            found = baseline.subtract(accepted, found)
        return [finding for finding in found if finding.severity != "note"]
