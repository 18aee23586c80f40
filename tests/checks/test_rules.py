"""The edges of each rule. docs/reference/rules.md holds the plain cases, and is run too."""

import json
from pathlib import Path

import pytest
from kit import DIRECTORIES, TABLE_ZOO, model, write, zoo

DUPLICATE = ("duplicate-registration", "error")
X = "import os\nclass X: ...\n"
ADD = "registry.register_loss('a')(X)"


def test_a_duplicate_shows_every_site(cli):
    zoo(a=model("x"), b="\n" + model("x"), c="\n\n" + model("x"))
    result = cli("check", "--format", "json")
    (finding,) = result.json
    assert result.status == 1
    assert (finding["file"], finding["line"], finding["column"]) == ("zoo/b.py", 3, 2)
    assert finding["related"] == [
        {"file": "zoo/a.py", "line": 2, "column": 2},
        {"file": "zoo/c.py", "line": 4, "column": 2},
    ]
    assert "raises" in finding["message"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"if os.name: {ADD}\nelse: {ADD}", []),
        (f"if os.name == 'a': {ADD}\nelif os.sep: {ADD}\nelse: {ADD}", []),
        (f"if os.name: {ADD}\nif not os.name: {ADD}", []),
        (f"if os.name == 'a': {ADD}\nif os.name == 'b': {ADD}", []),
        (f"try:\n    import fast\n    {ADD}\nexcept ImportError:\n    {ADD}", []),
        (f"def f():\n    if os.name:\n        return {ADD}\n    {ADD}\nf()", []),
        (f"{ADD}\nregistry.register_dataset('a')(X)", []),
        (
            f"{ADD}\ntype(registry)\nfrom zoo.registry import Registry\nother = Registry()\nother.register_loss('a')(X)",
            [],
        ),
        (f"{ADD}\ndef test_again():\n    {ADD}", []),
        (f"{ADD}\nregistry.unregister('loss', 'a')\n{ADD}", []),
        (f"{ADD}\ntry:\n    {ADD}\nexcept KeyError:\n    pass", []),
        (f"{ADD}\nif 'a' not in registry.list_loss():\n    {ADD}", []),
        (f"{ADD}\n{ADD}  # zoo-index: ignore[duplicate-registration]", []),
        (f"# zoo-index: ignore[never-loaded, duplicate-registration]\n{ADD}\n{ADD}", []),
        (f"{ADD}\n{ADD}  # zoo-index: ignore[never-loaded]", [DUPLICATE]),
        (f"{ADD}\n{ADD}  # zoo-index: ignore[duplicate-registration]\n{ADD}", [DUPLICATE]),
        (f"if os.name: {ADD}\nif os.sep: {ADD}", [DUPLICATE]),
        (f"{ADD}\nif os.name: {ADD}", [DUPLICATE]),
        (f"for _ in 1, 2: {ADD}", [DUPLICATE]),
    ],
)
def test_what_is_a_duplicate(code, expected, findings):
    zoo(a=X + code)
    assert findings() == expected


def test_unregistering_first_is_an_override_in_any_file_order(cli, index, findings):
    zoo(a="registry.unregister('model', 'x')\n" + model("x"), b=model("x"))
    assert index("zoo") and findings() == []
    assert cli("describe", "x", "--json").json["target"] == "zoo.a.Model"


def test_a_stub_for_a_module_that_fails_to_import(findings):
    zoo(
        real="import heavy\n" + model("a"),
        stub="try:\n    import zoo.real\nexcept ImportError:\n    registry.register_model('a')(object)",
    )
    write({"zoo/__init__.py": "from . import stub, real"})
    assert findings() == []


@pytest.mark.parametrize(("start_up", "expected"), [("stub", []), ("stub, real", [DUPLICATE])])
def test_a_stub_is_a_duplicate_if_the_real_one_is_imported_anyway(start_up, expected, findings):
    stub = "import os\nif os.getenv('FAST'):\n    import zoo.real\nelse:\n    registry.register_model('a')(object)"
    zoo(real=model("a"), stub=stub)
    write({"zoo/__init__.py": f"from . import {start_up}"})
    assert findings() == expected


@pytest.mark.parametrize(
    ("first", "second", "rule"),
    [
        ("engine.is_cuda()", "engine.is_rocm()", "unchecked"),
        ("engine.is_cuda()", "engine.is_cuda()", "duplicate-registration"),
        ("engine.is_cuda()", "True", "duplicate-registration"),
    ],
)
def test_a_repeat_under_two_unrelated_tests_of_a_library_is_only_a_doubt(first, second, rule, cli):
    zoo(a=f"{X}import engine\nif {first}: {ADD}\nif {second}: {ADD}")
    assert [row["rule"] for row in cli("check", "--format", "json").json] == [rule]


def test_modules_that_are_imported_in_opposite_branches(findings):
    zoo(fast=model("a"), slow=model("a"))
    write({"zoo/__init__.py": "try:\n    from . import fast\nexcept ImportError:\n    from . import slow"})
    assert findings() == []


def test_a_duplicate_that_is_never_loaded_is_a_warning(findings):
    zoo(a=model("x"), b=model("x"), models__y__model=model("y"))
    write({"zoo/__init__.py": DIRECTORIES})
    assert sorted(set(findings())) == [("duplicate-registration", "warning"), ("never-loaded", "warning")]


