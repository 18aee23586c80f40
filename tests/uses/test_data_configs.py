"""`check` on YAML, JSON and TOML configs. Each verdict is held against running the project."""

import pytest
from small_zoos import BASICSR, DETECTRON, DIFFUSION, FAIRSEQ, HOME_GROWN, HYDRA, LAVIS, LIGHTNING, cases, judge

OTTER, X2, FIRST, TIDE = "configs/otter.yaml", "options/x2.yml", "train_configs/first.yaml", "conf/model/tide.yaml"
RIPPLE, BLUR = "ripple/archs/ripple_arch.py", "configs/blur.yaml"


@cases(
    (None,),
    ("did you mean 'build_otter_backbone'", (OTTER, "otter_back", "oter_back")),
    ("has no meta arch 'Seeker'", (OTTER, "Finder", "Seeker")),
    ("which is not asked here", (OTTER, "Finder", "build_otter_backbone")),
    ("does not register it", ("otter/backbone.py", "@BACKBONE_REGISTRY.register()\n", "")),
    ("'build_otter_backbone' is registered", ("otter/__init__.py", "backbone, data", "data")),
    ("'river_train' is registered", ("otter/__init__.py", "backbone, data", "backbone")),
    ("has no dataset 'river_trian'", ("configs/base.yaml", "river_train", "river_trian")),
    ("has no dataset 'lake'", ("configs/base.yaml", '("river_train",)', '["lake"]')),
    ("MODEL.OTTER.WISKERS; did you mean 'WHISKERS'", (OTTER, "WHISKERS", "WISKERS")),
    ("declare no MODEL.OUTPUT_DIR", (OTTER, "  OTTER:", "  OUTPUT_DIR: out\n  OTTER:")),
    ("call add_otter_config", ("train.py", "    add_otter_config(cfg)\n", "")),
    (
        "call add_otter_config",
        ("train.py", "    add_otter_config(cfg)\n", ""),
        ("train.py", "    DefaultTrainer", "    add_otter_config(cfg)\n    DefaultTrainer"),
    ),
    ("the base Base.yaml does not exist; did you mean 'base.yaml'?", (OTTER, "base.yaml", "Base.yaml")),
    ("base.yaml -> otter.yaml -> base.yaml", ("configs/base.yaml", "_BASE_: otter.yaml\n")),
    (
        "'lake_train'",
        ("train.py", "    DefaultTrainer", "    cfg.DATASETS.TRAIN = ('lake_train',)\n    DefaultTrainer"),
    ),
    ("'Findr'", ("train.py", "    DefaultTrainer", "    cfg.MODEL.META_ARCHITECTURE = 'Findr'\n    DefaultTrainer")),
    (
        None,
        ("otter/data.py", "\nregister_coco", "\ndef add_river():\n    register_coco"),
        ("train.py", "    cfg = get", "    from otter.data import add_river\n    add_river()\n    cfg = get"),
    ),
    (
        "did you mean 'lake_train'",
        ("otter/data.py", ""),
        ("train.py", "    cfg = get", "    register_coco_instances('lake_train', {}, '', '')\n    cfg = get"),
        ("train.py", "import sys", "import sys\nfrom detectron2.data.datasets import register_coco_instances"),
        ("configs/base.yaml", "river_train", "lake_trains"),
    ),
    (
        None,
        ("otter/data.py", ""),
        (
            "train.py",
            "    cfg = get",
            "    for x in ['train']: register_coco_instances('river_' + x, {}, '', '')\n    cfg = get",
        ),
        ("train.py", "import sys", "import sys\nfrom detectron2.data.datasets import register_coco_instances"),
    ),
    (
        "river_train",
        ("otter/data.py", "\nregister_coco", "\ndef add_river():\n    register_coco"),
    ),
    (
        "river_train",
        ("otter/data.py", "\nregister_coco", "\nif __name__ == '__main__':\n    register_coco"),
    ),
    (
        None,
        ("configs/base.yaml", "river_train", "replaced"),
        ("train.py", "    DefaultTrainer", "    cfg.DATASETS.TRAIN = ('river_train',)\n    DefaultTrainer"),
    ),
)
def test_detectron2(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, DETECTRON, edits, expected)


