"""Small projects that really run, each with stand-ins for its installed libraries under `site/`."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from kit import write


def lay_out(files, *edits):
    """An edit is a file with its new text, or a file with a text in it and what replaces that."""
    texts = {name: text.decode() if isinstance(text, bytes) else textwrap.dedent(text) for name, text in files.items()}
    for name, *change in edits:
        assert len(change) == 1 or change[0] in texts[name], change
        texts[name] = texts[name].replace(*change) if change[1:] else textwrap.dedent(change[0])
    write({f"../{name}" if name.startswith("site/") else name: text.encode() for name, text in texts.items()})


def runs():
    """Whether each command of the project's run.sh succeeds."""
    environment = os.environ | {"PYTHONPATH": os.path.abspath("../site")}
    commands = [line.split()[1:] for line in Path("run.sh").read_text().splitlines()]
    done = (subprocess.run([sys.executable, "-B", *it], env=environment, capture_output=True) for it in commands)
    return all(it.returncode == 0 for it in done)


def complaints(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("../site"))
    found = cli("check", "--format", "json").json
    return [f"{it['file']}: {it['severity']}: {it['message']}" for it in found if it["severity"] != "note"]


def cases(*rows):
    """Each row is what the finding says, or None for a sound project, and then the edits."""
    rows = [pytest.param(row[0], row[1:], id=f"{number}-{row[0]}") for number, row in enumerate(rows)]
    return pytest.mark.parametrize(("expected", "edits"), rows)


def judge(cli, monkeypatch, files, edits, expected):
    """Real Python fails exactly where a finding is expected."""
    lay_out(files, *edits)
    found = complaints(cli, monkeypatch)
    assert runs() == (expected is None)
    assert any(expected in it for it in found) if expected else not found, found


REGISTRY = """
    class Registry:
        def __init__(self, name):
            self._name, self._held = name, {}

        def register(self, obj=None):
            def add(part):
                assert part.__name__ not in self._held
                self._held[part.__name__] = part
                return part
            return add if obj is None else add(obj)

        def get(self, name):
            found = self._held.get(name)
            if found is None:
                raise KeyError(name)
            return found
"""

DETECTRON = {
    "site/fvcore/__init__.py": "",
    "site/fvcore/common/__init__.py": "",
    "site/fvcore/common/registry.py": REGISTRY,
    "site/detectron2/__init__.py": "",
    "site/detectron2/config/__init__.py": "from .config import CfgNode, get_cfg\n",
    "site/fvcore/common/config.py": """
        import os, yaml
        from yacs import config

        class CfgNode(config.CfgNode):
            def merge_from_file(self, path):
                values = yaml.safe_load(open(path))
                if "_BASE_" in values:
                    self.merge_from_file(os.path.join(os.path.dirname(path), values.pop("_BASE_")))
                self.merge_from_other_cfg(type(self)(values))
    """,
    "site/detectron2/config/config.py": """
        from fvcore.common import config

        class CfgNode(config.CfgNode): ...

        def get_cfg():
            from .defaults import _C
            return _C.clone()
    """,
    "site/detectron2/config/defaults.py": """
        from .config import CfgNode as CN
        _C = CN()
        _C.OUTPUT_DIR = "."
        _C.MODEL = CN()
        _C.MODEL.META_ARCHITECTURE = "Finder"
        _C.MODEL.WEIGHTS = ""
        _C.MODEL.BACKBONE = CN()
        _C.MODEL.BACKBONE.NAME = "build_bare_backbone"
        _C.DATASETS = CN()
        _C.DATASETS.TRAIN = ()
    """,
    "site/detectron2/data/__init__.py": "from .catalog import DatasetCatalog\n",
    "site/detectron2/data/catalog.py": """
        class _DatasetCatalog(dict):
            def register(self, name, func):
                assert name not in self
                self[name] = func

            def get(self, name):
                return self[name]()

        DatasetCatalog = _DatasetCatalog()
    """,
    "site/detectron2/data/datasets.py": """
        from .catalog import DatasetCatalog

        def register_coco_instances(name, metadata, json_file, image_root):
            DatasetCatalog.register(name, lambda: [])
    """,
    "site/detectron2/modeling.py": """
        from fvcore.common.registry import Registry
        META_ARCH_REGISTRY, BACKBONE_REGISTRY = Registry("META_ARCH"), Registry("BACKBONE")

        @BACKBONE_REGISTRY.register()
        def build_bare_backbone(cfg): ...

        @META_ARCH_REGISTRY.register()
        class Finder:
            def __init__(self, cfg):
                BACKBONE_REGISTRY.get(cfg.MODEL.BACKBONE.NAME)(cfg)

        def build_model(cfg):
            name = cfg.MODEL.META_ARCHITECTURE
            return META_ARCH_REGISTRY.get(name)(cfg)
    """,
    "site/detectron2/engine.py": """
        from detectron2.data import DatasetCatalog
        from detectron2.modeling import build_model

        class DefaultTrainer:
            def __init__(self, cfg):
                build_model(cfg)
                self.data = [DatasetCatalog.get(name) for name in cfg.DATASETS.TRAIN]
    """,
    "otter/__init__.py": "from .config import add_otter_config\nfrom . import backbone, data\n",
    "otter/config.py": """
        from detectron2.config import CfgNode as CN

        def add_otter_config(cfg):
            cfg.MODEL.OTTER = CN()
            cfg.MODEL.OTTER.WHISKERS = 4
    """,
    "otter/backbone.py": """
        from detectron2.modeling import BACKBONE_REGISTRY

        @BACKBONE_REGISTRY.register()
        def build_otter_backbone(cfg): ...
    """,
    "otter/data.py": """
        from detectron2.data.datasets import register_coco_instances
        register_coco_instances("river_train", {}, "train.json", "images")
    """,
    "configs/base.yaml": 'DATASETS:\n  TRAIN: ("river_train",)\n',
    "configs/otter.yaml": """\
        _BASE_: base.yaml
        MODEL:
          META_ARCHITECTURE: Finder
          BACKBONE:
            NAME: build_otter_backbone
          OTTER:
            WHISKERS: 8
    """,
    "train.py": """
        import sys
        from detectron2.config import get_cfg
        from detectron2.engine import DefaultTrainer
        from otter import add_otter_config

        def main():
            cfg = get_cfg()
            add_otter_config(cfg)
            cfg.merge_from_file(sys.argv[1])
            DefaultTrainer(cfg)

        if __name__ == "__main__":
            main()
    """,
    "run.sh": "python train.py configs/otter.yaml\n",
}

