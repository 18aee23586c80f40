"""Registrations are found by what names are bound to."""

import pytest
from kit import DIRECTORIES, IMPORT, REGISTRY, TABLE_ZOO, model, write, zoo

X = "class X: ...\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@registry.register_model(model_name=['a', 'b'])\n" + X, ["a", "b"]),
        ("@registry.register_loss('a')\n@registry.register_dataset('b')\n" + X, ["a", "b"]),
        (X + "for n in range(3):\n    if n == 1: continue\n    registry.register_loss(f'l{n:02d}')(X)", ["l00", "l02"]),
        (X + "[registry.register_loss(n.upper())(X) for n in 'a b'.split()]", ["A", "B"]),
        (X + "N = 'a'\nregistry.register_loss(N)(X)\nN = 'b'\nregistry.register_loss(N)(X)", ["a", "b"]),
        (
            X + "registry.register_loss('%s_%d' % ('a', 1))(X)\nregistry.register_loss('{}!'.format('b'))(X)",
            ["a_1", "b!"],
        ),
        (X + "registry.register_loss(**{'name': 'a'})(X)\nregistry.register_loss(*['b'])(X)", ["a", "b"]),
        (X + "def all_of():\n    registry.register_loss('a')(X)\nall_of()", ["a"]),
        (X + "def test_it():\n    registry.register_loss('no')(X)\n" + model("a"), ["a"]),
        (X + "registry.register_loss(X.__name__.lower())(X)", ["x"]),
        (X + "import functools\nfunctools.partial(registry.register_loss, 'a')()(X)", ["a"]),
        (X + "getattr(registry, 'register_loss')('a')(X)", ["a"]),
        (
            "class M(type):\n    def __init__(cls, name, *_):\n        registry.register_loss(name)(cls)\nclass A(metaclass=M): ...\nclass B(A): ...",
            ["A", "B"],
        ),
        (model("a") + "registry = object()\n" + model("no"), ["a"]),
        (model("a") + model("b") + "registry.unregister('model', 'a')", ["b"]),
        (model("a") + "# " + "@registry.register_loss('no')\n'''\n" + model("no") + "'''", ["a"]),
        (model("a") + "import typing as t\nif t.TYPE_CHECKING:\n    registry.register_loss('no')(Model)", ["a"]),
        (model("a") + "if __name__ == '__main__':\n    registry.register_loss('no')(Model)", ["a"]),
        (model("a") + "class Other:\n    def register_model(self, n): ...\nregistry = Other()\n" + model("no"), ["a"]),
        (model("a") + "from elsewhere.registry import register_model\n@register_model('no')\n" + X, ["a"]),
        (
            "class Base:\n    def __init_subclass__(cls, key):\n        registry.register_loss(key)(cls)\n"
            "class A(Base, key='a'): ...",
            ["a"],
        ),
        (
            X
            + "match 'b':\n    case 'a' | 'b': registry.register_loss('a')(X)\n    case _: registry.register_loss('no')(X)",
            ["a"],
        ),
    ],
)
def test_what_importing_would_register(source, expected, names, findings):
    zoo(a=source)
    assert names("zoo") == expected
    assert findings("zoo") == []


def test_a_file_that_never_says_register_is_still_read(names):
    zoo(one="add = registry.register_loss")
    write(
        {
            "zoo/two.py": "from zoo.one import add as put\ndef loss(name):\n    return put('my_' + name)",
            "zoo/three.py": "from zoo.two import *",
            "zoo/four.py": "from zoo import three\n@three.loss('a')\nclass A: ...",
        }
    )
    assert names("zoo") == ["my_a"]


