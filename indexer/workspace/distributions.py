"""The files and the version of an installed package."""

import contextlib
import re
from collections.abc import Iterator

from indexer.workspace.environment import Environment, Located
from indexer.workspace.tree import list_installed

HUGE = 1200
"""A package with more Python files than this would take minutes to read whole. Only single modules of it are read."""
_METADATA_FOLDER = re.compile(r"([^-]+)-(.+)\.dist-info/")


def python_files(package: Located | None) -> Iterator[str]:
    """Yield the Python files of an installed package, the shallowest first."""
    if package is None:
        return
    if package.path and not package.directories:
        yield package.path
    directories = list(package.directories)
    for directory in directories:  # which grows meanwhile
        for name in list_installed(directory):
            if name.endswith(".py"):
                yield f"{directory}/{name}"
            elif name.endswith("/") and name[:-1].isidentifier():
                directories.append(f"{directory}/{name[:-1]}")


def version_of(environment: Environment, package: str, home: str) -> str:
    """Return the version of the distribution that has put a package in the directory `home`, or nothing."""
    distributions = []
    for directory in dict.fromkeys((home, *environment.directories)):  # an editable one has its metadata elsewhere
        for name in list_installed(directory):
            if match := _METADATA_FOLDER.fullmatch(name):
                distributions.append((match[1].lower(), match[2], f"{directory}/{name}RECORD"))
    for distribution, version, _ in distributions:
        if distribution == package.lower():
            return version
    # A distribution may be named otherwise, as scikit-learn is. Its list of files tells.
    first_file = f"{package}/__init__.py,".encode()
    for _, version, record in distributions:
        with contextlib.suppress(OSError), open(record, "rb") as lines:
            if any(line.startswith(first_file) for line in lines):
                return version
    return ""
