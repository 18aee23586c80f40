"""A name that is handed to an installed library is judged by that library's own lookup."""

import pytest
from kit import write

from indexer.interpreter import thrift

pytestmark = pytest.mark.usefixtures("site")

NO_GOATT = "barn 2.1 has no model 'goatt'; did you mean 'goat'?"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ('barn.create("goat")', []),
        ('barn.create("GOAT", horns=3)', []),
        ('barn.create("goat.white")', []),
        ('barn.create(name="goatt")', [f"error: {NO_GOATT}"]),
        ('barn.create("goatt.white")', [f"error: {NO_GOATT}"]),
        ('barn.create("goat.black")', ["error: barn 2.1 has no model 'goat.black'; register it, or name another"]),
        ('barn.build({"type": "goatt"})', [f"error: {NO_GOATT}"]),
        ('barn.MODELS["goatt"]', [f"error: {NO_GOATT}"]),
        ('barn.find("goatt")', []),
        ('barn.create("")', []),
    ],
)
def test_a_name_is_treated_as_the_library_treats_it(check, call, expected):
    assert check({"train.py": f"import barn\n{call}"}) == expected


@pytest.mark.parametrize("arguments", ['"hub:some/one"', '"goatt", strict=False'])
def test_a_name_that_the_library_does_not_surely_refuse_leaves_a_note(check, arguments):
    (note,) = check({"train.py": f"import barn\nbarn.create({arguments})"})
    assert note.startswith("note: ") and "what barn.create does with it" in note


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("def load(name): return create(name)\ndef main(): load('goatt')", "error"),
        ("class Net:\n    def __init__(self, name): create(name)\ndef main(): Net('goatt')", "error"),
        ("from names import NAME\ndef main(): create(NAME)", "error"),
        ("import names\ndef main(): create(names.NAME)", "error"),
        ("def load(name='goatt'): return create(name)", "warning"),
        ("SIZES = {'small': 'goatt', 'large': 'sheep'}\ndef load(size): return create(SIZES[size])", "warning"),
        ("class Settings:\n    trunk: str = 'goatt'\ndef main(): create(Settings().trunk)", "warning"),
    ],
    ids=["wrapper", "constructor", "imported constant", "module's constant", "default", "table", "class attribute"],
)
def test_a_constant_is_followed_through_the_projects_own_code(check, code, severity):
    files = {"train.py": f"from barn import create\n{code}", "names.py": "NAME = 'goatt'"}
    assert check(files) == [f"{severity}: {NO_GOATT}"]


def test_a_name_in_a_config_is_checked(check):
    script = """
        import sys, barn, yaml

        if __name__ == "__main__":
            config = yaml.safe_load(open(sys.argv[1]))
            barn.create(config["model"]["name"])
    """
    configs = {"a.yaml": "model: {name: Goat}", "b.yaml": "model: {name: goatt}"}
    assert check({"train.py": script} | configs) == [f"error: {NO_GOATT}"]


def test_a_caught_error_is_no_fault(check):
    code = """
        import barn
        try:
            barn.create("goatt")
        except LookupError:
            pass
    """
    assert [found.partition(":")[0] for found in check({"train.py": code})] == ["note"]


def test_a_module_that_the_library_does_not_load_counts_once_the_project_imports_it(check):
    assert check({"train.py": "import barn\nbarn.create('llama')"})[0].startswith("error: barn 2.1 has no model")
    assert check({"train.py": "import barn.rare\nbarn.create('llama')"}) == []


def test_the_projects_own_names_go_through_the_lookup_too(check):
    code = """
        import barn

        @barn.register("mule", variants=["grey"])
        class Mule: ...

        barn.create("Mule")
        barn.create("mule.grey")
        barn.create("mulee")
    """
    assert check({"train.py": code}) == ["error: barn 2.1 has no model 'mulee'; did you mean 'mule'?"]


def test_a_name_that_the_project_registers_in_a_function_leaves_a_note(check):
    code = """
        import barn

        def main():
            barn.register("mule")(object)
            barn.create("MULE")

        main_entry = main
    """
    assert check({"train.py": code}) == [
        "note: 'mule' is not checked: the registration at train.py:5 cannot be worked out without running it"
    ]


