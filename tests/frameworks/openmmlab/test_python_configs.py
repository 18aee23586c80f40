"""`check` and `validate` on OpenMMLab's Python configs."""

import json
import os
import textwrap

import pytest
from kit import write
from orchard import BASE, MODELS, PLUG_IN, REGISTRY, write_project


@pytest.fixture(autouse=True)
def project():
    write_project()


@pytest.fixture
def faults(cli):
    """What `validate` says of a child of the base, with more code in the library."""

    def call(text, code=""):
        write({"configs/child.py": '_base_ = "base.py"\n' + text, "fruit/models.py": MODELS + textwrap.dedent(code)})
        found = cli("validate", "configs/child.py", "--format", "json").json
        return [f"{it['severity']} {it['rule']}: {it['message']}" for it in found if it["rule"] != "unchecked"]

    return call


def test_one_forgotten_delete_is_one_finding_that_names_each_key_left_over(cli):
    write(
        {
            "configs/frozen.py": "_base_ = 'base.py'\nmodel = dict(stem=dict(frozen=True))\n",
            "configs/flat.py": "_base_ = 'frozen.py'\nmodel = dict(stem=dict(type='Flat'))\n",
        }
    )
    (finding,) = cli("validate", "configs/flat.py", "--format", "json").json
    assert "add _delete_=True here" in finding["message"]
    text = cli("validate", "configs/flat.py").out
    assert "'depth' is set at configs/base.py" in text
    assert "'frozen' is set at configs/frozen.py:2" in text


def stem(arguments):
    return f"model = dict(stem=dict(_delete_=True, {arguments}))"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "_base_.model.heads[0].update(stages=2, dropout=0.1, legacy=True, weight=2)",
        "model = dict(train_cfg=dict(note='free', nms=dict(type='soft')))",
        "optimizer = dict(type='Nothing')\ntrain_pipeline = [dict(type='Nothing')]",
        "custom_hooks = [dict(type='SaveHook', priority=1), dict(type='mmengine.SaveHook')]",
        "custom_imports = dict(imports=['fruit.nothing'], allow_failed_imports=True)",
        "import os\nmodel = dict(stem=dict(type=os.environ['STEM'], anything=1))",
        stem("type='fruit.Flat'"),
        stem("type='fruit.models.Flat'"),
        stem("type='mmpretrain.NotInstalled', anything=1"),
        stem("_scope_='mmpretrain', type='NotInstalled'"),
    ],
)
def test_a_sound_config_passes(faults, text):
    assert faults(text) == []


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (stem("type='Stemm'"), "unknown-name: 'Stemm' is not in fruit.registry.MODELS; did you mean 'Stem'?"),
        (stem("type='Matcher'"), "it is in fruit.registry.TASK_UTILS, which is not asked here"),
        (stem("type='fruti.Flat'"), "did you mean 'fruit.Flat'?"),
        (stem("type='fruit.models.Flatt'"), "fruit.models has no 'Flatt'"),
        (stem("type='Stem'"), "missing-key: Stem needs 'depth'"),
        (stem("depth=1"), "needs 'type'"),
        ("model = dict(stem=dict(froze=True))", "unknown-key: Stem takes no 'froze'; did you mean 'frozen'?"),
        ("model = dict(stem=dict(type='Flat'))", "Flat takes no 'depth'; it is left over from the base's component"),
        ("_base_.model.heads[0].drop_out = 1", "Head (through BaseHead) takes no 'drop_out'; did you mean 'dropout'?"),
        ("_base_.model.heads[0].pop('classes')", "Head (through BaseHead) needs 'classes'"),
        ("model = dict(train_cfg=dict(matcher=dict(limit=1)))", "Matcher takes no 'limit'"),
        ("custom_hooks = [dict(type='SaveHook', every=1)]", "SaveHook takes no 'every'"),
        ("train_cfg = dict(type='Loop', by_epoch=True)", "both 'type' and 'by_epoch'"),
        (
            "train_cfg = dict(max_epochs=1)",
            "neither 'type' nor 'by_epoch', so training cannot start; add by_epoch=True",
        ),
        ("val_evaluator = [dict(type='Nothing')]", "'Nothing' is not in mmengine.registry.root.METRICS"),
        ("custom_imports = dict(imports=['fruit.model'])", "unknown-import: custom_imports names 'fruit.model'"),
        ("custom_imports = dict(imports='fruit/models.py')", "write 'fruit.models'"),
        ("custom_imports = dict(imports='fruit.models.Stem')", "write 'fruit.models'"),
        ("custom_imports = ['fruit.models']", "write custom_imports = dict(imports=[...])"),
        ("x = _base_.nothing", "invalid-config: _base_ has no key 'nothing'"),
    ],
)
def test_a_mistake_is_one_error(faults, text, finding):
    (found,) = faults(text)
    assert found.startswith("error") and finding in found


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("Flat(**kwargs)", "error"),
        ("MODELS.build(dict(type='Flat', **kwargs))", "error"),
        ("MODELS.get('Flat')(**kwargs)", "error"),
        ("super().__init__(**kwargs)", "error"),
        ("if kwargs: raise TypeError('no more')", "error"),
        ("if elsewhere.ready(): Flat(**kwargs)", "warning"),
        ("if not flag: Flat(**kwargs)", "error"),
        ("if flag: Flat(**kwargs)", None),
        ("pass", None),
        ("elsewhere.Part(**kwargs)", None),
        ("elsewhere.tidy(kwargs); Flat(**kwargs)", None),
        ("kwargs.pop(elsewhere.key(), 0); Flat(**kwargs)", None),
        ("Flat(**{k: v for k, v in kwargs.items() if k != 'odd'})", None),
        ("if elsewhere.ready(): del kwargs['odd']\nFlat(**kwargs)", None),
        ("if elsewhere.ready(): Flat(**kwargs)\nelse: Part(odd=kwargs, also=kwargs); Stem(1, **kwargs)", None),
        ("try: Flat(**kwargs)\nexcept TypeError: Flat()", None),
    ],
)
def test_keywords_are_followed_to_where_they_land(faults, body, severity):
    code = "@MODELS.register_module()\nclass Part:\n    def __init__(self, flag=False, **kwargs):\n"
    found = faults(stem("type='Part', odd=1"), code + textwrap.indent(body, " " * 8))
    assert [it.split()[0] for it in found] == ([severity] if severity else [])


