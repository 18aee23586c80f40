"""What one run took from the tree's files. An edit that changes none of it cannot change the result.

Most edits are inside functions that the run never parsed, and leave the file's sketch as it was. Two other kinds are
told apart here: one to a constant that nothing read, and one to a function that only the check of configs walked.
"""

import re
from posixpath import basename

from indexer.plumbing.dataclass import dataclass
from indexer.source import constants
from indexer.source.sketch import Sketch
from indexer.workspace.cache import digest
from indexer.workspace.library import Library
from indexer.workspace.walks import Recheck

_MAX_EDITED = 32
"""With more edited files than this, as after a switch of branch, comparing them is unlikely to save the run."""


@dataclass(frozen=True)
class Footprint:
    """It is kept as JSON, so digests are hexadecimal and keys are text."""

    digests: dict[str, str]
    """Of each file."""
    read: list[str]
    """The files of which any byte may have mattered. Of the others, only the sketch and the fields below did."""
    heads: dict[str, tuple[int, str]]
    """How many lines at the start of a file its positions rest on, and their digest."""
    searches: dict[str, str]
    """See `Contents.search_results`."""
    matches: dict[str, dict[str, str]]
    """See `Contents.matches`."""
    holders: dict[str, dict[str, list[int]]]
    """See `RunNotes.holders`."""
    bodies: dict[str, dict[str, str]]
    """A digest of each function that was read or walked, by its file and number."""
    walks: dict[str, dict[str, tuple[str, list[int], list[str]]]]
    """For those that were only walked: what a `Recheck` needs. Its files are given as places in `checked`."""
    checked: list[str]
    names: list[str]
    """See `RunNotes.names`."""
    listed: list[str]
    """See `RunNotes.files_listed`."""


def digests_of(library: Library) -> dict[str, str]:
    """Return the digest of each file."""
    contents = library.tree.contents
    return {path: contents.digest(path).hex() for path in contents}


def footprint_of(library: Library, reported: str) -> Footprint:
    """Return what has been taken from a library so far. `reported` has all the text of the findings and the doubts."""
    contents, notes = library.tree.contents, library.notes
    bodies: dict[str, dict[str, str]] = {}
    walks: dict[str, dict[str, tuple[str, list[int], list[str]]]] = {}
    checked: dict[str, int] = {}
    for function in sorted({*notes.functions, *notes.walks.functions()}):  # so that each file is split once
        path, number = function
        if path not in library.names or path in contents.read:
            continue
        bodies.setdefault(path, {})[str(number)] = library.parser.function_digest(path, number)
        if function not in notes.functions:
            files, names = notes.walks.ways_to(function)
            places = [checked.setdefault(file, len(checked)) for file in files]
            walks.setdefault(path, {})[str(number)] = notes.walks.digest_of(function), places, list(names)

    # Most positions are those of uses that proved sound, and a result shows none of a file that it does not name.
    heads = {}
    for path, count in notes.last_lines.items():
        if path in contents and basename(path) in reported:
            heads[path] = count, _digest_of_head(library, path, count)

    return Footprint(
        digests=digests_of(library),
        read=sorted(contents.read),
        heads=heads,
        searches=contents.search_results(),
        matches=contents.matches,
        holders=notes.holders,
        bodies=bodies,
        walks=walks,
        checked=list(checked),
        names=[name for name in notes.names if isinstance(name, str)],
        listed=sorted(notes.files_listed(library.names)),
    )


def take_over_searches(footprint: Footprint, library: Library) -> list[str]:
    """Spare a library the text searches of an earlier run on files of the same names, and return those edited since."""
    edited = [path for path, now in digests_of(library).items() if now != footprint.digests[path]]
    library.tree.contents.take_over(footprint.searches, edited)
    return edited


def compare(footprint: Footprint, library: Library) -> Recheck | None:
    """Return what it takes to know that a run on this library gives the footprint's result. None if it may not.

    The caller has made sure that the two trees have files of the same names.
    """
    edited = take_over_searches(footprint, library)
    if len(edited) > _MAX_EDITED or not set(edited).isdisjoint(footprint.read):
        return None
    judge = _EditJudge(footprint, library)
    return judge.recheck if all(map(judge.is_harmless, edited)) else None


