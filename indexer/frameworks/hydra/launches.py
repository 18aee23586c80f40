"""Hydra's part in a launch. An app's script hands it the whole command line."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname

from indexer.configs.tree import ConfigError
from indexer.constructors.uses import Fault
from indexer.frameworks.hydra.command_line import CommandLine, read_command_line
from indexer.frameworks.hydra.errors import AbsentPrimaryError, ChoiceError, OpenChoiceError
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.runs import RunCheck
from indexer.frameworks.hydra.search_path import SUFFIX, SearchPath
from indexer.frameworks.launched import command_words, run_of
from indexer.frameworks.protocol import CheckedRun
from indexer.launches.launch import Launch, ParsedLaunch, is_prose, place_of
from indexer.launches.pairing import Launches
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import absolute, is_within

_OTHER_PRIMARY = ("--config-name", "--config-path", "--config-dir")


def check_launch(parsed: ParsedLaunch, runs: RunCheck, project: HydraProject, launches: Launches) -> CheckedRun | None:
    """Return what the launch of an app comes to, or None if its script is no app."""
    launch = parsed.launch
    if parsed.values is not None:  # Hydra answers when first asked, before any parser of the script's is read
        return None
    checked = runs.check(run_of(launch, None, launch.words))
    if checked is None or launch.is_typed:  # a command that is about to be run needs its configs now
        return checked
    folders = [app.folders[0] for app in project.apps if app.script == launch.script and app.folders]
    for fault in checked.events:
        if isinstance(fault, Fault) and _may_be_supplied(fault, launch, folders, launches):
            return CheckedRun(None, [Doubt(Reason.NOT_HERE, fault.place.location(), "this command", "the config")])
    return checked


def _may_be_supplied(fault: Fault, launch: Launch, folders: Sequence[str], launches: Launches) -> bool:
    """Tell whether a fault is about a config that a word chooses, and that is yet to be put in its place."""
    for word in launch.words:
        key, _, value = word.text.rpartition("=")
        if place_of(word) == fault.place and value and fault.subject.endswith(value):
            name = value.removesuffix(SUFFIX) + SUFFIX
            group = "" if key.startswith("-") else key.lstrip("+").partition("@")[0]
            path = f"{group}/{name}".lstrip("/")
            return _is_ignored_or_made(path, folders, launches) or _is_example(path, launch.origin, folders, launches)
    return False


def _is_example(name: str, origin: str, folders: Sequence[str], launches: Launches) -> bool:
    """Tell whether a document that lies apart from the app's configs brings this one along, for the reader to copy."""
    home = dirname(origin)
    if not is_prose(origin) or any(is_within(folder, home) for folder in folders):
        return False
    return any(is_within(path, home) for path in launches.files.ending_with(name))


def is_made_later(error: ConfigError, search_path: SearchPath, launches: Launches) -> bool:
    """Tell whether an error is about an absent option that git ignores or a command makes."""
    if not isinstance(error, ChoiceError) or not error.key or isinstance(error, OpenChoiceError):
        return False
    name = f"{error.key.partition('@')[0]}/{error.subject.removesuffix(SUFFIX)}{SUFFIX}"
    return _is_ignored_or_made(name, search_path.folders, launches)


def _is_ignored_or_made(name: str, folders: Sequence[str], launches: Launches) -> bool:
    is_ignored = any(launches.files.is_supplied_later(absolute(f"./{name}", top)) for top in folders)
    return is_ignored or launches.commands.may_make(basename(name), is_folder=False)


def is_always_replaced(error: ConfigError, lines: Sequence[CommandLine]) -> bool:
    """Tell whether an error is about an absent default, and each of some command lines chooses something else."""
    if not lines or not isinstance(error, AbsentPrimaryError | ChoiceError):
        return False
    key = error.key if isinstance(error, ChoiceError) else None
    for line in lines:
        may_change_primary = line.unknown_words or not line.flags.keys().isdisjoint(_OTHER_PRIMARY)
        if not may_change_primary and all(override.choice_key != key for override in line.overrides):
            return False
    return True


def written_command_lines(launches: Launches, scripts: Collection[str]) -> dict[str, list[CommandLine]]:
    """Return the command lines that the tree's files give each of some scripts."""
    lines = defaultdict(list)
    if scripts:
        for launch in launches.written():
            if launch.script in scripts:
                lines[launch.script].append(read_command_line(command_words(launch.words)))
    return lines
