"""Reads the sources for a question about a name, and finds the registrations that the name means."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from indexer.lock.index import Index
from indexer.lock.records import Record, Registration
from indexer.pipeline.configs import open_uses
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.reading import framework_records, lock_records, read_zoo
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import is_current, run, take_snapshot
from indexer.plumbing.dataclass import dataclass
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
    """A tree as it is now, read for one command."""

    request: Request
    zoo: Zoo
    uses: Uses

    @cached_property
    def added_records(self) -> list[Record]:
        """The records that frameworks add to those of the zoo."""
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
        """The lockfile that the tree would have."""
        return Index.of_records(lock_records(self.request, self.zoo, self.added_records), self.request.lock)

    def entry(self, text: str) -> Entry:
        """Return the registration that a name means, as it does to `describe`; or else an installed package's."""
        try:
            subject = find(self.index, text)
        except AmbiguousError:
            raise
        except ZooIndexError:
            if installed := self._installed_entry(text):
                return installed
            raise
        if option := self.option(text):
            problem = f"{option.id} is the config {relative(self.file_of(option))}, and no code registers it"
            raise ZooIndexError(f"{problem}; `zoo-index usages` lists the configs that choose it")
        for entry in self.zoo.entries:
            # A class that is asked for by its own name means the first of its registrations.
            has_the_name = not isinstance(subject, Registration) or entry.key == _key_of(subject)
            if has_the_name and entry.target == subject.target:
                return entry
        if getattr(subject, "upstream", None):
            raise ZooIndexError(f"{text} is registered outside the tree")
        raise ZooIndexError(f"{text} is not registered")

    def _installed_entry(self, text: str) -> Entry | None:
        """Return an installed package's registration of `NAME`, `KIND:NAME` or `SCOPE.NAME`."""
        kind, _, name = text.rpartition(":")
        for entry in self.zoo.reading.entries:
            if not entry.owner.is_dependency or kind not in ("", entry.kind):
                continue
            if name in (entry.name, f"{self.zoo.scope_of(entry.registry)}.{entry.name}"):
                return entry
        return None

    def candidates(self, text: str) -> list[Entry]:
        """Return every registration that a name may mean, which is none if it is not registered."""
        try:
            meant = self.entry(text)
        except AmbiguousError as error:
            keys = set(map(_key_of, error.registrations))
            return [entry for entry in self.zoo.entries if entry.key in keys]
        except ZooIndexError:
            return []
        if text == meant.target:
            return [meant]
        if not text.endswith(meant.name):
            return []  # the text is the name of a class that is registered as something else
        return [entry for entry in self.zoo.held_by(meant.registry) if entry.key == meant.key]

    def beyond_the_roots(self) -> dict[str, bytes]:
        """Return the project's files that are not read: those beside the roots, or in the repository around them."""
        library = self.zoo.machine.library
        folders = sorted(folder for folder in self._folders_around_roots() if not library.lists(folder))
        if not folders or self.request.package:
            return {}
        try:
            contents = take_snapshot(replace(self.request, roots=tuple(folders))).contents
        except (ZooIndexError, OSError):  # the answer about the roots stands without these
            return {}
        return {path: data for path, data in contents.items() if not library.lists(path)}

    def _folders_around_roots(self) -> set[str]:
        """Return the repository or the parent of each root, as far as it lies within the lockfile's folder."""
        home = os.path.dirname(self.request.lock)
        folders = set()
        for root in self.request.roots:
            folder = repository_root(root) or os.path.dirname(root)
            if is_within(folder, home):
                folders.add(folder)
            elif is_within(home, folder):
                folders.add(home)
        return folders


def _key_of(registration: Registration) -> tuple[str, str, str]:
    return registration.registry, registration.kind, registration.name


@contextlib.contextmanager
def read_sources(request: Request, progress: Progress | None = None) -> Iterator[Sources]:
    """Yield the sources of a request. Further files can be parsed for as long as the block lasts."""
    tree = take_snapshot(request)
    with read_zoo(request, tree, Cache(), progress) as zoo:
        yield Sources(request, zoo, open_uses(request, zoo, Inputs(tree)))


def staleness(lock: str | None, python: str | None = None) -> str:
    """Return what to say of a lockfile that building would change. Nothing if it would not, or if there is none."""
    with contextlib.suppress(ZooIndexError):  # what stops a build is for `build` to say
        request = make_request(lock=lock, for_lockfile=True)
        # `--python` counts only if the lockfile was built with dependencies. Else it would always seem stale.
        if request.environment and python:
            request = make_request(lock=lock, python=python, for_lockfile=True)
        if os.path.isfile(request.lock) and not is_current(request, run(request, wants_lock=True)):
            return f"{relative(request.lock)} is stale; run `zoo-index build`"
    return ""
