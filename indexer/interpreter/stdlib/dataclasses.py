"""Dataclasses and named tuples: classes whose constructors follow from their fields."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.expressions import look_up
from indexer.interpreter.hierarchy import FROZEN, TYPE, is_fully_read, resolution_order, type_of
from indexer.interpreter.known import dotted_name, has_gap, is_unclear
from indexer.interpreter.models import Model, model
from indexer.interpreter.stdlib.classes import partly_known
from indexer.interpreter.values import (
    MISSING,
    Class,
    Deferred,
    Dict,
    External,
    Instance,
    Keywords,
    List,
    Native,
    Partial,
    Unknown,
    Value,
)
from indexer.source import facts

_KEYWORD_ONLY = "(keyword only)"
"""The mark, among a class's generated members, of `@dataclass(kw_only=...)`."""


class _DataclassField(NamedTuple):
    options: Keywords
    """What a call of `field` was given, or the same for a plain default. It always has `kw_only`."""
    is_init_only: bool
    """It is an `InitVar`, which goes to `__post_init__` and is not kept."""

    @property
    def is_parameter(self) -> bool:
        return bool(self.options.get("init", True))


_Fields = dict[str, _DataclassField]


def dataclass_fields(context: Context, cls: Class) -> _Fields:
    """Return the fields of a class, those of its dataclass ancestors first."""
    fields: _Fields = {}
    for base in reversed(resolution_order(cls)):
        if not (isinstance(base, Class) and (base.is_dataclass or base is cls)):
            continue
        context.spend(len(base.scope.annotated))
        is_keyword_only = base.generated.get(_KEYWORD_ONLY, False)
        for name, (_statement, annotation) in base.scope.annotated.items():
            marker = _outermost_name(annotation)
            if marker == "dataclasses.KW_ONLY":
                is_keyword_only = True
            elif marker != "typing.ClassVar":
                is_init_only = marker == "dataclasses.InitVar"
                options = _options(base.scope.names.get(name, MISSING), inherited=fields.get(name))
                fields[name] = _DataclassField({"kw_only": is_keyword_only} | options, is_init_only)
    return fields


def _outermost_name(annotation: Value) -> str | None:
    """Return `typing.ClassVar` for `ClassVar[int]`, however that was imported.

    Of an annotation that has not been evaluated only this name is looked up, as `dataclasses` itself does.
    """
    if not isinstance(annotation, Deferred):
        return dotted_name(annotation)
    node = annotation.expression
    while isinstance(node, (facts.Subscript, facts.Quoted)):
        node = node.value
    first, dot, rest = (facts.dotted(node) or "").partition(".")
    start = dotted_name(look_up(first, annotation.scope)) if first else None
    return start and start + dot + rest


def _options(assigned: Value, inherited: _DataclassField | None) -> Keywords:
    """Return the options of a field, given what the class body assigns to it."""
    if isinstance(assigned, Instance) and dotted_name(assigned.of) == "dataclasses.field":
        return assigned.keywords
    if assigned is MISSING:
        return inherited.options if inherited else {}
    return {"default": assigned}


def _stored_fields(context: Context, cls: Class) -> _Fields:
    return {name: field for name, field in dataclass_fields(context, cls).items() if not field.is_init_only}


def _field_values(
    context: Context, cls: Class, fields: _Fields, args: tuple[Value, ...], keywords: Keywords
) -> Keywords:
    """Return the value of each field after a call of the constructor."""
    # A base that we do not read may have fields of its own, which would take the first positions.
    is_vague = has_gap(args) or "**" in keywords or (bool(args) and not is_fully_read(cls))
    arguments = dict(keywords)
    if not is_vague:
        positional = [name for name, field in fields.items() if field.is_parameter and not field.options["kw_only"]]
        arguments.update(zip(positional, args, strict=False))

    values = {}
    for name, field in fields.items():
        if name in arguments:
            values[name] = arguments[name]
        elif is_vague:
            values[name] = Unknown(f"the argument {name} is not known")
        elif "default_factory" in field.options:
            values[name] = context.call(field.options["default_factory"], [])
        elif "default" in field.options:
            values[name] = field.options["default"]
        elif field.is_parameter:
            values[name] = context.fail("TypeError", f"{cls.definition.name} needs {name!r}")
    return values


def _attributes(context: Context, instance: Value, names: Iterable[str]) -> Keywords:
    return {name: context.attribute(instance, name) for name in names}


def _generate(context: Context, cls: Class, name: str, method: Callable[..., Value], binding: str = "instance") -> None:
    """Give the class a method. That is written as a model is, with the class before its other parameters."""
    method_model = Model(name, partial(method, cls))
    cls.generated[name] = Native(partial(method_model.run, context), binding=binding)


# Dataclasses


@model("dataclasses.dataclass", "pydantic.dataclasses.dataclass")
def _dataclass(context: Context, cls: Value = None, /, **options: Value) -> Value:
    if cls is None:
        return Partial(External("dataclasses.dataclass"), [], options)
    if isinstance(cls, Class):
        cls.is_dataclass = True
        cls.generated[_KEYWORD_ONLY] = options.get("kw_only", False)
        if options.get("frozen"):
            cls.generated[FROZEN] = True
        if options.get("init", True):
            _generate(context, cls, "__init__", partial(_generated_init, dataclass_fields(context, cls)))
        if options.get("eq", True):
            _generate(context, cls, "__eq__", _generated_eq)
    return cls


