"""Tells whether code that we did not run may put a name in a registry, in which case its absence proves nothing."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from posixpath import dirname

from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import Module
from indexer.lookups.records import RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.names.deferred import DeferredRegistration, find_late
from indexer.plumbing.errors import near
from indexer.workspace.roles import is_test
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts


class UnseenRegistrations:
    def __init__(self, zoo: Zoo, search: LookupSearch, scripts: Scripts) -> None:
        self._m, self._library, self._lookups, self._scripts = zoo.machine, zoo.machine.library, search, scripts
        self.all_late = cache(lambda registry_key: find_late(zoo.machine, search, registry_key, self._having))

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path in self._library.names if not is_test(self._library, path)]

    def holding(self, *texts: str) -> list[str]:
        """The Python files, other than tests, that have one of these in them."""
        return [path for path in self._paths if any(self._library.holds(path, text) for text in texts)]

    def texts_with(self, *texts: str) -> list[bytes]:
        return [self._library.content(path) for path in self.holding(*texts)]

    def _having(self, word: str, pattern: str) -> Iterator[str]:
        """The files that match a pattern, in which `{}` stands for the word."""
        whole, contents = "(?m)" + pattern.replace("{}", re.escape(word)), self._library.tree.contents
        return (path for path in self._paths if contents.holds(path, word) and contents.find(path, whole))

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

    def late(self, registry_key: RegistryKey, name: str) -> list[DeferredRegistration]:
        """The registrations outside any import that may be of this name."""
        return [it for it in self.all_late(registry_key) if it.may_be(name)]

    def mentions(self, function: str) -> list[str]:
        """The files that do more with a function's name than define it."""
        uses = r"^(?![ \t]*(?:async +)?def {}\b|[ \t]*#).*\b{}\b|^[ \t]*@.*\s+(?:async +)?def {}\b"
        return list(self._having(function, uses))

    def may_register(
        self, registry_key: RegistryKey, name: str, *, is_held: bool, late: Sequence[DeferredRegistration]
    ) -> bool:
        """`late` are the registrations outside any import that the program may make."""
        tables = self._lookups.tables.get(registry_key, [])
        if any(it.name == name if it.is_whole else it.name for it in late):
            return True
        if any(table.gap or (name in table.entries and not is_held) for table in tables):
            return True
        names = [it.name for it in self._lookups.entries if (it.registry, it.kind) == registry_key]
        if not is_held and near(name, [*names, *(it.name for it in late)], 0.9) and not self._is_spelled(name):
            return False  # a slip of the hand is far likelier than a registration out of our sight
        return bool(late) or self._has_plug_ins([it.owner for it in tables if it.owner])

    def _is_spelled(self, name: str) -> bool:
        """Whether the name stands where it could be registered, or differs from others only by a number."""
        digits = re.compile(r"\d+")
        is_numbered = any(digits.sub("", it.name) == digits.sub("", name) for it in self._lookups.entries)
        return is_numbered or any(
            self._having(name, r"""(?:class|def) {}\b|regist\w*\([^)]*["']{}["']|["']{}["']\] *=""")
        )

    def _has_plug_ins(self, owners: Sequence[Module]) -> bool:
        """Whether the tree imports a package that we have not read, and that may register with these modules."""
        homes = {it.name.partition(".")[0] for it in owners if it.is_dependency}
        own = [it.path for it in owners if it.path and not it.is_dependency]
        for package, scripts in self.outside_imports.items():
            if package in self._m.followed or package in homes:
                continue
            is_for_effect = any(all(self._scripts.may_import(script, path) for path in own) for script in scripts)
            place = self._m.finder.installed(package)
            text = self._library.content(place.path) if place and place.path else b""
            is_absent = self._library.locate(package) is None
            if is_for_effect or (homes and is_absent) or any(home.encode() in text for home in homes):
                return True
        return False

    @cached_property
    def outside_imports(self) -> dict[str, list[str]]:
        """The packages that scripts import, each with the scripts that do so only for what importing does."""
        found: dict[str, list[str]] = {}
        for path in self._paths:
            sketch = self._library.sketch(path)
            for statement in (*sketch.imports, *sketch.script_imports) if sketch.is_script else ():
                package = statement.module.partition(".")[0]
                if statement.level or package in fixed_names("standard_library") or package in _NEVER_PLUG_INS:
                    continue
                if not self._m.finder.top(package, path, [dirname(path)]):
                    times = self._library.content(path).count((statement.alias or package).encode())
                    is_unused = statement.name is None and times == 1
                    found.setdefault(package, []).extend([path] * is_unused)
        return found


_NEVER_PLUG_INS = {"PIL", "cv2", "matplotlib", "numpy", "pandas", "scipy", "torch", "torchvision", "tqdm", "yaml"}
