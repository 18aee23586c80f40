"""Where a zoo asks for a name, which of its configs inherit a file, and which of its classes extend another."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator

from indexer.configs import formats
from indexer.configs.tree import MAX_BYTES, ConfigError, Place
from indexer.constructors.checker import Verdict
from indexer.interpreter.hierarchy import bases_of
from indexer.interpreter.known import primary, unwrapped
from indexer.interpreter.values import Class
from indexer.registries.ledger import Entry
from indexer.registries.profiles.schema import SectionOutline
from indexer.uses.gathering import Uses
from indexer.zoo.assemble import Zoo

_OTHER_TEXT_SUFFIXES = (".pyi", ".ipynb", ".rst", ".ini", ".gin", ".jsonnet", ".bash", ".slurm", ".sbatch", "/Makefile")
"""Files that may give a name to a program, whether or not we can follow it there."""


def files_spelling(zoo: Zoo, uses: Uses, word: str) -> tuple[dict[str, bytes], dict[str, str]]:
    """Return the bytes of each text file that has a word in it, and what is wrong with each that cannot be opened."""
    tree = zoo.machine.library.tree
    others = [path for path in tree.paths if formats.is_data_file(path) or path.endswith(_OTHER_TEXT_SUFFIXES)]
    # Only the ASCII of a word is the same in every encoding that a file may have, once UTF-16 has lost its zeros.
    pieces = word.encode("ascii", "replace").split(b"?")
    files = {}
    problems = {}
    for path in sorted({*tree.contents, *uses.paths, *others}):
        try:
            data = uses.read(path) or b""
        except ConfigError as error:
            problems[path] = error.problem
            continue
        is_data_set = len(data) > MAX_BYTES and path.endswith(".json")
        text = data.replace(b"\0", b"")
        if not is_data_set and all(piece in text for piece in pieces):
            files[path] = data
    return files, problems


def verdicts_in(uses: Uses, files: Collection[str], word: str) -> Iterator[tuple[Place, Verdict]]:
    """Yield the uses that these files write and that may be of a word, once for each way in which they are built."""
    with_uses = [path for path in uses.paths if path in files]
    heirs = [heir for path in with_uses for heir in uses.reached_through(path)]
    seen: set[Hashable] = set()
    names_by_place: dict[Place, str] = {}
    for path in dict.fromkeys([*with_uses, *heirs]):
        for verdict in uses.verdicts(path, seen, (word,)):
            place = verdict.use.place
            if place and place.file in files:
                names_by_place[place] = verdict.use.name
                yield place, verdict

    # No runner builds a fragment's component that every heir replaces, or one in a variable of its own.
    built = Counter(place.file for place, name in names_by_place.items() if name.endswith(word))
    for path in with_uses:
        if built[path] < (uses.read(path) or b"").count(word.encode(errors="replace")):
            for guess in uses.guesses(path, (word,)):
                place = guess.use.place
                if place and place.file == path and place not in names_by_place:
                    yield place, guess


def naming_keys(uses: Uses, entry: Entry) -> set[str]:
    """Return the keys, such as `type`, whose values are known to be looked up in a registration's registry."""
    keys = {entry.profile.naming_key, entry.profile.links.discriminators.get(entry.kind, "")}
    keys.update(_naming_keys_in(entry.profile.layouts.values(), entry.kind))
    for pattern in uses.data.names.patterns.all:
        if pattern.lookup.registry_key == (entry.registry, entry.kind):
            keys.update(pattern.lookup.origin.named_keys[-1:] or pattern.keys[-1:])
    for lookup in uses.codebase.resolver.lookup_search.lookups:
        if lookup.registry_key == (entry.registry, entry.kind):
            keys.update(lookup.origin.named_keys[-1:])
    return keys - {""}


def _naming_keys_in(sections: Iterable[SectionOutline], kind: str) -> Iterator[str]:
    for section in sections:
        if section.holds == kind:
            yield from section.name
        yield from _naming_keys_in(section.keys.values(), kind)


def inheritors(uses: Uses, base: str) -> list[str]:
    """Return the configs that inherit from a file, however remotely."""
    heirs = {config for config in uses.configs if base in uses.load(config).bases}
    return sorted(heirs.union(uses.reached_through(base)) - {base})


def subclasses(zoo: Zoo, cls: Class) -> list[Place]:
    """Return where the tree's classes are that extend one, however remotely, in files that nothing imports too."""
    machine = zoo.machine
    family = {cls}
    newest = {cls}
    while newest:
        _run_files_that_may_extend(zoo, {member.definition.name for member in newest})
        newest = {other for other in machine.trace.classes if other not in family and _extends(other, family)}
        family |= newest

    places = set()
    for heir in family - {cls}:
        path = heir.scope.module.path
        if path and path in machine.library.names:
            line, column, _ = machine.library.span(path, heir.definition.site)
            places.add(Place(path, line, column, line, column + len(heir.definition.name)))
    return sorted(places)


def _run_files_that_may_extend(zoo: Zoo, names: Collection[str]) -> None:
    machine = zoo.machine
    library = machine.library
    for path in library.names:
        if library.holds(path, "class ") and any(library.holds(path, name) for name in names):
            with machine.aside():
                machine.import_file(path)


def _extends(cls: Class, family: set[Class]) -> bool:
    bases = (unwrapped(primary(base)) for base in bases_of(cls))
    return any(isinstance(base, Class) and base in family for base in bases)
