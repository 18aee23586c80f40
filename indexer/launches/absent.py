"""Decides what to say of a script or a config that a command names, and that is not there.

It is a fault only if the path is meant to be the tree's. Much else is named in commands: what the reader is to write
or download, what an earlier step makes, and the files of other projects.
"""

import re
from posixpath import basename

from indexer.configs.tree import Place
from indexer.constructors.uses import Certainty, Fault
from indexer.launches.commands import TreeCommands
from indexer.launches.files import Absence, ProjectFiles
from indexer.launches.launch import is_prose
from indexer.launches.readers import PathFlow
from indexer.plumbing.doubts import Doubt, Reason

_NAME_IN_CAPITALS = re.compile(r"(?:^|/)(?:[A-Z][A-Z_]{2,}|[XYN])(?:\.\w+)?(?:/|$)")
_OF_THE_READER = re.compile(r"[Mm]y[_A-Z-].*")


class AbsentFiles:
    def __init__(self, files: ProjectFiles, commands: TreeCommands, flow: PathFlow) -> None:
        self._files = files
        self._commands = commands
        self._flow = flow

    def event(self, absence: Absence, place: Place, noun: str, certainty: Certainty | None) -> Fault | Doubt:
        """Return the fault, or a doubt if there is no `certainty` or something may yet supply the file."""
        if certainty is None or self._may_be_supplied(absence, place.file):
            return Doubt(Reason.NOT_HERE, place.location(), repr(absence.suggestion.written), f"the {noun}")
        return missing_file(absence, place, noun, certainty)

    def _may_be_supplied(self, absence: Absence, origin: str) -> bool:
        name = absence.missing_part
        is_folder = name != basename(absence.path)
        if is_prose(origin) and not absence.is_slip and self._is_left_to_the_reader(absence, origin):
            return True
        # To ignore every `*.yaml` tells the reader of a document nothing, and is how a config fails to be committed.
        if self._files.is_supplied_later(absence.path, by_suffix=not is_prose(origin)):
            return True
        if self._commands.may_make(name, is_folder=is_folder):
            return True
        return self._flow.is_written(basename(absence.path))

    def _is_left_to_the_reader(self, absence: Absence, document: str) -> bool:
        """Tell whether a name is a placeholder, or the document speaks of the file, as in "save this as `a.yaml`"."""
        name = basename(absence.path)
        missing = absence.path[absence.path.rfind(f"/{absence.missing_part}") :]
        if _NAME_IN_CAPITALS.search(missing) or any(map(_OF_THE_READER.fullmatch, missing.split("/"))):
            return True
        if absence.is_moved:
            return False
        in_commands: set[int] = set()
        for command in self._commands.of_file(document).commands:
            in_commands.update(word.written.line for word in command.words)
        # A link says that the file is there, and asks nobody to make it.
        mention = re.compile(rf"(?<![\w-])(?:{re.escape(name)}(?![\w`]*[\])])|{_mention_of_folder(absence)})")
        lines = self._files.read_text(document).split("\n")
        return any(mention.search(line) for number, line in enumerate(lines, 1) if number not in in_commands)


def _mention_of_folder(absence: Absence) -> str:
    """Return a pattern for a path that ends at the first part which is absent, as in "this fills `runs/paper`"."""
    before = absence.path[: absence.path.rfind(f"/{absence.missing_part}")]
    return rf"{re.escape(basename(before))}/{re.escape(absence.missing_part)}/?(?![\w./`-]*[\w\])])"


def missing_file(absence: Absence, place: Place, noun: str, certainty: Certainty = Certainty.SURE) -> Fault:
    written, suggestion = absence.suggestion.written, absence.suggestion
    advice = suggestion.question or "add it, or name another"
    problem = f"the {noun} {written} does not exist"
    return Fault("missing-file", place, written, problem, advice, certainty=certainty, suggestion=suggestion)
