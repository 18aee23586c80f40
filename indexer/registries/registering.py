"""What a call of a registrar does, as its profile describes it."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from indexer.interpreter.filesystem import on_disk
from indexer.interpreter.values import (
    WORKING_DIRECTORY,
    Class,
    External,
    Function,
    Gap,
    Instance,
    Native,
    Unknown,
    Value,
    dotted_name,
    primary,
    text_of,
    to_json,
    truth,
    why,
)
from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.paths import ancestors
from indexer.registries import refusals
from indexer.registries.ledger import Directory, Entry, Fault, Removal
from indexer.registries.profiles.schema import Profile, Registrar

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_LITERALS = "write it as a literal or a constant"


@dataclass(frozen=True)
class Option:
    registrar: Registrar
    registry: str
    kind: str


@dataclass(eq=False)
class Hook:
    """A registrar in hand, with the ways in which its profile lets it be called."""

    profile: Profile
    options: list[Option]
    word: str
    holder: Value = None
    """The registry object, if the tree makes it."""
    function: Function | None = None
    """The registrar's own definition, if the tree has it."""


@dataclass(frozen=True)
class Request:
    """One call of a registrar, with its arguments by name."""

    hook: Hook
    option: Option
    given: dict[str, Value]

    def get(self, name: str) -> Value:
        return self.given.get(name, self.given.get("**"))


def call(m: Machine, hook: Hook, args: list[Value], keywords: dict[str, Value]) -> Value:
    chosen = (option for option in hook.options if not option.registrar.when or option.registrar.when in keywords)
    option = next(chosen, hook.options[0])
    registrar = option.registrar
    refusals.check_call(m, hook, args, keywords)
    m.ledger.registries.setdefault(option.registry, (hook.profile, hook.holder))
    takes_target_first = registrar.signature[:1] == (registrar.target,)
    given: dict[str, Value] = {}
    if (
        registrar.action == "register"
        and args
        and isinstance(primary(args[0]), Class | Function)
        and not takes_target_first
    ):
        if not registrar.bare:
            refusals.note(
                m, hook, f"{hook.word} is used without its brackets, so it registers nothing", f"write {hook.word}(...)"
            )
            return Unknown()
        given[registrar.target], args = args[0], args[1:]
    given |= zip(registrar.signature, args, strict=False)
    given |= {hook.profile.spellings.get(name, name): value for name, value in keywords.items()}
    if gap := next((arg for arg in args if isinstance(arg, Gap)), None):
        given["**"] = Unknown(gap.reason)
    _rename_by_definition(hook, registrar, given)
    return _ACTIONS[registrar.action](m, Request(hook, option, given))


def _rename_by_definition(hook: Hook, registrar: Registrar, given: dict[str, Value]) -> None:
    """A keyword may be spelt as this tree's own registry spells it, or as plain `name`."""
    parameters = [p.name for p in hook.function.definition.parameters if p.kind == "either"] if hook.function else []
    parameters = parameters[1:] if hook.function and hook.holder and hook.function.binding != "static" else parameters
    for theirs, ours in (*zip(parameters, registrar.signature, strict=False), ("name", registrar.name)):
        if theirs in given and theirs not in registrar.signature and ours not in given:
            is_target = isinstance(primary(given[theirs]), Class | Function) and ours == registrar.name
            given[registrar.target if is_target else ours] = given.pop(theirs)


def _register(m: Machine, request: Request) -> Value:
    def decorate(args: list[Value], keywords: dict[str, Value]) -> Value:
        if args:
            _enter(m, request, args[0])
        return args[0] if args else Unknown()

    target = request.given.get(request.option.registrar.target)
    if target is None:
        return Native(decorate)
    return decorate([target], {}) if not isinstance(target, str | int | float) else None


def _enter(m: Machine, request: Request, target: Value) -> None:
    registrar, value = request.option.registrar, primary(target)
    names = request.get(registrar.name)
    if names is None:
        names = value.name.rpartition(".")[2] if isinstance(value, External) else m.attribute(value, "__name__")
    if isinstance(names, list | tuple) and not registrar.lists:
        refusals.note(
            m, request.hook, f"{request.hook.word} takes one name, not a list", "use one decorator for each name"
        )
    suffix = request.given.get(registrar.suffix)
    for name in names if isinstance(names, list | tuple) else [names]:
        if suffix is not None and text_of(name) is not None:
            name = suffix if text_of(suffix) is None else f"{text_of(name)}_{text_of(suffix)}"
        if entry := add(m, request, name, value):
            if isinstance(target, Unknown) and ("not define" in target.reason):
                entry.missing = target.reason
            if registrar.implies and entry.config is not None:
                m.ledger.add(replace(entry, kind=registrar.implies, implied=True))


