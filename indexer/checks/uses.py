"""Turns the faults of uses into findings: one for each place, however many configs reach it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from indexer.configs.tree import ConfigError, Reader
from indexer.constructors.uses import Certainty, Fault
from indexer.plumbing.findings import REACHED, Finding, Location, Severity, in_reading_order
from indexer.uses.gathering import Uses

_IGNORE = re.compile(rb"#.*zoo-index:\s*ignore\[([^\]]*)\]")


def find_faults(uses: Uses, paths: Iterable[str], *, are_named: bool = False) -> list[Finding]:
    """The findings of these files. A fragment that is named is checked through the configs that inherit it."""
    reached: dict[object, tuple[Fault, list[str]]] = {}
    for path in paths:
        faults = [(path, fault) for fault in uses.faults(path)]
        if are_named and not uses.takes(path):
            faults += [(path, fault) for fault in uses.data.load_faults(path)]
        for heir in uses.reached_through(path) if are_named else ():
            faults += [(heir, fault) for fault in uses.faults(heir) if fault.place.file == path]
        for config, fault in faults:
            is_note = fault.rule == "absent-bases" and not are_named
            if fault.rule == "absent-bases" and are_named:
                fault = replace(fault, rule="invalid-config", problem=fault.advice.partition("; ")[0], advice="")
            key = (fault.rule, fault.subject, None if is_note else fault.place)
            first, configs = reached.setdefault(key, (fault, []))
            reached[key] = max(first, fault, key=lambda it: it.certainty), configs
            configs += [] if is_note else [config]
    spoken = [(fault, configs) for fault, configs in reached.values() if not _is_silenced(uses.read, fault)]
    return in_reading_order(_finding(fault, configs) for fault, configs in _folded(spoken))


def _folded(faults: list[tuple[Fault, list[str]]]) -> Iterator[tuple[Fault, list[str]]]:
    """Of the faults that have one cause, the first stands for all."""
    by_cause = defaultdict(list)
    for fault, configs in sorted(faults, key=lambda it: (-it[0].certainty, it[0].place)):
        by_cause[fault.rule, fault.cause or id(fault)].append((fault, configs))
    for (first, configs), *others in by_cause.values():
        again = (fault.place.location("also at") for fault, _ in others)
        yield replace(first, related=(*first.related, *again)), configs


def _finding(fault: Fault, configs: list[str]) -> Finding:
    severity: Severity = "error" if fault.certainty is Certainty.SURE else "warning"
    severity = "note" if fault.rule == "absent-bases" else severity
    file, line, column, *_ = fault.place
    through = [Location(config, label=REACHED) for config in sorted(set(configs) - {file})]
    related = (*fault.related, *through)
    return Finding(fault.rule, severity, file, line, column, fault.problem, fault.advice, related, str(fault.subject))


def _is_silenced(read: Reader, fault: Fault) -> bool:
    """Whether an ignore comment stands on the line, or alone on the line above."""
    try:
        lines = (read(fault.place.file) or b"").splitlines()
    except ConfigError:
        return False
    at = fault.place.line - 1
    above = [line for line in lines[max(at - 1, 0) : at] if line.lstrip().startswith(b"#")]
    comments = (_IGNORE.search(line) for line in above + lines[at : at + 1])
    return any(fault.rule.encode() in comment[1].replace(b",", b" ").split() for comment in comments if comment)
