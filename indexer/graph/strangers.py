"""Tells whether code that we did not run may put a name in a registry, in which case its absence proves nothing."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from posixpath import dirname

from indexer.configs.lookups.asks import Shelf
from indexer.configs.lookups.search import Search
from indexer.graph.assemble import Zoo
from indexer.interpreter.names import fixed_names
from indexer.plumbing.errors import near
from indexer.registries.roles import is_test
from indexer.source import facts as f

_CHANGES = r"\.(?:\w*regist\w*|update|setdefault|add\w*)\b|\[[^\n]*\] *=[^=]"


class Strangers:
    def __init__(self, zoo: Zoo, lookups: Search) -> None:
        self._m, self._library, self._lookups = zoo.machine, zoo.machine.library, lookups
        self._has_late_registrations = cache(self._find_late_registrations)

    @cached_property
    def texts(self) -> dict[str, bytes]:
        return {path: self._library.content(path) for path in self._library.names if not is_test(self._library, path)}

    def _having(self, word: str, pattern: str) -> Iterator[str]:
        """The files that match a pattern, in which `{}` stands for the word."""
        needle, whole = word.encode(errors="replace"), pattern.replace("{}", re.escape(word)).encode(errors="replace")
        return (path for path, text in self.texts.items() if needle in text and re.search(whole, text, re.MULTILINE))

    def is_a_key(self, name: str) -> bool:
        """Whether some dict of the tree has it for a key, as a table of other names would."""
        return any(self._having(name, r"""["']{}["'] *:[^\n]*\S"""))

    def takes_out(self, key: str) -> bool:
        """Whether some code of the tree takes this key out of a mapping."""
        return any(self._having(key, r"""(?:pop\(|delattr\(.*)\s*["']{}["']|^[ \t]*del .*\b{}\b"""))

    def puts_in(self, key: str) -> bool:
        """Whether some code of the tree puts this key in a mapping, or may lay one config over another."""
        puts = r"""setdefault\(\s*["']{}["']|["']{}["']\] *=[^=]|(?<!\bself)\.{} *=[^=]|update\(.*\b{}\b"""
        return any(self._having(key, puts)) or any(self._having("merge", r"(?i){}\w*\(.*(?:cfg|conf|opt|default)"))

    def defining(self, name: str) -> str | None:
        return next(self._having(name, r"^(?:class|def) {}\b"), None)

    def may_register(self, shelf: Shelf, name: str, *, is_held: bool) -> bool:
        tables = self._lookups.tables[shelf]
        if any(table.gap or (name in table.entries and not is_held) for table in tables):
            return True
        entries = [it for it in self._lookups.entries if (it.registry, it.kind) == shelf]
        if not is_held and near(name, (it.name for it in entries), 0.9) and not self._is_spelled(name):
            return False  # a slip of the hand is far likelier than a registration out of our sight
        homes = {it.owner.name.partition(".")[0] for it in tables if it.owner and it.owner.is_dependency}
        return self._has_late_registrations(shelf) or self._has_plug_ins(homes)

    def _is_spelled(self, name: str) -> bool:
        """Whether the name stands where it could be registered, or differs from others only by a number."""
        digits = re.compile(r"\d+")
        is_numbered = any(digits.sub("", it.name) == digits.sub("", name) for it in self._lookups.entries)
        return is_numbered or any(
            self._having(name, r"""(?:class|def) {}\b|regist\w*\([^)]*["']{}["']|["']{}["']\] *=""")
        )

    def _find_late_registrations(self, shelf: Shelf) -> bool:
        """Whether a function that no import runs, or the part of a script under `__main__`, registers something."""
        entries = [it for it in self._lookups.entries if (it.registry, it.kind) == shelf]
        stacks = [list(it.at.frame.stack()) for it in entries if it.at.frame]
        ran = {(call.function.scope.module.path, call.function.definition.name) for stack in stacks for call in stack}
        registrars = {
            call.function.definition.name for stack in stacks for call in stack if call.function.scope.kind == "module"
        }
        for profile in {it.profile.name: it.profile for it in entries}.values():
            calls = (call for it in profile.registrars if it.kind == shelf.kind for call in it.call)
            registrars.update(call.rpartition(".")[2] for call in calls if not call.endswith(".register"))
        variables = self._lookups.variables(shelf)
        is_shared = sum(it.registry == shelf.registry for it in self._lookups.tables) > 1
        changes = rf"\.\w*regist\w*_{re.escape(shelf.kind)}\b" if is_shared else _CHANGES
        searches = [(it, rf"^[ \t]+(?!def |#|>>>)[^\n]*\b{{}}(?:{changes})") for it in variables]
        searches += [(it, r"^[ \t]+(?:@(?:\w+\.)*{}\b|(?!def |#|>>>)[^\n]*\b{}\()") for it in registrars]
        for word, pattern in searches:
            for path in self._having(word, pattern):
                for name, words in _late_code(self._library.statements(path)):
                    is_mentioned = any(word in it.split(".") and not it.endswith(".get") for it in words)
                    if (
                        is_mentioned
                        and (path, name) not in ran
                        and (word in registrars or _may_change(words, word, changes))
                    ):
                        return True
        return False

    def _has_plug_ins(self, homes: set[str]) -> bool:
        """Whether the tree imports a package that we have not read, and that may register with the registry."""
        for package, is_for_effect in self.outside_imports.items():
            if package in self._m.followed or package in homes:
                continue
            place = self._m.finder.installed(package)
            text = self._library.content(place.path) if place and place.path else b""
            is_absent = self._library.locate(package) is None
            if is_for_effect or (homes and is_absent) or any(home.encode() in text for home in homes):
                return True
        return False

    @cached_property
    def outside_imports(self) -> dict[str, bool]:
        """The packages that scripts import, and whether that is for the sake of what importing does."""
        found: dict[str, bool] = {}
        for path, text in self.texts.items():
            sketch = self._library.sketch(path)
            for statement in (*sketch.imports, *sketch.script_imports) if sketch.is_script else ():
                package = statement.module.partition(".")[0]
                if statement.level or package in fixed_names("standard_library") or package in _NEVER_PLUG_INS:
                    continue
                if not self._m.finder.top(package, path, [dirname(path)]):
                    is_unused = statement.name is None and text.count((statement.alias or package).encode()) == 1
                    found[package] = found.get(package, False) or is_unused
        return found


_NEVER_PLUG_INS = {"PIL", "cv2", "matplotlib", "numpy", "pandas", "scipy", "torch", "torchvision", "tqdm", "yaml"}


def _may_change(words: set[str], variable: str, changes: str) -> bool:
    return any(it.endswith(variable) or re.search(re.escape(variable) + f"(?:{changes})", it) for it in words)


def _late_code(statements: list[f.Statement]) -> Iterator[tuple[str, set[str]]]:
    """The name and the words of each piece of a file that importing it does not run by itself."""
    for statement in statements:
        if isinstance(statement, f.FunctionDef):
            yield statement.name, set(statement.words.split())
        elif isinstance(statement, f.ClassDef):
            yield from _late_code(list(statement.body))
        elif isinstance(statement, f.If) and "__name__" in f.words(statement.arms[0].test):
            yield "", f.words(statement.arms[0].body)
