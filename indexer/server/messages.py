"""The parameters of the client's messages, as far as the server reads them.

The records and their fields have the protocol's own names, in snake case.
"""

import re
from typing import TypeVar

from indexer.plumbing import codec
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass

T = TypeVar("T")

_CAPITAL = re.compile("(?=[A-Z])")


def read_params(record: type[T], params: Json) -> T:
    """Return a message's parameters as a record. Raises `MisfitError`, which names the key that does not fit."""
    try:
        return codec.decode(record, _in_snake_case(params))
    except RecursionError:
        raise codec.MisfitError("nested too deeply") from None


def _in_snake_case(data: Json) -> Json:
    """Return the data with `textDocument` spelt `text_document`. A null is left out, so that its default holds."""
    if isinstance(data, list):
        return [_in_snake_case(item) for item in data]
    if isinstance(data, dict):
        present = {key: value for key, value in data.items() if value is not None}
        return {_CAPITAL.sub("_", key).lower(): _in_snake_case(value) for key, value in present.items()}
    return data


# Starting


@dataclass(frozen=True)
class Addressed:
    """Whatever has a URI: a document, a folder of the workspace, or a file that has changed."""

    uri: str


@dataclass(frozen=True)
class InitializeParams:
    capabilities: dict[str, Json]
    root_uri: str = ""
    root_path: str = ""
    workspace_folders: tuple[Addressed, ...] = ()
    initialization_options: Json = None

    def capability(self, dotted: str) -> Json:
        """Return what the client says under a key such as `window.work_done_progress`, or None."""
        found: Json = self.capabilities
        for key in dotted.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def listed(self, dotted: str) -> list[Json]:
        """Return a capability that is a list of what the client takes, the preferred first."""
        found = self.capability(dotted)
        return found if isinstance(found, list) else []

    @property
    def python(self) -> str | None:
        """The interpreter or environment that the user chose in the editor."""
        options = self.initialization_options
        python = options.get("python") if isinstance(options, dict) else None
        return python if isinstance(python, str) else None


@dataclass(frozen=True)
class CancelParams:
    id: Json


# Texts


@dataclass(frozen=True)
class ClientPosition:
    """Both count from 0, and `character` is in the units of the encoding that was agreed on."""

    line: int
    character: int

    def __post_init__(self) -> None:
        if self.line < 0 or self.character < 0:
            raise codec.MisfitError("a position cannot be negative")


@dataclass(frozen=True)
class ClientRange:
    start: ClientPosition
    end: ClientPosition


@dataclass(frozen=True)
class TextDocumentItem:
    uri: str
    version: int
    text: str
    language_id: str = ""


@dataclass(frozen=True)
class Versioned:
    uri: str
    version: int


@dataclass(frozen=True)
class ContentChange:
    text: str
    range: ClientRange | None = None
    """What it replaces, if that is not the whole text."""


@dataclass(frozen=True)
class DidOpenParams:
    text_document: TextDocumentItem


@dataclass(frozen=True)
class DidChangeParams:
    text_document: Versioned
    content_changes: tuple[ContentChange, ...]


@dataclass(frozen=True)
class DocumentParams:
    text_document: Addressed


@dataclass(frozen=True)
class WatchedFilesParams:
    changes: tuple[Addressed, ...]


# Questions


@dataclass(frozen=True)
class PositionParams:
    text_document: Addressed
    position: ClientPosition


@dataclass(frozen=True)
class ReferenceContext:
    include_declaration: bool


@dataclass(frozen=True)
class ReferenceParams(PositionParams):
    context: ReferenceContext


@dataclass(frozen=True)
class RenameParams(PositionParams):
    new_name: str


@dataclass(frozen=True)
class CodeActionParams:
    text_document: Addressed
    range: ClientRange


@dataclass(frozen=True)
class SymbolParams:
    query: str
