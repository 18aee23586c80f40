"""A file of findings that are accepted for now. An entry has no line number, so it survives edits."""

import json
import os
from collections import Counter
from dataclasses import dataclass

from indexer.plumbing import codec, storage
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import REACHED, Finding
from indexer.plumbing.paths import relative

FORMAT = 1


@dataclass(frozen=True, order=True)
class _Accepted:
    file: str
    rule: str
    subject: str = ""


def _entry(finding: Finding, path: str) -> _Accepted:
    # A duplicate is reported at whichever site comes second, so it is known by the first of its files.
    sites = (place.file for place in finding.related if place.label != REACHED)
    files = [finding.file, *filter(os.path.isabs, sites)]
    return _Accepted(min(relative(file, os.path.dirname(path)) for file in files), finding.rule, finding.subject)


def write(path: str, findings: list[Finding]) -> None:
    rows = [json.dumps(codec.encode(entry)) for entry in sorted(_entry(finding, path) for finding in findings)]
    listed = "".join(f"\n    {row}{',' * (number < len(rows))}" for number, row in enumerate(rows, 1))
    storage.write_text(path, f'{{\n  "format": {FORMAT},\n  "findings": [{listed}\n  ]\n}}\n')


def subtract(path: str, findings: list[Finding]) -> list[Finding]:
    """The findings that the baseline does not hold. An entry accepts one finding."""
    room = Counter(_read(path))
    new = []
    for finding in findings:
        room[entry := _entry(finding, path)] -= 1
        if room[entry] < 0:
            new.append(finding)
    return new


def _read(path: str) -> tuple[_Accepted, ...]:
    if not os.path.exists(path):
        raise ZooIndexError(f"the baseline {relative(path)} does not exist; make it with `check --write-baseline`")
    try:
        data = json.loads(storage.read_text(path))
        if data["format"] > FORMAT:
            raise ZooIndexError(f"{relative(path)} has baseline format {data['format']}; upgrade zoo-index")
        return codec.decode(tuple[_Accepted, ...], data["findings"])
    except (ValueError, TypeError, KeyError, RecursionError, codec.MisfitError) as error:
        cause = error if isinstance(error, ValueError | codec.MisfitError) else "it needs `format` and `findings`"
        raise ZooIndexError(
            f"{relative(path)} is not a baseline: {cause}; write it again with --write-baseline"
        ) from None
