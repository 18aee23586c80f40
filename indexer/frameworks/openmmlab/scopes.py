"""What a registry with a scope answers to a name: its own entry, a parent's, or that of the scope in `mmdet.Name`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from indexer.constructors.uses import ANY_REGISTRY, Answer, Certainty, Program
from indexer.frameworks.openmmlab.building import ScopedBuilding
from indexer.frameworks.openmmlab.files import is_config_in
from indexer.frameworks.openmmlab.launching import ConfigScripts
from indexer.frameworks.openmmlab.registries import ENGINE, LIBRARIES, ScopedRegistry
from indexer.frameworks.protocol import Codebase
from indexer.names.unseen import differ_by_number
from indexer.plumbing.doubts import Reason
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import Location, Suggestion, suggest
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.plumbing.spelling import intended, is_misspelling
from indexer.registries.ledger import Entry

_FILLED_BY_MMCV = ("MODELS", "TRANSFORMS")
_OPTIMIZERS = "OPTIMIZERS"


class Scopes(ScopedBuilding):
    """The catalogue of names for OpenMMLab.

    A *scope* is a library, such as `mmdet`. A *family* is one of mmengine's registries, such as `MODELS`, with its
    child in each scope. A registry's *chain* is itself and its parents.
    """

    def __init__(self, codebase: Codebase) -> None:
        super().__init__(codebase)
        self._zoo = codebase.zoo
        self._home = codebase.zoo.base
        self._queries = codebase.resolver.queries
        self.scripts = ConfigScripts(codebase)

    # Looking a name up

    def search(self, registry: str, name: str, program: Program) -> Answer:
        if registry == ANY_REGISTRY:
            answer = self._guess(name, program)
            return self._held_by_none(name, program) if answer == Answer("open") else answer
        asked = self.registries.named(registry)
        if asked is None:
            return Answer("open")
        self.registries.library(ENGINE if asked.is_under_engine else asked.scope)
        if "." in name and name not in self.holdings.entries(registry):
            return self._search_prefixed(asked, name, program)
        chain = self._started_chain(asked)
        if asked.family == _OPTIMIZERS and not any(name in self.holdings.entries(member) for member in chain):
            return self._search_optimizer(chain, name, program)
        return self.among(chain, name, program)

    def _started_chain(self, registry: ScopedRegistry) -> list[str]:
        """Return the names of a registry and its parents, once the libraries that fill them have been started."""
        for member in registry.chain():
            self.registries.library(member.scope)
        return [member.name for member in registry.chain()]

    def among(self, registries: Sequence[str], name: str, program: Program, *, is_guess: bool = False) -> Answer:
        answer = super().among(registries, name, program, is_guess=is_guess)
        known = filter(None, map(self.registries.by_name.get, registries))
        if answer.reason is Reason.OPEN_REGISTRY and any(map(self._lacks_mmcv, known)):
            return Answer.open(Reason.NOT_INSTALLED, "mmcv")
        if answer.verdict == "unloaded":
            # With a target, the module is loaded, and the fault hangs on which copy of the package a script gets.
            is_sure = not is_guess and answer.target is None and not self._any_script_loads(answer)
            return replace(answer, certainty=Certainty.SURE if is_sure else Certainty.LIKELY)
        return answer

    def _any_script_loads(self, answer: Answer) -> bool:
        """Return whether a script that loads configs may get to a module that registers the name, by any import."""
        entries = self.holdings.entries(answer.registry).get(answer.name, ())
        return any(self.scripts.may_import(entry.owner.path or "") for entry in entries)

    def _guess(self, name: str, program: Program) -> Answer:
        """Look in every registry of the scope, for a component whose way to its own registry was not followed."""
        prefix, _, bare = name.rpartition(".")
        scope = prefix or program.scope
        if scope is None:
            return super().search(ANY_REGISTRY, name, program)
        library = self.registries.library(scope)
        if library is None:
            # We cannot read this library. A name that the tree adds to its registries is still taken to be meant.
            inside = [registry for registry in self.holdings.registries() if registry.startswith(f"{scope}.")]
            answer = self.among(inside, bare, program, is_guess=True)
            return answer if answer.verdict == "found" else self._unchecked_in(scope)
        members = [member.name for registry in library.values() for member in registry.chain()]
        return self.among(list(dict.fromkeys(members)), bare, program, is_guess=True)

    def _held_by_none(self, name: str, program: Program) -> Answer:
        """Answer for a `type` that no registry has, and that may never get to one: code can also just compare it."""
        unread = self._zoo.unread_packages()
        for package in unread:
            if self.holdings.has_module(package) is None:
                return Answer.open(Reason.NOT_INSTALLED, package)
        registries = list(self.holdings.registries())
        # OpenMMLab's libraries give a `type` of their own to much that is no component, such as `nms`.
        if unread or any(registry.partition(".")[0] in LIBRARIES for registry in registries):
            return Answer("open")
        holders = self.names_in(filter(program.sees, registries))
        meant = [other for other in intended(name, holders) if not differ_by_number(name, other)]
        if not meant or self._is_written_in_code(name):
            return Answer("open")
        return self.among([holders[meant[0]]], name, program)

    def _is_written_in_code(self, name: str) -> bool:
        contents = self._zoo.machine.library.tree.contents
        code = [path for path in self._queries.files_holding(name) if not is_config_in(contents, path)]
        return self._queries.has_string(name, among=code)

    def _unchecked_in(self, prefix: str) -> Answer:
        package = prefix.partition(".")[0]
        is_absent = package.isidentifier() and self.holdings.has_module(package) is None
        return Answer.open(Reason.NOT_INSTALLED, package) if is_absent else Answer("open")

    def _search_prefixed(self, asked: ScopedRegistry, name: str, program: Program) -> Answer:
        """Look up `scope.Name`, and failing that an import path such as `torch.optim.Adam`."""
        scope, _, bare = name.partition(".")
        is_path = "." in bare
        relative_registry = None if is_path else self._relative_in(asked, scope)
        if relative_registry:
            return self._search_relative(relative_registry, name, program)
        if self.holdings.has_module(scope) is not None or scope in LIBRARIES or program.is_open:
            answer = self._find_path(name)
            is_settled = answer.verdict == "found" or (is_path and answer.verdict != "open")
            return answer if is_settled else self._unchecked_in(scope)
        return self._search_other_scopes(asked, name, program) or self._unchecked_in(scope)

    def _relative_in(self, registry: ScopedRegistry, scope: str) -> ScopedRegistry | None:
        """Return the registry of the same family in a scope, if that has one."""
        library = self.registries.library(scope) or {}
        return registry if scope == registry.scope else library.get(registry.family)

    def _search_relative(self, registry: ScopedRegistry, name: str, program: Program) -> Answer:
        bare = name.partition(".")[2]
        answer = self.search(registry.name, bare, program)
        if answer.verdict != "unknown":
            return answer
        imported = self._find_path(name)
        if imported.verdict == "found":
            return imported
        return replace(answer, problem=f"{name!r} is not in {answer.registry}")

    def _search_other_scopes(self, asked: ScopedRegistry, name: str, program: Program) -> Answer | None:
        """A scope that is not here is a fault only if one that is here was plainly meant, as by `mmdetection.Name`."""
        scope, _, bare = name.partition(".")
        for other, library in list(self.registries.by_scope.items()):
            may_be_meant = scope.startswith(other) or is_misspelling(scope, [other])
            if not (may_be_meant and library and asked.family in library):
                continue
            if self.search(asked.name, f"{other}.{bare}", program).verdict == "found":
                suggestion = Suggestion(str(name), (f"{other}.{bare}",))
                problem = f"{name!r} names the scope {scope!r}, and there is none"
                return Answer("unknown", None, asked.name, name, problem, suggestion.question, suggestion=suggestion)
        return None

    # Optimizers, which mmengine registers in loops over torch and over several optional packages

    @cached_property
    def _torch_optimizers(self) -> list[str]:
        """Empty if torch is not installed."""
        return [member for member in self.code.members("torch.optim") or () if member[0].isupper()]

    def _search_optimizer(self, chain: list[str], name: str, program: Program) -> Answer:
        if name in self._torch_optimizers:
            return Answer("found", self.code.find(f"torch.optim.{name}"), chain[-1], name)
        answer = self.among(chain, name, program)
        if answer.reason is Reason.OPEN_REGISTRY and self.holdings.has_module("torch") is None:
            return Answer.open(Reason.NOT_INSTALLED, "torch")
        suggestion = suggest(name, self._torch_optimizers, CLOSE)
        if answer.verdict == "unknown" and suggestion.replacements:
            return replace(answer, advice=suggestion.question, suggestion=suggestion)
        return answer

    # What the general catalogue asks

    def is_unread(self, registry: str) -> bool:
        found = self.registries.by_name.get(registry)
        return found is not None and not found.is_read

    def is_open(self, registry: str, name: str) -> bool:
        found = self.registries.by_name.get(registry)
        if found and (not found.is_read or self._lacks_mmcv(found)):
            return True
        hiders = set(self.holdings.hidden_by(registry, name))
        # An optional package may give mmengine any optimizer, but hardly one that is a letter off one of torch's.
        if found and found.family == _OPTIMIZERS and is_misspelling(name, self._torch_optimizers):
            hiders.discard(ENGINE)
        return bool(hiders)

    def _lacks_mmcv(self, registry: ScopedRegistry) -> bool:
        return registry.scope == ENGINE and registry.family in _FILLED_BY_MMCV and self.holdings.lacks("mmcv")

    def installed_instead(self, entry: Entry) -> tuple[str, Location] | None:
        found = self.scripts.getting_installed_copy(entry)
        if found is None:
            return None
        script, package = found
        problem = f"{relative(script, self._home)} imports the installed {package}, which has no {entry.name!r}"
        return problem, Location(script, label="asked for by")

    def how_to_load(self, entry: Entry) -> str:
        return f"add {self.holdings.module_name(entry)!r} to custom_imports"

    def advice(self, asked: Sequence[str], name: str, program: Program) -> str:
        own = self.registries.by_name.get(asked[0])
        for holder in filter(None, map(self.registries.named, self._registries_holding(name))):
            if own and holder.family == own.family:
                return f"it is in the scope {holder.scope}: write '{holder.scope}.{name}'"
        return super().advice(asked, name, program)

    def names(self, registry: str, typed: str, program: Program) -> dict[str, str]:
        asked = None if registry == ANY_REGISTRY else self.registries.named(registry)
        if asked is None:
            return super().names(registry, typed, program)
        scope, dot, _ = typed.rpartition(".")
        if dot:
            asked = (self.registries.library(scope) or {}).get(asked.family)
            if asked is None:
                return {}
        chain = self._started_chain(asked)
        found = self.names_in(chain, scope + dot)
        if asked.family == _OPTIMIZERS:
            found |= {scope + dot + name: chain[-1] for name in self._torch_optimizers}
        return found

    def nearest_holder(self, name: str, config: str, program: Program) -> ScopedRegistry | None:
        """Return the registry that has a name, in the library that shares the most folders with a config."""
        by_nearness = {}
        for registry in filter(program.sees, self.holdings.registries()):
            for entry in self.holdings.entries(registry).get(name, ()):
                shared = [folder for folder in ancestors(entry.site.path) if is_within(config, folder)]
                by_nearness[len(shared)] = registry
        return self.registries.named(by_nearness[max(by_nearness)]) if by_nearness else None
