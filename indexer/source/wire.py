"""Facts as JSON, in which form they leave a worker and lie in the cache.

A sketch has a fixed shape, and is a list, with its plain statements on a second line. Any other record is an object
whose one key names its type: `x.y` is `{"Attribute": [{"Name": ["x"]}, "y"]}`.
"""

import json
from typing import Any

from indexer.source import facts
from indexer.source.sketch import BoundName, Sketch

_RECORDS = {record.__name__: record for record in facts.RECORDS}
_CONTAINERS = frozenset([list, tuple, *facts.RECORDS])
_LEAVES = frozenset([facts.Name, facts.Constant, facts.Import])
"""The commonest records, which hold no others."""
_ROWS_OF_SKETCH = {
    Sketch._fields.index("imports"): facts.Import,
    Sketch._fields.index("lazy_imports"): facts.Import,
    Sketch._fields.index("script_imports"): facts.Import,
    Sketch._fields.index("bindings"): BoundName,
}
_new_record = tuple.__new__
"""Makes a named tuple from a list, in a third of the time of calling its class."""


def dumps(answer: facts.Answer | Sketch) -> bytes:
    if isinstance(answer, Sketch):
        return b"\n".join([_encode(answer[:-1]).encode(), answer.plain])
    return _encode(_to_json(answer)).encode()


def loads(data: bytes) -> facts.Answer | Sketch:
    first_line, _, plain = data.partition(b"\n")
    found = _decode(first_line.decode())
    if type(found) is not list:
        answer: facts.Answer = found
        return answer
    for index, record in _ROWS_OF_SKETCH.items():
        found[index] = [_new_record(record, row) for row in found[index]]
    return _new_record(Sketch, [*found, plain])


def dump_runs(runs: list[facts.Block]) -> bytes:
    """Return what a sketch holds of its file's plain statements."""
    return _encode(_to_json(runs)).encode()


def load_runs(sketch: Sketch) -> list[facts.Block]:
    runs: list[facts.Block] = _decode(sketch.plain.decode())
    return runs


def _to_json(value: Any) -> Any:
    kind = type(value)
    if kind in _LEAVES:
        return {kind.__name__: value}
    items = [_to_json(item) if type(item) in _CONTAINERS else item for item in value]
    return items if kind is list else {kind.__name__: items}


def _to_record(pairs: list[tuple[str, Any]]) -> Any:
    name, values = pairs[0]
    return _new_record(_RECORDS[name], values)


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder(object_pairs_hook=_to_record).decode
