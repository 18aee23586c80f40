"""A small zoo for each profile, a team's own registry, and one package on top of another."""

import os
import random
import shutil
from pathlib import Path

import pytest
from kit import model, seeds, write


def table(rows):
    return {f"{row['kind']}:{row['name']}": row["loaded"] for row in rows}


def test_register_kind(cli, index):
    write(
        {
            "lib/registry.py": """
                class Registry:
                    tasks = {}
                    @classmethod
                    def register_task(cls, name):
                        def add(task):
                            if name in cls.tasks:
                                raise KeyError(name)
                            cls.tasks[name] = task
                        return add
                    @classmethod
                    def register_sensor(cls, to_register=None, *, name=None): ...
                    @classmethod
                    def register_path(cls, name, path): ...
                registry = Registry()
            """,
            "lib/__init__.py": "from lib.registry import registry\nfrom . import parts\nregistry.register_path('a', 'b')",
            "lib/parts.py": """
                from lib.registry import Registry, registry
                @registry.register_sensor
                class Bare:
                    def __init__(self, rate: int = 5): ...
                @registry.register_sensor(name="named")
                @registry.register_sensor()
                @Registry.register_task("nav")
                class Called: ...
            """,
            "lib/late.py": "from lib import registry\n@registry.register_task('nav')\nclass Again: ...",
        }
    )
    rows = index("lib")
    assert [(row["kind"], row["name"], row["loaded"]) for row in rows] == [
        ("sensor", "Bare", True), ("sensor", "Called", True), ("sensor", "named", True), ("task", "nav", False), ("task", "nav", True)
    ]  # fmt: skip
    assert "profile register-kind" in cli("build").out
    assert "importing both raises an error\n" in cli("check").out
    assert cli("describe", "Bare", "--json").json["signature"] == "(rate: int = 5)"


MM = {
    "mmtoy/__init__.py": "",
    "mmtoy/registry.py": """
        from mmengine.registry import MODELS as PARENT, Registry
        MODELS = Registry("model", parent=PARENT, locations=["mmtoy.models"])
        BACKBONES = MODELS
    """,
    "mmtoy/models/__init__.py": "from .nets import Net",
    "mmtoy/models/nets.py": """
        import mmengine
        from torch import nn
        from ..registry import BACKBONES, MODELS
        @BACKBONES.register_module()
        @mmengine.MODELS.register_module()
        class Net:
            def forward(self): ...
        @MODELS.register_module(name=["One", "Two"])
        class Many: ...
        MODELS.register_module("Linear", module=nn.Linear)
        @MODELS.register_module("One", force=True)
        class Better: ...
    """,
    "mmtoy/stray.py": "from mmtoy.registry import MODELS\n@MODELS.register_module()\nclass Stray: ...",
}


def test_openmmlab(cli, index, findings):
    write(MM)
    assert table(index("mmtoy")) == {
        f"models:{name}": name != "Stray" for name in ("Net", "One", "Two", "Linear", "Stray")
    }
    assert findings() == [("never-loaded", "warning")]
    assert cli("describe", "One", "--json").json["target"] == "mmtoy.models.nets.Better"
    assert "models:mmengine.Net" in cli("describe", "Net").err
    assert cli("describe", "mmtoy.Net", "--json").json["registry"] == "mmtoy.registry.MODELS"
    assert cli("describe", "mmengine.Net", "--json").json["registry"] == "mmengine.registry.MODELS"


def test_fvcore(index, findings):
    write(
        {
            "sr/__init__.py": "from . import archs",
            "sr/registry.py": "from basicsr.utils.registry import Registry\nARCH_REGISTRY = Registry('arch')",
            "sr/archs.py": """
                from sr.registry import ARCH_REGISTRY
                @ARCH_REGISTRY.register()
                class Net: ...
                @ARCH_REGISTRY.register(suffix="mine")
                class Net: ...
                def build(): ...
                ARCH_REGISTRY.register(build)
                ARCH_REGISTRY.register()(build)
            """,
        }
    )
    assert list(table(index("sr"))) == ["arch_registry:Net", "arch_registry:Net_mine", "arch_registry:build"]
    assert findings() == [("duplicate-registration", "error")]


