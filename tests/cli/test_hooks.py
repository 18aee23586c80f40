"""The hooks, run by the real pre-commit from real commits."""

import subprocess
from pathlib import Path

import pytest
import yaml
from kit import BIN, ROOT, commit, git, model, write

IMPORT = "from modelzoo.common.registry import registry\n"


@pytest.fixture
def install(sample):
    """The published hooks, with the command that is installed here so that nothing is downloaded."""

    def call(*ids):
        manifest = ROOT / ".pre-commit-hooks.yaml"
        subprocess.run([BIN / "pre-commit", "validate-manifest", manifest], check=True)
        hooks = [hook | {"language": "system"} for hook in yaml.safe_load(manifest.read_text()) if hook["id"] in ids]
        config = {
            "default_install_hook_types": ["pre-commit", "pre-merge-commit"],
            "repos": [{"repo": "local", "hooks": hooks}],
        }
        write({".pre-commit-config.yaml": yaml.safe_dump(config)})
        commit()
        subprocess.run([BIN / "pre-commit", "install"], check=True, capture_output=True)

    return call


def refusal(*args):
    done = git(*args, check=False)
    return done.stdout + done.stderr if done.returncode else None


def test_a_commit_that_adds_a_duplicate_is_refused(install):
    install("zoo-index-check")
    write({"modelzoo/models/falcon/model.py": IMPORT + model("gptj"), "notes.txt": "x"})
    git("add", "notes.txt")
    assert refusal("commit", "-m", "The duplicate is untracked") is None
    git("add", "-A")
    said = refusal("commit", "-m", "Now it is not")
    assert "model 'gptj' is already registered" in said and "modelzoo/models/gptj/model.py" in said


def test_a_merge_that_makes_a_duplicate_is_refused(install):
    install("zoo-index-check")
    for name in ("one", "two"):
        git("switch", "-qc", name, "main")
        write({f"modelzoo/models/{name}/model.py": IMPORT + model("same")})
        commit()
    assert "model 'same' is already registered" in refusal("merge", "--no-edit", "one")


def test_the_build_hook_refreshes_the_lockfile_in_a_worktree(install, monkeypatch):
    install("zoo-index-build")
    git("worktree", "add", "-q", "../other")
    monkeypatch.chdir("../other")
    with open("modelzoo/models/vit/model.py", "a") as file:
        file.write(model("new"))
    assert "add zoo-index.lock to the commit" in refusal("commit", "-am", "Add")
    assert '"name":"new"' in Path("zoo-index.lock").read_text()
    assert refusal("commit", "-am", "Add") is None


def test_a_field_can_be_added_and_used_in_one_commit(install):
    install("zoo-index-validate")
    with open("modelzoo/models/vit/configs/params_vit_tiny.yaml", "a") as file:
        file.write("  depth: 3\n")
    write({"docs.yaml": "nav: !!python/name:x.y\n"})
    git("add", "-A")
    assert "VitConfig has no key 'depth'" in refusal("commit", "-m", "Use")
    with open("modelzoo/models/vit/config.py", "a") as file:
        file.write("    depth: int = 1\n")
    assert refusal("commit", "-am", "Add and use") is None
