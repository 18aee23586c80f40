"""Finds the files that might register something as they are imported, without ever losing one.

It works on sketches alone: a file is a candidate if the code that importing it runs can reach a store into a mapping
that lives on, or one of a profile's registrars, or if it holds a table in which some function looks names up.
"""

import functools
import re
from collections.abc import Iterable

from indexer.registries.bindings import Bindings, Bound
from indexer.registries.reach import Reach
from indexer.registries.registrars import Registrars
from indexer.source.sketch import Sketch
from indexer.workspace.library import Library

_COMMON = frozenset(name for kind in (dict, list, set, str) for name in dir(kind))
"""Methods of Python's own types, which say nothing of what they are called on."""
_WORD = re.compile(r"\w+")
_RUN_BY_IMPORT = re.compile(r"^[ \t]*@([\w.]+)|^(?:\w+ *= *)?([\w.]+)\(", re.MULTILINE)
_BASES = re.compile(r"^class \w+\(([^)]*)", re.MULTILINE)


class Search:
    def __init__(self, library: Library, registrars: Registrars, modelled: Iterable[str] = ()) -> None:
        """The source of the `modelled` packages is never read, even where they are installed."""
        self._library, self._modelled = library, set(modelled)
        self._is_registrar = functools.cache(registrars.may_register)
        self._bindings = Bindings(library)
        self.looked_up = {name for it in self._bindings.sketches.values() for name in it.looked_up.split()}
        """The bare names in which some function of the tree looks a varying key up."""

    def candidates(self, also_needed: Iterable[str] = ()) -> list[str]:
        """Parses them too, with `also_needed` and all that they import."""
        found = sorted(path for path, sketch in self._bindings.sketches.items() if self._may_register(path, sketch))
        self._library.preload([*found, *also_needed])
        return found

    def _may_register(self, path: str, sketch: Sketch) -> bool:
        if not sketch.is_readable:
            return self._may_have_registered(path)
        if sketch.stores or any(map(self._is_registrar, sketch.mentioned.split())):
            return True
        if any(it.kind == "table" and it.name in self.looked_up for it in sketch.bindings):
            return True
        reach = self._new_reach()
        for word in sketch.called.split():
            reach.use(path, word, counts_outside=False)
        for word in sketch.offered.split():
            reach.use(path, word)
            if "." in word and not any(isinstance(it, str) for it in self._bindings.meanings(path, word)):
                # What is given a definition may be a method of an object whose class no word leads to.
                for bound in self._named(word):
                    reach.add(bound)
        for binding in sketch.bindings:
            if binding.kind == "class":
                for word in binding.words.split():
                    reach.subclass(path, word)
                for word in binding.metaclass.split():
                    reach.use(path, word)
        return reach.registers()

    def _may_have_registered(self, path: str) -> bool:
        """Of a file that cannot be parsed, only lines that look as if importing ran them can be judged."""
        if not (data := self._library.tree.contents[path]):
            return path in self._library.tree.problems
        text = data.replace(b"\0", b"").decode(errors="replace")
        if any(map(self._is_registrar, set(_WORD.findall(text)))):
            return True
        reach = self._new_reach()
        for decorator, callee in set(_RUN_BY_IMPORT.findall(text)):
            for bound in self._named(decorator or callee):
                reach.add(bound)
        for base in _WORD.findall(" ".join(_BASES.findall(text))):
            for bound in self._named(base):
                reach.add(bound, as_base=True)
        return reach.registers()

    def _named(self, word: str) -> list[Bound]:
        """Whatever in the tree has the word's last name."""
        if (name := word.rpartition(".")[2]) in _COMMON:
            return []
        return [
            *self._bindings.of_modules.get(name, ()),
            *(self._bindings.members.get(name, ()) if "." in word else ()),
        ]

    def _new_reach(self) -> Reach:
        return Reach(self._bindings, self._is_registrar, self._is_followed)

    def _is_followed(self, dotted: str) -> bool:
        package = dotted.partition(".")[0]
        return package not in self._modelled and self._library.locate(package) is not None
