"""Finds and imports modules as a program that is run from the top of the project would, for the names in a config."""

from collections import Counter
from posixpath import dirname

from indexer.constructors.catalogue import Importing
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import External
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.queries import CodeQueries
from indexer.lookups.symbols import ModulePrefix
from indexer.plumbing.errors import VERY_CLOSE
from indexer.plumbing.findings import suggest
from indexer.plumbing.spelling import intended
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo


class ProjectModules:
    """The modules of the tree and of its installed dependencies."""

    def __init__(self, zoo: Zoo) -> None:
        self.zoo = zoo
        self.queries = CodeQueries(zoo.machine)
        self._machine = zoo.machine
        self._library = zoo.machine.library
        self._foreign_by_directory: dict[str, frozenset[str]] = {}

    def _module_code(self, path: str) -> CodeBlock:
        return self.queries.blocks(path)[0]

    def load_package(self, name: str, *modules: str) -> bool:
        """Start an installed package, and those of the modules that it has. Tell whether the package is here."""
        if self._machine.finder.library_package(name) or name in self._library.packages.values():
            return True
        if not self._machine.is_installed(External(name)):
            return False
        self.zoo.start_dependency(name, *modules)
        return True

    def foreign_packages(self, path: str) -> frozenset[str]:
        """Return the packages with registries that a file cannot import, or that the tree has twice."""
        directory = dirname(path)
        if directory not in self._foreign_by_directory:
            with_registries = {registry.partition(".")[0] for registry in self._machine.ledger.registries}
            copies = Counter(package for package in self._library.packages.values() if package in with_registries)
            self._foreign_by_directory[directory] = frozenset(
                package
                for package, count in copies.items()
                if count > 1 or not self._machine.finder.top(package, path, [self.zoo.base])
            )
        return self._foreign_by_directory[directory]

    def find_module(self, dotted: str, importer: str) -> ModulePrefix | None:
        """`importer` is a file. Or it is a script's folder, with a final slash, which comes first on the path."""
        folder = importer.removesuffix("/")
        if folder not in (importer, self.zoo.base):
            return self.queries.symbols.find_module(dotted, "/", [folder, self.zoo.base])
        return self.queries.symbols.find_module(dotted, importer, [self.zoo.base])

    def has_module(self, name: str) -> bool | None:
        """Tell whether a module is here. None if not even its package is."""
        any_file_at_top = self.zoo.base + "/"
        prefix = self.find_module(name, importer=any_file_at_top)
        return None if prefix is None else not prefix.rest

    def lacks(self, package: str) -> bool:
        """Tell whether something imports a package that is not here."""
        if self.has_module(package):
            return False
        if any(package in survey.imports for survey in self.zoo.reading.installed.all_surveys):
            return True
        failed = (event for event in self._machine.trace.imports if event.module is None)
        return any(event.name.partition(".")[0] == package for event in failed)

    def module_name(self, entry: Entry) -> str:
        """Return the name by which to import the module that makes a registration."""
        path = entry.owner.path or ""
        base = self.zoo.base + "/"
        if self.has_module(entry.owner.name) or not path.startswith(base):
            return entry.owner.name
        parts = path.removeprefix(base).removesuffix(".py").removesuffix("/__init__").split("/")
        return ".".join(parts) if all(map(str.isidentifier, parts)) else entry.owner.name

    def import_from(self, path: str, name: str) -> Importing:
        """Return what `import name` comes to, in a program that is given the config at `path`."""
        if "/" in name or "\\" in name or name.startswith(".") or not name:
            dotted = name.removesuffix(".py").replace("\\", "/").strip("./").replace("/", ".")
            return Importing.failure("that is no dotted name of a module", f"write {dotted!r}" if dotted else "")
        parts = name.split(".")
        if parts[0] in fixed_names("standard_library"):
            return Importing()
        prefix = self.find_module(name, path)
        if prefix is None:
            return self._absent_package(path, name)
        if prefix.rest:
            return self._absent_submodule(name, prefix)
        if prefix.module.is_dependency:
            self.load_package(parts[0], name)
            return Importing()
        lineage = [self.find_module(".".join(parts[:length]), path) for length in range(1, len(parts) + 1)]
        return Importing(tuple(found.module.path for found in lineage if found and found.module.path))

    def _absent_package(self, path: str, name: str) -> Importing:
        """A package that is nowhere may be installed where the program runs, unless it is a slip for one of ours."""
        package, dot, rest = name.partition(".")
        ours = {entry.removesuffix(".py") for entry in self._library.entries.get(self.zoo.base, ())}
        if self._library.environment:
            for other in intended(package, ours):
                meant = other + dot + rest
                prefix = self.find_module(meant, path)
                if prefix and prefix.module.path and not prefix.rest:
                    return Importing.failure(
                        f"there is no module {package!r}", f"did you mean {meant!r}?", is_absent=True
                    )
        return Importing(is_absent=True)

    def _absent_submodule(self, name: str, prefix: ModulePrefix) -> Importing:
        package = prefix.module
        missing, *below = prefix.rest
        problem = f"{package.name} has no module {missing!r}"
        names_a_member = not package.directories and name == f"{package.name}.{missing}"
        if missing == "py" or names_a_member:
            return Importing.failure(problem, f"write {package.name!r}")

        entries = [entry for directory in package.directories for entry in self._library.entries.get(directory, ())]
        submodules = [] if below else [entry.removesuffix(".py") for entry in entries]
        # A namespace package may have more parts elsewhere, and a package may extend its own path.
        may_have_more = not package.path or "__path__" in self._module_code(package.path).names_used
        if may_have_more and not intended(missing, submodules):
            return Importing(is_absent=True)
        choices = [name.removesuffix(missing) + submodule for submodule in submodules]
        return Importing.failure(problem, suggest(name, choices, VERY_CLOSE).question)
