"""Each framework judges its own words of a launch, and then the config that they make."""

import pytest
from kit import write
from trainer import faults

HYDRA = {
    "conf/config.yaml": "defaults:\n  - net: small\n  - _self_\nseed: 1\ndata: ???\n",
    "conf/net/small.yaml": "_target_: nets.Net\nwidth: 1\n",
    "nets.py": "class Net:\n    def __init__(self, width, depth=1): ...\n",
    "train.py": """
        import hydra
        from hydra.utils import instantiate

        @hydra.main(config_path="conf", config_name="config", version_base=None)
        def main(cfg):
            instantiate(cfg.net), cfg.data

        if __name__ == "__main__":
            main()
        """,
}
YACS = {
    "configs/a.yaml": "NET:\n  WIDTH: 2\n",
    "train.py": """
        import argparse
        from yacs.config import CfgNode

        cfg = CfgNode()
        cfg.NET = CfgNode()
        cfg.NET.WIDTH = 1

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("--config")
            parser.add_argument("opts", nargs=argparse.REMAINDER)
            args = parser.parse_args()
            cfg.merge_from_file(args.config)
            cfg.merge_from_list(args.opts)
        """,
}
OPENMMLAB = {
    "zoo/__init__.py": """
        from mmengine.registry import Registry

        MODELS = Registry("model")

        @MODELS.register_module()
        class Net:
            def __init__(self, width=1): ...
        """,
    "configs/a.py": "model = dict(type='Net', width=2)\n",
    "train.py": """
        import argparse
        from mmengine.config import Config, DictAction
        from zoo import MODELS

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("config")
            parser.add_argument("--cfg-options", nargs="+", action=DictAction)
            args = parser.parse_args()
            cfg = Config.fromfile(args.config)
            cfg.merge_from_dict(args.cfg_options)
            MODELS.build(cfg.model)
        """,
}


@pytest.mark.parametrize(
    ("project", "words", "column", "named"),
    [
        (HYDRA, "data=$DATA +net.depth=2 seed=3", None, None),
        (HYDRA, '"$@"', None, None),
        (HYDRA, "data=d sede=3", 24, "sede"),
        (HYDRA, "data=d --seed 3", 24, "--seed"),
        (HYDRA, "data=d net=smlal", 24, "smlal"),
        (HYDRA, "data=d +net.dpeth=2", 24, "dpeth"),
        (HYDRA, "seed=3", 8, "'data' is mandatory"),
        (YACS, "--config configs/a.yaml NET.WIDTH $WIDTH $MORE", None, None),
        (YACS, "--config configs/a.yaml NET.WITDH 3", 41, "NET.WITDH"),
        (YACS, "--config $CONFIG NET.WIDTH wide", 34, "NET.WIDTH"),
        (OPENMMLAB, "configs/a.py --cfg-options model.width=3", None, None),
        (OPENMMLAB, "configs/a.py --cfg-options model.witdh=3", 44, "witdh"),
        (OPENMMLAB, "configs/b.py", 17, "configs/b.py does not exist"),
    ],
)
def test_a_fault_lies_at_the_word_that_causes_it(project, words, column, named, cli):
    write(project | {"run.sh": f"python train.py {words}\n"})
    found = faults(cli)
    assert [fault.partition(" ")[0] for fault in found] == ([f"run.sh:1:{column}:"] if column else [])
    assert all(named in fault for fault in found)


@pytest.mark.parametrize(
    "supplier", [{".gitignore": "conf/net/local.yaml\n"}, {"get.sh": "cp a.yaml conf/net/local.yaml"}]
)
def test_an_option_that_the_user_supplies_is_no_finding(supplier, cli):
    write(HYDRA | {"run.sh": "python train.py data=d net=local\n"})
    assert len(faults(cli)) == 1
    write(supplier)
    assert faults(cli) == []


def test_a_schema_that_is_stored_under_a_computed_name_may_have_any_key(cli):
    storing = "import sys\nfrom hydra.core.config_store import ConfigStore\nConfigStore.instance().store(sys.intern(NAME), {})"
    write(HYDRA | {"schema.py": storing, "run.sh": "python train.py data=d epochs=3 net=smlal\n"})
    assert not any("epochs" in fault for fault in faults(cli))
    write({"run.sh": "python train.py data=d epochs=3\n"})
    assert faults(cli) == []


def test_a_script_that_falls_back_on_argparse_takes_the_words_of_either(cli):
    script = """
        import argparse
        try:
            import hydra
        except ImportError:
            hydra = None

        if hydra:
            @hydra.main(config_path="conf", config_name="config", version_base=None)
            def main(cfg): ...

        if __name__ == "__main__":
            if hydra:
                main()
            else:
                parser = argparse.ArgumentParser()
                parser.add_argument("--seed")
                parser.parse_args()
        """
    commands = "python train.py --seed 3\npython train.py seed=3\npython train.py sede=3\n"
    write({"conf/config.yaml": "seed: 1\n", "train.py": script, "run.sh": commands})
    [fault] = faults(cli)
    assert fault.startswith("run.sh:3:") and "sede" in fault


def test_an_app_whose_path_may_be_its_primary_config_is_not_held_to_an_empty_one(cli):
    script = HYDRA["train.py"].replace('"conf", config_name="config", version_base=None', '"conf/config.yaml"')
    write(HYDRA | {"train.py": script, "run.sh": "python train.py seed=3\n"})
    assert faults(cli) == []


@pytest.mark.parametrize(("reader", "count"), [("planner", 0), ("net", 1)])
def test_a_command_may_leave_a_reference_of_the_defaults_dangling_where_nothing_reads_it(reader, count, cli):
    config = f"""
        defaults: [{{task: plan}}, _self_]
        {reader}: {{_target_: nets.Net, width: '${{task.horizon}}'}}
        """
    options = {"conf/task/plan.yaml": "horizon: 1\n", "conf/task/react.yaml": "delay: 1\n"}
    write(HYDRA | options | {"conf/config.yaml": config, "run.sh": "python train.py task=react\n"})
    assert sum("cannot resolve" in fault for fault in faults(cli)) == count
