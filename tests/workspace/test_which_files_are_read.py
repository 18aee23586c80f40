"""Which files are read."""

import os
import shutil
from pathlib import Path

import pytest
from kit import IMPORT, commit, git, model, write, zoo


def test_untracked_files_count_by_hand_and_ignored_ones_never(names):
    zoo(a=model("a"))
    write({".gitignore": "ignored.py\n"})
    commit()
    zoo(new=model("new"), ignored=model("ignored"))
    assert names(".") == ["a", "new"]
    assert names(".", "--tracked") == ["a"]


def test_a_path_given_by_name_is_read_even_if_git_ignores_it(names):
    write({".gitignore": "zoo/\n"})
    commit()
    zoo(a=model("a"))
    assert names("zoo") == names("zoo", "--tracked") == ["a"]


@pytest.mark.parametrize("in_git", [False, True])
def test_environments_and_links_out_of_the_tree_are_skipped(in_git, names, tmp_path):
    zoo(a=model("a"))
    write({"env/pyvenv.cfg": "", "env/lib/b.py": IMPORT + model("env"), "../out/c.py": IMPORT + model("out")})
    os.symlink(tmp_path / "out", "zoo/out")
    os.symlink(tmp_path / "out/c.py", "zoo/c.py")
    os.symlink("..", "zoo/loop")
    os.symlink("self.py", "zoo/self.py")
    os.mkfifo("zoo/pipe.py")
    if in_git:
        commit()
    assert names(".") == ["a"]


def test_submodules_are_read_and_nested_worktrees_are_not(cli, names):
    write({"../plugin/extra.py": IMPORT + model("extra")})
    commit("../plugin")
    zoo(a=model("a"))
    commit()
    git("submodule", "add", "-q", "../plugin", "zoo/plugin")
    commit()
    git("worktree", "add", "-q", "copy")
    assert names(".") == names(".", "--tracked") == ["a", "extra"]
    before = Path("zoo-index.lock").read_bytes()
    git("submodule", "deinit", "-f", "zoo/plugin")
    result = cli("build", "zoo/plugin")
    assert result.status == 2 and "empty submodule" in result.err
    assert Path("zoo-index.lock").read_bytes() == before


def test_two_copies_of_a_package_each_keep_their_registrations(index, findings):
    zoo(a=model("a"))
    shutil.copytree("zoo", "vendor/zoo")
    assert [row["file"] for row in index("zoo", "vendor")] == ["vendor/zoo/a.py", "zoo/a.py"]
    assert findings() == []


def test_roots_come_from_the_settings_and_then_from_the_lockfile(cli, names, monkeypatch):
    zoo(a=model("a"), old__b=model("b"))
    write({"scripts/c.py": IMPORT + model("c")})
    assert names("zoo") == names() == ["a", "b"]
    write({"pyproject.toml": "[tool.zoo-index]\nroots = ['zoo', 'scripts']\nexclude = ['zoo/old/*.py']\n"})
    monkeypatch.chdir("zoo")
    assert [row["file"] for row in cli("build") and cli("list", "--json").json] == ["a.py", "../scripts/c.py"]
