"""Reads JSON. The library keeps no positions, so its values are paired, in order, with the strings and braces."""

import json
import re

from indexer.configs.formats.text import QUOTED, FileText
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, LoadFailure, Place, text_at
from indexer.plumbing.codec import Json

_TOKEN = re.compile(QUOTED + r"|\{")


def read_json(file: FileText) -> ConfigValue:
    tokens = _TOKEN.finditer(file.text)

    def convert(value: Json) -> ConfigValue:
        if isinstance(value, tuple):
            table = ConfigTable(file.place(*next(tokens).span()))
            for key, child in value:
                key_place = file.unquoted(next(tokens))
                table.put(key, convert(child), key_place)
            return table
        if isinstance(value, list):
            return [convert(child) for child in value]
        if isinstance(value, str):
            return text_at(value, file.unquoted(next(tokens)))
        scalar: ConfigValue = value
        return scalar

    try:
        # As pairs, a repeated key is kept, and so the tokens stay in step.
        return convert(json.loads(file.text, object_pairs_hook=tuple))
    except json.JSONDecodeError as error:
        problem = f"broken JSON: {error.msg}"
        if not file.text.strip():
            raise ConfigError(Place(file.path), problem, kind=LoadFailure.EMPTY) from None
        raise file.syntax_error(problem, error.lineno, error.colno) from None
    except ValueError:
        raise ConfigError(Place(file.path), "a number has too many digits", kind=LoadFailure.UNREADABLE) from None
