"""Registrations that are listed in a YAML file, or made by lying in a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Class, Module, Unknown, Value, dotted_name, primary
from indexer.plumbing.paths import is_within
from indexer.registries import registering
from indexer.registries.ledger import Entry, Fault, Site
from indexer.registries.profiles.schema import Profile
from indexer.source import facts as f
from indexer.source import yamltree


@dataclass(frozen=True)
class Listing:
    profile: Profile
    path: str
    home: str
    """The directory that the profile's paths start from."""
    items: list[yamltree.Node]


def read_listings(m: Machine) -> Iterator[Listing]:
    for profile in m.profiles:
        for path, data in m.library.tree.contents.items():
            if not profile.manifest or not path.endswith(f"/{profile.manifest.file}"):
                continue
            try:
                if path in m.library.tree.problems:
                    raise yamltree.YamlError(m.library.tree.problems[path])
                document = yamltree.read(data)
                items = document.root.get(profile.manifest.key)
                if items is None or not isinstance(items.value, list):
                    raise yamltree.YamlError(f"it has no list under `{profile.manifest.key}`", document.root.line)
            except yamltree.YamlError as error:
                m.unreadable[path] = f.Unreadable(error.problem, error.line, error.column)
                continue
            for again, first in document.repeats:
                problem = f"the key {again.value!r} is given again, and hides the one on line {first.line}"
                fault = Fault(
                    Site(path, 0, again.line, again.column), str(again.value), problem, "start a new entry with `- `"
                )
                m.ledger.refused.append(fault)
            yield Listing(profile, path, path[: -len(profile.manifest.file) - 1], items.value)


def files_behind(m: Machine, listing: Listing) -> list[str]:
    """The Python files that a listing will lead to, so that they can be parsed ahead."""
    texts = [value for item in listing.items if isinstance(data := item.plain(), dict) for value in data.values()]
    paths = [
        path for value in texts for path in (value if isinstance(value, list) else [value]) if isinstance(path, str)
    ]
    named = [m.library.files[module] for path in paths if (module := path.rpartition(".")[0]) in m.library.files]
    return named + [path for _, path in _folder_files(m, listing)]


def _folder_files(m: Machine, listing: Listing) -> Iterator[tuple[str, str]]:
    assert listing.profile.manifest
    for kind, folder in listing.profile.manifest.folders.items():
        yield from ((kind, path) for path in m.library.names if is_within(path, f"{listing.home}/{folder}"))


def register_listing(m: Machine, listing: Listing) -> None:
    registrar = next(it for it in listing.profile.registrars if it.action == "entry")
    registry, holder = _registry_of(m, listing)
    m.ledger.registries.setdefault(registry, (listing.profile, holder))
    hook = registering.Hook(
        listing.profile, [registering.Option(registrar, registry, registrar.kind)], basename(listing.path)
    )
    for item in listing.items:
        m.site = Site(listing.path, 0, item.line, item.column)
        m.budget.renew()
        given = item.plain() if isinstance(item.value, dict) else {}
        if wrong := [
            key for key in (registrar.name, registrar.target) if not (isinstance(given.get(key), str) and given[key])
        ]:
            problem = f"this entry's {wrong[0]} is missing or is not text, so loading the registry raises"
            m.ledger.refused.append(
                Fault(m.site, f"{given.get(registrar.name)} {wrong[0]}", problem, f"give it a `{wrong[0]}`")
            )
            continue
        before = len(m.ledger.entries)
        registering.call(m, hook, [], {str(key): value for key, value in given.items()})
        lists = [node.value for key in registrar.references if (node := item.get(key)) and isinstance(node.value, list)]
        lines = {str(node.value): node for nodes in lists for node in nodes}
        for entry in m.ledger.entries[before:]:
            if entry.implied and (node := lines.get(entry.target or "")):
                entry.site = Site(listing.path, 0, node.line, node.column)
    for kind, path in _folder_files(m, listing):
        module = m.find(m.library.names[path])
        for name, cls in module.scope.names.items() if isinstance(module, Module) else ():
            if isinstance(cls, Class) and cls.target == f"{module.name}.{name}" and not name.startswith("_"):
                site = Site(path, cls.definition.site)
                m.ledger.add(Entry(site, "", (), listing.profile, registry, kind, name, "allowed", cls, cls.target))


def _registry_of(m: Machine, listing: Listing) -> tuple[str, Value]:
    """The name and the object of the registry beside the file, so that its calls and the file fill one registry."""
    stem = listing.path.rpartition(".")[0]
    word = next(it for it in listing.profile.registrars if it.action == "entry").call[0].rpartition(".")[2]
    module = m.find(m.library.names[f"{stem}.py"]) if f"{stem}.py" in m.library.names else None
    for value in module.scope.names.values() if isinstance(module, Module) else ():
        if getattr(value, "of", None) and isinstance(hook := m.attribute(value, word), registering.Hook):
            return hook.options[0].registry, value
    home = m.library.packages.get(listing.home, basename(listing.home))
    return home + stem[len(listing.home) :].replace("/", "."), None


def resolve_paths(m: Machine) -> None:
    """Finds the class behind each dotted path, as the registry does when it is first asked."""
    seen: set[tuple[object, ...]] = set()
    kept = []
    for entry in list(m.ledger.entries):
        if entry.implied and entry.by_path and (*entry.key, entry.target) in seen:
            continue
        seen.add((*entry.key, entry.target))
        kept.append(entry)
    m.ledger.entries[:] = kept
    defined: dict[str, str] = {}
    for entry in kept:
        if entry.by_path and entry.target:
            entry.written_path = entry.target
            _resolve(m, entry, entry.written_path)
            defined[entry.written_path] = entry.target
    for entry in kept:
        entry.pinned = entry.pinned and tuple(defined.get(target, target) for target in entry.pinned)


def _resolve(m: Machine, entry: Entry, path: str) -> None:
    module, _, name = path.rpartition(".")
    if module in m.library.files:
        with m.aside():
            entry.value = primary(m.attribute(m.import_module(module), name))
        entry.target = m.upstreams.target(dotted_name(entry.value) or path)
        if isinstance(entry.value, Unknown) and name not in m.modules[module].scope.names:
            entry.missing = f"{module} does not define {name}"
    elif not module or any(f"{module}.".startswith(f"{package}.") for package in m.library.whole_packages):
        entry.missing = f"there is no module {module or path}"
    else:
        entry.target = m.upstreams.target(path)
