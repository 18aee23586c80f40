"""`init`, followed by real commits under the real pre-commit."""

import json
import os
from pathlib import Path

import pytest
import yaml
from kit import ROOT, commit, git, model, write

from indexer.pipeline import pre_commit_config

IMPORT = "from modelzoo.common.registry import registry\n"
CONFIG = Path(".pre-commit-config.yaml")
OTHER = "{repo: local, hooks: [{id: other, name: other, entry: 'true', language: system}]}"


@pytest.fixture
def clone(sample):
    """The sample as it was before it had met zoo-index."""
    os.remove("zoo-index.lock")
    os.remove("pyproject.toml")
    Path(".gitattributes").unlink(missing_ok=True)
    commit()


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.parts[0] != ".git"}


def refusal():
    git("add", "-A")
    done = git("commit", "-m", "Change", check=False)
    return done.stdout + done.stderr if done.returncode else None


def test_old_faults_pass_and_a_new_duplicate_is_refused(clone, cli):
    write({"modelzoo/models/old/model.py": IMPORT + model("vit")})
    commit()
    result = cli("init", "modelzoo")
    assert "+zoo-index.lock merge=union eol=lf" in result.out and "it accepts today's 1 error" in result.out
    assert "git add .pre-commit-config.yaml .gitattributes zoo-index.lock zoo-index-baseline.json" in result.err
    assert "up to date" in cli("build").out
    assert refusal() is None
    write({"modelzoo/models/new/model.py": IMPORT + model("gptj")})
    said = refusal()
    assert "model 'gptj' is already registered" in said and "model 'vit'" not in said


def test_a_second_run_changes_nothing_and_accepts_no_new_fault(clone, cli):
    cli("init")
    write({"modelzoo/models/new/model.py": IMPORT + model("gptj")})
    before = everything()
    assert "set up already" in cli("init").err
    assert everything() == before
    assert cli("check").status == 1


def test_a_dry_run_shows_the_changes_and_makes_none(clone, cli):
    before = everything()
    assert "zoo-index check --tracked" in cli("init", "--dry-run").out
    assert everything() == before and not Path(".git/hooks/pre-commit").exists()


@pytest.mark.parametrize(
    "text",
    [
        f"# ours\nrepos:\n  # first\n  - {OTHER}  # why\n\n# about CI\nci: {{skip: []}}\n",
        "repos:\n-   repo: local\n    hooks:\n    -   id: a  # why\n        entry: |\n          run\n\n# last",
        f"default_install_hook_types: [pre-push]\nrepos: [{OTHER}]  # all\n",
        "---\nrepos: []  # none yet\nfail_fast: true\n",
        "repos:  # none yet\nfail_fast: true\n",
        "# nothing\n",
        f"\ufeffrepos:\r\n  - {OTHER}  # saved on Windows\r\n",
    ],
)
def test_a_config_keeps_its_comments_and_its_hooks(text, clone, cli):
    write({CONFIG: text.encode(), ".gitattributes": b"*.png binary"})
    assert cli("init").status == 0
    after = CONFIG.read_bytes().decode()
    config = yaml.safe_load(after)
    assert config["repos"][:-1] == ((yaml.safe_load(text) or {}).get("repos") or [])
    assert [hook["id"] for hook in config["repos"][-1]["hooks"]] == ["zoo-index-check", "zoo-index-build"]
    assert [line.partition("#")[2] for line in after.splitlines() if "#" in line] == [
        line.partition("#")[2] for line in text.splitlines() if "#" in line
    ]
    assert after.startswith("\ufeff") == text.startswith("\ufeff")
    assert after.count("\r\n") == (after.count("\n") if "\r" in text else 0)
    assert Path(".gitattributes").read_text() == "*.png binary\nzoo-index.lock merge=union eol=lf\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("repos: [", "is not valid YAML"), (f"- {OTHER}", "migrate-config"), ("{repos: []}", "put this under `repos`")],
)
def test_a_config_that_cannot_be_added_to_stops_it_before_any_change(text, cause, clone, cli):
    write({CONFIG: text})
    before = everything()
    result = cli("init")
    assert result.status == 2 and cause in result.err
    assert everything() == before


def test_it_says_where_it_must_be_run(sample, cli, monkeypatch):
    assert "run `git init` first" in cli("init").err
    commit()
    monkeypatch.chdir("modelzoo")
    assert "run `zoo-index init modelzoo` in .." in cli("init").err


def test_a_project_without_a_registry_gets_the_hooks_and_no_lockfile(cli):
    write({"tool.py": "print(1)"})
    commit()
    assert cli("init").status == 0
    assert refusal() is None and not os.path.exists("zoo-index.lock")


@pytest.mark.parametrize(
    ("url", "repo"),
    [
        ("https://example.org/zoo-index.git", "https://example.org/zoo-index.git"),
        ("ssh://git@example.org/zoo-index.git", "ssh://git@example.org/zoo-index.git"),
        ("https://token@example.org/zoo-index.git", "local"),
        ("file:///home/zoo-index", "local"),
    ],
)
def test_an_installation_from_git_is_named_unless_its_address_is_private(url, repo, tmp_path, monkeypatch):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "0123"}})
    write({"METADATA": "Name: zoo-index\n", "direct_url.json": origin}, tmp_path / "zoo_index-1.dist-info")
    monkeypatch.syspath_prepend(tmp_path)
    config = yaml.safe_load(pre_commit_config.with_entry("", pre_commit_config.repository_entry()))
    assert config["repos"][0]["repo"] == repo


def test_the_local_hooks_are_the_published_ones():
    published = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    for hook in pre_commit_config.LOCAL_HOOKS:
        assert hook.items() <= published[hook["id"]].items()


def test_a_written_baseline_counts_without_a_setting(clone, cli):
    write({"modelzoo/models/old/model.py": IMPORT + model("vit")})
    assert cli("check").status == 1
    cli("check", "--write-baseline")
    result = cli("check")
    assert result.status == 0 and "1 accepted in zoo-index-baseline.json" in result.err
