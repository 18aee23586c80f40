"""`impact` and `diff`."""

import os
import shutil
from pathlib import Path

import pytest
from kit import TABLE_ZOO, commit, model, write, zoo


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.fixture
def reached(cli):
    return lambda *args: [it["name"] for it in cli("impact", *args, "--json").json if it["kind"] == "model"]


@pytest.mark.parametrize(
    ("change", "models"),
    [
        ("modelzoo/layers/patches.py", ["vit"]),
        ("layers/decoder.py", ["gpt-j", "gptj"]),
        ("modelzoo/layers/__init__.py", ["gpt-j", "gptj", "vit"]),
        ("modelzoo/data/tokens.py", ["gpt-j", "gptj"]),
        ("modelzoo/models/vit/configs/params_vit_tiny.yaml", ["vit"]),
        ("modelzoo/trainer", []),
        ("SmoothedLabelLoss", ["vit"]),
        ("modelzoo.common.config.Initializer", ["gpt-j", "gptj"]),
    ],
)
def test_what_a_change_reaches(change, models, sample, reached):
    assert reached(change) == models


def test_star_imports_lazy_imports_and_module_attributes(reached):
    zoo(
        parts__one="def one(): ...",
        parts__two="def two(): ...",
        hub="from zoo.parts.one import *\nfrom zoo.parts.two import *",
        a="from zoo.hub import one\n" + model("a").replace("...", "x = one"),
        b="import zoo.hub\n" + model("b").replace("...", "x = zoo.hub.two"),
        c=model("c").replace("...", "\n    def f(self):\n        from zoo.parts import two\n        two.two()"),
    )
    assert (reached("zoo/parts/one.py"), reached("zoo/parts/two.py")) == (["a"], ["b", "c"])


def test_since_a_ref_with_edits_and_deletions(sample, cli, reached):
    commit()
    assert reached("--since", "HEAD") == []
    os.remove("modelzoo/layers/patches.py")
    assert reached("--since", "HEAD") == ["vit"]
    assert "not a git ref" in cli("impact", "--since", "nowhere").err
    assert cli("impact", "nothing.py").status == 2


def test_the_table_reaches_its_entries(reached):
    write(TABLE_ZOO)
    assert reached("zoo/registry/registry.yaml") == ["big", "small"]
    assert reached("zoo/models/small/model.py") == ["small"]


@pytest.mark.parametrize(
    ("keep", "arguments"),
    [
        ("commit", ["--since", "HEAD"]),
        ("commit", ["zoo/registry/registry.yaml"]),
        ("build", ["zoo/registry/registry.yaml"]),
    ],
)
def test_an_edit_to_the_table_reaches_only_the_entries_that_changed(keep, arguments, cli, reached):
    write(TABLE_ZOO)
    commit() if keep == "commit" else cli("build")
    edit("zoo/registry/registry.yaml", "[zoo.data.Text]", "[zoo.data.Audio]")
    assert reached(*arguments) == ["small"]
    edit("zoo/registry/registry.yaml", "name: small", "name: tiny")
    assert reached(*arguments) == ["tiny", "small"]


def test_a_comment_in_the_table_reaches_nothing(reached):
    write(TABLE_ZOO)
    commit()
    edit("zoo/registry/registry.yaml", "models:", "models:  # all of them")
    assert reached("--since", "HEAD") == []


@pytest.mark.parametrize("keeps_lockfile", [True, False])
def test_diff_against_a_ref(keeps_lockfile, sample, cli):
    if not keeps_lockfile:
        os.remove("zoo-index.lock")
    commit()
    assert cli("diff", "HEAD", "--json").json == []
    config = "modelzoo/models/vit/config.py"
    edit(config, "patch_size: int = 4", "patch_size: int")
    edit(config, "hidden_size: int = 192", "hidden_size: int = 384\n    depth: int = 2")
    edit(config, '    pooling: Literal["mean", "max"] = "mean"\n', "")
    edit("modelzoo/common/schedules.py", '"warmup_cosine"', '"cosine"')
    edit("modelzoo/models/vit/model.py", "class VitModel", "class Vit")
    rows = [(it["change"], it["name"], it.get("field"), it["breaking"]) for it in cli("diff", "HEAD", "--json").json]
    assert rows == [
        ("changed", "vit", None, False),
        ("removed", "vit", "pooling", True),
        ("changed", "vit", "patch_size", True),
        ("changed", "vit", "hidden_size", False),
        ("added", "vit", "depth", False),
        ("renamed", "cosine", None, True),
        ("changed", "modelzoo.models.vit.config.VitConfig", None, False),  # `depth` took the docstring above it
    ]
    assert "### Breaks existing YAML" in cli("diff", "HEAD", "--format", "markdown").out


def test_diff_of_two_lockfiles_sees_choices_bounds_and_nested_fields(sample, cli):
    shutil.copy("zoo-index.lock", "old.lock")
    edit("modelzoo/common/config.py", '"relu", ', "")
    edit("modelzoo/common/config.py", "le=1", "le=0.5")
    edit("modelzoo/common/config.py", "mean: float = 0.0", "mean: float = 1.0")
    cli("build")
    rows = [it for it in cli("diff", "old.lock", "zoo-index.lock", "--json").json if it["name"] == "gptj"]
    assert [(it["field"], it["detail"], it["breaking"]) for it in rows] == [
        ("activation", "no longer accepts 'relu'", True),
        ("dropout", "must now be >= 0, <= 0.5", True),
        ("initializer.mean", "default 0.0 -> 1.0", False),
    ]
    assert "neither a lockfile nor a git ref" in cli("diff", "absent.lock").err
