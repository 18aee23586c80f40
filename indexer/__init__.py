"""Index a model zoo's registry from its source, and query it without importing anything.

This is the Python API: `build` writes a lockfile, `check` gives findings, and `registry` answers from a lockfile.
Each name is imported on first use. To read the code, start with the manual's page on the architecture.
"""

from typing import TYPE_CHECKING

from indexer.plumbing.version import VERSION

if TYPE_CHECKING:
    from indexer.pipeline.api import build, check
    from indexer.plumbing.errors import ZooIndexError
    from indexer.plumbing.findings import Finding
    from indexer.query.descriptions import ClassDescription, FieldDescription, MethodDescription
    from indexer.query.registry import Registry, registry

__version__ = VERSION
__all__ = [
    "ClassDescription",
    "FieldDescription",
    "Finding",
    "MethodDescription",
    "Registry",
    "ZooIndexError",
    "build",
    "check",
    "registry",
]

_HOMES = {
    "plumbing.errors": ("ZooIndexError",),
    "plumbing.findings": ("Finding",),
    "pipeline.api": ("build", "check"),
    "query.descriptions": ("ClassDescription", "FieldDescription", "MethodDescription"),
    "query.registry": ("Registry", "registry"),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
