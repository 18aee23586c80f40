"""What a search for one registration can say of a place."""

from typing import Literal

from indexer.configs.tree import Place
from indexer.plumbing.dataclass import dataclass

How = Literal[
    "registration", "config class", "config", "code", "command", "listed", "converter", "identifier", "path", "subclass"
]
"""How a place means a registration.

It is `listed` in another registration's arguments. A `config class` repeats the name as the value of a field. An
`identifier` or a dotted `path` names the class or function itself.
"""


@dataclass(frozen=True, order=True)
class Reference:
    """A place that means the registration. Its range is that of the name alone."""

    place: Place
    how: How


@dataclass(frozen=True, order=True)
class Unfollowed:
    """A place that may mean the registration, and that a rename leaves as it is."""

    place: Place
    reason: str
    is_obstacle: bool = True
    """Leaving it may break a program. Otherwise it is only worth a look."""
    source_line: str = ""


class PlaceSurvey:
    """Collects what is learnt of the places that spell a name. The first word on a place stands."""

    def __init__(self) -> None:
        self.references: dict[Place, Reference] = {}
        self.unfollowed: dict[Place, Unfollowed] = {}
        self._dismissed: set[Place] = set()

    def is_settled(self, place: Place) -> bool:
        return place in self.references or place in self.unfollowed or place in self._dismissed

    def accept(self, place: Place, how: How) -> None:
        """Note that a place means the registration."""
        if not self.is_settled(place):
            self.references[place] = Reference(place, how)

    def dismiss(self, place: Place) -> None:
        """Note that a place means something else."""
        self._dismissed.add(place)

    def doubt(self, place: Place, reason: str, *, is_obstacle: bool = True) -> None:
        if not self.is_settled(place):
            self.unfollowed[place] = Unfollowed(place, reason, is_obstacle)
