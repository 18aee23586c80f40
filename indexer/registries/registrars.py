"""Recognises a profile's registrars by what a name is bound to, so that no alias or re-export hides one.

The interpreter asks its overlay about each function that it is about to call, and each method that it looks up. This
overlay answers with a `Hook` if a profile knows that function or method.
"""

import re
from dataclasses import replace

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
    Unknown,
    Value,
)
from indexer.registries.hooks import CallForm, Hook
from indexer.registries.ledger import RegistrationFault, Simulation
from indexer.registries.patterns import CallMatch, CallPatterns, matches_any
from indexer.registries.profiles.schema import Registrar
from indexer.registries.registering import Recorder
from indexer.registries.unknowns import note_unknown
from indexer.source import facts


class Registrars(Overlay):
    """The interpreter's overlay for the profiles that apply."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._recorder = Recorder(simulation)
        self._patterns = CallPatterns(simulation.profiles)
        self.matched: list[Registrar] = []
        """The profiles' registrars that the tree has been seen to use."""
        self._skipped: list[str] = []
        self._removers: set[str] = set()
        for profile in simulation.profiles:
            self._skipped += profile.skip
            self._removers.update(profile.removers)
        self._receivers_by_words: dict[str, list[str]] = {}

    def may_register(self, dotted: str) -> bool:
        """Tell whether some part of a dotted name is a word through which a profile registers."""
        if "." in dotted:
            return any(map(self.may_register, dotted.split(".")))
        return dotted in self._patterns.stems or bool(self._patterns.matching(dotted))

    def is_registry(self, value: Value) -> bool:
        """Tell whether a value has a profile's registrars as its methods."""
        value = primary(value)
        if isinstance(value, External):
            variables = tuple(f".{name.rpartition('.')[2]}" for name in self._simulation.ledger.registries)
            return matches_any(value.name, *self._patterns.specific_owners) or value.name.endswith(variables)
        if not isinstance(value, (Class, Instance)):
            return False
        for stem in sorted(self._patterns.stems):
            # The stem of `register_{kind}` is no word by itself, and any kind will do.
            word = f"{stem}x" if stem.endswith("_") else stem
            if word == stem and isinstance(value, Class) and not hierarchy.defining(value, word):
                continue  # the pattern `*.register_module` fits the name of every class
            if self.method(value, word):
                return True
        return False

    def skips(self, function: Function) -> bool:
        return bool(self._skipped) and matches_any(function.target, *self._skipped)

    # Functions

    def function(self, callee: Value) -> Hook | None:
        if isinstance(callee, Either):
            return next(filter(None, map(self._as_hook, callee.options)), None)
        if isinstance(callee, (External, OutsideAttribute)) and (removal := self._removal(callee)):
            return removal
        if not isinstance(callee, (Function, External)):
            return None
        dotted = callee.target if isinstance(callee, Function) else callee.name
        owner, _, word = dotted.rpartition(".")
        matches = self._patterns.matching(word)
        if not matches or self._simulation.is_muted:
            return None
        if isinstance(callee, External):
            return self._outside_function(callee, matches)
        if callee.scope.kind != "module" or self._is_wrapper(callee):
            return None
        # The action `name` only stands in for source that is not at hand.
        fitting = [match for match in matches if match.is_owned_by(owner) and match.registrar.action != "name"]
        return self._hook(fitting, word, owner, source=callee)

    def _as_hook(self, value: Value) -> Hook | None:
        return value if isinstance(value, Hook) else self.function(value)

    def _outside_function(self, callee: External, matches: list[CallMatch]) -> Hook | None:
        """Return the hook of a name from outside the tree: by an upstream, by its installed source, or by its name."""
        upstreams = self._simulation.upstreams
        owner, _, word = callee.name.rpartition(".")
        if registry := upstreams.registry(owner):
            fitting = [match for match in matches if match.profile.name == upstreams.registries[registry].profile]
            if fitting:
                return self._hook(fitting, word, registry)
        fitting = [match for match in matches if match.is_owned_by(owner)]
        if callee.from_module:  # a function of a module, not a method
            fitting = [match for match in fitting if not match.registrar.instance_of]
        if not fitting:
            return None
        definition = self._definition_of(callee)
        if not is_outside(definition):
            if hook := self._as_hook(definition):
                return hook
            registrar = fitting[0].registrar
            if not registrar.registry or registrar.action == "name":
                return None  # its source shows it to be something else
        return self._hook(fitting, word, owner, is_outside=True)

    def _definition_of(self, callee: External) -> Value:
        """Return what an outside name is bound to, in the tree under another name or in an installed package."""
        simulation = self._simulation
        owner, _, word = callee.name.rpartition(".")
        defined = self._canonical(owner)
        if defined != owner and defined.rpartition(".")[0] in simulation.library.files:
            return simulation.find(f"{defined}.{word}")
        return simulation.reveal(callee)

    def _is_wrapper(self, function: Function) -> bool:
        """Tell whether a function hands on to a registry's method. It is then followed, whatever it is called."""
        words = function.definition.words
        if words not in self._receivers_by_words:
            chains = [word.split(".") for word in words.split() if "." in word]
            receivers = [chain[0] for chain in chains if chain[0] and self._patterns.matching(chain[-1])]
            self._receivers_by_words[words] = receivers
        return any(self.is_registry(look_up(name, function.scope)) for name in self._receivers_by_words[words])

    def _removal(self, callee: External | OutsideAttribute) -> Hook | None:
        """Return the hook of a method that takes a name out of a registry whose source is not at hand.

        DatasetCatalog.remove("coco")
        MODELS.module_dict.pop("Saw")
        """
        simulation = self._simulation
        word = callee.name.rpartition(".")[2]
        if word not in self._removers or simulation.is_modelled(callee) or simulation.is_installed(callee):
            return None
        receiver = _receiver(callee)
        for owner in (receiver, _receiver(receiver)):
            registering = self._registering_method(owner)
            if registering is None or word not in registering.profile.removers:
                continue
            form = registering.forms[0]
            if form.registry in simulation.ledger.registries or simulation.upstreams.registry(form.registry):
                form = replace(form, registrar=Registrar((), action="remove"))
                return self._recorder.connect(replace(registering, forms=[form], word=word))
        return None

    def _registering_method(self, owner: Value) -> Hook | None:
        for word in sorted(self._patterns.stems):
            hook = None
            if isinstance(owner, Instance):
                hook = self.method(owner, word)
            elif isinstance(owner, External):
                hook = self.function(External(f"{owner.name}.{word}"))
            if hook:
                return hook
        return None

    # Methods

    def method(self, owner: Class | Instance, name: str) -> Hook | None:
        matches = self._patterns.matching(name)
        if not matches or self._simulation.is_muted:
            return None
        if isinstance(owner, Instance):
            owner = self._revealed(owner, matches)
        cls = owner if isinstance(owner, Class) else primary(owner.of)
        function = hierarchy.method_of(cls, name) if isinstance(cls, Class) else None
        if isinstance(owner, Class) and function and function.binding == "instance":
            return None  # `Registry.register` is not yet bound to any registry
        identity = _identity(owner, cls, name, function)
        fitting = [match for match in matches if _fits_owner(match, owner, cls, identity)]
        if not fitting:
            return None
        source = None
        if not is_outside(owner):
            source = self._simulation.find_attribute(owner, name, plainly=True)
        return self._hook(fitting, name, identity, holder=owner, source=None if source is MISSING else source)

    def _revealed(self, owner: Instance, matches: list[CallMatch]) -> Instance:
        """Return a registry that an installed package makes with its source, and any other object as it is."""
        maker = dotted_name(owner.of) or ""
        if owner.is_opaque and any(matches_any(maker, *match.registrar.instance_of) for match in matches):
            revealed = self._simulation.reveal(owner)
            if isinstance(revealed, Instance):
                return revealed
        return owner

    # Making a hook

    def _hook(
        self,
        fitting: list[CallMatch],
        word: str,
        identity: str,
        *,
        holder: Value = None,
        source: Value = None,
        is_outside: bool = False,
    ) -> Hook | None:
        """Return the hook for the first profile that fits. `identity` is the dotted name of the word's owner."""
        if not fitting:
            return None
        profile = fitting[0].profile
        forms = []
        for match in fitting:
            if match.profile is profile:
                forms.append(self._form(match, identity, is_outside))
                if not any(known is match.registrar for known in self.matched):
                    self.matched.append(match.registrar)
        hook = Hook(profile=profile, forms=forms, word=word, holder=holder, source=source, is_outside=is_outside)
        return self._recorder.connect(hook)

    def _form(self, match: CallMatch, identity: str, is_outside: bool) -> CallForm:
        package, variable = identity.partition(".")[0], identity.rpartition(".")[2]
        template = match.registrar.registry
        if not template and is_outside:
            template = match.profile.outside
        registry = _fill_in(template, package=package, variable=variable) or self._canonical(identity)
        kind = _fill_in(match.registrar.kind, package=package, variable=variable.lower(), kind=match.kind)
        return CallForm(match.registrar, registry, kind)

    def _canonical(self, identity: str) -> str:
        """Return, of a profile's several names for one registry, the one that the tree or an upstream defines."""
        for profile in self._simulation.profiles:
            for names in (profile.same_registry, *profile.also_same):
                if identity in names:
                    return next(filter(self._is_defined, names), names[0])
        return identity

    def _is_defined(self, registry: str) -> bool:
        simulation = self._simulation
        return registry.rpartition(".")[0] in simulation.library.files or bool(simulation.upstreams.registry(registry))

    # What the interpreter could not work out

    def unknown_attribute(self, owner: Value, name: Value) -> None:
        simulation = self._simulation
        if not simulation.is_muted and simulation.frame is None and self.is_registry(owner):
            note_unknown(simulation, "which method of the registry is meant", name)

    def unknown_callee(self, node: facts.Expression, callee: Unknown) -> None:
        """Note what reads as a registration but is made on something that we could not work out."""
        simulation = self._simulation
        if isinstance(callee, OutsideAttribute) or simulation.is_muted or self._has_just_failed():
            return
        if isinstance(node, facts.Call):
            node = node.function
        word = _last_name(node)
        owner = (facts.dotted(node) or "").rpartition(".")[0]
        # `register_module` speaks for itself, where a plain `register` needs its owner to fit too.
        is_distinctive = word in self._patterns.stems and "_" in word
        if is_distinctive or any(matches_any(owner, match.owner) for match in self._patterns.matching(word)):
            problem = f"cannot tell which registry {word} belongs to: {callee.reason}"
            fault = RegistrationFault(simulation.now(), word, problem, "import the registry by name", cause=callee)
            fault.is_registry_unknown = True
            simulation.ledger.unknown.append(fault)

    def _has_just_failed(self) -> bool:
        """Tell whether the running statement has asked something that we know whole for an attribute that it lacks."""
        raised = self._simulation.trace.raised
        if not raised:
            return False
        return raised[-1].at.step is self._simulation.step and not isinstance(raised[-1].within, Module)


