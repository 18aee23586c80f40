"""Enums."""

from indexer.interpreter import operators
from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, model
from indexer.interpreter.hierarchy import defining, outside_ancestors
from indexer.interpreter.known import content_of, dotted_name
from indexer.interpreter.printing import formatted
from indexer.interpreter.values import (
    MISSING,
    Class,
    Dict,
    Function,
    Instance,
    Keywords,
    Member,
    Unknown,
    Value,
)


def members_of(cls: Value) -> dict[str, Member]:
    """By name, aliases included."""
    table = cls.generated.get("_member_map_") if isinstance(cls, Class) else None
    found = table.named() if isinstance(table, Dict) else {}
    return {name: member for name, member in found.items() if isinstance(member, Member)}


def _distinct(cls: Value) -> tuple[Member, ...]:
    return tuple(dict.fromkeys(members_of(cls).values()))


@model("enum.EnumMeta.__init__")
def _make_members(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not isinstance(cls := args[0], Class):
        return None
    table = cls.generated["_member_map_"] = context.new_dict()
    values: list[Value] = []
    for name, value in cls.scope.names.named().items():
        if name.startswith("_") or isinstance(value, Function | Class):
            continue
        if isinstance(value, Instance) and dotted_name(value.of) == "enum.auto":
            value = _next_value(context, cls, name, values)
        twin = next((it for it in _distinct(cls) if operators.equal(context, it.value, value)), None)
        table.entries[name] = cls.scope.names.entries[name] = twin or _member(context, cls, name, value)
        values.append(value)
    return None


def _next_value(context: Context, cls: Class, name: str, values: list[Value]) -> Value:
    if home := defining(cls, "_generate_next_value_"):
        arguments: list[Value] = [name, 1, len(values), context.new_list(list(values))]
        return context.call(home.scope.names.get("_generate_next_value_"), arguments)
    if "enum.StrEnum" in outside_ancestors(cls):
        return name.lower()
    numbers = [value for value in values if isinstance(value, int)]
    return max(numbers, default=0) + 1 if numbers == sorted(numbers) and len(numbers) == len(values) else Unknown()


def _member(context: Context, cls: Class, name: str, value: Value) -> Member:
    member = Member(cls, [], {}, context.new_dict(is_namespace=True), name=name, value=value)
    parts: list[Value] = list(value) if isinstance(value, tuple) else [value]
    if outside_ancestors(cls) & {"builtins.str", "builtins.int", "builtins.float"}:
        member.content = value
    if home := defining(cls, "__new__"):
        made = context.call(home.scope.names.get("__new__"), [cls, *parts])
        member.attributes, member.content = (
            getattr(made, "attributes", member.attributes),
            getattr(made, "content", MISSING),
        )
        member.value = member.attributes.get("_value_", Unknown())
    member.attributes.entries.update(_name_=name, _value_=member.value)
    if defining(cls, "__init__"):
        context.call(context.special(member, "__init__"), parts)
    return member


@model("enum.EnumMeta.__call__")
def _by_value(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if len(args) != 2 or not members_of(args[0]):
        return Unknown()
    for member in _distinct(args[0]):
        if (same := member is args[1] or operators.equal(context, member.value, args[1])) is not False:
            return member if same else context.unknown(args[1])
    if isinstance(args[0], Class) and defining(args[0], "_missing_"):
        found = context.call(context.attribute(args[0], "_missing_"), args[1:])
        if found is not None:
            return found
    return context.fail("ValueError", "no member has that value")


@model("enum.EnumMeta.__getitem__")
def _by_name(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return operators.subscript(context, context.attribute(args[0], "_member_map_"), args[-1])


@model("enum.EnumMeta.__contains__")
def _contains(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return args[-1] in _distinct(args[0]) if isinstance(args[-1], Member) else Unknown()


@model("enum.Enum.__str__")
def _text(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(member := args[0], Member) and isinstance(member.of, Class):
        if "enum.StrEnum" in outside_ancestors(member.of):
            return member.value
        if "enum.IntEnum" not in outside_ancestors(member.of):
            return f"{member.of.definition.name}.{member.name}"
    return Unknown(_BY_VERSION)


@model("enum.Enum.__format__")
def _format(context: Context, args: list[Value], keywords: Keywords) -> Value:
    cls = getattr(args[0], "of", None)
    if "enum.IntEnum" in outside_ancestors(cls):
        return formatted(context, content_of(args[0]))
    is_mixed = content_of(args[0]) is not args[0] and "enum.StrEnum" not in outside_ancestors(cls)
    if is_mixed and not (isinstance(cls, Class) and defining(cls, "__str__")):
        return Unknown(_BY_VERSION)
    return formatted(context, args[0], "s")


_BY_VERSION = "how an enum member prints depends on the Python version; use its .value"
MODELS["enum.EnumMeta.__iter__"] = lambda context, args, keywords: _distinct(args[0])
MODELS["enum.EnumMeta.__len__"] = lambda context, args, keywords: len(_distinct(args[0]))
MODELS["enum.EnumMeta.__bool__"] = lambda context, args, keywords: True
MODELS["enum.unique"] = lambda context, args, keywords: args[0] if args else MISSING
ATTRIBUTES["enum.EnumMeta.__members__"] = lambda context, owner: context.attribute(owner, "_member_map_")
ATTRIBUTES["enum.Enum.name"] = lambda context, owner: owner.name if isinstance(owner, Member) else Unknown()
ATTRIBUTES["enum.Enum.value"] = lambda context, owner: owner.value if isinstance(owner, Member) else Unknown()
MODELS["builtins.str.__str__"] = lambda context, args, keywords: (
    _text(context, args, keywords) if isinstance(args[0], Member) else content_of(args[0])
)
