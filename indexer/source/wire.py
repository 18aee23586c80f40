"""Facts as JSON, in which form they leave a worker and lie in the cache."""

import json
from typing import Any

from indexer.source import facts as f
from indexer.source.sketch import BoundName, Sketch

_RECORDS = {record.__name__: record for record in f.RECORDS}
_SKETCH_ROWS = {"imports": f.Import, "lazy_imports": f.Import, "script_imports": f.Import, "bindings": BoundName}
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def dumps(answer: f.Answer | Sketch) -> bytes:
    """A sketch has a fixed shape, and is a list. Any other record is an object whose one key names its type."""

    def plain(value: Any) -> Any:
        items = [plain(item) if isinstance(item, (tuple, list)) else item for item in value]
        return items if type(value) is list else {type(value).__name__: items}

    return _encode(answer if isinstance(answer, Sketch) else plain(answer)).encode()


def loads(data: bytes) -> f.Answer | Sketch:
    def record(pairs: list[tuple[str, Any]]) -> Any:
        name, values = pairs[0]
        return tuple.__new__(_RECORDS[name], values)

    found = json.loads(data, object_pairs_hook=record)
    if type(found) is list:
        for field, kind in _SKETCH_ROWS.items():
            at = Sketch._fields.index(field)
            found[at] = [tuple.__new__(kind, row) for row in found[at]]
        return Sketch(*found)
    answer: f.Answer = found
    return answer
