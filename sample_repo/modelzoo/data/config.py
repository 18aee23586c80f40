"""The configs of the data processors."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import PositiveInt

from modelzoo.common.config import BaseConfig
from modelzoo.common.registry import registry


@registry.register_data_config("TextProcessor")
class TextProcessorConfig(BaseConfig):
    data_processor: Literal["TextProcessor"]
    data_path: str
    "A file of token ids."
    batch_size: PositiveInt
    "Sequences in one step."
    sequence_length: PositiveInt = 128
    "Tokens in one sequence."
    shuffle: bool = True
    "Whether each epoch has its own order."


@registry.register_data_config("ImageProcessor")
@dataclass
class ImageProcessorConfig:
    data_path: str
    "A file of images and labels."
    batch_size: int = 64
    "Images in one step."
    transforms: list[str] = field(default_factory=list)
    "The augmentations, in order."
