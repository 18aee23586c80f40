"""OpenMMLab's registries: each library has its own, under a shared root, and a config's scope picks among them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from indexer.configs.tree import UNKNOWN, Imported, Table, Unknown, Value
from indexer.constructors.catalogue import Catalogue, Registry
from indexer.constructors.code import Class, Code, External, Function, Instance
from indexer.constructors.uses import ANY_REGISTRY, NO_REGISTRY, Answer, Fault, Program, Use
from indexer.frameworks.openmmlab.launching import ConfigScripts
from indexer.names.registrations import ZooRegistrations
from indexer.plumbing.errors import did_you_mean, near
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.registries.ledger import Entry

LIBRARIES = set(
    "mmaction mmagic mmcls mmcv mmdeploy mmdet mmdet3d mmedit mmengine mmfewshot mmflow mmgen mmhuman3d mmocr mmpose"
    " mmpretrain mmrazor mmrotate mmseg mmselfsup mmtrack mmyolo".split()
)
_FOUNDATIONS = ("mmengine.", "mmcv.")
_PARAMETERS = ("name", "build_func", "parent", "scope", "locations")
_FILLED_BY_MMCV = ("MODELS", "TRANSFORMS")
_OPTIONAL = re.compile("bit|bnb|Adafactor|DAdapt|LAMB|LARS|Lion|Paged|Sophia|AdEMA")
"""The optimizers that mmengine takes from other packages than torch, where those are installed."""


@dataclass(frozen=True)
class Scoped(Registry):
    scope: str = ""
    parent: Scoped | None = None
    is_read: bool = False
    builds_as_usual: bool = True

    def chain(self) -> list[Scoped]:
        return [self, *(self.parent.chain() if self.parent else ())]

    @property
    def family(self) -> str:
        """What it and its relatives are called in mmengine. One that has no such root is a family of its own."""
        root = self.chain()[-1]
        is_shared = root.scope == "mmengine" or (not root.is_read and ".registry." in root.name)
        return root.name.rpartition(".")[2] if is_shared else root.name


class Scopes(Catalogue):
    def __init__(self, code: Code, holdings: ZooRegistrations) -> None:
        super().__init__(code, holdings)
        self._home = holdings.zoo.base
        self.scripts = ConfigScripts(holdings.zoo, holdings.queries)
        self._of_value: dict[Value, Scoped | None] = {}
        self._named: dict[str, Scoped] = {}
        self._libraries: dict[str, dict[str, Scoped] | None] = {}

    # The registries

    def registry(self, value: Value) -> Scoped | None:
        if not isinstance(value, External | Instance):
            return value if isinstance(value, Scoped) else None
        if value not in self._of_value:
            self._of_value[value] = None
            if found := self._read(value):
                self._of_value[value] = self._named.setdefault(found.name, found)
        return self._of_value[value]

    def _read(self, value: External | Instance) -> Scoped | None:
        if isinstance(value, External):
            package, variable = value.name.partition(".")[0], value.name.rpartition(".")[2]
            if not variable.isupper() or not (package in LIBRARIES or ".registry." in value.name):
                return None
            if isinstance(real := self.code.reveal(value), External):
                return Scoped(self.holdings.registry_name(value) or value.name, package)
            return self.registry(real)
        maker = self.code.reveal(self.code.ours(value.of))
        makers = [getattr(it, "target", None) or getattr(it, "name", "") for it in self.code.lineage(maker)]
        if not value.variable or not any(name.endswith(".Registry") for name in makers):
            return None
        given = {
            key: self.code.ours(it)
            for key, it in (*zip(_PARAMETERS, value.args, strict=False), *value.keywords.items())
        }
        parent = self.registry(given.get("parent"))
        scope = given["scope"] if isinstance(given.get("scope"), str) else value.variable.partition(".")[0]
        builders = [
            given.get("build_func"),
            self.code.member(maker, "build", None) if isinstance(maker, Class) else None,
        ]
        is_usual = all(it.target.startswith(_FOUNDATIONS) for it in builders if isinstance(it, Function))
        is_read = parent is not None or given.get("parent") is None
        name = self.holdings.registry_name(value) or value.variable
        return Scoped(name, scope, parent, is_read, is_usual and (parent is None or parent.builds_as_usual))

    def named(self, name: str) -> Scoped | None:
        return self._named.get(name) or self.registry(self.code.find(name))

    def library(self, scope: str) -> dict[str, Scoped] | None:
        """A scope's registries by family, or None if its package is not here."""
        if scope not in self._libraries:
            self._libraries[scope] = None
            is_here = scope.isidentifier() and self.holdings.load_package(scope, f"{scope}.registry", f"{scope}.runner")
            if is_here and scope == "mmengine":
                self.holdings.load_package("mmcv", "mmcv.cnn", "mmcv.ops")
            values = self.code.variables(f"{scope}.registry") if is_here else []
            values += [
                self.named(name) for name in list(self.holdings.registries()) if name.partition(".")[0] not in LIBRARIES
            ]
            found = {it.family: it for it in map(self.registry, values) if it and it.scope == scope}
            self._libraries[scope] = found if found or is_here else None
        return self._libraries[scope]

    def stands_alone(self, scope: str) -> bool:
        """Whether a library has registries, and none under mmengine's, so that the runner is not mmengine's either."""
        families = self.library(scope) or ()
        return bool(families) and all("." in family for family in families)

    def root(self, family: str) -> Scoped:
        found = (self.library("mmengine") or {}).get(family) or Scoped(f"mmengine.registry.{family}", "mmengine")
        return self._named.setdefault(found.name, found)

    def switched(self, registry: Scoped, program: Program) -> Scoped:
        """The relative that is asked in its place."""
        if program.scope is None or "." in registry.family:
            return registry
        if (library := self.library(program.scope)) is None:
            absent = Scoped(f"{program.scope}.registry.{registry.family}", program.scope, self.root(registry.family))
            return self._named.setdefault(absent.name, absent)
        return library.get(registry.family, registry)

    def is_unread(self, registry: str) -> bool:
        return not self._named[registry].is_read if registry in self._named else False

    def is_open(self, registry: str, name: str) -> bool:
        found = self._named.get(registry)
        hiders = self.holdings.hidden_by(registry, name)
        if found and found.scope == "mmengine":
            if found.family in _FILLED_BY_MMCV and self.holdings.lacks("mmcv"):
                return True
            if found.family == "OPTIMIZERS" and self.code.members("torch.optim") and not _OPTIONAL.search(name):
                hiders.discard("mmengine")
        return self.is_unread(registry) or bool(hiders)

    def nearest_holder(self, name: Value, path: str, program: Program) -> Scoped | None:
        """The registry that has a name, in the library that lies nearest to a config."""
        holders = {}
        for registry in filter(program.sees, self.holdings.registries()) if isinstance(name, str) else ():
            for entry in self.holdings.entries(registry).get(name, ()):
                holders[sum(is_within(path, it) for it in ancestors(entry.site.path))] = registry
        return self.named(holders[max(holders)]) if holders else None

    def dataset_builder(self, models: Scoped) -> Value:
        return self.code.find(f"{models.name.partition('.')[0]}.datasets.build_dataset")

    # How code asks

    def call(
        self, registry: Registry, method: str, args: list[Value], keywords: Table, program: Program
    ) -> tuple[list[Use | Fault], Value]:
        assert isinstance(registry, Scoped)
        given = dict(zip(("cfg", "default_args"), args, strict=False)) | keywords
        if method == "switch_scope_and_registry":
            scope = args[0] if args else keywords.get("scope")
            return [], UNKNOWN if isinstance(scope, Unknown) else self.switched(
                registry, replace(program, scope=scope or program.scope)
            )
        is_usual = (method == "build" and registry.builds_as_usual) or method == "build_from_cfg"
        if not is_usual or given.keys() - {"cfg", "default_args"}:
            return super().call(registry, method, args, keywords, program)
        events: list[Use | Fault] = []
        defaults: Value = given.get("default_args")
        for table in given["cfg"] if type(given.get("cfg")) is list else [given.get("cfg")]:
            if type(table) is Table:
                for key, value in defaults.items() if type(defaults) is Table else ():
                    if key not in table:
                        table.put(key, UNKNOWN if table.is_open else value, defaults.places.get(key))
                table.is_open |= defaults.is_open if type(defaults) is Table else defaults is not None
                events += self.build(registry, table, program)
        return events, UNKNOWN

    def builder(
        self, callee: Value, args: list[Value], keywords: Table
    ) -> tuple[Registry, str, list[Value], Table] | None:
        name = callee.target if isinstance(callee, Function) else callee.name if isinstance(callee, External) else ""
        if name.endswith(".build_from_cfg") and (
            registry := self.registry(args[1] if args[1:] else keywords.get("registry"))
        ):
            return registry, "build_from_cfg", [*args[:1], *args[2:]], keywords.without("registry")
        return None

    def later_methods(self, arguments: Table) -> Sequence[str]:
        return ["init_weights"] if "init_cfg" in arguments.places and arguments.get("init_cfg") else []

    def build(self, registry: Scoped, table: Table, program: Program) -> Iterator[Use | Fault]:
        """What `build_from_cfg` does."""
        name, scope = table.get("type"), table.get("_scope_")
        arguments = table.without("type", "_scope_")
        arguments.place = table.places.get("type") or table.place
        if registry.family == "WEIGHT_INITIALIZERS":
            arguments.setdefault("checkpoint", UNKNOWN)  # which is often given on the command line
        program = program.within(str(scope)) if isinstance(scope, str) else program
        if isinstance(name, str) and not isinstance(scope, Unknown):
            if table.places or table.place or hasattr(name, "place"):
                yield Use(self.switched(registry, program).name, name, arguments, getattr(name, "place", None), program)
        elif isinstance(name, Imported):
            yield Use(NO_REGISTRY, name.name, arguments, name.place, program)
        elif isinstance(name, Class | Function):
            yield Use(NO_REGISTRY, name.definition.name, arguments, None, program, target=name)
        elif "type" not in table and not table.is_open and table.place and table:
            problem = f"this is built from {self.switched(registry, program).name}, and needs 'type'"
            yield Fault("missing-key", table.place, "type", problem, "add it; no base gives one here")
        else:
            yield from self.unfollowed(list(arguments.values()), program)

    def unfollowed(self, value: Value, program: Program) -> Iterator[Use]:
        if type(value) is Table and isinstance(scope := value.get("_scope_"), str):
            value, program = value.without("_scope_"), program.within(str(scope))
        if type(value) is Table and isinstance(value.get("type"), Imported):
            return
        yield from super().unfollowed(value, program)

    # What they answer

    def search(self, registry: str, name: str, program: Program) -> Answer:
        if registry == ANY_REGISTRY:
            return self._guess(name, program)
        if (asked := self.named(registry)) is None:
            return Answer("open")
        self.library("mmengine" if "." not in asked.family else asked.scope)
        if "." in name and name not in self.holdings.entries(registry):
            return self._prefixed(asked, name, program)
        for it in asked.chain():
            self.library(it.scope)
        if asked.family == "OPTIMIZERS" and not any(name in self.holdings.entries(it.name) for it in asked.chain()):
            return self._optimizer(asked, name, program)
        return self.among([it.name for it in asked.chain()], name, program)

    def names(self, registry: str, typed: str, program: Program) -> dict[str, str]:
        if registry == ANY_REGISTRY or (asked := self.named(registry)) is None:
            return super().names(registry, typed, program)
        scope, dot, _ = typed.rpartition(".")
        if dot and (asked := (self.library(scope) or {}).get(asked.family)) is None:
            return {}
        for it in asked.chain():
            self.library(it.scope)
        found = self.names_in([it.name for it in asked.chain()], scope + dot)
        if asked.family == "OPTIMIZERS":
            members = (name for name in self.code.members("torch.optim") or () if name[0].isupper())
            found |= {scope + dot + name: asked.chain()[-1].name for name in members}
        return found

    def _guess(self, name: str, program: Program) -> Answer:
        prefix, _, bare = name.rpartition(".")
        scope = prefix or program.scope
        if scope is None:
            return super().search(ANY_REGISTRY, name, program)
        if (library := self.library(scope)) is None:
            # Its own names are hidden from us, but it is hardly one of those that the tree registers as well.
            inside = [it for it in self.holdings.registries() if it.startswith(f"{scope}.")]
            answer = self.among(inside, bare, program, is_guess=True)
            return answer if answer.verdict == "found" else Answer("open")
        chains = {it.name: None for registry in library.values() for it in registry.chain()}
        return self.among(list(chains), bare, program, is_guess=True)

    def _prefixed(self, asked: Scoped, name: str, program: Program) -> Answer:
        scope, _, bare = name.partition(".")
        library = self.library(scope) if "." not in bare else None
        if "." not in bare and (relative := asked if scope == asked.scope else (library or {}).get(asked.family)):
            answer = self.search(relative.name, bare, program)
            if answer.verdict != "unknown" or (imported := self._find_path(name)).verdict != "found":
                return replace(answer, problem=answer.problem.replace(repr(bare), repr(name), 1))
            return imported
        if self.holdings.has_module(scope) is not None or scope in LIBRARIES or program.is_open:
            answer = self._find_path(name)
            return answer if "." in bare or answer.verdict == "found" else Answer("open")
        # No such package is here. That is a fault only if a scope that is here was plainly meant.
        for other, registries in list(self._libraries.items()):
            is_meant = (
                registries and asked.family in registries and (scope.startswith(other) or near(scope, [other], 0.75))
            )
            if is_meant and self.search(asked.name, f"{other}.{bare}", program).verdict == "found":
                problem = f"{name!r} names the scope {scope!r}, and there is none"
                return Answer("unknown", None, asked.name, name, problem, f"did you mean '{other}.{bare}'?")
        return Answer("open")

    def _optimizer(self, asked: Scoped, name: str, program: Program) -> Answer:
        """mmengine registers torch's optimizers in a loop over their module."""
        members = [member for member in self.code.members("torch.optim") or () if member[0].isupper()]
        if name in members:
            return Answer("found", self.code.find(f"torch.optim.{name}"), asked.chain()[-1].name, name)
        answer = self.among([it.name for it in asked.chain()], name, program)
        return (
            replace(answer, advice=did_you_mean(name, members, 0.7) or answer.advice)
            if answer.verdict == "unknown"
            else answer
        )

    def installed_instead(self, entry: Entry) -> tuple[str, Location] | None:
        if (found := self.scripts.getting_installed_copy(entry)) is None:
            return None
        script, package = found
        problem = f"{relative(script, self._home)} imports the installed {package}, which has no {entry.name!r}"
        return problem, Location(script, label="asked for by")

    def how_to_load(self, entry: Entry) -> str:
        return f"add {self.holdings.module_name(entry)!r} to custom_imports"

    def advice(self, asked: Sequence[str], name: str, program: Program) -> str:
        mine = self._named.get(asked[0])
        for other in sorted(self.holdings.registries()):
            relative = self.named(other) if name in self.holdings.entries(other) else None
            if mine and relative and relative.family == mine.family:
                return f"it is in the scope {relative.scope}: write '{relative.scope}.{name}'"
        return super().advice(asked, name, program)
