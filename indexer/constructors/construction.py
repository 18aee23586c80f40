"""Follows one call of a constructor or function: which keywords it takes, and which parts it has built in turn."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from indexer.configs import operations as op
from indexer.configs.tree import CONTAINERS, UNKNOWN, Table, Value, children, deep_copy, tables
from indexer.constructors.binding import Offer, bind, refusal
from indexer.constructors.branching import Names, RaisedError
from indexer.constructors.catalogue import Catalogue, Registry
from indexer.constructors.code import Class, External, Function, is_instance
from indexer.constructors.uses import NO_REGISTRY, Certainty, Fault, Use
from indexer.constructors.walking import Frame, GiveUpError, Walker
from indexer.source import facts as f

_MAX_DEPTH = 25
_READERS = ("builtins.", "logging.", "warnings.", "inspect.", "os.", "typing.", "json.")
"""Outside functions that leave their arguments as they are."""


@dataclass(eq=False)
class _Object:
    of: Class
    attributes: Names = field(default_factory=Names)


@dataclass(frozen=True, eq=False)
class _Super:
    receiver: _Object
    after: Class


@dataclass(frozen=True, eq=False)
class _Method:
    function: Function
    receiver: Value


@dataclass(frozen=True, eq=False)
class _Component:
    """What a registry gave for a name."""

    use: Use
    target: Value


class Construction(Walker):
    def __init__(self, catalogue: Catalogue, use: Use) -> None:
        super().__init__(catalogue.code)
        self.events: list[Use | Fault] = []
        self.offers: dict[str, Offer] = {}
        """The parameters that the use's own keywords reach, or would."""
        self._catalogue, self._use = catalogue, use
        self._stack: list[Function] = []

    def follow(self, target: Value) -> bool:
        """Tells whether its code could be read."""
        args, keywords = list(deep_copy(self._use.positional)), deep_copy(self._use.arguments)
        with contextlib.suppress(GiveUpError, RaisedError):
            if isinstance(target, Function):
                if target.scope.kind == "class" and target.binding != "static":
                    return False  # the entry may or may not be bound to a receiver
                return self._enter(target, args, keywords) is not NotImplemented
            constructor = self.code.constructor(target) if isinstance(target, Class) else UNKNOWN
            if constructor is UNKNOWN:
                return False
            made = _Object(target)
            self._call_constructor(constructor, made, args, keywords)
            for name in self._catalogue.later_methods(keywords):
                mark = self.mark()
                try:
                    self._call(self.attribute(made, name), [], Table())
                finally:
                    self.doubt(mark, Certainty.LIKELY)
        return True

    def mark(self) -> int:
        return len(self.events)

    def doubt(self, since: int, certainty: Certainty) -> None:
        for position in range(since, len(self.events)):
            if self.events[position].certainty > certainty:
                self.events[position] = replace(self.events[position], certainty=certainty)

    def escape(self, values: Sequence[Value]) -> None:
        for table in [table for value in values for table in tables(value)]:
            if table.places and table:
                self.events += self._catalogue.unfollowed(deep_copy(table), self._use.program)
            op.forget(table)

    def refuse(self, test: f.Expression, error: f.Expression | None, frame: Frame) -> None:
        """`if kwargs: raise TypeError` is a signature too."""
        rest = next((it.name for it in frame.function.definition.parameters if it.kind == "**"), "")
        is_bare = any(node in (f.Name(rest), f.Name("len"), f.Name("bool")) for node in f.walk(test))
        looks_inside = any(isinstance(node, f.Constant) and isinstance(node.value, str) for node in f.walk(test))
        if rest in f.words(test) and is_bare and not looks_inside and "TypeError" in f.words(error):
            keywords = frame.names[rest]
            for key in keywords if type(keywords) is Table else ():
                self.events += refusal(self._use, frame.function, keywords, key, self.offers)

    # Attributes

    def attribute(self, owner: Value, name: str) -> Value:
        if type(owner) is _Object:
            if name in owner.attributes:
                return owner.attributes[name]
            return owner.of if name == "__class__" else self._member(owner, name, None)
        if type(owner) is Table:
            return owner.get(name, UNKNOWN)
        if type(owner) is _Super:
            return self._member(owner.receiver, name, owner.after)
        value = UNKNOWN if owner is UNKNOWN else self.code.attribute(owner, name)
        is_class_method = isinstance(value, Function) and value.binding == "class" and isinstance(owner, Class)
        return _Method(value, owner) if is_class_method else value

    def _member(self, receiver: _Object, name: str, after: Class | None) -> Value:
        value = self.code.member(receiver.of, name, after)
        if not isinstance(value, Function) or value.binding == "static":
            return value
        if value.binding in ("instance", "class"):
            return _Method(value, receiver if value.binding == "instance" else receiver.of)
        result = self._enter(value, [receiver], Table()) if value.binding == "property" else UNKNOWN
        return UNKNOWN if result is NotImplemented else result

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if type(owner) is _Object:
            self.touch(owner.attributes)
            owner.attributes[name] = value
        elif type(owner) is Table:
            self.touch(owner)
            op.set_item(owner, name, value)

    def item(self, owner: Value, key: Value) -> Value:
        if registry := self._catalogue.registry(owner):
            return self._look_up(registry, key)
        return op.get_item(owner, key)

    def compare(self, sign: str, left: Value, right: Value) -> Value:
        if sign in ("is", "is not", "==", "!=") and isinstance(left, _Component | _Object | Class | Function):
            left = left.target if isinstance(left, _Component) and right is not None else left
            right = self.code.reveal(right)
            if right is None or (isinstance(left, Class | Function) and isinstance(right, Class | Function)):
                return (left is right) == (sign in ("is", "=="))
        if sign in ("is", "is not") and isinstance(left, str) and isinstance(right, Class | Function | External):
            return sign == "is not"
        return op.binary(sign, left, right)

    # Calls

    def call_expression(self, node: f.Call, frame: Frame) -> Value:
        function = node.function
        owner = self.value(function.value, frame) if type(function) is f.Attribute else None
        args, keywords = self.values(node.args, frame), self._keywords(node.keywords, frame)
        if type(function) is not f.Attribute:
            if function == f.Name("super"):
                return self._super(args, frame)
            return self._call(self.value(function, frame), args, keywords)
        if type(owner) in CONTAINERS or isinstance(owner, str):
            if function.name in op.CHANGES:
                for container in (owner, *(tables(owner) if function.name == "update" else ())):
                    self.touch(container)
            return op.call_method(owner, function.name, args, keywords)
        if registry := self._catalogue.registry(owner):
            return self._ask(registry, function.name, args, keywords)
        if function.name == "__init__" and type(owner) is _Super:
            constructor = self.code.constructor(owner.receiver.of, owner.after)
            return self._call_constructor(constructor, owner.receiver, args, keywords)
        return self._call(self.attribute(owner, function.name), args, keywords)

    def _keywords(self, nodes: Sequence[f.Keyword], frame: Frame) -> Table:
        keywords = Table()
        spread = []
        for node in nodes:
            if node.name is None:
                spread.append(self.value(node.value, frame))
            else:
                keywords[node.name] = self.value(node.value, frame)
        for table in spread:
            if type(table) is not Table:
                keywords.is_open = True
                continue
            keywords.is_open |= table.is_open
            keywords.place = keywords.place or table.place
            keywords.leftovers |= table.leftovers
            for key, value in table.items():
                if key in keywords:
                    self.events += refusal(self._use, frame.function, table, key, None)
                else:
                    keywords.put(key, value, table.places.get(key))
        return keywords

    def _super(self, args: Sequence[Value], frame: Frame) -> Value:
        parameters = frame.function.definition.parameters
        receiver = args[1] if args[1:] else frame.names.get(parameters[0].name) if parameters else None
        if type(receiver) is not _Object:
            return UNKNOWN
        after = args[0] if args else self.code.owner(receiver.of, frame.function)
        return _Super(receiver, after) if isinstance(after, Class) else UNKNOWN

    def _ask(self, registry: Registry, method: str, args: list[Value], keywords: Table) -> Value:
        if method == "get" and len(args) == 1 and not keywords:
            return self._look_up(registry, args[0])
        uses, result = self._catalogue.call(registry, method, deep_copy(args), deep_copy(keywords), self._use.program)
        self.events += uses
        return result

    def _look_up(self, registry: Registry, name: Value) -> Value:
        if not isinstance(name, str):
            return UNKNOWN
        use = Use(registry.name, name, None, getattr(name, "place", None), self._use.program)
        self.events += [use] if use.place else []
        return _Component(use, self._catalogue.find(use).target or UNKNOWN)

    def _call_constructor(self, constructor: Value, receiver: _Object, args: list[Value], keywords: Table) -> None:
        if constructor is None:  # that of `object`
            for key in keywords:
                self.events += refusal(self._use, None, keywords, key, self.offers)
            return
        is_wanted = args or keywords or keywords.place or self._concerns(constructor, receiver, set())
        if constructor is UNKNOWN or (
            is_wanted and self._enter(constructor, [receiver, *args], keywords) is NotImplemented
        ):
            self.escape([args, *keywords.values()])

    def _call(self, callee: Value, args: list[Value], keywords: Table) -> Value:
        if (
            isinstance(callee, External)
            and (result := self._built_in(callee.name, args, keywords)) is not NotImplemented
        ):
            return result
        if type(callee) is _Method:
            callee, args = callee.function, [callee.receiver, *args]
        has_config = bool(keywords.place or keywords.places) or _holds_config(args) or _holds_config(keywords)
        if has_config and (modelled := self._catalogue.builder(callee, args, keywords)):
            return self._ask(*modelled)
        if isinstance(callee, External) and (has_config or callee.name.endswith(".__init__")):
            callee = self.code.reveal(callee)
        if isinstance(callee, Function):
            receiver = args[0] if args and type(args[0]) is _Object else None
            is_wanted = has_config or (receiver and self._concerns(callee, receiver, set()))
            if is_wanted or (receiver and callee.definition.name == "__init__" and (args[1:] or keywords)):
                if (result := self._enter(callee, args, keywords)) is not NotImplemented:
                    return result
            elif receiver:
                self._pass_over(callee, receiver)
        elif has_config and isinstance(callee, Class | _Component):
            if isinstance(callee, Class) and self.code.is_mapping(callee):
                return op.call_function("dict", args, keywords)
            named = (
                Use(NO_REGISTRY, callee.definition.name, None, None, self._use.program, target=callee)
                if isinstance(callee, Class)
                else callee.use
            )
            self.events.append(replace(named, arguments=_for_others(keywords), positional=tuple(_for_others(args))))
            return UNKNOWN
        if has_config:
            self.escape([args, *keywords.values()])
        return UNKNOWN

    def _built_in(self, name: str, args: list[Value], keywords: Table) -> Value:
        short = name.removeprefix("builtins.")
        short = "dict" if short == "collections.OrderedDict" else short
        if op.GAP in args:
            return NotImplemented
        if short in op.FUNCTIONS:
            return op.call_function(short, args, keywords)
        match short, args:
            case "isinstance", [value, kinds]:
                return is_instance(value, kinds)
            case "inspect.isclass" | "callable", [value]:
                return False if value is None or isinstance(value, str | dict | list) else UNKNOWN
            case "getattr", [_Object() | Table() as owner, str(key), *default]:
                is_absent = type(owner) is Table and key not in owner and not owner.is_open
                return default[0] if is_absent and default else self.attribute(owner, key)
            case "hasattr", [Table() as owner, str(key)] if key not in op.TABLE_METHODS and not key.startswith("_"):
                return op.binary("in", key, owner)
            case "hasattr", [_Object() as owner, str(key)]:
                return key in owner.attributes or UNKNOWN
            case "setattr", [owner, str(key), value]:
                self.set_attribute(owner, key, value)
            case "setattr" | "delattr", [Table() as owner, *_]:
                self.escape([owner])
        return UNKNOWN if name.startswith(_READERS) else NotImplemented

    def _concerns(self, function: Value, receiver: _Object, seen: set[Function]) -> bool:
        """Whether a method, or one that it calls, mentions an attribute that holds part of the config."""
        if not isinstance(function, Function) or function in seen:
            return False
        seen.add(function)
        own, inherited = self.code.mentions(function)
        for name in own:
            if name in receiver.attributes:
                if _holds_config([receiver.attributes[name]]):
                    return True
            elif self._concerns(self.code.member(receiver.of, name, None), receiver, seen):
                return True
        after = self.code.owner(receiver.of, function) if inherited else None
        return bool(after) and any(
            self._concerns(self.code.member(receiver.of, it, after), receiver, seen) for it in inherited
        )

    def _pass_over(self, function: Function, receiver: _Object) -> None:
        """A method that is not followed may set the flags that it mentions."""
        for name in self.code.mentions(function)[0]:
            if name in receiver.attributes and isinstance(receiver.attributes[name], bool | None):
                self.set_attribute(receiver, name, UNKNOWN)

    def _enter(self, function: Function, args: list[Value], keywords: Table) -> Value:
        """The result, or NotImplemented if the function cannot be followed."""
        body = self.code.body(function)
        if body is None or len(self._stack) > _MAX_DEPTH or self._stack.count(function) > 3:
            return NotImplemented
        frame = Frame(function, Names())
        keywords = self.code.renamed(function, keywords)
        is_own = keywords.place is not None and keywords.place == getattr(self._use.arguments, "place", None)
        offers = self.offers if is_own else {}
        self.events += bind(self._use, function, args, keywords, frame.names, offers, lambda it: self.value(it, frame))
        self._stack.append(function)
        try:
            ending = self.run(body, frame)
        finally:
            self._stack.pop()
        if ending is None:
            return UNKNOWN if frame.results else None
        return frame.results[0] if ending == "return" and len(frame.results) == 1 else UNKNOWN


def _holds_config(container: Value) -> bool:
    for item in children(container):
        if type(item) is Table and (item.places or item.place):
            return True
        if type(item) in CONTAINERS and _holds_config(item):
            return True
    return False


def _for_others(arguments: Value) -> Value:
    """A copy without the numbers and objects that code supplies, so that calls which differ only in them are one."""
    copy = deep_copy(arguments)
    places = getattr(arguments, "places", ())
    for key, value in list(copy.items() if type(copy) is Table else enumerate(copy)):
        is_kept = value is op.GAP or isinstance(value, str | bool | None | Class) or _holds_config([value])
        if not is_kept and key not in places:
            copy[key] = UNKNOWN
    return copy
