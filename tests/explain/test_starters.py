"""`new` prints a config that works once its required keys are filled in."""

import json
import os
import runpy

import pytest
import yaml
from kit import ORCHARD, TABLE_ZOO, write
from orchard import write_project
from small_zoos import HOME_GROWN, lay_out, runs


@pytest.mark.parametrize(
    ("suffix", "blank", "filled"),
    [("yaml", "doors: ", "doors: 2 "), ("json", "null", "2"), ("toml", 'doors = ""', "doors = 2")],
)
def test_it_has_the_format_and_the_keys_of_the_zoos_own_configs(cli, suffix, blank, filled):
    path = f"configs/barn.{suffix}"
    lay_out({name: text for name, text in HOME_GROWN.items() if name == path or not name.startswith("configs/")})
    text = cli("new", "barn").out
    assert ("loft" in text) == (suffix != "json")
    write({path: text.replace(blank, filled), "run.sh": f"python train.py {path}"})
    assert json.loads(cli("config", path, "--json").out) == {"model": {"name": "barn", "args": {"doors": 2}}}
    assert runs()


def test_for_openmmlab_it_is_python(cli):
    write_project()
    write({"new.py": cli("new", "Matcher").out})
    assert runpy.run_path("new.py")["model"] == {"train_cfg": {"matcher": {"type": "Matcher", "owner": ...}}}
    assert "# threshold=0.5," in cli("new", "Matcher").out


def test_a_params_file_follows_a_shipped_one_and_documents_each_key(sample, cli):
    text = cli("new", "gptj").out
    with open("modelzoo/models/gptj/configs/params_gptj_small.yaml") as shipped:
        assert yaml.safe_load(text) == yaml.safe_load(shipped)
    assert text.startswith("# The values are those of modelzoo/models/gptj/configs/params_gptj_small.yaml.")
    assert "## How many labels there are.\n  num_classes: 10" in cli("new", "vit").out


def shipped(processor, extra=""):
    data = f"train_input: {{data_processor: {processor}, batch_size: 2}}"
    return f"model: {{name: big, width: 4}}\n{data}\nrunconfig: {{max_steps: 9}}\n{extra}"


def test_it_has_the_processor_and_the_sections_that_most_files_have(cli):
    write(TABLE_ZOO)
    files = {"a.yaml": shipped("Audio", "sparsity: {level: 1}"), "b.yaml": shipped("Audio", "optimizer: {lr: 1}")}
    write(files, "zoo/models/big/configs")
    assert yaml.safe_load(cli("new", "big").out) == yaml.safe_load(shipped("Audio"))


def test_a_model_without_files_borrows_all_but_the_models_own_section(cli):
    write(TABLE_ZOO | {"zoo/models/big/configs/params_base.yaml": shipped("Text")})
    assert yaml.safe_load(cli("new", "small").out) == yaml.safe_load(shipped("Text")) | {"model": {"name": "small"}}


def test_of_files_in_both_layouts_those_of_one_are_followed(cli):
    newer = "trainer: {init: {model: {name: big}}, fit: {train_dataloader: {data_processor: Text, batch_size: 8}}}"
    write(TABLE_ZOO | {"zoo/models/big/configs/newer.yaml": newer})
    assert yaml.safe_load(cli("new", "big").out) == yaml.safe_load(newer)


def test_with_no_file_to_follow_the_required_keys_are_left_to_fill(sample, cli):
    os.remove("modelzoo/models/vit/configs/params_vit_tiny.yaml")
    assert yaml.safe_load(cli("new", "vit").out) == {
        "model": {"num_classes": None},
        "train_input": {"data_processor": "ImageProcessor", "data_path": None},
    }


@pytest.mark.parametrize(
    ("name", "stem"),
    [("Stem", {"type": "Stem", "width": 3}), ("long", {"type": "long"})],
    ids=["in a config", "only its relative is"],
)
def test_a_component_stands_where_the_configs_have_it_over_a_whole_base(name, stem, cli):
    write({path: text for path, text in ORCHARD.items() if not path.startswith("configs/")})
    write({"configs/tree.py": "model = dict(type='Tree', stem=dict(type='Stem', width=3))\n"})
    write({"new.py": cli("new", name).out})
    assert cli("config", "new.py", "--json").json == {"model": {"type": "Tree", "stem": stem}}


def test_an_item_of_a_list_stands_where_the_list_ends_up(cli):
    write({path: text for path, text in ORCHARD.items() if not path.startswith("configs/")})
    write({"configs/tree.py": "stems = [dict(type='Stem')]\nmodel = dict(type='Tree', stem=stems)\n"})
    write({"new.py": cli("new", "Stem").out})
    assert cli("config", "new.py", "--json").json == {"model": {"stem": [{"type": "Stem"}]}}


def test_a_class_that_is_not_registered_has_none(sample, cli):
    done = cli("new", "modelzoo.tools.checkpoint_converters.gptj.HubToZoo")
    assert (done.status, "is not registered" in done.err) == (2, True)


def test_validate_takes_the_data_configs_of_any_zoo(cli):
    lay_out(HOME_GROWN, ("configs/barn.toml", "doors", "dors"), ("configs/barn.json", "}}}", "}}"))
    os.remove("configs/barn.yaml")
    found = {
        it["file"]: it["message"]
        for it in cli("validate", "configs", "--format", "json").json
        if it["severity"] == "error"
    }
    assert "did you mean 'doors'" in found["configs/barn.toml"]
    assert "JSON" in found["configs/barn.json"]
