"""Works out the variables of a Python config from its syntax tree. Nothing is executed."""

import ast
import builtins
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from indexer.configs import operations as op
from indexer.configs.tree import UNKNOWN, ConfigError, Imported, Place, Table, Unknown, Value, text_at
from indexer.frameworks.openmmlab.source import Source
from indexer.plumbing.errors import did_you_mean

MAX_STEPS = 1_000_000

_SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.BitAnd: "&", ast.BitOr: "|", ast.RShift: ">>", ast.LShift: "<<", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<",
    ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Is: "is", ast.IsNot: "is not", ast.In: "in",
    ast.NotIn: "not in", ast.Not: "not", ast.USub: "-", ast.UAdd: "+",
}  # fmt: skip
_CONSTANTS = {"math.pi": math.pi, "math.e": math.e, "math.inf": math.inf}
_READERS = {"print", "isinstance", "repr", "set", "type"}
_DEFINITION = Imported("a function or class of the config", Place(""))


@dataclass(frozen=True, eq=False)
class BaseValue(Unknown):
    """`{{_base_.a.b}}`, which stands for nothing until the whole file has run."""

    keys: tuple[str, ...] = ()
    place: Place = _DEFINITION.place


class Evaluation:
    def __init__(self, source: Source, read_base: Callable[[ast.ImportFrom], Table]) -> None:
        self.names = Table(Place(source.path))
        self.base_values = 0
        self._source, self._read_base = source, read_base
        self._steps = 0
        self._definitions: list[ast.AST] = []

    def run(self, block: Sequence[ast.stmt]) -> ast.stmt | None:
        """Gives the `break` or `continue` that ended the block, if one did."""
        for node in block:
            if isinstance(node, ast.Break | ast.Continue):
                return node
            if isinstance(node, ast.If) and (holds := op.truth(self.value(node.test))) is not None:
                if ending := self.run(node.body if holds else node.orelse):
                    return ending
            elif not self._statement(node):
                self._forget(node)
        return None

    def _statement(self, node: ast.stmt) -> bool:
        """Tells whether it could be followed."""
        match node:
            case ast.Assign(targets, source):
                value = self.value(source)
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target, _, source) if source:
                self._assign(target, self.value(source))
            case ast.AugAssign(target, sign, source):
                self._assign(target, op.augmented(_SIGNS.get(type(sign), ""), self.value(target), self.value(source)))
            case ast.Expr(source):
                self.value(source)
            case ast.Delete(targets):
                for target in targets:
                    op.delete_item(*self._slot(target)[:2])
            case ast.For(target, source, body, []) if (items := op.items_of(self.value(source))) is not None:
                for item in items:
                    self._assign(target, item)
                    if isinstance(self.run(body), ast.Break):
                        break
            case ast.Import(aliases):
                for alias in aliases:
                    top = alias.name.partition(".")[0]
                    imported = Imported(alias.name if alias.asname else top, self._source.place(alias))
                    self.names[alias.asname or top] = imported
            case ast.ImportFrom(module, aliases, level):
                for alias in aliases:
                    imported = Imported(f"{'.' * level}{module}.{alias.name}", self._source.place(alias))
                    self.names[alias.asname or alias.name] = imported
                self.names.is_open |= self.names.pop("*", None) is not None
            case ast.With([ast.withitem(ast.Call(ast.Name("read_base")))], body):
                for inner in body:
                    self._inherit(inner)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                self.names[name] = _DEFINITION
                self._definitions.append(node)
            case _:
                return isinstance(node, ast.Assert | ast.Pass | ast.AnnAssign)
        return True

    def _inherit(self, node: ast.stmt) -> None:
        if not isinstance(node, ast.ImportFrom) or not node.module:
            raise ConfigError(self._source.place(node), "only `from MODULE import ...` may stand under read_base()")
        base = self._read_base(node)
        for alias in node.names:
            if alias.name == "*":
                op.update(self.names, base)
            else:
                value = self._member(base, alias.name, self._source.place(alias), node.module)
                self.names.put(alias.asname or alias.name, value, base.places.get(alias.name))

    def _forget(self, code: ast.AST) -> None:
        """Makes unknown whatever a piece of code that we cannot follow may change."""
        is_statement = not isinstance(code, ast.FunctionDef | ast.ClassDef)
        stores = [it for it in ast.walk(code) if isinstance(getattr(it, "ctx", None), ast.Store | ast.Del)]
        calls = [
            it for it in ast.walk(code) if isinstance(it, ast.Call) and getattr(it.func, "id", "") not in op.FUNCTIONS
        ]
        jumps = any(isinstance(it, ast.Break | ast.Continue) for it in ast.walk(code))
        may_change = bool(calls) or any(not isinstance(it, ast.Name) for it in stores)
        for node in ast.walk(code):
            if isinstance(node, ast.Name) and may_change:
                op.forget(self.names.get(node.id))
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                op.forget(self.names.get(node.target.id))
            elif isinstance(node, ast.alias | ast.FunctionDef | ast.ClassDef | ast.Global):
                self.names.is_open |= is_statement or isinstance(node, ast.Global)
        for node in stores:
            if isinstance(node, ast.Name) and is_statement:
                self.names.put(node.id, UNKNOWN, self._source.place(node))
        if jumps and isinstance(code, ast.If):
            op.forget(self.names)

    def _slot(self, target: ast.expr) -> tuple[Value, Value, Place | None]:
        """The container and the key that an assignment writes to, and where the key is spelt."""
        match target:
            case ast.Name(name):
                return self.names, name, self._source.place(target)
            case ast.Attribute(owner, name):
                return self.value(owner), name, self._source.last(target, name)
            case ast.Subscript(owner, index):
                key = self.value(index)
                return self.value(owner), key, getattr(key, "place", None) or self._source.place(index)
        return UNKNOWN, UNKNOWN, None

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            items = op.items_of(value) or []
            if len(items) != len(target.elts) or any(isinstance(it, ast.Starred) for it in target.elts):
                items = [UNKNOWN] * len(target.elts)
            for inner, item in zip(target.elts, items, strict=True):
                self._assign(inner.value if isinstance(inner, ast.Starred) else inner, item)
        else:
            owner, key, place = self._slot(target)
            op.set_item(owner, key, value, place)

    def value(self, node: ast.expr) -> Value:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise ConfigError(
                self._source.place(node), f"working it out takes more than the limit of {MAX_STEPS:,} steps"
            )
        if type(node) is ast.Constant:
            return self._source.text(node) if type(node.value) is str else node.value
        value = self._call(node) if type(node) is ast.Call else self._compound(node)
        return Unknown(self._source.excerpt(node)) if value is UNKNOWN else value

    def _compound(self, node: ast.expr) -> Value:
        match node:
            case ast.List(items):
                return self._items(items)
            case ast.Name(name):
                if name in self.names or not (hasattr(builtins, name) or name.startswith("__")):
                    return self._member(self.names, name, self._source.place(node), "")
            case ast.Tuple(items):
                return UNKNOWN if op.GAP in (values := self._items(items)) else tuple(values)
            case ast.Dict(keys, values):
                table = Table(self._source.place(node))
                for key, item in zip(keys, values, strict=True):
                    if key is None:
                        op.update(table, self.value(item))
                    else:
                        op.set_item(table, self.value(key), self.value(item), self._source.unquoted(key))
                return table
            case ast.Set([ast.Set([inner])]):
                return self._template(inner)
            case ast.Attribute(source, name):
                owner = self.value(source)
                if isinstance(owner, Imported):
                    dotted = f"{owner.name}.{name}"
                    return _CONSTANTS.get(dotted) or Imported(dotted, self._source.last(node, name))
                if type(owner) is Table and name not in op.TABLE_METHODS:
                    return self._member(owner, name, self._source.last(node, name), self._source.excerpt(source))
            case ast.Subscript(source, index):
                owner, key = self.value(source), self.value(index)
                if type(owner) is Table and isinstance(key, str):
                    return self._member(owner, key, self._source.unquoted(index), self._source.excerpt(source))
                return op.get_item(owner, key)
            case ast.Slice(lower, upper, step):
                return slice(*(bound and self.value(bound) for bound in (lower, upper, step)))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return op.binary(_SIGNS.get(type(sign), ""), self.value(left), self.value(right))
            case ast.UnaryOp(sign, operand):
                return op.unary(_SIGNS.get(type(sign), ""), self.value(operand))
            case ast.BoolOp(sign, operands):
                for operand in operands[:-1]:
                    if (holds := op.truth(value := self.value(operand))) is not isinstance(sign, ast.And):
                        return UNKNOWN if holds is None else value
                return self.value(operands[-1])
            case ast.IfExp(test, body, otherwise) if (holds := op.truth(self.value(test))) is not None:
                return self.value(body if holds else otherwise)
            case ast.JoinedStr(parts):
                return op.call_method("", "join", [self._items(parts)], Table())
            case ast.FormattedValue(source, conversion, spec):
                letter = chr(conversion) if conversion > 0 else ""
                return op.formatted(self.value(source), letter, self.value(spec) if spec else "")
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                return _DEFINITION
            case ast.NamedExpr(target, source):
                self._assign(target, value := self.value(source))
                return value
        return UNKNOWN

    def _member(self, table: Table, key: str, place: Place, owner: str) -> Value:
        if key in table or table.is_open:
            return table.get(key, UNKNOWN)
        problem = f"{owner} has no key {key!r}" if owner else f"the name {key!r} is not defined"
        advice = did_you_mean(key, map(str, table))
        if not owner and type(base := self.names.get("_base_")) is Table and key in base:
            advice = f"a base's variable is written _base_.{key}"
        raise ConfigError(place, problem, advice, subject=key)

    def _template(self, inner: ast.expr) -> Value:
        """What stands between double braces."""
        first, *keys = ast.unparse(inner).split(".")
        if first == "_base_" and keys and all(key.isidentifier() for key in keys):
            self.base_values += 1
            return BaseValue(self._source.excerpt(inner), tuple(keys), self._source.place(inner))
        if isinstance(inner, ast.Constant) and isinstance(inner.value, str):
            try:
                value = ast.literal_eval(self._source.fill("{{" + inner.value + "}}"))
            except (ValueError, SyntaxError):
                return UNKNOWN
            return value if isinstance(value, str | int | float | None) else UNKNOWN
        return UNKNOWN

    def _items(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if type(node) is ast.Starred:
                op.call_method(values, "extend", [self.value(node.value)], Table())
            else:
                values.append(self.value(node))
        return values

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> Value:
        def rounds(clauses: Sequence[ast.comprehension]) -> Iterator[bool]:
            """Binds the variables for each round, and tells whether it is sure to take place."""
            if not clauses:
                yield True
            elif (items := op.items_of(self.value(clauses[0].iter))) is None:
                yield False
            else:
                for item in items:
                    self._steps += 1
                    self._assign(clauses[0].target, item)
                    holds = next((it for test in clauses[0].ifs if not (it := op.truth(self.value(test)))), True)
                    yield from rounds(clauses[1:]) if holds else [False] if holds is None else []

        outer, self.names = self.names, self.names.copy()
        try:
            found: list[Any] = []
            for is_sure in rounds(node.generators):
                if not is_sure:
                    return UNKNOWN
                is_pair = isinstance(node, ast.DictComp)
                found.append((self.value(node.key), self.value(node.value)) if is_pair else self.value(node.elt))  # type: ignore[union-attr]
        finally:
            self.names = outer
        if isinstance(node, ast.DictComp):
            return op.call_function("dict", [found], Table(self._source.place(node)))
        return found

    def _call(self, node: ast.Call) -> Value:
        args = self._items(node.args)
        keywords = Table(self._source.place(node))
        for keyword in node.keywords:
            if keyword.arg is None:
                op.update(keywords, self.value(keyword.value))
            else:
                keywords[keyword.arg] = self.value(keyword.value)
                keywords.places[keyword.arg] = self._source.first(keyword, keyword.arg)
        name = ""
        if isinstance(node.func, ast.Name) and node.func.id not in self.names and hasattr(builtins, node.func.id):
            name = node.func.id
        elif isinstance(node.func, ast.Attribute):
            if not isinstance(owner := self.value(node.func.value), Imported | Unknown):
                return self._method(node, owner, node.func.attr, args, keywords)
            name = f"{getattr(owner, 'name', '')}.{node.func.attr}"
        elif isinstance(callee := self.value(node.func), Imported):
            name = callee.name
            if callee is _DEFINITION:
                for definition in self._definitions:
                    self._forget(definition)
                op.forget([*args, *keywords.values()])
        if name.endswith((".ConfigDict", ".OrderedDict")):
            name = "dict"
        if name in op.FUNCTIONS and op.GAP not in args:
            return op.call_function(name, args, keywords)
        if name in ("exec", "globals", "locals", "vars"):
            op.forget(self.names)
        elif name not in _READERS:
            op.forget([value for value in (*args, *keywords.values()) if not _is_numbers(value)])
        return UNKNOWN

    def _method(self, node: ast.Call, owner: Value, name: str, args: list[Value], keywords: Table) -> Value:
        if op.GAP in args:
            op.forget(owner)
            return UNKNOWN
        if name == "setdefault" and args and type(args[0]) is str:
            args[0] = text_at(args[0], self._source.place(node))
        return op.call_method(owner, name, args, keywords)


def _is_numbers(value: Value) -> bool:
    return type(value) is list and all(isinstance(item, int | float) for item in value)
