"""Compares generated projects with others of ten times their size, in time and in memory.

python tests/benchmarks/scaling.py [--rounds N]
"""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

from benchmark import TOOL, compare, compare_memory

import indexer

STEP = "        x = self.a(x) * scale\n"
METHODS = "".join(
    f"    def step_{n}(self, x, scale: float = 1.0):\n        '''Step {n}.'''\n{STEP * 12}" for n in range(6)
)
REGISTRY = """
class Registry:
    def register_model(self, name): ...

registry = Registry()
"""
MODEL = """
from zoo.registry import registry
from . import body, head

@registry.register_model("m{number}")
class Model{number}(body.Part):
"""
NET = """
from mmengine.registry import Registry

MODELS = Registry("model")

@MODELS.register_module()
class Net:
    def __init__(self, depth, width=1): ...
"""


def write(root, files):
    for name, text in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def zoo_of(root, models):
    """Writes a zoo with five files and one registration for each model, and gives the command that builds it."""
    files = {"zoo/__init__.py": "", "zoo/registry.py": REGISTRY}
    for number in range(models):
        folder = f"zoo/m{number}"
        files["zoo/__init__.py"] += f"from .m{number} import model\n"
        files[f"{folder}/__init__.py"] = ""
        files[f"{folder}/run.py"] = f"class Runner:\n{METHODS}"
        files[f"{folder}/model.py"] = MODEL.format(number=number) + METHODS
        for part in ("head", "body"):
            files[f"{folder}/{part}.py"] = f"import torch\nclass Part(torch.nn.Module):\n{METHODS}"
    write(root, files)
    return [TOOL, "build", f"{root}/zoo", "--no-cache", "--lock", f"{root}/zoo-index.lock"]


def configs_of(root, configs):
    """Writes an OpenMMLab project whose configs share one base, and gives the command that checks it."""
    files = {"zoo/__init__.py": NET, "configs/_base_/net.py": "model = dict(type='Net', depth=1)\n"}
    for number in range(configs):
        files[f"configs/net_{number}.py"] = f"_base_ = ['_base_/net.py']\nmodel = dict(width={number})\n"
    write(root, files)
    return [TOOL, "check", root, "--no-cache"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        pairs = [
            ("7,500 files", zoo_of("large", 1500), "750 files", zoo_of("small", 150)),
            ("3,000 configs", configs_of("many", 3000), "300 configs", configs_of("few", 300)),
        ]
        for label, large, small_label, small in pairs:
            compare(label, large, small_label, small, args.rounds)
            compare_memory(f"peak memory, {label}", large, small_label, small)


if __name__ == "__main__":
    main()
