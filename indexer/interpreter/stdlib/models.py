"""Importing this fills the table of models."""

from indexer.interpreter.stdlib import (  # noqa: F401
    classes,
    dataclasses,
    dicts,
    enum,
    functools,
    importlib,
    inspect,
    iteration,
    lists,
    os,
    re,
    sets,
    strings,
)
