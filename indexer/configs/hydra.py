"""Hydra's list of defaults: which files it brings in, and under which keys."""

import os
import re
from dataclasses import dataclass
from posixpath import dirname

from indexer.configs.tree import Place, Reader, Table, Text, Value
from indexer.plumbing.paths import absolute, ancestors

_GLOBAL = "_global_"
_HEADER = re.compile(rb"^(?:\xef\xbb\xbf)?#[ \t]*@package[ \t]+([\w.]+)", re.MULTILINE)
_GROUP = re.compile(r"((?:(?:optional|override) +)*)([\w/.-]+)(?:@([\w.]*))?")


@dataclass(frozen=True)
class Default:
    place: Place
    option: str = ""
    path: str = ""
    """Empty where we cannot tell which file it is, or where it goes."""
    package: tuple[str, ...] = ()
    is_optional: bool = False
    replaces: bool = False


SELF = Default(Place(""))


def defaults(path: str, values: Table, read: Reader) -> list[Default] | None:
    """In the order in which they are merged. None if the file has no such list."""
    listed = values.get("defaults")
    if not path.endswith((".yaml", ".yml")) or not isinstance(listed, list) or not listed:
        return None
    found = []
    for item in listed:
        if item == "_self_":
            found.append(SELF)
        elif isinstance(item, Text):
            group, _, package = item.partition("@")
            group, slash, option = group.rpartition("/")
            spelling = (group or slash or ".") + f"@{package}" * bool(package)
            found.append(_default(path, spelling, option, item.place, read))
        elif type(item) is Table and len(item) == 1:
            ((group, chosen),) = item.items()
            for option in chosen if isinstance(chosen, list) else [] if chosen is None else [chosen]:
                found.append(_default(path, str(group), option, getattr(option, "place", item.places[group]), read))
        else:
            return None
    return found if SELF in found else [*found, SELF]


def _default(path: str, spelling: str, option: Value, place: Place, read: Reader) -> Default:
    parts = _GROUP.fullmatch(spelling)
    if not parts or not isinstance(option, str) or not re.fullmatch(r"[\w/.+-]+", option):
        return Default(place)
    words, group, written = parts.groups()
    if group.strip("/").partition("/")[0] == "hydra":  # its own settings
        return Default(place, is_optional=True)
    homes = ancestors(dirname(path)) if group.startswith("/") else [dirname(path)]
    file = option if option.endswith((".yaml", ".yml")) else f"{option}.yaml"
    folders = [folder for home in homes if os.path.isdir(folder := absolute(group.strip("/") or ".", home))]
    files = [absolute(file, folder) for folder in folders]
    target = next((it for it in files if read(it) is not None), "".join(files[:1] if group != "/" else []))
    header = _package(read(target)) if target else None
    package = written if written is not None else header or group.strip("/.").replace("/", ".")
    # A package that counts from the top can be placed only in a file that lies at the top itself.
    is_absolute = package.startswith(_GLOBAL) or (written is None and header is not None)
    if is_absolute and group.startswith("/") and _package(read(path)) != _GLOBAL:
        target = ""
    keys = tuple(key for key in package.split(".") if key not in ("", _GLOBAL, "_here_"))
    return Default(place, option, target, keys, "optional" in words, "override" in words)


def _package(data: bytes | None) -> str | None:
    header = _HEADER.search(data or b"")
    return header[1].decode() if header and header[1] != b"_group_" else None


def in_package(values: Table, default: Default) -> Table:
    for key in reversed(default.package):
        inner, values = values, Table(default.place)
        values.put(key, inner, default.place)
    return values


def cleared(values: Table, default: Default, depth: int = 0) -> Table:
    """Without what an earlier choice for the same group has put there."""
    if not default.replaces or not default.package or type(values.get(key := default.package[depth])) is not Table:
        return values
    rest = values.without(key)
    if depth + 1 < len(default.package):
        rest.put(key, cleared(values[key], default, depth + 1), values.places.get(key))
    return rest
