"""Follows words through the sketches, to tell whether some code can come to register. It errs towards yes.

A word is a dotted name that code mentions. Each leads to bindings, and each binding has the words of its own code. The
search ends at a store into a lasting mapping, at a profile's registrar, or at an installed package that may hold one.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from indexer.registries.bindings import Bindings, FileBinding

_ON_SUBCLASS = "__init_subclass__"
_ON_USE = (
    "__new__", "__init__", "__post_init__", "__call__", "__setitem__", "__getitem__", "__setattr__", "__set_name__",
    "__getattr__", "__enter__",
)  # fmt: skip
"""The methods that Python calls on a class that is used, although no word names them."""


class CallSearch:
    """The search from one file. A method is reached once both its class and its name have been."""

    def __init__(
        self, bindings: Bindings, is_registrar: Callable[[str], bool], is_followed: Callable[[str], bool]
    ) -> None:
        """`is_followed` tells of a dotted name from outside the tree whether its source may be read."""
        self._bindings = bindings
        self._is_registrar = is_registrar
        self._is_followed = is_followed
        self._pending: deque[tuple[FileBinding, bool]] = deque()
        self._seen: set[tuple[FileBinding, bool]] = set()
        self._classes_reached: set[tuple[str, str]] = set()
        self._attributes_reached: set[str] = set()
        self._waiting: dict[str, list[FileBinding]] = defaultdict(list)
        """The members of the classes that were reached, by their names, which have not been."""
        self._has_registered = False

    def use(self, path: str, word: str, *, counts_outside: bool = True) -> None:
        """Take in a word that the code of a file calls or reads.

        Unless `counts_outside`, a name from an installed package is taken not to register.
        """
        self._has_registered |= self._is_registrar(word)
        for meaning in self._bindings.meanings(path, word):
            if isinstance(meaning, FileBinding):
                self.add(meaning)
            elif self._is_registrar(meaning.rpartition(".")[2]) or (counts_outside and self._is_followed(meaning)):
                self._has_registered = True
        for attribute in word.split(".")[1:]:
            if attribute not in self._attributes_reached:
                self._attributes_reached.add(attribute)
                self._add_all(self._waiting.pop(attribute, []))

    def subclass(self, path: str, word: str) -> None:
        """Take in a word that a class of a file has as a base."""
        self._has_registered |= self._is_registrar(word)
        for meaning in self._bindings.meanings(path, word):
            bases = [meaning]
            if isinstance(meaning, str) and self._is_followed(meaning):
                bases = self._bindings.installed(meaning)
            for base in bases:
                if isinstance(base, FileBinding):
                    self.add(base, as_base=True)
        if "." in word:  # it may be a class inside any class
            for member in self._bindings.members.get(word.rpartition(".")[2], ()):
                if member.binding.kind != "function":
                    self.add(member, as_base=True)

    def add(self, bound: FileBinding, *, as_base: bool = False) -> None:
        """Take in a binding that is used, or that is only derived from."""
        if (bound, as_base) not in self._seen:
            self._seen.add((bound, as_base))
            self._pending.append((bound, as_base))

    def registers(self) -> bool:
        """Follow all that was taken in, and tell whether it can come to register."""
        while self._pending and not self._has_registered:
            bound, as_base = self._pending.popleft()
            if bound.path in self._bindings.sketches:
                self._follow(bound, as_base)
            else:
                self._follow_installed_base(bound)
        return self._has_registered

    def _follow(self, bound: FileBinding, as_base: bool) -> None:
        path, binding = bound
        is_function = binding.kind == "function"
        self._has_registered |= self._bindings.stores(bound)
        for word in binding.words.split():
            if as_base and not is_function:
                self.subclass(path, word)
            else:
                self.use(path, word, counts_outside=binding.kind != "class")
            if binding.owner and not is_function:  # a class's body sees its other members by bare name
                self._add_all(self._bindings.members_of(path, binding.owner).get(word, []))
        if binding.kind == "class":
            for word in binding.metaclass.split():
                self.use(path, word)
            self._reach_class(path, binding.name, [_ON_SUBCLASS] if as_base else [_ON_SUBCLASS, *_ON_USE])
        elif not is_function and not binding.words:
            # A variable such as `current = None` is filled later, most likely with one of the classes beside it.
            for other in self._bindings.sketches[path].bindings:
                if other.kind == "class":
                    self._reach_class(path, other.name, [])

    def _follow_installed_base(self, bound: FileBinding) -> None:
        """Of an installed class, ask only whether deriving from it runs any code."""
        path, binding = bound
        if binding.kind == "class":
            self._has_registered |= _ON_SUBCLASS in self._bindings.members_of(path, binding.name)
            for word in binding.metaclass.split():
                metaclasses = self._bindings.meanings(path, word)
                self._has_registered |= any(isinstance(meaning, FileBinding) for meaning in metaclasses)
        if binding.kind != "function":
            for word in binding.words.split():
                self.subclass(path, word)

    def _reach_class(self, path: str, name: str, called_by_python: list[str]) -> None:
        members = self._bindings.members_of(path, name)
        for attribute in called_by_python:
            self._add_all(members.get(attribute, []))
        if (path, name) in self._classes_reached:
            return
        self._classes_reached.add((path, name))
        for attribute, bound in members.items():
            # `getattr(self, "register_" + kind)` puts a name together from a start that ends in an underscore.
            start = attribute[: attribute.find("_", 1) + 1]
            for spelling in (attribute, start):
                if spelling in self._attributes_reached:
                    self._add_all(bound)
                else:
                    self._waiting[spelling] += bound

    def _add_all(self, found: Iterable[FileBinding]) -> None:
        for bound in found:
            self.add(bound)
