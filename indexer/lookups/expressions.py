"""The half of the flow analysis that evaluates expressions. It makes a lookup wherever one reaches a registry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Protocol

from indexer.lookups.blocks import CodeBlock
from indexer.lookups.holders import RegistryHolders
from indexer.lookups.options import Option, derived_from, inside, lookups_in, origins_in, symbols_in
from indexer.lookups.passing import KeyChanges, filtered_copy, passed_by, seen_by_caller
from indexer.lookups.queries import last_name, text_of
from indexer.lookups.records import ANY_KEY, EACH, UNKNOWN_ORIGIN, ConfigFunctions, NameLookup, Origin
from indexer.lookups.symbols import Definition, Symbols
from indexer.lookups.ways_out import WaysOut
from indexer.source import facts
from indexer.source.argument_map import map_arguments

_STRING_METHODS = frozenset(
    "casefold lower lstrip partition removeprefix removesuffix replace rpartition rsplit rstrip split strip"
    " upper".split()
)
"""The methods of `str` whose result is made of the string's own text."""

Variables = dict[str, Sequence[Option | facts.Import]]
"""The options of each local variable. An import is resolved only when its name is used, as that may parse a file."""
Keywords = dict[str | None, list[Option]]
"""The options of each keyword of a call, with what `**` spreads under None."""


class FlowContext(Protocol):
    """What the reading of one function needs to know of the rest of the zoo."""

    symbols: Symbols
    holders: RegistryHolders
    functions: ConfigFunctions

    def summary(self, function: Definition) -> Sequence[NameLookup]:
        """Return the lookups that a function makes of its parameters."""