class _EditJudge:
    """Compares edited files with a footprint, one at a time."""

    def __init__(self, footprint: Footprint, library: Library) -> None:
        self._footprint = footprint
        self._library = library
        self._contents = library.tree.contents
        self.recheck = Recheck()

    def is_harmless(self, path: str) -> bool:
        """Return whether an edited file gives all that it gave, but for what is added to `recheck`."""
        footprint = self._footprint
        if not self._contents.gives_the_same(path, footprint.searches, footprint.matches.get(path, {})):
            return False
        if path in footprint.heads:
            count, before = footprint.heads[path]
            if _digest_of_head(self._library, path, count) != before:
                return False
        if path not in self._library.names:
            return True
        return self._has_same_sketch(path) and self._library.parser.is_valid(path) and self._has_same_functions(path)

    def _has_same_sketch(self, path: str) -> bool:
        before = self._library.parser.kept_sketch(bytes.fromhex(self._footprint.digests[path]))
        if before is None or not before.outline:
            return False
        now = self._library.sketch(path)
        if before._replace(functions=now.functions) == now:  # where the functions lie may change
            return True
        changed = constants.changed_constants(before, now) if now.outline else None
        if changed is None or _without(changed, before) != _without(changed, now):
            return False
        return all(self._was_unread(path, name, statements) for name, statements in changed.items())

    def _has_same_functions(self, path: str) -> bool:
        footprint = self._footprint
        for text, numbers in footprint.holders.get(path, {}).items():
            if self._library.functions_holding(path, text) != numbers:
                return False
        for number, before in footprint.bodies.get(path, {}).items():
            if self._library.parser.function_digest(path, int(number)) == before:
                continue
            if number not in footprint.walks.get(path, {}):
                return False
            results, places, names = footprint.walks[path][number]
            self.recheck.expected[path, int(number)] = results
            self.recheck.names.update(names)
            self.recheck.paths.update(footprint.checked[place] for place in places)
        return True

    def _was_unread(self, path: str, name: str, statements: list[str]) -> bool:
        """Return whether the run had no way to a constant. `statements` assign it, before the edit and after."""
        footprint = self._footprint
        if name in footprint.names or path in footprint.listed:
            return False
        # A file that has some text is gone through for it, and the search alone would not show one more occurrence.
        for text in self._contents.texts_held(path, footprint.searches):
            if any(text in statement for statement in statements):
                return False
        # Some checks resolve names in the facts, without the interpreter.
        word = re.compile(rf"\b{re.escape(name)}\b")
        spelling = [other for other in self._contents if name.encode() in self._contents.unnoted(other)]
        return not any(word.search(self._text_taken(other)) for other in spelling)

    def _text_taken(self, path: str) -> str:
        """Return as much of a file as the run may have understood."""
        sketch = self._library.sketch(path) if path in self._library.names else None
        if path in self._footprint.read or (sketch and not sketch.outline):
            return self._contents.unnoted(path).decode(errors="replace")
        if sketch is None:
            return ""
        numbers = self._footprint.bodies.get(path, {})
        functions = [self._library.parser.function_text(path, int(number)) for number in numbers]
        return "\n".join([constants.readers_in(sketch), *functions])


def _digest_of_head(library: Library, path: str, count: int) -> str:
    return digest(*library.tree.contents.unnoted(path).splitlines()[:count]).hex()


def _without(names: dict[str, list[str]], sketch: Sketch) -> Sketch:
    """Return a sketch without its outline, and without any trace of some variables of the module."""
    return sketch._replace(
        bindings=[binding for binding in sketch.bindings if binding.owner or binding.name not in names],
        mentioned=" ".join(word for word in sketch.mentioned.split() if word not in names),
        outline="",
        functions=(),
        plain=b"",
    )
