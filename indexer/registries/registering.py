"""What a call of a registrar does, as its profile describes it and as far as its own source agrees."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.known import (
    dotted_name,
    may_be_missing,
    possible_items,
    primary,
    sequence_items,
    text_of,
    to_json,
    unwrapped,
    why_unknown,
)
from indexer.interpreter.places import in_snapshot
from indexer.interpreter.values import (
    Class,
    Function,
    Gap,
    Instance,
    Keywords,
    Module,
    Native,
    Partial,
    Unknown,
    Value,
)
from indexer.lock.kinds import in_words
from indexer.plumbing.codec import ABSENT
from indexer.registries import refusals
from indexer.registries.arguments import argument, by_name, starts_with_target, with_sources
from indexer.registries.hooks import Hook, Option, Run, Sources
from indexer.registries.ledger import DISCOVERED, Directory, Entry, Fault, Registry, Removal, Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.registries.stored_names import names_in_new_records, naming_stores

_LITERALS = "write it as a literal or a constant"
_FOLLOWED = ("register", "unregister", "factory")


@dataclass(frozen=True)
class Request:
    """One call of a registrar, with its arguments by name."""

    hook: Hook
    option: Option
    given: Keywords
    run: Run = field(default_factory=Run)

    def get(self, name: str) -> Value:
        return self.given.get(name, self.given.get("**"))


class Recorder:
    """Enters the calls of hooks in the ledger."""

    def __init__(self, m: Simulation) -> None:
        self._m, self._sources = m, Sources(m)
        self._actions: dict[str, Callable[[Request], Value]] = {
            "register": self._register,
            "name": self._name,
            "entry": self._entry,
            "aliases": self._aliases,
            "remove": self._remove,
            "unregister": self._unregister,
            "directory": self._directory,
            "factory": self._factory,
        }

    def hook(self, made: Hook) -> Hook:
        made.run = partial(self.call, made)
        return made

    def call(self, hook: Hook, args: list[Value], keywords: Keywords) -> Value:
        m = self._m
        if m.muted is m.owner:
            return m.call(hook.source, args, keywords) if hook.source else Unknown()
        chosen = (option for option in hook.options if not option.registrar.when or option.registrar.when in keywords)
        option = next(chosen, hook.options[0])
        registrar = option.registrar
        written_args, written_keywords = with_sources(m, args, keywords)
        is_refused = refusals.check_call(m, hook, registrar, args, keywords)
        run = Run()
        if registrar.action in _FOLLOWED and not is_refused:
            is_unusual = registrar.action != "register" or (starts_with_target(args) and not registrar.bare)
            run = self._sources.run(hook, hook.source, args, keywords, always=is_unusual)
        else:
            self._sources.pass_over(hook)
        given = by_name(hook, registrar, written_args, written_keywords)
        if _is_guess(registrar) and self._sources.disown(hook, run, given.get(registrar.target)):
            return run.result
        file = hook.function.scope.module.path if hook.function else None
        m.ledger.registries.setdefault(
            option.registry, Registry(hook.profile, hook.holder, file, is_outside=hook.is_outside)
        )
        is_bare = (
            registrar.target in given and starts_with_target(args) and registrar.signature[:1] != (registrar.target,)
        )
        if is_bare and not registrar.bare and not run.stores and not refusals.is_lenient(m, hook):
            problem = f"{hook.word} is used without its brackets, so it registers nothing"
            refusals.note(m, hook, problem, f"write {hook.word}(...)")
            return Unknown()
        return self._actions[registrar.action](Request(hook, option, given, run))

    def _register(self, request: Request) -> Value:
        m, hook = self._m, request.hook

        def decorate(args: list[Value], keywords: Keywords) -> Value:
            if m.muted is m.owner:
                return m.call(request.run.result, args, keywords)
            run = self._sources.run(hook, request.run.result, args, keywords, always=True)
            run.refusal, run.looked = run.refusal or request.run.refusal, run.looked or request.run.looked
            if args:
                self._enter(replace(request, run=run), args[0])
            return args[0] if args else Unknown()

        registrar = request.option.registrar
        target = request.given.get(registrar.target)
        is_name = isinstance(target, str) or sequence_items(target) is not None
        if isinstance(request.run.result, Function | Partial) and not request.run.stores and is_name:
            request.given[registrar.name], target = request.given.pop(registrar.target), None  # its source takes a name
        if target is None:
            return Native(decorate)
        if isinstance(target, str | int | float):
            refusals.check_target(m, hook, registrar, target)
            return None
        self._enter(request, target)
        refusals.check_result(m, hook, registrar, request.run, target)
        return target

    def _enter(self, request: Request, target: Value) -> None:
        m, registrar, value = self._m, request.option.registrar, primary(target)
        if _is_guess(registrar) and self._sources.disown_compound(request.hook, request.run, target):
            return
        names = self._names(request, value)
        stores = naming_stores(m.library, request.run.stores, target, names)
        table = stores[0].table if stores else None
        stored: list[Value] = [str(store.key) for store in stores if store.table is table]
        if request.run.groups and not stores:
            stored = names_in_new_records(request.run.groups, request.run.began, registrar.name)
            self._sources.dispute(request.hook)
        if request.run.was_cut_short and all(name in names for name in stored):
            stored = names if stored else []
        if stored and stored != names:
            names = stored
            self._sources.dispute(request.hook)
        elif sequence_items(request.get(registrar.name)) is not None and not registrar.lists and not stored:
            problem = f"{request.hook.word} takes one name, not a list"
            refusals.note(m, request.hook, problem, "use one decorator for each name")
        if request.run.refusal:
            refusals.note_raised(m, request.hook, request.run.refusal)
        place = request.option.registry, request.option.kind
        if table and (table, ()) not in m.ledger.tables:
            if place in m.ledger.tables.values():  # only the source can tell which of its dicts a name goes to
                self._sources.dispute(request.hook)
            m.ledger.tables[table, ()] = place
        table = table or next((known for (known, _), held in m.ledger.tables.items() if held == place), None)
        for name in names:
            if not (entry := self.add(request, name, value)):
                continue
            entry.table = table
            if request.run.groups and not stores and entry.repeat == "unknown":
                entry.repeat = "allowed"
            if any(
                store.key == name and not may_be_missing(store.previous) and not store.is_kept_out for store in stores
            ):
                entry.seen_repeat = "overwrites"
            if table and not request.run.was_followed:
                m.write(table, entry.name, target)
            if isinstance(value, Unknown) and _is_undefined_name(m, value):
                entry.missing = value.reason
            if registrar.implies and entry.config is not None:
                m.ledger.entries.append(replace(entry, kind=registrar.implies, implied=True, table=None))

    def _names(self, request: Request, value: Value) -> list[Value]:
        registrar = request.option.registrar
        given = request.get(registrar.name)
        if given is None:
            given = (
                Unknown(why_unknown(value)) if isinstance(value, Unknown) else self._m.find_attribute(value, "__name__")
            )
        names = (
            [text_of(name) or name for name in possible_items(sequence_items(given) or [given])]
            if sequence_items(given) != []
            else []
        )
        if (suffix := request.given.get(registrar.suffix)) is None:
            return names
        return [f"{name}_{text_of(suffix)}" if isinstance(name, str) and text_of(suffix) else suffix for name in names]

    def add(self, request: Request, name: Value, value: Value) -> Entry | None:
        """Enters one name in the ledger, or reports that it cannot be worked out."""
        m, hook, option = self._m, request.hook, request.option
        registrar = option.registrar
        if (text := text_of(name)) is None or to_json(text) is ABSENT:
            note_unnamed(m, option.registry, option.kind, name, value)
            return None
        refusals.check_name(m, hook, registrar, text)
        m.renew_budget()
        entry = Entry(m.now(), hook.profile, option.registry, option.kind, text, registrar.repeat)
        if entry.repeat == "unknown" and refusals.keeps_no_names(m, hook, request.run):
            entry.repeat = "allowed"
        entry.value, entry.target = unwrapped(value), target_name(m, value)
        entry.forced = (
            registrar.force in request.given and operators.truth(m, request.given[registrar.force]) is not False
        )
        entry.unregistrable_kinds = tuple(
            kind for kind in registrar.references.values() if refusals.lacks_kind(hook, kind)
        )
        entry.refused_for = registrar.refuses
        entry.config = primary(request.given.get(registrar.config))
        entry.arguments = {
            key: argument(it) for key, it in request.given.items() if key not in (registrar.target, "**")
        }
        for parameter, kind in registrar.references.items():
            given = request.given.get(parameter) or ()
            items = possible_items(sequence_items(given) or []) if sequence_items(given) is not None else [given]
            entry.references[kind] = tuple(
                dict.fromkeys(known for item in items if (known := text_of(item)) is not None)
            )
            for item in items:
                if text_of(item) is None:
                    note_unknown(m, f"a {kind} name that {entry.subject} lists", item)
        m.ledger.entries.append(entry)
        return entry

    def _name(self, request: Request) -> None:
        """A name whose target the registrar makes itself."""
        self.add(request, request.get(request.option.registrar.name), None)

    def _entry(self, request: Request) -> None:
        """A name with the dotted paths of its class and of the classes that it refers to."""
        m, registrar = self._m, request.option.registrar
        path = text_of(request.get(registrar.target))
        if path is None:
            note_unknown(m, f"the {registrar.target} of a {request.option.kind}", request.get(registrar.target))
        if not (entry := self.add(request, request.get(registrar.name), None)):
            return
        entry.by_path, entry.target = True, path
        entry.pinned = tuple(target for targets in entry.references.values() for target in targets)
        for parameter, kind in registrar.references.items():
            if request.get(parameter) is None or sequence_items(request.get(parameter)) == []:
                refusals.note(
                    m, request.hook, f"{entry.label} has no {parameter}", "list at least one; an empty list raises"
                )
            for target in entry.references[kind]:
                name = target.rpartition(".")[2]
                implied = Entry(m.now(), entry.profile, entry.registry, kind, name, "allowed", target=target)
                m.ledger.entries.append(replace(implied, by_path=True, implied=True))
            entry.references[kind] = tuple(
                dict.fromkeys(target.rpartition(".")[2] for target in entry.references[kind])
            )

    def _aliases(self, request: Request) -> None:
        """A dict from more names to functions of a module. Anything after a dot in a value is a tag."""
        m, registrar = self._m, request.option.registrar
        module = m.read(m.module_table, text_of(request.get(registrar.target)))

        def add(name: Value, current: Value) -> None:
            value = m.find_attribute(module, current.partition(".")[0]) if isinstance(current, str) else None
            self.add(replace(request, given={"deprecated_for": current}), name, value)

        m.each_pair(request.get(registrar.name), add)

    def _first_two(self, request: Request) -> list[Value]:
        return [request.get(parameter) for parameter in (*request.option.registrar.signature, "", "")[:2]]

    def _remove(self, request: Request) -> Value:
        m, option = self._m, request.option
        if (name := text_of(request.get(option.registrar.name))) is not None:
            m.ledger.removals.append(Removal(m.now(), (option.registry, option.kind, name)))
        return Unknown()

    def _unregister(self, request: Request) -> None:
        m = self._m
        kind, name = self._first_two(request)
        if text_of(kind) is None or text_of(name) is None:
            note_unknown(m, "what is unregistered", name if text_of(kind) else kind)
        else:
            m.ledger.removals.append(
                Removal(m.now(), (request.option.registry, text_of(kind) or "", text_of(name) or ""))
            )

    def _directory(self, request: Request) -> None:
        m = self._m
        kind, value = self._first_two(request)
        path = in_snapshot(m.library, value, near=m.site.path)
        if text_of(kind) is None or path is None:
            note_unknown(m, "a registered directory", value if text_of(kind) else kind)
        spelt = text_of(kind) or ""
        m.ledger.directories.append(Directory(m.now(), request.hook.profile.spellings.get(spelt, spelt), path))

    def _factory(self, request: Request) -> Value:
        """A function that makes a registry of the kind that it is given, and returns its decorator among others."""
        registrar = request.option.registrar
        if (kind := text_of(request.get(registrar.name))) is None:
            note_unknown(self._m, "the kind of a new registry", request.get(registrar.name))
            return Unknown()
        option = Option(
            replace(registrar, action="register"), request.option.registry, kind.lstrip("-").replace("-", "_")
        )
        position = max(min(registrar.returns, 100), 0)
        made = sequence_items(request.run.result) or []
        if len(made) <= position:
            made = [*(Unknown() for _ in range(position + 1)), Gap()]
        hook = replace(request.hook, options=[option], word=f"register_{option.kind}", source=made[position])
        hook.function = hook.source if isinstance(hook.source, Function) else None
        return (*made[:position], self.hook(hook), *made[position + 1 :])


def _is_undefined_name(m: Simulation, value: Unknown) -> bool:
    """Tell whether a value is what remains of looking for a name that a module or a class does not have."""
    failures = (error for error in m.trace.raised if error.name and isinstance(error.within, Module | Class))
    return any(error.message is value.reason for error in failures)


def note_unknown(m: Simulation, what: str, value: Value) -> None:
    m.ledger.unknown.append(Fault(m.now(), what, _cannot_work_out(what, value), _LITERALS, cause=value))


def _cannot_work_out(what: str, value: Value) -> str:
    source = f" from `{value.source}`" if isinstance(value, Unknown) and value.source else ""
    return f"cannot work out {what}{source}: {why_unknown(value)}"


def note_unnamed(m: Simulation, registry: str, kind: str, name: Value, value: Value) -> None:
    """Where the target is not known either, as in a loop over a library's classes, there is nothing to write out."""
    m.ledger.registries[registry].is_open = True
    subject = dotted_name(value) or ""
    whose = f" of {subject.rpartition('.')[2]}" if subject else ""
    is_ours = isinstance(unwrapped(value), Class | Function) and "<l" not in subject
    is_discovered = m.ledger.registries[registry].profile is DISCOVERED  # nobody has said that its names are literals
    problem = _cannot_work_out(f"the {in_words(kind)} name{whose}", name)
    fault = Fault(m.now(), f"the {kind} name{whose}", problem, _LITERALS, registry=registry, cause=name)
    fault.is_quiet = is_discovered or not (is_ours or value is None)
    fault.prefix = name.prefix if isinstance(name, Unknown) else ""
    m.ledger.unknown.append(fault)


def _is_guess(registrar: Registrar) -> bool:
    """Whether its profile knows it only by the form of its name."""
    return registrar.action == "register" and ("{kind}" in registrar.kind or "{variable}" in registrar.kind)


def target_name(m: Simulation, value: Value) -> str | None:
    value = unwrapped(value)
    if isinstance(value, Partial) and not value.is_method:
        value = value.function
    name = dotted_name(value.of if isinstance(value, Instance) and isinstance(value.of, Class) else value)
    return name and m.upstreams.target(name)
