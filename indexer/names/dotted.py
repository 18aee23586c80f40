"""Says what a dotted path in a config names, such as `src.models.tide.Net`.

A path starts at the folder of the script that loads the config, or at the top of the config's own project.
"""

from dataclasses import replace

from indexer.constructors.catalogue import Importing
from indexer.constructors.code import Class, Code, Function
from indexer.constructors.uses import NO_REGISTRY, Answer, Certainty, Use
from indexer.interpreter.known import has_gap, resolve_pending
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import External, Module, Partial
from indexer.names.registrations import ZooRegistrations
from indexer.plumbing.doubts import Reason
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import Suggestion, suggest
from indexer.plumbing.paths import relative
from indexer.plumbing.spelling import is_misspelling
from indexer.source import facts

_NAMESPACE_ACCESS = ("sys.modules", "builtins.globals", "builtins.exec")
"""The ways by which a module can give itself names that no statement binds."""
_WIDER_NAMESPACE_ACCESS = (*_NAMESPACE_ACCESS, "builtins.locals", "builtins.vars", "builtins.setattr")
"""The same for an installed module, which is not run to see what its stores come to."""
_KINDEST_FIRST = ("found", "open", "unloaded", "unknown")
"""A path is at fault only if it fails wherever it may start."""


class DottedPaths:
    def __init__(self, code: Code, registrations: ZooRegistrations) -> None:
        self._code = code
        self._registrations = registrations
        self._queries = registrations.queries
        self._machine = registrations.zoo.machine
        self._library = self._machine.library

    def find(self, use: Use) -> Answer:
        dotted = str(use.name)
        config = use.place.file if use.place else "/"
        package = dotted.partition(".")[0]
        if answers := self._answers_in_tree(dotted, config, use.program.scripts):
            return min(answers, key=lambda answer: _KINDEST_FIRST.index(answer.verdict))
        if self._machine.finder.installed(package):
            return self._installed(dotted, config)
        if package in fixed_names("standard_library") or self._library.locate(package):
            return _not_followed(dotted)
        return self._absent(dotted)

    # In the tree

    def _answers_in_tree(self, dotted: str, config: str, scripts: tuple[str, ...]) -> list[Answer]:
        """Return an answer from each place of the tree at which the path may start."""
        finder, home = self._machine.finder, self._library.tree.home
        package = dotted.partition(".")[0]
        from_top = [self._in_tree(dotted, config)] if finder.top(package, config, [home]) else []
        if from_top and not scripts:
            return from_top
        folders = [folder for folder in finder.script_folders(package, scripts) if folder != home]
        beside_scripts = [self._in_tree(dotted, f"{folder}/") for folder in folders]
        if scripts:
            return [*beside_scripts, *from_top]
        # Any script may load the config, so one that lacks the name shows nothing.
        found = [answer for answer in beside_scripts if answer.verdict == "found"]
        return [_not_followed(dotted)] if len(found) > 1 else found

    def _in_tree(self, dotted: str, config: str) -> Answer:
        parts = dotted.split(".")
        refusal = self._registrations.import_from(config, ".".join(parts[:-1]))
        path, length = self._longest_module(parts, config)
        if path is None and refusal.fails:
            return _cannot_import(dotted, refusal.problem, refusal.advice)
        if path is None:
            return self._not_in_tree(dotted, config)

        name = parts[length]
        is_last_part = length == len(parts) - 1
        with self._machine.aside():
            module = self._machine.import_file(path)
        bound = self._bound_in(path) | set(module.scope.names.named())
        if name in bound:
            value = self._code.reveal(self._code.attribute(module, name))
            # A method is left unfollowed, as it is not called the way that it is written.
            return _found(_partial_in(module, name) or value, dotted) if is_last_part else _not_followed(dotted)

        is_module = not self._registrations.import_from(config, dotted).fails
        if is_module or module.stars or module.scope.names.gap or self._may_have_more_names(path, _NAMESPACE_ACCESS):
            return _not_followed(dotted)
        if not is_last_part:
            return _cannot_import(dotted, refusal.problem, refusal.advice)
        return _no_such_name(dotted, ".".join(parts[:length]), suggest(name, bound - {"*"}, CLOSE))

    def _not_in_tree(self, dotted: str, config: str) -> Answer:
        """A folder with no `__init__.py` may go on elsewhere, but hardly an inner one that has modules here."""
        prefix = self._registrations.find_module(dotted, config)
        if prefix is None or len(prefix.rest) < 2 or "." not in prefix.module.name or prefix.module.path:
            return self._absent(dotted)
        entries = [entry for folder in prefix.module.directories for entry in self._library.entries.get(folder, ())]
        if not any(entry.endswith(".py") for entry in entries):
            return self._absent(dotted)
        suggestion = suggest(prefix.rest[0], [entry.removesuffix(".py") for entry in entries], CLOSE)
        return replace(_no_such_name(dotted, prefix.module.name, suggestion), certainty=Certainty.LIKELY)

    def _longest_module(self, parts: list[str], config: str) -> tuple[str | None, int]:
        """Return the file of the longest start of a path that can be imported, and the number of its parts.

        There is no file if that start is a folder with no `__init__.py`, or may be somewhere else.
        """
        for length in range(len(parts) - 1, 0, -1):
            importing = self._registrations.import_from(config, ".".join(parts[:length]))
            if not importing.fails:
                return _own_file(importing, parts[length - 1]), length
        return None, 0

    def _bound_in(self, path: str) -> set[str]:
        return {name for statement in self._library.statements(path) for name in facts.bound_names(statement)}

    def _may_have_more_names(self, path: str, accesses: tuple[str, ...]) -> bool:
        """Tell whether a module may have names that its own statements do not bind."""
        if not isinstance(self._library.facts(path), facts.FileFacts) or "__getattr__" in self._bound_in(path):
            return True
        return bool(self._queries.references(*accesses, among=[path]))

    # Outside it

    def _installed(self, dotted: str, config: str) -> Answer:
        answer = _found(self._code.reveal(External(dotted)), dotted)
        prefix = self._registrations.find_module(dotted, config) if answer.verdict == "open" else None
        if prefix is None or prefix.module.path is None or not prefix.rest:
            return answer
        path, name = prefix.module.path, prefix.rest[0]
        bound = self._bound_in(path)
        if name in bound or "*" in bound or self._may_have_more_names(path, _WIDER_NAMESPACE_ACCESS):
            return answer
        if self._may_be_put_in(path, name) or "__path__" in self._queries.blocks(path)[0].names_used:
            return answer
        return _no_such_name(dotted, prefix.module.name, suggest(name, bound, 0.8))

    def _may_be_put_in(self, path: str, name: str) -> bool:
        """Tell whether a module shows that other code gives it a name: it uses or exports it, or declares it global."""
        for block in self._queries.blocks_holding(name, among=[path]):
            for node in block.nodes:
                if node == facts.Name(name) or (isinstance(node, facts.Declare) and name in node.names):
                    return True
        return self._queries.has_string(name, among=[path])

    def _absent(self, dotted: str) -> Answer:
        """A module that is not here may be installed elsewhere, unless its path is a slip for one of the tree's."""
        package = dotted.partition(".")[0]
        meant = self._path_meant(dotted)
        if meant and not self._is_known_package(package):
            answer = _cannot_import(dotted, "there is no such module here", f"did you mean {meant!r}?")
            return replace(answer, certainty=Certainty.LIKELY, suggestion=Suggestion(dotted, (meant,)))
        if self._machine.finder.library_package(package):
            return Answer.open(Reason.NOT_HERE, dotted.rpartition(".")[0], NO_REGISTRY, dotted)
        return Answer.open(Reason.NOT_INSTALLED, package, NO_REGISTRY, dotted)

    def _path_meant(self, dotted: str) -> str | None:
        """Return the path of the same definition, in a file of the same name, if this one is a slip for it."""
        if dotted.count(".") < 2:
            return None
        *_, file_name, name = dotted.split(".")
        for path in self._library.names:
            if path.endswith(f"/{file_name}.py") and self._queries.defines(name, among=[path]):
                module_name = relative(path, self._library.tree.home).removesuffix(".py").replace("/", ".")
                meant = f"{module_name}.{name}"
                if is_misspelling(dotted, [meant]) and not meant.endswith(f".{dotted}"):
                    return meant
        return None

    def _is_known_package(self, package: str) -> bool:
        """Tell whether the tree's code imports a package from outside, which shows that it is spelled right."""
        is_ours = package in self._library.entries.get(self._library.tree.home, ())
        return not is_ours and bool(self._queries.importers(package))


