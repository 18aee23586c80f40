"""What `rename` changes."""

import json
import os
from pathlib import Path

import pytest
from kit import ORCHARD, TABLE_ZOO, commit, python, write, zoo
from shed import files, lay_out

BUILD = """
import json, runpy, sys
sys.path.insert(0, ".")
import orchard.extra.thorns
from orchard.registry import MODELS
configs = ["configs/_base_/tree.py", "configs/wide.py", "configs/long.py"]
built = [type(MODELS.build(runpy.run_path(it)["model"]).stem).__name__ for it in configs]
print(json.dumps([sorted(MODELS.held), built]))
"""


@pytest.mark.parametrize(
    ("old", "new", "held", "built"),
    [
        ("Stem", "Twig", ["Thorn", "Tree", "Twig", "long"], ["Twig", "Twig", "LongStem"]),
        ("long", "extra-long", ["Stem", "Thorn", "Tree", "extra-long"], ["Stem", "Stem", "LongStem"]),
        ("long", "LongStem", ["LongStem", "Stem", "Thorn", "Tree"], ["Stem", "Stem", "LongStem"]),
        ("Tree", "Bush", ["Bush", "Stem", "Thorn", "long"], ["Stem", "Stem", "LongStem"]),
    ],
)
def test_a_renamed_zoo_really_builds_and_renaming_back_restores_every_byte(old, new, held, built, renamed):
    write(ORCHARD)
    before = files()
    assert "could not be followed" not in renamed(old, new)
    assert python(BUILD) == [held, built]
    renamed(new, old)
    assert files() == before


def test_only_what_means_the_class_changes(renamed):
    write(ORCHARD)
    renamed("Stem", "Twig")
    assert Path("configs/wide.py").read_bytes() == ORCHARD["configs/wide.py"].replace(b"Stem", b"Twig")
    assert Path("configs/_base_/tree.py").read_text().endswith("type='Twig'))  # a Stem\n")
    assert "def measure(Stem):\n    return Stem" in Path("orchard/models/trees.py").read_text()
    assert '__all__ = ["Twig", "LongStem"]' in Path("orchard/models/__init__.py").read_text()
    stems = Path("orchard/models/stems.py").read_text()
    assert '-> "Twig"' in stems
    assert "A Stem holds" in stems


def test_a_stub_follows_its_module(renamed):
    stubs = {
        "shed/tools.pyi": "class Saw: ...\ndef sharpen(saw: Saw) -> None: ...\n",
        "shed/__init__.pyi": "from .tools import Saw as Saw\n",
    }
    lay_out(stubs | {"other.py": "class Saw: ...\n", "other.pyi": "class Saw: ...\n"})
    renamed("Saw", "Blade")
    for path, text in stubs.items():
        assert Path(path).read_text() == text.replace("Saw", "Blade")
    assert Path("other.pyi").read_text() == "class Saw: ...\n"


def test_a_config_that_code_holds_is_renamed(renamed):
    code = """\
        from orchard.registry import MODELS

        def plant(stem=dict(type="Stem"), spare={"type": "orchard.Stem"}):
            if stem["type"] in ("Stem", "Thorn"):
                return MODELS.build(stem)
        """
    write(ORCHARD | {"orchard/planting.py": code})
    renamed("Stem", "Twig")
    assert "Stem" not in Path("orchard/planting.py").read_text()


def test_commands_and_targets_are_renamed_and_are_usages(renamed, cli):
    script = """\
        import argparse
        from shed import MODELS

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("--model")
            args = parser.parse_args()
            MODELS[args.model]()
        """
    callers = {
        "run.sh": "MODEL=Saw\npython cli.py --model=$MODEL\n",
        "README.md": "```sh\npython cli.py --model Saw\n```\n",
        "configs/tool.yaml": "tool:\n  _target_: shed.tools.Saw\n",
    }
    lay_out(callers | {"cli.py": script})
    usages = {row["file"]: row["how"] for row in cli("usages", "Saw", "--json").json}
    assert usages == {"run.sh": "command", "README.md": "command", "configs/tool.yaml": "config"}
    renamed("Saw", "Blade")
    for path, text in callers.items():
        assert Path(path).read_text() == text.replace("Saw", "Blade")


