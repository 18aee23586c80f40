"""`zoo-index config`, and the tree that it prints."""

import os

import pytest
from kit import write

from indexer.configs import formats
from indexer.configs.loading import FileAccess
from indexer.configs.tree import tables
from indexer.frameworks.openmmlab.loading import PythonConfigLoader

BASE = """
rate = 0.1
norm = dict(type="BN")
model = dict(type="Detector", backbone=dict(type="Stack", depth=18, norm=norm), heads=[dict(size=1), dict(size=2)])
"""
MODEL = {
    "type": "Detector",
    "backbone": {"type": "Stack", "depth": 18, "norm": {"type": "BN"}},
    "heads": [{"size": 1}, {"size": 2}],
}


@pytest.fixture
def child(cli):
    def call(text, *options):
        write({"base.py": BASE, "child.py": '_base_ = "base.py"\n' + text})
        return cli("config", "child.py", "--json", *options)

    return call


@pytest.mark.parametrize(
    ("text", "backbone"),
    [
        ("model = dict(backbone=dict(depth=50))", {**MODEL["backbone"], "depth": 50}),
        ("model = dict(backbone=dict(_delete_=True, type='Flat'))", {"type": "Flat"}),
        ("model = dict(backbone=None)", None),
        ("norm = dict(type='GN')", MODEL["backbone"]),
        ("_base_.model.backbone.pop('norm')", {"type": "Stack", "depth": 18}),
        ("_base_.model.backbone.norm.type = 'GN'", {**MODEL["backbone"], "norm": {"type": "GN"}}),
        ("_base_.model.update(backbone=dict(depth=3))", {**MODEL["backbone"], "depth": 3}),
        ("model = dict(backbone=dict(depth={{_base_.rate}}))", {**MODEL["backbone"], "depth": 0.1}),
        ("model = dict(backbone=dict(stem=dict(_delete_=True)))", {**MODEL["backbone"], "stem": {"_delete_": True}}),
    ],
)
def test_a_child_changes_its_base(child, text, backbone):
    assert child(text).json["model"] == {**MODEL, "backbone": backbone}


def test_a_change_to_the_base_does_not_reach_other_configs(cli):
    write({"base.py": BASE, "one.py": "_base_ = 'base.py'\nfor head in _base_.model.heads:\n    head.size = 9\n"})
    loader = PythonConfigLoader(FileAccess())
    assert [head["size"] for head in loader.load(os.path.abspath("one.py")).values["model"]["heads"]] == [9, 9]
    assert loader.load(os.path.abspath("base.py")).values["model"] == MODEL


@pytest.mark.parametrize(
    "code",
    [
        "x = [i * 2 for i in range(5) if i % 2]",
        "x = {f'layer.{i:02d}': dict(rate=0.5**i) for i in range(2)}",
        "x = [1 << 30, 12 >> 2]",
        "a = dict(b=1)\nx = dict(a, **{'c': [*a.values(), 2][::-1]})",
        "import os.path as osp\nx = osp.join('a', 'b%d' % 3, '{}.txt'.format('c'))",
        "x = []\nfor n, (a, b) in enumerate(zip('ab', (1, 2))):\n    if n == 0:\n        continue\n    x += [a * b]",
        "import copy\na = [dict(b=1)]\nx = copy.deepcopy(a)\na[0]['b'] = 2",
        "x = None or (3 if 'a' in dict(a=1) else 4)",
    ],
)
def test_python_is_worked_out_as_python_would(child, code):
    names = {}
    exec(code, names)
    assert child(code).json["x"] == names["x"]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("x = open('ran', 'w')", "<open('ran', 'w')>"),
        ("x = 9 ** 9 ** 9", "<9 ** 9 ** 9>"),
        ("x = [0] * 10**9", "<[0] * 10**9>"),
        ("x = '{0.__class__}'.format(1)", "<'{0.__class__}'.format(1)>"),
        ("import os\nx = 1\nif os.getenv('A'):\n    x = 2", "<unknown>"),
        ("x = dict(a=1)\ndef change():\n    x['a'] = 2\nchange()", {}),
    ],
)
def test_what_cannot_be_worked_out_is_unknown(child, code, value):
    assert child(code).json["x"] == value
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = dict(heads=dict(size=3))", "child.py:2:14: 'heads' is a dict here and a list in the base"),
        ("x = {{_base_.rat}}", "no base sets rat; did you mean 'rate'?"),
        ("_base_.model.neck.size = 1", "child.py:2:14: _base_.model has no key 'neck'"),
        ("x = rate * 2", "a base's variable is written _base_.rate"),
        ("x = (", "child.py:2:5: broken Python"),
        ("x = []\nx.append(x)", "limit of 100 levels"),
        ("for a in range(9999):\n    for b in range(9999):\n        c = 1", "limit of 1,000,000 steps"),
    ],
)
def test_a_config_that_does_not_load_gives_null_and_the_cause(child, text, message):
    result = child(text)
    assert (result.status, result.json) == (1, None)
    assert message in result.err


