"""The lockfile's bytes, and what happens to them in a team."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import networkx as nx
import pytest
from kit import ROOT, TOOL, model, process, seeds, write, zoo

import indexer
from indexer.lock import file as lockfile
from indexer.lock import network
from indexer.lock.index import Index
from indexer.pipeline.reading import read_zoo
from indexer.pipeline.request import make_request
from indexer.pipeline.run import take_snapshot
from indexer.workspace.cache import Cache

LOCK = Path("zoo-index.lock")
FROZEN = ROOT / "tests/frozen"


@pytest.mark.parametrize(("hash_seed", "jobs"), [("0", 1), ("12345", 4)])
def test_the_sample_builds_to_its_committed_bytes(hash_seed, jobs, sample):
    """CI runs this on each Python that it finds, which holds them all to the same bytes."""
    LOCK.unlink()
    process("build", "./modelzoo", "--no-cache", "--jobs", jobs, env={"PYTHONHASHSEED": hash_seed})
    assert LOCK.read_bytes() == (ROOT / "sample_repo/zoo-index.lock").read_bytes()


def test_it_loads_back_into_an_equal_graph(sample):
    request = make_request()
    with read_zoo(request, take_snapshot(request), Cache()) as built:
        graph = network.to_graph([request.record(), *built.records])
    loaded = indexer.Registry(LOCK).graph()
    assert nx.utils.graphs_equal(graph, loaded)
    assert {key for _, _, key in loaded.edges} == {
        "registers",
        "inherits",
        "configured by",
        "reads from",
        "uses loss",
        "contains",
    }
    assert loaded.has_edge("model:gptj", "loss:NextTokenLoss", "uses loss")


@pytest.mark.parametrize("version", range(1, lockfile.FORMAT + 1))
def test_every_frozen_format_opens_whole(version, cli, findings):
    shutil.copytree(FROZEN / "format-1", ".", dirs_exist_ok=True)
    shutil.copytree(FROZEN / f"format-{version}", ".", dirs_exist_ok=True)
    # The samples hold the same records. Format 1 has one on each line, with all of its keys, and is the measure.
    written = [json.loads(line) for line in (FROZEN / "format-1" / LOCK).read_text().splitlines()[1:]]
    assert sorted(map(json.dumps, lockfile.to_rows(Index.open(LOCK).records()))) == sorted(map(json.dumps, written))
    assert cli("describe", "gptj", "--json").json["losses"] == ["NextTokenLoss"]
    write(
        {"mine/__init__.py": "from acme.tools import TOOLS\nSIZES = {}\n" + "@TOOLS.add('saw')\nclass Saw: ...\n" * 2}
    )
    assert findings() == []
    os.remove("baseline.json")
    write({"baseline.json": '{"format": 1, "findings": []}'})
    assert findings() == [("duplicate-registration", "warning")]


def test_a_build_turns_format_1_into_the_present_one(sample, cli):
    shutil.copy(FROZEN / "format-1" / LOCK, LOCK)
    os.remove("pyproject.toml")
    assert cli("build").status == 0
    assert LOCK.read_bytes() == (ROOT / "sample_repo" / LOCK).read_bytes()


def test_a_byte_order_mark_and_crlf_are_accepted(sample, cli):
    expected = cli("describe", "gptj", "--json").json
    LOCK.write_bytes(LOCK.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert cli("describe", "gptj", "--json").json == expected


def test_format_1_may_have_any_order_and_repeated_lines(cli):
    shutil.copy(FROZEN / "format-1" / LOCK, LOCK)
    expected, lines = cli("describe", "gptj", "--json").json, LOCK.read_text().splitlines()
    LOCK.write_bytes("\r\n".join(lines[::-1] + lines[:9]).encode("utf-8-sig"))
    assert cli("describe", "gptj", "--json").json == expected


@pytest.mark.parametrize("settings", ["", "include = ['zoo.plain']"], ids=["usual", "with an include"])
@pytest.mark.parametrize("broken", ["", "registry.register_model("], ids=["sound", "with an unreadable file"])
def test_a_lockfile_cut_at_any_line_says_so(settings, broken, cli, names):
    zoo(a=model("a"), b=model("b"), c=broken, plain="def f(): ...")
    write({"pyproject.toml": f"[tool.zoo-index]\nroots = ['zoo']\n{settings}"})
    assert names() == ["a", "b"]
    lines = LOCK.read_text().splitlines(keepends=True)
    for kept in range(len(lines)):
        LOCK.write_text("".join(lines[:kept]))
        refused = cli("list")
        assert refused.status == 2 and "zoo-index.lock is damaged" in refused.err, kept
    assert names() == ["a", "b"]


def test_conflict_markers_are_named_and_built_over(sample, cli):
    good = LOCK.read_text()
    os.remove("pyproject.toml")
    LOCK.write_text(f"<<<<<<< ours\n{good}=======\n>>>>>>> theirs\n")
    result = cli("list")
    assert result.status == 2 and "line 1 is a merge conflict marker" in result.err and "zoo-index build" in result.err
    assert cli("build").status == 0
    assert LOCK.read_text() == good


@pytest.mark.parametrize("command", ["list", "build", "build modelzoo"])
def test_a_newer_format_is_refused_and_left_alone(command, sample, cli):
    LOCK.write_text(newer := LOCK.read_text().replace(f'"format":{lockfile.FORMAT}', '"format":99'))
    result = cli(*command.split())
    assert result.status == 2 and "format 99" in result.err and "upgrade" in result.err
    assert LOCK.read_text() == newer


def scrambled(rng, value):
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = scrambled(rng, value[key])
        return value
    return rng.choice(
        [
            None,
            0,
            -1,
            1.5,
            True,
            "",
            "x",
            "union",
            "many",
            "\0",
            "modelzoo.models.gptj.config.GptjConfig",
            [],
            [[]],
            {},
            {"a": 1},
        ]
    )


def damaged_line(rng, line):
    if line.startswith("{") and rng.random() < 0.9:
        return json.dumps(scrambled(rng, json.loads(line)))
    if " {" in line and rng.random() < 0.7:
        start = line.index(" {") + 1
        with contextlib.suppress(ValueError):
            details, end = json.JSONDecoder().raw_decode(line, start)
            return line[:start] + json.dumps(scrambled(rng, details)) + line[end:]
    start = rng.randrange(len(line))
    return line[:start] + line[start + rng.randint(1, 30) :]


@pytest.mark.parametrize("version", range(1, lockfile.FORMAT + 1))
@pytest.mark.parametrize("seed", seeds(2))
def test_no_damage_ends_in_a_traceback(seed, version, sample, cli):
    shutil.copy(FROZEN / f"format-{version}" / LOCK, LOCK)
    rng, lines, statuses = random.Random(seed), LOCK.read_text().splitlines(), set()
    commands = [
        "list",
        "describe gptj vit --fields --members",
        "validate modelzoo",
        "schema",
        "graph",
        "html -o -",
        "converters --from hf --to zoo-0.3",
        "model describe gptj",
        f"diff {ROOT}/sample_repo/zoo-index.lock zoo-index.lock",
    ]
    for _ in range(18):
        damaged = list(lines)
        at = rng.randrange(len(lines))
        damaged[at] = damaged_line(rng, lines[at])
        LOCK.write_text("\n".join(damaged))
        statuses |= {cli(*command.split()).status for command in commands}
    assert {0, 2} <= statuses <= {0, 1, 2}


def test_a_full_disk_leaves_the_old_lockfile(sample, cli, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before, files = LOCK.read_bytes(), sorted(os.listdir())
    os.remove("modelzoo/models/vit/model.py")
    monkeypatch.setattr(os, "fsync", full)
    result = cli("build")
    assert result.status == 2 and "No space left" in result.err
    assert (LOCK.read_bytes(), sorted(os.listdir())) == (before, files)


def living(group):
    rows = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True).split("\n")
    return [row for row in map(str.split, rows) if row and int(row[0]) == group and not row[1].startswith("Z")]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_build_leaves_the_old_lockfile_and_no_worker(number, names):
    zoo(a=model("a"))
    names("zoo")
    before = LOCK.read_bytes()
    zoo(**{f"m{n}": model(f"m{n}") + "x = [1, 2, 3]\n" * 500 for n in range(200)})
    build = subprocess.Popen(
        [TOOL, "build", "--no-cache", "--jobs", "2"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(living(build.pid)) == 3)
    build.send_signal(number)
    assert "Traceback" not in build.communicate()[1]
    wait_until(lambda: not living(build.pid))
    assert build.returncode == (130 if number == signal.SIGINT else -number)
    assert LOCK.read_bytes() == before


def test_two_builds_at_once(sample, tmp_path):
    expected = LOCK.read_bytes()
    LOCK.unlink()
    environment = os.environ | {"ZOO_INDEX_CACHE": str(tmp_path / "cache")}
    builds = [subprocess.Popen([TOOL, "build"], env=environment, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert LOCK.read_bytes() == expected
    assert sorted(os.listdir()) == ["modelzoo", "pyproject.toml", "zoo-index.lock"]