_BASICSR = {
    "basicsr/__init__.py": "from .archs import build_network\nfrom .train import train_pipeline\n",
    "basicsr/utils/__init__.py": "",
    "basicsr/utils/registry.py": REGISTRY
    + """
    ARCH_REGISTRY = Registry("arch")
    MODEL_REGISTRY = Registry("model")
    LOSS_REGISTRY = Registry("loss")
    """,
    "basicsr/archs/__init__.py": """
        from copy import deepcopy
        from basicsr.utils.registry import ARCH_REGISTRY
        from . import plain_arch

        def build_network(opt):
            opt = deepcopy(opt)
            network_type = opt.pop("type")
            return ARCH_REGISTRY.get(network_type)(**opt)
    """,
    "basicsr/archs/plain_arch.py": """
        from basicsr.utils.registry import ARCH_REGISTRY

        @ARCH_REGISTRY.register()
        class Plain:
            def __init__(self, width=8): ...
    """,
    "basicsr/train.py": """
        import sys, yaml
        from basicsr.archs import build_network
        from basicsr.utils.registry import LOSS_REGISTRY, MODEL_REGISTRY

        @LOSS_REGISTRY.register()
        class MeanLoss:
            def __init__(self, loss_weight=1.0): ...

        def build_loss(opt):
            opt = dict(opt)
            return LOSS_REGISTRY.get(opt.pop("type"))(**opt)

        @MODEL_REGISTRY.register()
        class Sharpener:
            def __init__(self, opt):
                self.opt = opt
                build_network(opt["network_g"])
                train_opt = self.opt["train"]
                if train_opt.get("pixel_opt"):
                    build_loss(train_opt["pixel_opt"])

        def train_pipeline():
            opt = yaml.safe_load(open(sys.argv[2]))
            MODEL_REGISTRY.get(opt["model_type"])(opt)
    """,
}
BASICSR = {f"site/{name}": text for name, text in _BASICSR.items()} | {
    "ripple/__init__.py": "from . import archs\n",
    "ripple/archs/__init__.py": """
        import importlib, os
        for name in os.listdir(os.path.dirname(__file__)):
            if name.endswith("_arch.py"):
                importlib.import_module(f"ripple.archs.{name[:-3]}")
    """,
    "ripple/archs/ripple_arch.py": '''
        from basicsr.utils.registry import ARCH_REGISTRY

        class Body:
            def __init__(self, depth=2): ...

        @ARCH_REGISTRY.register()
        class Ripple(Body):
            """Sharpens.

            Args:
                num_feat (int): How many features.
            """
            def __init__(self, bias=True, *, num_feat, **kwargs):
                super().__init__(**kwargs)
    ''',
    "options/x2.yml": """\
        name: first_try
        model_type: Sharpener
        network_g:
          type: Ripple
          num_feat: 4
        train:
          optim_g: {type: Adam, lr: !!float 1e-4}
          pixel_opt:
            type: MeanLoss
    """,
    "train.py": """
        from basicsr.train import train_pipeline
        import ripple.archs

        if __name__ == "__main__":
            train_pipeline()
    """,
    "run.sh": "python train.py -opt options/x2.yml\n",
}

