"""What OpenMMLab's runners build from a config's top-level keys. Any other variable is never looked at."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace

from indexer.configs.tree import UNKNOWN, Table, Text, Value
from indexer.constructors.code import Class, Function
from indexer.constructors.uses import NO_REGISTRY, Certainty, Fault, Program, Use
from indexer.frameworks.openmmlab.scopes import Scoped, Scopes
from indexer.plumbing.findings import Location

_Events = Iterator[Use | Fault]
_STAGES = ("train", "val", "test")
_ENGINE_KEYS = ("default_scope", "optim_wrapper", "default_hooks", *(f"{stage}_dataloader" for stage in _STAGES))
_SECTIONS = (
    "model train_cfg val_cfg test_cfg train_dataloader val_dataloader test_dataloader val_evaluator test_evaluator"
    " optim_wrapper param_scheduler default_hooks custom_hooks visualizer log_processor tta_model tta_pipeline"
).split()


def is_for_engine(values: Table) -> bool:
    """Whether it has keys that only mmengine's runner reads, and not those of the libraries on mmcv 1.x."""
    return any(key in values for key in _ENGINE_KEYS)


def is_whole(path: str, values: Table, is_inherited: Callable[[str], bool]) -> bool:
    """Whether a runner could be given it. A fragment lacks its scope, and keys that its heirs will add."""
    model = values.get("model")
    has_model = type(model) is Table and ("type" in model or model.is_open)
    if values.is_open or (has_model and (is_for_engine(values) or "data" in values)):
        return os.path.basename(os.path.dirname(path)) != "_base_"
    is_usable = has_model or (model is None and "default_scope" in values)
    return is_usable and "/_base_" not in path and not is_inherited(path)


class Runner:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._sections: dict[tuple[str, int, Program], tuple[Value, list[Use | Fault]]] = {}

    def uses(self, path: str, values: Table, program: Program) -> list[Use | Fault]:
        if program.scope in program.foreign:
            return []
        model = values.get("model")
        holder = None
        if program.scope is None and type(model) is Table:
            holder = self._scopes.nearest_holder(model.get("type"), path, program)
        if not is_for_engine(values) and ("data" in values or (holder and "." in holder.family)):
            return list(_first_generation(self._scopes, holder, values, program))
        found: list[Use | Fault] = []
        if program.scope is None and holder:
            found += self._unscoped(values, holder, program)
            # A library's scripts mostly supply the scope that a config leaves out.
            program = replace(program, scope=holder.scope)
        if program.scope is None or self._scopes.stands_alone(program.scope):
            return [*found, *self._scopes.unfollowed([values.get(key) for key in _SECTIONS], program)]
        if type(model) is Table and values.get("data_preprocessor") is not None:
            values = values.copy()
            values["model"] = _with(model, data_preprocessor=values["data_preprocessor"])
        for key in _SECTIONS:
            if (value := values.get(key)) is not None:
                if key.endswith("_cfg") and type(value) is Table and not values.get(key[:-3] + "dataloader"):
                    value = _with(value, "max_iters")  # a config for inference alone may inherit half a loop
                # Configs share what they inherit, and so share its uses.
                if (known := (key, id(value), program)) not in self._sections:
                    self._sections[known] = value, list(_Engine(self._scopes, program).section(key, value))
                found += self._sections[known][1]
        # A runner of the project's own may do anything, but mostly does the same.
        return _lowered(found) if "runner_type" in values else found

    def _unscoped(self, values: Table, holder: Scoped, program: Program) -> Iterator[Fault]:
        """With no scope the runner asks only mmengine's own registry."""
        model, root = values["model"], self._scopes.root(holder.family)
        if values.is_open or "default_scope" in values or "_scope_" in model or not isinstance(model["type"], Text):
            return
        name, script = model["type"], self._scopes.scripts.runner_without_scope
        if script and self._scopes.find(Use(root.name, name, None, None, program)).verdict == "unknown":
            problem = f"{name!r} is in the scope {holder.scope}, and the config sets no default_scope"
            related = (Location(script, label="asked for by"),)
            advice = f"add default_scope = {holder.scope!r}"
            yield Fault("unknown-name", name.place, name, problem, advice, related, Certainty.LIKELY)


