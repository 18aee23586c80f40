"""Paths and directory listings, answered from the snapshot of the tree and never from the disk."""

from __future__ import annotations

import fnmatch
import posixpath
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from indexer.interpreter.texts import pure
from indexer.interpreter.values import DISK, WORKING_DIRECTORY, Native, Unknown, Value, doubt
from indexer.plumbing.paths import is_within

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine
    from indexer.workspace.library import Library


def _absolute(path: Any) -> str:
    return posixpath.normpath(posixpath.join(WORKING_DIRECTORY, path))


_PURE: dict[str, Callable[..., object]] = {
    **{
        f"os.path.{name}": getattr(posixpath, name)
        for name in ("join", "dirname", "basename", "split", "splitext", "normpath")
    },
    **dict.fromkeys(("os.path.abspath", "os.path.realpath"), _absolute),
    **dict.fromkeys(("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath"), PurePosixPath),
    "os.path.relpath": lambda path, start=".": posixpath.relpath(_absolute(path), _absolute(start)),
    "os.fspath": str,
    "os.getcwd": lambda: WORKING_DIRECTORY,
    "pathlib.Path.cwd": lambda: PurePosixPath(WORKING_DIRECTORY),
}
_TESTS = {"exists": "exists", "isdir": "is_dir", "isfile": "is_file"}


def on_disk(value: Value) -> str | None:
    """The path in the snapshot that a value stands for."""
    text = posixpath.normpath(value) if isinstance(value, str | PurePosixPath) else ""
    return text[len(DISK) :] if text.startswith(f"{DISK}/") else None


def _inside(library: Library, value: Value) -> str | None:
    path = on_disk(value)
    return path if path and any(is_within(path, root) for root in library.tree.roots) else None


def call(m: Machine, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    if name in _PURE:
        return pure(_PURE[name], args, keywords)
    match name.removeprefix("os.path."), args:
        case "exists" | "isdir" | "isfile" as test, [path]:
            return _test(m.library, path, _TESTS[test])
        case "os.listdir", [path]:
            return _listing(m.library, path)
        case "glob.glob" | "glob.iglob", [str(pattern)]:
            start = posixpath.dirname(pattern.partition("*")[0])
            rest = pattern[len(start) + 1 :]
            return _glob(m, start, rest if keywords.get("recursive") else rest.replace("**", "*"))
        case "pkgutil.iter_modules" | "pkgutil.walk_packages", _:
            places = args[0] if args else keywords.get("path")
            prefix = args[1] if len(args) > 1 else keywords.get("prefix", "")
            if isinstance(places, list) and len(places) == 1 and isinstance(prefix, str):
                return _modules(m.library, places[0], prefix, deep=name.endswith("packages"))
    return NotImplemented


def _test(library: Library, value: Value, test: str) -> Value:
    if (path := _inside(library, value)) is None:
        return doubt(value)
    return library.exists(path) and (test == "exists" or (path in library.entries) == (test == "is_dir"))


def _listing(library: Library, value: Value) -> Value:
    path = _inside(library, value)
    return sorted(library.entries.get(path, ())) if path else doubt(value)


def _glob(m: Machine, value: Value, pattern: Value) -> Value:
    start = _inside(m.library, value)
    if start is None or not isinstance(pattern, str):
        return doubt(value, pattern)
    found = [start]
    for part in pattern.split("/"):
        m.budget.spend(len(found))
        if part == "**":
            found = [place for place in m.library.entries if any(is_within(place, top) for top in found)]
        else:
            listed = ((place, name) for place in found for name in m.library.entries.get(place, ()))
            found = [f"{place}/{name}" for place, name in listed if fnmatch.fnmatchcase(name, part)]
    return [DISK + path for path in sorted(found)]


class ModuleInfo(tuple[Value, ...]):
    """What pkgutil yields: a finder, a name and whether it is a package."""

    fields = ("module_finder", "name", "ispkg")


def _modules(library: Library, place: Value, prefix: str, *, deep: bool) -> Value:
    if (path := _inside(library, place)) is None:
        return doubt(place)
    found = []
    for name in sorted(library.entries.get(path, ())):
        if library.exists(f"{path}/{name}/__init__.py"):
            found.append(ModuleInfo((Unknown(), prefix + name, True)))
            found += _modules(library, f"{DISK}{path}/{name}", f"{prefix}{name}.", deep=True) if deep else []
        elif name.endswith(".py") and name != "__init__.py":
            found.append(ModuleInfo((Unknown(), prefix + name[:-3], False)))
    return found


def path_attribute(m: Machine, path: PurePosixPath, name: str) -> Value:
    def paths(found: Value) -> Value:
        return [path / item for item in found] if isinstance(found, list) else found

    def matches(args: list[Value], keywords: dict[str, Value]) -> Value:
        pattern = args[0] if args else None
        return paths(_glob(m, path, f"**/{pattern}" if name == "rglob" and isinstance(pattern, str) else pattern))

    if name in ("parent", "name", "stem", "suffix", "parts"):
        return getattr(path, name)
    if name == "parents":
        return list(path.parents)[:100]
    if name in ("joinpath", "with_name", "with_suffix", "relative_to", "as_posix"):
        return Native(lambda args, keywords: pure(getattr(path, name), args, keywords))
    if name in ("resolve", "absolute"):
        return Native(lambda args, keywords: PurePosixPath(_absolute(path)))
    if name in _TESTS.values():
        return Native(lambda args, keywords: _test(m.library, path, name))
    if name == "iterdir":
        return Native(lambda args, keywords: paths(_listing(m.library, path)))
    return Native(matches) if name in ("glob", "rglob") else Unknown()
