"""Turns an image into a sequence."""

import torch


class PatchEmbedding(torch.nn.Conv2d):
    def __init__(self, patch_size, width):
        super().__init__(3, width, patch_size, stride=patch_size)

    def forward(self, images):
        return super().forward(images).flatten(2).transpose(1, 2)
