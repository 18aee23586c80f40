"""A model's folder that was copied, and the steps that finish the copy."""

import shutil
from pathlib import Path

import pytest
from kit import TABLE_ZOO, write


@pytest.fixture
def copied(cli):
    """Copies the model `big` to the folder `huge`, and gives a function that lists the findings."""
    write(TABLE_ZOO)
    shutil.copytree("zoo/models/big", "zoo/models/huge")

    def findings():
        rows = cli("check", "zoo", "--format", "json").json
        return [(row["rule"], row["file"]) for row in rows if row["severity"] != "note"]

    return findings


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


def follow_why(cli, name):
    addition = cli("why", name, "zoo", "--json").json["add"]
    with open(addition["file"], "a") as table:
        table.write(addition["text"] + "\n")
    return addition


def test_each_step_of_a_copy_is_asked_for_in_turn(copied, cli):
    assert copied() == [("copied-model", "zoo/models/huge/model.py")]

    assert "in BigConfig let `name` be Literal['huge']" in follow_why(cli, "huge")["where"]
    edit("zoo/models/huge/model.py", '"big"', '"huge"')
    assert copied() == [("copied-model", "zoo/models/huge/configs/params_base.yaml")]

    edit("zoo/models/huge/configs/params_base.yaml", "big", "huge")
    assert copied() == []


def test_a_copy_whose_classes_have_new_names_is_found_by_its_config(copied):
    edit("zoo/models/huge/model.py", "Big", "Huge")
    shutil.rmtree("zoo/models/huge/configs")
    assert copied() == [("copied-model", "zoo/models/huge/model.py")]


def test_why_suggests_the_name_that_the_config_accepts_and_the_processors_of_the_original(copied, cli):
    edit("zoo/models/huge/model.py", '"big"', '"very-big"')
    edit("zoo/models/huge/configs/params_base.yaml", "big", "very-big")
    assert follow_why(cli, "huge")["text"].splitlines() == [
        "- name: very-big",
        "  path: zoo.models.huge.model.Big",
        "  data_processor_paths:",
        "  - zoo.data.Text",
        "  - zoo.data.Audio",
    ]
    assert copied() == []


def test_a_folder_that_a_model_imports_is_no_forgotten_copy(copied):
    edit("zoo/models/small/model.py", "zoo.models.big.model", "zoo.models.huge.model")
    assert copied() == []


def test_a_folder_with_no_model_in_it_is_none_either(copied):
    write({"zoo/models/huge/model.py": "class Demonstration: ...\n"})
    assert copied() == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("params_second_stage.yaml", []),
        ("params_base.yaml", [("copied-model", "zoo/models/small/configs/params_base.yaml")]),
    ],
)
def test_a_file_for_another_model_among_a_models_own_is_reported_only_as_a_twin(name, expected, copied):
    shutil.rmtree("zoo/models/huge")
    for_big = TABLE_ZOO["zoo/models/big/configs/params_base.yaml"]
    write({"params_own.yaml": for_big.replace("big", "small"), name: for_big}, "zoo/models/small/configs")
    assert copied() == expected


def test_where_the_run_script_chooses_the_model_a_name_means_something_else(sample, findings):
    edit("modelzoo/models/vit/configs/params_vit_tiny.yaml", "model:\n", "model:\n  model_name: gptj\n")
    assert ("copied-model", "warning") not in findings()
