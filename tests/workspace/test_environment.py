"""Which installed dependencies a command may read, and where a module of theirs is."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from kit import commit, write

import indexer
from indexer.lock.index import Index
from indexer.pipeline.request import make_request
from indexer.plumbing.paths import absolute, relative

SITE = "lib/python3.99/site-packages"


def make_environment(prefix, files=None, config=""):
    write({"pyvenv.cfg": f"version = 3.99.0\n{config}", "bin/python": "not a program"}, prefix)
    write(files or {"dep.py": ""}, f"{prefix}/{SITE}")
    return absolute(prefix)


def import_path(**arguments):
    return [relative(directory) for directory in make_request(**arguments).environment.directories]


def recorded():
    build = vars(Index.open().build)
    return {key: build[key] for key in ("dependencies", "python") if build[key]}


def test_modules_are_located_where_python_finds_them():
    venv.create("env", symlinks=os.name != "nt")
    python = Path("env/Scripts/python.exe" if os.name == "nt" else "env/bin/python")
    site = next(Path("env").glob("[Ll]ib/**/site-packages"))
    first = "both.py both/__init__.py both/a.py module.py module/a.py space/a.py late/a.py early.py"
    write(dict.fromkeys(first.split(), ""), site)
    write(dict.fromkeys(["space/b.py", "late/__init__.py", "early/__init__.py", "linked.py"], ""), "more")
    write({"more.pth": f"# a comment\n\n{absolute('more')}\n/gone\n"}, site)
    names = "both both.a module module.a space space.a space.b late late.a early linked Linked absent absent.a".split()
    script = """
import importlib, json, sys
def place(name):
    try:
        module = importlib.import_module(name)
    except ImportError:
        return None
    return [module.__file__, list(getattr(module, "__path__", []))]
