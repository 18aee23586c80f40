"""The config of GPT-J."""

from typing import Literal

from modelzoo.common.registry import registry
from modelzoo.layers import DecoderConfig
from pydantic import Field


@registry.register_config("gptj")
@registry.register_config("gpt-j")
class GptjConfig(DecoderConfig):
    name: Literal["gptj", "gpt-j"] = "gptj"
    vocab_size: int = Field(ge=1, le=512_000)
    "How many different tokens there are."
    tie_embeddings: bool = True
    "Whether the output layer shares the embedding's weights."
    fp16: bool | None = Field(None, deprecated=True)
    "Set `precision` on the trainer instead."
