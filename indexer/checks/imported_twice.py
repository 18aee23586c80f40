"""A registering file that one program imports under two names, so that it runs, and registers, twice.

    import zoo.models.vit
    sys.path.insert(0, "zoo/models")
    import vit                          # the same file, as a second module

Whether this happens depends on how the program is launched, so it is a warning.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import basename

from indexer.checks.report import Report
from indexer.graph.links import Links
from indexer.interpreter.trace import ImportEvent, Site
from indexer.interpreter.values import Module
from indexer.plumbing.paths import is_within, relative
from indexer.registries.ledger import Entry
from indexer.source import facts
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    fragile = _modules_that_cannot_run_twice(zoo)
    if not fragile:
        return
    yield from _under_two_names(zoo, fragile)
    # A lone package that loads all of its own registrations has no plug-ins, and its mentions are slow to find.
    if not zoo.loading.possible.issuperset(fragile) or len(zoo.machine.library.packages) > 1:
        for folder in sorted({mention.folder for mention in zoo.loading.mentions if mention.folder}):
            yield from _in_a_plug_in(zoo, folder, fragile)


def _modules_that_cannot_run_twice(zoo: Zoo) -> dict[Module, Entry]:
    """Return each module that would raise if it ran again, with the registration at which it would."""
    fragile: dict[Module, Entry] = {}
    for entry in zoo.entries:
        allows_a_repeat = entry.forced or entry.tolerant or entry.guards
        if entry.repeat == "raises" and entry.owner.path and not allows_a_repeat:
            fragile.setdefault(entry.owner, entry)
    return fragile


def _under_two_names(zoo: Zoo, fragile: Mapping[Module, Entry]) -> Iterator[Report]:
    """Yield a report for each module that one program imports by its own name and by another."""
    imports_by_name: dict[Module, dict[str, ImportEvent]] = defaultdict(dict)
    for event in zoo.machine.trace.imports:
        if event.module and event.module in fragile and event.at.owner.path and not event.at.guards:
            imports_by_name[event.module].setdefault(event.name, event)

    for module, imports in imports_by_name.items():
        usual = imports.pop(module.name, None)
        other = next(iter(imports.values()), None)
        if usual and other and _keeps_its_name(zoo, usual) and _share_a_program(zoo, usual, other):
            advice = f"import it as {usual.name} here too"
            yield _report(fragile[module], other.at.site, (usual.name, other.name), advice)


def _keeps_its_name(zoo: Zoo, event: ImportEvent) -> bool:
    """Tell whether an import surely uses the name that we saw. A relative one goes by the name that its package got."""
    statement = _statement_of(zoo, event)
    if statement is None:
        return False
    if not statement.level:
        return True
    importer = event.at.owner
    for outer in zoo.machine.trace.imports:
        if outer.module is importer and outer.name == importer.name:
            outer_statement = _statement_of(zoo, outer)
            if outer_statement and not outer_statement.level:
                return True
    return False


def _share_a_program(zoo: Zoo, first: ImportEvent, second: ImportEvent) -> bool:
    shared = set(zoo.loading.programs_of(first.at.owner)) & set(zoo.loading.programs_of(second.at.owner))
    return any(program.kind != "file" for program in shared)


def _in_a_plug_in(zoo: Zoo, folder: str, fragile: Mapping[Module, Entry]) -> Iterator[Report]:
    """Yield a report if a plug-in, which its loader imports by its folder's name, imports itself by a longer one.

    train --user-dir examples/speech     # imports `speech`, in which a file has `import examples.speech`
    """
    package = zoo.loading.module_of(f"{folder}/__init__.py")
    if "." not in package.name:
        return
    relative_imports = Links()
    by_long_name: dict[Module, Site] = {}
    for event in zoo.machine.trace.imports:
        importer = event.at.owner
        if not event.module or not is_within(importer.path or "", folder) or event.at.guards:
            continue
        statement = _statement_of(zoo, event)
        if statement and statement.level:
            relative_imports.add(importer, event.module)
        elif statement and event.module is package:
            by_long_name.setdefault(importer, event.at.site)

    loaded = relative_imports.below([package])
    entry = next((entry for module, entry in fragile.items() if module in loaded), None)
    site = next((site for importer, site in by_long_name.items() if importer in loaded), None)
    if entry and site:
        short_name = basename(folder) + entry.owner.name.removeprefix(package.name)
        advice = f"make this import relative, since {relative(folder, zoo.base)} is loaded as a plug-in"
        yield _report(entry, site, (short_name, entry.owner.name), advice)


def _statement_of(zoo: Zoo, event: ImportEvent) -> facts.Import | None:
    """Return the statement that made an import, or None for one that a call made."""
    site = event.at.site
    if site.path not in zoo.machine.library.names:
        return None
    for statement in zoo.machine.library.statements(site.path):
        if isinstance(statement, facts.Import) and statement.site == site.number:
            return statement
    return None


def _report(entry: Entry, site: Site, names: tuple[str, str], advice: str) -> Report:
    problem = f"{entry.label} is registered twice, as its file is imported both as {names[0]} and as {names[1]}"
    return Report("warning", site, entry.subject, problem, advice, (("registered at", entry.site),))
