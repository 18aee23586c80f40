"""What one reading took from the tree's Python files. An edit that changes none of it cannot change the result."""

from dataclasses import dataclass

from indexer.workspace.library import Library

_MAX_EDITED = 32


@dataclass(frozen=True)
class Footprint:
    digests: dict[str, str]
    read: list[str]
    """The files of which any byte may have mattered. Of the others, only the sketch and what follows did."""
    bodies: dict[str, dict[str, str]]
    """A digest of each function that was parsed, by its file and number."""
    held: dict[str, dict[str, bool]]
    found: dict[str, dict[str, str]]


def digests_of(library: Library) -> dict[str, str]:
    return {path: library.tree.contents.digest(path).hex() for path in library.names}


def footprint_of(library: Library) -> Footprint:
    contents = library.tree.contents
    bodies: dict[str, dict[str, str]] = {}
    for path, number in library.parsed_functions():
        if path not in contents.read:
            bodies.setdefault(path, {})[str(number)] = library.function_digest(path, number).hex()
    return Footprint(digests_of(library), sorted(contents.read), bodies, contents.held, contents.found)


def is_untouched(footprint: Footprint, library: Library) -> bool:
    """The library's tree has the same files as the footprint's, and differs at most in its Python."""
    edited = [path for path, mark in digests_of(library).items() if mark != footprint.digests.get(path)]
    if len(edited) > _MAX_EDITED or not set(edited).isdisjoint(footprint.read):
        return False
    return all(_looks_the_same(path, footprint, library) for path in edited)


def _looks_the_same(path: str, footprint: Footprint, library: Library) -> bool:
    before = library.kept_sketch(bytes.fromhex(footprint.digests.get(path, "")))
    searches = footprint.held.get(path, {}), footprint.found.get(path, {})
    if not (before and before.outline and library.tree.contents.gives_the_same(path, *searches)):
        return False
    now = library.sketch(path)
    if before._replace(functions=now.functions) != now:  # where the functions lie may change
        return False
    bodies = footprint.bodies.get(path, {})
    return all(library.function_digest(path, int(number)).hex() == mark for number, mark in bodies.items())
