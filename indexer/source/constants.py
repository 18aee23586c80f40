"""Tells whether two sketches of a file differ only in constants, such as `MAX_LENGTH = 512`.

To run such a statement does nothing but bind its name, so it bears on a result only where that name is read.
"""

import re
from collections.abc import Iterator

from indexer.source import facts, wire
from indexer.source.placeholders import CUT, HEADER, PLAIN, read_placeholder
from indexer.source.printer import show
from indexer.source.sketch import Sketch

_CUT_BODY = re.compile(rf"return'{CUT}.*")
_ENDS_IN_PLACEHOLDER = re.compile(rf"(\s*(?:{re.escape(HEADER)})?)({PLAIN}\w+)")

_Constants = dict[str, list[tuple[int, str]]]
"""Each assignment to a name, with how many other parts of the file precede it: to move it changes who can see it."""


def changed_constants(before: Sketch, after: Sketch) -> dict[str, list[str]] | None:
    """Return the constants that were added, changed or removed, each with its statements in the two sketches.

    None says that the outlines or the plain statements differ in something else too.
    """
    old_constants, old_rest = _split(before)
    new_constants, new_rest = _split(after)
    if old_rest != new_rest:
        return None
    changed = {}
    for name in old_constants.keys() | new_constants.keys():
        old, new = old_constants.get(name, []), new_constants.get(name, [])
        if old != new:
            changed[name] = [text for _, text in old + new]
    return changed


def readers_in(sketch: Sketch) -> str:
    """Return what of a file's outline may read a variable: all but its constants and the words of its cut bodies."""
    texts = []
    for opening, statement in _parts(sketch):
        if statement is None:
            texts.append(_CUT_BODY.sub("", opening))
        elif isinstance(statement, facts.FunctionDef):
            texts.append(repr(statement._replace(words="")))
        elif opening or not _constant_assigned(statement):
            texts.append(repr(statement))
    return "\n".join(texts)


def _split(sketch: Sketch) -> tuple[_Constants, list[object]]:
    """Return the constants of a module, and all its other parts."""
    constants: _Constants = {}
    rest: list[object] = []
    for opening, statement in _parts(sketch):
        if not opening and (assigned := _constant_assigned(statement)):
            name, value = assigned
            constants.setdefault(name, []).append((len(rest), f"{name} = {show(value)}"))
        else:
            rest.append((opening, _without_sites(statement)))
    return constants, rest


def _parts(sketch: Sketch) -> Iterator[tuple[str, facts.Statement | None]]:
    """Yield each line of an outline. For a placeholder, yield each plain statement, with what stands before it."""
    runs = wire.load_runs(sketch)
    for line in sketch.outline.rstrip().split("\n"):
        match = _ENDS_IN_PLACEHOLDER.fullmatch(line) if runs else None
        if match and (numbers := read_placeholder(match[2])):
            for statement in runs[numbers[0]]:
                yield match[1], statement
        else:
            yield line, None


def _constant_assigned(statement: facts.Statement | None) -> tuple[str, facts.Expression] | None:
    match statement:
        case facts.Assign([facts.Name(name)], facts.Constant() | facts.Unary("-", facts.Constant(int())) as value):
            is_bare = statement.annotation is None and statement.doc is None
            # Python itself reads such names as `__doc__` and `__path__`.
            return (name, value) if is_bare and not name.startswith("__") else None
    return None


def _without_sites(node: object) -> object:
    """Return facts in a form that is the same however their sites are numbered, and tells `1` from `True`."""
    if isinstance(node, list):
        return list(map(_without_sites, node))
    if isinstance(node, tuple):
        fields = zip(getattr(node, "_fields", ()), node, strict=True)
        return type(node), [_without_sites(value) for name, value in fields if name != "site"]
    return repr(node)
