"""A file of findings that are accepted for now. An entry has no line number, so it survives edits."""

import json
import os
from collections import Counter

from indexer.plumbing import codec, storage
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import REACHED, Finding
from indexer.plumbing.paths import relative

FORMAT = 1


@dataclass(frozen=True, order=True)
class _Accepted:
    """One entry of a baseline. Its fields are the keys of the file."""

    file: str
    rule: str
    subject: str = ""


def write(path: str, findings: list[Finding]) -> None:
    """Write a baseline with one entry a line, so that git can merge two versions of it."""
    entries = sorted(_entry_for(finding, path) for finding in findings)
    rows = ",".join(f"\n    {json.dumps(codec.encode(entry))}" for entry in entries)
    storage.write_text(path, f'{{\n  "format": {FORMAT},\n  "findings": [{rows}\n  ]\n}}\n')


def subtract(path: str, findings: list[Finding]) -> list[Finding]:
    """Return the findings that a baseline does not hold. An entry accepts one finding."""
    unused = Counter(_read(path))
    new_findings = []
    for finding in findings:
        entry = _entry_for(finding, path)
        if unused[entry]:
            unused[entry] -= 1
        else:
            new_findings.append(finding)
    return new_findings


def _entry_for(finding: Finding, baseline: str) -> _Accepted:
    # A duplicate is reported at whichever site comes second, so it is known by the first of its files.
    related = [place.file for place in finding.related if place.label != REACHED and os.path.isabs(place.file)]
    first_file = min(relative(file, os.path.dirname(baseline)) for file in (finding.file, *related))
    return _Accepted(first_file, finding.rule, finding.subject)


def _read(path: str) -> tuple[_Accepted, ...]:
    if not os.path.exists(path):
        raise ZooIndexError(f"the baseline {relative(path)} does not exist; make it with `check --write-baseline`")
    try:
        data = json.loads(storage.read_text(path))
        if data["format"] > FORMAT:
            raise ZooIndexError(f"{relative(path)} has baseline format {data['format']}; upgrade zoo-index")
        return codec.decode(tuple[_Accepted, ...], data["findings"])
    except (ValueError, codec.MisfitError) as error:
        cause = str(error)
    except (TypeError, KeyError, RecursionError):
        cause = "it needs `format` and `findings`"
    raise ZooIndexError(f"{relative(path)} is not a baseline: {cause}; write it again with --write-baseline")
