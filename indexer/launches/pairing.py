"""The launches of a tree, and which scripts they, or the scripts' own code, run with which configs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.formats import SUFFIXES
from indexer.configs.loading import FileAccess
from indexer.launches.absent import AbsentFiles
from indexer.launches.calling import ScriptCalls
from indexer.launches.commands import TreeCommands
from indexer.launches.files import ProjectFiles
from indexer.launches.finding import Found, LaunchFinder
from indexer.launches.launch import Launch, config_words
from indexer.launches.loaders import Loader
from indexer.launches.readers import PathFlow
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.paths import absolute, ancestors
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts

_FILE_NAME = r"[\w.+-]{1,300}\.(?:ya?ml|json|toml)"
"""It only picks the scripts whose string constants are worth reading."""
_PARSING_METHODS = ("parse_args", "parse_known_args")
_PARSING_PACKAGES = ("click", "fire", "typer")


class Launches:
    def __init__(
        self, zoo: Zoo, scripts: Scripts, queries: CodeQueries, files: FileAccess, loaders: Sequence[Loader]
    ) -> None:
        self._loading = zoo.loading
        self._library = zoo.machine.library
        self._scripts = scripts
        self._queries = queries
        self._calls = ScriptCalls(self._library, queries, scripts)
        self.files = ProjectFiles(self._library, files)
        self.commands = TreeCommands(self._library, queries, self.files)
        self.flow = PathFlow(queries, loaders)
        self.absent = AbsentFiles(self.files, self.commands, self.flow)
        self.finder = LaunchFinder(self._library, self.files, self.commands, self.absent)
        self._found: dict[str, list[Found]] = {}

    def found_in(self, path: str) -> list[Found]:
        """Return the launches in a file, and what is wrong with the commands whose script is not there."""
        if path not in self._found:
            self._found[path] = self.finder.in_file(path)
        return self._found[path]

    def written(self) -> Iterator[Launch]:
        """Yield the launches in all the tree's files."""
        for path in self.commands.paths:
            yield from (found for found in self.found_in(path) if isinstance(found, Launch))

    def forget(self, path: str) -> None:
        """Drop what was read from a file of commands, which others may call."""
        if path in self._found:
            self._found.clear()
            vars(self).pop("_scripts_by_config", None)

    @cached_property
    def scripts(self) -> list[str]:
        """The files that are there to be run. One that only defines things is none, even if nothing imports it."""
        scripts = []
        for path in self._queries.files:
            if self._loading.is_script(self._loading.module_of(path)):
                sketch = self._library.sketch(path)
                if sketch.is_script or sketch.called:
                    scripts.append(path)
        return scripts

    def naming(self, config: str) -> list[str]:
        """Return the scripts that have the config's path in their code, or beside them in a command."""
        return sorted(self._scripts_by_config.get(config, ()))

    def takes_any(self, script: str) -> bool:
        """Return whether a script reads its command line, and nothing says which config it is given there."""
        is_paired = any(script in scripts for scripts in self._scripts_by_config.values())
        return not is_paired and self._reads_command_line(script)

    def calls(self, script: str, names: frozenset[str]) -> bool:
        """Return whether a script uses one of these functions or classes, or one of the tree's that uses one."""
        return self._calls.leads_to(script, names)

    def _reads_command_line(self, script: str) -> bool:
        only_script = [script]
        if any(self._queries.importers(package, only_script) for package in _PARSING_PACKAGES):
            return True
        if any(self._queries.method_calls(method, only_script) for method in _PARSING_METHODS):
            return True
        return bool(self._queries.references("sys.argv", among=only_script))

    @cached_property
    def _scripts_by_config(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for script, config in (*self._pairs_in_code(), *self._pairs_in_commands()):
            found[config].add(script)
        return found

    def _pairs_in_code(self) -> Iterator[tuple[str, str]]:
        """Yield each script with the configs whose paths are among its string constants."""
        file_names = {basename(path).encode() for path in self._library.tree.paths if path.endswith(SUFFIXES)}
        for script in filter(self._scripts.is_program, self.scripts):
            for name in sorted(file_names.intersection(self._library.tree.contents.find(script, _FILE_NAME))):
                for text, _ in self._queries.strings(name.decode(), among=[script]):
                    config = self._file_meant(text, script)
                    if config:
                        yield script, config

    def _pairs_in_commands(self) -> Iterator[tuple[str, str]]:
        scripts = set(self.scripts)
        for launch in self.written():
            if launch.script not in scripts:
                continue
            for word in config_words(launch):
                if word.text.endswith(SUFFIXES) and (config := self.files.find(word.text, launch.directories)):
                    yield launch.script, config

    def _file_meant(self, written: str, origin: str) -> str | None:
        """Return the file that a path means, from the nearest directory above `origin` in which it means one."""
        candidates = (absolute(written, directory) for directory in ancestors(dirname(origin)))
        return next(filter(self._library.exists, candidates), None)
