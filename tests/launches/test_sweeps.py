"""A command that differs from the last only in values that played no part gets its verdict, and no other does."""

import os
import random
import time
from pathlib import Path

import pytest
from kit import seeds, write
from trainer import lay_out

from indexer.pipeline import run
from indexer.workspace import stamps

PROJECT = {
    "configs/a.py": "default_scope = 'zoo'\nmodel = dict(type='Net', size=1, part=dict(type='Missing'))\n",
    "train.py": """
        import argparse
        from mmengine.config import Config, DictAction
        from zoo import MODELS

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("config")
            parser.add_argument("--work-dir")
            parser.add_argument("--cfg-options", nargs="+", action=DictAction)
            args = parser.parse_args()
            cfg = Config.fromfile(args.config)
            cfg.merge_from_dict(args.cfg_options)
            MODELS.build(cfg.model)
        """,
}


def lay_out_net(*statements):
    """The config's `part` names nothing, which is a fault only if the statements build it."""
    body = "".join(f"        {statement}\n" for statement in statements)
    registry = 'from mmengine.registry import Registry\nMODELS = Registry("model")\n'
    net = f"@MODELS.register_module()\nclass Net:\n    def __init__(self, size, part):\n{body}"
    write(PROJECT | {"zoo/__init__.py": registry + net})


@pytest.fixture
def preflight(cli, monkeypatch):
    """Holds the answer for a command to a cold one. Returns its verdict, and how that was come by."""
    monkeypatch.setattr(stamps, "now", lambda: time.time_ns() + 10**10)  # by which the files have long been left alone
    readings = []
    run_afresh = run._run_afresh
    monkeypatch.setattr(run, "_run_afresh", lambda *args: readings.append(1) or run_afresh(*args))

    def check(command):
        readings.clear()
        answer = cli("preflight", "--format", "json", *command.split())
        was_read = bool(readings)
        assert answer == cli("preflight", "--format", "json", "--no-cache", *command.split())
        return "fault" if any(
            row["severity"] != "note" for row in answer.json
        ) else "sound", "read" if was_read else "kept"

    return check


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("--epochs 300 --report=runs/b --mode fit --net small", ("sound", "kept")),
        ("--epochs 0.5 --report=runs/a --mode fit --net small", ("fault", "read")),
        ("--epochs many --report=runs/a --mode fit --net small", ("fault", "read")),
        ("--epochs 3 --report=runs/a --mode fitt --net small", ("fault", "read")),
        ("--epochs 3 --report=runs/a --mode fit --net smal", ("fault", "read")),
        ("--epochs 3 --report=runs/a.yaml --mode fit --net small", ("sound", "read")),
        ("--epochs 3 --reprot=runs/a --mode fit --net small", ("fault", "read")),
        ("--epochs --report --report=runs/a --mode fit --net small", ("fault", "read")),
    ],
)
def test_only_a_free_value_of_the_same_kind_may_differ(second, expected, preflight):
    lay_out({})
    assert preflight("python train.py --epochs 3 --report=runs/a --mode fit --net small") == ("sound", "read")
    assert preflight(f"python train.py {second}") == expected


def test_an_edit_ends_the_sweep(preflight):
    lay_out({})
    assert preflight("python train.py --epochs 3") == ("sound", "read")
    script = Path("train.py")
    script.write_text(script.read_text().replace("type=int", "type=int, choices=[3]"))
    assert preflight("python train.py --epochs 4") == ("fault", "read")


def test_a_shell_script_may_make_more_of_a_value(preflight):
    lay_out({"job.sh": "python train.py --net $1\npython train.py --report $1\n"})
    assert preflight("bash job.sh small") == ("sound", "read")
    assert preflight("bash job.sh smal") == ("fault", "read")


def test_no_word_of_a_command_gets_into_the_cache(preflight):
    lay_out({})
    preflight("python train.py --report hf_secret --epochs 3")
    entries = [path for path in Path(os.environ["ZOO_INDEX_CACHE"]).rglob("*") if path.is_file()]
    assert entries and not any(b"hf_secret" in path.read_bytes() for path in entries)


def test_a_number_that_a_constructor_only_keeps_or_holds_to_zero_may_differ(preflight):
    lay_out_net("if size <= 0: MODELS.build(part)", "self.size = int(size) * unknown()")
    command = "python train.py configs/a.py --work-dir runs/{0} --cfg-options model.size={0}"
    assert preflight(command.format(2)) == ("sound", "read")
    assert preflight(command.format(250)) == ("sound", "kept")
    assert preflight(command.format(0)) == ("fault", "read")


USES_OF_A_SIZE = [
    "size == 3",
    "2.5 < size",
    "size - 2",
    "-size < -2",
    "size in (3, 4)",
    "size in {3: 1}",
    "{2: 0, 3: 1}.get(size)",
    "(0, 0, 0, 1)[size]",
    "[0, 0, 1][:size][-1]",
    "len([0] * size) > 2",
    "len(range(size)) > 2",
    "max(size, 1) > 2",
    "float(size) > 2",
    "[size] == [3]",
    "f'{size}' == '3'",
    "'%d' % size == '3'",
    "'{}'.format(size) == '3'",
    "[0, 0, 0, 1].pop(size)",
    "list(enumerate('a', size))[0][0] > 2",
]


@pytest.mark.parametrize("test", USES_OF_A_SIZE)
def test_a_number_that_decides_what_is_built_is_checked_each_time(test, preflight):
    lay_out_net(f"if {test}: MODELS.build(part)")
    assert preflight("python train.py configs/a.py --cfg-options model.size=2") == ("sound", "read")
    assert preflight("python train.py configs/a.py --cfg-options model.size=3") == ("fault", "read")


@pytest.mark.parametrize("seed", seeds(8))
def test_kept_verdicts_are_those_of_a_cold_check(seed, preflight):
    chance = random.Random(seed)
    changes = ["int(size)", "float(size)", "size + 1", "[size][0]", "dict(a=size)['a']", "size or 2", "+size", "size"]
    statements = [f"size = {chance.choice(changes)}" for _ in range(chance.randrange(3))]
    test = chance.choice([*USES_OF_A_SIZE[:6], "size < 0", "not size", "size is None", "isinstance(size, float)"])
    lay_out_net(*statements, f"if {test}: MODELS.build(part)")
    for size in chance.sample(["1", "2", "3", "40", "0.5", "3.0", "1e-3", "0", "-1"], 5):
        preflight(f"python train.py configs/a.py --work-dir w{size} --cfg-options model.size={size}")
