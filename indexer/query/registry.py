"""The queries of a zoo's own `Registry`, answered from a lockfile."""

from __future__ import annotations

import os
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from indexer.lock.index import Index, in_force
from indexer.lock.records import PROCESSOR, DirectoryRecord, Registration, RegistryRecord
from indexer.query import kinds
from indexer.query.descriptions import ClassDescription, describe_class

if TYPE_CHECKING:
    import networkx as nx

_KINDS = ("model", PROCESSOR, "lr_scheduler", "loss", "dataset", "config", "submodel_config", "data_config")


class Registry:
    """A lockfile, opened at the first query. Without a path, it is the nearest one upward from the working directory.

    Registrations that are never loaded are left out, as they are from the zoo's own registry.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._path = None if path is None else os.path.abspath(path)

    @cached_property
    def _index(self) -> Index:
        index = Index.open(self._path)
        if notice := index.incompleteness():
            warnings.warn(notice, stacklevel=4)
        return index

    @cached_property
    def _kinds(self) -> dict[str, kinds.Kinds]:
        """Each kind by its own spelling, and those that the queries name by whatever the zoo calls them."""
        found: dict[str, set[tuple[str, str]]] = {}
        for registry, kind in self._index.kinds:
            found.setdefault(kind, set()).add((registry, kind))
        return {**found, **{word: kinds.foremost(self._index, word) for word in _KINDS}}

    def _own(self, kind: str) -> list[Registration]:
        return kinds.among(self._index.own, self._kinds[kind])

    def _entry(self, kind: str, name: object) -> Registration | None:
        named = kinds.among(self._index.named(name), self._kinds[kind]) if isinstance(name, str) and kind else []
        found = in_force(entry for entry in named if entry.loaded is not False or entry.missing)
        return found[-1] if found else None

    def _names(self, kind: str) -> list[str]:
        return sorted({entry.name for entry in self._own(kind) if self._entry(kind, entry.name)})

    def _class(self, target: str | None) -> ClassDescription | None:
        return describe_class(self._index, target) if target else None

    def _class_of(self, kind: str, name: object, config_of: str = "") -> ClassDescription | None:
        if entry := self._entry(kind, name):
            return self._class(entry.target)
        owner = self._entry(config_of, name)  # where the zoo has a table, configs are not registered themselves
        return self._class(owner.config) if owner and owner.config and not self._index.named(owner.name, kind) else None

    def _model(self, name: str) -> Registration:
        if (entry := self._entry("model", name)) is None:
            raise ValueError(f"{name} model is not registered")
        return entry

    def _listed(self, kind: str, model_name: str | None) -> list[str]:
        if model_name is None:
            return self._names(kind)
        names = list(self._model(model_name).references.get(kind, ()))
        for name in names:
            if self._entry(kind, name) is None:
                raise ValueError(f"{name} {kind} is not registered")
        return names

    def list_models(self) -> list[str]:
        return self._names("model")

    def list_loss(self) -> list[str]:
        return self._names("loss")

    def list_lr_scheduler(self) -> list[str]:
        return self._names("lr_scheduler")

    def list_datasetprocessor(self, model_name: str | None = None) -> list[str]:
        """All of them, or those that a model lists. Raises ValueError if one of these is not registered."""
        return self._listed(PROCESSOR, model_name)

    def list_dataset(self, model_name: str | None = None) -> list[str]:
        """All of them, or those that a model lists. Raises ValueError if one of these is not registered."""
        return self._listed("dataset", model_name)

    def get_model_class(self, name: str) -> ClassDescription:
        """Raises ValueError if it is not registered, and ImportError if its entry points at nothing."""
        entry = self._model(name)
        if entry.missing or entry.target is None:
            raise ImportError(f"the class of the model {name} is missing: {entry.target}")
        return describe_class(self._index, entry.target)

    def get_loss_class(self, name: str) -> ClassDescription | None:
        return self._class_of("loss", name)

    def get_config_class(self, key: str | os.PathLike[str] | None) -> ClassDescription | None:
        """The config of a model, by the model's name or its run path."""
        return self._class_of("config", key, "model") or self._class_of("config", self._model_at(key), "model")

    def _model_at(self, key: str | os.PathLike[str] | None) -> str | None:
        tail = "" if key is None else "/" + os.fspath(key).replace(os.sep, "/").strip("/")
        models = (entry for entry in self._index.own if entry.run_path and "/" in tail[1:])
        return next((it.name for it in models if f"/{self._index.location(it.run_path)}".endswith(tail)), None)

    def get_config_class_from_model(self, key: ClassDescription | str) -> ClassDescription | None:
        """The config of a model class, given as `get_model_class` returned it or by its dotted name."""
        target = key.target if isinstance(key, ClassDescription) else key
        names = [entry.name for entry in self._own("model") if entry.target == target]
        found = (
            self.get_config_class(name) or self.get_submodel_config_class(name) for name in self._as_written(names)
        )
        return next((config for config in found if config), None)

    def _as_written(self, names: list[str]) -> list[str]:
        """A class's names in the order of its registration, so that its own name comes before its aliases."""
        arguments = [
            value for name in names[:1] for it in self._index.named(name, "model") for value in it.arguments.values()
        ]
        return next(
            (value for value in arguments if isinstance(value, list) and set(names) == set(map(str, value))), names
        )

    def get_data_config(self, name: str) -> ClassDescription | None:
        return self._class_of("data_config", name, PROCESSOR)

    def get_submodel_config_class(self, key: str) -> ClassDescription | None:
        return self._class_of("submodel_config", key)

    def get_path(self, kind: str, name: str) -> str | None:
        """The first directory `name` under those registered as `kind`. Raises ValueError if none is registered so."""
        if kind not in self._paths:
            raise ValueError(f"{kind} not initialised in registry")
        known = [self._index.location(it.run_path or it.file) or "" for it in self._index.own]
        known += [self._index.location(cls.file) or "" for cls in self._index.classes.values()]
        for path in (f"{home}/{name}" for home in self._paths[kind]):
            if os.path.isdir(path) or any(f"{other}/".startswith(f"{path}/") for other in known):
                return path
        return None

    def get_run_path(self, name: str) -> str | None:
        if entry := self._entry("model", name):
            return self._index.location(entry.run_path, entry.upstream)
        return self.get_path("model_path", name) if self._paths else None

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for directory in sorted(self._index.all(DirectoryRecord), key=lambda it: it.position):
            found.setdefault(directory.kind, []).append(self._index.location(directory.path) or "")
        return found

    @property
    def mapping(self) -> dict[str, dict[Any, Any]]:
        """Everything by kind and name, laid out as the zoo's own `mapping` is."""
        every = dict.fromkeys((*_KINDS, *(entry.kind for entry in self._index.own)))
        found: dict[str, dict[Any, Any]] = {
            kind: {name: self._class_of(kind, name) for name in self._names(kind)} for kind in every
        }
        found["paths"] = {kind: list(paths) for kind, paths in self._paths.items()}
        found["model_to_config"] = {
            cls: config for cls in found["model"].values() if cls and (config := self.get_config_class_from_model(cls))
        }
        for name, cls in found["model"].items():
            lists = {kind: list(self._model(name).references.get(kind, ())) for kind in (PROCESSOR, "dataset")}
            found["model"][name] = {"class": cls, "run": self.get_run_path(name), **lists}
        return found

    @property
    def submodel_mapping(self) -> dict[str, str]:
        """The parent model of each submodel."""
        tables = (record.attributes.get("submodel_mapping") for record in self._index.all(RegistryRecord))
        return {name: parent for table in tables if isinstance(table, dict) for name, parent in table.items()}

    def graph(self) -> nx.MultiDiGraph[str]:
        """A new networkx graph of the whole index."""
        from indexer.lock.network import to_graph

        return to_graph(self._index.records())


registry = Registry()
