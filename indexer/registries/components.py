"""Tells whether a stored value is a component: a class, a function, a dotted path, or a record that holds one."""

import re
from dataclasses import dataclass

from indexer.interpreter import hierarchy
from indexer.interpreter.known import content_of, sequence_items, unwrapped
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.trace import Frame, Moment
from indexer.interpreter.values import (
    Class,
    Dict,
    EnumMember,
    External,
    Function,
    Instance,
    List,
    Partial,
    Table,
    Value,
)
from indexer.workspace.library import Library

_PATH = re.compile(r"[^\W\d][\w.]*[.:][^\W\d][\w.]*")
_MAX_PATH_LENGTH = 300
_RECORD_DEPTH = 2
_MAX_PARTS = 30


@dataclass(frozen=True)
class Component:
    value: Value = None
    path: str = ""
    """Its dotted path, where it is given as text."""

    @property
    def is_read(self) -> bool:
        """Whether we have seen what it is. A name from outside could as well be a constant."""
        return not isinstance(self.value, External)

    @property
    def is_lambda(self) -> bool:
        return isinstance(self.value, Function) and self.value.target.endswith("<lambda>")

    @property
    def is_third_party(self) -> bool:
        """Whether it is a name from a package that is neither the tree's nor Python's own."""
        if not isinstance(self.value, External):
            return False
        return self.value.name.partition(".")[0] not in fixed_names("standard_library")

    @property
    def is_method(self) -> bool:
        """Whether it needs an instance of its class to be of any use."""
        function = self.value
        return isinstance(function, Function) and function.scope.kind == "class" and function.binding == "instance"


def component_of(library: Library, stored: Value, subject: Value = None) -> Component | None:
    """Of several in one record, `subject` is preferred: it is what the registering statement defines."""
    found = _components(library, stored, _RECORD_DEPTH)
    for component in found:
        if subject is not None and component.value is unwrapped(subject):
            return component
    read = [component for component in found if component.is_read]
    return next(iter(read or found), None)


def _components(library: Library, value: Value, depth: int) -> list[Component]:
    value = unwrapped(value)
    if isinstance(value, Class | Function):
        return [Component(value)]
    if isinstance(value, External):
        return [] if hierarchy.is_standard_class(value) else [Component(value)]
    if isinstance(value, Partial):
        return _components(library, value.function, 0)
    if isinstance(value, str):
        return _named_by(library, value)
    if isinstance(value, EnumMember):
        return []
    if isinstance(value, Instance) and isinstance(value.of, Class) and hierarchy.defining(value.of, "__call__"):
        return [Component(value)]
    if not depth:
        return []
    parts = _parts(value)[:_MAX_PARTS]
    if path := _path_in_two_parts(library, parts):
        return [Component(path=path)]
    in_parts = [_components(library, part, depth - 1) for part in parts]
    if isinstance(value, List) and all(in_parts):  # a group, such as the listeners to an event, and no record
        return []
    return [component for found in in_parts for component in found]


def _parts(record: Value) -> list[Value]:
    if isinstance(record, Instance) and record.is_opaque:
        return [*record.args, *record.keywords.values()]
    record = content_of(record)
    if isinstance(record, Instance):
        return list(record.attributes.named().values())
    if isinstance(record, Dict):
        return list(record.named().values())
    return sequence_items(record) or []


def holds(record: Value, wanted: Value, depth: int = _RECORD_DEPTH + 1) -> bool:
    """Whether a value has come to lie in a record, under whatever key."""
    record = content_of(record)
    table = record.attributes if isinstance(record, Instance) else record
    parts = [table.get(key) for key in table.entries] if isinstance(table, Table) else sequence_items(record) or []
    return any(unwrapped(part) is wanted or (depth > 1 and holds(part, wanted, depth - 1)) for part in parts)


def _path_in_two_parts(library: Library, parts: list[Value]) -> str:
    """A record may hold the name of a module of the tree, and apart from it that of a class in there."""
    texts = [part for part in parts if isinstance(part, str)]
    for module in texts:
        if "." in module and module in library.files:
            for binding in library.sketch(library.files[module]).bindings:
                if binding.kind == "class" and not binding.owner and binding.name in texts:
                    return f"{module}.{binding.name}"
    return ""


def _named_by(library: Library, text: str) -> list[Component]:
    """Text is a path if it has the form `package.module:name`, or leads into the tree."""
    if len(text) > _MAX_PATH_LENGTH or not _PATH.fullmatch(text):
        return []
    if ":" in text:
        module = text.partition(":")[0]
        return [Component(path=text)] if "." in module or module in library.files else []
    if text.rpartition(".")[0] in library.files and text not in library.files:
        return [Component(path=text)]
    return []


def unconfirmed_path(value: Value, depth: int = _RECORD_DEPTH) -> Component | None:
    """Return the dotted text that a value is or holds, as the path of something that we cannot see.

    `"torch.optim.Adam"` and `"weights.bin"` look alike, so only what a function does with the text can confirm it.
    """
    if isinstance(value, str):
        is_dotted = len(value) <= _MAX_PATH_LENGTH and _PATH.fullmatch(value) and ":" not in value
        return Component(External(value), value) if is_dotted else None
    if depth:
        for part in _parts(value)[:_MAX_PARTS]:
            if component := unconfirmed_path(part, depth - 1):
                return component
    return None


def has_behaviour(value: Value) -> bool:
    """Whether it is an object with methods of its own, as a backend is and a bundle of settings is not."""
    if not isinstance(value, Instance) or isinstance(value, EnumMember) or not isinstance(value.of, Class):
        return False
    lineage = [base for base in hierarchy.resolution_order(value.of) if isinstance(base, Class)]
    if any(base.is_dataclass for base in lineage) or content_of(value) is not value:
        return False
    return any(not name.startswith("_") for base in lineage for name in base.scope.definitions)


def calls_at(moment: Moment) -> list[Frame]:
    """The calls that were running, the innermost first."""
    return list(moment.frame.stack()) if moment.frame else []


def registering_call(moment: Moment) -> Frame | None:
    """The call that the registering statement itself made."""
    calls = [call for call in calls_at(moment) if call.keeps_site]
    return calls[-1] if calls else None


def offered(library: Library, moment: Moment) -> Component | None:
    """What the code that was running had been handed to register."""
    if moment.subject is not None:
        return Component(unwrapped(moment.subject))
    for call in calls_at(moment):
        for value in handed_to(call):
            found = component_of(library, value)
            if found and found.is_read and not isinstance(found.value, Instance):
                return found
    return None


def handed_to(call: Frame) -> list[Value]:
    """Its arguments. A receiver is none, unless it is a class that is being made."""
    has_receiver = call.function.scope.kind == "class" and call.function.binding != "static"
    is_being_made = call.function.definition.name in ("__init_subclass__", "__init__")
    args = call.args[1:] if has_receiver and not is_being_made else call.args
    return [*args, *call.keywords.values()]