def test_a_decorator_that_renames_keywords_is_allowed_for(faults):
    code = """
    from mmengine.utils import deprecated_api_warning

    @MODELS.register_module()
    class Part:
        @deprecated_api_warning({"old": "new"})
        def __init__(self, new): ...
    """
    assert faults(stem("type='Part', old=1"), code) == []
    assert "takes no 'other'" in faults(stem("type='Part', new=1, other=1"), code)[0]


@pytest.mark.parametrize(("first", "count"), [("pass", 1), ("kwargs.pop('odd')", 0)])
def test_a_decorator_that_only_passes_keywords_on_is_seen_through(faults, first, count):
    code = f"""
    def logged(method):
        def wrapper(*args, **kwargs):
            {first}
            return method(*args, **kwargs)
        return wrapper

    @MODELS.register_module()
    class Part:
        @logged
        def __init__(self): ...
    """
    assert len(faults(stem("type='Part', odd=1"), code)) == count


def test_names_that_a_loop_makes_leave_open_only_those_that_start_alike(faults):
    code = (
        "for name in dir(elsewhere):\n    MODELS.register_module(name=f'their/{name}', module=getattr(elsewhere, name))"
    )
    assert faults(stem("type='their/Part'"), code) == []
    assert "'Stemm' is not in" in faults(stem("type='Stemm'"), code)[0]