def test_a_registry_outside_the_tree_and_the_spellings_of_the_manual(cli, index):
    write(
        {
            "mine/__init__.py": """
                import os
                from modelzoo.common.registry import registry
                cwd = os.getcwd()
                registry.register_path("model_path", os.path.join(cwd, "models"))
                registry.register_path("dataloader_path", os.path.join(cwd, "input"))
            """,
            "mine/models/a/model.py": """
                from cerebras.modelzoo.common.registry import *
                @registry.register_model("a", dataloaders=["P"])
                class A: ...
            """,
            "mine/input/PProcessor.py": """
                import modelzoo.common.registry as module
                @module.Registry.register_datasetprocessor("P")
                class P: ...
            """,
        }
    )
    rows = index("mine")
    assert [(row["name"], row["loaded"]) for row in rows] == [("P", True), ("a", True)]
    assert len({row["registry"] for row in rows}) == 1
    answer = cli("describe", "a", "--json").json
    assert (answer["data_processors"], answer["run_path"]) == (["P"], "mine/models/a")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("os.environ['NAME']", "the environment"),
        ("other.NAME", "outside the indexed tree"),
        ("'a' if other.FLAG else 'b'", "condition"),
        ("UNDEFINED", "not defined"),
        ("'x' * 10**9", "larger than the limit"),
        ("forever()", "steps"),
    ],
)
def test_a_name_that_cannot_be_worked_out_is_reported(name, reason, cli, names):
    zoo(a=f"import os, other\ndef forever():\n    while True: pass\n@registry.register_loss({name})\n{X}{model('a')}")
    assert names("zoo") == ["a"]
    (finding,) = cli("check", "--format", "json").json
    assert (finding["rule"], finding["severity"], finding["line"], finding["column"]) == (
        "dynamic-registration",
        "note" if reason in ("steps", "outside the indexed tree") else "warning",  # the author has nothing to mend
        5,
        2,
    )
    assert reason in finding["message"]


def test_a_method_that_cannot_be_worked_out_is_reported(names, findings):
    zoo(a="import os\n" + model("a"), b=X + "import os\ngetattr(registry, 'register_' + os.name)('b')(X)")
    assert (names("zoo"), findings()) == (["a"], [("dynamic-registration", "warning")])


def test_the_known_names_of_a_list_are_kept(names, findings):
    zoo(a="import other\n@registry.register_model(['a', *other.NAMES])\n" + X)
    assert names("zoo") == ["a"]
    assert findings() == [("dynamic-registration", "warning")]


def test_directories_decide_what_is_loaded(cli, index):
    zoo(
        models__a__model="from . import helper\nimport sys\nif sys.argv:\n    from . import maybe\n" + model("a"),
        models__a__helper=model("imported"),
        models__a__maybe=model("maybe"),
        models__a__other=model("unmatched"),
        outside=model("outside"),
    )
    write({"zoo/__init__.py": DIRECTORIES})
    loaded = {row["name"]: row["loaded"] for row in index("zoo")}
    assert loaded == {"a": True, "imported": True, "maybe": None, "unmatched": False, "outside": False}
    assert cli("describe", "a", "--json").json["run_path"] == "zoo/models/a"
    assert cli("describe", "imported", "--json").json["run_path"] is None


def test_an_import_of_an_unknown_name_makes_loaded_unknown(index):
    zoo(plugins__a=model("a"), b=model("b"))
    write(
        {"zoo/__init__.py": DIRECTORIES + "import importlib\nimportlib.import_module('zoo.plugins.' + os.environ['P'])"}
    )
    assert {row["name"]: row["loaded"] for row in index("zoo")} == {"a": None, "b": False}


def test_import_cycles_do_not_lose_bases(cli, index):
    zoo(
        a="class Base: ...\nfrom zoo.b import Child\n" + model("a"),
        b="from zoo.a import Base\n@registry.register_model('b')\nclass Child(Base): ...",
    )
    index("zoo")
    assert cli("describe", "b", "--json").json["bases"] == ["zoo.a.Base"]