def test_a_registry_that_is_an_object_is_asked_by_its_methods(check, site):
    library = {
        "kit/__init__.py": "from . import tools\nfrom .shelves import TOOLS",
        "kit/base.py": """
            class Shelf:
                def __init__(self):
                    self._held = {}

                def add(self, cls):
                    self._held[cls.__name__] = cls
                    return cls

                def __getitem__(self, name):
                    return self._held[name]

                def make(self, name):
                    return self[name.title()]()
        """,
        "kit/shelves.py": "from .base import Shelf\nTOOLS = Shelf()",
        "kit/tools.py": "from .shelves import TOOLS\n@TOOLS.add\nclass Saw: ...\n@TOOLS.add\nclass Drill: ...",
    }
    write(library, site)
    script = "from kit import TOOLS\nTOOLS.make('saw')\nTOOLS['Drill']\nTOOLS['saw']"
    assert check({"train.py": script}) == ["error: kit has no tool 'saw'; did you mean 'Saw'?"]


def test_a_name_that_the_library_holds_is_a_duplicate(check):
    code = """
        import barn

        @barn.register("sheep")
        class Mine: ...
    """
    (found,) = check({"mine.py": code})
    assert found.startswith("error: model 'sheep' is already registered by barn, as barn.goat.Sheep")


RESERVED = """
    BUILT_IN = {"bert": "BertConfig"}
    EXTRA = {}

    def register(name, cls, exist_ok=False):
        if name in BUILT_IN and not exist_ok:
            raise ValueError(name)
        EXTRA[name] = cls
"""


@pytest.mark.parametrize(
    ("statement", "is_duplicate"),
    [
        ("auto.register('bert', Mine)", True),
        ("def setup(): auto.register(Mine.model_type, Mine)", True),
        ("auto.register('mine', Mine)", False),
        ("auto.register('bert', Mine, exist_ok=True)", False),
        ("try: auto.register('bert', Mine)\nexcept ValueError: pass", False),
    ],
)
def test_a_registrar_that_keeps_its_own_names_apart_refuses_them(check, site, statement, is_duplicate):
    write({"auto.py": RESERVED}, site)
    found = check({"mine.py": f"import auto\nclass Mine:\n    model_type = 'bert'\n{statement}"})
    expected = "error: 'bert' is already registered by auto; choose another name; auto.register raises an error"
    assert found == ([expected] if is_duplicate else [])


PLUG_IN = """
    import barn

    @barn.register("yak")
    class Yak: ...

    def add_more():
        barn.register("camel")(Yak)
"""


def test_an_imported_plug_in_is_read(check, site):
    write({"hills/__init__.py": PLUG_IN}, site)
    found = check({"train.py": "import barn, hills\nfor name in ('Yak', 'camel', 'zebra'): barn.create(name)"})
    assert sorted(found) == [
        "error: barn 2.1 has no model 'zebra'; register it, or name another",
        "note: 'camel' is not checked: what hills registers cannot be worked out without running it",
    ]


def test_a_plug_in_counts_by_its_entry_point_and_not_by_being_installed(check, site):
    write({"hills/__init__.py": PLUG_IN}, site)
    script = {"train.py": "import barn\nbarn.create('camel')"}
    assert check(script) == ["error: barn 2.1 has no model 'camel'; register it, or name another"]
    write({"hills-1.dist-info/entry_points.txt": "[barn.models]\nhills = hills:add_more"}, site)
    assert check(script) == []


def install_timm(site, listing):
    registry = """
        _model_entrypoints = {}

        def generate_default_cfgs(cfgs): ...

        def register_model(fn):
            _model_entrypoints[fn.__name__] = fn
            return fn

        def create_model(name, pretrained_cfg=None):
            return _model_entrypoints[name.partition(".")[0]]()
    """
    models = f"""
        from ._registry import register_model, generate_default_cfgs, create_model

        {listing}

        @register_model
        def pebble(): ...
    """
    files = {"__init__.py": "from .models import create_model", "models/__init__.py": models}
    write(files | {"models/_registry.py": registry}, site / "timm")


