"""All that the check of uses asks of the interpreter: what a name means, a class's members, a function's body."""

import builtins
from collections.abc import Hashable, Iterable
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from functools import cache
from typing import TypeVar

from indexer.configs.tree import CONTAINERS, UNKNOWN, ConfigTable, UnknownValue
from indexer.constructors.conversion import CodeValue, from_interpreter
from indexer.constructors.decorators import Decorators
from indexer.constructors.generated import generated_constructor
from indexer.constructors.wrappers import KeywordEffect
from indexer.interpreter import values
from indexer.interpreter.hierarchy import bases_of, resolution_order, standard_name
from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.linearize import linearize
from indexer.interpreter.values import Class, External, Function, Instance, Module
from indexer.registries.ledger import Entry, Simulation
from indexer.source import facts
from indexer.workspace.walks import FunctionKey

__all__ = ["Class", "Code", "CodeValue", "External", "Function", "Instance"]

T = TypeVar("T")

_EMPTY_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol", "collections.abc.")
"""The standard library's classes that have no member that a constructor could depend on."""
_DICT_CLASSES = {"builtins.dict", "collections.OrderedDict", "collections.UserDict"}
_PYTHON_TYPES: dict[str, type | tuple[type, ...]] = {
    **{f"builtins.{cls.__name__}": cls for cls in (bool, bytes, dict, float, int, list, set, str, tuple, type)},
    "collections.abc.Mapping": dict,
    "collections.abc.MutableMapping": dict,
    "collections.abc.Sequence": (list, tuple, str, range),
    "collections.abc.Iterable": (list, tuple, str, range, dict),
    "collections.abc.Callable": (),
    "numbers.Number": (int, float),
}
"""For `isinstance`: the types of a config's values that each standard class covers."""


