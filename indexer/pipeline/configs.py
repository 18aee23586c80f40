"""Loads config files of any format as their library would."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from indexer.configs import formats
from indexer.configs.loading import FileAccess
from indexer.lock.index import Index, with_upstreams
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.request import Request
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative

if TYPE_CHECKING:
    from indexer.uses.gathering import Uses
    from indexer.zoo.assemble import Zoo


def file_access(
    request: Request, inputs: Inputs | None = None, variables: Mapping[str, str] | None = None
) -> FileAccess:
    """Return the way to a request's files and packages. Without `inputs`, files come straight from the disk."""

    def package(name: str) -> str | None:
        for root in request.roots:
            for place in (root, f"{root}/{name}"):
                if os.path.basename(place) == name and os.path.isfile(f"{place}/__init__.py"):
                    return place
        found = request.environment.locate(name)
        return found.directories[0] if found and found.directories else None

    files = FileAccess(find_package=package, variables=variables or {})
    return replace(files, read=inputs.read, listing=inputs.listing) if inputs else files


def open_uses(request: Request, zoo: "Zoo", inputs: Inputs, variables: Mapping[str, str] | None = None) -> "Uses":
    """For as long as the zoo's library can parse."""
    from indexer.uses.gathering import Uses

    def index() -> Index:
        return with_upstreams(Index.of_records([request.record(), *zoo.records], request.lock))

    return Uses(zoo, file_access(request, inputs, variables), index, request.overrides)


def require_config(path: str) -> None:
    if not os.path.isfile(path):
        raise ZooIndexError(f"{relative(path)} {'is not a file' if os.path.exists(path) else 'does not exist'}")
    if not path.endswith((".py", *formats.SUFFIXES)):
        raise ZooIndexError(
            f"{relative(path)} is not a config: its name must end in .py, {', '.join(formats.SUFFIXES)}"
        )
