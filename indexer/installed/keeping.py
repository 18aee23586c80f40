"""Keeps what was worked out from installed files, for any project whose environment has the same files."""

import json
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from indexer.installed.code import InstalledCode, local_path
from indexer.plumbing import codec
from indexer.plumbing.dataclass import dataclass
from indexer.workspace.cache import digest
from indexer.workspace.library import Library

T = TypeVar("T")

_SLOTS = 4
"""How many answers to one question are kept, for environments that differ."""


@dataclass(frozen=True)
class _Grounds:
    """All that an answer was worked out from."""

    files: dict[str, str]
    """A digest of each file, and of each folder's listing, by its portable path."""
    packages: dict[str, bool]
    """Whether each package that was looked for is installed."""


class KeptAnswers:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._digest_of = cache(self._find_digest)

    def recall(self, question: object, record: type[T], work_out: Callable[[], tuple[T, InstalledCode]]) -> T:
        """Return the kept answer to a question, or else work it out and keep it.

        The question is told from others by its `repr`. `work_out` gives the answer, and the code that it has read.
        """
        store = self._library.cache
        slots = [digest(b"installed %d" % number, ascii(question).encode()) for number in range(_SLOTS)]
        free_slot = None
        for slot in slots:
            kept = store.get(slot)
            if kept is None:
                free_slot = slot
                break
            grounds, _, answer = kept.partition(b"\n")
            if self._still_hold(_Grounds(**json.loads(grounds))):
                return codec.decode(record, json.loads(answer))

        result, code = work_out()
        if not self._library.cut_short:
            grounds = json.dumps(vars(self._grounds_of(code))).encode()
            slot = free_slot or slots[digest(grounds)[0] % _SLOTS]
            store.put(slot, grounds + b"\n" + json.dumps(codec.encode(result)).encode())
        return result

    def _still_hold(self, grounds: _Grounds) -> bool:
        for package, was_installed in grounds.packages.items():
            if (self._library.locate(package) is not None) != was_installed:
                return False
        return all(self._digest_of(path) == before for path, before in grounds.files.items())

    def _grounds_of(self, code: InstalledCode) -> _Grounds:
        paths = set(code.installed)
        packages = {}
        for module in list(code.located):
            parent, dot, _ = module.rpartition(".")
            if not dot:
                packages[module] = code.located[module] is not None
            elif around := code.locate(parent):  # whether a submodule is there shows in its package's listing
                code.locate(module.partition(".")[0])
                paths.update(f"{directory}/" for directory in around.directories)
        return _Grounds({path: self._digest_of(path) for path in sorted(map(code.portable, paths))}, packages)

    def _find_digest(self, portable: str) -> str:
        path = local_path(self._library, portable)
        return digest(self._library.content(path)).hex() if path else ""
