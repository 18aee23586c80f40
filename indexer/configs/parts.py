"""Finds the part of a config that a dotted key names, such as `train_pipeline.2.scale`."""

from collections.abc import Hashable

from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, Place, UnknownValue
from indexer.plumbing.errors import did_you_mean

_MAX_KEYS_LISTED = 20


def find_part(values: ConfigValue, dotted_key: str) -> tuple[ConfigValue, Place | None]:
    """Return a part of a config, and where its key is written. Raises `ConfigError`."""
    remaining = dotted_key.split(".")
    passed: list[str] = []
    place = None
    while remaining:
        keys = _parts_of(values)
        # A key may have dots of its own, as `backbone.layer1` has among an optimizer's custom keys.
        lengths = [length for length in range(1, len(remaining) + 1) if ".".join(remaining[:length]) in keys]
        if not lengths:
            raise _no_such_key(values, ".".join(passed) or "the config", remaining[0])
        written = ".".join(remaining[: lengths[-1]])
        key, part = keys[written]
        if type(values) is ConfigTable:
            place = values.places.get(key)
        values = part
        passed.append(written)
        remaining = remaining[lengths[-1] :]
    return values, place


def _parts_of(value: ConfigValue) -> dict[str, tuple[Hashable, ConfigValue]]:
    """Return each key of a mapping, or position of a list, with what is there, by the key's spelling."""
    if type(value) is ConfigTable:
        return {str(key): (key, part) for key, part in value.items()}
    if isinstance(value, (list, tuple)):
        return {str(position): (position, part) for position, part in enumerate(value)}
    return {}


def _no_such_key(value: ConfigValue, name: str, key: str) -> ConfigError:
    problem = f"{name} has no key {key!r}"
    advice = ""
    if isinstance(value, UnknownValue) or (type(value) is ConfigTable and value.is_open):
        problem = f"what {name} has under {key!r} cannot be worked out"
    elif isinstance(value, (list, tuple)):
        advice = f"it is a list of {len(value)}, whose items are counted from 0"
    elif type(value) is not ConfigTable:
        advice = "it is a single value"
    else:
        keys = list(map(str, value))
        advice = did_you_mean(key, keys)
        if not advice and 0 < len(keys) <= _MAX_KEYS_LISTED:
            advice = f"it has {', '.join(keys)}"
    return ConfigError(Place("--key"), problem, advice)
