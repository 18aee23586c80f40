"""Works out the expressions of a Python config from its syntax tree. Nothing is executed."""

import ast
import builtins
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from indexer.configs import operations
from indexer.configs.tree import (
    UNKNOWN,
    ConfigError,
    ConfigTable,
    Imported,
    Place,
    UnknownValue,
    deep_copy,
    text_at,
)
from indexer.frameworks.openmmlab.source import ParsedConfig
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import suggest

MAX_STEPS = 1_000_000

BASE = "_base_"
Definition = ast.FunctionDef | ast.ClassDef | ast.Lambda
_NOWHERE = Place("")
DEFINITION = Imported("a function or class of the config", _NOWHERE)
"""The one value of every `def`, `class` and `lambda` in a config. Like an import, it is not looked into."""
OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.BitAnd: "&", ast.BitOr: "|", ast.RShift: ">>", ast.LShift: "<<", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<",
    ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Is: "is", ast.IsNot: "is not", ast.In: "in",
    ast.NotIn: "not in", ast.Not: "not", ast.USub: "-", ast.UAdd: "+",
}  # fmt: skip

_CONSTANTS = {"math.pi": math.pi, "math.e": math.e, "math.inf": math.inf}
READING_BUILTINS = {"callable", "hasattr", "isinstance", "print", "repr", "set", "type"}
"""We do not work out what these give, but they leave their arguments as they are."""
_NAMESPACE_BUILTINS = {"exec", "globals", "locals", "vars"}


@dataclass(frozen=True, eq=False)
class BaseValue(UnknownValue):
    """`{{_base_.a.b}}`, which stands for nothing until the whole file has run."""

    keys: tuple[str, ...] = ()
    place: Place = _NOWHERE


