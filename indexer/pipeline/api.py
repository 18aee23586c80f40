"""`build` and `check` for Python programs."""

from collections.abc import Sequence

from indexer.checks import baseline
from indexer.pipeline.request import PathLike, make_request
from indexer.pipeline.run import run, save
from indexer.pipeline.settings import beside
from indexer.plumbing.findings import Finding
from indexer.query.registry import Registry

_Paths = PathLike | Sequence[PathLike]


def _listed(value: _Paths) -> list[str]:
    return [str(item) for item in ([value] if isinstance(value, str) or not isinstance(value, Sequence) else value)]


def build(
    *paths: _Paths,
    lock: PathLike | None = None,
    package: str | None = None,
    include: str | Sequence[str] = (),
    profile: _Paths = (),
    upstream: _Paths = (),
    python: PathLike | None = None,
) -> Registry:
    """Writes the lockfile, as `zoo-index build` does, and opens it."""
    roots = [root for given in paths for root in _listed(given)]
    request = make_request(
        roots,
        lock=lock,
        package=package,
        include=_listed(include),
        profile=_listed(profile),
        upstream=_listed(upstream),
        python=python,
        for_lockfile=True,
    )
    save(request, run(request, wants_lock=True))
    return Registry(request.lock)


def check(
    *paths: _Paths,
    lock: PathLike | None = None,
    profile: _Paths = (),
    upstream: _Paths = (),
    python: PathLike | None = None,
) -> list[Finding]:
    """The findings that `zoo-index check` would print. It writes nothing."""
    roots = [root for given in paths for root in _listed(given)]
    request = make_request(roots, lock=lock, profile=_listed(profile), upstream=_listed(upstream), python=python)
    findings = list(run(request, wants_lock=False).findings)
    accepted = request.settings.baseline
    return baseline.subtract(beside(request.settings_file, accepted), findings) if accepted else findings
