"""Applies the words of `--cfg-options` to a config, as mmengine's `DictAction` and `merge_from_dict` do.

    --cfg-options model.depth=101 train_pipeline.2.scale="(640,480)"

Any key may be added. So a misspelt one is no error to mmengine, and mostly just has no effect.
"""

from collections.abc import Iterator, Sequence

from indexer.configs.tree import MAX_DEPTH, UNKNOWN, ConfigError, ConfigTable, ConfigValue, Place, UnknownValue, text_at
from indexer.configs.watched_numbers import WatchedNumber, watched
from indexer.constructors.uses import Certainty, Fault
from indexer.frameworks.openmmlab.merging import merge, open_table
from indexer.frameworks.protocol import CommandWord
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.spelling import intended

_WORDS = {"true": True, "false": False}
_MAX_VALUE_LENGTH = 10_000
"""Reading a list takes time in proportion to the square of its length."""


def read_options(words: Sequence[CommandWord]) -> ConfigTable:
    """Return the nested dicts that some `key.key=value` words stand for. Raises `ConfigError`."""
    by_key: dict[str, tuple[ConfigValue, Place]] = {}
    for word in words:
        key, equals_sign, written = word.text.partition("=")
        if key.count(".") > MAX_DEPTH or len(written) > _MAX_VALUE_LENGTH:
            problem = f"an override is past the limit of {MAX_DEPTH} levels or {_MAX_VALUE_LENGTH:,} characters"
            raise ConfigError(word.place, problem, subject="limit")
        if equals_sign:
            by_key[key] = (_read_value(written, key, word.place) if word.is_whole else UNKNOWN), word.place
        elif word.is_whole:
            raise ConfigError(word.place, f"{word.text!r} is not an override", "write key=value", subject=word.text)

    options = ConfigTable()
    for key, (value, place) in by_key.items():
        *outer_keys, last_key = key.split(".")
        table = options
        for outer_key in outer_keys:
            if outer_key not in table:
                table.put(outer_key, ConfigTable(place), place)
            if type(table[outer_key]) is not ConfigTable:
                problem = f"{key} lies inside {outer_key!r}, which an earlier override sets as a whole"
                raise ConfigError(place, problem, "remove one of them", subject=key)
            table = table[outer_key]
        table.put(last_key, value, place)
    return options


def _read_value(written: str, key: str, place: Place, depth: int = 0) -> ConfigValue:
    """Return a scalar, a list for `[a,b]` and `a,b`, or a tuple for `(a,b)`. Quotes and spaces count for nothing."""
    written = written.strip("'\"").replace(" ", "")
    is_tuple = written.startswith("(") and written.endswith(")")
    if is_tuple or (written.startswith("[") and written.endswith("]")):
        written = written[1:-1]
    elif "," not in written:
        return _read_scalar(written, place)
    # mmengine itself recurses without end on a text such as `f(1,2)`.
    if not _is_balanced(written) or depth > MAX_DEPTH:
        problem = f"the value of {key} cannot be read as a list"
        raise ConfigError(place, problem, "write [a,b] or (a,b), and set a dict key by key", subject=key)
    items = [_read_value(item, key, place, depth + 1) for item in _split_items(written)]
    return tuple(items) if is_tuple else items


def _is_balanced(written: str) -> bool:
    return written.count("(") == written.count(")") and written.count("[") == written.count("]")


def _split_items(written: str) -> Iterator[str]:
    """Yield what stands between the commas that are outside all brackets. A last comma adds no item."""
    start = 0
    for position, character in enumerate(written):
        if character == "," and _is_balanced(written[start:position]):
            yield written[start:position]
            start = position + 1
    if start < len(written):
        yield written[start:]


def _read_scalar(written: str, place: Place) -> ConfigValue:
    for number_type in (int, float):
        try:
            return number_type(written)
        except ValueError:
            continue
    if written.lower() in _WORDS:
        return _WORDS[written.lower()]
    return None if written == "None" else text_at(written, place)


def watch_numbers(options: ConfigTable) -> dict[Place, WatchedNumber]:
    """Have the positive numbers among some options watched, and return them by the places of their words."""
    numbers: dict[Place, WatchedNumber] = {}
    for key, option in options.items():
        if type(option) is ConfigTable:
            numbers |= watch_numbers(option)
        elif type(option) in (int, float) and option > 0:
            place = options.places[key]
            options[key] = numbers[place] = watched(option, place)
    return numbers


def apply_options(values: ConfigTable, options: ConfigTable) -> ConfigTable:
    """Return a config with the options merged in, changing neither. Raises `ConfigError`.

    It differs from the merge over a base in one thing: a number reaches into a list.
    """
    plain_options = options.copy()
    inner: dict[str, ConfigValue] = {}
    for key, option in options.items():
        old = values.get(key, UNKNOWN)
        if type(option) is ConfigTable and not option.get("_delete_") and not isinstance(old, UnknownValue):
            inner[key] = _apply_inside(old, option.without("_delete_"), key, options.places[key])
            del plain_options[key]
    merged = merge(values, plain_options)
    merged.update(inner)
    return merged


def _apply_inside(old: ConfigValue, options: ConfigTable, name: str, place: Place) -> ConfigValue:
    """Return the dict or the list that a config has under `name`, with the options for its inside applied."""
    if type(old) is ConfigTable:
        return apply_options(old, options)
    if isinstance(old, UnknownValue):
        return merge(open_table(), options)
    if type(old) is not list:
        kind = "None" if old is None else "no dict"
        advice = f"add {name}._delete_=True to replace it"
        raise ConfigError(place, f"{name!r} is {kind} in the config, so no key can be set in it", advice, subject=name)
    items = old.copy()
    for key, option in options.items():
        place = options.places[key]
        if not key.isdecimal() or len(key) > MAX_DEPTH or int(key) >= len(items):
            problem = f"{name!r} is a list of {len(items)}, and has no item {key!r}"
            raise ConfigError(place, problem, "count from 0, or give the whole list", subject=f"{name}.{key}")
        if type(option) is not ConfigTable:
            problem = f"an item of {name!r} cannot be replaced"
            raise ConfigError(place, problem, "set a key in it, or give the whole list", subject=f"{name}.{key}")
        items[int(key)] = _apply_inside(items[int(key)], option, f"{name}.{key}", place)
    return items


def misspelt_keys(values: ConfigTable, options: ConfigTable) -> Iterator[Fault]:
    """Yield a warning for each new key that is a slip for an old one. A component's keys are its constructor's."""
    for key, option in options.items():
        if type(option) is ConfigTable and type(values.get(key)) is ConfigTable:
            yield from misspelt_keys(values[key], option)
        if key in values or values.is_open or "type" in values:
            continue
        if meant := intended(key, map(str, values)):
            suggestion = Suggestion(key, tuple(meant))
            problem = f"the config has no key {key!r}, so this adds one and leaves {meant[0]!r} as it is"
            place = options.places[key]
            yield Fault(
                "unknown-key", place, key, problem, suggestion.question, (), Certainty.LIKELY, suggestion=suggestion
            )
