"""All that the checker of uses asks of the interpreter: what a name means, a class's members, a function's body."""

import builtins
from collections.abc import Iterable
from functools import cache

from indexer.configs.tree import CONTAINERS, UNKNOWN, Table, Unknown, Value
from indexer.interpreter import values as v
from indexer.interpreter.hierarchy import bases_of, resolution_order, standard_name
from indexer.interpreter.known import dotted_name, primary, resolve_pending
from indexer.interpreter.linearize import linearize
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Class, External, Function, Instance
from indexer.registries.ledger import Entry
from indexer.source import facts as f

__all__ = ["Class", "Code", "External", "Function", "Instance", "is_instance"]

_MAX_ITEMS = 40
"""A longer constant is data, and has no bearing on what is built."""
_EMPTY_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol", "collections.abc.")
_PLAIN_DECORATORS = {"abstractmethod", "classmethod", "final", "no_grad", "override", "property", "staticmethod"}
_MAPPINGS = {"builtins.dict", "collections.OrderedDict", "collections.UserDict", "addict.Dict"}
_KINDS: dict[str, type | tuple[type, ...]] = {
    **{f"builtins.{it.__name__}": it for it in (bool, bytes, dict, float, int, list, set, str, tuple, type)},
    **dict.fromkeys(("collections.abc.Mapping", "collections.abc.MutableMapping"), dict),
    "collections.abc.Sequence": (list, tuple, str, range),
    "collections.abc.Iterable": (list, tuple, str, range, dict),
    "collections.abc.Callable": (),
    "numbers.Number": (int, float),
}