class Code:
    """The zoo's code, and that of its installed packages, once start-up has been followed."""

    def __init__(self, machine: Simulation) -> None:
        self._machine = machine
        self._decorators = Decorators(machine, self.reveal)
        self._config_classes: list[str] = []
        for profile in machine.profiles:
            self._config_classes += profile.config_classes
        self._orders: dict[Class, list[CodeValue]] = {}
        self._members: dict[tuple[Class, str, Class | None], values.Value | UnknownValue] = {}
        self.walks = machine.library.notes.walks
        self.body = cache(self._read_body)
        """Whoever asks must tell `note_read` or `noting_walk`, or an edit to the function would go unnoticed."""
        self.attributes_mentioned = cache(_attributes_mentioned)
        self.calls_super = cache(_calls_super)
        self._keyword_effect = cache(self._decorators.effect)
        self._renamed_keywords = cache(self._decorators.renamed_keywords)

    # Names

    def find(self, dotted: str) -> CodeValue:
        """Return what a dotted name stands for, in the tree or in an installed package."""
        return self._revealed(self._machine.find(dotted))

    def target(self, entry: Entry) -> CodeValue:
        """Return the class or function of a registration, or None if it has none."""
        return self._revealed(entry.value)

    def reveal(self, value: T) -> T | CodeValue:
        """Return what an installed package's name stands for. This reads that package, so it is asked only at need."""
        if not isinstance(value, (External, Instance)):
            return value
        with self._machine.aside():
            return from_interpreter(self._machine.reveal(value))

    def _revealed(self, value: values.Value) -> CodeValue:
        converted = from_interpreter(value)
        return self.reveal(converted)

    def variables(self, module_name: str) -> list[CodeValue]:
        """Return the values of a module's variables, and of those that an installed one gets by `import *`."""
        found: list[CodeValue] = []
        names = [module_name]
        for name in names:  # which grows meanwhile
            module = self.find(name)
            if isinstance(module, Module):
                found += map(from_interpreter, module.scope.names.named().values())
                names += [star for star in module.stars if module.is_dependency and star not in names]
        return found

    def members(self, module_name: str) -> list[str] | None:
        """Return the names in a module, or None if it may have others."""
        module = self.find(module_name)
        if not isinstance(module, Module) or not module.path:
            return None
        if module.stars or module.scope.names.gap or "__getattr__" in module.scope.names:
            return None
        return list(module.scope.names.named())

    def lookup(self, function: Function, name: str) -> CodeValue:
        """Return what a name that is not local to a function stands for."""
        scope: values.Scope | None = function.scope
        while scope:
            if scope.kind != "class" and name in scope.names:
                return from_interpreter(scope.names.get(name))
            scope = scope.parent
        if hasattr(builtins, name):
            return External(f"builtins.{name}")
        return UNKNOWN

    def imported(self, function: Function, statement: facts.Import) -> CodeValue:
        """Return what an import inside a function binds."""
        dotted = _absolute_module(function.scope.module, statement)
        if statement.name is not None:
            dotted += f".{statement.name}"
        elif not statement.alias:  # `import a.b` binds `a`
            dotted = dotted.partition(".")[0]
        return from_interpreter(self._machine.find(dotted))

    def attribute(self, owner: object, name: str) -> CodeValue:
        """Return an attribute of a module, a class or an outside name."""
        if isinstance(owner, External):
            return External(f"{owner.name}.{name}")
        if isinstance(owner, Class):
            return owner.definition.name if name == "__name__" else self.member(owner, name, None)
        if not isinstance(owner, Module):
            return UNKNOWN
        if name in owner.scope.names:
            return from_interpreter(owner.scope.names.get(name))
        return from_interpreter(self._machine.find(f"{owner.name}.{name}"))

    # Classes

    def lineage(self, cls: CodeValue) -> list[CodeValue]:
        """Return a class and its ancestors in resolution order, through installed packages too."""
        if not isinstance(cls, Class):
            return [cls]
        if cls not in self._orders:
            self._orders[cls] = [UNKNOWN]  # for now, since names that are bound late can close a circle
            bases = [self._revealed(base) for base in bases_of(cls)]
            self._orders[cls] = linearize(cls, [self.lineage(base) for base in bases])
        return self._orders[cls]

    def member(self, cls: Class, name: str, after: Class | None) -> CodeValue:
        """Return a method as its `def` wrote it, or a constant. For `__init__`, None stands for that of `object`.

        With `after`, the search starts behind that ancestor, as it does for `super()`.
        """
        key = (cls, name, after)
        if key not in self._members:
            self._members[key] = self._find_member(cls, name, after)
        found = self._members[key]
        if isinstance(found, (Function, UnknownValue)):
            return found
        return from_interpreter(found)  # a new copy each time, since the constructor may change it

    def _find_member(self, cls: Class, name: str, after: Class | None) -> values.Value | UnknownValue:
        ancestors = self.lineage(cls)
        if after is not None:
            if after not in ancestors:
                return UNKNOWN
            ancestors = ancestors[ancestors.index(after) + 1 :]
        for base in ancestors:
            if not isinstance(base, Class):
                if not _standard_name(base).startswith(_EMPTY_BASES):
                    return UNKNOWN
            elif name in base.scope.names:
                return _as_written(base, name)
            elif name == "__init__" and (base.is_dataclass or base.is_wrapped):
                return UNKNOWN  # a decorator has made its constructor, or may have
        return None if name == "__init__" else UNKNOWN

    def constructor(self, cls: Class, after: Class | None = None) -> CodeValue:
        """Return `__init__` as `member` does, or `UNKNOWN` if something else gets the arguments first."""
        if after is None and any(map(self._intercepts_calls, self.lineage(cls))):
            return UNKNOWN
        found = self.member(cls, "__init__", after)
        if found is None or isinstance(found, Function):
            return found
        return UNKNOWN

    def dataclass_constructor(self, cls: Class) -> Function | None:
        """Return the signature of a constructor that has no source, since `dataclass` makes it."""
        if any(map(self._intercepts_calls, self.lineage(cls))):
            return None
        return generated_constructor(self._machine, cls)

    def _intercepts_calls(self, cls: CodeValue) -> bool:
        if not isinstance(cls, Class):
            return False
        metaclass = self._revealed(cls.keywords.get("metaclass"))
        if isinstance(metaclass, Class) and isinstance(self.member(metaclass, "__call__", None), Function):
            return True
        return "__new__" in cls.scope.names

    def owner(self, cls: Class, method: Function) -> Class | None:
        """Return the ancestor of a class that defines a method."""
        for base in self.lineage(cls):
            if isinstance(base, Class) and base.scope is method.scope:
                return base
        return None

    def is_mapping(self, cls: CodeValue) -> bool:
        """Tell whether calling a class makes a dict, or a library's config object."""
        for base in self.lineage(cls):
            if _standard_name(base) in _DICT_CLASSES:
                return True
            if isinstance(base, (Class, External)) and self._is_config_class(dotted_name(base) or ""):
                return True
        return False

    def _is_config_class(self, dotted: str) -> bool:
        return any(fnmatchcase(dotted, pattern) for pattern in self._config_classes)

    def is_instance(self, value: object, classes: object) -> bool | UnknownValue:
        """Return what `isinstance` says of a config's value."""
        if type(classes) is tuple:
            answers = [self.is_instance(value, cls) for cls in classes]
            if True in answers:
                return True
            return UNKNOWN if UNKNOWN in answers else False
        is_data = value is None or type(value) in CONTAINERS or isinstance(value, (str, int, float))
        if not is_data or not isinstance(classes, (Class, External)):
            return UNKNOWN
        name = standard_name(classes)
        if name in _PYTHON_TYPES:
            return isinstance(value, _PYTHON_TYPES[name])
        if name.startswith(("collections.", "numbers.", "typing.")):
            return UNKNOWN
        if type(value) is ConfigTable and self._may_hold(classes, value):
            return UNKNOWN
        return False

    def _may_hold(self, cls: Class | External, table: ConfigTable) -> bool:
        """Tell whether the program may have loaded a table of a config as an instance of a class."""
        if self.is_mapping(cls):
            return True
        if table.has_attributes:  # a framework that we know has loaded it, into a class that its profile names
            return False
        if isinstance(cls, External):
            return not self._machine.is_modelled(cls)
        # The program's own loader may make any class that has fields or items.
        return any(isinstance(base, Class) and _has_fields_or_items(base) for base in self.lineage(cls))

    def expect_constructors(self, entries: Iterable[Entry]) -> None:
        """Have the workers start on parsing the constructors of the registered classes that the tree defines."""
        library = self._machine.library
        ancestors: dict[Class, None] = {}
        for entry in entries:
            if isinstance(entry.value, Class):
                ancestors.update((base, None) for base in resolution_order(entry.value) if isinstance(base, Class))
        for cls in ancestors:
            constructor = cls.scope.definitions.get("__init__")
            path = cls.scope.module.path
            if constructor and path and path in library.names:
                library.expect_body(path, constructor.definition)

    # Functions

    def _read_body(self, function: Function) -> facts.Block | None:
        """Return a function's statements, or None for a generator and for one whose decorator may change a call."""
        path = function.scope.module.path
        if not path or "yield" in function.definition.words.split():
            return None
        if self._keyword_effect(function) is KeywordEffect.UNKNOWN:
            return None
        return self._machine.library.body(path, function.definition, is_noted=False)

    def note_read(self, functions: Iterable[Function]) -> None:
        """Note that the bodies of some functions may have any effect on the result."""
        self._machine.library.notes.functions.update(_cut_from_outline(functions))

    def noting_walk(self, name: str, functions: Iterable[Function]) -> AbstractContextManager[list[Hashable]]:
        """Note that the bodies of some functions have no effect but what the block adds to the list that it gets."""
        return self.walks.noting(name, _cut_from_outline(functions))

    def only_raises(self, value: object) -> bool:
        """Tell whether a value is a function that only holds a name's place, and says what to install."""
        if not isinstance(value, Function):
            return False
        self.note_read([value])
        body = self.body(value)
        if not body:
            return False
        return all(isinstance(statement, facts.Exit) and statement.kind == "raise" for statement in body)

    def past_decorators(self, function: Function, keywords: ConfigTable) -> ConfigTable:
        """Return keywords as a function gets them from its decorators, which may add to them or rename them."""
        if self._keyword_effect(function) is KeywordEffect.MAY_ADD:
            keywords = keywords.copy()
            keywords.update(dict.fromkeys(keywords, UNKNOWN))
            keywords.is_open = True
        for old, new in self._renamed_keywords(function).items():
            if old in keywords:
                value = keywords[old]
                place = keywords.places.get(old)
                keywords = keywords.without(old)
                keywords.put(new, value, place)
        return keywords


