"""Paths as text, and the environment. Nothing here asks which files there are: `listings.py` does."""

import fnmatch
import posixpath
from functools import partial
from operator import attrgetter
from pathlib import PurePosixPath

from indexer.interpreter.context import Context
from indexer.interpreter.known import fingerprint
from indexer.interpreter.models import attribute, define, define_attribute, define_constant, model
from indexer.interpreter.stdlib.pure import define_pure, lifted
from indexer.interpreter.values import WORKING_DIRECTORY, Unknown, Value

_PATH_METHODS = "joinpath with_name with_suffix relative_to as_posix match __truediv__ __rtruediv__"
_MAX_PARENTS = 100


def _absolute(path: str) -> str:
    return posixpath.normpath(posixpath.join(WORKING_DIRECTORY, path))


def _part_of_path(name: str, context: Context, path: PurePosixPath) -> Value:
    return lifted(context, attrgetter(name)(path))


# The code sees POSIX paths on every system, so that the lockfile is the same on each.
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
    return tuple(path.parents) if len(path.parts) < _MAX_PARENTS else Unknown()


@model("os.getenv", "os.environ.get")
def _variable(context: Context, key: Value, default: Value = None) -> Value:
    context.may_raise()  # as `os.environ[key]` does, which comes here too
    return Unknown("it comes from the environment", key=("environment", fingerprint((key, default))))


@model("random.random", "random.choice", "random.randint", "time.time", "uuid.uuid4", "builtins.input")
def _never_the_same(context: Context, *args: Value) -> Value:
    """Without a model, two such calls would be taken to give the same result."""
    return Unknown("it is different each time")
