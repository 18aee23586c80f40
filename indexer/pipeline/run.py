"""Gives the findings and the lockfile of a tree, from the cache if no input has changed."""

import contextlib
import json
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from indexer.lock import file as lockfile
from indexer.pipeline.inputs import Inputs, are_unchanged
from indexer.pipeline.request import Request
from indexer.plumbing import codec, storage
from indexer.plumbing.doubts import Doubt, Results
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Finding, in_reading_order, with_severities
from indexer.plumbing.paths import absolute, relative
from indexer.workspace.cache import Cache, digest
from indexer.workspace.disk import WHOLE_DISK
from indexer.workspace.environment import Listings
from indexer.workspace.tree import Tree, read_installed, snapshot

if TYPE_CHECKING:
    from indexer.workspace.library import Library
    from indexer.zoo.assemble import Zoo


@dataclass(frozen=True)
class Outcome:
    findings: tuple[Finding, ...]
    counts: dict[str, int]
    """How many registrations there are of each kind."""
    profiles: tuple[str, ...]
    unfound: dict[str, str]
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


def take_snapshot(request: Request) -> Tree:
    start = os.path.dirname(request.settings_file or absolute("pyproject.toml"))
    return snapshot(
        request.roots,
        request.base,
        exclude=request.settings.exclude,
        start=start,
        disk=WHOLE_DISK if request.package else request.disk,
    )


def run(request: Request, *, wants_lock: bool, progress: Callable[[int, int], None] | None = None) -> Outcome:
    tree = take_snapshot(request)
    cache = Cache(enabled=request.cache)
    request = replace(request, settings=replace(request.settings, configs=request.settings.configs and not wants_lock))
    setting = _digest_without_python(request, tree)
    key = digest(setting, *(tree.contents.digest(path) for path in tree.contents))
    outcome = _kept(request, cache, key, wants_lock)
    if outcome is None:
        from indexer.pipeline.reading import open_library

        with open_library(request, tree, cache, progress) as library:
            outcome = _after_edits(request, library, cache, setting, key, wants_lock)
        cache.trim()
    outcome = replace(outcome, findings=tuple(with_severities(outcome.findings, request.settings.severity)))
    # A remembered name may have gone since, and must not stop a commit. One that was just typed is a mistake.
    for name in outcome.unfound.keys() & request.asked:
        raise ZooIndexError(outcome.unfound[name])
    is_expected = request.names_a_zoo or (wants_lock and not request.tracked)  # a hook may run where there is no zoo
    if is_empty(request, outcome) and not outcome.configs and is_expected and (wants_lock or not outcome.findings):
        raise _nothing_found(request, outcome)
    return outcome


def is_empty(request: Request, outcome: Outcome) -> bool:
    return not outcome.counts and outcome.unfound.keys() >= set(request.includes)


def _kept(request: Request, cache: Cache, key: bytes, wants_lock: bool) -> Outcome | None:
    kept, text = cache.get(key), cache.get(key + b"lock") if wants_lock else b""
    if kept is None or text is None:
        return None
    known = codec.decode(Outcome, json.loads(kept))
    is_current = are_unchanged(known.inputs, request.disk) and _is_installed_as_before(request, known.installed)
    return replace(known, lock_text=text.decode()) if is_current else None


def _after_edits(
    request: Request, library: "Library", cache: Cache, setting: bytes, key: bytes, wants_lock: bool
) -> Outcome:
    """The last outcome if no edit has touched what it was made from, and otherwise a new one."""
    from indexer.workspace.footprint import Footprint, digests_of, footprint_of, is_untouched

    last = setting + (b"last build" if wants_lock else b"last check")
    outcome = None
    if (last_key := cache.get(last)) and (kept := cache.get(last + last_key)):
        footprint = Footprint(**json.loads(kept))
        outcome = _kept(request, cache, last_key, wants_lock) if is_untouched(footprint, library) else None
    if outcome:
        footprint = replace(footprint, digests=digests_of(library))
    else:
        outcome = _afresh(request, library, wants_lock)
        footprint = footprint_of(library)
    if not library.cut_short:
        cache.put(key, json.dumps(codec.encode(replace(outcome, lock_text=""))).encode())
        if wants_lock:
            cache.put(key + b"lock", outcome.lock_text.encode())
        cache.put(last + key, json.dumps(vars(footprint)).encode())
        cache.put(last, key)
    return outcome


