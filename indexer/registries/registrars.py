"""Recognises a registry's functions and methods by what a name is bound to."""

import fnmatch
import re
from dataclasses import dataclass, replace

from indexer.interpreter import hierarchy
from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import dotted_name, is_outside, primary
from indexer.interpreter.overlay import Overlay
from indexer.interpreter.values import (
    MISSING,
    Class,
    Either,
    External,
    Function,
    Instance,
    Module,
    OutsideAttribute,
    Partial,
    Unknown,
    Value,
)
from indexer.registries.hooks import Hook, Option
from indexer.registries.ledger import Fault, Simulation
from indexer.registries.profiles.schema import Profile, Registrar
from indexer.registries.registering import Recorder, note_unknown
from indexer.source import facts as f


@dataclass(frozen=True)
class _Pattern:
    profile: Profile
    registrar: Registrar
    owner: str
    word: re.Pattern[str]


_Fits = list[tuple[_Pattern, str]]
"""The patterns that a word fits, each with the kind that it spells there."""


def _owned_by(owner: str, candidates: _Fits) -> _Fits:
    return [fit for fit in candidates if _matches(owner, fit[0].owner, fit[0].owner.removesuffix(".*"))]


def _matches(name: str, *globs: str) -> bool:
    return any(fnmatch.fnmatchcase(name, glob) or fnmatch.fnmatchcase(f".{name}", glob) for glob in globs)


