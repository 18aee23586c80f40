"""Registrations that are listed in a YAML file, or made by lying in a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from indexer.interpreter.stdlib.pure import lifted
from indexer.interpreter.trace import Moment, Site
from indexer.interpreter.values import Class, Instance, Module, Value
from indexer.plumbing.paths import is_within
from indexer.registries.hooks import Hook, Option
from indexer.registries.ledger import Entry, Fault, Registry, Simulation
from indexer.registries.profiles.schema import Profile
from indexer.registries.registering import Recorder
from indexer.source import facts as f
from indexer.source import yamltree


@dataclass(frozen=True)
class Listing:
    profile: Profile
    path: str
    home: str
    """The directory that the profile's paths start from."""
    items: list[yamltree.Node]


def read_listings(m: Simulation) -> Iterator[Listing]:
    for profile in m.profiles:
        for path in m.library.tree.contents:
            if not profile.manifest or not path.endswith(f"/{profile.manifest.file}"):
                continue
            try:
                if path in m.library.tree.problems:
                    raise yamltree.YamlError(m.library.tree.problems[path])
                document = yamltree.read(m.library.content(path), exact=True)
                items = document.root.get(profile.manifest.key)
                if items is None or not isinstance(items.value, list):
                    raise yamltree.YamlError(f"it has no list under `{profile.manifest.key}`", document.root.line)
            except yamltree.YamlError as error:
                m.unreadable[path] = f.Unreadable(error.problem, error.line, error.column)
                continue
            for again, first in document.repeats:
                problem = f"the key {again.value!r} is given again, and hides the one on line {first.line}"
                at = Moment(m.owner, Site(path, -1, again.line, again.column))
                m.ledger.refused.append(Fault(at, str(again.value), problem, "start a new entry with `- `"))
            yield Listing(profile, path, path[: -len(profile.manifest.file) - 1], items.value)


def edited_entries(listing: Listing, before: bytes) -> set[str] | None:
    """The entries that were added, changed or removed, as `kind:name`. None if the earlier text cannot be read."""
    assert listing.profile.manifest
    registrar = next(it for it in listing.profile.registrars if it.action == "entry")
    try:
        earlier = yamltree.read(before).root.get(listing.profile.manifest.key)
    except yamltree.YamlError:
        return None
    if earlier is None or not isinstance(earlier.value, list):
        return None
    old, new = ([item.plain() for item in items] for items in (earlier.value, listing.items))
    edited = [item for item in (*old, *new) if isinstance(item, dict) and old.count(item) != new.count(item)]
    return {f"{registrar.kind}:{item[registrar.name]}" for item in edited if registrar.name in item}


def files_behind(m: Simulation, listing: Listing) -> list[str]:
    """The Python files that a listing will lead to, so that they can be parsed ahead."""
    texts = [value for item in listing.items if isinstance(data := item.plain(), dict) for value in data.values()]
    paths = [
        path for value in texts for path in (value if isinstance(value, list) else [value]) if isinstance(path, str)
    ]
    named = [m.library.files[module] for path in paths if (module := path.rpartition(".")[0]) in m.library.files]
    return named + [path for _, path in _folder_files(m, listing)]


def _folder_files(m: Simulation, listing: Listing) -> Iterator[tuple[str, str]]:
    assert listing.profile.manifest
    for kind, folder in listing.profile.manifest.folders.items():
        yield from ((kind, path) for path in m.library.names if is_within(path, f"{listing.home}/{folder}"))


def register_listing(m: Simulation, listing: Listing) -> None:
    registrar = next(it for it in listing.profile.registrars if it.action == "entry")
    registry, holder = _registry_of(m, listing)
    m.ledger.registries.setdefault(registry, Registry(listing.profile, holder, listing.path))
    hook = Hook(
        profile=listing.profile, options=[Option(registrar, registry, registrar.kind)], word=basename(listing.path)
    )
    recorder = Recorder(m)
    for item in listing.items:
        m.site, m.steps, m.node = Site(listing.path, -1, item.line, item.column), 0, None
        given = item.plain() if isinstance(item.value, dict) else {}
        if wrong := [
            key for key in (registrar.name, registrar.target) if not (isinstance(given.get(key), str) and given[key])
        ]:
            problem = f"this entry's {wrong[0]} is missing or is not text, so loading the registry raises"
            m.ledger.refused.append(
                Fault(m.now(), f"{given.get(registrar.name)} {wrong[0]}", problem, f"give it a `{wrong[0]}`")
            )
            continue
        before = len(m.ledger.entries)
        recorder.call(hook, [], {str(key): lifted(m, value) for key, value in given.items()})
        lists = [node.value for key in registrar.references if (node := item.get(key)) and isinstance(node.value, list)]
        lines = {str(node.value): node for nodes in lists for node in nodes}
        for entry in m.ledger.entries[before:]:
            if entry.implied and (node := lines.get(entry.target or "")):
                entry.at.site = Site(listing.path, -1, node.line, node.column)
    for kind, path in _folder_files(m, listing):
        module = m.find(m.library.names[path])
        for name, cls in module.scope.names.named().items() if isinstance(module, Module) else ():
            if isinstance(cls, Class) and cls.target == f"{m.library.names[path]}.{name}" and not name.startswith("_"):
                at = Moment(m.owner, Site(path, cls.definition.site))
                m.ledger.entries.append(Entry(at, listing.profile, registry, kind, name, "allowed", cls, cls.target))


def _registry_of(m: Simulation, listing: Listing) -> tuple[str, Value]:
    """The name and the object of the registry beside the file, so that its calls and the file fill one registry."""
    stem = listing.path.rpartition(".")[0]
    word = next(it for it in listing.profile.registrars if it.action == "entry").call[0].rpartition(".")[2]
    module = m.find(m.library.names[f"{stem}.py"]) if f"{stem}.py" in m.library.names else None
    for value in module.scope.names.named().values() if isinstance(module, Module) else ():
        if isinstance(value, Instance) and isinstance(hook := m.overlay.method(value, word), Hook):
            return hook.options[0].registry, value
    home = m.library.packages.get(listing.home, basename(listing.home))
    return home + stem[len(listing.home) :].replace("/", "."), None
