import importlib.metadata
import os
import shutil

import pytest
from kit import BIN, ROOT, Result
from lasting_workers import LastingPool

from indexer.cli import run
from indexer.lock.index import Index
from indexer.pipeline import reading


@pytest.fixture(autouse=True)
def workplace(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in an empty directory, with no settings of the machine's."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for name in [name for name in os.environ if name.startswith("GIT_")] + ["NO_COLOR"]:
        monkeypatch.delenv(name, raising=False)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    settings = {
        "ZOO_INDEX_CACHE": str(tmp_path_factory.getbasetemp() / "cache"),
        "ZOO_INDEX_DEBUG": "1",
        "COLUMNS": "80",
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        **{f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def spare_pools():
    spare = []
    yield spare
    for pool in spare:
        pool.end()


@pytest.fixture(autouse=True)
def lasting_workers(spare_pools, monkeypatch):
    """The runs of a test reuse earlier workers. The tests of the workers themselves override this fixture."""
    monkeypatch.setattr(reading, "Pool", lambda limit: spare_pools.pop() if spare_pools else LastingPool(spare_pools))


@pytest.fixture
def cli(capsys):
    def call(*args):
        capsys.readouterr()
        status = run([str(arg) for arg in args])
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def gymnasium_site(tmp_path_factory):
    """A directory of packages with the real gymnasium, and nothing else."""
    site = tmp_path_factory.mktemp("site")
    distribution = importlib.metadata.distribution("gymnasium")
    ignored = shutil.ignore_patterns("__pycache__", "assets", "img")
    shutil.copytree(distribution.locate_file("gymnasium"), site / "gymnasium", ignore=ignored)
    (site / f"gymnasium-{distribution.version}.dist-info").mkdir()
    return site


@pytest.fixture
def sample():
    shutil.copytree(ROOT / "sample_repo", ".", dirs_exist_ok=True)


@pytest.fixture
def index(cli):
    """Builds, and gives the rows of `list`."""

    def call(*args):
        built = cli("build", *args)
        assert built.status == 0, built.err
        return cli("list", "--json").json

    return call


@pytest.fixture
def names(index):
    return lambda *args: sorted(row["name"] for row in index(*args))


@pytest.fixture
def winners(index):
    """The registry, name and target of each registration that is in force."""

    def call(*args):
        index(*args)
        return sorted([it.registry, it.name, it.target] for it in Index.open("zoo-index.lock").own if not it.shadowed)

    return call


@pytest.fixture
def findings(cli):
    """The rule and the severity of each finding of `check`, without the notes on what it did not check."""

    def call(*args):
        rows = cli("check", *args, "--format", "json").json
        return [(row["rule"], row["severity"]) for row in rows if row["rule"] != "unchecked"]

    return call
