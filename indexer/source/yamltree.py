"""Reads YAML into nodes that keep their positions, within limits, constructing no object."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from indexer.plumbing.codec import Json
from indexer.plumbing.storage import decode_text

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 100
MAX_NODES = 500_000
MAX_EXACT_BYTES = 256 * 2**10
"""PyYAML's own scanner is ten times slower than libyaml's, which differs from it in a few corners."""

_TAG = "tag:yaml.org,2002:"
_SCALARS = {_TAG + name for name in ("null", "bool", "int", "float", "str", "binary", "timestamp")}
_MAPPINGS = {None, "!", _TAG + "map", _TAG + "set"}
_LISTS = {None, "!", _TAG + "seq", _TAG + "omap", _TAG + "pairs"}
_MERGE = object()
_TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH} levels"
_SECOND = "a second YAML document starts here; a file holds one"
_UNCOMMON = re.compile(r"^(?! *#)[^\n]*?[?%!|>\\]|[^ -~\n]", re.MULTILINE)
"""In text without these, what libyaml accepts is what PyYAML's own scanner accepts."""
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

ScalarRule = Callable[[str, str], str]
"""Given an unquoted scalar and its type in YAML 1.1, such as `str` or `float`, gives its type in some library."""


class YamlError(Exception):
    def __init__(self, problem: str, line: int = 1, column: int = 1) -> None:
        super().__init__(problem)
        self.problem, self.line, self.column = problem, line, column


class UnsupportedYamlError(YamlError):
    """The file may well be YAML, but it is past one of our limits, or has several documents."""


class EmptyYamlError(YamlError):
    """There is no value in the file. To some libraries that is an empty config."""


@dataclass(eq=False, slots=True)
class Node:
    """A scalar, a list of nodes, or a dict from each key to its entry. An alias is its anchor's own node."""

    value: Any
    line: int
    column: int
    size: int = 1
    height: int = 1

    def get(self, key: str) -> "Node | None":
        entry = self.value.get(key) if isinstance(self.value, dict) else None
        return entry.node if entry else None

    def plain(self) -> Json:
        if isinstance(self.value, dict):
            return {key: entry.node.plain() for key, entry in self.value.items()}
        return [item.plain() for item in self.value] if isinstance(self.value, list) else self.value


@dataclass(frozen=True, slots=True)
class MappingEntry:
    key: Node
    node: Node


@dataclass(frozen=True, slots=True)
class Tagged:
    """Stands for the object that a loader would make. None is ever made."""

    tag: str


@dataclass
class YamlDocument:
    root: Node
    repeats: list[tuple[Node, Node]] = field(default_factory=list)
    """Each key that a mapping gives again, with the earlier one that it replaces."""


def read(
    data: bytes, *, exact: bool = False, keeps_tags: bool = False, scalar_rule: ScalarRule | None = None
) -> YamlDocument:
    """The one document in `data`. Raises YamlError, with a position, on anything else.

    With `exact`, it is judged as `yaml.safe_load` judges it, where we would otherwise forgive what is harmless.
    With `keeps_tags`, a value whose tag is not that of plain data is a `Tagged`.
    """
    if len(data) > MAX_BYTES:
        raise UnsupportedYamlError(f"the file is over the limit of {MAX_BYTES // 2**20} MiB")
    try:
        text = decode_text(data)
    except UnicodeDecodeError as error:
        raise UnsupportedYamlError(
            "this is not UTF-8 text; save it as UTF-8", data.count(b"\n", 0, error.start) + 1
        ) from None
    if stray := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, stray.start()) + 1
        raise YamlError(f"YAML does not allow the character U+{ord(stray.group()):04X}", line)
    if not exact or len(data) > MAX_EXACT_BYTES:
        return _compose(text, _Loader(text), exact=exact, keeps_tags=keeps_tags, scalar_rule=scalar_rule)
    if not _UNCOMMON.search(text.replace("\r\n", "\n")):
        with contextlib.suppress(YamlError):
            return _compose(text, _Loader(text), exact=exact)
    return _compose(text, yaml.SafeLoader(text), exact=exact)


def _compose(
    text: str, loader: Any, *, exact: bool, keeps_tags: bool = False, scalar_rule: ScalarRule | None = None
) -> YamlDocument:
    try:
        return _Composer(loader, exact=exact, keeps_tags=keeps_tags, scalar_rule=scalar_rule).document()
    except (ValueError, OverflowError):  # the scanner hands an escape, or a version, to chr() or int() unchecked
        mark = loader.get_mark()
        raise YamlError("broken YAML: this number is out of range", mark.line + 1, mark.column + 1) from None
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text.split("\n")) from None


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> YamlError:
    mark = error.problem_mark or error.context_mark
    line, column = (min(mark.line, len(lines) - 1), mark.column) if mark else (0, 0)
    if lines[line][column : column + 1] == "\t":
        return YamlError("YAML does not allow a tab here; use spaces", line + 1, column + 1)
    if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may meet its own limit first
        return UnsupportedYamlError(_TOO_DEEP, line + 1, column + 1)
    context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    return YamlError(f"broken YAML: {error.problem}{context}", line + 1, column + 1)


