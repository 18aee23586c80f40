"""Follows a path forwards through variables and calls, to the code that opens it.

def load(path):
    return Loader.load(path)

load(args.config)
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache

from indexer.launches.loaders import Loader
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import last_name, text_of
from indexer.lookups.queries import CodeQueries
from indexer.lookups.symbols import Definition
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

_MAX_CALLS_DEEP = 4
_KEEP_THE_FILE = ("str", "Path", "fspath", "abspath", "realpath", "normpath", "expanduser", "resolve", "absolute")
_READING_METHODS = ("read_text", "read_bytes")
_WRITING = ("write_text", "write_bytes", "dump", "save", "touch", "urlretrieve")
_COPYING = ("copy", "copy2", "copyfile", "move", "rename", "symlink")
_TESTING = ("exists", "isfile", "is_file")

IsSource = Callable[[object], bool]
"""Tells whether an expression is the path that is followed."""


class Handling(Enum):
    READ = auto()
    WRITTEN = auto()
    TESTED = auto()
    """The code asks whether it is there, or catches the error, and goes on without it."""


@dataclass(frozen=True)
class Opening:
    handling: Handling
    block: CodeBlock
    call: facts.Call
    loader: Loader | None = None


class PathFlow:
    def __init__(self, queries: CodeQueries, loaders: Sequence[Loader]) -> None:
        self._queries = queries
        self._loaders = loaders
        self.is_written = cache(self._is_written)

    def of_constant(self, block: CodeBlock, text: str) -> list[Opening]:
        """Return what is done with a string constant of a block."""
        return list(self._openings(block, lambda node: text_of(node) == text, 0))

    def of_attribute(self, attribute: str, among: Sequence[str]) -> list[Opening]:
        """Return what some files do with `anything.attribute`, as with the value of a command-line option."""

        def is_source(node: object) -> bool:
            return isinstance(node, facts.Attribute) and node.name == attribute

        blocks = self._queries.blocks_holding(f".{attribute}", among)
        return [opening for block in blocks for opening in self._openings(block, is_source, 0)]

    def _is_written(self, name: str) -> bool:
        """Tell whether the tree's code writes a file of this name."""
        for block in self._queries.blocks_holding(name):
            openings = self._openings(block, lambda node: _ends_with(node, name), 0)
            if any(opening.handling is Handling.WRITTEN for opening in openings):
                return True
        return False

    def _openings(self, block: CodeBlock, is_source: IsSource, depth: int) -> Iterator[Opening]:
        variables = _variables_holding(block, is_source)

        def is_path(node: object) -> bool:
            return _carries(node, is_source, variables)

        guarded = set(_calls_with_a_way_round(block))
        for call in block.nodes:
            if isinstance(call, facts.Call):
                for opening in self._of_call(block, call, is_path, depth):
                    if id(call) in guarded and opening.handling is not Handling.WRITTEN:
                        yield Opening(Handling.TESTED, block, call)
                    elif opening.handling is not Handling.TESTED or opening.call is not call:
                        yield opening
        if block.function is None and variables and depth < _MAX_CALLS_DEEP:  # they are globals
            for function in self._queries.blocks_mentioning(variables, [block.path]):
                if function.function and (visible := variables - function.local_bindings.keys()):
                    yield from self._openings(function, _is_one_of(visible), depth + 1)

    def _of_call(self, block: CodeBlock, call: facts.Call, is_path: IsSource, depth: int) -> Iterator[Opening]:
        name = last_name(call.function)
        is_receiver = isinstance(call.function, facts.Attribute) and is_path(call.function.value)
        positions = [position for position, argument in enumerate(call.args) if is_path(argument)]
        keywords = [keyword.name for keyword in call.keywords if is_path(keyword.value)]
        if not (is_receiver or positions or keywords):
            return
        if loader := self._loader(block, call, 0 in positions, keywords):
            yield Opening(Handling.READ, block, call, loader)
        elif name == "open" and (is_receiver or 0 in positions or "file" in keywords):
            modes = [
                *call.args[0 if is_receiver else 1 :][:1],
                *(word.value for word in call.keywords if word.name == "mode"),
            ]
            is_reading = all((text_of(mode) or "").startswith("r") for mode in modes)
            yield Opening(Handling.READ if is_reading else Handling.WRITTEN, block, call)
        elif name in _READING_METHODS and is_receiver:
            yield Opening(Handling.READ, block, call)
        elif name in _WRITING or (name in _COPYING and 1 in positions):
            yield Opening(Handling.WRITTEN, block, call)
        elif name in _TESTING:
            yield Opening(Handling.TESTED, block, call)
        elif depth < _MAX_CALLS_DEEP and name not in _KEEP_THE_FILE and (callee := self._callee(block, call)):
            parameters = [parameter.name for parameter in callee.node.parameters[callee.receiver is not None :]]
            given = {*filter(None, keywords), *(parameters[index] for index in positions if index < len(parameters))}
            yield from self._openings(CodeBlock(block.library, callee.path, callee.node), _is_one_of(given), depth + 1)

    def _loader(
        self, block: CodeBlock, call: facts.Call, is_first: bool, keywords: Sequence[str | None]
    ) -> Loader | None:
        for loader in self._loaders:
            if not (is_first or loader.keyword in keywords):
                continue
            if loader.name.startswith("."):
                if last_name(call.function) == loader.name[1:]:
                    return loader
            elif any(
                f".{name}".endswith(f".{loader.name}")
                for name in self._queries.symbols.dotted_names(block, call.function)
            ):
                return loader
        return None

    def _callee(self, block: CodeBlock, call: facts.Call) -> Definition | None:
        head, *attributes = (facts.dotted(call.function) or "").split(".")
        symbols = self._queries.symbols
        match block.local_bindings.get(head):
            case [facts.Import() as statement]:
                symbol = symbols.imported(block.path, statement)
            case None if head:
                symbol = symbols.name(block.path, head)
            case _:
                return None
        for attribute in attributes:
            symbol = symbols.attribute(symbol, attribute)
        return symbol if isinstance(symbol, Definition) else None