def _partial_in(module: Module, name: str) -> Partial | None:
    """Return the value of `name = functools.partial(...)`, if that is what it is."""
    value = resolve_pending(module.scope.names.get(name))
    return value if isinstance(value, Partial) and not value.is_method and not has_gap(value.args) else None


def _own_file(importing: Importing, last_part: str) -> str | None:
    """Return the file of the imported module itself, rather than of a package above it."""
    if importing.is_absent or not importing.files:
        return None
    path = importing.files[-1]
    return path if path.removesuffix(".py").removesuffix("/__init__").endswith(f"/{last_part}") else None


def _found(target: object, dotted: str) -> Answer:
    if isinstance(target, Class | Function | Partial):
        return Answer("found", target, NO_REGISTRY, dotted)
    return _not_followed(dotted)


def _not_followed(dotted: str) -> Answer:
    return Answer.open(Reason.NOT_FOLLOWED, "what it names", NO_REGISTRY, dotted)


def _no_such_name(dotted: str, module_name: str, suggestion: Suggestion) -> Answer:
    answer = _cannot_import(dotted, f"{module_name} has no {suggestion.written!r}", suggestion.question)
    return replace(answer, suggestion=suggestion)


def _cannot_import(dotted: str, cause: str, advice: str) -> Answer:
    problem = f"cannot import {dotted}: {cause}"
    advice = advice or "define it there, or name another"
    return Answer("unknown", None, NO_REGISTRY, dotted, problem, advice, cause=cause)