def test_timm(cli, index):
    write(
        {
            "timm/__init__.py": "from .models import nets",
            "timm/models/_registry.py": "def register_model(fn): ...\ndef register_model_deprecations(module_name, deprecation_map): ...\ndef register_notrace_module(m): ...",
            "timm/models/nets.py": """
                from ._registry import *
                @register_notrace_module
                class Block: ...
                @register_model
                def tiny(pretrained: bool = False, **kwargs):
                    "A tiny net."
                register_model_deprecations(__name__, {"old_tiny": "tiny.v1", "gone": None})
            """,
        }
    )
    assert {row["name"]: row["target"] for row in index("timm")} == {
        "tiny": "timm.models.nets.tiny",
        "old_tiny": "timm.models.nets.tiny",
        "gone": None,
    }
    answer = cli("describe", "tiny", "--json").json
    assert [(it["name"], it["default"]) for it in answer["parameters"]] == [("pretrained", "False"), ("kwargs", None)]
    assert "deprecated for  tiny.v1" in cli("describe", "old_tiny").out


def test_fairseq(cli, index):
    write(
        {
            "fairseq/__init__.py": "import fairseq.models, fairseq.optim",
            "fairseq/registry.py": "def setup_registry(registry_name, default=None): ...",
            "fairseq/optim.py": """
                from fairseq import registry
                build, register_schedule, *_ = registry.setup_registry("--lr-scheduler")
                @register_schedule("fixed")
                class Fixed: ...
            """,
            "fairseq/models/__init__.py": """
                import importlib, os
                def register_model(name, dataclass=None): ...
                def register_model_architecture(model_name, arch_name): ...
                for file in os.listdir(os.path.dirname(__file__)):
                    if not file.startswith("_"):
                        importlib.import_module("fairseq.models." + file[: file.find(".py")])
            """,
            "fairseq/models/lstm.py": """
                from dataclasses import dataclass
                from . import register_model, register_model_architecture
                @dataclass
                class Config:
                    layers: int = 2
                @register_model("lstm", dataclass=Config)
                class Lstm: ...
                @register_model_architecture("lstm", "lstm_big")
                def big(args): ...
            """,
            "fairseq/models/_draft.py": "from fairseq.tasks import register_task\n@register_task('draft')\nclass Draft: ...",
        }
    )
    assert table(index("fairseq")) == {
        "lr_scheduler:fixed": True, "model:lstm": True, "model_architecture:lstm": True, "model_architecture:lstm_big": True, "task:draft": False
    }  # fmt: skip
    assert cli("describe", "lstm", "--json").json["fields"][0]["default"] == 2


def test_a_dict_as_a_registry(cli, index, findings):
    source = "SUPPORTED_DATASET_CONFIG = {'a': {'path': 'x'}, 'b': {}, 'b': {}}\nSUPPORTED_DATASET_CONFIG['c'] = {}"
    write({"opt/__init__.py": "", "opt/dataset_utils.py": source})
    assert table(index("opt")) == {"dataset:a": True, "dataset:b": True, "dataset:c": True}
    assert cli("describe", "a", "--json").json["arguments"] == {"path": "x"}
    assert findings() == [("duplicate-registration", "error")]


def test_a_profile_that_is_asked_for_replaces_those_detected(cli):
    write(MM)
    assert "no registrations found" in cli("build", "mmtoy", "--profile", "timm").err
    assert "did you mean 'openmmlab'" in cli("build", "mmtoy", "--profile", "openmlab").err


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("root = ['a']", "root: unknown key; did you mean 'roots'?"),
        ("roots = 3", "roots: expected a list"),
        ("severity = {never-loded = 'off'}", "severity.never-loded"),
        ("severity = {never-loaded = 'loud'}", "severity.never-loaded: expected one of"),
        ("registrars = [{kind = 'a'}]", "registrars[0].call: this key is required"),
        ("registrars = [{call = 'a.b'}]", "registrars[0].kind: this key is required"),
        ("registrars = [{call = 'a b', kind = 'a'}]", "registrars[0].call: expected a dotted name"),
        ("registrars = [{call = 'a.b', kind = 'a', repeat = 'often'}]", "registrars[0].repeat"),
        ("roots = [", "pyproject.toml is not valid TOML"),
    ],
)
def test_a_mistake_in_the_settings_is_named_by_its_key(settings, said, cli):
    write({"pyproject.toml": f"[tool.zoo-index]\n{settings}\n"})
    result = cli("check")
    assert result.status == 2 and said in result.err


