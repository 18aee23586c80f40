"""`new` prints a config that works once its required keys are filled in."""

import json
import os
import runpy

import pytest
import yaml
from kit import write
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
    assert runpy.run_path("new.py")["task_utils"] == {"type": "Matcher", "owner": ...}
    assert "# threshold=0.5," in cli("new", "Matcher").out


def test_a_params_file_lacks_only_its_required_values(sample, cli):
    text = cli("new", "vit").out
    assert yaml.safe_load(text) == {
        "model": {"num_classes": None},
        "train_input": {"data_processor": "ImageProcessor", "data_path": None},
    }
    assert "## How many labels there are.\n  num_classes:" in text
    write({"new.yaml": text.replace("num_classes: ", "num_classes: 3").replace("data_path: ", "data_path: a")})
    assert cli("validate", "new.yaml", "--model", "vit", "--format", "json").json == []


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
