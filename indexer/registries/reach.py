"""Follows words through the sketches, to tell whether some code can come to register. It errs towards yes."""

from collections import defaultdict, deque
from collections.abc import Callable

from indexer.registries.bindings import Bindings, Bound

_CALLED_UNSEEN = ("new", "init", "post_init", "call", "setitem", "getitem", "setattr", "set_name", "getattr", "enter")
_ON_USE = [f"__{name}__" for name in _CALLED_UNSEEN]
_ON_SUBCLASS = "__init_subclass__"


class Reach:
    """The search from one file. A method is reached once both its class and its name have been."""

    def __init__(
        self, bindings: Bindings, is_registrar: Callable[[str], bool], is_followed: Callable[[str], bool]
    ) -> None:
        """`is_followed` tells of a dotted name from outside the tree whether its source may be read."""
        self._bindings, self._is_registrar, self._is_followed = bindings, is_registrar, is_followed
        self._pending: deque[tuple[Bound, bool]] = deque()
        self._seen: set[tuple[Bound, bool]] = set()
        self._classes: set[tuple[str, str]] = set()
        self._attributes: set[str] = set()
        self._waiting: dict[str, list[Bound]] = defaultdict(list)
        """The members of the classes that were reached, whose names have not been."""
        self._has_registered = False

    def use(self, path: str, word: str, *, counts_outside: bool = True) -> None:
        self._has_registered |= self._is_registrar(word)
        for meaning in self._bindings.meanings(path, word):
            if isinstance(meaning, Bound):
                self.add(meaning)
            elif self._is_registrar(meaning.rpartition(".")[2]) or (counts_outside and self._is_followed(meaning)):
                self._has_registered = True
        for attribute in word.split(".")[1:]:
            if attribute not in self._attributes:
                self._attributes.add(attribute)
                self._add_all(self._waiting.pop(attribute, []))

    def subclass(self, path: str, word: str) -> None:
        self._has_registered |= self._is_registrar(word)
        for meaning in self._bindings.meanings(path, word):
            is_followed = isinstance(meaning, str) and self._is_followed(meaning)
            for found in self._bindings.installed(str(meaning)) if is_followed else [meaning]:
                if isinstance(found, Bound):
                    self.add(found, as_base=True)
        for member in self._bindings.members.get(word.rpartition(".")[2], ()) if "." in word else ():
            if member.binding.kind != "function":
                self.add(member, as_base=True)

    def add(self, bound: Bound, *, as_base: bool = False) -> None:
        if (bound, as_base) not in self._seen:
            self._seen.add((bound, as_base))
            self._pending.append((bound, as_base))

    def registers(self) -> bool:
        while self._pending and not self._has_registered:
            bound, as_base = self._pending.popleft()
            if bound.path in self._bindings.sketches:
                self._follow(bound, as_base)
            else:
                self._follow_installed_base(bound)
        return self._has_registered

    def _follow(self, bound: Bound, as_base: bool) -> None:
        path, binding = bound
        self._has_registered |= binding.stores
        for word in binding.words.split():
            if as_base and binding.kind != "function":
                self.subclass(path, word)
            else:
                self.use(path, word, counts_outside=binding.kind != "class")
            if binding.owner and binding.kind != "function":  # a class's body sees its other members by bare name
                self._add_all(self._bindings.members_of(path, binding.owner).get(word, []))
        if binding.kind == "class":
            for word in binding.metaclass.split():
                self.use(path, word)
            self._class(path, binding.name, [_ON_SUBCLASS] if as_base else [_ON_SUBCLASS, *_ON_USE])
        elif binding.kind != "function" and not binding.words:
            # It is filled later, most likely with one of the classes beside it.
            for other in self._bindings.sketches[path].bindings:
                if other.kind == "class":
                    self._class(path, other.name, [])

    def _follow_installed_base(self, bound: Bound) -> None:
        path, binding = bound
        if binding.kind == "class":
            makers = [it for word in binding.metaclass.split() for it in self._bindings.meanings(path, word)]
            has_hook = _ON_SUBCLASS in self._bindings.members_of(path, binding.name)
            self._has_registered |= has_hook or any(isinstance(it, Bound) for it in makers)
        if binding.kind != "function":
            for word in binding.words.split():
                self.subclass(path, word)

    def _class(self, path: str, name: str, unseen: list[str]) -> None:
        members = self._bindings.members_of(path, name)
        for attribute in unseen:
            self._add_all(members.get(attribute, []))
        if (path, name) in self._classes:
            return
        self._classes.add((path, name))
        for attribute, bound in members.items():
            # `getattr` may put a name together from a start that ends in an underscore.
            for spelling in (attribute, attribute[: attribute.find("_", 1) + 1]):
                if spelling in self._attributes:
                    self._add_all(bound)
                else:
                    self._waiting[spelling] += bound

    def _add_all(self, found: list[Bound]) -> None:
        for bound in found:
            self.add(bound)
