"""A registering file that one program imports under two names, so that it runs, and registers, twice."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

import networkx as nx

from indexer.checks.report import Report
from indexer.interpreter.trace import ImportEvent, Site
from indexer.interpreter.values import Module
from indexer.plumbing.paths import is_within, relative
from indexer.registries.ledger import Entry
from indexer.source import facts as f
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    """It depends on how the program is launched, so it is a warning."""
    first: dict[Module, Entry] = {}
    for entry in zoo.entries:
        if entry.repeat == "raises" and entry.owner.path and not (entry.forced or entry.tolerant or entry.guards):
            first.setdefault(entry.owner, entry)
    if first:
        yield from _under_two_names(zoo, first)
    if not zoo.loading.possible.issuperset(first) or len(zoo.machine.library.packages) > 1:
        for folder in sorted({mention.folder for mention in zoo.loading.mentions} - {""}):
            yield from _in_a_plug_in(zoo, folder, first)


def _statement(zoo: Zoo, site: Site) -> f.Import | None:
    statements = zoo.machine.library.statements(site.path) if site.path in zoo.machine.library.names else []
    return next((it for it in statements if isinstance(it, f.Import) and it.site == site.number), None)


def _report(entry: Entry, site: Site, names: tuple[str, str], advice: str) -> Report:
    problem = f"{entry.label} is registered twice, as its file is imported both as {names[0]} and as {names[1]}"
    return Report("warning", site, entry.subject, problem, advice, (("registered at", entry.site),))


def _under_two_names(zoo: Zoo, first: dict[Module, Entry]) -> Iterator[Report]:
    asked: dict[Module, dict[str, ImportEvent]] = defaultdict(dict)
    for event in zoo.machine.trace.imports:
        if event.module and event.module in first and event.at.owner.path and not event.at.guards:
            asked[event.module].setdefault(event.name, event)
    for module, events in asked.items():
        usual, other = events.get(module.name), next((it for name, it in events.items() if name != module.name), None)
        if not (usual and other):
            continue
        # A relative import goes by whichever name its package got, unless that package is imported by its own.
        written = _statement(zoo, usual.at.site)
        by_own_name = any(
            it.module is usual.at.owner
            and it.name == usual.at.owner.name
            and (s := _statement(zoo, it.at.site))
            and not s.level
            for it in zoo.machine.trace.imports
        )
        programs = set(zoo.loading.programs_of(usual.at.owner)) & set(zoo.loading.programs_of(other.at.owner))
        if written and (not written.level or by_own_name) and any(it.kind != "file" for it in programs):
            yield _report(first[module], other.at.site, (usual.name, other.name), f"import it as {usual.name} here too")


def _in_a_plug_in(zoo: Zoo, folder: str, first: dict[Module, Entry]) -> Iterator[Report]:
    """A loader imports a plug-in by its folder's name. If it then imports itself by a longer one, it runs again."""
    package = zoo.loading.module_of(f"{folder}/__init__.py")
    if "." not in package.name:
        return
    own: nx.DiGraph[Module] = nx.DiGraph()
    by_long_name: dict[Module, Site] = {}
    for event in zoo.machine.trace.imports:
        importer = event.at.owner
        if event.module and is_within(importer.path or "", folder) and not event.at.guards:
            if (written := _statement(zoo, event.at.site)) and written.level:
                own.add_edge(importer, event.module)
            elif written and event.module is package:
                by_long_name.setdefault(importer, event.at.site)
    loaded = {package} | (nx.descendants(own, package) if package in own else set())
    entry = next((entry for module, entry in first.items() if module in loaded), None)
    site = next((site for importer, site in by_long_name.items() if importer in loaded), None)
    if entry and site:
        short = basename(folder) + entry.owner.name[len(package.name) :]
        advice = f"make this import relative, since {relative(folder, zoo.base)} is loaded as a plug-in"
        yield _report(entry, site, (short, entry.owner.name), advice)
