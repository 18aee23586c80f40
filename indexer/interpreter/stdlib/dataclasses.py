"""Dataclasses and named tuples: classes whose constructors follow from their fields."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import FROZEN, TYPE, is_fully_read, resolution_order, type_of
from indexer.interpreter.known import dotted_name, has_gap, is_unclear
from indexer.interpreter.models import Model, model
from indexer.interpreter.stdlib.classes import partly_known
from indexer.interpreter.values import (
    MISSING,
    Class,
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
from indexer.source import facts as f

_KEYWORD_ONLY = "(keyword only)"


class _Field(NamedTuple):
    options: Keywords
    """What a call of `field` was given, or the same for a plain default."""
    is_init_only: bool


def _fields(context: Context, cls: Class) -> dict[str, _Field]:
    found: dict[str, _Field] = {}
    for base in reversed(resolution_order(cls)):
        if not (isinstance(base, Class) and (base.is_dataclass or base is cls)):
            continue
        context.spend(len(base.scope.annotated))
        is_keyword_only = base.generated.get(_KEYWORD_ONLY, False)
        for name, (statement, _) in base.scope.annotated.items():
            words = {word.rpartition(".")[2] for word in f.words(statement.annotation)}
            if "KW_ONLY" in words:
                is_keyword_only = True
            elif "ClassVar" not in words:
                options = _options(base.scope.names.get(name, MISSING), found.get(name))
                found[name] = _Field({"kw_only": is_keyword_only} | options, "InitVar" in words)
    return found


def _options(written: Value, inherited: _Field | None) -> Keywords:
    if isinstance(written, Instance) and dotted_name(written.of) == "dataclasses.field":
        return written.keywords
    if written is MISSING:
        return inherited.options if inherited else {}
    return {"default": written}


def _field_values(
    context: Context, cls: Class, declared: dict[str, _Field], args: tuple[Value, ...], keywords: Keywords
) -> Keywords:
    fields = {name: field.options for name, field in declared.items()}
    positional = [name for name, options in fields.items() if options.get("init", True) and not options["kw_only"]]
    is_vague = has_gap(args) or "**" in keywords or (bool(args) and not is_fully_read(cls))
    given = keywords if is_vague else keywords | dict(zip(positional, args, strict=False))
    values = {}
    for name, options in fields.items():
        if name in given or is_vague:
            values[name] = given.get(name, Unknown(f"the argument {name} is not known"))
        elif "default_factory" in options:
            values[name] = context.call(options["default_factory"], [])
        elif "default" in options:
            values[name] = options["default"]
        elif options.get("init", True):
            values[name] = context.fail("TypeError", f"{cls.definition.name} needs {name!r}")
    return values


def _generate(context: Context, cls: Class, name: str, method: Callable[..., Value], binding: str = "instance") -> None:
    """Gives the class a method. That is written as a model is, with the class before its other parameters."""
    cls.generated[name] = Native(partial(Model(name, partial(method, cls)).run, context), binding=binding)


def _start(
    fields: dict[str, _Field], cls: Class, context: Context, instance: Instance, /, *args: Value, **keywords: Value
) -> Value:
    passed_on = []
    for name, value in _field_values(context, cls, fields, args, keywords).items():
        if fields[name].is_init_only:
            passed_on.append(value)
        else:
            context.write(instance.attributes, name, value)
    if not is_fully_read(cls):
        context.open(instance.attributes, "it may be a field of a base outside the tree")
    if isinstance(after := context.special(instance, "__post_init__"), Partial):
        context.call(after, passed_on)
    return None


def _same(cls: Class, context: Context, one: Value, other: Value) -> Value:
    if is_unclear(other):
        return Unknown()
    if type_of(one) is not type_of(other):
        return False
    names = [name for name, field in _stored(context, cls).items() if field.options.get("compare", True)]
    ones, others = (tuple(context.attribute(side, name) for name in names) for side in (one, other))
    return operators.compare(context, "==", ones, others)


def _stored(context: Context, cls: Class) -> dict[str, _Field]:
    return {name: field for name, field in _fields(context, cls).items() if not field.is_init_only}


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
            _generate(context, cls, "__init__", partial(_start, _fields(context, cls)))
        if options.get("eq", True):
            _generate(context, cls, "__eq__", _same)
    return cls


def _class_of(subject: Value) -> Value:
    return subject.of if isinstance(subject, Instance) else subject


@model("dataclasses.is_dataclass")
def _is_dataclass(context: Context, obj: Value) -> Value:
    if not isinstance(cls := _class_of(obj), Class):
        return context.unknown(obj) if is_unclear(obj) else False
    if any(isinstance(base, Class) and base.is_dataclass for base in resolution_order(cls)):
        return True
    return False if is_fully_read(cls) else Unknown()


@model("dataclasses.fields")
def _list_fields(context: Context, subject: Value) -> Value:
    if not isinstance(cls := _class_of(subject), Class) or not is_fully_read(cls):
        return MISSING
    return tuple(partly_known(context, name=name) for name in _stored(context, cls))


@model("dataclasses.replace")
def _replace(context: Context, instance: Instance, /, **changes: Value) -> Value:
    if not isinstance(cls := instance.of, Class):
        return MISSING
    names = [name for name, field in _stored(context, cls).items() if field.options.get("init", True)]
    return context.call(cls, [], {name: context.attribute(instance, name) for name in names} | changes)


@model("dataclasses.asdict")
def _as_dict(context: Context, obj: Instance) -> Value:
    if not isinstance(cls := obj.of, Class) or not is_fully_read(cls):
        return MISSING
    made = context.new_dict()
    for name in _stored(context, cls):
        value = context.attribute(obj, name)
        context.put(made, name, Unknown() if isinstance(value, Instance | List | Dict) else value)  # which it converts
    return made


def _new_tuple(cls: Class, context: Context, subclass: Value, /, *args: Value, **keywords: Value) -> Value:
    values = _field_values(context, cls, _fields(context, cls), args, keywords)
    made = Instance(subclass, list(args), keywords, context.new_dict(is_namespace=True), content=tuple(values.values()))
    made.attributes.entries.update(values.items())
    return made


def _tuple_as_dict(cls: Class, context: Context, instance: Value) -> Value:
    values = {name: context.attribute(instance, name) for name in _fields(context, cls)}
    return context.call(External("builtins.dict"), [], values)


def _replace_in_tuple(cls: Class, context: Context, instance: Instance, /, **changes: Value) -> Value:
    values = {name: context.attribute(instance, name) for name in _fields(context, cls)}
    return _new_tuple(cls, context, instance.of, **(values | changes))


@model("typing.NamedTupleMeta.__init__")
def _make_tuple_class(context: Context, cls: Class, *statement: Value) -> Value:
    if not any(isinstance(base, Class) for base in cls.bases):
        cls.generated["_fields"] = tuple(_fields(context, cls))
        _generate(context, cls, "__new__", _new_tuple, "static")
        _generate(context, cls, "_asdict", _tuple_as_dict)
        _generate(context, cls, "_replace", _replace_in_tuple)
    return None


@model("collections.namedtuple")
def _named_tuple(context: Context, typename: str, field_names: Value, *, defaults: Value = None) -> Value:
    given = field_names.replace(",", " ").split() if isinstance(field_names, str) else context.items(field_names)
    names, values = [name for name in given if isinstance(name, str)], context.items(defaults or ())
    if has_gap(values) or len(names) < len(given):
        return MISSING
    namespace = context.new_dict()
    namespace.entries.update(zip(reversed(names), reversed(values), strict=False))
    cls = context.make_class(TYPE, typename, [External("typing.NamedTuple")], namespace, {})
    cls.scope.annotated = {name: (f.Assign([], None), None) for name in names}
    _make_tuple_class(context, cls)
    return cls
