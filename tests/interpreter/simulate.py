"""What the interpreter says that a program's `main.result` is."""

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
    pool = Pool(1)
    atexit.register(pool.close)
    return pool


def machine_for(tree, environment=None):
    return Machine(Library(tree, Cache(enabled=False), _pool(), environment or Environment()))


def import_main(directory, environment=None):
    """Return the machine that has imported the directory's `main.py`, and that module."""
    root = directory.as_posix()
    machine = machine_for(snapshot([root], root), environment)
    with machine.program("conformance", root):
        main = machine.import_file(f"{root}/main.py")
    faults = [event.fault for event in machine.trace.gave_up if event.fault]
    assert not faults, faults
    return machine, main


def result_of(machine, module):
    """Return the JSON value of a module's `result`, or UNKNOWN."""
    value = to_json(machine.final(module.scope.names.get("result", MISSING)))
    return UNKNOWN if value is ABSENT else value


def simulate(directory):
    return result_of(*import_main(directory))
