"""A wrong key is excused only by code that may change that very section, and then it is a note."""

import textwrap

import pytest
from workshop import SOUND, WORKSHOP, lay_out, reported

EXTRA_KEY = SOUND.replace("speed: 3", "speed: 3\n    colour: red")
MISSING_KEY = SOUND.replace("speed: 3", "guard: false")


def with_helper(config, body):
    """The script hands its config to a function with this body."""
    script = WORKSHOP["run.py"].replace("import yaml", "import yaml\n        from helper import prepare")
    script = script.replace("            TOOLS[", "            prepare(config)\n            TOOLS[")
    helper = "COUNTS = {'colour': 0}\n\n\ndef prepare(config):\n" + textwrap.indent(body, "    ")
    lay_out({"configs/a.yaml": config, "run.py": script, "helper.py": helper})


@pytest.mark.parametrize(
    "body",
    [
        "config['tool']['options'].pop('colour')",
        "del config['tool']['options']['colour']",
        "options = config['tool']['options']; options.pop('colour', None)",
    ],
)
def test_a_key_that_code_takes_out_of_its_section_is_a_note(cli, body):
    with_helper(EXTRA_KEY, body)
    assert reported(cli) == [("configs/a.yaml", 5, "note", "unchecked")]
    assert "not checked: the key 'colour', as helper.py:5 may change it first" in cli("check").err


@pytest.mark.parametrize(
    "body",
    [
        "pass  # config['tool']['options'].pop('colour')",
        "config['supply']['settings'].pop('colour', None)",
        "settings = config['supply']['settings']; settings.pop('colour', None)",
        "style = {'colour': 'red'}; style.pop('colour')",
        "COUNTS.pop('colour')",
    ],
)
def test_taking_the_key_out_of_something_else_excuses_nothing(cli, body):
    with_helper(EXTRA_KEY, body)
    assert reported(cli) == [("configs/a.yaml", 5, "error", "unknown-key")]


def test_a_function_that_nothing_calls_excuses_nothing(cli):
    lay_out({"configs/a.yaml": EXTRA_KEY, "helper.py": "def tidy(style):\n    style.pop('colour')"})
    assert reported(cli) == [("configs/a.yaml", 5, "error", "unknown-key")]


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("config['tool']['options'].setdefault('speed', 1)", "note"),
        ("config.merge({'tool': {'options': {'speed': 1}}})", "note"),
        ("config['supply']['settings']['speed'] = 1", "warning"),
        ("config.merge({'seed': 1})", "warning"),
        ("pass  # merge(config, defaults)", "warning"),
    ],
)
def test_a_missing_key_is_excused_only_by_code_that_may_add_it(cli, body, severity):
    with_helper(MISSING_KEY, body)
    assert [row[2] for row in reported(cli)] == [severity]
