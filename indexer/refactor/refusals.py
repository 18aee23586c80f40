"""Says why a registration cannot have a name at all, even by force. Each function raises ZooIndexError, or returns."""

import keyword
import re

from indexer.configs import formats
from indexer.configs.tree import ConfigError
from indexer.explain.names import Sources
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.refactor.origins import Renamed
from indexer.refactor.references import References, find_references
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo

_PLAIN_NAME = re.compile(r"\w[\w.+/-]*")
"""What needs no quoting or escaping in any of the formats."""


def refuse_ambiguous(sources: Sources, entry: Entry, text: str) -> None:
    """Refuse a text that could mean other registrations too. `describe` takes the likeliest, but a rename must not."""
    zoo = sources.zoo
    meant = [other for other in zoo.entries if text in (other.name, f"{zoo.scope_of(other.registry)}.{other.name}")]
    if not meant and ":" not in text:  # it names a class, which may be registered more than once
        meant = [other for other in zoo.entries if other.target == entry.target]
    others = [other for other in meant if other.key != entry.key]
    if others:
        together = find_references(sources, entry).renamed.entries
        others = [other for other in others if other not in together]
    if others:
        choices = [entry, *others]
        lines = [f"\n  {_spelling_of(zoo, choice, choices)}  ({_where(zoo, choice)})" for choice in choices]
        raise ZooIndexError(f"{text!r} could mean any of these; name one:{''.join(lines)}")


def _spelling_of(zoo: Zoo, entry: Entry, choices: list[Entry]) -> str:
    shares_kind = any(other.kind == entry.kind and other.registry != entry.registry for other in choices)
    scope = f"{zoo.scope_of(entry.registry)}." if shares_kind else ""
    return f"{entry.kind}:{scope}{entry.name}"


def refuse_bad_name(zoo: Zoo, entry: Entry, new: str) -> None:
    """Refuse what can be told before any search."""
    if entry not in zoo.entries:
        raise ZooIndexError(f"cannot rename {entry.label}: it is registered outside the tree, by {entry.owner.name}")
    if new == entry.name:
        raise ZooIndexError(f"{entry.label} has that name already")
    would_be_scope = "." in new and bool(entry.profile.scope)
    if would_be_scope or not _PLAIN_NAME.fullmatch(new):
        signs = "_+/-" if entry.profile.scope else "_.+/-"
        raise ZooIndexError(f"cannot rename to {new!r}: use only letters, digits and {signs}, and start with no sign")


def refuse_impossible(zoo: Zoo, references: References, new: str) -> None:
    """Refuse what the search has shown that no edit can do."""
    _refuse_unwritten(zoo, references.renamed)
    _refuse_taken(zoo, references.renamed, new)
    _refuse_unspellable(references, new)


def _refuse_unwritten(zoo: Zoo, renamed: Renamed) -> None:
    packages = {module.partition(".")[0] for module in zoo.machine.library.files}
    for entry in renamed.unwritten:
        target = entry.target or ""
        cause = "it is computed, not written out"
        if target.endswith(f".{entry.name}") and target.partition(".")[0] not in packages:
            cause = f"it is the name of {target}, outside the tree"
        raise ZooIndexError(f"cannot rename {entry.label}, registered at {_where(zoo, entry)}: {cause}")


def _refuse_taken(zoo: Zoo, renamed: Renamed, new: str) -> None:
    wanted = {(entry.registry, entry.kind, new) for entry in renamed.entries}
    for other in zoo.reading.entries:
        if other.key in wanted:
            problem = f"{other.label} is already registered at {_where(zoo, other)}"
            raise ZooIndexError(f"cannot rename to {new!r}: {problem}")


def _refuse_unspellable(references: References, new: str) -> None:
    definition = references.renamed.definition
    if definition and (not new.isidentifier() or keyword.iskeyword(new)):
        problem = f"the name is that of {definition.target} itself, so it must be a Python identifier"
        raise ZooIndexError(f"cannot rename to {new!r}: {problem}")
    is_in_yaml = any(formats.suffix_of(found.place.file) in (".yaml", ".yml") for found in references.found)
    if is_in_yaml and not _is_text_in_yaml(new):
        raise ZooIndexError(f"cannot rename to {new!r}: YAML would not read that as text")


def _is_text_in_yaml(name: str) -> bool:
    try:
        return formats.read("name.yaml", f"name: {name}".encode()) == {"name": name}
    except ConfigError:
        return False


def _where(zoo: Zoo, entry: Entry) -> str:
    return f"{relative(entry.site.path)}:{zoo.location(entry.site).line}"
