"""Imports LibCST into a worker, with nodes that are cheap to make.

Its nodes are frozen, and check themselves as they are made, for the sake of code that builds trees. A worker only
reads what the parser built. With our own `dataclass`, the import and each parse take about half the time.
"""

import dataclasses
import importlib.util
import os
from typing import Any

from indexer.plumbing.dataclass import dataclass

_TRIED_VERSIONS = ("1.10.",)
"""The versions of LibCST that gave the same facts with plain nodes. Any other is imported as it is."""


def import_libcst() -> None:
    """Import LibCST. Only a worker may call this, since it changes the library for the whole process."""
    if not _is_tried_version():
        importlib.import_module("libcst")
        return

    real_dataclass = dataclasses.dataclass

    def dataclass_or_plain_node(cls: Any = None, /, **options: Any) -> Any:
        if cls is None:
            return lambda cls: dataclass_or_plain_node(cls, **options)
        if any(base.__name__ == "CSTNode" for base in cls.__mro__):  # which supplies equality itself
            cls.__post_init__ = None
            return dataclass(cls, eq=False)
        return real_dataclass(cls, **options)

    dataclasses.dataclass = dataclass_or_plain_node
    try:
        importlib.import_module("libcst")
    finally:
        dataclasses.dataclass = real_dataclass


def _is_tried_version() -> bool:
    """Tell by the name of its metadata's directory, since `importlib.metadata` takes longer to import than is saved."""
    spec = importlib.util.find_spec("libcst")
    if spec is None or spec.origin is None:
        return False
    site = os.path.dirname(os.path.dirname(spec.origin))
    installed = [name for name in os.listdir(site) if name.startswith("libcst-") and name.endswith(".dist-info")]
    return len(installed) == 1 and installed[0].removeprefix("libcst-").startswith(_TRIED_VERSIONS)
