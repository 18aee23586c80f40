"""The variables of the code that leads to a script's parser."""

from __future__ import annotations

from dataclasses import field

from indexer.launches.parsers import UNSEEN, DeclaredParser, Option
from indexer.lookups.blocks import CodeBlock
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts


@dataclass(frozen=True)
class ImportedName:
    """What an import binds, by its absolute dotted name. It is looked for only once it matters."""

    dotted: str
    importer: str


@dataclass(frozen=True, eq=False)
class ScopedFunction:
    definition: facts.FunctionDef
    scope: ParserScope


@dataclass(frozen=True)
class Subcommands:
    """What `add_subparsers` returns."""

    parser: DeclaredParser
    option: Option


@dataclass(frozen=True)
class Leftovers:
    """The words that `parse_known_args` hands back."""

    parser: DeclaredParser


@dataclass(eq=False)
class ParserScope:
    """The variables of a module, or of one call of a function. A constant is itself, and any sequence a tuple."""

    block: CodeBlock
    outer: ParserScope | None = None
    variables: dict[str, object] = field(default_factory=dict)
    returned: list[object] = field(default_factory=list)
    branch: object = None
    """Stands for the branch or the loop that is being followed. It is None outside any."""
    bound_in: dict[str, object] = field(default_factory=dict)
    """The branch in which each variable was last bound."""

    def holder(self, name: str) -> ParserScope | None:
        """Return the scope that has a variable: this one, or one around it."""
        if name in self.variables:
            return self
        return self.outer.holder(name) if self.outer else None

    def bind(self, name: str, value: object) -> None:
        """Set a variable. If an earlier value may still be there afterwards, we cannot tell which it has."""
        earlier = self.variables.get(name, value)
        is_replaced = self.branch is None or self.bound_in.get(name) is self.branch
        if not is_replaced and earlier != value:
            lose_sight_of(earlier)
            lose_sight_of(value)
            value = value if isinstance(value, DeclaredParser | ImportedName | ScopedFunction) else UNSEEN
        self.variables[name] = value
        self.bound_in[name] = self.branch


def holds_parser(value: object) -> bool:
    if isinstance(value, tuple):
        return any(map(holds_parser, value))
    return isinstance(value, DeclaredParser | Subcommands)


def lose_sight_of(value: object) -> None:
    """Note that a value goes where we do not follow it, so that any parser in it may be added to."""
    if isinstance(value, DeclaredParser):
        value.is_open = True
    elif isinstance(value, Subcommands):
        value.parser.is_open = True
    elif isinstance(value, tuple):
        for item in value:
            lose_sight_of(item)
