"""No answer depends on the clock, and none that a limit cut short is kept."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from kit import model, zoo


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
