"""The config of the vision transformer."""

from dataclasses import dataclass
from typing import Literal

from modelzoo.common.registry import registry


@registry.register_config("vit")
@dataclass
class VitConfig:
    num_classes: int
    "How many labels there are."
    patch_size: int = 4
    "The side of one patch, in pixels."
    hidden_size: int = 192
    "The width of each patch's state."
    pooling: Literal["mean", "max"] = "mean"
    "How the patches are summed up."
