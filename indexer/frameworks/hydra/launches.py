"""Hydra's part in a launch. An app's script hands it the whole command line."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename

from indexer.constructors.uses import Fault
from indexer.frameworks.hydra.command_line import CommandLine, read_command_line
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.runs import RunCheck
from indexer.frameworks.hydra.search_path import SUFFIX
from indexer.frameworks.launched import command_words, run_of
from indexer.frameworks.protocol import CheckedRun
from indexer.launches.launch import Launch, ParsedLaunch, place_of
from indexer.launches.pairing import Launches
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import absolute


def check_launch(parsed: ParsedLaunch, runs: RunCheck, project: HydraProject, launches: Launches) -> CheckedRun | None:
    """Return what the launch of an app comes to, or None if its script is no app."""
    launch = parsed.launch
    checked = runs.check(run_of(launch, None, launch.words)) if parsed.values is None else None
    if checked is None:
        return None
    folders = [app.folders[0] for app in project.apps if app.script == launch.script and app.folders]
    for fault in checked.events if not launch.is_typed else ():
        if isinstance(fault, Fault) and _may_be_supplied(fault, launch, folders, launches):
            return CheckedRun(None, [Doubt(Reason.NOT_HERE, fault.place.location(), "this command", "the config")])
    return checked


def _may_be_supplied(fault: Fault, launch: Launch, folders: Sequence[str], launches: Launches) -> bool:
    """Tell whether a fault is about a config that a word chooses, and that git ignores or a command makes."""
    for word in launch.words:
        key, _, value = word.text.rpartition("=")
        if place_of(word) == fault.place and value and fault.subject.endswith(value):
            name = value.removesuffix(SUFFIX) + SUFFIX
            group = "" if key.startswith("-") else key.lstrip("+").partition("@")[0]
            is_ignored = any(launches.files.is_supplied_later(absolute(f"./{group}/{name}", top)) for top in folders)
            return is_ignored or launches.commands.may_make(basename(name), is_folder=False)
    return False


def written_command_lines(launches: Launches, scripts: Collection[str]) -> dict[str, list[CommandLine]]:
    """Return the command lines that the tree's files give each of some scripts."""
    lines = defaultdict(list)
    for launch in launches.written() if scripts else ():
        if launch.script in scripts:
            lines[launch.script].append(read_command_line(command_words(launch.words)))
    return lines
