"""Lists under guards. An item that is added under a guard becomes a `Gap`, until that guard turns out to hold."""

from indexer.interpreter.guards import UNORDERED, Guard, Guards
from indexer.interpreter.known import is_there, is_unclear, why_unknown
from indexer.interpreter.state import State
from indexer.interpreter.values import MAX_SIZE, TOO_LARGE, Gap, List, Value


def _after(guards: Guards, start: Guards) -> Guards:
    """Return the guards without `start`, if they begin with it. They mostly do, which saves comparing each with all."""
    if guards[: len(start)] == start:
        return guards[len(start) :]
    return guards


def _doubts_since(guards: Guards, start: Guards) -> Guards:
    """Return the guards, new since `start`, that put an item or its position in doubt."""
    later = _after(guards, start)
    return tuple(guard for guard in later if (guard is UNORDERED or not guard.is_certain) and guard not in start)


class GuardedLists(State):
    """The layer that tells which guards bear on a change to a collection, and adds items to lists under them.

    Only guards that are newer than the collection count. Here the item is certain, for the list has the same guard:

        if outside.has_gpu():
            devices = []
            devices.append("cuda")
    """

    def __init__(self) -> None:
        super().__init__()
        self._lists_by_guard: dict[Guard, set[List]] = {}
        """The lists that have items under each guard."""

    def guards_since(self, born: Guards) -> Guards:
        """Return the open guards that were not yet there when something was made."""
        if not self.guards or self.guards is born:
            return ()
        return tuple([guard for guard in _after(self.guards, born) if not guard.is_certain and guard not in born])

    def is_in_step(self, start: Guards) -> bool:
        """Return whether the present item of a loop that began under `start` is certain, and in its place."""
        return self.guards is start or not _doubts_since(self.guards, start)

    def as_item(self, item: Value, start: Guards) -> Value:
        """Return an item as it is collected now, by code that began under the guards `start`."""
        if self.guards is start:
            return item
        return self.uncertain(item, _doubts_since(self.guards, start))

    def uncertain(self, item: Value, guards: Guards) -> Value:
        """Return what stands in a collection for an item that is there only under these guards."""
        if not guards:
            return item
        if isinstance(item, Gap):
            # A gap with no guards stands for any number of items, which allows for none already.
            combined = (*guards, *item.guards) if item.guards else ()
            return Gap(item.reason, item=item.item, guards=combined)
        if any(guard.repeats for guard in guards):
            reason = why_unknown(item) if is_unclear(item) else "the items are only known at run time"
            return Gap(reason, item=item)
        return Gap("whether it is there is only decided at run time", item=item, guards=guards)

    def new_list(self, items: list[Value]) -> List:
        """Return a list that is made here and now."""
        return List(items, self.importers_guards + self.guards)

    def guards_on(self, target: List) -> Guards:
        """Return the guards that put a change to this list in doubt, if it is made now."""
        guards = self.importers_guards + self.guards
        return _doubts_since(guards, target.born) if guards else ()

    def insert(self, target: List, position: int, items: list[Value]) -> None:
        """Put items into a list, under the present guards."""
        guards = self.guards_on(target)
        if guards:
            items = [self.uncertain(item, guards) for item in items]
            for guard in guards:
                self._lists_by_guard.setdefault(guard, set()).add(target)
        target.items[position:position] = items
        if len(target.items) > MAX_SIZE:
            target.items[:] = [Gap(TOO_LARGE)]

    def confirm(self, guard: Guard) -> None:
        """Note that a guard turns out to hold, so that the items that lists were given under it are there."""
        guard.is_certain = True
        if not self._lists_by_guard:
            return  # which saves hashing the guard
        for target in self._lists_by_guard.pop(guard, ()):
            self.steps += len(target.items) // 50
            for position, item in enumerate(target.items):
                if isinstance(item, Gap) and is_there(item) and UNORDERED not in item.guards:
                    target.items[position] = item.item
