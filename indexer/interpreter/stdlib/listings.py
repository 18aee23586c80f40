"""Which files there are, answered from the library's snapshot of the tree and of installed packages, as for:

for file in os.listdir(os.path.dirname(__file__)):
    importlib.import_module(f"models.{file[:-3]}")
"""

import fnmatch
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from indexer.interpreter.context import Context
from indexer.interpreter.models import define, model
from indexer.interpreter.places import as_value, in_snapshot
from indexer.interpreter.stdlib.classes import partly_known
from indexer.interpreter.stdlib.iteration import iterator
from indexer.interpreter.stdlib.pure import lifted
from indexer.interpreter.values import MISSING, External, Instance, List, Partial, Stream, Value
from indexer.plumbing.paths import is_within

# Each test of `os.path`, with its name as a method of `Path` and of the entries of `os.scandir`.
_FILE_TESTS = {"exists": "exists", "isdir": "is_dir", "isfile": "is_file"}


def listed_path(context: Context, value: Value) -> str | None:
    """Return the path in the snapshot that a value stands for, if it lies where we have listed the files."""
    path = in_snapshot(context.library, value)
    if path is None:
        return None
    context.library.list_installed(path)
    return path if context.library.knows_files_at(path) else None


def _file_test(test: str, context: Context, path: Value) -> Value:
    snapshot_path = in_snapshot(context.library, path)  # one test is not worth listing an installed package for
    if snapshot_path is None or not context.library.knows_files_at(snapshot_path):
        return context.unknown(path, via=test)
    exists = context.library.exists(snapshot_path)
    if test == "exists" or not exists:
        return exists
    is_directory = snapshot_path in context.library.entries
    return is_directory if test == "is_dir" else not is_directory


for _name, _method in _FILE_TESTS.items():
    define(f"os.path.{_name}", partial(_file_test, _method))
    define(f"pathlib.Path.{_method}", partial(_file_test, _method))


def _names_in(context: Context, directory: Value) -> list[str] | None:
    """Return the sorted names in a directory, or None if we have not listed it."""
    snapshot_path = listed_path(context, directory)
    if snapshot_path is None:
        return None
    names = sorted(context.library.entries.get(snapshot_path, ()))
    context.spend(len(names) // 10)
    if not names:  # the snapshot has no empty directories, so it may not be there at all
        context.may_raise()
    return names


@model("os.listdir")
def _list_directory(context: Context, path: Value) -> Value:
    names = _names_in(context, path)
    return context.unknown(path) if names is None else lifted(context, names)


@model("pathlib.Path.iterdir")
def _children(context: Context, path: PurePosixPath) -> Value:
    names = _names_in(context, path)
    if names is None:
        return context.unknown(path)
    return iterator(context, [path / name for name in names])


@model("os.scandir")
def _scan_directory(context: Context, path: Value) -> Value:
    names = _names_in(context, path)
    if names is None:
        return context.unknown(path)
    entries = []
    for name in names:
        entry_path = posixpath.join(str(path), name)
        tests = {test: Partial(External(f"pathlib.Path.{test}"), [entry_path]) for test in _FILE_TESTS.values()}
        entries.append(partly_known(context, name=name, path=entry_path, **tests))
    return Instance(External("os.scandir"), [], {}, content=tuple(entries))


@model("os.scandir.__iter__")
def _entries(context: Context, listing: Instance) -> Value:
    return listing.content


define("os.scandir.__enter__", lambda context, listing: listing)
define("os.scandir.__exit__", lambda context, listing, *error: None)


@model("os.walk")
def _walk(context: Context, top: Value, *, followlinks: Value = False) -> Value:
    if listed_path(context, top) is None:
        return context.unknown(top)
    return Stream(partial(context.hand_over, _walk_from(context, str(top))))


def _walk_from(context: Context, directory: str) -> Iterator[Value]:
    folders = context.new_list([])
    files = context.new_list([])
    for name in _names_in(context, directory) or []:
        if _file_test("is_dir", context, posixpath.join(directory, name)):
            folders.items.append(name)
        else:
            files.items.append(name)
    yield directory, folders, files
    for folder in folders.items:  # which the loop may have pruned by now
        if isinstance(folder, str):
            yield from _walk_from(context, posixpath.join(directory, folder))
        else:
            yield folder  # a gap, left by pruning that could not be followed


def _matches(context: Context, directory: Value, pattern: str, *, finds_hidden: bool) -> list[str] | None:
    """Return the sorted paths that match a glob pattern in a directory, or None if we have not listed that.

    The wildcards of `pathlib` find names that start with a dot, and those of `glob` do not.
    """
    start = listed_path(context, directory)
    if start is None:
        return None
    paths = [start]
    for part in pattern.split("/"):
        parents = paths
        paths = _directories_within(context, parents) if part == "**" else _matching_children(context, parents, part)
        if not finds_hidden and not part.startswith("."):
            paths = [path for path in paths if not _is_hidden_below(path, parents)]
    return [as_value(path) for path in sorted(paths)]


def _is_hidden_below(path: str, directories: list[str]) -> bool:
    """Return whether a name that starts with a dot lies on the way to a path, from the nearest of the directories."""
    while "/." in path and path not in directories:
        path, name = posixpath.split(path)
        if name.startswith("."):
            return True
    return False


def _directories_within(context: Context, tops: list[str]) -> list[str]:
    directories = context.library.entries
    context.spend(1 + len(tops) * len(directories) // 10)
    return [directory for directory in directories if any(is_within(directory, top) for top in tops)]


def _matching_children(context: Context, directories: list[str], pattern: str) -> list[str]:
    children = []
    for directory in directories:
        children += [(directory, name) for name in context.library.entries.get(directory, ())]
    context.spend(1 + len(children) // 5)
    return [f"{directory}/{name}" for directory, name in children if fnmatch.fnmatchcase(name, pattern)]


@model("glob.glob")
def _glob(context: Context, pathname: str, *, recursive: Value = False) -> Value:
    before_wildcards = pathname.replace("?", "*").replace("[", "*").partition("*")[0]
    directory = posixpath.dirname(before_wildcards)
    pattern = pathname[len(directory) + 1 :]
    if not recursive:
        pattern = pattern.replace("**", "*")
    paths = _matches(context, directory, pattern, finds_hidden=False)
    return MISSING if paths is None else lifted(context, paths)


@model("glob.iglob")
def _iterate_glob(context: Context, pathname: str, *, recursive: Value = False) -> Value:
    paths = _glob(context, pathname, recursive=recursive)
    return iterator(context, paths.items) if isinstance(paths, List) else paths


def _path_glob(prefix: str, context: Context, path: Value, pattern: str) -> Value:
    paths = _matches(context, path, prefix + pattern, finds_hidden=True)
    if paths is None:
        return context.unknown(path)
    return iterator(context, [PurePosixPath(match) for match in paths])


define("pathlib.Path.glob", partial(_path_glob, ""))
define("pathlib.Path.rglob", partial(_path_glob, "**/"))
