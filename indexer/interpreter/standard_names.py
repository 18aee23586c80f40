"""The names that Python itself defines, kept as data so that every version of Python gives the same lockfile."""

import functools
import os
import re


def _read(table: str) -> str:
    path = os.path.join(os.path.dirname(__file__), "stdlib", f"{table}.txt")
    with open(path, encoding="ascii") as file:
        return file.read()


@functools.cache
def fixed_names(table: str) -> frozenset[str]:
    """Return the names in one table: the modules of the `standard_library`, or what `builtins` or `typing` defines."""
    return frozenset(_read(table).split())


@functools.cache
def _members_by_class() -> dict[str, frozenset[str]]:
    """Read `members.txt`. Each row has a class and then its members, and may go on in indented lines."""
    members_by_class = {}
    for row in re.split(r"\n(?=\S)", _read("members")):
        cls, *members = row.split()
        members_by_class[cls] = frozenset(members)
    return members_by_class


def may_define(cls: str, name: str) -> bool:
    """Return whether a class of the standard library has a member of this name in some version of Python."""
    members = _members_by_class().get(cls, frozenset())
    return name in members or "*" in members
