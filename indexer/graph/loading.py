"""Decides, from the imports that were followed, what is loaded and which of two registrations is in force."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, combinations

from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Guard
from indexer.registries.ledger import Entry, Event


class Loading:
    def __init__(self, m: Machine) -> None:
        self._m = m
        self._closures: dict[str, set[str]] = {}
        self.sure = self.reach([""], sure=True)
        self.possible = self.reach([""])
        while hidden := self._hidden_imports() - self.possible:
            self.possible |= self.reach(hidden)
        self._guards = self._module_guards()
        self._started = {self._package(entry.owner) for entry in m.ledger.entries if entry.owner in self.possible}

    def reach(self, modules: Iterable[str], *, sure: bool = False, besides: Sequence[set[str]] = ()) -> set[str]:
        found = set(pending := list(modules))
        while pending:
            for edge in self._m.edges.get(pending.pop(), ()):
                is_new = edge.module not in found and not any(edge.module in known for known in besides)
                if is_new and not (sure and edge.guards):
                    found.add(edge.module)
                    pending.append(edge.module)
        return found

    def imported_by(self, module: str) -> dict[str, set[str]]:
        """The modules that importing this one surely runs: what each package above it adds, and then what it adds."""
        layers: dict[str, set[str]] = {}
        for name in accumulate(module.split("."), "{}.{}".format):
            if name not in self._closures:
                is_in = any(name in layer for layer in layers.values())
                self._closures[name] = set() if is_in else self.reach([name], sure=True, besides=[*layers.values()])
            layers[name] = self._closures[name]
        return layers

    def _hidden_imports(self) -> set[str]:
        prefixes = tuple(prefix for owner, prefix in self._m.vague_imports if owner in self.possible)
        if any(directory.path is None for directory in self._m.ledger.directories):
            prefixes += ("",)
        # What an unreadable file imports is not known either.
        if any(self._m.library.names.get(path) in self.possible for path in self._m.unreadable):
            prefixes += ("",)
        return {name for name in self._m.modules if name.startswith(prefixes)}

    def _package(self, module: str) -> str | None:
        return next((name for name in self._m.library.packages.values() if f"{module}.".startswith(f"{name}.")), None)

    def _module_guards(self) -> dict[str, frozenset[Guard]]:
        """The conditions that hold on every way by which a module is imported."""
        edges = self._m.edges
        imported = {edge.module for name in self._m.modules for edge in edges.get(name, ()) if edge.module != name}
        known = dict.fromkeys(["", *(name for name in self._m.modules if name not in imported)], frozenset[Guard]())
        pending = list(known)
        while pending:
            importer = pending.pop()
            for edge in edges.get(importer, ()):
                if edge.module in self.possible and importer not in self.possible:
                    continue
                offered = known[importer].union(edge.guards)
                if edge.module not in known or not known[edge.module] <= offered:
                    known[edge.module] = offered & known.get(edge.module, offered)
                    pending.append(edge.module)
        return known

    def guards(self, event: Event) -> frozenset[Guard]:
        return self._guards.get(event.owner, frozenset()).union(event.guards)

    def is_loaded(self, entry: Entry) -> bool | None:
        if entry.missing and entry.by_path:
            return False
        if entry.owner in self.possible:
            return True if entry.owner in self.sure and not entry.guards else None
        if entry.profile.startup.scans:
            return False if self._m.ledger.directories else None
        # A script, or a package whose import registers nothing, has no start-up to be left out of.
        package = self._package(entry.owner)
        return False if package is not None and package in self._started else None

    def can_meet(self, one: Entry, other: Entry) -> bool:
        """Whether one run of a program can make both."""
        if self._stands_in_for(one, other) or self._stands_in_for(other, one):
            return False
        theirs = self.guards(other)
        return not any(mine.excludes(guard) for mine in self.guards(one) for guard in theirs)

    def _stands_in_for(self, fallback: Entry, real: Entry) -> bool:
        """Whether one is made in the branch opposite to an import of the other, as a stub for a missing package is."""
        if not fallback.guards or real.owner == fallback.owner:
            return False
        edges = self._m.edges.get(fallback.owner, ())
        opposite = (it for it in edges if any(mine.excludes(guard) for mine in fallback.guards for guard in it.guards))
        return real.owner in self.reach(edge.module for edge in opposite)

    def order_is_known(self, first: Entry, second: Entry) -> bool:
        if first.owner == second.owner or any(first.owner in it for it in self.imported_by(second.owner).values()):
            return True
        return bool(first.loaded and second.loaded) and (first.turn[0] != second.turn[0] or first.turn == second.turn)


def settle(m: Machine, loading: Loading) -> list[Entry]:
    """The entries that are not unregistered again, with `loaded` and `shadowed` filled in."""
    groups: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    positions = {entry: position for position, entry in enumerate(m.ledger.entries)}
    for entry in m.ledger.entries:
        entry.loaded = loading.is_loaded(entry)
        groups[entry.key].append(entry)
    for removal in m.ledger.removals:
        again = (it for it in groups[removal.key] if positions[it] >= removal.position and it.owner == removal.owner)
        if replacement := next(again, None):  # to unregister and then register is to override on purpose
            replacement.forced = True
        for entry in [it for it in groups[removal.key] if positions[it] < removal.position]:
            if removal.guards or (entry.loaded and removal.owner not in loading.sure):
                entry.removed_in.add(removal.owner)
                entry.loaded = entry.loaded and (None if removal.owner in loading.possible else True)
            else:
                groups[removal.key].remove(entry)
    for group in groups.values():
        for first, second in combinations(group[:50], 2):
            _shadow(first, second, loading)
    return sorted((entry for group in groups.values() for entry in group), key=positions.__getitem__)


def _shadow(first: Entry, second: Entry, loading: Loading) -> None:
    if first.repeat == "allowed" or False in (first.loaded, second.loaded) or not loading.can_meet(first, second):
        return
    if second.forced or (loading.order_is_known(first, second) and not second.guards):
        loser = second if second.repeat == "raises" and not second.forced else first
        loser.shadowed = True
    elif first.forced:
        second.shadowed = True
