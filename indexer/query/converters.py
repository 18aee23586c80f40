"""Checkpoint converters, and the formats that they read and write."""

from indexer.lock.index import Index
from indexer.lock.records import Converter
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence


def row(converter: Converter) -> dict[str, Json]:
    return {"model": converter.key, "formats": [list(side) for side in converter.formats], "target": converter.target}


def every(index: Index) -> list[Converter]:
    return sorted(index.all(Converter), key=lambda it: (it.key, it.formats, it.target))


def of_model(index: Index, name: str) -> list[Converter]:
    """Those under a model's own name, or else under every key that stands for it."""
    rows = [row for row in index.rows(Converter) if name in (row.get("key"), row.get("model"))]
    found = sorted((index.decode(Converter, row) for row in rows), key=lambda it: (it.key, it.formats, it.target))
    return [converter for converter in found if converter.key == name] or found


def require(index: Index, name: str) -> list[Converter]:
    if found := of_model(index, name):
        return found
    keys = {converter.key for converter in every(index)}
    advice = "" if index.named(name) else did_you_mean(name, keys)
    raise ZooIndexError(
        sentence(f"{name!r} has no checkpoint converters", advice or "`zoo-index converters` lists them all")
    )


def version_order(name: str) -> list[tuple[int, str]]:
    """Sorts `cs-2.10` after `cs-2.9`."""
    return [(len(part) if part.isdigit() else 0, part) for part in name.replace("-", ".").split(".")]


def formats(rows: list[dict[str, Json]]) -> list[str]:
    return sorted({name for it in rows for side in it["formats"] for name in side}, key=version_order)