@pytest.mark.parametrize("seed", seeds(2))
def test_no_settings_end_in_a_traceback(seed, cli):
    rng = random.Random(seed)
    write(
        {"mine/__init__.py": "from acme import R\n@R.add('a', 1)\nclass A: ...\nR.add()\nR.add('b', A)\nT = {'k': A}"}
    )
    values = [
        "1",
        "true",
        "''",
        "'mine'",
        "'{'",
        "'*'",
        "'\\u0000'",
        "'name'",
        "[]",
        "[[]]",
        "['name', 'x']",
        "{}",
        "{a = 'b'}",
        "2020-01-01",
    ]
    actions = [f"'{name}'" for name in ("register", "entry", "aliases", "unregister", "directory", "factory")]
    statuses = set()
    for _ in range(40):
        key = rng.choice(
            [
                "signature",
                "name",
                "target",
                "force",
                "suffix",
                "config",
                "references",
                "registry",
                "when",
                "names_in",
                "implies",
                "returns",
            ]
        )
        text = f"registrars = [{{call = 'acme.R.add', kind = 'k', action = {rng.choice(actions)}, {key} = {rng.choice(values)}}}]\n"
        if rng.random() < 0.5:
            text += f"{rng.choice(['roots', 'exclude', 'include', 'profile', 'upstream', 'baseline', 'severity', 'tables'])} = {rng.choice(values)}"
        write({"pyproject.toml": f"[tool.zoo-index]\n{text}"})
        statuses.add(cli("check").status)
    assert 2 in statuses and statuses & {0, 1}


def test_a_package_on_top_of_a_zoo(sample, cli, findings, monkeypatch):
    write(
        {
            "../user/mine/__init__.py": """
                from modelzoo.common.registry import registry
                from modelzoo.layers import DecoderConfig
                from modelzoo.models.gptj.model import GptjModel
                @registry.register_model("mine", datasetprocessor=["TextProcessor"])
                class Mine(GptjModel): ...
                @registry.register_config("mine")
                class MineConfig(DecoderConfig):
                    depth: int = 1
            """,
            "../user/params.yaml": "model: {hidden_size: 0}\ntrain_input: {data_processor: TextProcessor, data_path: x, batch_size: 1}",
        }
    )
    Path("modelzoo/twice.py").write_text("from modelzoo.common.registry import registry\n" + model("gptj"))
    cli("build")
    shutil.rmtree("modelzoo")
    monkeypatch.chdir("../user")
    assert findings("mine") == [("unknown-reference", "warning")]
    assert cli("build", "mine", "--upstream", "../project/zoo-index.lock").status == 0
    assert findings() == []
    assert [it["rule"] for it in cli("validate", "params.yaml", "--model", "mine", "--format", "json").json] == [
        "out-of-bounds"
    ]
    assert [row["name"] for row in cli("list", "--json").json] == ["mine", "mine"]
    write({"mine/clash.py": "from modelzoo.common.registry import registry\n" + model("vit")})
    assert findings() == [("duplicate-registration", "error")]
    os.remove("../project/zoo-index.lock")
    answer = cli("describe", "mine", "--json").json
    assert {"name": "tiny", "defined_in": "modelzoo.models.gptj.model.GptjModel"}.items() <= answer["methods"][
        1
    ].items()
    assert ([field["name"] for field in answer["fields"]][::6], answer["losses"]) == (
        ["hidden_size", "depth"],
        ["NextTokenLoss"],
    )
    assert "--package" in cli("check").err


def test_an_installed_package_is_found_without_importing_it(cli, monkeypatch):
    write(MM | {"mmtoy/__init__.py": "raise SystemExit"}, "../env/lib/python3.99/site-packages")
    monkeypatch.setenv("VIRTUAL_ENV", os.path.abspath("../env"))
    assert cli("build", "--package", "mmtoy", "--lock", "mmtoy.lock").status == 0
    assert "site-packages" not in Path("mmtoy.lock").read_text()
    assert cli("describe", "Two", "--json", "--lock", "mmtoy.lock").json["file"] == "mmtoy/models/nets.py"
    assert cli("build", "--check", "--lock", "mmtoy.lock").status == 0
    assert "no package absent" in cli("build", "--package", "absent").err
    write(
        {
            "mine.py": "from mmtoy.registry import BACKBONES\nfrom mmtoy.models import Net\n@BACKBONES.register_module()\nclass Two(Net): ..."
        }
    )
    assert "model 'Two' is already registered by mmtoy" in cli("check", ".", "--upstream", "mmtoy.lock").out
