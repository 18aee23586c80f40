"""Goes once through a function, and follows its parameters, literals and keys to the registries that they reach."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from indexer.configs.tree import Value
from indexer.lookups.passing import Changes, left_out, passed_by, seen_by_caller
from indexer.lookups.records import ANY_KEY, EACH, REST, NameLookup, Origin, RegistryKey
from indexer.lookups.symbols import Definition, Symbols
from indexer.source import facts as f

_MAX_OPTIONS, _MAX_KEYS = 40, 6
_COPIES = {"copy", "deepcopy", "dict", "list", "sorted", "str", "to_container", "to_dict", "tuple"}
_LOADS = re.compile(r"(?i)(?:\w+\.)*\w*(?:yaml|json|toml|omegaconf)\w*\.\w*loads?")
_TEXT_METHODS = set(
    "casefold lower lstrip partition removeprefix removesuffix replace rpartition rsplit rstrip split strip"
    " upper".split()
)
_UNKNOWN = Origin()

Options = list[Value]
"""What an expression may be: each an `Origin`, the `Ask` whose answer it is, or a symbol."""


class Knowledge(Protocol):
    """`search.py` explains each method."""

    symbols: Symbols

    def shelves(self, symbol: Value) -> Sequence[RegistryKey]: ...
    def asks_of(self, function: Definition) -> Sequence[NameLookup]: ...
    def unread_call(self, owner: Value, method: str) -> Sequence[RegistryKey]: ...


class LookupFlow:
    def __init__(self, knowledge: Knowledge, path: str) -> None:
        self._knowledge, self._symbols, self._path = knowledge, knowledge.symbols, path
        self._asks: list[NameLookup] = []
        self._names: dict[str, Options] = {}
        self._doubted: set[object] = set()
        self._fallbacks: dict[object, RegistryKey] = {}
        self._exceptions: dict[object, set[str]] = defaultdict(set)
        self._registers = self._is_caught = False
        self._changes = Changes()

    def function(self, function: Definition, body: f.Block) -> list[NameLookup]:
        parameters = function.node.parameters
        for parameter in parameters:
            options = [{"*": _UNKNOWN, "**": REST}.get(parameter.kind) or Origin(parameter.name)]
            is_text = isinstance(parameter.default, f.Constant) and isinstance(parameter.default.value, str)
            self._names[parameter.name] = (
                options + [Origin(keys=(parameter.name,), literal=parameter.default)] * is_text
            )
        if parameters and function.receiver is not None:
            self._names[parameters[0].name] = [function.receiver]
        return self.module(body)

    def module(self, body: f.Block) -> list[NameLookup]:
        self._block(body)
        for lookup in self._asks:
            origin = lookup.origin.identity
            lookup.exceptions |= self._exceptions[origin]
            lookup.passing = lookup.passing and self._changes.applied_to(lookup.passing)
            if (
                self._registers
                or origin in self._doubted
                or self._fallbacks.get(origin, lookup.registry_key) != lookup.registry_key
            ):
                lookup.is_sure = False
        return self._asks

    # Statements

    def _block(self, block: f.Block) -> None:
        for position, node in enumerate(block):
            match node:
                case f.Assign(targets, source) if source is not None:
                    options = self._value(source)
                    for target in targets:
                        self._assign(target, options)
                case f.Augment(target, _, source):
                    self._assign(target, _loosened(self._value(target) + self._value(source)))
                case f.Evaluate(source):
                    self._value(source)
                case f.Delete(f.Subscript(owner, key)):
                    self._changes.take(_origins_in(self._value(owner)), key)
                case f.Assert(test):
                    self._test(test, raises=True)
                case f.Exit("return", source) if source is not None:
                    for lookup in _asks_in(self._value(source)):
                        lookup.is_returned = True
                case f.If(arms, otherwise):
                    is_only_way = len(arms) == 1 and _raises(otherwise or block[position + 1 : position + 2])
                    for arm in arms:
                        self._test(arm.test, raises=is_only_way or _raises(arm.body))
                    self._either([*(arm.body for arm in arms), otherwise])
                case f.Loop(target, source, body, otherwise):
                    self._take_each(target, source)
                    self._either([[*body, *otherwise], []])
                case f.With(manager, target, body):
                    self._assign(target, self._value(manager))
                    self._guarded(body, is_caught=any("suppress" in word for word in f.words(manager)))
                case f.Try(body, handlers, otherwise, final):
                    self._guarded(body, is_caught=not all(_raises(arm.body) for arm in handlers))
                    self._either([otherwise, *(arm.body for arm in handlers)])
                    self._block(final)
                case f.Import() if node.name != "*":
                    self._names[f.bound_names(node)[0]] = [node]

    def _guarded(self, body: f.Block, *, is_caught: bool) -> None:
        mark, was_caught = len(self._asks), self._is_caught
        self._is_caught |= is_caught
        self._block(body)
        self._is_caught = was_caught
        for lookup in self._asks[mark:] if is_caught else ():
            lookup.is_sure = False
            self._fallbacks[lookup.origin.identity] = lookup.registry_key

    def _either(self, ways: Sequence[f.Block]) -> None:
        before, after = self._names, defaultdict[str, dict[int, Value]](dict)
        for way in ways:
            self._names = dict(before)
            self._block(way)
            for name, options in self._names.items() if not _raises(way) else ():
                after[name].update((id(it), it) for it in options)
        self._names = {name: list(options.values())[:_MAX_OPTIONS] for name, options in after.items()}

    def _assign(self, target: f.Expression | None, options: Options) -> None:
        match target:
            case f.Name(name):
                self._names[name] = options
            case f.Display(_, items):
                for item in items:
                    self._assign(item, [it for it in options if isinstance(it, Origin) and it.is_loose] or [_UNKNOWN])
            case f.Subscript(owner) | f.Attribute(owner):
                held = self._value(owner)
                self._registers |= isinstance(target, f.Subscript) and any(map(self._knowledge.shelves, held))
                self._forget_literals(owner)
                self._changes.add(_origins_in(held), target.key if isinstance(target, f.Subscript) else None)

    def _forget_literals(self, changed: f.Expression) -> None:
        if isinstance(changed, f.Name) and any(getattr(it, "literal", None) for it in self._names.get(changed.id, ())):
            self._names[changed.id] = [_UNKNOWN]

    def _take_each(self, target: f.Expression | None, source: f.Expression) -> None:
        match target, source:
            case f.Display(_, [key, value]), f.Call(f.Attribute(owner, "items"), []):
                options = self._value(owner)
                self._assign(key, self._inside(options, EACH))
                self._assign(value, self._inside(options, ANY_KEY))
            case _, f.Call(f.Attribute(owner, "values"), []):
                self._assign(target, self._inside(self._value(owner), ANY_KEY))
            case f.Display(_, [_, item]), f.Call(f.Name("enumerate"), [inner, *_]):
                self._take_each(item, inner)
            case _:
                self._assign(target, self._inside(self._value(source), EACH))

    def _test(self, test: f.Expression, *, raises: bool) -> None:
        """A test that looks at a name, or at what was found for it, may lead past the registry."""
        match test:
            case f.Unary(_, operand):
                self._test(operand, raises=raises)
            case f.Chain(["and" | "or", *_], operands):
                for operand in operands:
                    self._test(operand, raises=raises)
            case f.Chain(["is" | "is not" | "==" | "!="], [left, f.Constant(other)]):
                self._test(left, raises=raises)
                for origin in _origins_in(self._value(left)) if isinstance(other, str) else ():
                    self._exceptions[origin.identity].add(str(other))
            case f.Chain(["in" | "not in"], [f.Constant(str(part)), _]) if not part.strip(":/@#"):
                pass  # a name with such a sign in it is taken apart, and any other is not
            case f.Call(f.Name("isinstance" | "len" | "callable"), [first, *_]):
                self._test(first, raises=raises)
            case f.Call(function, args) if not raises and not _asks_in(self._value(test)):
                subjects = [*args, *([function.value] if isinstance(function, f.Attribute) else [])]
                self._doubted.update(it.identity for node in subjects for it in _origins_in(self._value(node)))
            case f.Chain(_, operands) if not raises:
                self._doubted.update(it.identity for node in operands for it in _origins_in(self._value(node)))
            case _:
                options = self._value(test)
                for lookup in self._asks if _asks_in(options) else ():
                    if any(
                        lookup.origin.identity == it.origin.identity and lookup.registry_key == it.registry_key
                        for it in _asks_in(options)
                    ):
                        self._settle(lookup, raises=raises)

    def _settle(self, lookup: NameLookup, *, raises: bool) -> None:
        if raises:
            lookup.is_soft = False
        else:
            lookup.is_sure = False
            self._fallbacks[lookup.origin.identity] = lookup.registry_key

    # Expressions

    def _value(self, node: f.Expression) -> Options:
        match node:
            case f.Name(name):
                return [self._symbol(it) for it in self._names.get(name) or [self._symbols.name(self._path, name)]]
            case f.Constant(str()) | f.Display() | f.DictDisplay():
                for inner in f.walk(node) if not isinstance(node, f.Constant) else ():
                    if isinstance(inner, f.Call | f.Subscript):
                        self._value(inner)
                return [Origin(literal=node)]
            case f.Attribute(owner, name):
                return self._attribute(self._value(owner), name)
            case f.Subscript(owner, key):
                return self._item(self._value(owner), key)
            case f.Call():
                return self._call(node)
            case f.Conditional(test, body, otherwise):
                self._test(test, raises=False)
                return self._value(body) + self._value(otherwise)
            case f.Chain(["or" | "and", *_], operands):
                for guard in (it for it in operands[:-1] if isinstance(it, f.Chain)):
                    self._test(guard, raises=False)
                options = [self._value(operand) for operand in operands]
                for lookup in (lookup for earlier in options[:-1] for lookup in _asks_in(earlier)):
                    self._settle(lookup, raises=False)
                return [it for each in options for it in each]
            case f.Chain(_, operands):
                return _loosened([it for operand in operands for it in self._value(operand)])
            case f.Formatted(parts):
                return _loosened(
                    [it for part in parts if isinstance(part, f.FormattedValue) for it in self._value(part.value)]
                )
            case f.Comprehension() if rest := left_out(node):
                owners = self._value(rest[0])
                for key in rest[1]:
                    self._changes.take(_origins_in(owners), key)
                return owners
            case f.Comprehension(_, element, clauses):
                for clause in clauses:
                    self._take_each(clause.target, clause.iterable)
                    for condition in clause.conditions:
                        self._test(condition, raises=False)
                self._value(element)
            case f.Walrus(name, source):
                self._names[name] = self._value(source)
                return self._names[name]
            case f.Starred(inner) | f.Unary(_, inner) | f.Yield(inner):
                self._value(inner)
        return [_UNKNOWN]

    def _symbol(self, option: Value) -> Value:
        option = self._symbols.imported(self._path, option) if isinstance(option, f.Import) else option
        return Origin(literal=option) if isinstance(option, f.Constant) else _UNKNOWN if option is None else option

    def _attribute(self, owners: Options, name: str) -> Options:
        for lookup in _asks_in(owners):
            lookup.is_soft = False
        symbols = (self._symbols.attribute(it, name) for it in owners if not isinstance(it, Origin | NameLookup))
        return [it for it in symbols if it is not None] or self._inside(owners, name)

    def _item(self, owners: Options, key: f.Expression, *, is_soft: bool = False) -> Options:
        keys = self._value(key)
        if shelves := [registry_key for owner in owners for registry_key in self._knowledge.shelves(owner)]:
            return self._ask([NameLookup(it, Origin(), "", is_soft=is_soft, is_returned=True) for it in shelves], keys)
        if _asks_in(owners):  # a record that holds the component
            return list(_asks_in(owners))
        if isinstance(key, f.Constant) and isinstance(key.value, str):
            symbols = (self._symbols.item(it, key.value) for it in owners if not isinstance(it, Origin))
            return [it for it in symbols if it is not None] or self._inside(owners, key.value)
        return [it for it in _origins_in(owners) if it.is_loose] or self._inside(owners, ANY_KEY)

    def _inside(self, owners: Options, key: str) -> Options:
        found: Options = []
        for owner in owners:
            if not isinstance(owner, Origin) or owner.is_loose:
                found.append(Origin(keys=(key,)))
            elif owner.literal is not None:
                found += (Origin(literal=it) for it in _parts(owner.literal, key))
            elif len(owner.keys) < _MAX_KEYS:
                found.append(owner.below(key))
        return found[:_MAX_OPTIONS] or [_UNKNOWN]

    def _ask(self, patterns: Sequence[NameLookup], given: Options) -> Options:
        """Makes the asks that a callee makes of its parameter, for the values that it is given."""
        made = []
        for pattern in patterns:
            options = given
            for key in pattern.origin.keys:
                options = self._inside(options, key)
            for origin in _origins_in(options):
                if origin.parameter or origin.keys or isinstance(origin.literal, f.Constant):
                    origin = replace(origin, is_loose=origin.is_loose or pattern.origin.is_loose)
                    lookup = replace(pattern, origin=origin, path=self._path, is_returned=False, call=None)
                    lookup.is_sure &= pattern.is_returned or not pattern.is_soft
                    self._asks.append(lookup)
                    made += [lookup] if pattern.is_returned else []
        return made or [_UNKNOWN]

    def _call(self, node: f.Call) -> Options:
        function, args = node.function, node.args
        name = function.name if isinstance(function, f.Attribute) else f.dotted(function) or ""
        owners = self._value(function.value) if isinstance(function, f.Attribute) else []
        callees = self._attribute(owners, name) if owners else self._value(function)
        definitions = [it for it in callees if isinstance(it, Definition)]
        subjects, method = (owners, name) if owners else (callees, "")
        if args and (
            shelves := [registry_key for it in subjects for registry_key in self._knowledge.unread_call(it, method)]
        ):
            origin = Origin(is_loose=not owners or (bool(definitions) and name == "get"))
            patterns = [NameLookup(it, origin, "", is_sure=not args[1:], is_returned=bool(owners)) for it in shelves]
            return self._ask(patterns, self._value(args[0]))
        if name in ("pop", "update", "setdefault"):
            change = self._changes.take if name == "pop" else self._changes.add
            change(_origins_in(owners), args[0] if args and name != "update" else None)
        if args and owners and name in ("get", "pop") and not definitions:
            return self._get(owners, node)
        given = [self._value(it) for it in args]
        keywords = {it.name: self._value(it.value) for it in node.keywords}
        for lookup in _asks_in(callees):
            # What is called in two ways, or where a refusal is caught, may take the keywords after all.
            is_plain = lookup.call is None and not self._is_caught
            lookup.passing = passed_by(node, _origins_in(keywords.get(None, []))) if is_plain else None
            lookup.is_soft, lookup.call = False, node
        if definitions:
            found = [it for callee in definitions for it in self._enter(callee, node, given, keywords)]
            return _asks_in(found) or _loosened(given[0] if given else [])
        if name in ("update", "setdefault", "append") and isinstance(function, f.Attribute):
            self._forget_literals(function.value)
        if _LOADS.fullmatch(f.dotted(function) or ""):
            return [Origin(is_document=True)]
        if name == "dict" and not args:
            return [Origin(literal=node)]
        if name == "dict" and keywords:
            self._changes.add(_origins_in(given[0]), None)
        if name in _COPIES or name == "keys":
            return given[0] if given else owners or [_UNKNOWN]
        return _loosened(owners) if name in _TEXT_METHODS else [_UNKNOWN]

    def _get(self, owners: Options, node: f.Call) -> Options:
        found = self._item(owners, node.args[0], is_soft=True)
        defaults = [it for default in node.args[1:] if default != f.Constant(None) for it in self._value(default)]
        for lookup in _asks_in(found) if defaults else ():
            self._settle(lookup, raises=False)
        literals = (it.literal for it in _origins_in(defaults) if isinstance(it.literal, f.Constant))
        return found + [Origin(keys=(ANY_KEY,), literal=it) for it in literals]

    def _enter(
        self, callee: Definition, node: f.Call, given: list[Options], keywords: dict[str | None, Options]
    ) -> Options:
        names = [
            it.name
            for it in callee.node.parameters[callee.receiver is not None :]
            if it.kind in ("positional", "either")
        ]
        count = next((at for at, it in enumerate(node.args) if isinstance(it, f.Starred)), len(given))
        passed = dict(zip(names, given[:count], strict=False)) | keywords
        found: Options = []
        for pattern in self._knowledge.asks_of(callee):
            if pattern.origin.parameter in passed:
                origins = {name: _origins_in(options) for name, options in passed.items()}
                taken = [it.name for it in callee.node.parameters]
                passing = pattern.passing and seen_by_caller(pattern.passing, taken, node, origins)
                found += self._ask([replace(pattern, passing=passing)], passed[pattern.origin.parameter])
        return found


def _parts(literal: f.Expression, key: str) -> Iterator[f.Expression]:
    match literal:
        case f.Display(_, items) if key == EACH:
            yield from items
        case f.DictDisplay(items) if all(isinstance(it.key, f.Constant) for it in items):
            yield from (it.value for it in items if isinstance(it.key, f.Constant) and it.key.value == key)
        case f.Call(f.Name("dict"), [], keywords):
            yield from (it.value for it in keywords if it.name == key)


def _origins_in(options: Options) -> list[Origin]:
    return [it for it in options if isinstance(it, Origin)]


def _asks_in(options: Options) -> Options:
    return [it for it in options if isinstance(it, NameLookup)]


def _loosened(options: Options) -> Options:
    """A literal that is only a part of a name is no use of one."""
    kept = [it for it in _origins_in(options) if it.literal is None and it not in (_UNKNOWN, REST)]
    return [replace(it, is_loose=True) for it in kept[:_MAX_OPTIONS]] or [_UNKNOWN]


def _raises(block: f.Block) -> bool:
    return bool(block) and isinstance(block[-1], f.Exit) and block[-1].kind == "raise"
