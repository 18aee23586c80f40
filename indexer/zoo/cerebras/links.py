"""Ties a registration to its config class, its losses and its run path, as a profile's `links` say."""

from collections import defaultdict
from posixpath import dirname, normpath

from indexer.interpreter import expressions, hierarchy
from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Class, Deferred, Dict, External, Generic, Module, Scope, Value
from indexer.lock.records import Registration
from indexer.registries.ledger import Entry, Simulation
from indexer.schemas.shapes import is_config
from indexer.source import facts


class Linker:
    """Finds what belongs to each of a tree's entries, among those entries and the upstreams' registrations."""

    def __init__(self, simulation: Simulation, entries: list[Entry]) -> None:
        self._simulation = simulation
        self._entries_by_name: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._loss_names_by_target: dict[str, set[str]] = defaultdict(set)
        self._losses_by_class: dict[Class, set[str]] = {}
        self._upstream_by_target: dict[str, Registration] = {}
        for entry in entries:
            self._entries_by_name[entry.kind, entry.name].append(entry)
            if entry.kind == "loss" and entry.target:
                self._loss_names_by_target[entry.target].add(entry.name)
        for index in simulation.upstreams.indexes:
            for record in index.registrations:
                if record.target:
                    self._upstream_by_target[record.target] = record
                    if record.kind == "loss":
                        self._loss_names_by_target[record.target].add(record.name)

    def inherited_records(self, entry: Entry) -> list[Registration]:
        """Return the upstream registrations of an entry's class and of its bases."""
        lineage: list[Value] = [External(entry.target or "")]
        if isinstance(entry.value, Class):
            lineage = hierarchy.resolution_order(entry.value)
        targets = [self._simulation.upstreams.target(base.name) for base in lineage if isinstance(base, External)]
        return [self._upstream_by_target[target] for target in targets if target in self._upstream_by_target]

    # Config classes

    def config(self, entry: Entry) -> Value:
        """Return an entry's config class: the one given with it, annotated in it, or registered under its name.

        Annotations count only for an entry that is `by_path`: one listed by a dotted path, as in `registry.yaml`.
        """
        if dotted_name(entry.config):
            return entry.config
        links = entry.profile.links
        if entry.by_path and links.config_parameter:
            return self._annotated_config(entry, links.config_parameter)
        return self._config_of_same_name(entry, links.configs.get(entry.kind, ""))

    def _config_of_same_name(self, entry: Entry, kind: str) -> Value:
        def rank(config: Entry) -> tuple[bool, bool, bool]:
            # Of configs that overwrite each other, the one in force; failing that, the one in the same file.
            return not config.shadowed, config.loaded is not False, config.owner == entry.owner

        same_name = self._entries_by_name.get((kind, entry.name), [])
        configs = [config for config in same_name if config.registry == entry.registry]
        if configs:
            return max(configs, key=rank).value
        for index in self._simulation.upstreams.indexes:
            for record in index.named(entry.name, kind):
                if record.target:
                    return External(record.target)
        return None

    def _annotated_config(self, entry: Entry, parameter_name: str) -> Value:
        """Return the class in `def __init__(self, config: FinchConfig)`."""
        simulation = self._simulation
        constructor = hierarchy.method_of(entry.value, "__init__") if isinstance(entry.value, Class) else None
        if constructor is None:
            return next((External(record.config) for record in self.inherited_records(entry) if record.config), None)
        for parameter in constructor.definition.parameters:
            if parameter.name == parameter_name and parameter.annotation is not None:
                # Twice, since the annotation may be a string, or an alias of one.
                annotated = simulation.final(simulation.final(Deferred(parameter.annotation, constructor.scope)))
                return self._config_among(annotated.args if isinstance(annotated, Generic) else [primary(annotated)])
        return None

    def _config_among(self, types: list[Value]) -> Value:
        """Return the config class of a union such as `FinchConfig | dict`, or else a class that we cannot read."""
        for option in types:
            if is_config(self._simulation, option):
                return option
        for option in types:
            if isinstance(option, External) and not option.name.startswith(("builtins.", "typing.")):
                return option
        return None

    # Losses

    def losses(self, entry: Entry) -> tuple[str, ...]:
        """Return the losses that a model's methods mention, inherited ones included. Nothing declares them."""
        if entry.kind != "model" or not self._loss_names_by_target or not entry.profile.name:
            return ()
        names: set[str] = set()
        if isinstance(entry.value, Class):
            for cls in hierarchy.resolution_order(entry.value):
                if isinstance(cls, Class):
                    names |= self._mentioned_losses(cls)
        for record in self.inherited_records(entry):
            names.update(record.losses)
        return tuple(sorted(names))

    def _mentioned_losses(self, cls: Class) -> set[str]:
        if cls in self._losses_by_class:
            return self._losses_by_class[cls]
        names = self._losses_by_class[cls] = set[str]()
        for statement in facts.statements(cls.definition.body):
            # A scratch scope for the method's own imports. It belongs to the questioner, since no program makes it.
            scope = Scope("function", cls.scope.module, Dict(self._simulation.questioner), cls.scope.parent)
            words = facts.words(statement)
            if "import" in words and isinstance(statement, facts.FunctionDef):
                self._import_losses(statement, scope)
            for word in words:
                names.update(self._loss_names_by_target.get(self._target_of(word, scope), ()))
        return names

    def _import_losses(self, method: facts.FunctionDef, scope: Scope) -> None:
        """Bind in `scope` the losses that a method imports for itself."""
        simulation = self._simulation
        with simulation.aside():
            body = simulation.library.body(scope.module.path or "", method) or []
            imports = [statement for statement in facts.statements(body) if self._may_import_loss(statement, scope)]
            simulation.run(imports, scope)

    def _may_import_loss(self, statement: facts.Statement, scope: Scope) -> bool:
        if not isinstance(statement, facts.Import):
            return False
        module = self._simulation.library.absolute_module(scope.module.path or "", statement)
        targets = self._loss_names_by_target
        return any(target.startswith(f"{module}.") or target.endswith(f".{statement.name}") for target in targets)

    def _target_of(self, word: str, scope: Scope) -> str:
        """Return the dotted name of the definition that a word stands for in a scope."""
        first, *attributes = word.split(".")
        value = primary(expressions.look_up(first, scope))
        for attribute in attributes:
            if isinstance(value, Module):
                value = primary(value.scope.names.get(attribute))
            elif isinstance(value, External):
                value = External(f"{value.name}.{attribute}")
        return self._simulation.upstreams.target(dotted_name(value) or "")

    # Run paths

    def run_path(self, entry: Entry) -> str | None:
        """Return a model's folder: that of its module, or the one of its name in a registered directory."""
        library = self._simulation.library
        directory_kind = entry.profile.links.run_path
        if entry.kind != "model" or not directory_kind:
            return None
        if entry.by_path:
            # The module that the entry names, which may only re-export the class.
            path = library.files.get(entry.written_path.rpartition(".")[0])
            return dirname(path) if path else None
        for directory in self._simulation.ledger.directories:
            if directory.kind == directory_kind and directory.path:
                folder = normpath(f"{directory.path}/{entry.name}")
                if folder in library.entries:
                    return folder
        return None
