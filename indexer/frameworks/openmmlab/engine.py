"""What mmengine's `Runner` builds from each top-level key of a config, and which arguments it adds or takes out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Text
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.frameworks.openmmlab.scopes import Scopes
from indexer.interpreter.values import Class, Function
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.spelling import intended

SECTIONS = (
    "model train_cfg val_cfg test_cfg train_dataloader val_dataloader test_dataloader val_evaluator test_evaluator"
    " optim_wrapper param_scheduler default_hooks custom_hooks visualizer log_processor tta_model tta_pipeline"
).split()

_LOADER_KEYS = (
    "dataset sampler batch_sampler collate_fn worker_init_fn num_batch_per_epoch disable_subprocess_warning"
    " batch_size shuffle num_workers pin_memory drop_last timeout multiprocessing_context generator prefetch_factor"
    " persistent_workers pin_memory_device in_order"
).split()
"""Those that the runner takes out of a dataloader's dict, and those of torch's `DataLoader`, which gets the rest."""

Events = Iterator[Use | Fault]


def as_warnings(events: Iterable[Use | Fault]) -> list[Use | Fault]:
    return [replace(event, certainty=min(event.certainty, Certainty.LIKELY)) for event in events]


def tables_in(value: ConfigValue) -> list[ConfigTable]:
    """Return the dicts of a key that takes either one, or a list of them."""
    items = value if isinstance(value, (list, tuple)) else [value]
    return [item for item in items if type(item) is ConfigTable]


def with_defaults(table: ConfigTable, *supplied: str, **defaults: ConfigValue) -> ConfigTable:
    """Return a copy with the keys that the runner adds. The values of those that are `supplied` are unknown."""
    table = table.copy()
    for key in supplied:
        table.setdefault(key, UNKNOWN)
    for key, value in defaults.items():
        table.setdefault(key, UNKNOWN if table.is_open else value)
    return table


def _misspelt_loader_keys(loader: ConfigTable) -> Iterator[Fault]:
    """Only a slip is reported, since a project's own loop or a later torch may take other keys."""
    for key, place in loader.places.items():
        if key not in _LOADER_KEYS and (meant := intended(str(key), _LOADER_KEYS)):
            suggestion = Suggestion(str(key), tuple(meant))
            problem = f"DataLoader takes no {key!r}"
            fault = Fault("unknown-key", place, f"DataLoader.{key}", problem, suggestion.question)
            yield replace(fault, certainty=Certainty.LIKELY, suggestion=suggestion)


