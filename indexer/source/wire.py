"""Facts as JSON, in which form they leave a worker and lie in the cache."""

import json
from typing import Any

from indexer.source import facts as f
from indexer.source.sketch import Binding, Sketch

_RECORDS = {record.__name__: record for record in (*f.RECORDS, Sketch, Binding)}


def dumps(answer: f.Answer | Sketch) -> bytes:
    def plain(value: Any) -> Any:
        items = [plain(item) if isinstance(item, (tuple, list)) else item for item in value]
        return items if type(value) in (list, tuple) else {type(value).__name__: items}

    return json.dumps(plain(answer), separators=(",", ":"), check_circular=False).encode()


def loads(data: bytes) -> f.Answer:
    def record(pairs: list[tuple[str, Any]]) -> Any:
        name, values = pairs[0]
        return tuple.__new__(_RECORDS[name], values)

    answer: f.Answer = json.loads(data, object_pairs_hook=record)
    return answer
