"""No config drops out of `check` in silence, whatever is wrong with its file."""

import json

import pytest
from workshop import SOUND, lay_out, reported

MISSPELT = SOUND.replace("lathe", "lathr")
CONFLICT = """\
tool:
<<<<<<< HEAD
  name: lathe
=======
  name: press
>>>>>>> other
"""


def test_a_sound_config_leaves_nothing_to_say(cli):
    lay_out({"configs/a.yaml": SOUND})
    assert cli("check").err == "checked 4 registrations and 1 config: no findings\n"


@pytest.mark.parametrize(
    "text",
    [
        SOUND + "sizes: [1, 2\n",
        "sizes: [1, 2\n" + SOUND,
        SOUND.replace("    speed", "\tspeed"),
        SOUND.replace("speed: 3", "speed: 'fast"),
    ],
)
def test_the_only_config_no_longer_parses(cli, text):
    lay_out({"configs/a.yaml": text.encode()})
    assert [(file, severity, rule) for file, _, severity, rule in reported(cli)] == [
        ("configs/a.yaml", "error", "invalid-config")
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_conflict_markers_are_named_as_the_cause(cli, ending):
    lay_out({"configs/a.yaml": CONFLICT.replace("\n", ending).encode()})
    assert cli("check").out.startswith("configs/a.yaml:2:1: error: this is a conflict marker [invalid-config]")


def test_a_broken_base_is_reported_once_with_its_heirs(cli):
    heir = "_base_: ../common/base.yaml\n" + SOUND
    lay_out({"common/base.yaml": "sizes: [1, 2", "configs/a.yaml": heir, "configs/b.yaml": heir})
    result = cli("check")
    assert result.out.count("error") == 1
    assert result.out.startswith("common/base.yaml:")
    assert "reached through configs/a.yaml, configs/b.yaml" in result.out


def test_broken_json_is_an_error_among_configs_and_a_note_elsewhere(cli):
    sound = '{"tool": {"name": "press", "options": {}}}'
    broken = sound.replace(",", "")
    lay_out({"configs/a.json": sound, "configs/b.json": broken, "logs/c.json": broken})
    assert reported(cli) == [("configs/b.json", 1, "error", "invalid-config"), ("logs/c.json", 1, "note", "unchecked")]


@pytest.mark.parametrize("text", [SOUND + "{% if large %}\nsize: 9\n{% endif %}\n", f"{SOUND}---\n{SOUND}"])
def test_a_template_or_several_documents_are_said_to_be_unchecked(cli, text):
    lay_out({"configs/a.yaml": SOUND, "configs/b.yaml": text})
    result = cli("check")
    assert result.status == 0
    assert result.err.startswith("checked 4 registrations and 1 config: no findings\nnot checked: configs/b.yaml, as ")


def test_another_tools_template_is_not_mentioned(cli):
    lay_out({"configs/a.yaml": SOUND, "chart/service.yaml": "metadata:\n  name: {{ .Release.Name }}\n"})
    assert reported(cli) == []


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_a_warning(cli, encoding):
    lay_out({"configs/a.yaml": f"# café\n{SOUND}".encode(encoding)})
    assert "warning: this is not UTF-8 text" in cli("check").out


@pytest.mark.parametrize("name", ["composer.yaml", "meta.yaml", "environment.yml", "conda_run.yaml", "A.YAML"])
def test_a_config_is_checked_whatever_it_is_called(cli, name):
    lay_out({f"configs/{name}": MISSPELT})
    assert reported(cli) == [(f"configs/{name}", 2, "error", "unknown-name")]


def test_a_large_config_is_checked(cli):
    config = {"tool": {"name": "lathr", "options": {}}, "labels": ["a long label"] * 30_000}
    lay_out({"configs/a.json": json.dumps(config)})
    assert reported(cli) == [("configs/a.json", 1, "error", "unknown-name")]


def test_a_config_past_the_limit_is_said_to_be_unchecked(cli):
    lay_out({"configs/a.yaml": SOUND + "# filler\n" * 500_000})
    assert "not checked: configs/a.yaml, as the file is over the limit of 4 MiB" in cli("check").err


@pytest.mark.parametrize("key", ["_BASE_", "BASE", "_base_"])
def test_a_missing_base_is_an_error(cli, key):
    lay_out({"configs/base.yaml": SOUND, "configs/a.yaml": f"{key}: bsae.yaml\n"})
    assert "the base bsae.yaml does not exist [invalid-config]\n  did you mean 'base.yaml'?" in cli("check").out


def test_a_base_may_be_named_from_the_top_of_the_project(cli):
    lay_out({"configs/base.yaml": MISSPELT, "configs/deep/a.yaml": "_base_: configs/base.yaml\n"})
    assert reported(cli) == [("configs/base.yaml", 2, "error", "unknown-name")]


def test_a_base_on_a_server_is_said_to_be_unchecked(cli):
    lay_out({"configs/a.yaml": "_BASE_: https://example.org/base.yaml\n" + SOUND})
    assert reported(cli) == [("configs/a.yaml", 1, "note", "unchecked")]


@pytest.mark.parametrize(("key", "expected"), [("_base_", {"b": 2}), ("_BASE_", {"a": 1, "b": 2, "_delete_": True})])
def test_only_some_loaders_let_a_section_replace_its_bases(cli, key, expected):
    lay_out({"base.yaml": "part: {a: 1}", "a.yaml": f"{key}: base.yaml\npart: {{b: 2, _delete_: true}}"})
    assert cli("config", "a.yaml", "--json").json == {"part": expected}
