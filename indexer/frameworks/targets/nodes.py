"""Finds the mappings of a config that name something by its dotted path, and makes uses of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import dirname

from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Text, children
from indexer.constructors.uses import NO_REGISTRY, Certainty, Fault, Program, Use
from indexer.frameworks.targets.calls import BuildCall, build_calls
from indexer.frameworks.targets.dialects import LIBRARY_DIALECTS, Dialect
from indexer.frameworks.targets.own_loaders import own_dialects
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

_DOTTED = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)+")
_DOTTED_VALUE = re.compile(rb"""[:=][ \t]*["']?[A-Za-z_]\w*\.[A-Za-z_]""")

KeyTrail = tuple[str, ...]


def is_dotted_path(text: str) -> bool:
    return bool(_DOTTED.fullmatch(text))


@dataclass(frozen=True, eq=False)
class TargetNode:
    """A mapping that has a dialect's key for a path."""

    trail: KeyTrail
    """The keys that lead to it."""
    table: ConfigTable
    dialect: Dialect
    is_handed_over: bool
    """An outer target gets this mapping unbuilt, as `Trainer` gets `loss` here, and may build it in any way or never:

    _target_: shed.Trainer
    _recursive_: false
    loss: {_target_: shed.Hinge}
    """

    @property
    def target(self) -> Text:
        target: Text = self.table[self.dialect.path_key]
        return target

    @property
    def is_dotted(self) -> bool:
        return is_dotted_path(self.target)


