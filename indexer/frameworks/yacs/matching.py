"""Tells which merges may get a YAML file, and what they all refuse of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from indexer.configs.tree import ConfigTable
from indexer.frameworks.protocol import Codebase
from indexer.frameworks.yacs.defaults import DeclaredNode, Unread
from indexer.frameworks.yacs.judging import Objection, Refusal, judge_config
from indexer.frameworks.yacs.merges import Merge, MergeFinder
from indexer.plumbing.paths import is_within
from indexer.workspace.roles import package_of, project_of

SUFFIXES = (".yaml", ".yml")


class ConfigMatcher:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._library = codebase.zoo.machine.library
        self._project = cache(self._find_project)

    @cached_property
    def merges(self) -> list[Merge]:
        """The merges of the tree."""
        resolver = self._codebase.resolver
        return MergeFinder(self._library, resolver.queries, resolver.scripts).find()

    @cached_property
    def yaml_files(self) -> list[str]:
        return [path for path in self._codebase.data_files if path.endswith(SUFFIXES)]

    def merges_of_config(self, config: str) -> list[Merge]:
        """Return the merges that are given a config, and those of its project whose defaults it is written for."""
        found = [merge for merges in self.scripts_given(config).values() for merge in merges]
        for merge in self.merges:
            top = merge.defaults.top
            if self.serves(merge.start.path, config) and (top.unread or _shares_section(top, self._values(config))):
                found.append(merge)
        return list(dict.fromkeys(found))

    def scripts_given(self, config: str) -> dict[str, list[Merge]]:
        """Return the scripts that are known to merge a config, each with the merges of which one gets it."""
        if not self.merges:
            return {}
        given = {}
        for script in self._codebase.launches.naming(config):
            merges = [merge for merge in self.merges_of_script(script) if merge.config is None]
            # A script may be given other YAML files too, which share no key with its defaults.
            tops = [merge.defaults.top for merge in merges]
            if any(top.unread or top.keys.keys() & self._values(config).keys() for top in tops):
                given[script] = merges
        return given | {merge.start.path: [merge] for merge in self.merges if merge.config == config}

    def merges_of_script(self, script: str) -> list[Merge]:
        """Return the merges that running a script may make."""
        own = [merge for merge in self.merges if merge.start.path == script]
        return own or [merge for merge in self.merges if self._leads_to(script, merge)]

    def _leads_to(self, script: str, merge: Merge) -> bool:
        start = merge.start
        if start.path not in self._codebase.resolver.scripts.files_loaded(script):
            return False
        if start.function is None:
            return True
        return self._codebase.launches.calls(script, frozenset({start.class_name or start.function.name}))

    def serves(self, code: str, config: str) -> bool:
        """Return whether a config lies in the project of a Python file."""
        return is_within(config, self._project(code))

    def _find_project(self, path: str) -> str:
        return project_of(self._library, package_of(self._library, path) or path)

    def refused_by_all(self, merges: Sequence[Merge], config: str) -> list[Refusal]:
        """Return the keys that no merge takes. One that some merge may take, for all we know, comes back as unread."""
        values = self._values(config)
        refusals = in_common([judge_config(merge.defaults, values) for merge in merges])
        if all(refusal.unread for refusal in refusals):
            return refusals
        # Running a subclass's own merge is costly, so that is left until there is something to report.
        return in_common([_judge_as_merged(merge, values) for merge in merges])

    def _values(self, config: str) -> ConfigTable:
        values = self._codebase.documents.load(config).values
        return values if isinstance(values, ConfigTable) else ConfigTable()


def _shares_section(top: DeclaredNode, config: ConfigTable) -> bool:
    return any(key in config for key, default in top.keys.items() if isinstance(default, DeclaredNode))


def _judge_as_merged(merge: Merge, values: ConfigTable) -> list[Refusal]:
    if merged := merge.as_merged(values):
        return judge_config(*merged)
    return [_as_unread(refusal, refusal.unread or Unread()) for refusal in judge_config(merge.defaults, values)]


def in_common(verdicts: Sequence[Sequence[Refusal]]) -> list[Refusal]:
    """Return the refusals that every verdict has, for the same key or for a section above it."""
    common: dict[tuple[str, ...], Refusal] = {}
    for verdict in verdicts:
        for refusal in verdict:
            covering = [_covering(other, refusal.keys) for other in verdicts]
            if all(covering):
                unread = [other.unread for other in covering if other and other.unread]
                common.setdefault(refusal.keys, _as_unread(refusal, unread[0]) if unread else refusal)
    return list(common.values())


def _covering(verdict: Sequence[Refusal], keys: tuple[str, ...]) -> Refusal | None:
    return next((refusal for refusal in verdict if keys[: len(refusal.keys)] == refusal.keys), None)


def _as_unread(refusal: Refusal, unread: Unread) -> Refusal:
    return replace(refusal, objection=Objection.UNREAD, unread=unread)