@pytest.mark.parametrize(
    "listing",
    [
        'c = generate_default_cfgs({"pebble.web9k*": None, "pebble.selfsup": None})',
        'c = {"pebble.web9k*": None, "pebble.selfsup": None}; c = generate_default_cfgs(c)',
        'c = generate_default_cfgs({f"pebble.{tag}": slow(tag) for tag in ("web9k*", "selfsup")})',
        """
        c = {"rock.web9k*": None, "rock.selfsup": None}
        for key in list(c):
            c[key.replace("rock", "pebble")] = None
        c = generate_default_cfgs(c)
        """,
    ],
)
def test_a_wrong_tag_is_found_where_a_profile_says_how_tags_are_listed(check, site, listing):
    install_timm(site, listing)
    script = """
        from timm import create_model
        create_model("pebble.web9k")
        create_model("pebble.anything", pretrained_cfg={})
        create_model("pebble.selfsupp")
    """
    assert check({"train.py": script}) == ["error: timm has no model 'pebble.selfsupp'; did you mean 'pebble.selfsup'?"]


def test_a_tag_gets_a_note_where_some_are_only_known_at_run_time(check, site):
    listing = """
        import os
        c = {"pebble.web9k": None}
        c["pebble." + os.environ["TAG"]] = None
        c = generate_default_cfgs(c)
    """
    install_timm(site, listing)
    (note,) = check({"train.py": "import timm; timm.create_model('pebble.selfsup'); timm.create_model('pebble')"})
    assert note.startswith("note: ") and "'pebble.selfsup'" in note


def test_a_reply_does_not_depend_on_how_many_questions_came_before(check, monkeypatch):
    monkeypatch.setattr(thrift, "FRUITLESS_STEPS", 500)
    monkeypatch.setattr(thrift, "FRUITLESS_STEPS_PER_FUNCTION", 100)
    calls = "".join(f"barn.create('goat{number}')\n" for number in range(40))
    assert [found.partition(":")[0] for found in check({"train.py": f"import barn\n{calls}"})] == ["error"] * 40


def test_the_summary_says_that_a_library_or_the_environment_is_missing(cli, monkeypatch):
    write({"train.py": "import gymnasium as gym\ngym.make('CartPole-v1')"})
    assert cli("check").err.splitlines()[-1] == (
        "not checked: 'CartPole-v1', as gymnasium is not installed (install it, or name its environment with --python)"
    )
    monkeypatch.delenv("PYTHONPATH")
    assert cli("check").err.splitlines()[-1] == (
        "not checked: 'CartPole-v1', as no environment was found to read gymnasium from"
        " (activate one that has it, or name one with --python)"
    )


def test_a_lookup_whose_error_lists_hundreds_of_names_is_one_all_the_same(check, site):
    entries = "".join(f"'breed{number}': Breed, " for number in range(600))
    library = f"""
        class Breed: ...

        BREEDS = {{{entries}}}

        def create(name):
            if name not in BREEDS:
                raise ValueError(f"choose from {{[known.upper() for known in BREEDS]}}")
            return BREEDS[name]()
    """
    write({"kennel/__init__.py": library}, site)
    (error,) = check({"train.py": "import kennel\nkennel.create('breed7')\nkennel.create('bred7')"})
    assert error.startswith("error: kennel has no breed 'bred7'")


def test_a_name_that_is_sought_among_mere_data_leaves_a_note(check, site):
    library = """
        CLASS_NAMES = {"collie": "CollieConfig"}

        def for_breed(name):
            if name not in CLASS_NAMES:
                raise ValueError(name)
            return globals()[CLASS_NAMES[name]]()
    """
    write({"kennel/__init__.py": library}, site)
    (note,) = check({"train.py": "import kennel\nkennel.for_breed('colie')"})
    assert note.startswith("note: 'colie' is not checked: what kennel.for_breed accepts")
