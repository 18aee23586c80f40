"""Follows one call of a constructor or function: which keywords it takes, and which parts it has built in turn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from indexer.configs import operations
from indexer.configs.operations import GAP
from indexer.configs.tree import CONTAINERS, UNKNOWN, ConfigTable, Text, deep_copy, tables
from indexer.constructors.binding import bind, key_given_twice, key_not_taken
from indexer.constructors.branching import SurelyRaisesError
from indexer.constructors.catalogue import Catalogue, RegistryValue
from indexer.constructors.code import Class, External, Function
from indexer.constructors.evaluating import CallFrame
from indexer.constructors.objects import NOT_FOLLOWED, BoundMethod, NewObject, ObjectWalking, SuperProxy, holds_config
from indexer.constructors.uses import NO_REGISTRY, Certainty, Use
from indexer.constructors.walking import TooManyStepsError
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import Partial
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.source import facts

_READING_MODULES = ("builtins.", "logging.", "warnings.", "inspect.", "os.", "typing.", "json.")
"""The parts of the standard library whose functions leave a config as it is, but for those modelled below."""


@dataclass(frozen=True, eq=False)
class _LookedUp:
    """What a registry gave for a name, as from `MODELS.get(name)`. Calling it is a further use."""

    use: Use
    target: object


class Construction(ObjectWalking):
    """Follows the call that one use makes. Its faults and further uses are then in `events`."""

    def __init__(self, catalogue: Catalogue, use: Use) -> None:
        super().__init__(catalogue.code, use)
        self._catalogue = catalogue
        self.was_cut_short = False
        """Whether it ran out of steps, so that the rest of the constructor was not seen."""
        self.doubts: list[Doubt] = []

    def follow(self, target: object) -> bool:
        """Follow the call of a class or function, and tell whether its code could be read."""
        args = list(deep_copy(self.use.positional))
        keywords = ConfigTable() if self.use.arguments is None else deep_copy(self.use.arguments)
        if isinstance(target, Partial):
            args = [UNKNOWN] * len(target.args) + args
            keywords.update({name: UNKNOWN for name in target.keywords if name not in keywords})
            keywords.is_open |= "**" in target.keywords
            target = self.code.reveal(target.function)
        try:
            if isinstance(target, Class):
                return self._follow_class(target, args, keywords)
            if not isinstance(target, Function):
                return False
            if target.scope.kind == "class" and target.binding != "static":
                return False  # what was registered may or may not be bound to a receiver
            return self.enter(target, args, keywords) is not NOT_FOLLOWED
        except TooManyStepsError:
            self.was_cut_short = True
        except SurelyRaisesError:
            pass
        return True

    def _follow_class(self, cls: Class, args: list[object], keywords: ConfigTable) -> bool:
        constructor = self.code.constructor(cls)
        if constructor is UNKNOWN:
            if signature := self.code.dataclass_constructor(cls):
                self.events += bind(
                    self.use, signature, [UNKNOWN, *args], keywords, ConfigTable(), self.offers, lambda _: UNKNOWN
                )
            else:
                self._doubt_keys(cls, keywords)
            return False
        made = NewObject(cls)
        self._call_constructor(constructor, made, args, keywords)
        for name in self._catalogue.later_methods(keywords):
            first_event = len(self.events)
            try:
                self._call(self.attribute(made, name), [], ConfigTable())
            finally:
                self.lower_certainty(first_event, Certainty.LIKELY)
        return True

    # What the walk leaves to us

    def escape(self, values: Sequence[object]) -> None:
        escaping: list[ConfigTable] = []
        for value in values:
            escaping += tables(value)
        for table in escaping:
            if table.places and table:
                self.events += self._catalogue.unfollowed(deep_copy(table), self.use.program)
            operations.forget(table)

    def on_sure_raise(self, test: facts.Expression, error: facts.Expression | None, frame: CallFrame) -> None:
        """Take `if kwargs: raise TypeError(...)` for a signature that refuses the remaining keys."""
        parameters = frame.function.definition.parameters
        if not parameters or parameters[-1].kind != "**" or "TypeError" not in facts.words(error):
            return
        kwargs_name = parameters[-1].name
        leftover = frame.variables[kwargs_name]
        if _tests_only_for_emptiness(test, kwargs_name) and type(leftover) is ConfigTable:
            for key in leftover:
                self.events += key_not_taken(self.use, frame.function, leftover, key, self.offers)

    def item(self, owner: object, key: object) -> object:
        registry = self._catalogue.registry(owner)
        if registry:
            return self._look_up(registry, key)
        return operations.get_item(owner, key)

    def compare(self, sign: str, left: object, right: object) -> object:
        if sign in ("is", "is not", "==", "!=") and isinstance(left, (_LookedUp, NewObject, Class, Function)):
            asks_if_same = sign in ("is", "==")
            if isinstance(left, _LookedUp) and right is not None:
                left = left.target
            right = self.code.reveal(right)
            if right is None or (isinstance(left, (Class, Function)) and isinstance(right, (Class, Function))):
                return (left is right) == asks_if_same
        if sign in ("is", "is not") and isinstance(left, str) and isinstance(right, (Class, Function, External)):
            return sign == "is not"
        return operations.binary(sign, left, right)

    def call_expression(self, call: facts.Call, frame: CallFrame) -> object:
        callee = call.function
        if type(callee) is facts.Attribute:
            owner = self.value(callee.value, frame)
            return self._call_method(owner, callee.name, self.values(call.args, frame), self._keywords(call, frame))
        args = self.values(call.args, frame)
        keywords = self._keywords(call, frame)
        if callee == facts.Name("super"):
            return self.super_proxy(args, frame)
        return self._call(self.value(callee, frame), args, keywords)

    # Calls

    def _keywords(self, call: facts.Call, frame: CallFrame) -> ConfigTable:
        """Return the keywords of a call. Those that `**` takes from a config keep their places."""
        keywords = ConfigTable()
        spread = []
        for keyword in call.keywords:
            if keyword.name is None:
                spread.append(self.value(keyword.value, frame))
            else:
                keywords[keyword.name] = self.value(keyword.value, frame)
        for table in spread:
            if type(table) is not ConfigTable:
                keywords.is_open = True
                continue
            keywords.is_open |= table.is_open
            keywords.place = keywords.place or table.place
            keywords.leftovers |= table.leftovers
            for key, value in table.items():
                if key in keywords:
                    self.events += key_given_twice(self.use, frame.function, table, key)
                else:
                    keywords.put(key, value, table.places.get(key))
        return keywords

    def _call_method(self, owner: object, name: str, args: list[object], keywords: ConfigTable) -> object:
        if type(owner) in CONTAINERS or isinstance(owner, str):
            if name in operations.CHANGES:
                self.before_change(owner)
            if name == "update":  # which goes deep in a library's config object
                for table in tables(owner):
                    self.before_change(table)
            return operations.call_method(owner, name, args, keywords)
        registry = self._catalogue.registry(owner)
        if registry:
            return self._call_registry(registry, name, args, keywords)
        if name == "__init__" and type(owner) is SuperProxy:
            constructor = self.code.constructor(owner.receiver.of, owner.after)
            self._call_constructor(constructor, owner.receiver, args, keywords)
            return None
        return self._call(self.attribute(owner, name), args, keywords)

    def _call_registry(self, registry: RegistryValue, method: str, args: list[object], keywords: ConfigTable) -> object:
        if method == "get" and len(args) == 1 and not keywords:
            return self._look_up(registry, args[0])
        events, result = self._catalogue.call(registry, method, deep_copy(args), deep_copy(keywords), self.use.program)
        self.events += events
        return result

    def _look_up(self, registry: RegistryValue, name: object) -> object:
        if not isinstance(name, str):
            return UNKNOWN
        place = name.place if isinstance(name, Text) else None
        use = Use(registry.name, name, None, place, self.use.program)
        if place:
            self.events.append(use)
        return _LookedUp(use, self._catalogue.find(use).target or UNKNOWN)

    def _call_constructor(
        self, constructor: object, receiver: NewObject, args: list[object], keywords: ConfigTable
    ) -> None:
        if constructor is None:  # that of `object`, which takes nothing
            for key in keywords:
                self.events += key_not_taken(self.use, None, keywords, key, self.offers)
            return
        if isinstance(constructor, Function):
            is_wanted = args or keywords or keywords.place or self.touches_config(constructor, receiver, set())
            if not is_wanted or self.enter(constructor, [receiver, *args], keywords) is not NOT_FOLLOWED:
                return
        self._doubt_keys(receiver.of, keywords)
        self.escape([args, *keywords.values()])

    def _doubt_keys(self, cls: Class, keywords: ConfigTable) -> None:
        """Note that a config's keys go to a constructor of a class, or of one of its bases, that cannot be read."""
        keys = [key for key in keywords if key in keywords.places]
        if not keys:
            return
        packages = {base.name.partition(".")[0] for base in self.code.lineage(cls) if isinstance(base, External)}
        packages -= fixed_names("standard_library")
        absent = [package for package in sorted(packages) if self._catalogue.holdings.has_module(package) is None]
        if absent:
            reason, cause = Reason.NOT_INSTALLED, absent[0]
        else:
            reason, cause = Reason.NOT_FOLLOWED, f"what the constructor of {cls.definition.name} takes"
        subject = f"the key {keys[0]!r}" if len(keys) == 1 else f"the use of {', '.join(map(repr, keys))}"
        self.doubts.append(Doubt(reason, keywords.places[keys[0]].location(), subject, cause))

    def _call(self, callee: object, args: list[object], keywords: ConfigTable) -> object:
        """Return the result of a call. It is followed only if it may bear on the config."""
        if isinstance(callee, External):
            result = self._call_standard_library(callee.name, args, keywords)
            if result is not NOT_FOLLOWED:
                return result
        if type(callee) is BoundMethod:
            args = [callee.receiver, *args]
            callee = callee.function
        has_config = bool(keywords.place or keywords.places) or holds_config(args) or holds_config(keywords)
        if has_config:
            registry_call = self._catalogue.builder(callee, args, keywords)
            if registry_call:
                return self._call_registry(*registry_call)
        if isinstance(callee, External) and (has_config or callee.name.endswith(".__init__")):
            callee = self.code.reveal(callee)
        if isinstance(callee, Function):
            result = self._call_function(callee, args, keywords, has_config=has_config)
            if result is not NOT_FOLLOWED:
                return result
        elif has_config and isinstance(callee, (Class, _LookedUp)):
            return self._build(callee, args, keywords)
        if has_config:
            self.escape([args, *keywords.values()])
        return UNKNOWN

    def _call_function(
        self, function: Function, args: list[object], keywords: ConfigTable, *, has_config: bool
    ) -> object:
        if has_config:
            return self.enter(function, args, keywords)
        receiver = args[0] if args else None
        if type(receiver) is not NewObject:
            return NOT_FOLLOWED
        # `Base.__init__(self, depth)` may keep an argument that a later test of the config needs.
        is_constructor_with_arguments = function.definition.name == "__init__" and (args[1:] or keywords)
        if self.touches_config(function, receiver, set()) or is_constructor_with_arguments:
            return self.enter(function, args, keywords)
        self.pass_over(function, receiver)
        return NOT_FOLLOWED

    def _build(self, callee: Class | _LookedUp, args: list[object], keywords: ConfigTable) -> object:
        """Record the making of another component as a use of its own, which the checker follows in its turn."""
        if isinstance(callee, _LookedUp):
            use = callee.use
        elif self.code.is_mapping(callee):
            return operations.call_function("dict", args, keywords)
        else:
            use = Use(NO_REGISTRY, callee.definition.name, None, None, self.use.program, target=callee)
        arguments = deep_copy(keywords)
        for key, value in keywords.items():
            if key not in keywords.places and not _may_bear_on_config(value):
                arguments[key] = UNKNOWN
        positional = tuple(deep_copy(arg) if _may_bear_on_config(arg) else UNKNOWN for arg in args)
        self.events.append(replace(use, arguments=arguments, positional=positional))
        return UNKNOWN

    def _call_standard_library(self, dotted: str, args: list[object], keywords: ConfigTable) -> object:
        name = dotted.removeprefix("builtins.")
        if name == "collections.OrderedDict":
            name = "dict"
        if GAP in args:
            return NOT_FOLLOWED
        if name in operations.FUNCTIONS:
            return operations.call_function(name, args, keywords)
        match name, args:
            case "isinstance", [value, classes]:
                return self.code.is_instance(value, classes)
            case "inspect.isclass" | "callable", [None | str() | dict() | list()]:
                return False
            case "getattr", [ConfigTable() as table, str(key), default] if key not in table and not table.is_open:
                return default
            case "getattr", [NewObject() | ConfigTable() as owner, str(key), *_]:
                return self.attribute(owner, key)
            case "hasattr", [ConfigTable() as table, str(key)] if (
                key not in operations.TABLE_METHODS and key[:1] != "_"
            ):
                return operations.binary("in", key, table)
            case "hasattr", [NewObject() as made, str(key)] if key in made.attributes:
                return True
            case "setattr", [owner, str(key), value]:
                self.set_attribute(owner, key, value)
            case "setattr" | "delattr", [ConfigTable() as table, *_]:
                self.escape([table])
        if dotted.startswith(_READING_MODULES):
            return UNKNOWN
        return NOT_FOLLOWED


def _tests_only_for_emptiness(test: facts.Expression, name: str) -> bool:
    """Tell whether a test is of the kind of `name` or `len(name) > 0`, and does not look for a certain key."""
    if name not in facts.words(test):
        return False
    parts = list(facts.walk(test))
    if any(isinstance(part, facts.Constant) and isinstance(part.value, str) for part in parts):
        return False
    return any(part in (facts.Name(name), facts.Name("len"), facts.Name("bool")) for part in parts)


def _may_bear_on_config(argument: object) -> bool:
    """Tell whether an argument that code supplies can decide which names and keys fit.

    Numbers and objects cannot. Leaving them out makes calls that differ only in them one use, which is checked once.
    """
    return argument is GAP or isinstance(argument, str | bool | Class | None) or holds_config([argument])
