"""A repository holds many programs. Sound ones are silent, and broken ones are named."""

import os

import pytest
from kit import REGISTRY, commit, write

BIRDS = {
    "birds/__init__.py": "from birds import models",
    "birds/registry.py": """
        MODELS = {}

        def register(name):
            def add(cls):
                if name in MODELS:
                    raise KeyError(name)
                MODELS[name] = cls
                return cls
            return add
    """,
    "birds/models/__init__.py": "from . import robin, wren",
}


def bird(name):
    return f"from birds.registry import register\n\n@register({name!r})\nclass Bird: ...\n"


def script(*lines):
    return "\n".join(lines) + "\n\nif __name__ == '__main__':\n    print()\n"


@pytest.fixture(autouse=True)
def birds(workplace):
    write(BIRDS | {"birds/models/wren.py": bird("wren"), "birds/models/robin.py": bird("robin")})


FINCH = {"birds/models/finch.py": bird("finch")}
SOUND = {
    "a script imports it": FINCH | {"train.py": script("import birds.models.finch")},
    "a script with no main test": FINCH | {"train.py": "from birds.models import finch"},
    "a script imports it under its main test": FINCH | {"run.py": "if __name__ == '__main__':\n    import birds.models.finch"},
    "a function imports it": FINCH | {"birds/build.py": "def build():\n    from .models import finch"},
    "a script edits the path": FINCH | {"tools/run.py": script("import sys", "sys.path.append('../birds/models')", "import finch")},
    "a config lists it": FINCH | {"configs/a.py": "custom_imports = dict(imports=['birds.models.finch'])"},
    "a YAML file lists it": FINCH | {"configs/a.yaml": "plugins:\n  - birds.models.finch\n"},
    "an entry point": FINCH | {"pyproject.toml": "[project.entry-points.birds]\nfinch = 'birds.models.finch:Bird'"},
    "a star imports what __all__ names": FINCH | {
        "birds/models/__init__.py": "from . import robin, wren\n__all__ = ['finch']",
        "train.py": script("from birds.models import *"),
    },
    "a branch that is not taken here": FINCH | {
        "birds/models/__init__.py": "from . import robin, wren\nRARE = False\nif RARE:\n    from . import finch",
    },
    "a plug-in folder": {
        "birds/extra/__init__.py": "from . import owl",
        "birds/extra/owl.py": bird("owl"),
        "README.md": "Run `train --plugins birds/extra`.",
    },
    "two scripts that each take one name": {
        "one/train.py": script("import net"), "one/net.py": bird("new"),
        "two/train.py": script("import net"), "two/net.py": bird("new"),
    },
    "two scripts in one folder": {"one.py": script(bird("new")), "two.py": script(bird("new"))},
    "a script that chooses": {
        "train.py": script("import os", "if os.environ['BIG']:", "    import big", "else:", "    import small"),
        "big.py": bird("new"), "small.py": bird("new"),
    },
    "a script that chooses between two ways in": {
        "train.py": script("import os", "if os.environ['BIG']:", "    import tall, wide", "else:", "    import short"),
        "tall.py": "import big", "wide.py": "import big", "short.py": "import small",
        "big.py": bird("new"), "small.py": bird("new"),
    },
    "sibling packages of one name": {
        "one/train.py": script("import more"), "one/more/__init__.py": bird("new"),
        "two/train.py": script("import more"), "two/more/__init__.py": bird("new"),
    },
    "tests that take a name": {"tests/test_a.py": bird("wren"), "birds/models/wren_test.py": bird("wren") + "def test_it(): ..."},
    "a stub for where a package is missing": {
        "birds/models/__init__.py": """
            from birds.registry import register
            from . import robin
            try:
                import song
                can_sing = True
            except ImportError:
                can_sing = False
            if not can_sing:
                register("wren")(type("Mute", (), {}))
        """,
        "birds/models/wren.py": "import song\n" + bird("wren"),
        "train.py": script("import birds.models.wren"),
    },
    "a script that empties the registry for a package of its own": {
        "rare/__init__.py": bird("wren"),
        "train.py": script("import birds", "birds.registry.MODELS.clear()", "import rare"),
    },
    "a script that reads a config, and never the table": {
        "birds/feed.py": "class Seed: ...\nFOOD = {'seed': Seed}\ndef feed(cfg):\n    return FOOD[cfg['bird']['food']]()",
        "tools/count.py": script("import sys, yaml", "feed = yaml.safe_load(open(sys.argv[1]))"),
        "configs/a.yaml": "bird: {food: seed}",
    },
    "a package that outside code goes through": {
        "birds/models/__init__.py": "from gatherer import gather\ngather(__name__)",
        "train.py": script("from birds.registry import MODELS", "MODELS['wren']()"),
    },
    "two ways to build from one section": {
        "birds/feed.py": """
            class Seed:
                def __init__(self, size): ...
            FOOD = {"seed": Seed}
            def feed(cfg, is_old):
                if is_old:
                    return FOOD[cfg["bird"]["food"]](is_old, **cfg["bird"]["portion"])
                return FOOD[cfg["bird"]["food"]](**cfg["bird"]["portion"])
        """,
        "configs/a.yaml": "bird: {food: seed, portion: {size: 1}}",
    },
    "a notebook among scripts": {"examples/a.py": script(bird("a")), "examples/b.py": script(bird("b")), "examples/c.py": bird("c")},
    "a module that serves submodules by a hook": {
        "birds/__init__.py": "from birds.compat.moves import queue\nfrom birds import models",
        "birds/compat.py": "import sys, hooks\n__path__ = []\nsys.meta_path.append(hooks.Finder())",
    },
    "a module that setup.py writes": {
        "birds/__init__.py": "from birds import models\nfrom ._version import VERSION",
        "setup.py": "open('birds/_version.py', 'w')",
    },
    "a module that git ignores": {"birds/__init__.py": "from birds import models, built", ".gitignore": "bu*.py"},
    "a compiled module": {"birds/__init__.py": "from birds import fast, models", "birds/fast.pyx": ""},
    "an optional module": {"birds/__init__.py": "from birds import models\ntry:\n    from . import gone\nexcept ImportError:\n    pass"},
    "an import for type checkers": {
        "birds/models/wren.py": "import typing\nif typing.TYPE_CHECKING:\n    from .gone import X\n" + bird("wren"),
    },
    "a name that __getattr__ gives": {
        "birds/lazy.py": "import other\ndef __getattr__(name):\n    return getattr(other, name)",
        "birds/models/wren.py": "from birds.lazy import Anything\n" + bird("wren"),
    },
    "a name that is set through globals": {
        "birds/names.py": "import other\nfor name in other.NAMES:\n    globals()[name] = 1",
        "birds/models/wren.py": "from birds.names import Anything\n" + bird("wren"),
    },
    "a name that a function sets": {
        "birds/names.py": "import other\ndef start():\n    global LATE\n    LATE = 1\nother.run_now(start)",
        "birds/models/wren.py": "from birds.names import LATE\n" + bird("wren"),
    },
    "a broken file that no registration needs": {"birds/old.py": "from birds import gone", "tools/old.py": "print 'x'"},
    "a folder to be copied into another repository": {
        "detection/README.md": "Copy this over.", "detection/custom/__init__.py": "from . import gone, net",
        "detection/custom/net.py": bird("new"),
    },
}  # fmt: skip


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_repository_is_silent(name, findings):
    write(SOUND[name])
    commit()
    assert findings() == []


