"""What a file's code can do to the import system, judged by the names that it uses and not by its text."""

from collections.abc import Iterable

from indexer.source import facts

_IMPORTERS = ("import_module", "__import__", "spec_from_file_location")
"""The standard library's functions that import a module whose name, or file, is a value."""


def may_have_any(words: list[str], imports: Iterable[facts.Import]) -> bool:
    """Tell whether a file mentions or imports a name without which it has none of these abilities. Most do not."""
    text = " ".join([*words, *(f"{statement.module}.{statement.name}" for statement in imports)])
    return any(word in text for word in ("sys", "exec", *_IMPORTERS))


def full_names(words: Iterable[str], imports: Iterable[facts.Import]) -> set[str]:
    """Return dotted names with their import aliases undone: `s.path` is `sys.path` after `import sys as s`."""
    origins = {}
    for statement in imports:
        if statement.name:
            origins[statement.alias or statement.name] = f"{statement.module}.{statement.name}"
        elif statement.alias:
            origins[statement.alias] = statement.module
    found = set()
    for word in words:
        head, dot, rest = word.partition(".")
        found.add(origins[head] + dot + rest if head in origins else word)
    return found


def uses_import_path(names: Iterable[str]) -> bool:
    """Tell whether `sys.path`, or a method of it, is among some full names. `os.sys.path` is the same list."""
    return any(".sys.path." in f".{name}." for name in names if "sys" in name)


def imports_by_name(names: Iterable[str]) -> bool:
    """Tell whether one of some full names is a function that imports whatever it is told to."""
    return any(name.rpartition(".")[2] in _IMPORTERS for name in names if name.endswith(_IMPORTERS))


def has_main_test(block: facts.Block) -> bool:
    """Tell whether some code compares `__name__` with `"__main__"`."""
    for fact in facts.walk(block):
        if isinstance(fact, facts.Chain) and facts.Name("__name__") in fact.operands:
            constants = (inner for inner in facts.walk(fact) if isinstance(inner, facts.Constant))
            if any(constant.value == "__main__" for constant in constants):
                return True
    return False
