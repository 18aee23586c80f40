"""Each command that finds nothing also says, in one line, what it could not see."""

import subprocess
from pathlib import Path

import pytest
from kit import write
from workshop import SOUND, lay_out, reported

ON_ABSENT_LIBRARY = {
    "fruit/__init__.py": """
        from mmdet.registry import MODELS


        @MODELS.register_module()
        class Stack:
            def __init__(self, depth): ...
        """,
    "configs/a.py": """
        default_scope = "mmdet"
        model = dict(type="Foobar", size=1)
        work_dir = "a"
        train_cfg = None
        """,
    "configs/b.py": """
        default_scope = "mmdet"

        model = dict(type="Foobar", size=2)
        work_dir = "b"
        train_cfg = None
        """,
}


def test_validate_names_the_package_that_is_not_installed(cli):
    write(ON_ABSENT_LIBRARY)
    result = cli("validate", "configs/a.py")
    assert result.err.splitlines() == [
        "checked 1 file: no findings",
        "not checked: 'Foobar', as mmdet is not installed (install it, or name its environment with --python)",
    ]


def test_notes_give_each_place_though_the_configs_are_alike_and_the_result_is_cached(cli):
    write(ON_ABSENT_LIBRARY)
    for _ in range(2):
        assert [row[:2] for row in reported(cli, "validate", "configs", "--notes")] == [
            ("configs/a.py", 3),
            ("configs/b.py", 4),
        ]
    assert "configs/a.py:3:20: note: 'Foobar' is not checked" in cli("validate", "configs", "--notes").out
    assert cli("validate", "configs").out == ""


def test_a_baseline_holds_no_doubt(cli):
    write(ON_ABSENT_LIBRARY)
    cli("check", "--baseline", "accepted.json", "--write-baseline")
    assert "unchecked" not in Path("accepted.json").read_text()


@pytest.mark.parametrize(("severity", "status", "is_mentioned"), [("error", 1, True), ("off", 0, False)])
def test_the_settings_can_make_doubts_fail_or_hide_them(cli, severity, status, is_mentioned):
    write(ON_ABSENT_LIBRARY | {"pyproject.toml": f'[tool.zoo-index.severity]\nunchecked = "{severity}"'})
    result = cli("check")
    assert (result.status, "not checked" in result.err) == (status, is_mentioned)


def test_check_names_the_folders_that_its_roots_leave_out(cli):
    lay_out({"configs/a.yaml": SOUND, "deploy/service.yaml": "name: web", "tests/test_a.py": "import workshop"})
    assert "not checked: run.py, outside the roots (" in cli("check", "workshop").err
    assert "not checked" not in cli("check", "workshop", "configs", "run.py").err


def test_what_is_excluded_or_ignored_is_not_mentioned(cli):
    lay_out({"out/a.yaml": SOUND, ".gitignore": "out/", "pyproject.toml": '[tool.zoo-index]\nexclude = ["run.py"]'})
    subprocess.run(["git", "init", "-q"], check=True)
    assert "not checked" not in cli("check", "workshop").err


@pytest.mark.parametrize("command", ["describe", "why", "usages"])
def test_a_name_that_is_not_registered_may_be_outside_the_roots(cli, command):
    lay_out({"extras/drill.py": "from workshop import *\nregister(TOOLS, 'drill', Press)"})
    cli("build", "workshop")
    assert "not checked: extras/, outside the roots" in cli(command, "drill").err
    assert "not checked" not in cli(command, "chisel").err


def test_describe_says_that_the_lockfile_is_stale_if_it_lacks_a_name(cli):
    lay_out({})
    cli("build", "workshop")
    with open("workshop/__init__.py", "a") as file:
        file.write("\nregister(TOOLS, 'drill', Press)\n")
    assert "zoo-index.lock is older than the sources (run `zoo-index build`)" in cli("describe", "drill").err


def test_validate_says_that_the_lockfile_is_stale_only_if_building_would_change_it(cli, sample):
    cli("build")
    params = next(path for path in Path().rglob("*.yaml") if "trainer:" in path.read_text())
    model = next(Path().rglob("gptj/model.py"))
    model.write_text(model.read_text() + "\n# A remark.\n")
    assert "older than the sources" not in cli("validate", params).err
    model.write_text(model.read_text().replace('"gptj"', '"gpt-j"'))
    assert "older than the sources" in cli("validate", params).err


