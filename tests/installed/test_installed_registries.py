"""A project that registers with a library which is installed beside it."""

from pathlib import Path

import pytest
from kit import write

SITE = ".venv/lib/python3.11/site-packages"
LIBRARY = {
    "toolbox/__init__.py": "from toolbox.catalogue import tool\nfrom toolbox.saws import Saw",
    "toolbox/catalogue.py": """
        TOOLS = {}
        def tool(name):
            def add(cls):
                if name in TOOLS:
                    raise KeyError(name)
                TOOLS[name] = cls
                return cls
            return add
    """,
    "toolbox/saws.py": """
        from toolbox.catalogue import tool
        @tool("saw")
        class Saw:
            def __init__(self, teeth: int = 24): ...
    """,
}
TIMM = {
    "timm/__init__.py": "from timm import models",
    "timm/models/__init__.py": "from ._registry import register_model\nfrom . import resnet",
    "timm/models/_registry.py": """
        _entrypoints = {}
        def register_model(fn):
            _entrypoints[fn.__name__] = fn
            return fn
    """,
    "timm/models/resnet.py": "from ._registry import register_model\n@register_model\ndef resnet50(): ...",
}


def install(files):
    write({".venv/pyvenv.cfg": "version = 3.11.0\n"})
    write(files, SITE)


def project(name):
    source = f"""
        from toolbox import Saw, tool
        @tool({name!r})
        class Jigsaw(Saw):
            def __init__(self, speed=1, **kwargs):
                super().__init__(**kwargs)
    """
    write({"shed/__init__.py": source})


def project_on_timm(name):
    write({"shed/__init__.py": f"from timm.models import register_model\n@register_model\ndef {name}(): ..."})


def test_a_clash_with_an_installed_name_is_a_duplicate(cli):
    install(LIBRARY)
    project("saw")
    result = cli("check")
    assert result.status == 1
    assert "tool 'saw' is already registered by toolbox, as toolbox.saws.Saw" in result.out


def test_only_the_projects_own_names_are_indexed(names, findings):
    install(LIBRARY)
    project("jigsaw")
    assert findings() == []
    assert names("shed", "--python", ".venv") == ["jigsaw"]


def test_an_installed_base_gives_its_parameters(index, cli):
    install(LIBRARY)
    project("jigsaw")
    index("shed", "--python", ".venv")
    described = cli("describe", "jigsaw").out
    assert "speed" in described and "teeth" in described


def test_a_change_in_the_dependency_is_seen(findings):
    install(LIBRARY)
    project("jigsaw")
    assert findings() == []
    install({"toolbox/saws.py": LIBRARY["toolbox/saws.py"].replace('"saw"', '"jigsaw"')})
    assert findings() == [("duplicate-registration", "error")]


def test_installing_the_dependency_is_seen(findings):
    project_on_timm("resnet50")
    assert findings() == []
    install(TIMM)
    assert findings() == [("duplicate-registration", "error")]


def test_the_lockfile_does_not_vary_with_what_is_installed(index):
    project_on_timm("resnet50")
    index("shed")
    without = Path("zoo-index.lock").read_text()
    install(TIMM)
    index("shed")
    assert Path("zoo-index.lock").read_text() == without


def test_one_note_says_what_was_not_checked(cli):
    project_on_timm("mine")
    result = cli("check")
    assert result.status == 0
    assert result.err.count("not checked: a clash with timm's own names, as timm is not installed") == 1
    install(TIMM)
    assert "not checked" not in cli("check").err


def test_build_says_once_that_a_dependency_would_add_something(cli):
    install(TIMM)
    project_on_timm("mine")
    result = cli("build", "shed")
    assert len([line for line in result.err.splitlines() if "timm" in line and "--python" in line]) == 1


@pytest.mark.parametrize("fault", ["raise RuntimeError", "@tool('saw')\nclass Again: ..."])
def test_a_dependencys_own_faults_are_not_reported(fault, findings):
    install(LIBRARY)
    with open(f"{SITE}/toolbox/saws.py", "a") as file:
        file.write(f"\n{fault}\n")
    project("jigsaw")
    assert findings() == []


def test_the_parts_of_an_object_with_an_installed_base_are_no_registry(site, check):
    base = """
        class Machine:
            def __init__(self):
                object.__setattr__(self, "_parts", {})

            def add_part(self, name, part):
                self._parts[name] = part

            def __setattr__(self, name, part):
                self._parts[name] = part
    """
    write({"works/__init__.py": base}, site)
    script = """
        import works

        class Wheel:
            def turn(self): ...

        class Cart(works.Machine):
            def __init__(self):
                super().__init__()
                self.front = Wheel()
                self.add_part("back", Wheel())

        cart = Cart()
        cart.front = Wheel()
        cart.add_part("back", Wheel())

        class Trailer(works.Machine):
            def __init__(self):
                super().__init__()
                self.add_part("axle", Wheel())
                self.add_part("axle", Wheel())

        trailer = Trailer()

        SPARES = works.Machine()
        SPARES.add_part("left", Wheel())
        SPARES.add_part("left", Wheel())
    """
    (found,) = check({"train.py": script})
    assert found.startswith("error: ") and "'left' is already registered" in found
