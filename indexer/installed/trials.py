"""Tells whether a library's function is a lookup or a registrar, by trying it with a name that nothing has."""

from collections.abc import Sequence
from dataclasses import replace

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
    Unknown,
    Value,
)
from indexer.source import facts

_MAX_KEYS = 3
"""How deep inside a config a function may find its name."""
_TRIAL_STEPS = 1000
"""The work that one try may take. A lookup gets to its empty registry in a few hundred, and most functions are none."""


class TrialMachine(AskingMachine):
    """Has no surveys, so that the registries which it comes to are empty."""

    def try_out(self, dotted: str) -> LibraryFunction:
        """Return what a function does with a name that nothing has: raise for the lack of it, store it, or neither."""
        callee: Value = None
        self._steps_left = STEPS
        with self.aside():
            callee = self._callable(dotted)
        parameters = _parameters(callee)
        if parameters is None:
            return LibraryFunction(dotted)
        required = [other for other in parameters[1:] if other.default is None and "*" not in other.kind]
        others: Keywords = {parameter.name: Unknown() for parameter in required}
        function = LibraryFunction(dotted, parameter=parameters[0].name if parameters else "")

        attempted = self._attempt_call(dotted, [MADE_UP_NAME], others, _TRIAL_STEPS)
        if attempted.stored_in:
            return replace(function, role="registers")
        keys: tuple[str, ...] = ()
        while not (misses := _misses_of_made_up_name(attempted)):
            key = self._key_wanted(dotted, keys, others) if len(keys) < _MAX_KEYS else None
            if key is None:
                return function
            keys += (key,)
            attempted = self._attempt_call(dotted, [self._under_keys(keys, MADE_UP_NAME)], others, _TRIAL_STEPS)
        addresses = tuple(dict.fromkeys(filter(None, map(self._address_of, reversed(misses)))))
        if not addresses or not attempted.surely_raises:
            return function
        imports = tuple(module for module in attempted.imports if package_of(module) == self.package)
        return replace(function, role="looks up", keys=keys, tables=addresses, imports=imports)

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


def _parameters(callee: Value) -> Sequence[facts.Parameter] | None:
    """Return the parameters that a call fills, or None if it is no function that takes a name first."""
    function = callee.function if isinstance(callee, Partial) else unwrapped(callee)
    if isinstance(function, Function):
        parameters = function.definition.parameters[len(callee.args) if isinstance(callee, Partial) else 0 :]
        return parameters if parameters and parameters[0].kind in ("positional", "either") else None
    is_subscript = isinstance(callee, Native) and isinstance(content_of(callee.wrapped), Dict)
    return () if is_subscript else None
