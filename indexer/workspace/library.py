"""All the code that one run can read, in the tree and installed: its modules by name, and their facts on demand."""

import functools
from collections.abc import Callable, Iterable
from posixpath import basename
from typing import cast

from indexer.plumbing.progress import Progress as Progress
from indexer.plumbing.progress import no_progress
from indexer.source import facts, stores
from indexer.source.facts import Block, FileFacts, FunctionDef, Import, Statement, Unreadable
from indexer.source.notebooks import read_notebook
from indexer.source.pool import Pool
from indexer.source.sketch import SKETCH, Sketch
from indexer.workspace.cache import Cache
from indexer.workspace.callees import Callees
from indexer.workspace.contents import NOTEBOOK
from indexer.workspace.environment import PATH_EXTENDERS, Environment
from indexer.workspace.naming import name_modules
from indexer.workspace.notes import RunNotes
from indexer.workspace.parsing import Parser
from indexer.workspace.readable_files import ReadableFiles
from indexer.workspace.tree import Tree

_LARGE_BYTES = 64 * 2**10


class Library(ReadableFiles):
    """The way by which every later stage reaches a file.

    Parsing is done by workers. A method that returns facts waits for them; one named `expect...` only sets the
    workers going, for what will be wanted soon.
    """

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
        super().__init__(tree, environment)
        self.thorough = thorough
        """Cut no function body and leave no file out. Tests use it to check those shortcuts."""
        self.cache = cache
        self.notes = RunNotes()
        self.progress = progress or no_progress
        self.parser = Parser(tree, self.content, cache, pool, self.progress)
        self.pool = pool

        module_names = name_modules(tree)
        self.names = module_names.files
        """The module name of each Python file of the tree."""
        self.files = _files_by_name(self.names)
        """The file of each module name."""
        self.packages = module_names.packages
        """The name of each topmost package, by its directory."""
        self.whole_packages = [name for top, name in self.packages.items() if top not in tree.packages_above]
        """The packages of which no part lies outside the roots."""
        self.namespaces = _parent_names(self.files)
        """Each dotted name that has a module below it."""
        self.namespace_folders = module_names.namespace_folders

        self._view = facts.WHOLE if thorough else facts.OUTLINE
        self._sketches: dict[str, Sketch] = {}
        self._bodies: dict[tuple[str, int], Block | None] = {}
        self._callees = Callees(self.files, self.sketch, self.absolute_module)
        self._preloaded_files: set[str] = set()
        self._preloaded_names: set[str] = set()

    def inherit(self, earlier: "Library") -> None:
        """Take over what was parsed for an earlier run, of each file that still has the same bytes."""

        def is_unchanged(path: str) -> bool:
            if path not in earlier.tree.contents:
                return earlier.installed.get(path) == self.content(path)
            if path not in self.tree.contents or path in earlier.tree.problems:
                return False
            return earlier.tree.contents[path] == self.content(path)

        unchanged = functools.cache(is_unchanged)
        self.parser.inherit(earlier.parser, unchanged)
        contents = self.tree.contents
        if list(contents) == list(earlier.tree.contents):
            contents.take_over(
                earlier.tree.contents.search_results(), [path for path in contents if not unchanged(path)]
            )

    def replace_text(self, path: str, data: bytes) -> Callable[[], None]:
        """Give a file of the tree another text, as an editor does. Returns the function that undoes that."""
        contents = self.tree.contents
        earlier_data = contents.unnoted(path)
        earlier_answers = self.parser.exchange(path, {})
        contents.replace(path, data)
        self._sketches, self._bodies = {}, {}
        self._callees.forget(path)

        def undo() -> None:
            self.parser.exchange(path, earlier_answers)
            contents.replace(path, earlier_data)
            self._sketches, self._bodies = {}, {}
            self._callees.forget(path)

        return undo

    # What the files say

    def sketch(self, path: str) -> Sketch:
        """Return a file's sketch. That of a file which cannot be read is empty."""
        answer = self.parser.get((path, SKETCH, False))
        return answer if isinstance(answer, Sketch) else Sketch()

    def sketch_all(self) -> dict[str, Sketch]:
        """Return the sketch of each Python file of the tree, made on every worker."""
        if not self._sketches:
            self.expect_sketches()
            self._sketches = {path: self.sketch(path) for path in self.names}
        return self._sketches

    def facts(self, path: str) -> FileFacts | Unreadable:
        """Return a file's facts. Most function bodies are left out, and `body` gives them."""
        return cast(FileFacts | Unreadable, self.parser.get((path, self._view, False)))

    def statements(self, path: str) -> list[Statement]:
        """Return the statements of a module's own scope. A file that cannot be read has none."""
        file_facts = self.facts(path)
        if isinstance(file_facts, Unreadable):
            return []
        return list(facts.statements(file_facts.body))

    def body(self, path: str, function: FunctionDef, *, is_noted: bool = True) -> Block | None:
        """Return a function's statements, from a second parse if they were cut. None if that fails.

        Unless it `is_noted`, the caller must itself tell `notes` what came of reading it.
        """
        if function.body is not None:
            return function.body
        if is_noted:
            self.notes.functions.add((path, function.number))
        if (path, function.number) not in self._bodies:
            self._bodies[path, function.number] = self._parse_body(path, function)
        return self._bodies[path, function.number]

    def _parse_body(self, path: str, function: FunctionDef) -> Block | None:
        self.expect_body(path, function)
        if self.parser.is_with_worker((path, function.number, False)):
            for callee in self._callees.among(path, function.words):  # or each would be waited for in turn
                self.parser.ask_soon((*callee, False))
        match self.parser.get((path, function.number, False)):
            case FileFacts(_, [FunctionDef() as alone]):
                return alone.body
            case FileFacts(_, [facts.If([facts.Arm(_, [FunctionDef() as method])])]):  # see `Sketch.function_text`
                return method.body
        return None

    def stores(self, path: str, number: int) -> bool:
        """Return whether a function may put a component into a mapping that outlives it."""
        self.notes.functions.add((path, number))
        return stores.function_stores(self.parser.function_text(path, number))

    def functions_holding(self, path: str, text: str) -> list[int]:
        """Return the numbers of the functions of a file that have some text, without parsing any."""
        contents = self.tree.contents
        lines = (contents.unnoted(path) if path in contents else self.content(path)).splitlines()
        encoded = text.encode(errors="replace")
        numbers = []
        for number, (first_line, last_line, *_) in enumerate(self.sketch(path).functions, start=1):
            if encoded in b"\n".join(lines[first_line - 1 : last_line]):
                numbers.append(number)
        self.notes.holders[path][text] = numbers
        return numbers

    def span(self, path: str, site: int) -> tuple[int, int, int]:
        """Return the first line, the column and the last line of a site. One that has none is at the file's start."""
        view, index = facts.split_site(site)
        answer = self.parser.get((path, view, True))
        if site < 0 or not isinstance(answer, facts.Positions) or index >= len(answer.spans):
            return 1, 1, 1
        first_line, column, last_line = answer.spans[index]
        if path.endswith(NOTEBOOK):
            notebook = read_notebook(self.tree.contents.as_saved(path))
            return *notebook.in_file(first_line, column), notebook.in_file(last_line, 1)[0]
        self.notes.last_lines[path] = max(last_line, self.notes.last_lines.get(path, 0))
        return first_line, column, last_line

    def absolute_module(self, path: str, statement: Import) -> str:
        """Return the module that a statement in a file of the tree imports from, with its leading dots resolved."""
        if not statement.level:
            return statement.module
        parts = [self.package_name(path, statement.level), statement.module]
        return ".".join(filter(None, parts))

    def package_name(self, path: str, level: int) -> str:
        """Return the name that `level` dots stand for in a file. It is empty if they lead above the topmost package."""
        parts = self.names.get(path, "").split(".")
        if basename(path) == "__init__.py":
            parts.append("__init__")
        return ".".join(parts[:-level])

    def extends_path(self, path: str) -> bool:
        """Return whether a file of the tree joins its package with others of that name, by `pkgutil.extend_path`."""
        if path not in self.names or basename(path) != "__init__.py":
            return False
        sketch = self.sketch(path)
        names = [word.rpartition(".")[2] for word in sketch.mentioned.split()]
        names += [statement.name or "" for statement in sketch.imports]
        return any(name in PATH_EXTENDERS for name in names)

    @property
    def cut_short(self) -> dict[str, str]:
        """The files whose reading a limit of resources ended, and how."""
        return self.parser.cut_short()

    # Setting the workers going

    def expect_sketches(self) -> None:
        # The few very large files come first, or one worker would be at such a file when the others have finished.
        large = [path for path in self.names if len(self.tree.contents.as_saved(path, is_noted=False)) > _LARGE_BYTES]
        for path in [*large, *self.names]:
            self.parser.ask((path, SKETCH, False))

    def expect(self, paths: Iterable[str]) -> None:
        """Start on the facts of files, without what those import."""
        for path in paths:
            self.parser.ask((path, self._view, False))

    def expect_body(self, path: str, function: FunctionDef) -> None:
        if function.body is None:
            self.sketch(path)  # which tells where the function lies, so that the rest of the file is not parsed again
            self.parser.ask((path, function.number, False))

    def expect_positions(self, sites: Iterable[tuple[str, int]]) -> None:
        """Put every worker on the lines of some sites, which the caller is about to wait for."""
        for path, site in sites:
            view, _ = facts.split_site(site)
            self.parser.ask_soon((path, view, True))

    def preload(self, paths: Iterable[str]) -> None:
        """Start on the facts of files and of whatever they import, in the order in which Python would need them."""
        pending = list(paths)[::-1]
        while pending:
            path = pending.pop()
            if path not in self._preloaded_files:
                self._preloaded_files.add(path)
                pending += reversed(self._newly_imported_files(path))
                self.parser.ask((path, self._view, False))
                if self.parser.is_with_worker((path, facts.OUTLINE, False)):
                    for callee in self._callees.among(path, self.sketch(path).called):
                        self.parser.ask((*callee, False))

    def _newly_imported_files(self, path: str) -> list[str]:
        """Return the files that importing a file may run, by their names alone, less those returned before."""
        modules = [self.names[path]]
        for statement in self.sketch(path).imports:
            modules.append(f"{self.absolute_module(path, statement)}.{statement.name}")
        files: list[str] = []
        for name in modules:
            innermost_first = []
            while name and name not in self._preloaded_names:
                self._preloaded_names.add(name)
                if name in self.files:
                    innermost_first.append(self.files[name])
                name = name.rpartition(".")[0]
            files += reversed(innermost_first)
        return files


def _files_by_name(names: dict[str, str]) -> dict[str, str]:
    """Return the file of each module name. Of several, it is the one that Python would find, or else the first."""

    def precedence(path: str) -> tuple[bool, int]:
        # A package hides a module, and `a.b.py` cannot be imported as `a.b`.
        return basename(path) != "__init__.py", basename(path).count(".")

    files: dict[str, str] = {}
    for path in sorted(names, key=precedence):
        files.setdefault(names[path], path)
    return files


def _parent_names(modules: Iterable[str]) -> set[str]:
    """Return `a` and `a.b` for `a.b.c`."""
    parents = set()
    for name in modules:
        while "." in name:
            name = name.rpartition(".")[0]
            parents.add(name)
    return parents
