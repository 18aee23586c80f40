"""Finds a word among the identifiers and strings of one Python file, and changes it there, through LibCST."""

import ast
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider, QualifiedNameSource, ScopeProvider

from indexer.configs.tree import Place


@dataclass(frozen=True)
class Occurrence:
    place: Place
    form: Literal["string", "identifier", "definition"]
    """A string that stands for an identifier, as in `__all__` or an annotation, counts as one."""
    meanings: tuple[str, ...] | None = ()
    """The imports that an identifier may come from, with `:` before a name of the file's own. None if not known."""
    within: str = ""
    """The dotted name of the class or function around it."""
    variable: str = ""
    """The variable, or the keyword of a class statement, whose value or annotation it is in."""


def occurrences(path: str, data: bytes, word: str) -> list[Occurrence] | None:
    """None if the file cannot be parsed."""
    try:
        # Python's parser is far quicker, and refuses the nesting that would take LibCST's process down.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = ast.walk(ast.parse(data))
        if not any(word in vars(node).values() for node in nodes):
            return []
        wrapper = MetadataWrapper(cst.parse_module(data), unsafe_skip_copy=True)
        wrapper.visit(finder := _Finder(path, word))
    except Exception:  # LibCST raises many kinds of error on odd input
        return None
    return finder.found


class _Finder(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider, ScopeProvider)

    def __init__(self, path: str, word: str) -> None:
        self.found: list[Occurrence] = []
        self._path, self._word = path, word
        self._stack: list[cst.CSTNode] = []

    def on_visit(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.Name) and node.value == self._word:
            self._identifier(node)
        elif isinstance(node, cst.SimpleString) and node.raw_value == self._word and "b" not in node.prefix:
            self._string(node)
        self._stack.append(node)
        return True

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._stack.pop()

    def _place(self, node: cst.CSTNode, skipped: int = 0) -> Place:
        start = self.get_metadata(PositionProvider, node).start
        column = start.column + 1 + skipped
        return Place(self._path, start.line, column, start.line, column + len(self._word))

    def _within(self) -> str:
        return ".".join(it.name.value for it in self._stack if isinstance(it, cst.ClassDef | cst.FunctionDef))

    def _identifier(self, node: cst.Name) -> None:
        parent = self._stack[-1]
        statement = next((it for it in self._stack if isinstance(it, cst.Import | cst.ImportFrom)), None)
        meanings: tuple[str, ...] | None
        if isinstance(parent, cst.ClassDef | cst.FunctionDef) and parent.name is node:
            self.found.append(Occurrence(self._place(node), "definition", (f":{self._within()}",), self._within()))
            return
        if statement:
            alias = next((it for it in self._stack if isinstance(it, cst.ImportAlias)), None)
            if isinstance(statement, cst.Import) or alias is None or alias.evaluated_name != self._word:
                if isinstance(parent, cst.AsName):
                    self.found.append(Occurrence(self._place(node), "identifier"))
                return
            module = cst.helpers.get_full_name_for_node(statement.module) if statement.module else None
            meanings = ("." * len(statement.relative) + ".".join(filter(None, [module, self._word])),)
        elif isinstance(parent, cst.Arg) and parent.keyword is node:
            return
        elif isinstance(parent, cst.Param) and parent.name is node:
            meanings = ()
        elif isinstance(parent, cst.Attribute) and parent.attr is node:
            meanings = self._meanings(parent, _dotted(parent)) or None
        else:
            meanings = self._meanings(node, self._word)
        self.found.append(Occurrence(self._place(node), "identifier", meanings))

    def _meanings(self, node: cst.CSTNode, dotted: str | None) -> tuple[str, ...]:
        scopes = (self.get_metadata(ScopeProvider, it, None) for it in (node, *reversed(self._stack)))
        if dotted is None or (scope := next(filter(None, scopes), None)) is None:
            return ()
        names = [it for it in scope.get_qualified_names_for(dotted) if it.source is not QualifiedNameSource.BUILTIN]
        imported = [it.name for it in names if it.source is QualifiedNameSource.IMPORT]
        is_global = not names or any(it.name == dotted and it.name not in imported for it in names)
        # What was imported `as` this word keeps it.
        return (*(it for it in imported if it.endswith(f".{self._word}")), *([f":{dotted}"] if is_global else []))

    def _string(self, node: cst.SimpleString) -> None:
        place = self._place(node, len(node.prefix) + len(node.quote))
        variable = next(filter(None, map(self._variable, range(len(self._stack) - 1, 0, -1))), "")
        is_type = any(isinstance(it, cst.Annotation) for it in self._stack) and not any(
            isinstance(it, cst.Call) or (isinstance(it, cst.Subscript) and "Literal" in (_dotted(it.value) or ""))
            for it in self._stack
        )
        if is_type or variable == "__all__":
            self.found.append(Occurrence(place, "identifier", self._meanings(node, self._word)))
        else:
            self.found.append(Occurrence(place, "string", (), self._within(), variable))

    def _variable(self, depth: int) -> str | None:
        match self._stack[depth]:
            case cst.Assign(targets=[cst.AssignTarget(target=target), *_]):
                return _dotted(target)
            case cst.AnnAssign(target=target) | cst.AugAssign(target=target):
                return _dotted(target)
            case cst.Call(func=cst.Attribute(value=cst.Name(value="__all__"))):
                return "__all__"
            case cst.Arg(keyword=cst.Name(value=keyword)) if isinstance(self._stack[depth - 1], cst.ClassDef):
                return keyword
        return None


def _dotted(node: cst.CSTNode) -> str | None:
    if isinstance(node, cst.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr.value}"
    return node.value if isinstance(node, cst.Name) else None


def rewritten(data: bytes, texts: Mapping[Place, str]) -> bytes | None:
    """The file with these parts of its identifiers and strings replaced. None if LibCST cannot do just that."""
    try:
        module = cst.parse_module(data)
        changed = MetadataWrapper(module, unsafe_skip_copy=True).visit(rewriter := _Rewriter(texts))
    except Exception:  # as above
        return None
    return changed.bytes if module.bytes == data and not rewriter.waiting else None


class _Rewriter(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, texts: Mapping[Place, str]) -> None:
        self.waiting = dict(texts)

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        return updated_node.with_changes(value=self._text(original_node))

    def leave_SimpleString(self, original_node: cst.SimpleString, updated_node: cst.SimpleString) -> cst.SimpleString:
        return updated_node.with_changes(value=self._text(original_node))

    def _text(self, node: cst.Name | cst.SimpleString) -> str:
        start, text = self.get_metadata(PositionProvider, node).start, node.value
        for place in sorted((it for it in self.waiting if it.line == start.line), reverse=True):
            first, last = place.column - 1 - start.column, place.end_column - 1 - start.column
            if 0 <= first < last <= len(node.value):
                text = text[:first] + self.waiting.pop(place) + text[last:]
        return text
