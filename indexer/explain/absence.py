"""Says why no registration has a name, and what to add."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, dirname
from typing import Literal

from indexer.interpreter.hierarchy import bases_of
from indexer.interpreter.values import Class, Function
from indexer.plumbing.errors import count, did_you_mean, sentence
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.registries.ledger import Entry
from indexer.workspace.roles import is_test
from indexer.zoo.assemble import Zoo

Cause = Literal[
    "loaded", "conditional", "other program", "not imported", "overwritten", "missing target", "elsewhere",
    "removed", "other name", "unreadable", "not registered", "misspelt", "unknown",
]  # fmt: skip
_DEFINITION = re.compile(rb"^(?:\xef\xbb\xbf)?(?:class|def) +(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Addition:
    """What to write, so that the name is found."""

    file: str | None
    """None for whichever script needs it."""
    text: str
    where: str = ""


@dataclass(frozen=True)
class Explanation:
    name: str
    loaded: bool | None
    cause: Cause
    reason: str
    chain: tuple[Location, ...] = ()
    addition: Addition | None = None


def explain_absence(zoo: Zoo, text: str) -> Explanation:
    """`text` may have a kind or a scope before the name."""
    m, entries = zoo.machine, zoo.reading.entries
    name = text.rpartition(":")[2]
    last = name.rpartition(".")[2]
    for entry in (it for it in entries if it.name in (name, last)):
        scope = f"{zoo.scope_of(entry.registry)}." if entry.profile.scope else ""
        reason = f"{entry.name!r} is registered in {entry.registry}, as {entry.kind}:{scope}{entry.name}"
        return Explanation(text, False, "elsewhere", reason, (zoo.location(entry.site, f"registers {entry.label}"),))
    for removal in (it for it in m.ledger.removals if it.key[2] == name):
        chain = (zoo.location(removal.site, f"unregisters {name!r}"),)
        return Explanation(text, False, "removed", f"{name!r} is registered, and then unregistered", chain)
    for entry in (it for it in entries if f".{it.target}".endswith(f".{name}")):
        chain = (zoo.location(entry.site, f"registers {entry.label}"),)
        return Explanation(text, False, "other name", f"{entry.target} is registered as {entry.name!r}", chain)
    for path, fault in sorted(m.unreadable.items()):
        if name.encode(errors="replace") in m.library.content(path):
            reason = f"{name!r} is written in {relative(path)}, which cannot be read: {fault.problem}"
            return Explanation(text, False, "unreadable", reason, (Location(path, fault.line, fault.column),))
    near = did_you_mean(last, {it.name for it in entries})
    vague = [it for it in m.ledger.unknown if not it.owner.is_dependency]
    for definition, place in _definitions(zoo, last):
        if any(it.at.subject is definition for it in vague):
            reason = f"{definition.target} is registered under a name that cannot be worked out without running it"
            return Explanation(text, None, "unknown", reason, (place,))
        if all(it.value is not definition for it in entries):
            reason = f"{definition.target} is defined, but never registered"
            return Explanation(text, False, "not registered", reason, (place,), _registering(zoo, definition, last))
    problem = f"nothing named {name!r} is registered"
    if near:
        return Explanation(text, False, "misspelt", sentence(problem, near))
    if vague:
        reason = f"{problem}, but for {count(len(vague), 'registration')} that cannot be worked out"
        return Explanation(text, None, "unknown", reason, tuple(zoo.location(it.site, it.problem) for it in vague[:3]))
    if unread := zoo.unread_packages():
        return Explanation(text, None, "unknown", f"{problem} here; {', '.join(unread)} may have it, and was not read")
    return Explanation(text, False, "unknown", f"{problem} or defined")


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _definitions(zoo: Zoo, name: str) -> Iterator[tuple[Class | Function, Location]]:
    """Those that the name may be meant for, likeliest first: by their own name, then by their file's or folder's."""
    m, library = zoo.machine, zoo.machine.library
    kinds = {_folded(it.kind).removesuffix("s") for it in zoo.entries}
    spellings = {_folded(name) + suffix for suffix in ("", *kinds)}
    ranked = []
    for path in library.names:
        data = library.content(path)
        is_its_place = name in (basename(path).removesuffix(".py"), basename(dirname(path)))
        for match in _DEFINITION.finditer(data):
            word = match[1].decode()
            is_of_a_kind = is_its_place and _folded(word).endswith(tuple(kinds))
            if (_folded(word) in spellings or is_of_a_kind) and not is_test(library, path):
                rank = word != name, not is_its_place, _folded(word) not in spellings
                ranked.append((rank, path, data.count(b"\n", 0, match.start()) + 1, word))
    for _, path, line, word in sorted(ranked):
        with m.aside():
            value = m.import_file(path).scope.names.get(word)
        if isinstance(value, Class | Function):
            yield value, Location(path, line, 1, f"defines {word}")


def _registering(zoo: Zoo, definition: Class | Function, name: str) -> Addition | None:
    """A registration like that of its nearest relative, or else of its nearest neighbour."""
    path = definition.scope.module.path or ""
    family = (
        {id(it) for it in bases_of(definition) if isinstance(it, Class)} if isinstance(definition, Class) else set()
    )

    def likeness(entry: Entry) -> tuple[bool, bool, int]:
        value = entry.value
        relatives = [value, *bases_of(value)] if isinstance(value, Class) else []
        home = value.scope.module.path if isinstance(value, Class | Function) else None
        shared = sum(is_within(home or entry.site.path, place) for place in ancestors(path))
        return type(value) is type(definition), not family.isdisjoint(map(id, relatives)), shared

    model = max(zoo.entries, key=likeness, default=None)
    if model is None:
        return None
    if not model.site.path.endswith(".py"):
        if model.implied:
            return Addition(model.site.path, f"- {definition.target}", "to the list of each model that uses it")
        return Addition(model.site.path, f"- name: {name}\n  path: {definition.target}", "as an entry like the others")
    line = zoo.location(model.site).line
    text = zoo.machine.library.content(model.site.path).splitlines()[line - 1].decode("utf-8-sig", "replace").strip()
    own = (model.target or "").rpartition(".")[2]
    if text.startswith("@"):
        call, bracket, arguments = text.partition("(")
        is_named = name != definition.definition.name or any(f"{it}{model.name}{it}" in arguments for it in "'\"")
        text = f'{call}("{name}")' if bracket and is_named else call + "()" * bool(bracket)
        return Addition(path, text, f"above {definition.definition.name}")
    text = re.sub(rf"""(["']){re.escape(model.name)}\1""", lambda match: match[1] + name + match[1], text)
    text = re.sub(rf"\b{re.escape(own)}\b", definition.definition.name, text) if own else text
    if text.startswith("class "):
        return Addition(path, text, "in place of its class statement")
    return Addition(model.site.path, text, f"beside line {line}")
