"""Finds the ways out of a lookup: what a function does, other than fail, when the registry lacks a name.

Each of these has one, so an unknown name is no fault there:

    if name in MODELS: ...
    MODELS.get(name) or Default
    if name == "none": return None      # for that name alone
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from indexer.lookups.options import Option, lookups_in, origins_in
from indexer.lookups.records import NameLookup, RegistryKey
from indexer.source import facts

_SEPARATORS = ":/@#,"


class WaysOut:
    def __init__(self, lookups: list[NameLookup], evaluate: Callable[[facts.Expression], list[Option]]) -> None:
        """`lookups` are those of one function. The list grows as the function is read."""
        self._lookups = lookups
        self._evaluate = evaluate
        # These four go by the identity of a name's origin.
        self._tested: set[Hashable] = set()
        self._tried_first: dict[Hashable, RegistryKey] = {}
        self._exceptions: dict[Hashable, set[str]] = defaultdict(set)
        self._separators: dict[Hashable, set[str]] = defaultdict(set)
        self._changes_registry = False
        self._sought_elsewhere: dict[str, list[Hashable]] = {}
        """The names whose search outside any registry has given each variable its value."""

    def note_condition(self, test: facts.Expression, *, raises: bool) -> None:
        """Take in a test that may look at a name, or at what was found for it. `raises` says one branch raises."""
        match test:
            case facts.Unary(_, operand):
                self.note_condition(operand, raises=raises)
            case facts.Chain(["and" | "or", *_], operands):
                for operand in operands:
                    self.note_condition(operand, raises=raises)
            case facts.Chain(["is" | "is not" | "==" | "!="], [subject, facts.Constant(constant)]):
                if not (isinstance(constant, str) and facts.dotted(subject) in self._sought_elsewhere):
                    self.note_condition(subject, raises=raises)
                if isinstance(constant, str):
                    for origin in origins_in(self._evaluate(subject)):
                        self._exceptions[origin.identity].add(constant)
            case facts.Chain(["in" | "not in"], [facts.Constant(str(part)), subject]) if not part.strip(_SEPARATORS):
                # `if ":" in name` takes such a name apart, and leaves every other as it is.
                for origin in origins_in(self._evaluate(subject)):
                    self._separators[origin.identity].add(part)
            case facts.Call(facts.Name("isinstance" | "len" | "callable"), [subject, *_]):
                self.note_condition(subject, raises=raises)
            case facts.Call(function, arguments) if not raises and not lookups_in(self._evaluate(test)):
                self._note_tested(arguments)
                if isinstance(function, facts.Attribute):
                    self._note_tested([function.value])
            case facts.Chain(_, operands) if not raises:
                self._note_tested(operands)
            case facts.Name(variable) if variable in self._sought_elsewhere and not raises:
                self._tested.update(self._sought_elsewhere[variable])
            case _:
                self._note_truth_test(lookups_in(self._evaluate(test)), raises=raises)

    def note_assignment(self, target: facts.Expression, value: facts.Expression, options: list[Option]) -> None:
        """Take in an assignment, which may try another source before the registry is asked:

        cls = getattr(library, name, None)
        if cls is None:
            cls = MODELS[name]

        Or it may keep what a function makes of the name, as in `prefix = split_prefix(name)`. A test of that variable
        is then a test of the name, as `if split_prefix(name):` is.
        """
        if not isinstance(target, facts.Name):
            return
        self._sought_elsewhere.pop(target.id, None)
        match value:
            case facts.Call(facts.Name("getattr"), [_, name, _]) | facts.Call(facts.Attribute(_, "get"), [name, *_]):
                pass
            case facts.Call(_, [name, *_]) if any(origin.is_derived for origin in origins_in(options)):
                if facts.dotted(name) == target.id:
                    return  # `name = normalise(name)` is still the name
            case _:
                return
        if facts.dotted(name) and not lookups_in(options):
            self._sought_elsewhere[target.id] = [origin.identity for origin in origins_in(self._evaluate(name))]

    def _note_tested(self, subjects: Iterable[facts.Expression]) -> None:
        for subject in subjects:
            self._tested.update(origin.identity for origin in origins_in(self._evaluate(subject)))

    def _note_truth_test(self, tested: list[NameLookup], *, raises: bool) -> None:
        """`if not MODELS.get(name)` bears on every lookup of that name in that registry so far."""
        subjects = {(lookup.origin.identity, lookup.registry_key) for lookup in tested}
        if not subjects:
            return
        for lookup in self._lookups:
            if (lookup.origin.identity, lookup.registry_key) not in subjects:
                continue
            if raises:
                lookup.is_soft = False
            else:
                self.note_fallback([lookup])

    def note_fallback(self, lookups: Iterable[NameLookup]) -> None:
        """Take in that the code goes on in another way when these lookups find nothing."""
        for lookup in lookups:
            lookup.is_sure = False
            self._tried_first[lookup.origin.identity] = lookup.registry_key

    def note_change_of_registry(self) -> None:
        """Take in that the code changes a registry, which may so have a name at the moment when it is asked."""
        self._changes_registry = True

    def apply(self) -> None:
        """Mark the lookups that have a way out, once the whole function has been read."""
        for lookup in self._lookups:
            origin = lookup.origin.identity
            lookup.exceptions |= self._exceptions[origin]
            lookup.separators |= self._separators[origin]
            is_second_try = self._tried_first.get(origin, lookup.registry_key) != lookup.registry_key
            if self._changes_registry or is_second_try or origin in self._tested:
                lookup.is_sure = False
