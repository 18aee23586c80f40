"""The params files of a tree, as a source of uses and faults."""

from collections.abc import Sequence
from functools import cached_property
from posixpath import basename

from indexer.configs.formats import point, spelled
from indexer.configs.tree import Reader
from indexer.constructors.uses import Certainty, Fault, Program, Use, UseEvent
from indexer.frameworks.cerebras.defaults import unsaid_in
from indexer.frameworks.cerebras.files import check_text, unchecked_sections
from indexer.frameworks.cerebras.meanings import ParamsMeanings
from indexer.frameworks.cerebras.params import ParamsChecker
from indexer.frameworks.protocol import Codebase, ConfigSource, Meaning
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Finding, Location
from indexer.workspace.roles import is_test


class ParamsFiles(ConfigSource):
    """Gives the errors that `validate` finds in a params file, and the names that the file has."""

    is_exclusive = True

    def __init__(self, codebase: Codebase, read: Reader) -> None:
        self.checker = codebase.checker
        self._codebase = codebase
        self._read = read
        self._events: dict[str, list[UseEvent] | None] = {}
        """None for a file that is no params file."""

    @cached_property
    def _params(self) -> ParamsChecker:
        return ParamsChecker(self._codebase.index(), given_model=None)

    @property
    def paths(self) -> Sequence[str]:
        library = self._codebase.zoo.machine.library
        files = (path for path in library.tree.contents if _is_yaml(path) and not is_test(library, path))
        return [path for path in files if self.takes(path)]

    def takes(self, path: str) -> bool:
        return self._events_in(path) is not None

    def events(self, path: str) -> list[UseEvent]:
        return self._events_in(path) or []

    def declared_defaults(self, path: str) -> dict[Location, dict[str, str]]:
        if not _is_yaml(path) or self._check(path) is None:
            return {}
        # A mapping is visited once for each member of a union that is tried. The last, which takes it, wins here.
        return {
            Location(path, entry.node.line, entry.node.column): unsaid_in(entry, section)
            for entry, section in self._params.checker.visited
        }

    def forget(self, path: str) -> None:
        self._events.pop(path, None)

    def meaning_at(self, at: Location) -> Meaning | None:
        return self._meanings.meaning_at(at) if self.takes(at.file) else None

    def completions_at(self, at: Location, before: str) -> list[Meaning]:
        return self._meanings.completions_at(at) if self.takes(at.file) else []

    @cached_property
    def _meanings(self) -> ParamsMeanings:
        return ParamsMeanings(self._codebase.zoo, self._codebase.index(), self._read)

    def _events_in(self, path: str) -> list[UseEvent] | None:
        if path not in self._events:
            self._events[path] = self._check(path) if _is_yaml(path) else None
        return self._events[path]

    def _check(self, path: str) -> list[UseEvent] | None:
        """Return a file's events, or None if it is no params file. `_params` then describes it until the next call."""
        data = self._read(path) or b""
        findings = check_text(self._params, path, data, is_named=False)  # we came upon it; the user did not name it
        if findings is None:
            return None
        events: list[UseEvent] = []
        # What a run survives is left to `validate`, and so is a file whose model only its user knows.
        if self._params.has_model:
            events += (_to_fault(path, finding) for finding in findings if finding.severity == "error")
            events += unchecked_sections(self._params, path)
        else:
            events.append(Doubt(Reason.NOT_FOLLOWED, Location(path), basename(path), "its model"))
        for node, registration in self._params.named.items():
            use = Use(
                registry=registration.registry,
                name=registration.name,
                arguments=None,
                place=spelled(path, data, node.line, node.column, registration.name),
                program=Program(),
                certainty=Certainty.POSSIBLE,  # its faults are among those above, so the checker is to look for none
                kind=registration.kind,
            )
            events.append(use)
        return events


def _is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))


def _to_fault(path: str, finding: Finding) -> Fault:
    return Fault(
        rule=finding.rule,
        place=point(path, finding.line, finding.column),
        subject=finding.subject,
        problem=finding.problem,
        advice=finding.advice,
        related=finding.related,
        suggestion=finding.suggestion,
    )
