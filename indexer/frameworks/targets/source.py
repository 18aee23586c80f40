"""The dotted paths in configs that are loaded file by file, as a source of uses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.documents import INHERITS
from indexer.configs.formats import SUFFIXES
from indexer.configs.tree import ConfigError, ConfigTable
from indexer.constructors.uses import Certainty, Fault, Use, UseEvent
from indexer.frameworks.open_keys import doubts_about_missing_keys, with_open_keys
from indexer.frameworks.protocol import Codebase, ConfigSource
from indexer.frameworks.targets.nodes import TargetNode, Targets


class TargetConfigs(ConfigSource):
    def __init__(self, codebase: Codebase, targets: Targets, is_composed: Callable[[str], bool]) -> None:
        """`is_composed` tells of a file whose targets are checked as a part of larger configs."""
        self.checker = codebase.data_checker
        self._codebase = codebase
        self._documents = codebase.documents
        self._targets = targets
        self._is_composed = is_composed

    @cached_property
    def paths(self) -> Sequence[str]:
        return [path for path in self._codebase.data_files if self.takes(path)]

    def takes(self, path: str) -> bool:
        if not path.endswith(SUFFIXES) or not self._may_have_targets(path) or self._is_composed(path):
            return False
        return bool(self._nodes(path)) or self._is_broken(path)

    def _text(self, path: str) -> bytes:
        try:
            return self._documents.files.read(path) or b""
        except ConfigError:
            return b""

    def _may_have_targets(self, path: str) -> bool:
        if self._targets.may_be_in(self._text(path)):
            return True
        bases = self._documents.load(path).bases if INHERITS.search(self._text(path)) else ()
        return any(self._targets.may_be_in(self._text(base)) for base in bases)

    def _is_broken(self, path: str) -> bool:
        """Tell whether a file that starts a line with a library's key for a path does not load."""
        return bool(self._documents.load(path).error) and self._targets.is_marked(self._text(path))

    def _nodes(self, path: str) -> list[TargetNode]:
        values = self._documents.load(path).values
        if not isinstance(values, ConfigTable | list):
            return []
        return [node for node in self._targets.nodes(values, (basename(dirname(path)),)) if node.is_dotted]

    def events(self, path: str) -> Sequence[UseEvent]:
        config = self._documents.load(path)
        if error := config.error:
            return [Fault("invalid-config", error.place, error.subject or error.problem, error.problem, error.advice)]
        # A base is checked through its heirs, which may replace what it sets and add what it lacks.
        is_base = bool(self.reached_through(path))
        is_replaced = is_base and not self._codebase.launches.naming(path)
        has_defaults_list = isinstance(config.values, ConfigTable) and "defaults" in config.values
        events: list[UseEvent] = [*config.doubts]
        for node in self._nodes(path):
            use = _without_marked_keys(self._targets.use(node))
            if has_defaults_list and use.arguments is not None and node.table is config.values:
                use = replace(use, arguments=use.arguments.without("defaults"))  # which Hydra takes out
            if (config.includes_more or has_defaults_list) and not is_base:
                events += doubts_about_missing_keys(self.checker, use)
            if is_base or config.is_partial or has_defaults_list:
                use = with_open_keys(use)
            if is_replaced:
                use = replace(use, certainty=Certainty.POSSIBLE)
            events.append(self._targets.module_fault(node) or use)
        return events

    def reached_through(self, path: str) -> list[str]:
        return [other for other in self.paths if path in self._documents.load(other).bases]

    def forget(self, path: str) -> None:
        self._documents.forget(path)


def _without_marked_keys(use: Use) -> Use:
    """Leave out keys such as `_requires_`. Several libraries read `_target_`, and each keeps such keys for itself."""
    if use.arguments is None:
        return use
    marked = [key for key in use.arguments if str(key).startswith("_") and str(key).endswith("_")]
    return replace(use, arguments=use.arguments.without(*marked))