def _afresh(request: Request, library: "Library", wants_lock: bool) -> Outcome:
    from indexer.pipeline.reading import lock_text, zoo_in

    with zoo_in(library, request) as zoo:
        from indexer.checks.run import run_rules

        counts = Counter(kind for _, kind, _ in {entry.key for entry in zoo.entries})
        profiles = sorted({entry.profile.name for entry in zoo.entries} - {""})
        results = Results() if request.named else run_rules(zoo)
        outcome = Outcome(
            results.findings, dict(sorted(counts.items())), tuple(profiles), zoo.unfound, doubts=results.doubts
        )
        if request.named or request.settings.configs:
            outcome = _with_uses(outcome, request, zoo)
        text = lock_text(request, zoo) if wants_lock else ""
        installed = {path: digest(data).hex() for path, data in library.installed.items()}
        installed |= {name: repr(found) for name, found in library.located.items() if request.environment}
        return replace(outcome, lock_text=text, unread=zoo.unread_packages(), installed=installed)


def _is_installed_as_before(request: Request, installed: dict[str, str]) -> bool:
    """What a result depends on outside the tree is the bytes of some files, and where some modules are."""
    listings: Listings = {}
    for name, before in installed.items():
        now = digest(read_installed(name)).hex() if "/" in name else repr(request.environment.locate(name, listings))
        if now != before:
            return False
    return True


def _with_uses(outcome: Outcome, request: Request, zoo: "Zoo") -> Outcome:
    from indexer.checks.uses import check_uses
    from indexer.pipeline.configs import open_uses

    inputs = Inputs(zoo.machine.library.tree)
    uses = open_uses(request, zoo, inputs)
    paths = request.named or uses.paths
    results = check_uses(uses, paths, are_named=bool(request.named))
    findings = tuple(in_reading_order(outcome.findings + results.findings))
    doubts = outcome.doubts + results.doubts
    checked = [it for it in request.named if it.endswith(".py") or uses.takes(it)] if request.named else uses.configs
    return replace(outcome, findings=findings, doubts=doubts, configs=len(checked), inputs=inputs.seen)


def _digest_without_python(request: Request, tree: Tree) -> bytes:
    others = []
    for path in (*request.upstreams, *(name for name in request.profiles if os.path.isabs(name))):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            others += [os.fsencode(path), file.read()]
    # The lockfile may lie inside the tree, and is no input.
    paths = [path for path in tree.paths if path != request.lock]
    described = ascii(
        (replace(request, jobs=None, asked=()), request.tracked, paths, tree.problems, tree.packages_above)
    )
    others += [tree.contents.digest(path) for path in tree.contents if not path.endswith(".py")]
    return digest(described.encode(), *others)


def _nothing_found(request: Request, outcome: Outcome) -> ZooIndexError:
    problem = f"no registrations found in {', '.join(map(relative, request.roots))}"
    if outcome.findings:
        first = outcome.findings[0]
        return ZooIndexError(f"{problem}; {relative(first.file)}:{first.line}: {first.problem}")
    advice = "name the directory of the zoo's source, or declare its registry under [tool.zoo-index]"
    return ZooIndexError(f"{problem}; {'add its files to git, or ' * request.tracked}{advice}")


def is_current(request: Request, outcome: Outcome) -> bool:
    lockfile.recorded_build(request.lock)  # which refuses a newer format, so that it is not written over
    with contextlib.suppress(ZooIndexError):
        return os.path.isfile(request.lock) and storage.read_text(request.lock) == outcome.lock_text
    return False


def save(request: Request, outcome: Outcome) -> bool:
    """Writes the lockfile if it differs, and tells whether it did."""
    if is_stale := not is_current(request, outcome):
        from indexer.pipeline.committing import refuse_to_drop_a_submodule

        refuse_to_drop_a_submodule(request.lock)
        storage.write_text(request.lock, outcome.lock_text)
    return is_stale
