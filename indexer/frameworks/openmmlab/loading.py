"""Loads a config with its bases, by the rules that mmengine and mmcv 1.x share."""

import ast
import os
import sys
from collections.abc import Sequence
from dataclasses import field
from posixpath import dirname

from indexer.configs import formats
from indexer.configs.loading import BaseReference, ConfigLoader, FileAccess, LoadedConfig
from indexer.configs.tree import (
    ConfigError,
    ConfigTable,
    Imported,
    Place,
    Text,
    UnknownValue,
    deep_copy,
    is_within_limits,
)
from indexer.frameworks.openmmlab.expressions import BASE
from indexer.frameworks.openmmlab.files import SHIPPED
from indexer.frameworks.openmmlab.merging import merge, open_table, tied_to_scope, with_base_values
from indexer.frameworks.openmmlab.source import ParsedConfig
from indexer.frameworks.openmmlab.statements import StatementEvaluator
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import absolute

_SUFFIXES = (".py", ".json", ".yaml", ".yml")


@dataclass
class PythonConfig(LoadedConfig):
    """A config of OpenMMLab's, which is nearly always a Python file."""

    values: ConfigTable = field(default_factory=ConfigTable)
    """Empty if it does not load."""
    names_bases: bool = False
    """It sets `_base_`."""
    uses_read_base: bool = False
    lazy_import: Place | None = None
    """An import of its own by which mmengine, but not mmcv 1.x, takes it for a config in the style of `read_base`."""


