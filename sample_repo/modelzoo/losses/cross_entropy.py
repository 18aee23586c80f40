"""Losses over classes and over tokens."""

import torch

from modelzoo.common.registry import registry


@registry.register_loss("NextTokenLoss")
class NextTokenLoss(torch.nn.Module):
    """Cross entropy of each position against the token after it."""

    def forward(self, logits, tokens):
        return torch.nn.functional.cross_entropy(logits[:, :-1].flatten(0, 1), tokens[:, 1:].flatten())


@registry.register_loss("SmoothedLabelLoss")
class SmoothedLabelLoss(torch.nn.CrossEntropyLoss):
    """Cross entropy against labels that are a little less than sure."""

    def __init__(self, smoothing: float = 0.1):
        super().__init__(label_smoothing=smoothing)
