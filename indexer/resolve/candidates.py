"""Finds the files that might register something, by their bytes, without ever losing one.

A file is a candidate if it mentions a registrar, or a name that another candidate binds to something that does.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from indexer.resolve.registrars import Registrars
from indexer.source import facts as f
from indexer.source.library import Library

_WORD = re.compile(rb"\w+")
_LETTERS = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


def find_candidates(library: Library, registrars: Registrars, also_needed: Iterable[str]) -> list[str]:
    others = {path: library.tree.contents[path] for path in library.names}
    carriers: set[str] = set()

    def is_hot(word: str) -> bool:
        return word in carriers or registrars.may_register(word)

    found: list[str] = []
    fresh = [
        path
        for path, data in others.items()
        if not data or b"\0" in data[:4] or _mentions(data, registrars.stems, is_hot)
    ]
    fresh = [path for path in fresh if others[path] or path in library.tree.problems]
    library.preload([*also_needed, *fresh])
    while fresh:
        found += fresh
        known = set(carriers)
        bindings = [binding for path in found for binding in _bindings(library, path)]
        while more := {name for name, words in bindings if name not in carriers and any(map(is_hot, words))}:
            carriers |= more
        for path in fresh:
            del others[path]
        stems = {word for word in carriers - known if not registrars.may_register(word)}
        fresh = [path for path, data in others.items() if _mentions(data, stems, carriers.__contains__)]
        library.preload(fresh)
    return sorted(found)


def _mentions(data: bytes, stems: set[str], is_hot: Callable[[str], bool]) -> bool:
    if len(stems) > 40:
        return any(is_hot(word.decode()) for word in set(_WORD.findall(data))) or not all(map(str.isascii, stems))
    for stem in stems:
        needle = stem.encode(errors="replace")
        at = data.find(needle)
        while at >= 0:
            if not stem.isascii():
                return True
            word = _WORD.match(data, at)
            if word and (at == 0 or data[at - 1] not in _LETTERS) and is_hot(word.group().decode()):
                return True
            at = data.find(needle, at + 1)
    return False


def _bindings(library: Library, path: str) -> Iterator[tuple[str, set[str]]]:
    """Each module-level name, with the words that using it could reach."""
    facts = library.facts(path)
    for statement in f.statements(facts.body if isinstance(facts, f.FileFacts) else []):
        if isinstance(statement, f.Import) and statement.alias:
            yield statement.alias, {statement.name or statement.module}
        elif isinstance(statement, f.FunctionDef):
            yield (
                statement.name,
                _parts(statement.words.split()) | _parts(f.words([p.default for p in statement.parameters])),
            )
        elif isinstance(statement, f.ClassDef):
            bodies = (
                inner.words.split() if isinstance(inner, f.FunctionDef) else f.words(inner) for inner in statement.body
            )
            yield statement.name, _parts(word for words in (f.words(statement.bases), *bodies) for word in words)
        elif isinstance(statement, f.Assign | f.Loop):
            words = _parts(f.words(statement[1]))
            yield from ((name, words) for name in _parts(f.words(statement[0])))


def _parts(words: Iterable[str]) -> set[str]:
    return set(".".join(words).split("."))
