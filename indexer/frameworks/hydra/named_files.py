"""Works out which composition is meant by a file that the user names, as in `config FILE --set ...`."""

from collections.abc import Iterator, Sequence
from posixpath import basename, dirname
from typing import TYPE_CHECKING

from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, ConfigTable, Place
from indexer.frameworks.hydra.composing import Primary, compose
from indexer.frameworks.hydra.errors import CompositionError
from indexer.frameworks.hydra.overrides import Override, parse_override
from indexer.frameworks.hydra.refusals import shown_at
from indexer.frameworks.hydra.resolving import InterpolationError, Resolver, ValueAtPath, spell
from indexer.frameworks.hydra.search_path import SUFFIX, ConfigFolders, SearchPath
from indexer.frameworks.hydra.trials import choice, try_composition
from indexer.frameworks.protocol import CommandWord
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import relative

if TYPE_CHECKING:  # reading code is costly, and a folder of configs may come without any
    from indexer.frameworks.hydra.apps import App
    from indexer.frameworks.hydra.project import HydraProject

    _Start = tuple[App | None, Primary, list[Override]]


def start_of(project: "HydraProject | None", folders: ConfigFolders, path: str) -> "_Start":
    """Return the app that reads a file, its primary config, and for an option the override that chooses it."""
    apps = project.apps_reading(path) if project else []
    if project is None or not apps or not apps[0].folders:
        search_path = SearchPath(folders, [dirname(path)])
        return None, Primary(search_path, basename(path), Place(path), find_folder=lambda _: None), []
    name = relative(path, apps[0].folders[0]).removesuffix(SUFFIX)
    starting_here = [app for app in apps if app.config_name in (name, name + SUFFIX)]
    is_option = "/" in name and not starting_here  # as `db/mysql` is one of the group `db`
    if is_option and (starts := list(_starts_of_option(project, apps, name))):
        return min(starts, key=_misfit)
    app = [*starting_here, *apps][0]
    return app, project.primary(app, name, Place(path)), []


def _starts_of_option(project: "HydraProject", apps: "Sequence[App]", name: str) -> "Iterator[_Start]":
    for app in apps:
        if isinstance(app.config_name, str):
            primary = project.primary(app, app.config_name, app.place)
            if primary.search_path.file_of(app.config_name):
                yield app, primary, [_choice_of(primary, name)]


def _misfit(start: "_Start") -> tuple[bool, bool]:
    """Rank the apps that share a folder: an option is for one that takes it, and best one that lists its group."""
    _, primary, choices = start
    is_refused = not try_composition("", primary, choices).is_sound
    return is_refused, any(override.action == "add" for override in choices)


def _choice_of(primary: Primary, name: str) -> Override:
    """Return the override for the option `db/mysql`: `db=mysql`, or `+db=mysql` if the defaults lack that group."""
    composition = try_composition("", primary, []).composition
    choices = composition.defaults.choices if composition else {}
    fitting = [key for key, selection in choices.items() if name.startswith(f"{selection.group}/")]
    if not fitting:
        group, _, option = name.partition("/")
        return choice(group, option, "add")
    key = max(fitting, key=lambda key: len(choices[key].group))
    return choice(key, name.removeprefix(f"{choices[key].group}/"))


def load_run(
    project: "HydraProject | None", folders: ConfigFolders, path: str, words: Sequence[CommandWord], *, resolves: bool
) -> LoadedConfig:
    """Return the config that the program would get."""
    _, primary, choices = start_of(project, folders, path)
    try:
        composition = compose(primary, [*choices, *(parse_override(word.text, word.place) for word in words)])
        values = _resolved(composition.values, path) if resolves else composition.values
    except ConfigError as error:
        error.place = shown_at(error.place, path)
        return LoadedConfig(path, error=error)
    doubts = []
    for layer in composition.unread:
        place = shown_at(layer.place, path).location()
        doubts.append(Doubt(Reason.NOT_HERE, place, "what this brings in", f"the config {layer.name!r}"))
    return LoadedConfig(path, values, bases=set(composition.files), is_partial=bool(doubts), doubts=doubts)


def _resolved(values: ConfigTable, path: str) -> ConfigTable:
    """Return a config with its interpolations filled in. One that fails only if it is read stays as it is written."""
    try:
        resolved = Resolver(values).resolve_deeply(ValueAtPath(values, ()), [])
    except InterpolationError as error:
        raise CompositionError(Place(path), error.problem, subject=spell(error.wanted)) from None
    assert isinstance(resolved, ConfigTable)
    return resolved
