"""Runs a tree's programs, and reads what they did to its registries."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from indexer.graph.clashes import Clashes
from indexer.graph.load_order import LoadOrder
from indexer.graph.loading import Loading
from indexer.graph.suspects import scripts_that_may_clash
from indexer.interpreter.values import External
from indexer.registries import startup, tables
from indexer.registries.candidates import Search
from indexer.registries.declarations import apply_choices, claim_declared, note_unmatched
from indexer.registries.discovery import discover
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.phrases import hooked_bases, phrases_in, registering_phrases
from indexer.registries.registrars import Registrars
from indexer.registries.repeats import settle_repeats
from indexer.registries.targets import resolve_paths
from indexer.zoo.cerebras import manifests
from indexer.zoo.cerebras.converters import table_modules

_RECURSION_LIMIT = 12_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Following a chain of imports takes many frames of ours for each of theirs."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class Reading:
    """`choices` switch a registry off, or rename its kind."""

    def __init__(self, m: Simulation, choices: Mapping[str, str]) -> None:
        self.machine, self._choices = m, choices
        self.registrars = m.overlay = Registrars(m)
        self._tables = tables.TableReader(m)
        listings = list(manifests.read_listings(m))
        ahead = [path for listing in listings for path in manifests.files_behind(m, listing)]
        ahead += [m.library.files[module] for module, _ in table_modules(m)]
        search = Search(m.library, self.registrars, m.modelled)
        self.candidates = sorted(m.library.names) if m.library.thorough else search.candidates(ahead)
        startup.start(m, self.candidates, {it.path: partial(manifests.register_listing, m, it) for it in listings})
        declared = claim_declared(m)
        self._read_trace()
        while packages := self._dependencies_in_use() - m.followed:
            for package in sorted(packages):
                startup.start_dependency(m, package)
            self._read_trace()
        self.loading = Loading(m)
        self.clashes = Clashes(m, self.loading)
        self.load_order = LoadOrder(m, self.loading, self.clashes)
        if scripts := scripts_that_may_clash(m, self.loading):
            for path in scripts:
                startup.run_script(m, path)
            self._read_trace()
        note_unmatched(m, self.registrars.matched, declared, choices)
        self.entries: list[Entry] = []
        """Each registration that is made and not taken back, in order, those of installed packages included."""
        self._settle()
        self._phrases = registering_phrases(self.entries) | hooked_bases(self.entries)
        self._forget_bystanders()

    def may_register(self, dotted: str) -> bool:
        """Whether a dotted name is one by which a profile, or this tree, registers."""
        return dotted in self._phrases or self.registrars.may_register(dotted)

    def _forget_bystanders(self) -> None:
        """A file that cannot be read is no concern of ours if nothing imports it and it speaks of no registry."""
        m = self.machine
        imported = {event.module for event in m.trace.imports if event.at.owner.path} | self.loading.possible
        for path in [path for path in m.unreadable if path in m.modules and m.modules[path] not in imported]:
            text = m.library.content(path)
            if text and not any(map(self.may_register, phrases_in(text))):
                del m.unreadable[path]

    def _read_trace(self) -> None:
        discover(self.machine)
        self._tables.read()

    def _settle(self) -> None:
        m = self.machine
        resolve_paths(m)
        self.loading.update()
        settle_repeats(m)
        apply_choices(m, self._choices)
        self.entries = self.load_order.settle()

    def _dependencies_in_use(self) -> set[str]:
        """The installed packages whose own registries the tree registers with."""
        m = self.machine
        names = {entry.registry for entry in m.ledger.entries if not entry.owner.is_dependency}
        owners = [table.owner for (table, _), (name, _) in m.ledger.tables.items() if name in names]
        packages = {owner.name.partition(".")[0] for owner in owners if owner and owner.is_dependency}
        packages |= {name.partition(".")[0] for name in names}
        return {name for name in packages if m.is_installed(External(name)) and not m.finder.library_package(name)}

    def take_in(self) -> None:
        """Brings the entries up to date after more programs have run."""
        self._read_trace()
        self._settle()
