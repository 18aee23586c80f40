"""What a run comes to, and how that is kept in the cache.

An outcome is found again in two ways. If no file has changed, its key is the same, and nothing is parsed. If some
have been edited, the last run's footprint tells whether the edits touched anything that it looked at.
"""

import contextlib
import json
import os
from collections.abc import Callable
from dataclasses import field, replace
from typing import TYPE_CHECKING

from indexer.pipeline.request import Request
from indexer.plumbing import codec
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.findings import Finding
from indexer.workspace.cache import Cache, digest
from indexer.workspace.environment import Listings
from indexer.workspace.tree import Tree, read_installed

if TYPE_CHECKING:
    from indexer.workspace.footprint import Footprint
    from indexer.workspace.library import Library
    from indexer.workspace.walks import Recheck

_LOCK_TEXT = b"lock"
"""Added to an outcome's key for its lockfile, which is large and is kept apart."""
_OF_EDITOR = b"editor"
"""Added to the key of an outcome that has only findings, and so must not answer a `check`."""


@dataclass(frozen=True)
class Outcome:
    """The findings and the lockfile of a tree, and what they depend on outside its snapshot."""

    findings: tuple[Finding, ...]
    counts: dict[str, int]
    """How many registrations there are of each kind."""
    profiles: tuple[str, ...]
    """The profiles by which any were found."""
    unfound: dict[str, str]
    """What is wrong with each include that names nothing."""
    lock_text: str = ""
    unread: tuple[str, ...] = ()
    """The packages outside the tree whose registries it registers with, and whose source was not at hand."""
    installed: dict[str, str] = field(default_factory=dict, compare=False)
    """A digest of each file outside the tree that was read, and where each outside module was found."""
    configs: int = 0
    """How many were checked."""
    inputs: dict[str, str] = field(default_factory=dict)
    """What was read for them outside the tree's snapshot."""
    doubts: tuple[Doubt, ...] = ()
    """What could not be checked."""
    checked: tuple[str, ...] = ()
    """What was checked of the request's command, in words."""
    unread_values: tuple[int, ...] = ()
    """The positions of that command's words whose values played no part."""


