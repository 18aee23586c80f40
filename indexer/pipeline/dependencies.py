"""Settles which installed dependencies a command may read, and what the lockfile says of that."""

import os
import sys
from collections.abc import Sequence

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, ancestors, is_within, relative, repository_root
from indexer.workspace import activation, installations, site_packages
from indexer.workspace.environment import Environment


def project_directories(starts: Sequence[str]) -> list[str]:
    """Return where a project's `.venv` may be: from each start up to its repository's top, or the working directory."""
    directories = []
    for start in starts:
        top = repository_root(start) or absolute(".")
        directories.append(start)
        directories += [directory for directory in ancestors(start) if is_within(directory, top)]
    return list(dict.fromkeys(directories))


def open_named(python: str, start: str, source: str) -> Environment:
    """Return the environment that `python` names, by a path from `start` or as a command such as `python3`.

    `source` says where the user wrote that, for the sake of errors.
    """
    if not python.strip():
        raise ZooIndexError(f"{source} is empty; {installations.WHAT_TO_NAME}")
    path = absolute(os.path.expanduser(python.replace("\\", "/")), start)
    if not os.path.lexists(path) and not os.path.dirname(python):
        import shutil  # which is slow to import, and seldom needed

        path = absolute(shutil.which(python) or path)
    try:
        return installations.open_environment(path)
    except ZooIndexError as error:
        raise ZooIndexError(f"{source}: {error}") from None


def find_unnamed(directories: Sequence[str]) -> Environment:
    """Return what a program started here could import: `PYTHONPATH`, then the project's or the active environment."""
    python_path = site_packages.of_directories(os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return python_path.followed_by(activation.find_environment(directories))


def find_required(directories: Sequence[str], lock: str) -> Environment:
    """Return the project's or the active environment, for a lockfile that would lose records without one."""
    environment = activation.find_environment(directories)
    if not environment:
        problem = f"{relative(lock)} was built with dependencies, but no environment was found"
        advice = activation.advice_for_no_environment()
        raise ZooIndexError(f"{problem}; {advice}; to leave them out, build with a PATH")
    return environment


def portable_path(python: str, lock: str) -> str | None:
    """Return `--python` as the lockfile holds it, or None where it is of this machine alone or is found unaided."""
    home = os.path.dirname(lock)
    path = absolute(python)
    if not os.path.exists(path):  # a command such as `python3`
        return None
    for directory in project_directories([home]):
        if any(is_within(path, f"{directory}/{name}") for name in activation.PROJECT_ENVIRONMENTS):
            return None
    if os.path.isabs(python) and not is_within(path, repository_root(home) or home):
        return None
    return relative(path, home)


def find_package(name: str, named: Environment, directories: Sequence[str]) -> str:
    """Return an installed package's directory: in the environment that was named, or else in any that is at hand."""
    environments = [named]
    if not named:
        our_own = site_packages.of_directories(sys.path)
        environments = [our_own, activation.active_environment(), activation.find_environment(directories)]
    for environment in environments:
        found = environment.locate(name)
        if found and found.directories:
            return found.directories[0]
    advice = "give its import name, name the environment that has it with --python, or give its directory as PATH"
    raise ZooIndexError(f"no package {name} is installed here; {advice}")
