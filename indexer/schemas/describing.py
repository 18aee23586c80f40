"""Writes classes, functions and modules down as lockfile records."""

from collections.abc import Iterator

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, possible_items, primary, sequence_items, to_json
from indexer.interpreter.values import Class, Function, Instance, Module, Value
from indexer.lock.records import ClassRecord, Method, ModuleRecord, ParameterRecord, Variable
from indexer.plumbing.codec import ABSENT
from indexer.schemas.fields import is_class_variable, read_field
from indexer.schemas.inspector import Inspector, member, members
from indexer.schemas.options import read_options
from indexer.schemas.unmodelled import unmodelled
from indexer.schemas.validators import read_post_init, read_validators
from indexer.source.printer import show, show_optional

_MAX_SOURCE = 400
"""A longer class variable is data, such as a list of labels, and would swell the lockfile."""


def describe_class(
    inspector: Inspector, cls: Class, file: str | None, exports: list[str], needed: list[Value]
) -> ClassRecord:
    """Return the record of a class, with its own members only. The classes that it refers to are added to `needed`."""
    needed += hierarchy.bases_of(cls)
    functions = {}
    for name, value in members(cls.scope).items():
        function = primary(value)
        if isinstance(function, Function):
            functions[name] = function
    field_names = []
    for name, (_, annotation) in cls.scope.annotated.items():
        if not is_class_variable(inspector, annotation):
            field_names.append(name)
    attribute_names = {**cls.scope.annotated, **cls.scope.assigned}
    variable_names = [name for name in attribute_names if name not in field_names and name not in functions]
    return ClassRecord(
        target=cls.target,
        file=file,
        bases=tuple(base_names(inspector, cls)),
        doc=cls.definition.doc,
        exports=tuple(sorted(exports)),
        dataclass=cls.is_dataclass,
        options=read_options(inspector, cls),
        fields=tuple(read_field(inspector, cls, name, needed) for name in field_names),
        validators=(*read_validators(inspector, cls), *read_post_init(inspector, cls), *unmodelled(inspector, cls)),
        methods=tuple(describe_function(function, name) for name, function in functions.items()),
        variables=tuple(_describe_variable(cls, name) for name in variable_names),
    )


def base_names(inspector: Inspector, cls: Class) -> Iterator[str]:
    """Yield the dotted name of each base but `object`. A base that has none is given as it is written."""
    written = [show(base) for base in cls.definition.bases]
    if len(written) != len(cls.bases):  # as with `class A(*bases)`
        written = ["(unknown)"] * len(cls.bases)
    for base, source in zip(cls.bases, written, strict=True):
        name = dotted_name(base) or source
        if name != "builtins.object":
            yield inspector.upstreams.target(name)


def _describe_variable(cls: Class, name: str) -> Variable:
    statement = cls.scope.assigned.get(name) or cls.scope.annotated[name][0]
    source = show_optional(statement.value)
    value = ABSENT
    if source and len(source) > _MAX_SOURCE:
        source = source[:_MAX_SOURCE] + "..."
    elif name in cls.scope.names:
        value = to_json(member(cls.scope, name))
    return Variable(name, show_optional(statement.annotation), source, value, statement.doc)


def describe_function(function: Function, name: str | None = None) -> Method:
    """Return the signature and the docstring of a function or method. `name` is for one that has been given another."""
    definition = function.definition
    parameters = []
    for parameter in definition.parameters:
        default = show_optional(parameter.default)
        annotation = show_optional(parameter.annotation)
        parameters.append(ParameterRecord(parameter.name, default, annotation, parameter.kind))
    returns = show_optional(definition.returns)
    return Method(name or definition.name, tuple(parameters), returns, function.binding, definition.doc)


def public_members(module: Module) -> dict[str, Value]:
    """Return what `__all__` lists, or else the public classes and functions that the module itself defines."""
    values = {name: primary(value) for name, value in members(module.scope).items()}
    declared = sequence_items(values.get("__all__"))
    if declared is not None:
        return {name: values[name] for name in possible_items(declared) if isinstance(name, str) and name in values}
    public: dict[str, Value] = {}
    for name, value in values.items():
        if not name.startswith("_") and isinstance(value, (Class, Function)) and value.scope.module is module:
            public[name] = value
    return public


def describe_module(module: Module, file: str | None, needed: list[Value]) -> ModuleRecord:
    """Return the record of a module. Its public classes are added to `needed`."""
    functions = []
    class_names = []
    for name, value in public_members(module).items():
        if isinstance(value, Function):
            functions.append(describe_function(value, name))
        elif isinstance(value, Class):
            class_names.append(value.target)
            needed.append(value)
    return ModuleRecord(module.name, file, module.doc, tuple(functions), tuple(class_names))


def exported_names(inspector: Inspector) -> dict[int, list[str]]:
    """Return, by the identity of each class and instance, the other dotted names under which the tree offers it."""
    names: dict[int, list[str]] = {}
    for module in inspector.modules.values():
        if module.is_dependency:
            continue
        for name, held in module.scope.names.objects().items():
            value = primary(held)
            if _is_exported(module, name, value):
                names.setdefault(id(value), []).append(f"{module.name}.{name}")
    return names


def _is_exported(module: Module, name: str, value: Value) -> bool:
    """Tell whether a module offers a value to others under a name, and does not merely import it for its own use."""
    dotted = f"{module.name}.{name}"
    is_package = (module.path or "").endswith("/__init__.py")
    if isinstance(value, Class):
        return is_package and dotted != value.target and value.target.startswith(f"{module.name}.")
    if isinstance(value, Instance) and dotted != value.variable:
        is_renamed = not value.variable.endswith(f".{name}")  # as by `BACKBONES = MODELS`
        return is_package or is_renamed
    return False
