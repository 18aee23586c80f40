"""Ties a registration to its config, losses, run path and YAML configs, as a profile's `links` say."""

from collections import defaultdict
from posixpath import dirname, normpath

from indexer.interpreter import expressions, hierarchy
from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Class, Deferred, Dict, External, Generic, Module, Scope, Value
from indexer.lock.records import Registration
from indexer.registries.ledger import Entry, Simulation
from indexer.schemas.shapes import is_config
from indexer.source import facts as f


class Linker:
    def __init__(self, m: Simulation, entries: list[Entry]) -> None:
        self._m = m
        self._by_name: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._losses: dict[str, set[str]] = defaultdict(set)
        self._used: dict[Class, set[str]] = {}
        self._upstream: dict[str, Registration] = {}
        for entry in entries:
            self._by_name[entry.kind, entry.name].append(entry)
            if entry.kind == "loss" and entry.target:
                self._losses[entry.target].add(entry.name)
        for record in (record for index in m.upstreams.indexes for record in index.registrations if record.target):
            self._upstream[record.target or ""] = record
            if record.kind == "loss":
                self._losses[record.target or ""].add(record.name)

    def inherited_records(self, entry: Entry) -> list[Registration]:
        """The upstream registrations of the class itself or of its bases."""
        lineage = (
            hierarchy.resolution_order(entry.value)
            if isinstance(entry.value, Class)
            else [External(entry.target or "")]
        )
        names = (self._m.upstreams.target(base.name) for base in lineage if isinstance(base, External))
        return [self._upstream[name] for name in names if name in self._upstream]

    def config(self, entry: Entry) -> Value:
        if dotted_name(entry.config):
            return entry.config
        links = entry.profile.links
        if entry.by_path and links.config_parameter:
            return self._annotated_config(entry, links.config_parameter)
        kind = links.configs.get(entry.kind, "")
        paired = [other for other in self._by_name.get((kind, entry.name), []) if other.registry == entry.registry]
        if paired:
            # Of configs that overwrite each other, the one in force; failing that, the one nearest in the tree.
            return max(paired, key=lambda it: (not it.shadowed, it.loaded is not False, it.owner == entry.owner)).value
        found = (record for index in self._m.upstreams.indexes for record in index.named(entry.name, kind))
        return next((External(record.target) for record in found if record.target), None)

    def _annotated_config(self, entry: Entry, name: str) -> Value:
        function = hierarchy.method_of(entry.value, "__init__") if isinstance(entry.value, Class) else None
        if function is None:
            return next((External(it.config) for it in self.inherited_records(entry) if it.config), None)
        for parameter in function.definition.parameters:
            if parameter.name == name and parameter.annotation is not None:
                value = self._m.final(self._m.final(Deferred(parameter.annotation, function.scope)))
                options = value.args if isinstance(value, Generic) else [primary(value)]
                outside = (
                    it
                    for it in options
                    if isinstance(it, External) and not it.name.startswith(("builtins.", "typing."))
                )
                return next((it for it in options if is_config(self._m, it)), next(outside, None))
        return None

    def losses(self, entry: Entry) -> tuple[str, ...]:
        """Nothing declares them: they are the losses that the class's methods mention, inherited ones included."""
        if entry.kind != "model" or not self._losses or not entry.profile.name:
            return ()
        lineage = hierarchy.resolution_order(entry.value) if isinstance(entry.value, Class) else []
        names = {name for cls in lineage if isinstance(cls, Class) for name in self._mentioned_losses(cls)}
        return tuple(sorted(names.union(*(record.losses for record in self.inherited_records(entry)))))

    def _mentioned_losses(self, cls: Class) -> set[str]:
        if cls not in self._used:
            found = self._used.setdefault(cls, set())
            for statement in f.statements(cls.definition.body):
                scope = Scope("function", cls.scope.module, Dict(self._m.questioner), cls.scope.parent)
                words = f.words(statement)
                with self._m.aside():
                    if "import" in words and isinstance(statement, f.FunctionDef):
                        body = self._m.library.body(scope.module.path or "", statement) or []
                        self._m.run([it for it in f.statements(body) if self._may_import_loss(it, scope)], scope)
                for word in words:
                    found.update(self._losses.get(self._target_of(word, scope), ()))
        return self._used[cls]

    def _may_import_loss(self, statement: f.Statement, scope: Scope) -> bool:
        if not isinstance(statement, f.Import):
            return False
        module = self._m.library.absolute_module(scope.module.path or "", statement)
        return any(target.startswith(f"{module}.") or target.endswith(f".{statement.name}") for target in self._losses)

    def _target_of(self, word: str, scope: Scope) -> str:
        head, *rest = word.split(".")
        value = primary(expressions.look_up(head, scope))
        for name in rest:
            if isinstance(value, Module):
                value = primary(value.scope.names.get(name))
            elif isinstance(value, External):
                value = External(f"{value.name}.{name}")
        return self._m.upstreams.target(dotted_name(value) or "")

    def run_path(self, entry: Entry) -> str | None:
        if entry.kind != "model" or not entry.profile.links.run_path:
            return None
        if entry.by_path:
            # The module that the entry names, which may only re-export the class.
            path = self._m.library.files.get(entry.written_path.rpartition(".")[0])
            return dirname(path) if path else None
        homes = (it.path for it in self._m.ledger.directories if it.kind == entry.profile.links.run_path and it.path)
        return next(
            (path for home in homes if (path := normpath(f"{home}/{entry.name}")) in self._m.library.entries), None
        )
