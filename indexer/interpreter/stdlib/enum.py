"""Enums: how their metaclass turns a class body into members, and what the class and its members then do."""

from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import defining, outside_ancestors
from indexer.interpreter.known import content_of, dotted_name
from indexer.interpreter.models import attribute, define, model
from indexer.interpreter.printing import formatted
from indexer.interpreter.stdlib.dataclasses import names_given
from indexer.interpreter.values import MISSING, Class, Dict, EnumMember, External, Function, Instance, Unknown, Value

_DEPENDS_ON_VERSION = "how an enum member prints depends on the Python version; use its .value"


def members_of(cls: Value) -> dict[str, EnumMember]:
    """Return the members of an enum by name, aliases included. Any other value has none."""
    table = cls.generated.get("_member_map_") if isinstance(cls, Class) else None
    if not isinstance(table, Dict):
        return {}
    return {name: member for name, member in table.named().items() if isinstance(member, EnumMember)}


# Making an enum


@model("enum.EnumMeta.__init__")
def _make_members(context: Context, cls: Class, /, *statement: Value, **keywords: Value) -> Value:
    by_name = context.new_dict()
    by_value = context.new_dict(is_namespace=True)
    cls.generated["_member_map_"] = by_name
    values: list[Value] = []
    for name, value in cls.scope.names.named().items():
        if name.startswith("_") or isinstance(value, (Function, Class)):
            continue
        if isinstance(value, Instance) and dotted_name(value.of) == "enum.auto":
            value = _auto_value(context, cls, name, values)
        member = context.held(by_value, value)  # a second name for a value is an alias of the first
        if not isinstance(member, EnumMember):
            member = _new_member(context, cls, name, value)
            context.put(by_value, value, member)
        by_name.entries[name] = member
        cls.scope.names.entries[name] = member
        values.append(value)
    return None


def _auto_value(context: Context, cls: Class, name: str, earlier: list[Value]) -> Value:
    """Return what `auto()` stands for, after the earlier values."""
    context.spend(len(earlier) // 20)  # going through them is cheap, yet a huge enum must use up the budget
    if owner := defining(cls, "_generate_next_value_"):
        arguments: list[Value] = [name, 1, len(earlier), context.new_list(list(earlier))]
        return context.call(owner.scope.names.get("_generate_next_value_"), arguments)
    if "enum.StrEnum" in outside_ancestors(cls):
        return name.lower()
    numbers = [value for value in earlier if isinstance(value, int)]
    if len(numbers) < len(earlier) or numbers != sorted(numbers):
        return Unknown()  # Python's versions differ on what follows such values
    return max(numbers, default=0) + 1


def _new_member(context: Context, cls: Class, name: str, value: Value) -> EnumMember:
    member = EnumMember(cls, [], {}, context.new_dict(is_namespace=True), name=name, value=value)
    args: list[Value] = list(value) if isinstance(value, tuple) else [value]
    if outside_ancestors(cls) & {"builtins.str", "builtins.int", "builtins.float"}:
        member.content = value
    if owner := defining(cls, "__new__"):
        instance = context.call(owner.scope.names.get("__new__"), [cls, *args])
        member.content = MISSING
        if isinstance(instance, Instance):
            member.attributes = instance.attributes
            member.content = instance.content
        member.value = member.attributes.get("_value_", Unknown())
    member.attributes.entries.update(_name_=name, _value_=member.value)
    if defining(cls, "__init__"):
        context.call(context.special(member, "__init__"), args)
    return member


def _make_by_call(base: str, context: Context, value: str, names: Value) -> Value:
    """Stand for `Enum("Kind", "A B")`, or the same with a mapping from names to values."""
    body = context.new_dict()
    if isinstance(names, Dict):
        context.each_pair(names, partial(context.put, body))
    else:
        for name in names_given(context, names):
            auto = context.call(External("enum.auto"), [])
            context.put(body, name if isinstance(name, str) else Unknown(), auto)
    if body.gap:
        return context.unknown(names)
    cls = context.make_class(External("enum.EnumMeta"), value, [External(base)], body, {})
    _make_members(context, cls)
    return cls


for _base in ("enum.Enum", "enum.IntEnum", "enum.StrEnum"):
    define(_base, partial(_make_by_call, _base))


@model("enum.unique")
def _unique(context: Context, cls: Value) -> Value:
    return cls


# The class


@model("enum.EnumMeta.__iter__")
def _distinct_members(context: Context, cls: Class) -> tuple[EnumMember, ...]:
    members = members_of(cls)
    context.spend(len(members) // 10)
    return tuple(dict.fromkeys(members.values()))


@model("enum.EnumMeta.__call__")
def _member_by_value(context: Context, cls: Class, value: Value) -> Value:
    for member in _distinct_members(context, cls):
        is_equal = member is value or operators.equal(context, member.value, value)
        if is_equal:
            return member
        if is_equal is None:
            return context.unknown(value)
    if defining(cls, "_missing_"):
        fallback = context.call(context.attribute(cls, "_missing_"), [value])
        if fallback is not None:
            return fallback
    return context.fail("ValueError", "no member has that value")


@attribute("enum.EnumMeta.__members__")
def _members(context: Context, cls: Class) -> Value:
    return cls.generated.get("_member_map_", Unknown())


@model("enum.EnumMeta.__getitem__")
def _member_by_name(context: Context, cls: Class, name: Value) -> Value:
    return operators.subscript(context, _members(context, cls), name)


@model("enum.EnumMeta.__contains__")
def _contains(context: Context, cls: Class, member: EnumMember) -> Value:
    return member in _distinct_members(context, cls)


@model("enum.EnumMeta.__len__")
def _length(context: Context, cls: Class) -> Value:
    return len(_distinct_members(context, cls))


@model("enum.EnumMeta.__bool__")
def _is_true(context: Context, cls: Class) -> Value:
    return True


# Its members


@attribute("enum.Enum.name")
def _name(context: Context, member: EnumMember) -> Value:
    return member.name


@attribute("enum.Enum.value")
def _value(context: Context, member: EnumMember) -> Value:
    return member.value


@model("enum.Enum.__str__", "builtins.str.__str__")
def _str(context: Context, member: Value) -> Value:
    """This is the model of `str.__str__` too, since `class Kind(str, Enum)` finds that first, yet prints as an enum."""
    if not (isinstance(member, EnumMember) and isinstance(member.of, Class)):
        return content_of(member)
    ancestors = outside_ancestors(member.of)
    if "enum.StrEnum" in ancestors:
        return member.value
    if "enum.IntEnum" in ancestors:
        return Unknown(_DEPENDS_ON_VERSION)
    return f"{member.of.definition.name}.{member.name}"


@model("enum.Enum.__format__")
def _format(context: Context, member: EnumMember, spec: Value) -> Value:
    ancestors = outside_ancestors(member.of)
    if "enum.IntEnum" in ancestors:
        return formatted(context, member.content, "", spec)
    has_mixin = member.content is not MISSING and "enum.StrEnum" not in ancestors
    has_own_str = isinstance(member.of, Class) and defining(member.of, "__str__")
    if has_mixin and not has_own_str:
        return Unknown(_DEPENDS_ON_VERSION)
    return formatted(context, member, "s", spec)
