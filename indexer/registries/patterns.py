"""Matches the last name of what is called against the `call` patterns of the profiles' registrars.

The pattern `*.registry.register_{kind}` has the owner `*.registry`. The word `register_loss` fits it, with the kind
`loss`. Whether the owner fits too is for `registrars.py` to say, since that takes the value behind the name.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from indexer.plumbing.dataclass import dataclass
from indexer.registries.profiles.schema import Profile, Registrar


class CallMatch(NamedTuple):
    """A registrar of a profile, one of whose patterns a word fits."""

    profile: Profile
    registrar: Registrar
    owner: str
    """The pattern for what comes before the word."""
    kind: str
    """What `{kind}` stands for in the word, if the pattern has it."""

    def is_owned_by(self, dotted: str) -> bool:
        """Tell whether the owner's pattern fits a name. `library.*` also fits `library` itself."""
        return matches_any(dotted, self.owner, self.owner.removesuffix(".*"))


@dataclass(frozen=True)
class _CallPattern:
    profile: Profile
    registrar: Registrar
    owner: str
    word: re.Pattern[str]


def matches_any(dotted: str, *globs: str) -> bool:
    """Tell whether a dotted name fits one of the globs. `*.registry` also fits `registry` alone."""
    return any(fnmatchcase(dotted, glob) or fnmatchcase(f".{dotted}", glob) for glob in globs)


class CallPatterns:
    """The `call` patterns of all the profiles that apply, in their order of precedence."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._patterns: list[_CallPattern] = []
        self._ignored: list[str] = []
        self.stems: set[str] = set()
        """Every word through which something can be registered starts with one of these."""
        for profile in profiles:
            self._ignored += profile.ignore
            self.stems.update(table.variable.rpartition(".")[2] for table in profile.tables)
            for registrar in profile.registrars:
                for call in registrar.call:
                    self._add(profile, registrar, call)
        self._prefixes = tuple(self.stems)
        self._matches: dict[str, list[CallMatch]] = {}
        self.specific_owners = {pattern.owner for pattern in self._patterns if not pattern.owner.endswith("*")}
        """The owners' patterns, less those that fit any last name and so say nothing of it."""

    def _add(self, profile: Profile, registrar: Registrar, call: str) -> None:
        owner, _, word = call.rpartition(".")
        self._patterns.append(_CallPattern(profile, registrar, owner, re.compile(word.replace("{kind}", r"(\w+)"))))
        self.stems.add(word.partition("{")[0])
        self.stems.update(other for other, meant in profile.spellings.items() if meant == word)

    def matching(self, word: str) -> list[CallMatch]:
        """Return the registrars that a word may be."""
        if not word.startswith(self._prefixes):  # this is asked for every call, so it must be quick
            return []
        if word not in self._matches:
            self._matches[word] = self._find_matches(word)
        return self._matches[word]

    def _find_matches(self, word: str) -> list[CallMatch]:
        is_ignored = matches_any(word, *self._ignored)
        found = []
        for pattern in self._patterns:
            match = pattern.word.fullmatch(pattern.profile.spellings.get(word, word))
            if match is None or (match.groups() and is_ignored):
                continue
            found.append(CallMatch(pattern.profile, pattern.registrar, pattern.owner, "".join(match.groups())))
        return found