class Registrars(Overlay):
    def __init__(self, m: Simulation) -> None:
        self._m = m
        self.recorder = Recorder(m)
        self.matched: list[Registrar] = []
        self._patterns = []
        self.stems = {table.variable.rpartition(".")[2] for profile in m.profiles for table in profile.tables}
        """Every word through which something can be registered starts with one of these."""
        for profile in m.profiles:
            for registrar in profile.registrars:
                for call in registrar.call:
                    owner, _, word = call.rpartition(".")
                    self._patterns.append(
                        _Pattern(profile, registrar, owner, re.compile(word.replace("{kind}", r"(\w+)")))
                    )
                    self.stems.add(word.partition("{")[0])
                    self.stems.update(other for other, meant in profile.spellings.items() if meant == word)
        self._by_word: dict[str, _Fits] = {}
        self._receivers: dict[str, list[str]] = {}
        self.prefixes = tuple(self.stems)
        self._ignored = [glob for profile in m.profiles for glob in profile.ignore]
        self._removers = {word for profile in m.profiles for word in profile.removers}
        self._skipped = [glob for profile in m.profiles for glob in profile.skip]

    def _for_word(self, word: str) -> _Fits:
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

    def skips(self, function: Function) -> bool:
        return bool(self._skipped) and _matches(function.target, *self._skipped)

    def function(self, callee: Value) -> Hook | None:
        if isinstance(callee, Either):
            hooks = (option if isinstance(option, Hook) else self.function(option) for option in callee.options)
            return next(filter(None, hooks), None)
        if isinstance(callee, External | OutsideAttribute) and (removal := self._removal(callee)):
            return removal
        if not isinstance(callee, Function | External):
            return None
        owner, _, word = (callee.target if isinstance(callee, Function) else callee.name).rpartition(".")
        if not (candidates := self._for_word(word)) or self._m.muted is self._m.owner:
            return None
        if isinstance(callee, External):
            return self._outside_function(callee, candidates)
        if callee.scope.kind != "module" or self._is_wrapper(callee):
            return None
        fitting = [fit for fit in _owned_by(owner, candidates) if fit[0].registrar.action != "name"]
        return self._hook(fitting, word, owner, None, callee)

    def _removal(self, callee: External | OutsideAttribute) -> Hook | None:
        """A method that takes a name out of a registry whose source is not at hand, or out of its dict."""
        m, word = self._m, callee.name.rpartition(".")[2]
        if word not in self._removers or m.is_modelled(callee) or m.is_installed(callee):
            return None
        receiver = _receiver(callee)
        for owner in (receiver, _receiver(receiver)):
            if registering := self._registering_method(owner):
                if word not in registering.profile.removers:
                    continue
                option = registering.options[0]
                if option.registry in m.ledger.registries or m.upstreams.registry(option.registry):
                    option = replace(option, registrar=Registrar((), action="remove"))
                    return self.recorder.hook(replace(registering, options=[option], word=word))
        return None

    def _registering_method(self, owner: Value) -> Hook | None:
        for word in sorted(self.stems):
            if isinstance(owner, Instance) and (hook := self.method(owner, word)):
                return hook
            if isinstance(owner, External) and (hook := self.function(External(f"{owner.name}.{word}"))):
                return hook
        return None

    def _outside_function(self, callee: External, candidates: _Fits) -> Hook | None:
        m = self._m
        owner, _, word = callee.name.rpartition(".")
        if known := m.upstreams.registry(owner):
            fitting = [fit for fit in candidates if fit[0].profile.name == m.upstreams.registries[known].profile]
            if fitting:
                return self._hook(fitting, word, known, None, None)
        fitting = _owned_by(owner, candidates)
        if callee.from_module:  # a function of a module, not a method
            fitting = [(pattern, kind) for pattern, kind in fitting if not pattern.registrar.instance_of]
        if not fitting:
            return None
        defined = self._canonical(owner)
        is_in_tree = defined != owner and defined.rpartition(".")[0] in m.library.files
        real = m.find(f"{defined}.{word}") if is_in_tree else m.reveal(callee)
        if hook := real if isinstance(real, Hook) else None if is_outside(real) else self.function(real):
            return hook
        is_other_thing = not is_outside(real) and (
            not (first := fitting[0][0].registrar).registry or first.action == "name"
        )
        return None if is_other_thing else self._hook(fitting, word, owner, None, None, is_outside=True)

    def _is_wrapper(self, function: Function) -> bool:
        """A function that hands on to a registry's method is followed, whatever it is called."""
        if (words := function.definition.words) not in self._receivers:
            chains = (word.split(".") for word in words.split() if "." in word)
            self._receivers[words] = [chain[0] for chain in chains if chain[0] and self._for_word(chain[-1])]
        return any(self.is_registry(look_up(name, function.scope)) for name in self._receivers[words])

    def method(self, owner: Class | Instance, name: str) -> Hook | None:
        if not (candidates := self._for_word(name)) or self._m.muted is self._m.owner:
            return None
        cls = owner if isinstance(owner, Class) else primary(owner.of)
        if isinstance(owner, Instance) and isinstance(real := self._revealed(owner, candidates), Instance):
            owner, cls = real, primary(real.of)
        home = hierarchy.defining(cls, name) if isinstance(cls, Class) else None
        function = hierarchy.method_of(cls, name) if isinstance(cls, Class) else None
        if isinstance(owner, Class) and function and function.binding == "instance":
            return None
        identity = _identity(owner, cls, home, function)
        if not (fitting := [fit for fit in candidates if self._fits(fit[0], owner, cls, identity)]):
            return None
        source = None if is_outside(owner) else self._m.find_attribute(owner, name, plainly=True)
        return self._hook(fitting, name, identity, owner, None if source is MISSING else source)

    def _revealed(self, owner: Instance, candidates: _Fits) -> Value:
        """A registry that an installed package makes, with its source."""
        maker = dotted_name(owner.of) or ""
        is_likely = any(_matches(maker, *pattern.registrar.instance_of) for pattern, _ in candidates)
        return self._m.reveal(owner) if owner.is_opaque and is_likely else owner

    def _fits(self, pattern: _Pattern, owner: Class | Instance, cls: Value, identity: str) -> bool:
        lineage = [
            dotted_name(base) or "" for base in (hierarchy.resolution_order(cls) if isinstance(cls, Class) else [cls])
        ]
        if identity in pattern.profile.same_registry:
            return True
        if isinstance(owner, Class) and not owner.first_instance and pattern.registrar.instance_of:
            return _matches(owner.target.lower(), pattern.owner)  # the class itself is the registry, if it is named so
        if pattern.registrar.instance_of:
            return any(_matches(name, *pattern.registrar.instance_of) for name in lineage)
        return any(_matches(name, pattern.owner) for name in (identity, owner.variable, *lineage) if name)

    def _hook(
        self, fitting: _Fits, word: str, identity: str, holder: Value, source: Value, *, is_outside: bool = False
    ) -> Hook | None:
        if not fitting:
            return None
        profile = fitting[0][0].profile
        options = []
        for pattern, kind in fitting:
            if pattern.profile is profile:
                fill = {"package": identity.partition(".")[0], "variable": identity.rpartition(".")[2]}
                template = pattern.registrar.registry or (profile.outside if is_outside else "")
                registry = _fill_in(template, fill) or self._canonical(identity)
                kind = _fill_in(pattern.registrar.kind, fill | {"variable": fill["variable"].lower(), "kind": kind})
                options.append(Option(pattern.registrar, registry, kind))
                self.matched += [] if any(known is pattern.registrar for known in self.matched) else [pattern.registrar]
        function = source.function if isinstance(source, Partial) else source
        hook = Hook(profile=profile, options=options, word=word, holder=holder, source=source)
        hook.function, hook.is_outside = function if isinstance(function, Function) else None, is_outside
        return self.recorder.hook(hook)

    def _canonical(self, identity: str) -> str:
        """Of several names for one registry, the one that the tree or an upstream defines."""
        for profile in self._m.profiles:
            for names in (profile.same_registry, *profile.also_same):
                if identity in names:
                    modules = self._m.library.files
                    defined = (it for it in names if it.rpartition(".")[0] in modules or self._m.upstreams.registry(it))
                    return next(defined, names[0])
        return identity

    def is_registry(self, value: Value) -> bool:
        """Whether a value has a profile's registrars as its methods."""
        if isinstance(value := primary(value), External):
            # A pattern that fits any owner says nothing of this one.
            owners = {pattern.owner for pattern in self._patterns if not pattern.owner.endswith("*")}
            return _matches(value.name, *owners) or any(
                value.name.endswith(f".{name.rpartition('.')[2]}") for name in self._m.ledger.registries
            )
        words = (stem + "x" * stem.endswith("_") for stem in sorted(self.stems))
        return isinstance(value, Class | Instance) and any(self.method(value, word) for word in words)

    def unknown_attribute(self, owner: Value, name: Value) -> None:
        if self._m.muted is not self._m.owner and self._m.frame is None and self.is_registry(owner):
            note_unknown(self._m, "which method of the registry is meant", name)

    def _is_plain_failure(self) -> bool:
        """Whether the statement has just asked something that we know whole for an attribute that it lacks."""
        last = self._m.trace.raised[-1] if self._m.trace.raised else None
        return last is not None and last.at.step is self._m.step and not isinstance(last.within, Module)

    def unknown_callee(self, node: f.Expression, callee: Unknown) -> None:
        """Reports what reads as a registration but is made on something that we could not work out."""
        node = node.function if isinstance(node, f.Call) else node
        word = node.name if isinstance(node, f.Attribute) else node.id if isinstance(node, f.Name) else ""
        owner = (f.dotted(node) or "").rpartition(".")[0]
        is_distinctive = word in self.stems and "_" in word
        is_lost = (
            not isinstance(callee, OutsideAttribute)
            and not self._is_plain_failure()
            and self._m.muted is not self._m.owner
        )
        if is_lost and (is_distinctive or any(_matches(owner, it.owner) for it, _ in self._for_word(word))):
            problem = f"cannot tell which registry {word} belongs to: {callee.reason}"
            advice = "import the registry by name"
            fault = Fault(self._m.now(), word, problem, advice, cause=callee, is_registry_unknown=True)
            self._m.ledger.unknown.append(fault)


def _receiver(value: Value) -> Value:
    """What an outside value is an attribute of."""
    if isinstance(value, External) and "." in value.name:
        return External(value.name.rpartition(".")[0])
    return value.owner if isinstance(value, OutsideAttribute) else None


def _fill_in(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match.group(1), ""), template)


def _identity(owner: Class | Instance, cls: Value, home: Class | None, function: Function | None) -> str:
    """A registry is named by its variable. Where its methods belong to the class, all instances are one registry."""
    if isinstance(cls, Class):
        if function is None and isinstance(owner, Instance):
            shared = (value for value in cls.scope.definitions.values() if isinstance(value, Function))
            home = cls if any(method.binding == "class" for method in shared) else None
        elif function and function.binding == "instance":
            home = None
        if home or isinstance(owner, Class):
            home = home or cls
            return (home.first_instance.variable if home.first_instance else "") or home.target
    return owner.variable or dotted_name(cls) or "registry"
