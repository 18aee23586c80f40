"""Builds nodes from the events of PyYAML's parser.

PyYAML's own composer has no limit on depth or on the growth of aliases, and its constructor loses the positions.
"""

from typing import Any

import yaml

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

MAX_DEPTH = 100
MAX_NODES = 500_000
TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH} levels"
_MAX_NUMBER_LENGTH = 1000
"""Python takes time in the square of the length to convert a number."""

_TAG = "tag:yaml.org,2002:"
_SCALAR_TAGS = {_TAG + name for name in ("null", "bool", "int", "float", "str", "binary", "timestamp")}
_MAPPING_TAGS = {None, "!", _TAG + "map", _TAG + "set"}
_LIST_TAGS = {None, "!", _TAG + "seq", _TAG + "omap", _TAG + "pairs"}
_STRING_TAG = _TAG + "str"
_MERGE_KEY = object()
"""The value of `<<`."""
_SECOND_DOCUMENT = "a second YAML document starts here; a file holds one"


class Composer:
    """Reads one file. The options are those of `yamltree.read`."""

    def __init__(self, loader: Any, *, exact: bool, keeps_tags: bool, scalar_rule: ScalarRule | None) -> None:
        self._loader = loader
        self._is_exact = exact
        self._keeps_tags = keeps_tags
        self._scalar_rule = scalar_rule
        self._anchors: dict[str, Node | None] = {}
        """None stands for a node that is still being read."""
        self._repeats: list[tuple[Node, Node]] = []
        self._key_signs: dict[Node, str] = {}
        """The scalars that may only be keys: `<<`, and to an exact reading `=`."""

    def document(self) -> YamlDocument:
        """Return the file's one document. Unless the reading is exact, empty ones beside it are passed over."""
        root = None
        documents = 0
        while not isinstance(event := self._loader.get_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                documents += 1
                if self._is_exact and documents > 1:
                    raise UnsupportedYamlError(_SECOND_DOCUMENT, *_place(event))
            elif isinstance(event, yaml.NodeEvent):
                node = self._node(event, depth=1)
                if node.value is None:
                    continue
                if root is not None:
                    raise UnsupportedYamlError(_SECOND_DOCUMENT, node.line, node.column)
                root = node
        if root is None:
            raise EmptyYamlError("the file is empty")
        self._refuse_key_signs([root])
        return YamlDocument(root, self._repeats)

    def _node(self, event: Any, depth: int) -> Node:
        """Return the node that starts with an event."""
        if type(event) is yaml.AliasEvent:
            return self._aliased(event, depth)
        mark = event.start_mark
        node = Node(None, mark.line + 1, mark.column + 1)
        if depth > MAX_DEPTH:
            raise UnsupportedYamlError(TOO_DEEP, node.line, node.column)
        anchor = event.anchor
        if anchor:
            if self._is_exact and anchor in self._anchors:
                raise YamlError(f"the anchor &{anchor} is defined twice; rename one of them", node.line, node.column)
            self._anchors[anchor] = None
        if type(event) is yaml.ScalarEvent:
            node.value = self._scalar(event, node)
        else:
            self._fill_collection(node, event, depth)
        if anchor:
            self._anchors[anchor] = node
        return node

    def _aliased(self, event: Any, depth: int) -> Node:
        if event.anchor not in self._anchors:
            raise YamlError(f"the alias *{event.anchor} has no anchor above it", *_place(event))
        node = self._anchors[event.anchor]
        if node is None:
            raise YamlError(f"the alias *{event.anchor} is cyclic: it lies inside its own anchor", *_place(event))
        if depth + node.height - 1 > MAX_DEPTH:
            raise UnsupportedYamlError(TOO_DEEP, *_place(event))
        return node

    # Scalars

    def _scalar(self, event: Any, node: Node) -> object:
        tag = event.tag
        if tag is None or tag == "!":
            tag = self._loader.resolve(yaml.ScalarNode, event.value, event.implicit)
            if self._scalar_rule and not event.style:
                tag = _TAG + self._scalar_rule(event.value, tag.removeprefix(_TAG))
        if tag == _STRING_TAG:
            return event.value
        if tag in _SCALAR_TAGS:
            return self._constructed(tag, event.value, node)
        if tag == _TAG + "merge":
            self._key_signs[node] = "<<"
            return _MERGE_KEY
        if tag == _TAG + "value":
            if self._is_exact:
                self._key_signs[node] = "="
            return event.value
        return self._tagged(tag, node)

    def _constructed(self, tag: str, text: str, node: Node) -> object:
        """Return the number, date or other plain value that a text stands for."""
        noun = tag.removeprefix(_TAG).replace("timestamp", "date")
        if len(text) > _MAX_NUMBER_LENGTH and noun != "binary":
            problem = f"this {noun} is longer than the limit of {_MAX_NUMBER_LENGTH:,} characters"
            raise UnsupportedYamlError(problem, node.line, node.column)
        try:
            return self._loader.yaml_constructors[tag](self._loader, yaml.ScalarNode(tag, text))
        except (ValueError, LookupError, AttributeError, OverflowError, yaml.YAMLError):
            problem = f"{text!r} is not a possible {noun}; quote it if it is text"
            raise YamlError(problem, node.line, node.column) from None

    def _tagged(self, tag: str, node: Node) -> Tagged:
        tag = tag.replace(_TAG, "!!")
        if not self._keeps_tags:
            raise YamlError(f"the tag {tag} is not allowed here; write plain data", node.line, node.column)
        return Tagged(tag)

    # Lists and mappings

    def _fill_collection(self, node: Node, start: Any, depth: int) -> None:
        is_list = isinstance(start, yaml.SequenceStartEvent)
        is_plain = start.tag in (_LIST_TAGS if is_list else _MAPPING_TAGS)
        tagged = None if is_plain else self._tagged(start.tag, node)
        children = self._children(node, depth)
        self._refuse_key_signs(children if is_list else children[1::2])
        if tagged:
            node.value = tagged
        elif is_list:
            is_of_pairs = self._is_exact and start.tag in (_TAG + "omap", _TAG + "pairs")
            node.value = [_as_pair(child) for child in children] if is_of_pairs else children
        elif self._is_exact and start.tag == _TAG + "set":
            node.value = [entry.key for entry in self._mapping(children).values()]
        else:
            node.value = self._mapping(children)

    def _children(self, node: Node, depth: int) -> list[Node]:
        """Return the items of a list, or the keys and values of a mapping in turn, and add up their sizes."""
        children = []
        while not isinstance(event := self._loader.get_event(), yaml.CollectionEndEvent):
            child = self._node(event, depth + 1)
            children.append(child)
            node.size += child.size
            if child.height >= node.height:
                node.height = child.height + 1
            if node.size > MAX_NODES:
                problem = f"with its aliases expanded, this is over the limit of {MAX_NODES:,} values"
                raise UnsupportedYamlError(problem, *_place(event))
        return children

    def _refuse_key_signs(self, values: list[Node]) -> None:
        if not self._key_signs:
            return
        for node in values:
            if sign := self._key_signs.get(node):
                raise YamlError(f"{sign} can only be a key; quote it if it is text", node.line, node.column)

    def _mapping(self, children: list[Node]) -> dict[object, MappingEntry]:
        merged: dict[object, MappingEntry] = {}
        own: dict[object, MappingEntry] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.value is _MERGE_KEY:
                sources = value.value if isinstance(value.value, list) else [value]
                for source in reversed(sources):  # of several, the first prevails
                    if not isinstance(source.value, dict):
                        raise YamlError("<< merges a mapping or a list of mappings", key.line, key.column)
                    merged.update(source.value)
            elif isinstance(key.value, (list, dict)):
                raise YamlError("a key cannot be a list or a mapping", key.line, key.column)
            else:
                if key.value in own:
                    self._repeats.append((key, own[key.value].key))
                own[key.value] = MappingEntry(key, value)
        return merged | own


def _place(event: Any) -> tuple[int, int]:
    return event.start_mark.line + 1, event.start_mark.column + 1


def _as_pair(item: Node) -> Node:
    if not isinstance(item.value, dict) or len(item.value) != 1:
        raise YamlError("each item of !!omap or !!pairs is a mapping of one key", item.line, item.column)
    (entry,) = item.value.values()
    return Node([entry.key, entry.node], item.line, item.column, item.size, item.height)