class Code:
    def __init__(self, machine: Machine) -> None:
        self._m = machine
        self._orders: dict[Class, list[Value]] = {}
        self.body = cache(self._body)
        self.mentions = cache(self._mentions)
        self._members: dict[tuple[Class, str, Class | None], Value] = {}

    def find(self, dotted: str) -> Value:
        return self.reveal(_ours(self._m.find(dotted)))

    def ours(self, value: Value) -> Value:
        return _ours(value)

    def target(self, entry: Entry) -> Value:
        return self.reveal(_ours(entry.value)) if entry.value is not None else None

    def expect_constructors(self, entries: Iterable[Entry]) -> None:
        """Has the workers start on those that the tree defines."""
        classes = (entry.value for entry in entries if isinstance(entry.value, Class))
        for base in dict.fromkeys(base for cls in classes for base in resolution_order(cls)):
            function = base.scope.definitions.get("__init__") if isinstance(base, Class) else None
            if function and (path := function.scope.module.path) and path in self._m.library.names:
                self._m.library.expect_body(path, function.definition)

    def variables(self, module: str) -> list[Value]:
        found = self.find(module)
        return [_ours(it) for it in found.scope.names.named().values()] if isinstance(found, v.Module) else []

    def members(self, module: str) -> list[str] | None:
        """The names in a module, if all of them are known."""
        found = self.find(module)
        if not isinstance(found, v.Module) or not found.path or found.stars or found.scope.names.gap:
            return None
        return None if "__getattr__" in found.scope.names else list(found.scope.names.named())

    def lineage(self, cls: Value) -> list[Value]:
        return self.order(cls) if isinstance(cls, Class) else [cls]

    def reveal(self, value: Value) -> Value:
        """What an installed package's name stands for. This reads that package, so it is asked only at need."""
        if isinstance(value, External | Instance):
            with self._m.aside():
                return _ours(self._m.reveal(value))
        return value

    def lookup(self, function: Function, name: str) -> Value:
        """A name that is not local to the function."""
        scope: v.Scope | None = function.scope
        while scope:
            if scope.kind != "class" and name in scope.names:
                return _ours(scope.names.get(name))
            scope = scope.parent
        return External(f"builtins.{name}") if hasattr(builtins, name) else UNKNOWN

    def imported(self, function: Function, statement: f.Import) -> Value:
        """What an import inside the function binds."""
        home = function.scope.module
        parts = home.name.split(".") + ["__init__"] * (home.path or "").endswith("/__init__.py")
        module = ".".join([*(parts[: -statement.level] if statement.level else []), *filter(None, [statement.module])])
        if statement.name is None:
            return _ours(self._m.find(module if statement.alias else module.partition(".")[0]))
        return _ours(self._m.find(f"{module}.{statement.name}"))

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, External):
            return External(f"{owner.name}.{name}")
        if isinstance(owner, Class):
            return owner.definition.name if name == "__name__" else self.member(owner, name, None)
        if isinstance(owner, v.Module):
            return _ours(
                owner.scope.names.get(name) if name in owner.scope.names else self._m.find(f"{owner.name}.{name}")
            )
        return UNKNOWN

    def order(self, cls: Class) -> list[Value]:
        """The resolution order, through installed packages too."""
        if cls not in self._orders:
            self._orders[cls] = [UNKNOWN]  # late names can close a circle
            bases = [self.reveal(_ours(base)) for base in bases_of(cls)]
            self._orders[cls] = linearize(cls, [self.lineage(base) for base in bases])
        return self._orders[cls]

    def member(self, cls: Class, name: str, after: Class | None) -> Value:
        """A method as its `def` wrote it, or a constant. For `__init__`, None stands for that of `object`."""
        if (cls, name, after) not in self._members:
            self._members[cls, name, after] = self._member(cls, name, after)
        found = self._members[cls, name, after]
        return found if isinstance(found, Function) else _ours(found)

    def _member(self, cls: Class, name: str, after: Class | None) -> Value:
        order = self.order(cls)
        if after is not None and after not in order:
            return UNKNOWN
        for base in order[order.index(after) + 1 if after else 0 :]:
            if not isinstance(base, Class):
                if not standard_name(base).startswith(_EMPTY_BASES):
                    return UNKNOWN
            elif name in base.scope.names:
                held, written = primary(base.scope.names.get(name)), base.scope.definitions.get(name)
                # Something other than its own decorators may have put another function in its place.
                return written if written and (written is held or written.definition.decorators) else held
            elif name == "__init__" and (base.is_dataclass or not all(map(_registers, base.definition.decorators))):
                return UNKNOWN
        return None if name == "__init__" else UNKNOWN

    def constructor(self, cls: Class, after: Class | None = None) -> Value:
        """`__init__`, unless something else gets the arguments first."""
        known = [base for base in self.order(cls) if isinstance(base, Class)]
        for base in known if after is None else ():
            metaclass = self.reveal(_ours(base.keywords.get("metaclass")))
            intercepts = isinstance(metaclass, Class) and isinstance(self.member(metaclass, "__call__", None), Function)
            if intercepts or "__new__" in base.scope.names:
                return UNKNOWN
        found = self.member(cls, "__init__", after)
        return found if found is None or isinstance(found, Function) else UNKNOWN

    def owner(self, cls: Class, method: Function) -> Class | None:
        return next((it for it in self.order(cls) if isinstance(it, Class) and it.scope is method.scope), None)

    def is_mapping(self, cls: Class) -> bool:
        return any(
            standard_name(base) in _MAPPINGS or dotted_name(base) == "addict.addict.Dict" for base in self.order(cls)
        )

    def _body(self, function: Function) -> f.Block | None:
        """None for a generator, and for one whose decorator may change what it is given."""
        definition = function.definition
        for decorator in definition.decorators:
            name = f.dotted(decorator.value.function if isinstance(decorator.value, f.Call) else decorator.value)
            is_registrar = function.scope.kind == "module" and _registers(decorator)
            is_plain = (name or "").rpartition(".")[2] in _PLAIN_DECORATORS or is_registrar or _new_names(decorator)
            if not is_plain and not self._passes_on(function, decorator):
                return None
        if "yield" in definition.words.split() or not function.scope.module.path:
            return None
        return self._m.library.body(function.scope.module.path, definition)

    def _passes_on(self, function: Function, decorator: f.Decorator) -> bool:
        """Whether a decorator's wrapper does nothing with its arguments but call `function(*args, **kwargs)`."""
        value = self.reveal(self.lookup(function, decorator.value.id)) if type(decorator.value) is f.Name else None
        if not isinstance(value, Function) or not (path := value.scope.module.path) or not value.definition.parameters:
            return False
        wrappers = [it for it in self._m.library.body(path, value.definition) or () if isinstance(it, f.FunctionDef)]
        if len(wrappers) != 1 or [it.kind for it in wrappers[0].parameters] != ["*", "**"]:
            return False
        nodes = list(f.walk(self._m.library.body(path, wrappers[0])))
        wrapped, rest = value.definition.parameters[0].name, {it.name for it in wrappers[0].parameters}
        calls = [it for it in nodes if type(it) is f.Call and f.dotted(it.function) == wrapped]
        mentions = sum(type(it) is f.Name and it.id in rest for it in nodes)
        is_bare = all(len(it.args) == 1 and [word.name for word in it.keywords] == [None] for it in calls)
        return bool(calls) and is_bare and mentions == 2 * len(calls)

    def only_raises(self, value: Value) -> bool:
        """Whether it is a function that holds a name's place, and says what to install."""
        body = self.body(value) if isinstance(value, Function) else None
        return bool(body) and all(isinstance(it, f.Exit) and it.kind == "raise" for it in body or ())

    def renamed(self, function: Function, keywords: Table) -> Table:
        """The keywords as the function gets them from a decorator that maps old names to new ones."""
        for decorator in function.definition.decorators:
            for old, new in _new_names(decorator).items():
                if old in keywords:
                    value, place = keywords[old], keywords.places.get(old)
                    keywords = keywords.without(old)
                    keywords.put(new, value, place)
        return keywords

    def _mentions(self, method: Function) -> tuple[list[str], list[str]]:
        """The attributes that a method names on its object, and those that it may name on `super()`."""
        words, parameters = method.definition.words.split(), method.definition.parameters
        own = [word.split(".")[1] for word in words if parameters and word.startswith(f"{parameters[0].name}.")]
        return own, [method.definition.name] if "super" in words else []


