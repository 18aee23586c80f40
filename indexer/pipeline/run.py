"""Gives the findings and the lockfile of a tree, from the cache if no input has changed.

Whatever only a new run needs is imported inside the functions, since a cached run is mostly start-up.
"""

import os
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from indexer.lock import file as lockfile
from indexer.pipeline.outcomes import KeptOutcomes, describe_installed
from indexer.pipeline.outcomes import Outcome as Outcome
from indexer.pipeline.request import Request
from indexer.pipeline.untouched import UntouchedOutcome
from indexer.plumbing import storage
from indexer.plumbing.doubts import Results
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import in_reading_order, with_severities
from indexer.plumbing.paths import absolute, relative
from indexer.plumbing.progress import Progress, counted
from indexer.workspace.cache import Cache
from indexer.workspace.disk import WHOLE_DISK, Disk
from indexer.workspace.listing import FileListing
from indexer.workspace.tree import Tree, list_files, snapshot

if TYPE_CHECKING:
    from indexer.lock.records import Record
    from indexer.workspace.library import Library
    from indexer.workspace.walks import Recheck
    from indexer.zoo.assemble import Zoo

_MANY_FILES = 32
"""With so many to parse, it pays to start without knowing that each is valid, and to start again if one is not."""


def run(request: Request, *, wants_lock: bool, progress: Progress | None = None) -> Outcome:
    """Return the outcome of a request: with the lockfile's text if it `wants_lock`, or else with configs checked.

    Raises ZooIndexError if a zoo or an include was named, and is not there.
    """
    if wants_lock:
        request = replace(request, settings=replace(request.settings, configs=False))
    outcome = _find_outcome(request, wants_lock, progress)
    outcome = replace(outcome, findings=tuple(with_severities(outcome.findings, request.settings.severity)))

    # A remembered name may have gone since, and must not stop a commit. One that was just typed is a mistake.
    for name in request.asked:
        if name in outcome.unfound:
            raise ZooIndexError(outcome.unfound[name])
    if _lacks_expected_zoo(request, outcome, wants_lock):
        raise _nothing_found(request, outcome)
    return outcome


def take_snapshot(request: Request, listing: FileListing | None = None) -> Tree:
    """Return the files under a request's roots, as they are now. They may have been listed already."""
    if listing is None:
        listing = _list_files(request)
    return snapshot(request.roots, request.base, listing=listing, disk=_disk_of_roots(request))


def _list_files(request: Request) -> FileListing:
    settings_home = os.path.dirname(request.settings_file or absolute("pyproject.toml"))
    return list_files(
        request.roots, exclude=request.settings.exclude, start=settings_home, disk=_disk_of_roots(request)
    )


def _disk_of_roots(request: Request) -> Disk:
    return WHOLE_DISK if request.package else request.disk  # git tracks nothing of an installed package


def is_empty(request: Request, outcome: Outcome) -> bool:
    """Return whether there is nothing to put in a lockfile: no registration, and none of the includes."""
    return not outcome.counts and all(name in outcome.unfound for name in request.includes)


def is_current(request: Request, outcome: Outcome) -> bool:
    """Return whether the lockfile on disk is the outcome's."""
    lockfile.recorded_build(request.lock)  # which refuses a newer format, so that it is not written over
    try:
        return os.path.isfile(request.lock) and storage.read_text(request.lock) == outcome.lock_text
    except ZooIndexError:
        return False


def save(request: Request, outcome: Outcome) -> bool:
    """Write the lockfile if it differs, and return whether it did."""
    if is_current(request, outcome):
        return False

    from indexer.pipeline.committing import refuse_to_drop_a_submodule

    refuse_to_drop_a_submodule(request.lock)
    storage.write_text(request.lock, outcome.lock_text)
    return True


def _find_outcome(request: Request, wants_lock: bool, progress: Progress | None) -> Outcome:
    """Return the outcome in the cheapest way that is sure to be right."""
    cache = Cache(enabled=request.cache)
    listing = _list_files(request)
    untouched = UntouchedOutcome(request, listing, cache, wants_lock=wants_lock)
    if outcome := untouched.find():
        return outcome
    sweeps = None
    if request.command:
        from indexer.pipeline.sweeps import Sweeps

        sweeps = Sweeps(request, untouched, cache)
        if outcome := sweeps.find():
            return outcome

    from indexer.pipeline.reading import make_library, open_pool

    with open_pool(request) as pool:  # whose worker gets ready while the files are read
        if untouched.is_first_run:
            pool.expect_facts()
        tree = take_snapshot(request, listing)
        kept = KeptOutcomes(request, tree, cache, wants_lock=wants_lock)
        outcome = kept.of_same_files()
        if outcome is None:
            library = make_library(request, tree, cache, pool, progress)
            outcome = kept.of_files_before_edits(library, partial(_passes_recheck, request, library))
            if outcome is None:
                outcome = _run_afresh(request, library, wants_lock)
                if library.cut_short:  # the machine's limits had a part in it
                    return outcome
                kept.keep(outcome, library)
    untouched.keep(outcome, kept.key)
    if sweeps:
        sweeps.keep(outcome, kept.key)
    return outcome


