"""Recognises a registry's functions and methods by what a name is bound to."""

from __future__ import annotations

import fnmatch
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from indexer.interpreter import attributes, expressions
from indexer.interpreter.values import (
    Class,
    Either,
    External,
    Function,
    Instance,
    Scope,
    Unknown,
    Value,
    dotted_name,
    primary,
)
from indexer.registries.ledger import Fault
from indexer.registries.profiles.schema import Profile, Registrar
from indexer.registries.registering import Hook, Option
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine


@dataclass(frozen=True)
class _Pattern:
    profile: Profile
    registrar: Registrar
    owner: str
    word: re.Pattern[str]


def _matches(name: str, *globs: str) -> bool:
    return any(fnmatch.fnmatchcase(name, glob) or fnmatch.fnmatchcase(f".{name}", glob) for glob in globs)


class Registrars:
    def __init__(self, m: Machine) -> None:
        self._m = m
        self._patterns = []
        self.stems = {table.variable.rpartition(".")[2] for profile in m.profiles for table in profile.tables}
        """Every word through which something can be registered starts with one of these."""
        self.tables: dict[int, tuple[Hook, dict[Value, Value]]] = {}
        for profile in m.profiles:
            for registrar in profile.registrars:
                for call in registrar.call:
                    owner, _, word = call.rpartition(".")
                    self._patterns.append(
                        _Pattern(profile, registrar, owner, re.compile(word.replace("{kind}", r"(\w+)")))
                    )
                    self.stems.add(word.partition("{")[0])
                    self.stems.update(other for other, meant in profile.spellings.items() if meant == word)
        self._by_word: dict[str, list[tuple[_Pattern, str]]] = {}
        self.prefixes = tuple(self.stems)
        self._ignored = [glob for profile in m.profiles for glob in profile.ignore]

    def _for_word(self, word: str) -> list[tuple[_Pattern, str]]:
        """The patterns whose last part this word fits, each with the kind that it spells."""
        if not word.startswith(self.prefixes):
            return []
        if word not in self._by_word:
            fits = [(p, p.word.fullmatch(p.profile.spellings.get(word, word))) for p in self._patterns]
            is_ignored = any(fit and fit.groups() for _, fit in fits) and _matches(word, *self._ignored)
            self._by_word[word] = [
                (p, "".join(fit.groups())) for p, fit in fits if fit and not (fit.groups() and is_ignored)
            ]
        return self._by_word[word]

    def may_register(self, dotted: str) -> bool:
        if "." in dotted:
            return any(map(self.may_register, dotted.split(".")))
        return dotted in self.stems or bool(self._for_word(dotted))

    def recognise(self, value: Value) -> Value:
        """The hook that a function or an outside name is, or else the value as it was."""
        if isinstance(value, Either):
            return next((it for it in map(self.recognise, value.options) if isinstance(it, Hook)), value)
        if not isinstance(value, Function | External):
            return value
        owner, _, word = (value.target if isinstance(value, Function) else value.name).rpartition(".")
        if not (candidates := self._for_word(word)):
            return value
        if isinstance(value, Function):
            if value.scope.kind != "module" or self._is_wrapper(value):
                return value
        elif self._m.upstreams.registry(owner):
            owner = self._m.upstreams.registry(owner) or owner
            if fitting := [c for c in candidates if c[0].profile.name == self._m.upstreams.registries[owner].profile]:
                return self._hook(fitting, word, owner, None, None, is_outside=False)
        fitting = [
            (pattern, kind)
            for pattern, kind in candidates
            if _matches(owner, pattern.owner, pattern.owner.removesuffix(".*"))
        ]
        if isinstance(value, External) and value.from_module:  # a function of a module, not a method
            fitting = [(pattern, kind) for pattern, kind in fitting if not pattern.registrar.instance_of]
        function = value if isinstance(value, Function) else None
        return self._hook(fitting, word, owner, None, function, is_outside=function is None) if fitting else value

    def _is_wrapper(self, function: Function) -> bool:
        """A function that hands on to a registry's method is followed, whatever it is called."""
        chains = (word.rpartition(".") for word in function.definition.words.split())
        return any(head and self._for_word(word) and self.is_registry(head, function.scope) for head, _, word in chains)

    def method(self, owner: Class | Instance, name: str) -> Hook | None:
        if not (candidates := self._for_word(name)):
            return None
        cls = owner if isinstance(owner, Class) else primary(owner.of)
        home = attributes.defining(cls, name) if isinstance(cls, Class) else None
        function = home.scope.names[name] if home else None
        function = function if isinstance(function, Function) else None
        if isinstance(owner, Class) and function and function.binding == "instance":
            return None
        identity = _identity(owner, cls, home, function)
        fitting = [(pattern, kind) for pattern, kind in candidates if self._fits(pattern, owner, cls, identity)]
        return self._hook(fitting, name, identity, owner, function, is_outside=False) if fitting else None

    def _fits(self, pattern: _Pattern, owner: Class | Instance, cls: Value, identity: str) -> bool:
        lineage = [
            dotted_name(base) or "" for base in (attributes.resolution_order(cls) if isinstance(cls, Class) else [cls])
        ]
        if identity in pattern.profile.same_registry:
            return True
        if isinstance(owner, Class) and not owner.first_instance and pattern.registrar.instance_of:
            return _matches(owner.target.lower(), pattern.owner)  # the class itself is the registry, if it is named so
        if pattern.registrar.instance_of:
            return any(_matches(name, *pattern.registrar.instance_of) for name in lineage)
        return any(_matches(name, pattern.owner) for name in (identity, owner.variable, *lineage) if name)

    def _hook(
        self,
        fitting: list[tuple[_Pattern, str]],
        word: str,
        identity: str,
        holder: Value,
        function: Function | None,
        *,
        is_outside: bool,
    ) -> Hook:
        profile = fitting[0][0].profile
        options = []
        for pattern, kind in fitting:
            if pattern.profile is profile:
                fill = {"package": identity.partition(".")[0], "variable": identity.rpartition(".")[2]}
                template = pattern.registrar.registry or (profile.outside if is_outside else "")
                registry = _fill_in(template, fill) or self._canonical(identity)
                kind = _fill_in(pattern.registrar.kind, fill | {"variable": fill["variable"].lower(), "kind": kind})
                options.append(Option(pattern.registrar, registry, kind))
        return Hook(profile, options, word, holder, function)

    def _canonical(self, identity: str) -> str:
        """Of several names for one registry, the one that the tree or an upstream defines."""
        for profile in self._m.profiles:
            if identity in profile.same_registry:
                for name in profile.same_registry:
                    if name.rpartition(".")[0] in self._m.library.files or self._m.upstreams.registry(name):
                        return name
                return profile.same_registry[0]
        return identity

    def is_registry(self, dotted: str, scope: Scope) -> bool:
        """Whether the first name in `dotted` is bound to a registry."""
        return self.holds_registrars(expressions.look_up(dotted.partition(".")[0], scope))

    def holds_registrars(self, value: Value) -> bool:
        words = (stem + "x" * stem.endswith("_") for stem in sorted(self.stems))
        if isinstance(value := primary(value), External):
            # A pattern that fits any owner says nothing of this one.
            owners = {pattern.owner for pattern in self._patterns if not pattern.owner.endswith("*")}
            return _matches(value.name, *owners) and "regist" in value.name.lower()
        return isinstance(value, Class | Instance) and any(self.method(value, word) for word in words)

    def note_if_lost(self, node: f.Expression, callee: Value) -> None:
        """Reports what reads as a registration but is made on something that we could not work out."""
        node = node.function if isinstance(node, f.Call) else node
        word = node.name if isinstance(node, f.Attribute) else node.id if isinstance(node, f.Name) else ""
        owner = (f.dotted(node) or "").rpartition(".")[0]
        is_lost = isinstance(callee, Unknown) and callee is not attributes.MISSING
        is_distinctive = word in self.stems and "_" in word
        if is_lost and (is_distinctive or any(_matches(owner, it.owner) for it, _ in self._for_word(word))):
            problem = f"cannot tell which registry {word} belongs to: {callee.reason}"
            self._m.ledger.unknown.append(Fault(self._m.site, word, problem, "import the registry by name"))


def _fill_in(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match.group(1), ""), template)


def _identity(owner: Class | Instance, cls: Value, home: Class | None, function: Function | None) -> str:
    """A registry is named by its variable. Where its methods belong to the class, all instances are one registry."""
    if isinstance(cls, Class):
        if function is None and isinstance(owner, Instance):
            shared = (value for value in cls.scope.names.values() if isinstance(value, Function))
            home = cls if any(method.binding == "class" for method in shared) else None
        elif function and function.binding == "instance":
            home = None
        if home or isinstance(owner, Class):
            home = home or cls
            return (home.first_instance.variable if home.first_instance else "") or home.target
    return owner.variable or dotted_name(cls) or "registry"
