"""What a key of a params file means, and which others its section takes: the answers for an editor."""

from dataclasses import replace

from indexer.configs.tree import Reader
from indexer.frameworks.cerebras.params import ParamsChecker
from indexer.frameworks.cerebras.sections import Section
from indexer.frameworks.protocol import Meaning
from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord
from indexer.plumbing.codec import ABSENT
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.docstrings import declaration, documented
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.schemas.describing import describe_class
from indexer.source import yamltree
from indexer.source.places import find_definition
from indexer.zoo.assemble import Zoo


@dataclass(frozen=True)
class _WrittenKey:
    text: str
    section: Section
    """What the mapping around it may hold."""
    neighbours: tuple[str, ...]
    """The keys that the mapping does hold."""

    @property
    def fit(self) -> int:
        return sum(key in self.section.keys for key in self.neighbours)


class ParamsMeanings:
    def __init__(self, zoo: Zoo, index: Index, read: Reader) -> None:
        self._zoo = zoo
        self._index = index
        self._params = ParamsChecker(self._index, None)
        self._read = read

    def meaning_at(self, at: Location) -> Meaning | None:
        """Return the field that the key at a place sets."""
        written = self._key_at(at)
        if written is None or written.text not in written.section.keys:
            return None
        return self._describe(written.section, written.text, self._owner_of(written.section, written.text))

    def completions_at(self, at: Location) -> list[Meaning]:
        """Return the keys that could stand in place of the one at the cursor, the required ones first."""
        written = self._key_at(at)
        if written is None:
            return []
        section = written.section
        fields = {key: section.fields[name] for key, name in section.keys.items() if key not in written.neighbours}
        usable = [key for key, field in fields.items() if not field.deprecated]
        usable.sort(key=lambda key: not fields[key].required)
        return [self._describe(section, key, self._owner_of(section, key)) for key in usable]

    def _key_at(self, at: Location) -> _WrittenKey | None:
        try:
            self._params.check(yamltree.read(self._read(at.file) or b"").root, at.file, is_named=False)
        except yamltree.YamlError:
            return None
        found = []
        for mapping, section in self._params.checker.visited:
            keys = tuple(map(str, mapping.node.value))
            for key, entry in zip(keys, mapping.node.value.values(), strict=True):
                if entry.key.line == at.line and 0 <= at.column - entry.key.column <= len(key):
                    found.append(_WrittenKey(key, section, keys))
        # Each arm of a union was tried on the mapping.
        return max(found, key=lambda written: written.fit, default=None)

    def _owner_of(self, section: Section, key: str) -> ClassRecord:
        """Return the config class that declares a key's field, or else the class whose constructor takes it."""
        declared = members.fields(self._index, section.target) if section.target else {}
        if section.keys[key] in declared:
            _, target = declared[section.keys[key]]
            return self._index.classes[target]
        # The lockfile has only the parameters of the classes that a layout is made of.
        machine = self._zoo.machine
        named = {cls.target: cls for cls in machine.trace.classes if f".{cls.target}".endswith(f".{section.title}")}
        if len(named) != 1:
            return ClassRecord(section.title)
        (cls,) = named.values()
        file = relative(cls.scope.module.path or "", self._zoo.base)
        return replace(describe_class(machine, cls, None, [], []), file=file)

    def _describe(self, section: Section, key: str, owner: ClassRecord) -> Meaning:
        name = section.keys[key]
        field = section.fields[name]
        if field.required:
            default = None
        elif field.default is ABSENT:
            default = field.default_source or "..."
        else:
            default = repr(field.default)
        constructor_docs = [method.doc for method in owner.methods if method.name == "__init__"]
        doc = field.doc or documented(name, [owner.doc, *constructor_docs])
        summary = declaration(key, field.type, default)
        return Meaning(key, self._definitions(owner, name), summary, f"{doc}\nof {owner.target}")

    def _definitions(self, owner: ClassRecord, name: str) -> tuple[Location, ...]:
        file = self._index.location(owner.file, owner.upstream)
        if not file:
            return ()
        for dotted in (f"{owner.target}.{name}", f"{owner.target}.__init__.{name}"):
            if found := find_definition(self._read(file) or b"", dotted):
                return (Location(file, *found),)
        return ()
