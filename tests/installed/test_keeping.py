"""What a library registers is worked out once for all projects, and again only when its files change."""

import shutil
from pathlib import Path

import pytest
from kit import write

from indexer.installed import survey

SCRIPT = "import barn\nbarn.create('{}')"


@pytest.fixture
def surveyed(monkeypatch, tmp_path):
    """The packages that have been run, with a cache that starts empty."""
    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "cache"))
    packages = []
    take_survey = survey.take_survey

    def counting(code, errand, earlier):
        packages.append(errand.package)
        return take_survey(code, errand, earlier)

    monkeypatch.setattr(survey, "take_survey", counting)
    return packages


def test_a_library_is_run_once_for_all_names_projects_and_environments(check, site, surveyed, tmp_path, monkeypatch):
    assert check({"train.py": SCRIPT.format("goat")}) == []
    assert len(check({"train.py": SCRIPT.format("goatt")})) == 1
    shutil.move(site, tmp_path / "other site")
    (tmp_path / "other project").mkdir()
    monkeypatch.chdir(tmp_path / "other project")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "other site"))
    assert len(check({"main.py": SCRIPT.format("sheeep")})) == 1
    assert surveyed == ["barn"]


def test_a_change_to_the_library_changes_the_answer(check, site, surveyed):
    assert check({"train.py": SCRIPT.format("sheep")}) == []
    models = site / "barn/goat.py"
    models.write_text(models.read_text().replace('"sheep"', '"ewe"'))
    assert check({}) == ["error: barn 2.1 has no model 'sheep'; register it, or name another"]
    (site / "barn-2.1.dist-info").rename(site / "barn-2.2.dist-info")
    assert check({}) == ["error: barn 2.2 has no model 'sheep'; register it, or name another"]
    assert surveyed == ["barn", "barn"]


def test_the_librarys_names_stay_out_of_the_lockfile(names, site):
    write({"mine.py": "import barn\n\n@barn.register('mule')\nclass Mule: ...\nbarn.create('goat')"})
    assert names(".", "--python", site) == ["mule"]
    assert "sheep" not in Path("zoo-index.lock").read_text()


def test_the_first_lookup_that_an_edit_adds_to_a_function_is_seen(check, site):
    assert check({"train.py": "import barn\ndef main():\n    print(barn)"}) == []
    assert len(check({"train.py": "import barn\ndef main():\n    print(barn.create('goatt'))"})) == 1
    assert check({"train.py": "import barn\ndef main():\n    print(barn.create('goat'))"}) == []
