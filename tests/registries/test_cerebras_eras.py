"""A small zoo in the style of each era of the Cerebras Model Zoo, compared with really importing it."""

import pytest
from kit import python, write

DECORATOR_REGISTRY = """
import importlib, os, pathlib

TOP = pathlib.Path(__file__).parents[2]
CLASS = "class"


class Registry:
    held = {"model": {}, "datasetprocessor": {}, "config": {}}
    folders = {}

    @classmethod
    def register_paths(cls, kind, path):
        cls.folders.setdefault(kind, []).append(path)

    @classmethod
    def folder_of(cls, name):
        if "model_path" not in cls.folders:
            raise ValueError("no folders yet")
        for folder in cls.folders["model_path"]:
            if os.path.isdir(os.path.join(folder, name)):
                return os.path.join(folder, name)

    @classmethod
    def register_model(cls, model_name, datasetprocessor=[], dataset=[]):
        def enter(model):
            models = cls.held["model"]
            for name in model_name if isinstance(model_name, list) else [model_name]:
                if name in models:
                    raise KeyError(name)
                STORE_THE_MODEL
            return model
        return enter

    @classmethod
    def register_datasetprocessor(cls, name):
        def enter(processor):
            cls.held["datasetprocessor"][name] = processor
            return processor
        return enter

    @classmethod
    def register_config(cls, name):
        def enter(config):
            cls.held["config"][name] = config
            return config
        return enter

    @classmethod
    def load(cls):
        for kind, files in [("model_path", "model.py"), ("datasetprocessor_path", "*Processor*.py"), ("model_path", "config.py")]:
            for folder in cls.folders[kind]:
                for file in pathlib.Path(folder).rglob(files):
                    importlib.import_module(".".join(file.relative_to(TOP).with_suffix("").parts))


registry = Registry()
"""
WAYS_TO_STORE = {
    "2.2: an empty record, filled key by key": """
                models[name] = dict()
                models[name]["class"] = model
                models[name]["run"] = cls.folder_of(name)
                models[name]["data"] = datasetprocessor""",
    "2.3: a whole record": """
                models[name] = {"class": model, "data": datasetprocessor}""",
    "a record that is filled first": """
                record = {"data": datasetprocessor}
                record["class"] = model
                models[name] = record""",
    "a record whose key is a constant of the module": """
                models.setdefault(name, {})[CLASS] = model
                models[name].update(data=datasetprocessor)""",
}
DECORATED_ZOO = {
    "modelzoo/__init__.py": """
        import os
        from modelzoo.common.registry import registry

        registry.register_paths("model_path", os.path.join(os.path.dirname(__file__), "models"))
        registry.register_paths("datasetprocessor_path", os.path.join(os.path.dirname(__file__), "data"))
    """,
    "modelzoo/common/__init__.py": "",
    "modelzoo/data/SongProcessor.py": """
        from modelzoo.common.registry import registry

        @registry.register_datasetprocessor("Song")
        class SongProcessor: ...
    """,
    "modelzoo/models/finch/model.py": """
        from modelzoo.common.registry import registry

        @registry.register_model(["finch", "siskin"], datasetprocessor=["Song"])
        class Finch: ...
    """,
    "modelzoo/models/finch/config.py": """
        from modelzoo.common.registry import registry

        @registry.register_config("finch")
        class FinchConfig: ...
    """,
    "modelzoo/models/class/model.py": """
        from modelzoo.common.registry import registry

        @registry.register_model("class")
        class NamedLikeTheKey: ...
    """,
}
ASK_THE_DECORATED_ZOO = """
    import json, os
    from modelzoo.common.registry import registry

    def dotted(cls):
        return cls and f"{cls.__module__}.{cls.__name__}"

    registry.load()
    models = {}
    for name, record in registry.held["model"].items():
        folder = registry.folder_of(name)
        config = registry.held["config"].get(name)
        models[name] = [dotted(record["class"]), dotted(config), folder and os.path.relpath(folder), record["data"]]
    print(json.dumps(models))
"""

