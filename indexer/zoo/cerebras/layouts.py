"""Turns a profile's outline of a params file into a shape, from the signatures that the tree defines.

The profile says only `loop: {of: [trainer.callbacks.TrainingLoop]}`. That class's constructor gives the keys that the
section `loop` may have, with their types and defaults, so the outline serves every release.
"""

from collections.abc import Iterator
from dataclasses import replace

from indexer.interpreter import hierarchy
from indexer.interpreter.known import to_json
from indexer.interpreter.values import Class, Deferred, Function, Value
from indexer.lock.records import Field, Layout, Shape
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.profiles.schema import SectionOutline
from indexer.schemas.shapes import ANY, Shaper, union
from indexer.source import facts
from indexer.source.printer import show_optional
from indexer.zoo.cerebras.subclasses import SubclassFinder

_PLAIN = SectionOutline()
_UNCHECKED = Shape("unchecked")


def read_layouts(simulation: Simulation, configs: list[Value]) -> Iterator[Layout]:
    """Yield the layouts of each profile that has a model here. `configs` collects the config classes that they use."""
    for profile in simulation.profiles:
        entries = [entry for entry in simulation.ledger.entries if entry.profile is profile]
        if profile.layouts and any(entry.kind == "model" for entry in entries):
            reader = _LayoutReader(simulation, _packages_of(simulation, entries), configs)
            for key, section in profile.layouts.items():
                yield Layout(key, reader.read(section))


def _packages_of(simulation: Simulation, entries: list[Entry]) -> list[str]:
    """Return the tree's packages that hold the registries or the targets of these entries."""
    names = {entry.registry for entry in entries} | {entry.target for entry in entries if entry.target}
    packages = set()
    for package in simulation.library.packages.values():
        if any(name.startswith(f"{package}.") for name in names):
            packages.add(package)
    return sorted(packages)


class _LayoutReader:
    """Gives each section of an outline its shape."""

    def __init__(self, simulation: Simulation, packages: list[str], configs: list[Value]) -> None:
        self._simulation = simulation
        self._packages = packages
        self._configs = configs
        self._subclasses = SubclassFinder(simulation)

    def read(self, section: SectionOutline) -> Shape:
        shape = self._single(section)
        if section.many == "no" or shape is _UNCHECKED:
            return shape
        return Shape("list" if section.many == "always" else "many", (shape,))

    def _single(self, section: SectionOutline) -> Shape:
        """Return the shape of a section, or of one item if it is a list."""
        if section.holds in ("model", "processor"):
            return Shape(section.holds, values=section.name or ("name",), fields=tuple(map(Field, section.moved)))
        if section.holds == "anything":
            return ANY
        if section.holds == "unchecked":
            return _UNCHECKED
        if section.installed:
            return self._installed(section)
        cls = self._find(section.of)
        if section.holds == "subclass":
            return self._choice_of_subclass(cls) if cls else _UNCHECKED
        if section.of and cls is None and not section.keys:
            return _UNCHECKED  # an earlier release, which does not have the class
        return self._mapping(section, cls)

    def _find(self, names: tuple[str, ...]) -> Class | None:
        """Return the first class that one of the zoo's packages has under one of these names."""
        for package in self._packages:
            for name in names:
                found = self._simulation.find(f"{package}.{name}")
                if isinstance(found, Class):
                    return found
        return None

    def _choice_of_subclass(self, base: Class) -> Shape:
        options = [Field(cls.definition.name, shape=self._signature(cls)) for cls in self._subclasses.in_tree(base)]
        return Shape("named", fields=tuple(options))

    def _mapping(self, section: SectionOutline, cls: Class | None) -> Shape:
        """Return the keys of a class's constructor, with the sections that the outline puts under some of them."""
        shape = self._signature(cls) if cls else Shape("keys", strict=not (section.open or section.of))
        # Where the outline lists keys, it also says which are required: other code supplies the rest.
        fields = {field.name: replace(field, required=field.required and not section.keys) for field in shape.fields}
        for key, inner_section in section.keys.items():
            is_required = key in section.required
            if cls and shape.strict and key not in fields and not is_required:
                continue  # this release's constructor does not take it
            inner = self.read(inner_section)
            if not is_required:
                inner = union([inner, Shape("none")])
            fields[key] = Field(key, shape=inner, required=is_required)
        return replace(shape, fields=tuple(fields.values()))

    def _installed(self, section: SectionOutline) -> Shape:
        """Return the shape of a section whose classes lie outside the tree."""
        bases = list(filter(None, map(self._subclasses.installed, section.installed)))
        if len(bases) < len(section.installed):
            return _UNCHECKED
        if section.holds != "subclass":
            return self._signature(bases[0], section)
        options = {}
        for base in bases:
            for cls in self._subclasses.beside(base):
                options[cls.definition.name] = self._signature(cls, section)
        # The zoo's own subclasses are known only by name.
        family = {*options, *(base.definition.name for base in bases)}
        for _, name in self._subclasses.derived_from(family):
            options.setdefault(name, ANY)
        fields = tuple(Field(name, shape=shape) for name, shape in sorted(options.items()))
        package = bases[0].scope.module.name.rpartition(".")[0]
        return Shape("named", name=package, values=section.name, fields=fields)

    def _signature(self, cls: Class, section: SectionOutline = _PLAIN) -> Shape:
        """Return the keys that a class's constructor takes. The shape is `strict` if it takes no others."""
        name = cls.definition.name
        lineage = [base for base in hierarchy.resolution_order(cls) if isinstance(base, Class)]
        if any(base.is_dataclass for base in lineage):
            keys = tuple(map(Field, _annotated_names(lineage))) if section.installed else ()
            is_strict = bool(keys) and hierarchy.is_fully_read(cls) and "__init__" not in cls.scope.definitions
            return Shape("keys", name=name, strict=is_strict, fields=keys)
        constructor = hierarchy.method_of(cls, "__init__")
        if not isinstance(constructor, Function):
            return Shape("keys", name=name, strict=hierarchy.is_fully_read(cls))
        parameters = constructor.definition.parameters
        fields = [Field(key) for key in section.moved]
        for parameter in parameters[1:]:
            if parameter.name in section.nests:
                fields.append(Field(parameter.name, shape=Shape("list", (Shape("named"),)), required=True))
            elif parameter.kind in ("either", "keyword") and parameter.name not in section.moved:
                fields.append(self._field(parameter, constructor))
        is_strict = not section.open and all(parameter.kind != "**" for parameter in parameters)
        return Shape("keys", name=name, strict=is_strict, fields=tuple(fields))

    def _field(self, parameter: facts.Parameter, function: Function) -> Field:
        annotation, default = parameter.annotation, parameter.default
        shape = ANY
        if annotation is not None:
            shape = Shaper(self._simulation, function.scope, self._configs).read(Deferred(annotation, function.scope))
        field = Field(parameter.name, show_optional(annotation) or "", shape, required=default is None)
        if default is None:
            return field
        value = self._simulation.final(Deferred(default, function.scope))
        return replace(field, default=to_json(value), default_source=show_optional(default))


def _annotated_names(classes: list[Class]) -> Iterator[str]:
    """Yield the fields of dataclasses."""
    for cls in classes:
        for statement in cls.definition.body:
            if isinstance(statement, facts.Assign) and statement.annotation:
                yield from facts.words(statement.targets)
