"""What a registry without scopes says to a name, in one script or in any."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from indexer.configs.tree import Place, Value
from indexer.constructors.catalogue import Catalogue, Registry
from indexer.constructors.code import Code
from indexer.constructors.uses import NO_REGISTRY, Answer, Certainty, Program, Use
from indexer.lookups.records import NameLookup, RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.names.deferred import DeferredRegistration
from indexer.names.dotted import find_dotted
from indexer.names.registrations import ZooRegistrations
from indexer.names.unseen import UnseenRegistrations
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Entry
from indexer.workspace.roles import is_test
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts

_WORD = re.compile(r"[\w-]+")


class NameResolver(Catalogue):
    def __init__(self, zoo: Zoo, code: Code, holdings: ZooRegistrations) -> None:
        super().__init__(code, holdings)
        self._zoo, self.machine, self.scripts = zoo, zoo.machine, Scripts(zoo)
        self.queries = holdings.queries
        self._found: dict[object, Answer] = {}

    @cached_property
    def lookup_search(self) -> LookupSearch:
        """The installed libraries that a profile knows, and that the tree asks for names, are started first."""
        contents = self.machine.library.tree.contents
        for call in (call for profile in self.machine.profiles for call in profile.lookups):
            package, word = call.partition(".")[0], call.rpartition(".")[2] + "("
            if any(contents.holds(it, word) and contents.holds(it, package) for it in contents if it.endswith(".py")):
                self.holdings.load_package(package)
        if any(path.endswith((".yaml", ".yml")) for path in contents):
            for package in (package for profile in self.machine.profiles for package in profile.libraries):
                if self.machine.finder.installed(package) and (modules := self._imported_from(package)):
                    self.holdings.load_package(package, *modules)
        return LookupSearch(self.machine, self._zoo.reading.entries)

    def _imported_from(self, package: str) -> list[str]:
        """The names under a package that the tree imports, some of which are modules."""
        library, found = self.machine.library, set[str]()
        for path in library.names:
            if library.holds(path, package) and not is_test(library, path):
                sketch = library.sketch(path)
                for it in (*sketch.imports, *sketch.script_imports, *sketch.lazy_imports):
                    if not it.level and it.module.partition(".")[0] == package:
                        found.update((it.module, f"{it.module}.{it.name}"))
        return sorted(found)

    @cached_property
    def shelves(self) -> Mapping[RegistryKey, Mapping[str, Sequence[Entry]]]:
        found: dict[RegistryKey, dict[str, list[Entry]]] = defaultdict(dict)
        for entry in self.lookup_search.entries:
            found[RegistryKey(entry.registry, entry.kind)].setdefault(entry.name, []).append(entry)
        # A started library is known to have some that nothing fills yet.
        for profile in self.machine.profiles:
            named = {it.kind for it in profile.names}
            for it in profile.registrars:
                if it.registry.partition(".")[0] in self.machine.followed and it.kind in named:
                    found.setdefault(RegistryKey(it.registry, it.kind), {})
        return dict(found)

    @cached_property
    def unseen(self) -> UnseenRegistrations:
        return UnseenRegistrations(self._zoo, self.lookup_search, self.scripts)

    def program(self, path: str) -> Program:
        """What is loaded when the code of a file runs."""
        return Program((path,)) if self.scripts.is_program(path) else Program()

    def use(self, lookup: NameLookup, name: str, place: Place, program: Program, certainty: Certainty) -> Use:
        """The use that a name makes by way of an ask."""
        known = self.shelves.get(lookup.registry_key, {})
        if name not in known and lookup.origin.is_loose:
            if (stem := name.partition(".")[0]) in known:
                name, place = (
                    stem,
                    place._replace(end_column=max(place.column, place.end_column - len(name) + len(stem))),
                )
            elif self._may_become_known(name, lookup.registry_key):
                certainty = Certainty.POSSIBLE
        if not lookup.is_sure or lookup.is_soft or name in lookup.exceptions or not name:
            certainty = Certainty.POSSIBLE
        return Use(
            lookup.registry_key.registry, name, None, place, program, certainty=certainty, kind=lookup.registry_key.kind
        )

    def _may_become_known(self, name: str, registry_key: RegistryKey) -> bool:
        """Whether code that works on a name before it looks it up could make a registered one of it."""
        known, stem = self.shelves.get(registry_key, {}), name.partition(".")[0]
        signs = set(_WORD.sub("", stem))
        if not stem or not all(any(sign in it for it in known) for sign in signs) or self.unseen.is_a_key(name):
            return True
        # Code may add a suffix or a prefix, but a namespace is for the user to write.
        return any(
            (other := _plain(it)) in _plain(stem) or (_plain(stem) in other and it.count("/") == stem.count("/"))
            for it in known
        )

    # How a constructor asks

    def registry(self, value: Value) -> Registry | None:
        name = self.holdings.registry_name(value)
        return Registry(name) if name and sum(it.registry == name for it in self.shelves) == 1 else None

    def unfollowed(self, value: Value, program: Program) -> Iterator[Use]:
        """No key names a component wherever it stands."""
        return iter(())

    # What they answer

    def find(self, use: Use) -> Answer:
        if use.registry == NO_REGISTRY:
            return find_dotted(self.code, self.holdings, self.machine, use)
        asker = use.place.file if use.place and use.place.file in self.machine.library.names else None
        key = use.registry, use.kind, str(use.name), use.program, asker
        if key not in self._found:
            registry_key = next(
                (it for it in self.shelves if it.registry == use.registry and use.kind in ("", it.kind)), None
            )
            answer = self._answer(registry_key, str(use.name), use.program, asker) if registry_key else Answer("open")
            # A constructor's lookup comes without an ask, which would tell whether the name is taken as it is.
            is_doubtful = (
                registry_key
                and not use.kind
                and answer.verdict == "unknown"
                and self._may_become_known(use.name, registry_key)
            )
            self._found[key] = Answer("open") if is_doubtful else answer
        return self._found[key]

    def is_open(self, registry: str, name: str, but_for: Collection[str] = ()) -> bool:
        """A registry that we know only by its profile is closed by an installed library that never spells the name."""
        hiders, package = self.holdings.hidden_by(registry, name).difference(but_for), registry.partition(".")[0]
        known = self.machine.ledger.registries.get(registry)
        is_unseen = known is None or (hiders == {registry} and not known.is_open)
        if is_unseen and hiders <= {registry} and package in self.machine.followed:
            return self.scripts.installed_spells(package, re.split(r"[\W_]", name)[0])
        return bool(hiders)

    def _answer(self, registry_key: RegistryKey, name: str, program: Program, asker: str | None) -> Answer:
        """`asker` is the file that writes the name, if that is code."""
        held = self.shelves[registry_key].get(name, ())
        loaded = [entry for entry in held if self._may_load(program, entry) or self._comes_with(asker, entry)]
        if loaded:
            rivals = [it for it in loaded if it.forced] or [it for it in loaded if not it.shadowed] or loaded
            target = self.code.target(rivals[0]) if len({id(it.value) for it in rivals}) == 1 else None
            answer = Answer("found", target, registry_key.registry, name)
            return self._hidden(answer, loaded[0], program) if len(held) == 1 else answer
        late = self.unseen.late(registry_key, name)
        idle = [it for it in late if it.name and not self._may_run(program, it)]
        if self.is_open(registry_key.registry, name, {it.path for it in idle}) or self.unseen.may_register(
            registry_key, name, is_held=bool(held), late=[it for it in late if it not in idle]
        ):
            return Answer("open", None, registry_key.registry, name)
        if not held and (meant := [it for it in idle if it.name == name or not it.is_whole]):
            return self._never_run(registry_key, name, meant[0])
        if held:
            scripts = [Location(path, label="asked for by") for path in program.imports[:1]]
            user = relative(program.imports[0], self._zoo.base) + " never" if scripts else "nothing here"
            problem = f"{name!r} is registered in {registry_key.registry}, by a module that {user} imports"
            related = (self.holdings.location(held[0], "registered at"), *scripts)
            return Answer("unloaded", None, registry_key.registry, name, problem, self.how_to_load(held[0]), related)
        where = registry_key.registry
        if sum(it.registry == where for it in self.shelves) > 1:
            where = f"{where} as a {registry_key.kind}"
        return Answer(
            "unknown",
            None,
            registry_key.registry,
            name,
            f"{name!r} is not in {where}",
            self._advice(registry_key, name),
        )

    def _may_load(self, program: Program, entry: Entry) -> bool:
        if program.imports:
            # A script that never gets to the registry does not ask it, whatever it does with the same config.
            home = entry.table.owner.path if entry.table and entry.table.owner else None
            is_in_tree = home is not None and home in self.machine.library.names
            asking = [it for it in program.imports if not (home and is_in_tree) or self.scripts.may_import(it, home)]
            return not asking or any(self.scripts.may_load(path, entry) for path in asking)
        return entry.loaded is not False or self.holdings.may_load(program, entry)

    def _comes_with(self, asker: str | None, entry: Entry) -> bool:
        """Whoever runs the asking code has imported its file and the registry's, and all that those import."""
        home = entry.table.owner.path if entry.table and entry.table.owner else None
        if asker is None or entry.owner.path not in self.machine.library.names or not entry.owner.path:
            return False
        return home == entry.owner.path or self.scripts.may_import(asker, entry.owner.path)

    def _may_run(self, program: Program, late: DeferredRegistration) -> bool:
        if not late.function:
            return not program.imports or late.path in program.imports
        callers = self.unseen.mentions(late.function)
        is_top_level = f"\ndef {late.function}(".encode() in b"\n" + self.machine.library.content(late.path)
        is_hook = late.function.startswith("__") or not is_top_level
        return is_hook or any(
            not program.imports or any(self.scripts.may_import(it, path) for it in program.imports) for path in callers
        )

    def _never_run(self, registry_key: RegistryKey, name: str, late: DeferredRegistration) -> Answer:
        where = f"by {late.function}(), which is not called" if late.function else "only when its file is the script"
        advice = "call it first" if late.function else "move that out from under __main__, and import the file"
        line, column, _ = self.machine.library.span(late.path, late.site)
        related = (Location(late.path, line, column, "registered at"),)
        return Answer(
            "unloaded",
            None,
            registry_key.registry,
            name,
            f"{name!r} is registered in {registry_key.registry} {where}",
            advice,
            related,
        )

    def _hidden(self, answer: Answer, entry: Entry, program: Program) -> Answer:
        if not (found := self.scripts.hidden_from(program.imports, entry)):
            return answer
        script, package = found
        problem = f"{relative(script, self._zoo.base)} imports the installed {package}, which has no {answer.name!r}"
        advice = "install this copy in its place, or put its directory on the import path"
        related = self.holdings.location(entry, "registered at"), Location(script, label="asked for by")
        return replace(answer, verdict="unloaded", problem=problem, advice=advice, related=related)

    def _advice(self, registry_key: RegistryKey, name: str) -> str:
        if other := next((it for it, names in self.shelves.items() if name in names), None):
            return f"it is a {other.kind} in {other.registry}, which is not asked here"
        if path := self.unseen.defining(name):
            return f"{relative(path, self._zoo.base)} defines it, and does not register it"
        known = [*self.shelves[registry_key], *(it.name for it in self.unseen.all_late(registry_key) if it.is_whole)]
        return (
            did_you_mean(name, known, 0.6 if any("/" in it for it in known) else 0.7) or "register it, or name another"
        )


def _plain(name: str) -> str:
    """Its words between marks, so that one name lies within another only as whole words."""
    return "_" + "_".join(re.findall(r"[^\W_]+", name.casefold())) + "_"
