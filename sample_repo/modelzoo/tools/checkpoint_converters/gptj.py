"""Renames the weights of GPT-J checkpoints between formats."""

from typing import ClassVar


class Converter:
    renames: ClassVar[dict[str, str]] = {}
    "The name of each weight in the second format, by its name in the first."

    @classmethod
    def convert(cls, weights: dict, *, backward: bool = False) -> dict:
        """The weights under the other format's names."""
        renames = {new: old for old, new in cls.renames.items()} if backward else cls.renames
        return {renames.get(name, name): value for name, value in weights.items()}


class HubToZoo(Converter):
    """Between the hub's layout and the first of our own."""

    renames: ClassVar = {"wte.weight": "embed.weight"}

    @staticmethod
    def formats():
        return ("hf",), ("zoo-0.1", "zoo-0.2")


class ZooUpgrade(Converter):
    """The embedding was renamed in 0.3."""

    renames: ClassVar = {"embed.weight": "embedding.weight"}

    @staticmethod
    def formats():
        return ("zoo-0.2",), ("zoo-0.3",)
