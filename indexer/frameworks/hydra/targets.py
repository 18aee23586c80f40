"""The mappings of a config that name a class or a function by its dotted path."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from indexer.configs.operations import GAP
from indexer.configs.tree import CONTAINERS, UNKNOWN, Table, Text, Value
from indexer.constructors.uses import NO_REGISTRY, Program, Use
from indexer.lookups.patterns import settled

_HYDRA, _LIGHTNING = "_target_", "class_path"
_HYDRAS_OWN = (_HYDRA, "_args_", "_convert_", "_partial_", "_recursive_")
_PATH_KEYS = ("target", "class", "cls", "type", "name", "class_name", "_class_", "callable", "object")
_ARGUMENT_KEYS = ("params", "args", "kwargs", "init_args", "arguments")
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)+")
_IMPORTS = re.compile(rb"(?:import_module|locate|__import__)\(")
_SPLITS = re.compile(rb"""locate\(|\.(?:rsplit|rpartition)\(\s*["']\.["']""")
_INSTANTIATES = re.compile(rb"instantiate\w*\(\s*((?:[^,()]|\([^()]*\))*)(,\s*[^\s)])?")


class Targets:
    def __init__(self, texts_with: Callable[[str], list[bytes]]) -> None:
        """`texts_with` gives those of the tree's Python files that have some text in them."""
        self._texts_with = texts_with

    @cached_property
    def _own_keys(self) -> dict[str, str]:
        """The keys that a loader of the tree's own takes a path from, each with the key of the arguments or a dot."""
        found = {}
        for text in (text for word in ("locate(", ".rsplit(", ".rpartition(") for text in self._texts_with(word)):
            if b"getattr" in text or b"locate(" in text:
                for key in _PATH_KEYS if _SPLITS.search(text) and _IMPORTS.search(text) else ():
                    if re.search(rb"""(?:\[|\.get\(|\.pop\()["']%b["']""" % key.encode(), text):
                        spreads = (rb"""\*\*[^\n]*["'.]%b\b""" % it.encode() for it in _ARGUMENT_KEYS)
                        inner = (
                            it for it, spread in zip(_ARGUMENT_KEYS, spreads, strict=True) if re.search(spread, text)
                        )
                        is_popped = re.search(rb"""(\w+)\.pop\(["']%b["'][^@]*?\*\*\1\)""" % key.encode(), text)
                        found[key] = next(inner, "." if is_popped else "")
        return found

    @cached_property
    def _calls(self) -> list[tuple[set[str], bool]]:
        """For each call of `instantiate`: the keys by which it gets its config, and whether it adds arguments."""
        texts = self._texts_with("instantiate")
        calls = (it for text in texts for it in _INSTANTIATES.finditer(text) if text[: it.start()][-4:] != b"def ")
        return [(set(re.findall(r"\w+", it[1].decode(errors="replace"))[1:]), bool(it[2])) for it in calls]

    @cached_property
    def _is_called_by_hand(self) -> bool:
        """Whether some code takes the class out of a `_target_`, to call it in a way of its own."""
        pattern = re.compile(rb"get_(?:class|method|object)\([^)]*_target_")
        return any(map(pattern.search, self._texts_with("_target_")))

    def may_be_in(self, data: bytes) -> bool:
        keys = (_HYDRA, _LIGHTNING, *self._own_keys)
        return any(
            re.search(rb"""\b%b["']?[ \t]*[:=][ \t]*["']?\w+\.\w""" % key.encode(), data)
            for key in keys
            if key.encode() in data
        )

    def uses(self, value: Value, trail: tuple[str, ...], *, is_whole: bool) -> Iterator[Use]:
        """`trail` has the keys above the value. Unless it `is_whole`, more arguments may come from elsewhere."""
        if type(value) is Table and (key := self._path_key(value)):
            keywords, positional = self._arguments(value, key)
            if keywords is not None:
                keywords.place = value[key].place
                keywords.is_open |= not (is_whole and self._gets_no_more(trail))
            yield Use(NO_REGISTRY, value[key], keywords, value[key].place, Program(), positional)
        for name, item in value.items() if type(value) is Table else enumerate(value):
            if type(item) in CONTAINERS and (name != "hydra" or len(trail) > 1):
                is_built_with_it = type(value) is not Table or value.get("_recursive_") is not False
                yield from self.uses(item, (*trail, str(name)), is_whole=is_whole and is_built_with_it)

    def _path_key(self, table: Table) -> str | None:
        keys = (key for key in (_HYDRA, _LIGHTNING, *self._own_keys) if isinstance(table.get(key), Text))
        for key in keys:
            # A common key holds file names and other dotted text too, so there it must end as a class's name does.
            is_class = key in (_HYDRA, _LIGHTNING, "target") or table[key].rpartition(".")[2][:1].isupper()
            if _DOTTED.fullmatch(table[key]) and is_class:
                return key
        return None

    def _arguments(self, table: Table, key: str) -> tuple[Table | None, tuple[Value, ...]]:
        if key == _HYDRA:
            if self._is_called_by_hand:
                return None, ()
            keywords = self._built(table.without(*_HYDRAS_OWN))
            keywords.is_open = table.get("_partial_", False) is not False
            listed = table.get("_args_", [])
            return keywords, (UNKNOWN,) * len(listed) if isinstance(listed, list) else (GAP,)
        inner = "init_args" if key == _LIGHTNING else self._own_keys[key]
        given = table.without(key) if inner == "." else table.get(inner, Table()) if inner else None
        if type(given) is not Table:
            return None, ()
        keywords = self._built(given)
        # Lightning links arguments in code, and takes `a.b` for a key of the argument `a`.
        keywords.is_open = key == _LIGHTNING
        return keywords.without(*(it for it in keywords if "." in str(it) or str(it).endswith("+"))), ()

    def _built(self, table: Table) -> Table:
        """A part that has a path of its own arrives as an object."""
        keywords: Table = settled(table)
        for key, item in table.items():
            if type(item) in CONTAINERS:
                keywords[key] = UNKNOWN
        return keywords

    def _gets_no_more(self, trail: tuple[str, ...]) -> bool:
        """Whether the code builds the part under these keys, and never with arguments of its own."""
        extended = (keys for keys, adds in self._calls if adds)
        is_built = any(keys.intersection(trail) for keys, _ in self._calls)
        return is_built and all(keys and keys.isdisjoint(trail) for keys in extended)
