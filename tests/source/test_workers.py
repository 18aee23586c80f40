"""No answer depends on the clock, and none that a limit cut short is kept."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from kit import model, zoo

from indexer.source import pool


@pytest.fixture(autouse=True)
def lasting_workers():
    """Here each run starts its own."""


@pytest.fixture
def on_marked_file(monkeypatch):
    """Makes each worker run a statement of ours before it parses a file that says `# marked`."""

    def arrange(statement):
        start = subprocess.Popen
        preparation = f"""
import os, signal, time
from indexer.source import worker
worker.SECONDS_PER_FILE = 1
real = worker._work
def work(job):
    if b"# marked" in job:
        {statement}
    return real(job)
worker._work = work
serve()
"""

        def prepared(command, **options):
            if command[0] == sys.executable:
                command = [*command[:-1], command[-1].removesuffix("; serve()") + preparation]
            return start(command, **options)

        monkeypatch.setattr(subprocess, "Popen", prepared)
        return lambda: monkeypatch.setattr(subprocess, "Popen", start)

    return arrange


def test_time_spent_waiting_does_not_count(on_marked_file, names):
    zoo(a=model("a"), b="# marked\n" + model("b"))
    on_marked_file("time.sleep(1.5)")
    assert names("zoo", "--no-cache") == ["a", "b"]


@pytest.mark.parametrize(
    "statement",
    ["while True: pass", "raise MemoryError", f"os.kill(os.getpid(), {signal.SIGKILL:d})"],
    ids=["time", "memory", "killed"],
)
def test_a_result_cut_short_is_neither_written_nor_cached(statement, on_marked_file, cli, names, findings):
    zoo(a=model("a"), b=model("b"))
    cli("build", "zoo")
    before = Path("zoo-index.lock").read_bytes()
    zoo(b=f"# marked, in {Path.cwd()}\n" + model("renamed"))
    restore = on_marked_file(statement)
    refused = cli("build")
    assert refused.status == 2 and "zoo/b.py" in refused.err and "CPU seconds" in refused.err
    assert Path("zoo-index.lock").read_bytes() == before
    assert findings() == [("unreadable-file", "error")]
    restore()
    assert findings() == []
    assert names() == ["a", "renamed"]


def test_a_body_that_is_parsed_ahead_and_never_needed_cuts_nothing_short(on_marked_file, names, tmp_path):
    unused = "def helper(x):\n    x += 1  # marked\n    return x\n\nif False:\n    helper(1)\n"
    zoo(a=unused + model("a"), b=model("b"))
    sign = tmp_path / "was parsed"
    on_marked_file(f"if b'def helper' not in job: open({str(sign)!r}, 'w'); raise MemoryError")
    assert names("zoo", "--no-cache") == ["a", "b"]
    assert sign.exists()


def files_found_unreadable(cli):
    """Checks 60 files that are long enough to be skimmed. The first and the last have a syntax error in a body."""
    helper = "# marked\ndef helper(x):\n" + "    x = x + 1\n" * 400 + "    return x\n"
    modules = {f"m{number}": model(f"m{number}") + helper for number in range(60)}
    for name in ("m0", "m59"):
        modules[name] = modules[name].replace("return x", "return x x")
    zoo(**modules)
    rows = cli("check", "zoo", "--no-cache", "--format", "json").json
    assert {row["rule"] for row in rows} == {"unreadable-file"}
    return [row["file"] for row in rows]


@pytest.mark.parametrize("cores", [1, 2, 3])
def test_bodies_that_are_checked_while_the_run_goes_on_are_all_checked(cores, cli, monkeypatch):
    monkeypatch.setattr(pool, "count_cores", lambda: cores)
    assert files_found_unreadable(cli) == ["zoo/m0.py", "zoo/m59.py"]


@pytest.mark.parametrize("fate", ["time.sleep(600)", "os._exit(1)"], ids=["never runs", "dies"])
def test_no_answer_depends_on_the_worker_that_gives_way(fate, on_marked_file, cli):
    on_marked_file(f"if 'MALLOC_TRIM_THRESHOLD_' not in os.environ: {fate}")  # which only that one lacks
    assert files_found_unreadable(cli) == ["zoo/m0.py", "zoo/m59.py"]


def test_a_queue_long_enough_for_a_worker_on_the_last_core_is_worked_off(cli, monkeypatch):
    monkeypatch.setattr(pool, "count_cores", lambda: 2)
    monkeypatch.setattr(pool, "_JOBS_FOR_LAST_CORE", 5)
    assert files_found_unreadable(cli) == ["zoo/m0.py", "zoo/m59.py"]


def test_a_death_is_laid_to_the_one_file_that_caused_it_and_not_to_its_batch(on_marked_file, cli):
    modules = {f"m{number:02}": model(f"m{number}") for number in range(40)}
    modules["m05"] = "# marked\n" + modules["m05"]
    zoo(**modules)
    on_marked_file(f"os.kill(os.getpid(), {signal.SIGSEGV:d})")
    result = cli("check", "zoo", "--no-cache", "--jobs", "1", "--format", "json")
    assert [(row["rule"], row["file"]) for row in result.json] == [("unreadable-file", "zoo/m05.py")]
