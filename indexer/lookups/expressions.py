"""The part of the flow analysis that evaluates expressions. It makes a lookup wherever one reaches a registry."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from indexer.installed.records import LibraryCall
from indexer.interpreter import values
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.holders import RegistryHolders
from indexer.lookups.key_paths import text_of
from indexer.lookups.library_calls import LibraryLookups
from indexer.lookups.options import Option, derived_from, inside, lookups_in, origins_in, symbols_in
from indexer.lookups.passing import KeyChanges, filtered_copy
from indexer.lookups.records import ANY_KEY, EACH, UNKNOWN_ORIGIN, ConfigFunctions, NameLookup, Origin
from indexer.lookups.symbols import Definition, Symbols
from indexer.lookups.ways_out import WaysOut
from indexer.lookups.written import constructor_of, sole_binding, written_value
from indexer.source import facts

Variables = dict[str, Sequence[Option | facts.Import]]
"""The options of each local variable. An import is resolved only when its name is used, as that may parse a file."""


class FlowContext(Protocol):
    """What the reading of one function needs to know of the rest of the zoo."""

    symbols: Symbols
    holders: RegistryHolders
    functions: ConfigFunctions
    library_lookups: LibraryLookups

    def summary(self, function: Definition) -> Sequence[NameLookup]:
        """Return the lookups that a function makes of its parameters."""


class ExpressionFlow(ABC):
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
                    if isinstance(inner, (facts.Call, facts.Subscript)):
                        self.evaluate(inner)
                return [Origin(literal=node)]
            case facts.Attribute(owner, name):
                return self._attribute(self.evaluate(owner), name)
            case facts.Subscript(owner, key):
                if asked := self._context.library_lookups.meant_by(self._block, node):
                    template = replace(asked.as_template(LibraryCall(asked.function)), is_returned=True)
                    return self._look_up([template], self.evaluate(key))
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
        is_global = all(isinstance(held, facts.Import) for held in candidates)
        return options + self._written(self._block.path, name, options) if is_global else options

    def _written(self, path: str, name: str, known: list[Option]) -> list[Option]:
        """Return what a global is written as, unless it is `known` to be a registry, or is known as written already."""
        is_registry = self._has_registry(known)
        if is_registry or any(origin.literal for origin in origins_in(known)) or path not in self._block.library.names:
            return []
        binding = sole_binding(self._symbols, path, name)
        found = (written_value(binding), constructor_of(binding)) if binding else ()
        return [option for option in found if option is not None]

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
            case facts.Name(name) if not self._is_registry_made_here(name):
                self.variables[name] = options
            case facts.Display(_, items):  # `name, tag = name.split(".")`
                derived: list[Option] = [origin for origin in origins_in(options) if origin.is_derived]
                for item in items:
                    self.assign(item, derived or [UNKNOWN_ORIGIN])
            case facts.Subscript(owner, key):
                mappings = self._changed(owner)
                self.key_changes.add(origins_in(mappings), key)
                if self._has_registry(mappings):
                    self.ways_out.note_change_of_registry()
            case facts.Attribute(owner):
                self.key_changes.add(origins_in(self._changed(owner)), None)

    def remove_key(self, mappings: list[Option], key: facts.Expression | None) -> None:
        """Take in a `del` or a `pop`. A name that importing takes out of a registry was there until then."""
        self.key_changes.take(origins_in(mappings), key)
        if self._block.function is None and self._has_registry(mappings):
            self.ways_out.note_change_of_registry()

    def _has_registry(self, options: list[Option]) -> bool:
        return any(map(self._context.holders.held_in, symbols_in(options)))

    def _is_registry_made_here(self, name: str) -> bool:
        """Tell whether module-level code binds a registry to a name, and nothing else. Its value is then known."""
        path = self._block.path
        if self._block.function or not self._context.holders.is_variable(name):
            return False
        return len(self._symbols.bindings(path, name)) == 1 and self._symbols.name(path, name) is not None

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
        found: list[Option] = [member for member in members if member is not None]
        for owner in owners:
            if isinstance(owner, values.Module) and owner.path:
                written = self._written(owner.path, name, found)
                found += written if found or not written else [UNKNOWN_ORIGIN, *written]
        return found or inside([owner for owner in owners if not is_constructor(owner)], name)

    def _item(self, owners: list[Option], key: facts.Expression, *, is_soft: bool = False) -> list[Option]:
        names = self.evaluate(key)
        registry_keys = [held for owner in symbols_in(owners) for held in self._context.holders.held_in(owner)]
        if registry_keys:
            groups = [self._context.holders.group_in(owner, text_of(key)) for owner in symbols_in(owners)]
            if any(groups):
                return [group for group in groups if group]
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

    @abstractmethod
    def _call(self, call: facts.Call) -> list[Option]:
        """Return what a call may give. `calls.py` has that."""


def is_constructor(option: Option) -> bool:
    return isinstance(option, Definition) and option.is_constructor