# The files that break the zoo, the finding, a part of its message, and the files once its advice is followed.
BROKEN = {
    "a copy that nothing imports": (
        {"birds/models/wren_old.py": bird("wren")}, "duplicate-registration", "rename one", {"birds/models/wren_old.py": script(bird("old"))},
    ),
    "a script that loads two": (
        {"train.py": script("import big, small"), "big.py": bird("new"), "small.py": bird("new")},
        "duplicate-registration", "raises", {"small.py": bird("small")},
    ),
    "a choice that a longer way gets around": (
        {
            "train.py": script("import os", "if os.environ['BIG']:", "    import tall", "else:", "    import small", "import far"),
            "far.py": "import near", "near.py": "import tall", "tall.py": "import big",
            "big.py": bird("new"), "small.py": bird("new"),
        },
        "duplicate-registration", "raises", {"small.py": bird("small")},
    ),
    "a plug-in that takes a name of the library": (
        {"plugins/mine.py": bird("wren")}, "duplicate-registration", "'wren'", {"plugins/mine.py": script(bird("mine"))},
    ),
    "a forgotten file": (
        FINCH, "never-loaded", "import birds.models.finch in birds/models/__init__.py",
        {"birds/models/__init__.py": "from . import robin, wren\nimport birds.models.finch"},
    ),
    "a forgotten folder": (
        {"birds/models/owl/__init__.py": "from . import net", "birds/models/owl/net.py": bird("owl")},
        "never-loaded", "import birds.models.owl.net in birds/models/__init__.py",
        {"birds/models/__init__.py": "from . import robin, wren\nimport birds.models.owl.net"},
    ),
    "a forgotten top-level module": (
        {"train.py": script("import big"), "big.py": bird("big"), "small.py": bird("small")},
        "never-loaded", "import small in the script", {"train.py": script("import big, small")},
    ),
    "a misspelt module": (
        {"birds/models/__init__.py": "from . import robin, wren\nfrom .robbin import Bird"}, "broken-import", "did you mean 'robin'",
        {"birds/models/__init__.py": "from . import robin, wren\nfrom .robin import Bird"},
    ),
    "a name from the wrong module": (
        {"birds/models/wren.py": "from birds import MODELS\n" + bird("wren"), "birds/__init__.py": "", "train.py": script("import birds.models")},
        "broken-import", "import it from birds.registry", {"birds/models/wren.py": "from birds.registry import MODELS\n" + bird("wren")},
    ),
    "a registrar that is not imported": (
        {"birds/models/wren.py": "@register('wren')\nclass Bird: ..."}, "broken-import", "import register before",
        {"birds/models/wren.py": bird("wren")},
    ),
    "one file under two names": (
        {"train.py": script("import sys", "import birds.models.wren", "sys.path.append('birds/models')", "import wren")},
        "imported-twice", "import it as birds.models.wren", {"train.py": script("import birds.models.wren")},
    ),
    "a plug-in that imports itself by a longer name": (
        {
            "recipes/__init__.py": "", "recipes/song/__init__.py": "from . import lark, use", "recipes/song/lark.py": bird("lark"),
            "recipes/song/use.py": "from recipes.song.lark import Bird", "run.sh": "train --user-dir recipes/song",
        },
        "imported-twice", "make this import relative", {"recipes/song/use.py": "from .lark import Bird"},
    ),
    "a name from the environment": (
        {"birds/models/wren.py": "import os\n" + bird("wren").replace("'wren'", "os.environ['A']")}, "dynamic-registration", "from the environment",
        {"birds/models/wren.py": bird("wren")},
    ),
    "a syntax error": ({"birds/models/wren.py": bird("wren") + "("}, "unreadable-file", "mend it", {"birds/models/wren.py": bird("wren")}),
    "a misspelt setting": (
        {"pyproject.toml": "[tool.zoo-index]\nregistries = {'birds.registry.MODEL' = 'bird'}"}, "unmatched-declaration",
        "did you mean 'birds.registry.MODELS'", {"pyproject.toml": "[tool.zoo-index]\nregistries = {'birds.registry.MODELS' = 'bird'}"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_named_and_its_advice_removes_it(name, cli, findings):
    files, rule, said, mended = BROKEN[name]
    write(files)
    (finding,) = [it for it in cli("check", "--format", "json").json if it["rule"] == rule]
    assert said in finding["message"]
    write(mended)
    assert findings() == []


def test_a_link_to_a_file_is_no_duplicate(findings):
    os.symlink("wren.py", "birds/models/latest.py")
    assert findings() == []


def test_the_other_programs_that_load_a_name(index):
    write(FINCH | {"train.py": script("import birds.models.finch"), "tests/test_a.py": bird("dummy")})
    rows = {row["name"]: (row["loaded"], row["loaded_by"]) for row in index()}
    assert rows == {"finch": (False, ["train.py"]), "robin": (True, []), "wren": (True, [])}


def test_a_module_with_a_class_of_its_own_may_have_any_name(findings):
    lazy = "import sys, types\nclass Lazy(types.ModuleType):\n    def __getattr__(self, name): ...\n"
    write({"birds/songs.py": f"{lazy}sys.modules[__name__].__class__ = Lazy"})
    write({"birds/models/wren.py": f"from birds.songs import trill\n{bird('wren')}"})
    assert findings() == []


def test_a_module_that_many_files_miss_is_named_once(cli):
    write({f"birds/models/{name}.py": f"import birds.gone\n{bird(name)}" for name in ("robin", "wren")})
    first, second, _ = cli("check").out.splitlines()
    assert first.startswith("birds/models/robin.py:1:8: error: cannot import gone")
    assert second == "  also at birds/models/wren.py:1:8"


def test_findings_of_one_cause_are_shown_together(cli):
    write({"birds/models/finch.py": bird("finch") + bird("siskin")})
    assert cli("check").out.splitlines() == [
        "birds/models/finch.py:3:2: warning: model 'finch' is never loaded: nothing imports finch.py, unlike its neighbours [never-loaded]",
        "  also line 7: model 'siskin' is never loaded: nothing imports finch.py, unlike its neighbours",
        "  import birds.models.finch in birds/models/__init__.py",
    ]


def test_notes_are_counted_unless_asked_for(cli):
    write(
        {
            "birds/models/wren.py": bird("wren")
            + "import other\nfor cls in other.CLASSES:\n    register(cls.__name__)(cls)"
        }
    )
    brief = cli("check")
    assert (brief.status, brief.out.strip()) == (0, "") and "1 note; --notes" in brief.err
    assert "[dynamic-registration]" in cli("check", "--notes").out


def test_with_no_zoo_the_hooks_pass_unless_one_was_named(cli, monkeypatch):
    write({"../plain/tool.py": "def main(): ..."})
    monkeypatch.chdir("../plain")
    commit()
    for hook in (["check", "--tracked"], ["build", "--tracked", "--fail-on-change"]):
        passed = cli(*hook)
        assert (passed.status, len((passed.out + passed.err).strip().splitlines())) == (0, 1)
    assert cli("validate", "--from-sources", "--tracked", "--params-only", "tool.py").status == 0
    assert not os.path.exists("zoo-index.lock")
    assert (cli("check", ".").status, cli("build").status) == (2, 2)


def test_the_example_of_the_cerebras_manual(cli):
    write(
        {
            "__init__.py": "",
            "common/registry.py": REGISTRY,
            "a.py": "from cerebras.modelzoo.common.registry import registry",
        },
        "src/cerebras/modelzoo",
    )
    write(
        {
            "mine.py": "from modelzoo.common.registry import registry\n@registry.register_model('m', dataloaders=[])\nclass M: ..."
        }
    )
    found = {it["rule"]: it["message"] for it in cli("check", "src", "mine.py", "--format", "json").json}
    assert "import it from cerebras.modelzoo.common.registry" in found["broken-import"]
    assert "write datasetprocessor= for dataloaders=" in found["invalid-registration"]


def test_a_programs_state_is_no_registry(cli):
    state = """
    STATE = {}

    def keep(name, value):
        STATE[name] = value

    class Settings: ...

    keep("settings", Settings)
    keep("root", "/data")
    keep("is_ready", False)
    keep("is_ready", True)
    keep("workers", 4)
    """
    write({"birds/state.py": state, "birds/__init__.py": "from birds import models, state"})
    assert cli("check", "--format", "json").json == []
    cli("build")
    assert [row["name"] for row in cli("list", "--json").json] == ["robin", "wren"]


def test_a_folder_to_be_copied_into_another_repository_may_lack_modules(cli):
    write({
        "extras/README.md": "Copy this folder into the detection library.",
        "extras/custom/__init__.py": "from . import owl\nfrom .runner.steps import Step",
        "extras/custom/owl.py": bird("owl"),
        "extras/custom/runner/saving.py": "",
    })  # fmt: skip
    (note,) = cli("check", "--format", "json").json
    assert note["message"].startswith("the import of steps is not checked: the rest of")
