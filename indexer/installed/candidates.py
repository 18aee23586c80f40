"""Picks, by their names alone, the functions of installed packages that are worth trying out as lookups.

Trying one out means parsing its modules. A project calls hundreds, and few of them come near a registry.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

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
        imports = _outside_imports(library, path)
        for statement in imports:
            names[package_of(statement.module)].add(statement.module)
        meanings = _meanings(imports)
        for meaning in meanings.values():
            names[package_of(meaning)].add(meaning)
        if not meanings:
            continue
        for word in _words(library, path):
            head, dot, rest = word.partition(".")
            if head in meanings:
                names[package_of(meanings[head])].add(meanings[head] + dot + rest)
    return dict(names)


def first_texts(library: Library, dotted: str, parameter: str) -> set[str]:
    """Return the constant texts that the tree's calls of an outside function give for its first parameter."""
    texts = set()
    for path in library.tree.contents.each_holding(package_of(dotted), list(library.names)):
        if is_test(library, path):
            continue
        spellings = set()
        for variable, meaning in _meanings(_outside_imports(library, path)).items():
            if f"{dotted}.".startswith(f"{meaning}."):
                spellings.add(variable + dotted.removeprefix(meaning))
        if spellings.isdisjoint(_words(library, path)):
            continue
        for node in _nodes(library, path, library.statements(path), spellings):
            if isinstance(node, facts.Call) and facts.dotted(node.function) in spellings:
                given = node.args[:1] or [keyword.value for keyword in node.keywords if keyword.name == parameter]
                match given:
                    case [facts.Constant(str(text))]:
                        texts.add(text)
    return texts


def _nodes(library: Library, path: str, code: object, spellings: set[str]) -> Iterator[object]:
    """Yield the nodes of some code, and of those of its functions that mention one of the spellings."""
    for node in facts.walk(code):
        yield node
        if isinstance(node, facts.FunctionDef) and not spellings.isdisjoint(node.words.split()):
            yield from _nodes(library, path, library.body(path, node), spellings)


def _outside_imports(library: Library, path: str) -> list[facts.Import]:
    sketch = library.sketch(path)
    imports = []
    for statement in (*sketch.imports, *sketch.script_imports, *sketch.lazy_imports):
        package = package_of(statement.module)
        if not (statement.level or package in fixed_names("standard_library") or package in library.files):
            imports.append(statement)
    return imports


def _meanings(imports: list[facts.Import]) -> dict[str, str]:
    """Return the dotted name that each imported variable stands for."""
    meanings = {}
    for statement in imports:
        package = package_of(statement.module)
        if statement.name and statement.name != "*":
            meanings[statement.alias or statement.name] = f"{statement.module}.{statement.name}"
        else:
            meanings[statement.alias or package] = statement.module if statement.alias else package
    return meanings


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
