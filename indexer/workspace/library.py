"""The indexed tree as the resolver sees it: modules by name, and their facts on demand."""

import os
from collections.abc import Callable, Iterable
from importlib.util import decode_source
from posixpath import basename, dirname, split
from typing import cast

from indexer.plumbing.paths import is_within
from indexer.source import facts as f
from indexer.source import prepass, wire
from indexer.source.pool import Pool
from indexer.source.sketch import SKETCH, Sketch
from indexer.source.worker import JOB, SECONDS_PER_FILE
from indexer.workspace.cache import Cache, digest
from indexer.workspace.environment import Environment, Listings, Located
from indexer.workspace.naming import name_modules
from indexer.workspace.tree import Tree, read_installed

Progress = Callable[[int, int], None]
_Key = tuple[str, int, bool]
"""A file, a view of it, and whether positions are wanted."""
_DIED = f.Unreadable(f"the parser was killed, or ran past its limit of memory or of {SECONDS_PER_FILE} CPU seconds")


class Library:
    def __init__(
        self,
        tree: Tree,
        cache: Cache,
        pool: Pool,
        environment: Environment,
        *,
        thorough: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """A `thorough` library cuts no function body and leaves no file out; it exists to check the shortcuts."""
        self.tree, self.environment, self.thorough = tree, environment, thorough
        self.located: dict[str, Located | None] = {}
        """Each module that was looked for in the environment."""
        self.installed: dict[str, bytes] = {}
        """The files of the environment that were read."""
        names = name_modules(tree)
        self.names, self.packages = names.files, names.packages
        self.namespace_folders = names.namespace_folders
        self.whole_packages = [name for top, name in self.packages.items() if top not in tree.packages_above]
        """The packages of which no part lies outside the roots."""
        self.files: dict[str, str] = {}
        """The file of each module name. Of several, the one that Python would find, or else the first."""
        for path in sorted(self.names, key=lambda path: (basename(path) != "__init__.py", basename(path).count("."))):
            self.files.setdefault(self.names[path], path)
        self.namespaces = {name[:at] for name in self.files for at, letter in enumerate(name) if letter == "."}
        self.entries: dict[str, set[str]] = {}
        """The names in each directory."""
        for path in tree.paths:
            is_known = False
            while not is_known:
                path, name = split(path)
                is_known = path in self.entries
                self.entries.setdefault(path, set()).add(name)
        self._cache, self._pool, self._progress = cache, pool, progress
        self._view = f.WHOLE if thorough else f.OUTLINE
        self._answers: dict[_Key, f.Answer | Sketch] = {}
        self._asked: dict[_Key, bytes] = {}
        self._listings: Listings = {}
        self._listed_installed: set[str] = set()
        self._followed: set[str] = set()
        self._sought: set[str] = set()

    def inherit(self, earlier: "Library") -> None:
        """Takes over what was parsed for another reading, of each file that still has the same bytes."""
        for key, answer in earlier._answers.copy().items():
            data = earlier.tree.contents.get(path := key[0], earlier.installed.get(path))
            is_gone = path in earlier.tree.contents and path not in self.tree.contents
            if answer is not _DIED and not is_gone and path not in earlier.tree.problems and data == self.content(path):
                self._answers[key] = answer

    def exists(self, path: str) -> bool:
        return basename(path) in self.entries.get(dirname(path), ())

    def lists(self, path: str) -> bool:
        """Whether we know which files there are at a path."""
        return any(is_within(path, root) for root in self.tree.roots)

    def list_installed(self, directory: str) -> None:
        """Add the files below a directory to `entries`, if it lies in an installed package.

        A library may import whatever it finds in a folder of its own, as in `for name in os.listdir(here): ...`.
        """
        packages = (home for found in self.located.values() if found for home in found.directories)
        if self.knows_files_at(directory) or not any(is_within(directory, home) for home in packages):
            return
        self._listed_installed.add(directory)
        pending = [directory]
        while pending:
            folder = pending.pop()
            for name in filter(None, os.fsdecode(self.content(f"{folder}/")).split("\0")):
                self.entries.setdefault(folder, set()).add(name.removesuffix("/"))
                if name.endswith("/"):
                    pending.append(f"{folder}/{name[:-1]}")
        if directory in self.entries:
            self.entries.setdefault(dirname(directory), set()).add(basename(directory))

    def knows_files_at(self, path: str) -> bool:
        """Tell whether `entries` is complete at a path: in the tree, or where `list_installed` has been."""
        return self.lists(path) or any(is_within(path, directory) for directory in self._listed_installed)

    def locate(self, module: str) -> Located | None:
        if module not in self.located:
            self.located[module] = self.environment.locate(module, self._listings) if self.environment else None
        return self.located[module]

    def content(self, path: str) -> bytes:
        """The bytes of a file of the tree, or of the environment."""
        if path in self.tree.contents:
            return self.tree.contents[path]
        if path not in self.installed:
            self.installed[path] = read_installed(path)
        return self.installed[path]

    def holds(self, path: str, text: str) -> bool:
        """To be preferred to `content`, as a result is kept over an edit that leaves the answer as it was."""
        if path in self.tree.contents:
            return self.tree.contents.holds(path, text)
        return text.encode(errors="replace") in self.content(path)

    def facts(self, path: str) -> f.FileFacts | f.Unreadable:
        return cast(f.FileFacts | f.Unreadable, self._get((path, self._view, False)))

    def sketch(self, path: str) -> Sketch:
        found = self._get((path, SKETCH, False))
        return found if isinstance(found, Sketch) else Sketch()

    def kept_sketch(self, file_digest: bytes) -> Sketch | None:
        """That of some earlier text, if the cache still has it."""
        kept = self._cache.get(JOB.pack(SKETCH, False, False) + file_digest)
        return found if kept and isinstance(found := wire.loads(kept), Sketch) else None

    def parsed_functions(self) -> list[tuple[str, int]]:
        """The file and the number of each function of the tree that was parsed by itself."""
        return [(path, view) for path, view, _ in self._asked if f.OUTLINE < view < f.WHOLE and path in self.names]

    def function_digest(self, path: str, number: int) -> bytes:
        return digest(self._cut((path, number, False)).encode(errors="surrogatepass"))

    def expect_sketches(self) -> None:
        for path in self.names:
            self._ask((path, SKETCH, False))

    def sketch_all(self) -> dict[str, Sketch]:
        """The sketch of each Python file of the tree, made on every worker."""
        self.expect_sketches()
        return {path: self.sketch(path) for path in self.names}

    def statements(self, path: str) -> list[f.Statement]:
        """Those of the module's own scope. A file that cannot be read has none."""
        facts = self.facts(path)
        return list(f.statements(facts.body)) if isinstance(facts, f.FileFacts) else []

    def body(self, path: str, function: f.FunctionDef) -> f.Block | None:
        """The function's statements, from a second parse if they were cut."""
        if function.body is not None:
            return function.body
        self.expect_body(path, function)
        found = f.walk(self._get((path, function.number, False)))
        return next((node.body for node in found if isinstance(node, f.FunctionDef)), None)

    def expect(self, paths: Iterable[str]) -> None:
        """Has the workers start on files, without what those import."""
        for path in paths:
            self._ask((path, self._view, False))

    def expect_body(self, path: str, function: f.FunctionDef) -> None:
        if function.body is None:
            self.sketch(path)  # which tells where the function lies, so that the rest of the file is not parsed again
            self._ask((path, function.number, False))

    def expect_positions(self, sites: Iterable[tuple[str, int]]) -> None:
        for path, site in sites:
            self._ask((path, f.split_site(site)[0], True))

    def span(self, path: str, site: int) -> tuple[int, int, int]:
        """The first line, the column and the last line of a site."""
        view, position = f.split_site(site)
        answer = self._get((path, view, True))
        if site < 0 or not isinstance(answer, f.Positions) or position >= len(answer.spans):
            return 1, 1, 1
        first, column, last = answer.spans[position]
        return first, column, last

    def absolute_module(self, path: str, statement: f.Import) -> str:
        if not statement.level:
            return statement.module
        parts = self.names[path].split(".")
        kept = len(parts) - statement.level + (basename(path) == "__init__.py")
        return ".".join(part for part in (*parts[: max(kept, 0)], statement.module) if part)

    def preload(self, paths: Iterable[str]) -> None:
        """Starts to parse files and whatever they import, on every worker, ahead of being asked."""
        pending = list(paths)[::-1]
        while pending:
            if (path := pending.pop()) not in self._followed:
                self._followed.add(path)
                pending += self._imported_files(path)[::-1]
                self._ask((path, self._view, False))

    def _imported_files(self, path: str) -> list[str]:
        modules = [self.names[path]]
        modules += [f"{self.absolute_module(path, it)}.{it.name}" for it in self.sketch(path).imports]
        found: list[str] = []
        for name in modules:
            start = len(found)
            while name and name not in self._sought:
                self._sought.add(name)
                if name in self.files:
                    found.insert(start, self.files[name])
                name = name.rpartition(".")[0]
        return found

    def _ask(self, key: _Key) -> bool:
        """Starts on an answer, and tells whether it is already there."""
        if key not in self._answers and key not in self._asked:
            if key[0] in self.tree.problems:
                self._answers[key] = f.Unreadable(self.tree.problems[key[0]])
            else:
                self._start(key, self._cut(key))
        return key in self._answers

    def _cut(self, key: _Key) -> str:
        """The text of just the view, if the file's sketch is at hand to give it. Most edits leave that as it was."""
        path, view, positions = key
        sketch = self._answers.get((path, SKETCH, False))
        if positions or view in (f.WHOLE, SKETCH) or not isinstance(sketch, Sketch) or not sketch.outline:
            return ""
        if view == f.OUTLINE:
            return sketch.outline
        return prepass.one_function(decode_source(self._unnoted(path)), sketch.functions[view - 1], keep_lines=False)

    def _unnoted(self, path: str) -> bytes:
        return self.tree.contents.unnoted(path) if path in self.tree.contents else self.content(path)

    def _start(self, key: _Key, cut: str = "") -> None:
        path, view, positions = key
        head = JOB.pack(view, positions, bool(cut))
        data = cut.encode(errors="surrogatepass") or (self._unnoted(path) if view == SKETCH else self.content(path))
        is_digested = not cut and path in self.tree.contents
        self._asked[key] = head + (self.tree.contents.digest(path) if is_digested else digest(data))
        if (kept := self._cache.get(self._asked[key])) is not None:
            self._accept(key, wire.loads(kept))
        else:
            self._pool.submit(key, head + data)

    def _accept(self, key: _Key, answer: f.Answer | Sketch) -> None:
        if isinstance(answer, f.Unreadable) and answer.problem == f.NEEDS_THE_FILE:
            self._start(key)
        else:
            self._answers[key] = answer

    def _take(self) -> None:
        taken, data = self._pool.take()
        key = cast(_Key, taken)
        if data is not None:
            self._cache.put(self._asked[key], data)
        self._accept(key, _DIED if data is None else wire.loads(data))
        if self._progress:
            self._progress(min(len(self._answers), len(self._asked)), len(self._asked))

    def _get(self, key: _Key) -> f.Answer | Sketch:
        while key not in self._answers and not self._ask(key):
            self._take()
        return self._answers[key]

    @property
    def cut_short(self) -> dict[str, str]:
        """The files whose reading a limit of resources ended, and how. Another machine might read them."""
        return {key[0]: _DIED.problem for key, answer in self._answers.items() if answer is _DIED}