LAVIS = {
    "chat/__init__.py": "from chat import models, builders, processors, tasks\n",
    "chat/common/__init__.py": "",
    "chat/common/registry.py": "class Registry:\n    mapping = {'model': {}, 'builder': {}, 'processor': {}, 'task': {}}\n"
    + "".join(
        f"""
    @classmethod
    def register_{kind}(cls, name):
        def wrap(part):
            cls.mapping["{kind}"][name] = part
            return part
        return wrap

    @classmethod
    def get_{kind}_class(cls, name):
        return cls.mapping["{kind}"].get(name, None)
"""
        for kind in ("model", "builder", "processor", "task")
    )
    + "registry = Registry()\n",
    "chat/models/__init__.py": """
        from chat.common.registry import registry
        from chat.models.talker import Talker

        def load_model(name, model_type):
            model_cls = registry.get_model_class(name)
            return model_cls.default_config_path(model_type)
    """,
    "chat/models/talker.py": """
        from chat.common.registry import registry

        @registry.register_model("talker")
        class Talker:
            PRETRAINED_MODEL_CONFIG_DICT = {"base": "base.yaml", "large": "large.yaml"}

            @classmethod
            def default_config_path(cls, model_type):
                assert model_type in cls.PRETRAINED_MODEL_CONFIG_DICT
                return cls.PRETRAINED_MODEL_CONFIG_DICT[model_type]
    """,
    "chat/builders/__init__.py": "from . import captions\n",
    "chat/builders/captions.py": """
        from chat.common.registry import registry

        @registry.register_builder("captions")
        class Captions:
            def __init__(self, cfg):
                registry.get_processor_class(cfg["vis_processor"]["train"]["name"])()

        @registry.register_builder("questions")
        class Questions(Captions): ...
    """,
    "chat/processors.py": """
        from chat.common.registry import registry

        @registry.register_processor("crop_image")
        class Crop: ...
    """,
    "chat/tasks.py": """
        from chat.common.registry import registry

        @registry.register_task("pretrain")
        class Pretrain:
            def build(self, cfg):
                model_config = cfg["model"]
                model_cls = registry.get_model_class(model_config["arch"])
                model_cls.default_config_path(model_config["model_type"])
                for name in cfg["datasets"]:
                    registry.get_builder_class(name)(cfg["datasets"][name])

        def setup_task(cfg):
            return registry.get_task_class(cfg["run"]["task"])()
    """,
    "train_configs/first.yaml": """\
        model:
          arch: talker
          model_type: base
        datasets:
          captions:
            vis_processor:
              train:
                name: crop_image
        run:
          task: pretrain
    """,
    "train.py": """
        import sys, yaml
        from chat.models import load_model
        from chat.tasks import setup_task

        if __name__ == "__main__":
            cfg = yaml.safe_load(open(sys.argv[2]))
            setup_task(cfg).build(cfg)
            load_model(name="talker", model_type="large")
    """,
    "run.sh": "python train.py --cfg-path train_configs/first.yaml\n",
}

HYDRA = {
    "site/steps/__init__.py": "from .descent import Descent\n",
    "site/steps/descent.py": "class Descent:\n    def __init__(self, params, lr=0.1): ...\n",
    "src/__init__.py": "",
    "src/models/__init__.py": "",
    "src/models/tide.py": """
        class Net:
            def __init__(self, width, depth=1): ...

        class Tide:
            def __init__(self, net, optimizer):
                optimizer(params=[])
    """,
    "conf/train.yaml": "defaults:\n  - model: tide\n  - _self_\nseed: 1\n",
    "conf/model/tide.yaml": """\
        _target_: src.models.tide.Tide
        net:
          _target_: src.models.tide.Net
          width: ${seed}
        optimizer:
          _target_: steps.Descent
          _partial_: true
          lr: 0.5
    """,
    "train.py": """
        import hydra

        @hydra.main(config_path="conf", config_name="train", version_base=None)
        def main(cfg):
            hydra.utils.instantiate(cfg["model"])

        if __name__ == "__main__":
            main()
    """,
    "run.sh": "python train.py\n",
}

