"""Imports: runs each module of the tree once, in the order that Python would."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING

from indexer.interpreter import budget
from indexer.interpreter.values import DISK, External, Late, Module, Scope, Unknown, Value, is_open, primary, settled
from indexer.registries.ledger import Fault
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

# Python's own stack gives out sooner. A module past this depth still runs, when its turn comes.
MAX_DEPTH = 200
_FALSE_AT_RUN_TIME = ("typing.TYPE_CHECKING", "typing_extensions.TYPE_CHECKING")


@functools.cache
def standard_library() -> frozenset[str]:
    """Fixed data, so that the lockfile is the same on every Python."""
    with open(os.path.join(os.path.dirname(__file__), "standard_library.txt"), encoding="ascii") as file:
        return frozenset(file.read().split())


def outside(name: str, *, from_module: bool = False) -> Value:
    return False if name in _FALSE_AT_RUN_TIME else External(name, from_module) if len(name) < 1000 else Unknown()


def in_tree(m: Machine, name: str) -> bool:
    return name in m.library.files or name in m.library.namespaces


def import_module(m: Machine, name: str) -> Value:
    """Imports each package on the way to `name`, and then the module."""
    parent: Module | None = None
    current = ""
    for part in name.split("."):
        current = f"{current}.{part}" if current else part
        if not in_tree(m, current):
            _note_outside(m, current, parent)
            return External(name)
        m.add_edge(current)
        is_new = current not in m.modules
        module = m.modules.get(current) or run_module(m, current, m.library.files.get(current))
        if parent and is_new:
            parent.scope.names[part] = module
        parent = module
    return parent


def _note_outside(m: Machine, name: str, parent: Module | None) -> None:
    if name in standard_library():
        return
    is_ours = any(name.startswith(f"{package}.") for package in m.library.packages.values())
    if not m.guards and not is_ours and m.owner in m.modules and (parent is None or parent.path is None):
        m.modules[m.owner].needs.add(name)


def run_module(m: Machine, name: str, path: str | None, key: str | None = None) -> Module:
    """`key` tells apart a file whose module name another file already has."""
    module = Module(name, path)
    if m.import_depth >= MAX_DEPTH:
        return module
    m.modules[key or name] = module
    if path is None:
        return module
    facts = m.library.facts(path)
    if isinstance(facts, f.Unreadable):
        m.unreadable[path] = facts
        return module
    is_package = path.endswith("/__init__.py")
    package = name if is_package else name.rpartition(".")[0]
    module.doc = facts.doc
    module.scope.names.update(__name__=name, __file__=DISK + path, __package__=package, __doc__=facts.doc)
    if is_package:
        module.scope.names["__path__"] = [DISK + os.path.dirname(path)]
    before = m.owner, m.guards, m.site, m.site_is_fixed, m.budget
    m.owner, m.guards, m.site_is_fixed, m.budget = key or name, (), False, budget.Budget()
    m.import_depth += 1
    module.running = True
    try:
        for statement in facts.body:
            _run_top_level(m, statement, module.scope)
    finally:
        module.running = False
        m.import_depth -= 1
        m.owner, m.guards, m.site, m.site_is_fixed, m.budget = before
        m.budget.resume()
    return module


def _run_top_level(m: Machine, statement: f.Statement, scope: Scope) -> None:
    m.budget.renew_within_module()
    try:
        m.run([statement], scope)
    except (budget.ExhaustedError, RecursionError):
        for inner in f.statements([statement]):
            if isinstance(inner, f.Assign | f.Augment):
                for name in f.words(inner[0]):
                    scope.names[name] = Unknown(budget.REASON)
        note_exhausted(m, f.words(statement))
    m.guards, m.site_is_fixed, m.budget.depth = (), False, 0


def note_exhausted(m: Machine, words: set[str]) -> None:
    """Code that was given up on is reported if it might have registered."""
    if any(map(m.registrars.may_register, words)):
        problem = f"cannot tell what this registers: {budget.REASON}"
        m.ledger.unknown.append(Fault(m.site, "budget", problem, "write the names out as literals"))
    if any(word.endswith(("import_module", "__import__")) for word in words):
        m.vague_imports.append((m.owner, ""))


def run_import(m: Machine, statement: f.Import, scope: Scope) -> dict[str, Value]:
    """The names that an import statement binds."""
    name = m.library.absolute_module(scope.module.path or "", statement)
    if statement.name is None:
        module, top = import_module(m, name), name.partition(".")[0]
        return {statement.alias: module} if statement.alias else {top: m.modules.get(top) or External(top)}
    if not name:
        return {statement.alias or statement.name: import_module(m, statement.name)}
    module = import_module(m, name)
    if statement.name == "*":
        return _star(m, module, scope)
    scope.module.lazy_annotations |= (name, statement.name) == ("__future__", "annotations")
    return {statement.alias or statement.name: _take(m, module, statement.name)}


def _take(m: Machine, module: Value, name: str) -> Value:
    if isinstance(module, External):
        return outside(f"{module.name}.{name}", from_module=True)
    child = f"{module.name}.{name}"
    held = module.scope.names.get(name, module)
    is_child = isinstance(held, Module) and (held is module or held.name == child)
    if is_child and (in_tree(m, child) or module.path is None):
        return import_module(m, child)
    return m.attribute(module, name)


def _star(m: Machine, module: Value, scope: Scope) -> dict[str, Value]:
    if isinstance(module, External):
        scope.module.stars.append(module.name)
        return {}
    listed = primary(module.scope.names.get("__all__"))
    found = {}
    if isinstance(listed, list | tuple):
        found = {name: _take(m, module, name) for name in listed if isinstance(name, str)}
        if not is_open(listed):
            return found
    if module is not scope.module:
        scope.module.stars = list(dict.fromkeys(scope.module.stars + module.stars))
    return {name: value for name, value in module.scope.names.items() if not name.startswith("_")} | found


def module_attribute(m: Machine, module: Module, name: str) -> Value:
    names, child = module.scope.names, f"{module.name}.{name}"
    if name in names:
        return settled(names[name])
    if name == "__dict__":
        return names
    if child in m.modules:
        return m.modules[child]
    if module.path is None:
        return outside(child)
    if "__getattr__" in names:
        return m.call(names["__getattr__"], [name])
    if module.running or module.name not in m.modules:
        return Late(module, name)
    if module.path in m.unreadable:
        return External(child)
    return from_stars(module, name) or Unknown(f"{module.name} does not define {name}")


def from_stars(module: Module, name: str) -> External | None:
    """A name that only `from outside import *` can have brought."""
    import typing

    stars = [star for star in module.stars if star != "typing" or hasattr(typing, name)]
    likely = [star for star in stars if star == "typing" or name.lower()[:6] in star.rpartition(".")[2]]
    return External(f"{(likely or stars)[-1]}.{name}") if stars else None


def find(m: Machine, dotted: str) -> Value:
    parts = dotted.split(".")
    length = next((n for n in range(len(parts), 0, -1) if in_tree(m, ".".join(parts[:n]))), 0)
    if not length:
        return External(dotted)
    value = import_module(m, ".".join(parts[:length]))
    for part in parts[length:]:
        value = m.attribute(value, part)
    return primary(value)
