"""Goes through all the facts of a file, with the function bodies that are otherwise left unparsed."""

from collections.abc import Iterator

from indexer.source import facts
from indexer.workspace.library import Library


def walk_file(library: Library, path: str, word: str) -> Iterator[object]:
    """Yield the facts of a file among which a word may be. Function bodies come last, and only those that spell it."""
    unparsed = []
    for fact in facts.walk(library.facts(path)):
        if isinstance(fact, facts.FunctionDef) and fact.body is None:
            unparsed.append(fact)
        yield fact
    holders = library.functions_holding(path, word)
    is_located = bool(library.sketch(path).functions)
    unparsed = [function for function in unparsed if function.number in holders or not is_located]
    for function in unparsed:
        library.expect_body(path, function)
    for function in unparsed:
        yield from facts.walk(library.body(path, function))