DIFFUSION = {
    "ldm/util.py": """
        import importlib

        def instantiate_from_config(config):
            return get_obj_from_str(config["target"])(**config.get("params", dict()))

        def get_obj_from_str(string):
            module, cls = string.rsplit(".", 1)
            return getattr(importlib.import_module(module), cls)
    """,
    "ldm/models/blur.py": """
        from ldm.util import instantiate_from_config

        class Base:
            def __init__(self, unet_config, steps=10):
                instantiate_from_config(unet_config)

        class Blur(Base):
            def __init__(self, scale=1, *args, **kwargs):
                kwargs.pop("ckpt_path", None)
                super().__init__(*args, **kwargs)

        class Unet:
            def __init__(self, channels): ...
    """,
    "configs/blur.yaml": """\
        model:
          target: ldm.models.blur.Blur
          params:
            ckpt_path: last.ckpt
            steps: 5
            unet_config:
              target: ldm.models.blur.Unet
              params:
                channels: 3
    """,
    "main.py": """
        import sys, yaml
        from ldm.util import instantiate_from_config

        if __name__ == "__main__":
            config = yaml.safe_load(open(sys.argv[1]))
            instantiate_from_config(config["model"])
    """,
    "run.sh": "python main.py configs/blur.yaml\n",
}

LIGHTNING = {
    "site/lightning/__init__.py": "",
    "site/lightning/cli.py": """
        import pydoc, sys, yaml

        def LightningCLI():
            part = yaml.safe_load(open(sys.argv[-1]))["model"]
            pydoc.locate(part["class_path"])(**part.get("init_args", {}))
    """,
    "moss/__init__.py": "",
    "moss/model.py": "class Moss:\n    def __init__(self, width, rate=0.1): ...\n",
    "config.yaml": "model:\n  class_path: moss.model.Moss\n  init_args:\n    width: 4\n",
    "main.py": "from lightning.cli import LightningCLI\n\nif __name__ == '__main__':\n    LightningCLI()\n",
    "run.sh": "python main.py fit --config config.yaml\n",
}

HOME_GROWN = {
    "farm/__init__.py": "from . import models\n",
    "farm/registry.py": """
        MODELS = {}

        def register(name):
            def add(cls):
                MODELS[name] = cls
                return cls
            return add

        def make(spec):
            return MODELS[spec["name"]](**spec.get("args", {}))

        def create(name, **kwargs):
            if name not in MODELS:
                raise ValueError(name)
            return MODELS[name](**kwargs)

        def build(cfg):
            cfg = dict(cfg)
            return MODELS[cfg.pop("type")](**cfg)
    """,
    "farm/models/__init__.py": "from . import barn\n",
    "farm/models/barn.py": """
        from farm.registry import make, register

        @register("barn")
        class Barn:
            def __init__(self, doors, loft=None):
                self.loft = make(loft) if loft else None

        @register("hayloft")
        class Loft:
            def __init__(self, bales=1): ...
    """,
    "configs/barn.yaml": "model:\n  name: barn\n  args:\n    doors: 2\n    loft: {name: hayloft, args: {bales: 3}}\n",
    "configs/barn.json": '{"model": {"name": "barn", "args": {"doors": 2}}}\n',
    "configs/barn.toml": '[model]\nname = "barn"\n\n[model.args]\ndoors = 2\n',
    "train.py": """
        import json, sys, yaml
        from farm.registry import MODELS, build, create, make
        try:
            import tomllib
        except ImportError:
            import tomli as tomllib

        def main(path):
            text = open(path).read()
            config = tomllib.loads(text) if path.endswith("toml") else yaml.safe_load(text)
            make(config["model"])
            pass

        if __name__ == "__main__":
            for path in sys.argv[1:]:
                main(path)
    """,
    "run.sh": "python train.py configs/barn.yaml configs/barn.json configs/barn.toml\n",
}

