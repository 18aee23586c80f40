"""Tells which of the registrations that one index lacks and another has are the same, under another name."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from indexer.lock.index import Index
from indexer.lock.records import Method, Registration


def find_renames(
    old: Index, removed: Iterable[Registration], new: Index, added: Iterable[Registration]
) -> dict[tuple[str, str], str]:
    """Return each new name, by the kind and the old name. Where several could pair up, none is called a rename."""
    were = _by_identity(old, removed)
    are = _by_identity(new, added)
    renames = {}
    for identity, registrations in were.items():
        if identity is not None and len(registrations) == len(are.get(identity, ())) == 1:
            was = registrations[0]
            renames[was.kind, was.name] = are[identity][0].name
    return renames


def _by_identity(index: Index, registrations: Iterable[Registration]) -> dict[Hashable, list[Registration]]:
    groups = defaultdict(list)
    for registration in registrations:
        groups[_identity(index, registration)].append(registration)
    return groups


def _identity(index: Index, registration: Registration) -> Hashable:
    """Return what stays when only the name changes: the target, or if that has the name too, its module and outline."""
    target = registration.target
    if target is None or registration.missing:
        return None
    module, _, own_name = target.rpartition(".")
    if own_name != registration.name:
        return registration.registry, registration.kind, target
    outline: Hashable
    if cls := index.classes.get(target):
        outline = cls.bases, cls.doc, *(field.name for field in cls.fields), *map(_outline, cls.methods)
    elif function := index.functions.get(target):
        outline = function.definition.doc, _outline(function.definition)[1:]  # less its own name
    else:
        return None
    return registration.registry, registration.kind, module, outline


def _outline(method: Method) -> tuple[str, ...]:
    """Return a method's name and those of its parameters. Annotations are left out, as they may name the class."""
    return method.name, *(parameter.name for parameter in method.parameters)
