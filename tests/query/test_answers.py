"""Questions put to the lockfile."""

import dataclasses
import json
import os
import shutil
from pathlib import Path

import pytest
from kit import DIRECTORIES, ROOT, TABLE_ZOO, model, process, python, write, zoo

import indexer


def test_describe_with_the_sources_deleted(sample, cli):
    shutil.rmtree("modelzoo")
    answer = cli("describe", "gptj", "--json").json
    expected = {
        "kind": "model",
        "target": "modelzoo.models.gptj.model.GptjModel",
        "file": "modelzoo/models/gptj/model.py",
        "loaded": True,
        "bases": ["torch.nn.Module"],
        "aliases": ["gpt-j"],
        "run_path": "modelzoo/models/gptj",
        "config": "modelzoo.models.gptj.config.GptjConfig",
        "data_processors": ["TextProcessor"],
        "datasets": ["token_file"],
        "losses": ["NextTokenLoss"],
        "yaml_configs": ["gptj_small"],
        "dependencies": ["pydantic", "torch"],
    }
    assert {key: answer[key] for key in expected} == expected
    assert [(it["name"], it["binding"]) for it in answer["methods"]] == [
        ("__init__", "instance"),
        ("tiny", "class"),
        ("forward", "instance"),
    ]
    assert [it["name"] for it in answer["properties"] + answer["class_variables"]] == [
        "num_parameters",
        "default_schedule",
    ]


def test_fields(sample, cli):
    fields = {it["name"]: it for it in cli("describe", "config:gptj", "--json").json["fields"]}
    assert fields["dropout"] == {
        "name": "dropout",
        "type": "Probability",
        "required": False,
        "default": 0.1,
        "default_source": "0.1",
        "deprecated": False,
        "aliases": ["dropout_rate"],
        "choices": [],
        "bounds": {"ge": 0, "le": 1},
        "doc": "The share of activations that is dropped in training.",
        "defined_in": "modelzoo.layers.decoder.DecoderConfig",
    }
    assert (fields["hidden_size"]["default"], fields["hidden_size"]["default_source"]) == (256, "DEFAULT_WIDTH")
    assert fields["activation"]["choices"] == ["gelu", "relu", "silu"]
    assert "default" not in fields["initializer"] and fields["vocab_size"]["required"]
    table = cli("describe", "gptj", "--fields").out
    assert "fp16" not in table and "fp16" in cli("describe", "gptj", "--deprecated").out
    assert max(map(len, table.split("\n"))) <= 80


def test_a_zoos_own_field_wrappers(cli, index):
    zoo(
        base="import dataclasses\nrequired = object()\ndef config_field(default=required):\n    return dataclasses.field(default=default)",
        a="""
            import os
            from dataclasses import dataclass
            from zoo.base import config_field, required
            @registry.register_config("a")
            @dataclass
            class Config:
                a: int = required
                b: int = config_field()
                c: int = config_field(default=3)
                d: str = os.path.dirname(__file__)
        """,
    )
    index("zoo")
    fields = cli("describe", "a", "--json").json["fields"]
    assert [(it["required"], it.get("default")) for it in fields] == [
        (True, None),
        (True, None),
        (False, 3),
        (False, None),
    ]


def test_a_miss_suggests_names_and_the_rest_are_answered(sample, cli):
    result = cli("describe", "gtpj", "vit", "modelzoo.layers.patches", "--json")
    assert result.status == 2 and json.loads(result.out)["name"] == "vit"
    assert "did you mean 'gptj'" in result.err and "--include modelzoo.layers.patches" in result.err


def test_a_bare_name_is_the_component_before_its_config(sample, cli):
    assert cli("describe", "TextProcessor", "--json").json["kind"] == "datasetprocessor"
    assert cli("describe", "loss:NextTokenLoss", "--json").json["used_by"] == ["model:gpt-j", "model:gptj"]


