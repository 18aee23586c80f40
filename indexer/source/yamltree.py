"""Reads YAML into nodes that keep their positions, within limits, constructing no object."""

import contextlib
import re
from typing import Any

import yaml

from indexer.plumbing.storage import decode_text
from indexer.source.yaml_composer import TOO_DEEP, Composer
from indexer.source.yaml_nodes import (
    EmptyYamlError,
    MappingEntry,
    Node,
    ScalarRule,
    Tagged,
    UnsupportedYamlError,
    YamlDocument,
    YamlError,
)

__all__ = [
    "MAX_BYTES",
    "EmptyYamlError",
    "MappingEntry",
    "Node",
    "ScalarRule",
    "Tagged",
    "UnsupportedYamlError",
    "YamlDocument",
    "YamlError",
    "read",
]

MAX_BYTES = 4 * 2**20
MAX_EXACT_BYTES = 256 * 2**10
"""The largest file to get PyYAML's own scanner. It is ten times slower than libyaml's, and differs in a few corners."""

_UNCOMMON_SYNTAX = re.compile(r"^(?! *#)[^\n?%!|>\\]*[?%!|>\\]", re.MULTILINE)
_UNCOMMON_CHARACTER = re.compile(r"[^ -~\n]")
_FastLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read(
    data: bytes, *, exact: bool = False, keeps_tags: bool = False, scalar_rule: ScalarRule | None = None
) -> YamlDocument:
    """Return the one document in `data`. Raises YamlError, with a position, on anything else.

    With `exact`, it is judged as `yaml.safe_load` judges it, where we would otherwise forgive what is harmless.
    With `keeps_tags`, a value whose tag is not that of plain data is a `Tagged`.
    """
    text = _checked_text(data)
    if not exact or len(data) > MAX_EXACT_BYTES:
        return _compose(text, _FastLoader(text), exact=exact, keeps_tags=keeps_tags, scalar_rule=scalar_rule)
    if _is_common(text):
        with contextlib.suppress(YamlError):  # which PyYAML's own scanner then puts in its words
            return _compose(text, _FastLoader(text), exact=True)
    return _compose(text, yaml.SafeLoader(text), exact=True)


def _checked_text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise UnsupportedYamlError(f"the file is over the limit of {MAX_BYTES // 2**20} MiB")
    try:
        text = decode_text(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnsupportedYamlError("this is not UTF-8 text; save it as UTF-8", line) from None
    if stray := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, stray.start()) + 1
        raise YamlError(f"YAML does not allow the character U+{ord(stray.group()):04X}", line)
    return text


def _is_common(text: str) -> bool:
    """Tell whether a text is so plain that, if libyaml accepts it, PyYAML's own scanner does."""
    return not _UNCOMMON_CHARACTER.search(text) and not _UNCOMMON_SYNTAX.search(text)


def _compose(
    text: str, loader: Any, *, exact: bool, keeps_tags: bool = False, scalar_rule: ScalarRule | None = None
) -> YamlDocument:
    try:
        return Composer(loader, exact=exact, keeps_tags=keeps_tags, scalar_rule=scalar_rule).document()
    except (ValueError, OverflowError):  # the scanner hands an escape, or a version, to chr() or int() unchecked
        mark = loader.get_mark()
        raise YamlError("broken YAML: this number is out of range", mark.line + 1, mark.column + 1) from None
    except yaml.MarkedYAMLError as error:
        raise _in_our_words(error, text.split("\n")) from None


def _in_our_words(error: yaml.MarkedYAMLError, lines: list[str]) -> YamlError:
    line = column = 0
    if mark := error.problem_mark or error.context_mark:
        line = min(mark.line, len(lines) - 1)
        column = mark.column
    if lines[line][column : column + 1] == "\t":
        return YamlError("YAML does not allow a tab here; use spaces", line + 1, column + 1)
    if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may meet its own limit first
        return UnsupportedYamlError(TOO_DEEP, line + 1, column + 1)
    context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    return YamlError(f"broken YAML: {error.problem}{context}", line + 1, column + 1)
