"""Finds the launches in a file: the commands that run one of the tree's scripts, and those that mean to and cannot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import basename, dirname, normpath

from indexer.constructors.uses import Certainty, Fault
from indexer.interpreter.standard_names import fixed_names
from indexer.launches.absent import AbsentFiles, missing_file
from indexer.launches.commands import TreeCommands
from indexer.launches.files import Absence, ProjectFiles
from indexer.launches.launch import TYPED, Launch, is_prose, place_of
from indexer.launches.launchers import Invocation, Runs, unwrap
from indexer.launches.other_projects import OtherProjects
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location, Suggestion
from indexer.plumbing.paths import ancestors, is_absolute, is_within
from indexer.source.commands.reading import typed_commands
from indexer.source.commands.records import FileCommands, FileKind, kind_of
from indexer.workspace.library import Library

_MAX_SCRIPTS_DEEP = 3
"""How many shell scripts that call each other are followed."""
Found = Launch | Fault | Doubt


@dataclass(frozen=True)
class _Setting:
    """Where a command is read."""

    origin: str
    directories: Sequence[str]
    """Those from which it may be run. There are none if it is run somewhere that we do not know."""
    depth: int = 0


class LaunchFinder:
    def __init__(self, library: Library, files: ProjectFiles, commands: TreeCommands, absent: AbsentFiles) -> None:
        self._library = library
        self._files = files
        self._commands = commands
        self._absent = absent
        self._other_projects = OtherProjects(library, files, commands)

    def in_file(self, path: str) -> list[Found]:
        starts = [dirname(path)] if kind_of(path) is FileKind.MAKEFILE else self._files.starts(path)
        found = self._commands.of_file(path)
        found = replace(
            found, commands=tuple(self._other_projects.past_clone(command, path) for command in found.commands)
        )
        doubts = []
        if found.commands and is_prose(path):
            theirs = list(filter(self._other_projects.test_for(path), found.commands))
            found = replace(found, commands=tuple(command for command in found.commands if command not in theirs))
            places = (place_of(command.words[0]).location() for command in theirs)
            doubts = [Doubt(Reason.NOT_FOLLOWED, place, "this command", "which project it is for") for place in places]
        return [*self._in_commands(found, _Setting(path, starts)), *doubts]

    def in_typed(self, words: Sequence[str], directory: str) -> list[Found]:
        """Return what a command comes to that is run from a directory. It is never nothing."""
        found = list(self._in_commands(typed_commands(TYPED, words), _Setting(TYPED, [directory])))
        return found or [Doubt(Reason.NOT_A_LAUNCH, Location(TYPED), "this command")]

    def _in_commands(self, found: FileCommands, setting: _Setting) -> Iterator[Found]:
        for stretch in found.unparsed:
            place = Location(stretch.file, stretch.line, stretch.column)
            yield Doubt(Reason.FILE_SKIPPED, place, f"some code in {basename(stretch.file)}", "it cannot be parsed")
        for command in found.commands:
            if invocation := unwrap(command.words, self._commands.console_scripts):
                starts = [] if invocation.is_elsewhere else setting.directories
                directories = self._files.reached_by(command.directory, starts)
                yield from self._of_invocation(invocation, replace(setting, directories=directories))

    def _of_invocation(self, invocation: Invocation, setting: _Setting) -> Iterator[Found]:
        target = invocation.target
        place = place_of(target)
        if not target.is_known or not (setting.directories or is_absolute(target.text)):
            cause = "its directory" if target.is_known else "what it runs"
            yield Doubt(Reason.NOT_FOLLOWED, place.location(), "this command", cause)
            return
        entry = ""
        if invocation.runs is Runs.CONSOLE_SCRIPT:
            entry_point = self._commands.console_scripts[target.name]
            script, entry = self._module_file(entry_point.module, setting, "__init__.py"), entry_point.attribute
        elif invocation.runs is Runs.MODULE:
            script = self._module_file(target.text, setting, "__main__.py")
        else:
            script = self._script_file(target.text, setting)
        if script is None:
            yield from self._not_found(invocation, setting)
            return

        # The folder from which the script was found comes first.
        folder = script.removesuffix(normpath("/" + target.text.lstrip("/")))
        directories = tuple(dict.fromkeys([folder, *setting.directories] if folder != script else setting.directories))
        if invocation.runs is not Runs.SHELL_SCRIPT:
            arguments, supplied = invocation.arguments, invocation.supplied
            yield Launch(script, arguments, place, directories or (dirname(script),), setting.origin, entry, supplied)
        elif setting.depth < _MAX_SCRIPTS_DEEP and (invocation.arguments or setting.origin == TYPED):
            yield from self._through_shell_script(script, invocation, replace(setting, directories=directories))

    def _through_shell_script(self, script: str, invocation: Invocation, setting: _Setting) -> Iterator[Found]:
        """Yield the launches that a shell script makes of its arguments. Its other faults are found in its own turn."""
        found = self._commands.of_file(script, invocation.arguments)
        starts = list(dict.fromkeys([*setting.directories, *self._files.starts(script)]))
        is_typed = setting.origin == TYPED
        inner = _Setting(setting.origin, starts[:1] if is_typed else starts, setting.depth + 1)
        for launch in self._in_commands(found, inner):
            if isinstance(launch, Launch):
                yield replace(launch, is_direct=False)
            elif is_typed:
                yield launch

    # Which file is run

    def _script_file(self, written: str, setting: _Setting) -> str | None:
        starts = setting.directories or ["/"]
        if not is_prose(setting.origin) or is_absolute(written):
            return self._files.find(written, starts)
        # A bare name in the README of some code is one of that code's scripts, even if it was not copied here.
        # The package that it was copied into may happen to have a script of that name.
        home = dirname(setting.origin)
        is_of_code_beside = "/" not in written and self._is_readme_of_scripts(setting.origin)
        if is_of_code_beside and home in starts:
            starts = [start for start in starts if start == home or not self._files.exists(f"{start}/__init__.py")]
        if path := self._files.find(written, starts):
            return path
        # Prose often leaves out the `cd`.
        candidates = self._files.ending_with(written)
        nearest = [path for path in candidates if is_within(path, home)]
        if not nearest and not is_of_code_beside:
            nearest = candidates
        return nearest[0] if len(nearest) == 1 else None

    def _is_readme_of_scripts(self, document: str) -> bool:
        beside = self._files.names(dirname(document))
        return basename(document).lower().startswith("readme") and any(map(_is_python, beside))

    def _module_file(self, module: str, setting: _Setting, in_package: str) -> str | None:
        written = module.replace(".", "/")
        starts = self._import_roots(module, setting)
        return self._files.find(f"{written}/{in_package}", starts) or self._files.find(f"{written}.py", starts)

    def _import_roots(self, module: str, setting: _Setting) -> list[str]:
        """Return the working directories, and the folder that has the module's package, which may be installed."""
        homes = []
        for folder, name in self._library.packages.items():
            own_path = "/" + name.replace(".", "/")  # which has several parts under a namespace
            if f"{module}.".startswith(f"{name}.") and folder.endswith(own_path):
                homes.append(folder.removesuffix(own_path))
        return [*setting.directories, *homes]

    def _not_found(self, invocation: Invocation, setting: _Setting) -> Iterator[Fault | Doubt]:
        target = invocation.target
        place = place_of(target)
        if invocation.runs is Runs.MODULE:
            yield from self._module_not_found(invocation, setting)
            return
        is_typed = place.file == TYPED
        if invocation.runs is Runs.CONSOLE_SCRIPT or invocation.is_guess or (is_absolute(target.text) and not is_typed):
            yield Doubt(Reason.NOT_HERE, place.location(), "this command", "the script")
            return
        absence = self._files.absence(target.text, setting.directories or ["/"])
        if is_typed:
            yield missing_file(absence, place, "script")
        elif is_prose(setting.origin) and self._files.ending_with(target.text):
            yield Doubt(Reason.NOT_FOLLOWED, place.location(), "this command", "which script of that name it runs")
        else:
            yield self._absent.event(absence, place, "script", self._certainty(absence, invocation, setting))

    def _certainty(self, absence: Absence, invocation: Invocation, setting: _Setting) -> Certainty | None:
        """Return how sure it is that an absent script is meant to be the tree's, or None if it may well not be."""
        top = self._files.top(dirname(setting.origin))
        written = invocation.target.text
        if not is_within(absence.path, top) or (written.startswith("../") and not absence.is_slip):
            return None
        if self._files.ending_with(written):  # it works from that folder, if anybody knows to go there
            return Certainty.LIKELY
        if absence.is_slip or absence.is_among_its_kind:
            return Certainty.SURE
        if "/" in written.removeprefix("./"):
            return Certainty.LIKELY if absence.is_moved else None
        if invocation.runs is not Runs.SCRIPT or basename(written) == "setup.py":
            return None
        if not is_prose(setting.origin):
            return Certainty.SURE
        # A bare name in a document is often the reader's own script, unless that is the README of scripts beside it.
        if self._is_readme_of_scripts(setting.origin) and not self._other_projects.is_entered_by(setting.origin):
            return Certainty.SURE
        return None

    def _module_not_found(self, invocation: Invocation, setting: _Setting) -> Iterator[Fault | Doubt]:
        """Yield the fault of a module that the tree's package lacks. Any other module is another project's."""
        module, place = invocation.target.text, place_of(invocation.target)
        top, path = module.partition(".")[0], module.replace(".", "/")
        starts = self._import_roots(module, setting)
        if (
            not (starts and top.isidentifier())
            or top in fixed_names("standard_library")
            or self._files.find(path, starts)
        ):
            return
        absence = self._files.absence(f"{path}.py", starts)
        is_installed = self._library.locate(top) and not self._files.find(f"{top}/__init__.py", starts)
        if is_installed or not (absence.is_slip or absence.is_among_its_kind):
            return
        if self._may_find_more(dirname(absence.path)):
            yield Doubt(Reason.NOT_FOLLOWED, place.location(), "this command", "where its package finds that module")
            return
        modules = (other.removesuffix(".py").replace("/", ".") for other in absence.suggestion.replacements)
        absence = replace(absence, suggestion=Suggestion(module, tuple(modules)))
        # A top name that is a letter off may be that of a package which is installed where the command runs.
        certainty = Certainty.SURE if absence.is_among_its_kind else Certainty.LIKELY
        yield self._absent.event(absence, place, "module", certainty)

    def _may_find_more(self, folder: str) -> bool:
        """Tell whether a package, or one around it, adds to its `__path__` or installs an import hook."""
        for package in ancestors(folder):
            if f"{package}/__init__.py" in self._library.names:
                names = self._library.sketch(f"{package}/__init__.py").mentioned.replace(".", " ").split()
                if "meta_path" in names or "__path__" in names:
                    return True
        return False


def _is_python(name: str) -> bool:
    return name.endswith(".py") and name not in ("setup.py", "__init__.py")