def add(m: Machine, request: Request, name: Value, value: Value) -> Entry | None:
    """Enters one name in the ledger, or reports that it cannot be worked out."""
    hook, option = request.hook, request.option
    registrar = option.registrar
    if (text := text_of(name)) is None or to_json(text) is ABSENT:
        subject = dotted_name(value) or ""
        what = f"the {option.kind} name" + (f" of {subject.rpartition('.')[2]}" if subject else "")
        note_unknown(m, what, name)
        return None
    refusals.check_name(m, hook, registrar, text)
    entry = Entry(
        m.site,
        m.owner,
        m.guards,
        hook.profile,
        option.registry,
        option.kind,
        text,
        refusals.repeat_of(m, hook, registrar),
    )
    entry.value, entry.target = value, _target_name(m, value)
    entry.forced = registrar.force in request.given and truth(request.given[registrar.force]) is not False
    entry.config = primary(request.given.get(registrar.config))
    entry.arguments = {key: argument(it) for key, it in request.given.items() if key not in (registrar.target, "**")}
    for parameter, kind in registrar.references.items():
        listed = request.given.get(parameter) or []
        listed = listed if isinstance(listed, list | tuple) else [listed]
        entry.references[kind] = tuple(dict.fromkeys(known for item in listed if (known := text_of(item)) is not None))
        for item in listed:
            if text_of(item) is None:
                note_unknown(m, f"a {kind} name that {entry.label} lists", item)
    return m.ledger.add(entry)


def note_unknown(m: Machine, what: str, value: Value) -> None:
    source = f" from `{value.source}`" if getattr(value, "source", "") else ""
    m.ledger.unknown.append(Fault(m.site, what, f"cannot work out {what}{source}: {why(value)}", _LITERALS))


def _target_name(m: Machine, value: Value) -> str | None:
    name = dotted_name(value.of if isinstance(value, Instance) and isinstance(value.of, Class) else value)
    return name and m.upstreams.target(name)


def argument(value: Value) -> Json:
    known = to_json(value)
    return (
        known if known is not ABSENT else dotted_name(value) or {"unknown": getattr(value, "source", "") or why(value)}
    )


def _entry(m: Machine, request: Request) -> None:
    """A name with the dotted paths of its class and of the classes that it refers to."""
    registrar = request.option.registrar
    path = text_of(request.get(registrar.target))
    if path is None:
        note_unknown(m, f"the {registrar.target} of a {request.option.kind}", request.get(registrar.target))
    if not (entry := add(m, request, request.get(registrar.name), None)):
        return
    entry.by_path, entry.target = True, path
    entry.pinned = tuple(target for targets in entry.references.values() for target in targets)
    for parameter, kind in registrar.references.items():
        if request.get(parameter) in (None, [], ()):
            refusals.note(
                m, request.hook, f"{entry.label} has no {parameter}", "list at least one; an empty list raises"
            )
        for target in entry.references[kind]:
            name = target.rpartition(".")[2]
            listed = Entry(
                m.site, m.owner, m.guards, entry.profile, entry.registry, kind, name, "allowed", target=target
            )
            m.ledger.add(replace(listed, by_path=True, implied=True))
        entry.references[kind] = tuple(dict.fromkeys(target.rpartition(".")[2] for target in entry.references[kind]))


def _aliases(m: Machine, request: Request) -> None:
    """A dict from more names to functions of a module. Anything after a dot in a value is a tag."""
    registrar = request.option.registrar
    table, module = request.get(registrar.name), m.modules.get(text_of(request.get(registrar.target)) or "")
    for name, current in table.items() if isinstance(table, dict) else [(table, None)]:
        value = m.attribute(module, current.partition(".")[0]) if module and isinstance(current, str) else None
        add(m, replace(request, given={"deprecated_for": current}), name, value)


def _unregister(m: Machine, request: Request) -> None:
    kind, name = (request.get(parameter) for parameter in (*request.option.registrar.signature, "", "")[:2])
    if text_of(kind) is None or text_of(name) is None:
        note_unknown(m, "what is unregistered", name if text_of(kind) else kind)
    else:
        key = (request.option.registry, text_of(kind) or "", text_of(name) or "")
        m.ledger.removals.append(Removal(m.site, m.owner, m.guards, key, len(m.ledger.entries)))


def _directory(m: Machine, request: Request) -> None:
    kind, value = (request.get(parameter) for parameter in (*request.option.registrar.signature, "", "")[:2])
    path = on_disk(value)
    if path is None and isinstance(value, str | PurePosixPath):
        path = _from_working_directory(m, str(value))
    if text_of(kind) is None or path is None:
        note_unknown(m, "a registered directory", value if text_of(kind) else kind)
    kind = text_of(kind) or ""
    m.ledger.directories.append(
        Directory(m.site, m.owner, m.guards, request.hook.profile.spellings.get(kind, kind), path)
    )


def _from_working_directory(m: Machine, path: str) -> str | None:
    """A path from the working directory is looked for from the calling file upward."""
    if path.startswith("/") and not path.startswith(WORKING_DIRECTORY):
        return None
    rest = path.removeprefix(WORKING_DIRECTORY).lstrip("/")
    places = [posixpath.normpath(f"{place}/{rest}") for place in ancestors(posixpath.dirname(m.site.path))]
    return next((place for place in places if place in m.library.entries), places[0])


def _factory(m: Machine, request: Request) -> Value:
    """A function that makes a registry of the kind that it is given, and returns its decorator among other things."""
    registrar = request.option.registrar
    if (kind := text_of(request.get(registrar.name))) is None:
        note_unknown(m, "the kind of a new registry", request.get(registrar.name))
        return Unknown()
    option = Option(replace(registrar, action="register"), request.option.registry, kind.lstrip("-").replace("-", "_"))
    hook = Hook(request.hook.profile, [option], f"register_{option.kind}")
    return (*[Unknown()] * min(registrar.returns, 100), hook, Gap())


_ACTIONS = {
    "register": _register,
    "entry": _entry,
    "aliases": _aliases,
    "unregister": _unregister,
    "directory": _directory,
    "factory": _factory,
}
