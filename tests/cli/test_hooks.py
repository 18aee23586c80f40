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
    assert "model:new in" in Path("zoo-index.lock").read_text()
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


def test_a_lockfile_that_git_does_not_track_fails_every_commit_until_it_is_added(install, monkeypatch):
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    Path("zoo-index.lock").unlink()
    install("zoo-index-build")
    for _ in range(2):
        assert "add zoo-index.lock to the commit" in refusal("commit", "--allow-empty", "-m", "Without")
    write({".git/info/exclude": "zoo-index.lock\n"})
    assert refusal("commit", "--allow-empty", "-m", "Ignored on purpose") is None
    git("add", "-f", "zoo-index.lock")
    assert refusal("commit", "-m", "With") is None


def test_a_file_whose_name_starts_with_a_dash_is_validated(install):
    install("zoo-index-validate")
    write({"-x.yaml": "a: 1\n", "-runs/vit.yaml": "model:\n  name: vit\n  depth: 3\ntrain_input: null\n"})
    git("add", "-A")
    assert "-runs/vit.yaml:3:3: error" in refusal("commit", "-m", "Dashes")


def test_a_warning_is_seen_although_the_commit_passes(install):
    with open("pyproject.toml", "a") as file:
        file.write('severity = {duplicate-registration = "warning"}\n')
    install("zoo-index-check")
    write({"modelzoo/models/falcon/model.py": IMPORT + model("gptj")})
    git("add", "-A")
    assert "warning: model 'gptj' is already registered" in git("commit", "-m", "Warned").stderr


def test_build_is_quiet_about_what_the_baseline_accepts(sample, cli):
    write({"modelzoo/models/falcon/model.py": IMPORT + model("gptj")})
    with open("pyproject.toml", "a") as file:
        file.write('baseline = "known.json"\n')
    assert "1 error in the sources" in cli("build").err
    cli("check", "--write-baseline")
    assert cli("build").err == ""
    write({"modelzoo/models/owl/model.py": IMPORT + model("vit")})
    assert "1 error in the sources" in cli("build").err


@pytest.fixture
def two_branches(install, cli):
    """Each adds a model and a note. The merged lockfile is out of order, so the hook has to refresh it."""

    def call(*, conflict):
        write({".gitattributes": (ROOT / ".gitattributes").read_text(), "notes.txt": "", "todo.txt": ""})
        install("zoo-index-build")
        for name in ("one", "two"):
            git("switch", "-qc", name, "main")
            write({f"modelzoo/models/{name}/model.py": IMPORT + model(name), "notes.txt": name if conflict else ""})
            cli("build")
            commit()
        return refusal("merge", "--no-edit", "one")

    return call


def aborts_cleanly():
    git("merge", "--abort")
    return git("status", "--porcelain").stdout == ""


def test_a_merge_can_be_aborted_or_concluded_after_the_hook_rewrote_the_lockfile(two_branches, cli):
    assert "zoo-index.lock is staged" in two_branches(conflict=False)
    assert aborts_cleanly()
    assert refusal("merge", "--no-edit", "one")
    assert refusal("commit", "--no-edit") is None
    assert cli("build", "--check").status == 0 and git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize(("options", "said"), [([], "is staged"), (["-a"], "run `zoo-index build`")])
def test_a_merge_with_a_conflict_can_be_aborted_after_the_hook_failed(options, said, two_branches):
    assert "CONFLICT" in two_branches(conflict=True)
    write({"notes.txt": "both"})
    git("add", "notes.txt")
    assert said in refusal("commit", "--no-edit", *options)
    assert aborts_cleanly()


def test_unstaged_work_survives_the_hook_in_a_merge(two_branches, cli):
    two_branches(conflict=True)
    git("add", "notes.txt")
    cli("build")
    write({"todo.txt": "not staged"})
    assert "run `zoo-index build`, add it" in refusal("commit", "--no-edit")
    assert Path("todo.txt").read_text() == "not staged"
    git("add", "zoo-index.lock")
    assert refusal("commit", "--no-edit") is None


def test_a_days_work(install, cli):
    install("zoo-index-check", "zoo-index-build", "zoo-index-validate")

    def commit_all():
        git("add", "-A")
        return refusal("commit", "-m", "Work")

    def commit_with_its_lockfile():
        assert "add zoo-index.lock to the commit" in commit_all()
        assert commit_all() is None

    write(
        {
            "modelzoo/models/owl/model.py": IMPORT + "from .parts import Wing\n" + model("owl"),
            "modelzoo/models/owl/parts.py": "class Wing: ...",
        }
    )
    commit_with_its_lockfile()

    git("mv", "modelzoo/models/owl/parts.py", "modelzoo/models/owl/part.py")
    assert "cannot import parts" in (said := commit_all()) and "did you mean 'part'" in said
    write({"modelzoo/models/owl/model.py": IMPORT + "from .part import Wing\n" + model("owl")})
    assert commit_all() is None

    git("mv", "modelzoo/models/owl", "modelzoo/models/barn_owl")
    commit_with_its_lockfile()
    assert cli("describe", "owl", "--json").json["file"] == "modelzoo/models/barn_owl/model.py"

    for branch in ("one", "two"):
        git("switch", "-qc", branch, "main")
        write({f"modelzoo/models/{branch}/model.py": IMPORT + model("same")})
        commit_with_its_lockfile()
    assert "model 'same' is already registered" in refusal("merge", "--no-edit", "-X", "ours", "one")
    git("merge", "--abort")
    assert git("status", "--porcelain").stdout == ""
    assert (cli("check").status, cli("build", "--check").status) == (0, 0)
