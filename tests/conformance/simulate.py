"""What the interpreter says that a program's `main.result` is. No other file here knows the interpreter."""

import atexit
import functools

from indexer.interpreter.known import to_json
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import MISSING
from indexer.plumbing.codec import ABSENT
from indexer.source.pool import Pool
from indexer.workspace.cache import Cache
from indexer.workspace.environment import Environment
from indexer.workspace.library import Library
from indexer.workspace.tree import snapshot

UNKNOWN = object()


@functools.cache
def _pool():
    """One worker serves every program, since starting it costs more than reading them."""
    pool = Pool(1, None)
    atexit.register(pool.close)
    return pool


def simulate(directory):
    """The JSON value of `main.result`, or UNKNOWN."""
    root = directory.as_posix()
    tree = snapshot([root], root, exclude=(), start=root, tracked=False)
    machine = Machine(Library(tree, Cache(enabled=False), _pool(), Environment()))
    with machine.program("conformance", root):
        main = machine.import_file(f"{root}/main.py")
    value = to_json(machine.final(main.scope.names.get("result", MISSING)))
    return UNKNOWN if value is ABSENT else value
