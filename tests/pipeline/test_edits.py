"""After an edit, `check` does as little as it can, and still answers as a run with no cache does."""

import random
import re
from dataclasses import replace
from pathlib import Path

import orchard
import pytest
from kit import seeds, write

from indexer.pipeline import run as running
from indexer.pipeline.request import make_request

FILES = {
    "fruit/sizes.py": """
        SMALL = 1
        LARGE = 8
        KIND = "Flat"

        def scaled(width):
            return width * LARGE
    """,
    "fruit/extras.py": """
        from fruit.registry import MODELS
        from fruit import sizes
        from fruit.sizes import *

        @MODELS.register_module(name=f"Twig{getattr(sizes, 'small'.upper())}")
        class Twig:
            def __init__(self, length=1, **kwargs):
                unused = 0
                kwargs.pop("colour", None)
                self.bud = Bud(**kwargs)

        class Bud:
            def __init__(self, size=1): ...

        def default_model():
            return MODELS.build(dict(type="Flat"))
    """,
    "fruit/__init__.py": "from . import extras",
    "configs/twig.py": """
        _base_ = ["base.py"]
        model = dict(stem=dict(_delete_=True, type="Twig1", colour="green"))
    """,
    "tools/train.py": """
        import argparse
        from mmengine.config import Config, DictAction

        EPOCHS = 12

        parser = argparse.ArgumentParser()
        parser.add_argument("config")
        parser.add_argument("--epochs", type=int, default=EPOCHS)
        parser.add_argument("--cfg-options", nargs="+", action=DictAction)
        args = parser.parse_args()
        config = Config.fromfile(args.config)
        config.merge_from_dict(args.cfg_options)
    """,
    "train.sh": "python tools/train.py configs/twig.py --epochs 3 --cfg-options model.stem.length=2\n",
    "README.md": "Train it:\n\n```sh\npython tools/train.py configs/base.py --epochs 5\n```\n",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "own-cache"))
    orchard.write_project()
    write(FILES)
    return make_request()


@pytest.fixture
def work_done(monkeypatch):
    """Gets "walks" when a few configs are checked again, and "all" when everything is."""
    done = []

    def note(function_name, word):
        real = getattr(running, function_name)
        monkeypatch.setattr(running, function_name, lambda *args: done.append(word) or real(*args))

    note("_passes_recheck", "walks")
    note("_run_afresh", "all")
    return done


def check(request):
    return running.run(request, wants_lock=False)


@pytest.mark.parametrize(
    ("file", "old", "new", "work", "rules"),
    [
        ("fruit/sizes.py", "LARGE = 8", "LARGE = 16", [], []),
        ("fruit/sizes.py", "LARGE = 8", "LARGE = 8\nHUGE = 'very'", [], []),
        ("fruit/sizes.py", "SMALL = 1", "SMALL = 2", ["all"], ["unknown-name"]),
        ("fruit/extras.py", "unused = 0", "unused = 1", ["walks"], []),
        ("fruit/extras.py", 'pop("colour"', 'pop("colour" * 2', ["walks", "all"], ["unknown-key"]),
        ("configs/twig.py", "Twig1", "Twigs", ["all"], ["unknown-name"]),
    ],
    ids=["unread constant", "new constant", "read by a computed name", "constructor", "broken constructor", "config"],
)
def test_an_edit_costs_only_what_it_reaches(file, old, new, work, rules, project, work_done):
    assert check(project).findings == ()
    work_done.clear()
    Path(file).write_text(Path(file).read_text().replace(old, new))
    outcome = check(project)
    assert work_done == work
    assert [finding.rule for finding in outcome.findings] == rules


def test_a_constant_that_a_loop_over_globals_meets_is_read(project):
    loop = """
        from fruit.registry import MODELS
        from fruit.sizes import *

        for name, value in list(globals().items()):
            if value == "register me":
                MODELS.register_module(name=name, module=type(name, (), {}))
    """
    write({"fruit/loop.py": loop})
    before = check(project).counts
    Path("fruit/sizes.py").write_text(Path("fruit/sizes.py").read_text() + "\nFRESH = 'register me'\n")
    assert sum(check(project).counts.values()) == sum(before.values()) + 1


def test_a_finding_moves_with_the_lines_above_it(project):
    write(
        {
            "fruit/late.py": "from fruit.registry import MODELS\n\ndef make(x):\n    return MODELS.build(dict(type='Flatt'))\n"
        }
    )
    assert [finding.line for finding in check(project).findings] == [4]
    Path("fruit/late.py").write_text("# A remark.\n" + Path("fruit/late.py").read_text())
    assert [finding.line for finding in check(project).findings] == [5]


def test_another_request_takes_over_no_search_of_a_file_that_was_edited(project):
    check(project)
    Path("fruit/sizes.py").write_text(
        "from fruit.registry import MODELS\n\ndef make():\n    return MODELS.build(dict(type='Flatt'))\nSMALL = 1\n"
    )
    other = replace(project, named=(str(Path("fruit/sizes.py").absolute()),))
    outcome = check(other)
    assert [finding.rule for finding in outcome.findings] == ["unknown-name"]
    assert outcome == check(replace(other, cache=False))


WORDS = ["Flat", "Stem", "Twig1", "colour", "length", "size", "epochs", "legacy", "matcher", "SMALL", "LARGE", "twig"]


def edited_at_random(text, rng):
    lines = text.split("\n")
    number = rng.randrange(len(lines))
    indentation = re.match(" *", lines[number])[0]
    match rng.randrange(5):
        case 0:
            lines.insert(number, f"{indentation}# {rng.choice(WORDS)}")
        case 1:
            lines.insert(number, f"{indentation}{rng.choice(WORDS)} = {rng.choice([2, None, repr(rng.choice(WORDS))])}")
        case 2:
            lines.append(f"NEW_{number} = {number}\n")
        case 3:
            return replace_one(r"\b\d+\b", str(rng.randrange(3)), text, rng)
        case _:
            return replace_one("|".join(WORDS), rng.choice(WORDS), text, rng)
    return "\n".join(lines)


def replace_one(pattern, new, text, rng):
    matches = list(re.finditer(pattern, text))
    if not matches:
        return text + "\n"
    start, end = rng.choice(matches).span()
    return text[:start] + new + text[end:]


@pytest.mark.parametrize("seed", seeds(2))
def test_after_random_edits_to_code_configs_scripts_and_docs_the_cached_check_equals_a_cold_one(seed, project):
    rng = random.Random(seed)
    paths = [Path(name) for name in (*FILES, "fruit/models.py", "fruit/extras.py", "configs/base.py")]
    check(project)
    for _ in range(8):
        path = rng.choice(paths)
        path.write_text(edited_at_random(path.read_text(), rng))
        assert check(project) == check(replace(project, cache=False)), path
