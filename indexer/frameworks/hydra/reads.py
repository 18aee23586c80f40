"""Finds the keys that code reads from an app's config, and checks that something gives them.

@hydra.main(config_path="conf", config_name="config")
def main(cfg):
    train(cfg.model)

def train(model):
    print(model.widht)      # reads model.widht
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping

from indexer.configs import formats
from indexer.configs.formats.python_file import parse_python
from indexer.configs.tree import ConfigError, Place
from indexer.constructors.uses import Certainty, Fault, UseEvent
from indexer.frameworks.hydra.resolving import spell
from indexer.frameworks.hydra.survey import Survey
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import key_path, last_name, text_of
from indexer.lookups.queries import CodeQueries
from indexer.lookups.symbols import Definition, Symbol
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import suggest
from indexer.plumbing.paths import relative
from indexer.source import facts

_MAX_CALLS_DEEP = 4
_MERGERS = ("merge_with", "merge_with_dotlist", "update", "setdefault", "__setattr__", "__setitem__")
"""The methods of a config that add keys to it."""
_MERGING_FUNCTIONS = ("omegaconf.OmegaConf.update", "omegaconf.OmegaConf.unsafe_merge", "builtins.setattr")

Keys = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ConfigRead:
    keys: Keys
    block: CodeBlock
    written: Keys
    """The variable and the keys after it, as the code spells them."""

    def place(self) -> Place:
        """Return where the function first spells the last key. An attribute has no position among the facts."""
        path = self.block.path
        first_line, last_line = lines_of(self.block)
        try:
            text = formats.decode(path, self.block.library.content(path))
            module = ast.Module(parse_python(path, text), [])
        except ConfigError:  # it is written for a later Python than ours
            return Place(path, first_line)
        nodes = (node for node in ast.walk(module) if isinstance(node, ast.Attribute | ast.Subscript))
        reads = [node for node in nodes if first_line <= node.lineno <= last_line and _spelling(node) == self.written]
        if not reads:
            return Place(path, first_line)
        first = min(reads, key=lambda node: (node.lineno, node.col_offset))
        line = first.end_lineno or first.lineno
        up_to_end = text.split("\n")[line - 1].encode()[: first.end_col_offset].decode(errors="ignore")
        column = max(up_to_end.rfind(self.keys[-1]), 0) + 1
        return Place(path, line, column, line, column + len(self.keys[-1]))


def lines_of(block: CodeBlock) -> tuple[int, int]:
    """Return the first and the last line of a function."""
    number = block.function.number if block.function else 0
    extents = block.library.sketch(block.path).functions
    if not 0 < number <= len(extents):
        return 1, sys.maxsize
    return extents[number - 1][0], extents[number - 1][1]


def _spelling(node: ast.expr) -> Keys:
    match node:
        case ast.Attribute(owner, key) | ast.Subscript(owner, ast.Constant(str(key))):
            return (*_spelling(owner), key)
        case ast.Name(variable):
            return (variable,)
    return ("",)


class ConfigFlow:
    """Follows the config from an app's function into the functions that it is handed to."""

    def __init__(self, queries: CodeQueries, task: CodeBlock) -> None:
        self._queries = queries
        self._followed: set[tuple[CodeBlock, str, Keys]] = set()
        self.reads: list[ConfigRead] = []
        self.variables: dict[CodeBlock, dict[str, Keys]] = defaultdict(dict)
        """In each function, the variables that hold a part of the config."""
        self.changed: set[Keys] = set()
        """The parts to which the code adds keys that we cannot name."""
        self.tested_keys: set[str] = set()
        """The keys that the code asks about, and so knows to be optional."""
        if task.function and task.function.parameters:
            self._follow(task, task.function.parameters[0].name, (), 0)

    def _follow(self, block: CodeBlock, parameter: str, keys: Keys, depth: int) -> None:
        # A variable that is assigned again may hold another config by the time that it is read.
        if (block, parameter, keys) in self._followed or len(block.local_bindings.get(parameter, ())) != 1:
            return
        self._followed.add((block, parameter, keys))
        variables = {parameter: keys}
        not_read: set[int] = set()
        for node in block.nodes:
            self._note_test(node)
            if isinstance(node, facts.Try):
                not_read.update(map(id, facts.walk(node.body)))
            elif isinstance(node, facts.Assign):
                not_read.update(map(id, node.targets))
                self._note_assignment(block, node, variables)
            elif isinstance(node, facts.Call):
                not_read.add(id(node.function))
                self._note_call(block, node, variables, depth)
            elif isinstance(node, facts.Attribute | facts.Subscript) and id(node) not in not_read:
                read = _keys_of(node, variables)
                if read and not read[-1].startswith("_"):  # which may be a method of OmegaConf's
                    self.reads.append(ConfigRead(read, block, key_path(node)))
        self.variables[block].update(variables)

    def _note_test(self, node: object) -> None:
        match node:
            case facts.Chain(["in" | "not in"], [facts.Constant(str(key)), _]):
                self.tested_keys.add(key)
            case facts.Call(callee, arguments) if last_name(callee) in ("get", "hasattr", "getattr", "select"):
                texts = filter(None, map(text_of, arguments))
                self.tested_keys.update(key for text in texts for key in text.split("."))

    def _note_assignment(self, block: CodeBlock, assignment: facts.Assign, variables: dict[str, Keys]) -> None:
        match assignment:
            case facts.Assign([facts.Name(name)], value) if value and len(block.local_bindings.get(name, ())) == 1:
                if (keys := _keys_of(value, variables)) is not None:
                    variables[name] = keys
            case facts.Assign([facts.Attribute(owner) | facts.Subscript(owner) as target]):
                keys = _keys_of(target, variables)
                if (changed := keys if keys is not None else _keys_of(owner, variables)) is not None:
                    self.changed.add(changed)

    def _note_call(self, block: CodeBlock, call: facts.Call, variables: Mapping[str, Keys], depth: int) -> None:
        if isinstance(call.function, facts.Attribute) and call.function.name in _MERGERS:
            keys = _keys_of(call.function.value, variables)
            if keys is not None:
                self.changed.add(keys)
        handed: dict[int | str, Keys] = {}
        for position, argument in enumerate(call.args):
            if isinstance(argument, facts.Starred):
                break
            if (keys := _keys_of(argument, variables)) is not None:
                handed[position] = keys
        for keyword in call.keywords:
            if keyword.name and (keys := _keys_of(keyword.value, variables)) is not None:
                handed[keyword.name] = keys
        if 0 in handed and self._queries.symbols.dotted_names(block, call.function).intersection(_MERGING_FUNCTIONS):
            self.changed.add(handed[0])
        callee = self._callee(block, call.function) if handed and depth < _MAX_CALLS_DEEP else None
        if callee and callee.function:
            for position, parameter in enumerate(callee.function.parameters):
                keys = handed.get(parameter.name, None if parameter.kind == "keyword" else handed.get(position))
                if keys is not None and parameter.kind not in ("*", "**"):
                    self._follow(callee, parameter.name, keys, depth + 1)

    def _callee(self, block: CodeBlock, expression: facts.Expression) -> CodeBlock | None:
        """Return the plain function of the tree that an expression names."""
        variable, *attributes = key_path(expression)
        if not facts.dotted(expression) or variable in block.local_bindings:
            return None
        symbol: Symbol | None = self._queries.symbols.name(block.path, variable)
        for attribute in attributes:
            symbol = self._queries.symbols.attribute(symbol, attribute)
        if not isinstance(symbol, Definition) or symbol.receiver or symbol.path not in block.library.names:
            return None
        blocks = self._queries.blocks(symbol.path)
        return next((other for other in blocks if other.function == symbol.node and not other.class_name), None)


