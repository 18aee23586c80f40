"""Checkpoint converters, and the formats that they read and write."""

from indexer.lock.index import Index
from indexer.lock.records import Converter
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence


def row(converter: Converter) -> dict[str, Json]:
    return {"model": converter.key, "formats": [list(side) for side in converter.formats], "target": converter.target}


def every(index: Index) -> list[Converter]:
    return _in_order(index.all(Converter))


def of_model(index: Index, name: str) -> list[Converter]:
    """Return the converters under a model's own name, or else under every key that stands for it."""
    stored = [stored for stored in index.rows(Converter) if name in (stored.get("key"), stored.get("model"))]
    converters = _in_order([index.decode(Converter, one) for one in stored])
    under_own_name = [converter for converter in converters if converter.key == name]
    return under_own_name or converters


def require(index: Index, name: str) -> list[Converter]:
    """Return the converters of a model, or raise an error that says there are none."""
    converters = of_model(index, name)
    if converters:
        return converters
    advice = ""
    if not index.named(name):
        advice = did_you_mean(name, {converter.key for converter in every(index)})
    advice = advice or "`zoo-index converters` lists them all"
    raise ZooIndexError(sentence(f"{name!r} has no checkpoint converters", advice))


def describe(index: Index, name: str) -> dict[str, Json] | None:
    """Return what the table says of a converter's class, by its dotted name or the end of that. None if it has none."""
    named = [converter for converter in every(index) if f".{converter.target}".endswith(f".{name}")]
    targets = sorted({converter.target for converter in named})
    if not targets:
        return None
    if len(targets) > 1:
        raise ZooIndexError(f"{name!r} could mean any of: {', '.join(targets)}")
    return {
        "kind": "converter",
        "name": targets[0].rpartition(".")[2],
        "target": targets[0],
        "file": None,
        "doc": None,
        "formats": row(named[0])["formats"],
        "models": [converter.key for converter in named],
    }


def _in_order(converters: list[Converter]) -> list[Converter]:
    return sorted(converters, key=lambda converter: (converter.key, converter.formats, converter.target))


def version_order(name: str) -> list[tuple[int, str]]:
    """Return a key that sorts `cs-2.10` after `cs-2.9`."""
    parts = name.replace("-", ".").split(".")
    return [(len(part) if part.isdigit() else 0, part) for part in parts]


def formats(rows: list[dict[str, Json]]) -> list[str]:
    """Return every format that these rows of converters read or write, oldest first."""
    names: set[str] = set()
    for converter_row in rows:
        for side in converter_row["formats"]:
            names.update(side)
    return sorted(names, key=version_order)
