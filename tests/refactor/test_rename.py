"""`rename`."""

import os
from pathlib import Path

import pytest
from kit import ORCHARD, TABLE_ZOO, commit, git, model, python, write, zoo

BUILD = """
import json, runpy, sys
sys.path.insert(0, ".")
import orchard.extra.thorns
from orchard.registry import MODELS
configs = ["configs/_base_/tree.py", "configs/wide.py", "configs/long.py"]
built = [type(MODELS.build(runpy.run_path(it)["model"]).stem).__name__ for it in configs]
print(json.dumps([sorted(MODELS.held), built]))
"""


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts}


@pytest.fixture
def renamed(cli):
    def call(*args):
        done = cli("rename", *args, "--write")
        assert done.status == 0, done.err
        return done.err

    return call


@pytest.fixture
def refusal(cli):
    def call(*args):
        before, done = files(), cli("rename", *args, "--write")
        assert done.status == 2
        assert files() == before
        return done.err

    return call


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


def test_python_keeps_its_encoding_and_line_endings(renamed):
    zoo()
    text = "# coding: latin-1\r\nfrom zoo.registry import registry\r\né = 1; registry.register_model('a')(int)"
    write({"zoo/a.py": text.encode("latin-1")})
    renamed("a", "b")
    assert Path("zoo/a.py").read_bytes() == text.replace("'a'", "'b'").encode("latin-1")


def test_the_default_is_a_diff_that_git_applies(cli, renamed):
    write(ORCHARD)
    commit()
    before, diff = files(), cli("rename", "Stem", "Twig").out
    assert files() == before
    Path("../rename.diff").write_bytes(diff.encode())
    git("apply", "../rename.diff")
    assert python(BUILD)[1] == ["Twig", "Twig", "LongStem"]
    renamed("Twig", "Stem")
    assert files() == before


def test_places_that_were_not_followed_are_listed_and_left(renamed):
    more = {
        "tool.py": "def pick(library):\n    print('Stem')\n    return library.Stem\n",
        "run.sh": "python train.py --stem Stem  # the Stem\n",
        "broken.py": "from orchard.models import Stem\ndef (",
    }
    write(ORCHARD | more)
    listed = [line.split(": ")[0].strip() for line in renamed("Stem", "Twig").splitlines() if line.startswith("  ")]
    assert listed == ["broken.py:1:28", "run.sh:1:24", "tool.py:2:12", "tool.py:3:20"]
    assert {name: Path(name).read_text() for name in more} == more


def test_configs_beside_the_roots_are_listed(renamed):
    write(ORCHARD)
    assert "configs/long.py:1:43: it is outside the sources" in renamed("long", "tall", "orchard")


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
        @registry.register_config("a")
        class Config: ...
        @registry.register_model("a", datasetprocessor=["text"])
        class Model: ...
    """
    zoo(a=source)
    renamed("a", "b")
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


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Stem", "long", "already registered at orchard/models/stems.py:11"),
        ("Stem", "LongStem", "orchard/extra/thorns.py:5 already has a LongStem"),
        ("Stem", "a-b", "must be a Python identifier"),
        ("long", "a'b", "use only letters"),
        ("long", "long", "has that name already"),
        ("Stm", "Twig", "did you mean 'Stem'"),
    ],
)
def test_a_clash_or_a_bad_name_is_refused(old, new, cause, refusal):
    write(ORCHARD)
    assert cause in refusal(old, new)


def test_a_name_that_yaml_would_not_read_as_text_is_refused(refusal):
    write(TABLE_ZOO)
    assert "YAML would not read that as text" in refusal("big", "1.5")


def test_a_name_from_outside_the_tree_is_refused(refusal):
    library = {f"../site/{name}": text for name, text in ORCHARD.items() if name.startswith("orchard/")}
    own = "from orchard.registry import MODELS\n@MODELS.register_module()\nclass Mine: ...\n"
    write(library | {"mine.py": own})
    assert "registered outside the tree, by orchard.models.stems" in refusal("Stem", "Twig", "--python", "../site")


def test_a_computed_name_is_refused(refusal):
    zoo(a="for size in 'sl':\n    registry.register_model('net_' + size)(int)\n")
    assert "computed" in refusal("net_s", "net_small")


def test_a_change_that_would_alter_another_name_is_refused(refusal):
    zoo(a="NAME = 'a'\n" + model("?").replace("'?'", "NAME") + model("?", "Big").replace("'?'", "NAME + '_big'"))
    assert "would lose model 'a_big'" in refusal("a", "b")


def test_a_failure_half_way_leaves_every_file_as_it_was(refusal, monkeypatch):
    write(ORCHARD)
    replace = os.replace

    def fail_at_stems(source, target):
        if str(target).endswith("stems.py"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_at_stems)
    assert "stems.py: No space left on device; nothing was changed" in refusal("Stem", "Twig")
