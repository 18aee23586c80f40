"""The uses that running a whole config makes. Only the keys that a runner reads are built, and no other variable."""

from collections.abc import Iterator
from dataclasses import replace

from indexer.configs.tree import ConfigTable, ConfigValue, Place, Text
from indexer.constructors.uses import NO_REGISTRY, Certainty, Fault, Program, Use, UseEvent
from indexer.frameworks.openmmlab.engine import SECTIONS, EngineRunner, Events, as_warnings, tables_in, with_defaults
from indexer.frameworks.openmmlab.registries import ScopedRegistry
from indexer.frameworks.openmmlab.scopes import Scopes
from indexer.frameworks.openmmlab.styles import STAGES, is_for_engine
from indexer.interpreter.values import Function
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location


class ConfigRunner:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._sections: dict[tuple[str, int, Program], tuple[ConfigValue, list[Use | Fault]]] = {}
        """Configs share what they inherit, and so share its uses. The value is kept so that its id stays its own."""

    def uses(self, path: str, values: ConfigTable, program: Program) -> list[UseEvent]:
        if program.scope in program.foreign:
            cause = f"which copy of {program.scope} it gets"
            return [Doubt(Reason.NOT_FOLLOWED, Place(path).location(), "this config", cause)]
        holder = self._holder_of_model(path, values, program) if program.scope is None else None
        if not is_for_engine(values) and ("data" in values or (holder and not holder.is_under_engine)):
            return list(self._on_mmcv(holder, values, program))
        events: list[Use | Fault] = []
        if holder:
            events += self._missing_scope(values, holder, program)
            # A library's scripts mostly supply the scope that a config leaves out.
            program = replace(program, scope=holder.scope)
        if program.scope is None or self._scopes.registries.stands_alone(program.scope):
            return [*events, *self._scopes.unfollowed([values.get(key) for key in SECTIONS], program)]
        events += self._on_engine(values, program)
        # A runner of the project's own may do anything, but mostly does the same.
        return list(as_warnings(events) if "runner_type" in values else events)

    def _holder_of_model(self, path: str, values: ConfigTable, program: Program) -> ScopedRegistry | None:
        """Return the registry that has the config's model, which tells what library the config is for."""
        model = values.get("model")
        name = model.get("type") if type(model) is ConfigTable else None
        return self._scopes.nearest_holder(name, path, program) if isinstance(name, str) else None

    def _missing_scope(self, values: ConfigTable, holder: ScopedRegistry, program: Program) -> Iterator[Fault]:
        """With no scope, the runner asks only mmengine's own registry."""
        model = values["model"]
        name = model["type"]
        root = self._scopes.registries.root(holder.family)
        if values.is_open or "default_scope" in values or "_scope_" in model or not isinstance(name, Text):
            return
        script = self._scopes.scripts.runner_without_scope
        if script and self._scopes.find(Use(root.name, name, None, None, program)).verdict == "unknown":
            problem = f"{name!r} is in the scope {holder.scope}, and the config sets no default_scope"
            advice = f"add default_scope = {holder.scope!r}"
            related = (Location(script, label="asked for by"),)
            yield Fault("unknown-name", name.place, name, problem, advice, related, Certainty.LIKELY)

    def _on_engine(self, values: ConfigTable, program: Program) -> Events:
        for key in SECTIONS:
            value = _as_runner_gets(key, values)
            if value is not None:
                known = (key, id(value), program)
                if known not in self._sections:
                    self._sections[known] = value, list(EngineRunner(self._scopes, program).section(key, value))
                yield from self._sections[known][1]

    def _on_mmcv(self, models: ScopedRegistry | None, values: ConfigTable, program: Program) -> Events:
        """Yield what the training scripts of the libraries on mmcv 1.x build. Each has builders of its own."""
        scopes = self._scopes
        if models is None:
            yield from scopes.unfollowed([values.get("model"), values.get("data")], program)
        else:
            model = with_defaults(values["model"], train_cfg=values.get("train_cfg"), test_cfg=values.get("test_cfg"))
            yield from scopes.build(models, model, program)
            yield from self._datasets_on_mmcv(models.name.partition(".")[0], values.get("data"), program)
        yield from scopes.unfollowed([values.get(key) for key in ("custom_hooks", "optimizer", "runner")], program)

    def _datasets_on_mmcv(self, library: str, data: ConfigValue, program: Program) -> Iterator[Use]:
        builder = self._scopes.code.find(f"{library}.datasets.build_dataset")
        stages = [table.get(stage) for table in tables_in(data) for stage in STAGES]
        for stage in stages:
            for dataset in tables_in(stage):
                if isinstance(builder, Function):
                    given = (dataset.without("samples_per_gpu"),)  # which the scripts take out for the loader
                    yield Use(NO_REGISTRY, builder.definition.name, ConfigTable(), None, program, given, target=builder)
                else:
                    yield from self._scopes.unfollowed(dataset, program)


def _as_runner_gets(key: str, values: ConfigTable) -> ConfigValue:
    """Return a section of a config, with what other sections add to it."""
    value: ConfigValue = values.get(key)
    if type(value) is not ConfigTable:
        return value
    if key == "model" and values.get("data_preprocessor") is not None:
        return with_defaults(value, data_preprocessor=values["data_preprocessor"])
    stage, _, part = key.partition("_")
    if part == "cfg" and not values.get(f"{stage}_dataloader"):
        return with_defaults(value, "max_iters")  # a config for inference alone may inherit half a loop
    return value
