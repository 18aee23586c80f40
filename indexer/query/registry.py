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
"""The kinds that the queries name. `mapping` has each of them, even where it is empty."""


class Registry:
    """A lockfile, opened at the first query. Without a path, it is the nearest one upward from the working directory.

    Registrations that are never loaded are left out, as they are from the zoo's own registry.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._path = None if path is None else os.path.abspath(path)

    @cached_property
    def _index(self) -> Index:
        index = Index.open(self._path)
        notice = index.incompleteness()
        if notice:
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

    def _registration(self, kind: str, name: object) -> Registration | None:
        """Return the registration that the zoo's own registry would hold under a name."""
        if not isinstance(name, str):
            return None
        named = kinds.among(self._index.named(name), self._kinds[kind])
        found = in_force(registration for registration in named if registration.is_listed)
        return found[-1] if found else None

    def _names(self, kind: str) -> list[str]:
        return sorted({registration.name for registration in self._own(kind) if registration.is_listed})

    def _class_of(self, kind: str, name: object) -> ClassDescription | None:
        registration = self._registration(kind, name)
        if registration is None or not registration.target:
            return None
        return describe_class(self._index, registration.target)

    def _config_of(self, config_kind: str, component_kind: str, name: object) -> ClassDescription | None:
        """Return the config that is registered under a name, or else that of the component of that name."""
        if self._registration(config_kind, name):
            return self._class_of(config_kind, name)
        # Where the zoo has a table, configs are not registered themselves.
        component = self._registration(component_kind, name)
        if component is None or not component.config or self._index.named(component.name, config_kind):
            return None
        return describe_class(self._index, component.config)

    def _model(self, name: str) -> Registration:
        model = self._registration("model", name)
        if model is None:
            raise ValueError(f"{name} model is not registered")
        return model

    def _listed(self, kind: str, model_name: str | None) -> list[str]:
        if model_name is None:
            return self._names(kind)
        names = list(self._model(model_name).references.get(kind, ()))
        for name in names:
            if self._registration(kind, name) is None:
                raise ValueError(f"{name} {kind} is not registered")
        return names

    def list_models(self) -> list[str]:
        return self._names("model")

    def list_loss(self) -> list[str]:
        return self._names("loss")

    def list_lr_scheduler(self) -> list[str]:
        return self._names("lr_scheduler")

    def list_datasetprocessor(self, model_name: str | None = None) -> list[str]:
        """Return all data processors, or those that a model lists. Raises ValueError if one is not registered."""
        return self._listed(PROCESSOR, model_name)

    def list_dataset(self, model_name: str | None = None) -> list[str]:
        """Return all datasets, or those that a model lists. Raises ValueError if one is not registered."""
        return self._listed("dataset", model_name)

    def get_model_class(self, name: str) -> ClassDescription:
        """Return a model's class. Raises ValueError if it is not registered, and ImportError if the class is gone."""
        model = self._model(name)
        if model.missing or model.target is None:
            raise ImportError(f"the class of the model {name} is missing: {model.target}")
        return describe_class(self._index, model.target)

    def get_loss_class(self, name: str) -> ClassDescription | None:
        return self._class_of("loss", name)

    def get_config_class(self, key: str | os.PathLike[str] | None) -> ClassDescription | None:
        """Return the config of a model, by the model's name or its run path."""
        return self._config_of("config", "model", key) or self._config_of("config", "model", self._model_at(key))

    def _model_at(self, path: str | os.PathLike[str] | None) -> str | None:
        """Return the name of the model whose run path ends in a path of two parts or more."""
        tail = os.fspath(path or "").replace(os.sep, "/").strip("/")
        if "/" not in tail:
            return None
        for registration in self._index.own:
            if registration.run_path and f"/{self._index.location(registration.run_path)}".endswith(f"/{tail}"):
                return registration.name
        return None

    def get_config_class_from_model(self, key: ClassDescription | str) -> ClassDescription | None:
        """Return the config of a model class, given as `get_model_class` returned it or by its dotted name."""
        target = key.target if isinstance(key, ClassDescription) else key
        names = [model.name for model in self._own("model") if model.target == target]
        for name in self._in_written_order(names):
            config = self.get_config_class(name) or self.get_submodel_config_class(name)
            if config:
                return config
        return None

    def _in_written_order(self, names: list[str]) -> list[str]:
        """Return a class's names as its registration lists them, so that its own name comes before its aliases."""
        if not names:
            return names
        for model in self._index.named(names[0], "model"):
            for argument in model.arguments.values():
                if isinstance(argument, list) and set(map(str, argument)) == set(names):
                    return argument
        return names

    def get_data_config(self, name: str) -> ClassDescription | None:
        return self._config_of("data_config", PROCESSOR, name)

    def get_submodel_config_class(self, key: str) -> ClassDescription | None:
        return self._class_of("submodel_config", key)

    def get_path(self, kind: str, name: str) -> str | None:
        """Return the first directory `name` under those registered as `kind`. Raises ValueError if there are none."""
        if kind not in self._paths:
            raise ValueError(f"{kind} not initialised in registry")
        # The sources need not be on this machine, so a path that the lockfile holds counts too.
        stored = [registration.run_path or registration.file for registration in self._index.own]
        stored += [cls.file for cls in self._index.classes.values()]
        known = [self._index.location(path) or "" for path in stored]
        for home in self._paths[kind]:
            path = f"{home}/{name}"
            if os.path.isdir(path) or any(f"{other}/".startswith(f"{path}/") for other in known):
                return path
        return None

    def get_run_path(self, name: str) -> str | None:
        model = self._registration("model", name)
        if model:
            return self._index.location(model.run_path, model.upstream)
        if self._paths:
            return self.get_path("model_path", name)
        return None

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """The registered directories of each kind, in the order of their registration."""
        paths: dict[str, list[str]] = {}
        for directory in sorted(self._index.all(DirectoryRecord), key=lambda directory: directory.position):
            paths.setdefault(directory.kind, []).append(self._index.location(directory.path) or "")
        return paths

    @property
    def mapping(self) -> dict[str, dict[Any, Any]]:
        """Everything by kind and name, laid out as the zoo's own `mapping` is."""
        mapping: dict[str, dict[Any, Any]] = {}
        for kind in dict.fromkeys((*_KINDS, *(registration.kind for registration in self._index.own))):
            mapping[kind] = {name: self._class_of(kind, name) for name in self._names(kind)}
        mapping["paths"] = {kind: list(paths) for kind, paths in self._paths.items()}
        mapping["model_to_config"] = {}
        for name, cls in mapping["model"].items():
            config = cls and self.get_config_class_from_model(cls)
            if config:
                mapping["model_to_config"][cls] = config
            references = self._model(name).references
            mapping["model"][name] = {
                "class": cls,
                "run": self.get_run_path(name),
                PROCESSOR: list(references.get(PROCESSOR, ())),
                "dataset": list(references.get("dataset", ())),
            }
        return mapping

    @property
    def submodel_mapping(self) -> dict[str, str]:
        """The parent model of each submodel."""
        parents: dict[str, str] = {}
        for record in self._index.all(RegistryRecord):
            table = record.attributes.get("submodel_mapping")
            if isinstance(table, dict):
                parents.update(table)
        return parents

    def graph(self) -> nx.MultiDiGraph[str]:
        """Return a new networkx graph of the whole index."""
        from indexer.lock.network import to_graph

        return to_graph(self._index.records())


registry = Registry()