def test_a_placeholder_for_an_optional_class_does_not_hide_its_keys(faults):
    code = """
    def ask_to_install(*args, **kwargs):
        raise ImportError("install it")

    if elsewhere.is_installed():
        MODELS.register_module("Part", module=Flat)
    else:
        MODELS.register_module("Part", module=ask_to_install)
    """
    assert "takes no 'odd'" in faults(stem("type='Part', odd=1"), code)[0]


def test_a_name_is_never_the_class_that_it_is_compared_with(faults):
    code = """
    @MODELS.register_module()
    class Part:
        def __init__(self, parts):
            plain = []
            for part in parts:
                if part["type"] is not Flat:
                    plain.append(part)
            self.parts = [MODELS.build(part) for part in plain]
    """
    assert "'Stemm' is not in" in faults(stem("type='Part', parts=[dict(type='Stemm')]"), code)[0]


def test_a_list_may_hold_evaluators_for_a_loop_of_the_librarys_own(faults):
    code = "from mmengine.registry import EVALUATOR\n@EVALUATOR.register_module()\nclass Many:\n    def __init__(self, metrics): ..."
    assert faults("val_evaluator = [dict(type='Many', metrics=[]), dict(type='Many')]", code) == []


def test_what_the_library_lends_to_another_scope_is_loaded_there(faults):
    write({"nut/__init__.py": "", "nut/registry.py": REGISTRY.format("nut"), "nut/models.py": ""})
    code = "import nut.registry\nnut.registry.MODELS.register_module('Lent', module=Flat)"
    assert faults(stem("type='Lent', _scope_='nut'"), code) == []


def test_nothing_is_unloaded_in_a_vendored_library_that_no_known_program_imports(cli):
    registry = "from mmcv.utils import Registry\nSTEPS = Registry('step')"
    step = "from .builder import STEPS\n@STEPS.register_module()\nclass Flip: ..."
    write({"fruit/vendor/__init__.py": "", "fruit/vendor/builder.py": registry, "fruit/vendor/steps.py": step})
    write({"fruit/vendor/exp/a.py": "model = dict(type='Theirs')\ndata = dict(train=[dict(type='Flip')])"})
    found = cli("validate", "fruit/vendor/exp/a.py", "--notes", "--format", "json").json
    assert [finding["rule"] for finding in found] == ["unchecked"]


def test_a_builder_of_an_installed_package_is_followed(faults):
    code = """
    from mmengine.layers import build_layer

    @MODELS.register_module()
    class Part:
        def __init__(self, layer):
            self.layer = build_layer(layer, 8)
    """
    assert faults(stem("type='Part', layer=dict(type='Stem')"), code) == []
    assert "'Stemm' is not in fruit" in faults(stem("type='Part', layer=dict(type='Stemm')"), code)[0]
    assert "gets 'depth' from the code" in faults(stem("type='Part', layer=dict(type='Stem', depth=1)"), code)[0]


def test_a_file_that_the_script_imports_under_another_name_registers_twice(faults):
    script = "import sys\nsys.path.insert(0, 'plugins')\nimport extra\nif __name__ == '__main__':\n"
    script += "    from mmengine import Config\n    Config.fromfile(sys.argv[1])"
    write({"plugins/__init__.py": "", "plugins/extra.py": PLUG_IN, "train.py": script})
    assert faults(stem("type='Extra'")) == []
    assert "plugins.extra is also imported as extra" in faults("custom_imports = dict(imports=['plugins.extra'])")[0]


def test_a_name_that_a_function_may_register_is_not_unknown(faults):
    write(
        {
            "train.py": "from fruit.registry import MODELS\nclass Late: ...\ndef main():\n    MODELS.register_module(module=Late)"
        }
    )
    assert faults(stem("type='Late'")) == []


def test_an_outside_decorator_may_give_a_class_its_constructor(faults):
    code = "@MODELS.register_module()\n@elsewhere.define\nclass Part:\n    size: int"
    assert faults(stem("type='Part', size=1"), code) == []


