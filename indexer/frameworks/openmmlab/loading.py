"""Loads a config with its bases, by the rules that mmengine and mmcv 1.x share."""

import ast
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from indexer.configs import formats
from indexer.configs import operations as op
from indexer.configs.tree import (
    CONTAINERS,
    UNKNOWN,
    ConfigError,
    Imported,
    Place,
    Reader,
    Table,
    Unknown,
    Value,
    children,
    deep_copy,
    is_within_limits,
    read_disk,
)
from indexer.frameworks.openmmlab.evaluation import BaseValue, Evaluation
from indexer.frameworks.openmmlab.files import SHIPPED
from indexer.frameworks.openmmlab.source import Source
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.paths import absolute, relative

MAX_BASES_DEEP = 50

_SUFFIXES = (".py", ".json", ".yaml", ".yml")
_READS_BASE = re.compile(r"(?<![\w/])(?<!\{\{)_base_(?![\w/])")


@dataclass(frozen=True)
class Config:
    path: str
    values: Table
    """With its bases merged. Parts are shared with other configs, so copy what you change."""
    error: ConfigError | None
    """Why it would not load. It may lie in a base."""
    bases: frozenset[str]
    """Every file that it inherits from, however remotely, or looked for in vain."""
    uses_read_base: bool = False
    lazy_import: Place | None = None
    """An import of its own by which mmengine, but not mmcv 1.x, takes it for a config in the style of `read_base`."""