class KeptOutcomes:
    """The cache, as one request on one snapshot sees it."""

    def __init__(self, request: Request, tree: Tree, cache: Cache, *, wants_lock: bool) -> None:
        self._request = request
        self._cache = cache
        self._wants_lock = wants_lock
        setting = _digest_of_all_but_contents(request, tree)
        self.key = digest(setting, *map(tree.contents.digest, tree.contents))
        """Under this lies the outcome of exactly these files."""
        self._latest = setting + (b"last build" if wants_lock else b"last check")
        """Under this lies the key of the last whole run that differed at most in what the files hold."""
        self._latest_of_any_request = digest(ascii(list(tree.contents)).encode()) + b"last run"
        """Under this lies the key of the last footprint on files of these names, whatever was asked of them."""

    def of_same_files(self) -> Outcome | None:
        """Return the outcome of a run on exactly these files."""
        return self._load(self.key)

    def of_files_before_edits(self, library: "Library", passes: Callable[["Recheck"], bool]) -> Outcome | None:
        """Return the last outcome, if no edit since has changed what it was made from, and keep it anew.

        `passes` tells whether the walks through some edited functions give what they gave.
        """
        from indexer.workspace.footprint import compare

        last_key = self._cache.get(self._latest)
        footprint = self._footprint(self._latest + last_key) if last_key else None
        if not last_key or not footprint:
            self._learn_from_other_request(library)
            return None
        recheck = compare(footprint, library)
        outcome = None if recheck is None else self._load(last_key)
        if outcome is None or library.cut_short:
            return None
        if recheck:
            if not passes(recheck) or library.cut_short:
                return None
            outcome = replace(outcome, installed=outcome.installed | describe_installed(self._request, library))
        # The footprint stays that of the last whole run, with which the next edit is compared too.
        self._store(outcome)
        return outcome

    def keep(self, outcome: Outcome, library: "Library") -> None:
        """Keep the outcome of a whole run, and its footprint."""
        from indexer.workspace.footprint import footprint_of

        self._store(outcome)
        reported = [codec.encode(outcome.findings), [doubt.as_row() for doubt in outcome.doubts]]
        footprint = footprint_of(library, json.dumps(reported, ensure_ascii=False))
        self._cache.put(self._latest + self.key, json.dumps(vars(footprint)).encode())
        self._cache.put(self._latest, self.key)
        self._cache.put(self._latest_of_any_request, self._latest + self.key)

    def for_editor(self) -> Outcome | None:
        """Return the outcome of a check of exactly these files, or what an editor's session found in them."""
        return self.of_same_files() or self._load(self.key + _OF_EDITOR)

    def keep_for_editor(self, outcome: Outcome) -> None:
        self._store(outcome, _OF_EDITOR)

    def _learn_from_other_request(self, library: "Library") -> None:
        """Take over what the last run found in the files' text, as for a `preflight` of another command."""
        from indexer.workspace.footprint import take_over_searches

        key = self._cache.get(self._latest_of_any_request)
        if key and (footprint := self._footprint(key)):
            take_over_searches(footprint, library)

    def _footprint(self, key: bytes) -> "Footprint | None":
        from indexer.workspace.footprint import Footprint

        kept = self._cache.get(key)
        return Footprint(**json.loads(kept)) if kept else None

    def _store(self, outcome: Outcome, kind: bytes = b"") -> None:
        # There may be thousands of doubts, which take several times longer to read back as records than as rows.
        rest = codec.encode(replace(outcome, lock_text="", doubts=()))
        self._cache.put(self.key + kind, json.dumps([rest, [doubt.as_row() for doubt in outcome.doubts]]).encode())
        if self._wants_lock:
            self._cache.put(self.key + _LOCK_TEXT, outcome.lock_text.encode())

    def _load(self, key: bytes) -> Outcome | None:
        """Return the outcome under a key, if what it read outside the snapshot is as it was."""
        from indexer.pipeline.inputs import are_unchanged

        outcome = load_outcome(self._cache, key, wants_lock=self._wants_lock)
        if outcome is None or not are_unchanged(outcome.inputs, self._request.disk):
            return None
        return outcome if _is_installed_as_before(self._request, outcome.installed) else None


def load_outcome(cache: Cache, key: bytes, *, wants_lock: bool) -> Outcome | None:
    """Return the outcome under a key, without asking whether it still holds."""
    kept = cache.get(key)
    lock_text = cache.get(key + _LOCK_TEXT) if wants_lock else b""
    if kept is None or lock_text is None:
        return None
    rest, doubts = json.loads(kept)
    return replace(codec.decode(Outcome, rest), doubts=tuple(map(Doubt.of_row, doubts)), lock_text=lock_text.decode())


def files_named_by(request: Request) -> list[str]:
    """Return the upstream lockfiles and the profiles that a request reads."""
    return [*request.upstreams, *filter(os.path.isabs, request.profiles)]


def describe_installed(request: Request, library: "Library") -> dict[str, str]:
    """Return what a run took from the environment: a digest for each file, and a place for each module's name."""
    installed = {path: digest(data).hex() for path, data in library.installed.items()}
    if request.environment:
        installed |= {module: repr(found) for module, found in library.located.items()}
    return installed


def _is_installed_as_before(request: Request, installed: dict[str, str]) -> bool:
    listings: Listings = {}
    for name, before in installed.items():
        is_file = "/" in name
        now = digest(read_installed(name)).hex() if is_file else repr(request.environment.locate(name, listings))
        if now != before:
            return False
    return True


def _digest_of_all_but_contents(request: Request, tree: Tree) -> bytes:
    """Return a digest of the request with the files that it names, and of which files the tree has."""
    # Neither the number of workers nor which includes were typed changes an outcome.
    essentials = replace(request, jobs=None, asked=())
    # The lockfile may lie inside the tree, and is no input.
    paths = [path for path in tree.paths if path != request.lock]
    parts = [ascii((essentials, request.tracked, paths, tree.problems, tree.packages_above)).encode()]

    for path in files_named_by(request):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            parts += [os.fsencode(path), file.read()]
    return digest(*parts)
