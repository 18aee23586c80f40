"""`preflight` checks one launch, and says what it checked."""

import os

import pytest
from kit import commit
from trainer import faults, lay_out


def test_a_sound_launch_passes_and_is_not_run(cli):
    lay_out({"README.md": "```\npython train.py --other-fault\n```"})
    result = cli("preflight", "python", "train.py", "--net", "large", "--report", "out.yaml")
    assert (result.status, result.out) == (0, "")
    assert result.err == "checked train.py, its arguments, 'large': no findings\n"
    assert not os.path.exists("out.yaml")


def test_all_after_the_first_word_is_the_commands(cli):
    lay_out({})
    result = cli("preflight", "python", "train.py", "--format", "json")
    assert result.status == 1
    assert result.out == "<command>:1:17: error: train.py has no option --format [unknown-argument]\n"


@pytest.mark.parametrize(
    ("words", "start"),
    [
        (["python", "elsewhere/go.py"], "<command>:1:8: error: the script elsewhere/go.py does not exist"),
        (["python", "train.py", "--config", "runs/a.yaml"], "<command>:1:26: error: the config runs/a.yaml does not exist"),
        (["python", "train.py", "--config", "broken.yaml"], "broken.yaml:2:1: error"),
        (["python train.py --mode 'fitt'"], "<command>:1:25: error: train.py does not take 'fitt' for --mode"),
        (["sbatch", "job.slurm", "lagre"], "<command>:1:18: error: 'lagre' is not in nets.NETS"),
    ],
)  # fmt: skip
def test_what_would_stop_the_job_is_an_error(words, start, cli):
    lay_out({".gitignore": "runs/\n", "job.slurm": "srun python train.py --net $1\n", "broken.yaml": "a: [\n"})
    [fault] = faults(cli, "preflight", *words)
    assert fault.startswith(start)


def test_a_command_that_runs_none_of_the_scripts_is_said_to_be_unchecked(cli):
    lay_out({})
    result = cli("preflight", "make", "train")
    assert result.status == 0
    assert result.err.startswith("checked nothing\n") and "it runs no script or module" in result.err


def test_paths_start_at_the_working_directory_and_the_code_is_the_whole_projects(cli, monkeypatch):
    lay_out({"pyproject.toml": '[tool.zoo-index]\nroots = ["nets"]\n'})
    commit()
    words = ["preflight", "python", "../train.py", "--config", "base.yaml", "--net", "lagre"]
    monkeypatch.chdir("configs")
    assert [fault.partition(" is not")[0] for fault in faults(cli, *words)] == ["<command>:1:45: error: 'lagre'"]
    monkeypatch.chdir("../nets")
    assert len(faults(cli, *words)) == 2
