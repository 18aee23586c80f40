"""Batches of text."""

import torch

from modelzoo.common.registry import registry
from modelzoo.data.config import TextProcessorConfig
from modelzoo.data.tokens import count_windows, open_tokens


@registry.register_dataset("token_file")
class TokenFile(torch.utils.data.Dataset):
    """A file of token ids, cut into sequences."""

    def __init__(self, path: str, length: int):
        self.tokens, self.length = open_tokens(path), length

    def __len__(self):
        return count_windows(self.tokens, self.length)

    def __getitem__(self, index):
        return torch.tensor(self.tokens[index * self.length : (index + 1) * self.length].astype("int64"))


@registry.register_datasetprocessor("TextProcessor")
class TextProcessor:
    """Serves batches of token sequences."""

    def __init__(self, config: TextProcessorConfig):
        self.config = config

    def create_dataloader(self):
        dataset = TokenFile(self.config.data_path, self.config.sequence_length)
        return torch.utils.data.DataLoader(dataset, self.config.batch_size, self.config.shuffle)
