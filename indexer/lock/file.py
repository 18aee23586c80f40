"""The lockfile as a file: where it is, which format it has, and the way from records to text and back."""

import json
import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from indexer.lock.build import Build
from indexer.plumbing import codec, storage
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative, upward

if TYPE_CHECKING:  # a command whose result is kept needs only `locate` and `recorded_build`
    from indexer.lock.records import Record
    from indexer.lock.rows import Rows

NAME = "zoo-index.lock"
FORMAT = 2

_HEADER = re.compile(r'{\s*"record":\s*"zoo-index",\s*"format":\s*(\d{1,9})\s*}')
"""Every format starts with this line, so that any release can tell which one it is."""
_END = "end"
"""The last line, without which a lockfile has been cut."""
_BUILD_IN_FORMAT_1 = r'{\s*"record":\s*"build".*'
_BUILD_IN_FORMAT_2 = r"build (?P<tag>\w\w) .*(?:\n (?P=tag) \|.*)*"
"""`build k3 {...`, and each line that continues it. Those start with the same tag and a bar, as in ` k3 |...}`."""
_BUILD = re.compile(rf"\n(?:{_BUILD_IN_FORMAT_1}|{_BUILD_IN_FORMAT_2})")


class NewerFormatError(ZooIndexError):
    """A lockfile was written by a later release, and must be neither read nor written over."""


def locate(given: "str | os.PathLike[str] | None" = None) -> str | None:
    """Return the lockfile that was named, or else the nearest one upward from the working directory."""
    if given is not None:
        return absolute(given)
    return next(upward(NAME), None)


def to_rows(records: Iterable["Record"]) -> list[codec.Json]:
    """Return each record as JSON, with its type under the key `record`."""
    from indexer.lock.records import type_name

    return [{"record": type_name(type(record)), **codec.encode(record)} for record in records]


def text_of_rows(rows: Iterable[codec.Json]) -> str:
    """Return the text of the lockfile for what `to_rows` gave. Their order plays no part, and they are used up."""
    from indexer.lock.format_2.writing import write_lines

    header = f'{{"record":"zoo-index","format":{FORMAT}}}'
    return "\n".join([header, *write_lines(rows), _END, ""])


def read_rows(text: str, path: str) -> tuple["Rows", list[str]]:
    """Return the rows of a lockfile's text, and the phrases that say what a merge has left in it."""
    from indexer.lock.rows import BrokenLineError
    from indexer.lock.versions import join_versions

    formats = _formats(text, path)
    if not formats:
        raise damaged(path, "it has no header")
    if len(formats) > 1:
        raise damaged(path, "a merge has mixed two formats")
    has_lost_text = False
    try:
        if FORMAT in formats:
            from indexer.lock.format_2 import reading

            reader = reading.Reader(text)
            rows = reader.rows()
            has_lost_text = bool(reader.lost)
            if not text.rstrip().endswith(f"\n{_END}"):
                raise damaged(path, "its last lines are missing")
        else:
            from indexer.lock import format_1

            rows = format_1.read_rows(text)
        doubled = join_versions(rows)
    except BrokenLineError as error:
        raise damaged(path, str(error)) from None

    traces = [f"holds two versions of {name}" for name in doubled]
    if has_lost_text:
        traces.append("lacks some text that its records share")
    return rows, traces


def damaged(path: str, problem: str) -> ZooIndexError:
    return ZooIndexError(f"{relative(path)} is damaged: {problem}; run `zoo-index build` to write it again")


def _formats(text: str, path: str) -> set[int]:
    """Return the formats that a text's headers name. Raises NewerFormatError if this release cannot read one."""
    formats = set(map(int, _HEADER.findall(text)))
    if max(formats, default=0) > FORMAT:
        problem = f"{relative(path)} has lockfile format {max(formats)}, and this zoo-index reads up to format {FORMAT}"
        raise NewerFormatError(f"{problem}; upgrade zoo-index")
    return formats


def recorded_build(path: str) -> Build | None:
    """Return what a lockfile was built from, even if the rest of it is damaged or in conflict."""
    try:
        text = storage.read_text(path) if os.path.isfile(path) else ""
    except ZooIndexError:
        return None
    _formats(text, path)
    builds = []
    for found in _BUILD.finditer("\n" + text):
        unwrapped = found[0].replace(f"\n {found['tag']} |", "")
        try:
            builds.append(codec.decode(Build, json.loads(unwrapped[unwrapped.index("{") :])))
        except (ValueError, RecursionError, codec.MisfitError):
            continue
    return merged_build(builds) if builds else None


def merged_build(builds: list[Build]) -> Build:
    """Return one build for those that a merge has left. Nothing that either side asked for is lost."""

    def joined(key: str) -> tuple[str, ...]:
        items: list[str] = []
        for build in builds:
            items += getattr(build, key)
        return tuple(dict.fromkeys(items))

    return Build(
        roots=joined("roots"),
        package=next((build.package for build in builds if build.package), None),
        includes=joined("includes"),
        profiles=joined("profiles"),
        upstreams=joined("upstreams"),
        dependencies=any(build.dependencies for build in builds),
        python=next((build.python for build in builds if build.python), None),
    )
