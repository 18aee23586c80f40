"""The bytes of a lockfile: JSON Lines, a header and then sorted records."""

import json
import os
import re
from collections.abc import Iterable
from typing import get_args

from indexer.lock import wholeness
from indexer.lock.records import Build, Record
from indexer.plumbing import codec, storage
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative, upward

NAME = "zoo-index.lock"
FORMAT = 1
TYPES: dict[str, type[Record]] = {cls.__name__.lower(): cls for cls in get_args(Record)}

_HEADER = "zoo-index"
_CONFLICT = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_RAW_BYTES = re.compile("[\udc80-\udcff]+")
# Characters that some tools take for a line break or a command, and those that UTF-8 cannot hold.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class NewerFormatError(ZooIndexError):
    pass


def locate(given: "str | os.PathLike[str] | None" = None) -> str | None:
    """The lockfile that was named, or else the nearest one upward from the working directory."""
    return absolute(given) if given is not None else next(upward(NAME), None)


def dumps(records: Iterable[Record], *, mark_end: bool = False) -> str:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
    encoded = [{"record": type(record).__name__.lower(), **codec.encode(record)} for record in records]
    if mark_end:
        wholeness.mark_end(encoded)
    lines = {encode(row) for row in encoded}
    lines = {line if line.isascii() else _RAW_BYTES.sub(_as_utf8, line) for line in lines}
    text = "\n".join([encode({"record": _HEADER, "format": FORMAT}), *sorted(lines)]) + "\n"
    return _UNSAFE.sub(lambda match: f"\\u{ord(match.group()):04x}", text)


def _as_utf8(match: re.Match[str]) -> str:
    """Under an ASCII locale, Python gives the accents in a file's name as raw bytes."""
    return match.group().encode("ascii", "surrogateescape").decode("utf-8", "surrogateescape")


def damaged(path: str, problem: str) -> ZooIndexError:
    return ZooIndexError(f"{relative(path)} is damaged: {problem}; run `zoo-index build` to write it again")


def rows(text: str, path: str) -> dict[str, list[codec.Json]]:
    """The JSON object of each record, by its type. Any order will do, and repeated lines count once."""
    found: dict[str, list[codec.Json]] = {}
    lines = text.split("\n")
    problem = None
    for line in dict.fromkeys(lines):
        try:
            row = json.loads(line)
            found.setdefault(row["record"], []).append(row)
        except (ValueError, TypeError, KeyError, RecursionError):
            if line.strip() and not problem:
                fault = "is a merge conflict marker" if line.startswith(_CONFLICT) else "is not a record"
                problem = f"line {lines.index(line) + 1} {fault}"
    versions = [row.get("format") for row in found.get(_HEADER, [])]
    _refuse_newer(versions, path)
    if problem or FORMAT not in versions:
        raise damaged(path, problem or "it has no header")
    if problem := wholeness.missing(found):
        raise damaged(path, problem)
    return found


def _refuse_newer(versions: list[codec.Json], path: str) -> None:
    for version in versions:
        if isinstance(version, int) and version > FORMAT:
            problem = f"{relative(path)} has lockfile format {version}, and this zoo-index reads format {FORMAT}"
            raise NewerFormatError(f"{problem}; upgrade zoo-index")


def recorded_build(path: str) -> Build | None:
    """What a lockfile was built from, even if the rest of it is damaged or in conflict."""
    try:
        text = storage.read_text(path) if os.path.isfile(path) else ""
    except ZooIndexError:
        return None
    builds = []
    for line in text.split("\n"):
        if f'"{_HEADER}"' in line[:40] or '"build"' in line[:40]:
            try:
                row = json.loads(line)
                _refuse_newer([row.get("format")], path)
                builds += [codec.decode(Build, row)] if row["record"] == "build" else []
            except (ValueError, AttributeError, KeyError, RecursionError, codec.MisfitError):
                continue
    return merged_build(builds) if builds else None


def merged_build(builds: list[Build]) -> Build:
    """After a merge there may be one from each side. Nothing that either asked for is lost."""

    def joined(name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item for build in builds for item in getattr(build, name)))

    package = next((build.package for build in builds if build.package), None)
    python = next((build.python for build in builds if build.python), None)
    dependencies = any(build.dependencies for build in builds)
    return Build(
        joined("roots"), package, joined("includes"), joined("profiles"), joined("upstreams"), dependencies, python
    )
