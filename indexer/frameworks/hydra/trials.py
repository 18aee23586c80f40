"""Chooses the compositions that `check` tries: each primary config as it stands, and with each option in turn.

The product of all options is too large to try, and nobody means to run most of it. So each trial is about one file,
its *head*, and only the head and what it brings in are held to account for it.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from posixpath import basename, dirname

from indexer.configs.tree import ConfigError, Place
from indexer.frameworks.hydra.composing import Composition, Primary, compose
from indexer.frameworks.hydra.errors import ChoiceError, ClashError, OpenChoiceError, UnmatchedOverrideError
from indexer.frameworks.hydra.overrides import Action, Override
from indexer.frameworks.hydra.resolving import Resolver
from indexer.frameworks.hydra.search_path import SUFFIX
from indexer.frameworks.hydra.selection import Selection
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import relative

MAX_COMPOSITIONS = 20_000
"""For one config folder. The files that are left over are checked alone."""
_MAX_ALTERNATIVES = 30
"""How many compositions an option that fails is tried in, and how many options a mandatory group is tried with."""
CHOSEN_BY_US = Place("<option>")
"""The place of the overrides that we make up."""


@dataclass(frozen=True, eq=False)
class Trial:
    head: str
    primary: Primary
    overrides: tuple[Override, ...]
    composition: Composition | None
    errors: tuple[ConfigError, ...]
    """Why Hydra would refuse it. If there is a composition all the same, that lacks the options at fault."""
    is_written: bool = False
    """The code or a command asks for just this composition."""
    is_guess: bool = False
    """No defaults list leads to the head, so it may be meant to be used in another way."""
    fillers: tuple[Override, ...] = ()
    """The overrides that only get it to compose, by choosing for a group that has no usable default."""

    @property
    def is_sound(self) -> bool:
        return self.composition is not None and not self.errors

    @cached_property
    def own_files(self) -> frozenset[str]:
        """The head, and the files that it chooses or that those choose."""
        if self.is_written and self.composition and all(word.place != CHOSEN_BY_US for word in self.overrides):
            return frozenset({self.head, *self.composition.files, *(word.place.file for word in self.overrides)})
        return self._brought_in_by(self.head, with_choices=True)

    @cached_property
    def fixed_files(self) -> frozenset[str]:
        """The primary config and its plain defaults, which no command line can leave out."""
        layers = self.composition.defaults.layers if self.composition and not self.is_guess else []
        primary = next((layer.file for layer in layers if layer.name == self.primary.name), None)
        return self._brought_in_by(primary.place.file, with_choices=False) if primary else frozenset()

    def _brought_in_by(self, start: str, *, with_choices: bool) -> frozenset[str]:
        listed = defaultdict(list)
        if self.composition:
            for layer in self.composition.defaults.layers:
                # A script names the primary config and may store an option too, but that option does not bring it in.
                if layer.file and layer.name != self.primary.name and (with_choices or not layer.is_choice):
                    listed[layer.place.file].append(layer.file.place.file)
        found = [start]
        for path in found:
            found += listed.pop(path, [])
        return frozenset(found)

    @cached_property
    def resolver(self) -> Resolver | None:
        """Reads the config as it is before Hydra takes its own section out."""
        return Resolver(self.composition.with_hydra_settings()) if self.composition else None


def try_composition(head: str, primary: Primary, overrides: Sequence[Override], *, is_written: bool = False) -> Trial:
    errors: list[ConfigError] = []
    try:
        composition = compose(primary, overrides, errors)
    except ConfigError as error:
        composition = None
        errors.append(error)
    return Trial(head, primary, tuple(overrides), composition, tuple(errors), is_written)


def choice(key: str, option: str, action: Action = "set") -> Override:
    """Return the override that chooses an option, for a key such as `db` or `db@backup`."""
    group, at_sign, package = key.partition("@")
    word = f"{'+' if action == 'add' else ''}{key}={option}"
    return Override(word, CHOSEN_BY_US, action, group, package if at_sign else None, option)


class TrialPlanner:
    """Makes the trials for the apps that share a config folder."""

    def __init__(self) -> None:
        self.trials: list[Trial] = []
        self.is_cut_short = False
        self._compositions = 0
        self._starts: list[Trial] = []
        self._reached: set[str] = set()
        self._groups: set[str] = set()
        self._bases: dict[str, list[Trial]] = defaultdict(list)
        """For each key of a choice, the sound trials that have it."""
        self._offered: set[tuple[str, str]] = set()
        self._direct: deque[tuple[Trial, Selection, str]] = deque()
        self._nested: deque[tuple[Trial, Selection, str]] = deque()

    def start(self, head: str, primary: Primary, overrides: Sequence[Override]) -> None:
        """Try a composition that the code or a command asks for."""
        written = self._try(head, primary, overrides, is_written=True)
        start = self._completed(written, ChoiceError)
        if start is not written:
            self.trials.append(written)
        self._starts.append(start)
        self._record(start)

    def try_options(self) -> None:
        """Try each option of each group that is listed so far, and of the groups that those options list."""
        while (self._direct or self._nested) and not self.is_cut_short:
            # Options in subfolders come last, as by then most of those folders have turned out to be groups.
            is_nested = not self._direct
            base, selection, option = (self._direct or self._nested).popleft()
            name = f"{selection.group}/{option}"
            head = base.composition.search_path.file_of(name) if base.composition else None
            if head and not (is_nested and (head in self._reached or self._lies_in_inner_group(name, selection.group))):
                trial = self._try_option(head, base, selection.key, option)
                # If only a guess has added the group, then nothing leads to its other options either.
                is_added = any(word.action == "add" and word.choice_key == selection.key for word in base.overrides)
                self._record(replace(trial, is_guess=True) if base.is_guess and is_added else trial)

    def _lies_in_inner_group(self, name: str, group: str) -> bool:
        """Tell whether a folder between a group and a config is a group itself, to which the config then belongs."""
        return any(name.startswith(f"{other}/") for other in self._groups if other.startswith(f"{group}/"))

    def guess(self, paths: Iterable[str], primary: Primary) -> None:
        """Try the files that nothing has led to. `primary` gives the search path."""
        for path in paths:
            if path not in self._reached and not self.is_cut_short:
                trial = self._first_sound(self._guesses(path, primary))
                if trial.is_sound and not trial.overrides:
                    self._starts.append(trial)
                self._record(replace(trial, is_guess=True))
                self.try_options()

    def _guesses(self, path: str, primary: Primary) -> Iterator[Trial]:
        search_path = primary.search_path
        name = relative(path, search_path.folders[0]).removesuffix(SUFFIX)
        group, _, option = name.partition("/")
        if option:
            for start in self._starts[:_MAX_ALTERNATIVES]:
                if start.is_sound and start.primary.search_path.folders == search_path.folders:
                    yield self._try_within(start, path, choice(group, option, "add"))
        yield self._try(path, replace(primary, name=name, place=Place(path)), [])
        if option:  # as with `--config-path`
            in_own_folder = replace(search_path, folders=[dirname(path)])
            yield self._try(path, Primary(in_own_folder, basename(name), Place(path), primary.find_folder), [])

    def _try_option(self, head: str, first_base: Trial, key: str, option: str) -> Trial:
        def within(base: Trial) -> Trial:
            return self._try_within(base, head, choice(key, option))

        first = self._completed(within(first_base), OpenChoiceError)
        # Other surroundings could hide any other fault only by choosing round it.
        if not any(isinstance(error, ClashError) for error in first.errors):
            return first
        others = [base for base in self._bases[key] if base is not first_base]
        if isinstance(first.errors[-1], UnmatchedOverrideError):
            others = [base for base in others if base in self._bases[first.errors[-1].subject] and not base.is_guess]
        return self._first_sound(chain([first], map(within, others[:_MAX_ALTERNATIVES])))

    def _try_within(self, base: Trial, head: str, added: Override) -> Trial:
        """Try one more override. The base's fillers stay only where they are still needed: the head may choose too."""
        kept = [override for override in base.overrides if override not in base.fillers]
        trial = self._try(head, base.primary, [*kept, added])
        for filler in base.fillers:
            errors = (error for error in trial.errors if error.place.file not in trial.own_files)
            if any(isinstance(error, ChoiceError) and error.key == filler.choice_key for error in errors):
                trial = self._with_filler(trial, filler)
        return trial

    def _with_filler(self, trial: Trial, filler: Override) -> Trial:
        filled = self._try(trial.head, trial.primary, [*trial.overrides, filler], is_written=trial.is_written)
        return replace(filled, fillers=(*trial.fillers, filler))

    def _first_sound(self, trials: Iterable[Trial]) -> Trial:
        """Return the first trial that composes once its mandatory groups are chosen, or else the very first."""
        failed = []
        for trial in trials:
            completed = self._completed(trial, OpenChoiceError)
            if completed.is_sound:
                return completed
            failed.append(completed)
        return failed[0]

    def _completed(self, trial: Trial, kind: type[ChoiceError]) -> Trial:
        """Return a trial in which groups that lack an option get the first that works, as on a command line."""
        tried_keys = set()
        while pending := [error for error in trial.errors if isinstance(error, kind) and error.key not in tried_keys]:
            key = pending[0].key
            tried_keys.add(key)
            for option in pending[0].options[:_MAX_ALTERNATIVES]:
                filled = self._with_filler(trial, choice(key, option))
                if filled.composition and len(filled.errors) < len(trial.errors):
                    trial = filled
                    break
        return trial

    def _try(self, head: str, primary: Primary, overrides: Sequence[Override], *, is_written: bool = False) -> Trial:
        self._compositions += 1
        self.is_cut_short = self._compositions > MAX_COMPOSITIONS
        return try_composition(head, primary, overrides, is_written=is_written)

    def _record(self, trial: Trial) -> None:
        """Keep a trial, and note the options of its groups that are yet to be tried."""
        self.trials.append(trial)
        self._reached.add(trial.head)
        if trial.composition is None:
            return
        self._reached.update(trial.composition.files)
        for key, selection in trial.composition.defaults.choices.items():
            if trial.is_sound:
                self._bases[key].append(trial)
            self._groups.add(selection.group)
            search_path = trial.composition.search_path
            if (key, str(search_path.folders)) not in self._offered:
                self._offered.add((key, str(search_path.folders)))
                for option in search_path.options(selection.group):
                    (self._nested if "/" in option else self._direct).append((trial, selection, option))
