"""Says what a registry without scopes answers to a name, in one script or in any."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from indexer.configs.tree import Place
from indexer.constructors.catalogue import Catalogue, RegistryValue
from indexer.constructors.code import Code, CodeValue, External
from indexer.constructors.uses import NO_REGISTRY, Answer, Certainty, Program, Use
from indexer.lock.kinds import in_words
from indexer.lookups.holders import key_of
from indexer.lookups.records import ConfigFunctions, NameLookup, RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.names.deferred import DeferredRegistration
from indexer.names.dotted import DottedPaths
from indexer.names.library_names import use_of_library
from indexer.names.plug_ins import PlugIns
from indexer.names.registrations import ZooRegistrations
from indexer.names.unseen import UnseenRegistrations, other_versions
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import Location, Suggestion, suggest
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo
from indexer.zoo.installed_source import InstalledSource
from indexer.zoo.programs import ProgramStart

_WORD = re.compile(r"[^\W_]+")
_NAME_CHARACTERS = re.compile(r"[\w-]+")


class NameResolver(Catalogue):
    def __init__(self, zoo: Zoo, code: Code, registrations: ZooRegistrations, functions: ConfigFunctions) -> None:
        """`functions` are those of config libraries through which a name's keys are followed."""
        super().__init__(code, registrations)
        self.machine = zoo.machine
        self.queries = registrations.queries
        self.scripts = registrations.scripts
        self._zoo = zoo
        self._registrations = registrations
        self._functions = functions
        self._installed_source = InstalledSource(zoo, self.scripts)
        self.installed = zoo.reading.installed
        self._plug_ins = PlugIns(zoo.reading, self.queries)
        self._dotted = DottedPaths(code, registrations)
        self._found: dict[Hashable, Answer] = {}

    # What there is

    @cached_property
    def lookup_search(self) -> LookupSearch:
        self._start_libraries()
        return LookupSearch(self._zoo.reading, self.queries, self._functions)

    def _start_libraries(self) -> None:
        """Read what the installed libraries register that the tree's code or configs may ask for names."""
        has_started = self.installed.start_for_lookups()
        has_yaml = any(path.endswith((".yaml", ".yml")) for path in self.machine.library.tree.contents)
        if has_yaml:
            for profile in self.machine.profiles:
                for package in filter(self.installed.has, profile.libraries):
                    if package in self.installed.used_names:
                        has_started |= self.installed.start(package)
        if has_started:
            self._zoo.reading.take_in()

    @cached_property
    def registered(self) -> Mapping[RegistryKey, Mapping[str, Sequence[Entry]]]:
        """The registrations of each name in each registry."""
        found: dict[RegistryKey, dict[str, list[Entry]]] = defaultdict(dict)
        for entry in self.lookup_search.entries:
            found[key_of(entry)].setdefault(entry.name, []).append(entry)
        # A profile knows that a started library has some registries that nothing has filled yet.
        for profile in self.machine.profiles:
            kinds_in_configs = {declared.kind for declared in profile.names}
            for registrar in profile.registrars:
                registry_key = RegistryKey(registrar.registry, registrar.kind)
                if registry_key.package in self.installed.surveys and registrar.kind in kinds_in_configs:
                    found.setdefault(registry_key, {})
        return dict(found)

    def _kinds_of(self, registry: str) -> list[RegistryKey]:
        return [registry_key for registry_key in self.registered if registry_key.registry == registry]

    @cached_property
    def unseen(self) -> UnseenRegistrations:
        return UnseenRegistrations(self._zoo, self.lookup_search, self._plug_ins, self._registrations)

    # Making uses

    def program(self, path: str) -> Program:
        """Return what is loaded when the code of a file runs."""
        return Program((path,)) if self.scripts.is_program(path) else Program()

    def use(self, lookup: NameLookup, name: str, place: Place, program: Program, certainty: Certainty) -> Use:
        """Return the use that a name makes by way of a lookup. It is only possible if the code has a way out."""
        if lookup.library_call and not lookup.origin.is_derived:
            written = Use("", name, None, place, program, certainty=certainty)
            return use_of_library(self, lookup, lookup.library_call, written)
        known = self.registered.get(lookup.registry_key, {})
        if name not in known and lookup.origin.is_derived:
            stem = name.partition(".")[0]  # what follows a dot is a tag, as in `net50.pretrained`
            if stem in known:
                place = place._replace(end_column=max(place.column, place.end_column - len(name) + len(stem)))
                name = stem
            elif self._may_become_known(name, lookup.registry_key):
                certainty = Certainty.POSSIBLE
        if not name or not lookup.fails_without(name):
            certainty = Certainty.POSSIBLE
        registry, kind = lookup.registry_key
        return Use(registry, name, None, place, program, certainty=certainty, kind=kind)

    def take_in_plug_ins(self, registry_key: RegistryKey) -> bool:
        """Read the installed packages that add to a library's registries. Tell whether there were new ones."""
        if not self._plug_ins.start(registry_key.package):
            return False
        self.lookup_search.entries = [entry for entry in self._zoo.reading.entries if not entry.profile.scope]
        vars(self).pop("registered", None)
        self._found.clear()
        return True

    def doubt_about(self, lookup: NameLookup, use: Use) -> Doubt | None:
        """Return a doubt if a name is not registered, and goes unreported because of what the code may do with it."""
        if use.certainty is not Certainty.POSSIBLE or use.place is None or not use.name:
            return None
        if use.name in self.registered.get(lookup.registry_key, {}) or use.name in lookup.exceptions:
            return None
        code = relative(lookup.path, self._zoo.base) if lookup.path in self.machine.library.names else "library code"
        if not lookup.fails_without(use.name):
            reason, cause = Reason.NOT_FOLLOWED, f"what {code} does with a name that is not registered"
        elif lookup.origin.is_derived:
            reason, cause = Reason.CHANGED_BY_CODE, code
        elif lookup.library_call and self.installed.ask(lookup.library_call, str(use.name)).verdict != "refused":
            reason, cause = Reason.NOT_FOLLOWED, f"what {lookup.library_call.function.dotted} does with it"
        else:
            reason, cause = Reason.NOT_FOLLOWED, f"whether it gets to {use.registry}"
        return Doubt(reason, use.place.location(), repr(str(use.name)), cause)

    def _may_become_known(self, name: str, registry_key: RegistryKey) -> bool:
        """Tell whether code that works on a name before it looks it up could make a registered name of it."""
        known = self.registered.get(registry_key, {})
        stem = name.partition(".")[0]
        if not stem:
            return True
        for separator in _NAME_CHARACTERS.sub("", stem):
            if not any(separator in other for other in known):
                return True  # as in `hub:net50`, which the code must take apart
        words = _delimited_words(stem)
        for other in known:
            other_words = _delimited_words(other)
            # Code may add or cut a suffix or a prefix, but a namespace is for the user to write.
            if other_words in words or (words in other_words and other.count("/") == stem.count("/")):
                return True
        return self.queries.has_dict_key(name) is not None  # a table may map it to another name

    # How a constructor asks

    def registry(self, value: object) -> RegistryValue | None:
        name = self.holdings.registry_name(value)
        return RegistryValue(name) if name and len(self._kinds_of(name)) == 1 else None

    def unfollowed(self, value: object, program: Program) -> Iterator[Use]:
        """No key names a component wherever it stands."""
        return iter(())

    # What the registries answer

    def find(self, use: Use) -> Answer:
        if use.registry == NO_REGISTRY:
            return self._dotted.find(use)
        asker = use.place.file if use.place and use.place.file in self.machine.library.names else None
        question = use.registry, use.kind, str(use.name), use.program, asker, use.arguments is None
        if question not in self._found:
            self._found[question] = self._find(use, asker)
        return self._found[question]

    def _find(self, use: Use, asker: str | None) -> Answer:
        """`asker` is the file that writes the name, if that is code."""
        name = str(use.name)
        asked = [registry_key for registry_key in self._kinds_of(use.registry) if use.kind in ("", registry_key.kind)]
        if not asked:
            return Answer.open(Reason.OPEN_REGISTRY, use.registry, use.registry, name)
        registry_key = asked[0]
        entries = self.registered[registry_key].get(name, ())
        loaded = [entry for entry in entries if self._is_loaded(entry, use.program, asker)]
        if not loaded:
            answer = self._not_loaded(registry_key, name, use.program)
            # A constructor's use has no kind, nor a lookup to tell whether the name is taken as it is written.
            if answer.verdict == "unknown" and not use.kind and self._may_become_known(name, registry_key):
                return Answer.open(Reason.CHANGED_BY_CODE, "the constructor", use.registry, name)
            return answer

        forced = [entry for entry in loaded if entry.forced]
        in_force = forced or [entry for entry in loaded if not entry.shadowed] or loaded
        is_one_target = len({id(entry.value) for entry in in_force}) == 1
        answer = Answer("found", self._target(in_force[0], use) if is_one_target else None, use.registry, name)
        return self._unless_hidden(answer, loaded[0], use.program) if len(entries) == 1 else answer

    def _target(self, entry: Entry, use: Use) -> CodeValue:
        """An installed target stays a dotted name unless it is given arguments, since reading it runs its module."""
        is_needed = use.arguments is not None or not isinstance(entry.value, External)
        return self.code.target(entry) if is_needed else External(entry.target or "")

    def _is_loaded(self, entry: Entry, program: Program, asker: str | None) -> bool:
        if self._registrations.programs.may_load(ProgramStart(scripts=program.imports), entry):
            return True
        # Whoever runs the asking code has imported its file, and all that the file imports.
        path = entry.owner.path
        return bool(asker and path and path in self.machine.library.names and self.scripts.may_import(asker, path))

    def _unless_hidden(self, answer: Answer, entry: Entry, program: Program) -> Answer:
        """Return the answer, unless the program imports an installed copy of the package that lacks the name."""
        hidden = self._installed_source.hidden_from(program.imports, entry)
        if hidden is None:
            return answer
        script, package = hidden
        return replace(
            answer,
            verdict="unloaded",
            problem=f"{relative(script, self._zoo.base)} imports the installed {package}, which has no {answer.name!r}",
            advice="install this copy in its place, or put its directory on the import path",
            related=(self.holdings.location(entry, "registered at"), Location(script, label="asked for by")),
        )

    def _not_loaded(self, registry_key: RegistryKey, name: str, program: Program) -> Answer:
        """Answer for a name that no module of the program registers as it is imported."""
        entries = self.registered[registry_key].get(name, ())
        if not entries and self.installed.tagged_names(registry_key.registry, name.partition(".")[0]) is not None:
            return self._unknown(registry_key, name)  # no one else adds a tag to a library's name
        may_run, never_run = [], []
        for registration in self.unseen.deferred(registry_key):
            if not registration.may_be(name):
                continue
            if registration.name and not self.unseen.may_run(program, registration):
                never_run.append(registration)
            else:
                may_run.append(registration)

        answer = self._open_registry(registry_key.registry, name, {registration.path for registration in never_run})
        answer = answer or self.unseen.open_answer(registry_key, name, may_run, is_registered=bool(entries))
        if answer:
            return answer
        if entries:
            return self._never_imported(entries[0], program)
        for registration in never_run:
            if registration.name == name or not registration.is_whole:
                return self._never_called(registry_key, name, registration)
        return self._unknown(registry_key, name)

    def is_open(self, registry: str, name: str) -> bool:
        return self._open_registry(registry, name, set()) is not None

    def _open_registry(self, registry: str, name: str, explained: set[str]) -> Answer | None:
        """Return "we cannot tell" if the registry may hold the name unknown to us, but for the `explained` files."""
        hiders = self.holdings.hidden_by(registry, name) - explained
        package = registry.partition(".")[0]
        known = self.machine.ledger.registries.get(registry)
        is_known_by_profile_only = known is None or (hiders == {registry} and not known.is_open)
        if is_known_by_profile_only and hiders <= {registry} and package in self.installed.surveys:
            # Its library is installed, and cannot register a name whose first word it never writes.
            if not self._installed_source.may_make_name(package, re.split(r"[\W_]", name)[0]):
                return None
        elif not hiders:
            return None
        files = sorted(hider for hider in hiders if hider in self.machine.library.names)
        if files:
            return Answer.open(
                Reason.NOT_FOLLOWED, f"what {relative(files[0], self._zoo.base)} registers", registry, name
            )
        if known and known.is_outside and self.holdings.has_module(package) is None:
            return Answer.open(Reason.NOT_INSTALLED, package, registry, name)
        return Answer.open(Reason.OPEN_REGISTRY, registry, registry, name)

    # The wording of faults

    def _never_imported(self, entry: Entry, program: Program) -> Answer:
        related = [self.holdings.location(entry, "registered at")]
        importer = "nothing here"
        if program.imports:
            importer = f"{relative(program.imports[0], self._zoo.base)} never"
            related.append(Location(program.imports[0], label="asked for by"))
        problem = f"{entry.name!r} is registered in {entry.registry}, by a module that {importer} imports"
        return Answer("unloaded", None, entry.registry, entry.name, problem, self.how_to_load(entry), tuple(related))

    def _never_called(self, registry_key: RegistryKey, name: str, registration: DeferredRegistration) -> Answer:
        if registration.function:
            condition = f"by {registration.function.name}(), which is not called"
            advice = "call it first"
        else:
            condition = "only when its file is the script"
            advice = "move that out from under __main__, and import the file"
        problem = f"{name!r} is registered in {registry_key.registry} {condition}"
        related = (registration.location("registered at"),)
        return Answer("unloaded", None, registry_key.registry, name, problem, advice, related)

    def _unknown(self, registry_key: RegistryKey, name: str) -> Answer:
        problem = f"{name!r} is not in {registry_key.registry}"
        is_installed = registry_key.package in self.installed.surveys
        if is_installed:
            problem = f"{self.installed.label(registry_key.package)} has no {in_words(registry_key.kind)} {name!r}"
        elif len(self._kinds_of(registry_key.registry)) > 1:
            problem += f" as a {registry_key.kind}"
        answer = Answer("unknown", None, registry_key.registry, name, problem)

        for other, names in self.registered.items():
            if name in names:
                return replace(answer, advice=f"it is a {other.kind} in {other.registry}, which is not asked here")
        path = self.queries.defines(name)
        if path:
            return replace(answer, advice=f"{relative(path, self._zoo.base)} defines it, and does not register it")
        known = list(self.registered[registry_key])
        known += [registration.name for registration in self.unseen.deferred(registry_key) if registration.is_whole]
        known += self.installed.tagged_names(registry_key.registry, name.partition(".")[0]) or ()
        has_namespaces = any("/" in other for other in known)  # a name that lacks its namespace is further off
        suggestion = suggest(name, known, 0.6 if has_namespaces else CLOSE)
        if versions := other_versions(name, known):
            suggestion = Suggestion(name, tuple(versions))
        return replace(answer, advice=suggestion.question or "register it, or name another", suggestion=suggestion)


def _delimited_words(name: str) -> str:
    """Return `_tiny_net_` for `Tiny-Net`, so that one name lies within another only as whole words."""
    return "_" + "_".join(_WORD.findall(name.casefold())) + "_"