def _lowered(events: list[Use | Fault]) -> list[Use | Fault]:
    return [replace(event, certainty=min(event.certainty, Certainty.LIKELY)) for event in events]


def _each(value: Value) -> list[Table]:
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if type(item) is Table]


def _with(table: Table, *supplied: str, **defaults: Value) -> Table:
    """With the keys that the runner adds."""
    table = table.copy()
    for key, value in {**dict.fromkeys(supplied, UNKNOWN), **defaults}.items():
        table.setdefault(key, UNKNOWN if table.is_open else value)
    return table


class _Engine:
    """mmengine's `Runner`."""

    def __init__(self, scopes: Scopes, program: Program) -> None:
        self._scopes, self._program = scopes, program

    def _build(self, family: str, value: Value, *supplied: str, **defaults: Value) -> _Events:
        for table in _each(value):
            registry = self._scopes.root(family)
            yield from self._scopes.build(registry, _with(table, *supplied, **defaults), self._program)

    def section(self, key: str, value: Value) -> _Events:
        stage, _, part = key.partition("_")
        if key == "model":
            yield from self._build("MODELS", value)
        elif part == "cfg":
            yield from self._loop(stage, value)
        elif part == "dataloader":
            for loader in _each(value):
                yield from self._dataloader(loader)
        elif part == "evaluator":
            yield from self._evaluator(value)
        elif key == "optim_wrapper" and type(value) is Table:
            yield from self._optimizer(value)
        elif key == "param_scheduler":
            for group in value.values() if type(value) is Table and "type" not in value else [value]:
                for scheduler in _each(group):
                    arguments = scheduler.without("convert_to_iter_based", "epoch_length")
                    yield from self._build("PARAM_SCHEDULERS", arguments, "optimizer", "end")
        elif part == "hooks":
            for hook in _each(list(value.values()) if stage == "default" and type(value) is Table else value):
                yield from self._build("HOOKS", hook.without("priority"))
        elif key == "visualizer":
            yield from self._build("VISUALIZERS", value, "name", "save_dir")
        elif key == "log_processor":
            yield from self._build("LOG_PROCESSORS", value, type="LogProcessor")
        # The libraries' test scripts read these two only when asked to augment.
        elif key == "tta_model":
            yield from _lowered([*self._build("MODELS", value, "module")])
        elif key == "tta_pipeline":
            yield from _lowered([*self._build("TRANSFORMS", value)])

    def _loop(self, stage: str, loop: Value) -> _Events:
        if type(loop) is not Table:
            return
        if stage != "train":
            yield from self._build("LOOPS", loop, "runner", "dataloader", "evaluator", type=f"{stage.title()}Loop")
        elif "type" in loop and "by_epoch" in loop.places:
            place, problem = (
                loop.places["by_epoch"],
                "train_cfg has both 'type' and 'by_epoch', which the runner refuses",
            )
            related = (loop.places["type"].location("'type' is set at"),) if "type" in loop.places else ()
            yield Fault("unknown-key", place, "train_cfg.by_epoch", problem, "keep one of them", related)
        elif "max_epochs" in loop.places and not ("type" in loop or "by_epoch" in loop or loop.is_open):
            problem = "train_cfg has 'max_epochs' with neither 'type' nor 'by_epoch', so training cannot start"
            yield Fault("unknown-key", loop.places["max_epochs"], "train_cfg.max_epochs", problem, "add by_epoch=True")
        elif isinstance(by_epoch := loop.get("by_epoch"), bool | None):
            default = "EpochBasedTrainLoop" if by_epoch else "IterBasedTrainLoop"
            yield from self._build("LOOPS", loop.without("by_epoch"), "runner", "dataloader", type=default)

    def _evaluator(self, value: Value) -> _Events:
        if type(value) is Table and "metrics" in value:
            yield from self._build("EVALUATOR", value, type="Evaluator")
            return
        for table in _each(value):
            # A library's own loop may take several evaluators, where mmengine's takes only metrics.
            is_evaluator = self._holds("EVALUATOR", table.get("type")) and not self._holds("METRICS", table["type"])
            yield from self._build("EVALUATOR", table, "metrics") if is_evaluator else self._build("METRICS", table)

    def _holds(self, family: str, name: Value) -> bool:
        registry = self._scopes.switched(self._scopes.root(family), self._program)
        use = Use(registry.name, name, None, None, self._program)
        return isinstance(name, str) and self._scopes.find(use).verdict == "found"

    def _dataloader(self, loader: Table) -> _Events:
        for dataset in _each(loader.get("dataset")):
            if "type" in dataset:
                yield from self._build("DATASETS", dataset)
            elif not dataset.is_open:
                yield from self._build("TRANSFORMS", dataset.get("pipeline"))
            else:
                yield from self._scopes.unfollowed(dataset, self._program)
        yield from self._build("DATA_SAMPLERS", loader.get("sampler"), "dataset", "seed")
        yield from self._build("DATA_SAMPLERS", loader.get("batch_sampler"), "sampler", "batch_size")
        registry = self._scopes.switched(self._scopes.root("FUNCTIONS"), self._program)
        for function in _each([loader.get("collate_fn"), loader.get("worker_init_fn")]):
            if isinstance(name := function.get("type"), Text):
                yield Use(registry.name, name, None, name.place, self._program)

    def _optimizer(self, wrapper: Table) -> _Events:
        is_usual = True
        if "constructor" in wrapper:
            is_usual = False
            if isinstance(name := wrapper["constructor"], str):
                registry = self._scopes.switched(self._scopes.root("OPTIM_WRAPPER_CONSTRUCTORS"), self._program)
                yield (use := Use(registry.name, name, None, getattr(name, "place", None), self._program))
                is_usual = self._builds_as_usual(self._scopes.find(use).target)
        if not is_usual or type(optimizer := wrapper.get("optimizer")) is not Table:
            yield from self._scopes.unfollowed(wrapper, self._program)
            return
        optimizer = optimizer.copy()
        optimizer.is_open = True  # the first parameter is supplied, whatever it is called
        yield from self._build("OPTIMIZERS", optimizer)
        rest = wrapper.without("constructor", "paramwise_cfg", "optimizer")
        yield from self._build("OPTIM_WRAPPERS", rest, "optimizer", type="OptimWrapper")

    def _builds_as_usual(self, constructor: Value) -> bool:
        method = self._scopes.code.member(constructor, "__call__", None) if isinstance(constructor, Class) else None
        return isinstance(method, Function) and method.target.startswith("mmengine.")


def _first_generation(scopes: Scopes, registry: Scoped | None, values: Table, program: Program) -> _Events:
    """The training scripts of the libraries on mmcv 1.x, each of which has builders of its own."""
    model: Value = values.get("model")
    if registry is None:
        yield from scopes.unfollowed([model, values.get("data")], program)
    else:
        yield from scopes.build(
            registry, _with(model, train_cfg=values.get("train_cfg"), test_cfg=values.get("test_cfg")), program
        )
        builder = scopes.dataset_builder(registry)
        for data in _each(values.get("data")):
            for stage in _STAGES:
                for dataset in _each(data.get(stage)):
                    if isinstance(builder, Function):
                        given = (dataset.without("samples_per_gpu"),)
                        yield Use(NO_REGISTRY, builder.definition.name, Table(), None, program, given, target=builder)
                    else:
                        yield from scopes.unfollowed(dataset, program)
    yield from scopes.unfollowed([values.get(key) for key in ("custom_hooks", "optimizer", "runner")], program)
