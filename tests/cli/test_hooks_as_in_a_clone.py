"""What the hooks may read, under the real pre-commit: the user's own environment, and no untracked file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from kit import BIN, ORCHARD, ROOT, TOOL, commit, git, write
from pre_commit.repository import _state_filename_v2

SITE = "lib/python3.99/site-packages"
TWIN = "from orchard.registry import MODELS\n@MODELS.register_module('Stem')\nclass Twin: ...\n"


def write_config(hook_id, **changes):
    published = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    hooks = [hook | changes for hook in published if hook["id"] == hook_id]
    write({".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})})


def run_hook():
    """Returns what the hook said if it failed, and None if it passed."""
    done = subprocess.run([BIN / "pre-commit", "run", "--all-files"], capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else None


@pytest.fixture
def orchard():
    write(ORCHARD)
    write_config("zoo-index-check", language="system")
    commit()


def stage(files):
    write(files)
    git("add", *files)


@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_config_whose_base_is_not_added_is_refused(orchard, is_ignored):
    stage({"configs/new.py": "_base_ = '_base_/mine.py'\n"})
    write({"configs/_base_/mine.py": ORCHARD["configs/long.py"], ".git/info/exclude": "mine.py" if is_ignored else ""})
    assert "mine.py" in run_hook()
    git("add", "--force", "configs/_base_/mine.py")
    assert run_hook() is None


def test_an_untracked_baseline_accepts_nothing(orchard, cli):
    stage({"orchard/models/__init__.py": "from . import stems, trees, twin", "orchard/models/twin.py": TWIN})
    stage({"pyproject.toml": "[tool.zoo-index]\nbaseline = '.ci/known.json'"})
    assert cli("check", "--write-baseline").status == 0
    assert "the baseline .ci/known.json is not tracked by git" in run_hook()
    git("add", ".ci/known.json")
    assert run_hook() is None


def test_untracked_settings_silence_nothing(orchard):
    stage({"orchard/models/__init__.py": "from . import stems, trees, twin", "orchard/models/twin.py": TWIN})
    write({"pyproject.toml": "[tool.zoo-index]\nexclude = ['twin.py']\nseverity = {broken-import = 'off'}"})
    assert "'Stem' is already registered" in run_hook()
    git("add", "pyproject.toml")
    assert run_hook() is None


@pytest.mark.parametrize(("key", "file"), [("profile", "mine.yaml"), ("upstream", "theirs.lock")])
def test_an_untracked_profile_or_upstream_is_refused(orchard, key, file):
    stage({"pyproject.toml": f"[tool.zoo-index]\n{key} = '{file}'"})
    write({file: ""})
    assert f"{file} is not tracked by git, so a clone would lack it; run `git add {file}`" in run_hook()


def test_an_untracked_lockfile_does_not_narrow_the_check(orchard, cli):
    stage({"train.py": "import orchard\n" + TWIN})
    assert cli("build", "orchard").status == 0
    assert "'Stem' is already registered" in run_hook()


def test_a_tracked_link_does_not_bring_in_an_untracked_file(orchard):
    write({"configs/_base_/mine.py": ORCHARD["configs/long.py"]})
    os.symlink("mine.py", "configs/_base_/link.py")
    git("add", "configs/_base_/link.py")
    stage({"configs/new.py": "_base_ = '_base_/link.py'\n"})
    assert "link.py" in run_hook()


def test_a_base_in_the_projects_own_environment_is_read(orchard):
    write({"pyvenv.cfg": "", f"{SITE}/mmtoy/__init__.py": "", f"{SITE}/mmtoy/.mim/configs/a.py": "depth = 1"}, ".venv")
    stage({"configs/new.py": "_base_ = ['mmtoy::a.py', 'long.py']\n"})
    assert run_hook() is None


def test_an_editable_install_of_the_project_does_not_bring_in_an_untracked_module(cli):
    write({"pyvenv.cfg": "", f"{SITE}/project.pth": os.getcwd()}, "../env")
    write({"models.py": "from mine import register\n@register('a')\nclass A: ...\n@register('b')\nclass B: ..."})
    commit()
    write({"mine.py": "ALL = {}\ndef register(name):\n    return lambda cls: ALL.setdefault(name, cls)"})
    git("clone", "-q", ".", "../clone")
    here = cli("check", "--tracked", "--python", "../env")
    write({f"{SITE}/project.pth": os.path.abspath("../clone")}, "../env")
    os.chdir("../clone")
    assert here == cli("check", "--python", "../env")


class TestInAnEnvironmentOfItsOwn:
    """pre-commit makes and activates a virtual environment for a published hook, over the user's."""

    MODELS = """
        from dep import register

        @register(name=None)
        class One: ...

        @register(name=None)
        class Two: ...
    """
    DEPENDENCY = """
        MODELS = {{}}

        def register(name):
            def put(cls):
                MODELS[name or "{}" + cls.__name__] = cls
                return cls
            return put
    """

    @pytest.fixture(autouse=True)
    def project(self, cli, monkeypatch):
        write({"pyvenv.cfg": "", "bin/python": "", f"{SITE}/dep.py": self.DEPENDENCY.format("mine")}, "../mine")
        write(
            {"conda-meta/history": "", "bin/python": "", f"{SITE}/dep.py": self.DEPENDENCY.format("conda")}, "../conda"
        )
        write({"models.py": self.MODELS})
        assert cli("build", "--python", os.path.abspath("../mine")).status == 0
        assert "mineOne" in Path("zoo-index.lock").read_text()
        write_config("zoo-index-build", entry=f"{TOOL} build --tracked --fail-on-change")
        commit()
        self.install_hooks_environment()
        os.mkdir("../tools")
        os.symlink(shutil.which("git"), "../tools/git")
        monkeypatch.setenv("PATH", os.path.abspath("../tools"))
        monkeypatch.delenv("VIRTUAL_ENV_PROMPT", raising=False)

    def install_hooks_environment(self):
        """Has pre-commit make the environment, less the step in which pip would download a build backend."""
        script = """if True:
            from pre_commit import lang_base, main
            lang_base.setup_cmd = lambda *arguments, **options: None
            raise SystemExit(main.main(["install-hooks"]))
        """
        variables = os.environ | {"VIRTUALENV_NO_SEED": "1", "VIRTUALENV_APP_DATA": os.path.abspath("../app-data")}
        subprocess.run([sys.executable, "-c", script], env=variables, check=True, capture_output=True)
        (environment,) = Path(os.environ["PRE_COMMIT_HOME"]).glob("repo*/py_env-*")
        assert os.path.exists(_state_filename_v2(environment))

    def activate(self, monkeypatch, variable, prefix):
        monkeypatch.setenv(variable, os.path.abspath(prefix))
        monkeypatch.setenv("PATH", os.path.abspath(f"{prefix}/bin"), prepend=os.pathsep)

    def test_the_users_environment_is_read_and_no_other(self, monkeypatch):
        said = run_hook()
        assert "none is on the PATH that the hook was given" in said and "activate it" not in said

        self.activate(monkeypatch, "CONDA_PREFIX", "../conda")
        self.activate(monkeypatch, "VIRTUAL_ENV", "../mine")
        assert run_hook() is None

        # conda is activated again, on top of a virtual environment that `activate` has marked.
        monkeypatch.setenv("VIRTUAL_ENV_PROMPT", "(mine) ")
        self.activate(monkeypatch, "CONDA_PREFIX", "../conda")
        assert run_hook() is None

    def test_conda_is_read_where_it_alone_is_active(self, monkeypatch):
        self.activate(monkeypatch, "CONDA_PREFIX", "../conda")
        assert "add zoo-index.lock to the commit" in run_hook()
        assert "condaOne" in Path("zoo-index.lock").read_text()
