"""The object that a constructor is making, with its attributes and methods, and the calls into functions."""

from __future__ import annotations

from dataclasses import field
from functools import partial

from indexer.configs import operations
from indexer.configs.tree import CONTAINERS, UNKNOWN, ConfigTable, children
from indexer.constructors.binding import Offer, bind
from indexer.constructors.branching import Variables
from indexer.constructors.code import Class, Code, Function
from indexer.constructors.evaluating import CallFrame
from indexer.constructors.uses import Use
from indexer.constructors.walking import Walking
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

NOT_FOLLOWED = object()
"""Stands for the result of a call that could not be followed."""
_MAX_CALL_DEPTH = 25
_MAX_RECURSION = 3


@dataclass(eq=False)
class NewObject:
    """The `self` of the constructor that is being followed."""

    of: Class
    attributes: Variables = field(default_factory=Variables)


@dataclass(frozen=True, eq=False)
class SuperProxy:
    """What `super()` gives: the object, seen from the classes after one in its resolution order."""

    receiver: NewObject
    after: Class


@dataclass(frozen=True, eq=False)
class BoundMethod:
    """A method with the object or class that it was taken from."""

    function: Function
    receiver: NewObject | Class


class ObjectWalking(Walking):
    """Attributes, methods, and entering a function."""

    def __init__(self, code: Code, use: Use) -> None:
        super().__init__(code)
        self.use = use
        self.offers: dict[str, Offer] = {}
        """The parameters that the use's own keywords reach, or would."""
        self.walked: set[Function] = set()
        """The functions whose bodies have been looked at."""
        self._stack: list[Function] = []

    def attribute(self, owner: object, name: str) -> object:
        if type(owner) is NewObject:
            if name in owner.attributes:
                return owner.attributes[name]
            if name == "__class__":
                return owner.of
            return self._member(owner, name, None)
        if type(owner) is ConfigTable:
            return owner.get(name, UNKNOWN)
        if type(owner) is SuperProxy:
            return self._member(owner.receiver, name, owner.after)
        if owner is UNKNOWN:
            return UNKNOWN
        value = self.code.attribute(owner, name)
        if isinstance(value, Function) and value.binding == "class" and isinstance(owner, Class):
            return BoundMethod(value, owner)
        return value

    def _member(self, receiver: NewObject, name: str, after: Class | None) -> object:
        member = self.code.member(receiver.of, name, after)
        if not isinstance(member, Function) or member.binding == "static":
            return member
        if member.binding == "instance":
            return BoundMethod(member, receiver)
        if member.binding == "class":
            return BoundMethod(member, receiver.of)
        if member.binding == "property":
            result = self.enter(member, [receiver], ConfigTable())
            if result is not NOT_FOLLOWED:
                return result
        return UNKNOWN

    def set_attribute(self, owner: object, name: str, value: object) -> None:
        if type(owner) is NewObject:
            self.before_change(owner.attributes)
            owner.attributes[name] = value
        elif type(owner) is ConfigTable:
            self.before_change(owner)
            operations.set_item(owner, name, value)

    def super_proxy(self, args: list[object], frame: CallFrame) -> object:
        """Return what `super()` or `super(Class, self)` gives in a method."""
        parameters = frame.function.definition.parameters
        receiver = None
        if len(args) > 1:
            receiver = args[1]
        elif parameters:
            receiver = frame.variables.get(parameters[0].name)
        if type(receiver) is not NewObject:
            return UNKNOWN
        after = args[0] if args else self.code.owner(receiver.of, frame.function)
        if not isinstance(after, Class):
            return UNKNOWN
        return SuperProxy(receiver, after)

    def enter(self, function: Function, args: list[object], keywords: ConfigTable) -> object:
        """Follow a call of a function, and return its result, or `NOT_FOLLOWED`."""
        body = self.code.body(function)
        self.walked.add(function)
        if body is None or len(self._stack) > _MAX_CALL_DEPTH or self._stack.count(function) > _MAX_RECURSION:
            return NOT_FOLLOWED
        frame = CallFrame(function)
        keywords = self.code.past_decorators(function, keywords)
        offers = self.offers if self._are_own_keywords(keywords) else {}
        evaluate_default = partial(self._default_in, frame)
        self.events += bind(self.use, function, args, keywords, frame.variables, offers, evaluate_default)
        self._stack.append(function)
        try:
            ending = self.run(body, frame)
        finally:
            self._stack.pop()
        if ending is None and not frame.results:
            return None
        if ending == "return" and len(frame.results) == 1:
            return frame.results[0]
        return UNKNOWN

    def _default_in(self, frame: CallFrame, default: facts.Expression) -> object:
        return self.value(default, frame)

    def _are_own_keywords(self, keywords: ConfigTable) -> bool:
        """Tell whether keywords come from the use's own table, as they do when `**kwargs` is handed on."""
        own = self.use.arguments
        return own is not None and keywords.place is not None and keywords.place == own.place

    def touches_config(self, method: object, receiver: NewObject, seen: set[Function]) -> bool:
        """Tell whether a method, or one that it calls, mentions an attribute that holds part of the config.

        Only such methods are worth following when they are given no part of it as an argument.
        """
        if not isinstance(method, Function) or method in seen:
            return False
        seen.add(method)
        for name in self.code.attributes_mentioned(method):
            if name in receiver.attributes:
                if holds_config([receiver.attributes[name]]):
                    return True
            elif self.touches_config(self.code.member(receiver.of, name, None), receiver, seen):
                return True
        if not self.code.calls_super(method):
            return False
        owner = self.code.owner(receiver.of, method)
        if owner is None:
            return False
        return self.touches_config(self.code.member(receiver.of, method.definition.name, owner), receiver, seen)

    def pass_over(self, method: Function, receiver: NewObject) -> None:
        """Allow for a method that is not followed: it may set the flags that it mentions."""
        for name in self.code.attributes_mentioned(method):
            if name in receiver.attributes and isinstance(receiver.attributes[name], bool | None):
                self.set_attribute(receiver, name, UNKNOWN)


def holds_config(container: object) -> bool:
    """Tell whether there is a table that a config wrote among the items of a container, at any depth."""
    for item in children(container):
        if type(item) is ConfigTable and (item.places or item.place):
            return True
        if type(item) in CONTAINERS and holds_config(item):
            return True
    return False
