"""Finds where a tree merges config files, and runs the code that leads there to learn the defaults."""

from collections.abc import Iterator
from posixpath import dirname

from indexer.configs.tree import ConfigTable
from indexer.frameworks.yacs.defaults import DeclaredNode, Defaults, Unread
from indexer.frameworks.yacs.interpreter import MERGE, MergeCall, NodeInterpreter, Override
from indexer.interpreter.trace import Site
from indexer.interpreter.values import External, Function, Gap, Instance, Module, Unknown, Value, tick
from indexer.launches.calling import called_name
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.queries import CallSite, CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.stack import deep_recursion
from indexer.source import facts
from indexer.workspace.library import Library
from indexer.zoo.scripts import Scripts

_MAX_CALLERS_DEEP = 4
"""How many calls may lie between the code that makes the defaults and the merge."""


@dataclass(frozen=True, eq=False)
class Merge:
    """A call of `merge_from_file`, with the defaults that it has when it is reached from one piece of code."""

    call: CallSite
    defaults: Defaults
    start: CodeBlock
    """The code that was run to get there."""
    config: str | None = None
    """The file that is merged, if the code says which."""
    override: Override | None = None

    def as_merged(self, config: ConfigTable) -> tuple[Defaults, ConfigTable] | None:
        """Return the defaults and the config as they reach yacs, or None if a subclass's merge cannot be followed."""
        if self.override is None:
            return self.defaults, config
        with deep_recursion():
            merged = self.override(config)
        if merged is None:
            return None
        defaults, passed_on = merged
        return defaults, _only_keys_of(passed_on.top, config)


@dataclass(frozen=True)
class _Run:
    calls: list[MergeCall]
    started_at: int
    """The time by which its imports were done. A node that is older is a global."""


class MergeFinder:
    def __init__(self, library: Library, queries: CodeQueries, scripts: Scripts) -> None:
        self._library = library
        self._queries = queries
        self._scripts = scripts
        self._interpreter: NodeInterpreter
        self._followed: set[str] = set()
        self._runs: dict[CodeBlock, _Run] = {}

    def find(self) -> list[Merge]:
        """Return the merges of the tree.

        Installed packages are costly, so one is followed only once some defaults turn out to come from it.
        """
        # A method of the same name belongs to a node's class, and merges only what its callers give it.
        calls = [call for call in self._queries.method_calls(MERGE) if called_name(call.block) != MERGE]
        if not calls:
            return []
        with deep_recursion():
            while True:
                self._interpreter = NodeInterpreter(self._library, self._followed)
                self._runs = {}
                merges = [merge for call in calls for merge in self._merges_at(call)]
                packages = {package for merge in merges for package in _unread_packages(merge.defaults.top)}
                installed = {package for package in packages if self._interpreter.is_installed(External(package))}
                if installed <= self._followed:
                    return merges
                self._followed |= installed

    def _merges_at(self, call: CallSite) -> list[Merge]:
        merges = self._reaching(call, call.block, _MAX_CALLERS_DEEP)
        if merges is None:
            return [Merge(call, Defaults(DeclaredNode(unread=Unread())), call.block)]
        return merges

    def _reaching(self, call: CallSite, start: CodeBlock, depth: int) -> list[Merge] | None:
        """Return the merges that a call makes when some code is run, or None if the run never gets there.

        A node that is a parameter or a global may be made or extended by that code's callers, so then those are run.
        """
        run = self._run(start)
        reached = [found for found in run.calls if found.site == Site(call.path, call.site)]
        if not reached:
            return None
        if depth and any(found.defaults and found.made_at < run.started_at for found in reached):
            merges: list[Merge] = []
            for caller in self._callers(start):
                merges += self._reaching(call, caller, depth - 1) or []
            if merges:
                return merges
        return [Merge(call, found.defaults, start, found.config, found.override) for found in reached if found.defaults]

    def _callers(self, block: CodeBlock) -> Iterator[CodeBlock]:
        """Yield the code that mentions a function's name, in the files that may import it."""
        if block.function is None:
            return
        spellings = self._queries.spellings(called_name(block))
        holders = self._queries.files_holding(*sorted(spellings))
        importers = [path for path in holders if self._scripts.may_import(path, block.path)]
        for other in self._queries.blocks_mentioning(spellings, importers):
            if other is not block and not spellings.isdisjoint(other.names_used):
                yield other

    def _run(self, block: CodeBlock) -> _Run:
        """Run a function, or a file, as a program of its own."""
        if block not in self._runs:
            interpreter = self._interpreter
            earlier = len(interpreter.merge_calls)
            started_at = 0
            with interpreter.program(block.path, dirname(block.path)) as program:
                owners = [program]
                module = interpreter.import_file(block.path)
                started_at = tick()
                if block.function:
                    self._call(block, block.function, module)
                else:
                    owners.append(module)
                    interpreter.run_top_level(_main_statements(block.body), module.scope)
            calls = [call for call in interpreter.merge_calls if call.owner in owners]
            self._runs[block] = _Run(calls, started_at)
            if any(0 < call.made_at < started_at for call in interpreter.merge_calls[earlier:]):
                # What this program went on to do to a global node must not show in the next.
                self._interpreter = NodeInterpreter(self._library, self._followed)
        return self._runs[block]

    def _call(self, block: CodeBlock, definition: facts.FunctionDef, module: Module) -> None:
        """Call a function or a method with arguments that are all unknown."""
        arguments: list[Value] = []
        if block.receiver and facts.Name("staticmethod") not in facts.walk(definition.decorators):
            # A subclass may override any method, so `self` knows only what this call stores in it.
            receiver = Instance(External("builtins.object"), [], {}, self._interpreter.new_dict(is_namespace=True))
            receiver.attributes.gap = Gap()
            arguments.append(receiver)
        function = Function(f"{module.name}.{definition.name}", definition, module.scope)
        self._interpreter.call(function, arguments, {"**": Unknown()})


def _main_statements(module_body: facts.Block) -> list[facts.Statement]:
    """Return the statements under `if __name__ == "__main__"`, which importing a file leaves out."""
    arms = (statement.arms[0] for statement in module_body if isinstance(statement, facts.If))
    return [statement for arm in arms if _is_main_test(arm.test) for statement in arm.body]


def _is_main_test(test: facts.Expression) -> bool:
    return isinstance(test, facts.Chain) and list(test.operators) == ["=="] and "__name__" in facts.words(test)


def _unread_packages(section: DeclaredNode) -> Iterator[str]:
    """Yield the packages that make or change a node."""
    if section.unread and section.unread.package:
        yield section.unread.package
    for inner in section.keys.values():
        if isinstance(inner, DeclaredNode):
            yield from _unread_packages(inner)


def _only_keys_of(section: DeclaredNode, config: ConfigTable) -> ConfigTable:
    kept = config.without(*(key for key in config if key not in section.keys))
    for key, value in kept.items():
        if isinstance(value, ConfigTable) and isinstance(inner := section.keys[key], DeclaredNode):
            kept[key] = _only_keys_of(inner, value)
    return kept
