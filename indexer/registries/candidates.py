"""Finds the files that might register something as they are imported, without ever losing one.

It works on sketches alone: a file is a candidate if the code that importing it runs can reach a store into a mapping
that lives on, or one of a profile's registrars, or if it holds a table in which some function looks names up. Only
candidates, and what they import, are parsed in full and run.
"""

import functools
import re
from collections.abc import Iterable

from indexer.registries.bindings import Bindings, FileBinding
from indexer.registries.reach import CallSearch
from indexer.registries.registrars import Registrars
from indexer.source.sketch import Sketch
from indexer.workspace.library import Library

_BUILTIN_METHODS = frozenset([*dir(dict), *dir(list), *dir(set), *dir(str)])
"""These say nothing of what they are called on."""

# For a file that cannot be parsed. They only choose it: `phrases.py` says whether it matters.
_WORD = re.compile(r"\w+")
_RUN_BY_IMPORT = re.compile(r"^[ \t]*@([\w.]+)|^(?:\w+ *= *)?([\w.]+)\(", re.MULTILINE)
_BASES = re.compile(r"^class \w+\(([^)]*)", re.MULTILINE)


class CandidateSearch:
    """The search of one tree for its candidates."""

    def __init__(self, library: Library, registrars: Registrars, modelled: Iterable[str] = ()) -> None:
        """The source of the `modelled` packages is never read, even where they are installed."""
        self._library = library
        self._modelled = set(modelled)
        self._is_registrar = functools.cache(registrars.may_register)
        self._bindings = Bindings(library)
        self._looked_up: set[str] = set()
        """The bare names in which some function of the tree looks a varying key up."""
        for sketch in self._bindings.sketches.values():
            self._looked_up.update(sketch.looked_up.split())

    def candidates(self, also_needed: Iterable[str] = ()) -> list[str]:
        """Return the candidates' paths, and start to parse them, with `also_needed` and all that they import."""
        found = []
        for path in sorted(self._bindings.sketches):
            if self._may_register(path, self._bindings.sketches[path]):
                found.append(path)
                self._library.preload([path])  # at once, so that the workers are ahead when the files are run
        self._library.preload(also_needed)
        return found

    def _may_register(self, path: str, sketch: Sketch) -> bool:
        if not sketch.is_readable:
            return self._unreadable_may_register(path)
        if sketch.stores or any(map(self._is_registrar, sketch.mentioned.split())):
            return True
        if any(binding.kind == "table" and binding.name in self._looked_up for binding in sketch.bindings):
            return True
        return self._reach_from(path, sketch).registers()

    def _reach_from(self, path: str, sketch: Sketch) -> CallSearch:
        """Return a search that starts from all that importing a file runs."""
        reach = self._new_reach()
        for word in sketch.called.split():
            reach.use(path, word, counts_outside=False)
        for word in sketch.offered.split():
            reach.use(path, word)
            if "." in word and not self._may_be_outside(path, word):
                # What is given a definition may be a method of an object whose class no word leads to.
                for bound in self._with_last_name(word):
                    reach.add(bound)
        for binding in sketch.bindings:
            if binding.kind == "class":
                for word in binding.words.split():
                    reach.subclass(path, word)
                for word in binding.metaclass.split():
                    reach.use(path, word)
        return reach

    def _may_be_outside(self, path: str, word: str) -> bool:
        return any(isinstance(meaning, str) for meaning in self._bindings.meanings(path, word))

    def _unreadable_may_register(self, path: str) -> bool:
        """Judge a file that cannot be parsed by the lines that look as if importing ran them."""
        source = self._library.tree.contents[path]
        if not source:
            return path in self._library.tree.problems
        text = source.replace(b"\0", b"").decode(errors="replace")  # it may be UTF-16
        if any(map(self._is_registrar, set(_WORD.findall(text)))):
            return True
        reach = self._new_reach()
        for decorator, callee in set(_RUN_BY_IMPORT.findall(text)):
            for bound in self._with_last_name(decorator or callee):
                reach.add(bound)
        for base in _WORD.findall(" ".join(_BASES.findall(text))):
            for bound in self._with_last_name(base):
                reach.add(bound, as_base=True)
        return reach.registers()

    def _with_last_name(self, word: str) -> list[FileBinding]:
        """Return whatever in the tree has the word's last name."""
        name = word.rpartition(".")[2]
        if name in _BUILTIN_METHODS:
            return []
        found = list(self._bindings.of_modules.get(name, ()))
        if "." in word:
            found += self._bindings.members.get(name, ())
        return found

    def _new_reach(self) -> CallSearch:
        return CallSearch(self._bindings, self._is_registrar, self._is_followed)

    def _is_followed(self, dotted: str) -> bool:
        package = dotted.partition(".")[0]
        return package not in self._modelled and self._library.locate(package) is not None
