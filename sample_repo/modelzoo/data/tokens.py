"""Files of token ids."""

import numpy

__all__ = ["count_windows", "open_tokens"]


def open_tokens(path: str, dtype: str = "uint16") -> numpy.ndarray:
    """Maps a file of token ids into memory."""
    return numpy.memmap(path, dtype=dtype, mode="r")


def count_windows(tokens: numpy.ndarray, length: int, *, drop_last: bool = True) -> int:
    """How many sequences of `length` the tokens make."""
    whole, rest = divmod(len(tokens), length)
    return whole + bool(rest and not drop_last)
