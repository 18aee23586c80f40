"""The environment as a library's own machine sees it: with no tree, and with a note of all that is read."""

from functools import cache
from itertools import islice

from indexer.source.facts import FileFacts, Unreadable
from indexer.source.sketch import Sketch
from indexer.workspace.distributions import HUGE, python_files
from indexer.workspace.environment import Located
from indexer.workspace.library import Library
from indexer.workspace.tree import snapshot


class InstalledCode(Library):
    """Reads through a project's library, so that each file is parsed once and the project's result depends on it."""

    def __init__(self, project: Library) -> None:
        super().__init__(snapshot((), "/"), project.cache, project.pool, project.environment)
        self.parser = project.parser
        self._project = project
        self.size_of = cache(self._count_files)

    def locate(self, module: str) -> Located | None:
        self.located[module] = self._project.locate(module)
        return self.located[module]

    def content(self, path: str) -> bytes:
        self.installed[path] = self._project.content(path)
        return self.installed[path]

    def facts(self, path: str) -> FileFacts | Unreadable:
        self.content(path)
        return super().facts(path)

    def sketch(self, path: str) -> Sketch:
        self.content(path)
        return super().sketch(path)

    def portable(self, path: str) -> str:
        """Return a path as `package/module.py`, whichever environment it is in. One of no package stays as it is."""
        for name, found in self.located.items():
            if found is None or "." in name:
                continue
            if found.directories and path.startswith(f"{found.directories[0]}/"):
                return name + path.removeprefix(found.directories[0])
            if path == found.path:
                return name
        return path

    def _count_files(self, package: str) -> int:
        """Return how many Python files a package has. Counting stops soon after `HUGE`."""
        return len(list(islice(python_files(self.locate(package)), HUGE + 1)))


def local_path(library: Library, portable: str) -> str:
    """Return where this environment has what `InstalledCode.portable` spelled. It is empty if it lacks the package."""
    package, slash, rest = portable.partition("/")
    if not package:
        return portable
    found = library.locate(package)
    if found and slash and found.directories:
        return f"{found.directories[0]}/{rest}"
    return (found and found.path) or ""
