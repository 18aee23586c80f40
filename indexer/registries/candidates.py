"""Finds the files that might register something as they are imported, without ever losing one.

A file is parsed if its bytes mention a registrar, or a carrier: a name that a parsed file binds to something that
leads to one. It is a candidate if such a word stands in code that importing runs.
"""

import re
from collections.abc import Iterable, Iterator

from indexer.registries.registrars import Registrars
from indexer.source import facts as f
from indexer.workspace.library import Library

_WORD = re.compile(rb"\w+")
_LETTERS = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_FEW_STEMS = 40
_ONLY_AS_CARRIER = "?"
_BY_TEXT = "getattr"  # which reaches a registrar through a string


class Search:
    def __init__(self, library: Library, registrars: Registrars) -> None:
        self._library, self._registrars = library, registrars
        self._carriers: set[str] = set()
        self._words: dict[str, set[str]] = {}

    def candidates(self, also_needed: Iterable[str]) -> list[str]:
        """`also_needed` are parsed meanwhile, to keep the workers busy."""
        library = self._library
        others = {path: library.tree.contents[path] for path in library.names}
        fresh = [path for path, data in others.items() if self._is_suspect(path, data)]
        library.preload(also_needed, alone=fresh, unless=self._acts)
        parsed: list[str] = []
        bindings: list[tuple[str, set[str]]] = []
        while fresh:
            parsed += fresh
            known = set(self._carriers)
            bindings += [binding for path in fresh for binding in self._bindings(path)]
            while more := {name for name, words in bindings if name not in self._carriers and self._any_hot(words)}:
                self._carriers |= more
            for path in fresh:
                del others[path]
            stems = self._carriers - known
            fresh = [path for path, data in others.items() if stems and self._mentions(data, stems)]
            library.preload([], alone=fresh, unless=self._acts)
        return sorted(filter(self._acts, parsed))

    def _is_hot(self, word: str) -> bool:
        return word.removeprefix(_ONLY_AS_CARRIER) in self._carriers or self._registrars.may_register(word)

    def _any_hot(self, words: set[str]) -> bool:
        likely = (*self._registrars.prefixes, _ONLY_AS_CARRIER)
        return not self._carriers.isdisjoint(words) or any(self._is_hot(it) for it in words if it.startswith(likely))

    def _is_suspect(self, path: str, data: bytes) -> bool:
        if not data:
            return path in self._library.tree.problems
        return self._mentions(data.replace(b"\0", b"") if b"\0" in data[:4] else data, self._registrars.stems)

    def _mentions(self, data: bytes, stems: set[str]) -> bool:
        if not all(map(str.isascii, stems)) and not data.isascii():
            return True
        if len(stems) > _FEW_STEMS:
            return self._any_hot({word.decode() for word in set(_WORD.findall(data))})
        for needle in (stem.encode(errors="replace") for stem in stems):
            at = -1
            while (at := data.find(needle, at + 1)) >= 0:
                word = _WORD.match(data, at)
                if word and (at == 0 or data[at - 1] not in _LETTERS) and self._is_hot(word.group().decode()):
                    return True
        return False

    def _acts(self, path: str) -> bool:
        facts = self._library.facts(path)
        if isinstance(facts, f.Unreadable):
            return True
        if path not in self._words:
            self._words[path] = _parts(_import_time_words(facts.body))
        words = self._words[path]
        return _BY_TEXT in words or self._any_hot(words)

    def _bindings(self, path: str) -> Iterator[tuple[str, set[str]]]:
        """Each module-level name, with the words that using it could reach."""
        body = self._library.statements(path)
        origins = {name: "registry" for it in body if isinstance(it, f.Assign) for name in f.words(it.targets)}
        for it in (statement for statement in body if isinstance(statement, f.Import)):
            source = f"{self._library.absolute_module(path, it)}.{it.name or ''}"
            is_ours = source.partition(".")[0] in self._library.namespaces or it.level
            origins[it.alias or it.name or it.module.partition(".")[0]] = source + " ours" * bool(is_ours)

        def reachable(*code: object) -> set[str]:
            words = {word for part in code for word in _words_when_used(part)}
            doubtful = {word for word in words if word.rpartition(".")[2].startswith(self._registrars.prefixes)}
            return _parts(words - doubtful).union(*(self._telling_parts(word, origins, path) for word in doubtful))

        for statement in body:
            if isinstance(statement, f.Import) and statement.alias:
                yield statement.alias, {statement.name or statement.module}
            elif isinstance(statement, f.FunctionDef):
                words = reachable(statement)
                is_indirect = _BY_TEXT in words and any("regist" in word.lower() for word in words)
                yield statement.name, words | self._registrars.stems if is_indirect else words
            elif isinstance(statement, f.ClassDef):
                yield statement.name, reachable(statement.bases, statement.keywords, *statement.body)
            elif isinstance(statement, f.Assign | f.Loop):
                words = reachable(statement[1])
                yield from ((name, words) for name in _parts(f.words(statement[0])))

    def _telling_parts(self, word: str, origins: dict[str, str], path: str) -> list[str]:
        """A word that fits only a profile's wildcard, as `layer.register_anything` does, needs a likely owner."""
        *owners, last = parts = word.split(".")
        if last in self._registrars.stems or not self._registrars.may_register(last):
            return parts
        origin = origins.get(parts[0], origins.get("*", "") if owners else self._library.names[path])
        is_likely = "regist" in " ".join([*owners, origin.replace(last, "")]).lower() or (
            owners and origin.endswith(" ours")
        )
        return parts if is_likely else [*owners, _ONLY_AS_CARRIER + last]


def _words_when_used(code: object) -> Iterable[str]:
    if not isinstance(code, f.FunctionDef):
        return f.words(code)
    defaults = [it.default for it in code.parameters if not isinstance(it.default, f.Constant | None)]
    return [*code.words.split(), *f.words(defaults)]


def _import_time_words(block: f.Block) -> Iterator[str]:
    for statement in f.statements(block):
        match statement:
            case f.FunctionDef():
                yield from f.words(statement.decorators)
            case f.ClassDef():
                yield from f.words([statement.decorators, statement.bases, statement.keywords])
                yield from _import_time_words(statement.body)
            case f.If():
                yield from f.words([arm.test for arm in statement.arms])
            case f.Loop():
                yield from f.words(statement.source)
            case f.Assign() | f.Augment() | f.Evaluate() | f.Delete():
                yield from f.words(statement)


def _parts(words: Iterable[str]) -> set[str]:
    return set(".".join(words).split("."))
