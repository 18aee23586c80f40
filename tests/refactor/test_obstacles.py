"""What stops a rename, and what `--force` does about it."""

import textwrap
from pathlib import Path

import pytest
from kit import ORCHARD, TABLE_ZOO, model, write, zoo
from shed import SHED, files, lay_out

SAW_LOSS = textwrap.dedent(SHED["shed/tools.py"]) + '\n\n@register_loss("drill")\nclass DrillLoss: ...\n'


def test_a_name_in_two_registries_must_be_told_apart(refusal, renamed):
    lay_out({"shed/tools.py": SAW_LOSS, "configs/a.yaml": "model: {name: drill}\nloss: {name: drill}\n"})
    message = refusal("drill", "auger")
    assert "model:drill  (shed/tools.py:9)" in message
    assert "loss:drill  (shed/tools.py:22)" in message
    renamed("model:drill", "auger")
    assert Path("configs/a.yaml").read_text() == "model: {name: auger}\nloss: {name: drill}\n"


def test_an_alias_that_feeds_another_registry_too(refusal):
    config = """\
        model:
          name: &kind drill
        loss:
          name: *kind
        """
    lay_out({"shed/tools.py": SAW_LOSS, "configs/a.yaml": config})
    message = refusal("model:drill", "auger")
    assert "configs/a.yaml:2:15: another lookup gets this same text, by an alias" in message
    assert "name: &kind drill" in message


def test_an_interpolation_that_feeds_another_registry_too(refusal):
    lay_out({"shed/tools.py": SAW_LOSS, "configs/a.yaml": "model:\n  name: drill\nloss:\n  name: ${model.name}\n"})
    assert "configs/a.yaml:4:9: it may copy the name" in refusal("model:drill", "auger")


def test_a_class_with_two_names_must_be_told_apart(refusal):
    lay_out({"shed/more.py": "from shed.registry import register\nfrom shed import Drill\nregister('borer')(Drill)\n"})
    message = refusal("shed.tools.Drill", "auger")
    assert "model:borer" in message
    assert "model:drill" in message


def test_a_fault_that_the_baseline_accepts_under_the_old_name(refusal, cli):
    zoo(a=model("a"), b="@registry.register_config('lone')\nclass Config: ...\n")
    cli("check", "--write-baseline")
    message = refusal("lone", "single")
    assert "`check` would say" in message
    assert "the baseline accepts that only under the old name, so run `check --write-baseline`" in message


def test_code_beside_the_roots_that_uses_the_class(refusal):
    lay_out({"use.py": '"""A Saw."""\nimport shed\nshed.Saw\n'})
    message = refusal("Saw", "Blade", "shed")
    assert "could break 1 place" in message
    assert "use.py:3:6: it is outside the sources" in message


def test_files_that_have_the_name_and_cannot_be_read(refusal):
    sound = "model:\n  name: Saw\nloss:\n  name: mse\n"
    unreadable = {
        "configs/wide.yaml": sound.encode("utf-16"),
        "configs/latin.yaml": (sound + "# é\n").encode("latin-1"),
        "configs/broken.yaml": sound + "  - [",
        "configs/several.yaml": f"{sound}---\n{sound}",
        "broken.py": "from shed import Saw\ndef (",
    }
    lay_out(unreadable | {"configs/other.yaml": "model: [drill"})
    message = refusal("Saw", "Blade")
    assert {path for path in unreadable if f"  {path}:" not in message} == set()
    assert "configs/wide.yaml:2:9: the file cannot be read: this is not UTF-8 text\n      name: Saw" in message
    assert "other.yaml" not in message


def test_a_config_that_computes_the_name_is_found_by_checking_the_result(refusal):
    write(ORCHARD | {"configs/made.py": "model = dict(type='Tree', stem=dict(type='lo' + 'ng'))\n"})
    assert "configs/made.py:1:" in refusal("long", "tall")


def test_configs_beside_the_roots(refusal):
    write(ORCHARD)
    assert "configs/long.py:1:43: it is outside the sources" in refusal("long", "tall", "orchard")


def test_a_change_that_would_alter_another_name(refusal):
    source = """\
        NAME = "a"

        @registry.register_model(NAME)
        class Small: ...

        @registry.register_model(NAME + "_big")
        class Big: ...
        """
    zoo(a=source)
    assert "model 'a_big' would be lost" in refusal("a", "b")


def test_without_write_there_is_no_diff_to_apply_either(cli):
    lay_out({"use.py": "import shed\ngetattr(shed, 'Saw')\n"})
    done = cli("rename", "Saw", "Blade")
    assert (done.status, done.out) == (2, "")


def test_force_writes_the_rest_and_lists_what_is_left(cli):
    lay_out({"use.py": "import shed\nshed.Saw, getattr(shed, 'Saw')\n"})
    done = cli("rename", "Saw", "Blade", "--write", "--force")
    assert done.status == 1
    assert "1 place left to mend by hand:\n  use.py:2:26" in done.err
    assert Path("use.py").read_text() == "import shed\nshed.Blade, getattr(shed, 'Saw')\n"


def test_a_place_that_was_already_changed_by_hand_is_no_obstacle(renamed, findings):
    lay_out({"configs/a.yaml": "model: {name: auger}\nloss: {name: mse}\n"})
    assert findings() == [("unknown-name", "error")]
    renamed("drill", "auger")
    assert findings() == []


def test_the_word_in_another_sense_is_listed_and_left(renamed):
    others = {
        "army.py": "ROUTINE = ['march', 'drill']\n",
        "configs/a.yaml": "model: {name: Saw}\nloss: {name: mse}\ntags: [drill]  # a drill\n",
        "README.md": "A drill bores holes.\n",
    }
    lay_out(others)
    listed = [line.split(": ")[0].strip() for line in renamed("drill", "auger").splitlines() if line.startswith("  ")]
    assert listed == ["army.py:1:22", "configs/a.yaml:3:8"]
    assert {path: files()[path].decode() for path in others} == others


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Stem", "long", "already registered at orchard/models/stems.py:11"),
        ("Stem", "LongStem", "stems.py:12:7: this 'LongStem' means something else"),
        ("Stem", "super", "stems.py:7:9: this 'super' means something else"),
        ("Stem", "a-b", "must be a Python identifier"),
        ("long", "a'b", "use only letters"),
        ("long", "long", "has that name already"),
        ("Stm", "Twig", "did you mean 'Stem'"),
    ],
)
def test_a_clash_or_a_bad_name(old, new, cause, refusal):
    write(ORCHARD)
    assert cause in refusal(old, new)


def test_a_name_that_yaml_would_not_read_as_text(refusal):
    write(TABLE_ZOO)
    assert "YAML would not read that as text" in refusal("big", "1.5")


def test_a_name_from_outside_the_tree(refusal):
    library = {f"../site/{name}": text for name, text in ORCHARD.items() if name.startswith("orchard/")}
    own = "from orchard.registry import MODELS\n@MODELS.register_module()\nclass Mine: ...\n"
    write(library | {"mine.py": own})
    assert "registered outside the tree, by orchard.models.stems" in refusal("Stem", "Twig", "--python", "../site")


def test_a_computed_name(refusal):
    zoo(a="for size in 'sl':\n    registry.register_model('net_' + size)(int)\n", b=model("b"))
    assert "computed" in refusal("net_s", "net_small")