class EngineRunner:
    def __init__(self, scopes: Scopes, program: Program) -> None:
        self._scopes = scopes
        self._program = program

    def section(self, key: str, value: ConfigValue) -> Events:
        """Yield the uses and the faults of one of the `SECTIONS`."""
        match key:
            case "model":
                yield from self._build("MODELS", value)
            case "train_cfg" if type(value) is ConfigTable:
                yield from self._train_loop(value)
            case "val_cfg" | "test_cfg" if type(value) is ConfigTable:
                loop = "ValLoop" if key == "val_cfg" else "TestLoop"
                yield from self._build("LOOPS", value, "runner", "dataloader", "evaluator", type=loop)
            case "train_dataloader" | "val_dataloader" | "test_dataloader":
                for loader in tables_in(value):
                    yield from self._dataloader(loader)
            case "val_evaluator" | "test_evaluator":
                yield from self._evaluator(value)
            case "optim_wrapper" if type(value) is ConfigTable:
                yield from self._optimizer(value)
            case "param_scheduler":
                yield from self._schedulers(value)
            case "default_hooks" if type(value) is ConfigTable:
                yield from self._hooks(list(value.values()))
            case "default_hooks" | "custom_hooks":
                yield from self._hooks(value)
            case "visualizer":
                yield from self._build("VISUALIZERS", value, "name", "save_dir")
            case "log_processor":
                yield from self._build("LOG_PROCESSORS", value, type="LogProcessor")
            # The libraries' test scripts read these two only when asked to augment.
            case "tta_model":
                yield from as_warnings(self._build("MODELS", value, "module"))
            case "tta_pipeline":
                yield from as_warnings(self._build("TRANSFORMS", value))

    def _build(self, family: str, value: ConfigValue, *supplied: str, **defaults: ConfigValue) -> Events:
        for table in tables_in(value):
            registry = self._scopes.registries.root(family)
            yield from self._scopes.build(registry, with_defaults(table, *supplied, **defaults), self._program)

    def _look_up(self, family: str, name: str) -> Use:
        """Return the use of a name that is fetched from a registry, and not built with keys of the config."""
        registries = self._scopes.registries
        registry = registries.in_scope(registries.root(family), self._program.scope)
        return Use(registry.name, name, None, name.place if isinstance(name, Text) else None, self._program)

    def _train_loop(self, loop: ConfigTable) -> Events:
        if "type" in loop and "by_epoch" in loop.places:
            problem = "train_cfg has both 'type' and 'by_epoch', which the runner refuses"
            related = (loop.places["type"].location("'type' is set at"),) if "type" in loop.places else ()
            yield Fault(
                "unknown-key", loop.places["by_epoch"], "train_cfg.by_epoch", problem, "keep one of them", related
            )
        elif "max_epochs" in loop.places and not ("type" in loop or "by_epoch" in loop or loop.is_open):
            problem = "train_cfg has 'max_epochs' with neither 'type' nor 'by_epoch', so training cannot start"
            yield Fault("unknown-key", loop.places["max_epochs"], "train_cfg.max_epochs", problem, "add by_epoch=True")
        elif isinstance(loop.get("by_epoch"), bool | None):
            default = "EpochBasedTrainLoop" if loop.get("by_epoch") else "IterBasedTrainLoop"
            yield from self._build("LOOPS", loop.without("by_epoch"), "runner", "dataloader", type=default)

    def _dataloader(self, loader: ConfigTable) -> Events:
        yield from _misspelt_loader_keys(loader)
        for dataset in tables_in(loader.get("dataset")):
            if "type" in dataset:
                yield from self._build("DATASETS", dataset)
            elif dataset.is_open:
                yield from self._scopes.unfollowed(dataset, self._program)
            else:  # a config for inference has only the pipeline
                yield from self._build("TRANSFORMS", dataset.get("pipeline"))
        yield from self._build("DATA_SAMPLERS", loader.get("sampler"), "dataset", "seed")
        yield from self._build("DATA_SAMPLERS", loader.get("batch_sampler"), "sampler", "batch_size")
        for function in tables_in([loader.get("collate_fn"), loader.get("worker_init_fn")]):
            if isinstance(function.get("type"), Text):
                yield self._look_up("FUNCTIONS", function["type"])

    def _evaluator(self, value: ConfigValue) -> Events:
        if type(value) is ConfigTable and "metrics" in value:
            yield from self._build("EVALUATOR", value, type="Evaluator")
            return
        for table in tables_in(value):
            # A library's own loop may take several evaluators, where mmengine's takes only metrics.
            name = table.get("type")
            if isinstance(name, str) and self._holds("EVALUATOR", name) and not self._holds("METRICS", name):
                yield from self._build("EVALUATOR", table, "metrics")
            else:
                yield from self._build("METRICS", table)

    def _holds(self, family: str, name: str) -> bool:
        return self._scopes.find(self._look_up(family, name)).verdict == "found"

    def _optimizer(self, wrapper: ConfigTable) -> Events:
        is_usual = "constructor" not in wrapper
        if isinstance(wrapper.get("constructor"), str):
            use = self._look_up("OPTIM_WRAPPER_CONSTRUCTORS", wrapper["constructor"])
            yield use
            is_usual = self._is_called_as_usual(self._scopes.find(use).target)
        optimizer = wrapper.get("optimizer")
        if not is_usual or type(optimizer) is not ConfigTable:
            yield from self._scopes.unfollowed(wrapper, self._program)
            return
        optimizer = optimizer.copy()
        optimizer.is_open = True  # the first parameter is supplied, whatever it is called
        yield from self._build("OPTIMIZERS", optimizer)
        rest = wrapper.without("constructor", "paramwise_cfg", "optimizer")
        yield from self._build("OPTIM_WRAPPERS", rest, "optimizer", type="OptimWrapper")

    def _is_called_as_usual(self, constructor: object) -> bool:
        """Return whether a constructor of optimizers leaves the building to mmengine's `__call__`."""
        if not isinstance(constructor, Class):
            return False
        method = self._scopes.code.member(constructor, "__call__", None)
        return isinstance(method, Function) and method.target.startswith("mmengine.")

    def _schedulers(self, value: ConfigValue) -> Events:
        # With several optimizers, each has its schedulers under its own name.
        groups = list(value.values()) if type(value) is ConfigTable and "type" not in value else [value]
        for group in groups:
            for scheduler in tables_in(group):
                arguments = scheduler.without("convert_to_iter_based", "epoch_length")
                yield from self._build("PARAM_SCHEDULERS", arguments, "optimizer", "end")

    def _hooks(self, hooks: ConfigValue) -> Events:
        for hook in tables_in(hooks):
            yield from self._build("HOOKS", hook.without("priority"))