def test_a_module_honours_all(cli):
    source = "from zoo.b import h\n__all__ = ['f', 'h']\ndef f(a, /, b: int = 1, *c, d='x'): 'Doc.'\ndef g(): ..."
    write({"zoo/__init__.py": "", "zoo/a.py": source, "zoo/b.py": "import os\ndef h(): ...\ndef _i(): ..."})
    cli("build", "zoo", "--include", "zoo")
    functions = {name: cli("describe", name, "--json").json["functions"] for name in ("zoo.a", "zoo.b")}
    assert [(it["name"], it["signature"], it["doc"]) for it in functions["zoo.a"]] == [
        ("f", "(a, /, b: int = 1, *c, d='x')", "Doc."),
        ("h", "()", None),
    ]
    assert [it["name"] for it in functions["zoo.b"]] == ["h"]
    assert "cannot include zoo.c" in cli("build", "zoo", "--include", "zoo.c").err


def test_an_included_module_that_is_deleted_stops_nothing(sample, cli):
    shutil.rmtree("modelzoo/tools")
    built = cli("build")
    assert (built.status, cli("check").status) == (0, 0)
    assert "cannot include modelzoo.tools.checkpoint_converters.gptj" in built.err


def test_list_by_kind_and_by_model(sample, cli):
    assert [row["name"] for row in cli("list", "losses", "--json").json] == ["NextTokenLoss", "SmoothedLabelLoss"]
    assert [row["name"] for row in cli("list", "--model", "vit", "--json").json] == [
        "vit",
        "ImageProcessor",
        "SmoothedLabelLoss",
    ]
    assert "the kinds are config, " in cli("list", "nonsense").err


def test_converter_chains_go_both_ways(sample, cli):
    def chain(source, goal):
        return [
            it["target"].split(".")[-1]
            for it in cli("converters", "gptj", "--from", source, "--to", goal, "--json").json
        ]

    assert (chain("hf", "zoo-0.3"), chain("zoo-0.3", "hf")) == (["HubToZoo", "ZooUpgrade"], ["ZooUpgrade", "HubToZoo"])
    result = cli("converters", "gptj", "--from", "hf", "--to", "onnx")
    assert result.status == 2 and "hf can reach zoo-0.1, zoo-0.2, zoo-0.3" in result.err


def test_a_chain_shows_each_steps_direction_once(sample, cli):
    assert cli("converters", "--from", "zoo-0.3", "--to", "hf").out.splitlines() == [
        "gpt-j, gptj  ZooUpgrade  zoo-0.3 -> zoo-0.2",
        "             HubToZoo    zoo-0.2 -> hf",
    ]
    steps = cli("converters", "gptj", "--from", "zoo-0.1", "--to", "zoo-0.2", "--json").json
    assert [(it["from"], it["to"]) for it in steps] == [("zoo-0.1", "hf"), ("hf", "zoo-0.2")]
    assert "no conversion is needed" in cli("converters", "gptj", "--from", "hf", "--to", "hf").err


def test_the_cszoo_spellings(cli, index):
    write(TABLE_ZOO)
    index("zoo")

    def ask(words):
        return cli(*words.split(), "--json", "--no-pager").json

    assert (ask("model list"), ask("data_processor list")) == (["big", "small"], ["Audio", "Text"])
    assert ask("model info big") == {
        "Name": "big",
        "Path": "zoo/models/big",
        "Configs": ["base"],
        "Dataprocessors": ["Text", "Audio"],
    }
    assert ask("data_processor info Text") == {
        "Name": "Text",
        "Path": "zoo/data.py",
        "Supported Models": ["big", "small"],
    }
    assert ask("model describe big") == [
        {"Name": "name", "Type": "Literal['big']", "Default": "", "Description": None},
        {"Name": "width", "Type": "int", "Default": 8, "Description": "How wide, as in the paper."},
    ]


def test_the_cszoo_spellings_with_decorators(sample, cli):
    assert "fp16" not in [row["Name"] for row in cli("model", "describe", "gptj", "--json").json]
    assert "batch_size: int = 64" in cli("data_processor", "describe", "ImageProcessor").out


