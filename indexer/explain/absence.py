"""Says why no registration has a name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename, dirname

from indexer.explain.additions import registration_to_add
from indexer.explain.explanations import Explanation
from indexer.interpreter.trace import Site
from indexer.interpreter.values import Class, Function
from indexer.plumbing.errors import count, did_you_mean, sentence
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Entry, RegistrationFault
from indexer.workspace.roles import is_test
from indexer.zoo.assemble import Zoo
from indexer.zoo.model_folders import unregistered_models

_DEFINITION = re.compile(rb"^(?:\xef\xbb\xbf)?(?:class|def) +(\w+)", re.MULTILINE)
"""It only picks the files to import. Whether one does define the name is then seen from its module."""
_MAX_UNKNOWN_SHOWN = 3


def explain_absence(zoo: Zoo, text: str) -> Explanation:
    """Return the likeliest reason why a name is not found. `text` may have a kind or a scope before the name."""
    name = text.rpartition(":")[2]
    explanation = (
        _registered_differently(zoo, name)
        or _in_unreadable_file(zoo, name)
        or _defined_only(zoo, _without_scope(name))
        or _without_a_trace(zoo, name)
    )
    unread = zoo.unread_packages()
    if unread and explanation.loaded is False:
        return allowing_for(explanation, f"{', '.join(unread)} may have it, and was not read")
    return explanation


def allowing_for(explanation: Explanation, doubt: str) -> Explanation:
    """Return an explanation of "not loaded" as one of "may be loaded", as `check` cannot rule the name out."""
    joint = " Or " if explanation.reason.endswith("?") else "; "
    return replace(explanation, loaded=None, reason=explanation.reason + joint + doubt)


def place_of_registration(zoo: Zoo, entry: Entry) -> Location:
    return zoo.location(entry.site, f"registers {entry.label}")


def _without_scope(name: str) -> str:
    return name.rpartition(".")[2]


def _registered_differently(zoo: Zoo, name: str) -> Explanation | None:
    """Explain a name that is in another registry, is taken out again, or is a class with another registered name."""
    for entry in zoo.reading.entries:
        if entry.name in (name, _without_scope(name)):
            scope = f"{zoo.scope_of(entry.registry)}." if entry.profile.scope else ""
            reason = f"{entry.name!r} is registered in {entry.registry}, as {entry.kind}:{scope}{entry.name}"
            return Explanation(False, "elsewhere", reason, (place_of_registration(zoo, entry),))
    for removal in zoo.machine.ledger.removals:
        _, _, removed_name = removal.key
        if removed_name == name:
            place = zoo.location(removal.site, f"unregisters {name!r}")
            return Explanation(False, "removed", f"{name!r} is registered, and then unregistered", (place,))
    for entry in zoo.reading.entries:
        if f".{entry.target}".endswith(f".{name}"):
            reason = f"{entry.target} is registered as {entry.name!r}"
            return Explanation(False, "other name", reason, (place_of_registration(zoo, entry),))
    return None


def _in_unreadable_file(zoo: Zoo, name: str) -> Explanation | None:
    for path, fault in sorted(zoo.machine.unreadable.items()):
        if zoo.machine.library.holds(path, name):
            reason = f"{name!r} is written in {relative(path)}, which cannot be read: {fault.problem}"
            return Explanation(False, "unreadable", reason, (Location(path, fault.line, fault.column),))
    return None


def _defined_only(zoo: Zoo, name: str) -> Explanation | None:
    """Explain a name for which there is a class or function that no known registration has."""
    for definition, place in _definitions_meant_by(zoo, name):
        if any(fault.at.subject is definition for fault in _unknown_registrations(zoo)):
            reason = f"{definition.target} is registered under a name that cannot be worked out without running it"
            return Explanation(None, "unknown", reason, (place,))
        if all(entry.value is not definition for entry in zoo.reading.entries):
            reason = f"{definition.target} is defined, but never registered"
            return Explanation(False, "not registered", reason, (place,), registration_to_add(zoo, definition, name))
    return None


def _without_a_trace(zoo: Zoo, name: str) -> Explanation:
    """Explain a name of which the tree shows nothing: it is misspelt, or lies where we could not look."""
    problem = f"nothing named {name!r} is registered"
    if question := did_you_mean(_without_scope(name), {entry.name for entry in zoo.reading.entries}):
        return Explanation(False, "misspelt", sentence(problem, question))
    if unknown := _unknown_registrations(zoo):
        reason = f"{problem}, but for {count(len(unknown), 'registration')} that cannot be worked out"
        places = tuple(zoo.location(fault.site, fault.problem) for fault in unknown[:_MAX_UNKNOWN_SHOWN])
        return Explanation(None, "unknown", reason, places)
    return Explanation(False, "unknown", f"{problem} here" if zoo.unread_packages() else f"{problem} or defined")


def _unknown_registrations(zoo: Zoo) -> list[RegistrationFault]:
    return [fault for fault in zoo.machine.ledger.unknown if not fault.owner.is_dependency]


def _definitions_meant_by(zoo: Zoo, name: str) -> Iterator[tuple[Class | Function, Location]]:
    """Yield the definitions that a name may be meant for, likeliest first.

    `sea_otter` may mean `SeaOtter`, or with a kind after it, `SeaOtterModel`. In a file or a folder that is called
    `sea_otter`, it may mean any `...Model`.
    """
    for path, cls in unregistered_models(zoo):
        if basename(dirname(path)) == name:
            yield cls, zoo.location(Site(path, cls.definition.site), f"defines {cls.definition.name}")

    machine, library = zoo.machine, zoo.machine.library
    kinds = tuple({_folded(entry.kind).removesuffix("s") for entry in zoo.entries})
    spellings = {_folded(name) + suffix for suffix in ("", *kinds)}
    ranked = []
    for path in library.names:
        data = library.content(path)
        is_named_for_it = name in (basename(path).removesuffix(".py"), basename(dirname(path)))
        for match in _DEFINITION.finditer(data):
            word = match[1].decode()
            is_spelled_alike = _folded(word) in spellings
            is_candidate = is_spelled_alike or (is_named_for_it and _folded(word).endswith(kinds))
            if is_candidate and not is_test(library, path):
                rank = (word != name, not is_named_for_it, not is_spelled_alike)
                line = data.count(b"\n", 0, match.start()) + 1
                ranked.append((rank, path, line, word))
    for _, path, line, word in sorted(ranked):
        value = None
        with machine.aside():
            value = machine.import_file(path).scope.names.get(word)
        if isinstance(value, Class | Function):
            yield value, Location(path, line, 1, f"defines {word}")


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