class PythonConfigLoader(ConfigLoader[PythonConfig]):
    def __init__(self, files: FileAccess) -> None:
        super().__init__(files, PythonConfig)

    def bases_of(self, config: PythonConfig, own: ConfigTable) -> tuple[Sequence[BaseReference], ConfigTable]:
        """`values_of` finds the bases itself, since they are joined and not merged."""
        return (), own

    def merge(self, config: PythonConfig, base: ConfigTable, child: ConfigTable) -> ConfigTable:
        return merge(base, child)

    def values_of(self, config: PythonConfig) -> ConfigTable:
        path = config.path
        data = self.files.read(path)
        if data is None:
            raise ConfigError(Place(path), "the file does not exist")
        if path.endswith(".py"):
            return self._python_values(config, ParsedConfig(path, data, self.files.variables))
        own = formats.read(path, data)
        if type(own) is not ConfigTable:
            raise ConfigError(Place(path), "a config must be a mapping")
        base = self._join_bases(config, own.get(BASE, []), own.places.get(BASE, Place(path)))
        return merge(base, own.without(BASE))

    def _python_values(self, config: PythonConfig, source: ParsedConfig) -> ConfigTable:
        evaluator = StatementEvaluator(source, lambda statement: self._read_base(config, source, statement))
        # The first `_base_ = ...` is worked out before all else, wherever it stands, and later ones are dropped.
        namings = [
            statement for statement in source.body if isinstance(statement, ast.Assign) and _names_bases(statement)
        ]
        if namings:
            config.names_bases = True
            names = namings[0].value
            evaluator.base = self._join_bases(config, evaluator.value(names), source.place(names))
        evaluator.run([statement for statement in source.body if statement not in namings])

        base = evaluator.base
        own = evaluator.variables.without(BASE, "_deprecation_")
        for key, value in evaluator.variables.items():
            if key.startswith("__") or (namings and isinstance(value, Imported)):
                own.pop(key, None)
        may_have_changed_base = base.has_attributes
        if not is_within_limits([own, base] if may_have_changed_base else own):
            raise formats.too_large(config.path)
        if evaluator.has_base_values:
            own = with_base_values(own, base)
            if not is_within_limits(own):
                raise formats.too_large(config.path)
        config.uses_read_base = "read_base" in own
        config.lazy_import = _lazy_import(source)
        return merge(base, own)

    # `_base_ = [...]`

    def _join_bases(self, config: PythonConfig, names: object, place: Place) -> ConfigTable:
        """Return the values of all the bases in one table. No two may set the same key."""
        joined = ConfigTable(Place(config.path))
        set_by: dict[str, str] = {}
        for name in names if type(names) is list else [names]:
            if isinstance(name, (UnknownValue, Imported)):
                config.doubts.append(Doubt(Reason.NOT_FOLLOWED, place.location(), "what its bases set", "their path"))
                joined.is_open = True
                continue
            if not isinstance(name, str):
                raise ConfigError(place, "_base_ must be a path or a list of paths")
            name_place = name.place if isinstance(name, Text) else place
            values = self._named_base(config, name, name_place)
            for key in sorted(values.keys() & joined.keys(), key=str):
                if not isinstance(values[key], Imported):
                    raise _set_twice(key, joined, values, f"{set_by[key]} and {name}", name_place)
            set_by.update(dict.fromkeys(values, name))
            joined.update(values)
            joined.places.update(values.places)
            joined.is_open |= values.is_open
        return joined

    def _named_base(self, config: PythonConfig, name: str, place: Place) -> ConfigTable:
        """Return the values of `"path.py"`, or of `"package::path.py"`."""
        package, _, inner = name.rpartition("::")
        if not package:
            path = absolute(name, dirname(config.path))
        elif directory := self._package_folder(config, package, SHIPPED, place):
            # The package's index of models lets the suffix be left out.
            path = absolute(inner if inner.endswith(_SUFFIXES) else f"{inner}.py", directory)
        else:
            return open_table()
        if not path.endswith(_SUFFIXES) and self.exists(path):
            config.bases.add(path)
            raise ConfigError(place, f"the base {name} is not a Python, JSON or YAML file", subject=name)
        base = self.inherit(config, BaseReference(path, name, place))
        if base.uses_read_base:
            problem = f"the base {name} uses read_base(), and the styles cannot mix"
            raise ConfigError(place, problem, "inherit it under `with read_base():`", subject=name)
        return tied_to_scope(base.values, package) if package else base.values

    # `with read_base():`

    def _read_base(self, config: PythonConfig, source: ParsedConfig, statement: ast.ImportFrom) -> ConfigTable:
        module = statement.module or ""
        parts = module.split(".")
        place = source.place(statement)
        if statement.level:
            start: str | None = dirname(source.path) + "/.." * (statement.level - 1)
        else:
            start = self._package_folder(config, parts.pop(0), "", place)
        if start is None:
            return open_table()
        reference = BaseReference(absolute("/".join(parts) + ".py", start), "." * statement.level + module, place)
        values: ConfigTable = deep_copy(self.inherit(config, reference).values, with_attributes=True)
        return values

    def _package_folder(self, config: PythonConfig, package: str, folder: str, place: Place) -> str | None:
        """Return a folder of a package, or else note a doubt. A checkout gets `SHIPPED` only when it is installed."""
        directory = self.files.find_package(package) if package.isidentifier() else None
        if directory and os.path.isdir(f"{directory}/{folder}"):
            return f"{directory}/{folder}"
        config.doubts.append(Doubt(Reason.NOT_INSTALLED, place.location(), "what this base sets", package))
        return None


def _set_twice(key: str, earlier: ConfigTable, later: ConfigTable, names: str, place: Place) -> ConfigError:
    shared = ", ".join(sorted(map(repr, earlier.keys() & later.keys())))
    advice = "bases are joined, not merged: keep one, and make the change in this file"
    related = (table.places[key].location("set at") for table in (earlier, later) if key in table.places)
    return ConfigError(place, f"the bases {names} both set {shared}", advice, *related, subject=key)


def _names_bases(statement: ast.Assign) -> bool:
    target = statement.targets[0]
    return isinstance(target, ast.Name) and target.id == BASE


def _lazy_import(source: ParsedConfig) -> Place | None:
    """Return the first import from outside the standard library, unless `_base_ = ...` comes before it."""
    for statement in source.body:
        match statement:
            case ast.Assign() if _names_bases(statement):
                break
            case ast.ImportFrom("mmengine", [ast.alias("Config")]):
                continue
            case ast.ImportFrom(module, _, level) if level or _is_outside_module(module or ""):
                return source.place(statement)
            case ast.Import(aliases) if any(_is_outside_module(alias.name) for alias in aliases):
                return source.place(statement)
    return None


def _is_outside_module(name: str) -> bool:
    return name.partition(".")[0] not in sys.stdlib_module_names and not name.startswith("mmengine.config")
