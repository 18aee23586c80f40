"""The import path and the packages in several parts, beside what a real interpreter finds."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from kit import write

from indexer.pipeline.request import make_request
from indexer.plumbing.paths import absolute, relative

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
SITE = f"lib/python{VERSION}/site-packages"
BASE_PYTHON = os.path.realpath(sys._base_executable)
EXTENDED = '__path__ = __import__("pkgutil").extend_path(__path__, __name__)\n'
FILES_IMPORTED = """
import importlib, json, sys

def file_of(name):
    try:
        return importlib.import_module(name).__file__
    except ImportError:
        return None

print(json.dumps([file_of(name) for name in sys.argv[1:]]))
"""

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the environments are laid out as on POSIX")


def make_venv(*options, python=BASE_PYTHON):
    subprocess.run([python, "-m", "venv", "--without-pip", *options, "env"], check=True)


def really_imported(*names):
    return json.loads(
        subprocess.check_output([absolute("env/bin/python"), "-B", "-c", FILES_IMPORTED, *names], cwd="/")
    )


def located(*names):
    environment = make_request(python="env").environment
    return [found and found.path for found in map(environment.locate, names)]


def install_editable(project, packages):
    """Does what `pip install -e` does, with the real setuptools."""
    pytest.importorskip("setuptools", minversion="70.1")
    setup = f"from setuptools import setup\nsetup(name={project!r}, version='1', packages={packages!r})"
    write({"setup.py": setup}, project)
    build = "from setuptools import build_meta; build_meta.build_editable('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=project, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path(project, "dist").glob("*.whl"))) as wheel:
        wheel.extractall(f"env/{SITE}")


@pytest.mark.parametrize("init", [None, EXTENDED], ids=["namespace", "extend_path"])
def test_two_editable_installs_share_a_package(init):
    make_venv()
    for part in ("one", "two"):
        write({f"acme/{part}/__init__.py": "", f"acme/{part}/nets.py": ""}, part)
        if init:
            write({"acme/__init__.py": init}, part)
        install_editable(part, ["acme", f"acme.{part}"])
    names = ["acme.one.nets", "acme.two.nets", "acme.three"]
    expected = [absolute("one/acme/one/nets.py"), absolute("two/acme/two/nets.py"), None]
    assert located(*names) == really_imported(*names) == expected


@pytest.mark.parametrize(
    ("init", "is_joined"),
    [
        (EXTENDED, True),
        ("from pkgutil import extend_path as more\n__path__ = more(__path__, __name__)", True),
        ("# We do not call extend_path(__path__, __name__).", False),
    ],
)
def test_a_package_has_a_second_part_only_if_it_extends_its_path(init, is_joined):
    make_venv()
    write({"acme/__init__.py": init, "acme/one.py": "", "more.pth": absolute("more")}, f"env/{SITE}")
    write({"acme/__init__.py": init, "acme/one.py": "", "acme/two.py": ""}, "more")
    names = ["acme", "acme.one", "acme.two"]
    assert located(*names) == really_imported(*names)
    assert bool(located("acme.two")[0]) == is_joined


@pytest.mark.parametrize("options", [[], ["--copies"]])
def test_a_venv_made_from_a_linked_python_has_the_base_and_user_packages(options, monkeypatch):
    write({f"links/{SITE}/decoy.py": "", f"user/{SITE}/mine.py": ""})
    os.mkdir("links/bin")
    os.symlink(BASE_PYTHON, "links/bin/python3")
    monkeypatch.setenv("PYTHONUSERBASE", absolute("user"))
    monkeypatch.delenv("PYTHONNOUSERSITE", raising=False)
    make_venv("--system-site-packages", *options, python=absolute("links/bin/python3"))
    script = "import json, sys; print(json.dumps(sys.path))"
    real_path = json.loads(subprocess.check_output(["env/bin/python", "-c", script]))
    real_sites = [path for path in real_path if path.endswith("-packages")]
    directories = make_request(python="env").environment.directories
    assert [path for path in directories if path.endswith("-packages")] == real_sites
    assert real_sites[:2] == [absolute(f"env/{SITE}"), absolute(f"user/{SITE}")]


@pytest.mark.parametrize(
    ("prefix", "files", "user_site"),
    [
        ("usr", ["lib/python3.99/site-packages/a.py"], ".local/lib/python3.99/site-packages"),
        (
            "Python399",
            ["Lib/site-packages/a.py", "python3.dll", "python399.dll"],
            "AppData/Python/Python399/site-packages",
        ),
        (
            "Python.framework/Versions/3.99",
            ["lib/python3.99/site-packages/a.py"],
            "Library/Python/3.99/lib/python/site-packages",
        ),
    ],
    ids=["POSIX", "Windows", "macOS"],
)
def test_the_users_packages_come_before_the_installations(prefix, files, user_site, monkeypatch):
    for name in ("PYTHONUSERBASE", "PYTHONNOUSERSITE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", absolute("home"))
    monkeypatch.setenv("APPDATA", absolute("home/AppData"))
    write(dict.fromkeys(files, ""), prefix)
    write({"a.py": ""}, f"home/{user_site}")
    assert relative(make_request(python=prefix).environment.locate("a").path) == f"home/{user_site}/a.py"
    monkeypatch.setenv("PYTHONNOUSERSITE", "1")
    assert relative(make_request(python=prefix).environment.locate("a").path) == f"{prefix}/{files[0]}"
