"""Finds models and their parts by name."""

import importlib
from collections import defaultdict
from pathlib import Path
from typing import ClassVar

_SCANS = [
    ("model_path", "model.py"),
    ("loss_path", "*.py"),
    ("datasetprocessor_path", "*Processor*.py"),
    ("datasetprocessor_path", "config.py"),
    ("model_path", "config.py"),
]


class Registry:
    submodel_mapping: ClassVar = {"decoder": "gptj"}

    def __init__(self):
        self.tables = defaultdict(dict)
        self.paths = defaultdict(list)

    def _adder(self, kind, names, replace=False):
        def add(cls):
            for name in [names] if isinstance(names, str) else names:
                if name in self.tables[kind] and not replace:
                    raise KeyError(f"there is already a {kind} called {name}")
                self.tables[kind][name] = cls
            return cls

        return add

    def register_model(self, model_name, datasetprocessor=(), dataset=()):
        return self._adder("model", model_name)

    def register_loss(self, name):
        return self._adder("loss", name)

    def register_datasetprocessor(self, name):
        return self._adder("datasetprocessor", name)

    def register_dataset(self, name):
        return self._adder("dataset", name)

    def register_lr_scheduler(self, name):
        return self._adder("lr_scheduler", name)

    def register_config(self, name):
        return self._adder("config", name, replace=True)

    def register_data_config(self, name):
        return self._adder("data_config", name, replace=True)

    def register_submodel_config(self, name):
        return self._adder("submodel_config", name, replace=True)

    def register_paths(self, kind, path):
        self.paths[kind].append(path)

    def unregister(self, region, name):
        return self.tables[region].pop(name, None)

    def get(self, kind, name):
        """Imports everything in the registered directories, and looks the name up."""
        top = Path(__file__).resolve().parents[2]
        for path_kind, pattern in _SCANS:
            for directory in self.paths[path_kind]:
                for file in Path(directory).rglob(pattern):
                    importlib.import_module(".".join(file.relative_to(top).with_suffix("").parts))
        return self.tables[kind][name]


registry = Registry()
