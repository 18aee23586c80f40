"""Exit codes, messages and the terminal."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from kit import TOOL, model, process, write, zoo

import indexer
from indexer.cli import output


def test_version_and_help(cli):
    assert cli("--version").out == f"zoo-index {indexer.__version__}\n"
    commands = re.findall(r"^  (\w+)  ", cli("--help").out.partition("Index and check:\n")[2], re.M)
    assert commands == indexer.cli.cli.list_commands(None) and "describe" in commands
    commands.remove("init")  # whose hooks know only the lockfile at the top of the repository
    for command in commands:
        assert "--lock" in cli(command, *["list"] * (command in ("model", "data_processor")), "--help").out


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("build nowhere", "nowhere does not exist"),
        ("build .", "no registrations found in ."),
        ("check .", "no registrations found in ."),
        ("describe a", "run `zoo-index build PATH` first"),
        ("list --lock other.lock", "other.lock does not exist"),
        ("list --lock plain.py", "plain.py is damaged"),
        ("nonsense", "No such command"),
    ],
)
def test_what_cannot_be_done_says_why(command, said, cli):
    write({"plain.py": "x = 1"})
    result = cli(*command.split())
    assert (result.status, result.out) == (2, "") and said in result.err


def test_a_failed_build_and_a_stale_check_leave_the_lockfile(cli, names):
    zoo(a=model("a"))
    names("zoo")
    before = Path("zoo-index.lock").read_bytes()
    zoo(a=model("b"))
    assert cli("build", "--check").status == 1
    zoo(a="")
    assert cli("build").status == 2
    assert Path("zoo-index.lock").read_bytes() == before


def test_findings_do_not_stop_a_build(cli):
    zoo(a=model("a"), b=model("a"))
    result = cli("build", "zoo")
    assert result.status == 0 and "1 error" in result.err and len(result.out.splitlines()) == 1


def on_a_terminal(*args, **environment):
    ours, theirs = pty.openpty()
    subprocess.run([TOOL, *args], stdout=theirs, env=os.environ | {"TERM": "xterm"} | environment, check=True)
    text = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_only_on_a_terminal_that_wants_it(sample):
    assert "\x1b[" in on_a_terminal("describe", "gptj")
    assert "\x1b" not in on_a_terminal("describe", "gptj", NO_COLOR="1") + process("describe", "gptj").out


@pytest.mark.parametrize(
    "command", ["build", "check", "impact gptj", "diff zoo-index.lock", "validate --from-sources modelzoo"]
)
def test_progress_shows_on_a_terminal_and_not_in_a_pipe(command, sample, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(output, "_PATIENCE", -1)
    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "first"))
    assert "reading" not in cli(*command.split()).err
    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "second"))
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "\rreading files: 1 of " in cli(*command.split()).err


def test_a_closed_pipe_is_no_error(sample):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([TOOL, "describe", "gptj", "vit"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
