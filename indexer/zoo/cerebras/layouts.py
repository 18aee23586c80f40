"""Turns a profile's description of a params file into a shape, from the signatures that the tree defines."""

import os
from collections.abc import Iterator
from dataclasses import replace
from posixpath import dirname

from indexer.interpreter import hierarchy
from indexer.interpreter.known import primary, to_json
from indexer.interpreter.values import Class, Deferred, External, Function, Value
from indexer.lock.records import Field, Layout, Shape
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Section
from indexer.schemas.shapes import ANY, Shaper, union
from indexer.source import facts as f
from indexer.source.printer import show_optional
from indexer.source.sketch import Sketch

_PLAIN = Section()
_UNCHECKED = Shape("unchecked")


def read_layouts(m: Simulation, configs: list[Value]) -> Iterator[Layout]:
    for profile in m.profiles:
        owners = (
            dotted
            for entry in m.ledger.entries
            if entry.profile is profile
            for dotted in (entry.registry, entry.target or "")
        )
        packages = {
            name for dotted in set(owners) for name in m.library.packages.values() if dotted.startswith(f"{name}.")
        }
        if any(entry.profile is profile and entry.kind == "model" for entry in m.ledger.entries):
            reader = _Reader(m, sorted(packages), configs)
            yield from (Layout(key, reader.read(section)) for key, section in profile.layouts.items())


