"""`list`, `describe`, `search`, `why` and the editor answer for installed libraries, with no lockfile."""

import os
import re

import pytest
from editor import editing
from kit import write

pytestmark = pytest.mark.usefixtures("site")


def test_a_project_that_imports_a_library_can_ask_about_its_names(cli, site):
    write({"train.py": "import barn"})
    assert [(row["name"], row["package"], row["version"]) for row in cli("list", "--json").json] == [
        ("goat", "barn", "2.1"),
        ("llama", "barn", "2.1"),
        ("sheep", "barn", "2.1"),
    ]
    described = cli("describe", "goat.white", "--json").json
    assert (described["target"], described["file"]) == ("barn.goat.Goat", str(site / "barn/goat.py"))
    assert cli("search", "eats").out.split()[:4] == ["model", "goat", "barn", "2.1"]
    assert cli("why", "goat").out.splitlines()[:2] == ["goat  loaded", "  in the installed barn 2.1"]
    assert os.listdir() == ["train.py"]


def test_a_library_can_be_named_from_anywhere(cli):
    assert "barn.goat.Sheep" in cli("describe", "sheep", "--library", "barn").out
    assert cli("why", "llama", "--library", "barn", "--json").json["loaded"] is False
    assert "did you mean 'sheep'?" in cli("describe", "sheeep", "--library", "barn").err
    assert "no package stable is installed here" in cli("list", "--library", "stable").err
    assert "--library PACKAGE asks an installed library" in cli("list").err


@pytest.mark.parametrize("query", [("describe", "Acrobot-v1"), ("why", "Acrobot-v1"), ("search", "acrobot"), ("list",)])
def test_a_query_says_that_the_library_or_the_environment_is_missing(cli, monkeypatch, query):
    write({"train.py": "import gymnasium as gym"})
    assert re.search("gymnasium is not installed.*name its environment with --python", cli(*query).err)
    monkeypatch.delenv("PYTHONPATH")
    assert re.search("no environment was found to read gymnasium from.*activate one that has it", cli(*query).err)
    write({"train.py": "# import gymnasium"})
    assert "gymnasium" not in cli(*query).err


def test_a_name_that_the_lockfile_lacks_is_sought_in_the_libraries(cli, names, site):
    write({"mine.py": "import barn\n\n@barn.register('mule')\nclass Mule: ..."})
    assert names(".", "--python", site) == ["mule"]
    assert "package" not in cli("describe", "mule", "--json").json
    assert cli("describe", "sheep", "--json").json["package"] == "barn"


@pytest.mark.asyncio
async def test_the_editor_completes_explains_and_finds_an_installed_name():
    write({"train.py": 'import barn\nbarn.create("goat")\nbarn.create("sheeep")\n'})
    async with editing() as editor:
        editor.type("train.py")
        await editor.finds("train.py", [("unknown-name", "sheeep")])
        assert await editor.completions("train.py", '"|goat') == ["goat", "sheep"]
        assert "Eats anything." in await editor.hover("train.py", '"go|at')
        assert await editor.definition("train.py", '"go|at') == [("../site/barn/goat.py", "class |Goat:")]