def test_a_config_is_not_held_to_a_sibling_projects_copy_of_its_library(cli):
    library = """
    from mmcv.utils import Registry

    MODELS = Registry("models")

    @MODELS.register_module()
    class Old:
        def __init__(self, size): ...
    """
    config = "model = dict(type='Old', sizes=1)\ndata = dict()"
    write({"one/copy/old/__init__.py": library, "one/copy/configs/a.py": config, "two/configs/b.py": config})
    found = cli("check", "--format", "json").json
    assert {it["file"] for it in found if it["rule"] != "unchecked"} == {"one/copy/configs/a.py"}
    assert {it["file"] for it in found if it["rule"] == "unchecked"} == {"two/configs/b.py"}


def test_a_name_needs_its_module_in_custom_imports(faults):
    write({"plugins/__init__.py": "", "plugins/extra.py": PLUG_IN})
    (found,) = faults(stem("type='Extra'"))
    assert "unloaded-name" in found and "add 'plugins.extra' to custom_imports" in found
    assert faults(stem("type='Extra'") + "\ncustom_imports = dict(imports=['plugins.extra'])") == []


def test_a_siblings_name_needs_its_scope(faults):
    write(
        {
            "nut/__init__.py": "",
            "nut/registry.py": REGISTRY.format("nut"),
            "nut/models.py": PLUG_IN.replace("fruit", "nut"),
        }
    )
    assert "write 'nut.Extra'" in faults(stem("type='Extra'"))[0]
    assert faults(stem("type='nut.Extra'")) == faults(stem("type='Extra', _scope_='nut'")) == []


def test_why_says_that_a_config_asks_the_wrong_registry(cli, faults):
    faults(stem("type='Matcher'"))
    answer = cli("why", "Matcher", "--from", "configs/child.py", "--json").json
    assert (answer["loaded"], answer["cause"]) == (False, "elsewhere")
    assert "fruit.registry.TASK_UTILS" in answer["reason"]


def test_with_mmengine_absent_names_are_open_and_keys_are_still_checked(faults):
    write({"pyproject.toml": "[tool.zoo-index]\n"})
    assert [it for it in faults(stem("type='Stemm'")) if not it.startswith("note")] == []
    assert "takes no 'odd'" in faults("model = dict(stem=dict(odd=1))")[0]


def test_a_change_to_python_fails_the_untouched_configs_once(cli):
    write({f"configs/{name}.py": "_base_ = 'base.py'\n" for name in "abcde"})
    assert "6 configs" in cli("check").err
    write({"fruit/models.py": MODELS.replace("depth, frozen", "layers=1, frozen")})
    (found,) = cli("check", "--format", "json").json
    assert (found["file"], found["line"], found["column"]) == ("configs/base.py", 5, 28)
    assert [place["file"] for place in found["related"]] == [f"configs/{name}.py" for name in "abcde"]
    assert "reached through configs/a.py, configs/b.py, configs/c.py and 2 more" in cli("check").out


def test_shipped_configs_are_read_though_hidden_and_an_edit_to_one_is_seen(cli):
    write({"fruit/.mim/configs/a/one.py": BASE})
    assert cli("check").status == 0
    write({"fruit/.mim/configs/a/one.py": BASE.replace('"Stem"', '"Stemm"')})
    assert cli("check").status == 1
    os.remove("fruit/.mim/configs/a/one.py")
    write({"fruit/.mim/configs/a/two.py": BASE.replace('"Stem"', '"Other"')})
    assert "'Other'" in cli("check").out


def test_a_fragment_is_validated_through_its_heirs(cli):
    write({"configs/_base_/hooks.py": "custom_hooks = [dict(type='SaveHok')]\n"})
    assert cli("validate", "configs/_base_/hooks.py").status == 0
    write({"configs/child.py": "_base_ = ['base.py', '_base_/hooks.py']\n"})
    assert "'SaveHok'" in cli("validate", "configs/_base_/hooks.py").out


def test_a_name_may_be_registered_by_the_registrys_inner_method(faults):
    code = """
        def adopt(cls):
            MODELS._register_module(module=lambda **kwargs: cls(), module_name=cls.__name__)
        @adopt
        class Wild: ...
    """
    assert faults(stem("type='Wild'"), code) == []


