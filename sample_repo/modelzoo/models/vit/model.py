"""A vision transformer."""

import torch
from modelzoo.common.registry import registry
from modelzoo.layers import PatchEmbedding
from modelzoo.losses.cross_entropy import SmoothedLabelLoss
from modelzoo.models.vit.config import VitConfig


@registry.register_model("vit", datasetprocessor=["ImageProcessor"])
class VitModel(torch.nn.Module):
    """An image classifier that attends over patches."""

    def __init__(self, config: VitConfig):
        super().__init__()
        self.patches = PatchEmbedding(config.patch_size, config.hidden_size)
        self.block = torch.nn.TransformerEncoderLayer(config.hidden_size, 4, batch_first=True)
        self.pool = torch.mean if config.pooling == "mean" else torch.amax
        self.head = torch.nn.Linear(config.hidden_size, config.num_classes)
        self.loss = SmoothedLabelLoss()

    def forward(self, batch):
        images, labels = batch
        return self.loss(self.head(self.pool(self.block(self.patches(images)), 1)), labels)
