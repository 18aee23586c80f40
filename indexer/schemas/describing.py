"""Writes classes, functions and modules down as lockfile records."""

from collections.abc import Iterator

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, possible_items, primary, sequence_items, to_json
from indexer.interpreter.values import Class, Function, Instance, Module, Value
from indexer.lock.records import ClassRecord, Method, ModuleRecord, ParameterRecord, Variable
from indexer.plumbing.codec import ABSENT
from indexer.schemas.classes import read_options, unmodelled
from indexer.schemas.fields import is_class_variable, read_field
from indexer.schemas.inspector import Inspector, member, members
from indexer.schemas.validators import read_post_init, read_validators
from indexer.source.printer import show, show_optional

_MAX_SOURCE = 400


def base_names(m: Inspector, cls: Class) -> Iterator[str]:
    written = [show(node) for node in cls.definition.bases]
    for number, base in enumerate(cls.bases):
        name = dotted_name(base) or (written[number] if len(written) == len(cls.bases) else "(unknown)")
        if name != "builtins.object":
            yield m.upstreams.target(name)


def describe_class(m: Inspector, cls: Class, file: str | None, exports: list[str], needed: list[Value]) -> ClassRecord:
    """`needed` collects the other classes that the record refers to."""
    needed += hierarchy.bases_of(cls)
    scope = cls.scope
    own = {name: primary(value) for name, value in members(scope).items()}
    functions = {name: value for name, value in own.items() if isinstance(value, Function)}
    field_names = [name for name, (_, annotation) in scope.annotated.items() if not is_class_variable(m, annotation)]
    variables = [
        name for name in {**scope.annotated, **scope.assigned} if name not in field_names and name not in functions
    ]
    return ClassRecord(
        cls.target,
        file,
        tuple(base_names(m, cls)),
        cls.definition.doc,
        tuple(sorted(exports)),
        cls.is_dataclass,
        read_options(m, cls),
        tuple(read_field(m, cls, name, needed) for name in field_names),
        (*read_validators(m, cls), *read_post_init(m, cls), *unmodelled(m, cls)),
        tuple(describe_function(function, name) for name, function in functions.items()),
        tuple(_variable(cls, name) for name in variables),
    )


def _variable(cls: Class, name: str) -> Variable:
    statement = cls.scope.assigned.get(name) or cls.scope.annotated[name][0]
    source = show_optional(statement.value)
    if source and len(source) > _MAX_SOURCE:
        return Variable(name, show_optional(statement.annotation), source[:_MAX_SOURCE] + "...", doc=statement.doc)
    value = to_json(member(cls.scope, name)) if name in cls.scope.names else ABSENT
    return Variable(name, show_optional(statement.annotation), source, value, statement.doc)


def describe_function(function: Function, name: str | None = None) -> Method:
    definition = function.definition
    parameters = (
        ParameterRecord(p.name, show_optional(p.default), show_optional(p.annotation), p.kind)
        for p in definition.parameters
    )
    return Method(
        name or definition.name, tuple(parameters), show_optional(definition.returns), function.binding, definition.doc
    )


def public_members(module: Module) -> dict[str, Value]:
    """What `__all__` lists, or else the public names that the module itself defines."""
    names = {name: primary(value) for name, value in members(module.scope).items()}
    if (declared := sequence_items(names.get("__all__"))) is not None:
        return {name: names[name] for name in possible_items(declared) if isinstance(name, str) and name in names}
    return {
        name: value
        for name, value in names.items()
        if not name.startswith("_") and isinstance(value, Class | Function) and value.scope.module is module
    }


def describe_module(module: Module, file: str | None, needed: list[Value]) -> ModuleRecord:
    public = public_members(module)
    classes = [value for value in public.values() if isinstance(value, Class)]
    needed += classes
    functions = (describe_function(value, name) for name, value in public.items() if isinstance(value, Function))
    return ModuleRecord(module.name, file, module.doc, tuple(functions), tuple(cls.target for cls in classes))


def exported_names(m: Inspector) -> dict[int, list[str]]:
    """By the identity of each class and instance, the other dotted names under which the tree offers it."""
    found: dict[int, list[str]] = {}
    for module in m.modules.values():
        if module.is_dependency:
            continue
        is_package = (module.path or "").endswith("/__init__.py")
        for name, value in module.scope.names.named().items():
            dotted = f"{module.name}.{name}"
            if isinstance(value := primary(value), Class):
                is_offered = is_package and dotted != value.target and value.target.startswith(f"{module.name}.")
            else:
                is_alias = isinstance(value, Instance) and not value.variable.endswith(f".{name}")
                is_offered = isinstance(value, Instance) and dotted != value.variable and (is_package or is_alias)
            if is_offered:
                found.setdefault(id(value), []).append(dotted)
    return found
