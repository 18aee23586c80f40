"""Validates files and directories of YAML, and turns what is found into findings."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from indexer.frameworks.cerebras.params import ParamsChecker
from indexer.frameworks.cerebras.values import Issue
from indexer.lock import records as r
from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Finding, Location, Severity, in_reading_order
from indexer.plumbing.paths import absolute
from indexer.source import yamltree


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    checked: int
    skipped: int
    unchecked: list[str]
    """The sections that no class in the index describes."""


def validate(index: Index, paths: Sequence[str], model: r.Registration | None, *, params_only: bool = False) -> Verdict:
    """Files that are not params files are passed over if `params_only`, or if a directory brought them."""
    checker = ParamsChecker(index, model)
    if not checker.layouts and not params_only:
        raise ZooIndexError(
            "this index has no layout of params files to check against; only some profiles describe one"
        )
    files = {
        file: file == absolute(path) and not params_only for path in paths for file in files_in(path, (".yaml", ".yml"))
    }
    results = [_validate_file(checker, file, is_named) for file, is_named in files.items()]
    findings = in_reading_order(finding for result in results for finding in result or ())
    return Verdict(findings, len(results) - results.count(None), results.count(None), sorted(checker.unchecked))


def files_in(path: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    if not os.path.exists(path):
        raise ZooIndexError(f"{path} does not exist")
    if not os.path.isdir(path):
        yield absolute(path)
    for directory, folders, names in os.walk(path):
        folders[:] = [it for it in folders if it[0] != "." and not os.path.exists(f"{directory}/{it}/pyvenv.cfg")]
        found = (absolute(name, directory) for name in names if name.endswith(suffixes))
        yield from filter(os.path.isfile, found)


def _validate_file(checker: ParamsChecker, path: str, is_named: bool) -> list[Finding] | None:
    try:
        with open(path, "rb") as file:
            data = file.read(yamltree.MAX_BYTES + 1)
    except OSError as error:
        return [Finding("invalid-yaml", "error", path, 1, 1, f"cannot read this file: {error.strerror}")]
    return check_text(checker, path, data, is_named=is_named)


def check_text(checker: ParamsChecker, path: str, data: bytes, *, is_named: bool) -> list[Finding] | None:
    """None for a file that was not named, and is no params file."""
    checker.named, checker.has_model = {}, True
    findings = _check_text(checker, path, data, is_named)
    return findings and [replace(it, subject=it.problem) for it in findings]


def _check_text(checker: ParamsChecker, path: str, data: bytes, is_named: bool) -> list[Finding] | None:
    try:
        if not is_named and not any(layout.key.encode() in data.replace(b"\0", b"") for layout in checker.layouts):
            return None
        document = yamltree.read(data, exact=True)
    except yamltree.YamlError as error:
        is_ours = is_named or _mentions_layout(checker, data)
        return [Finding("invalid-yaml", "error", path, error.line, error.column, error.problem)] if is_ours else None
    root = document.root
    if not is_named and not checker.looks_like_params(root):
        return None
    if not any(checker.runs(root)):
        keys = " or ".join(repr(layout.key) for layout in checker.layouts)
        return [
            Finding(
                "not-params",
                "error",
                path,
                root.line,
                root.column,
                f"this is not a params file: it has no top-level {keys}",
            )
        ]
    issues: dict[object, Issue] = {}
    for issue in sorted(checker.check(root, path, is_named=is_named), key=lambda it: it.severity != "error"):
        issues.setdefault((issue.within or issue.at, issue.rule, issue.key), issue)
    findings = [
        Finding(it.rule, it.severity, path, it.at.line, it.at.column, it.problem, it.advice) for it in issues.values()
    ]
    severity: Severity = "error" if checker.refuses_repeats else "warning"
    for again, first in document.repeats:
        earlier = (Location(path, first.line, first.column, "first given at"),)
        problem = f"{again.value!r} is given twice" + ("" if checker.refuses_repeats else ", and the last one counts")
        findings.append(
            Finding("repeated-key", severity, path, again.line, again.column, problem, "keep one of them", earlier)
        )
    return findings


def _mentions_layout(checker: ParamsChecker, data: bytes) -> bool:
    """Whether a broken file seems meant as a params file, by the keys that its lines start with."""
    keys = {key.decode() for key in re.findall(rb"(\w{1,40}):", data.replace(b"\0", b""))}
    for layout in checker.layouts:
        inner = [it.name for field in layout.shape.fields for it in field.shape.fields if field.name == layout.key]
        others = {*inner, *(field.name for field in layout.shape.fields)} - {layout.key, "optimizer"}
        if layout.key in keys and others & keys:
            return True
    return False
