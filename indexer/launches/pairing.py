"""Which scripts are run with which configs, as far as their own text, shell scripts and READMEs tell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from posixpath import dirname

from indexer.plumbing.paths import absolute, ancestors
from indexer.workspace.roles import is_test
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts

_FILE = rb"[\w./+-]{1,300}\.(?:ya?ml|json|toml)"
_LITERAL = re.compile(rb"""["'](%b)["']""" % _FILE)
_ARGUMENT = re.compile(rb"(?<![\w./+$}-])(%b)\b" % _FILE)
_SCRIPT = re.compile(rb"(?<![\w./+$}-])([\w./-]{1,300}\.py)\b")
_COMMENT = re.compile(rb"^[ \t]*#.*", re.MULTILINE)
_TAKES_CONFIGS = re.compile(rb"(?i)cfg|config|ya?ml|toml|\bopts?\b")
_TAKES_ARGUMENTS = re.compile(rb"argv|parse_(?:known_)?args|click\.|typer\.|Fire\(")
_MAX_WRAPPERS = 2


class Launches:
    def __init__(self, zoo: Zoo, scripts: Scripts) -> None:
        self._loading, self._library, self._scripts = zoo.loading, zoo.machine.library, scripts
        self.calls, self._defined = cache(self._calls), cache(self._find_defined)

    @cached_property
    def scripts(self) -> list[str]:
        """Those that may be given a config."""
        library, loading = self._library, self._loading
        paths = (it for it in library.names if not is_test(library, it) and loading.is_script(loading.module_of(it)))
        return [it for it in paths if library.sketch(it).is_script or _TAKES_CONFIGS.search(library.content(it))]

    def naming(self, config: str) -> list[str]:
        """The scripts that have the config's path in them, or beside them in a command."""
        return sorted(self._named.get(config, ()))

    def takes_any(self, script: str) -> bool:
        """Whether it gets its config from the command line, and nothing says which."""
        is_paired = any(script in scripts for scripts in self._named.values())
        text = self._library.content(script)
        return not is_paired and bool(_TAKES_ARGUMENTS.search(text) and _TAKES_CONFIGS.search(text))

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for script in filter(self._scripts.is_program, self.scripts):
            for config in self._meant(script, _LITERAL.findall(_COMMENT.sub(b"", self._library.content(script)))):
                found[config].add(script)
        scripts = set(self.scripts)
        contents = self._library.tree.contents
        for path in (it for it in contents if it.endswith((".sh", ".md"))):
            for command in re.sub(rb"\\\r?\n", b" ", contents[path]).splitlines():
                if b".py " in command and len(run := _SCRIPT.findall(command)) == 1:
                    for config in self._meant(path, _ARGUMENT.findall(command)):
                        found[config].update(scripts.intersection(self._meant(path, run)))
        return found

    def _meant(self, origin: str, written: Iterable[bytes]) -> Iterator[str]:
        """The files that paths mean, from the nearest directory above a file in which they mean one."""
        for name in written:
            paths = (absolute(name.decode(), home) for home in ancestors(dirname(origin)))
            yield from filter(None, [next(filter(self._library.exists, paths), None)])

    def _calls(self, script: str, names: frozenset[str]) -> bool:
        """Whether a script mentions one of these functions or classes, or one of the tree's that mentions one."""
        wanted = set(names)
        others = [path for path in self._scripts.files_loaded(script) if path != script]
        for _ in range(_MAX_WRAPPERS):
            wanted |= {name for path in others for name, words in self._defined(path) if not wanted.isdisjoint(words)}
        return not wanted.isdisjoint(re.findall(r"\w+", _code(self._library.content(script))))

    def _find_defined(self, path: str) -> list[tuple[str, set[str]]]:
        """The functions and classes of a file, each with the words in it."""
        bindings = (it for it in self._library.sketch(path).bindings if it.kind != "variable")
        return [(it.owner or it.name, set(it.words.replace(".", " ").split())) for it in bindings]


def _code(text: bytes) -> str:
    """Without comments and imports, which mention a name and do nothing with it."""
    unused = re.compile(rb"^[ \t]*(?:#.*|from \S+ import (?:\([^)]*\)|.*))", re.MULTILINE)
    return unused.sub(b"", text).decode(errors="replace")
