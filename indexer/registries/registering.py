"""Carries out a call of a profile's registrar: as the profile describes it, and as far as its own source agrees.

`Recorder.call` checks the call, runs the source, and hands on to one method for each `action` that a profile can name.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from indexer.interpreter.known import may_be_missing, primary, sequence_items, text_of, why_unknown
from indexer.interpreter.places import in_snapshot
from indexer.interpreter.trace import Store
from indexer.interpreter.values import Class, Function, Gap, Keywords, Module, Native, Partial, Table, Unknown, Value
from indexer.registries import refusals
from indexer.registries.arguments import by_name, starts_with_target, with_sources
from indexer.registries.entering import RegistrarCall, enter_name, one_or_many
from indexer.registries.hooks import CallForm, Hook, RegistrarSources, SourceRun
from indexer.registries.ledger import Entry, KnownRegistry, RegisteredDirectory, Removal, Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.registries.stored_names import names_in_new_records, naming_stores
from indexer.registries.unknowns import note_unknown

_FOLLOWED_ACTIONS = ("register", "unregister", "factory")
"""The actions for which the registrar's source is run. For the others the profile says all."""
_MAX_RETURNED = 100
"""A bound on a profile's `returns`, for which a tuple of that length is made."""


class Recorder:
    """Enters the calls of hooks in the ledger."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._ledger = simulation.ledger
        self._sources = RegistrarSources(simulation)
        self._actions: dict[str, Callable[[RegistrarCall], Value]] = {
            "register": self._register,
            "name": self._name,
            "entry": self._entry,
            "aliases": self._aliases,
            "remove": self._remove,
            "unregister": self._unregister,
            "directory": self._directory,
            "factory": self._factory,
        }

    def connect(self, hook: Hook) -> Hook:
        """Have the interpreter's calls of a hook come to this recorder."""
        hook.run = partial(self.call, hook)
        return hook

    def call(self, hook: Hook, args: list[Value], keywords: Keywords) -> Value:
        """Carry out one call, and return what the registrar would."""
        simulation = self._simulation
        if simulation.is_muted:
            return simulation.call(hook.source, args, keywords) if hook.source else Unknown()
        form = hook.form_for(keywords)
        registrar = form.registrar
        written_args, written_keywords = with_sources(simulation, args, keywords)
        run = self._check_and_run(hook, registrar, args, keywords)
        given = by_name(hook, registrar, written_args, written_keywords)
        if registrar.is_guess and self._sources.disown(hook, run, given.get(registrar.target)):
            return run.result
        self._note_registry(hook, form)
        is_bare = registrar.target in given and starts_with_target(args) and not registrar.takes_target_first
        if is_bare and not registrar.bare and not run.stores and not refusals.needs_no_brackets(hook):
            problem = f"{hook.word} is used without its brackets, so it registers nothing"
            refusals.note(simulation, hook, problem, f"write {hook.word}(...)")
            return Unknown()
        return self._actions[registrar.action](RegistrarCall(hook, form, given, run))

    def _check_and_run(self, hook: Hook, registrar: Registrar, args: list[Value], keywords: Keywords) -> SourceRun:
        is_refused = refusals.check_call(self._simulation, hook, registrar, args, keywords)
        if is_refused or registrar.action not in _FOLLOWED_ACTIONS:
            self._sources.pass_over(hook)
            return SourceRun()
        is_unusual = registrar.action != "register" or (starts_with_target(args) and not registrar.bare)
        return self._sources.run(hook, hook.source, args, keywords, always=is_unusual)

    def _note_registry(self, hook: Hook, form: CallForm) -> None:
        if form.registry not in self._ledger.registries:
            registry = KnownRegistry(hook.profile, hook.holder, is_outside=hook.is_outside)
            if hook.function:
                registry.file = hook.function.scope.module.path
            self._ledger.registries[form.registry] = registry

    # The action `register`

    def _register(self, call: RegistrarCall) -> Value:
        """Register the target that the call is given, or return the decorator that will be given it."""
        registrar = call.registrar
        target = call.given.get(registrar.target)
        made_a_decorator = isinstance(call.run.result, (Function, Partial)) and not call.run.stores
        if made_a_decorator and (isinstance(target, str) or sequence_items(target) is not None):
            # The source takes a name where the profile expects the class.
            call.given[registrar.name] = call.given.pop(registrar.target)
            target = None
        if target is None:
            return Native(partial(self._decorate, call))
        if isinstance(target, (str, int, float)):
            refusals.check_target(self._simulation, call.hook, registrar, target)
            return None
        self._enter_target(call, target)
        refusals.check_result(self._simulation, call.hook, registrar, call.run, target)
        return target

    def _decorate(self, call: RegistrarCall, args: list[Value], keywords: Keywords) -> Value:
        """Apply the decorator that `call` has made."""
        if self._simulation.is_muted:
            return self._simulation.call(call.run.result, args, keywords)
        run = self._sources.run(call.hook, call.run.result, args, keywords, always=True)
        run.refusal = run.refusal or call.run.refusal
        run.has_tested_keys |= call.run.has_tested_keys
        if not args:
            return Unknown()
        self._enter_target(replace(call, run=run), args[0])
        return args[0]

    def _enter_target(self, call: RegistrarCall, target: Value) -> None:
        """Enter a class or a function under each of its names."""
        simulation = self._simulation
        if call.registrar.is_guess and self._sources.disown_compound(call.hook, call.run, target):
            return
        value = primary(target)
        given_names = self._given_names(call, value)
        stores = naming_stores(simulation.library, call.run.stores, target, given_names)
        names = self._agreed_names(call, given_names, stores)
        if call.run.refusal:
            refusals.note_raised(simulation, call.hook, call.run.refusal)
        table = self._table_of(call, stores)
        for name in names:
            entry = enter_name(simulation, call, name, value)
            if entry is None:
                continue
            entry.table = table
            _note_what_a_repeat_does(entry, call.run, stores)
            if table and not call.run.was_followed:
                simulation.write(table, entry.name, target)  # so that code which asks the registry still finds it
            if isinstance(value, Unknown) and self._is_undefined_name(value):
                entry.missing = value.reason
            if call.registrar.implies and entry.config is not None:
                self._ledger.entries.append(replace(entry, kind=call.registrar.implies, implied=True, table=None))

    def _given_names(self, call: RegistrarCall, target: Value) -> list[Value]:
        """Return the names that the profile reads from the call's arguments, or else the target's own."""
        given = call.argument(call.registrar.name)
        if given is None and isinstance(target, Unknown):
            given = Unknown(why_unknown(target))
        elif given is None:
            given = self._simulation.find_attribute(target, "__name__")
        names = [text_of(name) or name for name in one_or_many(given)]
        suffix = call.given.get(call.registrar.suffix)
        if suffix is None:
            return names
        return [_with_suffix(name, suffix) for name in names]

    def _agreed_names(self, call: RegistrarCall, given_names: list[Value], stores: list[Store]) -> list[Value]:
        """Return the names that the source has used, or the given ones where it shows none."""
        run, registrar = call.run, call.registrar
        stored: list[Value] = [str(store.key) for store in stores if store.table is stores[0].table]
        if run.groups and not stores:
            stored = names_in_new_records(run.groups, run.began, registrar.name)
            self._sources.dispute(call.hook)
        if not stored:
            if sequence_items(call.argument(registrar.name)) is not None and not registrar.lists:
                problem = f"{call.hook.word} takes one name, not a list"
                refusals.note(self._simulation, call.hook, problem, "use one decorator for each name")
            return given_names
        if run.was_cut_short and all(name in given_names for name in stored):
            return given_names
        if stored != given_names:
            self._sources.dispute(call.hook)
        return stored

    def _table_of(self, call: RegistrarCall, stores: list[Store]) -> Table | None:
        """Return the dict that holds the call's kind, and enter it in the ledger if this call first shows it."""
        tables = self._ledger.tables
        place = call.form.registry, call.form.kind
        if not stores:
            return next((table for (table, _), held in tables.items() if held == place), None)
        table = stores[0].table
        if (table, ()) not in tables:
            if place in tables.values():  # only the source can tell which of its dicts a name goes to
                self._sources.dispute(call.hook)
            tables[table, ()] = place
        return table

    def _is_undefined_name(self, value: Unknown) -> bool:
        """Tell whether a value is what remains of looking for a name that a module or a class does not have."""
        for error in self._simulation.trace.raised:
            if error.name and isinstance(error.within, (Module, Class)) and error.message is value.reason:
                return True
        return False

    # The other actions

    def _name(self, call: RegistrarCall) -> None:
        """Enter a name whose target the registrar makes itself."""
        enter_name(self._simulation, call, call.argument(call.registrar.name), None)

    def _entry(self, call: RegistrarCall) -> None:
        """Enter a name with the dotted path of its class, and the classes whose paths it lists."""
        simulation, registrar = self._simulation, call.registrar
        path = call.argument(registrar.target)
        if text_of(path) is None:
            note_unknown(simulation, f"the {registrar.target} of a {call.form.kind}", path)
        entry = enter_name(simulation, call, call.argument(registrar.name), None)
        if entry is None:
            return
        entry.by_path = True
        entry.target = text_of(path)
        entry.pinned = sum(entry.references.values(), ())
        for parameter, kind in registrar.references.items():
            listed = call.argument(parameter)
            if listed is None or sequence_items(listed) == []:
                problem = f"{entry.label} has no {parameter}"
                refusals.note(simulation, call.hook, problem, "list at least one; an empty list raises")
            names = [self._enter_listed(entry, kind, listed_path) for listed_path in entry.references[kind]]
            entry.references[kind] = tuple(dict.fromkeys(names))

    def _enter_listed(self, lister: Entry, kind: str, path: str) -> str:
        """Enter a class that another entry lists by its path, and return the name that it gets."""
        name = path.rpartition(".")[2]
        entry = Entry(self._simulation.now(), lister.profile, lister.registry, kind, name, "allowed", target=path)
        entry.by_path = entry.implied = True
        self._ledger.entries.append(entry)
        return name

    def _aliases(self, call: RegistrarCall) -> None:
        """Enter more names for the functions of a module: `{"old_net": "net.tag"}`. What follows a dot is a tag."""
        simulation = self._simulation
        module = simulation.read(simulation.module_table, text_of(call.argument(call.registrar.target)))

        def enter_alias(alias: Value, current: Value) -> None:
            function = None
            if isinstance(current, str):
                function = simulation.find_attribute(module, current.partition(".")[0])
            enter_name(simulation, replace(call, given={"deprecated_for": current}), alias, function)

        simulation.each_pair(call.argument(call.registrar.name), enter_alias)

    def _remove(self, call: RegistrarCall) -> Value:
        """Take one name out of the hook's own kind."""
        name = text_of(call.argument(call.registrar.name))
        if name is not None:
            self._ledger.removals.append(Removal(self._simulation.now(), (call.form.registry, call.form.kind, name)))
        return Unknown()

    def _unregister(self, call: RegistrarCall) -> None:
        """Take a name out of the kind that the call gives: `unregister("model", "finch")`."""
        given_kind, given_name = _first_two_arguments(call)
        kind, name = text_of(given_kind), text_of(given_name)
        if kind is None or name is None:
            note_unknown(self._simulation, "what is unregistered", given_name if kind else given_kind)
        else:
            self._ledger.removals.append(Removal(self._simulation.now(), (call.form.registry, kind, name)))

    def _directory(self, call: RegistrarCall) -> None:
        """Enter a directory for start-up to scan: `register_paths("model_path", folder)`."""
        simulation = self._simulation
        given_kind, given_path = _first_two_arguments(call)
        kind = text_of(given_kind)
        path = in_snapshot(simulation.library, given_path, near=simulation.site.path)
        if kind is None or path is None:
            note_unknown(simulation, "a registered directory", given_path if kind else given_kind)
        kind = kind or ""
        kind = call.hook.profile.spellings.get(kind, kind)
        self._ledger.directories.append(RegisteredDirectory(simulation.now(), kind, path))

    def _factory(self, call: RegistrarCall) -> Value:
        """Return the tuple that a maker of registries does, with a hook in the place of the new decorator.

        build, register_criterion, CRITERIA = setup_registry("--criterion")
        """
        registrar = call.registrar
        given_kind = call.argument(registrar.name)
        kind = text_of(given_kind)
        if kind is None:
            note_unknown(self._simulation, "the kind of a new registry", given_kind)
            return Unknown()
        kind = kind.lstrip("-").replace("-", "_")
        position = max(min(registrar.returns, _MAX_RETURNED), 0)
        made = sequence_items(call.run.result) or []
        if len(made) <= position:
            made = [Unknown() for _ in range(position + 1)]
            made.append(Gap())
        form = CallForm(replace(registrar, action="register"), call.form.registry, kind)
        hook = replace(call.hook, forms=[form], word=f"register_{kind}", source=made[position])
        return (*made[:position], self.connect(hook), *made[position + 1 :])


def _with_suffix(name: Value, suffix: Value) -> Value:
    """Return `name_suffix`, or where that is not known the suffix, which then tells why."""
    if isinstance(name, str) and text_of(suffix):
        return f"{name}_{text_of(suffix)}"
    return suffix


def _note_what_a_repeat_does(entry: Entry, run: SourceRun, stores: list[Store]) -> None:
    if run.groups and not stores and entry.repeat == "unknown":
        entry.repeat = "allowed"  # a list takes any number of the same name
    for store in stores:
        if store.key == entry.name and not may_be_missing(store.previous) and not store.is_kept_out:
            entry.seen_repeat = "overwrites"


def _first_two_arguments(call: RegistrarCall) -> tuple[Value, Value]:
    first, second, *_ = (*call.registrar.signature, "", "")
    return call.argument(first), call.argument(second)
