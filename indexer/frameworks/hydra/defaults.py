"""Chooses the files of a composition, and their order. Hydra does all of this before it merges any.

Each defaults list is walked backwards and depth first, so that an `override` is met before the entry that it changes.
"""

from collections.abc import Sequence
from dataclasses import field, replace

from indexer.configs.tree import ConfigError, ConfigTable, Place, UnknownValue
from indexer.frameworks.hydra import builtin
from indexer.frameworks.hydra.errors import (
    AbsentPrimaryError,
    ChoiceError,
    ClashError,
    CompositionError,
    OpenChoiceError,
    UnmatchedOverrideError,
)
from indexer.frameworks.hydra.files import SELF, Choice, ConfigFile, DefaultsEntry, as_choice, require_loadable
from indexer.frameworks.hydra.interpolation import is_interpolated
from indexer.frameworks.hydra.overrides import Override
from indexer.frameworks.hydra.resolving import InterpolationError, Resolver, ValueAtPath
from indexer.frameworks.hydra.search_path import SUFFIX, SearchPath
from indexer.frameworks.hydra.selection import Selection
from indexer.frameworks.hydra.structured import MISSING
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import CLOSE, did_you_mean
from indexer.plumbing.findings import suggest
from indexer.plumbing.paths import relative

MAX_CONFIGS = 5000
MAX_NESTING = 50


@dataclass(frozen=True)
class Layer:
    """One config to merge. It has no `file` if we cannot tell what it holds."""

    name: str
    file: ConfigFile | None
    package: str
    place: Place
    """Of the entry that brings it in, or of the override that changed that entry."""
    is_choice: bool = False
    """It is a group's option, and no plain entry."""


@dataclass
class DefaultsList:
    layers: list[Layer] = field(default_factory=list)
    choices: dict[str, Selection] = field(default_factory=dict)
    """Each group's entry by its key, with what was chosen in the end."""
    absent_optional: list[Selection] = field(default_factory=list)


def build_defaults(
    search_path: SearchPath, primary: DefaultsEntry, overrides: Sequence[Override], errors: list[ConfigError] | None
) -> DefaultsList:
    """Return the configs to merge, given the overrides that choose among groups. Raises ConfigError.

    Given a list of `errors`, it notes there each option that is absent, broken or not chosen, and goes on without it.
    """
    return _Chooser(search_path, overrides, errors).choose(primary)