def test_the_config_that_wins_is_the_one_described(cli, index):
    config = "@registry.register_config('x')\nclass Config: ...\n"
    zoo(a="import zoo.b\n" + config + model("x"), b=config)
    index("zoo")
    assert "overwrites" in cli("check").out
    answer = cli("describe", "config:x", "--json").json
    assert (answer["target"], answer["duplicates"][0]["target"]) == ("zoo.a.Config", "zoo.b.Config")
    assert cli("describe", "x", "--json").json["config"] == "zoo.a.Config"
    zoo(a=config)
    index("zoo")
    tie = cli("describe", "config:x")
    assert tie.status == 2 and "zoo.a.Config" in tie.err and "zoo.b.Config" in tie.err


@pytest.mark.parametrize(
    ("entry", "rule", "said"),
    [
        (
            "{name: big, path: zoo.losses.plain.Plain, data_processor_paths: *both}",
            "duplicate-registration",
            "model 'big'",
        ),
        (
            "{name: new, path: zoo.losses.plain.Plan, data_processor_paths: *both}",
            "missing-target",
            "did you mean 'Plain'",
        ),
        ("{name: new, path: zoo.gone.New, data_processor_paths: *both}", "missing-target", "no module zoo.gone"),
        ("{name: new, path: zoo.losses.plain.Plain, data_processor_paths: []}", "invalid-registration", "at least one"),
        ("{name: new, data_processor_paths: *both}", "invalid-registration", "path"),
        (
            "{name: new, path: zoo.models.big.model.Big, data_processor_paths: *both}",
            "duplicate-registration",
            "the path",
        ),
        (
            "{name: new, path: zoo.models.big.model.Big, data_processor_paths: *both}",
            "name-mismatch",
            "accepts only 'big'",
        ),
        ("{name: new, path: *nowhere}", "unreadable-file", "no anchor"),
    ],
)
def test_faults_in_the_table(entry, rule, said, cli):
    write(TABLE_ZOO)
    table = Path("zoo/registry/registry.yaml")
    table.write_text(f"{table.read_text().rstrip()}\n- {entry}\n")
    (finding,) = [it for it in cli("check", "--format", "json").json if it["rule"] == rule]
    assert (finding["file"], finding["line"], finding["severity"]) == (str(table), 10, "error")
    assert said in finding["message"]


def test_the_table_and_the_settings_as_windows_saves_them(cli, names):
    write(TABLE_ZOO | {"pyproject.toml": "[tool.zoo-index]\nroots = ['zoo']\n"})
    assert "big" in names()
    for path in Path("zoo/registry/registry.yaml"), Path("pyproject.toml"):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert cli("build", "--check").status == 0


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("", "registered nowhere"),
        ("@registry.register_dataset('P')\nclass P: ...", "registered as a dataset instead"),
        ("@registry.register_datasetprocessor('P')\nclass P: ...", "never loaded"),
    ],
)
def test_an_unknown_reference_says_which_way(other, said, cli):
    zoo(models__a__model="@registry.register_model('a', ['P'])\nclass A: ...", other=other)
    write({"zoo/__init__.py": DIRECTORIES})
    (finding,) = [it for it in cli("check", "--format", "json").json if it["rule"] == "unknown-reference"]
    assert finding["severity"] == "error" and said in finding["message"]


@pytest.mark.parametrize(
    ("code", "rule", "said"),
    [
        (
            "registry.register_path('model_path', os.path.dirname(__file__))",
            "invalid-registration",
            "write register_paths",
        ),
        (
            "registry.register_model('b', dataloaders=[])(X)",
            "invalid-registration",
            "write datasetprocessor= for dataloaders=",
        ),
        ("registry.register_loss('b', 1)(X)", "invalid-registration", "register_loss(name)"),
        ("registry.register_submodel_config('b')(X)", "invalid-registration", "submodel_mapping"),
        ("@registry.register_loss\nclass Y: ...", "invalid-registration", "without its brackets"),
        ("from zoo.registry import Gone\nregistry.register_loss('b')(Gone)", "missing-target", "does not define Gone"),
    ],
)
def test_calls_that_would_fail(code, rule, said, cli):
    zoo(a=X + model("a") + code)
    (finding,) = [it for it in cli("check", "--format", "json").json if it["rule"] == rule]
    assert said in finding["message"]


def test_a_baseline_survives_moved_lines_and_admits_nothing_new(cli, findings):
    zoo(a=model("x"), b=model("x"))
    assert cli("check", "--baseline", "known.json", "--write-baseline").status == 0
    zoo(a="\n\n" + model("x"), b="# moved\n" + model("x"))
    assert findings("--baseline", "known.json") == []
    zoo(c=model("x"))
    assert findings("--baseline", "known.json") == [DUPLICATE]
    for content in ("{", "[]", json.dumps({"format": 1, "findings": [3]})):
        write({"known.json": content})
        assert "is not a baseline" in cli("check", "--baseline", "known.json").err


@pytest.mark.parametrize(("severity", "expected"), [("note", [("duplicate-registration", "note")]), ("off", [])])
def test_severity_from_the_settings(severity, expected, cli, findings):
    zoo(a=model("x"), b=model("x"))
    write({"pyproject.toml": f"[tool.zoo-index.severity]\nduplicate-registration = '{severity}'"})
    assert (findings(), cli("check").status) == (expected, 0)