@cases(
    (None,),
    (None, (X2, "num_feat: 4", "num_feat: 4\n  depth: 3")),
    ("error: basicsr has no arch 'Riple'; did you mean 'Ripple'", (X2, "Ripple", "Riple")),
    ("error: basicsr has no model 'Blurrer'", (X2, "Sharpener", "Blurrer")),
    ("error: basicsr has no loss 'EdgeLoss'", (X2, "MeanLoss", "EdgeLoss")),
    ("error: Ripple (through Body) takes no 'scale'", (X2, "num_feat: 4", "num_feat: 4\n  scale: 3")),
    ("error: MeanLoss takes no 'weight'", (X2, "MeanLoss", "MeanLoss\n    weight: 1")),
    ("Ripple needs 'num_feat'", (X2, "  num_feat: 4\n", "")),
    ("which is not asked here", (RIPPLE, "ARCH_REGISTRY", "MODEL_REGISTRY")),
    ("train.py never imports", ("train.py", "import ripple.archs\n", "")),
    ("'Ripple' is registered", ("ripple/archs/__init__.py", "_arch.py", "_net.py")),
    ("has no arch 'Ripple'", (RIPPLE, "class Ripple", "class RippleNet")),
    ("has no arch 'Ripple'", (RIPPLE, "@ARCH_REGISTRY.register()\n", "")),
)
def test_basicsr(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, BASICSR, edits, expected)


@cases(
    (None,),
    ("error: 'speaker' is not in", (FIRST, "talker", "speaker")),
    ("error: 'answers' is not in", (FIRST, "captions", "answers")),
    ("did you mean 'crop_image'", (FIRST, "crop_image", "crop_images")),
    ("error: 'finetune' is not in", (FIRST, "pretrain", "finetune")),
    ("'talker' is registered", ("chat/models/__init__.py", "from chat.models.talker import Talker\n", "")),
    ("'captions' is registered", ("chat/builders/__init__.py", "")),
    ("error: 'talk' is not in", ("train.py", '"talker"', '"talk"')),
    (None, ("chat/models/talker.py", "base.yaml", "own/base.yaml"), ("chat/own/base.yaml", "model: {arch: base}")),
    ("'speaker' is not in", (FIRST, "talker", "speaker"), ("plot.py", "import seaborn\nif __name__ == '__main__': 1")),
)
def test_lavis(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, LAVIS, edits, expected)


@cases(
    (None,),
    ("error: cannot import src.models.tide.Nett: src.models.tide has no 'Nett'", (TIDE, ".Net", ".Nett")),
    ("src.models has no module 'wave'", (TIDE, "tide.Net", "wave.Net")),
    ("src.models has no 'Net'", (TIDE, "tide.Net", "Net")),
    ("scr.models.tide.Net", (TIDE, "src.models.tide.Net", "scr.models.tide.Net")),
    ("steps has no 'Decent'", (TIDE, "Descent", "Decent")),
    ("takes no 'dept'; did you mean 'depth'", (TIDE, "  width", "  dept: 1\n  width")),
    ("takes no 'rate'", (TIDE, "lr:", "rate:")),
    ("needs 'width'", (TIDE, "width", "depth")),
    ("needs 'params'", (TIDE, "  _partial_: true\n", "")),
    ("takes no 'name'", ("conf/train.yaml", "seed: 1", "model:\n  name: first")),
    ("has no option 'tyde'; did you mean 'tide'", ("conf/train.yaml", "tide", "tyde")),
    (
        None,
        (TIDE, "width", "depth"),
        ("conf/train.yaml", "seed: 1", "seed: 1\nmodel: {net: {_target_: src.models.tide.Net, width: 1}}"),
    ),
    (
        None,
        ("src/models/tide.py", "net, optimizer", "net, optimizer, size"),
        ("train.py", '"model"]', '"model"], size=1'),
    ),
)
def test_hydra(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, HYDRA, edits, expected)


@cases(
    (None,),
    ("has no 'UNet'", (BLUR, "Unet", "UNet")),
    ("no module 'blurs'", (BLUR, "blur.Unet", "blurs.Unet")),
    ("ldm.modules.blur.Unet", (BLUR, "models.blur.Unet", "modules.blur.Unet")),
    ("(through Base) takes no 'timesteps'", (BLUR, "steps", "timesteps")),
    ("needs 'channels'", (BLUR, "      params:\n        channels: 3\n", "")),
)
def test_a_loader_of_dotted_paths(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, DIFFUSION, edits, expected)


