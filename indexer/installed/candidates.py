"""Picks, by their names alone, the functions of installed packages that are worth trying out as lookups.

Trying one out means parsing its modules. A project calls hundreds, and few of them come near a registry.
"""

import re
from collections import defaultdict

from indexer.installed.records import package_of
from indexer.interpreter.standard_names import fixed_names
from indexer.source import facts
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test

_SMALL = 60
"""In a package of up to this many files, every function that the project uses is tried."""
_SUGGESTIVE = re.compile(
    r"regist|resolve|factory|catalog|entrypoint|look_?up"
    r"|(?:^|[._])(?:create|make|build|get|find|for|spec|instantiate|load_from|from_name)(?:_\w+)?$",
    re.IGNORECASE,
)
"""In a larger one, only those whose dotted name has one of these words, or that are constants."""


def outside_names(library: Library) -> dict[str, set[str]]:
    """Return the dotted names that the tree's code takes from each outside package. Imported modules are among them."""
    names: dict[str, set[str]] = defaultdict(set)
    for path in library.names:
        if is_test(library, path):
            continue
        sketch = library.sketch(path)
        meanings = {}
        for statement in (*sketch.imports, *sketch.script_imports, *sketch.lazy_imports):
            package = package_of(statement.module)
            if statement.level or package in fixed_names("standard_library") or package in library.files:
                continue
            names[package].add(statement.module)
            if statement.name and statement.name != "*":
                meanings[statement.alias or statement.name] = f"{statement.module}.{statement.name}"
            else:
                meanings[statement.alias or package] = statement.module if statement.alias else package
        for meaning in meanings.values():
            names[package_of(meaning)].add(meaning)
        if not meanings:
            continue
        for word in _words(library, path):
            head, dot, rest = word.partition(".")
            if head in meanings:
                names[package_of(meanings[head])].add(meanings[head] + dot + rest)
    return dict(names)


def _words(library: Library, path: str) -> set[str]:
    sketch = library.sketch(path)
    words = set(sketch.mentioned.split())
    for binding in sketch.bindings:
        words.update(binding.words.split())
    if sketch.is_script:  # the sketch leaves out what stands under `__main__`
        words |= facts.words(library.statements(path))
    return words


def is_suggestive(dotted: str, package_size: int) -> bool:
    """Tell whether a dotted name is worth trying out."""
    is_constant = any(part.isupper() for part in dotted.split(".")[-2:])
    return package_size <= _SMALL or is_constant or bool(_SUGGESTIVE.search(dotted))
