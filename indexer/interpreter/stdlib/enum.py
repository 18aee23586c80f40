"""Enums."""

from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import defining, outside_ancestors
from indexer.interpreter.known import content_of, dotted_name
from indexer.interpreter.models import attribute, define, model
from indexer.interpreter.printing import formatted
from indexer.interpreter.values import MISSING, Class, Dict, EnumMember, External, Function, Instance, Unknown, Value

_BY_VERSION = "how an enum member prints depends on the Python version; use its .value"


def members_of(cls: Value) -> dict[str, EnumMember]:
    """By name, aliases included."""
    table = cls.generated.get("_member_map_") if isinstance(cls, Class) else None
    found = table.named() if isinstance(table, Dict) else {}
    return {name: member for name, member in found.items() if isinstance(member, EnumMember)}


@model("enum.EnumMeta.__iter__")
def _distinct(context: Context, cls: Class) -> tuple[EnumMember, ...]:
    members = members_of(cls)
    context.spend(len(members) // 10)
    return tuple(dict.fromkeys(members.values()))


@model("enum.EnumMeta.__init__")
def _make_members(context: Context, cls: Class, /, *statement: Value, **keywords: Value) -> Value:
    table = cls.generated["_member_map_"] = context.new_dict()
    values: list[Value] = []
    by_value = context.new_dict(is_namespace=True)
    for name, value in cls.scope.names.named().items():
        if name.startswith("_") or isinstance(value, Function | Class):
            continue
        if isinstance(value, Instance) and dotted_name(value.of) == "enum.auto":
            value = _next_value(context, cls, name, values)
        member = context.held(by_value, value)
        if not isinstance(member, EnumMember):
            member = _new_member(context, cls, name, value)
            context.put(by_value, value, member)
        table.entries[name] = cls.scope.names.entries[name] = member
        values.append(value)
    return None


def _next_value(context: Context, cls: Class, name: str, values: list[Value]) -> Value:
    context.spend(len(values) // 20)
    if home := defining(cls, "_generate_next_value_"):
        arguments: list[Value] = [name, 1, len(values), context.new_list(list(values))]
        return context.call(home.scope.names.get("_generate_next_value_"), arguments)
    if "enum.StrEnum" in outside_ancestors(cls):
        return name.lower()
    numbers = [value for value in values if isinstance(value, int)]
    return max(numbers, default=0) + 1 if numbers == sorted(numbers) and len(numbers) == len(values) else Unknown()


def _new_member(context: Context, cls: Class, name: str, value: Value) -> EnumMember:
    member = EnumMember(cls, [], {}, context.new_dict(is_namespace=True), name=name, value=value)
    parts: list[Value] = list(value) if isinstance(value, tuple) else [value]
    if outside_ancestors(cls) & {"builtins.str", "builtins.int", "builtins.float"}:
        member.content = value
    if home := defining(cls, "__new__"):
        made = context.call(home.scope.names.get("__new__"), [cls, *parts])
        member.content = MISSING
        if isinstance(made, Instance):
            member.attributes, member.content = made.attributes, made.content
        member.value = member.attributes.get("_value_", Unknown())
    member.attributes.entries.update(_name_=name, _value_=member.value)
    if defining(cls, "__init__"):
        context.call(context.special(member, "__init__"), parts)
    return member


def _by_call(base: str, context: Context, value: str, names: Value) -> Value:
    """`Enum("Kind", "A B")`, or with a mapping from names to values."""
    namespace = context.new_dict()
    if isinstance(names, Dict):
        context.each_pair(names, partial(context.put, namespace))
    else:
        given = names.replace(",", " ").split() if isinstance(names, str) else context.items(names)
        for name in given:
            context.put(
                namespace, name if isinstance(name, str) else Unknown(), context.call(External("enum.auto"), [])
            )
    if namespace.gap:
        return context.unknown(names)
    cls = context.make_class(External("enum.EnumMeta"), value, [External(base)], namespace, {})
    _make_members(context, cls)
    return cls


for _base in ("enum.Enum", "enum.IntEnum", "enum.StrEnum"):
    define(_base, partial(_by_call, _base))


@model("enum.EnumMeta.__call__")
def _by_value(context: Context, cls: Class, value: Value) -> Value:
    for member in _distinct(context, cls):
        same = member is value or operators.equal(context, member.value, value)
        if same is not False:
            return member if same else context.unknown(value)
    if defining(cls, "_missing_") and (found := context.call(context.attribute(cls, "_missing_"), [value])) is not None:
        return found
    return context.fail("ValueError", "no member has that value")


@attribute("enum.EnumMeta.__members__")
def _members(context: Context, cls: Class) -> Value:
    return cls.generated.get("_member_map_", Unknown())


@model("enum.EnumMeta.__getitem__")
def _by_name(context: Context, cls: Class, name: Value) -> Value:
    return operators.subscript(context, _members(context, cls), name)


@model("enum.EnumMeta.__contains__")
def _contains(context: Context, cls: Class, member: EnumMember) -> Value:
    return member in _distinct(context, cls)


@model("enum.EnumMeta.__len__")
def _length(context: Context, cls: Class) -> Value:
    return len(_distinct(context, cls))


@model("enum.EnumMeta.__bool__")
def _is_true(context: Context, cls: Class) -> Value:
    return True


@model("enum.unique")
def _unique(context: Context, cls: Value) -> Value:
    return cls


@attribute("enum.Enum.name")
def _name(context: Context, member: EnumMember) -> Value:
    return member.name


@attribute("enum.Enum.value")
def _value(context: Context, member: EnumMember) -> Value:
    return member.value


@model("enum.Enum.__str__", "builtins.str.__str__")
def _text(context: Context, member: Value) -> Value:
    if not (isinstance(member, EnumMember) and isinstance(member.of, Class)):
        return content_of(member)
    ancestors = outside_ancestors(member.of)
    if "enum.StrEnum" in ancestors:
        return member.value
    return Unknown(_BY_VERSION) if "enum.IntEnum" in ancestors else f"{member.of.definition.name}.{member.name}"


@model("enum.Enum.__format__")
def _format(context: Context, member: EnumMember, spec: Value) -> Value:
    ancestors = outside_ancestors(member.of)
    if "enum.IntEnum" in ancestors:
        return formatted(context, member.content, "", spec)
    is_mixed = member.content is not MISSING and "enum.StrEnum" not in ancestors
    if is_mixed and not (isinstance(member.of, Class) and defining(member.of, "__str__")):
        return Unknown(_BY_VERSION)
    return formatted(context, member, "s", spec)
