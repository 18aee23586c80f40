"""Whether a name is reported depends on what code does. Where it is not reported, a note says why."""

import pytest
from kit import write

SHED = {
    "shed/__init__.py": """
        MODELS = {}
        LOSSES = {}

        def register(name):
            def add(cls):
                MODELS[name] = cls
                return cls
            return add

        def register_loss(name):
            def add(cls):
                LOSSES[name] = cls
                return cls
            return add

        def build(name):
            return MODELS[name]()

        @register("drill")
        class Drill:
            def __init__(self, speed=1): ...

        @register("hammer")
        class Hammer: ...

        @register_loss("square")
        class Square: ...

        @register_loss("absolute")
        class Absolute: ...
    """
}
TRAIN = """
    import sys
    import yaml
    from shed import LOSSES, MODELS

    if __name__ == "__main__":
        config = yaml.safe_load(open(sys.argv[1]))
        MODELS[config["model"]["name"]]()
        LOSSES[config["loss"]["name"]]()
"""
ASKS_FOR_CHISEL = """
    from shed import build

    if __name__ == "__main__":
        build("chisel")
"""


@pytest.fixture
def check(cli):
    """Gives `FILE: SEVERITY: MESSAGE` for each finding and note, less the advice."""

    def run(files, *options):
        write(SHED | files)
        found = cli("check", ".", *options, "--format", "json").json
        return [f"{row['file']}: {row['severity']}: {row['message'].partition(';')[0]}" for row in found]

    return run


@pytest.mark.parametrize(
    "wrong", [["dril"], ["dril", "hamer", "chisel"], [f"tool_{letter}" for letter in "abcdefghij"]]
)
def test_each_wrong_name_is_reported_however_many_there_are(check, wrong):
    configs = {f"configs/{name}.yaml": f"model: {{name: {name}}}" for name in ["drill", *wrong]}
    assert check({"train.py": TRAIN} | configs) == sorted(
        f"configs/{name}.yaml: error: {name!r} is not in shed.MODELS" for name in wrong
    )


def test_an_alias_is_checked_in_each_registry_that_it_feeds(check):
    config = """
        model: {name: &tool drill}
        loss: {name: *tool}
    """
    assert check({"train.py": TRAIN, "a.yaml": config}) == ["a.yaml: error: 'drill' is not in shed.LOSSES"]


@pytest.mark.parametrize("attribute", ["cfg", "recipe"])
def test_the_attribute_that_holds_a_config_may_have_any_name(check, attribute):
    code = f"""
        from shed import MODELS

        def prepare(trainer):
            return MODELS[trainer.{attribute}.model.name]()
    """
    files = {"prepare.py": code, "a.yaml": "model: {name: drill}", "b.yaml": "model: {name: chisel}"}
    assert check(files) == ["b.yaml: error: 'chisel' is not in shed.MODELS"]


def test_a_loader_is_known_under_an_alias(check):
    code = """
        import sys
        from yaml import safe_load as read
        from shed import MODELS

        if __name__ == "__main__":
            MODELS[read(open(sys.argv[1]))["tool"]]()
    """
    files = {
        "train.py": code,
        "configs/a.yaml": "tool: drill",
        "configs/b.yaml": "tool: chisel",
        "ci.yaml": "tool: tox",
    }
    assert check(files) == ["configs/b.yaml: warning: 'chisel' is not in shed.MODELS"]


def test_a_line_break_hides_no_lookup(check):
    code = """
        from shed import MODELS

        def prepare(unused):
            return (
                MODELS  # all of them
                .get("chisel")
            )()
    """
    assert check({"prepare.py": code}) == ["prepare.py: error: 'chisel' is not in shed.MODELS"]


@pytest.mark.parametrize(
    "other",
    [
        'def remark(tool):\n    # register("chisel")(tool); MODELS["chisel"] = tool\n    return tool',
        'import atexit\ndef finish(tool):\n    atexit.register(tool, "chisel")',
        "def count(tool, name):\n    MODELS = {}\n    MODELS[name] = tool",
        "import sklearn\nif __name__ == '__main__': pass",
    ],
    ids=["a comment", "another register", "a local variable", "an absent package"],
)
def test_code_that_cannot_reach_the_registry_hides_no_name(check, other):
    assert check({"train.py": ASKS_FOR_CHISEL, "other.py": other}) == [
        "train.py: error: 'chisel' is not in shed.MODELS"
    ]