def test_losses_and_dependencies(cli, index):
    zoo(
        losses="import scipy.stats\n" + "".join(f"@registry.register_loss('{n}')\nclass {n}: ...\n" for n in "ABCD"),
        a="""
            import json, torch.nn
            from zoo import losses
            try:
                import optional
            except ImportError:
                optional = None
            class Base:
                def make(self):
                    import lazy
                    from zoo.losses import B as Local
                    return losses.A(), Local()  # not losses.C
            @registry.register_model("a")
            class Model(Base):
                def forward(self):
                    return "losses.D"
        """,
    )
    index("zoo")
    answer = cli("describe", "a", "--json").json
    assert (answer["losses"], answer["dependencies"]) == (["A", "B"], ["scipy", "torch"])


def test_the_table_era(cli, index):
    write(TABLE_ZOO)
    write(
        {
            "zoo/more.py": IMPORT
            + "class More: ...\nregistry.register_model(name='more', path='zoo.more.More', data_processor_paths=['zoo.data.Text'])"
        }
    )
    rows = index("zoo")
    assert [f"{row['kind']}:{row['name']}" for row in rows] == [
        "datasetprocessor:Audio", "datasetprocessor:Text", "loss:Plain", "model:big", "model:more", "model:small"
    ]  # fmt: skip
    assert {row["registry"] for row in rows} == {"zoo.registry.registry.registry"}
    big, small, audio = (cli("describe", name, "--json").json for name in ("big", "small", "Audio"))
    assert (big["run_path"], big["yaml_configs"], big["data_processors"]) == (
        "zoo/models/big",
        ["base"],
        ["Text", "Audio"],
    )
    assert (small["config"], small["losses"]) == ("zoo.models.small.model.SmallConfig", ["Plain"])
    assert (audio["config"], audio["used_by"]) == ("zoo.data.AudioConfig", ["model:big"])


@pytest.mark.parametrize("root", [".", "src", "src/acme/zoo", "zoo"])
def test_a_package_is_named_as_its_own_imports_name_it(root, index):
    home = "zoo" if root == "zoo" else "src/acme/zoo"
    files = {
        "__init__.py": "",
        "registry.py": REGISTRY,
        "models/a/model.py": IMPORT.replace("zoo", "acme.zoo") + model("a"),
    }
    write(files, home)
    assert [row["target"] for row in index(root)] == ["acme.zoo.models.a.model.Model"]


def test_the_zoos_registry_is_known_by_its_place_whatever_its_class(names):
    write({"modelzoo/__init__.py": "", "modelzoo/common/registry.py": REGISTRY.replace("Registry", "Catalogue")})
    write({"modelzoo/a.py": "from .common.registry import registry\n" + model("a")})
    assert names("modelzoo") == ["a"]


def test_a_loose_file_is_not_named_for_its_clone(index):
    write({"plugin.py": "from cerebras.modelzoo.common.registry import registry\n" + model("a")})
    assert [row["target"] for row in index(".")] == ["plugin.Model"]


def test_converters_made_by_a_factory(cli, index):
    zoo(
        a=model("a/b"),
        tools__checkpoint_converters__registry="""
            class Versions:
                def __init__(self, *names): self.names = names
            class Base:
                @staticmethod
                def formats(): return Versions("hf"), Versions("v1", "v2")
            def make(base, formats=None):
                class Made(base): ...
                if formats:
                    Made.formats = staticmethod(lambda: formats)
                return Made
            Same, Other = make(Base), make(Base, (Versions("v2"), Versions("v3")))
            converters = {"a-b": [Same, Other]}
            _model_aliases = {"a-b": "a/b"}
        """,
    )
    index("zoo")
    found = cli("describe", "a/b", "--json").json["converters"]
    assert [(it["model"], it["formats"], it["target"].split(".")[-1]) for it in found] == [
        ("a-b", [["hf"], ["v1", "v2"]], "Same"),
        ("a-b", [["v2"], ["v3"]], "Other"),
    ]


def test_a_class_is_no_registry_just_because_a_pattern_fits_any_name(findings):
    write(
        {
            "shed/__init__.py": """
                import os
                from mmengine.registry import MODELS

                @MODELS.register_module()
                class Saw:
                    def cut(self): ...

                ACTION = getattr(Saw, os.environ["ACTION"])
            """
        }
    )
    assert findings("shed") == []
