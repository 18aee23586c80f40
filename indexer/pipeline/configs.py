"""Loads config files of any format as their library would."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from indexer.configs import formats
from indexer.configs.documents import Documents
from indexer.configs.tree import ConfigError, Imported, Reader, Table, Value, read_disk
from indexer.frameworks.openmmlab.loading import Loader
from indexer.lock import file as lockfile
from indexer.lock.index import Index, with_upstreams
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.request import Request
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative

if TYPE_CHECKING:
    from indexer.uses.gathering import Uses
    from indexer.zoo.assemble import Zoo


def make_loader(request: Request, read: Reader = read_disk, variables: Mapping[str, str] | None = None) -> Loader:
    def package(name: str) -> str | None:
        for root in request.roots:
            for place in (root, f"{root}/{name}"):
                if os.path.basename(place) == name and os.path.isfile(f"{place}/__init__.py"):
                    return place
        found = request.environment.locate(name)
        return found.directories[0] if found and found.directories else None

    return Loader(read, package, variables)


def open_uses(request: Request, zoo: "Zoo", inputs: Inputs, variables: Mapping[str, str] | None = None) -> "Uses":
    """For as long as the zoo's library can parse."""
    from indexer.uses.gathering import Uses

    def index() -> Index:
        return with_upstreams(Index(lockfile.dumps([request.record(), *zoo.records]), request.lock))

    return Uses(zoo, make_loader(request, inputs.read, variables), inputs.listing, index)


def require_config(path: str) -> None:
    if not os.path.isfile(path):
        raise ZooIndexError(f"{relative(path)} {'is not a file' if os.path.exists(path) else 'does not exist'}")
    if not path.endswith((".py", *formats.SUFFIXES)):
        raise ZooIndexError(
            f"{relative(path)} is not a config: its name must end in .py, {', '.join(formats.SUFFIXES)}"
        )


def effective(loader: Loader, path: str) -> Value | ConfigError:
    """The file's values with its bases merged, or why it does not load."""
    if not path.endswith(".py"):
        try:
            own = formats.read(path, read_disk(path) or b"")
        except ConfigError as error:
            return error
        if type(own) is not Table or "_base_" not in own:  # which is OpenMMLab's key
            document = Documents(read_disk).load(path)
            return document.error or document.values
    config = loader.load(path)
    return config.error or config.values.without(*(k for k, it in config.values.items() if isinstance(it, Imported)))
