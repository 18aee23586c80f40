"""`config` prints one part of a config, and explains it."""

import pytest
from kit import TABLE_ZOO, write

FILES = {
    "base.py": """\
        optim_wrapper = dict(optimizer=dict(type="SGD", lr=0.02), custom_keys={"stem.norm": dict(decay=0)})
        steps = [dict(type="Load"), dict(type="Resize", scale=(640,))]
    """,
    "child.py": """\
        _base_ = "base.py"
        optim_wrapper = dict(optimizer=dict(lr=0.01))
    """,
    "plain.yaml": "model: {name: big, sizes: [1, 2]}\n",
}


@pytest.mark.parametrize(
    ("file", "key", "expected"),
    [
        ("child.py", "optim_wrapper.optimizer", "dict(\n    type='SGD',\n    lr=0.01,\n)\n"),
        ("child.py", "optim_wrapper.optimizer.lr", "0.01\n"),
        ("child.py", "steps.1.scale", "(640,)\n"),
        ("child.py", "optim_wrapper.custom_keys.stem.norm.decay", "0\n"),
        ("plain.yaml", "model", "name: big\nsizes: [1, 2]\n"),
        ("plain.yaml", "model.name", "big\n"),
    ],
)
def test_key_prints_one_part(cli, file, key, expected):
    write(FILES)
    assert cli("config", file, "--key", key).out == expected


@pytest.mark.parametrize(
    ("key", "complaint"),
    [
        ("optim_wrapper.optimiser", "child.py: optim_wrapper has no key 'optimiser'; did you mean 'optimizer'?"),
        ("model", "the config has no key 'model'; it has optim_wrapper, steps"),
        ("steps.2", "steps has no key '2'; it is a list of 2, whose items are counted from 0"),
        ("steps.0.type.name", "steps.0.type has no key 'name'; it is a single value"),
    ],
)
def test_a_key_that_is_not_there_is_named(cli, key, complaint):
    write(FILES)
    result = cli("config", "child.py", "--key", key)
    assert (result.status, result.out) == (1, "")
    assert complaint in result.err


def test_a_single_value_is_explained_by_the_line_that_set_it(cli):
    write(FILES)
    explained = cli("config", "child.py", "--key", "optim_wrapper.optimizer.lr", "--explain", "--json").json
    assert explained == {"config": 0.01, "origins": [{"path": [], "file": "child.py", "line": 2}], "defaults": []}


def test_explain_shows_the_defaults_that_a_params_file_leaves_unsaid(cli):
    write(TABLE_ZOO)
    shipped = "zoo/models/big/configs/params_base.yaml"
    assert cli("config", shipped, "--explain", "--json").json["defaults"] == [
        {"path": ["model", "width"], "source": "8"}
    ]
    lines = cli("config", shipped, "--explain", "--key", "model").out.splitlines()
    assert [line.split() for line in lines] == [
        ["name:", "big", "#", f"{shipped}:1"],
        ["#", "width:", "8", "#", "default"],
    ]