class _Composer:
    def __init__(self, loader: Any, *, exact: bool, keeps_tags: bool, scalar_rule: ScalarRule | None) -> None:
        self.loader, self.exact, self.keeps_tags = loader, exact, keeps_tags
        self.scalar_rule = scalar_rule
        self.equals_signs: set[Node] = set()
        self.anchors: dict[str, Node | None] = {}
        self.repeats: list[tuple[Node, Node]] = []

    def document(self) -> YamlDocument:
        root, documents = None, 0
        while not isinstance(event := self.loader.get_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                documents += 1
                if self.exact and documents > 1:
                    raise UnsupportedYamlError(_SECOND, *_place(event))
            elif isinstance(event, yaml.NodeEvent) and (node := self.node(event, 1)).value is not None:
                if root is not None:
                    raise UnsupportedYamlError(_SECOND, node.line, node.column)
                root = node
        if root is None:
            raise EmptyYamlError("the file is empty")
        self.refuse_key_signs([root])
        return YamlDocument(root, self.repeats)

    def node(self, event: Any, depth: int) -> Node:
        place = _place(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(f"the alias *{event.anchor} has no anchor above it", *place)
            if (node := self.anchors[str(event.anchor)]) is None:
                raise YamlError(f"the alias *{event.anchor} is cyclic: it lies inside its own anchor", *place)
        elif depth <= MAX_DEPTH:
            if self.exact and event.anchor in self.anchors:
                raise YamlError(f"the anchor &{event.anchor} is defined twice; rename one of them", *place)
            if event.anchor:
                self.anchors[event.anchor] = None
            node = Node(None, *place)
            if isinstance(event, yaml.ScalarEvent):
                node.value = self.scalar(event, node)
            else:
                self.fill(node, event, depth)
            if event.anchor:
                self.anchors[event.anchor] = node
        if depth > MAX_DEPTH or node is None or depth + node.height - 1 > MAX_DEPTH:
            raise UnsupportedYamlError(_TOO_DEEP, *place)
        return node

    def scalar(self, event: Any, node: Node) -> object:
        tag, place = event.tag, (node.line, node.column)
        if tag in (None, "!"):
            tag = self.loader.resolve(yaml.ScalarNode, event.value, event.implicit)
            if self.scalar_rule and not event.style:
                tag = _TAG + self.scalar_rule(event.value, tag.removeprefix(_TAG))
        if tag == _TAG + "merge":
            return _MERGE
        if tag == _TAG + "value" and self.exact:
            self.equals_signs.add(node)
        if tag in (_TAG + "str", _TAG + "value"):
            return event.value
        if tag not in _SCALARS:
            return self.tagged(tag, place)
        noun = tag.removeprefix(_TAG).replace("timestamp", "date")
        if len(event.value) > 1000 and noun != "binary":
            raise UnsupportedYamlError(f"this {noun} is longer than the limit of 1,000 characters", *place)
        try:
            return self.loader.yaml_constructors[tag](self.loader, yaml.ScalarNode(tag, event.value))
        except (ValueError, LookupError, AttributeError, OverflowError, yaml.YAMLError):
            raise YamlError(f"{event.value!r} is not a possible {noun}; quote it if it is text", *place) from None

    def fill(self, node: Node, start: Any, depth: int) -> None:
        is_list = isinstance(start, yaml.SequenceStartEvent)
        is_plain = start.tag in (_LISTS if is_list else _MAPPINGS)
        tagged = None if is_plain else self.tagged(start.tag, (node.line, node.column))
        children = []
        while not isinstance(event := self.loader.get_event(), yaml.CollectionEndEvent):
            children.append(child := self.node(event, depth + 1))
            node.size += child.size
            node.height = max(node.height, child.height + 1)
            if node.size > MAX_NODES:
                problem = f"with its aliases expanded, this is over the limit of {MAX_NODES:,} values"
                raise UnsupportedYamlError(problem, *_place(event))
        self.refuse_key_signs(children if is_list else children[1::2])
        node.value = tagged or (children if is_list else self.mapping(children))
        if self.exact and start.tag == _TAG + "set":
            node.value = [entry.key for entry in node.value.values()]
        elif self.exact and start.tag in (_TAG + "omap", _TAG + "pairs"):
            node.value = [_pair(child) for child in children]

    def tagged(self, tag: str, place: tuple[int, int]) -> Tagged:
        tag = tag.replace(_TAG, "!!")
        if not self.keeps_tags:
            raise YamlError(f"the tag {tag} is not allowed here; write plain data", *place)
        return Tagged(tag)

    def refuse_key_signs(self, values: list[Node]) -> None:
        for node in values:
            if node.value is _MERGE or node in self.equals_signs:
                sign = "<<" if node.value is _MERGE else "="
                raise YamlError(f"{sign} can only be a key; quote it if it is text", node.line, node.column)

    def mapping(self, children: list[Node]) -> dict[object, MappingEntry]:
        merged: dict[object, MappingEntry] = {}
        own: dict[object, MappingEntry] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.value is _MERGE:
                for source in reversed(value.value) if isinstance(value.value, list) else [value]:
                    if not isinstance(source.value, dict):
                        raise YamlError("<< merges a mapping or a list of mappings", key.line, key.column)
                    merged.update(source.value)
            elif isinstance(key.value, list | dict):
                raise YamlError("a key cannot be a list or a mapping", key.line, key.column)
            else:
                if key.value in own:
                    self.repeats.append((key, own[key.value].key))
                own[key.value] = MappingEntry(key, value)
        return merged | own


def _place(event: Any) -> tuple[int, int]:
    return event.start_mark.line + 1, event.start_mark.column + 1


def _pair(item: Node) -> Node:
    if not isinstance(item.value, dict) or len(item.value) != 1:
        raise YamlError("each item of !!omap or !!pairs is a mapping of one key", item.line, item.column)
    (entry,) = item.value.values()
    return Node([entry.key, entry.node], item.line, item.column, item.size, item.height)
