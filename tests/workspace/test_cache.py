"""The cache saves time, and never changes an answer."""

import ast
import os
import random
import shutil
import subprocess
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
from kit import IMPORT, commit, git, model, process, python, seeds, write, zoo

import indexer
from indexer.pipeline import reading
from indexer.pipeline.request import make_request
from indexer.pipeline.run import run
from indexer.plumbing import shelves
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


REGISTRY = """
TOOLS = {}
def tool(cls):
    TOOLS[cls.__name__.lower()] = cls
    return cls
@tool
class Axe: ...
"""
SAW = """
from shop.registry import tool
@tool
class Saw:
    def cut(self, depth):
        rest = depth - 1
        return rest
"""


@pytest.fixture
def readings(monkeypatch):
    """Counts how often the tree is interpreted."""
    write({"shop/__init__.py": "from . import saw", "shop/registry.py": REGISTRY, "shop/saw.py": SAW})
    seen, real = [], reading.zoo_in
    monkeypatch.setattr(reading, "zoo_in", lambda *args: seen.append(args) or real(*args))
    return seen


@pytest.mark.parametrize(
    ("file", "old", "new", "is_read_again"),
    [
        ("saw", "depth - 1", "depth - 2", False),
        ("saw", "return rest", "twice = rest * 2  # a remark\n        return twice", False),
        ("saw", "return rest", "return tool(rest)", True),
        ("saw", "return rest", "return rest rest", True),
        ("saw", "depth - 1", "depth - 1  # from fairseq", True),
        ("saw", "depth):", "depth=1):", True),
        ("registry", "lower", "upper", True),
        ("registry", ".lower()", ".lower()[1:]", True),
    ],
)
def test_an_edit_that_nothing_looked_at_keeps_the_result(file, old, new, is_read_again, own_cache, readings):
    request, path = make_request(["shop"]), Path(f"shop/{file}.py")
    run(request, wants_lock=True)
    path.write_text(path.read_text().replace(old, new))
    cached = run(request, wants_lock=True)
    assert len(readings) == 1 + is_read_again
    assert cached == run(replace(request, cache=False), wants_lock=True)


@pytest.mark.parametrize(
    ("new", "is_read_again", "rules"),
    [("depth - 2", False, []), ("registry.TOOLS['sow']", True, ["unknown-name"])],
)
def test_check_keeps_its_result_too_unless_a_use_may_have_changed(new, is_read_again, rules, own_cache, readings):
    write({"shop/saw.py": f"from shop import registry\n{SAW}", "shop/a.yaml": "tool: {name: saw}"})
    write({"shop/make.py": "from shop.registry import TOOLS\ndef make(cfg):\n    return TOOLS[cfg['tool']['name']]()"})
    request, path = make_request(["shop"]), Path("shop/saw.py")
    assert run(request, wants_lock=False).configs == 1
    path.write_text(path.read_text().replace("depth - 1", new))
    assert [it.rule for it in run(request, wants_lock=False).findings] == rules
    assert len(readings) == 1 + is_read_again


@pytest.mark.parametrize("seed", seeds(2))
def test_after_edits_inside_functions_the_cached_result_equals_a_cold_one(seed, sample, own_cache):
    rng, request = random.Random(seed), make_request()
    statements = ["extra = 1", "pass", "return", "raise ValueError", "import modelzoo.absent", "setattr(a, 'b', 1)"]
    for _ in range(5):
        for wants_lock in (True, False):
            assert run(request, wants_lock=wants_lock) == run(replace(request, cache=False), wants_lock=wants_lock)
        trees = {path: ast.parse(path.read_text()) for path in sorted(Path("modelzoo").rglob("*.py"))}
        places = [
            (path, it.body[-1])
            for path, tree in trees.items()
            for it in ast.walk(tree)
            if isinstance(it, ast.FunctionDef) and it.body[-1].lineno > it.lineno
        ]
        path, last = rng.choice(places)
        lines = path.read_text().split("\n")
        lines.insert(last.lineno - 1, " " * last.col_offset + rng.choice(statements))
        path.write_text("\n".join(lines))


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


DAMAGES = [
    lambda data: data[: len(data) // 2],
    lambda data: data[:-3],
    lambda data: data.replace(b"aaa", b"bbb"),
    lambda data: data.replace(b"\0", b"\xff"),
]


@pytest.mark.parametrize("suffix", ["data", "index"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_passed_over(damage, suffix, own_cache, names):
    zoo(a=model("aaa"))
    names("zoo")
    entries = list(own_cache.rglob(f"*.{suffix}"))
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
    monkeypatch.setattr(shelves, "MAX_BYTES", 2**16)
    store = cache.Cache()
    for number in range(400):
        store.put(str(number).encode(), b"x" * 10_000)
    assert 2**19 < sum(path.stat().st_size for path in Path("inside").rglob("*.data")) <= 2**20
    assert (store.get(b"0"), store.get(b"399")) == (None, b"x" * 10_000)
    assert git("status", "--porcelain").stdout == ""


def test_a_key_that_is_written_again_and_again_pushes_no_other_out(own_cache, monkeypatch):
    monkeypatch.setattr(shelves, "MAX_BYTES", 2**16)
    monkeypatch.setattr(shelves, "MAX_ENTRIES", 64)
    store = cache.Cache()
    others = [str(number).encode() for number in range(100)]
    for key in others:
        store.put(key, key)
    for size in [*range(200), *range(10_000, 10_050)]:
        store.put(b"latest", b"x" * size)
        assert store.get(b"latest") == b"x" * size
    assert [cache.Cache().get(key) for key in others] == others


def test_processes_that_fill_one_shelf_at_once_never_get_a_wrong_entry(tmp_path):
    code = """
        import sys
        from indexer.plumbing import shelves
        shelves.MAX_BYTES = 2**16
        found = 0
        for number in range(1500):
            name = b"%20d" % (number % 40)
            data = shelves.find(sys.argv[1], shelves.read_index(sys.argv[1]), name)
            assert data in (None, name * (number % 40))
            found += data is not None
            shelves.add(sys.argv[1], name, name * (number % 40))
        assert found
    """
    command = [sys.executable, "-c", textwrap.dedent(code), str(tmp_path / "shelf")]
    writers = [subprocess.Popen(command) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]


def test_an_edit_that_changes_no_record_needs_no_graph(own_cache, monkeypatch):
    zoo(a=model("a"))
    before = run(make_request(["zoo"]), wants_lock=True)
    zoo(a=model("a") + "\ndef helper():\n    pass\n")
    with monkeypatch.context() as patch:
        patch.delattr("indexer.lock.network.to_graph")
        assert run(make_request(["zoo"]), wants_lock=True).lock_text == before.lock_text
    zoo(a=model("b"))
    assert '"model:b in' in run(make_request(["zoo"]), wants_lock=True).lock_text


@pytest.mark.parametrize("command", ["check", "describe gptj", "list", "validate modelzoo"])
def test_a_repeated_question_imports_no_heavy_library(command, sample, cli):
    cli(*command.split())
    code = """
        import contextlib, importlib.util, io, json, sys
        from indexer.cli import run
        with contextlib.redirect_stdout(io.StringIO()):
            assert run(sys.argv[1:]) == 0
        heavy = ("libcst", "networkx", "indexer.interpreter.machine")
        loaded = [name for name in heavy if name in sys.modules]
        assert all(map(importlib.util.find_spec, heavy))
        print(json.dumps(loaded))
    """
    assert python(code, *command.split()) == []