def _keys_of(expression: facts.Expression, variables: Mapping[str, Keys]) -> Keys | None:
    """Return the keys of the part of the config that an expression is, if it is one."""
    match expression:
        case facts.Name(name):
            return variables.get(name)
        case facts.Attribute(owner, key) | facts.Subscript(owner, facts.Constant(str(key))):
            keys = _keys_of(owner, variables)
            return None if keys is None else (*keys, key)
    return None


def read_events(flow: ConfigFlow, survey: Survey, queries: CodeQueries) -> Iterator[UseEvent]:
    """Yield a warning for each key that is read, and that no composition, command or assignment gives."""
    for read in flow.reads:
        *parent, key = read.keys
        is_changed = any(read.keys[: len(changed)] == changed for changed in flow.changed)
        if is_changed or key in flow.tested_keys or survey.is_typed(read.keys) or survey.may_give(read.keys):
            continue
        siblings = survey.keys_in(tuple(parent))
        if siblings is None:
            continue
        place = read.place()
        if survey.sweeps_by_code:
            yield Doubt(Reason.CHANGED_BY_CODE, place.location(), f"the key {key!r}", "the sweeper's function")
            continue
        if setter := queries.sets(key):
            yield Doubt(Reason.CHANGED_BY_CODE, place.location(), f"the key {key!r}", relative(setter.path))
            continue
        suggestion = suggest(key, siblings)
        yield Fault(
            "unknown-key",
            place,
            spell(read.keys),
            f"no config gives the key {spell(read.keys)!r}",
            suggestion.question or "add it to the config",
            certainty=Certainty.LIKELY,
            suggestion=suggestion,
        )
