"""Installed packages. Their names stay opaque until something needs what is behind one, and only that is read.

    import big
    class Model(big.Base): ...

Here `import big` runs nothing. The base does need its class, so `reveal` follows `big.Base` through the package's
re-exports, and runs only the module that defines it.
"""

import re
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext

from indexer.interpreter.imports import Importer
from indexer.interpreter.known import is_outside, is_unclear, outside_name, primary, sequence_items, text_of
from indexer.interpreter.modules import absolute_name
from indexer.interpreter.places import in_snapshot
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.trace import ImportEvent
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
from indexer.source import facts
from indexer.workspace.finder import ModuleSpec
from indexer.workspace.library import Library

_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")
_Tried = set[tuple[str, ...]]
"""Each module, with the names in it, that one search has tried."""


def _package_of(dotted: str) -> str:
    return dotted.partition(".")[0]


def _holds_definition(values: list[Value]) -> bool:
    """Return whether a class or a function is among the values, or in a list or a tuple among them."""
    for value in values:
        items = sequence_items(value) or [value]
        if any(isinstance(primary(item), (Class, Function)) for item in items):
            return True
    return False


class Dependencies(Importer):
    """The layer that decides how far to read into installed packages."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.modelled: frozenset[str] = frozenset()
        """The outside packages that others know by name. They are never read, and change no argument."""
        self.followed: set[str] = set()
        """The installed packages whose imports are followed."""
        self.is_for_effect = False
        """The result of the call that is being made is thrown away."""
        self._revealed: dict[str, Value] = {}
        self._looked_into: set[str] = set()
        self._binders_by_path: dict[str, dict[str, list[facts.Statement]]] = {}

    def is_modelled(self, value: Value) -> bool:
        """Return whether an outside value comes from the standard library, or from a package that is never read."""
        package = _package_of(outside_name(value))
        return package in self.modelled or package in fixed_names("standard_library")

    def is_installed(self, value: Value) -> bool:
        """Return whether an outside value comes from an installed package that we could read."""
        package = _package_of(outside_name(value))
        return bool(package) and not self.is_modelled(value) and self.library.locate(package) is not None

    def followed_dependency(self, name: str) -> ModuleSpec | None:
        return self.finder.installed(name) if _package_of(name) in self.followed else None

    def call_dependency(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        is_for_effect = self.is_for_effect
        self.is_for_effect = False
        if not self.is_installed(callee):
            return MISSING
        caller = self.scope.module
        callers_package = _package_of(caller.name)
        is_within_package = caller.is_dependency and _package_of(outside_name(callee)) == callers_package
        # A function that we are already following needs the rest of its own package.
        if not (is_within_package and self.frame):
            if not self._may_keep_arguments([*args, *keywords.values()], is_for_effect):
                return MISSING
            if caller.is_dependency and self.frame is None and callers_package not in self.followed:
                return MISSING  # this module runs only for one of its definitions
        revealed = self.reveal(callee)
        if is_outside(revealed):
            return MISSING
        result = self.call(revealed, args, keywords)
        return MISSING if isinstance(result, Unknown) else result

    def note_packages_handed_over(self, arguments: list[Value]) -> None:
        """Note that a call that is made for its effect, and is not followed, may import a package that it is given.

        from toolkit import import_all
        import_all(Path(__file__).parent)
        """
        for argument in arguments:
            for value in sequence_items(argument) or [argument]:  # such as `__path__`
                if package := self._package_meant_by(value):
                    self.trace.imports.append(ImportEvent(self.now(), f"{package}.", None, is_vague=True))

    def _package_meant_by(self, value: Value) -> str:
        """Return the name of the tree's package that a module, a path or its own name stands for, if any."""
        if isinstance(value, Module):
            path = value.path or ""
        elif place := in_snapshot(self.library, value):
            path = place.removesuffix("/__init__.py") + "/__init__.py"
        elif self.frame is None and text_of(value) == self.owner.name:
            path = self.owner.path or ""  # anywhere else, a package's name is as likely that of a logger or a scope
        else:
            return ""
        return self.library.names.get(path, "") if path.endswith("/__init__.py") else ""

    def _may_keep_arguments(self, arguments: list[Value], is_for_effect: bool) -> bool:
        """Return whether a call may store what it is given: a definition, or text where its result is not used.

        Only such a call is worth reading a package for. The decorator of a method is not.
        """
        if self.scope.kind == "class" and any(isinstance(argument, Function) for argument in arguments):
            return False
        if is_for_effect and any(isinstance(argument, str) for argument in arguments):
            return True
        return _holds_definition(arguments)

    def reveal(self, value: Value) -> Value:
        """Return what an outside value is, where an installed package's source tells; or else the value as it was."""
        if not is_outside(value) or not self.is_installed(value):
            return value
        found: Value = value
        if isinstance(value, External):
            found = self._reveal_name(value)
        elif isinstance(value, OutsideAttribute):
            owner = self.reveal(value.owner)
            if not is_outside(owner):
                found = self.reveal(primary(self.find_attribute(owner, value.name)))
        elif isinstance(value, Instance):
            found = self._reveal_result(value)
        return value if is_unclear(found) else found

    def look_into(self, value: Value) -> Value:
        if isinstance(value, External):
            self._looked_into.add(value.name)
        return self.reveal(value)

    def is_looked_into(self, value: Value) -> bool:
        return isinstance(value, External) and value.name in self._looked_into

    def run_installed(self, name: str) -> None:
        """Run one installed module, without following its imports."""
        if spec := self.finder.installed(name):
            self._run_alone(spec)

    def _reveal_name(self, value: External) -> Value:
        if value.name not in self._revealed:
            self._revealed[value.name] = value  # until it is known, as imports may go in a circle
            package, *parts = value.name.split(".")
            self._revealed[value.name] = self._find_in_module(package, parts, set())
        return self._revealed[value.name]

    def _reveal_result(self, result: Instance) -> Value:
        """Make the call that an opaque instance came from, once, and return what that gives."""
        if result.content is not MISSING:
            return result.content
        result.content = Unknown()
        callee = self.reveal(result.of)
        if not is_outside(callee):
            with self._as_maker_of(result), self.perhaps_failing():
                result.content = self.reveal(primary(self.call(callee, result.args, result.keywords)))
            if isinstance(result.content, Instance) and not result.content.variable:
                result.content.variable = result.variable
        return result.content

    def _as_maker_of(self, result: Instance) -> AbstractContextManager[None]:
        """What a call at the top of an installed module makes belongs to that module, whoever needs it first."""
        spec = self.finder.installed(result.variable.rpartition(".")[0]) if result.variable else None
        return self.as_top_level(self.module_at(spec)) if spec and spec.is_dependency else nullcontext()

    def _find_in_module(self, module: str, parts: list[str], tried: _Tried) -> Value:
        """Return what the dotted parts lead to from an installed module, or MISSING."""
        if (module, *parts) in tried:
            return MISSING
        spec = self.finder.installed(module)
        if spec is None:
            return MISSING
        tried.add((module, *parts))
        if not parts:
            return self._run_alone(spec)

        # On the way a submodule goes first. For the last part, a name that the module binds does.
        first, *rest = parts
        submodule = f"{module}.{first}"
        found: Value = MISSING
        if rest:
            found = self._find_in_module(submodule, rest, tried)
        if found is MISSING and spec.path and self._may_bind(spec.path, first):
            found = self._find_bound_name(spec, parts, tried)
        if found is MISSING and not rest:
            found = self._find_in_module(submodule, [], tried)
        return found

    def _may_bind(self, path: str, name: str) -> bool:
        """Tell from a file's text whether it may have a name. A package that imports `*` from hundreds needs that."""
        return self.library.holds(path, name) or bool(_STAR_IMPORT.search(self.library.content(path)))

    def _find_bound_name(self, spec: ModuleSpec, parts: list[str], tried: _Tried) -> Value:
        """Return what the parts lead to, where a module's own statements bind the first; or MISSING.

        If only imports bind it, they are followed and the module does not run.
        """
        name, *rest = parts
        binders = self._binders_in(spec.path or "")
        statements = binders.get(name) or binders.get("*", [])
        imports = [statement for statement in statements if isinstance(statement, facts.Import)]
        if len(imports) < len(statements):
            value: Value = self._run_alone(spec)
            for part in parts:
                value = self.reveal(primary(self.find_attribute(value, part)))
            return MISSING if is_unclear(value) else value

        for statement in imports:
            source = absolute_name(spec.name, bool(spec.directories), statement)
            if statement.name is None:
                found = self._find_in_module(source if statement.alias else name, rest, tried)
            else:
                imported = name if statement.name == "*" else statement.name
                found = self._find_in_module(source, [imported, *rest], tried)
            if found is not MISSING:
                return found
        return MISSING

    def _binders_in(self, path: str) -> dict[str, list[facts.Statement]]:
        """Return the statements of a file that bind each name."""
        if path not in self._binders_by_path:
            binders = defaultdict(list)
            for statement in self.library.statements(path):
                for name in facts.bound_names(statement):
                    binders[name].append(statement)
            self._binders_by_path[path] = binders
        return self._binders_by_path[path]

    def _run_alone(self, spec: ModuleSpec) -> Module:
        """Run a module without the packages above it, and without counting it as imported."""
        module = self.module_at(spec)
        if module.state == "found":
            self.run_module(module)
        return module