def notes_of(cli):
    return [(row["severity"], row["message"]) for row in cli("check", "--format", "json").json]


@pytest.mark.parametrize(
    "body", ["...", "\n    def __init__(self, size=1, **options):\n        super().__init__(**options)"]
)
def test_keys_for_a_base_class_that_is_not_installed_are_said_to_be_unchecked(body, cli):
    drill = f"import machines\nfrom workshop import TOOLS, register\nclass Drill(machines.Tool): {body}\n"
    lay_out({"configs/a.yaml": SOUND.replace("lathe", "drill")})
    write({"workshop/drill.py": drill + "register(TOOLS, 'drill', Drill)"})
    write({"run.py": "import workshop.drill\n" + Path("run.py").read_text()})
    ((severity, message),) = notes_of(cli)
    assert (severity, message.partition(";")[0]) == (
        "note",
        "the key 'speed' is not checked: machines is not installed",
    )


@pytest.mark.parametrize(
    ("path", "code", "source"),
    [
        (
            "workshop/more.py",
            "from workshop import *\nexec(open('tools.txt').read())",
            "the exec at workshop/more.py:2",
        ),
        ("workshop/fast.pyx", "from workshop import *\nregister(TOOLS, 'drill', Lathe)", "workshop/fast.pyx"),
    ],
)
def test_a_name_that_exec_or_cython_may_register_is_said_to_be_unchecked(path, code, source, cli):
    lay_out({"configs/a.yaml": SOUND.replace("lathe", "drill")})
    assert reported(cli) == [("configs/a.yaml", 2, "error", "unknown-name")]
    write({path: code})
    cause = f"what {source} registers cannot be worked out without running it"
    assert notes_of(cli) == [("note", f"'drill' is not checked: {cause}")]


@pytest.mark.parametrize(
    "section", ["tool: {name: lathe, options: {guard: no}}", "tool: {_target_: workshop.Lathe, guard: no}"]
)
@pytest.mark.parametrize("key", ["include", "extends"])
def test_a_key_that_an_included_file_may_supply_is_said_to_be_unchecked(key, section, cli):
    build = "from hydra.utils import instantiate\n\ndef build(config):\n    return instantiate(config.tool)"
    lay_out({"configs/a.yaml": section, "build.py": build})
    assert reported(cli) == [("configs/a.yaml", 1, "warning", "missing-key")]
    write({"configs/a.yaml": f"{key}: common.yaml\n{section}"})
    assert reported(cli) == [("configs/a.yaml", 2, "note", "unchecked")]
    assert "gets all that it needs, as what its config includes cannot be worked out" in cli("check").err


def test_a_config_that_includes_another_and_lacks_nothing_gets_no_note(cli):
    lay_out({"configs/a.yaml": "include: common.yaml\n" + SOUND})
    assert reported(cli) == []


@pytest.mark.parametrize(
    ("suffix", "text"), [(".yaml", SOUND.replace("lathe", "lath")), (".py", "_base_ = 'absent.py'")]
)
def test_the_configs_of_tests_are_one_note_for_the_folder(suffix, text, cli):
    lay_out({"tests/test_a.py": "import workshop", "tests/data/expected.yaml": "loss: 0.5"})
    assert reported(cli) == []
    write({f"tests/data/a{suffix}": text, f"tests/more/b{suffix}": text})
    assert reported(cli) == [(f"tests/data/a{suffix}", 1, "note", "unchecked")]
    assert "not checked: the test configs in tests/ (name one to `validate`" in cli("check").err
    assert cli("validate", f"tests/data/a{suffix}").status == 1
    write({"pyproject.toml": '[tool.zoo-index]\nexclude = ["tests"]'})
    assert reported(cli) == []


def test_a_section_whose_class_is_not_indexed_comes_with_a_remedy(cli, sample):
    remedy = "if a library defines it, install that and run `zoo-index build --python ENVIRONMENT`"
    assert f"no class was found for the section optimizer ({remedy})" in cli("check").err


def test_the_summary_counts_a_file_once_however_many_of_its_parts_cannot_be_read(cli):
    block = "```bash\npython train.py 'open\n```\n"
    write({"train.py": "", "README.md": f"{block}\nOr:\n\n{block}"})
    assert "not checked: 1 file that could not be read (" in cli("check").err
