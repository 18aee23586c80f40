"""An app's groups and options in the lockfile, and the questions that can be asked of them."""

import pytest
from kit import model, write, zoo

PROJECT = {
    "train.py": """\
        import hydra
        from hydra.core.config_store import ConfigStore

        ConfigStore.instance().store(group="data", name="tiny", node={"size": 1})

        @hydra.main(version_base=None, config_path="conf", config_name="config")
        def main(cfg): ...
    """,
    "nets/layers.py": "class Dense:\n    def __init__(self, width): ...\n",
    "nets/whole.py": 'class Net:\n    """Two layers."""\n    def __init__(self, layer, depth=2): ...\n',
    "conf/config.yaml": "defaults:\n  - model: small\n  - data: tiny\n  - experiment: null\n",
    "conf/model/small.yaml": "defaults:\n  - layer: dense\n_target_: nets.whole.Net\n",
    "conf/model/layer/dense.yaml": "_target_: nets.layers.Dense\nwidth: 8\n",
    "conf/experiment/paper/first.yaml": """\
        # @package _global_
        defaults:
          - override /model: small
        head: {_target_: nets.layers.Dense, width: 2}
    """,
}


@pytest.fixture
def rows(index):
    write(PROJECT)
    return index()


def test_list_shows_the_groups_and_options(rows):
    assert [(row["kind"], row["name"], row["target"], row["file"]) for row in rows] == [
        ("data", "tiny", None, "train.py"),
        ("experiment", "paper/first", None, "conf/experiment/paper/first.yaml"),
        ("model", "small", "nets.whole.Net", "conf/model/small.yaml"),
        ("model/layer", "dense", "nets.layers.Dense", "conf/model/layer/dense.yaml"),
    ]


def test_describe_shows_what_an_option_builds_and_what_chooses_it(rows, cli):
    small = cli("describe", "model:small", "--json").json
    assert (small["doc"], small["used_by"]) == ("Two layers.", ["experiment:paper/first"])
    assert cli("describe", "model/layer:dense", "--json").json["used_by"] == ["model:small"]


def test_a_new_option_makes_the_lockfile_stale_and_a_new_value_does_not(rows, cli):
    write({"conf/model/layer/dense.yaml": "_target_: nets.layers.Dense\nwidth: 16\n"})
    assert cli("build", "--check").status == 0
    write({"conf/model/large.yaml": "depth: 9\n"})
    assert cli("build", "--check").status == 1


def test_a_group_is_told_apart_from_a_kind_of_its_name(index):
    write(PROJECT)
    zoo(models=model("small"))
    assert [row["kind"] for row in index() if row["name"] == "small"] == ["model", "model_option"]


@pytest.mark.parametrize("name", ["Dense", "nets.layers.Dense"])
def test_usages_of_a_class_are_the_configs_that_target_it(cli, name):
    write(PROJECT)
    assert [(row["file"], row["line"], row["column"]) for row in cli("usages", name, "--json").json] == [
        ("conf/experiment/paper/first.yaml", 4, 30),
        ("conf/model/layer/dense.yaml", 1, 23),
    ]


def test_usages_of_an_option_are_the_configs_that_choose_it(cli):
    write(PROJECT)
    found = cli("usages", "model:small", "--json").json
    assert [row["file"] for row in found] == ["conf/config.yaml", "conf/experiment/paper/first.yaml"]


def test_a_change_to_a_class_reaches_the_options_that_build_it(cli):
    write(PROJECT)
    assert [row["name"] for row in cli("impact", "nets/layers.py", "--json").json] == ["paper/first", "small", "dense"]


def test_commands_about_registered_code_name_the_file_of_an_option(cli):
    write(PROJECT)
    assert cli("why", "model:small", "--json").json["chain"][0]["file"] == "conf/model/small.yaml"
    for command in (["new", "model:small"], ["rename", "model:small", "tiny", "--write"]):
        result = cli(*command)
        assert (result.status, "conf/model/small.yaml" in result.err) == (2, True)
