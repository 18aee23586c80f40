"""The part of the flow analysis that evaluates calls: of registries, of libraries and of the tree's own functions."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from indexer.lookups.expressions import ExpressionFlow, is_constructor
from indexer.lookups.key_paths import last_name
from indexer.lookups.library_calls import hand_to_library, split_call
from indexer.lookups.options import Option, derived_from, lookups_in, origins_in, symbols_in
from indexer.lookups.passing import passed_by, seen_by_caller
from indexer.lookups.records import ANY_KEY, UNKNOWN_ORIGIN, NameLookup, Origin
from indexer.lookups.symbols import Definition
from indexer.source import facts
from indexer.source.argument_map import map_arguments

_STRING_METHODS = frozenset(
    "casefold lower lstrip partition removeprefix removesuffix replace rpartition rsplit rstrip split strip"
    " upper".split()
)
"""The methods of `str` whose result is made of the string's own text."""

Keywords = dict[str | None, list[Option]]
"""The options of each keyword of a call, with what `**` spreads under None."""


class CallFlow(ExpressionFlow):
    def _call(self, call: facts.Call) -> list[Option]:
        name = last_name(call.function)
        if isinstance(call.function, facts.Attribute):
            receivers = self.evaluate(call.function.value)
            callees = self._attribute(receivers, name)
        else:
            receivers = []
            callees = self.evaluate(call.function)
        asked = self._context.library_lookups.meant_by(self._block, call)
        split = split_call(asked.function, call) if asked else None
        if asked is None or split is None:
            return self._call_with(call, receivers, callees)

        argument, library_call = split
        earlier = len(self.lookups)
        # Where the library's code has been read as the tree's is, that also shows what is passed to the component.
        found = self._call_with(call, receivers, callees) if any(map(_is_function, callees)) else []
        made = [lookup for lookup in self.lookups[earlier:] if lookup.registry_key == asked.registry_key]
        names = self.evaluate(argument)
        if not made:
            self._look_up([asked.as_template(library_call)], names)
        elif asked.function.surely_raises:  # or else its reply would say less than its code has
            for lookup in made:
                hand_to_library(lookup, library_call, is_derived=any(name.is_derived for name in origins_in(names)))
        return found or [UNKNOWN_ORIGIN]

    def _call_with(self, call: facts.Call, receivers: list[Option], callees: list[Option]) -> list[Option]:
        name = last_name(call.function)
        definitions = [callee for callee in callees if _is_function(callee) and isinstance(callee, Definition)]
        templates = self._lookups_by_convention(call, receivers, callees)
        if templates:
            return self._look_up(templates, self.evaluate(call.args[0]))
        self._note_key_changes(call, receivers)
        if call.args and receivers and name in ("get", "pop") and not definitions:
            return self._get(receivers, call)

        arguments = [self.evaluate(argument) for argument in call.args]
        keywords = {keyword.name: self.evaluate(keyword.value) for keyword in call.keywords}
        for lookup in lookups_in(callees):
            self._note_construction(lookup, call, keywords)
        for callee in callees:
            if is_constructor(callee) and isinstance(callee, Definition):
                self._enter(callee, call, arguments, keywords)
        classes: list[Option] = [origin for origin in origins_in(callees) if origin.file]
        if classes and not call.args and not call.keywords:
            return [UNKNOWN_ORIGIN, *classes]  # `Settings()` has its class's defaults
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

    def _note_key_changes(self, call: facts.Call, mappings: list[Option]) -> None:
        key = call.args[0] if call.args else None
        match last_name(call.function):
            case "pop":
                self.remove_key(mappings, key)
            case "setdefault":
                self.key_changes.add(origins_in(mappings), key)
            case "update":
                self.key_changes.add(origins_in(mappings), None)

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
                found = [*found, replace(default, keys=(ANY_KEY,), is_default=True)]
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


def _is_function(option: Option) -> bool:
    return isinstance(option, Definition) and not option.is_constructor
