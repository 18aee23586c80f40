"""The names that Python itself defines, kept as data so that every Python gives one lockfile."""

import functools
import os
import re


def _read(table: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "stdlib", f"{table}.txt"), encoding="ascii") as file:
        return file.read()


@functools.cache
def fixed_names(table: str) -> frozenset[str]:
    """The names of the `standard_library`'s modules, or those in `builtins` or `typing`."""
    return frozenset(_read(table).split())


@functools.cache
def _members() -> dict[str, frozenset[str]]:
    """Each row has a class and then its members. A `*` stands for any."""
    rows = [row.split() for row in re.split(r"\n(?=\S)", _read("members"))]
    return {row[0]: frozenset(row[1:]) for row in rows}


def may_define(cls: str, name: str) -> bool:
    """Whether a class of the standard library has a member of this name in some version of Python."""
    members = _members().get(cls, frozenset())
    return name in members or "*" in members