def notebook(name):
    cells = [
        {"cell_type": "markdown", "source": ["The Saw cuts."]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", f"from shed import {name}  # é"], "outputs": []},
        {"cell_type": "code", "source": f'print("é")\n{name}()', "outputs": [{"text": ["<Saw>"]}]},
    ]
    return json.dumps({"cells": cells}, indent=1)


def test_a_notebook_s_code_is_renamed_and_its_text_and_outputs_are_left(renamed):
    lay_out({"demo.ipynb": notebook("Saw")})
    assert "could not be followed" not in renamed("Saw", "Blade")
    assert Path("demo.ipynb").read_text() == notebook("Blade")


def test_a_namesake_in_another_registry_is_left(renamed):
    hook = "from orchard.registry import HOOKS\n@HOOKS.register_module()\nclass Stem: ...\n"
    write(ORCHARD | {"orchard/hooks.py": hook})
    assert "could not be followed" not in renamed("models:Stem", "models:Twig")
    assert Path("orchard/hooks.py").read_text() == hook
    assert python(BUILD)[1] == ["Twig", "Twig", "LongStem"]


def test_a_model_is_renamed_with_its_config_and_a_processor_where_it_is_listed(renamed, index):
    source = """
        @registry.register_datasetprocessor("text")
        class Text: ...
        @registry.register_config("c")
        class Config: ...
        @registry.register_model("c", datasetprocessor=["text"])
        class Model: ...
    """
    zoo(a=source)
    renamed("c", "b")
    renamed("text", "prose")
    assert [(it["kind"], it["name"]) for it in index()] == [
        ("config", "b"),
        ("datasetprocessor", "prose"),
        ("model", "b"),
    ]
    assert 'datasetprocessor=["prose"]' in Path("zoo/a.py").read_text()


def test_a_name_in_a_listing_and_in_its_config_class(renamed, names):
    write(TABLE_ZOO)
    before = files()
    renamed("big", "huge")
    renamed("Text", "Prose")
    assert "- name: huge\n  path: zoo.models.big.model.Big\n" in Path("zoo/registry/registry.yaml").read_text()
    assert 'Literal["huge"]' in Path("zoo/models/big/model.py").read_text()
    assert 'Literal["Prose"]' in Path("zoo/data.py").read_text()
    assert names("--lock", "zoo-index.lock") == ["Audio", "Plain", "Prose", "huge", "small"]
    os.unlink("zoo-index.lock")
    renamed("huge", "big")
    renamed("Prose", "Text")
    assert files() == before


def test_a_name_that_a_class_or_a_constant_holds(renamed, names):
    source = """\
        MODELS = {}
        class Base:
            def __init_subclass__(cls):
                MODELS[cls.name] = cls
        class One(Base):
            name = "one"
        SECOND = "two"
        class Two(Base):
            name = SECOND
    """
    write({"home/__init__.py": source})
    renamed("one", "first")
    renamed("two", "second")
    assert names() == ["first", "second"]


PAIR_MODEL = """\
    from typing import Annotated, Literal, Union
    from pydantic import Field
    from zoo.config import Named
    from zoo.models.big.model import BigConfig
    from zoo.models.small.model import SmallConfig

    class PairConfig(Named):
        name: Literal["pair"]
        policy: Annotated[Union[BigConfig, SmallConfig], Field(discriminator="name")]

    class Pair:
        def __init__(self, config: PairConfig): ...
    """
CONVERTERS = """\
    class HubToZoo:
        def __init__(self):
            self.hub_type = "big"

    converters = {"big": [HubToZoo], "big-headless": [HubToZoo]}
    converters["large"] = converters["big"]
    _model_aliases = {"big-headless": "big", "large": "big"}
    """


def test_a_model_is_renamed_inside_another_s_params_and_in_the_table_of_converters(renamed, cli, findings):
    entry = "- {name: pair, path: zoo.models.pair.model.Pair, data_processor_paths: [zoo.data.Text]}\n"
    params = "zoo/models/pair/configs/params.yaml"
    table = "zoo/tools/checkpoint_converters/registry.py"
    write(TABLE_ZOO)
    write(
        {
            "zoo/registry/registry.yaml": Path("zoo/registry/registry.yaml").read_text() + entry,
            "zoo/models/pair/model.py": PAIR_MODEL,
            params: "model: {name: pair, policy: {name: big}}\ntrain_input: {data_processor: Text, batch_size: 2}\n",
            table: CONVERTERS,
        }
    )
    usages = {(row["file"], row["how"]) for row in cli("usages", "big", "--json").json}
    assert {(params, "config"), (table, "converter")} <= usages

    renamed("big", "huge")
    assert "policy: {name: huge}" in Path(params).read_text()
    assert findings() == []
    assert 'self.hub_type = "big"' in Path(table).read_text()
    cli("build")
    assert [row["model"] for row in cli("converters", "huge", "--json").json] == ["huge"]


def test_a_folder_that_is_found_by_the_name_is_pointed_out(sample, renamed):
    assert "modelzoo/models/vit:1:1: the zoo finds this folder by the name" in renamed("vit", "patchwork")


def test_diff_shows_a_rename_as_one_change(renamed, cli):
    write(TABLE_ZOO)
    commit()
    renamed("big", "huge")
    renamed("Text", "Prose")
    changes = [(row["change"], row.get("old_name"), row["name"]) for row in cli("diff", "HEAD", "--json").json]
    assert changes == [("renamed", "big", "huge"), ("renamed", "Text", "Prose")]
    assert "model renamed\n    - big -> huge" in cli("diff", "HEAD").out


def test_diff_does_not_take_another_class_for_a_renamed_one(cli):
    write(ORCHARD)
    commit()
    trees = Path("orchard/models/trees.py")
    trees.write_text(trees.read_text().replace("Tree", "Bush").replace("self, stem", "self, stem, height"))
    assert [(row["change"], row["name"]) for row in cli("diff", "HEAD", "--json").json] == [
        ("added", "Bush"),
        ("removed", "Tree"),
    ]
