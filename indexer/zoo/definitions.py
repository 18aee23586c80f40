"""Chooses the classes, functions and modules that a lockfile describes, and makes their records.

Those are the definitions that are registered or included, with their bases and the configs that their fields hold.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Class, External, Function, Module, Value
from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, FunctionRecord, ModuleRecord
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.errors import VERY_CLOSE, did_you_mean, sentence
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Simulation
from indexer.schemas import describing

Exports = dict[int, list[str]]
"""The dotted names under which the tree's packages offer a value, by that value's `id`."""


class DefinitionRecords:
    """Collects the definitions that are needed, and then describes them."""

    def __init__(self, machine: Simulation) -> None:
        self._machine = machine
        self._library = machine.library
        self.needed: list[Value] = []
        """Whoever refers to a definition adds it here. Values of other kinds are passed over."""
        self.unfound: dict[str, str] = {}
        """What to say of each name that was to be included and is not there."""

    def include(self, name: str) -> list[ModuleRecord]:
        """Add what `--include NAME` means. For a module or a package, return the records of all its modules."""
        module_names = sorted(module for module in self._library.files if f"{module}.".startswith(f"{name}."))
        if not module_names:
            self._include_definition(name)
            return []
        self._library.preload(self._library.files[module_name] for module_name in module_names)
        records = []
        for module_name in module_names:
            module = self._machine.find(module_name)
            if isinstance(module, Module):
                records.append(describing.describe_module(module, stored_path(self._machine, module.path), self.needed))
        return records

    def _include_definition(self, name: str) -> None:
        definition = self._machine.find(name)
        self.needed.append(definition)
        if not isinstance(definition, Class | Function):
            problem = f"cannot include {name}: the tree has no such class, function or module"
            self.unfound[name] = sentence(problem, did_you_mean(name, self._names_beside(name), VERY_CLOSE))

    def _names_beside(self, name: str) -> Iterable[str]:
        """Return the members of the module that a dotted name starts with, or all modules if there is none such."""
        module = self._machine.modules.get(self._library.files.get(name.rpartition(".")[0], ""))
        if module is None or module.path is None:
            return self._library.files
        return [f"{module.name}.{member}" for member in module.scope.names.named()]

    def records(self, exports: Exports) -> Iterator[ClassRecord | FunctionRecord]:
        """Yield the record of every class and function that is needed, and of those that these need in turn."""
        upstreams = self._machine.upstreams
        described: set[str] = set()
        for value in self.needed:  # which grows meanwhile
            target = upstreams.target(dotted_name(value) or "")
            if target in described:
                continue
            if isinstance(value, Class | Function):
                described.add(target)
                yield self._from_source(value, target, exports)
            elif index := upstreams.holding(target):
                described.add(target)
                yield self._from_upstream(index, target)

    def _from_source(self, definition: Class | Function, target: str, exports: Exports) -> ClassRecord | FunctionRecord:
        module = definition.scope.module
        file = stored_path(self._machine, module.path)
        package = module.name.partition(".")[0] if module.is_dependency else None
        if isinstance(definition, Function):
            return FunctionRecord(target, describing.describe_function(definition), file, package)
        record = describing.describe_class(
            self._machine, definition, file, exports.get(id(definition), []), self.needed
        )
        return replace(record, upstream=package) if package else record

    def _from_upstream(self, index: Index, target: str) -> ClassRecord | FunctionRecord:
        record = index.classes.get(target) or index.functions[target]
        if isinstance(record, ClassRecord):
            self.needed += map(External, record.bases)
            for field in record.fields:
                self.needed += map(External, members.configs_in(field.shape))
        return replace(record, upstream=record.upstream or Upstreams.label(index))


def stored_path(machine: Simulation, path: str | None) -> str | None:
    """Return a path as the lockfile has it. That of an installed file starts at its package, wherever that lies."""
    if not path:
        return None
    module = machine.modules.get(path)
    if module is None or not module.is_dependency:
        return relative(path, machine.library.tree.home)
    depth = len(module.name.split("."))
    if module.directories:
        depth += 1  # for `__init__.py`
    return "/".join(path.split("/")[-depth:])
