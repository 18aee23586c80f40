"""Installed packages. Their names stay opaque until something needs what is behind one, and only that is read."""

from collections import defaultdict
from collections.abc import Callable

from indexer.interpreter.imports import Importer, absolute_name
from indexer.interpreter.known import is_outside, is_unclear, outside_name, primary, sequence_items
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.trace import Moment
from indexer.interpreter.values import (
    MISSING,
    Class,
    External,
    Function,
    Instance,
    Keywords,
    Module,
    OutsideAttribute,
    Unknown,
    Value,
)
from indexer.source import facts as f
from indexer.workspace.finder import ModuleSpec
from indexer.workspace.library import Library

_Seen = set[tuple[str, ...]]
"""The modules and names that one search has tried."""


def _holds_definition(values: list[Value]) -> bool:
    inner = [item for value in values for item in sequence_items(value) or [value]]
    return any(isinstance(primary(item), Class | Function) for item in inner)


class Dependencies(Importer):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.modelled: frozenset[str] = frozenset()
        """The outside packages that others know by name. They are never read, and change no argument."""
        self.followed: set[str] = set()
        """The installed packages whose imports are followed."""
        self.is_for_effect = False
        """The result of the call that is being made is thrown away."""
        self._revealed: dict[str, Value] = {}
        self._bindings: dict[str, dict[str, list[f.Statement]]] = {}
        self._postponed: dict[Module, list[tuple[Moment, Callable[[], object]]]] = defaultdict(list)

    def is_modelled(self, value: Value) -> bool:
        package = outside_name(value).partition(".")[0]
        return package in self.modelled or package in fixed_names("standard_library")

    def is_installed(self, value: Value) -> bool:
        package = outside_name(value).partition(".")[0]
        return bool(package) and not self.is_modelled(value) and self.library.locate(package) is not None

    def followed_dependency(self, name: str) -> ModuleSpec | None:
        return self.finder.installed(name) if name.partition(".")[0] in self.followed else None

    def follow(self, package: str) -> None:
        """From now on, importing the package runs it. What was passed over in its modules so far is made up for."""
        if package in self.followed or not self.is_installed(External(package)):
            return
        self.followed.add(package)
        for event in list(self.trace.imports):
            if event.module is None and not event.is_vague and event.name.partition(".")[0] == package:
                with self.at_moment(event.at):
                    self.import_module(event.name)
        for module in [module for module in self._postponed if module.name.partition(".")[0] == package]:
            for moment, action in self._postponed.pop(module):
                with self.at_moment(moment):
                    action()

    def call_dependency(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        is_for_effect, self.is_for_effect = self.is_for_effect, False
        if not self.is_installed(callee):
            return MISSING
        given = [*args, *keywords.values()]
        caller = self.scope.module
        package = caller.name.partition(".")[0]
        is_inside = caller.is_dependency and outside_name(callee).partition(".")[0] == package
        if not (is_inside and self.frame):
            is_method = self.scope.kind == "class" and any(isinstance(value, Function) for value in given)
            has_name = is_for_effect and any(isinstance(value, str) for value in given)
            if is_method or not (has_name or _holds_definition(given)):
                return MISSING
            if caller.is_dependency and self.frame is None and package not in self.followed:
                self._postponed[caller].append((self.now(), lambda: self.call(callee, args, keywords)))
                return MISSING
        if is_outside(real := self.reveal(callee)):
            return MISSING
        result = self.call(real, args, keywords)
        return MISSING if isinstance(result, Unknown) else result

    def reveal(self, value: Value) -> Value:
        """What an outside value is, where an installed package's source tells; or else the value as it was."""
        if not is_outside(value) or not self.is_installed(value):
            return value
        found: Value = value
        if isinstance(value, External):
            if value.name not in self._revealed:
                self._revealed[value.name] = value  # until it is known, as imports may go in a circle
                package, *parts = value.name.split(".")
                self._revealed[value.name] = self._member(package, parts, set())
            found = self._revealed[value.name]
        elif isinstance(value, OutsideAttribute) and not is_outside(owner := self.reveal(value.owner)):
            found = self.reveal(primary(self.find_attribute(owner, value.name)))
        elif isinstance(value, Instance):
            found = self._made(value)
        return value if is_unclear(found) else found

    def _made(self, result: Instance) -> Value:
        if result.content is MISSING:
            result.content = Unknown()
            if not is_outside(maker := self.reveal(result.of)):
                with self.perhaps_failing():
                    result.content = self.reveal(primary(self.call(maker, result.args, result.keywords)))
                if isinstance(result.content, Instance) and not result.content.variable:
                    result.content.variable = result.variable
        return result.content

    def _member(self, module: str, parts: list[str], seen: _Seen) -> Value:
        """Follows names through submodules and re-exports, and runs only the module that defines them."""
        if (module, *parts) in seen or (place := self.finder.installed(module)) is None:
            return MISSING
        seen.add((module, *parts))
        if not parts:
            return self._run_alone(place)
        child = f"{module}.{parts[0]}"
        if parts[1:] and (found := self._member(child, parts[1:], seen)) is not MISSING:
            return found
        if place.path and (found := self._bound(place, parts, seen)) is not MISSING:
            return found
        return MISSING if parts[1:] else self._member(child, [], seen)

    def _statements_binding(self, path: str, name: str) -> list[f.Statement]:
        if path not in self._bindings:
            self._bindings[path] = defaultdict(list)
            for statement in self.library.statements(path):
                for bound in f.bound_names(statement):
                    self._bindings[path][bound].append(statement)
        return self._bindings[path].get(name, [])

    def _bound(self, place: ModuleSpec, parts: list[str], seen: _Seen) -> Value:
        """What a module's own statements bind the first name to, and what the others lead to from there."""
        name, *rest = parts
        bindings = self._statements_binding(place.path or "", name) or self._statements_binding(place.path or "", "*")
        imports = [statement for statement in bindings if isinstance(statement, f.Import)]
        if len(imports) < len(bindings):
            value: Value = self._run_alone(place)
            for part in parts:
                value = self.reveal(primary(self.find_attribute(value, part)))
            return MISSING if is_unclear(value) else value
        for statement in imports:
            source = absolute_name(place.name, bool(place.directories), statement)
            if statement.name is None:
                found = self._member(source if statement.alias else name, rest, seen)
            else:
                found = self._member(source, [name if statement.name == "*" else statement.name, *rest], seen)
            if found is not MISSING:
                return found
        return MISSING

    def _run_alone(self, place: ModuleSpec) -> Module:
        if (module := self.module_at(place)).state == "found":
            self.run_module(module)
        return module
