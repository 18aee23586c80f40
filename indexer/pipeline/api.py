"""`build` and `check` for Python programs."""

from collections.abc import Sequence

from indexer.checks import baseline
from indexer.pipeline.request import PathLike, make_request
from indexer.pipeline.run import run, save
from indexer.plumbing.findings import Finding
from indexer.query.registry import Registry

_Paths = PathLike | Sequence[PathLike]


def build(
    *paths: _Paths,
    lock: PathLike | None = None,
    package: str | None = None,
    include: str | Sequence[str] = (),
    profile: _Paths = (),
    upstream: _Paths = (),
    python: PathLike | None = None,
) -> Registry:
    """Write the lockfile, as `zoo-index build` does, and return it opened."""
    request = make_request(
        _flattened(*paths),
        lock=lock,
        package=package,
        include=_flattened(include),
        profile=_flattened(profile),
        upstream=_flattened(upstream),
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
    """Return the findings that `zoo-index check` would print. It writes nothing."""
    request = make_request(
        _flattened(*paths), lock=lock, profile=_flattened(profile), upstream=_flattened(upstream), python=python
    )
    findings = list(run(request, wants_lock=False).findings)
    if request.baseline:
        return baseline.subtract(request.baseline, findings)
    return findings


def _flattened(*arguments: _Paths) -> list[str]:
    """Return one list of what the arguments hold, each being one path or several."""
    paths: list[str] = []
    for argument in arguments:
        if isinstance(argument, Sequence) and not isinstance(argument, str):
            paths += map(str, argument)
        else:
            paths.append(str(argument))
    return paths
