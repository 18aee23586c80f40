"""Finds the dialects that a project's own code reads, as in

def build(config):
    return locate(config["target"])(**config.get("params", {}))

def locate(path):
    module, name = path.rsplit(".", 1)
    return getattr(importlib.import_module(module), name)
"""

from collections.abc import Iterator

from indexer.frameworks.targets.dialects import Dialect
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import last_name, text_of
from indexer.lookups.queries import CallSite, CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

_LOCATORS = ("pydoc.locate",)
_MODULE_IMPORTERS = ("importlib.import_module", "builtins.__import__")
_SPLITTERS = ("rsplit", "rpartition", "split")
_MAX_WRAPPERS = 2


@dataclass(frozen=True)
class _KeyRead:
    """`owner[key]`, `owner.get(key)` or `owner.pop(key)`."""

    owner: facts.Expression
    key: str
    is_removal: bool = False


def own_dialects(queries: CodeQueries) -> list[Dialect]:
    """Return a dialect for each key from which the tree's code takes a dotted path, to import what it names."""
    splitting = queries.files_holding("getattr", among=queries.files_holding(*_SPLITTERS))
    importing = filter(_imports_an_attribute, queries.calls(*_MODULE_IMPORTERS, among=splitting))
    sites = [*queries.calls(*_LOCATORS, among=queries.importers("pydoc")), *importing]
    dialects: dict[str, Dialect] = {}
    for _ in range(_MAX_WRAPPERS + 1):
        wrappers = set()
        for site in sites:
            sources = list(_sources(site.block, site.call.args[:1]))
            for read in filter(None, map(_key_read, sources)):
                dialect = _dialect(site.block, read)
                if dialect.has_known_arguments or read.key not in dialects:
                    dialects[read.key] = dialect
            if _is_first_parameter(site.block, sources):
                wrappers.add(_dotted_name(site.block))
        sites = queries.calls(*sorted(wrappers)) if wrappers else []
    return list(dialects.values())


def _imports_an_attribute(site: CallSite) -> bool:
    """Tell whether a call imports the start of a text that was split at a dot, for `getattr` to get the rest."""
    calls = [node for node in _sources(site.block, site.call.args[:1]) if isinstance(node, facts.Call)]
    splits = [call for call in calls if last_name(call.function) in _SPLITTERS]
    is_split_at_dot = any(text_of(argument) == "." for call in splits for argument in call.args)
    return is_split_at_dot and facts.Name("getattr") in site.block.nodes


def _sources(block: CodeBlock, expression: object, seen: set[str] | None = None) -> Iterator[object]:
    """Yield every part of an expression, and of what is assigned to its variables."""
    seen = set() if seen is None else seen
    pending = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            yield node
        if isinstance(node, facts.Name) and node.id not in seen:
            seen.add(node.id)
            binders = block.local_bindings.get(node.id, [])
            pending += [binder.value for binder in binders if isinstance(binder, facts.Assign)]
        elif isinstance(node, tuple | list) and not _key_read(node):  # how its mapping was got does not matter
            pending.extend(node)


def _key_read(node: object) -> _KeyRead | None:
    match node:
        case facts.Subscript(owner, facts.Constant(str(key))):
            return _KeyRead(owner, key)
        case facts.Call(facts.Attribute(owner, "get" | "pop" as method), [facts.Constant(str(key)), *_]):
            return _KeyRead(owner, key, is_removal=method == "pop")
    return None


def _is_first_parameter(block: CodeBlock, sources: list[object]) -> bool:
    function = block.function
    if function is None or block.class_name or not function.parameters:
        return False
    return facts.Name(function.parameters[0].name) in sources


def _dotted_name(block: CodeBlock) -> str:
    return f"{block.library.names[block.path]}.{block.function.name if block.function else ''}"


def _dialect(block: CodeBlock, path: _KeyRead) -> Dialect:
    """Return the dialect of a function that reads a path, from what it passes with `**`."""
    for call in block.nodes:
        if not isinstance(call, facts.Call) or path not in map(_key_read, _sources(block, call.function)):
            continue
        for spread in (keyword.value for keyword in call.keywords if keyword.name is None):
            is_complete = not call.args and len(call.keywords) == 1
            for read in filter(None, map(_key_read, _sources(block, spread))):
                if read.owner == path.owner and read.key != path.key:
                    return Dialect(path.key, read.key, is_complete=is_complete, is_common_word=True)
            if path.is_removal and spread == path.owner:
                return Dialect(path.key, is_common_word=True)
    return Dialect(path.key, has_known_arguments=False, is_common_word=True)
