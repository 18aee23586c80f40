"""Splits a Python file into its module-level code and its functions, so that only the wanted bodies are parsed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from indexer.plumbing.dataclass import dataclass
from indexer.source import facts
from indexer.workspace.library import Library


@dataclass(frozen=True, eq=False)
class CodeBlock:
    """One function or method, with the functions nested in it; or all of a file that lies outside any function."""

    library: Library
    path: str
    function: facts.FunctionDef | None = None
    class_name: str = ""
    """The class of which the function is a method."""

    @cached_property
    def body(self) -> facts.Block:
        """The statements. Asking for those of a function may parse it."""
        if self.function:
            return self.library.body(self.path, self.function) or []
        file_facts = self.library.facts(self.path)
        return file_facts.body if isinstance(file_facts, facts.FileFacts) else []

    @cached_property
    def nodes(self) -> list[object]:
        """Every statement and expression, in source order."""
        if self.function:
            return list(facts.walk(self.body))
        return list(_walk_outside_functions(self.body))

    @cached_property
    def local_bindings(self) -> dict[str, list[facts.Statement | facts.Parameter]]:
        """What binds each local variable. It is empty for module-level code, whose names are global."""
        if self.function is None:
            return {}
        bindings: dict[str, list[facts.Statement | facts.Parameter]] = defaultdict(list)
        global_names: list[str] = []
        for node in [*self.function.parameters, *self.nodes]:
            if isinstance(node, facts.Parameter):
                bindings[node.name].append(node)
            elif isinstance(node, facts.Declare) and node.kind == "global":
                global_names += node.names
            elif isinstance(node, facts.Statement):
                for name in facts.bound_names(node):
                    bindings[name].append(node)
        return {name: binders for name, binders in bindings.items() if name not in global_names}

    @property
    def receiver(self) -> str | None:
        """The name of a method's first parameter, which is `self` by custom."""
        if not (self.function and self.class_name and self.function.parameters):
            return None
        is_static = any(decorator.value == facts.Name("staticmethod") for decorator in self.function.decorators)
        return None if is_static else self.function.parameters[0].name

    @cached_property
    def names_used(self) -> set[str]:
        """The global variables and the attributes that the code uses. To import a name is not to use it."""
        if self.function:
            return set(self.function.words.replace(".", " ").split())
        variables = {node.id for node in self.nodes if isinstance(node, facts.Name)}
        return variables | {node.name for node in self.nodes if isinstance(node, facts.Attribute)}

    def may_mention(self, names: set[str]) -> bool:
        """Tell, without parsing a body, whether the code may use one of these as a variable or an attribute."""
        if self.function is None:
            return True
        return not names.isdisjoint(self.names_used)


def code_blocks(library: Library, path: str) -> list[CodeBlock]:
    """Return the module-level code of a file, and then each of its functions and methods."""
    module = CodeBlock(library, path)
    functions = [CodeBlock(library, path, function, class_name) for function, class_name in _functions(module.body, "")]
    return [module, *functions]


def _functions(block: facts.Block, class_name: str) -> Iterator[tuple[facts.FunctionDef, str]]:
    for statement in facts.statements(block):
        if isinstance(statement, facts.FunctionDef):
            yield statement, class_name
        elif isinstance(statement, facts.ClassDef):
            yield from _functions(statement.body, statement.name)


def _walk_outside_functions(block: facts.Block) -> Iterator[object]:
    """Like `facts.walk`, but of a function it enters only what its `def` evaluates."""
    pending: list[object] = [block]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            yield node
        if isinstance(node, facts.FunctionDef):
            pending += [node.parameters, node.decorators]
        elif isinstance(node, (tuple, list)):
            pending.extend(reversed(node))
