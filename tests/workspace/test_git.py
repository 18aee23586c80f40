"""Repositories as people have them: sparse, nested, linked, or refused by git."""

import os
import shutil
from pathlib import Path

import pytest
from kit import IMPORT, commit, git, model, write, zoo

ROOTS = {"pyproject.toml": "[tool.zoo-index]\nroots = ['zoo']\n"}


def affected(cli, *args):
    return [row["name"] for row in cli("impact", *args, "--json").json]


@pytest.mark.parametrize("kept", ["zoo/near", "docs"])
@pytest.mark.parametrize("index_kind", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_gives_the_whole_index(kept, index_kind, cli, names):
    zoo(
        near__a=model("a"),
        far__b=model("b"),
        far__c="from zoo.far.linked import NAME\n" + model("c").replace("'c'", "NAME"),
    )
    write(ROOTS | {"docs/index.md": "", "zoo/near/names.py": "NAME = 'c'"})
    os.symlink("../near/names.py", "zoo/far/linked.py")
    assert names() == ["a", "b", "c"]
    commit()
    git("sparse-checkout", "set", index_kind, kept)
    assert not Path("zoo/far").exists()
    assert cli("build", "--tracked", "--fail-on-change").status == 0
    assert affected(cli, "--since", "HEAD") == []


def test_a_duplicate_of_a_name_outside_a_sparse_checkout_is_found(findings):
    zoo(near__a=model("a"), far__b=model("b"))
    commit()
    git("sparse-checkout", "set", "zoo/near")
    zoo(near__a=model("b"))
    assert findings("zoo", "--tracked") == [("duplicate-registration", "error")]


@pytest.fixture
def submodule():
    write({"../plugin/one.py": IMPORT + model("one"), "../plugin/two.py": IMPORT + model("two")})
    commit("../plugin")
    zoo(a=model("a"))
    write(ROOTS)
    commit()
    git("submodule", "add", "-q", "../plugin", "zoo/plugin")
    commit()


def test_impact_looks_inside_a_submodule(submodule, cli):
    assert affected(cli, "--since", "HEAD") == []
    assert affected(cli, "--since", "HEAD~") == ["one", "two"]
    write({"zoo/plugin/one.py": IMPORT + model("one", "Other")})
    assert affected(cli, "--since", "HEAD") == ["one"]
    commit("zoo/plugin")
    write({"zoo/plugin/three.py": IMPORT + model("three")})
    assert affected(cli, "--since", "HEAD") == ["one", "three"]


def test_diff_reads_a_submodule_as_it_was_pinned(submodule, cli):
    assert cli("diff", "HEAD").out == "No changes.\n"
    write({"zoo/plugin/three.py": IMPORT + model("three")})
    commit("zoo/plugin")
    said = cli("diff", "HEAD").out
    assert "three" in said and "two" not in said


def test_a_submodule_that_is_not_checked_out_keeps_its_registrations(submodule, cli, names):
    assert names() == ["a", "one", "two"]
    before = Path("zoo-index.lock").read_bytes()
    git("submodule", "deinit", "-f", "zoo/plugin")
    refused = cli("build")
    assert refused.status == 2 and "git submodule update --init zoo/plugin" in refused.err
    assert Path("zoo-index.lock").read_bytes() == before
    git("rm", "zoo/plugin")
    assert names() == ["a"]


def test_diff_reads_the_sources_where_the_committed_lockfile_is_damaged(cli):
    zoo(a=model("a"))
    write(ROOTS | {"zoo-index.lock": '{"record":"zoo-index","format":1}\n'})
    commit()
    assert cli("diff", "HEAD").out == "No changes.\n"


def test_history_follows_a_linked_file(cli):
    zoo(a="from zoo.names import NAME\n" + model("a").replace("'a'", "NAME"), b=model("b"))
    write(ROOTS | {"zoo/real/names.py": "NAME = 'a'"})
    os.symlink("real/names.py", "zoo/names.py")
    commit()
    assert cli("diff", "HEAD").out == "No changes.\n"
    write({"zoo/real/names.py": "NAME = 'z'"})
    assert affected(cli, "--since", "HEAD") == ["z"]


@pytest.mark.parametrize("command", ["check --tracked", "build", "impact --since HEAD", "diff HEAD"])
def test_gits_own_refusal_is_passed_on(command, cli, monkeypatch):
    zoo(a=model("a"))
    commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    refused = cli(*command.split())
    assert refused.status == 2 and "dubious ownership" in refused.err and "safe.directory" in refused.err


def test_a_copied_tree_whose_git_leads_nowhere_is_read(cli, names):
    zoo(a=model("a"))
    write({".git": "gitdir: ../gone\n"})
    assert names("zoo") == ["a"]
    assert "not a git repository" in cli("check", "--tracked").err


@pytest.mark.parametrize("work_tree", [".", ""])
def test_a_repository_known_only_by_git_dir(work_tree, cli, names, monkeypatch):
    zoo(a=model("a"))
    commit()
    shutil.move(".git", "../elsewhere")
    monkeypatch.setenv("GIT_DIR", "../elsewhere")
    monkeypatch.setenv("GIT_WORK_TREE", work_tree)
    zoo(new=model("new"))
    assert names("zoo", "--tracked") == ["a"]
    assert affected(cli, "--since", "HEAD") == ["new"]


def test_a_working_directory_reached_through_a_link(cli, tmp_path):
    zoo(a=model("a"))
    cli("build", "zoo")
    expected = Path("zoo-index.lock").read_bytes()
    os.symlink("project", link := tmp_path / "link")
    assert affected(cli, link / "zoo/a.py") == affected(cli, "../link/zoo/a.py") == ["a"]
    cli("build", link / "zoo", "--lock", link / "zoo-index.lock")
    assert Path("zoo-index.lock").read_bytes() == expected