def _cut_from_outline(functions: Iterable[Function]) -> list[FunctionKey]:
    """Return the functions whose bodies are parsed by themselves. An edit to any other changes its file's sketch."""
    cut = [function for function in functions if function.definition.body is None]
    return [(function.scope.module.path or "", function.definition.number) for function in cut]


def _standard_name(cls: CodeValue) -> str:
    return standard_name(cls) if isinstance(cls, (Class, External)) else ""


def _has_fields_or_items(cls: Class) -> bool:
    return bool(cls.scope.annotated) or "__getitem__" in cls.scope.names


def _as_written(cls: Class, name: str) -> values.Value:
    """Return a member that a class defines. A method is the function that its `def` made, whatever decorates it."""
    bound = primary(cls.scope.names.get(name))
    written = cls.scope.definitions.get(name)
    # With no decorator, a different value means that later code put something else in its place.
    if written and (written is bound or written.definition.decorators):
        return written
    return bound


def _absolute_module(home: Module, statement: facts.Import) -> str:
    """Return the full name of the module that an import inside `home` names."""
    if not statement.level:
        return statement.module
    parts = home.name.split(".")
    if (home.path or "").endswith("/__init__.py"):
        parts.append("__init__")
    parts = parts[: -statement.level]
    if statement.module:
        parts.append(statement.module)
    return ".".join(parts)


def _attributes_mentioned(method: Function) -> list[str]:
    """Return the attributes that a method names on `self`."""
    if not method.definition.parameters:
        return []
    prefix = f"{method.definition.parameters[0].name}."
    return [word.split(".")[1] for word in method.definition.words.split() if word.startswith(prefix)]


def _calls_super(method: Function) -> bool:
    return "super" in method.definition.words.split()
