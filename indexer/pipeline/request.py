"""Settles what to index, from the arguments, the settings and the lockfile that is already there.

They prevail in that order. A lockfile remembers what it was built from, so that a bare `build` makes the same one.
"""

import os
from collections.abc import Sequence
from dataclasses import field

from indexer.lock import file as lockfile
from indexer.lock.build import Build
from indexer.pipeline import dependencies
from indexer.pipeline.settings import BASELINE, Settings, beside, find_baseline, find_settings
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative, upward
from indexer.workspace.disk import WHOLE_DISK, Disk, TrackedDisk, open_disk
from indexer.workspace.environment import Environment

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Request:
    """All that one run depends on, apart from the files themselves. Every path in it is absolute."""

    lock: str
    roots: tuple[str, ...]
    package: str | None = None
    includes: tuple[str, ...] = ()
    profiles: tuple[str, ...] = ()
    """Each is the name of a built-in profile, or the path of a file."""
    upstreams: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    settings_file: str | None = None
    asked: tuple[str, ...] = ()
    """The includes that were named in this very call."""
    overrides: tuple[str, ...] = ()
    """The words of a command line under which the `named` configs are checked."""
    command: tuple[str, ...] = ()
    """A command to check, in place of the whole tree."""
    directory: str = ""
    """Where that command is run."""
    named: tuple[str, ...] = ()
    """Configs to check, in place of the whole tree."""
    disk: Disk = field(default=WHOLE_DISK, repr=False)
    """The files that may be read."""
    cache: bool = True
    jobs: int | None = None
    thorough: bool = False
    """Take no shortcut in parsing. Tests use it to check the shortcuts."""
    environment: Environment = field(default_factory=Environment)
    """The dependencies that may be read."""
    unread_environment: Environment = field(default_factory=Environment)
    """The dependencies that were found for a lockfile, which holds none unless it is told to."""
    recorded_python: str | None = None
    """`--python` as the lockfile holds it, relative to the lockfile."""
    names_a_zoo: bool = True
    """A path, a setting or a lockfile says that there is one, so that finding none is a fault."""

    @property
    def tracked(self) -> bool:
        """Whether only the files in git's index are read."""
        return isinstance(self.disk, TrackedDisk)

    @property
    def base(self) -> str:
        """The directory that the lockfile's paths start from: its own, or the one that holds an installed package."""
        if self.package:
            depth = self.package.count(".") + 1
            return self.roots[0].rsplit("/", depth)[0]
        return os.path.dirname(self.lock)

    @property
    def baseline(self) -> str | None:
        """The baseline in force, if there is one."""
        return find_baseline(self.settings, self.settings_file)

    @property
    def baseline_to_write(self) -> str:
        """The baseline in force, or else the place where a new one would be: beside the lockfile."""
        return self.baseline or beside(self.lock, BASELINE)

    def record(self) -> Build:
        """Return what the lockfile remembers of this request."""
        return Build(
            roots=() if self.package else self._as_stored(sorted(self.roots)),
            package=self.package,
            includes=self.includes,
            profiles=self._as_stored(self.profiles),
            upstreams=self._as_stored(self.upstreams),
            dependencies=bool(self.environment),
            python=self.recorded_python,
        )

    def _as_stored(self, paths: Sequence[str]) -> tuple[str, ...]:
        home = os.path.dirname(self.lock)
        return tuple(relative(path, home) if os.path.isabs(path) else path for path in paths)


def make_request(
    paths: Sequence[PathLike] = (),
    *,
    lock: PathLike | None = None,
    package: str | None = None,
    include: Sequence[str] = (),
    profile: Sequence[str] = (),
    upstream: Sequence[PathLike] = (),
    python: PathLike | None = None,
    tracked: bool = False,
    for_lockfile: bool = False,
) -> Request:
    """Return the request that a command's arguments make.

    `for_lockfile` is for what writes a lockfile or is compared with one: that reads dependencies only if told to.
    """
    if paths and package:
        raise ZooIndexError("give PATH or --package, not both")
    disk = open_disk(map(absolute, paths), tracked=tracked)
    defaults = _find_defaults(disk, lock, package, starts_afresh=bool(paths or package), for_lockfile=for_lockfile)
    names_a_zoo = bool(paths or package or defaults.settings.roots or defaults.has_lockfile)

    if not (paths or package or defaults.settings.roots):
        package = defaults.recorded.package
    roots = [] if package else defaults.roots(paths)
    named_environment, recorded_python = defaults.named_environment(python)
    homes = dependencies.project_directories([*roots[:1], absolute("."), os.path.dirname(defaults.lock)])
    if package:
        roots = [dependencies.find_package(package, named_environment, homes)]

    environment = Environment()
    unread_environment = Environment()
    if named_environment:
        environment = named_environment
    elif not for_lockfile:
        environment = dependencies.find_unnamed(homes)
    elif defaults.recorded.dependencies:
        environment = dependencies.find_required(homes, defaults.lock)
    else:
        unread_environment = dependencies.find_unnamed(homes)

    request = Request(
        lock=defaults.lock,
        roots=tuple(dict.fromkeys(roots)),
        package=package,
        includes=defaults.includes(include),
        profiles=defaults.profiles(profile),
        upstreams=defaults.upstreams(upstream),
        settings=defaults.settings,
        settings_file=defaults.settings_file,
        asked=tuple(include),
        disk=disk,
        environment=environment.on_disk(disk),
        unread_environment=unread_environment,
        recorded_python=recorded_python,
        names_a_zoo=names_a_zoo,
    )
    for path in filter(os.path.isabs, request.profiles):
        disk.require_tracked(path, "the profile")
    for path in request.upstreams:
        disk.require_tracked(path, "the upstream lockfile")
    return request


