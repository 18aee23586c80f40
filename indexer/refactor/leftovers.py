"""Judges the spellings of a name that no registration, use or identifier explains.

Prose is passed over. What a program may still hand to a lookup is an obstacle to a rename, and what is kept under a key
that no lookup reads is only worth a look.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from indexer.configs import formats
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, Place, Text, children
from indexer.explain.usages import naming_keys
from indexer.refactor.origins import Renamed
from indexer.refactor.python import PythonFiles
from indexer.refactor.records import PlaceSurvey, Unfollowed
from indexer.refactor.spelling import Spelling, Spellings
from indexer.refactor.strings import NO_LOOKUP, UNDER_NAMING_KEY, StringSearch
from indexer.refactor.variables import Identifiers
from indexer.uses.gathering import Uses

_PROSE_SUFFIXES = (".md", ".rst")
_GIVEN_IN_PROSE = re.compile(r"(?:=|--[\w-]+ +|^\s*[\w-]+: +)$")
"""What comes before a value in the commands and configs that a manual shows."""
_INTERPOLATION = re.compile(r"\$\{[\w.]*?(?P<key>\w+)\}")


class LeftoverSearch:
    def __init__(self, uses: Uses, renamed: Renamed, spellings: Spellings, python: PythonFiles) -> None:
        self._uses = uses
        self._renamed = renamed
        self._spellings = spellings
        self._python = python
        self._strings = StringSearch(uses, renamed)

    def add_to(self, survey: PlaceSurvey) -> None:
        for path in self._spellings.files:
            spellings = self._spellings.in_file(path)
            unsettled = [spelling for spelling in spellings if not survey.is_settled(spelling.place)]
            if in_code := [spelling for spelling in unsettled if spelling.in_code]:
                self._add_python(survey, path, in_code)
            if formats.is_data_file(path):
                self._add_data(survey, path, unsettled)
            else:
                _add_other_text(survey, [spelling for spelling in unsettled if not spelling.in_code])
        self._add_interpolations(survey)

    def _add_python(self, survey: PlaceSurvey, path: str, unsettled: list[Spelling]) -> None:
        file = self._python.get(path)
        if file is None:
            for spelling in unsettled:
                may_be_identifier = self._renamed.definition and not spelling.is_in_comment
                if may_be_identifier or spelling.is_value:
                    survey.doubt(spelling.place, "the file cannot be parsed")
            return
        self._strings.add_to(survey, file)

    def _add_data(self, survey: PlaceSurvey, path: str, unsettled: list[Spelling]) -> None:
        values = [spelling.place for spelling in unsettled if spelling.is_value]
        try:
            document = formats.read(path, self._spellings.files[path]) if values else None
        except ConfigError as error:
            for place in values:
                survey.doubt(place, f"the file cannot be read: {error.problem}")
            return
        for text in _texts_under(document, self._strings.naming_keys):
            if text in self._strings.full_names and (spelt := self._spellings.within(text.place)):
                survey.doubt(spelt, UNDER_NAMING_KEY)
        for place in values:
            survey.doubt(place, NO_LOOKUP, is_obstacle=False)

    def _add_interpolations(self, survey: PlaceSurvey) -> None:
        """Add as obstacles the interpolations that may copy the name to a registry which has a namesake.

        `loss: {name: "${model.name}"}` would hand the new name to the losses, which have only the old one.
        """
        keys_of_rivals = set()
        for rival in self._renamed.rivals:
            keys_of_rivals |= naming_keys(self._uses, rival)
        if not keys_of_rivals:
            return
        for path in self._uses.configs:
            config = self._uses.load(path)
            if not any(place.file in (path, *config.bases) for place in survey.references):
                continue
            for text in _texts_under(config.values, keys_of_rivals):
                copied = _INTERPOLATION.fullmatch(text)
                if copied and copied["key"] in self._strings.naming_keys:
                    survey.doubt(text.place, "it may copy the name to a lookup in another registry")


def _texts_under(value: ConfigValue, keys: Collection[str], *, is_under: bool = False) -> Iterator[Text]:
    """Yield the texts that are the value of one of the keys, or an item of it."""
    if isinstance(value, Text) and is_under:
        yield value
    elif type(value) is ConfigTable:
        for key, child in value.items():
            yield from _texts_under(child, keys, is_under=key in keys)
    else:
        for child in children(value):
            yield from _texts_under(child, keys, is_under=is_under)


def _add_other_text(survey: PlaceSurvey, unsettled: list[Spelling]) -> None:
    for spelling in unsettled:
        if spelling.is_part_of_a_name:
            continue
        if not spelling.place.file.endswith(_PROSE_SUFFIXES):
            if not spelling.is_in_comment:
                survey.doubt(spelling.place, NO_LOOKUP)
        elif spelling.is_quoted or _GIVEN_IN_PROSE.search(spelling.before):
            survey.doubt(spelling.place, NO_LOOKUP, is_obstacle=False)


def spellings_beyond_the_roots(files: Mapping[str, bytes], renamed: Renamed) -> Iterator[Unfollowed]:
    """Yield where the project's files that were not analysed give the name, or use the class that has it."""
    reason = "it is outside the sources that were read; give its folder as a PATH"
    name = renamed.entries[0].name
    spellings = Spellings({path: data for path, data in files.items() if name.encode() in data}, name)
    python = PythonFiles(spellings)
    for path in spellings.files:
        places: set[Place] = set()
        if file := python.get(path):
            places.update(string.place for string in file.strings if string.spelling.is_quoted)
            if renamed.definition:
                places.update(Identifiers(file).from_elsewhere())
        else:
            places.update(spelling.place for spelling in spellings.in_file(path) if _is_given(spelling))
        for place in sorted(places):
            yield Unfollowed(place, reason, is_obstacle=not path.endswith(_PROSE_SUFFIXES))


def _is_given(spelling: Spelling) -> bool:
    return spelling.is_value or bool(_GIVEN_IN_PROSE.search(spelling.before))


def unreadable_files(problems: Mapping[str, str]) -> Iterator[Unfollowed]:
    """Yield the files that could not be opened, any of which may have the name."""
    for path, problem in problems.items():
        yield Unfollowed(Place(path), problem, is_obstacle=not path.endswith(_PROSE_SUFFIXES))
