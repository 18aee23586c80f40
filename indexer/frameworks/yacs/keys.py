"""yacs refuses a key of a config that the defaults do not declare. This finds the declarations, and those keys.

It goes by the text of assignments, and takes every one that could declare a key to do so.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from indexer.configs.tree import Place, Table
from indexer.plumbing.errors import near

MERGES = "merge_from_file("
_STEP = r"""(?:\.\w+|\[["']\w+["']\])"""
_ASSIGNMENT = re.compile(rf"^([ \t]*)(\w+)({_STEP}+) *(?::[^=\n]+)?=(?!=) *([^\n#]*)", re.MULTILINE)
_NODE = re.compile(r"(?:\w+\.)*(?:CN|CfgNode)\((?:new_allowed=False)?\)\s*")
_FUNCTION = re.compile(r"^(?:(?:async +)?def (\w+)|class |if )", re.MULTILINE)
_OPENED = re.compile(r"(\w+)\.set_new_allowed\(\s*(?!False)")
_OF_VERSION_1 = (("MODEL", "WEIGHT"), ("TEST", "AUG_ON"))
"""By these, detectron2 takes a config to be an old one, whose keys it renames."""


@dataclass(frozen=True)
class Declaration:
    keys: tuple[str, ...]
    """Those after the variable, which may itself be a part of the config."""
    place: Place
    function: str
    """The one that must be called for it, if any."""
    is_node: bool
    """It makes a mapping that takes no keys but those that are declared in turn."""
    is_from_top: bool = False
    """The variable is known to be the whole config."""


@dataclass(frozen=True)
class Stray:
    keys: tuple[str, ...]
    place: Place
    elsewhere: Declaration | None = None
    """Where it is declared, by code that the script does not run."""
    near: str = ""


class Defaults:
    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self._texts = {path: data.decode("utf-8-sig", "replace") for path, data in sources.items()}
        self._declarations: dict[str, list[Declaration]] = defaultdict(list)
        self._opened: set[str] = set()
        self._has_old_versions = any("def guess_version" in text for text in self._texts.values())
        for path, text in self._texts.items():
            for declaration in _declarations(path, text):
                self._declarations[declaration.keys[-1]].append(declaration)
            self._opened.update(_OPENED.findall(text) if "set_new_allowed" in text else ())
        everything = [it for some in self._declarations.values() for it in some]
        self.sections = {it.keys[0] for it in everything if it.is_node and len(it.keys) == 1}
        self._is_opened_at_top = bool(self._opened - self._declarations.keys())
        self._has_top = any(re.search(rf"^\w+ *= *{_NODE.pattern}$", it, re.MULTILINE) for it in self._texts.values())

    def _of(self, keys: tuple[str, ...]) -> list[Declaration]:
        return [
            it
            for it in self._declarations.get(keys[-1], ())
            if keys[0 if it.is_from_top else -len(it.keys) :] == it.keys
        ]

    def strays(self, values: Table, is_run: Callable[[Declaration], bool]) -> list[Stray]:
        """The outermost keys that are not declared. A file that has more of those than of others is no such config."""
        is_old = values.get("VERSION") == 1 or any(
            type(values.get(section)) is Table and key in values[section] for section, key in _OF_VERSION_1
        )
        if self._is_opened_at_top or (is_old and self._has_old_versions):
            return []
        is_ours = not self.sections.isdisjoint(values) and self._has_top
        found = list(self._keys(values, (), is_run, is_closed=is_ours))
        strays = [it for it in found if it]
        return strays if 2 * sum(it.elsewhere is None for it in strays) <= len(found) else []

    def _keys(
        self, table: Table, above: tuple[str, ...], is_run: Callable[[Declaration], bool], *, is_closed: bool
    ) -> Iterator[Stray | None]:
        """None for each key that is declared."""
        for key, value in table.items():
            keys = (*above, str(key))
            declarations = self._of(keys)
            if declarations and (not is_closed or any(map(is_run, declarations))):
                yield None
            elif is_closed and key in table.places and not self._may_be_declared(str(key)):
                yield Stray(keys, table.places[key], next(iter(declarations), None), self._near(keys, table))
                continue
            if type(value) is Table and key not in self._opened:
                exact = [it for it in declarations if it.keys == keys]
                is_node = bool(exact) and all(it.is_node for it in exact)
                yield from self._keys(value, keys, is_run, is_closed=is_node)

    def _may_be_declared(self, key: str) -> bool:
        """By `setattr`, a mapping or a second assignment on a line; or it is registered as deprecated."""
        word = re.escape(key)
        pattern = re.compile(
            rf"""["'](?:\w+\.)*{word}["']|[(,] *{word}=|\.{word} *,[\w., ]*=[^=]|[;=,] *[\w.]+\.{word} *=[^=]"""
        )
        return any(key in text and pattern.search(text) for text in self._texts.values())

    def _near(self, keys: tuple[str, ...], table: Table) -> str:
        siblings = (key for key, some in self._declarations.items() if any(it.keys[:-1] == keys[:-1] for it in some))
        by_case = {key.upper(): key for key in siblings if key not in table}
        return next((by_case[it] for it in near(keys[-1].upper(), by_case, 0.75)), "")


def _declarations(path: str, text: str) -> Iterator[Declaration]:
    heads = list(_FUNCTION.finditer(text))
    starts, line, counted = [it.start() for it in heads], 1, 0
    made = (
        re.findall(rf"^(\w+) *= *{_NODE.pattern}$", text, re.MULTILINE) if "CN(" in text or "CfgNode(" in text else []
    )
    tops = {it for it in made if it == "_C" and not re.search(r"\.\w+ *= *_C\b(?!\.[A-Z])", text)}
    for match in _ASSIGNMENT.finditer(text):
        indent, variable, steps, value = match.groups()
        keys = tuple(re.findall(r"\w+", steps))
        keys = keys[1:] if variable == "self" else keys
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if keys:
            head = bisect_left(starts, match.start()) - 1
            function = (heads[head][1] or "") if indent and head >= 0 else ""
            place = Place(path, line, len(indent) + 1)
            yield Declaration(keys, place, function, bool(_NODE.fullmatch(value)), variable in tops)
