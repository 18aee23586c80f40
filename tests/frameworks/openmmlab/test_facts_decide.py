"""No comment, variable name or key's spelling decides what is reported of an OpenMMLab project."""

import pytest
from kit import ORCHARD, write
from orchard import BASE, MODELS, PLUG_IN, write_project

PLUG_INS = {"plugins/__init__.py": "from . import extra", "plugins/extra.py": PLUG_IN}
USES_PLUG_IN = "default_scope = 'fruit'\nmodel = dict(type='Extra')\n"
IMPORTING_SCRIPT = """
import importlib, os, sys
from mmengine import Config

if __name__ == "__main__":
    settings = Config.fromfile(sys.argv[1])
    folder = os.path.dirname(settings.extensions)
    importlib.import_module(folder.replace("/", "."))
"""


@pytest.fixture
def check(cli):
    write_project()

    def call(files, *, notes=False):
        write(files)
        found = cli("check", "--format", "json").json
        wanted = [finding for finding in found if (finding["rule"] == "unchecked") == notes]
        return [f"{it['severity']}: {it['message']}" for it in wanted if notes or it["severity"] != "note"]

    return call


def test_a_forgotten_custom_import_is_an_error_if_no_script_may_load_the_module(check):
    (found,) = check(PLUG_INS | {"configs/extra.py": USES_PLUG_IN})
    assert found.startswith("error: 'Extra' is registered")
    (found,) = check({"train.py": IMPORTING_SCRIPT})
    assert found.startswith("warning: 'Extra' is registered")


def test_a_key_loads_a_plug_in_only_if_a_script_imports_by_it(check):
    assert len(check(PLUG_INS | {"configs/extra.py": USES_PLUG_IN + "plugin_dir = 'plugins/'"})) == 1
    assert check({"train.py": IMPORTING_SCRIPT, "configs/extra.py": USES_PLUG_IN + "extensions = 'plugins/'"}) == []


def test_a_docstring_does_not_make_code_a_config(check):
    assert check({"notes.py": '"""Write\n_base_ = "base.py"\n"""\nprint(undefined)'}) == []


def test_a_docstring_does_not_make_a_config_code(check):
    (found,) = check({"configs/alone.py": '"""\nclass names\n"""\nmodel = dict(type="Stem")'})
    assert "Stem needs 'depth'" in found


def test_a_call_of_a_registry_is_checked_under_any_alias(check):
    code = "from fruit.registry import MODELS as parts\n\ndef make():\n    return parts.build(dict(type='Stemm'))"
    (found,) = check({"fruit/making.py": code})
    assert "did you mean 'Stem'?" in found


@pytest.mark.parametrize(
    ("files", "package"),
    [
        ({"fruit/models.py": "import mmcv" + MODELS, "configs/base.py": BASE.replace('"Stem"', '"Conv"')}, "mmcv"),
        ({"configs/base.py": BASE.replace('"Stem"', '"mmdet.ResNet"')}, "mmdet"),
        ({"configs/base.py": BASE.replace('"fruit"', '"mmseg"')}, "mmseg"),
        ({"configs/child.py": "_base_ = 'mmpose::top_down.py'"}, "mmpose"),
        ({"configs/base.py": BASE + "custom_imports = dict(imports=['theirs.extra'])"}, "theirs"),
    ],
)
def test_what_a_missing_library_hides_is_a_doubt(check, files, package):
    assert check(files) == []
    assert any(f"is not checked: {package} is not installed" in note for note in check({}, notes=True))


@pytest.mark.parametrize(
    ("base", "child", "problem"),
    [
        ("import numpy\nrate = 1", "_base_ = 'extra.py'", "takes extra.py for a lazy-import config"),
        ("rate = 1", "import numpy\n_base_ = 'extra.py'", "takes child.py for a lazy-import config"),
    ],
)
def test_config_refuses_a_lazy_import_config_as_mmengine_does(cli, base, child, problem):
    write_project()
    write({"configs/extra.py": base, "configs/child.py": child})
    result = cli("config", "configs/child.py")
    assert (result.status, result.out) == (1, "")
    assert problem in result.err


def test_config_takes_a_base_with_an_import_where_mmcv_1_would(cli):
    write({"extra.py": "import numpy\nrate = 1", "child.py": "_base_ = 'extra.py'\ndata = dict()"})
    assert cli("config", "child.py", "--json").json == {"rate": 1, "data": {}}


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("Stme", "", ("warning", "'Stme' is not in orchard.registry.MODELS; did you mean 'Stem'?")),
        ("Stme", "OLD_NAMES = ['Stme']", ("note", "'Stme' is not checked: its registry cannot be worked out")),
        ("Cosine", "", ("note", "'Cosine' is not checked: its registry cannot be worked out")),
        (
            "Stme",
            "from mmdet.models import NECKS\n@NECKS.register_module()\nclass Neck: ...",
            ("note", "'Stme' is not checked: mmdet is not installed"),
        ),
    ],
)
def test_with_home_made_registries_a_slip_for_one_of_their_names_is_reported(name, code, expected, cli):
    write(ORCHARD | {"orchard/more.py": code, "configs/new.py": f"model = dict(type='Tree', stem=dict(type={name!r}))"})
    (found,) = [row for row in cli("check", "--format", "json").json if row["file"] == "configs/new.py"]
    assert (found["severity"], found["message"][: len(expected[1])]) == expected
