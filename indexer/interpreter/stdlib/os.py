"""Paths and directory listings, answered from the library's snapshot of the tree and of installed packages."""

import fnmatch
import posixpath
from collections.abc import Iterator
from functools import partial
from operator import attrgetter
from pathlib import PurePosixPath

from indexer.interpreter.context import Context
from indexer.interpreter.known import fingerprint
from indexer.interpreter.models import attribute, define, define_attribute, define_constant, model
from indexer.interpreter.places import as_value, in_snapshot
from indexer.interpreter.stdlib.classes import partly_known
from indexer.interpreter.stdlib.iteration import iterator
from indexer.interpreter.stdlib.pure import define_pure, lifted
from indexer.interpreter.values import MISSING, WORKING_DIRECTORY, External, Instance, Partial, Stream, Unknown, Value
from indexer.plumbing.paths import is_within

_TESTS = {"exists": "exists", "isdir": "is_dir", "isfile": "is_file"}
_PATH_METHODS = "joinpath with_name with_suffix relative_to as_posix match __truediv__ __rtruediv__"
_MOST_PARENTS = 100


def _absolute(path: str) -> str:
    return posixpath.normpath(posixpath.join(WORKING_DIRECTORY, path))


def _part_of_path(name: str, context: Context, path: PurePosixPath) -> Value:
    return lifted(context, attrgetter(name)(path))


for _name in ("join", "dirname", "basename", "split", "splitext", "normpath", "isabs"):
    define_pure(f"os.path.{_name}", vars(posixpath)[_name])
for _name in ("os.path.abspath", "os.path.realpath"):
    define_pure(_name, _absolute)
for _name, _text in {"sep": "/", "path.sep": "/", "pardir": "..", "curdir": ".", "extsep": "."}.items():
    define_constant(f"os.{_name}", _text)
define_pure("os.path.relpath", lambda path, start=".": posixpath.relpath(_absolute(path), _absolute(start)))
define_pure("os.fspath", str)
define_pure("os.getcwd", lambda: WORKING_DIRECTORY)

for _name in ("Path", "PurePath", "PosixPath"):
    define_pure(f"pathlib.{_name}", PurePosixPath)
for _name in _PATH_METHODS.split():
    define_pure(f"pathlib.Path.{_name}", attrgetter(_name)(PurePosixPath))
for _name in ("resolve", "absolute"):
    define_pure(f"pathlib.Path.{_name}", lambda path: PurePosixPath(_absolute(path)))
for _name in ("parent", "name", "stem", "suffix", "suffixes", "parts"):
    define_attribute(f"pathlib.Path.{_name}", partial(_part_of_path, _name))
define("pathlib.Path.cwd", lambda context, cls: PurePosixPath(WORKING_DIRECTORY))

define_pure("fnmatch.fnmatch", fnmatch.fnmatchcase)
define_pure("fnmatch.fnmatchcase", fnmatch.fnmatchcase)
define_pure("fnmatch.filter", lambda names, pattern: [name for name in names if fnmatch.fnmatchcase(name, pattern)])


@attribute("pathlib.Path.parents")
def _parents(context: Context, path: PurePosixPath) -> Value:
    return tuple(path.parents) if len(path.parts) < _MOST_PARENTS else Unknown()


@model("os.getenv", "os.environ.get")
def _variable(context: Context, key: Value, default: Value = None) -> Value:
    context.may_raise()
    return Unknown("it comes from the environment", key=("environment", fingerprint((key, default))))


@model("random.random", "random.choice", "random.randint", "time.time", "uuid.uuid4", "builtins.input")
def _never_the_same(context: Context, *args: Value) -> Value:
    return Unknown("it is different each time")


def inside(context: Context, value: Value) -> str | None:
    """The path in the snapshot that a value stands for, if it lies where we have listed the files."""
    path = in_snapshot(context.library, value)
    if path is None:
        return None
    context.library.list_installed(path)
    return path if context.library.knows_files_at(path) else None