class Loader:
    """Each file is worked out once, until `forget` is told of a change."""

    def __init__(
        self,
        read: Reader = read_disk,
        find_package: Callable[[str], str | None] = lambda name: None,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`find_package` gives a package's directory. A base in one that is absent is unknown."""
        self.absent_packages: set[str] = set()
        self.read, self._find_package, self._variables = read, find_package, variables or {}
        self._configs: dict[str, Config] = {}
        self._loading: dict[str, set[str]] = {}

    def forget(self, path: str) -> None:
        self._configs = {name: it for name, it in self._configs.items() if name != path and path not in it.bases}

    def heirs(self, path: str) -> list[str]:
        """Of the configs that are loaded, those that inherit from a file."""
        return [name for name, config in self._configs.items() if path in config.bases]

    def load(self, path: str) -> Config:
        if path not in self._configs:
            bases = self._loading[path] = set()
            try:
                values, uses_read_base, lazy_import = self._values(path)
                self._configs[path] = Config(path, values, None, frozenset(bases), uses_read_base, lazy_import)
            except (ConfigError, RecursionError) as error:
                cause = error if isinstance(error, ConfigError) else ConfigError(Place(path), formats.TOO_LARGE)
                self._configs[path] = Config(path, Table(), cause, frozenset(bases))
            finally:
                del self._loading[path]
        return self._configs[path]

    def _values(self, path: str) -> tuple[Table, bool, Place | None]:
        if (data := self.read(path)) is None:
            raise ConfigError(Place(path), "the file does not exist")
        if not path.endswith(".py"):
            if type(own := formats.read(path, data)) is not Table:
                raise ConfigError(Place(path), "a config must be a mapping")
            base = self._join(path, own.get("_base_", []), own.places.get("_base_", Place(path)))
            return merge(base, own.without("_base_")), False, None
        source = Source(path, data, self._variables)
        evaluation = Evaluation(source, lambda node: self._import(source, node))
        namings = [node for node in source.body if isinstance(node, ast.Assign) and _is_base(node.targets[0])]
        base = Table()
        if namings:
            base = self._join(path, evaluation.value(namings[0].value), source.place(namings[0].value))
            if len(_READS_BASE.findall(source.code)) > 1:  # the file may change its bases, which others share
                base = deep_copy(base, with_attributes=True)
        evaluation.names["_base_"] = base
        evaluation.run([node for node in source.body if node not in namings])
        own = evaluation.names.without("_base_", "_deprecation_")
        for key, value in evaluation.names.items():
            if key.startswith("__") or (namings and isinstance(value, Imported)):
                own.pop(key, None)
        if not is_within_limits([own, base] if base.has_attributes else own):
            raise ConfigError(Place(path), formats.TOO_LARGE)
        if evaluation.base_values:
            own = _with_base_values(own, base)
            if not is_within_limits(own):
                raise ConfigError(Place(path), formats.TOO_LARGE)
        return merge(base, own), "read_base" in own, _lazy_import(source)

    def _join(self, path: str, names: Value, place: Place) -> Table:
        joined = Table(Place(path))
        origins: dict[str, str] = {}
        for name in names if type(names) is list else [names]:
            if isinstance(name, Unknown | Imported):
                joined.is_open = True
                continue
            if not isinstance(name, str):
                raise ConfigError(place, "_base_ must be a path or a list of paths")
            values = self._named_base(path, name, getattr(name, "place", place))
            for key in sorted(values.keys() & joined.keys(), key=str):
                if not isinstance(values[key], Imported):
                    sites = (it.places[key].location("set at") for it in (joined, values) if key in it.places)
                    shared = ", ".join(sorted(map(repr, values.keys() & joined.keys())))
                    problem = f"the bases {origins[key]} and {name} both set {shared}"
                    advice = "bases are joined, not merged: keep one, and make the change in this file"
                    raise ConfigError(getattr(name, "place", place), problem, advice, *sites, subject=key)
            origins.update(dict.fromkeys(values, name))
            joined.update(values)
            joined.places.update(values.places)
            joined.is_open |= values.is_open
        return joined

    def _named_base(self, path: str, name: str, place: Place) -> Table:
        package, _, inner = name.rpartition("::")
        if not package:
            base = self._base(path, absolute(name, os.path.dirname(path)), name, place)
        elif directory := self._package(package):
            # The package's index of models lets the suffix be left out.
            inner += "" if inner.endswith(_SUFFIXES) else ".py"
            base = self._base(path, absolute(inner, f"{directory}/{SHIPPED}"), name, place)
        else:
            return _anything()
        if base.uses_read_base:
            advice = "inherit it under `with read_base():`"
            raise ConfigError(
                place, f"the base {name} uses read_base(), and the styles cannot mix", advice, subject=name
            )
        return _in_scope(base.values, package) if package else base.values

    def _package(self, name: str, inside: str = SHIPPED) -> str | None:
        directory = self._find_package(name) if name.isidentifier() else None
        # A checkout gets that directory only when it is installed.
        if directory and os.path.isdir(f"{directory}/{inside}"):
            return directory
        self.absent_packages.add(name)
        return None

    def _import(self, source: Source, node: ast.ImportFrom) -> Table:
        parts = (node.module or "").split(".")
        start = (
            os.path.dirname(source.path) + "/.." * (node.level - 1) if node.level else self._package(parts.pop(0), "")
        )
        if not start:
            return _anything()
        name = "." * node.level + (node.module or "")
        base = self._base(source.path, absolute("/".join(parts) + ".py", start), name, source.place(node))
        values: Table = deep_copy(base.values, with_attributes=True)
        return values

    def _base(self, child: str, path: str, name: str, place: Place) -> Config:
        self._loading[child].add(path)
        if path in self._loading:
            chain = list(self._loading)
            cycle = " -> ".join(relative(it, os.path.dirname(child)) for it in (*chain[chain.index(path) :], path))
            raise ConfigError(place, f"the bases form a cycle: {cycle}", subject=name)
        if len(self._loading) > MAX_BASES_DEEP:
            raise ConfigError(place, f"the bases go deeper than the limit of {MAX_BASES_DEEP} files", subject=name)
        if path not in self._configs and ("\0" in path or self.read(path) is None):
            error = ConfigError(place, f"the base {name} does not exist", _near_file(path, child), subject=name)
            error.missing = path
            raise error
        if not path.endswith(_SUFFIXES):
            raise ConfigError(place, f"the base {name} is not a Python, JSON or YAML file", subject=name)
        base = self.load(path)
        self._loading[child].update(base.bases)
        if base.error:
            raise base.error
        return base


def _is_base(target: ast.expr) -> bool:
    return isinstance(target, ast.Name) and target.id == "_base_"


def _lazy_import(source: Source) -> Place | None:
    for node in source.body:
        if isinstance(node, ast.Assign) and _is_base(node.targets[0]):
            break
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and (node.module, node.names[0].name) != ("mmengine", "Config"):
            names = ["." * node.level + (node.module or "")]
        for name in names:
            if name.partition(".")[0] not in sys.stdlib_module_names and not name.startswith("mmengine.config"):
                return source.place(node)
    return None


def _anything() -> Table:
    table = Table()
    table.is_open = True
    return table


def _near_file(path: str, child: str) -> str:
    directory, name = os.path.split(path)
    directory = directory if os.path.isdir(directory) else os.path.dirname(child)
    others = (
        [other for other in os.listdir(directory) if f"{directory}/{other}" != child]
        if os.path.isdir(directory)
        else []
    )
    if name in others:
        return "it is beside this file, and the path starts from here"
    return did_you_mean(name, [f"{name}.py"] if f"{name}.py" in others else others)


def _in_scope(value: Value, scope: str) -> Value:
    """Another package's config, with its outermost components tied to that package."""
    if type(value) is Table:
        table = value.copy()
        if "type" not in table:
            table.update({key: _in_scope(item, scope) for key, item in value.items()})
        elif table.get("_scope_") is None:
            table["_scope_"] = scope
        return table
    return type(value)(_in_scope(item, scope) for item in value) if type(value) in CONTAINERS else value


def _with_base_values(value: Value, base: Table) -> Value:
    if isinstance(value, BaseValue):
        found = base
        for key in value.keys:
            if isinstance(found, Unknown) or (type(found) is Table and found.is_open and key not in found):
                return Unknown(value.source)
            if type(found) is not Table or key not in found:
                advice = did_you_mean(key, map(str, found if type(found) is Table else ()))
                raise ConfigError(value.place, f"no base sets {'.'.join(value.keys)}", advice, subject=key)
            found = found[key]
        return found
    if type(value) is Table:
        table = value.copy()
        table.update({key: _with_base_values(item, base) for key, item in value.items()})
        return table
    return (
        type(value)(_with_base_values(item, base) for item in children(value)) if type(value) in CONTAINERS else value
    )


def merge(base: Table, child: Table) -> Table:
    """The child laid over its base. Neither is changed."""
    merged = base.copy()
    merged.place = child.place if "type" in child else base.place or child.place
    if child.is_open:
        op.update(merged, _anything())
    if isinstance(base.get("type"), str) and child.get("type", base["type"]) != base["type"]:
        merged.leftovers = frozenset(base)
    if merged.leftovers:
        merged.leftovers = merged.leftovers.difference(child)
    for key, value in child.items():
        if type(value) is Table and (key in merged or merged.is_open):
            value = _merge_entry(merged.get(key, UNKNOWN), value, key, child.places.get(key), base.places.get(key))
        merged.put(key, value, child.places.get(key))
    return merged


def _merge_entry(old: Value, new: Table, key: Value, place: Place | None, old_place: Place | None) -> Value:
    if "_delete_" in new:
        replaces, new = op.truth(new["_delete_"]), new.without("_delete_")
        if replaces is not False:
            return new if replaces else UNKNOWN
    if type(old) is Table or isinstance(old, Unknown):
        return merge(old if type(old) is Table else _anything(), new)
    held = "None" if old is None else f"a {'str' if isinstance(old, str) else type(old).__name__}"
    problem = f"{key!r} is a dict here and {held} in the base, so they cannot be merged"
    related = [old_place.location("the base sets it at")] if old_place else []
    place = place or new.place or Place("")
    raise ConfigError(place, problem, "add _delete_=True to replace the base's value", *related, subject=str(key))