def test_a_cycle_of_bases_is_named(cli):
    write({"a.py": "_base_ = 'b.py'", "b.py": "_base_ = ['a.py']"})
    assert "the bases form a cycle: a.py -> b.py -> a.py" in cli("config", "a.py").err


def test_another_packages_base_keeps_its_scope(cli):
    write({"fruit/__init__.py": "", "fruit/.mim/configs/a/b.py": BASE, "child.py": "_base_ = 'fruit::a/b.py'"})
    assert cli("config", "child.py", "--json").json["model"] == {**MODEL, "_scope_": "fruit"}


def test_a_base_in_an_absent_package_is_noted_and_is_no_error(cli):
    write({"child.py": "_base_ = 'fruit::a/b.py'\nmodel = dict(depth=_base_.depth)"})
    result = cli("config", "child.py", "--json")
    assert (result.status, result.json) == (0, {"model": {"depth": "<_base_.depth>"}})
    assert "the configs of fruit are not installed" in result.err


def test_read_base_assigns_and_does_not_merge(cli):
    child = """
    from mmengine.config import read_base
    from fruit.models import Flat

    with read_base():
        from .base import *

    norm = dict(size=1)
    model.merge(dict(backbone=dict(_delete_=True, type=Flat)))
    """
    write({"base.py": BASE, "child.py": child})
    model = {**MODEL, "backbone": {"type": "fruit.models.Flat"}}
    assert cli("config", "child.py", "--json").json == {"rate": 0.1, "norm": {"size": 1}, "model": model}


def test_templates_are_filled_in(child, monkeypatch):
    monkeypatch.setenv("SIZE", "7")
    values = child("a = '{{fileBasenameNoExtension}}/{{$NOT_SET:data}}'\nb = {{'$SIZE:3'}}").json
    assert (values["a"], values["b"]) == ("child/data", 7)


def test_explain_gives_the_line_that_set_each_value(child):
    origins = child("model = dict(backbone=dict(depth=50))", "--explain").json["origins"]
    assert {"path": ["model", "backbone", "depth"], "file": "child.py", "line": 2} in origins
    assert {"path": ["model", "heads", 1, "size"], "file": "base.py", "line": 4} in origins


FILES = {
    "a.py": 'name = "é"\nif name:\n\tparts = [dict(é="x", type=\'Stack\'), {"size": 1.5}]\n',
    "a.yaml": "name: é\nparts:\n  - {é: &x \"x\", 'type': Stack}\n  - size: 1.5\n",
    "a.json": '{"name": "é",\n "parts": [{"é": "x", "type": "Stack"}, {"size": 1.5}]}\n',
    "a.toml": 'name = "é" # [not] = "this"\n[[parts]]\n"é" = \'x\'\ntype = """Stack"""\n[[parts]]\nsize = 1.5\n',
    "b.toml": 'name = "é"\nparts = [\n  {"é" = "x", type = "Stack"},\n  {size = 1.5},\n]\n',
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("save", [lambda text: text, lambda text: "\ufeff" + text.rstrip().replace("\n", "\r\n")])
def test_each_key_and_text_has_its_exact_range_however_the_file_was_saved(name, save):
    data = save(FILES[name]).encode()
    values = (
        PythonConfigLoader(FileAccess(lambda path: data)).load(name).values
        if name.endswith(".py")
        else formats.read(name, data)
    )
    assert values == {"name": "é", "parts": [{"é": "x", "type": "Stack"}, {"size": 1.5}]}
    lines = FILES[name].splitlines()
    for table in tables(values):
        texts = [(value, value.place) for value in table.values() if isinstance(value, str)]
        for text, place in [*((key, table.places[key]) for key in table), *texts]:
            assert lines[place.line - 1][place.column - 1 : place.end_column - 1] == text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("a.json", '{\n"a": }', "a.json:2:6: broken JSON"), ("a.toml", "a = 1\nb = ?", "a.toml:2:5: broken TOML")],
)
def test_broken_data_is_refused_at_its_line(cli, name, text, message):
    write({name: text})
    assert message in cli("config", name).err


def test_other_formats_are_printed_as_yaml(cli):
    write({"a.toml": "[model.head]\nsizes = [1, 2]\nname = 'no'\n"})
    assert cli("config", "a.toml").out == "model:\n  head:\n    sizes: [1, 2]\n    name: 'no'\n"


def test_a_forgotten_base_is_read_again_by_its_children():
    files = {"/base.py": b"a = 1", "/child.py": b"_base_ = 'base.py'"}
    loader = PythonConfigLoader(FileAccess(files.get))
    assert loader.load("/child.py").values == {"a": 1}
    files["/base.py"] = b"a = 2"
    loader.forget("/base.py")
    assert loader.load("/child.py").values == {"a": 2}
