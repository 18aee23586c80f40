"""Says why a name is loaded, by the chain of imports that leads to it, or why it is not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from posixpath import dirname
from typing import Any

import networkx as nx

from indexer.constructors.uses import Program as ConfigProgram
from indexer.explain.absence import Addition, Explanation, explain_absence
from indexer.frameworks import is_python_config
from indexer.graph.loading import IMPORTS
from indexer.interpreter.values import Module
from indexer.plumbing.errors import ZooIndexError, sentence
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import ancestors, relative
from indexer.registries.ledger import Entry
from indexer.registries.startup import run_script
from indexer.uses.gathering import Uses
from indexer.workspace.roles import cannot_be_imported
from indexer.zoo.assemble import Zoo

_CONDITIONAL, _UNFOLLOWED = 10**3, 10**6
"""What such an import adds to the length of a chain, so that the surest chain is the shortest."""


def explain(zoo: Zoo, uses: Uses, name: str, entries: list[Entry], start: str | None = None) -> Explanation:
    """`entries` are the registrations that the name may mean, and `start` is a script or a config."""
    if start is None:
        question = _Question(zoo, name)
    elif start.endswith(".py") and not is_python_config(start, uses.read(start) or b""):
        if start not in zoo.machine.library.names:
            raise ZooIndexError(f"{relative(start)} lies outside the sources that are read; give its folder as a PATH")
        run_script(zoo.machine, start)
        zoo.reading.take_in()
        question = _Question(zoo, name, start)
    else:
        verdicts = list(uses.verdicts(start)) or list(uses.guesses(start))
        asking = [it for it in verdicts if name in (it.use.name, it.answer.name) and it.use.place]
        program = (asking or verdicts)[0].use.program if verdicts else ConfigProgram()
        question = _Question(zoo, name, start, program)
        for verdict in asking[:1]:
            assert verdict.use.place
            answer, asked = verdict.answer, verdict.use.place.location(f"asks for {name}")
            if answer.verdict == "unknown" and entries:
                reason = sentence(answer.problem, answer.advice)
                return Explanation(name, False, "elsewhere", reason, (asked, question.registration(entries[0])))
            entries = [it for it in zoo.held_by(answer.registry) if it.name == answer.name] or entries
    return question.answer(entries) if entries else explain_absence(zoo, name)


class _Question:
    def __init__(self, zoo: Zoo, name: str, start: str | None = None, config: ConfigProgram | None = None) -> None:
        self._zoo, self._m, self._name, self._start, self._config = zoo, zoo.machine, name, start, config

    def answer(self, entries: list[Entry]) -> Explanation:
        found = [(entry, self._of(entry)) for entry in entries]
        # The likeliest to be loaded, and of those the one in force.
        entry, best = max(found, key=lambda it: (it[1].loaded is not False, not it[0].shadowed, bool(it[1].loaded)))
        rivals = [it for it in self._zoo.held_by(entry.registry) if it.key == entry.key and it.target != entry.target]
        reading = self._zoo.reading
        met = [it for it in rivals if reading.clashes.can_meet(it, entry) and self._of(it).loaded is not False]
        if not met or best.loaded is False or entry.repeat == "allowed":
            return best
        first, second = sorted([entry, met[0]], key=lambda it: it.at.time)
        old, new = (f"{it.target} at {self._where(it)}" for it in (first, second))
        if second.forced or second.repeat == "overwrites":
            reason = f"{old} is overwritten by {new}"
        else:
            outcomes = {"raises": "so importing both raises", "keeps first": "and is passed over"}
            reason = sentence(f"{old} has the name first", f"{new} comes second, {outcomes.get(second.repeat, 'too')}")
        if not reading.load_order.order_is_known(first, second) and not second.forced:
            reason += ", if they are imported in that order"
        loaded = False if entry.shadowed and all(it not in entries for it in met) else best.loaded
        advice = "" if second.forced else "rename one of them"
        return replace(best, loaded=loaded, cause="overwritten", reason=sentence(reason, advice))

    def registration(self, entry: Entry) -> Location:
        return self._zoo.location(entry.site, f"registers {entry.label}")

    def _where(self, entry: Entry) -> str:
        return f"{relative(entry.site.path)}:{self._zoo.location(entry.site).line}"

    def _of(self, entry: Entry) -> Explanation:
        name, last = self._name, self.registration(entry)
        if entry.missing:
            reason = f"{entry.label} is listed, but {entry.target} is not there: {entry.missing}"
            return Explanation(name, False, "missing target", reason, (last,))
        scope = self._zoo.scope_of(entry.registry)
        asked = self._config.scope if self._config else None
        if asked not in (None, scope) and entry.profile.scope and "." not in name and not entry.owner.is_dependency:
            reason = f"{entry.label} is in the scope {scope}, and the config's is {asked}; write '{scope}.{name}'"
            return Explanation(name, False, "elsewhere", reason, (last,))
        length, path = self._route(self._starts(entry), entry.owner)
        # Any script may be the one that is given a config.
        if is_indirect := not path and (self._start is None or self._config is not None):
            length, path = self._route(self._other_programs(entry.owner), entry.owner)
        if not path:
            return self._not_imported(entry)
        chain = (*self._steps(path), last)
        who = self._who(path[0])
        if not path[0].path and path[1:] and path[1].name != path[0].name:
            who += f", from {path[1].name},"
        if is_indirect:
            reason = f"start-up does not load {entry.label}; {who} does"
            loaded = None if self._config else entry.loaded
            return Explanation(name, loaded, "other program", reason, chain, self._addition(entry))
        if length < _CONDITIONAL and not entry.guards and not entry.removed_in:
            return Explanation(name, True, "loaded", f"{who} loads {entry.label}", chain)
        reason = f"{who} may load {entry.label}: that depends on a condition, or on a function being called"
        return Explanation(name, None, "conditional", reason, chain)

    def _starts(self, entry: Entry) -> list[Module]:
        loading = self._zoo.loading
        programs = [it for it in self._m.ledger.programs if it.kind in ("start-up", "dependency")]
        if self._config:
            return [*(it.starter for it in programs), *map(loading.module_of, self._config.imports)]
        if self._start is None:
            return [it.starter for it in programs]
        script = next(it.starter for it in self._m.ledger.programs if it.name == self._start)
        # Some registries fill themselves when they are first asked.
        startup = entry.profile.startup
        fills_itself = startup.scans or startup.locations or entry.profile.manifest
        packages = {module.name for module in nx.descendants(loading.whole, script)} if fills_itself else set()
        return [script, loading.module_of(self._start), *(it.starter for it in programs if it.name in packages)]

    def _other_programs(self, module: Module) -> list[Module]:
        graph = self._zoo.loading.whole
        loaders = set(self._zoo.loading.other_loaders(module))
        above = [module, *nx.ancestors(graph, module)] if module in graph else []
        found = [it for it in above if (it.path or it.name) in loaders]
        if self._config:  # another config's imports are no help to this one
            found = [it for it in found if it.path or not it.name.endswith(".py")]
        return sorted(found, key=lambda it: it.path or it.name)

    def _route(self, starts: list[Module], goal: Module) -> tuple[float, list[Module]]:
        if goal in starts:
            return 0, [goal]
        graph = self._zoo.loading.whole
        try:
            found = nx.multi_source_dijkstra(graph, [it for it in starts if it in graph], goal, weight=_length)
        except (nx.NetworkXNoPath, ValueError):
            return 0, []
        return found[0], found[1]  # type: ignore[return-value]

    def _who(self, module: Module) -> str:
        if self._start and (module.name == self._start or module.path):
            return relative(self._start)
        is_file = module.path or module.name.startswith("/") or ":" in module.name
        return relative(module.path or module.name) if is_file else f"the start-up of {module.name}"

    def _steps(self, path: list[Module]) -> Iterable[Location]:
        if self._config and self._start and path[0].path:
            yield self._line_naming(self._start, path[0])
        for importer, imported in pairwise(path):
            edge = min(self._zoo.loading.whole[importer][imported].values(), key=_cost)
            file = importer.path or importer.name
            if importer.path and edge["relation"] == IMPORTS:
                label = f"imports {imported.name}" + (", under a condition" if edge["guards"] else "")
                yield self._zoo.location(edge["site"], label)
            elif edge["relation"] != IMPORTS and file in self._m.library.tree.contents:
                yield self._line_naming(file, imported)

    def _line_naming(self, path: str, module: Module) -> Location:
        """An import that was not run has no site. It is the first line to name the module, an `import` if any is."""
        word = re.compile(rb"\b%b\b" % re.escape(module.name.rpartition(".")[2].encode()))
        lines = enumerate(self._m.library.content(path).splitlines(), 1)
        naming = [(b"import" not in line, number) for number, line in lines if word.search(line.partition(b"#")[0])]
        return Location(path, min(naming, default=(True, 1))[1], 1, f"names {module.name} to be imported")

    def _not_imported(self, entry: Entry) -> Explanation:
        path, chain = entry.owner.path or entry.site.path, (self.registration(entry),)
        if path.endswith(".py") and cannot_be_imported(self._m.library, path):
            reason = f"{entry.label} is registered in {relative(path)}, which Python cannot import; rename the file"
            return Explanation(self._name, False, "not imported", reason, chain)
        if self._start is None and entry.owner in self._zoo.loading.possible:
            reason = f"{entry.label} may be loaded by an import whose name is computed"
            return Explanation(self._name, None, "conditional", reason, chain)
        who = f"{relative(self._start)} does not import" if self._start else "nothing imports"
        reason = f"{entry.label} is registered in {relative(path)}, which {who}"
        return Explanation(self._name, False, "not imported", reason, chain, self._addition(entry))

    def _addition(self, entry: Entry) -> Addition | None:
        module, library = entry.owner.name, self._m.library
        if self._start and self._config and self._start.endswith(".py") and entry.profile.scope:
            if self._config.imports:
                return Addition(self._start, f"{module!r},", "to the imports of custom_imports")
            return Addition(self._start, f"custom_imports = dict(imports=[{module!r}])")
        if self._start and not self._config:
            return Addition(self._start, f"import {module}")
        around = (f"{place}/__init__.py" for place in ancestors(dirname(entry.owner.path or "")))
        for path in around:
            if path in library.names and path != entry.owner.path:
                package = self._zoo.loading.module_of(path)
                if package in self._zoo.loading.sure:
                    parent, _, last = module.removeprefix(package.name).rpartition(".")
                    return Addition(path, f"from {parent or '.'} import {last}")
        return Addition(None, f"import {module}")


def _cost(edge: Mapping[str, Any]) -> int:
    return _UNFOLLOWED if edge["relation"] != IMPORTS else _CONDITIONAL if edge["guards"] else 1


def _length(importer: Module, imported: Module, edges: Mapping[Any, Any]) -> int:
    """Start-up reaches many modules at once, but a chain through the packages above says more."""
    shortcut = 10 * imported.name.count(".") if importer.path is None else 0
    return min(map(_cost, edges.values())) + shortcut
