"""Decides which registrations are loaded, which are taken back, and which of two with one name is in force."""

import bisect
from collections import defaultdict
from itertools import combinations

from indexer.graph.clashes import Clashes
from indexer.graph.loading import Loading
from indexer.registries.ledger import Entry, Removal, Simulation, Turn
from indexer.workspace.roles import package_of

MAX_SITES = 50
"""How many registrations of one name are compared. The pairs grow with the square of it."""
_MAX_LOADERS = 5
"""How many programs `loaded_by` names. It is a hint, and a line of the lockfile should stay short."""


class LoadOrder:
    """Fills in the fields of the ledger's entries that depend on the import graph."""

    def __init__(self, machine: Simulation, loading: Loading, clashes: Clashes) -> None:
        self._ledger = machine.ledger
        self._library = machine.library
        self._loading = loading
        self._clashes = clashes

    def settle(self) -> list[Entry]:
        """Return the entries that are not unregistered again, in order, with `loaded` and `shadowed` filled in."""
        entries = sorted(self._ledger.entries, key=lambda entry: entry.at.time)
        started = {self._package(entry) for entry in entries if entry.owner in self._loading.possible}
        by_key: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            entry.turn = self._turn_of(entry)
            entry.loaded = self._is_loaded(entry, started)
            if entry.owner not in self._loading.possible and not entry.owner.is_dependency:
                entry.loaded_by = tuple(self._loading.other_loaders(entry.owner)[:_MAX_LOADERS])
            by_key[entry.key].append(entry)

        for removal in self._ledger.removals:
            self._apply_removal(removal, by_key[removal.key])
        for namesakes in by_key.values():
            for first, second in combinations(namesakes[:MAX_SITES], 2):
                self._mark_loser(first, second)
        kept = {entry for namesakes in by_key.values() for entry in namesakes}
        return [entry for entry in entries if entry in kept]

    def order_is_known(self, first: Entry, second: Entry) -> bool:
        """Tell whether the entry that we saw first also comes first in every real run."""
        if first.owner.is_dependency or first.owner in self._loading.imported_with(second.owner):
            return True
        if not (first.loaded and second.loaded):
            return False
        # The files of one step of start-up, such as a scan of a directory, come in no fixed order.
        is_same_step = first.turn.step == second.turn.step
        return not is_same_step or first.turn == second.turn

    def _turn_of(self, entry: Entry) -> Turn:
        """Return the turn of start-up that was the last to begin before an entry was made."""
        turns = self._ledger.turns
        _, turn = turns[bisect.bisect(turns, (entry.at.time,)) - 1]
        return turn

    def _package(self, entry: Entry) -> str | None:
        return package_of(self._library, entry.owner.path) if entry.owner.path else None

    def _is_loaded(self, entry: Entry, started: set[str | None]) -> bool | None:
        """Tell whether start-up makes an entry; None if that is open. `started` are the packages that register."""
        if entry.missing and entry.by_path and entry.profile.manifest:
            return False  # a model that is listed by its dotted path counts as loaded only if its class is there
        if entry.owner in self._loading.sure and not entry.guards:
            return True
        if entry.owner in self._loading.possible:
            return None
        if entry.profile.startup.scans:
            # No scan reached it. If the tree registers no directory at all, we do not know which are scanned.
            return False if self._ledger.directories else None
        package = self._package(entry)
        if package is None or package not in started:
            return None  # a script, or a package whose import registers nothing, has no start-up to be left out of
        if self._comes_with_its_registry(entry):
            return None if entry.guards else True
        return False

    def _comes_with_its_registry(self, entry: Entry) -> bool:
        """Tell whether to import the module that makes a registry surely imports the entry's.

        `import library` may leave out `library.optim`, which has a registry of its own and fills it. Whoever asks that
        registry has imported it, so that import is its start-up.
        """
        home = entry.table.owner if entry.table else None
        return home is not None and entry.owner in self._loading.imported_with(home)

    def _apply_removal(self, removal: Removal, namesakes: list[Entry]) -> None:
        """Drop the entries that a removal surely takes back, and mark those that it may."""
        for entry in namesakes:
            if entry.at.time > removal.at.time and entry.owner is removal.owner:
                entry.forced = True  # to unregister and then register is to override on purpose
                break
        for entry in [entry for entry in namesakes if entry.at.time < removal.at.time]:
            is_other_program = entry.owner is not removal.owner and removal.owner not in self._loading.sure
            if removal.guards or (entry.loaded and is_other_program):
                entry.removed_in.add(removal.owner)
                if entry.loaded and removal.owner in self._loading.possible:
                    entry.loaded = None
            else:
                namesakes.remove(entry)

    def _mark_loser(self, first: Entry, second: Entry) -> None:
        """Mark one of two entries of a name as shadowed, if it is known which of them the registry ends up with."""
        if first.repeat == "allowed" or first.loaded is False or second.loaded is False:
            return
        if not self._clashes.can_meet(first, second):
            return
        if second.forced:
            first.shadowed = True
        elif self.order_is_known(first, second) and not second.guards:
            loser = second if second.repeat in ("raises", "keeps first") else first
            loser.shadowed = True
        elif first.forced:
            second.shadowed = True