def test_a_name_that_is_no_text_is_unknown(faults):
    (fault,) = faults(stem(r"type='\ud800'"))
    assert fault.startswith("error unknown-name")


def test_a_folder_of_bases_that_is_not_here_is_one_note(cli):
    write({f"configs/{name}.py": f"_base_ = '../vendor/configs/their_{name}.py'\n" for name in "ab"})
    os.mkdir("vendor")  # as git leaves a submodule that was not fetched
    assert [(it["rule"], it["severity"]) for it in cli("check", "--format", "json").json] == [("absent-bases", "note")]
    assert "the base ../vendor/configs/their_a.py does not exist" in cli("validate", "configs/a.py").out


@pytest.mark.parametrize("command", [["check"], ["validate", "configs"]])
def test_comments_severities_and_baselines_hold(cli, command):
    settings = '[tool.zoo-index]\npython = "../site"\n'
    faulty = "_base_ = 'base.py'\nmodel = dict(stem=dict(odd=1))"
    write({"configs/child.py": faulty + "  # zoo-index: ignore[unknown-key]"})
    assert cli(*command).status == 0
    write({"configs/child.py": faulty})
    assert cli(*command).status == 1
    write({"pyproject.toml": settings + 'severity = {unknown-key = "warning"}\n'})
    assert cli(*command).status == 0
    write({"pyproject.toml": settings + 'baseline = "accepted.json"\n'})
    cli("check", "--write-baseline")
    write({"configs/another.py": "_base_ = 'child.py'"})
    assert cli(*command).status == 0


def test_many_old_faults_bring_advice_and_the_setting_switches_configs_off(cli):
    write({f"configs/c{n}.py": "_base_ = 'base.py'\nmodel = dict(odd=1)" for n in range(5)})
    assert "--write-baseline" in cli("check").err
    write({"pyproject.toml": "[tool.zoo-index]\nconfigs = false\n"})
    assert cli("check").status == 0


def test_build_neither_reports_configs_nor_stores_them(cli):
    assert cli("build").status == 0
    write({"configs/child.py": "_base_ = 'nothing.py'"})
    assert cli("build", "--fail-on-change").status == 0


def test_explain_adds_the_defaults_of_every_constructor_on_the_way(cli):
    defaults = cli("config", "configs/base.py", "--explain", "--json").json["defaults"]
    assert {json.dumps(it["path"]): it["source"] for it in defaults} == {
        '["model", "stem", "frozen"]': "False",
        '["model", "heads", 0, "stages"]': "1",
        '["model", "heads", 0, "dropout"]': "0.5",
        '["model", "train_cfg", "matcher", "threshold"]': "0.5",
    }


def test_a_library_on_the_first_mmcv_is_checked_through_its_own_builder(cli):
    library = """
    from mmcv.utils import Registry, build_from_cfg

    MODELS, DATASETS, STEPS = Registry("models"), Registry("dataset"), Registry("step")

    @MODELS.register_module()
    class Old:
        def __init__(self, train_cfg, test_cfg): ...

    @DATASETS.register_module()
    class Photos:
        def __init__(self, pipeline):
            self.steps = [build_from_cfg(step, STEPS) for step in pipeline]

    @STEPS.register_module()
    class Flip: ...

    def build_dataset(cfg, default_args=None):
        if cfg["type"] == "Repeat":
            return build_dataset(cfg["dataset"], default_args)
        return build_from_cfg(cfg, DATASETS, default_args)
    """
    config = "model = dict(type='Old')\ndata = dict(train=dict(type='Repeat', dataset=dict(type='Photos', pipeline=[dict(type='Flop')])))"
    write({"old/__init__.py": "from . import datasets", "old/datasets.py": library, "configs/old.py": config})
    (found,) = cli("validate", "configs/old.py", "--format", "json").json
    assert found["message"] == "'Flop' is not in old.datasets.STEPS; did you mean 'Flip'?"
