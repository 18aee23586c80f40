"""Finds what a name on the command line means."""

import shlex

from indexer.lock.index import Index, in_force
from indexer.lock.kinds import in_words
from indexer.lock.records import ClassRecord, FunctionRecord, ModuleRecord, Registration
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.query import kinds

Subject = Registration | ClassRecord | FunctionRecord | ModuleRecord


class AmbiguousError(ZooIndexError):
    """A name means several registrations, and none is likelier than the rest."""

    def __init__(self, message: str, registrations: list[Registration]) -> None:
        super().__init__(message)
        self.registrations = registrations


def find(index: Index, text: str) -> Subject:
    """Return what a text means: `gptj`, `model:gptj`, `scope.Name`, a dotted path, or the last name of a class."""
    if not index.named(text):
        kind, _, name = text.partition(":")
        if name and kind.replace("-", "_").replace("/", "_").isidentifier():
            return _find_in_kind(index, name, kind)
        for definitions in (index.classes, index.functions, index.modules):
            if text in definitions:
                return definitions[text]
    if _matching(index, text, None):
        return _choose(index, text, None)
    targets = _definitions_called(index, text)
    if len(targets) > 1:
        raise ZooIndexError(f"{text!r} could mean any of: {', '.join(targets)}")
    if targets:
        return index.classes.get(targets[0]) or index.functions[targets[0]]
    if "." in text:
        near = did_you_mean(text, (*index.classes, *index.functions, *index.modules), 0.95)
        include = f"if it exists, add it with `zoo-index build --include {text}`"
        raise ZooIndexError(sentence(f"{text} is not indexed", near, include) + _pointer_to_why(text))
    raise _not_registered(index, text, None)


def find_registration(index: Index, name: str, kind: str) -> Registration:
    """Return the registration of a name. `kind` is a fixed word such as `model`, however the zoo spells it."""
    meant = kinds.foremost(index, kind)
    if not meant:
        raise ZooIndexError(f"no {in_words(kind)} named {name!r} is registered; `zoo-index list` shows what is")
    return _choose(index, name, meant)


def find_model(index: Index, name: str) -> Registration:
    return find_registration(index, name, "model")


def _find_in_kind(index: Index, name: str, word: str) -> Registration:
    meant = kinds.require(index, word)
    spelt_exactly = {(registry, kind) for registry, kind in meant if kind == word}
    if _matching(index, name, spelt_exactly):
        return _choose(index, name, spelt_exactly)
    return _choose(index, name, meant)


def _definitions_called(index: Index, text: str) -> list[str]:
    """Return the classes that a package offers under a dotted name, or else the definitions whose path ends in it."""
    if "." in text:
        exported = [cls.target for cls in index.classes.values() if text in cls.exports]
        if exported:
            return exported
    return [target for target in (*index.classes, *index.functions) if target.endswith(f".{text}")]


def _choose(index: Index, name: str, meant: kinds.Kinds | None) -> Registration:
    found = _matching(index, name, meant)
    if not found:
        raise _not_registered(index, name, meant)
    if len(found) > 1:
        found = _likeliest(index, found)
    if len(found) > 1:
        choices = "".join(f"\n  {_unique_spelling(index, choice, found)}  ({choice.file})" for choice in found)
        raise AmbiguousError(f"{name!r} could mean any of these; name one:{choices}", found)
    return found[0]


def _likeliest(index: Index, found: list[Registration]) -> list[Registration]:
    """Prefer a profile's registration to a discovered one, a model to the rest, and a component to its config."""
    configs = {choice.config for choice in found if choice.config != choice.target}
    found = kinds.among(found, kinds.profiled(index, index.kinds)) or found
    found = kinds.among(found, kinds.model_kinds(index)) or found
    found = [choice for choice in found if choice.target is None or choice.target not in configs] or found
    found = [choice for choice in found if not in_words(choice.kind).endswith("config")] or found
    if len({(choice.registry, choice.kind) for choice in found}) == 1:
        return in_force(found)
    return found


def _matching(index: Index, name: str, meant: kinds.Kinds | None) -> list[Registration]:
    """Return the registrations of a name. Failing those, its first part is taken for a scope or a package."""

    def named(text: str) -> list[Registration]:
        return index.named(text) if meant is None else kinds.among(index.named(text), meant)

    if named(name):
        return named(name)
    prefix, _, bare_name = name.partition(".")
    in_scope = [registration for registration in named(bare_name) if _scope(index, registration) == prefix]
    return in_scope or [registration for registration in named(bare_name) if _package(registration) == prefix]


def _package(registration: Registration) -> str:
    return registration.registry.partition(".")[0]


def _scope(index: Index, registration: Registration) -> str:
    registry = index.registries.get(registration.registry)
    if registry and registry.scope:
        return registry.scope
    return _package(registration)


def _unique_spelling(index: Index, registration: Registration, rivals: list[Registration]) -> str:
    """Return the shortest name that tells a registration from its rivals."""
    of_same_kind = [rival for rival in rivals if rival is not registration and rival.kind == registration.kind]
    if not of_same_kind:
        return registration.id
    scope = _scope(index, registration)
    if all(_scope(index, rival) != scope for rival in of_same_kind):
        return f"{registration.kind}:{scope}.{registration.name}"
    return registration.target or registration.id


def _not_registered(index: Index, name: str, meant: kinds.Kinds | None) -> ZooIndexError:
    candidates = index.registrations if meant is None else kinds.among(index.registrations, meant)
    advice = did_you_mean(name, {candidate.name for candidate in candidates}) or "`zoo-index list` shows what is"
    subject = "nothing"
    if meant:
        subject = "no " + " or ".join(sorted({in_words(kind) for _, kind in meant}))
    return ZooIndexError(sentence(f"{subject} named {name!r} is registered", advice) + _pointer_to_why(name))


def _pointer_to_why(name: str) -> str:
    return f"\n  `zoo-index why {shlex.quote(name)}` looks for the reason in the sources"
