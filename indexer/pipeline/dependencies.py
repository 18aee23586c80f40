"""Settles which installed dependencies a command may read, and what the lockfile says of that."""

import os
import sys
from collections.abc import Sequence

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, ancestors, is_within, relative, repository_root
from indexer.workspace import installations
from indexer.workspace.environment import Environment


def project_directories(starts: Sequence[str]) -> list[str]:
    """Where a project's `.venv` may be: from each start up to the top of its repository, or the working directory."""
    directories = []
    for start in starts:
        top = repository_root(start) or absolute(".")
        directories += [start, *(place for place in ancestors(start) if is_within(place, top))]
    return list(dict.fromkeys(directories))


def open_named(python: str, start: str, source: str) -> Environment:
    """The environment that `source` names, by a path from `start` or as a command such as `python3`."""
    if not python.strip():
        raise ZooIndexError(f"{source} is empty; name a Python interpreter, an environment, or a directory of packages")
    path = absolute(os.path.expanduser(python.replace("\\", "/")), start)
    if not os.path.lexists(path) and not os.path.dirname(python):
        import shutil  # which is slow to import, and seldom needed

        path = absolute(shutil.which(python) or path)
    try:
        return installations.open_environment(path)
    except ZooIndexError as error:
        raise ZooIndexError(f"{source}: {error}") from None


def portable_path(python: str, lock: str) -> str | None:
    """`--python` as the lockfile holds it, or None where it is of this machine alone or is found without help."""
    home, path = os.path.dirname(lock), absolute(python)
    directories = project_directories([home])
    usual = [f"{directory}/{name}" for directory in directories for name in installations.PROJECT_ENVIRONMENTS]
    if not os.path.exists(path) or any(is_within(path, place) for place in usual):
        return None
    if os.path.isabs(python) and not is_within(path, repository_root(home) or home):
        return None
    return relative(path, home)


def with_python_path(environment: Environment) -> Environment:
    return installations.of_directories(os.environ.get("PYTHONPATH", "").split(os.pathsep)).followed_by(environment)


def find_package(name: str, named: Environment, directories: Sequence[str]) -> str:
    """The directory of an installed package: in the environment that was named, or else in any that is at hand."""
    environments = [named]
    if not named:
        own = installations.of_directories(sys.path)
        environments = [own, *installations.active_environments(), installations.find_environment(directories)]
    for environment in environments:
        if (found := environment.locate(name)) and found.directories:
            return found.directories[0]
    advice = "give its import name, name the environment that has it with --python, or give its directory as PATH"
    raise ZooIndexError(f"no package {name} is installed here; {advice}")