class _Chooser:
    def __init__(
        self, search_path: SearchPath, overrides: Sequence[Override], errors: list[ConfigError] | None
    ) -> None:
        self._search_path = search_path
        self._errors = errors
        self._result = DefaultsList()
        self._appended: list[DefaultsEntry] = []
        self._deletions: dict[str, Override] = {}
        self._replacements: dict[str, DefaultsEntry] = {}
        self._typed_keys: set[str] = set()
        self._used_keys: set[str] = set()
        self._deleted_keys: set[str] = set()
        self._single_choices: dict[str, Choice] = {}
        self._leaf_keys: set[str] = set()
        self._chain: list[str] = []
        self._visits = 0
        for override in overrides:
            self._take(override)

    def _take(self, override: Override) -> None:
        if override.action == "force":
            raise override.refused("a group cannot be chosen with ++", "write one + or none")
        if override.action == "delete":
            self._deletions[override.choice_key] = override
            return
        if override.value is None:
            raise override.refused("null is not an option", f"write ~{override.choice_key} to leave the group out")
        choice = as_choice(override.value, override.key, override.place)
        entry = DefaultsEntry(override.place, override.key, choice, override.package)
        if override.action == "add":
            self._appended.append(entry)
        else:
            self._replacements[override.choice_key] = entry
            self._typed_keys.add(override.choice_key)

    def choose(self, primary: DefaultsEntry) -> DefaultsList:
        is_legacy = self._search_path.is_legacy
        own = self._expand(Selection(primary, is_legacy=is_legacy), is_primary=True)
        hydras = self._expand(Selection(DefaultsEntry(builtin.PLACE, None, builtin.ROOT), is_legacy=is_legacy))
        self._result.layers = hydras + own
        # A config that we could not read may have the entry that an override is meant for.
        if not self._errors and all(layer.file or layer.name.startswith("hydra/") for layer in own):
            self._require_all_used(has_plugin=not all(layer.file for layer in hydras))
        return self._result

    def _expand(self, selection: Selection, *, is_primary: bool = False, is_late: bool = False) -> list[Layer]:
        """Return the layers of one config and its defaults. It `is_late` below an interpolated choice."""
        entry = selection.entry
        if entry.group is not None and (self._is_deleted(selection) or not self._note_choice(selection)):
            return []
        name = selection.config_name
        if isinstance(entry.choice, UnknownValue):
            return [Layer(name, None, "", entry.place)]
        try:
            if name.endswith(MISSING):
                raise OpenChoiceError(entry.place, selection.key, self._search_path.options(selection.group))
            file = self._search_path.load(name)
            if file is None:
                return self._in_place_of_absent(selection, is_primary)
        except ConfigError as error:
            if self._errors is None or is_primary:
                raise
            self._errors.append(error)
            return []
        return self._expand_file(selection, file, is_primary, is_late)

    def _expand_file(self, selection: Selection, file: ConfigFile, is_primary: bool, is_late: bool) -> list[Layer]:
        entry = selection.entry
        package = selection.package(file.package)
        own = Layer(selection.config_name, file, package, entry.place, is_choice=entry.group is not None)
        entries = list(file.defaults)
        # A list of overrides alone gets no `_self_`.
        if not any(other.is_self for other in entries) and not (entries and all(map(_is_override, entries))):
            entries.append(DefaultsEntry(file.place, None, SELF))
        if is_primary:
            entries += self._appended
        if entry.group is not None and all(map(_is_override, file.defaults)):
            self._require_once(selection)
        self._enter(own)
        inner = [Selection(other, selection.group, own.package, selection.is_legacy) for other in entries]
        inner = self._without_overrides(inner, is_late)
        layers = self._expand_list(inner, own, is_late) if inner else [own]
        self._chain.pop()
        return layers

    def _enter(self, layer: Layer) -> None:
        self._visits += 1
        self._chain.append(layer.name)
        # One file may well list itself once, under another package and with another choice.
        if len(self._chain) > MAX_NESTING and layer.name in self._chain[:-1]:
            start = self._chain.index(layer.name)
            cycle = " -> ".join(self._chain[start : self._chain.index(layer.name, start + 1) + 1])
            raise CompositionError(layer.place, f"the defaults form a cycle: {cycle}", "remove one", subject="cycle")
        if len(self._chain) > MAX_NESTING or self._visits > MAX_CONFIGS:
            problem = f"the defaults are past the limit of {MAX_NESTING} levels or {MAX_CONFIGS:,} configs"
            raise CompositionError(layer.place, problem, subject="defaults")

    def _expand_list(self, selections: list[Selection], own: Layer, is_late: bool) -> list[Layer]:
        layers: dict[int, list[Layer]] = {}
        interpolated: dict[int, Selection] = {}
        for position, written in reversed(list(enumerate(selections))):
            selection = self._overridden(written)
            if written.entry.is_self:
                layers[position] = [own]
            elif isinstance(selection.entry.choice, tuple):
                layers[position] = self._expand_options(selection, selection.entry.choice, is_late)
            elif is_interpolated(selection.entry.choice):
                interpolated[position] = selection
            else:
                layers[position] = self._expand(selection, is_late=is_late)
        choices = self._choices_as_config(selections) if interpolated else ConfigTable()
        for position, selection in interpolated.items():
            layers[position] = self._expand(_resolved(selection, choices), is_late=True)
        return [layer for position in sorted(layers) for layer in layers[position]]

    def _expand_options(self, selection: Selection, options: tuple[str, ...], is_late: bool) -> list[Layer]:
        self._result.choices.setdefault(selection.key, selection)
        layers: list[Layer] = []
        for option in reversed(options):
            place = getattr(option, "place", selection.entry.place)
            if is_interpolated(option):
                raise CompositionError(place, "a list of options cannot be interpolated", subject=str(option))
            plain = replace(selection.entry, place=place, group=None, choice=f"{selection.entry.group}/{option}")
            layers = self._expand(replace(selection, entry=plain), is_late=is_late) + layers
        return layers

    # Overrides

    def _without_overrides(self, selections: list[Selection], is_late: bool) -> list[Selection]:
        """Take note of a list's overrides, and return its other entries."""
        others = []
        last_override: Selection | None = None
        for selection in selections:
            entry = selection.entry
            is_implied = selection.is_legacy and (entry.group or "").startswith("hydra/")
            if entry.is_override or is_implied:
                if is_late:
                    problem = "an override cannot stand in a config that is chosen by an interpolation"
                    raise CompositionError(entry.place, problem, subject=selection.key)
                self._replacements.setdefault(selection.key, entry)
                last_override = selection if entry.is_override else last_override
                continue
            if last_override and not entry.is_self and entry not in self._appended:
                problem = f"the override of {last_override.key!r} stands before an ordinary entry"
                advice = "move it to the end of the defaults list"
                raise CompositionError(last_override.entry.place, problem, advice, subject=last_override.key)
            others.append(selection)
        return others

    def _overridden(self, selection: Selection) -> Selection:
        if selection.entry.group is None or selection.key not in self._replacements:
            return selection
        self._used_keys.add(selection.key)
        replacement = self._replacements[selection.key]
        return replace(selection, entry=replace(selection.entry, choice=replacement.choice, place=replacement.place))

    def _is_deleted(self, selection: Selection) -> bool:
        deletion = self._deletions.get(selection.key)
        if deletion is None or deletion.value not in (None, selection.entry.choice):
            return False
        self._deleted_keys.add(selection.key)
        return True

    def _require_all_used(self, *, has_plugin: bool) -> None:
        """A launcher or a sweeper from a plug-in brings groups of its own, such as `hydra/sweeper/sampler`."""
        for key, entry in self._replacements.items():
            if key not in self._used_keys and not (has_plugin and key.startswith("hydra/")):
                problem = f"cannot override {key!r}, as no defaults list has it"
                raise UnmatchedOverrideError(entry.place, problem, self._advice_for_unmatched(key), subject=key)
        for key, deletion in self._deletions.items():
            if key not in self._deleted_keys:
                raise deletion.refused("no defaults list has that to delete")

    def _advice_for_unmatched(self, key: str) -> str:
        group = key.partition("@")[0]
        namesakes = [other for other, selection in self._result.choices.items() if selection.group == group]
        if key in self._typed_keys:
            return did_you_mean(key, namesakes, 0) or f"write +{key} to add the group"
        if group in namesakes:
            return f"to override {group!r}, begin this file with '# @package _global_'"
        return did_you_mean(key, namesakes, 0) or did_you_mean(key, self._result.choices) or "leave out 'override'"

    # Choices

    def _note_choice(self, selection: Selection) -> bool:
        """Record what a group's entry chooses, and return whether it chooses anything."""
        choice = selection.entry.choice
        earlier = self._single_choices.setdefault(selection.key, choice)
        # A choice that is left open is a fault of its own, and may yet be made the same as the other.
        is_open = any(isinstance(each, UnknownValue) or each == MISSING for each in (earlier, choice))
        if earlier != choice and not is_open:
            raise self._chosen_twice(selection)
        self._result.choices[selection.key] = selection
        return choice is not None

    def _require_once(self, selection: Selection) -> None:
        """Hydra refuses the same option twice as well, but only if that has no defaults of its own."""
        if selection.key in self._leaf_keys:
            raise self._chosen_twice(selection)
        self._leaf_keys.add(selection.key)

    def _chosen_twice(self, selection: Selection) -> CompositionError:
        later = self._result.choices[selection.key].entry
        advice = "leave out the +" if later in self._appended else "put 'override' before this entry"
        return ClashError(later.place, f"{selection.key!r} is chosen twice", advice, subject=selection.key)

    def _choices_as_config(self, selections: list[Selection]) -> ConfigTable:
        """Return what `${...}` in a defaults list is read from: the choices so far, and no value of any config."""
        choices = ConfigTable()
        choices.update(self._single_choices)
        choices["defaults"] = []  # for the old form `${defaults.0.db}`
        for selection in map(self._overridden, selections):
            item = ConfigTable()
            item[selection.key] = selection.entry.choice
            choices["defaults"].append(item)
        return choices

    def _in_place_of_absent(self, selection: Selection, is_primary: bool) -> list[Layer]:
        name = selection.config_name
        if selection.entry.is_optional:
            self._result.absent_optional.append(selection)
            return []
        if self._search_path.may_hide(name):
            # Its header may move it anywhere, but Hydra's plug-ins keep to their own groups.
            package = selection.package(None) if name.startswith("hydra/") else ""
            return [Layer(name, None, package, selection.entry.place, is_choice=True)]
        raise _absent(self._search_path, selection, is_primary)


