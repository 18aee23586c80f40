"""`def` and `class` statements, with their decorators."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from indexer.interpreter import attributes
from indexer.interpreter.values import (
    Class,
    External,
    Function,
    Instance,
    Member,
    Partial,
    Scope,
    Value,
    dotted_name,
    primary,
)
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_BINDINGS = {
    "builtins.staticmethod": "static",
    "builtins.classmethod": "class",
    "builtins.property": "property",
    "functools.cached_property": "property",
    "abc.abstractproperty": "property",
    "abc.abstractstaticmethod": "static",
    "abc.abstractclassmethod": "class",
}
_IMPLICIT_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "__class_getitem__": "class"}
_DATACLASS = ("dataclasses.dataclass", "pydantic.dataclasses.dataclass")
_VALUE_TYPES = {"builtins.str", "builtins.int", "enum.StrEnum", "enum.IntEnum"}


def define_function(m: Machine, node: f.FunctionDef, scope: Scope) -> Value:
    function = Function(scope.prefix + node.name, node, scope, _IMPLICIT_BINDINGS.get(node.name, "instance"))
    if not node.decorators:
        return function
    if isinstance(first := node.decorators[0].value, f.Attribute) and first.name in ("setter", "deleter"):
        return scope.names.get(node.name, function)
    function.decorators = _evaluate(m, node.decorators, scope)
    for decorator in function.decorators:
        function.binding = _BINDINGS.get(dotted_name(decorator) or "", function.binding)
    _apply(m, node.decorators, function.decorators, function, scope)
    return function


def define_class(m: Machine, node: f.ClassDef, scope: Scope) -> Class:
    decorators = _evaluate(m, node.decorators, scope)
    bases = m.evaluate(f.Display("list", node.bases), scope)
    keywords = {keyword.name: m.evaluate(keyword.value, scope) for keyword in node.keywords if keyword.name}
    target = scope.prefix + node.name
    body = Scope("class", scope.module, scope.parent if scope.kind == "class" else scope, f"{target}.")
    m.run(node.body, body)
    cls = Class(target, node, body, bases if isinstance(bases, list) else [bases], keywords)
    m.at(scope, node.site)
    finish_class(m, cls)
    _apply(m, node.decorators, decorators, cls, scope)
    return cls


def finish_class(m: Machine, cls: Class) -> None:
    m.classes.append(cls)
    ancestors = attributes.resolution_order(cls)[1:]
    m.budget.spend(len(ancestors))
    outside = {base.name for base in ancestors if isinstance(base, External)}
    if any(name.startswith("enum.") for name in outside):
        _make_members(cls, outside)
    for base in ancestors:
        if isinstance(base, Class) and (hook := base.scope.names.get("__init_subclass__")):
            m.call(Partial(hook, [cls]), [], {key: value for key, value in cls.keywords.items() if key != "metaclass"})
            break
    makers = (primary(base.keywords.get("metaclass")) for base in (cls, *ancestors) if isinstance(base, Class))
    if maker := next((it for it in makers if isinstance(it, Class)), None):
        for name, first in (("__new__", maker), ("__init__", cls)):
            if isinstance(hook := m.attribute(maker, name), Function):
                m.call(hook, [first, cls.definition.name, tuple(cls.bases), dict(cls.scope.names)])


def _make_members(cls: Class, outside: set[str]) -> None:
    number = 0
    for name in cls.scope.assigned:
        if name.startswith("_") or name not in cls.scope.names:
            continue
        value = cls.scope.names[name]
        if isinstance(value, Instance) and dotted_name(value.of) == "enum.auto":
            value = name.lower() if "enum.StrEnum" in outside else number + 1
        number = value if isinstance(value, int) else number
        cls.scope.names[name] = Member(cls, name, value, not _VALUE_TYPES.isdisjoint(outside))


def _evaluate(m: Machine, decorators: Sequence[f.Decorator], scope: Scope) -> list[Value]:
    return [m.evaluate(decorator.value, scope) for decorator in decorators]


def _apply(m: Machine, nodes: Sequence[f.Decorator], values: list[Value], subject: Value, scope: Scope) -> None:
    """Decorators are followed for what they do. The name keeps meaning the definition, which is what users look for."""
    for node, decorator in zip(reversed(nodes), reversed(values), strict=True):
        m.at(scope, node.site)
        m.registrars.note_if_lost(node.value, decorator)
        m.call(decorator, [subject])


def mark_if_dataclass(callee: Value, args: list[Value]) -> Class | None:
    maker = callee.of if isinstance(callee, Instance) else callee
    if args and isinstance(cls := args[0], Class) and dotted_name(maker) in _DATACLASS:
        cls.is_dataclass = True
        return cls
    return None
