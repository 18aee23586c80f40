"""What one file says, as plain records that depend on its bytes alone.

A `site` numbers a place in the file. Positions are costly, so they are looked up only for sites that get a finding.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

OUTLINE = 0
WHOLE = 2**20 - 1
"""The views of a file: with its function bodies cut, and entire. A small number is that one function alone."""
PLAIN = WHOLE - 1
"""The view in which the sites of a file's plain statements are numbered. Their facts come with the outline's."""


def make_site(view: int, position: int) -> int:
    """Return the site for a position among the sites of one view."""
    return position * (WHOLE + 1) + view


def split_site(site: int) -> tuple[int, int]:
    """Return the view that a site was numbered in, and its position there."""
    return site % (WHOLE + 1), site // (WHOLE + 1)


# These are named tuples because a build makes several hundred thousand of them.


class Constant(NamedTuple):
    value: str | int | float | bool | None
    site: int = -1
    """Only text has one."""


class Name(NamedTuple):
    id: str


class Attribute(NamedTuple):
    value: Expression
    name: str


class Subscript(NamedTuple):
    value: Expression
    key: Expression


class Slice(NamedTuple):
    bounds: Sequence[Expression | None]


class Keyword(NamedTuple):
    name: str | None
    value: Expression
    site: int = -1


class Call(NamedTuple):
    function: Expression
    args: Sequence[Expression]
    keywords: Sequence[Keyword]
    site: int


class Starred(NamedTuple):
    value: Expression


class Display(NamedTuple):
    kind: Literal["list", "tuple", "set"]
    items: Sequence[Expression]


class DictItem(NamedTuple):
    key: Expression | None
    value: Expression
    site: int


class DictDisplay(NamedTuple):
    items: Sequence[DictItem]


class FormattedValue(NamedTuple):
    value: Expression
    conversion: str
    spec: Formatted | None


class Formatted(NamedTuple):
    parts: Sequence[str | FormattedValue]


class Chain(NamedTuple):
    """Operands joined by operators of one precedence. Flat, so that a long sum needs no deep recursion."""

    operators: Sequence[str]
    operands: Sequence[Expression]


class Unary(NamedTuple):
    operator: str
    operand: Expression


class Conditional(NamedTuple):
    test: Expression
    body: Expression
    otherwise: Expression


class Parameter(NamedTuple):
    name: str
    kind: Literal["positional", "either", "*", "keyword", "**"]
    annotation: Expression | None
    default: Expression | None


class Lambda(NamedTuple):
    parameters: Sequence[Parameter]
    body: Expression


class Clause(NamedTuple):
    target: Expression
    iterable: Expression
    conditions: Sequence[Expression]


class Comprehension(NamedTuple):
    kind: Literal["list", "set", "generator", "dict"]
    element: Expression
    """For a dict, the tuple of key and value."""
    clauses: Sequence[Clause]


class Walrus(NamedTuple):
    name: str
    value: Expression


class Yield(NamedTuple):
    value: Expression
    is_from: bool


class Quoted(NamedTuple):
    """An annotation that was written inside a string."""

    value: Expression


class Opaque(NamedTuple):
    """An expression whose value is never worked out, such as `await x` or a bytes literal."""

    text: str


Expression = (
    Constant | Name | Attribute | Subscript | Slice | Call | Starred | Display | DictDisplay | Formatted | Chain
    | Unary | Conditional | Lambda | Comprehension | Walrus | Yield | Quoted | Opaque
)  # fmt: skip


class Import(NamedTuple):
    """`import module as alias`, or one name of `from module import name as alias`. The name may be `*`."""

    module: str
    level: int
    name: str | None
    alias: str | None
    site: int = -1


class Assign(NamedTuple):
    targets: Sequence[Expression]
    value: Expression | None
    annotation: Expression | None = None
    doc: str | None = None
    site: int = 0


class Augment(NamedTuple):
    target: Expression
    operator: str
    value: Expression


class Evaluate(NamedTuple):
    value: Expression


class Exit(NamedTuple):
    kind: Literal["return", "raise", "break", "continue"]
    value: Expression | None = None


class Assert(NamedTuple):
    test: Expression


class Delete(NamedTuple):
    target: Expression


class Declare(NamedTuple):
    kind: Literal["global", "nonlocal"]
    names: Sequence[str]


class Arm(NamedTuple):
    test: Expression
    body: Block
    name: str | None = None
    """In a `try`, where `test` is the type that is caught: the name after `as`."""


class If(NamedTuple):
    arms: Sequence[Arm]
    otherwise: Block


class Loop(NamedTuple):
    """A `for` over `source`, or with no target a `while` on it."""

    target: Expression | None
    source: Expression
    body: Block
    otherwise: Block


class Try(NamedTuple):
    body: Block
    handlers: Sequence[Arm]
    otherwise: Block
    final: Block


class With(NamedTuple):
    """Several managers in one statement are nested."""

    manager: Expression
    target: Expression | None
    body: Block


class Decorator(NamedTuple):
    value: Expression
    site: int


class FunctionDef(NamedTuple):
    name: str
    parameters: Sequence[Parameter]
    returns: Expression | None
    decorators: Sequence[Decorator]
    doc: str | None
    is_async: bool
    words: str
    """The dotted names in its body, and `import` and `yield` if it has them, joined by spaces.

    Those of its own local variables may be left out.
    """
    body: Block | None
    """None if the outline lacks it. The view of the file that has this `number` then holds it."""
    number: int


class ClassDef(NamedTuple):
    name: str
    bases: Sequence[Expression]
    keywords: Sequence[Keyword]
    decorators: Sequence[Decorator]
    doc: str | None
    body: Block
    site: int


Statement = (
    Import | Assign | Augment | Evaluate | Exit | Assert | Delete | Declare | If | Loop | Try | With
    | FunctionDef | ClassDef
)  # fmt: skip
Block = Sequence[Statement]


class FileFacts(NamedTuple):
    doc: str | None
    body: Block


class Unreadable(NamedTuple):
    problem: str
    line: int = 1
    column: int = 1


NEEDS_THE_FILE = Unreadable("this part of the file cannot be read alone")
"""An answer that is never shown: the whole file is tried next."""


class Positions(NamedTuple):
    spans: Sequence[Sequence[int]]
    """The first line, column and last line of each site, in the order of their numbers."""


class Validity(NamedTuple):
    """Whether Python takes the function bodies that a file's sketch has only skimmed."""

    is_valid: bool


