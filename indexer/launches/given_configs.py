"""Finds the configs that a launch is given, and judges those that are not there."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from posixpath import dirname

from indexer.constructors.uses import Certainty, Fault
from indexer.launches.absent import missing_file
from indexer.launches.files import Absence
from indexer.launches.launch import Launch, config_words, is_prose, place_of
from indexer.launches.pairing import Launches
from indexer.launches.readers import Handling, Opening, is_needed
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import is_absolute
from indexer.source.commands.records import Word
from indexer.zoo.scripts import Scripts

_NAMES_A_CONFIG = re.compile(r"(?i)conf|cfg|^$")
"""A word that follows no flag is an input too, by custom."""
_NAMES_AN_OUTPUT = re.compile(r"(?i)(?<![a-z])(?:o|out|output|save|dump|export|dst|dest)(?![a-z])")


@dataclass
class GivenConfigs:
    present: dict[Word, str] = field(default_factory=dict)
    """The file that each word names."""
    events: list[Fault | Doubt] = field(default_factory=list)


class ConfigFinder:
    """For the launches of one file, in their order."""

    def __init__(self, launches: Launches, scripts: Scripts) -> None:
        self._launches = launches
        self._files = launches.files
        self._scripts = scripts
        self._outputs: set[str] = set()
        """The names of the files that an earlier launch may have written."""

    def given_to(self, launch: Launch, values: Mapping[str, Sequence[Word]]) -> GivenConfigs:
        """`values` are the words that the script's parser stores under each name."""
        given = GivenConfigs()
        for word in config_words(launch):
            if path := self._find(word.text, launch):
                given.present[word] = path
            elif word.name not in self._outputs:
                name = next((name for name, words in values.items() if word in words), "")
                event = self._of_absent(word, name, launch)
                if not isinstance(event, Fault):
                    self._outputs.add(word.name)
                if event:
                    given.events.append(event)
        return given

    def _find(self, written: str, launch: Launch) -> str | None:
        path = self._files.find(written, launch.directories)
        if path is None and is_prose(launch.origin) and len(found := self._files.ending_with(written)) == 1:
            return found[0]
        return path

    def _of_absent(self, word: Word, name: str, launch: Launch) -> Fault | Doubt | None:
        place = place_of(word)
        is_typed = launch.is_typed
        absence = self._files.absence(word.text, launch.directories)
        is_the_trees = absence.is_slip or absence.is_among_its_kind or absence.is_among_configs
        is_the_trees &= not is_absolute(word.text)
        if not (is_typed or is_the_trees):
            is_data = word.text.endswith(".json")
            return None if is_data else Doubt(Reason.NOT_HERE, place.location(), repr(word.text), "the config")

        openings = self._openings(name, launch)
        if any(opening.handling is not Handling.READ for opening in openings):
            return None
        # The script may put a folder of its own before the path.
        is_elsewhere = self._files.ending_with(word.text) or self._files.find(word.text, [dirname(launch.script)])
        is_read = is_needed(openings) and not any(
            opening.loader and opening.loader.has_own_folder for opening in openings
        )
        if is_typed and is_read:
            return missing_file(absence, place, "file" if word.text.endswith(".json") else "config")
        certainty = _certainty(absence, _flag_before(word, launch) or name, is_read) if is_the_trees else None
        if is_elsewhere and not (is_read and not is_prose(launch.origin)):
            certainty = None
        if is_typed and certainty:
            return missing_file(absence, place, "config", certainty)
        return self._launches.absent.event(absence, place, "config", certainty)

    def _openings(self, name: str, launch: Launch) -> list[Opening]:
        """Return what the script does with an argument, or if it does nothing itself, what its modules do."""
        if not name:
            return []
        flow = self._launches.flow
        return flow.of_attribute(name, [launch.script]) or flow.of_attribute(
            name, self._scripts.files_loaded(launch.script)
        )


def _certainty(absence: Absence, argument: str, is_read: bool) -> Certainty | None:
    """Return how sure it is that a file is needed. Where the code does not show, the argument's name may tell."""
    is_called_config = bool(_NAMES_A_CONFIG.search(argument))
    if absence.path.endswith(".json") and not (argument and is_called_config):  # most are data, fetched or made
        return Certainty.LIKELY if is_read and absence.is_slip else None
    if is_read:
        return Certainty.SURE
    if _NAMES_AN_OUTPUT.search(argument):
        return None
    return Certainty.SURE if is_called_config else Certainty.LIKELY


def _flag_before(word: Word, launch: Launch) -> str:
    flag = ""
    for other in launch.words:
        if other.written == word.written and other.text.endswith(word.text):
            return other.text.partition("=")[0] if other.text.startswith("-") else flag
        flag = other.text if other.text.startswith("-") else ""
    return ""