def _registers(decorator: f.Decorator) -> bool:
    """Whether it reads as a registrar, which hands back what it is given. Any other may make a constructor."""
    return any("regist" in word.lower() for word in f.words(decorator.value))


def _new_names(decorator: f.Decorator) -> dict[str, str]:
    first = decorator.value.args[0] if isinstance(decorator.value, f.Call) and decorator.value.args else None
    pairs = [(item.key, item.value) for item in first.items] if isinstance(first, f.DictDisplay) else []
    return {str(old.value): str(new.value) for old, new in pairs if type(old) is f.Constant and type(new) is f.Constant}


def _ours(value: Value, depth: int = 0) -> Value:
    """One of the interpreter's values as a config's. Definitions, modules and outside names stay as they are."""
    if value is None or isinstance(value, str | int | float | External | Class | Function | Instance | v.Module):
        return value
    value = resolve_pending(value)
    if isinstance(value, v.Either):
        options = [it for it in map(resolve_pending, value.options) if it is not None and not isinstance(it, v.Unknown)]
        return (
            options[0]
            if len(options) == 1 and isinstance(options[0], External | Class | Function | Instance)
            else UNKNOWN
        )
    if isinstance(value, Class | Function | Instance):
        return value
    if depth < 4 and isinstance(value, tuple | v.List):
        items = value if isinstance(value, tuple) else value.items
        if len(items) < _MAX_ITEMS and not any(isinstance(item, v.Gap) for item in items):
            return (tuple if isinstance(value, tuple) else list)(_ours(item, depth + 1) for item in items)
    if depth < 4 and isinstance(value, v.Dict) and not value.gap and len(value.entries) < _MAX_ITEMS:
        table = Table()
        table.update({key: _ours(value.get(key, v.Unknown()), depth + 1) for key in value.entries})
        table.is_open = not table  # it is there to be filled later
        return table
    return UNKNOWN


def is_instance(value: Value, kinds: Value) -> bool | Unknown:
    if type(kinds) is tuple:
        verdicts = [is_instance(value, kind) for kind in kinds]
        return True if True in verdicts else UNKNOWN if UNKNOWN in verdicts else False
    is_data = value is None or type(value) in CONTAINERS or isinstance(value, str | int | float)
    if not is_data or not isinstance(kinds, Class | External):
        return UNKNOWN
    if (name := standard_name(kinds)) in _KINDS:
        return isinstance(value, _KINDS[name])
    # A table may be any library's config object.
    is_vague = (
        any(word in name.rpartition(".")[2] for word in ("Dict", "Config", "Cfg", "Map")) and type(value) is Table
    )
    return UNKNOWN if is_vague or name.startswith(("collections.", "numbers.", "typing.")) else False
