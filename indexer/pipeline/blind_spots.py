"""What a command cannot see because of how it was called: what lies outside its roots, and a stale lockfile.

These are asked on every run and are not kept in the cache, so each starts with a test that costs next to nothing,
and imports what reads configs only after it.
"""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from indexer.frameworks import is_python_config
from indexer.pipeline.named_files import files_under, is_searched
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import is_current, run, take_snapshot
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import ancestors, is_within, relative, repository_root
from indexer.workspace import git

# A folder is judged by a sample, since it may hold a data set of a million files.
_MOST_LISTED = 500
_MOST_READ = 20
_MOST_BYTES = 64 * 2**10
_NEVER_CHECKED = {"test", "tests", "doc", "docs", "setup.py", "conftest.py", "pyproject.toml"}
"""What mentions a zoo without wiring anything, and is left out of the roots on purpose."""
_WORD = re.compile(r"[\w/-]+")


def left_out_of_roots(request: Request, *, in_code: Collection[str], in_configs: Collection[str]) -> list[Doubt]:
    """Return a doubt for each file or folder beside the roots whose code or configs have one of the given words.

    They are only searched as text, which is enough for a remark and decides no finding.
    """
    doubts = []
    for neighbour in _beside_the_roots(request):
        mention = next((file for file in _sample(neighbour) if _mentions(file, in_code, in_configs)), None)
        if mention and _would_be_read(request, mention):
            is_folder = mention != neighbour
            subject = "this file's folder" if is_folder else "this file"
            cause = relative(neighbour) + ("/" if is_folder else "")
            doubts.append(Doubt(Reason.OUTSIDE_ROOTS, Location(mention), subject, cause))
    return doubts


def packages_at_roots(request: Request) -> list[str]:
    """Return the names by which code outside the roots would import them."""
    packages = []
    for root in request.roots:
        if os.path.isfile(f"{root}/__init__.py"):
            packages.append(os.path.basename(root))
        else:  # a folder such as `src`
            packages += (name for name in request.disk.listing(root) if os.path.isfile(f"{root}/{name}/__init__.py"))
    return packages


def _beside_the_roots(request: Request) -> list[str]:
    """Return the files and folders of the project that neither lie in a root nor hold one."""
    project = os.path.dirname(request.lock)
    if request.package or any(is_within(project, root) for root in request.roots):
        return []
    above_roots = {folder for root in request.roots for folder in ancestors(os.path.dirname(root))}
    neighbours = []
    for folder in sorted(above_roots):
        if not is_within(folder, project):
            continue
        for name in request.disk.listing(folder):
            path = f"{folder.rstrip('/')}/{name}"
            is_covered = (
                path in above_roots or path == request.lock or any(is_within(path, root) for root in request.roots)
            )
            if not is_covered and name not in _NEVER_CHECKED and is_searched(path):
                neighbours.append(path)
    return neighbours


def _sample(path: str) -> Iterator[str]:
    from indexer.configs.formats import is_data_file

    files = islice(files_under(path), _MOST_LISTED)
    return islice((file for file in files if file.endswith(".py") or is_data_file(file)), _MOST_READ)


def _mentions(path: str, in_code: Collection[str], in_configs: Collection[str]) -> bool:
    from indexer.configs.formats import is_data_file

    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES)
    except OSError:
        return False
    words = set(_WORD.findall(data.decode(errors="replace")))
    if path.endswith(".py") and not words.isdisjoint(in_code):
        return True
    return not words.isdisjoint(in_configs) and (is_data_file(path) or is_python_config(path, data))


def _would_be_read(request: Request, path: str) -> bool:
    """Tell whether naming a file's folder would bring the file in. Neither `exclude` nor git may leave it out."""
    with contextlib.suppress(ZooIndexError):
        if repository_root(path) and git.ask(os.path.dirname(path), "check-ignore", "--", path) is not None:
            return False
    return not request.disk.hides(path) and path in take_snapshot(replace(request, roots=(path,))).paths


def stale_lockfile(lock: str | None, *, tracked: bool = False) -> list[Doubt]:
    """Return a doubt if the sources have changed so that building would change the lockfile."""
    with contextlib.suppress(ZooIndexError, OSError):  # what stops a build is for `build` to say
        request = make_request(lock=lock, tracked=tracked, for_lockfile=True)
        if _has_newer_source(request) and not is_current(request, run(request, wants_lock=True)):
            subject = "what has changed in the sources"
            return [Doubt(Reason.STALE_LOCKFILE, Location(request.lock), subject, relative(request.lock))]
    return []


def _has_newer_source(request: Request) -> bool:
    """Tell whether a Python file was written, added or removed since the lockfile was. If not, none need be read."""
    built_at = os.stat(request.lock).st_mtime_ns
    for root in request.roots:
        sources = [file for file in files_under(root) if file.endswith(".py")]
        folders = {os.path.dirname(file) for file in sources} - {os.path.dirname(request.lock)}
        if any(os.stat(path).st_mtime_ns >= built_at for path in (*sources, *folders)):
            return True
    return False
