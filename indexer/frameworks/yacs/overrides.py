"""Applies the `KEY VALUE` pairs of a command line to a config, and judges them, as `merge_from_list` does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from indexer.configs.tree import MAX_DEPTH, UNKNOWN, ConfigError, ConfigTable, ConfigValue, Text, UnknownValue, text_at
from indexer.frameworks.protocol import CommandWord
from indexer.frameworks.yacs.defaults import DeclaredNode, DeclaredValue, Defaults
from indexer.frameworks.yacs.judging import Objection, Refusal, decoded, decoded_type, judge_config
from indexer.plumbing.dataclass import dataclass


@dataclass(frozen=True)
class KeyValuePair:
    key: Text
    value: Text | UnknownValue

    def set_in(self, config: ConfigTable, value: ConfigValue, depth: int = 0) -> ConfigTable:
        """Return a copy of a config that has a value under this pair's dotted key."""
        key, *inner_keys = self.key.split(".")[depth:]
        place = self.key.place
        if inner_keys:
            place = config.places.get(key, place)  # a section stays where the config wrote it
            section = config.get(key)
            value = self.set_in(section if isinstance(section, ConfigTable) else ConfigTable(), value, depth + 1)
        changed = config.copy()
        changed.put(key, value, place)
        return changed


def split_at_equals_signs(words: Sequence[CommandWord]) -> list[CommandWord]:
    """Return the words with each `KEY=VALUE` made two. yacs does not take that form, but it is that of `--set`."""
    split: list[CommandWord] = []
    for word in words:
        is_key = len(split) % 2 == 0
        parts = word.text.split("=", 1) if is_key else [word.text]
        split += (replace(word, text=part) for part in parts)
    return split


def read_pairs(words: Sequence[CommandWord]) -> list[KeyValuePair]:
    """Return the pairs up to the first unknown key, which may stand for any number of words. Raises `ConfigError`."""
    pairs = []
    for position in range(0, len(words), 2):
        key = words[position]
        if not key.is_whole:
            break
        if "=" in key.text:
            name = key.text.partition("=")[0]
            problem = f"yacs takes {name} and its value as two words"
            raise ConfigError(key.place, problem, "write a space in place of the =", subject=name)
        if key.text.count(".") > MAX_DEPTH:
            raise ConfigError(key.place, f"a key is past the limit of {MAX_DEPTH} levels", subject="limit")
        if position + 1 < len(words):
            word = words[position + 1]
            value = text_at(word.text, word.place) if word.is_whole else UNKNOWN
            pairs.append(KeyValuePair(text_at(key.text, key.place), value))
        elif all(word.is_whole for word in words):  # else one of them may be several, or none
            raise ConfigError(key.place, f"{key.text} has no value", "yacs takes KEY VALUE pairs", subject=key.text)
    return pairs


def apply_pairs(config: ConfigTable, pairs: Sequence[KeyValuePair]) -> ConfigTable:
    """Return a config with the pairs set in it, changing neither."""
    for pair in pairs:
        config = pair.set_in(config, decoded(pair.value))
    return config


def judge_pairs(defaults: Defaults, config: ConfigTable, pairs: Sequence[KeyValuePair]) -> Iterator[Refusal]:
    """Yield all that `merge_from_list` would object to, once `config` has been merged into the defaults."""
    for pair in pairs:
        if pair.key in defaults.deprecated:
            continue
        if pair.key in defaults.renamed:
            yield Refusal(Objection.RENAMED, tuple(pair.key.split(".")), pair.key.place, (defaults.renamed[pair.key],))
            continue
        yield from judge_config(Defaults(_after_merging(defaults.top, config)), pair.set_in(ConfigTable(), pair.value))
        config = apply_pairs(config, [pair])


def _after_merging(section: DeclaredNode, config: ConfigTable) -> DeclaredNode:
    """Return a section as a pair meets it: with the types of the config's values, and closed to new keys.

    A section that takes new keys from a file takes none from a command line.
    """
    keys = dict(section.keys)
    merged_keys = list(section.keys)
    if section.allows_new:
        merged_keys += config
    for key in merged_keys:
        declared = section.keys.get(key)
        value = config.get(key)
        if isinstance(declared, DeclaredNode):
            inner = value.copy() if isinstance(value, ConfigTable) else ConfigTable()
            inner.is_open |= config.is_open
            keys[key] = _after_merging(declared, inner)
        elif declared is None and isinstance(value, ConfigTable):
            keys[key] = _after_merging(DeclaredNode(allows_new=True), value)
        elif key in config and (declared is None or declared.types is not None):
            value_type = decoded_type(value)
            keys[key] = DeclaredValue(None if value_type is UnknownValue else frozenset({value_type}))
    # Without the whole of its config, we do not know what an open section has been given.
    return DeclaredNode(keys, section.allows_new and config.is_open, section.unread)
