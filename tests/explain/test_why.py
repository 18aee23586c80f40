"""`why`, and what `describe` takes from the sources."""

from pathlib import Path

import pytest
from kit import ORCHARD, TABLE_ZOO, model, python, write, zoo


@pytest.fixture
def why(cli):
    def call(*args):
        answer = cli("why", *args, "--json").json
        return answer | {"chain": [f"{it['file']}:{it['line']}" for it in answer["chain"]]}

    return call


def add(addition):
    with open(addition["file"], "a") as file:
        file.write(addition["text"] + "\n")


def test_why_gives_the_chain_of_imports(why):
    write(ORCHARD)
    answer = why("Stem")
    assert answer["loaded"] is True
    assert answer["chain"] == ["orchard/__init__.py:1", "orchard/models/__init__.py:1", "orchard/models/stems.py:3"]


def test_why_prefers_the_chain_that_is_sure(why):
    zoo(a=model("a"), b="import zoo.a\n", c=model("c"))
    write({"zoo/__init__.py": "import os\nif os.getenv('A'):\n    import zoo.a, zoo.c\nimport zoo.b\n"})
    assert why("a")["chain"] == ["zoo/__init__.py:4", "zoo/b.py:2", "zoo/a.py:2"]
    assert why("c")["loaded"] is None


def test_the_line_to_add_for_a_file_that_nothing_imports_really_loads_it(why):
    write(ORCHARD)
    answer = why("Thorn")
    assert (answer["loaded"], answer["cause"]) == (False, "not imported")
    add(answer["add"])
    assert python("import orchard; print(int('Thorn' in orchard.registry.MODELS.held))")
    assert why("Thorn")["loaded"] is True


def test_why_from_a_script(why):
    write(ORCHARD | {"train.py": "import orchard\n", "prick.py": "import sys\nimport orchard.extra.thorns\n"})
    assert why("Thorn", "--from", "prick.py")["chain"] == ["prick.py:2", "orchard/extra/thorns.py:4"]
    assert "prick.py does" in why("Thorn")["reason"]
    answer = why("Thorn", "--from", "train.py")
    assert answer["loaded"] is False
    add(answer["add"])
    assert why("Thorn", "--from", "train.py")["loaded"] is True


def test_why_from_a_config(why):
    write(ORCHARD | {"configs/sharp.py": "model = dict(type='Tree', stem=dict(type='Thorn'))\n"})
    answer = why("Thorn", "--from", "configs/sharp.py")
    assert answer["loaded"] is False
    add(answer["add"])
    answer = why("Thorn", "--from", "configs/sharp.py")
    assert (answer["loaded"], answer["chain"]) == (True, ["configs/sharp.py:2", "orchard/extra/thorns.py:4"])


def test_a_name_in_another_registry(why):
    more = {
        "orchard/models/trees.py": ORCHARD["orchard/models/trees.py"].replace("import MODELS", "import HOOKS, MODELS")
        + "    HOOKS.register_module('Save', module=Tree)\n",
    }
    write(ORCHARD | more)
    answer = why("models:Save")
    assert (answer["loaded"], answer["cause"]) == (False, "elsewhere")
    assert "orchard.registry.HOOKS" in answer["reason"]


def test_a_misspelt_name_and_a_class_with_another_name(why):
    write(ORCHARD)
    assert "did you mean 'Stem'" in why("Stme")["reason"]
    assert why("LongStem")["reason"] == "orchard.models.stems.LongStem is registered as 'long'"


def test_a_class_without_its_decorator(cli):
    write(ORCHARD | {"orchard/models/buds.py": "from .stems import Stem\nclass Bud(Stem): ...\n"})
    text = cli("why", "Bud").out
    assert "orchard.models.buds.Bud is defined, but never registered" in text
    assert text.endswith("add to orchard/models/buds.py, above Bud:\n    @MODELS.register_module()\n")


def test_a_class_left_out_of_the_listing(why):
    write(TABLE_ZOO | {"zoo/models/tiny/model.py": "from zoo.models.big.model import Big\nclass TinyModel(Big): ...\n"})
    answer = why("tiny")
    assert (answer["cause"], answer["chain"]) == ("not registered", ["zoo/models/tiny/model.py:2"])
    add(answer["add"])
    assert why("tiny")["loaded"] is True


def test_an_overwritten_name(why):
    forced = "from .registry import MODELS\n@MODELS.register_module('Stem', force=True)\nclass Better: ...\n"
    write(ORCHARD | {"orchard/better.py": forced, "orchard/__init__.py": "from . import models, better\n"})
    answer = why("Stem")
    assert (answer["loaded"], answer["chain"][-1]) == (True, "orchard/better.py:2")
    assert "stems.py:3 is overwritten by orchard.better.Better at orchard/better.py:2" in answer["reason"]
    assert why("orchard.models.stems.Stem")["loaded"] is False


def test_locate_gives_lines_and_both_say_when_the_lockfile_is_stale(cli):
    write(TABLE_ZOO)
    cli("build")
    fresh = cli("describe", "small", "--locate", "--json")
    assert (fresh.json["line"], fresh.json["config_at"]["line"], fresh.err) == (6, 4, "")
    assert cli("why", "small").err == ""
    Path("zoo/losses/plain.py").write_text("class Other: ...\n")
    stale = cli("describe", "small", "--locate")
    assert "zoo/registry/registry.yaml:7" in stale.out
    assert stale.err == cli("why", "small").err == "note: zoo-index.lock is stale; run `zoo-index build`\n"
    assert cli("describe", "small").err == ""


def test_describe_a_config_file(cli):
    write(ORCHARD | {"configs/orphan.py": "_base_ = 'gone.py'\n"})
    builds = cli("describe", "configs/short.py", "--json").json["builds"]
    assert [(it["name"], it["target"], it["file"]) for it in builds] == [
        ("Tree", "orchard.models.trees.Tree", "configs/_base_/tree.py"),
        ("Stem", "orchard.models.stems.Stem", "configs/_base_/tree.py"),
    ]
    assert "gone.py does not exist" in cli("describe", "configs/orphan.py").err
    assert "configs/none.yaml does not exist" in cli("describe", "configs/none.yaml").err


def test_loaded_by_starts_at_the_working_directory(cli, monkeypatch):
    write(ORCHARD | {"prick.py": "import orchard.extra.thorns\n"})
    cli("build", ".", "--lock", "zoo-index.lock")
    monkeypatch.chdir("orchard")
    assert cli("describe", "Thorn", "--json").json["loaded_by"] == ["../prick.py"]


ON_ABSENT_LIBRARY = {
    "fruit/__init__.py": "",
    "fruit/stack.py": """
        from mmdet.registry import MODELS

        @MODELS.register_module()
        class Stack: ...

        class Pile: ...
        """,
}


@pytest.mark.parametrize(
    ("name", "start", "cause"),
    [
        ("Stak", [], "misspelt"),
        ("Pile", [], "not registered"),
        ("Heap", [], "unknown"),
        ("Stack", ["--from", "configs/a.py"], "not imported"),
    ],
)
def test_a_name_that_check_cannot_rule_out_may_be_loaded(name, start, cause, why, cli):
    write(ON_ABSENT_LIBRARY | {"configs/a.py": f"default_scope = 'mmdet'\nmodel = dict(type='{name}')"})
    assert f"'{name}' is not checked: mmdet is not installed" in cli("check", "--notes").out
    answer = why(name, *start)
    assert (answer["loaded"], answer["cause"]) == (None, cause)
    assert "mmdet" in answer["reason"]
