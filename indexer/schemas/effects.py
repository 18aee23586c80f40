"""Finds how a function may change the value that it is given, from its statements alone.

    def validate(cls, data):
        data.setdefault("depth", 4)     # fills the key "depth"
        data["head"]["size"] = 8        # sets the key "head"
        helper(data)                    # escapes: anything may happen
        return data

Only what the code plainly shows is trusted. Anything else counts as an escape.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import dotted_name
from indexer.interpreter.values import Scope
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

_READING_METHODS = {
    "get", "keys", "items", "values", "copy", "lower", "upper", "strip", "startswith", "endswith", "split",
}  # fmt: skip
"""The methods of dicts and strings, which are what YAML gives, that change neither their owner nor an argument."""
_READING_BUILTINS = {
    "isinstance", "set", "list", "len", "sorted", "type", "str", "repr", "print", "any", "all", "tuple",
    "int", "float", "bool", "min", "max", "sum", "abs", "range", "enumerate", "zip", "hasattr", "callable",
}  # fmt: skip
_READING_MODULES = ("os.path.", "posixpath.", "logging.", "warnings.")


class InputChange(NamedTuple):
    """One way in which a statement may change the input."""

    way: Literal["return", "escape", "set", "fill"]
    subject: facts.Expression | None
    """The key that is set or filled, or the other value that is returned."""
    tests: tuple[facts.Expression, ...] = ()
    """The conditions that are known to hold where it happens."""


class _Reach(NamedTuple):
    """A variable that an expression reaches into, and the first key on the way: `data` and `a` for `data[a][b]`."""

    variable: str
    key: facts.Expression | None


@dataclass(frozen=True)
class InputFlow:
    """The body of a function, and the parameter that takes its input."""

    body: facts.Block
    scope: Scope
    input_name: str
    class_name: str
    """The parameter that takes the class, which is `cls` by custom. Empty if there is none."""

    def is_input(self, expression: object) -> bool:
        return is_name(expression, self.input_name)

    def changes(self) -> Iterator[InputChange]:
        """Yield each step that may change the input through its own name, or return something else."""
        for statement, tests in _with_conditions(self.body):
            for fact in facts.walk(statement):
                for change in self._changes_by(fact):
                    yield change._replace(tests=tests)

    def keys_changed_by_other_names(self) -> Iterator[facts.Expression | None]:
        """Yield the keys of the parts that are changed through another name, as by `head = data["head"]; head.clear()`.

        None stands for a part whose key is not known.
        """
        own_names = {self.input_name, self.class_name}
        changed: set[str] = set()
        bindings = []
        for fact in facts.walk(self.body):
            changed.update(reach.variable for reach in self._touched_by(fact))
            binding = _binding_in(fact)
            if binding:
                bindings.append(binding)
        changed -= own_names
        # Backwards, so that a change spreads along a chain of names to the first.
        for names, source in reversed(bindings):
            if changed.isdisjoint(names):
                continue
            source_names = {word.partition(".")[0] for word in facts.words(source)}
            if self.input_name in source_names:
                keys = [reach.key for reach in _reaches(source) if reach.variable == self.input_name]
                yield from keys or [None]
            changed |= source_names - own_names

    def _changes_by(self, fact: object) -> Iterator[InputChange]:
        if isinstance(fact, facts.Exit) and fact.kind == "return" and not self.is_input(fact.value):
            yield InputChange("return", fact.value)
        elif self._lets_input_escape(fact):
            yield InputChange("escape", None)
        elif isinstance(fact, facts.Call) and self._method_of_input(fact) == "setdefault" and fact.args:
            yield InputChange("fill", fact.args[0])
        elif isinstance(fact, facts.Call) and self._method_of_input(fact) == "pop" and fact.args:
            yield InputChange("set", fact.args[0])
        else:
            for reach in self._touched_by(fact):
                if reach.variable == self.input_name:
                    yield InputChange("escape" if reach.key is None else "set", reach.key)

    def _method_of_input(self, call: facts.Call) -> str | None:
        if isinstance(call.function, facts.Attribute) and self.is_input(call.function.value):
            return call.function.name
        return None

    def _lets_input_escape(self, fact: object) -> bool:
        """Tell whether a step gives the input a second name, binds its name anew, or has pydantic drop it."""
        if isinstance(fact, facts.Exit) and fact.kind == "raise":
            # `PydanticUseDefault` and `PydanticOmit` are raised to replace a value, and not to refuse it.
            return any(word.endswith(("UseDefault", "Omit")) for word in facts.words(fact.value))
        if isinstance(fact, facts.Assign):
            return self.is_input(fact.value) or self.input_name in _names_in(fact.targets)
        if isinstance(fact, (facts.Augment, facts.Loop)):
            return self.input_name in _names_in([fact.target])
        return isinstance(fact, facts.Walrus) and fact.name == self.input_name

    def _touched_by(self, fact: object) -> Iterator[_Reach]:
        """Yield what one step may change: what it stores into, calls a method of, or hands to other code."""
        for expression in self._touched_expressions(fact):
            yield from _reaches(expression)

    def _touched_expressions(self, fact: object) -> Iterator[facts.Expression]:
        if isinstance(fact, facts.Assign):
            for target in fact.targets:
                parts = target.items if isinstance(target, facts.Display) else [target]
                yield from (part for part in parts if not isinstance(part, facts.Name))
        elif isinstance(fact, (facts.Augment, facts.Delete)):
            yield fact.target
        elif isinstance(fact, facts.Call) and not self._only_reads(fact.function):
            if isinstance(fact.function, facts.Attribute):
                yield fact.function.value
            yield from fact.args
            yield from (keyword.value for keyword in fact.keywords)

    def _only_reads(self, callee: facts.Expression) -> bool:
        """Tell whether a call leaves its owner and its arguments as they are."""
        if isinstance(callee, facts.Attribute) and callee.name in _READING_METHODS:
            return True
        written = facts.dotted(callee)
        if written is None:
            return False
        head, dot, rest = written.partition(".")
        name = self._meaning_of(head) + dot + rest
        return name.removeprefix("builtins.") in _READING_BUILTINS or name.startswith(_READING_MODULES)

    def _meaning_of(self, name: str) -> str:
        """Return the dotted name that a name is imported as, in the function or else in its module."""
        for statement in facts.statements(self.body):
            if isinstance(statement, facts.Import) and name in facts.bound_names(statement):
                if statement.name:
                    return f"{statement.module}.{statement.name}"
                return statement.module if statement.alias else name
        return dotted_name(look_up(name, self.scope)) or "?"


def is_name(expression: object, name: str) -> bool:
    return isinstance(expression, facts.Name) and expression.id == name


def changed_container(fact: object) -> str | None:
    """Return the variable whose dict or list one step changes in place, as in `name[key] = ...` or `name.pop(key)`."""
    if isinstance(fact, facts.Call) and isinstance(fact.function, facts.Attribute):
        if fact.function.name not in ("pop", "setdefault", "update", "append", "extend", "clear"):
            return None
        owner = fact.function.value
    elif isinstance(fact, facts.Delete) and isinstance(fact.target, facts.Subscript):
        owner = fact.target.value
    elif isinstance(fact, facts.Assign) and len(fact.targets) == 1 and isinstance(fact.targets[0], facts.Subscript):
        owner = fact.targets[0].value
    else:
        return None
    return owner.id if isinstance(owner, facts.Name) else None


def _with_conditions(
    block: facts.Block, tests: tuple[facts.Expression, ...] = ()
) -> Iterator[tuple[facts.Statement, tuple[facts.Expression, ...]]]:
    """Yield each statement, with the tests that are known to hold where it runs."""
    for statement in block:
        if isinstance(statement, facts.If):
            for arm in statement.arms:
                yield facts.Evaluate(arm.test), tests
                yield from _with_conditions(arm.body, (*tests, arm.test))
            yield from _with_conditions(statement.otherwise, tests)
        else:
            yield statement, tests


def _binding_in(fact: object) -> tuple[set[str], facts.Expression | None] | None:
    """Return the names that one step binds, and the expression that it takes their values from."""
    if isinstance(fact, facts.Assign):
        return _names_in(fact.targets), fact.value
    if isinstance(fact, facts.Walrus):
        return {fact.name}, fact.value
    if isinstance(fact, facts.Loop):
        return _names_in([fact.target]), fact.source
    if isinstance(fact, facts.Clause):
        return _names_in([fact.target]), fact.iterable
    return None


def _names_in(targets: Sequence[facts.Expression | None]) -> set[str]:
    names = set()
    for target in targets:
        if isinstance(target, facts.Name):
            names.add(target.id)
        elif isinstance(target, facts.Display):
            names |= _names_in(target.items)
        elif isinstance(target, facts.Starred):
            names |= _names_in([target.value])
    return names


def _reaches(expression: facts.Expression | None, key: facts.Expression | None = None) -> Iterator[_Reach]:
    """Yield each variable that an expression's value may be, or be a part of."""
    if isinstance(expression, facts.Name):
        yield _Reach(expression.id, key)
    elif isinstance(expression, facts.Subscript):
        yield from _reaches(expression.value, expression.key)
    elif isinstance(expression, facts.Call) and isinstance(expression.function, facts.Attribute):
        method = expression.function
        takes_a_key = method.name in ("get", "setdefault") and expression.args
        yield from _reaches(method.value, expression.args[0] if takes_a_key else None)
    else:
        for part in _parts_handed_on(expression):
            yield from _reaches(part)


def _parts_handed_on(expression: facts.Expression | None) -> Sequence[facts.Expression]:
    """Return the parts of an expression whose values its own value may be, or may hold."""
    if isinstance(expression, (facts.Attribute, facts.Starred, facts.Walrus)):
        return [expression.value]
    if isinstance(expression, facts.Display):
        return expression.items
    if isinstance(expression, facts.Chain) and expression.operators[0] in ("or", "and"):
        return expression.operands
    if isinstance(expression, facts.DictDisplay):
        return [item.value for item in expression.items]
    if isinstance(expression, facts.Conditional):
        return [expression.body, expression.otherwise]
    return []
