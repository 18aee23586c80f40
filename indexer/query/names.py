"""Finds what a name on the command line means."""

import shlex

from indexer.lock.index import Index, in_force
from indexer.lock.kinds import in_words
from indexer.lock.records import ClassRecord, FunctionRecord, ModuleRecord, Registration
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.query import kinds

Subject = Registration | ClassRecord | FunctionRecord | ModuleRecord


class AmbiguousError(ZooIndexError):
    def __init__(self, message: str, registrations: list[Registration]) -> None:
        super().__init__(message)
        self.registrations = registrations


def find(index: Index, text: str) -> Subject:
    prefix, _, rest = text.partition(":")
    if rest and prefix.replace("-", "_").isidentifier() and not index.named(text):
        meant = kinds.require(index, prefix)
        exact = {(registry, kind) for registry, kind in meant if kind == prefix}
        return _choose(index, rest, exact if _matching(index, rest, exact) else meant)
    if not index.named(text):
        for table in (index.classes, index.functions, index.modules):
            if text in table:
                return table[text]
    if _matching(index, text, None):
        return _choose(index, text, None)
    # A class may also go by the name that a package offers it under, or by its last name alone.
    found = [cls for cls in index.classes.values() if text in cls.exports] if "." in text else []
    targets = [cls.target for cls in found] or [
        it for it in (*index.classes, *index.functions) if it.endswith(f".{text}")
    ]
    if len(targets) > 1:
        raise ZooIndexError(f"{text!r} could mean any of: {', '.join(targets)}")
    if targets:
        return index.classes.get(targets[0]) or index.functions[targets[0]]
    if "." in text:
        near = did_you_mean(text, (*index.classes, *index.functions, *index.modules), 0.95)
        include = f"if it exists, add it with `zoo-index build --include {text}`"
        raise ZooIndexError(sentence(f"{text} is not indexed", near, include) + _ask_why(text))
    raise _miss(index, text, None)


def find_registration(index: Index, name: str, kind: str) -> Registration:
    """`kind` is a fixed word such as `model`, which the zoo may spell in its own way."""
    if meant := kinds.foremost(index, kind):
        return _choose(index, name, meant)
    raise ZooIndexError(f"no {in_words(kind)} named {name!r} is registered; `zoo-index list` shows what is")


def find_model(index: Index, name: str) -> Registration:
    return find_registration(index, name, "model")


def _choose(index: Index, name: str, meant: kinds.Kinds | None) -> Registration:
    found = _matching(index, name, meant)
    if not found:
        raise _miss(index, name, meant)
    if len(found) > 1:
        found = _likeliest(index, found)
    if len(found) > 1:
        choices = "".join(f"\n  {_spelling(index, entry, found)}  ({entry.file})" for entry in found)
        raise AmbiguousError(f"{name!r} could mean any of these; name one:{choices}", found)
    return found[0]


def _likeliest(index: Index, found: list[Registration]) -> list[Registration]:
    """A profile's before a discovered one, a model before the rest, and a component before its config."""
    configs = {entry.config for entry in found if entry.config != entry.target}
    found = kinds.among(found, kinds.profiled(index, index.kinds)) or found
    found = kinds.among(found, kinds.model_kinds(index)) or found
    found = [entry for entry in found if entry.target is None or entry.target not in configs] or found
    found = [entry for entry in found if not in_words(entry.kind).endswith("config")] or found
    return in_force(found) if len({(entry.registry, entry.kind) for entry in found}) == 1 else found


def _matching(index: Index, name: str, meant: kinds.Kinds | None) -> list[Registration]:
    def named(text: str) -> list[Registration]:
        return index.named(text) if meant is None else kinds.among(index.named(text), meant)

    prefix, _, rest = name.partition(".")
    return (
        named(name)
        or [entry for entry in named(rest) if _scope(index, entry) == prefix]
        or [entry for entry in named(rest) if entry.registry.partition(".")[0] == prefix]
    )


def _scope(index: Index, entry: Registration) -> str:
    registry = index.registries.get(entry.registry)
    return (registry and registry.scope) or entry.registry.partition(".")[0]


def _spelling(index: Index, entry: Registration, rivals: list[Registration]) -> str:
    """The shortest name that tells a registration from its rivals."""
    others = [other for other in rivals if other is not entry and other.kind == entry.kind]
    if not others:
        return entry.id
    scope = _scope(index, entry)
    is_scoped = all(_scope(index, other) != scope for other in others)
    return f"{entry.kind}:{scope}.{entry.name}" if is_scoped else entry.target or entry.id


def _miss(index: Index, name: str, meant: kinds.Kinds | None) -> ZooIndexError:
    entries = index.registrations if meant is None else kinds.among(index.registrations, meant)
    near = did_you_mean(name, {entry.name for entry in entries})
    subject = "no " + " or ".join(sorted({in_words(kind) for _, kind in meant})) if meant else "nothing"
    problem = sentence(f"{subject} named {name!r} is registered", near or "`zoo-index list` shows what is")
    return ZooIndexError(problem + _ask_why(name))


def _ask_why(name: str) -> str:
    return f"\n  `zoo-index why {shlex.quote(name)}` looks for the reason in the sources"
