"""Calling, iterating and making classes: what Python asks of an object through its type."""

from abc import abstractmethod
from collections.abc import Iterator

from indexer.interpreter.attributes import Attributes
from indexer.interpreter.hierarchy import bases_of, is_standard_class, resolution_order, standard_name
from indexer.interpreter.known import is_outside, is_unclear, resolve_pending, text_of, why_unknown
from indexer.interpreter.models import MODELS
from indexer.interpreter.values import (
    MISSING,
    Class,
    Consumer,
    Dict,
    Either,
    External,
    Function,
    Gap,
    Generic,
    Instance,
    Keywords,
    List,
    Native,
    OutsideAttribute,
    Partial,
    Scope,
    Set,
    Stream,
    Super,
    Value,
)
from indexer.source import facts
from indexer.workspace.library import Library

_UNKNOWN_REST = Gap("the rest of an iterator that was left half way is not known")


class Objects(Attributes):
    """The layer that decides what a call or a loop does with each kind of value."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.class_statements: list[tuple[facts.ClassDef, Scope]] = []
        """The class statements whose bodies have run and whose classes are being made."""

    @abstractmethod
    def call_function(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        """Return the result of following the body of a function that we read."""

    @abstractmethod
    def call_dependency(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        """Return the result of following a call into an installed package, or MISSING if it is not followed."""

    def call(self, callee: Value, args: list[Value], keywords: Keywords | None = None) -> Value:
        keywords = keywords or {}
        callee = resolve_pending(callee)
        self.spend(1 + len(args) // 20)
        if type(callee) is Partial:
            return self.call(callee.function, callee.args + args, callee.keywords | keywords)
        if type(callee) is Native:
            return callee.run(args, keywords)
        if isinstance(callee, (Function, External, Either, OutsideAttribute)):
            stand_in = self.overlay.function(callee)
            if stand_in:
                self.note_progress()
                callee = stand_in
        if isinstance(callee, Function):
            return self.call_function(callee, args, keywords)
        if isinstance(callee, Native):
            return callee.run(args, keywords)
        if isinstance(callee, Generic):
            return self.call(callee.base, args, keywords)
        if isinstance(callee, Either):
            return self.for_each_option(callee, lambda option: self.call(option, args, keywords))
        if is_outside(callee):
            return self._call_outside(callee, args, keywords)
        if is_unclear(callee):
            return self.unknown(callee, *args, via="()")
        method = self.special(callee, "__call__")
        if method is MISSING:
            return self.fail("TypeError", "it cannot be called")
        return self.call(method, args, keywords)

    def _call_outside(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        """Return what a model gives, or else what installed source gives, or else an opaque instance."""
        if isinstance(callee, External):
            if model := MODELS.get(standard_name(callee)):
                result = model.run(self, args, keywords)
                if result is not MISSING:
                    return result
            elif is_standard_class(callee):
                return Instance(callee, args, keywords, self.new_dict(is_namespace=True))
        result = self.call_dependency(callee, args, keywords)
        if result is not MISSING:
            return result
        self.may_raise()
        return Instance(callee, args, keywords, is_opaque=True)

    def each(self, iterable: Value, consumer: Consumer) -> None:
        iterable = resolve_pending(iterable)
        if isinstance(iterable, List):
            self.hand_over(iterable.items, consumer)
        elif isinstance(iterable, (tuple, str, range)):
            self.hand_over(iterable, consumer)
        elif isinstance(iterable, (Dict, Set)):
            self.hand_over(self.pairs(iterable), lambda pair: consumer(pair[0] if isinstance(pair, tuple) else pair))
        elif isinstance(iterable, Stream):
            self._each_of_stream(iterable, consumer)
        elif isinstance(iterable, Either):
            self.for_each_option(iterable, lambda option: self.each(option, consumer))
        elif is_unclear(iterable):
            self._each_of_unknown(why_unknown(iterable), consumer)
        else:
            self._each_of_object(iterable, consumer)

    def _each_of_unknown(self, reason: str, consumer: Consumer) -> None:
        self.may_raise()
        self.hand_over([Gap(reason)], consumer)

    def _each_of_stream(self, stream: Stream, consumer: Consumer) -> None:
        """Go through a stream. Unless it is a view that uses it up, or under a guard may have done so."""
        if stream.is_view:
            stream.produce(consumer)
        elif stream.ahead is None:
            stream.ahead = [_UNKNOWN_REST]  # which stays if the consumer stops early
            stream.produce(consumer)
            stream.ahead = [_UNKNOWN_REST] if self.guards else []
        elif self.guards and stream.ahead:
            ahead = stream.ahead
            stream.ahead = [_UNKNOWN_REST]
            self.hand_over(ahead, consumer)
        else:
            self.hand_over(_taken(stream.ahead), consumer)

    def _each_of_object(self, iterable: Value, consumer: Consumer) -> None:
        """Go through an object by its `__iter__`, and by the `__next__` of what that returns."""
        method = self.special(iterable, "__iter__")
        if method is MISSING:
            self._each_of_unknown("its items are not known", consumer)
            return
        iterator = self.call(method, [])
        if not isinstance(iterator, Instance) or iterator.is_opaque:
            self.each(iterator, consumer)
            return
        next_method = self.special(iterator, "__next__")
        while (item := self.catching("StopIteration", lambda: self.call(next_method, []))) is not MISSING:
            if is_unclear(item):
                self.hand_over([Gap(why_unknown(item))], consumer)
                return
            self.hand_over([item], consumer)

    def make_class(self, metaclass: Value, name: str, bases: list[Value], namespace: Dict, keywords: Keywords) -> Class:
        target, node, body = self._definition_of(name, namespace)
        body.names = Dict(self.owner, self.guards, dict(namespace.entries), namespace.gap, is_namespace=True)
        cls = Class(target, node, body, bases, dict(keywords), metaclass)
        body.made = cls
        self.trace.classes.append(cls)
        self.spend(len(resolution_order(cls)) * max(len(bases), 1) + len(namespace.entries) // 10)

        for base in bases_of(cls):
            if isinstance(base, Class):
                self.put(base.subclasses, cls, True)
        for member_name, member in body.names.named().items():
            if not isinstance(member, Instance):
                continue  # most are functions, which have no `__set_name__`
            set_name = self.descriptor_method(member, "__set_name__")
            if isinstance(set_name, Partial):
                self.call(set_name, [cls, member_name])
        if isinstance(self.in_class(cls, "__init_subclass__", after=cls), Function):
            self.call(self.find_attribute(Super(cls, cls), "__init_subclass__"), [], keywords)
        return cls

    def _definition_of(self, name: str, namespace: Dict) -> tuple[str, facts.ClassDef, Scope]:
        """Return the dotted name, the statement and the body of a class that is about to be made."""
        if self.class_statements:
            node, body = self.class_statements[-1]
            if body.made is None:
                return body.prefix.removesuffix(f"{node.name}.") + name, node, body
        # A class that is made by a call, such as `type(name, bases, namespace)`, gets an empty statement.
        module = self.scope.module
        module_name = text_of(namespace.get("__module__")) or module.name
        node = facts.ClassDef(name, [], [], [], None, [], -1)
        return f"{module_name}.{name}", node, Scope("class", module, namespace, module.scope)


def _taken(items: list[Value]) -> Iterator[Value]:
    """Yield the items, taking each off the list. From the first gap on, we cannot tell how many have been taken."""
    while items and not isinstance(items[0], Gap):
        yield items.pop(0)
    if items:
        rest = list(items)
        items[:] = [_UNKNOWN_REST]
        yield from rest
        items.clear()