print(json.dumps(list(map(place, sys.argv[1:]))).replace("\\\\\\\\", "/"))
"""
    really = json.loads(subprocess.check_output([python.absolute(), "-IB", "-c", script, *names]))
    located = map(make_request(python=python).environment.locate, names)
    assert [it and [it.path, list(it.directories)] for it in located] == really
    assert really.count(None) == 5


def test_a_compiled_module_is_told_from_a_namespace_package():
    files = "fast.cpython-399-x86_64-linux-gnu.so windows.pyd built/__init__.abi3.so space/a.py both.py both.abi3.so"
    write(dict.fromkeys(files.split(), ""), "site")
    environment = make_request(python="site").environment
    found = {name: environment.locate(name) for name in ("fast", "windows", "built", "space", "both")}
    assert [name for name, it in found.items() if it.is_compiled] == ["fast", "windows", "built"]
    assert [name for name, it in found.items() if it.is_namespace] == ["space"]
    assert (found["both"].path, found["built"].directories) == (absolute("site/both.py"), (absolute("site/built"),))
    assert not any(map(environment.has, ["fas", "", ".", "..", "space/a"]))


@pytest.mark.parametrize(
    "files",
    [
        {"_dep.pth": "HERE/src"},
        {"dep.pth": b"\xef\xbb\xbf../src  \r\n"},
        {"dep.egg-link": "HERE/src\n../"},
        {
            "__editable__.dep-1.pth": "import __editable___dep_1_finder; __editable___dep_1_finder.install()",
            "__editable___dep_1_finder.py": "MAPPING: dict[str, str] = {'dep': 'HERE/src/dep'}\nraise SystemExit",
        },
        {
            "dep.pth": "import _editable_impl_dep",
            "_editable_impl_dep.py": "F.install()\nF.map_module('dep', 'HERE/src/dep/__init__.py')",
        },
    ],
    ids=["path", "relative path from Windows", "egg-link", "setuptools", "editables"],
)
def test_an_editable_install_is_followed(files):
    write({"src/dep/__init__.py": "", "src/dep/nets.py": ""})
    write(
        {name: it.replace("HERE", absolute(".")) if isinstance(it, str) else it for name, it in files.items()}, "site"
    )
    assert make_request(python="site").environment.locate("dep.nets").path == absolute("src/dep/nets.py")


def test_an_editable_install_can_lie_in_a_namespace_or_be_one_file():
    mapping = {"acme.zoo": absolute("code"), "single": absolute("single")}
    write(
        {"site/a.pth": "import hook", "site/hook.py": f"MAPPING = {mapping}", "code/__init__.py": "", "single.py": ""}
    )
    environment = make_request(python="site").environment
    assert environment.locate("acme").is_namespace
    assert [relative(environment.locate(name).path) for name in mapping] == ["code/__init__.py", "single.py"]


def test_code_in_an_environment_is_never_run():
    hook = "MAPPING = {'dep': open('ran', 'w').name}"
    make_environment("env", {"a.pth": "import os; open('ran', 'w')\nimport hook", "hook.py": hook, "b.pth": b"\xff\0"})
    assert import_path(python="env/bin/python") == [f"env/{SITE}"]
    assert not os.path.exists("ran")


@pytest.mark.parametrize("path", ["env", "env/", "env/bin", "env/bin/python", f"env/{SITE}"])
def test_an_environment_is_named_by_any_of_its_parts(path):
    make_environment("env")
    assert import_path(python=path) == [f"env/{SITE}"]


def test_an_interpreter_gives_the_packages_of_its_own_version(monkeypatch):
    write({"bin/python3.98": "", "lib/python3.98/site-packages/a.py": "", f"{SITE}/a.py": ""}, "usr")
    os.symlink("python3.98", "usr/bin/python3")
    os.chmod("usr/bin/python3.98", 0o755)
    monkeypatch.setenv("PATH", absolute("usr/bin"))
    assert import_path(python="python3") == ["usr/lib/python3.98/site-packages"]


def test_an_environment_made_on_windows_is_read():
    write({"pyvenv.cfg": "", "Scripts/python.exe": "", "Lib/site-packages/dep.py": ""}, "env")
    assert import_path(python="env\\Scripts\\python.exe") == ["env/Lib/site-packages"]


@pytest.mark.parametrize(("included", "expected"), [("true", ["env", "base"]), ("false", ["env"])])
def test_system_packages_count_only_if_the_environment_includes_them(included, expected):
    write({f"base/{SITE}/dep.py": ""})
    make_environment("env", config=f"home = {absolute('base/bin')}\ninclude-system-site-packages = {included}")
    assert import_path(python="env") == [f"{prefix}/{SITE}" for prefix in expected]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent", "absent does not exist"),
        ("", "is empty"),
        ("notes.txt", "is not a Python interpreter"),
        ("modelzoo", "is itself a package"),
        ("hollow", "has no site-packages"),
        ("shims/python", "if it is a shim"),
    ],
)
def test_a_bad_environment_is_an_error_that_names_the_cause(sample, cli, path, cause):
    write({"notes.txt": "", "hollow/pyvenv.cfg": "home = /gone", "shims/python": ""})
    for command in (["build"], ["check"], ["impact", "gptj"], ["diff", "zoo-index.lock"]):
        result = cli(*command, "--python", path)
        assert result.status == 2 and "--python" in result.err and cause in result.err
    write({"pyproject.toml": f"[tool.zoo-index]\npython = '{path}'"})
    with pytest.raises(indexer.ZooIndexError, match=rf"pyproject.toml: \[tool.zoo-index\] python.*{cause}"):
        indexer.check()


def test_each_way_of_finding_an_environment_beats_the_one_before(monkeypatch):
    assert import_path() == []
    for variable, prefix in (("CONDA_PREFIX", "../conda"), ("VIRTUAL_ENV", "../active")):
        monkeypatch.setenv(variable, make_environment(prefix))
        assert import_path() == [f"{prefix}/{SITE}"]
    for prefix in ("venv", ".venv"):
        make_environment(prefix)
        assert import_path() == [f"{prefix}/{SITE}"]
    write({"extra/a.py": "", "configured/a.py": "", "given/a.py": ""})
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(["extra", "gone"]))
    assert import_path() == ["extra", f".venv/{SITE}"]
    write({"pyproject.toml": "[tool.zoo-index]\npython = 'configured'"})
    assert import_path() == ["configured"]
    assert import_path(python="given") == ["given"]


def test_the_projects_environment_is_found_from_a_subdirectory_and_not_above_the_repository(monkeypatch):
    write({"zoo/a.py": ""})
    commit()
    make_environment("../.venv")
    monkeypatch.chdir("zoo")
    assert import_path() == []
    make_environment("../.venv")
    assert import_path() == [f"../.venv/{SITE}"]


def test_conda_does_not_stand_in_for_an_active_environment_that_is_broken(sample, cli, monkeypatch):
    cli("build", "--python", make_environment("../conda"))
    monkeypatch.setenv("CONDA_PREFIX", absolute("../conda"))
    monkeypatch.setenv("VIRTUAL_ENV", absolute("../deleted"))
    assert import_path() == []
    assert "the active one, ../deleted, has no site-packages" in cli("build").err


def test_build_leaves_what_happens_to_be_installed_unread(sample, cli):
    cli("build")
    before = Path("zoo-index.lock").read_bytes()
    make_environment(".venv")
    request = make_request(for_lockfile=True)
    assert not request.environment and request.unread_environment.has("dep")
    assert cli("build", "--check").status == 0
    indexer.build()
    assert Path("zoo-index.lock").read_bytes() == before


def test_the_lockfile_is_the_same_wherever_the_dependencies_are(sample, cli):
    assert cli("build", "--python", make_environment("../mine")).status == 0
    assert recorded() == {"dependencies": True}
    make_environment(".venv")
    for arguments in (["--python", make_environment("../yours")], ["--python", ".venv/bin/python"], []):
        assert cli("build", "--check", *arguments).status == 0
    assert import_path(for_lockfile=True) == [f".venv/{SITE}"]


def test_a_bare_build_reads_a_directory_of_the_project_again(sample, cli, monkeypatch):
    write({".vendor/dep.py": ""})
    make_environment(".venv")
    indexer.build(python=Path(".vendor").absolute())
    assert recorded() == {"dependencies": True, "python": ".vendor"}
    monkeypatch.chdir("modelzoo")
    assert import_path(for_lockfile=True) == import_path() == ["../.vendor"]
    assert cli("build", "--check").status == 0


def test_dependencies_are_not_dropped_from_a_lockfile_in_silence(sample, cli):
    cli("build", "--python", make_environment("../elsewhere"))
    commit()
    result = cli("build")
    assert result.status == 2 and "was built with dependencies" in result.err
    assert cli("check").status == cli("diff", "HEAD", "HEAD").status == 0
    assert cli("build", "modelzoo").status == 0
    assert recorded() == {}


@pytest.mark.parametrize("arguments", [["--python", "../env"], []], ids=["named", "the project's"])
def test_a_package_is_looked_for_in_the_environment(sample, cli, arguments):
    make_environment("../env" if arguments else ".venv")
    os.rename("modelzoo", f"{'../env' if arguments else '.venv'}/{SITE}/modelzoo")
    assert cli("build", "--package", "modelzoo", *arguments).status == 0
    assert cli("describe", "gptj", "--json").json["file"] == "modelzoo/models/gptj/model.py"
    assert ("dependencies" in recorded()) == bool(arguments)


def test_the_running_interpreter_can_be_named():
    assert make_request(python=sys.executable).environment.locate("pytest").path == absolute(pytest.__file__)


def test_a_configs_base_is_found_in_the_environment(cli):
    make_environment("../env", {"mmtoy/__init__.py": "", "mmtoy/.mim/configs/base.py": "depth = 50"})
    write({"mine.py": "_base_ = 'mmtoy::base.py'"})
    assert cli("config", "mine.py", "--json", "--python", "../env").json == {"depth": 50}
