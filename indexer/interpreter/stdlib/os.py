"""Paths and directory listings, answered from the snapshot of the tree and never from the disk."""

import fnmatch
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, argument, model
from indexer.interpreter.known import fingerprint
from indexer.interpreter.places import as_value, in_snapshot
from indexer.interpreter.stdlib.pure import lifted, pure
from indexer.interpreter.values import (
    MISSING,
    WORKING_DIRECTORY,
    External,
    Instance,
    Keywords,
    Partial,
    Stream,
    Unknown,
    Value,
)
from indexer.plumbing.paths import is_within

_TESTS = {"exists": "exists", "isdir": "is_dir", "isfile": "is_file"}


def _absolute(path: Any) -> str:
    return posixpath.normpath(posixpath.join(WORKING_DIRECTORY, path))


for _name in ("join", "dirname", "basename", "split", "splitext", "normpath", "isabs"):
    MODELS[f"os.path.{_name}"] = pure(getattr(posixpath, _name))
for _name in (
    "joinpath",
    "with_name",
    "with_suffix",
    "relative_to",
    "as_posix",
    "match",
    "__truediv__",
    "__rtruediv__",
):
    MODELS[f"pathlib.Path.{_name}"] = pure(getattr(PurePosixPath, _name))
for _name in ("parent", "name", "stem", "suffix", "suffixes", "parts"):
    ATTRIBUTES[f"pathlib.Path.{_name}"] = partial(
        lambda name, context, path: lifted(context, getattr(path, name, Unknown())), _name
    )
for _name, _text in {"sep": "/", "path.sep": "/", "pardir": "..", "curdir": ".", "extsep": "."}.items():
    ATTRIBUTES[f"os.{_name}"] = partial(lambda text, context, owner: text, _text)
ATTRIBUTES["pathlib.Path.parents"] = lambda context, path: tuple(getattr(path, "parents", ()))[:100]
MODELS.update(dict.fromkeys(("os.path.abspath", "os.path.realpath"), pure(_absolute)))
MODELS.update(dict.fromkeys(("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath"), pure(PurePosixPath)))
MODELS.update(
    {f"pathlib.Path.{name}": pure(lambda path: PurePosixPath(_absolute(path))) for name in ("resolve", "absolute")}
)
MODELS.update(dict.fromkeys(("fnmatch.fnmatch", "fnmatch.fnmatchcase"), pure(fnmatch.fnmatchcase)))
MODELS["os.path.relpath"] = pure(lambda path, start=".": posixpath.relpath(_absolute(path), _absolute(start)))
MODELS["os.fspath"] = pure(str)
MODELS["os.getcwd"] = pure(lambda: WORKING_DIRECTORY)
MODELS["pathlib.Path.cwd"] = lambda context, args, keywords: PurePosixPath(WORKING_DIRECTORY)


@model("os.getenv", "os.environ.get")
def _variable(context: Context, args: list[Value], keywords: Keywords) -> Value:
    context.may_raise()
    return Unknown("it comes from the environment", key=("environment", fingerprint(tuple(args))))


for _name in ("random.random", "random.choice", "random.randint", "time.time", "uuid.uuid4", "builtins.input"):
    MODELS[_name] = lambda context, args, keywords: Unknown("it is different each time")


def inside(context: Context, value: Value) -> str | None:
    """The path in the snapshot that a value stands for, if it lies where we have listed the files."""
    path = in_snapshot(context.library, value)
    return path if path and context.library.lists(path) else None


def _test(test: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    if (path := inside(context, value := argument(args, keywords, 0, "path"))) is None:
        return context.unknown(value, via=test)
    library = context.library
    return library.exists(path) and (test == "exists" or (path in library.entries) == (test == "is_dir"))


for _name, _method in _TESTS.items():
    MODELS[f"os.path.{_name}"] = MODELS[f"pathlib.Path.{_method}"] = partial(_test, _method)


def _names_in(context: Context, value: Value) -> list[str] | None:
    path = inside(context, value)
    return None if path is None else sorted(context.library.entries.get(path, ()))


@model("os.listdir")
def _list(context: Context, args: list[Value], keywords: Keywords) -> Value:
    names = _names_in(context, place := argument(args, keywords, 0, "path"))
    return context.unknown(place) if names is None else lifted(context, names)


@model("pathlib.Path.iterdir")
def _children(context: Context, args: list[Value], keywords: Keywords) -> Value:
    names = _names_in(context, args[0])
    return context.unknown(args[0]) if names is None else tuple(PurePosixPath(str(args[0]), name) for name in names)


@model("os.scandir")
def _scan(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if (names := _names_in(context, place := argument(args, keywords, 0, "path"))) is None:
        return context.unknown(place)
    entries = []
    for name in names:
        path = posixpath.join(str(place), name)
        tests = {name: Partial(External(f"pathlib.Path.{name}"), [path]) for name in _TESTS.values()}
        entries.append(context.call(External("types.SimpleNamespace"), [], {"name": name, "path": path, **tests}))
    listing = tuple(entries)
    return Instance(External("os.scandir"), [], {}, content=listing)


MODELS["os.scandir.__iter__"] = lambda context, args, keywords: getattr(args[0], "content", None)
MODELS["os.scandir.__enter__"] = lambda context, args, keywords: args[0]
MODELS["os.scandir.__exit__"] = lambda context, args, keywords: None


@model("os.walk")
def _walk(context: Context, args: list[Value], keywords: Keywords) -> Value:
    def below(directory: str) -> Iterator[Value]:
        names = _names_in(context, directory) or []
        folders = context.new_list([name for name in names if _test("is_dir", context, [f"{directory}/{name}"], {})])
        yield directory, folders, context.new_list([name for name in names if name not in folders.items])
        for name in folders.items:  # which the loop may have pruned
            yield from below(f"{directory}/{name}") if isinstance(name, str) else [name]

    if inside(context, top := argument(args, keywords, 0, "top")) is None:
        return context.unknown(top)
    return Stream(partial(context.hand_over, below(str(top))))


def _matches(context: Context, value: Value, pattern: Value) -> list[str] | None:
    if (start := inside(context, value)) is None or not isinstance(pattern, str):
        return None
    found, entries = [start], context.library.entries
    for part in pattern.split("/"):
        context.spend(len(found))
        if part == "**":
            found = [place for place in entries if any(is_within(place, top) for top in found)]
        else:
            listed = ((place, name) for place in found for name in entries.get(place, ()))
            found = [f"{place}/{name}" for place, name in listed if fnmatch.fnmatchcase(name, part)]
    return [as_value(path) for path in sorted(found)]


@model("glob.glob", "glob.iglob")
def _glob(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not isinstance(pattern := argument(args, keywords, 0, "pathname"), str) or "root_dir" in keywords:
        return MISSING
    start = posixpath.dirname(pattern.replace("?", "*").replace("[", "*").partition("*")[0])
    rest = pattern[len(start) + 1 :]
    found = _matches(context, start, rest if keywords.get("recursive") else rest.replace("**", "*"))
    return MISSING if found is None else lifted(context, found)


def _path_glob(prefix: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    pattern = argument(args, keywords, 1, "pattern")
    found = _matches(context, args[0], prefix + pattern if isinstance(pattern, str) else None)
    return context.unknown(*args) if found is None else tuple(map(PurePosixPath, found))


MODELS["pathlib.Path.glob"], MODELS["pathlib.Path.rglob"] = partial(_path_glob, ""), partial(_path_glob, "**/")
