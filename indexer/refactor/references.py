"""The places that mean one registration, each with the exact range of the name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from indexer.configs.tree import Place
from indexer.constructors.checker import Verdict
from indexer.constructors.uses import ANY_REGISTRY, NO_REGISTRY
from indexer.explain.usages import files_spelling, subclasses, verdicts_in
from indexer.frameworks import is_python_config
from indexer.interpreter.values import Class, External, Function, Module
from indexer.refactor.python import Occurrence
from indexer.refactor.spelling import Spellings, looks_like_a_name, places_of
from indexer.registries.ledger import Entry
from indexer.uses.gathering import Uses
from indexer.zoo.assemble import Zoo

How = Literal["registration", "config", "code", "listed", "config class", "identifier", "path", "subclass"]
"""`listed` is in another registration's arguments. An `identifier` or a `path` names the class or function itself."""
_ASKING = ("config", "code", "listed")


@dataclass(frozen=True, order=True)
class Reference:
    place: Place
    how: How


@dataclass(frozen=True, order=True)
class Unfollowed:
    """A place that spells the name, and may or may not mean this registration."""

    place: Place
    reason: str


@dataclass(frozen=True)
class References:
    found: list[Reference]
    unfollowed: list[Unfollowed]
    entries: list[Entry]
    """The registrations that have their name from these places."""
    unwritten: list[Entry]
    """Those of them whose name is computed, or written outside the tree."""
    definition: Class | Function | None
    """The class or function whose own name is the registered one."""
    asked: set[str]
    """The registries that the uses ask first."""


def find_references(zoo: Zoo, uses: Uses, entry: Entry) -> References:
    """Where the name comes from a class's or a function's own, the places that name that are among them."""
    search = _Search(zoo, uses, entry)
    search.find_uses()
    search.find_definition()
    return search.result()


def find_usages(zoo: Zoo, uses: Uses, entry: Entry) -> tuple[list[Reference], list[Unfollowed]]:
    """What asks for a name or builds its class from a config, and the subclasses."""
    search = _Search(zoo, uses, entry)
    search.find_uses(by_class=True)
    found = search.result()
    heirs = subclasses(zoo, entry.value) if isinstance(entry.value, Class) else []
    asking = [it for it in found.found if it.how in _ASKING]
    return asking + [Reference(place, "subclass") for place in heirs], found.unfollowed


def unread_spellings(files: Mapping[str, bytes], name: str) -> list[Unfollowed]:
    """Where files that were not read give a name, or import it."""
    reason = "it is outside the sources that were read; give its folder as a PATH"
    places = sorted(places_of(files, name).items())
    return [Unfollowed(it, reason) for it, around in places if looks_like_a_name(it, *around) or "import " in around[0]]