LISTED_ZOO = {
    "modelzoo/__init__.py": "",
    "modelzoo/registry/__init__.py": "from .registry import registry",
    "modelzoo/registry/registry.py": """
        import importlib, pathlib, yaml

        class _Registry:
            def entries(self):
                return yaml.safe_load(pathlib.Path(__file__).with_suffix(".yaml").read_text())["models"]

            def load(self, path):
                module, _, name = path.rpartition(".")
                return getattr(importlib.import_module(module), name)

            def register_model(self, *, name, path, data_processor_paths): ...

        registry = _Registry()
    """,
    "modelzoo/registry/registry.yaml": """
        models:
        - name: finch
          path: modelzoo.models.finch.model.Finch
          data_processor_paths: &song
          - modelzoo.data.Song
        - name: siskin
          path: modelzoo.models.finch.model.Siskin
          data_processor_paths: *song
    """,
    "modelzoo/data.py": "class Song: ...",
    "modelzoo/models/finch/model.py": """
        from pydantic import BaseModel

        class FinchConfig(BaseModel): ...
        class SiskinConfig(FinchConfig): ...

        class Finch:
            def __init__(self, config: FinchConfig): ...

        class Siskin(Finch):
            def __init__(self, config: SiskinConfig): ...
    """,
    "modelzoo/models/finch/configs/params_small.yaml": "trainer: {init: {model: {name: finch}}}",
    "modelzoo/models/finch/configs/params_either.yaml": "trainer: {init: {model: {}}}",
}
ASK_THE_LISTED_ZOO = """
    import inspect, json, os
    from modelzoo.registry import registry

    def dotted(cls):
        return f"{cls.__module__}.{cls.__name__}"

    models = {}
    for entry in registry.entries():
        model = registry.load(entry["path"])
        folder = os.path.relpath(os.path.dirname(inspect.getfile(model)))
        processors = [registry.load(path).__name__ for path in entry["data_processor_paths"]]
        models[entry["name"]] = [dotted(model), dotted(model.__init__.__annotations__["config"]), folder, processors]
    print(json.dumps(models))
"""


@pytest.fixture
def described_models(cli, index):
    """The target, config, run path and data processors of each model, as `describe` gives them."""

    def describe():
        names = [row["name"] for row in index("modelzoo") if row["kind"] == "model"]
        answers = {name: cli("describe", f"model:{name}", "--json").json for name in names}
        keys = ("target", "config", "run_path", "data_processors")
        return {name: [answer.get(key) for key in keys] for name, answer in answers.items()}

    return describe


@pytest.mark.parametrize("way", WAYS_TO_STORE)
def test_a_zoo_of_decorators_has_the_models_that_importing_gives(way, described_models, findings):
    registry = DECORATOR_REGISTRY.replace("STORE_THE_MODEL", WAYS_TO_STORE[way])
    write(DECORATED_ZOO | {"modelzoo/common/registry.py": registry})
    imported = python(ASK_THE_DECORATED_ZOO)
    assert sorted(imported) == ["class", "finch", "siskin"]
    assert described_models() == imported
    assert findings("modelzoo") == []


@pytest.mark.parametrize("way", WAYS_TO_STORE)
def test_a_name_that_is_taken_is_a_duplicate_however_the_record_is_stored(way, findings):
    registry = DECORATOR_REGISTRY.replace("STORE_THE_MODEL", WAYS_TO_STORE[way])
    write(DECORATED_ZOO | {"modelzoo/common/registry.py": registry})
    write(
        {
            "modelzoo/models/wren/model.py": DECORATED_ZOO["modelzoo/models/class/model.py"].replace(
                '"class"', '["wren", "siskin"]'
            )
        }
    )
    assert findings("modelzoo") == [("duplicate-registration", "error")]


def test_a_zoo_with_a_yaml_table_has_the_models_that_importing_gives(described_models):
    write(LISTED_ZOO)
    imported = python(ASK_THE_LISTED_ZOO)
    assert sorted(imported) == ["finch", "siskin"]
    assert described_models() == imported


def test_a_params_file_in_a_shared_folder_belongs_to_the_model_that_it_names(cli, index):
    write(LISTED_ZOO)
    index("modelzoo")

    def lines_on_yaml(name):
        return [" ".join(line.split()) for line in cli("describe", name).out.splitlines() if "YAML" in line]

    assert lines_on_yaml("finch") == ["own YAML configs either, small"]
    assert lines_on_yaml("siskin") == ["own YAML configs either", "others' YAML configs small"]
    assert cli("describe", "siskin", "--json").json["yaml_configs_of_others"] == ["small"]


def test_functions_that_are_filed_under_their_modules_are_no_duplicates(names, findings):
    method = """
        from boat.registry import register_drill

        @register_drill(wet=True)
        def main(): ...
    """
    write(
        {
            "boat/__init__.py": "from .drills import row, sail",
            "boat/drills/__init__.py": "",
            "boat/drills/row.py": method,
            "boat/drills/sail.py": method.replace("wet=True", ""),
            "boat/registry.py": """
                drills = {}

                def register_drill(wet=False):
                    def enter(function):
                        package, _, module = function.__module__.rpartition(".")
                        drills.setdefault(package, []).append({"name": module, "call": function.__name__})
                        return function
                    return enter
            """,
        }
    )
    imported = python("""
        import json, boat.registry
        print(json.dumps([record["name"] for record in boat.registry.drills["boat.drills"]]))
    """)
    assert names("boat") == imported == ["row", "sail"]
    assert findings("boat") == []