class ExpressionFlow:
    """The state of one function as it is read. Evaluating an expression adds to `lookups`."""

    def __init__(self, context: FlowContext, block: CodeBlock) -> None:
        self._context = context
        self._symbols = context.symbols
        self._block = block
        self.variables: Variables = {}
        self.lookups: list[NameLookup] = []
        self.ways_out = WaysOut(self.lookups, self.evaluate)
        self.key_changes = KeyChanges()
        self.is_caught = False
        """The code being read is in a `try` that goes on after an error."""

    def evaluate(self, node: facts.Expression) -> list[Option]:
        """Return what an expression may be. The list is never empty."""
        match node:
            case facts.Name(name):
                return self._variable(name)
            case facts.Constant(str()):
                return [Origin(literal=node)]
            case facts.Display() | facts.DictDisplay():
                for inner in facts.walk(node):
                    if isinstance(inner, facts.Call | facts.Subscript):
                        self.evaluate(inner)
                return [Origin(literal=node)]
            case facts.Attribute(owner, name):
                return self._attribute(self.evaluate(owner), name)
            case facts.Subscript(owner, key):
                return self._item(self.evaluate(owner), key)
            case facts.Call():
                return self._call(node)
            case facts.Conditional(test, body, otherwise):
                self.ways_out.note_condition(test, raises=False)
                return self.evaluate(body) + self.evaluate(otherwise)
            case facts.Chain(["or" | "and", *_], operands):
                return self._short_circuit(operands)
            case facts.Chain(_, operands):
                return derived_from(self._evaluate_all(operands))
            case facts.Formatted(parts):
                return derived_from(self._evaluate_all([part.value for part in parts if not isinstance(part, str)]))
            case facts.Comprehension():
                return self._comprehension(node)
            case facts.Walrus(name, value):
                options = self.variables[name] = self.evaluate(value)
                return options
            case facts.Starred(inner) | facts.Unary(_, inner) | facts.Yield(inner):
                self.evaluate(inner)
        return [UNKNOWN_ORIGIN]

    def _evaluate_all(self, nodes: Sequence[facts.Expression]) -> list[Option]:
        return [option for node in nodes for option in self.evaluate(node)]

    def _variable(self, name: str) -> list[Option]:
        options: list[Option] = []
        candidates: Sequence[Option | facts.Import | None] = self.variables.get(name, ())
        for held in candidates or [self._symbols.name(self._block.path, name)]:
            option = self._symbols.imported(self._block.path, held) if isinstance(held, facts.Import) else held
            if isinstance(option, facts.Constant):
                option = Origin(literal=option)
            options.append(UNKNOWN_ORIGIN if option is None else option)
        return options

    def _short_circuit(self, operands: Sequence[facts.Expression]) -> list[Option]:
        """Evaluate `a or b`, or `a and b`. Each operand but the last is a test."""
        for operand in operands[:-1]:
            if isinstance(operand, facts.Chain):
                self.ways_out.note_condition(operand, raises=False)
        tested = self._evaluate_all(operands[:-1])
        last = self.evaluate(operands[-1])
        self.ways_out.note_fallback(lookups_in(tested))
        return tested + last

    def _comprehension(self, node: facts.Comprehension) -> list[Option]:
        copy = filtered_copy(node)
        if copy:
            mappings = self.evaluate(copy.mapping)
            for key in copy.left_out:
                self.key_changes.take(origins_in(mappings), key)
            return mappings
        for clause in node.clauses:
            self.assign_each(clause.target, clause.iterable)
            for condition in clause.conditions:
                self.ways_out.note_condition(condition, raises=False)
        self.evaluate(node.element)
        return [UNKNOWN_ORIGIN]

    # Assignments

    def assign(self, target: facts.Expression | None, options: list[Option]) -> None:
        match target:
            case facts.Name(name):
                self.variables[name] = options
            case facts.Display(_, items):  # `name, tag = name.split(".")`
                derived: list[Option] = [origin for origin in origins_in(options) if origin.is_derived]
                for item in items:
                    self.assign(item, derived or [UNKNOWN_ORIGIN])
            case facts.Subscript(owner, key):
                mappings = self._changed(owner)
                self.key_changes.add(origins_in(mappings), key)
                if any(map(self._context.holders.held_in, symbols_in(mappings))):
                    self.ways_out.note_registration()
            case facts.Attribute(owner):
                self.key_changes.add(origins_in(self._changed(owner)), None)

    def assign_each(self, target: facts.Expression | None, iterable: facts.Expression) -> None:
        """Bind the target of `for target in iterable`."""
        match target, iterable:
            case facts.Display(_, [key, value]), facts.Call(facts.Attribute(owner, "items"), []):
                mappings = self.evaluate(owner)
                self.assign(key, inside(mappings, EACH))
                self.assign(value, inside(mappings, ANY_KEY))
            case _, facts.Call(facts.Attribute(owner, "values"), []):
                self.assign(target, inside(self.evaluate(owner), ANY_KEY))
            case facts.Display(_, [_, item]), facts.Call(facts.Name("enumerate"), [inner, *_]):
                self.assign_each(item, inner)
            case _:
                self.assign(target, inside(self.evaluate(iterable), EACH))

    def _changed(self, container: facts.Expression) -> list[Option]:
        """Evaluate a container that is about to change."""
        options = self.evaluate(container)
        self._forget_literal(container)
        return options

    def _forget_literal(self, container: facts.Expression) -> None:
        """Once a list or a dict has changed, it is no longer what was written out."""
        if isinstance(container, facts.Name):
            options = self.variables.get(container.id, ())
            if any(isinstance(option, Origin) and option.literal for option in options):
                self.variables[container.id] = [UNKNOWN_ORIGIN]

    # Attributes and items

    def _attribute(self, owners: list[Option], name: str) -> list[Option]:
        for lookup in lookups_in(owners):
            lookup.is_soft = False  # None has no such attribute
        members = [self._symbols.attribute(owner, name) for owner in symbols_in(owners)]
        return [member for member in members if member is not None] or inside(owners, name)

    def _item(self, owners: list[Option], key: facts.Expression, *, is_soft: bool = False) -> list[Option]:
        names = self.evaluate(key)
        registry_keys = [held for owner in symbols_in(owners) for held in self._context.holders.held_in(owner)]
        if registry_keys:
            templates = [NameLookup(held, Origin(), "", is_soft=is_soft, is_returned=True) for held in registry_keys]
            return self._look_up(templates, names)
        if lookups_in(owners):
            return [*lookups_in(owners)]  # what was found is a record that holds the component
        text = text_of(key)
        if text is not None:
            items = [self._symbols.item(owner, text) for owner in symbols_in(owners)]
            return [item for item in items if item is not None] or inside(owners, text)
        derived: list[Option] = [origin for origin in origins_in(owners) if origin.is_derived]  # `name.split(":")[0]`
        return derived or inside(owners, ANY_KEY)

    def _look_up(self, templates: Sequence[NameLookup], given: list[Option]) -> list[Option]:
        """Make the lookups that a registry or a callee makes of its parameter, for the values that it is given."""
        returned: list[Option] = []
        for template in templates:
            names = given
            for key in template.origin.keys:
                names = inside(names, key)
            for origin in origins_in(names):
                if not (origin.parameter or origin.keys or isinstance(origin.literal, facts.Constant)):
                    continue
                lookup = replace(template, path=self._block.path, is_returned=False, call=None)
                lookup.origin = replace(origin, is_derived=origin.is_derived or template.origin.is_derived)
                if template.is_returned:
                    returned.append(lookup)
                elif template.is_soft:
                    lookup.is_sure = False  # the callee got None, and has done nothing that fails on it
                self.lookups.append(lookup)
        return returned or [UNKNOWN_ORIGIN]

    # Calls

    def _call(self, call: facts.Call) -> list[Option]:
        name = last_name(call.function)
        if isinstance(call.function, facts.Attribute):
            receivers = self.evaluate(call.function.value)
            callees = self._attribute(receivers, name)
        else:
            receivers = []
            callees = self.evaluate(call.function)
        definitions = [callee for callee in callees if isinstance(callee, Definition)]

        templates = self._lookups_by_convention(call, receivers, callees)
        if templates:
            return self._look_up(templates, self.evaluate(call.args[0]))
        self._note_key_changes(call, origins_in(receivers))
        if call.args and receivers and name in ("get", "pop") and not definitions:
            return self._get(receivers, call)

        arguments = [self.evaluate(argument) for argument in call.args]
        keywords = {keyword.name: self.evaluate(keyword.value) for keyword in call.keywords}
        for lookup in lookups_in(callees):
            self._note_construction(lookup, call, keywords)
        if not definitions:
            return self._call_unread(call, receivers, arguments)
        found = [option for callee in definitions for option in self._enter(callee, call, arguments, keywords)]
        return [*lookups_in(found)] or derived_from(arguments[0] if arguments else [])

    def _lookups_by_convention(
        self, call: facts.Call, receivers: list[Option], callees: list[Option]
    ) -> list[NameLookup]:
        """Return the lookups that a call makes of its first argument, where the registry's own code was not read."""
        if not call.args:
            return []
        holders = self._context.holders
        method = last_name(call.function)
        if receivers:
            asked = [key for receiver in symbols_in(receivers) for key in holders.asked_by_method(receiver, method)]
            # A `get` whose source we have, and could not follow, may well work on the name.
            is_derived = method == "get" and any(isinstance(callee, Definition) for callee in callees)
        else:
            asked = [key for callee in symbols_in(callees) for key in holders.asked_by_function(callee)]
            is_derived = True
        has_default = len(call.args) > 1
        origin = Origin(is_derived=is_derived)
        return [NameLookup(key, origin, "", is_sure=not has_default, is_returned=bool(receivers)) for key in asked]

    def _note_key_changes(self, call: facts.Call, mappings: list[Origin]) -> None:
        key = call.args[0] if call.args else None
        match last_name(call.function):
            case "pop":
                self.key_changes.take(mappings, key)
            case "setdefault":
                self.key_changes.add(mappings, key)
            case "update":
                self.key_changes.add(mappings, None)

    def _note_construction(self, lookup: NameLookup, call: facts.Call, keywords: Keywords) -> None:
        """Record that what a lookup found is called."""
        # What is called in two ways, or where a refusal is caught, may take the keywords after all.
        if lookup.call is None and not self.is_caught:
            lookup.passing = passed_by(call, origins_in(keywords.get(None, [])))
        else:
            lookup.passing = None
        lookup.is_soft = False  # None cannot be called
        lookup.call = call

    def _get(self, mappings: list[Option], call: facts.Call) -> list[Option]:
        """Evaluate `mapping.get(key, default)`, or its `pop`."""
        found = self._item(mappings, call.args[0], is_soft=True)
        defaults = self._evaluate_all([default for default in call.args[1:] if default != facts.Constant(None)])
        if defaults:
            self.ways_out.note_fallback(lookups_in(found))
        for default in origins_in(defaults):
            if isinstance(default.literal, facts.Constant):
                found = [*found, Origin(keys=(ANY_KEY,), literal=default.literal)]
        return found

    def _call_unread(self, call: facts.Call, receivers: list[Option], arguments: list[list[Option]]) -> list[Option]:
        """Evaluate a call of a builtin, of a library's function, or of a method of plain data."""
        functions = self._context.functions
        if isinstance(call.function, facts.Attribute):
            method = call.function.name
            if method in ("update", "setdefault", "append"):
                self._forget_literal(call.function.value)
            if method in _STRING_METHODS:
                return derived_from(receivers)
            if method in functions.copy_methods and not arguments:
                return receivers
        callees = self._symbols.dotted_names(self._block, call.function)
        if callees & functions.loaders:
            return [Origin(is_document=True)]
        if "builtins.dict" in callees and not arguments:
            return [Origin(literal=call)]
        if "builtins.dict" in callees and call.keywords:
            self.key_changes.add(origins_in(arguments[0]), None)
        if callees & functions.copiers and arguments:
            return arguments[0]
        return [UNKNOWN_ORIGIN]

    def _enter(
        self, callee: Definition, call: facts.Call, arguments: list[list[Option]], keywords: Keywords
    ) -> list[Option]:
        """Make the lookups of a callee's summary, for the arguments of one call."""
        # After a `*`, the positions are unknown.
        placed = list(takewhile(lambda argument: not isinstance(argument, facts.Starred), call.args))
        positions = map_arguments(callee.open_parameters, len(placed), ()).positions
        given: Keywords = {parameter: arguments[position] for parameter, position in positions.items()}
        given |= keywords

        found: list[Option] = []
        for template in self._context.summary(callee):
            if template.origin.parameter not in given:
                continue
            passing = None
            if template.passing:
                parameters = [parameter.name for parameter in callee.node.parameters]
                origins = {name: origins_in(options) for name, options in given.items()}
                passing = seen_by_caller(template.passing, parameters, call, origins)
            found += self._look_up([replace(template, passing=passing)], given[template.origin.parameter])
        return found