@cases(
    (None,),
    ("has no 'Mos'", ("config.yaml", "Moss", "Mos")),
    ("takes no 'lr'", ("config.yaml", "width: 4", "width: 4\n    lr: 1")),
)
def test_lightning(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, LIGHTNING, edits, expected)


@cases(
    (None,),
    *(
        row
        for path in ("configs/barn.yaml", "configs/barn.json", "configs/barn.toml")
        for row in (
            (f"{path}: error: 'shed' is not in", (path, "barn", "shed")),
            (f"{path}: error: barn (through Barn) takes no 'door'", (path, "doors", "door")),
        )
    ),
    ("did you mean 'hayloft'", ("configs/barn.yaml", "hayloft", "haylof")),
    ("takes no 'bails'", ("configs/barn.yaml", "bales", "bails")),
    ("needs 'doors'", ("configs/barn.yaml", "    doors: 2\n", "")),
    ("'barn' is registered", ("farm/models/__init__.py", "")),
    (
        None,
        (
            "farm/models/barn.py",
            "class Loft:",
            "class Loft:\n    def roof(self, cfg):\n        return ROOFS[cfg['model']['roof']['shape']]()\n",
        ),
        (
            "farm/models/barn.py",
            "import make, register",
            "import make, register\nclass Flat: ...\nROOFS = {'flat': Flat}",
        ),
        ("configs/barn.toml", "[model.args]", "roof.shape = 'dome'\n[model.args]"),
    ),
    (None, ("other/ci.yaml", "name: build\njobs: {test: {name: barns}}\n"), ("labels.json", '{"name": "cat"}')),
)
def test_a_registry_of_the_projects_own(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, HOME_GROWN, edits, expected)


@cases(
    (None,),
    ("did you mean 'humming'", ("config/hum.yaml", "humming", "huming")),
)
def test_fairseq(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, FAIRSEQ, edits, expected)


CHOOSING = """
def from_farm(config):
    return MODELS[config["model"]["name"]]

def build_by_maker(config):
    if config["maker"] == "farm":
        return LOOKUP
    elif config["maker"] == "shop":
        return print(config["model"]["name"])

def main(path):"""


@pytest.mark.parametrize("is_in_function", [False, True])
@cases(
    (None, ("configs/barn.yaml", "model:\n  name: barn", "maker: shop\nmodel:\n  name: kiosk")),
    ("'bran' is not in", ("configs/barn.yaml", "model:\n  name: barn", "maker: farm\nmodel:\n  name: bran")),
)
def test_a_name_for_another_branch_than_the_registrys(cli, monkeypatch, is_in_function, expected, edits):
    if is_in_function:
        code = CHOOSING.replace("LOOKUP", "from_farm(config)")
    else:
        code = CHOOSING.replace("LOOKUP", 'make(config["model"])').replace('MODELS[config["model"]["name"]]', "None")
    choosing = [
        ("train.py", 'make(config["model"])', "build_by_maker(config)"),
        ("train.py", "\ndef main(path):", code),
        ("run.sh", "python train.py configs/barn.yaml\n"),
    ]
    judge(cli, monkeypatch, HOME_GROWN, [*choosing, *edits], expected)


BESIDE_SCRIPT = {
    "src/nets.py": "class Net:\n    def __init__(self, width): ...\n",
    "src/fit.py": """
        import importlib, sys, yaml

        def build(config):
            module, name = config["target"].rsplit(".", 1)
            return getattr(importlib.import_module(module), name)(**config["params"])

        if __name__ == "__main__":
            build(yaml.safe_load(open(sys.argv[1] + "".join(sys.argv[2:]))))
    """,
    "configs/net.yaml": "target: nets.Net\nparams: {width: 8}\n",
    "run.sh": "python src/fit.py configs/net.yaml\n",
}
UNPAIRED = ("run.sh", "configs/net.yaml", "configs/n et.yaml")


@cases(
    (None,),
    ("cannot import nets.Gone", ("configs/net.yaml", "Net", "Gone")),
    ("nets.Net takes no 'widht'", ("configs/net.yaml", "width", "widht"), UNPAIRED),
    (None, ("site/nets.py", ""), UNPAIRED),
)
def test_a_dotted_path_may_start_beside_the_script(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, BESIDE_SCRIPT, edits, expected)