Answer = FileFacts | Unreadable | Positions | Validity


_PARTS = (Keyword, DictItem, FormattedValue, Parameter, Clause, Arm, Decorator)
RECORDS: tuple[type, ...] = (*get_args(Expression), *get_args(Statement), *get_args(Answer), *_PARTS)

_COMPOUND = (tuple, list)


def _are_equal(one: tuple[object, ...], other: object) -> bool:
    """Compare the types too. As plain tuples, `Name("k")` and `Opaque("k")` would be equal."""
    return type(one) is type(other) and tuple.__eq__(one, other)


for _record in RECORDS:
    setattr(_record, "__eq__", _are_equal)  # noqa: B010
    setattr(_record, "__ne__", object.__ne__)  # noqa: B010


def walk(node: object) -> Iterator[object]:
    """Yield every record in and below `node`, a record or a sequence of them, in source order."""
    pending = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, _COMPOUND):
            if type(item) is not list:
                yield item
            pending += item[::-1]


def statements(block: Block) -> Iterator[Statement]:
    """Yield the statements of one scope, with those inside its branches and loops."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            for arm in statement.arms:
                yield from statements(arm.body)
            yield from statements(statement.otherwise)
        elif isinstance(statement, Loop):
            yield from statements([*statement.body, *statement.otherwise])
        elif isinstance(statement, With):
            yield from statements(statement.body)
        elif isinstance(statement, Try):
            yield from statements(statement.body)
            for arm in statement.handlers:
                yield from statements(arm.body)
            yield from statements([*statement.otherwise, *statement.final])


def final_raise(block: Block) -> Exit | None:
    """Return the `raise` that a block ends with, if it does."""
    if block and isinstance(block[-1], Exit) and block[-1].kind == "raise":
        return block[-1]
    return None


def dotted(node: object) -> str | None:
    """Return `a.b.c` if the expression is only that, and otherwise None."""
    parts = []
    while isinstance(node, Attribute):
        parts.append(node.name)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, Name) else None


def words(node: object) -> set[str]:
    """Return the dotted names that a piece of code mentions. An attribute of anything else is `.name`."""
    found: set[str] = set()
    pending = [node]
    while pending:
        item = pending.pop()
        if not isinstance(item, _COMPOUND):
            continue
        if isinstance(item, (Name, Attribute)) and (name := dotted(item)):
            found.add(name)
        elif isinstance(item, Attribute):
            found.add("." + item.name)
            pending.append(item.value)
        elif isinstance(item, FunctionDef):
            found.update(item.words.split())
            pending += [item.parameters, item.returns, item.decorators]
        elif isinstance(item, Import):
            found.update(("import", item.name or item.module))
        elif isinstance(item, Yield):
            found.add("yield")
            pending.append(item.value)
        else:
            pending.extend(item)
    return found


def yields(node: object) -> bool:
    """Tell whether a function with this body is a generator. What a function inside it does has no part in that."""
    if isinstance(node, Yield):
        return True
    return isinstance(node, _COMPOUND) and not isinstance(node, (FunctionDef, Lambda)) and any(map(yields, node))


def bound_names(statement: Statement) -> list[str]:
    """Return the names that a statement itself binds, without those of the blocks inside it."""
    match statement:
        case Import(module, _, name, alias):
            return [alias or name or module.partition(".")[0]]
        case FunctionDef(name) | ClassDef(name):
            return [name]
        case Assign(targets, value) if value is not None:
            return _target_names(targets)
        case Augment(target) | Loop(target) | With(_, target):
            return _target_names([target])
    return []


def _target_names(targets: Sequence[Expression | None]) -> list[str]:
    names = []
    for target in targets:
        if isinstance(target, Name):
            names.append(target.id)
        elif isinstance(target, Display):
            names += _target_names(target.items)
        elif isinstance(target, Starred):
            names += _target_names([target.value])
    return names
