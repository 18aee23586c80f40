"""Says why a name is loaded, by the chain of imports that leads to it, or why it is not."""

from __future__ import annotations

from dataclasses import replace
from posixpath import dirname

from indexer.constructors.uses import Program
from indexer.explain.absence import allowing_for, explain_absence, place_of_registration
from indexer.explain.explanations import Addition, Explanation
from indexer.explain.import_chains import ImportChain, line_naming, places_along, surest_chain
from indexer.frameworks import is_python_config
from indexer.interpreter.values import Module
from indexer.plumbing.errors import ZooIndexError, sentence
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import ancestors, relative
from indexer.registries.ledger import Entry
from indexer.registries.startup import run_script
from indexer.uses.gathering import Uses
from indexer.workspace.roles import cannot_be_imported
from indexer.zoo.assemble import Zoo

_FATE_OF_SECOND = {"raises": "so importing both raises", "keeps first": "and is passed over"}


def explain(zoo: Zoo, uses: Uses, name: str, entries: list[Entry], start: str | None = None) -> Explanation:
    """Return whether a program has a name, and why.

    `entries` are the registrations that the name may mean. The program is the script or the config at `start`, or
    else the library's own start-up.
    """
    if start is None:
        return _Question(zoo, name).answer(entries)
    if not start.endswith(".py") or is_python_config(start, uses.read(start) or b""):
        return _explain_for_config(zoo, uses, name, entries, start)
    if start not in zoo.machine.library.names:
        raise ZooIndexError(f"{relative(start)} lies outside the sources that are read; give its folder as a PATH")
    run_script(zoo.machine, start)
    zoo.reading.take_in()
    return _Question(zoo, name, start).answer(entries)


def _explain_for_config(zoo: Zoo, uses: Uses, name: str, entries: list[Entry], config: str) -> Explanation:
    """A config that itself has the name shows which registry is asked, and by which program."""
    verdicts = list(uses.verdicts(config)) or list(uses.guesses(config))
    for verdict in verdicts:
        use, answer = verdict.use, verdict.answer
        if name not in (use.name, answer.name) or use.place is None:
            continue
        if answer.verdict == "unknown" and entries:
            places = (use.place.location(f"asks for {name}"), place_of_registration(zoo, entries[0]))
            return Explanation(False, "elsewhere", sentence(answer.problem, answer.advice), places)
        in_that_registry = [entry for entry in zoo.held_by(answer.registry) if entry.name == answer.name]
        explanation = _Question(zoo, name, config, use.program).answer(in_that_registry or entries)
        if answer.verdict == "open" and answer.reason and explanation.loaded is False:
            doubt = answer.reason.words.format(answer.cause)
            return allowing_for(explanation, f"it may come from elsewhere, as {doubt}")
        return explanation
    program = verdicts[0].use.program if verdicts else Program()
    return _Question(zoo, name, config, program).answer(entries)


