"""What only one library has: how it loads its configs, and which of their keys name something.

A framework takes the files of a tree and what is known of its code, and gives loaded configs and sources of uses.
The rest of the program knows the frameworks only through `protocol.py`, where to start reading, and the list below.

A *use* is one name on its way to a lookup, with its place and arguments. It is *outermost* if it lies in no other's
arguments. A *doubt* is something that could not be checked, with the reason.
`GAP` stands in a list for any number of items that we do not know.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from indexer.frameworks.protocol import Framework

_FOLDERS = (
    "openmmlab",
    "cerebras",
    "hydra",
    "yacs",
)
"""Each has a `framework.py` that sets `FRAMEWORK`. Of two that claim a file, the earlier has it."""


@cache
def all_frameworks() -> "tuple[type[Framework], ...]":
    """Return the frameworks. They are imported only now, since most commands need none."""
    return tuple(import_module(f"{__name__}.{folder}.framework").FRAMEWORK for folder in _FOLDERS)


def is_python_config(path: str, data: bytes) -> bool:
    """Tell whether a Python file is a config of some framework, and not code."""
    return any(framework.is_python_config(path, data) for framework in all_frameworks())


def as_python(path: str, text: str) -> str:
    """Return the text of a Python file as its parser gets it, which for a config may differ from what is written."""
    for framework in all_frameworks():
        text = framework.as_python(path, text)
    return text
