"""The zoo of a tree: its registrations, and the records that describe them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from indexer.graph.loading import Loading
from indexer.interpreter.trace import Site
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import ClassRecord, Record
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.profiles.schema import Profile
from indexer.workspace.library import Library
from indexer.zoo.reading import Reading
from indexer.zoo.records import RecordMaker, declared_scope


class Zoo:
    """What the checks, and the commands that read source, know of a tree."""

    def __init__(self, reading: Reading, includes: Sequence[str]) -> None:
        self.reading = reading
        self._record_maker = RecordMaker(reading, includes)
        self.entries = self._record_maker.registrations
        """Each registration that the tree makes, in order, with its record."""
        self.layouts = self._record_maker.layouts
        """The shapes of its params files, if it is a zoo that has such files."""
        self.params_files = self._record_maker.params_files
        self.unfound = self._record_maker.unfound
        """What to say of each name that was to be included and is not there."""

    @property
    def machine(self) -> Simulation:
        return self.reading.machine

    @property
    def loading(self) -> Loading:
        return self.reading.loading

    @property
    def base(self) -> str:
        """The directory that the lockfile's paths start from."""
        return self.machine.library.tree.home

    @cached_property
    def records(self) -> list[Record]:
        """The records of its lockfile. Describing every class is slow, so that waits until someone asks."""
        return self._record_maker.all_records()

    @cached_property
    def classes(self) -> Hierarchy:
        return Hierarchy({record.target: record for record in self.records if isinstance(record, ClassRecord)})

    def forget_records(self) -> None:
        """Have the records made again when they are next asked for, since a function has been replaced."""
        for name in ("records", "classes"):
            vars(self).pop(name, None)

    def location(self, site: Site, label: str = "") -> Location:
        """Return the line and column of a site. Those in Python files are only numbered, and are looked up here."""
        if site.line:
            return Location(site.path, site.line, site.column, label)
        line, column, _ = self.machine.library.span(site.path, site.number)
        return Location(site.path, line, column, label)

    def scope_of(self, registry: str) -> str:
        """Return the prefix that picks a registry among those of its kind: its own scope, or else its package."""
        known = self.machine.ledger.registries.get(registry)
        scope = declared_scope(known) if known else ""
        return scope or registry.partition(".")[0]

    def held_by(self, registry: str) -> list[Entry]:
        """Return a registry's registrations, from the tree and from the installed packages that have been started."""
        return [entry for entry in self.reading.entries if entry.registry == registry]

    def is_open(self, registry: str) -> bool:
        """Tell whether a registry may hold names that we do not know of."""
        known = self.machine.ledger.registries.get(registry)
        if known is None or known.is_open:
            return True
        return known.is_outside and not self.machine.upstreams.registry(registry)

    def unread_packages(self) -> tuple[str, ...]:
        """Return the outside packages whose own names could not be compared with the tree's."""
        packages = set()
        for registry in {entry.registry for entry in self.entries}:
            if self.machine.ledger.registries[registry].is_outside and self.is_open(registry):
                packages.add(registry.partition(".")[0])
        return tuple(sorted(packages - self.machine.library.namespaces))

    def start_dependency(self, package: str, *modules: str) -> None:
        """Read the registrations that an installed package makes as it starts, and those of more of its modules."""
        if self.reading.installed.start(package, modules):
            self.reading.take_in()


def assemble(
    library: Library, profiles: list[Profile], upstreams: Upstreams, includes: Sequence[str], choices: Mapping[str, str]
) -> Zoo:
    """Return the zoo of a library.

    `includes` name definitions to be described although nothing registers them. `choices` switch a registry off, or
    rename its kind.
    """
    return Zoo(Reading(Simulation(library, profiles, upstreams), choices), includes)
