"""Tells whether a library's function is a lookup or a registrar, by trying it with a name that nothing has."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from indexer.installed.asking import MADE_UP_NAME, AskingMachine, AttemptedCall, KeySearch
from indexer.installed.records import LibraryFunction, TableAddress, package_of
from indexer.installed.tables import containers_of
from indexer.interpreter.known import content_of, unwrapped
from indexer.interpreter.state import STEPS
from indexer.interpreter.values import (
    MISSING,
    Dict,
    Function,
    Gap,
    Keywords,
    Native,
    Partial,
    Table,
    Unknown,
    Value,
)
from indexer.source import facts

_MAX_KEYS = 3
"""How deep inside a config a function may find its name."""
_MAX_PLACES = 3
"""Among how many first arguments a function may take its name."""
_TRIAL_STEPS = 1000
"""The work that one try may take. A lookup gets to its empty registry in a few hundred, and most functions are none."""
_STEPS_PER_ENTRY = 20
"""What it gets besides for each name of a dict that it asks, since its error may list them all."""


class TrialMachine(AskingMachine):
    """Has no surveys, so that the registries which it comes to are empty."""

    _has_sought_made_up_name = False
    """As a key, a part of one, or an attribute."""

    def held(self, table: Table, item: Value) -> Value:
        if item == MADE_UP_NAME or (isinstance(item, tuple) and MADE_UP_NAME in item):
            self._has_sought_made_up_name = True
            self._steps_left += _STEPS_PER_ENTRY * len(table.entries)
        return super().held(table, item)

    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        self._has_sought_made_up_name |= name == MADE_UP_NAME
        return super().find_attribute(owner, name, plainly=plainly)

    def try_out(self, dotted: str, picker: str | None = None) -> LibraryFunction:
        """Return what a function does with a name that nothing has: raise for the lack of it, store it, or neither.

        The name is tried in each place that needs an argument. With a `picker`, it is tried right after that text.
        """
        callee: Value = None
        self._steps_left = STEPS
        with self.aside():
            callee = self._callable(dotted)
        parameters = _parameters(callee)
        if parameters is None:
            return LibraryFunction(dotted)
        if picker is not None:
            return self._try_after(dotted, (picker,), parameters)

        first = self._try_after(dotted, (), parameters)
        later = list(takewhile(_is_required_in_place, parameters[1:_MAX_PLACES]))
        if first.role == "registers" or not later:
            return first
        if self._has_sought_made_up_name:
            return replace(first, is_picked_by_first=True)
        if first.role == "none":
            for place in range(1, len(later) + 1):
                function = self._try_after(dotted, (None,) * place, parameters)
                if function.role == "looks up":
                    return function
        return first

    def _try_after(
        self, dotted: str, leading: tuple[str | None, ...], parameters: Sequence[facts.Parameter]
    ) -> LibraryFunction:
        given, rest = parameters[: len(leading) + 1], parameters[len(leading) + 1 :]
        others: Keywords = {other.name: Unknown() for other in rest if other.default is None and "*" not in other.kind}
        function = LibraryFunction(dotted, parameters=tuple(parameter.name for parameter in given), leading=leading)

        attempted = self._attempt_call(dotted, self._arguments_up_to(function, MADE_UP_NAME), others, _TRIAL_STEPS)
        if attempted.stored_in:
            return replace(function, role="registers")
        while not (misses := _misses_of_made_up_name(attempted)):
            # A config is sought only in the first place, as each key costs two more tries.
            may_go_deeper = len(function.keys) < _MAX_KEYS and not leading
            key = self._key_wanted(dotted, function.keys, others) if may_go_deeper else None
            if key is None:
                return function
            function = replace(function, keys=(*function.keys, key))
            attempted = self._attempt_call(dotted, self._arguments_up_to(function, MADE_UP_NAME), others, _TRIAL_STEPS)
        addresses = tuple(dict.fromkeys(filter(None, map(self._address_of, reversed(misses)))))
        if not addresses or not attempted.may_raise:
            return function
        imports = tuple(module for module in attempted.imports if package_of(module) == self.package)
        return replace(
            function, role="looks up", tables=addresses, imports=imports, surely_raises=attempted.surely_raises
        )

    def _key_wanted(self, dotted: str, keys: tuple[str, ...], others: Keywords) -> str | None:
        """Return the first key that a function seeks in an empty config, or in its section under some keys."""
        section = Dict(self.questioner)
        config: Value = section
        for key in reversed(keys):
            config = Dict(self.questioner, entries={key: config}, gap=Gap())
        attempted = self._attempt_call(dotted, [config], others, _TRIAL_STEPS)
        sought = [search.name for search in attempted.searches if not search.table.entries]
        return sought[-1] if sought and attempted.surely_raises else None

    def _address_of(self, search: KeySearch) -> TableAddress | None:
        prefix = tuple(part for part in search.prefix if isinstance(part, str))
        module = search.table.owner
        if module is None or not module.is_dependency:
            return None
        for steps, container in containers_of(module):
            if container is search.table:
                return TableAddress(module.name, steps, prefix)
        return None


def _misses_of_made_up_name(attempted: AttemptedCall) -> list[KeySearch]:
    searches = [search for search in attempted.searches if MADE_UP_NAME in search.name.lower()]
    return [search for search in searches if search.found is MISSING and isinstance(search.table, Dict)]


def _is_required_in_place(parameter: facts.Parameter) -> bool:
    return parameter.default is None and parameter.kind in ("positional", "either")


def _parameters(callee: Value) -> Sequence[facts.Parameter] | None:
    """Return the parameters that a call fills, or None if it is no function that can take a name."""
    function = callee.function if isinstance(callee, Partial) else unwrapped(callee)
    if isinstance(function, Function):
        parameters = function.definition.parameters[len(callee.args) if isinstance(callee, Partial) else 0 :]
        return parameters if parameters and parameters[0].kind in ("positional", "either") else None
    is_subscript = isinstance(callee, Native) and isinstance(content_of(callee.wrapped), Dict)
    return () if is_subscript else None
