"""Tells whether a stored value is a component: a class, a function, a dotted path, or a record that holds one."""

import re
from typing import NamedTuple

from indexer.interpreter import hierarchy
from indexer.interpreter.known import content_of, listed, unwrapped
from indexer.interpreter.trace import Moment
from indexer.interpreter.values import Class, Dict, External, Function, Instance, Member, Partial, Value
from indexer.workspace.library import Library

_PATH = re.compile(r"[^\W\d][\w.]*[.:][^\W\d][\w.]*")
_RECORD_DEPTH = 2
_MAX_PARTS = 30


class Component(NamedTuple):
    value: Value = None
    path: str = ""
    """Its dotted path, where it is given as text."""

    @property
    def is_read(self) -> bool:
        """Whether we have seen what it is. A name from outside could as well be a constant."""
        return not isinstance(self.value, External)


def component_of(library: Library, stored: Value, subject: Value = None) -> Component | None:
    """Of several in one record, `subject` is preferred: it is what the registering statement defines."""
    found = _components(library, stored, _RECORD_DEPTH)
    ranked = sorted(found, key=lambda it: (subject is None or it.value is not unwrapped(subject), not it.is_read))
    return ranked[0] if ranked else None


def _components(library: Library, value: Value, depth: int) -> list[Component]:
    value = unwrapped(value)
    if isinstance(value, Class | Function):
        return [Component(value)]
    if isinstance(value, External):
        return [] if hierarchy.is_standard_class(value) else [Component(value)]
    if isinstance(value, Partial):
        return _components(library, value.function, 0)
    if isinstance(value, str):
        return [Component(path=value)] if _is_path(library, value) else []
    if isinstance(value, Member):
        return []
    if isinstance(value, Instance) and isinstance(value.of, Class) and hierarchy.defining(value.of, "__call__"):
        return [Component(value)]
    parts = _parts(value)[:_MAX_PARTS] if depth else []
    return [found for part in parts for found in _components(library, part, depth - 1)]


def _parts(record: Value) -> list[Value]:
    if isinstance(record, Instance) and content_of(record) is record:
        given = [*record.args, *record.keywords.values()]
        return given if record.is_opaque else list(record.attributes.named().values())
    record = content_of(record)
    return list(record.named().values()) if isinstance(record, Dict) else listed(record) or []


def _is_path(library: Library, text: str) -> bool:
    if len(text) > 300 or not _PATH.fullmatch(text):
        return False
    if ":" in text:
        module = text.partition(":")[0]
        return "." in module or module in library.files
    return text.rpartition(".")[0] in library.files and text not in library.files


def offered(library: Library, moment: Moment) -> Component | None:
    """What the code that was running had been handed to register."""
    if moment.subject is not None:
        return Component(unwrapped(moment.subject))
    for frame in moment.frame.stack() if moment.frame else ():
        is_method = frame.function.scope.kind == "class" and frame.function.binding != "static"
        is_hook = frame.function.definition.name in ("__init_subclass__", "__init__")
        given = [*frame.args[is_method and not is_hook :], *frame.keywords.values()]
        for value in given:
            if (found := component_of(library, value)) and (found.is_read and not isinstance(found.value, Instance)):
                return found
    return None