def _is_override(entry: DefaultsEntry) -> bool:
    return entry.is_override


def _resolved(selection: Selection, choices: ConfigTable) -> Selection:
    entry = selection.entry
    written = str(entry.choice) if entry.group is not None else selection.config_name
    require_loadable(written, entry.place)
    if entry.group is not None and not selection.is_legacy:
        choices = choices.without("defaults")
    try:
        choice = Resolver(choices).resolve(ValueAtPath(written, ("",))).value
    except InterpolationError:
        choice = None
    if not isinstance(choice, str | UnknownValue):
        groups = ", ".join(key for key in choices if not key.startswith(("hydra/", "defaults")))
        advice = f"a defaults list can refer only to the choices of groups: {groups or 'there are none'}"
        raise ClashError(entry.place, f"cannot resolve {written!r}", advice, subject=written)
    return selection.choosing(choice)


def _absent(search_path: SearchPath, selection: Selection, is_primary: bool) -> CompositionError:
    group, option = selection.group, selection.option
    place = getattr(selection.entry.choice, "place", selection.entry.place)
    if group and not is_primary and not search_path.is_group(group):
        groups = {name.rpartition("/")[0] for name in search_path.options("")}
        problem, advice = f"there is no group {group!r}", "add its folder, or name another"
        return CompositionError(
            selection.entry.place, problem, advice, subject=group, suggestion=suggest(group, groups)
        )
    if is_primary:
        problem = f"there is no primary config {selection.config_name!r}"
    elif group:
        problem = f"the group {group!r} has no option {option!r}"
    else:
        problem = f"there is no config {option!r}"
    stem = option.removesuffix(SUFFIX)
    options = search_path.options(group)
    suggestion = suggest(stem, options, CLOSE)
    advice = "add the file, or name another"
    if any(f"{stem}.yml" in search_path.files.names(f"{folder}/{group}") for folder in search_path.folders):
        advice = f"rename {stem}.yml, as Hydra reads only {SUFFIX}"
    if is_primary and search_path.folders and not any(map(search_path.files.names, search_path.folders)):
        problem += f": the folder {relative(search_path.folders[0])} is missing or empty"
        advice = "correct the folder's path, which starts at the Python file that names it"
    if is_primary:
        return AbsentPrimaryError(place, problem, advice, subject=option, suggestion=suggestion)
    error = ChoiceError(place, problem, advice, subject=option, suggestion=suggestion)
    if selection.entry.group is not None:
        error.key, error.options = selection.key, tuple(options)
    return error
