"""Settles what to index, from the arguments, the settings and the lockfile that is already there."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from indexer.lock import file as lockfile
from indexer.lock.records import Build
from indexer.pipeline.settings import Settings, beside, find_settings
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative

PathLike = str | os.PathLike[str]
_NO_SETTINGS = Settings()


@dataclass(frozen=True)
class Request:
    """Every path in it is absolute."""

    lock: str
    roots: tuple[str, ...]
    package: str | None = None
    includes: tuple[str, ...] = ()
    profiles: tuple[str, ...] = ()
    upstreams: tuple[str, ...] = ()
    settings: Settings = _NO_SETTINGS
    settings_file: str | None = None
    asked: tuple[str, ...] = ()
    """The includes that were named in this very call."""
    tracked: bool = False
    cache: bool = True
    jobs: int | None = None
    thorough: bool = False

    @property
    def base(self) -> str:
        """The directory that the lockfile's paths start from."""
        return self.roots[0].rsplit("/", self.package.count(".") + 1)[0] if self.package else os.path.dirname(self.lock)

    def record(self) -> Build:
        def stored(paths: Sequence[str]) -> tuple[str, ...]:
            return tuple(relative(path, os.path.dirname(self.lock)) if os.path.isabs(path) else path for path in paths)

        roots = () if self.package else stored(sorted(self.roots))
        return Build(roots, self.package, self.includes, stored(self.profiles), stored(self.upstreams))


def make_request(
    paths: Sequence[PathLike] = (),
    *,
    lock: PathLike | None = None,
    package: str | None = None,
    include: Sequence[str] = (),
    profile: Sequence[str] = (),
    upstream: Sequence[PathLike] = (),
) -> Request:
    if paths and package:
        raise ZooIndexError("give PATH or --package, not both")
    settings, origin = find_settings()
    is_named = bool(paths or package)
    if package:  # the settings are about this project, not about a library that it has installed
        settings = Settings(registrars=settings.registrars, tables=settings.tables)
    if lock is not None or is_named:
        lock_path = absolute(lockfile.NAME if lock is None else lock)
    else:
        lock_path = lockfile.locate() or beside(origin, lockfile.NAME)
    earlier = Build() if is_named else lockfile.recorded_build(lock_path) or Build()

    def chosen(given: Sequence[PathLike], configured: Sequence[str], recorded: Sequence[str]) -> list[str]:
        configured = [beside(origin, path) for path in configured] or [beside(lock_path, path) for path in recorded]
        return [*map(absolute, given)] or configured

    if not (is_named or settings.roots):
        package = earlier.package
    roots = [find_package(package)] if package else chosen(paths, settings.roots, earlier.roots) or [absolute(".")]
    names = profile or settings.profile or earlier.profiles
    start = None if profile else origin if settings.profile else lock_path
    return Request(
        lock_path,
        tuple(dict.fromkeys(roots)),
        package,
        tuple(sorted({*include, *(settings.include or earlier.includes)})),
        tuple(beside(start, name) if name.endswith((".yaml", ".yml")) else name for name in names),
        tuple(
            dict.fromkeys(
                chosen(upstream, (), ()) + chosen((), settings.upstream, () if upstream else earlier.upstreams)
            )
        ),
        settings,
        origin,
        tuple(include),
    )


def find_package(name: str) -> str:
    """The directory of an installed package. Python's own finders are not used: they import its parents."""
    import glob

    places = [place for place in sys.path if place]
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):  # zoo-index itself may be installed elsewhere
        if prefix := os.environ.get(variable):
            for pattern in ("lib/python*/site-packages", "Lib/site-packages"):
                found = sorted(glob.glob(os.path.join(glob.escape(prefix), pattern)))
                places += found + [line for place in found for line in _linked_directories(place)]
    for place in places:
        path = os.path.join(place, *name.split("."))
        if all(part.isidentifier() for part in name.split(".")) and os.path.isdir(path):
            return absolute(path)
    advice = "give its import name, activate the environment that has it, or give its directory as PATH"
    raise ZooIndexError(f"no package {name} is installed here; {advice}")


def _linked_directories(site: str) -> list[str]:
    """The directories that `.pth` files add, as editable installs do."""
    lines = []
    for entry in os.scandir(site):
        if entry.name.endswith(".pth"):
            with open(entry.path, errors="replace") as file:
                lines += [os.path.join(site, line.strip()) for line in file if line.strip()]
    return [line for line in lines if os.path.isdir(line)]
