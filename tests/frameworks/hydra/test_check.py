"""`check` on a Hydra project. Each verdict is held against running the project with the real Hydra."""

import pytest
from kit import commit, write
from small_zoos import cases, complaints, judge, lay_out

PRIMARY, SMALL, WIDE, MODELS, SCRIPT = (
    "conf/config.yaml",
    "conf/model/small.yaml",
    "conf/experiment/wide.yaml",
    "src/parts/models.py",
    "train.py",
)
TREE = "conf/model/tree.yaml"
PROJECT = {
    MODELS: """
        import dataclasses, functools

        class Net:
            def __init__(self, width, depth=1): ...

        class Tree:
            def __init__(self, leaves=2): ...

        @dataclasses.dataclass
        class Record:
            width: int
            tags: list = dataclasses.field(default_factory=list)

        shallow = functools.partial(Net, depth=0)
    """,
    "site/kit/__init__.py": "from kit.trainers import Trainer\n",
    "site/kit/trainers.py": """
        import os

        def with_defaults(function):
            def wrapper(self, *args, **kwargs):
                # change
                kwargs = dict(list({"seed": os.getpid()}.items()) + list(kwargs.items()))
                return function(self, **kwargs)
            return wrapper

        class Trainer:
            @with_defaults
            def __init__(self, *, seed, max_epochs=1): ...
    """,
    SCRIPT: """
        import hydra
        from hydra.utils import instantiate

        def report(model):
            print(model._target_)

        @hydra.main(version_base=None, config_path="conf", config_name="config")
        def main(cfg):
            instantiate(cfg.model)
            instantiate(cfg.trainer)
            report(cfg.model)
            print(cfg.size)

        if __name__ == "__main__":
            main()
    """,
    PRIMARY: """
        defaults:
          - _self_
          - model: small
          - experiment: null
        size: 8
        trainer:
          _target_: kit.Trainer
          max_epochs: 2
    """,
    SMALL: "_target_: src.parts.models.Net\nwidth: ${size}\n",
    TREE: "_target_: src.parts.models.Tree\n",
    WIDE: """\
        # @package _global_
        defaults:
          - override /model: tree
        model:
          leaves: 9
    """,
    "run.sh": "python train.py experiment=wide\n",
}
PLAIN_RUN = ("run.sh", "python train.py\n")


