"""`check` on yacs configs. Each verdict is held against running the project with the real yacs."""

import textwrap

import pytest
from small_zoos import cases, complaints, judge, lay_out, runs

CONFIG, DEFAULTS, SCRIPT = "configs/small.yaml", "app/defaults.py", "train.py"
PROJECT = {
    "app/__init__.py": "",
    DEFAULTS: """
        from yacs.config import CfgNode as Node

        base = Node()
        base.SEED = 0
        base.NOTE = None
        base.MODEL = Node()
        base.MODEL.DEPTH = 1
        base.MODEL.RATE = 0.1
        base.MODEL.SIZES = (1, 2)
        base.MODEL.NAME = "plain"
        # more
    """,
    SCRIPT: """
        import sys
        from app.defaults import base

        def main():
            settings = base.clone()
            # extend
            settings.merge_from_file(sys.argv[1])

        if __name__ == "__main__":
            main()
    """,
    CONFIG: """
        SEED: 3
        MODEL:
          DEPTH: 2
    """,
    "run.sh": "python train.py configs/small.yaml\n",
}
UNPAIRED = ("run.sh", "configs/small.yaml", "configs/sm'a'll.yaml")


def declare(code):
    return DEFAULTS, "# more", textwrap.dedent(code)


def extend(line):
    return SCRIPT, "# extend", line


def model(line):
    return CONFIG, "DEPTH: 2", line


COLOUR = model("COLOUR: 3")
NO_COLOUR = "error: the defaults declare no MODEL.COLOUR"


