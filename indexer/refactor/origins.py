"""Finds where a registration's name is written, and which other registrations get theirs from the same text."""

import ast

from indexer.configs.tree import Place
from indexer.interpreter.values import Class, Function
from indexer.lock.records import Converter
from indexer.plumbing.dataclass import dataclass
from indexer.refactor.identifiers import scope_name
from indexer.refactor.python import PythonFiles, dotted_name
from indexer.refactor.records import PlaceSurvey
from indexer.refactor.spelling import Spellings
from indexer.refactor.variables import Identifiers
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo
from indexer.zoo.cerebras.converters import table_modules


@dataclass(frozen=True)
class Renamed:
    """What changes its name when one registration does."""

    entries: list[Entry]
    """That registration, its config's, and those that get their name from the same text."""
    unwritten: list[Entry]
    """Those of them whose name is computed, or written outside the tree."""
    definition: Class | Function | None
    """The class or function whose own name is the registered one."""
    rivals: list[Entry]
    """The other registrations of the same name, in the tree or installed."""


@dataclass(frozen=True)
class _NameSource:
    place: Place
    is_definition: bool = False


class OriginSearch:
    def __init__(self, zoo: Zoo, spellings: Spellings, python: PythonFiles, survey: PlaceSurvey) -> None:
        self._zoo = zoo
        self._spellings = spellings
        self._python = python
        self._survey = survey
        self._name = spellings.word

    def find(self, entry: Entry) -> Renamed:
        """Add to the survey the places that declare a registration, or list it in the zoo's own tables."""
        namesakes = dict.fromkeys(other for other in (entry, *self._zoo.entries) if other.name == self._name)
        origins = {other: self._origins(other) for other in namesakes}
        entries = []
        definition = None
        for other, written in origins.items():
            shares_text = not set(written).isdisjoint(origins[entry])
            if not (shares_text or self._belong_together(entry, other)):
                continue
            entries.append(other)
            for origin in written:
                self._survey.accept(origin.place, "registration")
                if origin.is_definition and isinstance(other.value, Class | Function):
                    definition = other.value
            self._add_discriminators(other)
        for other in namesakes.keys() - entries:
            self._dismiss_string_origins(origins[other])

        self._add_listings(entries)
        if any(other.kind == "model" for other in entries):
            self._add_converters()
        unwritten = [other for other in entries if not origins[other]]
        rivals = [other for other in self._zoo.reading.entries if other.name == self._name and other not in entries]
        return Renamed(entries, unwritten, definition, rivals)

    def _dismiss_string_origins(self, origins: list[_NameSource]) -> None:
        """Whether another's class is renamed depends on its variable, which `identifiers.py` looks at."""
        for origin in origins:
            if not origin.is_definition:
                self._survey.dismiss(origin.place)

    def _belong_together(self, entry: Entry, other: Entry) -> bool:
        if (other.key, other.target) == (entry.key, entry.target):
            return True
        config = self._config_of(entry)
        return config is not None and (other.registry, other.target) == (entry.registry, config)

    def _config_of(self, entry: Entry) -> str | None:
        record = self._zoo.entries.get(entry)
        return record.config if record else None

    # Where the name comes from

    def _origins(self, entry: Entry) -> list[_NameSource]:
        """Return where the name is written: in the registration, in the class, as the class's own, or in a constant."""
        if entry.owner.is_dependency:
            return []
        for place in self._written_in(entry):
            is_end_of_path = self._spellings.lines(place.file)[place.line - 1][: place.column - 1].endswith(".")
            if not is_end_of_path:
                return [_NameSource(place)]
        if isinstance(entry.value, Class | Function) and (origins := self._origins_in_definition(entry, entry.value)):
            return origins
        constants = [string for string in self._python.whole_strings(entry.site.path) if not string.within]
        return [_NameSource(constants[0].place)] if len(constants) == 1 else []

    def _origins_in_definition(self, entry: Entry, definition: Class | Function) -> list[_NameSource]:
        file = self._python.get(definition.scope.module.path or "")
        if file is None:
            return []
        scope = scope_name(definition)
        origins = []
        if definition.definition.name == self._name and (variable := Identifiers(file).variable_of(scope)):
            origins += [_NameSource(place, is_definition=True) for place in variable.definitions]
        # A profile's registrar takes the class's own name. One that was discovered may take an attribute's value.
        if isinstance(definition, Class) and not (origins and entry.profile.name):
            body = f"{scope}.{definition.definition.name}".lstrip(".")
            attributes = [string for string in file.whole_strings if string.within == body and string.variable]
            origins += [_NameSource(string.place) for string in attributes]
        return origins

    def _written_in(self, entry: Entry) -> list[Place]:
        """Return the places of the name in the call, or in the item of a listing, that makes a registration."""
        site = entry.site
        if not self._spellings.in_file(site.path):
            return []
        if site.path.endswith(".py"):
            line, column, last_line = self._zoo.machine.library.span(site.path, site.number)
            places = [string.place for string in self._python.whole_strings(site.path)]
        else:
            line, column, last_line = site.line, site.column, self._last_line_of_item(entry)
            places = [spelling.place for spelling in self._spellings.in_file(site.path) if spelling.is_value]
        return [place for place in places if (line, column) <= (place.line, place.column) and place.line <= last_line]

    def _last_line_of_item(self, entry: Entry) -> int:
        path = entry.site.path
        starts = [other.site.line for other in self._zoo.entries if other.site.path == path and not other.implied]
        end_of_file = len(self._spellings.lines(path)) + 1
        return min((start for start in starts if start > entry.site.line), default=end_of_file) - 1

    # Where the zoo's own declarations repeat it

    def _add_discriminators(self, entry: Entry) -> None:
        """A config class may repeat the name as the value that a field must have: `name: Literal["finch"]`."""
        config = self._config_of(entry)
        field = entry.profile.links.discriminators.get(entry.kind)
        cls = self._zoo.machine.find(config) if config and field else None
        if not isinstance(cls, Class):
            return
        for base in cls.order or [cls]:
            if isinstance(base, Class):
                for string in self._python.whole_strings(base.scope.module.path or ""):
                    if (string.within, string.variable) == (base.definition.name, field):
                        self._survey.accept(string.place, "config class")

    def _add_listings(self, entries: list[Entry]) -> None:
        """Another registration may list this one, as a model does its data processors."""
        for lister in self._zoo.entries:
            if any(_lists(lister, entry) for entry in entries):
                places = self._written_in(lister)
                has_same_name = lister.name == self._name
                for place in places[1:] if has_same_name else places:
                    self._survey.accept(place, "listed")

    def _add_converters(self) -> None:
        """The table of checkpoint converters has a model's name as a key, and its aliases have it as a value."""
        converters = [record for record in self._zoo.records if isinstance(record, Converter)]
        is_key_an_alias = any(record.key == self._name and record.model for record in converters)
        for module, (description, table) in table_modules(self._zoo.machine):
            file = self._python.get(self._zoo.machine.library.files[module])
            if file is None:
                continue
            for string in file.whole_strings:
                holder = file.parents[string.node]
                in_dict = string.variable if isinstance(holder, ast.Dict) else ""
                is_key = isinstance(holder, ast.Dict) and string.node in holder.keys
                is_index = isinstance(holder, ast.Subscript) and dotted_name(holder.value) == table
                if is_index or (in_dict == table and is_key):
                    means_model = not is_key_an_alias
                elif in_dict and in_dict == description.aliases:
                    means_model = not is_key
                else:
                    continue
                if means_model:
                    self._survey.accept(string.place, "converter")
                else:
                    self._survey.dismiss(string.place)


def _lists(lister: Entry, entry: Entry) -> bool:
    is_named = lister.registry == entry.registry and entry.name in lister.references.get(entry.kind, ())
    return is_named and (lister.pinned is None or entry.target in lister.pinned)
