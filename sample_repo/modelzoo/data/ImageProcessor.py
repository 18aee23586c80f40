"""Batches of images."""

import numpy
import torch

from modelzoo.common.registry import registry
from modelzoo.data.config import ImageProcessorConfig


@registry.register_datasetprocessor("ImageProcessor")
class ImageProcessor:
    """Serves batches of labelled images."""

    def __init__(self, config: ImageProcessorConfig):
        self.config = config

    def create_dataloader(self):
        arrays = numpy.load(self.config.data_path)
        dataset = torch.utils.data.TensorDataset(*(torch.tensor(arrays[key]) for key in ("images", "labels")))
        return torch.utils.data.DataLoader(dataset, self.config.batch_size)
