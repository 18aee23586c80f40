"""The uses that come of handing a config's dict to a registry, as `MODELS.build(cfg)` does."""

from collections.abc import Iterator, Sequence

from indexer.configs.tree import UNKNOWN, ConfigTable, Imported, Text, UnknownValue
from indexer.constructors.catalogue import Catalogue, RegistryValue
from indexer.constructors.uses import NO_REGISTRY, Fault, Program, Use
from indexer.frameworks.openmmlab.registries import ScopedRegistries, ScopedRegistry
from indexer.frameworks.protocol import Codebase
from indexer.interpreter.values import Class, External, Function

_BUILD_FUNCTION = "build_from_cfg"


class ScopedBuilding(Catalogue):
    """The half of the catalogue that knows how code asks. `Scopes` adds what the registries answer."""

    def __init__(self, codebase: Codebase) -> None:
        super().__init__(codebase.code, codebase.registrations)
        self.registries = ScopedRegistries(codebase.code, codebase.registrations)

    def registry(self, value: object) -> ScopedRegistry | None:
        return self.registries.of_value(value)

    def builder(
        self, callee: object, args: list[object], keywords: ConfigTable
    ) -> tuple[RegistryValue, str, list[object], ConfigTable] | None:
        """Take `build_from_cfg(cfg, registry, default_args)` for a method of its registry."""
        if not _dotted_name(callee).endswith(f".{_BUILD_FUNCTION}"):
            return None
        registry = self.registry(args[1] if len(args) > 1 else keywords.get("registry"))
        if registry is None:
            return None
        return registry, _BUILD_FUNCTION, [*args[:1], *args[2:]], keywords.without("registry")

    def later_methods(self, arguments: ConfigTable) -> Sequence[str]:
        return ["init_weights"] if "init_cfg" in arguments.places and arguments.get("init_cfg") else []

    def call(
        self, registry: RegistryValue, method: str, args: list[object], keywords: ConfigTable, program: Program
    ) -> tuple[list[Use | Fault], object]:
        assert isinstance(registry, ScopedRegistry)
        if method == "switch_scope_and_registry":
            scope = args[0] if args else keywords.get("scope")
            if isinstance(scope, UnknownValue):
                return [], UNKNOWN
            return [], self.registries.in_scope(registry, scope if scope and isinstance(scope, str) else program.scope)
        given = dict(zip(("cfg", "default_args"), args, strict=False)) | keywords
        is_usual = method == _BUILD_FUNCTION or (method == "build" and registry.builds_as_usual)
        if not is_usual or given.keys() - {"cfg", "default_args"}:
            return super().call(registry, method, args, keywords, program)
        config = given.get("cfg")
        events: list[Use | Fault] = []
        for table in config if type(config) is list else [config]:  # a list is built into a sequence of modules
            if type(table) is ConfigTable:
                _add_defaults(table, given.get("default_args"))
                events += self.build(registry, table, program)
        return events, UNKNOWN

    def build(self, registry: ScopedRegistry, table: ConfigTable, program: Program) -> Iterator[Use | Fault]:
        """Yield the use that `build_from_cfg` makes of one dict."""
        name = table.get("type")
        scope = table.get("_scope_")
        arguments = table.without("type", "_scope_")
        arguments.place = table.places.get("type") or table.place
        if registry.family == "WEIGHT_INITIALIZERS":
            arguments.setdefault("checkpoint", UNKNOWN)  # which is often given on the command line
        if isinstance(scope, str):
            program = program.within(str(scope))

        if isinstance(name, str) and not isinstance(scope, UnknownValue):
            place = name.place if isinstance(name, Text) else None
            is_from_config = place or table.places or table.place
            if is_from_config:
                yield Use(self.registries.in_scope(registry, program.scope).name, name, arguments, place, program)
        elif isinstance(name, Imported):
            yield Use(NO_REGISTRY, name.name, arguments, name.place, program)
        elif isinstance(name, (Class, Function)):
            yield Use(NO_REGISTRY, name.definition.name, arguments, None, program, target=name)
        elif table and table.place and "type" not in table and not table.is_open:
            problem = f"this is built from {self.registries.in_scope(registry, program.scope).name}, and needs 'type'"
            yield Fault("missing-key", table.place, "type", problem, "add it; no base gives one here")
        else:
            yield from self.unfollowed(list(arguments.values()), program)

    def unfollowed(self, value: object, program: Program) -> Iterator[Use]:
        if type(value) is ConfigTable:
            if isinstance(value.get("type"), Imported):
                return
            if isinstance(scope := value.get("_scope_"), str):
                value = value.without("_scope_")
                program = program.within(str(scope))
        yield from super().unfollowed(value, program)


def _dotted_name(callee: object) -> str:
    if isinstance(callee, Function):
        return callee.target
    return callee.name if isinstance(callee, External) else ""


def _add_defaults(table: ConfigTable, defaults: object) -> None:
    """Fill in a build's `default_args`."""
    if type(defaults) is not ConfigTable:
        table.is_open |= defaults is not None
        return
    for key, value in defaults.items():
        if key not in table:
            table.put(key, UNKNOWN if table.is_open else value, defaults.places.get(key))
    table.is_open |= defaults.is_open
