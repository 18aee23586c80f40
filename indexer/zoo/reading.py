"""Runs a tree's programs, and reads what they did to its registries."""

from collections.abc import Mapping
from functools import partial

from indexer.graph.clashes import Clashes
from indexer.graph.load_order import LoadOrder
from indexer.graph.loading import Loading
from indexer.graph.suspects import scripts_that_may_clash
from indexer.installed.service import InstalledLibraries
from indexer.registries import startup, tables
from indexer.registries.candidates import CandidateSearch
from indexer.registries.declarations import apply_choices, claim_declared, note_unmatched
from indexer.registries.discovery import discover
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.phrases import hooked_bases, phrases_in, registering_phrases
from indexer.registries.registrars import Registrars
from indexer.registries.repeats import settle_repeats
from indexer.registries.targets import resolve_paths
from indexer.zoo.cerebras import manifests
from indexer.zoo.cerebras.converters import table_modules


class Reading:
    """One reading of a tree: the interpreter after its programs have run, and what follows from their trace.

    The constructor runs them: the tree's own start-up, that of the installed packages that it registers with, and the
    scripts in which two registrations may clash. Whoever runs more calls `take_in` afterwards.
    """

    def __init__(self, machine: Simulation, choices: Mapping[str, str]) -> None:
        """`choices` switch a registry off, or rename its kind."""
        self.machine = machine
        self._choices = choices
        self.registrars = machine.overlay = Registrars(machine)
        self._tables = tables.TableReader(machine)
        self.installed = InstalledLibraries(machine)

        self._start_tree()
        declared = claim_declared(machine)
        for package in sorted(self.installed.registered_with()):
            self.installed.start(package)
        self._read_trace()

        self.loading = Loading(machine)
        self.clashes = Clashes(machine, self.loading)
        self.load_order = LoadOrder(machine, self.loading, self.clashes)
        self._run_scripts_that_may_clash()
        note_unmatched(machine, self.registrars.matched, declared, choices)

        self.entries = self._settled_entries()
        """Each registration that is made and not taken back, in order, those of installed packages included."""
        self._phrases = registering_phrases(self.entries) | hooked_bases(self.entries)
        self._forget_irrelevant_unreadable_files()

    def may_register(self, dotted: str) -> bool:
        """Tell whether a dotted name is one by which a profile, or this tree, registers."""
        return dotted in self._phrases or self.registrars.may_register(dotted)

    def take_in(self) -> None:
        """Bring the entries up to date after more programs have run."""
        self._read_trace()
        self.entries = self._settled_entries()

    # Running programs

    def _start_tree(self) -> None:
        """Import the files that may register, and enter the registrations that YAML files list."""
        machine, library = self.machine, self.machine.library
        listings = list(manifests.read_listings(machine))
        if library.thorough:
            candidates = sorted(library.names)
        else:
            needed_later = [path for listing in listings for path in manifests.files_behind(machine, listing)]
            needed_later += [library.files[module] for module, _ in table_modules(machine)]
            candidates = CandidateSearch(library, self.registrars, machine.modelled).candidates(needed_later)
        registering = {listing.path: partial(manifests.register_listing, machine, listing) for listing in listings}
        startup.start(machine, candidates, registering)

    def _run_scripts_that_may_clash(self) -> None:
        scripts = scripts_that_may_clash(self.machine, self.loading)
        for path in scripts:
            startup.run_script(self.machine, path)
        if scripts:
            self._read_trace()

    # Drawing conclusions

    def _read_trace(self) -> None:
        """Add to the ledger what no profile's registrar has: discovered registries, and the stores into tables."""
        discover(self.machine)
        self._tables.read()
        self.installed.drop_second_entries()

    def _settled_entries(self) -> list[Entry]:
        resolve_paths(self.machine)
        self.loading.update()
        settle_repeats(self.machine)
        apply_choices(self.machine, self._choices)
        return self.load_order.settle()

    def _forget_irrelevant_unreadable_files(self) -> None:
        """Stop counting a file as unreadable if nothing imports it and its code speaks of no registry."""
        machine = self.machine
        imported = {event.module for event in machine.trace.imports if event.at.owner.path} | self.loading.possible
        for path in list(machine.unreadable):
            if path not in machine.modules or machine.modules[path] in imported:
                continue
            text = machine.library.content(path)
            if text and not any(map(self.may_register, phrases_in(text))):
                del machine.unreadable[path]