def test_the_registry_api(sample):
    registry = indexer.Registry("zoo-index.lock")
    cls = registry.get_model_class("gpt-j")
    assert (cls.target, cls.bases) == ("modelzoo.models.gptj.model.GptjModel", ("torch.nn.Module",))
    with pytest.raises(dataclasses.FrozenInstanceError):
        cls.target = "other"
    assert (
        registry.get_config_class_from_model(cls)
        == registry.get_config_class("gptj")
        == registry.get_config_class("models/gptj")
    )
    assert (
        registry.get_run_path("gptj")
        == registry.get_path("model_path", "gptj")
        == os.path.abspath("modelzoo/models/gptj")
    )
    assert (registry.list_lr_scheduler(), registry.list_dataset("gptj"), registry.list_dataset("vit")) == (
        ["warmup_cosine"],
        ["token_file"],
        [],
    )
    assert registry.get_submodel_config_class("decoder").name == "DecoderConfig"
    assert registry.get_data_config("ImageProcessor").fields[1].default == 64
    assert registry.submodel_mapping == {"decoder": "gptj"}
    assert registry.mapping["model"]["gptj"] == {
        "class": cls,
        "run": registry.get_run_path("gptj"),
        "datasetprocessor": ["TextProcessor"],
        "dataset": ["token_file"],
    }
    assert registry.mapping["model_to_config"][cls].name == "GptjConfig"


def test_the_registry_api_on_a_miss(sample):
    registry = indexer.Registry()
    quiet = [
        "get_loss_class",
        "get_config_class",
        "get_data_config",
        "get_submodel_config_class",
        "get_config_class_from_model",
        "get_run_path",
    ]
    assert [getattr(registry, name)("nothing") for name in quiet] == [None] * 6
    assert registry.get_config_class(None) is None
    for call in (registry.get_model_class, registry.list_datasetprocessor, registry.list_dataset):
        with pytest.raises(ValueError, match="nothing model is not registered"):
            call("nothing")
    with pytest.raises(ValueError, match="not initialised"):
        registry.get_path("nothing", "gptj")
    with pytest.raises(indexer.ZooIndexError, match="zoo-index build"):
        indexer.Registry("absent.lock").list_models()


def test_build_and_check_from_python_leave_out_what_is_never_loaded():
    zoo(models__a__model=model("a"), stray=model("b"))
    write({"zoo/__init__.py": DIRECTORIES})
    assert indexer.build("zoo").list_models() == ["a"]
    (finding,) = indexer.check("zoo")
    assert (finding.rule, finding.file, finding.line) == ("never-loaded", os.path.abspath("zoo/stray.py"), 2)


def test_the_default_registry_finds_its_lockfile_at_the_first_query(sample, monkeypatch):
    monkeypatch.chdir("..")
    code = "import json, os\nfrom indexer import registry\nos.chdir('project/modelzoo')\nprint(json.dumps(registry.list_loss()))"
    assert python(code) == ["NextTokenLoss", "SmoothedLabelLoss"]


@pytest.mark.parametrize(
    ("words", "expected"), [("describe gp", ["gpt-j", "gptj"]), ("model info v", ["vit"]), ("list lo", ["loss"])]
)
def test_shell_completion(words, expected, sample):
    request = {
        "_ZOO_INDEX_COMPLETE": "bash_complete",
        "COMP_WORDS": f"zoo-index {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert process(env=request).out.split() == [f"plain,{name}" for name in expected]


def test_a_damaged_definition_is_named_when_it_is_asked_for(sample, cli):
    lock = Path("zoo-index.lock")
    lock.write_text(lock.read_text().replace('VitModel" {"bases":', 'VitModel" {"bases"'))
    result = cli("describe", "vit")
    assert result.status == 2 and "is damaged: the line of modelzoo.models.vit.model.VitModel" in result.err


def test_a_lockfile_of_format_1_with_other_spacing_gives_the_same_answers(cli):
    write({"zoo-index.lock": (ROOT / "tests/frozen/format-1/zoo-index.lock").read_bytes()})
    lock, expected = Path("zoo-index.lock"), cli("describe", "gptj", "--json").json
    lines = lock.read_text().splitlines()
    lock.write_text("\n".join([*lines, *(json.dumps(json.loads(line)) for line in lines if "formats" not in line)]))
    result = cli("describe", "gptj", "--json")
    assert (result.json, result.err) == (expected, "")
