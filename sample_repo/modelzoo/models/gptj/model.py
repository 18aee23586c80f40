"""GPT-J."""

import torch
from modelzoo.common.registry import registry
from modelzoo.common.schedules import WarmupCosine
from modelzoo.layers import Decoder
from modelzoo.losses.cross_entropy import NextTokenLoss
from modelzoo.models.gptj.config import GptjConfig


@registry.register_model(["gptj", "gpt-j"], datasetprocessor=["TextProcessor"], dataset=["token_file"])
class GptjModel(torch.nn.Module):
    """A decoder-only language model."""

    default_schedule = WarmupCosine

    def __init__(self, config: GptjConfig):
        super().__init__()
        self.embedding = torch.nn.Embedding(config.vocab_size, config.hidden_size)
        torch.nn.init.normal_(self.embedding.weight, config.initializer.mean, config.initializer.std)
        self.decoder = Decoder(config)
        self.head = torch.nn.Linear(config.hidden_size, config.vocab_size, bias=False)
        if config.tie_embeddings:
            self.head.weight = self.embedding.weight
        self.loss = NextTokenLoss()

    @classmethod
    def tiny(cls, vocab_size: int = 256) -> "GptjModel":
        """A model that is small enough for a test."""
        return cls(GptjConfig(vocab_size=vocab_size, hidden_size=16, num_layers=1))

    @property
    def num_parameters(self) -> int:
        """How many weights it has."""
        return sum(weights.numel() for weights in self.parameters())

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """The loss of one batch."""
        return self.loss(self.head(self.decoder(self.embedding(tokens))), tokens)
