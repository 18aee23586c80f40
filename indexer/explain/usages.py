"""Where a zoo asks for a name, and which of its classes extend a registered one."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

import networkx as nx

from indexer.configs.tree import ConfigError, Place
from indexer.constructors.checker import Verdict
from indexer.interpreter.hierarchy import bases_of
from indexer.interpreter.known import primary, unwrapped
from indexer.interpreter.values import Class
from indexer.source import facts as f
from indexer.uses.gathering import Uses
from indexer.zoo.assemble import Zoo


def files_spelling(zoo: Zoo, uses: Uses, word: str) -> dict[str, bytes]:
    """The sources, configs and scripts that have a word in them."""
    tree, needle = zoo.machine.library.tree, word.encode(errors="replace")
    whole_word = re.compile(rb"(?<!\w)" + re.escape(needle) + rb"(?!\w)")
    found = {}
    for path in sorted({*tree.contents, *uses.paths, *(it for it in tree.paths if it.endswith(".json"))}):
        try:
            data = uses.read(path) or b""
        except ConfigError:
            continue
        if needle in data and whole_word.search(data):
            found[path] = data
    return found


def verdicts_in(uses: Uses, files: Iterable[str], *words: str) -> Iterator[Verdict]:
    """The uses of these words that are written in these files, once for each way in which they are built."""
    files = set(files)
    own = sorted(files.intersection(uses.paths))
    seen: set[Hashable] = set()
    reached: dict[Place, bool] = {}
    for path in dict.fromkeys([*own, *(heir for it in own for heir in uses.reached_through(it))]):
        for verdict in uses.verdicts(path, seen, words):
            if (place := verdict.use.place) and place.file in files:
                reached[place] = verdict.use.name.endswith(words)
                yield verdict
    # No runner builds a fragment's component that every heir replaces, or one in a variable of its own.
    found = Counter(place.file for place, is_word in reached.items() if is_word)
    for path in own:
        if found[path] < sum((uses.read(path) or b"").count(it.encode()) for it in words):
            guesses = (it for it in uses.guesses(path, words) if it.use.place and it.use.place.file == path)
            yield from (it for it in guesses if it.use.place not in reached)


def subclasses(zoo: Zoo, cls: Class) -> list[Place]:
    """The names of the tree's classes that extend one, however remotely, in files that nothing imports too."""
    m = zoo.machine
    family: nx.DiGraph[Class] = nx.DiGraph()
    family.add_node(cls)
    searched: set[Class] = set()
    while fresh := {cls, *nx.descendants(family, cls)} - searched:
        searched |= fresh
        names = b"|".join(re.escape(it.definition.name.encode()) for it in fresh)
        extends = re.compile(rb"^\s*class \w+\s*\([^:]*?\b(?:%b)\b|\b(?:%b) as " % (names, names), re.MULTILINE)
        for path in m.library.names:
            data = m.library.content(path)
            if any(it.definition.name.encode() in data for it in fresh) and extends.search(data):
                with m.aside():
                    m.import_file(path)
        for child in m.trace.classes:
            bases = (unwrapped(primary(base)) for base in bases_of(child))
            family.add_edges_from((base, child) for base in bases if isinstance(base, Class))
    inside = (it for it in searched if it is not cls and it.scope.module.path in m.library.names)
    return sorted({_name_place(zoo, it.scope.module.path or "", it.definition) for it in inside})


def _name_place(zoo: Zoo, path: str, definition: f.ClassDef) -> Place:
    line, column, _ = zoo.machine.library.span(path, definition.site)
    return Place(path, line, column, line, column + len(definition.name))
