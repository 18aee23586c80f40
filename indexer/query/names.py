"""Finds what a name on the command line means."""

from indexer.lock import records as r
from indexer.lock.index import Index, in_force
from indexer.lock.records import PROCESSOR
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence

Subject = r.Registration | r.Class | r.Function | r.Module

_MODEL_KINDS = ("model", "models")
_SYNONYMS = {
    "data_processor": PROCESSOR,
    "dataprocessor": PROCESSOR,
    "processor": PROCESSOR,
    "scheduler": "lr_scheduler",
}


def find_kind(index: Index, word: str) -> str:
    """The kind that a word means, singular or plural."""
    kinds = {entry.kind for entry in index.registrations}
    folded = word.lower().replace("-", "_")
    for form in (word, folded, folded.removesuffix("s"), folded.removesuffix("es"), f"{folded}s"):
        for kind in (form, _SYNONYMS.get(form)):
            if kind in kinds:
                return kind
    raise ZooIndexError(f"nothing of the kind {word!r} is registered; the kinds are {', '.join(sorted(kinds))}")


def find(index: Index, text: str) -> Subject:
    prefix, _, rest = text.partition(":")
    if rest and prefix.replace("-", "_").isidentifier() and not index.named(text):
        return find_registration(index, rest, find_kind(index, prefix))
    if not index.named(text):
        for table in (index.classes, index.functions, index.modules):
            if text in table:
                return table[text]
    if _matching(index, text, None):
        return find_registration(index, text)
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
        raise ZooIndexError(
            sentence(f"{text} is not indexed", near, f"if it exists, add it with `zoo-index build --include {text}`")
        )
    raise _miss(index, text, None)


def find_registration(index: Index, name: str, kind: str | None = None) -> r.Registration:
    found = _matching(index, name, kind)
    if not found:
        raise _miss(index, name, kind)
    configs = {entry.config for entry in found if entry.config != entry.target}
    found = [entry for entry in found if entry.kind in _MODEL_KINDS] or found
    found = [entry for entry in found if entry.target is None or entry.target not in configs] or found
    found = [entry for entry in found if not entry.kind.endswith("config")] or found
    if len({(entry.registry, entry.kind) for entry in found}) == 1:
        found = in_force(found)
    if len(found) > 1:
        choices = "".join(f"\n  {_spelling(entry, found)}  ({entry.file})" for entry in found)
        raise ZooIndexError(f"{name!r} could mean any of these; name one:{choices}")
    return found[0]


def _matching(index: Index, name: str, kind: str | None) -> list[r.Registration]:
    scope, _, rest = name.partition(".")
    return index.named(name, kind) or [entry for entry in index.named(rest, kind) if _scope(entry) == scope]


def _scope(entry: r.Registration) -> str:
    return entry.registry.partition(".")[0]


def _spelling(entry: r.Registration, rivals: list[r.Registration]) -> str:
    """The shortest name that tells a registration from its rivals."""
    others = [other for other in rivals if other is not entry and other.kind == entry.kind]
    if not others:
        return entry.id
    is_scoped = all(_scope(other) != _scope(entry) for other in others)
    return f"{entry.kind}:{_scope(entry)}.{entry.name}" if is_scoped else entry.target or entry.id


def _miss(index: Index, name: str, kind: str | None) -> ZooIndexError:
    near = did_you_mean(name, {entry.name for entry in index.registrations if kind in (None, entry.kind)})
    problem = f"no {kind} named {name!r} is registered" if kind else f"nothing named {name!r} is registered"
    return ZooIndexError(sentence(problem, near or "`zoo-index list` shows what is"))


def find_model(index: Index, name: str) -> r.Registration:
    kinds = {entry.kind for entry in index.registrations}
    return find_registration(index, name, next((kind for kind in _MODEL_KINDS if kind in kinds), "model"))
