"""Settles what to index, from the arguments, the settings and the lockfile that is already there."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexer.lock import file as lockfile
from indexer.lock.build import Build
from indexer.pipeline import dependencies
from indexer.pipeline.settings import Settings, beside, find_settings
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative
from indexer.workspace.environment import Environment
from indexer.workspace.installations import find_environment

PathLike = str | os.PathLike[str]
_NO_SETTINGS = Settings()
_NO_ENVIRONMENT = Environment()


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
    named: tuple[str, ...] = ()
    """Configs to check, in place of the whole tree."""
    tracked: bool = False
    cache: bool = True
    jobs: int | None = None
    thorough: bool = False
    environment: Environment = _NO_ENVIRONMENT
    """The dependencies that may be read."""
    unread_environment: Environment = _NO_ENVIRONMENT
    """Those that were found for a lockfile, which holds none unless it is told to."""
    recorded_python: str | None = None
    """`--python` as the lockfile holds it, relative to the lockfile."""
    names_a_zoo: bool = True
    """A path, a setting or a lockfile says that there is one, so that finding none is a fault."""

    @property
    def base(self) -> str:
        """The directory that the lockfile's paths start from."""
        return self.roots[0].rsplit("/", self.package.count(".") + 1)[0] if self.package else os.path.dirname(self.lock)

    def record(self) -> Build:
        def stored(paths: Sequence[str]) -> tuple[str, ...]:
            return tuple(relative(path, os.path.dirname(self.lock)) if os.path.isabs(path) else path for path in paths)

        roots = () if self.package else stored(sorted(self.roots))
        build = Build(roots, self.package, self.includes, stored(self.profiles), stored(self.upstreams))
        return replace(build, dependencies=bool(self.environment), python=self.recorded_python)


def make_request(
    paths: Sequence[PathLike] = (),
    *,
    lock: PathLike | None = None,
    package: str | None = None,
    include: Sequence[str] = (),
    profile: Sequence[str] = (),
    upstream: Sequence[PathLike] = (),
    python: PathLike | None = None,
    for_lockfile: bool = False,
) -> Request:
    """`for_lockfile` is for what writes a lockfile or is compared with one: that reads dependencies only if told to."""
    if paths and package:
        raise ZooIndexError("give PATH or --package, not both")
    settings, origin = find_settings()
    is_named = bool(paths or package)
    if package:  # the settings are about this project, not about a library that it has installed
        settings = Settings(registrars=settings.registrars, tables=settings.tables, python=settings.python)
    if lock is None:
        lock = lockfile.NAME if is_named else nearest_lock()
    lock_path = absolute(lock)
    earlier = Build() if is_named else lockfile.recorded_build(lock_path) or Build()

    def chosen(given: Sequence[PathLike], configured: Sequence[str], recorded: Sequence[str]) -> list[str]:
        configured = [beside(origin, path) for path in configured] or [beside(lock_path, path) for path in recorded]
        return [*map(absolute, given)] or configured

    if not (is_named or settings.roots):
        package = earlier.package
    roots = [] if package else chosen(paths, settings.roots, earlier.roots) or [absolute(".")]
    named, recorded_python = _named_environment(python, settings.python, origin, earlier.python, lock_path)
    homes = dependencies.project_directories([*roots[:1], absolute("."), os.path.dirname(lock_path)])
    if package:
        roots = [dependencies.find_package(package, named, homes)]
    if named:
        environment, unread = named, _NO_ENVIRONMENT
    elif not for_lockfile:
        environment, unread = dependencies.with_python_path(find_environment(homes)), _NO_ENVIRONMENT
    elif earlier.dependencies:
        environment, unread = _required(find_environment(homes), lock_path), _NO_ENVIRONMENT
    else:
        environment, unread = _NO_ENVIRONMENT, dependencies.with_python_path(find_environment(homes))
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
        environment=environment,
        unread_environment=unread,
        recorded_python=recorded_python,
        names_a_zoo=bool(is_named or settings.roots or os.path.exists(lock_path)),
    )


def nearest_lock() -> str:
    """The lockfile that is meant when none is named, whether or not it exists."""
    return lockfile.locate() or beside(find_settings()[1], lockfile.NAME)


def _named_environment(
    given: PathLike | None, configured: str | None, origin: str | None, recorded: str | None, lock: str
) -> tuple[Environment, str | None]:
    """The environment that the argument, the settings or the lockfile names, and the path to record for it."""
    if given is not None:
        python = os.fspath(given)
        return dependencies.open_named(python, "", "--python"), dependencies.portable_path(python, lock)
    if configured is not None and origin:
        source = f"{relative(origin)}: [tool.zoo-index] python"
        return dependencies.open_named(configured, os.path.dirname(origin), source), None
    # What a colleague's build remembered may not be here, and must not stop a commit.
    if recorded and os.path.exists(path := beside(lock, recorded)):
        return dependencies.open_named(path, "", f"{relative(lock)}: python"), recorded
    return _NO_ENVIRONMENT, recorded


def _required(environment: Environment, lock: str) -> Environment:
    if not environment:
        advice = "name it with --python or activate it; to leave them out, build with a PATH"
        raise ZooIndexError(f"{relative(lock)} was built with dependencies, but no environment was found; {advice}")
    return environment
