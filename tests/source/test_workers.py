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


@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_bodies_that_are_checked_while_the_run_goes_on_are_all_checked(jobs, cli, monkeypatch):
    monkeypatch.setattr(pool, "count_cores", lambda: jobs)
    helper = "def helper(x):\n" + "    x = x + 1\n" * 400 + "    return x\n"
    modules = {f"m{number}": model(f"m{number}") + helper for number in range(60)}
    for name in ("m0", "m59"):
        modules[name] = modules[name].replace("return x", "return x x")
    zoo(**modules)
    rows = cli("check", "zoo", "--no-cache", "--format", "json").json
    assert [(row["file"], row["rule"]) for row in rows] == [
        ("zoo/m0.py", "unreadable-file"),
        ("zoo/m59.py", "unreadable-file"),
    ]
