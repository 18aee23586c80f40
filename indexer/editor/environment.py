"""Which installed packages are read, when the user has chosen a Python in the editor."""

import os
from dataclasses import replace

from indexer.pipeline.dependencies import open_named
from indexer.pipeline.request import Request
from indexer.workspace import site_packages


def with_chosen_python(request: Request, python: str) -> Request:
    """Return a request that reads the editor's environment in place of the one that `check` would find unaided.

    One that the project's settings name prevails, so that the editor and the hook agree.
    """
    if request.settings.python is not None:
        return request
    python_path = site_packages.of_directories(os.environ.get("PYTHONPATH", "").split(os.pathsep))
    chosen = open_named(python, "", "the Python chosen in the editor")
    return replace(request, environment=python_path.followed_by(chosen).on_disk(request.disk))