@cases(
    (None,),
    ("error: the defaults declare no MODEL.DEPHT; did you mean 'DEPTH'?", model("DEPHT: 2")),
    (NO_COLOUR, COLOUR),
    (NO_COLOUR, COLOUR, declare("# base.MODEL.COLOUR = 0")),
    (NO_COLOUR, COLOUR, declare("base.COLOUR = 0")),
    (None, COLOUR, declare("for key in 'COLOUR SHADE'.split(): base.MODEL[key] = 0")),
    (NO_COLOUR, COLOUR, declare("for key in 'TINT SHADE'.split(): base.MODEL[key] = 0")),
    (None, COLOUR, declare("for part in ['OUR']: setattr(base.MODEL, f'COL{part}', 0)")),
    (None, COLOUR, declare("base.MODEL.update(SHADE=1, COLOUR=0)")),
    (None, COLOUR, declare("base.MODEL = Node({'COLOUR': 0})")),
    (None, COLOUR, declare("if True: base.MODEL.COLOUR = 0")),
    (None, COLOUR, declare("import os\nif os.getpid(): base.MODEL.COLOUR = 0")),
    (None, COLOUR, declare("head = Node()\nhead.COLOUR = 0\nbase.MODEL = head.clone()")),
    ("have no MODEL.DEPTH", declare("del base.MODEL['DEPTH']")),
)
def test_keys_are_those_that_running_the_defaults_declares(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


@cases(
    (None, COLOUR, declare("base.MODEL = Node(new_allowed=True)")),
    (None, COLOUR, extend("settings.set_new_allowed(True)")),
    (NO_COLOUR, COLOUR, declare("base.OTHER = Node(new_allowed=True)")),
    (NO_COLOUR, COLOUR, (DEFAULTS, "base = Node()", "base = Node(new_allowed=True)")),
    (None, COLOUR, declare("base.register_deprecated_key('MODEL.COLOUR')")),
    (NO_COLOUR, COLOUR, declare("base.MODEL.register_deprecated_key('COLOUR')")),
    (
        "error: the defaults have renamed MODEL.COLOUR; write MODEL.DEPTH",
        COLOUR,
        declare("base.register_renamed_key('MODEL.COLOUR', 'MODEL.DEPTH')"),
    ),
)
def test_new_deprecated_and_renamed_keys(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


@cases(
    ("MODEL.RATE is an int here and a float in the defaults", model("RATE: 1")),
    (None, model("RATE: 1e-4")),
    (None, model("SIZES: (3, 4)")),
    (None, model("SIZES: [3]")),
    (None, model("NAME: null")),
    (None, (CONFIG, "SEED: 3", "NOTE: [1]")),
    ("MODEL.NAME is an int here and a str", model("NAME: '50'")),
    ("MODEL.DEPTH is a bool here and an int", model("DEPTH: yes")),
    ("MODEL.DEPTH is a section here and an int", model("DEPTH: {A: 1}")),
    ("MODEL is None here and a section", (CONFIG, "  DEPTH: 2", "")),
    ("NOTE is a section here and None", (CONFIG, "SEED: 3", "NOTE: {A: 1}")),
)
def test_types_of_values(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


ADD_COLOUR = declare("def add_colour(node):\n    node.MODEL.COLOUR = 0")
IMPORT_IT = (SCRIPT, "import base", "import add_colour, base")
LOADER = ("app/loading.py", "def load(node, path):\n    node.merge_from_file(path)\n")
THROUGH_LOADER = (
    (SCRIPT, "import sys", "import sys\nfrom app.loading import load as read"),
    (SCRIPT, "settings.merge_from_file(", "read(settings, "),
)


@cases(
    (None, COLOUR, ADD_COLOUR, IMPORT_IT, extend("add_colour(settings)")),
    ("warning: train.py merges this file into defaults that have no MODEL.COLOUR; call add_colour", COLOUR, ADD_COLOUR),
    (None, COLOUR, LOADER, *THROUGH_LOADER, extend("settings.MODEL.COLOUR = 0")),
    (NO_COLOUR, COLOUR, LOADER, *THROUGH_LOADER),
    (NO_COLOUR, COLOUR, (SCRIPT, "base.clone()", "base")),
    (None, COLOUR, (SCRIPT, "base.clone()", "base"), (SCRIPT, "    main()", "    base.MODEL.COLOUR = 0\n    main()")),
    (NO_COLOUR, COLOUR, (SCRIPT, "import sys\nfrom app.defaults import base\nbase.merge_from_file(sys.argv[1])")),
)
def test_what_a_script_does_before_it_merges(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


def subclass(body):
    text = "from yacs.config import CfgNode\n\nclass Node(CfgNode):\n" + textwrap.indent(textwrap.dedent(body), "    ")
    return ("site/terrain.py", text), (DEFAULTS, "yacs.config import CfgNode as Node", "terrain import Node")


ALLOWING = "def __init__(self, *args, **kwargs):\n    super().__init__(*args, **kwargs, new_allowed=True)"
UPGRADING = """
    def merge_from_file(self, path):
        loaded = self.load_cfg(open(path))
        target = self.clone()
        if loaded.get("SEED") == 3:
            target.MODEL.COLOUR = 0
        target.merge_from_other_cfg(loaded)
"""


@cases(
    (NO_COLOUR, COLOUR, *subclass("pass")),
    (None, COLOUR, *subclass(ALLOWING)),
    (None, COLOUR, *subclass(UPGRADING)),
    (NO_COLOUR, COLOUR, *subclass(UPGRADING), (CONFIG, "SEED: 3", "SEED: 4")),
    (None, COLOUR, *subclass("def merge_from_file(self, path): ...")),
)
def test_subclasses_of_an_installed_library(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


def own_class(merge):
    text = f"""
        import yaml

        class Node(dict):
            __getattr__ = dict.__getitem__
            __setattr__ = dict.__setitem__

            def merge_from_file(self, path):
                for key, value in yaml.safe_load(open(path)).items():
                    {merge}
    """
    imported = (DEFAULTS, "yacs.config import CfgNode as Node", "app.node import Node")
    return ("app/node.py", text), imported, (SCRIPT, "base.clone()", "base"), (CONFIG, "SEED", "SEEDS")


@cases(
    ("declare no SEEDS", *own_class("if key not in self: raise KeyError(key)")),
    (None, *own_class("self[key] = value")),
)
def test_a_class_of_the_projects_own_counts_only_if_its_merge_refuses_keys(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


def notes(cli):
    return [f"{note['file']}: {note['message']}" for note in cli("check", "--format", "json").json]


def test_a_computed_key_opens_its_node_with_a_doubt(cli, monkeypatch):
    lay_out(PROJECT, COLOUR, declare("import os\nbase.MODEL[os.environ.get('KEY', 'COLOUR')] = 0"))
    assert runs()
    assert complaints(cli, monkeypatch) == []
    assert any(note.startswith(f"{CONFIG}: the key MODEL.COLOUR is not checked") for note in notes(cli))


def test_a_node_of_the_scripts_own_is_checked_inside_defaults_that_are_not_installed(cli, monkeypatch):
    script = """
        import sys
        from absent import get_defaults
        from yacs.config import CfgNode

        settings = get_defaults()
        settings.TRAINER.MINE = CfgNode()
        settings.TRAINER.MINE.DEPTH = 1
        settings.merge_from_file(sys.argv[1])
    """
    lay_out(PROJECT, (SCRIPT, script), (CONFIG, "SEED: 1\nTRAINER:\n  NAME: a\n  MINE: {DEPHT: 2}"))
    assert complaints(cli, monkeypatch) == [
        f"{CONFIG}: error: the defaults declare no TRAINER.MINE.DEPHT; did you mean 'DEPTH'?"
    ]
    assert any("is not checked: absent is not installed" in note for note in notes(cli))


@pytest.mark.parametrize("count", [1, 2, 10])
def test_each_undeclared_key_is_reported_however_many_there_are(cli, monkeypatch, count):
    lay_out(PROJECT, UNPAIRED, model("\n  ".join(f"EXTRA_{number}: 1" for number in range(count))))
    assert len(complaints(cli, monkeypatch)) == count


def test_a_file_that_another_reader_may_get_is_only_doubted(cli, monkeypatch):
    lay_out(PROJECT, ("plot.py", "import yaml"), ("configs/plot.yaml", "MODEL: {COLOUR: red}"))
    assert complaints(cli, monkeypatch) == []
    assert any(note.startswith("configs/plot.yaml: the key MODEL.COLOUR is not checked") for note in notes(cli))


def test_a_script_that_refuses_every_config_is_reported_once(cli, monkeypatch):
    demo = textwrap.dedent(PROJECT[SCRIPT])
    edits = [COLOUR, ADD_COLOUR, IMPORT_IT, extend("add_colour(settings)"), ("configs/wide.yaml", "MODEL: {COLOUR: 1}")]
    lay_out(PROJECT, *edits, ("demo.py", demo))
    (found,) = complaints(cli, monkeypatch)
    assert "warning: demo.py merges this file into defaults that have no MODEL.COLOUR" in found
