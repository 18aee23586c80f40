"""Only facts decide: comments, the names of aliases and locals, and the layout of code change no finding."""

import os
import random
import re
from pathlib import Path

import pytest
import small_zoos
from disguises import disguise
from kit import ORCHARD, TABLE_ZOO, seeds
from small_zoos import lay_out, runs

from indexer.workspace.contents import Contents

# Each zoo has its faults: a word that a finding must name, and the edit that brings the fault about.
FAULTY_ZOOS = {
    "detectron": (
        small_zoos.DETECTRON,
        {
            "WHISKER": ("configs/otter.yaml", "WHISKERS", "WHISKER"),
            "Fnider": ("configs/otter.yaml", "Finder", "Fnider"),
            "build_oter_backbone": (
                "train.py",
                "    DefaultTrainer(cfg)",
                "    cfg.MODEL.BACKBONE.NAME = 'build_oter_backbone'\n    DefaultTrainer(cfg)",
            ),
        },
    ),
    "basicsr": (
        small_zoos.BASICSR,
        {
            "colour": ("options/x2.yml", "num_feat: 4", "colour: 4"),
            "num_feat": ("options/x2.yml", "first_try", "second_try"),
            "MeanLos": ("options/x2.yml", "MeanLoss", "MeanLos"),
        },
    ),
    "lavis": (
        small_zoos.LAVIS,
        {
            "crop_imag": ("train_configs/first.yaml", "crop_image", "crop_imag"),
            "taker": ("train.py", '"talker"', '"taker"'),
        },
    ),
    "hydra": (
        small_zoos.HYDRA,
        {
            "Nett": ("conf/model/tide.yaml", "tide.Net", "tide.Nett"),
            "momentum": ("conf/model/tide.yaml", "lr:", "momentum:"),
        },
    ),
    "diffusion": (
        small_zoos.DIFFUSION,
        {"stride": ("configs/blur.yaml", "steps", "stride"), "Unit": ("configs/blur.yaml", "Unet", "Unit")},
    ),
    "lightning": (small_zoos.LIGHTNING, {"height": ("config.yaml", "width: 4", "width: 4\n    height: 2")}),
    "home-grown": (
        small_zoos.HOME_GROWN,
        {
            "haylot": ("configs/barn.yaml", "hayloft", "haylot"),
            "gates": ("configs/barn.json", '"doors": 2', '"doors": 2, "gates": 1'),
            "stable": ("train.py", "    pass", "    create('stable')"),
            "silo": ("farm/models/silo.py", "from farm.registry import register\n@register('silo')\nclass Silo: ..."),
        },
    ),
    "timm": (
        small_zoos.TIMM,
        {
            "fern_tny": ("train.py", "default='fern_tiny'", "default='fern_tny'"),
            "classes": ("train.py", "num_classes=2", "classes=2"),
        },
    ),
    "gymnasium": (
        small_zoos.GYMNASIUM,
        {"Mase": ("train.py", "Maze-v1", "Mase-v1"), "Mize": ("burrow/__init__.py", "maze:Maze", "maze:Mize")},
    ),
    "fairseq": (small_zoos.FAIRSEQ, {"huming": ("config/hum.yaml", "humming", "huming")}),
    "orchard": (
        ORCHARD,
        {
            "widht": ("configs/short.py", "width", "widht"),
            "lung": ("configs/long.py", "'long'", "'lung'"),
            "Bark": ("orchard/models/stems.py", "class Stem:", 2 * "@MODELS.register_module('Bark')\n" + "class Stem:"),
            "Twig": (
                "orchard/models/__init__.py",
                "from . import trees",
                "from . import trees\nfrom .stems import Twig",
            ),
        },
    ),
    "table": (
        TABLE_ZOO,
        {
            "Smal": ("zoo/registry/registry.yaml", "model.Small", "model.Smal"),
            "depth": ("zoo/models/big/configs/params_base.yaml", "name: big", "name: big, depth: 2"),
        },
    ),
}


def disguise_project(seed, words):
    generator = random.Random(seed)
    for path in sorted(Path().rglob("*.py")):
        source = path.read_text(encoding="utf-8-sig")
        path.write_text(disguise(source, generator, words, keeps_imports=path.name == "__init__.py"), encoding="utf-8")


def said(cli):
    """Every finding and note, less its line numbers."""
    rows = cli("check", "--format", "json").json
    return sorted((row["file"], row["severity"], row["rule"], re.sub(r":\d+", "", row["message"])) for row in rows)


@pytest.mark.parametrize("name", FAULTY_ZOOS)
def test_a_disguise_changes_no_finding(name, cli, monkeypatch):
    files, faults = FAULTY_ZOOS[name]
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("../site"))
    lay_out(files, *faults.values())
    plain = said(cli)
    complaints = " ".join(message for _, severity, _, message in plain if severity != "note")
    assert [word for word in faults if word not in complaints] == []

    for seed in seeds(1):
        lay_out(files, *faults.values())
        disguise_project(f"{name} {seed}", list(faults))
        assert said(cli) == plain


@pytest.mark.parametrize("name", ["detectron", "hydra", "home-grown"])
def test_no_finding_changes_if_every_file_seems_to_hold_every_text(name, cli, monkeypatch, tmp_path):
    files, faults = FAULTY_ZOOS[name]
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("../site"))
    lay_out(files, *faults.values())
    plain = said(cli)

    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(Contents, "holds", lambda self, path, text: True)
    monkeypatch.setattr(Contents, "each_holding", lambda self, text, paths: iter(paths))
    assert said(cli) == plain


@pytest.mark.parametrize("name", ["detectron", "lavis", "home-grown"])
def test_a_disguised_zoo_still_runs(name):
    files, faults = FAULTY_ZOOS[name]
    lay_out(files)
    disguise_project(name, list(faults))
    assert runs()
