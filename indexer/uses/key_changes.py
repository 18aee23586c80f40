"""Finds code that may add a key to one section of a config, or take one out, before the section is built.

config = load(path)
config["model"].pop("comment")       # so `comment` under `model` is no fault; under `loss` it still is
MODELS[config["model"].pop("name")](**config["model"])
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import basename

from indexer.configs.documents import Documents
from indexer.configs.tree import ConfigTable, ConfigValue, Place, Text, children, tables
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import key_path, last_name
from indexer.lookups.queries import CodeQueries, Evidence, KeyChange
from indexer.source import facts

_MOST_ALIASES = 5
"""How many assignments are followed back from a variable. They can form a cycle."""


class SectionChanges:
    """Tells one section from the rest by `other_keys`, the keys of the other sections of its config.

    Code that goes through one of those, as `config["loss"]` does, means another section.
    """

    def __init__(self, queries: CodeQueries, documents: Documents, data_files: Sequence[str]) -> None:
        self._queries = queries
        self._documents = documents
        self._data_files = data_files

    def removal(self, key: str, name_place: Place | None) -> Evidence | None:
        """Return code that may take a key out of the section whose component is named at a place."""
        return self._first_on_section(self._queries.removals(key), name_place)

    def addition(self, key: str, name_place: Place | None) -> Evidence | None:
        """Return code that may put a key into that section: by itself, or by merging defaults that have the key."""
        if store := self._first_on_section(self._queries.stores(key), name_place):
            return store
        if self._merge and self._has_default(key):
            return self._merge
        return None

    def _first_on_section(self, changes: Iterable[KeyChange], name_place: Place | None) -> Evidence | None:
        """Return the first of the changes that may be made to the section."""
        other_keys = self._keys_of_other_sections(name_place)
        for change in changes:
            if self._may_be(other_keys, change.block, change.mapping):
                return change
        return None

    def _keys_of_other_sections(self, name_place: Place | None) -> set[str]:
        if name_place is None or name_place.file.endswith(".py"):
            return set()
        values = self._documents.load(name_place.file).values
        for keys, table in _sections(values, ()):
            starts = [value.place.location() for value in table.values() if isinstance(value, Text)]
            if name_place.location() in starts:
                return _section_keys(values) - _section_keys(table) - set(keys)
        return set()

    def _may_be(self, other_keys: set[str], block: CodeBlock, mapping: tuple[str, ...], depth: int = 0) -> bool:
        """Tell whether a mapping in code, given as a variable and the keys below it, may be the section."""
        variable, *keys = mapping
        if keys:
            # A class names its attributes as it likes, so `self.loss` need not hold the section `loss`.
            is_attribute_of_self = variable == block.receiver and len(keys) == 1
            return is_attribute_of_self or keys[-1] not in other_keys
        binders: Sequence[facts.Statement | facts.Parameter] = block.local_bindings.get(variable, ())
        if not binders:
            block = self._queries.blocks(block.path)[0]  # the code of the module
            binders = [node for node in facts.statements(block.body) if variable in facts.bound_names(node)]
        if not binders or depth == _MOST_ALIASES:
            return True
        return any(self._may_bind(other_keys, block, binder, depth) for binder in binders)

    def _may_bind(
        self, other_keys: set[str], block: CodeBlock, binder: facts.Statement | facts.Parameter, depth: int
    ) -> bool:
        """Tell whether a parameter or a statement may give a variable the section."""
        match binder:
            case facts.Parameter(kind=kind) if block.function:
                if kind == "**" and block.function.name == "__init__":
                    return False  # the constructors that get the section are followed, so this is another class's
                return bool(block.class_name) or self._may_be_called(block.function)
            case facts.Assign([facts.Name()], facts.DictDisplay(items)):
                return any(item.key is None for item in items)  # only `{**other}` takes keys from elsewhere
            case facts.Assign([facts.Name()], facts.Name() | facts.Attribute() | facts.Subscript() as value):
                return self._may_be(other_keys, block, key_path(value), depth + 1)
        return True

    def _may_be_called(self, function: facts.FunctionDef) -> bool:
        if function.decorators:
            return True
        names = self._queries.spellings(function.name)
        return any(not names.isdisjoint(block.names_used) for block in self._queries.blocks_mentioning(names))

    @cached_property
    def _merge(self) -> Evidence | None:
        """A call that may lay one config over another. Every library and project has its own `merge` for that."""
        for block in self._queries.blocks_holding("merge"):
            for node in block.nodes:
                if isinstance(node, facts.Call) and "merge" in last_name(node.function).split("_"):
                    return Evidence(block, node.site)
        return None

    def _has_default(self, key: str) -> bool:
        """Tell whether there is anything to merge the key from: a dict, a class's field, or a file that code names."""
        for block in self._queries.blocks_holding(key):
            if any(_declares(block, node, key) for node in block.nodes):
                return True
        return any(self._is_named_and_has(path, key) for path in self._data_files)

    def _is_named_and_has(self, path: str, key: str) -> bool:
        if not self._queries.files_holding(basename(path)):
            return False
        has_key = any(key in table for table in tables(self._documents.load(path).values))
        return has_key and any(text.endswith(basename(path)) for text, _ in self._queries.strings(basename(path)))


def _declares(block: CodeBlock, node: object, key: str) -> bool:
    """Tell whether a node gives a key a value: in a dict, or as a field of a class or a variable of a module."""
    match node:
        case facts.DictItem(facts.Constant(name)):
            return name == key
        case facts.Call(_, _, keywords) if last_name(node.function).lower().endswith("dict"):
            return any(keyword.name == key for keyword in keywords)
        case facts.Assign([facts.Name(name)]) if block.function is None:
            return name == key
    return False


def _sections(value: ConfigValue, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], ConfigTable]]:
    """Yield each table in a value, with the keys that lead to it."""
    if type(value) is ConfigTable:
        yield keys, value
        for key, child in value.items():
            yield from _sections(child, (*keys, str(key)))
    else:
        for child in children(value):
            yield from _sections(child, keys)


def _section_keys(value: ConfigValue) -> set[str]:
    return {keys[-1] for keys, _ in _sections(value, ()) if keys}
