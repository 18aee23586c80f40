"""The cache saves time, and never changes an answer."""

import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from kit import IMPORT, commit, git, model, process, python, seeds, zoo

import indexer
from indexer.pipeline.request import make_request
from indexer.pipeline.run import run
from indexer.workspace import cache


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def random_edit(rng):
    path = rng.choice(sorted(p for p in Path("modelzoo").rglob("*.py") if p.name not in ("registry.py", "__init__.py")))
    text, stat = path.read_text(), path.stat()
    match rng.randrange(6):
        case 0:
            path.unlink()
        case 1:
            path.rename(path.with_name(rng.choice(["model.py", "config.py", "other.py"])))
        case 2:
            path.write_text(f"{text}\n{IMPORT.replace('zoo', 'modelzoo.common')}{model(rng.choice(['vit', 'new']))}")
        case 3:
            path.write_text(text + "\ndef broken(:\n")
        case _:  # the same size and time stamp
            path.write_text(
                text.replace("e", "o", rng.randint(1, 40)) if rng.random() < 0.3 else text.replace('("', '("x', 1)[:-1]
            )
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.mark.parametrize("seed", seeds(2))
def test_after_any_edit_the_cached_build_equals_a_cold_and_unfiltered_one(seed, sample):
    os.remove("pyproject.toml")
    rng, request, seen = random.Random(seed), make_request(["modelzoo"]), set()
    for _ in range(6):
        cached = run(request, wants_lock=True)
        assert cached == run(replace(request, cache=False), wants_lock=True) == run(request, wants_lock=True)
        seen.add(cached.lock_text)
        random_edit(rng)
    assert len(seen) > 1


def test_filters_and_pre_passes_change_nothing(sample):
    request = make_request()
    assert run(replace(request, thorough=True), wants_lock=True) == run(request, wants_lock=True)


def test_a_switch_of_branch(names):
    zoo(a=model("a"))
    commit()
    git("switch", "-qc", "other")
    zoo(a=model("b"))
    commit()
    assert names("zoo") == ["b"]
    git("switch", "-q", "main")
    assert names("zoo") == ["a"]


def test_an_upgrade_of_the_tool_or_of_a_profile(own_cache, tmp_path):
    shutil.copytree(Path(indexer.__file__).parent, tmp_path / "tool/indexer")
    zoo(a=model("a"))

    def kinds():
        assert process("build", "zoo", env={"PYTHONPATH": str(tmp_path / "tool")}).status == 0
        return [row["kind"] for row in process("list", "--json").json]

    assert kinds() == ["model"]
    profile = next(tmp_path.glob("tool/indexer/registries/profiles/*cerebras.yaml"))
    profile.write_text(profile.read_text().replace("kind: model", "kind: net"))
    assert kinds() == ["net"]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data.replace(b"aaa", b"bbb")])
def test_a_damaged_cache_is_passed_over(damage, own_cache, names):
    zoo(a=model("aaa"))
    names("zoo")
    entries = list(own_cache.rglob("*.facts"))
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))
    assert entries and names("zoo") == ["aaa"]


def test_a_cache_that_cannot_be_written_is_passed_over(own_cache, names):
    own_cache.write_text("a file, not a directory")
    zoo(a=model("a"))
    assert names("zoo") == ["a"]


def test_it_is_bounded_and_stays_out_of_git(monkeypatch):
    git("init", "-q")
    monkeypatch.setenv("ZOO_INDEX_CACHE", "inside")
    monkeypatch.setattr(cache, "MAX_BYTES", 2**20)
    store = cache.Cache()
    for number in range(400):
        store.put(str(number).encode(), b"x" * 10_000)
    store.trim()
    assert 2**19 < sum(path.stat().st_size for path in Path("inside").rglob("*.facts")) <= 2**20
    assert git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize("command", ["check", "describe gptj", "list", "validate modelzoo"])
def test_a_repeated_question_imports_no_heavy_library(command, sample, cli):
    cli(*command.split())
    code = """
        import contextlib, io, json, sys
        from indexer.cli import run
        with contextlib.redirect_stdout(io.StringIO()):
            assert run(sys.argv[1:]) == 0
        print(json.dumps([name for name in ("libcst", "networkx", "indexer.resolve", "torch") if name in sys.modules]))
    """
    assert python(code, *command.split()) == []
