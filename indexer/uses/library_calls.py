"""The calls of libraries that need no registry of ours to judge: their own code refuses a name, or is not here.

AutoConfig.register("llava", Config)  # raises, once a release of the library has that name itself
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from indexer.configs.tree import Place
from indexer.constructors.uses import Fault, UseEvent
from indexer.frameworks.name_libraries import NAME_FUNCTIONS
from indexer.frameworks.protocol import Codebase
from indexer.installed.records import LibraryFunction, package_of
from indexer.lookups.key_paths import text_of
from indexer.lookups.library_calls import split_call
from indexer.lookups.literals import place_of
from indexer.lookups.queries import CallSite
from indexer.lookups.written import sole_binding, written_value
from indexer.plumbing.doubts import Doubt, Reason
from indexer.source import facts


class LibraryCalls:
    """The Python files of the tree, as a source of such faults and doubts."""

    def __init__(self, codebase: Codebase) -> None:
        self.checker = codebase.checker
        self._zoo = codebase.zoo
        self._library = codebase.zoo.machine.library
        self._installed = codebase.zoo.reading.installed
        self._queries = codebase.resolver.queries

    @property
    def paths(self) -> Sequence[str]:
        return sorted(self._events)

    def takes(self, path: str) -> bool:
        return path in self._library.names and path in self._events

    def events(self, path: str) -> Sequence[UseEvent]:
        return self._events[path]

    @cached_property
    def _events(self) -> dict[str, list[UseEvent]]:
        by_file: dict[str, list[UseEvent]] = defaultdict(list)
        for doubt in [*self._absent_libraries(), *self._lookups_without_registry()]:
            by_file[doubt.place.file].append(doubt)
        for function in self._installed.functions:
            if function.role != "registers":
                continue
            for site in self._queries.calls(function.dotted):
                if fault := self._taken_name(function, site):
                    by_file[site.path].append(fault)
        return dict(by_file)

    def _absent_libraries(self) -> Iterator[Doubt]:
        reason = Reason.NOT_INSTALLED if self._library.environment else Reason.NO_ENVIRONMENT
        for dotted in NAME_FUNCTIONS:
            package = package_of(dotted)
            if package in self._library.namespaces or self._library.locate(package):
                continue
            importers = self._queries.importers(package)
            if not importers:
                continue
            for site in self._queries.calls(dotted, among=importers):
                name = text_of(site.call.args[0]) if site.call.args else None
                subject = repr(name) if name else f"the name that {dotted} is given"
                yield Doubt(reason, site.location(), subject, package)

    def _lookups_without_registry(self) -> Iterator[Doubt]:
        """Tell of each name that a library seeks in a dict of mere data, since we do not follow what adds to those."""
        for function in self._installed.functions:
            if function.role != "looks up" or self._installed.registry_asked_by(function):
                continue
            for site in self._queries.calls(function.dotted):
                split = split_call(function, site.call)
                if name := split and self._text_of(site, split[0]):
                    yield Doubt(Reason.NOT_FOLLOWED, site.location(), repr(name), f"what {function.dotted} accepts")

    def _taken_name(self, function: LibraryFunction, site: CallSite) -> Fault | None:
        """Return the fault of a registration that the library surely refuses, as it has that name itself."""
        split = split_call(function, site.call)
        name = self._text_of(site, split[0]) if split else None
        if split is None or name is None or _is_guarded(site) or self._is_reported(site, name):
            return None
        if self._installed.ask(split[1], name).verdict != "taken":
            return None
        label = self._installed.label(package_of(function.dotted))
        problem = f"{name!r} is already registered by {label}"
        advice = f"choose another name; {function.dotted} raises an error"
        return Fault("duplicate-registration", self._place(site, split[0]), name, problem, advice)

    def _text_of(self, site: CallSite, node: facts.Expression) -> str | None:
        """Return a constant name, which may also be written as a global or as `Config.model_type`."""
        owner = node.value if isinstance(node, facts.Attribute) else node
        if not isinstance(owner, facts.Name) or owner.id in site.block.local_bindings:
            return text_of(node)
        binding = sole_binding(self._queries.symbols, site.path, owner.id)
        origin = written_value(binding) if binding else None
        literal = origin.literal if origin else None
        if isinstance(node, facts.Attribute) and isinstance(literal, facts.DictDisplay):
            return next((text_of(item.value) for item in literal.items if text_of(item.key) == node.name), None)
        return text_of(literal) if node is owner else None

    def _place(self, site: CallSite, name: facts.Expression) -> Place:
        if isinstance(name, facts.Constant):
            return place_of(self._library, site.path, name.site, str(name.value))
        return site.place()

    def _is_reported(self, site: CallSite, name: str) -> bool:
        """Tell whether the rule for duplicates has seen both registrations, and so has had its say."""
        namesakes = [entry for entry in self._zoo.reading.entries if entry.name == name]
        ours = {entry.key for entry in namesakes if entry.site.path == site.path}
        return any(entry.owner.is_dependency and entry.key in ours for entry in namesakes)


def _is_guarded(site: CallSite) -> bool:
    """Tell whether a call stands in a `try`, a `with` or an `if`, which may allow for its name being taken."""
    for statement in site.block.nodes:
        if isinstance(statement, facts.If) and "__name__" in facts.words(statement.arms[0].test):
            continue
        is_guard = isinstance(statement, facts.If | facts.With | facts.Try)
        if is_guard and any(node is site.call for node in facts.walk(statement)):
            return True
    # An earlier `if name in NAMES: return` does so too.
    earlier = site.block.nodes[: next(index for index, node in enumerate(site.block.nodes) if node is site.call)]
    return any(isinstance(node, facts.Exit) and node.kind in ("return", "continue") for node in earlier)
