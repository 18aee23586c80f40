from modelzoo.layers.decoder import Decoder, DecoderConfig
from modelzoo.layers.patches import PatchEmbedding

__all__ = ["Decoder", "DecoderConfig", "PatchEmbedding"]