class Targets:
    """Finds a config's target nodes, and tells from the tree's calls that build them which arguments each gets."""

    def __init__(self, queries: CodeQueries, home: str, scripts_loading: Callable[[str], Sequence[str]]) -> None:
        """`home` is the directory from which programs are run. `scripts_loading` gives a config's known scripts."""
        self._scripts_loading = scripts_loading
        self._queries = queries
        self._home = home
        self._calls: dict[Dialect, list[BuildCall]] = {}

    @cached_property
    def _dialects(self) -> list[Dialect]:
        known_keys = {dialect.path_key for dialect in LIBRARY_DIALECTS}
        own = [dialect for dialect in own_dialects(self._queries) if dialect.path_key not in known_keys]
        return [*LIBRARY_DIALECTS, *own]

    def may_be_in(self, data: bytes) -> bool:
        """Tell whether a file's text is worth parsing for targets."""
        return bool(_DOTTED_VALUE.search(data)) and any(dialect.path_key.encode() in data for dialect in self._dialects)

    def is_marked(self, data: bytes) -> bool:
        """Tell whether text that does not parse is surely meant as a config, and not as a template for one."""
        lines = (line.lstrip(b" \t-") for line in data.splitlines())
        marks = tuple(f"{dialect.path_key}:".encode() for dialect in LIBRARY_DIALECTS)
        return b"{{" not in data and any(line.startswith(marks) for line in lines)

    def nodes(self, value: ConfigValue, trail: KeyTrail = (), *, is_handed_over: bool = False) -> Iterator[TargetNode]:
        """Yield the mappings in a config that have a path, outermost first."""
        if isinstance(value, ConfigTable) and (dialect := self._dialect_of(value)):
            yield TargetNode(trail, value, dialect, is_handed_over)
            calls = (call for call in self._calls_of(dialect) if call.may_build(trail))
            is_recursive = value.get(dialect.recursive_key, True) is True and all(call.is_recursive for call in calls)
            is_handed_over = is_handed_over or not is_recursive
        for key, child in value.items() if isinstance(value, ConfigTable) else enumerate(children(value)):
            if isinstance(child, ConfigTable | list):
                yield from self.nodes(child, (*trail, str(key)), is_handed_over=is_handed_over)

    def _dialect_of(self, table: ConfigTable) -> Dialect | None:
        for dialect in self._dialects:
            target = table.get(dialect.path_key)
            if not isinstance(target, Text):
                continue
            # Under a common word `weights.pth` has the form of a dotted path too, but not that of a class's name.
            is_class_name = target.rpartition(".")[2][:1].isupper()
            if not dialect.is_common_word or is_class_name or dialect.arguments_key in table:
                return dialect
        return None

    def _calls_of(self, dialect: Dialect) -> list[BuildCall]:
        if dialect not in self._calls:
            self._calls[dialect] = build_calls(self._queries, dialect)
        return self._calls[dialect]

    def is_built(self, dialect: Dialect, trail: Sequence[str]) -> bool:
        """Tell whether some call is known to build the mapping at a trail, or a mapping around it."""
        calls = [call for call in self._calls_of(dialect) if not call.is_by_hand]
        return any(call.surely_builds(trail[:length]) for call in calls for length in range(1, len(trail) + 1))

    def use(self, node: TargetNode) -> Use:
        """Return the call that a node stands for. Its keywords are open unless nothing else can add to them."""
        target, dialect = node.target, node.dialect
        program = Program(scripts=tuple(self._scripts_loading(target.place.file)))
        use = Use(registry=NO_REGISTRY, name=target, arguments=None, place=target.place, program=program)
        if node.is_handed_over:  # it may never be built, so a wrong path is only a warning
            return replace(use, certainty=Certainty.LIKELY)
        calls = [call for call in self._calls_of(dialect) if call.may_build(node.trail)]
        keywords = _keywords(node)
        if keywords is None or any(call.is_by_hand for call in calls):
            return use  # the path is checked, but not the arguments
        keywords.place = target.place
        keywords.is_open |= not self._is_complete(node, calls)
        keywords.update(dict.fromkeys(self.added_keywords(node), UNKNOWN))
        listed = node.table.get(dialect.positional_key, [])
        if isinstance(listed, list) and not any(call.has_positional for call in calls):
            return replace(use, arguments=keywords, positional=(UNKNOWN,) * len(listed))
        return replace(use, arguments=keywords, positional=(GAP,))  # not even their number is known

    def added_keywords(self, node: TargetNode) -> list[str]:
        """Return the keywords that the calls which may build a node pass themselves."""
        calls = (call for call in self._calls_of(node.dialect) if call.may_build(node.trail))
        return sorted({name for call in calls for name in call.keywords})

    def _is_complete(self, node: TargetNode, calls: Sequence[BuildCall]) -> bool:
        """Tell whether we know every keyword that a node's target gets, so that a missing one is a fault."""
        dialect, trail = node.dialect, node.trail
        if dialect.is_complete:
            return True
        if node.table.get(dialect.partial_key, False) is not False or any(call.has_unknown_keywords for call in calls):
            return False
        for length in range(len(trail)):
            # A keyword for a part around it is merged in depth.
            outer_calls = (call for call in self._calls_of(dialect) if call.may_build(trail[:length]))
            if any(trail[length] in call.keywords for call in outer_calls):
                return False
        return self.is_built(dialect, trail)

    def module_fault(self, node: TargetNode) -> Fault | None:
        """Return the fault of a path that ends at a module, which cannot be called."""
        symbols, target = self._queries.symbols, node.target
        package_name, _, name = target.rpartition(".")
        import_path = [dirname(target.place.file), self._home]
        found = symbols.find_module(target, target.place.file, import_path)
        package = symbols.find_module(package_name, target.place.file, import_path)
        if not found or not package:
            return None
        if found.rest or not found.module.path:  # the target goes on past the module, or that has no file
            return None
        if package.module.path:  # it may put a function in the place of the module that has its name
            binders = [*symbols.bindings(package.module.path, name), *symbols.bindings(package.module.path, "*")]
            if not all(map(_imports_submodule, binders)):
                return None
        problem = f"{target} is a module, which cannot be called"
        return Fault("unknown-name", target.place, str(target), problem, "name a class or a function in it")


def _imports_submodule(statement: facts.Statement) -> bool:
    """Tell whether a statement has the form `from . import name`."""
    return isinstance(statement, facts.Import) and not statement.module


def _keywords(node: TargetNode) -> ConfigTable | None:
    """Return the arguments as the class gets them, or None if they cannot be told."""
    dialect = node.dialect
    if dialect.arguments_key is None:
        given = node.table.without(dialect.path_key, *dialect.own_keys)
    else:
        given = node.table.get(dialect.arguments_key, ConfigTable())
    if not dialect.has_known_arguments or not isinstance(given, ConfigTable):
        return None
    keywords = given.copy()
    for key, value in given.items():
        # jsonargparse takes `a.b` for a key of the argument `a`, and `a+` for more items of it.
        if dialect.arguments_key and ("." in str(key) or str(key).endswith("+")):
            del keywords[key]
        # A part with a path of its own arrives as an object, and a placeholder as whatever fills it.
        elif isinstance(value, ConfigTable | list) or (isinstance(value, str) and ("${" in value or value == "???")):
            keywords[key] = UNKNOWN
    return keywords
