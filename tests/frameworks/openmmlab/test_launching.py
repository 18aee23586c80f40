"""Faults of OpenMMLab's configs that lie in how they are loaded and launched."""

import pytest
from kit import write
from orchard import BASE, MODELS, PLUG_IN, REGISTRY, write_project

SCRIPT = """
import sys
from mmengine.config import Config
from mmengine.runner import Runner

if __name__ == "__main__":
    Runner.from_cfg(Config.fromfile(sys.argv[1]))
"""
UNSCOPED = BASE.replace('default_scope = "fruit"', "")


@pytest.fixture
def check(cli):
    write_project()

    def call(files):
        write(files)
        found = cli("check", "--format", "json").json
        return [f"{it['severity']}: {it['message']}" for it in found if it["severity"] != "note"]

    return call


def test_a_config_with_only_a_model_is_checked_unless_it_is_inherited(check):
    files = {"configs/alone.py": "model = dict(type='Stem')"}
    assert check(files) == ["error: Stem needs 'depth'; add it here"]
    heir = "_base_ = 'alone.py'\ndefault_scope = 'fruit'\nmodel = dict(depth=1)"
    assert check({"configs/heir.py": heir}) == []


def test_a_config_with_no_model_is_checked(check):
    text = "default_scope = 'fruit'\ntrain_dataloader = dict()\ncustom_hooks = [dict(type='SaveHok')]"
    (found,) = check({"configs/data.py": text})
    assert "did you mean 'SaveHook'?" in found


def test_a_slip_among_the_keys_of_a_dataloader(check):
    text = "default_scope = 'fruit'\ntrain_dataloader = dict(batchsize=4, num_workers=2, second_loader=None)"
    found = check({"configs/data.py": "_base_ = []\n" + text})
    assert found == ["warning: DataLoader takes no 'batchsize'; did you mean 'batch_size'?"]


def test_the_runner_needs_a_scope_unless_the_script_sets_one(check):
    assert check({"configs/base.py": UNSCOPED}) == []
    assert check({"train.py": SCRIPT}) == [
        "warning: 'Picker' is in the scope fruit, and the config sets no default_scope; add default_scope = 'fruit'"
    ]
    assert check({"train.py": "import mmengine\nmmengine.init_default_scope('fruit')" + SCRIPT}) == []


def test_a_scope_that_is_not_here_is_a_fault_only_if_it_is_a_letter_off(check):
    assert check({"configs/base.py": BASE.replace('"fruit"', '"theirs"')}) == []
    (found,) = check({"configs/base.py": BASE.replace('"fruit"', '"fruitt"')})
    assert found.startswith("warning") and found.endswith("did you mean 'fruit'?")


def test_a_package_that_is_not_here_is_a_fault_only_if_it_is_a_letter_off(check):
    files = {"plugins/__init__.py": "", "plugins/extra.py": PLUG_IN}
    assert check(files | {"configs/base.py": BASE + "custom_imports = dict(imports=['theirs.extra'])"}) == []
    found = check({"configs/base.py": BASE + "custom_imports = dict(imports=['plugin.extra'])"})
    assert found[0].startswith("warning") and found[0].endswith("did you mean 'plugins.extra'?")


@pytest.mark.parametrize(("start", "count"), [("import numpy", 1), ("import os", 0), ("_base_ = []\nimport numpy", 0)])
def test_an_outside_import_makes_a_base_one_that_mmengine_refuses(check, start, count):
    found = check({"configs/_base_/extra.py": start, "configs/child.py": "_base_ = ['base.py', '_base_/extra.py']"})
    assert ["takes extra.py for a lazy-import config" in it for it in found] == [True] * count


def test_a_missing_folder_of_bases_is_an_error_where_mmengine_is_installed(check):
    assert check({"configs/child.py": "_base_ = '../_base_/runtime.py'"}) == [
        "error: the base ../_base_/runtime.py does not exist; add the file, or name another"
    ]


def test_a_script_in_a_folder_gets_the_installed_copy_of_the_library(check):
    old = {"fruit/__init__.py": "", "fruit/registry.py": REGISTRY.format("fruit"), "fruit/models.py": MODELS}
    write(old, "../site")
    files = {
        "fruit/models.py": MODELS + PLUG_IN,
        "configs/new.py": "default_scope = 'fruit'\nmodel = dict(type='Extra')",
    }
    (found,) = check(files | {"tools/train.py": SCRIPT})
    assert found.startswith("warning: tools/train.py imports the installed fruit, which has no 'Extra'")
    assert check({"train.py": SCRIPT}) == []
