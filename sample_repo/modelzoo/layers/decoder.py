"""A stack of causal attention blocks."""

import torch
from pydantic import Field, PositiveInt

from modelzoo.common.config import Activation, BaseConfig, Initializer, Probability
from modelzoo.common.registry import registry

DEFAULT_WIDTH = 256


@registry.register_submodel_config("decoder")
class DecoderConfig(BaseConfig):
    hidden_size: PositiveInt = DEFAULT_WIDTH
    "The width of each token's state."
    num_layers: PositiveInt = 4
    "How many blocks are stacked."
    num_heads: PositiveInt = 4
    "Attention heads in each block."
    activation: Activation = "gelu"
    "The nonlinearity of the feed-forward layers."
    dropout: Probability = Field(0.1, alias="dropout_rate")
    "The share of activations that is dropped in training."
    initializer: Initializer = Field(default_factory=Initializer)
    "How the embeddings start."


class Decoder(torch.nn.Module):
    def __init__(self, config: DecoderConfig):
        super().__init__()
        activation = getattr(torch.nn.functional, config.activation)
        block = torch.nn.TransformerEncoderLayer(
            config.hidden_size, config.num_heads, dropout=config.dropout, activation=activation, batch_first=True
        )
        self.blocks = torch.nn.TransformerEncoder(block, config.num_layers)

    def forward(self, states):
        mask = torch.nn.Transformer.generate_square_subsequent_mask(states.shape[1])
        return self.blocks(states, mask, is_causal=True)
