"""Dataclasses and named tuples: classes whose constructors follow from their fields."""

from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import MODELS, Context, argument, model
from indexer.interpreter.hierarchy import TYPE, is_fully_read, resolution_order
from indexer.interpreter.known import dotted_name, has_gap, is_unclear, text_of
from indexer.interpreter.values import (
    MISSING,
    Class,
    External,
    Gap,
    Instance,
    Keywords,
    Native,
    Partial,
    Unknown,
    Value,
)
from indexer.source import facts as f

_DATACLASS = ("dataclasses.dataclass", "pydantic.dataclasses.dataclass")


def _fields(cls: Class) -> dict[str, Value]:
    """Each field with what the class body assigns to it, or MISSING."""
    found: dict[str, Value] = {}
    for base in reversed(resolution_order(cls)):
        if isinstance(base, Class) and (base.is_dataclass or base is cls):
            for name, (statement, _) in base.scope.annotated.items():
                if not any(word.endswith(("ClassVar", "KW_ONLY")) for word in f.words(statement.annotation)):
                    found[name] = base.scope.names.get(name, found.get(name, MISSING))
    return found


def _options(written: Value) -> Keywords:
    """What a call of `field` was given, or the same for a plain default."""
    if isinstance(written, Instance) and dotted_name(written.of) == "dataclasses.field":
        return written.keywords
    return {} if written is MISSING else {"default": written}


def _field_values(context: Context, cls: Class, args: list[Value], keywords: Keywords) -> Keywords:
    fields = {name: _options(written) for name, written in _fields(cls).items()}
    positional = [name for name, options in fields.items() if options.get("init", True) and not options.get("kw_only")]
    is_vague = has_gap(args) or "**" in keywords or (bool(args) and not is_fully_read(cls))
    given = keywords | ({} if is_vague else dict(zip(positional, args, strict=False)))
    values = {}
    for name, options in fields.items():
        if name in given or is_vague:
            values[name] = given.get(name, Unknown(f"the argument {name} is not known"))
        elif "default_factory" in options:
            values[name] = context.call(options["default_factory"], [])
        elif "default" in options:
            values[name] = options["default"]
        elif name in positional:
            values[name] = context.fail("TypeError", f"{cls.definition.name} needs {name!r}")
    return values


def _start(context: Context, cls: Class, args: list[Value], keywords: Keywords) -> Value:
    if args and isinstance(instance := args[0], Instance):
        values = _field_values(context, cls, args[1:], keywords)
        passed_on = [name for name in values if _is_init_only(cls, name)]
        for name in [name for name in values if name not in passed_on]:
            context.set_attribute(instance, name, values[name], plainly=True)
        if isinstance(after := context.special(instance, "__post_init__"), Partial):
            context.call(after, [values[name] for name in passed_on])
    return None


def _is_init_only(cls: Class, name: str) -> bool:
    homes = (base for base in resolution_order(cls) if isinstance(base, Class) and name in base.scope.annotated)
    return any(word.endswith("InitVar") for word in f.words(next(homes).scope.annotated[name][0].annotation))


def _same(context: Context, cls: Class, args: list[Value], keywords: Keywords) -> Value:
    if len(args) != 2 or is_unclear(args[1]):
        return Unknown()
    if getattr(args[0], "of", None) is not getattr(args[1], "of", None):
        return False
    names = [name for name, written in _fields(cls).items() if _options(written).get("compare", True)]
    ones, others = (tuple(context.attribute(side, name) for name in names) for side in args)
    return operators.compare(context, "==", ones, others)


@model(*_DATACLASS)
def _dataclass(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not args:
        return Partial(External(_DATACLASS[0]), [], keywords)
    if isinstance(cls := args[0], Class):
        cls.is_dataclass = True
        for option, name, method in (("init", "__init__", _start), ("eq", "__eq__", _same)):
            if keywords.get(option, True):
                cls.generated[name] = Native(partial(method, context, cls), binding="instance")
    return cls


@model("dataclasses.is_dataclass")
def _is_dataclass(context: Context, args: list[Value], keywords: Keywords) -> Value:
    cls = subject.of if isinstance(subject := argument(args, keywords, 0, "obj"), Instance) else subject
    if not isinstance(cls, Class):
        return context.unknown(subject) if is_unclear(subject) else False
    is_one = any(isinstance(base, Class) and base.is_dataclass for base in resolution_order(cls))
    return True if is_one else False if is_fully_read(cls) else Unknown()


@model("dataclasses.fields")
def _list_fields(context: Context, args: list[Value], keywords: Keywords) -> Value:
    cls = subject.of if isinstance(subject := argument(args, keywords, 0, "obj"), Instance) else subject
    if not isinstance(cls, Class) or not is_fully_read(cls):
        return MISSING
    names = [name for name in _fields(cls) if not _is_init_only(cls, name)]
    return tuple(context.call(External("types.SimpleNamespace"), [], {"name": name, "**": Gap()}) for name in names)


@model("dataclasses.replace")
def _replace(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not (args and isinstance(instance := args[0], Instance) and isinstance(instance.of, Class)):
        return MISSING
    names = [name for name, written in _fields(instance.of).items() if _options(written).get("init", True)]
    return context.call(instance.of, [], {name: context.attribute(instance, name) for name in names} | keywords)


def _new_tuple(context: Context, cls: Class, args: list[Value], keywords: Keywords) -> Value:
    values = _field_values(context, cls, args[1:], keywords)
    made = Instance(args[0], args[1:], keywords, context.new_dict(is_namespace=True), content=tuple(values.values()))
    made.attributes.entries.update(values.items())
    return made


@model("typing.NamedTupleMeta.__init__")
def _make_tuple_class(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(cls := args[0], Class) and not any(isinstance(base, Class) for base in cls.bases):
        cls.generated["__new__"] = Native(partial(_new_tuple, context, cls))
        cls.generated["_fields"] = tuple(_fields(cls))
    return None


@model("collections.namedtuple")
def _named_tuple(context: Context, args: list[Value], keywords: Keywords) -> Value:
    title, names = text_of(argument(args, keywords, 0, "typename")), argument(args, keywords, 1, "field_names")
    fields = list(names.replace(",", " ").split()) if isinstance(names, str) else context.items(names)
    defaults = context.items(keywords.get("defaults") or ())
    if title is None or has_gap(defaults) or not all(isinstance(name, str) for name in fields):
        return MISSING
    namespace = context.new_dict()
    namespace.entries.update(zip(map(str, fields[::-1]), reversed(defaults), strict=False))
    cls = context.make_class(TYPE, title, [External("builtins.tuple")], namespace, {})
    if isinstance(cls, Class):
        cls.scope.annotated = {str(name): (f.Assign([], None), None) for name in fields}
        MODELS["typing.NamedTupleMeta.__init__"](context, [cls], {})
    return cls
