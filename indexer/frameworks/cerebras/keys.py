"""Compares the keys of one mapping with those that its section takes. `values.py` judges what they hold."""

from dataclasses import replace

from indexer.frameworks.cerebras.issues import MAX_ADVISED, Issue, missing_key, name_of, shape_in_words
from indexer.frameworks.cerebras.sections import Section
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import Severity, suggest
from indexer.plumbing.key_advice import advise_on_key
from indexer.plumbing.spelling import is_misspelling
from indexer.source.yamltree import MappingEntry


class MappingKeys:
    """The keys of one mapping, matched with the fields of a section."""

    def __init__(self, entry: MappingEntry, section: Section, handled: tuple[str, ...]) -> None:
        """`handled` are the keys that the zoo takes out or fills in before the section's config sees them."""
        self._entry = entry
        self._section = section
        self._handled = handled
        self._given: dict[str, MappingEntry] = entry.node.value
        self.may_be_rewritten = any(key not in self._given for key in section.rewritten_unless)
        """Whether a validator that may change anything runs first, so that no fault is sure."""
        self.filled: dict[str, str] = {}
        """The key that fills each field, by the field's name."""
        for name in section.fields:
            for key in section.spellings[name]:
                if key in self._given:
                    self.filled[name] = key
                    break

    def extra_keys(self) -> list[Issue]:
        """Return the issues of the keys that fill no field."""
        issues: list[Issue] = []
        for key, entry in self._given.items():
            if key in self._section.keys:
                if key not in self.filled.values():
                    issues.append(self._second_spelling(entry))
            elif key not in self._handled:
                issues += self._unknown_key(entry, wants_advice=len(issues) < MAX_ADVISED)
        return issues

    def missing_keys(self, other_issues: list[Issue]) -> list[Issue]:
        """Return the issues of the required fields that no key fills. A misspelt key is reported only as that."""
        if self.may_be_rewritten:
            return []
        misspelt: set[str] = set()
        for issue in other_issues:
            if issue.rule == "unknown-key" and issue.severity == "error" and issue.suggestion:
                misspelt.update(issue.suggestion.replacements)
        issues = []
        for name, field in self._section.fields.items():
            if not field.required or name in self.filled:
                continue
            spellings = self._section.spellings[name]
            key = name if name in spellings else spellings[0]
            if key in self._handled or key in misspelt:
                continue
            advice = "add it"
            if field.shape.kind != "any":
                advice += f", as {shape_in_words(field.shape)}"
            issues.append(missing_key(self._entry, key, self._section.title or name_of(self._entry), advice))
        return issues

    def _second_spelling(self, entry: MappingEntry) -> Issue:
        """Return the issue of a key whose field another key has filled. Pydantic counts it as an extra one."""
        key = entry.key.value
        name = self._section.keys[key]
        may_be_taken_out = (
            self.may_be_rewritten or key in self._handled or "any" in self._section.fields[name].shape.rewrites
        )
        severity: Severity = "warning"
        if self._section.extra == "forbid" and not may_be_taken_out:
            severity = "error"
        problem = f"{key!r} and {self.filled[name]!r} are two names for one key"
        return Issue("repeated-key", severity, entry.key, problem, "keep one of them")

    def _unknown_key(self, entry: MappingEntry, *, wants_advice: bool) -> list[Issue]:
        section = self._section
        key = str(entry.key.value)
        title = section.title or "this section"
        usable = []
        if wants_advice:
            usable = [spelling for spelling, name in section.keys.items() if not section.fields[name].deprecated]
        if section.extra == "forbid" and not self.may_be_rewritten:
            issue = Issue("unknown-key", "error", entry.key, f"{title} has no key {key!r}")
        elif section.extra == "ignore" and not self.may_be_rewritten:
            issue = Issue("ignored-key", "warning", entry.key, f"{title} has no key {key!r}, and ignores it")
        elif is_misspelling(key, usable):
            # Other keys may be welcome here, so only what looks like a slip is worth a word.
            issue = Issue("unknown-key", "warning", entry.key, f"{key!r} is not a known key of {title}")
        else:
            return []
        suggestion = suggest(key, usable, CLOSE)
        advice = suggestion.question
        if wants_advice and not advice:
            unset = [spelling for spelling in usable if section.keys[spelling] not in self.filled]
            listing = f"zoo-index describe {section.target}" if section.target else ""
            advice = advise_on_key(key, [spelling for spelling in unset if spelling not in self._handled], listing)
        return [replace(issue, advice=advice, key=key, suggestion=suggestion)]
