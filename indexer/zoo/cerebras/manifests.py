"""Enters the registrations that are listed in a YAML file, or made by lying in a folder.

    models:
    - name: finch
      path: modelzoo.models.finch.model.Finch
      data_processor_paths: [modelzoo.data.Song]

Each item is taken as one call of the profile's `entry` registrar, with the item's keys as its keywords.
"""

from collections.abc import Iterator
from posixpath import basename

from indexer.interpreter.stdlib.pure import lifted
from indexer.interpreter.trace import Moment, Site
from indexer.interpreter.values import Class, Instance, Module, Value
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import is_within
from indexer.registries.hooks import CallForm, Hook
from indexer.registries.ledger import Entry, KnownRegistry, RegistrationFault, Simulation
from indexer.registries.profiles.schema import Manifest, Profile, Registrar
from indexer.registries.registering import Recorder
from indexer.source import facts, yamltree
from indexer.workspace.library import Library


@dataclass(frozen=True)
class Listing:
    """One YAML file of registrations, as it was read."""

    profile: Profile
    manifest: Manifest
    path: str
    items: list[yamltree.Node]

    @property
    def home(self) -> str:
        """The directory that the profile's paths start from."""
        return self.path.removesuffix(f"/{self.manifest.file}")

    @property
    def registrar(self) -> Registrar:
        """The registrar whose keywords each item holds."""
        return next(registrar for registrar in self.profile.registrars if registrar.action == "entry")


def read_listings(simulation: Simulation) -> Iterator[Listing]:
    """Yield the tree's listings, and note those that cannot be read."""
    for profile in simulation.profiles:
        if profile.manifest is None:
            continue
        for path in simulation.library.tree.contents:
            if not path.endswith(f"/{profile.manifest.file}"):
                continue
            try:
                items = _read_items(simulation, path, profile.manifest.key)
            except yamltree.YamlError as error:
                simulation.unreadable[path] = facts.Unreadable(error.problem, error.line, error.column)
            else:
                yield Listing(profile, profile.manifest, path, items)


def _read_items(simulation: Simulation, path: str, key: str) -> list[yamltree.Node]:
    library = simulation.library
    if path in library.tree.problems:
        raise yamltree.YamlError(library.tree.problems[path])
    document = yamltree.read(library.content(path), exact=True)
    items = document.root.get(key)
    if items is None or not isinstance(items.value, list):
        raise yamltree.YamlError(f"it has no list under `{key}`", document.root.line)
    # An entry that lacks its dash merges into the one before, which is then lost.
    for again, first in document.repeats:
        problem = f"the key {again.value!r} is given again, and hides the one on line {first.line}"
        moment = Moment(simulation.owner, _site_of(path, again))
        fault = RegistrationFault(moment, str(again.value), problem, "start a new entry with `- `")
        simulation.ledger.refused.append(fault)
    return items.value


def edited_entries(listing: Listing, before: bytes) -> set[str] | None:
    """Return the entries that differ from an earlier text, as `kind:name`. None if that text cannot be read."""
    try:
        earlier = yamltree.read(before).root.get(listing.manifest.key)
    except yamltree.YamlError:
        return None
    if earlier is None or not isinstance(earlier.value, list):
        return None
    old = [item.plain() for item in earlier.value]
    new = [item.plain() for item in listing.items]
    edited = [item for item in (*old, *new) if isinstance(item, dict) and old.count(item) != new.count(item)]
    registrar = listing.registrar
    return {f"{registrar.kind}:{item[registrar.name]}" for item in edited if registrar.name in item}


def files_behind(simulation: Simulation, listing: Listing) -> list[str]:
    """Return the Python files that a listing will lead to, so that they can be parsed ahead."""
    library = simulation.library
    modules = [text.rpartition(".")[0] for text in _texts_in(listing)]
    named = [library.files[module] for module in modules if module in library.files]
    return named + [path for _, path in _folder_files(library, listing)]


def _texts_in(listing: Listing) -> Iterator[str]:
    for item in listing.items:
        keywords = item.plain()
        if not isinstance(keywords, dict):
            continue
        for value in keywords.values():
            parts = value if isinstance(value, list) else [value]
            yield from (part for part in parts if isinstance(part, str))


