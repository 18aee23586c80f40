"""Works out which data processor a data section of a params file means, and what to say if there is none."""

from indexer.frameworks.cerebras.issues import Issue, missing_key, one_of
from indexer.frameworks.cerebras.layout import is_enforced, registered
from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR, Registration
from indexer.plumbing.errors import VERY_CLOSE
from indexer.plumbing.findings import Severity, suggest
from indexer.plumbing.spelling import is_misspelling
from indexer.source.yamltree import MappingEntry


class ProcessorChoices:
    """The data processors that a run of one model can name. With no model, any that is registered."""

    def __init__(self, index: Index, model: Registration | None) -> None:
        self._index = index
        self._model = model
        self._listed: tuple[str, ...] = ()
        self.are_closed = False
        """Whether the zoo's table allows the model only the processors that it lists."""
        if model:
            self._listed = model.references.get(PROCESSOR, ())
            self.are_closed = model.pinned is not None

    @property
    def only_name(self) -> str | None:
        """The model's one processor, which a section gets without naming it."""
        if self.are_closed and len(self._listed) == 1:
            return self._listed[0]
        return None

    def find(self, name: object) -> Registration | None:
        """Return the processor that a run gets for this name."""
        if self._model is None or not self.are_closed:
            return registered(self._index, PROCESSOR, name)
        # A model's only processor is taken whatever the section calls it, unless that is another one's name.
        if self.only_name and not registered(self._index, PROCESSOR, name):
            name = self.only_name
        if not isinstance(name, str) or name not in self._listed:
            return None
        return next(iter(self._index.referenced(self._model, PROCESSOR, name)), None)

    def unnamed(self, section: MappingEntry, naming_key: str) -> Issue:
        """Return the issue of a section that names no processor."""
        advice = "add it"
        if self._listed:
            advice = f"it is {one_of(self._listed)}"
        severity: Severity = "error" if self.are_closed else "warning"
        return missing_key(section, naming_key, "a data section", advice, severity)

    def unknown(self, name_entry: MappingEntry) -> Issue:
        """Return the issue of a name for which `find` has no processor."""
        name = name_entry.node.value
        if self._model and registered(self._index, PROCESSOR, name):
            problem = f"the model {self._model.name!r} does not support the data processor {name!r}"
            return Issue("unsupported-processor", "error", name_entry.key, problem, f"it takes {one_of(self._listed)}")
        if self.are_closed:
            suggestion = suggest(str(name), self._listed)
            advice = suggestion.question or f"the model takes {one_of(self._listed)}"
            is_slip = is_misspelling(str(name), self._listed)
        else:
            # A run script may use a processor that nobody registers, so only a slip of the hand is an error.
            known = [registration.name for registration in self._index.registrations if registration.kind == PROCESSOR]
            suggestion = suggest(str(name), known, VERY_CLOSE)
            advice = suggestion.question or "so this section is not checked"
            is_slip = is_misspelling(str(name), known)
        severity: Severity = "warning"
        if is_slip or (self._model and is_enforced(self._index, self._model)):
            severity = "error"
        problem = f"no data processor named {name!r} is registered"
        return Issue("unknown-name", severity, name_entry.key, problem, advice, suggestion=suggestion)
