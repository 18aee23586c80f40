"""The files, the version and the entry points of installed packages."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from indexer.workspace.environment import Environment, Located
from indexer.workspace.tree import list_installed, read_installed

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


def entry_points(directories: Sequence[str], text: str) -> list[tuple[str, str]]:
    """Return the group and the value of each entry point, of those distributions whose list of them has a text."""
    found = set()
    for directory in directories:
        for name in list_installed(directory):
            folder = f"{directory}/{name.removesuffix('/')}"
            is_metadata = folder.endswith((".dist-info", ".egg-info"))
            if is_metadata and text.encode() in read_installed(f"{folder}/entry_points.txt"):
                from importlib.metadata import Distribution  # slow to import, and seldom needed

                for point in Distribution.at(folder).entry_points:
                    found.add((point.group, point.value.partition("[")[0].replace(" ", "")))
    return sorted(found)
