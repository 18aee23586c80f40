"""Parses a Python config. Working out its values is left to its framework."""

import ast
import warnings

from indexer.configs.formats.text import point
from indexer.configs.tree import ConfigError, LoadFailure, Place


def parse_python(path: str, code: str) -> list[ast.stmt]:
    """Return the statements of a file. Raises `ConfigError`."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(code).body
    except SyntaxError as error:
        place = point(path, error.lineno or 1, max(error.offset or 1, 1))
        raise ConfigError(place, f"broken Python: {error.msg}", kind=LoadFailure.SYNTAX) from None
    except ValueError as error:
        raise ConfigError(Place(path), f"broken Python: {error}", kind=LoadFailure.SYNTAX) from None
    except (RecursionError, MemoryError):
        problem = "it is nested too deeply for Python's parser"
        raise ConfigError(Place(path), problem, kind=LoadFailure.UNREADABLE) from None