class _Search:
    def __init__(self, zoo: Zoo, uses: Uses, entry: Entry) -> None:
        self._zoo, self._uses, self._entry, self._name = zoo, uses, entry, entry.name
        self._spellings = Spellings(zoo, uses, entry.name)
        self._found: dict[Place, How] = {}
        self._doubts: dict[Place, str] = {}
        self._others: set[Place] = set()
        """The places that surely mean something else."""
        self._asked: set[str] = set()
        self._unwritten: list[Entry] = []
        self._definition: Class | Function | None = None
        self._entries = self._find_registrations()
        self._keys = {it.key for it in self._entries}

    def result(self) -> References:
        settled = self._found.keys() | self._others
        for place in self._spellings.places.keys() - settled:
            if looks_like_a_name(place, *self._spellings.places[place]):
                self._doubts.setdefault(place, "no lookup is known to get this text")
        return References(
            sorted(Reference(*it) for it in self._found.items()),
            sorted(Unfollowed(*it) for it in self._doubts.items() if it[0] not in self._found),
            self._entries,
            self._unwritten,
            self._definition,
            self._asked,
        )

    # The registration's own name

    def _find_registrations(self) -> list[Entry]:
        """This one, its config's, and those that get their name from the same text."""
        zoo, entry = self._zoo, self._entry
        origins = {it: self._origins(it) for it in (*zoo.entries, entry) if it.name == entry.name}
        config = zoo.entries[entry].config if entry in zoo.entries else None
        ours = []
        for other, written in origins.items():
            is_same = other.key == entry.key and other.target == entry.target
            is_its_config = config is not None and (other.registry, other.target) == (entry.registry, config)
            if not (is_same or is_its_config or set(written) & set(origins[entry])):
                self._others.update(it.place for it in written)
                continue
            ours.append(other)
            if not written:
                self._unwritten.append(other)
            for it in written:
                self._found[it.place] = "registration"
                if it.form == "definition" and isinstance(other.value, Class | Function):
                    self._definition = other.value
            self._find_discriminators(other)
        return ours

    def _written_at(self, entry: Entry) -> list[Place]:
        """The strings with the name in the call or the listing's item that makes a registration."""
        path = entry.site.path
        if path.endswith(".py"):
            first, column, last = self._zoo.machine.library.span(path, entry.site.number)
            strings = [it.place for it in self._spellings.in_python(path) or () if it.form == "string"]
            return [it for it in strings if (first, column) <= it[1:3] and it.line <= last]
        start = entry.site.line, entry.site.column
        later = (it.site for it in self._zoo.entries if it.site.path == path and not it.implied)
        end = min((it.line for it in later if it.line > start[0]), default=float("inf"))
        places = [it for it in self._spellings.places if it.file == path and start <= it[1:3] and it.line < end]
        return [it for it in places if looks_like_a_name(it, *self._spellings.places[it])]

    def _origins(self, entry: Entry) -> list[Occurrence]:
        """Where the name is written: in the registration, in the class, as the class's own, or in a constant."""
        if entry.owner.is_dependency:
            return []
        for place in self._written_at(entry):
            is_end_of_path = self._spellings.places[place][0].endswith(".")
            if not is_end_of_path:
                return [Occurrence(place, "string")]
        value = entry.value
        if isinstance(value, Class | Function) and (home := value.scope.module.path):
            own = value.target.removeprefix(f"{value.scope.module.name}.")
            inside = [it for it in self._spellings.in_python(home) or () if it.within == own]
            definitions = [it for it in inside if it.form == "definition"]
            attributes = [it for it in inside if it.variable and isinstance(value, Class)]
            # A profile's registrar takes the class's own name. One that was discovered may take either.
            if definitions or attributes:
                return definitions if definitions and entry.profile.name else definitions + attributes
        strings = [it for it in self._spellings.in_python(entry.site.path) or () if it.form == "string"]
        constants = [it for it in strings if not it.within]
        return constants if len(constants) == 1 else []

    def _find_discriminators(self, entry: Entry) -> None:
        """A config class may repeat the name, as the value that one of its fields must have."""
        config = self._zoo.entries[entry].config if entry in self._zoo.entries else None
        field = entry.profile.links.discriminators.get(entry.kind)
        cls = self._zoo.machine.find(config) if config and field else None
        for base in (cls.order or [cls]) if isinstance(cls, Class) else ():
            if isinstance(base, Class) and (path := base.scope.module.path):
                for it in self._spellings.in_python(path) or ():
                    if it.variable == field and it.within == base.definition.name:
                        self._found.setdefault(it.place, "config class")

    # What asks for it

    def find_uses(self, *, by_class: bool = False) -> None:
        """With `by_class`, a config that gives the class itself, and so asks no registry, counts too."""
        files, words, target = dict(self._spellings.files), [self._name], self._entry.value
        if by_class and isinstance(target, Class | Function) and target.definition.name != self._name:
            words.append(target.definition.name)
            files |= files_spelling(self._zoo, self._uses, target.definition.name)
        opinions: dict[Place, set[bool | None]] = defaultdict(set)
        for verdict in verdicts_in(self._uses, files, *words):
            assert verdict.use.place
            place = self._spellings.ending(verdict.use.place)
            if verdict.answer.registry == NO_REGISTRY and verdict.answer.verdict == "found":
                if by_class and verdict.answer.target is self._entry.value:
                    self._add_use(place or verdict.use.place, files)
            elif self._name in (verdict.answer.name, verdict.use.name.rpartition(".")[2]):
                is_ours = self._is_ours(verdict)
                self._asked.update([verdict.use.registry] if is_ours else [])
                if place:
                    opinions[place].add(is_ours)
                elif is_ours:
                    self._doubts[verdict.use.place] = "it asks for the name, but does not spell it out"
        for place, said in opinions.items():
            if said == {False}:
                self._others.add(place)
            elif True in said and False not in said:
                self._add_use(place, files)
            else:
                is_shared = True in said
                self._doubts[place] = (
                    "some configs get another registration from it" if is_shared else "its registry is not known"
                )
        for other in self._zoo.entries:
            if any(
                other.registry == it.registry and it.name in other.references.get(it.kind, ()) for it in self._entries
            ):
                self._found.update({it: self._found.get(it, "listed") for it in self._listed_in(other)})

    def _listed_in(self, other: Entry) -> list[Place]:
        if other.pinned is not None and self._entry.target not in other.pinned:
            return []
        places = self._written_at(other)
        return places[1:] if other.name == self._name else places

    def _add_use(self, place: Place, files: dict[str, bytes]) -> None:
        is_code = place.file.endswith(".py") and place.file in self._zoo.machine.library.names
        is_code = is_code and not is_python_config(place.file, files[place.file])
        self._found.setdefault(place, "code" if is_code else "config")

    def _is_ours(self, verdict: Verdict) -> bool | None:
        """None if it may be."""
        answer = verdict.answer
        if answer.verdict == "open":
            return None
        registries = {registry for registry, _, _ in self._keys}
        if answer.verdict == "unknown" or answer.registry not in registries or answer.name != self._name:
            is_guess = verdict.use.registry == ANY_REGISTRY and answer.verdict == "found" and answer.target is None
            return None if is_guess else False
        rivals = [it for it in self._zoo.reading.entries if it.name == self._name and it not in self._entries]
        if verdict.use.registry != ANY_REGISTRY:
            rivals = [it for it in rivals if it.registry == answer.registry]
        if not rivals:
            return True
        if any(it.value is answer.target for it in self._entries) and answer.target is not None:
            return True
        return False if answer.target is not None else None

    # What names the class or function

    def find_definition(self) -> None:
        if self._definition is None:
            return
        settled = self._found.keys() | self._others
        for path in sorted({place.file for place in self._spellings.places.keys() - settled}):
            found = self._spellings.in_python(path)
            if found is None:
                unparsed = (place for place in self._spellings.places if place.file == path)
                self._doubts.update(dict.fromkeys(unparsed, "the file cannot be parsed"))
            for it in found or ():
                if it.form != "string":
                    self._note(it.place, it.meanings, "identifier")
        for place, dotted in self._spellings.dotted_paths():
            if place not in settled and True in self._answers(place, (dotted,)):
                self._found[place] = "path"

    def _note(self, place: Place, meanings: tuple[str, ...] | None, how: How) -> None:
        answers = {None} if meanings is None else set(self._answers(place, meanings))
        if True in answers:
            self._found.setdefault(place, how)
        elif None in answers:
            self._doubts[place] = "what it stands for is not known"
        else:
            self._others.add(place)

    def _answers(self, place: Place, meanings: tuple[str, ...]) -> Iterator[bool | None]:
        """For each meaning, whether it is the definition."""
        assert self._definition
        home = self._definition.scope.module
        for meaning in meanings:
            values = list(self._spellings.values(place.file, meaning))
            clear = next((it for it in values if isinstance(it, Class | Function)), None)
            # A decorator may have put something else under the name.
            written = f"{home.name}.{meaning[1:]}" if meaning[0] == ":" and place.file == home.path else meaning
            if clear is self._definition or (
                written == self._definition.target and (clear is None or written != meaning)
            ):
                yield True
            else:
                yield False if clear or any(isinstance(it, External | Module) for it in values) else None
