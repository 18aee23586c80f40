"""`diff` names what changed in a lockfile even where no YAML file would notice."""

import shutil

import pytest
from kit import zoo

SOURCE = '''
    class Tool:
        """Does work."""
        weight = 1
        def use(self, times):
            """Use it once."""
    @registry.register_model("saw")
    class Saw(Tool): ...
    @registry.register_loss("waste")
    def waste(amount):
        """Count the dust."""
'''


@pytest.mark.parametrize(
    ("old", "new", "name", "detail"),
    [
        ("Does work", "Does jobs", "zoo.tools.Tool", "docstring changed"),
        ("it once", "it twice", "zoo.tools.Tool", "docstring of use changed"),
        ("times", "times=1", "zoo.tools.Tool", "signature of use() changed"),
        ("weight = 1", "weight = 2", "zoo.tools.Tool", "value of weight changed"),
        ("Saw(Tool): ...", "Saw(Tool):\n        def cut(self): ...", "zoo.tools.Saw", "cut() added"),
        ("Saw(Tool)", "Saw", "zoo.tools.Saw", "bases (zoo.tools.Tool) -> ()"),
        ("the dust", "the chips", "zoo.tools.waste", "docstring changed"),
    ],
)
def test_an_edit_is_named(old, new, name, detail, cli):
    zoo(tools=SOURCE)
    cli("build", "zoo")
    shutil.copy("zoo-index.lock", "old.lock")
    zoo(tools=SOURCE.replace(old, new))
    changes = cli("diff", "old.lock", "--json").json
    assert [(change["name"], change["detail"], change["breaking"]) for change in changes] == [(name, detail, False)]
    assert f"{name}\n    - {detail}" in cli("diff", "old.lock").out