class _Question:
    """Does one program have one name? `start` is its script or its config, and a config comes with its `program`."""

    def __init__(self, zoo: Zoo, name: str, start: str | None = None, program: Program | None = None) -> None:
        self._zoo = zoo
        self._loading = zoo.loading
        self._name = name
        self._start = start
        self._program = program

    def answer(self, entries: list[Entry]) -> Explanation:
        """Return the explanation of the entry that is likeliest to be loaded, and of those the one in force."""
        if not entries:
            return explain_absence(self._zoo, self._name)
        explanations = {entry: self._explain(entry) for entry in entries}

        def likelihood(entry: Entry) -> tuple[bool, bool, bool]:
            loaded = explanations[entry].loaded
            return loaded is not False, not entry.shadowed, bool(loaded)

        entry = max(entries, key=likelihood)
        best = explanations[entry]
        rivals = self._rivals(entry)
        if not rivals or best.loaded is False or entry.repeat == "allowed":
            return best
        loses_to_unasked = entry.shadowed and not any(rival in entries for rival in rivals)
        loaded = False if loses_to_unasked else best.loaded
        return replace(best, loaded=loaded, cause="overwritten", reason=self._clash_in_words(entry, rivals[0]))

    # Two registrations of one name

    def _rivals(self, entry: Entry) -> list[Entry]:
        """Return the other targets that this program may register under an entry's name."""
        rivals = []
        for other in self._zoo.held_by(entry.registry):
            if other.key != entry.key or other.target == entry.target:
                continue
            if self._zoo.reading.clashes.can_meet(other, entry) and self._explain(other).loaded is not False:
                rivals.append(other)
        return rivals

    def _clash_in_words(self, entry: Entry, rival: Entry) -> str:
        first, second = sorted([entry, rival], key=lambda one: one.at.time)
        old, new = self._target_and_place(first), self._target_and_place(second)
        if second.forced:
            return f"{old} is overwritten by {new}"
        if second.repeat == "overwrites":
            reason = f"{old} is overwritten by {new}"
        else:
            reason = f"{old} has the name first; {new} comes second, {_FATE_OF_SECOND.get(second.repeat, 'too')}"
        if not self._zoo.reading.load_order.order_is_known(first, second):
            reason += ", if they are imported in that order"
        return sentence(reason, "rename one of them")

    def _target_and_place(self, entry: Entry) -> str:
        return f"{entry.target} at {relative(entry.site.path)}:{self._zoo.location(entry.site).line}"

    # One registration

    def _explain(self, entry: Entry) -> Explanation:
        if obstacle := self._unusable(entry):
            return obstacle
        if chain := surest_chain(self._zoo, self._starts(entry), entry.owner):
            return self._loaded(entry, chain)
        # Any script may be the one that is given a config. A script that was asked about has no such help.
        is_script_given = self._start is not None and self._program is None
        if not is_script_given and (chain := surest_chain(self._zoo, self._other_loaders(entry.owner), entry.owner)):
            return self._loaded_by_another(entry, chain)
        return self._not_imported(entry)

    def _unusable(self, entry: Entry) -> Explanation | None:
        """Explain an entry that would be of no use to the program even if it were loaded."""
        places = (place_of_registration(self._zoo, entry),)
        if entry.missing:
            reason = f"{entry.label} is listed, but {entry.target} is not there: {entry.missing}"
            return Explanation(False, "missing target", reason, places)
        scope = self._zoo.scope_of(entry.registry)
        asked = self._program.scope if self._program else None
        lacks_prefix = entry.profile.scope and asked not in (None, scope) and "." not in self._name
        if lacks_prefix and not entry.owner.is_dependency:
            problem = f"{entry.label} is in the scope {scope}, and the config's is {asked}"
            return Explanation(False, "elsewhere", f"{problem}; write '{scope}.{self._name}'", places)
        return None

    def _loaded(self, entry: Entry, chain: ImportChain) -> Explanation:
        loader, places = self._loader_in_words(chain), self._places(chain, entry)
        if chain.is_sure and not entry.guards and not entry.removed_in:
            return Explanation(True, "loaded", f"{loader} loads {entry.label}", places)
        reason = f"{loader} may load {entry.label}: that depends on a condition, or on a function being called"
        return Explanation(None, "conditional", reason, places)

    def _loaded_by_another(self, entry: Entry, chain: ImportChain) -> Explanation:
        reason = f"start-up does not load {entry.label}; {self._loader_in_words(chain)} does"
        loaded = None if self._program else entry.loaded
        return Explanation(loaded, "other program", reason, self._places(chain, entry), self._import_to_add(entry))

    def _not_imported(self, entry: Entry) -> Explanation:
        path = entry.owner.path or entry.site.path
        places = (place_of_registration(self._zoo, entry),)
        registered = f"{entry.label} is registered in {relative(path)}"
        if path.endswith(".py") and cannot_be_imported(self._zoo.machine.library, path):
            reason = f"{registered}, which Python cannot import; rename the file"
            return Explanation(False, "not imported", reason, places)
        if self._start is None and entry.owner in self._loading.possible:
            reason = f"{entry.label} may be loaded by an import whose name is computed"
            return Explanation(None, "conditional", reason, places)
        failure = f"{relative(self._start)} does not import" if self._start else "nothing imports"
        return Explanation(False, "not imported", f"{registered}, which {failure}", places, self._import_to_add(entry))

    # Where chains begin

    def _starts(self, entry: Entry) -> list[Module]:
        """Return the modules with which the program begins."""
        programs = self._zoo.machine.ledger.programs
        start_ups = [program for program in programs if program.kind in ("start-up", "dependency")]
        if self._program:
            return [*(start_up.starter for start_up in start_ups), *map(self._loading.module_of, self._program.imports)]
        if self._start is None:
            return [start_up.starter for start_up in start_ups]

        script = next(program.starter for program in programs if program.name == self._start)
        starts = [script, self._loading.module_of(self._start)]
        profile = entry.profile
        if profile.startup.scans or profile.startup.locations or profile.manifest:
            # Such a registry fills itself when it is first asked, so to import its library is enough.
            imported = {module.name for module in self._loading.all_imported([script])}
            starts += [start_up.starter for start_up in start_ups if start_up.name in imported]
        return starts

    def _other_loaders(self, module: Module) -> list[Module]:
        """Return the scripts, configs and documents that load a module where start-up does not."""
        paths = set(self._loading.other_loaders(module))
        loaders = [loader for loader in self._loading.all_importers(module) if (loader.path or loader.name) in paths]
        if self._program:  # another config's imports are no help to this one
            loaders = [loader for loader in loaders if loader.path or not loader.name.endswith(".py")]
        return sorted(loaders, key=lambda loader: loader.path or loader.name)

    # Words

    def _loader_in_words(self, chain: ImportChain) -> str:
        first, *rest = chain.modules
        if self._start and (first.name == self._start or first.path):
            words = relative(self._start)
        elif first.path or first.name.startswith("/") or ":" in first.name:  # a document is named by its path
            words = relative(first.path or first.name)
        else:
            words = f"the start-up of {first.name}"
        if not first.path and rest and rest[0].name != first.name:
            words += f", from {rest[0].name},"
        return words

    def _places(self, chain: ImportChain, entry: Entry) -> tuple[Location, ...]:
        places = [*places_along(self._zoo, chain), place_of_registration(self._zoo, entry)]
        first = chain.modules[0]
        if self._program and self._start and first.path:
            places.insert(0, line_naming(self._zoo, self._start, first))
        return tuple(places)

    def _import_to_add(self, entry: Entry) -> Addition:
        """Return the line by which the program would import an entry's module."""
        module = entry.owner.name
        if self._start and self._program is None:
            return Addition(self._start, f"import {module}")
        if self._start and self._program and self._start.endswith(".py") and entry.profile.scope:
            if self._program.imports:
                return Addition(self._start, f"{module!r},", "to the imports of custom_imports")
            return Addition(self._start, f"custom_imports = dict(imports=[{module!r}])")
        for folder in ancestors(dirname(entry.owner.path or "")):
            path = f"{folder}/__init__.py"
            if path not in self._zoo.machine.library.names or path == entry.owner.path:
                continue
            package = self._loading.module_of(path)
            if package in self._loading.sure:
                parent, _, last_name = module.removeprefix(package.name).rpartition(".")
                return Addition(path, f"from {parent or '.'} import {last_name}")
        return Addition(None, f"import {module}")