class _Reader:
    def __init__(self, m: Simulation, packages: list[str], configs: list[Value]) -> None:
        self._m, self._packages, self._configs = m, packages, configs
        self._bases: dict[str, set[str]] | None = None

    def read(self, section: Section) -> Shape:
        shape = self._one(section)
        if section.many == "no" or shape is _UNCHECKED:
            return shape
        return Shape("list", (shape,)) if section.many == "always" else Shape("many", (shape,))

    def _one(self, section: Section) -> Shape:
        if section.holds in ("model", "processor"):
            return Shape(section.holds, values=section.name or ("name",), fields=tuple(map(Field, section.moved)))
        if section.holds != "keys" and section.holds != "subclass":
            return ANY if section.holds == "anything" else _UNCHECKED
        if section.installed:
            return self._installed(section)
        cls = self._find(section.of)
        if section.holds == "subclass":
            options = (
                [Field(it.definition.name, shape=self._signature(it)) for it in self._subclasses(cls)] if cls else []
            )
            return Shape("named", fields=tuple(options)) if cls else _UNCHECKED
        if section.of and cls is None and not section.keys:
            return _UNCHECKED
        shape = self._signature(cls) if cls else Shape("keys", strict=not (section.open or section.of))
        fields = {field.name: replace(field, required=field.required and not section.keys) for field in shape.fields}
        for key, inner in section.keys.items():
            is_required = key in section.required
            if cls is None or key in fields or not shape.strict or is_required:
                inner_shape = self.read(inner)
                fields[key] = Field(
                    key,
                    shape=inner_shape if is_required else union([inner_shape, Shape("none")]),
                    required=is_required,
                )
        return replace(shape, fields=tuple(fields.values()))

    def _installed(self, section: Section) -> Shape:
        """A section whose classes lie outside the tree."""
        bases = [cls for name in section.installed if (cls := self._reveal(name))]
        if len(bases) < len(section.installed):
            return _UNCHECKED
        if section.holds != "subclass":
            return self._signature(bases[0], section)
        options = {cls.definition.name: self._signature(cls, section) for it in bases for cls in self._neighbours(it)}
        # The zoo's own subclasses are known only by name.
        known = {*options, *(base.definition.name for base in bases)}
        for sketch in self._m.library.sketch_all().values():
            for name, base_names in _classes_in(sketch):
                if not known.isdisjoint(base_names):
                    options.setdefault(name, ANY)
        fields = tuple(Field(name, shape=shape) for name, shape in sorted(options.items()))
        return Shape("named", name=bases[0].scope.module.name.rpartition(".")[0], values=section.name, fields=fields)

    def _reveal(self, dotted: str) -> Class | None:
        if not self._m.library.locate(dotted.rpartition(".")[0]):
            return None
        with self._m.aside():
            found = primary(self._m.reveal(External(dotted)))
        return found if isinstance(found, Class) else None

    def _neighbours(self, base: Class) -> Iterator[Class]:
        """The subclasses of an installed class in its own directory."""
        module = base.scope.module
        folder, package = dirname(module.path or ""), module.name.rpartition(".")[0]
        files = sorted(name for name in os.listdir(folder) if name.endswith(".py"))
        written: list[tuple[str, str, set[str]]] = []
        for file in files:
            for name, bases in _classes_in(self._m.library.sketch(f"{folder}/{file}")):
                written.append((file, name, bases))
        known = {base.definition.name}
        while fresh := [it for it in written if it[1] not in known and known & it[2]]:
            known.update(name for _, name, _ in fresh)
            yield from filter(None, (self._reveal(f"{package}.{file[:-3]}.{name}") for file, name, _ in fresh))

    def _find(self, names: tuple[str, ...]) -> Class | None:
        found = (self._m.find(f"{package}.{name}") for package in self._packages for name in names)
        return next((cls for cls in found if isinstance(cls, Class)), None)

    def _signature(self, cls: Class, section: Section = _PLAIN) -> Shape:
        """The keys that a class's constructor takes. It is `strict` if it takes no others."""
        function = hierarchy.method_of(cls, "__init__")
        ancestors = [base for base in hierarchy.resolution_order(cls) if isinstance(base, Class)]
        if any(base.is_dataclass for base in ancestors):
            annotated = (
                it for base in ancestors for it in base.definition.body if type(it) is f.Assign and it.annotation
            )
            keys = tuple(Field(name) for it in annotated for name in f.words(it.targets) if section.installed)
            is_strict = bool(keys) and hierarchy.is_fully_read(cls) and "__init__" not in cls.scope.definitions
            return Shape("keys", name=cls.definition.name, strict=is_strict, fields=keys)
        if not isinstance(function, Function):
            return Shape("keys", name=cls.definition.name, strict=hierarchy.is_fully_read(cls))
        fields = [Field(name) for name in section.moved]
        for parameter in function.definition.parameters[1:]:
            if parameter.name in section.nests:
                fields.append(Field(parameter.name, shape=Shape("list", (Shape("named"),)), required=True))
            elif parameter.kind in ("either", "keyword") and parameter.name not in section.moved:
                annotation, default = parameter.annotation, parameter.default
                shaper = Shaper(self._m, function.scope, self._configs)
                field = Field(
                    parameter.name,
                    show_optional(annotation) or "",
                    ANY if annotation is None else shaper.read(Deferred(annotation, function.scope)),
                    required=default is None,
                    default_source=show_optional(default),
                )
                fields.append(
                    field
                    if default is None
                    else replace(field, default=to_json(self._m.final(Deferred(default, function.scope))))
                )
        is_strict = not section.open and all(parameter.kind != "**" for parameter in function.definition.parameters)
        return Shape("keys", name=cls.definition.name, strict=is_strict, fields=tuple(fields))

    def _subclasses(self, base: Class) -> list[Class]:
        """Every subclass in the tree, found by reading the files that name a known one as a base."""
        library = self._m.library
        if self._bases is None:
            self._bases = {path: _base_names(sketch) for path, sketch in library.sketch_all().items()}
        read: set[str] = set()
        while True:
            found = [
                cls
                for cls in self._m.trace.classes
                if base in hierarchy.resolution_order(cls) and "<" not in cls.target
            ]
            names = {cls.definition.name for cls in found}
            fresh = sorted(
                path for path, bases in self._bases.items() if path not in read and not names.isdisjoint(bases)
            )
            if not fresh:
                return sorted((cls for cls in found if cls is not base), key=lambda cls: cls.target)
            read.update(fresh)
            library.preload(fresh)
            for path in fresh:
                self._m.find(library.names[path])


def _base_names(sketch: Sketch) -> set[str]:
    return {name for _, bases in _classes_in(sketch) for name in bases}


def _classes_in(sketch: Sketch) -> Iterator[tuple[str, set[str]]]:
    """Yield the name of each class of a file, with the last names of its bases as their own modules spell them."""
    originals = {statement.alias: statement.name for statement in sketch.imports if statement.alias and statement.name}
    for binding in sketch.bindings:
        if binding.kind == "class":
            bases = (originals.get(word, word) for word in binding.words.split())
            yield binding.name, {base.rpartition(".")[2] for base in bases}
