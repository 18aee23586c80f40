"""Pairs scripts with the configs that their own code, shell scripts and READMEs run them with."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.formats import SUFFIXES
from indexer.launches.calling import ScriptCalls
from indexer.launches.commands import COMMAND_FILES, script_commands
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.paths import absolute, ancestors
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts

_FILE_NAME = r"[\w.+-]{1,300}\.(?:ya?ml|json|toml)"
"""It only picks the scripts whose string constants are worth reading."""
_PARSING_METHODS = ("parse_args", "parse_known_args")
_PARSING_PACKAGES = ("click", "fire", "typer")


class Launches:
    def __init__(self, zoo: Zoo, scripts: Scripts, queries: CodeQueries) -> None:
        self._loading = zoo.loading
        self._library = zoo.machine.library
        self._scripts = scripts
        self._queries = queries
        self._calls = ScriptCalls(self._library, queries, scripts)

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
        contents = self._library.tree.contents
        for path in contents:
            for command in script_commands(contents[path]) if path.endswith(COMMAND_FILES) else ():
                script = self._file_meant(command.script, path)
                configs = (self._file_meant(written, path) for written in command.configs)
                if script in scripts:
                    yield from ((script, config) for config in configs if config)

    def _file_meant(self, written: str, origin: str) -> str | None:
        """Return the file that a path means, from the nearest directory above `origin` in which it means one."""
        candidates = (absolute(written, directory) for directory in ancestors(dirname(origin)))
        return next(filter(self._library.exists, candidates), None)