def _generated_init(
    fields: _Fields, cls: Class, context: Context, instance: Instance, /, *args: Value, **keywords: Value
) -> Value:
    init_only_values = []
    for name, value in _field_values(context, cls, fields, args, keywords).items():
        if fields[name].is_init_only:
            init_only_values.append(value)
        else:
            context.write(instance.attributes, name, value)
    if not is_fully_read(cls):
        context.open(instance.attributes, "it may be a field of a base outside the tree")
    post_init = context.special(instance, "__post_init__")
    if isinstance(post_init, Partial):
        context.call(post_init, init_only_values)
    return None


def _generated_eq(cls: Class, context: Context, one: Value, other: Value) -> Value:
    if is_unclear(other):
        return Unknown()
    if type_of(one) is not type_of(other):
        return False
    names = [name for name, field in _stored_fields(context, cls).items() if field.options.get("compare", True)]
    left = tuple(_attributes(context, one, names).values())
    right = tuple(_attributes(context, other, names).values())
    return operators.compare(context, "==", left, right)


def _class_of(class_or_instance: Value) -> Value:
    return class_or_instance.of if isinstance(class_or_instance, Instance) else class_or_instance


@model("dataclasses.is_dataclass")
def _is_dataclass(context: Context, obj: Value) -> Value:
    cls = _class_of(obj)
    if not isinstance(cls, Class):
        return context.unknown(obj) if is_unclear(obj) else False
    if any(isinstance(base, Class) and base.is_dataclass for base in resolution_order(cls)):
        return True
    return False if is_fully_read(cls) else Unknown()


@model("dataclasses.fields")
def _list_fields(context: Context, subject: Value) -> Value:
    cls = _class_of(subject)
    if not isinstance(cls, Class) or not is_fully_read(cls):
        return MISSING
    return tuple(partly_known(context, name=name) for name in _stored_fields(context, cls))


@model("dataclasses.replace")
def _replace(context: Context, instance: Instance, /, **changes: Value) -> Value:
    cls = instance.of
    if not isinstance(cls, Class):
        return MISSING
    names = [name for name, field in _stored_fields(context, cls).items() if field.is_parameter]
    return context.call(cls, [], _attributes(context, instance, names) | changes)


@model("dataclasses.asdict")
def _as_dict(context: Context, obj: Instance) -> Value:
    cls = obj.of
    if not isinstance(cls, Class) or not is_fully_read(cls):
        return MISSING
    table = context.new_dict()
    for name in _stored_fields(context, cls):
        value = context.attribute(obj, name)
        if isinstance(value, (Instance, List, Dict)):
            value = Unknown()  # `asdict` converts these too, which we do not follow
        context.put(table, name, value)
    return table


# Named tuples


@model("typing.NamedTupleMeta.__init__")
def _init_tuple_class(context: Context, cls: Class, *statement: Value) -> Value:
    extends_named_tuple = any(isinstance(base, Class) for base in cls.bases)
    if not extends_named_tuple:
        cls.generated["_fields"] = tuple(dataclass_fields(context, cls))
        _generate(context, cls, "__new__", _new_tuple, "static")
        _generate(context, cls, "_asdict", _tuple_as_dict)
        _generate(context, cls, "_replace", _replace_in_tuple)
    return None


def _new_tuple(cls: Class, context: Context, subclass: Value, /, *args: Value, **keywords: Value) -> Value:
    values = _field_values(context, cls, dataclass_fields(context, cls), args, keywords)
    instance = Instance(subclass, list(args), keywords, context.new_dict(is_namespace=True))
    instance.content = tuple(values.values())
    instance.attributes.entries.update(values.items())
    return instance


def _tuple_as_dict(cls: Class, context: Context, instance: Value) -> Value:
    values = _attributes(context, instance, dataclass_fields(context, cls))
    return context.call(External("builtins.dict"), [], values)


def _replace_in_tuple(cls: Class, context: Context, instance: Instance, /, **changes: Value) -> Value:
    values = _attributes(context, instance, dataclass_fields(context, cls))
    return _new_tuple(cls, context, instance.of, **(values | changes))


def names_given(context: Context, names: Value) -> Sequence[Value]:
    """Return the names that `namedtuple` or `Enum` is given, as `"a b"`, `"a, b"` or an iterable."""
    if isinstance(names, str):
        return names.replace(",", " ").split()
    return context.items(names)


@model("collections.namedtuple")
def _named_tuple(context: Context, typename: str, field_names: Value, *, defaults: Value = None) -> Value:
    items = names_given(context, field_names)
    names = [name for name in items if isinstance(name, str)]
    default_values = context.items(defaults or ())
    if has_gap(default_values) or len(names) < len(items):
        return MISSING
    # Make the class that a `class` statement with the base `NamedTuple` would. The defaults go to the last fields.
    body = context.new_dict()
    body.entries.update(zip(reversed(names), reversed(default_values), strict=False))
    cls = context.make_class(TYPE, typename, [External("typing.NamedTuple")], body, {})
    cls.scope.annotated = {name: (facts.Assign([], None), None) for name in names}
    _init_tuple_class(context, cls)
    return cls