def _last_name(node: facts.Expression) -> str:
    match node:
        case facts.Attribute(_, name) | facts.Name(name):
            return name
    return ""


def _receiver(value: Value) -> Value:
    """Return what an outside value is an attribute of."""
    if isinstance(value, External) and "." in value.name:
        return External(value.name.rpartition(".")[0])
    if isinstance(value, OutsideAttribute):
        return value.owner
    return None


def _fill_in(template: str, **values: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match.group(1), ""), template)


def _fits_owner(match: CallMatch, owner: Class | Instance, cls: Value, identity: str) -> bool:
    """Tell whether an object or a class is the kind of registry that a pattern means."""
    if identity in match.profile.same_registry:
        return True
    lineage = hierarchy.resolution_order(cls) if isinstance(cls, Class) else [cls]
    class_names = [dotted_name(base) or "" for base in lineage]
    if not match.registrar.instance_of:
        return any(matches_any(name, match.owner) for name in (identity, owner.variable, *class_names) if name)
    if isinstance(owner, Class) and not owner.first_instance:
        return matches_any(owner.target.lower(), match.owner)  # the class itself is the registry, if it is named so
    return any(matches_any(name, *match.registrar.instance_of) for name in class_names)


def _identity(owner: Class | Instance, cls: Value, method_name: str, method: Function | None) -> str:
    """Return a registry's name: that of its variable, or one for all instances if its methods belong to the class."""
    shared = _sharing_class(owner, cls, method_name, method) if isinstance(cls, Class) else None
    if shared is None:
        return owner.variable or dotted_name(cls) or "registry"
    if shared.first_instance and shared.first_instance.variable:
        return shared.first_instance.variable
    return shared.target


def _sharing_class(owner: Class | Instance, cls: Class, method_name: str, method: Function | None) -> Class | None:
    """Return the class that keeps the registrations itself, or None if each instance has its own."""
    if isinstance(owner, Class):
        return hierarchy.defining(cls, method_name) or cls
    if method is None:  # the class lacks this method, so its others must tell
        has_class_methods = any(other.binding == "class" for other in cls.scope.definitions.values())
        return cls if has_class_methods else None
    if method.binding == "instance":
        return None
    return hierarchy.defining(cls, method_name)
