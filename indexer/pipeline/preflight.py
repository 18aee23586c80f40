"""Makes the request that checks one command, in place of the whole tree."""

import os
from collections.abc import Sequence
from dataclasses import replace

from indexer.pipeline.request import Request
from indexer.plumbing.paths import absolute, is_within, repository_root


def with_command(request: Request, words: Sequence[str]) -> Request:
    """Return a request for a command that is run from the working directory.

    The roots are often only a package, or the folder that the user is in, while the script and its code lie around it.
    """
    directory = absolute(".")
    roots = request.roots
    if not request.package:
        project = os.path.dirname(request.settings_file) if request.settings_file else repository_root(directory)
        project = project or directory
        if not any(is_within(project, root) for root in roots):
            roots = (project, *(root for root in roots if not is_within(root, project)))
    return replace(request, roots=roots, command=tuple(words), directory=directory, names_a_zoo=False)
