"""Finds the part of a config that a dotted key names, such as `train_pipeline.2.scale`."""

from indexer.configs.tree import ConfigError, Place, Table, Unknown, Value
from indexer.plumbing.errors import did_you_mean

_MAX_KEYS_LISTED = 20


def find_part(values: Value, dotted_key: str) -> tuple[Value, Place | None]:
    """Return a part of a config, and where its key is written. Raises `ConfigError`."""
    remaining = dotted_key.split(".")
    passed: list[str] = []
    place = None
    while remaining:
        keys = _keys_of(values)
        # A key may have dots of its own, as `backbone.layer1` has among an optimizer's custom keys.
        lengths = [length for length in range(1, len(remaining) + 1) if ".".join(remaining[:length]) in keys]
        if not lengths:
            raise _no_such_key(values, ".".join(passed) or "the config", remaining[0])
        written = ".".join(remaining[: lengths[-1]])
        if type(values) is Table:
            place = values.places.get(keys[written])
        values = values[keys[written]]
        passed.append(written)
        remaining = remaining[lengths[-1] :]
    return values, place


def _keys_of(value: Value) -> dict[str, Value]:
    """Return the keys of a mapping or the positions of a list, by their spelling."""
    if type(value) is Table:
        return {str(key): key for key in value}
    if isinstance(value, list | tuple):
        return {str(position): position for position in range(len(value))}
    return {}


def _no_such_key(value: Value, name: str, key: str) -> ConfigError:
    problem = f"{name} has no key {key!r}"
    advice = ""
    if isinstance(value, Unknown) or (type(value) is Table and value.is_open):
        problem = f"what {name} has under {key!r} cannot be worked out"
    elif isinstance(value, list | tuple):
        advice = f"it is a list of {len(value)}, whose items are counted from 0"
    elif type(value) is not Table:
        advice = "it is a single value"
    else:
        keys = list(map(str, value))
        advice = did_you_mean(key, keys)
        if not advice and 0 < len(keys) <= _MAX_KEYS_LISTED:
            advice = f"it has {', '.join(keys)}"
    return ConfigError(Place("--key"), problem, advice)
