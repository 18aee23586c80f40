"""Reads the sources for a question about a name, and finds the registrations that the name means."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from indexer.lock.index import Index
from indexer.lock.records import Record, Registration
from indexer.pipeline.configs import open_uses
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.reading import framework_records, lock_text, read_zoo
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import is_current, run, take_snapshot
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, is_within, relative, repository_root
from indexer.query.names import AmbiguousError, find
from indexer.registries.ledger import Entry
from indexer.uses.gathering import Uses
from indexer.workspace.cache import Cache
from indexer.workspace.library import Progress
from indexer.zoo.assemble import Zoo


@dataclass(frozen=True)
class Sources:
    request: Request
    zoo: Zoo
    uses: Uses

    @cached_property
    def added_records(self) -> list[Record]:
        return framework_records(self.zoo)

    @cached_property
    def options(self) -> list[Registration]:
        """The names that a file gives by being there, as the options of a config group do. No code registers them."""
        return [record for record in self.added_records if isinstance(record, Registration)]

    def option(self, text: str) -> Registration | None:
        """Return the one of the `options` that a name means, as it does to `describe`."""
        try:
            subject = find(self.index, text) if self.options else None
        except ZooIndexError:
            return None
        if not isinstance(subject, Registration):
            return None
        return subject if subject.registry in {option.registry for option in self.options} else None

    def file_of(self, option: Registration) -> str:
        return absolute(option.file or "", self.zoo.base)

    @cached_property
    def index(self) -> Index:
        return Index(lock_text(self.request, self.zoo, self.added_records), self.request.lock)

    def entry(self, text: str) -> Entry:
        """The registration that a name means, as it does to `describe`; or else an installed package's."""
        try:
            subject = find(self.index, text)
        except AmbiguousError:
            raise
        except ZooIndexError:
            if outside := self._installed(text):
                return outside[0]
            raise
        entries = [it for it in self.zoo.entries if it.target == subject.target]
        if isinstance(subject, Registration):
            entries = [it for it in entries if it.key == (subject.registry, subject.kind, subject.name)]
        if option := self.option(text):
            problem = f"{option.id} is the config {relative(self.file_of(option))}, and no code registers it"
            raise ZooIndexError(f"{problem}; `zoo-index usages` lists the configs that choose it")
        if not entries:
            cause = "is registered outside the tree" if getattr(subject, "upstream", None) else "is not registered"
            raise ZooIndexError(f"{text} {cause}")
        return entries[0]

    def _installed(self, text: str) -> list[Entry]:
        kind, _, name = text.rpartition(":")
        outside = (it for it in self.zoo.reading.entries if it.owner.is_dependency and kind in ("", it.kind))
        return [it for it in outside if name in (it.name, f"{self.zoo.scope_of(it.registry)}.{it.name}")]

    def candidates(self, text: str) -> list[Entry]:
        """Every registration that a name may mean, which is none if it is not registered."""
        try:
            entry = self.entry(text)
        except AmbiguousError as error:
            keys = {(it.registry, it.kind, it.name) for it in error.registrations}
            return [it for it in self.zoo.entries if it.key in keys]
        except ZooIndexError:
            return []
        if text.endswith(entry.name) and text != entry.target:
            return [it for it in self.zoo.held_by(entry.registry) if it.key == entry.key]
        return [entry] if text == entry.target else []

    def beyond_the_roots(self) -> dict[str, bytes]:
        """The project's files that are not read: those beside the roots, or in the repository around them."""
        request, home = self.request, os.path.dirname(self.request.lock)
        around = {repository_root(root) or os.path.dirname(root) for root in request.roots}
        around = {it if is_within(it, home) else home for it in around if is_within(it, home) or is_within(home, it)}
        around = {it for it in around if not self.zoo.machine.library.lists(it)}
        if not around or request.package:
            return {}
        try:
            contents = take_snapshot(replace(request, roots=tuple(sorted(around)))).contents
        except (ZooIndexError, OSError):
            return {}
        return {path: data for path, data in contents.items() if not self.zoo.machine.library.lists(path)}


@contextlib.contextmanager
def read_sources(request: Request, progress: Progress | None = None) -> Iterator[Sources]:
    tree, cache = take_snapshot(request), Cache()
    with read_zoo(request, tree, cache, progress) as zoo:
        yield Sources(request, zoo, open_uses(request, zoo, Inputs(tree)))
        cache.trim()


def staleness(lock: str | None, python: str | None = None) -> str:
    """What to say of a lockfile that building would change, and nothing if it would not, or if there is none."""
    with contextlib.suppress(ZooIndexError):  # what stops a build is for `build` to say
        request = make_request(lock=lock, for_lockfile=True)
        if request.environment and python:
            request = make_request(lock=lock, python=python, for_lockfile=True)
        if os.path.isfile(request.lock) and not is_current(request, run(request, wants_lock=True)):
            return f"{relative(request.lock)} is stale; run `zoo-index build`"
    return ""
