"""Learning-rate schedules."""

import math

import torch

from modelzoo.common.registry import registry


@registry.register_lr_scheduler("warmup_cosine")
class WarmupCosine(torch.optim.lr_scheduler.LambdaLR):
    """Rises in a line, and then falls along a cosine."""

    def __init__(self, optimizer, warmup_steps: int, total_steps: int):
        def scale(step):
            return min(step / warmup_steps, (1 + math.cos(math.pi * step / total_steps)) / 2)

        super().__init__(optimizer, scale)
