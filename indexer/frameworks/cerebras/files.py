"""Reads params files, has each checked, and turns the issues into findings."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from indexer.frameworks.cerebras.issues import Issue
from indexer.frameworks.cerebras.layout import looks_like_params, runs_in, telling_keys
from indexer.frameworks.cerebras.params import ParamsChecker
from indexer.lock.index import Index
from indexer.lock.records import Layout, Registration
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Finding, Location, Severity, in_reading_order
from indexer.source import yamltree


@dataclass(frozen=True)
class Validation:
    """What `validate` found in some params files."""

    findings: list[Finding]
    checked: int
    skipped: int
    """How many YAML files were no params files."""
    doubts: list[Doubt]
    """The sections that no class in the index describes."""


def validate(
    index: Index, files: Sequence[str], model: Registration | None, *, named: Collection[str], params_only: bool = False
) -> Validation:
    """Check files. What is no params file is passed over if `params_only`, or if it is not among the `named`."""
    checker = ParamsChecker(index, model)
    if not checker.layouts and not params_only:
        problem = "this index has no layout of params files to check against"
        raise ZooIndexError(f"{problem}; only some profiles describe one")
    findings = []
    doubts = []
    skipped = 0
    for file in files:
        file_findings = _check_file(checker, file, is_named=file in named and not params_only)
        if file_findings is None:
            skipped += 1
        else:
            findings += file_findings
            doubts += unchecked_sections(checker, file)
    return Validation(in_reading_order(findings), len(files) - skipped, skipped, doubts)


def unchecked_sections(checker: ParamsChecker, path: str) -> list[Doubt]:
    """Return a doubt for each section of the file last checked that no class in the index describes."""
    return [
        Doubt(Reason.NOT_INDEXED, Location(path, key.line, key.column), "this section", str(key.value))
        for key in dict.fromkeys(checker.unchecked)
    ]


def _check_file(checker: ParamsChecker, path: str, is_named: bool) -> list[Finding] | None:
    checker.start_file()
    try:
        with open(path, "rb") as file:
            data = file.read(yamltree.MAX_BYTES + 1)
    except OSError as error:
        return [Finding("invalid-yaml", "error", path, 1, 1, f"cannot read this file: {error.strerror}")]
    return check_text(checker, path, data, is_named=is_named)


def check_text(checker: ParamsChecker, path: str, data: bytes, *, is_named: bool) -> list[Finding] | None:
    """Return the findings of one file's bytes, or None for a file that was not named and is no params file."""
    checker.start_file()
    findings = _findings_in(checker, path, data, is_named)
    if findings is None:
        return None
    # A baseline knows these findings by their problem, which names the key and the section.
    return [replace(finding, subject=finding.problem) for finding in findings]


def _findings_in(checker: ParamsChecker, path: str, data: bytes, is_named: bool) -> list[Finding] | None:
    ascii_text = data.replace(b"\0", b"")  # so that keys are found in UTF-16 too
    if not is_named and not any(layout.key.encode() in ascii_text for layout in checker.layouts):
        return None
    try:
        document = yamltree.read(data, exact=True)
    except yamltree.YamlError as error:
        if not is_named and not _has_keys_of_params(checker.layouts, ascii_text):
            return None
        return [Finding("invalid-yaml", "error", path, error.line, error.column, error.problem)]
    root = document.root
    if not is_named and not looks_like_params(root, checker.layouts):
        return None
    if not any(runs_in(root, checker.layouts)):
        keys = " or ".join(repr(layout.key) for layout in checker.layouts)
        problem = f"this is not a params file: it has no top-level {keys}"
        return [Finding("not-params", "error", path, root.line, root.column, problem)]
    issues = _once_each(checker.check(root, path, is_named=is_named))
    findings = [_as_finding(issue, path) for issue in issues]
    for again, first in document.repeats:
        findings.append(_repeated_key(path, again, first, is_refused=checker.refuses_repeats))
    return findings


def _has_keys_of_params(layouts: Sequence[Layout], text: bytes) -> bool:
    """Tell whether a file that does not parse seems meant as a params file, by the words before its colons."""
    keys = {key.decode() for key in re.findall(rb"(\w{1,40}):", text)}
    for layout in layouts:
        beside, under = telling_keys(layout)
        if layout.key in keys and not keys.isdisjoint([*beside, *under]):
            return True
    return False


def _once_each(issues: list[Issue]) -> list[Issue]:
    """Return one issue for each node, which an anchor may have brought to several sections. An error prevails."""
    errors_first = sorted(issues, key=lambda issue: issue.severity != "error")
    distinct: dict[object, Issue] = {}
    for issue in errors_first:
        distinct.setdefault((issue.within or issue.at, issue.rule, issue.key), issue)
    return list(distinct.values())


def _as_finding(issue: Issue, path: str) -> Finding:
    return Finding(
        rule=issue.rule,
        severity=issue.severity,
        file=path,
        line=issue.at.line,
        column=issue.at.column,
        problem=issue.problem,
        advice=issue.advice,
        suggestion=issue.suggestion,
    )


def _repeated_key(path: str, again: yamltree.Node, first: yamltree.Node, *, is_refused: bool) -> Finding:
    problem = f"{again.value!r} is given twice"
    severity: Severity = "error"
    if not is_refused:
        problem += ", and the last one counts"
        severity = "warning"
    earlier = Location(path, first.line, first.column, "first given at")
    return Finding("repeated-key", severity, path, again.line, again.column, problem, "keep one of them", (earlier,))