def _test(test: str, context: Context, path: Value) -> Value:
    place = in_snapshot(context.library, path)  # one test is not worth listing an installed package for
    if place is None or not context.library.knows_files_at(place):
        return context.unknown(path, via=test)
    if test == "exists" or not context.library.exists(place):
        return context.library.exists(place)
    return (place in context.library.entries) == (test == "is_dir")


for _name, _method in _TESTS.items():
    define(f"os.path.{_name}", partial(_test, _method))
    define(f"pathlib.Path.{_method}", partial(_test, _method))


def _names_in(context: Context, directory: Value) -> list[str] | None:
    if (place := inside(context, directory)) is None:
        return None
    names = sorted(context.library.entries.get(place, ()))
    context.spend(len(names) // 10)
    if not names:  # the snapshot has no empty directories, so it may not be there at all
        context.may_raise()
    return names


@model("os.listdir")
def _list(context: Context, path: Value) -> Value:
    names = _names_in(context, path)
    return context.unknown(path) if names is None else lifted(context, names)


@model("pathlib.Path.iterdir")
def _children(context: Context, path: PurePosixPath) -> Value:
    names = _names_in(context, path)
    return context.unknown(path) if names is None else iterator(context, [path / name for name in names])


@model("os.scandir")
def _scan(context: Context, path: Value) -> Value:
    if (names := _names_in(context, path)) is None:
        return context.unknown(path)
    entries = []
    for name in names:
        whole = posixpath.join(str(path), name)
        tests = {test: Partial(External(f"pathlib.Path.{test}"), [whole]) for test in _TESTS.values()}
        entries.append(partly_known(context, name=name, path=whole, **tests))
    return Instance(External("os.scandir"), [], {}, content=tuple(entries))


@model("os.scandir.__iter__")
def _entries(context: Context, listing: Instance) -> Value:
    return listing.content


define("os.scandir.__enter__", lambda context, listing: listing)
define("os.scandir.__exit__", lambda context, listing, *error: None)


@model("os.walk")
def _walk(context: Context, top: Value, *, followlinks: Value = False) -> Value:
    def below(directory: str) -> Iterator[Value]:
        folders, files = context.new_list([]), context.new_list([])
        for name in _names_in(context, directory) or []:
            is_folder = _test("is_dir", context, posixpath.join(directory, name))
            (folders if is_folder else files).items.append(name)
        yield directory, folders, files
        for folder in folders.items:  # which the loop may have pruned
            yield from below(posixpath.join(directory, folder)) if isinstance(folder, str) else [folder]

    if inside(context, top) is None:
        return context.unknown(top)
    return Stream(partial(context.hand_over, below(str(top))))


def _matches(context: Context, directory: Value, pattern: str) -> list[str] | None:
    if (start := inside(context, directory)) is None:
        return None
    found, entries = [start], context.library.entries
    for part in pattern.split("/"):
        if part == "**":
            context.spend(1 + len(found) * len(entries) // 10)
            found = [place for place in entries if any(is_within(place, top) for top in found)]
        else:
            listed = [(place, name) for place in found for name in entries.get(place, ())]
            context.spend(1 + len(listed) // 5)
            found = [f"{place}/{name}" for place, name in listed if fnmatch.fnmatchcase(name, part)]
    return [as_value(path) for path in sorted(found)]


@model("glob.glob", "glob.iglob")
def _glob(context: Context, pathname: str, *, recursive: Value = False) -> Value:
    start = posixpath.dirname(pathname.replace("?", "*").replace("[", "*").partition("*")[0])
    rest = pathname[len(start) + 1 :]
    found = _matches(context, start, rest if recursive else rest.replace("**", "*"))
    return MISSING if found is None else lifted(context, found)


def _path_glob(prefix: str, context: Context, path: Value, pattern: str) -> Value:
    found = _matches(context, path, prefix + pattern)
    return context.unknown(path) if found is None else iterator(context, [PurePosixPath(match) for match in found])


define("pathlib.Path.glob", partial(_path_glob, ""))
define("pathlib.Path.rglob", partial(_path_glob, "**/"))
