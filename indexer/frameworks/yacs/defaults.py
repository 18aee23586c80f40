"""The defaults that a yacs config is merged into, as plain records."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field

from indexer.plumbing.dataclass import dataclass


@dataclass(frozen=True)
class Unread:
    """Why a part of the defaults could not be worked out."""

    package: str = ""
    """The package that makes or changes it, if that is the reason."""


@dataclass(frozen=True)
class DeclaredValue:
    """A key with a plain value, such as `_C.SOLVER.LR = 0.1`."""

    types: frozenset[type] | None = None
    """The types that its default may have. None if a value of any type is let through."""


@dataclass(frozen=True)
class DeclaredNode:
    """A `CfgNode`, which a config writes as a section."""

    keys: Mapping[str, DeclaredNode | DeclaredValue] = field(default_factory=dict)
    allows_new: bool = False
    unread: Unread | None = None
    """Set if it may have more keys than these."""


@dataclass(frozen=True)
class Defaults:
    """The node that `merge_from_file` is called on. Only that one's deprecated and renamed keys count."""

    top: DeclaredNode
    deprecated: frozenset[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)