@pytest.mark.parametrize("statement", ["enlist(name)(tool)", "TABLE[name] = tool", "TABLE.setdefault(name, tool)"])
def test_a_registration_in_a_function_leaves_a_note_with_its_place(check, statement):
    code = f"""\
        from shed import MODELS as TABLE, register as enlist

        def add(name, tool):
            {statement}
    """
    assert check({"train.py": ASKS_FOR_CHISEL, "more.py": code}) == [
        "train.py: note: 'chisel' is not checked: the registration at more.py:4 cannot be worked out without running it"
    ]


def test_a_function_that_is_only_imported_is_not_called(check):
    more = """
        from shed import register

        def add_chisel(tool):
            register("chisel")(tool)
    """
    script = "\n    from more import add_chisel  # add_chisel(int)" + ASKS_FOR_CHISEL
    assert check({"more.py": more, "train.py": script}) == [
        "train.py: warning: 'chisel' is registered in shed.MODELS by add_chisel(), which is not called"
    ]
    assert "warning" not in str(check({"train.py": script.replace("  # ", "\n    ")}))


@pytest.mark.parametrize(
    ("files", "is_plug_in"),
    [
        ({"extra/__init__.py": "# import shed"}, False),
        ({"extra/__init__.py": "from . import tools", "extra/tools.py": "from shed import register"}, True),
        ({"extra/__init__.py": "", "extra-1.dist-info/entry_points.txt": "[shed.tools]\nchisel = extra:Chisel"}, True),
    ],
    ids=["unrelated", "imports the registry", "declares an entry point"],
)
def test_an_installed_package_may_register_only_if_it_reaches_the_registry(
    check, monkeypatch, tmp_path, files, is_plug_in
):
    write(files, tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    note = "note: 'chisel' is not checked: what extra registers cannot be worked out without running it"
    expected = note if is_plug_in else "error: 'chisel' is not in shed.MODELS"
    assert check({"train.py": "\n    import extra" + ASKS_FOR_CHISEL}) == [f"train.py: {expected}"]


def test_an_absent_package_may_register_with_a_project_that_loads_plug_ins(check):
    loader = """
        from importlib.metadata import entry_points

        def load(group):
            return [point.load() for point in entry_points(group=group)]
    """
    assert check({"shed/plug_ins.py": loader, "train.py": "\n    import extra" + ASKS_FOR_CHISEL}) == [
        "train.py: note: 'chisel' is not checked: extra is not installed"
    ]


def test_a_name_with_a_way_out_leaves_a_note(check):
    code = """
        from shed import MODELS

        def prepare(config):
            return MODELS.get(config["model"]["name"], object)()
    """
    assert check({"prepare.py": code, "a.yaml": "model: {name: chisel}"}) == [
        "a.yaml: note: 'chisel' is not checked: what prepare.py does with a name that is not registered"
        " cannot be worked out without running it"
    ]


def test_a_keyword_that_is_added_only_if_the_class_takes_it_is_not_held_against_the_class(check):
    code = """
        from inspect import getfullargspec
        from shed import MODELS

        def prepare(config):
            cls = MODELS[config["model"]["name"]]
            options = config["model"]["args"]
            if "seed" in getfullargspec(cls).args:
                options["seed"] = 1
            return cls(**options)
    """
    config = "model: {name: drill, args: {sped: 2}}"
    assert check({"prepare.py": code, "a.yaml": config}) == ["a.yaml: error: drill (through Drill) takes no 'sped'"]


def test_a_name_that_is_first_sought_elsewhere_is_not_reported(check):
    code = """
        import library
        from shed import MODELS

        def prepare(config):
            name = config.model.name
            cls = getattr(library, name, None)
            if cls is None:
                cls = MODELS[name]
            return cls()
    """
    (found,) = check({"prepare.py": code, "a.yaml": "model: {name: Chisel}"})
    assert found.startswith("a.yaml: note: 'Chisel' is not checked")


def test_a_value_that_other_code_branches_on_is_not_reported(check):
    code = """
        def prepare(section):
            if section["name"] == "plain":
                return None
    """
    files = {"train.py": TRAIN, "other.py": code, "a.yaml": "model: {name: plain}", "b.yaml": "model: {name: fancy}"}
    assert [found.split(": ")[:2] for found in check(files)] == [["a.yaml", "note"], ["b.yaml", "error"]]
