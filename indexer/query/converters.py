"""Checkpoint converters: those of a model, and the shortest chain between two formats."""

from collections import deque

from indexer.lock import records as r
from indexer.lock.index import Index
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence


def row(converter: r.Converter) -> dict[str, Json]:
    return {"model": converter.key, "formats": [list(side) for side in converter.formats], "target": converter.target}


def every(index: Index) -> list[r.Converter]:
    return sorted(index.all(r.Converter), key=lambda it: (it.key, it.formats, it.target))


def of_model(index: Index, name: str) -> list[r.Converter]:
    """Those under a model's own name, or else under every key that stands for it."""
    rows = [row for row in index.rows(r.Converter) if name in (row.get("key"), row.get("model"))]
    found = sorted((index.decode(r.Converter, row) for row in rows), key=lambda it: (it.key, it.formats, it.target))
    return [converter for converter in found if converter.key == name] or found


def require(index: Index, name: str) -> list[r.Converter]:
    if found := of_model(index, name):
        return found
    keys = {converter.key for converter in every(index)}
    advice = "" if index.named(name) else did_you_mean(name, keys)
    raise ZooIndexError(
        sentence(f"{name!r} has no checkpoint converters", advice or "`zoo-index converters` lists them all")
    )


def chain(converters: list[r.Converter], source: str, goal: str) -> list[r.Converter]:
    """The fewest converters that lead from one format to the other, all under one key. Each works both ways."""
    return min(_shortest_by_key(converters, source, goal), key=len)


def chains(converters: list[r.Converter], source: str, goal: str) -> list[r.Converter]:
    """The shortest chain under every key that has one, one after another."""
    return [converter for found in _shortest_by_key(converters, source, goal) for converter in found]


def _shortest_by_key(converters: list[r.Converter], source: str, goal: str) -> list[list[r.Converter]]:
    by_key: dict[str, list[r.Converter]] = {}
    for converter in converters:
        if len(converter.formats) == 2:
            by_key.setdefault(converter.key, []).append(converter)
    routes = [_routes(group, source) for group in by_key.values()]
    if found := [route[goal] for route in routes if goal in route]:
        return found
    if reachable := sorted({name for route in routes for name in route} - {source}, key=version_order):
        raise ZooIndexError(f"no converter leads from {source} to {goal}; {source} can reach {', '.join(reachable)}")
    raise ZooIndexError(f"no converter reads {source}; the formats are {', '.join(formats([*map(row, converters)]))}")


def _routes(converters: list[r.Converter], source: str) -> dict[str, list[r.Converter]]:
    is_known = any(source in side for converter in converters for side in converter.formats)
    routes: dict[str, list[r.Converter]] = {source: []} if is_known else {}
    queue = deque(routes)
    while queue:
        current = queue.popleft()
        for converter in converters:
            for near, far in (converter.formats, converter.formats[::-1]):
                for name in far if current in near else ():
                    if name not in routes:
                        routes[name] = [*routes[current], converter]
                        queue.append(name)
    return routes


def version_order(name: str) -> list[tuple[int, str]]:
    """Sorts `cs-2.10` after `cs-2.9`."""
    return [(len(part) if part.isdigit() else 0, part) for part in name.replace("-", ".").split(".")]


def formats(rows: list[dict[str, Json]]) -> list[str]:
    return sorted({name for it in rows for side in it["formats"] for name in side}, key=version_order)
