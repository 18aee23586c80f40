"""The bytes of a lockfile: JSON Lines, a header and then sorted records."""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from indexer.lock import wholeness
from indexer.lock.build import Build
from indexer.plumbing import codec, storage
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative, upward

if TYPE_CHECKING:
    from indexer.lock.records import Record

NAME = "zoo-index.lock"
FORMAT = 1

_HEADER = "zoo-index"
_CONFLICT = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_RAW_BYTES = "[\udc80-\udcff]+"
# Characters that some tools take for a line break or a command, and those that UTF-8 cannot hold.
_UNSAFE = "[\x7f-\x9f\u2028\u2029\ud800-\udfff]"
_DEFINITION = re.compile(r'{"record":"(class|function)","target":"([^"\\]*)","')
_LINE = "unparsed line"


class NewerFormatError(ZooIndexError):
    pass


def locate(given: "str | os.PathLike[str] | None" = None) -> str | None:
    """The lockfile that was named, or else the nearest one upward from the working directory."""
    return absolute(given) if given is not None else next(upward(NAME), None)


def dumps(records: Iterable["Record"], *, mark_end: bool = False) -> str:
    from indexer.lock.records import type_name

    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
    encoded = [{"record": type_name(type(record)), **codec.encode(record)} for record in records]
    if mark_end:
        wholeness.mark_end(encoded)
    lines = {encode(row) for row in encoded}
    lines = {line if line.isascii() else re.sub(_RAW_BYTES, _as_utf8, line) for line in lines}
    return "\n".join([encode({"record": _HEADER, "format": FORMAT}), *map(_escaped, sorted(lines))]) + "\n"


def _escaped(line: str) -> str:
    if line.isascii() and "\x7f" not in line:
        return line
    return re.sub(_UNSAFE, lambda match: f"\\u{ord(match.group()):04x}", line)


def _as_utf8(match: re.Match[str]) -> str:
    """Under an ASCII locale, Python gives the accents in a file's name as raw bytes."""
    return match.group().encode("ascii", "surrogateescape").decode("utf-8", "surrogateescape")


def damaged(path: str, problem: str) -> ZooIndexError:
    return ZooIndexError(f"{relative(path)} is damaged: {problem}; run `zoo-index build` to write it again")


def rows(text: str, path: str) -> dict[str, list[codec.Json]]:
    """The JSON object of each record, by its type. Any order will do, and repeated lines count once.

    Definitions are most of the file, and a question needs few of them, so their rows are outlines until `completed`.
    """
    lines = text.split("\n")
    found, rest = _outlines(lines)
    problem = None
    rest = [line for line in dict.fromkeys(rest) if line.strip()]
    for line, row in zip(rest, _parsed(rest), strict=True):
        if isinstance(row, dict) and isinstance(row.get("record"), str):
            found.setdefault(row["record"], []).append(row)
        elif not problem:
            fault = "is a merge conflict marker" if line.startswith(_CONFLICT) else "is not a record"
            problem = f"line {lines.index(line) + 1} {fault}"
    versions = [row.get("format") for row in found.get(_HEADER, [])]
    _refuse_newer(versions, path)
    if problem or FORMAT not in versions:
        raise damaged(path, problem or "it has no header")
    if problem := wholeness.missing(found):
        raise damaged(path, problem)
    return found


def _parsed(lines: list[str]) -> list[codec.Json]:
    """The JSON of each line, or None. One call for them all is much the quickest, so it is tried first."""
    with contextlib.suppress(ValueError, RecursionError):
        values: list[codec.Json] = json.loads(f"[{','.join(lines)}]")
        if len(values) == len(lines):
            return values
    return [None] if len(lines) == 1 else [value for line in lines for value in _parsed([line])]


def _outlines(lines: list[str]) -> tuple[dict[str, list[codec.Json]], list[str]]:
    """The definitions whose lines are as `dumps` writes them, and the other lines."""
    found: dict[str, list[codec.Json]] = {}
    rest = []
    for line in lines:
        if (match := _DEFINITION.match(line)) and line.endswith("}"):
            found.setdefault(match[1], []).append({"target": match[2], _LINE: line})
        else:
            rest.append(line)
    return found, rest


def completed(row: codec.Json, path: str) -> codec.Json:
    if _LINE not in row:
        return row
    try:
        return json.loads(row[_LINE]) | {key: value for key, value in row.items() if key != _LINE}
    except (ValueError, TypeError, RecursionError):
        raise damaged(path, f"the line of {row.get('target')} is not a record") from None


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
