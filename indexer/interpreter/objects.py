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
from indexer.source import facts as f
from indexer.workspace.library import Library

_STARTED = Gap("the rest of an iterator that was left half way is not known")


class Objects(Attributes):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.class_statements: list[tuple[f.ClassDef, Scope]] = []
        """Those whose bodies have run and whose classes are being made."""

    @abstractmethod
    def call_function(self, function: Function, args: list[Value], keywords: Keywords) -> Value: ...

    @abstractmethod
    def call_dependency(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        """The result of following a call into an installed package, or MISSING if it is not followed."""

    def call(self, callee: Value, args: list[Value], keywords: Keywords | None = None) -> Value:
        keywords = keywords or {}
        callee = resolve_pending(callee)
        self.spend(1 + len(args) // 20)
        if isinstance(callee, Partial):
            return self.call(callee.function, callee.args + args, callee.keywords | keywords)
        if isinstance(callee, Function | External | Either | OutsideAttribute) and (
            summary := self.overlay.function(callee)
        ):
            self.note_progress()
            callee = summary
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
        if (method := self.special(callee, "__call__")) is MISSING:
            return self.fail("TypeError", "it cannot be called")
        return self.call(method, args, keywords)

    def _call_outside(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        if isinstance(callee, External):
            name = standard_name(callee)
            if (model := MODELS.get(name)) and (result := model.run(self, args, keywords)) is not MISSING:
                return result
            if is_standard_class(callee) and not model:
                return Instance(callee, args, keywords, self.new_dict(is_namespace=True))
        if (result := self.call_dependency(callee, args, keywords)) is not MISSING:
            return result
        self.may_raise()
        return Instance(callee, args, keywords, is_opaque=True)

    def each(self, iterable: Value, consumer: Consumer) -> None:
        iterable = resolve_pending(iterable)
        if isinstance(iterable, List):
            self.hand_over(iterable.items, consumer)
        elif isinstance(iterable, tuple | str | range):
            self.hand_over(iterable, consumer)
        elif isinstance(iterable, Dict | Set):
            self.hand_over(self.pairs(iterable), lambda pair: consumer(pair[0] if isinstance(pair, tuple) else pair))
        elif isinstance(iterable, Stream):
            self._each_of_stream(iterable, consumer)
        elif isinstance(iterable, Either):
            self.for_each_option(iterable, lambda option: self.each(option, consumer))
        elif is_unclear(iterable) or (method := self.special(iterable, "__iter__")) is MISSING:
            self.may_raise()
            self.hand_over(
                [Gap(why_unknown(iterable) if is_unclear(iterable) else "its items are not known")], consumer
            )
        elif isinstance(iterator := self.call(method, []), Instance) and not iterator.is_opaque:
            self._each_by_next(iterator, consumer)
        else:
            self.each(iterator, consumer)

    def _each_of_stream(self, stream: Stream, consumer: Consumer) -> None:
        if stream.is_view:
            stream.produce(consumer)
        elif stream.ahead is None:
            stream.ahead = [_STARTED]
            stream.produce(consumer)
            stream.ahead = [_STARTED] if self.guards else []
        elif self.guards and (ahead := stream.ahead):
            stream.ahead = [_STARTED]
            self.hand_over(ahead, consumer)
        else:
            self.hand_over(_taken(stream.ahead), consumer)

    def _each_by_next(self, iterator: Instance, consumer: Consumer) -> None:
        step = self.special(iterator, "__next__")
        while (item := self.catching("StopIteration", lambda: self.call(step, []))) is not MISSING:
            if is_unclear(item):
                self.hand_over([Gap(why_unknown(item))], consumer)
                return
            self.hand_over([item], consumer)

    def make_class(self, metaclass: Value, name: str, bases: list[Value], namespace: Dict, keywords: Keywords) -> Class:
        if self.class_statements and self.class_statements[-1][1].made is None:
            node, body = self.class_statements[-1]
            target = body.prefix.removesuffix(f"{node.name}.") + name
        else:
            module = self.scope.module
            node, body = f.ClassDef(name, [], [], [], None, [], -1), Scope("class", module, namespace, module.scope)
            target = f"{text_of(namespace.get('__module__')) or module.name}.{name}"
        body.names = Dict(self.owner, self.guards, dict(namespace.entries), namespace.gap, is_namespace=True)
        cls = body.made = Class(target, node, body, bases, dict(keywords), metaclass)
        self.trace.classes.append(cls)
        self.spend(len(resolution_order(cls)) * max(len(bases), 1) + len(namespace.entries) // 10)
        for base in bases_of(cls):
            if isinstance(base, Class):
                self.put(base.subclasses, cls, True)
        for key, member in body.names.named().items():
            if isinstance(member, Instance) and isinstance(
                hook := self.descriptor_method(member, "__set_name__"), Partial
            ):
                self.call(hook, [cls, key])
        if isinstance(self.in_class(cls, "__init_subclass__", cls), Function):
            self.call(self.find_attribute(Super(cls, cls), "__init_subclass__"), [], keywords)
        return cls


def _taken(items: list[Value]) -> Iterator[Value]:
    """The items, each taken off the list as it is handed over. A gap may never run out."""
    while items and not isinstance(items[0], Gap):
        yield items.pop(0)
    if items:
        rest, items[:] = list(items), [_STARTED]
        yield from rest
        items.clear()
