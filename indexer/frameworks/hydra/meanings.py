"""What an editor shows and completes: a group's option, the keys of a `${a.b}`, and those of a `cfg.a.b` in code.

The line under the cursor is read as text, since it is often half typed. The answers come from the compositions.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from indexer.configs import formats
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, Text, to_json
from indexer.frameworks.hydra import builtin
from indexer.frameworks.hydra.apps import App
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.reads import ConfigFlow, lines_of
from indexer.frameworks.hydra.resolving import InterpolationError, KeyPath
from indexer.frameworks.hydra.search_path import SUFFIX, SearchPath
from indexer.frameworks.hydra.survey import Survey, leaves
from indexer.frameworks.hydra.trials import CHOSEN_BY_US, Trial
from indexer.frameworks.protocol import Meaning
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location

# Each of these matches the end of a text that stops at the cursor, or at the end of the word under it.
_ENTRY = re.compile(
    r"""(?:-\s+|[\[{,]\s*)(?:(?:override|optional)\s+)*(?P<group>[\w/-]+)(?:@[\w.]*)?:\s+"""
    r"""(?:\[(?:[^\]]*,)?\s*)?["']?(?P<option>[\w./+-]*)$"""
)
"""`- override /model: sma`"""
_PLAIN_ENTRY = re.compile(r"""^\s*-\s+["']?(?P<group>)(?P<option>[\w./+-]+)$""")
"""`- /model/small`"""
_OVERRIDE = re.compile(r"""[\s"'][+~]?(?P<group>[\w/-]+)(?:@[\w.]*)?=\[?(?:[\w./+-]+,)*(?P<option>[\w./+-]*)$""")
"""` +model=sma`"""
_REFERENCE = re.compile(r"\$\{\s*(?P<dots>\.*)(?P<keys>[\w.-]*)$")
"""`${..model.wid`"""
_READ = re.compile(r"""(?<![\w.])(?P<variable>\w+)(?P<keys>(?:\.\w+|\[["']\w+["']\])*)(?:\.|\[["'])(?P<last>\w*)$""")
"""`cfg.model["net"].wid`"""

_REST_OF_OPTION = re.compile(r"[\w./+-]*")
_REST_OF_KEY = re.compile(r"[\w-]*")
_REST_OF_NAME = re.compile(r"\w*")
_MAX_LINE = 2000
"""The patterns take time in proportion to the square of a line's length."""
_MAX_SUMMARY = 80
_MAX_LINES_SHOWN = 20


@dataclass(frozen=True)
class _TypedKey:
    """A key that is being written, with the mapping that it is a key of."""

    trials: Sequence[Trial]
    """The compositions to look in, the likeliest first."""
    parent: KeyPath
    written: str


@dataclass(frozen=True)
class _TypedOption:
    search_path: SearchPath
    group: str
    written: str


class Meanings:
    def __init__(self, project: HydraProject, surveys: Mapping[App, Survey]) -> None:
        self._project = project
        self._surveys = surveys

    def meaning_at(self, at: Location) -> Meaning | None:
        line = self._line(at)
        before = line[: at.column - 1]

        def up_to_end(rest_of_word: re.Pattern[str]) -> str:
            rest = rest_of_word.match(line, len(before))
            return before + (rest[0] if rest else "")

        if key := self._typed_key(at, up_to_end(_REST_OF_NAME if at.file.endswith(".py") else _REST_OF_KEY)):
            return _meanings_of_keys(key).get(key.written)
        for option in self._typed_options(at, up_to_end(_REST_OF_OPTION)):
            if meaning := self._meaning_of_option(option, option.written, option.written):
                return meaning
        return None

    def completions_at(self, at: Location, before: str) -> list[Meaning]:
        before = before[-_MAX_LINE:]
        if key := self._typed_key(at, before):
            return list(_meanings_of_keys(key).values())
        found: dict[str, Meaning] = {}
        for option in self._typed_options(at, before):
            # The editor replaces only the last run of letters, so what stands before that is left out.
            kept = re.sub(r"[\w-]*$", "", option.written)
            for name in option.search_path.options(option.group):
                meaning = self._meaning_of_option(option, name, name.removeprefix(kept))
                if meaning and name.startswith(kept):
                    found.setdefault(name, meaning)
        return list(found.values())

    def _line(self, at: Location) -> str:
        lines = self._lines_of(at.file)
        return lines[at.line - 1][:_MAX_LINE] if 0 < at.line <= len(lines) else ""

    def _lines_of(self, path: str) -> list[str]:
        try:
            return formats.decode(path, self._project.folders.read(path) or b"").split("\n")
        except ConfigError:
            return []

    # Options

    def _typed_options(self, at: Location, text: str) -> Iterator[_TypedOption]:
        """Yield the option that a text ends in, for each app that may be meant."""
        apps = self._project.apps_reading(at.file) if at.file.endswith(SUFFIX) else []
        match = (_ENTRY.search(text) or _PLAIN_ENTRY.search(text)) if apps else _OVERRIDE.search(text)
        if match is None:
            return
        for app in apps or self._surveys:
            trials = self._surveys[app].trials if app in self._surveys else []
            composed = (trial.composition.search_path for trial in trials if trial.composition)
            search_path = next(composed, self._project.primary(app, None, app.place).search_path)
            written_group, option = match["group"], match["option"]
            if not written_group:
                written_group, _, option = option.rpartition("/")
            for group in search_path.groups_meant(written_group, at.file) if apps else [written_group]:
                yield _TypedOption(search_path, group, option)

    def _meaning_of_option(self, typed: _TypedOption, option: str, word: str) -> Meaning | None:
        name = f"{typed.group}/{option}".removeprefix("/")
        path = typed.search_path.file_of(name) if option else None
        if path is None:
            return None
        stored = typed.search_path.stored(name)
        if stored and stored.place.file == path:
            return Meaning(word, (stored.place.location(),), f"{name}, in the ConfigStore")
        return Meaning(word, (Location(path),), name + SUFFIX, "\n".join(self._lines_of(path)[:_MAX_LINES_SHOWN]))

    # Keys

    def _typed_key(self, at: Location, text: str) -> _TypedKey | None:
        if at.file.endswith(".py"):
            read = _READ.search(text)
            return self._key_in_code(at, read) if read else None
        reference = _REFERENCE.search(text)
        return self._key_in_config(at, reference) if reference else None

    def _key_in_code(self, at: Location, read: re.Match[str]) -> _TypedKey | None:
        for app, survey in self._surveys.items():
            flow = ConfigFlow(self._project.queries, app.task) if app.task else None
            if not flow:
                continue
            for block, variables in flow.variables.items():
                first_line, last_line = lines_of(block)
                if block.path == at.file and first_line <= at.line <= last_line and read["variable"] in variables:
                    parent = (*variables[read["variable"]], *re.findall(r"\w+", read["keys"]))
                    trials = sorted(survey.trials, key=lambda trial: trial.primary.place != app.place)
                    return _TypedKey(trials, parent, read["last"])
        return None

    def _key_in_config(self, at: Location, reference: re.Match[str]) -> _TypedKey | None:
        surveys = [self._surveys[app] for app in self._project.apps_reading(at.file) if app in self._surveys]
        if not surveys:
            return None
        trials = sorted(surveys[0].trials, key=lambda trial: at.file not in trial.own_files)
        *keys, last = reference["keys"].split(".")
        dots = len(reference["dots"])
        if not dots:
            return _TypedKey(trials, tuple(keys), last)
        for trial in trials:
            if path := _path_of_line(trial, at):
                return _TypedKey([trial], (*path[:-dots], *keys), last)
        return None


def _path_of_line(trial: Trial, at: Location) -> KeyPath | None:
    """Return the keys under which a composition has the text that a line of a file gives."""
    if trial.composition:
        for value, path in leaves(trial.composition.values):
            if isinstance(value, Text) and (value.place.file, value.place.line) == (at.file, at.line):
                return path
    return None


def _meanings_of_keys(typed: _TypedKey) -> dict[str, Meaning]:
    """Return each key that a mapping has in some composition, with its first value and all places that set it."""
    summaries: dict[str, str] = {}
    places: dict[str, dict[Location, None]] = {}
    for trial in typed.trials:
        try:
            table = trial.resolver.select(typed.parent).value if trial.resolver else None
        except InterpolationError:
            continue
        if not isinstance(table, ConfigTable):
            continue
        for key, value in table.items():
            if key in table.places and table.places[key].file == builtin.PLACE.file:
                continue  # Hydra's own section, which the program does not get
            if str(key) not in summaries:
                summaries[str(key)] = _summary(value)
            locations = places.setdefault(str(key), {})
            if table.places.get(key, CHOSEN_BY_US) != CHOSEN_BY_US:
                locations[table.places[key].location()] = None
    return {key: Meaning(key, tuple(places[key]), summary) for key, summary in summaries.items()}


def _summary(value: ConfigValue) -> str:
    if isinstance(value, ConfigTable):
        text = "{" + ", ".join(map(str, value)) + "}"
    else:
        text = json.dumps(to_json(value), ensure_ascii=False)
    return text if len(text) <= _MAX_SUMMARY else text[: _MAX_SUMMARY - 3] + "..."