def _passes_recheck(request: Request, library: "Library", recheck: "Recheck") -> bool:
    """Check again the few files that walked an edited function, and return whether those walks give what they gave."""
    from indexer.pipeline.reading import zoo_in

    with zoo_in(library, request) as zoo:
        from indexer.pipeline.configs import open_uses
        from indexer.pipeline.inputs import Inputs

        uses = open_uses(request, zoo, Inputs(library.tree))
        for path in library.notes.walks.checking_each(sorted(recheck.paths), recheck):
            uses.review(path)
    return all(library.notes.walks.digest_of(function) == before for function, before in recheck.expected.items())


def _run_afresh(request: Request, library: "Library", wants_lock: bool) -> Outcome:
    library.pool.expect_facts()
    library.expect_sketches()
    with library.parser.hoping() if library.pool.pending > _MANY_FILES else nullcontext():
        outcome = _whole_outcome(request, library, wants_lock)
    if not library.parser.confirm():
        outcome = _whole_outcome(request, library, wants_lock)
    return outcome


def _whole_outcome(request: Request, library: "Library", wants_lock: bool) -> Outcome:
    outcome, records = _read_and_check(request, library, wants_lock)
    if not wants_lock:
        return outcome

    from indexer.pipeline.reading import lock_text

    library.pool.stop_workers()  # since to write the text takes more memory than anything before
    return replace(outcome, lock_text=lock_text(records, library.cache))


def _read_and_check(request: Request, library: "Library", wants_lock: bool) -> tuple[Outcome, list["Record"]]:
    """Return the outcome without its lockfile's text, and the records for that if it `wants_lock`."""
    from indexer.checks.run import run_rules  # now, while there is nothing to do but wait for the workers
    from indexer.lock.records import Registration
    from indexer.pipeline.reading import framework_records, lock_records, zoo_in

    checks_uses = bool(request.named or request.command or request.settings.configs)
    if checks_uses:
        import_module("indexer.checks.uses")  # for the same reason
    with zoo_in(library, request) as zoo:
        counts = Counter(kind for _, kind, _ in {entry.key for entry in zoo.entries})
        profiles = {entry.profile.name for entry in zoo.entries if entry.profile.name}
        # Before the rules, which may start more installed packages. The lockfile must not depend on those.
        records = []
        if wants_lock:
            added = framework_records(zoo)
            counts.update(record.kind for record in added if isinstance(record, Registration))
            records = lock_records(request, zoo, added)
        results = Results() if request.named or request.command else run_rules(zoo)
        outcome = Outcome(
            findings=results.findings,
            doubts=results.doubts,
            counts=dict(sorted(counts.items())),
            profiles=tuple(sorted(profiles)),
            unfound=zoo.unfound,
        )
        if checks_uses:
            outcome = _with_uses_checked(outcome, request, zoo)
        # Last, since each step above may read more of the environment.
        return replace(outcome, unread=zoo.unread_packages(), installed=describe_installed(request, library)), records


def _with_uses_checked(outcome: Outcome, request: Request, zoo: "Zoo") -> Outcome:
    """Return the outcome with the findings about configs, and about the names that code looks up, added."""
    from indexer.checks.uses import check_uses
    from indexer.pipeline.configs import open_uses
    from indexer.pipeline.inputs import Inputs

    library = zoo.machine.library
    inputs = Inputs(library.tree)
    uses = open_uses(request, zoo, inputs)
    if request.command:
        from indexer.pipeline.preflight import with_command_checked

        return replace(with_command_checked(outcome, request, uses), inputs=inputs.seen)
    if request.named:
        results = check_uses(uses, request.named, are_named=True)
        checked = len([path for path in request.named if path.endswith(".py") or uses.takes(path)])
    else:
        paths = counted(uses.paths, "checking files", library.progress)
        results = check_uses(uses, library.notes.walks.checking_each(paths), are_named=False)
        checked = len(uses.configs)
    return replace(
        outcome,
        findings=tuple(in_reading_order(outcome.findings + results.findings)),
        doubts=outcome.doubts + results.doubts,
        configs=checked,
        inputs=inputs.seen,
    )


def _lacks_expected_zoo(request: Request, outcome: Outcome, wants_lock: bool) -> bool:
    """Return whether finding nothing is a fault. It is none in a hook that runs where no zoo was named."""
    if not is_empty(request, outcome) or outcome.configs:
        return False
    if wants_lock:
        return request.names_a_zoo or not request.tracked
    return request.names_a_zoo and not outcome.findings  # a finding may be the very cause, and says more


def _nothing_found(request: Request, outcome: Outcome) -> ZooIndexError:
    problem = f"no registrations found in {', '.join(map(relative, request.roots))}"
    if outcome.findings:
        first = outcome.findings[0]
        return ZooIndexError(f"{problem}; {relative(first.file)}:{first.line}: {first.problem}")
    advice = "name the directory of the zoo's source, or declare its registry under [tool.zoo-index]"
    if request.tracked:
        advice = f"add its files to git, or {advice}"
    return ZooIndexError(f"{problem}; {advice}")