def is_needed(openings: Sequence[Opening]) -> bool:
    """Tell whether code reads a file that it neither writes nor can do without."""
    return {opening.handling for opening in openings} == {Handling.READ}


def _is_one_of(variables: set[str]) -> IsSource:
    return lambda node: isinstance(node, facts.Name) and node.id in variables


def _variables_holding(block: CodeBlock, is_source: IsSource) -> set[str]:
    variables: set[str] = set()
    for node in block.nodes:
        match node:
            case (
                facts.Assign([facts.Name(name), *_], value)
                | facts.Loop(facts.Name(name), value)
                | facts.Clause(facts.Name(name), value)
            ) if _carries(value, is_source, variables):
                variables.add(name)
    return variables


def _carries(node: object, is_source: IsSource, variables: set[str]) -> bool:
    """Tell whether an expression may be the path, or a list that has it."""
    inner: Sequence[object] = ()
    match node:
        case facts.Name(name) if name in variables:
            return True
        case facts.Call(function, arguments) if last_name(function) in _KEEP_THE_FILE:
            is_method = isinstance(function, facts.Attribute) and not arguments
            inner = [function.value] if isinstance(function, facts.Attribute) and is_method else arguments[:1]
        case facts.Conditional(_, first, second):
            inner = [first, second]
        case facts.Chain(["or", *_], operands) | facts.Display(_, operands):
            inner = operands
    return is_source(node) or any(_carries(part, is_source, variables) for part in inner)


def _ends_with(node: object, name: str) -> bool:
    """Tell whether an expression makes a path whose last part is a name."""
    match node:
        case facts.Call(function, [*_, last]) if last_name(function) == "join":
            return _ends_with(last, name)
        case facts.Chain(["/" | "+", *_], [*_, last]) | facts.Formatted([*_, last]):
            return _ends_with(last, name)
    text = node if isinstance(node, str) else text_of(node) or ""
    return f"/{text}".endswith(f"/{name}")


def _calls_with_a_way_round(block: CodeBlock) -> Iterator[int]:
    """Yield the identity of each call whose failure is caught, or whose answer chooses between ways that go on."""
    for node in block.nodes:
        guarded: list[object] = []
        if isinstance(node, facts.Try) and not all(facts.final_raise(arm.body) for arm in node.handlers):
            guarded = [node.body]
        elif isinstance(node, facts.If) and not any(map(facts.final_raise, [node.arms[0].body, node.otherwise])):
            guarded = [arm.test for arm in node.arms]
        elif isinstance(node, facts.Conditional):
            guarded = [node.test]
        yield from (id(call) for call in facts.walk(guarded) if isinstance(call, facts.Call))