@cases(
    (None,),
    ("the group 'model' has no option 'smal'; did you mean 'small'?", (PRIMARY, "small", "smal"), PLAIN_RUN),
    (None, (PRIMARY, "small", "absent"), ("run.sh", "python train.py model=small\n")),
    ("the group 'model' has no option 'tre'", (WIDE, "tree", "tre")),
    ("cannot override 'modle'", (WIDE, "/model", "/modle")),
    ("begin this file with '# @package _global_'", (WIDE, "# @package _global_\n", "")),
    ("broken YAML", (TREE, "_target_: [")),
    ("there is no primary config 'main'", (SCRIPT, '"config")', '"main")')),
    ("there is no primary config 'config': the folder confs is missing", (SCRIPT, '"conf"', '"confs"')),
    (None, (SCRIPT, '"config")', '"main")'), ("run.sh", "python train.py -cn config\n")),
    (
        None,
        (SCRIPT, '"conf"', 'str(pathlib.Path(__file__).parent / "conf")'),
        (SCRIPT, "import hydra\n", "import hydra, pathlib\n"),
    ),
    ("the config has no key 'sise'; did you mean 'size'?", (SMALL, "size", "sise"), PLAIN_RUN),
    ("nothing registers the resolver 'oc.evn'", (SMALL, "size", "oc.evn:HOME"), PLAIN_RUN),
)
def test_each_option_is_composed(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


@cases(
    ("Tree takes no 'leafs'; did you mean 'leaves'?", (WIDE, "leaves", "leafs")),
    ("takes no 'leafes_'; did you mean 'leaves'?", (WIDE, "leaves", "leafes_"), (TREE, "Tree", "Tree\nleaves: 1")),
    ("no key 'max_epochs'; did you mean 'trainer.max_epochs'?", ("run.sh", "python train.py max_epochs=3\n")),
    ("Net needs 'width'", (SMALL, "width: ${size}\n", ""), PLAIN_RUN),
    (None, (SMALL, "width: ${size}\n", "_partial_: true\n"), PLAIN_RUN),
    ("src.parts.models has no 'Nett'", (SMALL, "Net", "Nett"), PLAIN_RUN),
    ("src.parts has no 'networks'", (SMALL, "models", "networks"), PLAIN_RUN),
    (None, (SMALL, "Net", "Record"), PLAIN_RUN),
    ("Record takes no 'tag'; did you mean 'tags'?", (SMALL, "Net", "Record\ntag: [a]"), PLAIN_RUN),
    (None, (SMALL, "Net", "shallow\ndepth: 1"), PLAIN_RUN),
    ("takes no 'colour'", (SMALL, "Net", "shallow\ncolour: 1"), PLAIN_RUN),
    ("kit.Trainer takes no 'max_epoch'; did you mean 'max_epochs'?", (PRIMARY, "max_epochs", "max_epoch")),
    (None, (PRIMARY, "max_epochs", "old"), ("site/kit/trainers.py", "# change", "kwargs.pop('old')")),
    ("kit has no 'training'", (PRIMARY, "kit.Trainer", "kit.training.Trainer")),
)
def test_targets_are_called_as_instantiate_calls_them(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


IN_SRC = {
    "src/nets.py": "class Net:\n    def __init__(self, width): ...\n",
    "src/helpers.py": "",
    "src/train.py": """
        import hydra
        import helpers

        @hydra.main(version_base=None, config_path="../conf", config_name="config")
        def main(cfg):
            hydra.utils.instantiate(cfg.model)

        if __name__ == "__main__":
            main()
    """,
    PRIMARY: "model:\n  _target_: nets.Net\n  width: 8\n",
    "run.sh": "python src/train.py\n",
}
AS_PACKAGE = ("src/__init__.py", "")
INSTALLED_NAMESAKE = ("site/nets.py", "class Other:\n    def __init__(self, width): ...\n")
OTHER_SCRIPT = ("tools/plot.py", "if __name__ == '__main__':\n    print()\n")


@cases(
    (None,),
    ("error: nets.Net takes no 'widht'", (PRIMARY, "width", "widht")),
    ("error: cannot import nets.Gone", (PRIMARY, "Net", "Gone")),
    ("error: cannot import nets.Gone", (PRIMARY, "Net", "Gone"), AS_PACKAGE),
    ("error: cannot import nets.Gone", (PRIMARY, "Net", "Gone"), ("src/train.py", "import helpers", "")),
    (None, INSTALLED_NAMESAKE),
    (None, ("nets.py", ""), AS_PACKAGE),
    ("error: cannot import nets.Other", (PRIMARY, "Net", "Other"), INSTALLED_NAMESAKE),
    ("error: cannot import nets.Net", ("src/nets.py", ""), ("tools/nets.py", IN_SRC["src/nets.py"]), OTHER_SCRIPT),
    (
        None,
        (PRIMARY, "Net", "Other"),
        ("src/train.py", "import helpers", "import nets\nfrom src import helpers"),
        ("run.sh", "python -m src.train\n"),
        INSTALLED_NAMESAKE,
    ),
)
def test_a_target_may_lie_beside_the_script(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, IN_SRC, edits, expected)


def test_an_option_is_described_by_the_class_beside_the_script(cli):
    options = [(PRIMARY, "defaults: [model: small]"), (SMALL, "_target_: nets.Net\nwidth: 8\n")]
    lay_out(IN_SRC, *options, AS_PACKAGE)
    cli("build")
    assert cli("describe", "small", "--json").json["target"] == "src.nets.Net"


@cases(
    ("no config gives the key 'sise'; did you mean 'size'?", (SCRIPT, "cfg.size", "cfg.sise")),
    ("no config gives the key 'model.widht'", (SCRIPT, "model._target_", "model.widht")),
    (None, (SCRIPT, "model._target_", "model.leaves")),
    (None, (SCRIPT, "cfg.size", "cfg.extra"), ("run.sh", "python train.py +extra=1\n")),
    (
        None,
        (SCRIPT, "cfg.size", "cfg.extra"),
        (PRIMARY, "size", "hydra: {sweeper: {params: {+extra: '1'}}}\nsize"),
        ("run.sh", "python train.py -m\n"),
    ),
    (None, (SCRIPT, "cfg.size", "cfg.extra if 'extra' in cfg else 0")),
)
def test_keys_that_code_reads_must_be_given(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


def sweeping(params):
    return PRIMARY, "size: 8", f"hydra: {{sweeper: {{params: {params}}}}}\nsize: 8"


SWEEP = ("run.sh", "python train.py -m\n")


@cases(
    (None, sweeping("{size: '1,2', model: 'small,tree', trainer.max_epochs: '3', +note: a}"), SWEEP),
    ("the sweep sets 'sise', which no config has; did you mean 'size'?", sweeping("{sise: '1,2'}"), SWEEP),
    ("did you mean 'max_epochs'?", sweeping("{trainer.max_epoch: '1,2'}"), SWEEP),
    (None, sweeping("{experiment: wide, model.leaves: '1,2'}"), SWEEP),
)
def test_a_swept_key_must_be_there(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


def test_a_read_is_reported_where_it_stands(cli):
    lay_out(
        PROJECT,
        (SCRIPT, "print(cfg.size)", "print(cfg.trainer.max_epochs)  # cfg.max_epochs\n    print('é', cfg.max_epochs)"),
    )
    (finding,) = [row for row in cli("check", "--format", "json").json if row["severity"] != "note"]
    assert (finding["file"], finding["line"], finding["column"]) == (SCRIPT, 14, 20)


def test_an_option_is_shown_in_the_app_that_takes_it(cli):
    other_app = PROJECT[SCRIPT].replace('"config")', '"evaluate")')
    lay_out(PROJECT, ("evaluate.py", other_app), ("conf/evaluate.yaml", "size: 1\n"))
    assert cli("config", WIDE, "--json").json["model"] == {"_target_": "src.parts.models.Tree", "leaves": 9}


def test_an_option_is_not_tried_with_what_mends_the_default(cli, monkeypatch):
    broken = "# @package _global_\ndefaults:\n  - /extra: absent\n"
    edits = [(PRIMARY, "experiment: null", "experiment: broken"), ("conf/experiment/broken.yaml", broken)]
    lay_out(PROJECT, *edits, ("conf/extra/one.yaml", "a: 1"), PLAIN_RUN, ("run.sh", ""))
    (complaint,) = complaints(cli, monkeypatch)
    assert complaint.startswith("conf/experiment/broken.yaml: error: the group 'extra' has no option 'absent'")


def test_a_choice_that_follows_another_may_be_made_on_the_command_line(cli, monkeypatch):
    follows = (PRIMARY, "- experiment: null", "- tuning: ${model}_fast\n  - experiment: null")
    chosen = ("run.sh", "python train.py model=tree tuning=small_fast\n")
    judge(cli, monkeypatch, PROJECT, [follows, ("conf/tuning/small_fast.yaml", "a: 1"), (WIDE, "a: 1"), chosen], None)


@pytest.mark.parametrize(("folder", "warnings"), [("examples/own", 0), ("examples/other", 1)])
def test_a_document_may_bring_an_option_for_the_reader_to_copy(cli, monkeypatch, folder, warnings):
    document = ("examples/own/README.md", "```sh\npython train.py model=custom\n```\n")
    lay_out(PROJECT, document, (f"{folder}/conf/model/custom.yaml", "width: 1\n"))
    assert len(complaints(cli, monkeypatch)) == warnings


def test_an_option_that_git_ignores_is_each_users_own(cli, monkeypatch):
    lay_out(PROJECT, (PRIMARY, "small", "mine"), PLAIN_RUN, (".gitignore", "conf/model/mine.yaml\n"))
    commit()
    assert complaints(cli, monkeypatch) == []


@pytest.mark.parametrize(("version", "errors"), [("version_base=None, ", 1), ("", 0)])
def test_the_first_hydra_1_1_takes_a_group_for_its_global_package(cli, monkeypatch, version, errors):
    edits = [(PRIMARY, "experiment:", "experiment@_global_:"), (SCRIPT, "version_base=None, ", version)]
    lay_out(PROJECT, *edits)
    assert len(complaints(cli, monkeypatch)) == errors


def test_a_target_in_an_override_that_code_makes_is_checked(cli, monkeypatch):
    script = """
        import hydra

        def load(name):
            words = ["++model._target_=src.parts.models.Nett"]
            with hydra.initialize("conf", version_base=None):
                return hydra.compose(name, words)
    """
    lay_out(PROJECT, ("load.py", script))
    (complaint,) = complaints(cli, monkeypatch)
    assert complaint.startswith("load.py: error: cannot import src.parts.models.Nett")


STORED = (
    SCRIPT,
    "@hydra.main",
    """from dataclasses import dataclass

@dataclass
class Schema:
    _target_: str = "src.parts.models.Net"
    width: int = 4

hydra.core.config_store.ConfigStore.instance().store(group="model", name="schema", node=Schema)

@hydra.main""",
)


@cases(
    (None, STORED, (SMALL, "defaults: [schema]\nwidth: '3'\n"), PLAIN_RUN),
    ("Schema has no field 'widht'", STORED, (SMALL, "defaults: [schema]\nwidht: 3\n"), PLAIN_RUN),
    ("'model.width' must be an int, not 'wide'", STORED, (SMALL, "defaults: [schema]\nwidth: wide\n"), PLAIN_RUN),
    ("has no option 'shema'", STORED, (SMALL, "defaults: [shema]\n"), PLAIN_RUN),
)
def test_a_stored_dataclass_is_a_schema(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, PROJECT, edits, expected)


def test_a_search_path_starts_at_the_folder_that_the_app_is_run_from(cli, monkeypatch):
    app = "import hydra\n@hydra.main('.', 'own', version_base=None)\ndef main(cfg): ...\nmain()\n"
    own = "defaults:\n  - model: tre\nhydra:\n  searchpath: ['file://conf']\n"
    edits = [("tools/deep/app.py", app), ("tools/deep/own.yaml", own), ("run.sh", "python tools/deep/app.py\n")]
    judge(cli, monkeypatch, PROJECT, edits, "error: the group 'model' has no option 'tre'")


def test_a_part_that_code_composes_alone_may_refer_to_the_whole(cli, monkeypatch):
    script = "import hydra\nwith hydra.initialize('conf/model', version_base=None):\n    hydra.compose('small')\n"
    judge(cli, monkeypatch, PROJECT, [("part.py", script), ("run.sh", "python part.py\n")], None)


@pytest.mark.parametrize(("sweeper", "errors"), [("optuna", 0), ("basic", 1)])
def test_a_plugin_may_bring_groups_of_its_own(cli, monkeypatch, sweeper, errors):
    overrides = f"  - override hydra/sweeper: {sweeper}\n  - override hydra/sweeper/sampler: tpe\nsize"
    lay_out(PROJECT, (PRIMARY, "size", overrides), ("run.sh", ""))
    assert len(complaints(cli, monkeypatch)) == errors


def test_a_sweepers_function_may_add_the_key_that_code_reads(findings):
    sweeper = "hydra: {sweeper: {custom_search_space: train.configure}}\nsize"
    lay_out(PROJECT, (SCRIPT, "cfg.size", "cfg.extra"), (PRIMARY, "size", sweeper))
    assert ("unknown-key", "warning") not in findings()


def test_a_note_about_an_option_that_we_chose_has_a_place_in_a_file(cli):
    plugin = """
        from hydra.plugins.search_path_plugin import SearchPathPlugin
        class Finder(SearchPathPlugin): ...
    """
    script = """
        import hydra
        @hydra.main(config_path="conf", config_name="fast/run", version_base=None)
        def main(cfg): ...
    """
    write({"finder.py": plugin, "train.py": script, "conf/fast/run.yaml": "a: 1\n", "conf/slow/run.yaml": "a: 2\n"})
    assert {row["file"] for row in cli("check", "--format", "json").json} == {"conf/slow/run.yaml"}


@pytest.mark.parametrize(("name", "is_sound"), [("run", True), ("other", False)])
def test_a_library_that_is_given_the_primary_configs_name_may_store_it_and_more(name, is_sound, findings):
    script = f"""
        import hydra
        from crowd import register_schema
        register_schema(name="{name}")

        @hydra.main(config_path="conf", config_name="run", version_base=None)
        def main(cfg): ...
    """
    write({"train.py": script, "conf/task/easy.yaml": "defaults:\n  - /crowd/provider: mock\n"})
    assert any(severity != "note" for _, severity in findings()) != is_sound


def test_a_group_that_is_left_open_does_not_clash_with_an_options_choice_for_it(findings):
    script = """
        import hydra
        @hydra.main(config_path="conf", config_name="config", version_base=None)
        def main(cfg): ...
    """
    files = {
        "conf/config.yaml": "defaults:\n  - task: ???\n  - model: ???\n",
        "conf/task/sort.yaml": "defaults:\n  - /model@_group_: base\n",
        "conf/model/base.yaml": "width: 1\n",
        "conf/model/wide.yaml": "defaults:\n  - shared/parts\n",
        "conf/model/shared/parts.yaml": "depth: 1\n",
    }
    write({"train.py": script} | files)
    assert [rule for rule, severity in findings() if severity != "note"] == []


def test_a_defaults_list_is_no_argument_where_the_apps_folder_is_unknown(findings):
    script = """
        import hydra, os
        @hydra.main(config_path=os.environ["CONFIGS"], config_name="config", version_base=None)
        def main(cfg):
            hydra.utils.instantiate(cfg.car)
    """
    option = "_target_: cars.Car\ndefaults:\n  - engine: small\n"
    write({"train.py": script, "cars.py": "class Car:\n    def __init__(self, engine): ...", "conf/car/a.yaml": option})
    assert [rule for rule, severity in findings() if severity != "note"] == []


def test_a_config_below_an_inner_group_is_no_option_of_the_outer_one(findings):
    script = """
        import hydra
        @hydra.main(config_path="conf", config_name="config", version_base=None)
        def main(cfg):
            hydra.utils.instantiate(cfg.car)
    """
    files = {
        "cars.py": "class Car:\n    def __init__(self, engine, seats): ...\nclass Valve:\n    def __init__(self): ...",
        "conf/config.yaml": "defaults:\n  - car: small\n  - _self_\ncar: {seats: 2}\n",
        "conf/car/small.yaml": "_target_: cars.Car\ndefaults:\n  - engine: weak\n",
        "conf/car/engine/weak.yaml": "power: 1\n",
        "conf/car/engine/valves/plain.yaml": "_target_: cars.Valve\n",
    }
    write({"train.py": script} | files)
    assert [rule for rule, severity in findings() if severity != "note"] == []


def test_the_files_of_a_folder_that_nothing_lists_may_be_another_tools(findings):
    script = """
        import hydra
        @hydra.main(config_path="conf", config_name="config", version_base=None)
        def main(cfg): ...
    """
    sweeps = {f"conf/sweeps/{name}.yaml": "command:\n  - ${program}\n" for name in ("first", "second")}
    write({"train.py": script, "conf/config.yaml": "seed: 1\n"} | sweeps)
    assert [rule for rule, severity in findings() if severity != "note"] == []
