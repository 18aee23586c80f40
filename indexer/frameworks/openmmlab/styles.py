"""Tells what a config is for: which generation of runner, and whether a runner can be given it at all."""

from collections.abc import Callable, Iterator
from posixpath import basename, dirname

from indexer.configs.tree import ConfigError, ConfigTable
from indexer.frameworks.openmmlab.loading import PythonConfig, PythonConfigLoader

STAGES = ("train", "val", "test")

_ENGINE_KEYS = ("default_scope", "optim_wrapper", "default_hooks", *(f"{stage}_dataloader" for stage in STAGES))


def is_for_engine(values: ConfigTable) -> bool:
    """Return whether a config has keys that only mmengine's runner reads, and not the libraries on mmcv 1.x."""
    return any(key in values for key in _ENGINE_KEYS)


def is_whole(config: PythonConfig, is_inherited: Callable[[str], bool]) -> bool:
    """Return whether a runner could be given a config. A fragment lacks its scope, and keys that its heirs add."""
    path = config.path
    values = config.values
    model = values.get("model")
    has_model = type(model) is ConfigTable and ("type" in model or model.is_open)
    if values.is_open or (has_model and (is_for_engine(values) or "data" in values)):
        return basename(dirname(path)) != "_base_"
    is_usable = has_model or (model is None and "default_scope" in values)
    return is_usable and "/_base_" not in path and not is_inherited(path)


def lazy_import_errors(config: PythonConfig, loader: PythonConfigLoader) -> Iterator[ConfigError]:
    """Yield the imports for which mmengine refuses a config that has `_base_`. mmcv 1.x takes it.

    import numpy            # makes this a lazy-import config, which can neither set `_base_` nor be named there
    """
    if not config.names_bases:
        return
    chain = [config, *map(loader.load, sorted(config.bases))]
    lazy = [(basename(member.path), member.lazy_import) for member in chain if member.lazy_import]
    if not lazy or not _is_loaded_by_engine(config, loader):
        return
    for name, place in lazy:
        problem = f"by this import mmengine takes {name} for a lazy-import config"
        if place.file == config.path:
            yield ConfigError(place, f"{problem}, which cannot set `_base_`", "put `_base_` above it", subject=name)
        else:
            advice = "remove it, or put `_base_ = []` above it"
            yield ConfigError(place, f"{problem}, which `_base_` cannot name", advice, subject=name)


def _is_loaded_by_engine(config: PythonConfig, loader: PythonConfigLoader) -> bool:
    if is_for_engine(config.values):
        return True
    return "data" not in config.values and loader.files.find_package("mmengine") is not None
