"""Tells whether a script's code leads to a function. Callees are matched by name, as most receivers are unknown."""

from functools import cache

from indexer.lookups.blocks import CodeBlock
from indexer.lookups.queries import CodeQueries
from indexer.workspace.library import Library
from indexer.zoo.scripts import Scripts

_MAX_WRAPPERS = 2
"""How many definitions may lie between. Names are shared, so with more nearly every script would lead to everything."""


def called_name(block: CodeBlock) -> str:
    """Return the name by which other code calls a block: for a constructor its class's, and for a module nothing."""
    if block.function is None:
        return ""
    return block.class_name if block.function.name == "__init__" else block.function.name


class ScriptCalls:
    def __init__(self, library: Library, queries: CodeQueries, scripts: Scripts) -> None:
        self._library = library
        self._queries = queries
        self._scripts = scripts
        self.leads_to = cache(self._leads_to)
        self._definitions = cache(self._find_definitions)

    def _leads_to(self, script: str, names: frozenset[str]) -> bool:
        """Return whether a script uses one of these functions or classes, or one of the tree's that uses one."""
        wanted = set(names)
        imported = [path for path in self._scripts.files_loaded(script) if path != script]
        for _ in range(_MAX_WRAPPERS):
            definitions = (definition for path in imported for definition in self._definitions(path))
            wanted |= {name for name, used in definitions if not wanted.isdisjoint(used)}
        text = self._library.content(script)
        if not any(name.encode() in text for name in wanted):  # which spares parsing the script
            return False
        wanted |= self._aliases(script, wanted)
        return any(not wanted.isdisjoint(block.names_used) for block in self._queries.blocks(script))

    def _find_definitions(self, path: str) -> list[tuple[str, set[str]]]:
        """Return the functions and classes of a file, each with the names it uses. A method counts as its class."""
        imports = self._queries.import_statements(path)
        originals = {statement.alias: statement.name for statement in imports if statement.alias and statement.name}
        definitions = []
        for binding in self._library.sketch(path).bindings:
            if binding.kind != "variable":
                used = set(binding.words.replace(".", " ").split())
                used |= {originals[alias] for alias in used & originals.keys()}
                definitions.append((binding.owner or binding.name, used))
        return definitions

    def _aliases(self, path: str, names: set[str]) -> set[str]:
        imports = self._queries.import_statements(path)
        return {statement.alias for statement in imports if statement.alias and statement.name in names}
