"""`--set` on a Python config gives and refuses what `--cfg-options` does in the real mmengine."""

import argparse
import random

import pytest
from kit import seeds, write
from mmengine.config import Config, DictAction
from orchard import write_project

from indexer.configs.loading import FileAccess
from indexer.configs.tree import ConfigError, Place
from indexer.frameworks.openmmlab.loading import PythonConfigLoader
from indexer.frameworks.openmmlab.overrides import apply_options, read_options
from indexer.frameworks.protocol import CommandWord
from indexer.plumbing.paths import absolute

CONFIG = """
    a = dict(a=1, b=dict(a="text"), steps=[dict(a=1), [dict(b=2)], 3])
    b = None
    steps = (dict(a=1),)
"""
KEYS = ["a", "a", "a", "b", "steps", "steps", "0", "1", "2", "5", "new", "_delete_"]
PIECES = [*"[]()',,, ", "1", "1e-3", "true", "None", "x", "[1,2]", "(a,b)"]


def by_mmengine(config, words):
    try:
        options = argparse.Namespace()
        DictAction([], "given")(None, options, words)
        changed = Config(config.to_dict())
        changed.merge_from_dict(options.given)
    except (AssertionError, AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return "refused"
    return changed.to_dict()


def by_us(values, words):
    try:
        return apply_options(values, read_options([CommandWord(word, Place("--set")) for word in words]))
    except ConfigError:
        return "refused"


def random_word(dice):
    key = ".".join(dice.choices(KEYS, k=dice.randint(1, 4)))
    return key + dice.choice(["="] * 20 + [""]) + "".join(dice.choices(PIECES, k=dice.randint(0, 3)))


@pytest.mark.parametrize("seed", seeds(3))
def test_random_options_are_merged_as_in_mmengine(seed):
    write({"config.py": CONFIG})
    config = Config.fromfile("config.py")
    values = PythonConfigLoader(FileAccess()).load(absolute("config.py")).values
    dice = random.Random(seed)
    for _ in range(150):
        words = [random_word(dice) for _ in range(dice.randint(1, 2))]
        # By their text, so that the order of keys counts, and 1 is neither 1.0 nor True.
        assert repr(by_us(values, words)) == repr(by_mmengine(config, words)), words


def test_config_prints_the_changed_values(cli):
    write_project()
    words = ["--set", "model.stem.depth=50", "--set", "model.heads.0.classes=(1,2)"]
    model = cli("config", "configs/base.py", "--json", *words).json["model"]
    assert model["stem"] == {"type": "Stem", "depth": 50}
    assert model["heads"] == [{"type": "Head", "classes": [1, 2]}]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("model.stem.frozen=True", []),
        ("work_dir=runs/one", []),
        ("model.stem.dept=50", [("unknown-key", "error")]),
        ("model.heads.0.type=Haed", [("unknown-name", "error")]),
        ("model.heads.1.classes=2", [("invalid-config", "error")]),
        ("modle.stem.depth=50", [("unknown-key", "warning")]),
    ],
)
def test_validate_checks_the_changed_config(cli, word, expected):
    write_project()
    found = cli("validate", "configs/base.py", "--set", word, "--format", "json").json
    assert [(row["rule"], row["severity"]) for row in found if row["severity"] != "note"] == expected
