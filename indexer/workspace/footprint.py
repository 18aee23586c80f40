"""What one run took from the tree's Python files. An edit that changes none of it cannot change the result.

Most edits are inside functions that the run never parsed, and leave the file's sketch as it was.
"""

from dataclasses import dataclass

from indexer.workspace.library import Library

_MAX_EDITED = 32
"""With more edited files than this, as after a switch of branch, comparing them is unlikely to save the run."""


@dataclass(frozen=True)
class Footprint:
    """It is kept as JSON, so digests are hexadecimal and keys are text."""

    digests: dict[str, str]
    """Of each Python file."""
    read: list[str]
    """The files of which any byte may have mattered. Of the others, only the sketch and the fields below did."""
    bodies: dict[str, dict[str, str]]
    """A digest of each function that was parsed, by its file and number."""
    held: dict[str, dict[str, bool]]
    """See `Contents.held`."""
    found: dict[str, dict[str, str]]
    """See `Contents.found`."""


def digests_of(library: Library) -> dict[str, str]:
    """Return the digest of each Python file."""
    return {path: library.tree.contents.digest(path).hex() for path in library.names}


def footprint_of(library: Library) -> Footprint:
    """Return what has been taken from a library so far."""
    contents = library.tree.contents
    bodies: dict[str, dict[str, str]] = {}
    for path, number in library.parser.parsed_functions():
        if path in library.names and path not in contents.read:
            bodies.setdefault(path, {})[str(number)] = library.parser.function_digest(path, number)
    return Footprint(digests_of(library), sorted(contents.read), bodies, contents.held, contents.found)


def is_untouched(footprint: Footprint, library: Library) -> bool:
    """Return whether a run would take the same from this library as the footprint's run took from its own.

    The caller has made sure that the two trees have the same files, and differ at most in their Python.
    """
    edited = [path for path, digest in digests_of(library).items() if digest != footprint.digests.get(path)]
    if len(edited) > _MAX_EDITED or not set(edited).isdisjoint(footprint.read):
        return False
    return all(_looks_the_same(path, footprint, library) for path in edited)


def _looks_the_same(path: str, footprint: Footprint, library: Library) -> bool:
    """Return whether an edited file still has the same searches, the same sketch, and the same parsed functions."""
    before = library.parser.kept_sketch(bytes.fromhex(footprint.digests.get(path, "")))
    if before is None or not before.outline:
        return False
    if not library.tree.contents.gives_the_same(path, footprint.held.get(path, {}), footprint.found.get(path, {})):
        return False
    now = library.sketch(path)
    if before._replace(functions=now.functions) != now:  # where the functions lie may change
        return False
    bodies = footprint.bodies.get(path, {})
    return all(library.parser.function_digest(path, int(number)) == digest for number, digest in bodies.items())
