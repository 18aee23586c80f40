"""Goes through all the facts of a file, with the function bodies that are otherwise left unparsed."""

from collections.abc import Iterator

from indexer.source import facts
from indexer.workspace.library import Library


def walk_file(library: Library, path: str) -> Iterator[object]:
    """Yield every fact of a file. Function bodies come last, and each is parsed only if the caller gets that far."""
    unparsed = []
    for fact in facts.walk(library.facts(path)):
        if isinstance(fact, facts.FunctionDef) and fact.body is None:
            unparsed.append(fact)
        yield fact
    for function in unparsed:
        yield from facts.walk(library.body(path, function))
