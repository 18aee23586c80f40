"""The one record that every command reads. It stands apart so that a kept result needs none of the others."""

from indexer.plumbing.dataclass import dataclass


@dataclass(frozen=True)
class Build:
    """What the lockfile was built from, so that a bare `build` can do it again."""

    roots: tuple[str, ...] = ()
    package: str | None = None
    includes: tuple[str, ...] = ()
    profiles: tuple[str, ...] = ()
    upstreams: tuple[str, ...] = ()
    dependencies: bool = False
    """Whether installed dependencies were read."""
    python: str | None = None
    """Where they were, if that is the same in every checkout and would not be found without it."""
