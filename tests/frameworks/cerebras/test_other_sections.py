"""The sections of a params file that are neither the model nor its data."""

import pytest
import yaml
from kit import TABLE_ZOO, write

FRAMEWORK = {
    "cerebras/pytorch/__init__.py": "",
    "cerebras/pytorch/distributed/__init__.py": """
        from dataclasses import dataclass
        @dataclass
        class ClusterConfig:
            num_csx: int = 1
    """,
    "cerebras/pytorch/optim/__init__.py": "",
    "cerebras/pytorch/optim/optimizer.py": "class Optimizer: ...",
    "cerebras/pytorch/optim/Glide.py": """
        from .optimizer import Optimizer
        class Glide(Optimizer):
            def __init__(self, params, lr, momentum: float = 0.0): ...
    """,
    "cerebras/pytorch/optim/lr_scheduler.py": """
        class LRScheduler: ...
        class RampLR(LRScheduler):
            def __init__(self, optimizer, total_iters: int): ...
        class ChainLR(LRScheduler):
            def __init__(self, optimizer, schedulers, milestones): ...
    """,
    "cerebras/pytorch/optim/weight_decay_scheduler.py": "class WeightDecayScheduler: ...",
    "cerebras/pytorch/sparse/__init__.py": "",
    "cerebras/pytorch/sparse/base.py": """
        class SparsityAlgorithm: ...
        class Pruned(SparsityAlgorithm):
            def __init__(self, sparsity): ...
    """,
}


@pytest.fixture
def faults(cli):
    def call(section, *options):
        write(TABLE_ZOO | {"params.yaml": yaml.safe_dump({"trainer": {"init": {"model": {"name": "big"}} | section}})})
        write(FRAMEWORK, "../site")
        found = cli("check", "--format", "json", *options).json
        return [f"{it['rule']}: {it['message']}" for it in found if it["file"] == "params.yaml"]

    return call


def test_sound_sections_pass(faults):
    sections = {
        "optimizer": {"glide": {"lr": 0.1, "momentum": 0.9}},
        "schedulers": [{"ChainLR": {"schedulers": [{"RampLR": {"total_iters": 5}}]}}],
        "sparsity": {"algorithm": "pruned", "sparsity": 0.5},
        "backend": {"backend_type": "CSX", "cluster_config": {"num_csx": 2}},
    }
    assert faults(sections, "--python", "../site") == []


@pytest.mark.parametrize(
    ("section", "said"),
    [
        ({"optimizer": {"Glidee": {}}}, "did you mean 'Glide'"),
        ({"schedulers": [{"RampLR": {"total_iter": 5}}]}, "did you mean 'total_iters'"),
        ({"schedulers": [{"ChainLR": {"schedulers": [{"RampLR": {}}]}}]}, "missing-key"),
        ({"sparsity": {"algorithm": "prunned"}}, "did you mean 'pruned'"),
        ({"backend": {"cluster_config": {"num_cs": 2}}}, "did you mean 'num_csx'"),
    ],
)
def test_a_mistake_is_found_only_where_the_framework_is_installed(faults, section, said):
    (fault,) = faults(section, "--python", "../site")
    assert said in fault
    (note,) = faults(section)
    assert note.startswith("unchecked: this section is not checked")


def test_a_config_of_the_whole_file_describes_its_optimizer(cli):
    source = """
        from dataclasses import dataclass
        from modelzoo.common.registry import registry
        @dataclass
        class Shape:
            width: int = 1
        @dataclass
        class Steps:
            optimizer_type: str
            weight_decay: float = 0.0
        @registry.register_config("whole")
        @dataclass
        class Whole:
            model: Shape
            optimizer: Steps
        @registry.register_model("whole")
        class Net: ...
    """
    write(
        {
            "modelzoo/__init__.py": "from . import net",
            "modelzoo/net.py": source,
            "modelzoo/common/registry.py": "import outside\nregistry = outside.Registry()",
        }
    )
    write({"params.yaml": "model: {width: 2}\noptimizer: {weight_decy: 0.1}\n"})
    cli("build", "modelzoo", "--profile", "cerebras")
    (finding,) = cli("validate", "params.yaml", "--model", "whole", "--format", "json").json
    assert "did you mean 'weight_decay'" in finding["message"]
