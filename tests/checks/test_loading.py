"""Which registrations count as loaded, and which of those that are not get a warning."""

import pytest
from kit import write

POND = {
    "pond/__init__.py": "from . import fish",
    "pond/registry.py": """
        FISH = {}

        def register(cls):
            FISH[cls.__name__] = cls
            return cls
    """,
    "pond/fish/__init__.py": "from .carp import Carp",
}


def fish(name):
    return f"from pond.registry import register\n\n@register\nclass {name}: ...\n"


@pytest.fixture(autouse=True)
def pond(workplace):
    write(POND | {"pond/fish/carp.py": fish("Carp")})


@pytest.mark.parametrize("count", [1, 2, 3, 10])
def test_each_forgotten_file_is_reported_however_many_there_are(count, findings):
    write({f"pond/fish/eel{number}.py": fish(f"Eel{number}") for number in range(count)})
    assert findings() == [("never-loaded", "warning")] * count


@pytest.mark.parametrize(
    ("call", "count"),
    [
        ("toolkit.import_all(pathlib.Path(__file__).parent)", 0),
        ("toolkit.import_all('pond.fish')", 0),
        ("toolkit.import_all(folders=__path__)", 0),
        ("toolkit.import_all(sys.modules[__name__])", 0),
        ("toolkit.import_all('toolkit.fish')", 1),
        ("log = toolkit.get_logger(__name__)", 1),
        ("print(__name__)", 1),
        ("def start():\n    toolkit.set_scope('pond.fish')\nstart()", 1),
        ("toolkit.set_scope('pond')", 1),
    ],
)
def test_code_that_is_not_read_may_import_a_package_that_it_is_handed(call, count, findings):
    package = f"import pathlib, sys, toolkit\nfrom .carp import Carp\n{call}"
    write({"pond/fish/__init__.py": package, "pond/fish/eel.py": fish("Eel")})
    assert findings() == [("never-loaded", "warning")] * count


def test_a_package_that_only_a_script_imports_may_load_its_modules_by_name(findings):
    loading = (
        "import importlib, os\nfrom .shark import Shark\nimportlib.import_module('pond.sea.' + os.environ['FISH'])"
    )
    write({"pond/sea/__init__.py": loading, "pond/sea/shark.py": fish("Shark"), "pond/sea/ray.py": fish("Ray")})
    write({"dive.py": "import pond.sea"})
    assert findings() == []


@pytest.mark.parametrize(("asking", "count"), [("folders.load(self.folder)", 0), ("folders.show(self.folder)", 1)])
def test_a_registry_may_import_its_components_when_it_is_asked(asking, count, findings):
    registry = f"""
        from pond import folders

        class Registry:
            def __init__(self, folder):
                self.folder, self.table = folder, {{}}
            def add(self, cls):
                self.table[cls.__name__] = cls
            def get(self, name):
                {asking}
                return self.table[name]

        FISH = Registry("fish")
        register = FISH.add
    """
    folders = """
        import importlib, os
        def load(folder):
            for name in os.listdir(folder):
                importlib.import_module(name)
        def show(folder):
            print(folder)
    """
    write({"pond/registry.py": registry, "pond/folders.py": folders, "pond/fish/eel.py": fish("Eel")})
    assert findings() == [("never-loaded", "warning")] * count


@pytest.mark.parametrize(("result", "count"), [("FISH[name]", 0), ("name", 1)])
def test_the_function_that_asks_a_dict_may_import_its_components(result, count, findings):
    asking = f"""
        import importlib
        def catch(name):
            importlib.import_module("pond.fish." + name.lower())
            return {result}
    """
    write({"pond/registry.py": POND["pond/registry.py"] + asking, "pond/fish/eel.py": fish("Eel")})
    assert findings() == [("never-loaded", "warning")] * count


def test_an_old_version_of_a_class_that_the_package_offers_is_not_forgotten(findings):
    write(
        {
            "pond/fish/__init__.py": "from .carp import Carp\nfrom .pike import Pike",
            "pond/fish/pike.py": "class Pike: ...",
            "pond/fish/pike_deprecated.py": fish("Pike"),
        }
    )
    assert findings() == []


def test_a_comment_does_not_put_a_module_in_all(findings):
    write(
        {
            "pond/fish/__init__.py": "from .carp import Carp\n__all__ = ['Carp']  # not 'eel'",
            "pond/fish/eel.py": fish("Eel"),
            "feed.py": "from pond.fish import *",
        }
    )
    assert findings() == [("never-loaded", "warning")]


def test_a_comment_does_not_make_a_file_a_script(findings):
    write({"pond/fish/eel.py": fish("Eel") + "# if __name__ == '__main__': sys.path\n"})
    assert findings() == [("never-loaded", "warning")]
