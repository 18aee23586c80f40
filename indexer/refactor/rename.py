"""Works out the edits that give a registration another name."""

import keyword
import re
from collections import defaultdict
from dataclasses import dataclass

from indexer.configs import formats
from indexer.configs.tree import ConfigError, Place
from indexer.constructors.uses import ANY_REGISTRY
from indexer.explain.usages import verdicts_in
from indexer.interpreter.standard_names import fixed_names
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.refactor.references import References, Unfollowed, find_references
from indexer.refactor.spelling import Spellings
from indexer.registries.ledger import Entry
from indexer.uses.gathering import Uses
from indexer.zoo.assemble import Zoo

_PLAIN_NAME = re.compile(r"\w[\w.+/-]*")


@dataclass(frozen=True, order=True)
class Edit:
    place: Place
    """It lies on one line."""
    text: str


@dataclass(frozen=True)
class Rename:
    old: str
    new: str
    edits: dict[str, list[Edit]]
    """By file, in reading order."""
    unfollowed: list[Unfollowed]
    entries: list[Entry]
    definition: str | None
    """The class or function that is renamed with it, because the name is its own."""


def plan_rename(zoo: Zoo, uses: Uses, entry: Entry, new: str) -> Rename:
    """Nothing is written. Raises ZooIndexError for a clash, and for a name that is not written in the tree.

    A name that is a class's own is changed by renaming the class. Adding an argument to the registration would not
    do for every registry, and renaming back could not tell that argument from one that was always there.
    """
    if entry not in zoo.entries:
        raise ZooIndexError(f"cannot rename {entry.label}: it is registered outside the tree, by {entry.owner.name}")
    if new == entry.name:
        raise ZooIndexError(f"{entry.label} has that name already")
    if not _PLAIN_NAME.fullmatch(new) or ("." in new and entry.profile.scope):
        signs = "_+/-" if entry.profile.scope else "_.+/-"
        raise ZooIndexError(f"cannot rename to {new!r}: use only letters, digits and {signs}, and start with no sign")
    _refuse_taken(zoo, [entry], new)
    references = find_references(zoo, uses, entry)
    for it in references.unwritten:
        outside = it.target and it.target.endswith(f".{it.name}") and not _is_in_tree(zoo, it)
        cause = f"it is the name of {it.target}, outside the tree" if outside else "it is computed, not written out"
        raise ZooIndexError(f"cannot rename {it.label}, registered at {_where(zoo, it)}: {cause}")
    edits = defaultdict(list)
    for reference in references.found:
        edits[reference.place.file].append(Edit(reference.place, new))
    for path in edits:
        if not zoo.machine.library.lists(path):
            raise ZooIndexError(f"cannot rename {entry.label}: {relative(path)} uses it, and lies outside the tree")
    if any(path.endswith((".yaml", ".yml")) for path in edits) and not _is_text_in_yaml(new):
        raise ZooIndexError(f"cannot rename to {new!r}: YAML would not read that as text")
    _refuse_taken(zoo, references.entries, new)
    spellings = Spellings(zoo, uses, new)
    _refuse_capture(zoo, uses, references, spellings, new)
    if references.definition:
        _refuse_identifier(references, Spellings(zoo, uses, entry.name), spellings, new)
    definition = references.definition.target if references.definition else None
    return Rename(entry.name, new, dict(edits), references.unfollowed, references.entries, definition)


def _is_in_tree(zoo: Zoo, entry: Entry) -> bool:
    return (entry.target or "").partition(".")[0] in {name.partition(".")[0] for name in zoo.machine.library.files}


def _where(zoo: Zoo, entry: Entry) -> str:
    return f"{relative(entry.site.path)}:{zoo.location(entry.site).line}"


def _is_text_in_yaml(name: str) -> bool:
    try:
        return formats.read("name.yaml", f"name: {name}".encode()) == {"name": name}
    except ConfigError:
        return False


def _refuse_taken(zoo: Zoo, entries: list[Entry], new: str) -> None:
    wanted = {(it.registry, it.kind, new) for it in entries}
    for other in zoo.reading.entries:
        if other.key in wanted:
            raise ZooIndexError(
                f"cannot rename to {new!r}: {other.label} is already registered at {_where(zoo, other)}"
            )


def _refuse_capture(zoo: Zoo, uses: Uses, references: References, spellings: Spellings, new: str) -> None:
    """Where one registry falls back on another, a name may hide its namesake, or be hidden by it."""
    ours = {it.registry for it in references.entries}
    for other in zoo.reading.entries:
        if other.name == new and other.registry in references.asked - ours:
            raise ZooIndexError(f"cannot rename to {new!r}: its uses would get the one at {_where(zoo, other)}")
    for verdict in verdicts_in(uses, spellings.files, new):
        use, answer = verdict.use, verdict.answer
        is_ours_asked = use.registry in ours and use.registry not in (answer.registry, ANY_REGISTRY)
        if use.place and use.name == new and answer.verdict == "found" and is_ours_asked:
            where = f"{relative(use.place.file)}:{use.place.line}"
            raise ZooIndexError(f"cannot rename to {new!r}: it would hide the one in {answer.registry} from {where}")


def _refuse_identifier(references: References, old: Spellings, spellings: Spellings, new: str) -> None:
    assert references.definition
    lead = f"cannot rename to {new!r}: the name is that of {references.definition.target} itself"
    if not new.isidentifier() or keyword.iskeyword(new) or new in fixed_names("builtins"):
        raise ZooIndexError(f"{lead}, so it must be a Python identifier that is free")
    naming = (it.place for it in references.found if it.how in ("identifier", "registration"))
    for path in sorted({place.file for place in naming if old.is_variable(place)}):
        for it in spellings.in_python(path) or ():
            if it.form != "string" and spellings.is_variable(it.place):
                raise ZooIndexError(f"{lead}, and {relative(path)}:{it.place.line} already has a {new}")