def _folder_files(library: Library, listing: Listing) -> Iterator[tuple[str, str]]:
    """Yield each file of the folders whose classes count as registered, after the kind that they are of."""
    for kind, folder in listing.manifest.folders.items():
        yield from ((kind, path) for path in library.names if is_within(path, f"{listing.home}/{folder}"))


def register_listing(simulation: Simulation, listing: Listing) -> None:
    """Enter a listing's items in the ledger, and the public classes in its folders."""
    registry, holder = _registry_of(simulation, listing)
    simulation.ledger.registries.setdefault(registry, KnownRegistry(listing.profile, holder, listing.path))
    form = CallForm(listing.registrar, registry, listing.registrar.kind)
    hook = Hook(profile=listing.profile, forms=[form], word=basename(listing.path))
    recorder = Recorder(simulation)
    for item in listing.items:
        # Each item stands for a statement of its own, which has no call in Python's source.
        simulation.site = _site_of(listing.path, item)
        simulation.steps = 0
        simulation.node = None
        _register_item(simulation, listing, item, recorder.connect(hook))
    for kind, path in _folder_files(simulation.library, listing):
        for name, cls in _public_classes(simulation, path):
            moment = Moment(simulation.owner, Site(path, cls.definition.site))
            entry = Entry(moment, listing.profile, registry, kind, name, "allowed", cls, cls.target)
            simulation.ledger.entries.append(entry)


def _register_item(simulation: Simulation, listing: Listing, item: yamltree.Node, hook: Hook) -> None:
    ledger, registrar = simulation.ledger, listing.registrar
    keywords = item.plain() if isinstance(item.value, dict) else {}
    for key in (registrar.name, registrar.target):
        if not isinstance(keywords.get(key), str) or not keywords[key]:
            problem = f"this entry's {key} is missing or is not text, so loading the registry raises"
            subject = f"{keywords.get(registrar.name)} {key}"
            ledger.refused.append(RegistrationFault(simulation.now(), subject, problem, f"give it a `{key}`"))
            return
    entries_before = len(ledger.entries)
    hook.run([], {str(key): lifted(simulation, value) for key, value in keywords.items()})
    # A class that the item lists is reported on its own line.
    listed = _listed_paths(item, registrar)
    for entry in ledger.entries[entries_before:]:
        if entry.implied and entry.target in listed:
            entry.at.site = _site_of(listing.path, listed[entry.target])


def _listed_paths(item: yamltree.Node, registrar: Registrar) -> dict[str | None, yamltree.Node]:
    nodes: dict[str | None, yamltree.Node] = {}
    for key in registrar.references:
        paths = item.get(key)
        if paths and isinstance(paths.value, list):
            nodes |= {str(node.value): node for node in paths.value}
    return nodes


def _site_of(path: str, node: yamltree.Node) -> Site:
    return Site(path, line=node.line, column=node.column)


def _public_classes(simulation: Simulation, path: str) -> Iterator[tuple[str, Class]]:
    module_name = simulation.library.names[path]
    module = simulation.find(module_name)
    if isinstance(module, Module):
        for name, value in module.scope.names.objects().items():
            if isinstance(value, Class) and value.target == f"{module_name}.{name}" and not name.startswith("_"):
                yield name, value


def _registry_of(simulation: Simulation, listing: Listing) -> tuple[str, Value]:
    """Return the name and the object of the registry beside the file, so that its calls and the file fill one."""
    library = simulation.library
    stem = listing.path.rpartition(".")[0]
    method = listing.registrar.call[0].rpartition(".")[2]
    module = simulation.find(library.names[f"{stem}.py"]) if f"{stem}.py" in library.names else None
    if isinstance(module, Module):
        for value in module.scope.names.objects().values():
            if isinstance(value, Instance):
                hook = simulation.overlay.method(value, method)
                if isinstance(hook, Hook):
                    return hook.forms[0].registry, value
    package = library.packages.get(listing.home, basename(listing.home))
    return package + stem.removeprefix(listing.home).replace("/", "."), None
