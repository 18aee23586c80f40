"""OpenMMLab's registries. Each library has its own, under mmengine's, and a config's scope picks among them.

    # mmdet/registry.py
    MODELS = Registry("model", parent=mmengine.registry.MODELS)

Here `mmdet` is the *scope*, and all the registries under `mmengine.registry.MODELS` are the *family* `MODELS`.
"""

from __future__ import annotations

from indexer.constructors.catalogue import RegistryValue
from indexer.constructors.code import Code
from indexer.constructors.conversion import from_interpreter
from indexer.interpreter.values import Class, External, Function, Instance
from indexer.names.registrations import ZooRegistrations
from indexer.plumbing.dataclass import dataclass

ENGINE = "mmengine"
LIBRARIES = frozenset(
    "mmaction mmagic mmcls mmcv mmdeploy mmdet mmdet3d mmedit mmengine mmfewshot mmflow mmgen mmhuman3d mmocr mmpose"
    " mmpretrain mmrazor mmrotate mmseg mmselfsup mmtrack mmyolo".split()
)
"""OpenMMLab's own packages. Each is a scope even where it is not installed, and registers only into that scope."""

_FOUNDATIONS = ("mmengine.", "mmcv.")
_PARAMETERS = ("name", "build_func", "parent", "scope", "locations")
"""Those of `RegistryValue`, in order."""


@dataclass(frozen=True)
class ScopedRegistry(RegistryValue):
    scope: str = ""
    parent: ScopedRegistry | None = None
    is_read: bool = False
    """We have read the code that makes it. Of a library that is not installed, we know only the name."""
    builds_as_usual: bool = True
    """Its `build` is that of mmengine or mmcv, and not one of the library's own."""

    def chain(self) -> list[ScopedRegistry]:
        """Return it and its parents, in the order that they are asked for a name."""
        return [self, *self.parent.chain()] if self.parent else [self]

    @property
    def family(self) -> str:
        """What it and its relatives are called in mmengine. One with another root goes by that root's dotted name."""
        root = self.chain()[-1]
        is_shared = root.scope == ENGINE or (not root.is_read and ".registry." in root.name)
        return root.name.rpartition(".")[2] if is_shared else root.name

    @property
    def is_under_engine(self) -> bool:
        return "." not in self.family


class ScopedRegistries:
    """Finds registries, and starts the installed library that has one when it is first asked for."""

    def __init__(self, code: Code, registrations: ZooRegistrations) -> None:
        self._code = code
        self._registrations = registrations
        self._by_value: dict[External | Instance, ScopedRegistry | None] = {}
        self.by_name: dict[str, ScopedRegistry] = {}
        """The registries that have been found so far."""
        self.by_scope: dict[str, dict[str, ScopedRegistry] | None] = {}
        """What `library` has answered so far."""

    def of_value(self, value: object) -> ScopedRegistry | None:
        """Return the registry that a value of the code is, if it is one."""
        if isinstance(value, ScopedRegistry):
            return value
        if not isinstance(value, (External, Instance)):
            return None
        if value not in self._by_value:
            self._by_value[value] = None  # parents may go in a circle
            found = self._of_outside_name(value) if isinstance(value, External) else self._of_instance(value)
            if found:
                self._by_value[value] = self._keep(found)
        return self._by_value[value]

    def named(self, name: str) -> ScopedRegistry | None:
        return self.by_name.get(name) or self.of_value(self._code.find(name))

    def library(self, scope: str) -> dict[str, ScopedRegistry] | None:
        """Return a scope's registries by family, or None if its package is not here."""
        if scope not in self.by_scope:
            self.by_scope[scope] = None
            self.by_scope[scope] = self._start_library(scope)
        return self.by_scope[scope]

    def root(self, family: str) -> ScopedRegistry:
        """Return mmengine's own registry of a family."""
        found = (self.library(ENGINE) or {}).get(family)
        return self._keep(found or ScopedRegistry(f"{ENGINE}.registry.{family}", ENGINE))

    def in_scope(self, registry: ScopedRegistry, scope: str | None) -> ScopedRegistry:
        """Return the relative that is asked in a registry's place while a scope is current."""
        if scope is None or not registry.is_under_engine:
            return registry
        family = registry.family
        library = self.library(scope)
        if library is None:
            return self._keep(ScopedRegistry(f"{scope}.registry.{family}", scope, self.root(family)))
        return library.get(family, registry)

    def stands_alone(self, scope: str) -> bool:
        """Return whether a library has registries and none under mmengine's, so that its runner is its own too."""
        registries = (self.library(scope) or {}).values()
        return bool(registries) and not any(registry.is_under_engine for registry in registries)

    def _keep(self, registry: ScopedRegistry) -> ScopedRegistry:
        return self.by_name.setdefault(registry.name, registry)

    def _start_library(self, scope: str) -> dict[str, ScopedRegistry] | None:
        registrations = self._registrations
        is_here = scope.isidentifier() and registrations.load_package(scope, f"{scope}.registry", f"{scope}.runner")
        if is_here and scope == ENGINE:
            registrations.load_package("mmcv", "mmcv.cnn", "mmcv.ops")  # which register into mmengine's own
        candidates = [self.of_value(value) for value in self._code.variables(f"{scope}.registry")] if is_here else []
        # A project's registries may lie in any module, and may be given any scope.
        names = [name for name in registrations.registries() if name.partition(".")[0] not in LIBRARIES]
        candidates += map(self.named, names)
        found = {registry.family: registry for registry in candidates if registry and registry.scope == scope}
        return found if found or is_here else None

    def _of_outside_name(self, value: External) -> ScopedRegistry | None:
        """Where the source is absent, only the libraries' habit of naming tells a registry: `mmdet.registry.MODELS`."""
        package = value.name.partition(".")[0]
        variable = value.name.rpartition(".")[2]
        if not variable.isupper() or not (package in LIBRARIES or ".registry." in value.name):
            return None
        revealed = self._code.reveal(value)
        if isinstance(revealed, External):
            return ScopedRegistry(self._registrations.registry_name(value) or value.name, package)
        return self.of_value(revealed)

    def _of_instance(self, value: Instance) -> ScopedRegistry | None:
        code = self._code
        cls = code.reveal(from_interpreter(value.of))
        if not value.variable or not any(map(_is_registry_class, code.lineage(cls))):
            return None
        written = dict(zip(_PARAMETERS, value.args, strict=False)) | value.keywords
        arguments = {name: from_interpreter(argument) for name, argument in written.items()}
        parent = self.of_value(arguments.get("parent"))
        scope = arguments.get("scope")
        own_method = code.member(cls, "build", None) if isinstance(cls, Class) else None
        builders = [builder for builder in (arguments.get("build_func"), own_method) if isinstance(builder, Function)]
        has_usual_builders = all(builder.target.startswith(_FOUNDATIONS) for builder in builders)
        return ScopedRegistry(
            name=self._registrations.registry_name(value) or value.variable,
            scope=scope if isinstance(scope, str) else value.variable.partition(".")[0],
            parent=parent,
            is_read=parent is not None or arguments.get("parent") is None,
            builds_as_usual=has_usual_builders and (parent is None or parent.builds_as_usual),
        )


def _is_registry_class(cls: object) -> bool:
    if isinstance(cls, Class):
        return cls.target.endswith(".Registry")
    return isinstance(cls, External) and cls.name.endswith(".Registry")