def nearest_lock(disk: Disk = WHOLE_DISK) -> str:
    """Return the lockfile that is meant when none is named, whether or not it exists."""
    for path in upward(lockfile.NAME):
        if not disk.hides(path):
            return path
    _, settings_file = find_settings(disk)
    return beside(settings_file, lockfile.NAME)


@dataclass(frozen=True)
class _Fallbacks:
    """What the settings and the earlier lockfile say. Each method takes an argument, and returns what is in force."""

    settings: Settings
    settings_file: str | None
    lock: str
    has_lockfile: bool
    recorded: Build

    def roots(self, given: Sequence[PathLike]) -> list[str]:
        if given:
            return [absolute(path) for path in given]
        return self._configured(self.settings.roots) or self._remembered(self.recorded.roots) or [absolute(".")]

    def includes(self, given: Sequence[str]) -> tuple[str, ...]:
        kept = self.settings.include or self.recorded.includes
        return tuple(sorted({*given, *kept}))

    def profiles(self, given: Sequence[str]) -> tuple[str, ...]:
        if given:
            return _profiles_written_in(None, given)
        if self.settings.profile:
            return _profiles_written_in(self.settings_file, self.settings.profile)
        return _profiles_written_in(self.lock, self.recorded.profiles)

    def upstreams(self, given: Sequence[PathLike]) -> tuple[str, ...]:
        """Return the upstream lockfiles. Here alone, the argument adds to the settings."""
        paths = [absolute(path) for path in given] + self._configured(self.settings.upstream)
        return tuple(dict.fromkeys(paths or self._remembered(self.recorded.upstreams)))

    def named_environment(self, given: PathLike | None) -> tuple[Environment, str | None]:
        """Return the environment that is named, which may be empty, and the path that the lockfile records for it."""
        if given is not None:
            python = os.fspath(given)
            return dependencies.open_named(python, "", "--python"), dependencies.portable_path(python, self.lock)
        if self.settings.python is not None and self.settings_file:
            source = f"{relative(self.settings_file)}: [tool.zoo-index] python"
            return dependencies.open_named(self.settings.python, os.path.dirname(self.settings_file), source), None
        remembered = self.recorded.python
        # What a colleague's build remembered may not be here, and must not stop a commit.
        if remembered and os.path.exists(path := beside(self.lock, remembered)):
            return dependencies.open_named(path, "", f"{relative(self.lock)}: python"), remembered
        return Environment(), remembered

    def _configured(self, paths: Sequence[str]) -> list[str]:
        return [beside(self.settings_file, path) for path in paths]

    def _remembered(self, paths: Sequence[str]) -> list[str]:
        return [beside(self.lock, path) for path in paths]


def _find_defaults(
    disk: Disk, lock: PathLike | None, package: str | None, *, starts_afresh: bool, for_lockfile: bool
) -> _Fallbacks:
    """Read the settings and, unless a PATH or a package `starts_afresh`, what the lockfile remembers."""
    settings, settings_file = find_settings(disk)
    if package:  # the settings are about this project, not about a library that it has installed
        settings = Settings(registrars=settings.registrars, tables=settings.tables, python=settings.python)

    # A lockfile that is about to be rewritten counts even if it is untracked, or its roots and includes would be lost.
    lock_disk = WHOLE_DISK if for_lockfile else disk
    if lock is None:
        lock = lockfile.NAME if starts_afresh else nearest_lock(lock_disk)
    lock_path = absolute(lock)
    has_lockfile = lock_disk.exists(lock_path)
    recorded = None
    if has_lockfile and not starts_afresh:
        recorded = lockfile.recorded_build(lock_path)
    return _Fallbacks(settings, settings_file, lock_path, has_lockfile, recorded or Build())


def _profiles_written_in(origin: str | None, names: Sequence[str]) -> tuple[str, ...]:
    """Return the profiles, with those that are files made absolute from the file that names them."""
    return tuple(beside(origin, name) if name.endswith((".yaml", ".yml")) else name for name in names)