class ExpressionEvaluator(ABC):
    def __init__(self, source: ParsedConfig) -> None:
        self.source = source
        self.variables = ConfigTable(Place(source.path))
        self.base = ConfigTable()
        """What `_base_` stands for: the values of the file's bases."""
        self.has_base_values = False
        """Whether a `BaseValue` may lie among the variables."""
        self._steps = 0

    @abstractmethod
    def assign(self, target: ast.expr, value: object) -> None: ...

    @abstractmethod
    def allow_for_definitions(self) -> None:
        """Make unknown whatever the config's own functions and classes may change, as one of them is called."""

    @abstractmethod
    def allow_for(self, *code: ast.AST) -> None:
        """Make unknown whatever may be changed by code that we pass over, and that Python may run."""

    @abstractmethod
    def define(self, definition: Definition) -> object:
        """Note a function or a class of the config's own, and return what stands for it."""

    def own_base(self) -> ConfigTable:
        """Return `_base_` for code that may change it. Other configs share the bases, so they are copied first."""
        if not self.base.has_attributes:  # only our own copy has them
            self.base = deep_copy(self.base, with_attributes=True)
        return self.base

    def value(self, node: ast.expr) -> object:
        """Return the value of an expression. One that cannot be worked out is an `UnknownValue` that quotes it."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            problem = f"working it out takes more than the limit of {MAX_STEPS:,} steps"
            raise ConfigError(self.source.place(node), problem)
        # Nearly all of a config is constants and `dict(...)`, so those come before the slower `match`.
        if type(node) is ast.Constant:
            if type(node.value) is str:
                return self.source.text(node)
            return node.value
        value = self._call(node) if type(node) is ast.Call else self._compound(node)
        return UnknownValue(self.source.excerpt(node)) if value is UNKNOWN else value

    def _compound(self, node: ast.expr) -> object:
        match node:
            case ast.List(items):
                return self._items(items)
            case ast.Name(name):
                return self._variable(node, name)
            case ast.Tuple(items):
                values = self._items(items)
                return UNKNOWN if operations.GAP in values else tuple(values)
            case ast.Dict():
                return self._dict(node)
            case ast.Set([ast.Set([inner])]):
                return self._template(inner)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return operations.binary(OPERATORS.get(type(sign), ""), self.value(left), self.value(right))
            case ast.UnaryOp(sign, operand):
                return operations.unary(OPERATORS.get(type(sign), ""), self.value(operand))
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.IfExp(test, body, otherwise):
                holds = operations.truth(self.value(test))
                if holds is not None:
                    return self.value(body if holds else otherwise)
                self.allow_for(body, otherwise)
            case ast.JoinedStr(parts):
                return operations.call_method("", "join", [self._items(parts)], ConfigTable())
            case ast.FormattedValue(inner, conversion, spec):
                letter = chr(conversion) if conversion > 0 else ""
                return operations.formatted(self.value(inner), letter, self.value(spec) if spec else "")
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                return self.define(node)
            case ast.NamedExpr(target, inner):
                value = self.value(inner)
                self.assign(target, value)
                return value
            case _:
                self.allow_for(node)
        return UNKNOWN

    # Variables and their parts

    def _variable(self, node: ast.expr, name: str) -> object:
        if name == BASE:
            return self.own_base()
        if name in self.variables or self.variables.is_open:
            return self.variables.get(name, UNKNOWN)
        if hasattr(builtins, name) or name.startswith("__"):
            return UNKNOWN
        place = self.source.place(node)
        problem = f"the name {name!r} is not defined"
        if name in self.base:
            raise ConfigError(place, problem, f"a base's variable is written _base_.{name}", subject=name)
        suggestion = suggest(name, map(str, self.variables))
        raise ConfigError(place, problem, suggestion.question, subject=name, suggestion=suggestion)

    def member(self, table: ConfigTable, key: str, place: Place, owner: str) -> object:
        """Return what a table has under a key. Raises `ConfigError`, which calls the table `owner`, if it has none."""
        if key in table or table.is_open:
            return table.get(key, UNKNOWN)
        suggestion = suggest(key, map(str, table))
        raise ConfigError(place, f"{owner} has no key {key!r}", suggestion.question, subject=key, suggestion=suggestion)

    def _attribute(self, node: ast.Attribute) -> object:
        owner = self.value(node.value)
        place = self.source.last_word(node, node.attr)
        if isinstance(owner, Imported):
            dotted = f"{owner.name}.{node.attr}"
            return _CONSTANTS.get(dotted) or Imported(dotted, place)
        if type(owner) is ConfigTable and node.attr not in operations.TABLE_METHODS:
            return self.member(owner, node.attr, place, self.source.excerpt(node.value))
        return UNKNOWN

    def _subscript(self, node: ast.Subscript) -> object:
        owner = self.value(node.value)
        key = self.index(node.slice)
        if type(owner) is ConfigTable and isinstance(key, str):
            return self.member(owner, key, self.source.unquoted(node.slice), self.source.excerpt(node.value))
        return operations.get_item(owner, key)

    def index(self, node: ast.expr) -> object:
        """Return the value of what stands between square brackets."""
        if isinstance(node, ast.Slice):
            return slice(*(bound and self.value(bound) for bound in (node.lower, node.upper, node.step)))
        return self.value(node)

    def _template(self, inner: ast.expr) -> object:
        """Return the value of `{{_base_.a.b}}` or `{{'$NAME:default'}}`, which Python parses as a set in a set."""
        first, *keys = ast.unparse(inner).split(".")
        if first == BASE and keys and all(key.isidentifier() for key in keys):
            self.has_base_values = True
            return BaseValue(self.source.excerpt(inner), tuple(keys), self.source.place(inner))
        if not isinstance(inner, ast.Constant) or not isinstance(inner.value, str):
            return UNKNOWN
        try:
            value = ast.literal_eval(self.source.fill("{{" + inner.value + "}}"))
        except (ValueError, SyntaxError):
            return UNKNOWN
        return value if isinstance(value, str | int | float | None) else UNKNOWN

    # Containers

    def _items(self, nodes: Sequence[ast.expr]) -> list[object]:
        values: list[object] = []
        for node in nodes:
            if type(node) is ast.Starred:
                operations.call_method(values, "extend", [self.value(node.value)], ConfigTable())
            else:
                values.append(self.value(node))
        return values

    def _dict(self, node: ast.Dict) -> ConfigTable:
        table = ConfigTable(self.source.place(node))
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                operations.update(table, self.value(value))
            else:
                operations.set_item(table, self.value(key), self.value(value), self.source.unquoted(key))
        return table

    def _short_circuit(self, node: ast.BoolOp) -> object:
        stops_at = isinstance(node.op, ast.Or)
        for position, operand in enumerate(node.values[:-1]):
            value = self.value(operand)
            holds = operations.truth(value)
            if holds is None:
                self.allow_for(*node.values[position + 1 :])
                return UNKNOWN
            if holds is stops_at:
                return value
        return self.value(node.values[-1])

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> object:
        outer = self.variables
        self.variables = outer.copy()  # its loop variables are its own
        items: list[object] = []
        is_sure = True
        try:
            for is_sure in self._rounds(node.generators):
                if not is_sure:
                    break
                if isinstance(node, ast.DictComp):
                    items.append((self.value(node.key), self.value(node.value)))
                else:
                    items.append(self.value(node.elt))
        finally:
            self.variables = outer
        if not is_sure:
            self.allow_for(node)
            return UNKNOWN
        if isinstance(node, ast.DictComp):
            return operations.call_function("dict", [items], ConfigTable(self.source.place(node)))
        return items

    def _rounds(self, clauses: Sequence[ast.comprehension]) -> Iterator[bool]:
        """Bind the loop variables for each round of a comprehension, and yield whether it is sure to take place."""
        if not clauses:
            yield True
            return
        items = operations.items_of(self.value(clauses[0].iter))
        if items is None:
            yield False
        for item in items or ():
            self._steps += 1
            self.assign(clauses[0].target, item)
            holds = self._all_hold(clauses[0].ifs)
            if holds:
                yield from self._rounds(clauses[1:])
            elif holds is None:
                yield False

    def _all_hold(self, tests: Sequence[ast.expr]) -> bool | None:
        for test in tests:
            holds = operations.truth(self.value(test))
            if not holds:
                return holds
        return True

    # Calls

    def _call(self, node: ast.Call) -> object:
        callee = node.func
        # Python works out the owner of a method before the arguments, which may change it.
        owner = self.value(callee.value) if type(callee) is ast.Attribute else None
        args = self._items(node.args)
        keywords = self._keywords(node)
        if type(callee) is ast.Name and callee.id not in self.variables and hasattr(builtins, callee.id):
            return self._call_function(callee.id, args, keywords)
        if isinstance(callee, ast.Attribute):
            if not isinstance(owner, (Imported, UnknownValue)):
                return self._call_method(node, owner, callee.attr, args, keywords)
            if callee.attr in operations.CHANGES and isinstance(owner, UnknownValue):
                self.allow_for(node)
            module = owner.name if isinstance(owner, Imported) else ""
            return self._call_function(f"{module}.{callee.attr}", args, keywords)
        function = self.value(callee)
        if function is DEFINITION:
            self.allow_for_definitions()
            given = [*args, *keywords.values()]
            if any(isinstance(value, UnknownValue) for value in given):
                self.allow_for(node)  # it may be a part of any variable that the call names
            operations.forget(given)
        return self._call_function(function.name if isinstance(function, Imported) else "", args, keywords)

    def _keywords(self, node: ast.Call) -> ConfigTable:
        keywords = ConfigTable(self.source.place(node))
        for keyword in node.keywords:
            if keyword.arg is None:
                operations.update(keywords, self.value(keyword.value))
            else:
                keywords[keyword.arg] = self.value(keyword.value)
                keywords.places[keyword.arg] = self.source.first_word(keyword, keyword.arg)
        return keywords

    def _call_function(self, name: str, args: list[object], keywords: ConfigTable) -> object:
        """`name` is that of a builtin, or the dotted name of something imported."""
        if name.endswith((".ConfigDict", ".OrderedDict")):
            name = "dict"
        if name in operations.FUNCTIONS and operations.GAP not in args:
            return operations.call_function(name, args, keywords)
        if name in _NAMESPACE_BUILTINS:
            operations.forget(self.variables)
        elif name not in READING_BUILTINS:
            # A list of numbers is handed to numpy and its like, which do not change it.
            operations.forget([value for value in (*args, *keywords.values()) if not _is_list_of_numbers(value)])
        return UNKNOWN

    def _call_method(
        self, node: ast.Call, owner: object, name: str, args: list[object], keywords: ConfigTable
    ) -> object:
        if operations.GAP in args:
            operations.forget(owner)
            return UNKNOWN
        if name == "setdefault" and args and type(args[0]) is str:
            args[0] = text_at(args[0], self.source.place(node))  # a computed key is put down to the call
        return operations.call_method(owner, name, args, keywords)


def _is_list_of_numbers(value: object) -> bool:
    return type(value) is list and all(isinstance(item, (int, float)) for item in value)
