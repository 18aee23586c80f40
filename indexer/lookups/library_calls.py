"""Recognises the calls of installed libraries' lookups, such as `library.create("net50", pretrained=True)`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from indexer.installed.records import LibraryCall, LibraryFunction
from indexer.installed.service import InstalledLibraries
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import text_of
from indexer.lookups.records import NameLookup, Origin, RegistryKey
from indexer.lookups.symbols import Symbols
from indexer.plumbing.codec import Json
from indexer.source import facts


class LibraryLookup(NamedTuple):
    function: LibraryFunction
    registry_key: RegistryKey

    def as_template(self, call: LibraryCall) -> NameLookup:
        """Return the lookup that the function makes of the parameter that takes the name."""
        return NameLookup(self.registry_key, Origin(keys=self.function.keys), "", library_call=call)


class LibraryLookups:
    """The lookups of installed libraries that the tree uses."""

    def __init__(self, installed: InstalledLibraries, symbols: Symbols) -> None:
        self._symbols = symbols
        self._lookups: list[LibraryLookup] = []
        for function in installed.functions:
            if registry := installed.registry_asked_by(function):
                self._lookups.append(LibraryLookup(function, RegistryKey(registry.name, registry.kind)))

    def __iter__(self) -> Iterator[LibraryLookup]:
        return iter(self._lookups)

    def meant_by(self, block: CodeBlock, use: facts.Call | facts.Subscript) -> LibraryLookup | None:
        """Return the lookup that is called or subscripted, if that is one."""
        if not self._lookups or block.path not in block.library.names:
            return None
        names = self._symbols.dotted_names(block, use.function if isinstance(use, facts.Call) else use.value)
        for lookup in self._lookups:
            if lookup.function.dotted not in names:
                continue
            if isinstance(use, facts.Subscript) or split_call(lookup.function, use):
                return lookup
        return None


def split_call(function: LibraryFunction, call: facts.Call) -> tuple[facts.Expression, LibraryCall] | None:
    """Return the argument that has the name, and the rest of the call.

    None if the name is not to be seen, or if the call picks another registry.
    """
    keywords = {keyword.name: keyword.value for keyword in call.keywords if keyword.name}
    args = list(call.args)
    for parameter in function.parameters[len(args) :]:
        if parameter not in keywords:
            return None
        args.append(keywords.pop(parameter))
    if not args or any(isinstance(argument, facts.Starred) for argument in args):
        return None
    for picker, argument in zip(function.leading, args, strict=False):
        if picker is not None and picker != text_of(argument):
            return None
    name_argument, *others = args[len(function.leading) :]
    return name_argument, LibraryCall(
        function,
        positional=tuple(map(_as_argument, others)),
        keywords=tuple((name, _as_argument(value)) for name, value in keywords.items()),
        has_more=any(keyword.name is None for keyword in call.keywords),
    )


def hand_to_library(lookup: NameLookup, call: LibraryCall, *, is_derived: bool) -> None:
    """Let the library's reply judge a lookup, in place of what reading its code without a name has suggested.

    `is_derived` says that the caller itself works on the name first.
    """
    lookup.library_call = call
    lookup.is_sure = True
    lookup.is_soft = False
    lookup.origin = replace(lookup.origin, is_derived=is_derived)


def _as_argument(node: facts.Expression) -> tuple[Json, ...]:
    """A number hardly decides whether a name is found, and the reply is kept for every call that reads the same."""
    is_kept = isinstance(node, facts.Constant) and (node.value is None or isinstance(node.value, (bool, str)))
    return (node.value,) if is_kept and isinstance(node, facts.Constant) else ()
