"""Tells whether a stored value is a component: a class, a function, a dotted path, or a record that holds one.

TOOLS["saw"] = Saw
TOOLS["axe"] = "shed.axes:Axe"
TOOLS["drill"] = {"class": Drill, "watts": 500}
"""

import re
from collections.abc import Hashable

from indexer.interpreter import hierarchy
from indexer.interpreter.known import content_of, sequence_items, unwrapped
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.trace import Moment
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
from indexer.plumbing.dataclass import dataclass
from indexer.registries.calls import calls_at, handed_to
from indexer.workspace.library import Library

_PATH = re.compile(r"[^\W\d][\w.]*[.:][^\W\d][\w.]*")
# Every stored value is looked at, so these keep large texts and deep settings cheap.
_MAX_PATH_LENGTH = 300
_RECORD_DEPTH = 2
_MAX_PARTS = 30


@dataclass(frozen=True)
class Component:
    """What a name of a registry stands for."""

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


def component_of(library: Library, stored: Value, subject: Value = None, name: Hashable = None) -> Component | None:
    """Return the component that a value is or holds.

    Of several in one record, `subject` is preferred: it is what the registering statement defines. `name` is the key
    that it is stored under. A record often repeats that, and `"base.yaml"` is then no path into a module `base`.
    """
    found = _components(library, stored, _RECORD_DEPTH)
    if not isinstance(stored, str):
        found = [component for component in found if not component.path or component.path != name]
    for component in found:
        if subject is not None and component.value is unwrapped(subject):
            return component
    for component in found:
        if component.is_read:
            return component
    return next(iter(found), None)


def offered(library: Library, moment: Moment) -> Component | None:
    """Return the component that the running code had been handed to register."""
    if moment.subject is not None:
        return Component(unwrapped(moment.subject))
    for call in calls_at(moment):
        for argument in handed_to(call):
            component = component_of(library, argument)
            if component and component.is_read and not isinstance(component.value, Instance):
                return component
    return None


def unconfirmed_path(value: Value, depth: int = _RECORD_DEPTH) -> Component | None:
    """Return the dotted text that a value is or holds, as the path of something that we cannot see.

    `"torch.optim.Adam"` and `"weights.bin"` look alike, so only what a function does with the text can confirm it.
    """
    if isinstance(value, str):
        if _has_form_of_path(value) and ":" not in value:
            return Component(External(value), value)
    elif depth:
        for part in _parts(value)[:_MAX_PARTS]:
            if component := unconfirmed_path(part, depth - 1):
                return component
    return None


def has_behaviour(value: Value) -> bool:
    """Tell whether a value is an object with methods of its own, as a backend is and a bundle of settings is not."""
    if not isinstance(value, Instance) or isinstance(value, EnumMember) or not isinstance(value.of, Class):
        return False
    lineage = [base for base in hierarchy.resolution_order(value.of) if isinstance(base, Class)]
    if any(base.is_dataclass for base in lineage) or content_of(value) is not value:
        return False
    return any(_has_public_method(base) for base in lineage)


def record_holds(record: Value, wanted: Value, depth: int = _RECORD_DEPTH + 1) -> bool:
    """Tell whether a value has come to lie in a record, under whatever key."""
    record = content_of(record)
    if isinstance(record, Instance):
        record = record.attributes
    parts = sequence_items(record) or []
    if isinstance(record, Table):
        parts = [record.get(key) for key in record.entries]
    if any(unwrapped(part) is wanted for part in parts):
        return True
    return depth > 1 and any(record_holds(part, wanted, depth - 1) for part in parts)


def _has_public_method(cls: Class) -> bool:
    return any(not name.startswith("_") for name in cls.scope.definitions)


def _components(library: Library, value: Value, depth: int) -> list[Component]:
    """Return the components in a value, looking at most `depth` records deep."""
    if value is None or isinstance(value, (int, float)):
        return []  # most parts of most records
    value = unwrapped(value)
    if isinstance(value, (Class, Function)):
        return [Component(value)]
    if isinstance(value, External):
        return [] if hierarchy.is_standard_class(value) else [Component(value)]
    if isinstance(value, Partial):
        return _components(library, value.function, 0)
    if isinstance(value, str):
        return [Component(path=value)] if _is_path(library, value) else []
    if isinstance(value, EnumMember):
        return []
    if isinstance(value, Instance) and isinstance(value.of, Class) and hierarchy.defining(value.of, "__call__"):
        return [Component(value)]
    if not depth:
        return []
    return _components_in_record(library, value, depth)


def _components_in_record(library: Library, record: Value, depth: int) -> list[Component]:
    parts = _parts(record)[:_MAX_PARTS]
    if path := _path_in_two_parts(library, parts):
        return [Component(path=path)]
    by_part = [_components(library, part, depth - 1) for part in parts]
    if isinstance(record, List) and all(by_part):
        return []  # a group, such as the listeners to an event, and no record
    components = []
    for found in by_part:
        components += found
    return components


def _parts(record: Value) -> list[Value]:
    """Return the values in an object, a dict, a list or a tuple."""
    if isinstance(record, Instance) and record.is_opaque:
        return [*record.args, *record.keywords.values()]
    record = content_of(record)
    if isinstance(record, Instance):
        return list(record.attributes.named().values())
    if isinstance(record, Dict):
        return list(record.named().values())
    return sequence_items(record) or []


def _path_in_two_parts(library: Library, parts: list[Value]) -> str:
    """Return the path that a record gives as a module of the tree and a class in there: `("shed.axes", "Axe")`."""
    texts = [part for part in parts if isinstance(part, str)]
    for module in texts:
        if "." in module and module in library.files:
            for binding in library.sketch(library.files[module]).bindings:
                if binding.kind == "class" and not binding.owner and binding.name in texts:
                    return f"{module}.{binding.name}"
    return ""


def _has_form_of_path(text: str) -> bool:
    return len(text) <= _MAX_PATH_LENGTH and _PATH.fullmatch(text) is not None


def _is_path(library: Library, text: str) -> bool:
    """Tell whether text has the form `package.module:name`, or names something in a module of the tree."""
    if not _has_form_of_path(text):
        return False
    if ":" in text:
        module = text.partition(":")[0]
        return "." in module or module in library.files
    return text.rpartition(".")[0] in library.files and text not in library.files
