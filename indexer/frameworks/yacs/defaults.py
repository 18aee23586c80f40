"""Holds a yacs config against the defaults that the tree and its libraries declare, script by script."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from posixpath import basename, dirname

from indexer.configs.tree import Table
from indexer.constructors.uses import Certainty, Fault
from indexer.frameworks.yacs.keys import MERGES, Declaration, Defaults, Stray
from indexer.interpreter.standard_names import fixed_names
from indexer.launches.pairing import Launches
from indexer.plumbing.paths import is_within, relative
from indexer.workspace.roles import is_test, package_of, project_of
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts

_GIVES_DEFAULTS = re.compile(r"_C|cfg|(?:get|add)_\w*(?:cfg|config)\w*")
_HOLDS_DEFAULTS = re.compile(r"config|cfg|defaults")


class DeclaredKeys:
    def __init__(self, zoo: Zoo, scripts: Scripts, launches: Launches) -> None:
        self._zoo, self._library, self._scripts, self._launches = zoo, zoo.machine.library, scripts, launches
        self._is_called, self._callers = cache(self._find_call), cache(self._find_callers)

    @cached_property
    def _mergers(self) -> list[str]:
        library = self._library
        return [path for path in library.names if library.holds(path, MERGES) and not is_test(library, path)]

    @cached_property
    def _outside(self) -> dict[str, set[str]]:
        """The packages outside the tree from which it takes defaults, or a function that adds some."""
        found: dict[str, set[str]] = {}
        for path in self._library.names:
            sketch = self._library.sketch(path)
            for it in (*sketch.imports, *sketch.script_imports, *sketch.lazy_imports):
                package = it.module.partition(".")[0]
                if it.level or not _GIVES_DEFAULTS.fullmatch(it.name or "") or is_test(self._library, path):
                    continue
                is_ours = self._zoo.machine.finder.top(package, path, [dirname(path)])
                if not is_ours and package not in fixed_names("standard_library"):
                    found.setdefault(package, set()).add(it.name or "")
        return found

    @cached_property
    def _defaults(self) -> Defaults:
        library = self._library
        paths = [path for path in library.names if not is_test(library, path)]
        for place in filter(None, map(self._zoo.machine.finder.installed, self._outside)):
            paths += _config_modules(place.directories) if place.directories else filter(None, [place.path])
        return Defaults({path: library.content(path) for path in paths})

    @cached_property
    def _may_have_more(self) -> bool:
        """Whether a package that is not here adds keys to defaults that are."""
        absent = (names for it, names in self._outside.items() if not self._zoo.machine.finder.installed(it))
        return any(name.startswith("add_") for names in absent for name in names)

    def may_be_in(self, path: str, data: bytes) -> bool:
        if not self._mergers or not path.endswith((".yaml", ".yml")):
            return False
        keys = (key.decode() for key in re.findall(rb"^(?:\xef\xbb\xbf)?(\w+) *:", data, re.MULTILINE))
        return not self._defaults.sections.isdisjoint(keys) and any(self._serves(it, path) for it in self._mergers)

    def _serves(self, merger: str, config: str) -> bool:
        top = package_of(self._library, merger)
        return is_within(config, project_of(self._library, top or merger))

    def merges(self, script: str) -> bool:
        return script in self._mergers

    def faults(self, values: Table, script: str | None = None) -> list[Fault]:
        """The keys that nothing declares; or with a script, those that only code which it does not run declares."""
        strays = self._defaults.strays(values, lambda it: script is None or self._is_run(script, it))
        if script is None:
            return [self._undeclared(it) for it in strays if it.near or not self._may_have_more]
        # One call that is left out is one fault, however many keys it declares.
        causes = {(it.elsewhere.place.file, it.elsewhere.function): it for it in reversed(strays) if it.elsewhere}
        return [self._not_run(it, script) for it in causes.values()] if not self._may_have_more else []

    def _is_run(self, script: str, declaration: Declaration) -> bool:
        path, function = declaration.place.file, declaration.function
        is_ours = path in self._library.names
        # Scripts have functions of the same names. Any other is known by its name alone, however it is imported.
        if is_ours and (not function or path in self._launches.scripts) and not self._scripts.may_import(script, path):
            return False
        return not function or any(self._is_called(script, it) for it in (function, *self._callers(function)))

    def _find_callers(self, function: str) -> list[str]:
        library, scripts = self._library, self._launches.scripts
        paths = (it for it in library.names if function.encode() in library.content(it) and it not in scripts)
        bindings = (it for path in paths for it in library.sketch(path).bindings)
        return [it.owner or it.name for it in bindings if function in re.split(r"[ .]", it.words)]

    def _find_call(self, script: str, function: str) -> bool:
        """In time, that is: before the script's one merge, if it does both in one function."""
        call = re.compile(
            rb"^(?![ \t]*(?:#|def %b\b|from |import )).*?\b%b\b(?![\"'])" % ((function.encode(),) * 2), re.M
        )
        before, *after = self._library.content(script).split(MERGES.encode())
        if len(after) == 1 and not call.search(before) and call.search(re.split(rb"\n(?:def|class) ", after[0])[0]):
            return f"def {function}".encode() in before
        texts = map(self._library.content, self._scripts.files_loaded(script))
        return any(
            function.encode() in text and (call.search(text) or f"{function} as ".encode() in text) for text in texts
        )

    def _undeclared(self, stray: Stray) -> Fault:
        name = ".".join(stray.keys)
        advice = f"did you mean {stray.near!r}?" if stray.near else "remove it, or add it to the defaults"
        certainty = Certainty.LIKELY if self._may_have_more else Certainty.SURE
        return Fault("unknown-key", stray.place, name, f"the defaults declare no {name}", advice, (), certainty)

    def _not_run(self, stray: Stray, script: str) -> Fault:
        assert stray.elsewhere
        name, place, function = ".".join(stray.keys), stray.elsewhere.place, stray.elsewhere.function
        problem = f"{relative(script, self._zoo.base)} merges this file into defaults that have no {name}"
        advice = f"call {function} there before the merge" if function else "declare it there before the merge"
        related = place.location("declared at"), place._replace(file=script, line=1, column=1).location("merged by")
        return Fault("unknown-key", stray.place, name, problem, advice, related, Certainty.LIKELY)


def _config_modules(directories: Sequence[str]) -> Iterator[str]:
    for directory in directories:
        for folder, _, names in os.walk(directory):
            wanted = (it for it in sorted(names) if _HOLDS_DEFAULTS.search(f"{basename(folder)}/{it}"))
            yield from (f"{folder}/{name}" for name in wanted if name.endswith(".py"))