TIMM = {
    "site/timm/__init__.py": "from .models import create_model\n",
    "site/timm/models/__init__.py": "from ._factory import create_model\nfrom ._registry import register_model\nfrom .stone import *\n",
    "site/timm/models/_registry.py": """
        _model_entrypoints = {}

        def register_model(fn):
            _model_entrypoints[fn.__name__] = fn
            return fn

        def is_model(model_name):
            return model_name.split(".")[0] in _model_entrypoints

        def model_entrypoint(model_name):
            return _model_entrypoints[model_name.split(".")[0]]
    """,
    "site/timm/models/_factory.py": """
        from ._registry import is_model, model_entrypoint

        def create_model(model_name, pretrained=False, pretrained_cfg=None, checkpoint_path="", **kwargs):
            kwargs = {k: v for k, v in kwargs.items() if v is not None}
            if not is_model(model_name):
                raise RuntimeError(model_name)
            create_fn = model_entrypoint(model_name)
            model = create_fn(pretrained=pretrained, pretrained_cfg=pretrained_cfg, **kwargs)
            return model
    """,
    "site/timm/models/stone.py": """
        from ._registry import register_model

        @register_model
        def stone_small(pretrained=False, **kwargs): ...
    """,
    "nets.py": """
        from timm.models import register_model

        class Fern:
            def __init__(self, width, num_classes=10): ...

        @register_model
        def fern_tiny(pretrained=False, pretrained_cfg=None, **kwargs):
            return Fern(width=4, **kwargs)
    """,
    "train.py": """
        import argparse
        import timm
        import nets

        def main(args):
            timm.create_model("stone_small.in1k", pretrained=True)
            timm.create_model("fern_tiny", checkpoint_path="", num_classes=2)
            timm.create_model(args.model, num_classes=3)

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("--model", default='fern_tiny')
            main(parser.parse_args())
    """,
    "run.sh": "python train.py\n",
}

GYMNASIUM = {
    "site/gymnasium/__init__.py": "from .envs.registration import make, register\n",
    "site/gymnasium/envs/__init__.py": """
        from .registration import register
        register(id="Swing-v2", entry_point="gymnasium.envs.swing:Swing")
    """,
    "site/gymnasium/envs/swing.py": "class Swing: ...\n",
    "site/gymnasium/envs/registration.py": """
        import importlib
        registry = {}

        def register(id, entry_point):
            registry[id] = entry_point

        def make(id, **kwargs):
            if ":" in id:
                module, id = id.split(":")
                importlib.import_module(module)
            if id not in registry:
                raise LookupError(id)
            module, name = registry[id].split(":")
            return getattr(importlib.import_module(module), name)(**kwargs)
    """,
    "burrow/__init__.py": """
        from gymnasium.envs.registration import register
        register(id="burrow/Maze-v1", entry_point="burrow.maze:Maze")
    """,
    "burrow/maze.py": "class Maze:\n    def __init__(self, size=3): ...\n",
    "train.py": """
        import gymnasium as gym
        import burrow

        gym.make("Swing-v2")
        env = gym.make("burrow/Maze-v1", size=5)
    """,
    "run.sh": "python train.py\n",
}

FAIRSEQ = {
    "site/fairseq/__init__.py": "import fairseq.tasks\n",
    "site/fairseq/tasks/__init__.py": """
        TASK_REGISTRY = {}

        def register_task(name, dataclass=None):
            def add(cls):
                TASK_REGISTRY[name] = cls
                return cls
            return add

        def setup_task(cfg):
            name = cfg.get("_name")
            task = TASK_REGISTRY[name] if name in TASK_REGISTRY else None
            assert task is not None
            return task()

        from . import translation
    """,
    "site/fairseq/tasks/translation.py": """
        from fairseq.tasks import register_task

        @register_task("translation")
        class Translation: ...
    """,
    "site/fairseq/train.py": """
        import argparse, importlib, yaml
        from fairseq.tasks import setup_task

        parser = argparse.ArgumentParser()
        for option in ("--user-dir", "--task", "--config"):
            parser.add_argument(option)
        args = parser.parse_args()
        cfg = yaml.safe_load(open(args.config)) if args.config else {"task": {"_name": args.task}}
        if folder := args.user_dir or cfg.get("common", {}).get("user_dir"):
            importlib.import_module(folder)
        setup_task(cfg["task"])
    """,
    "songs/__init__.py": "from . import task\n",
    "songs/task.py": """
        from fairseq.tasks import register_task

        @register_task("humming")
        class Humming: ...
    """,
    "config/hum.yaml": "common:\n  user_dir: songs\ntask:\n  _name: humming\n",
    "run.sh": "python -m fairseq.train --config config/hum.yaml\npython -m fairseq.train --user-dir songs --task humming\n",
}
