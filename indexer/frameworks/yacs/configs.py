"""The faults and doubts of yacs configs.

A key is an error if every merge that may get its config refuses it, and a warning if one script's merge does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from indexer.configs.tree import ConfigError, ConfigTable
from indexer.constructors.uses import Certainty, Fault
from indexer.frameworks.protocol import CheckedRun, Codebase, ConfigSource, ConfiguredRun
from indexer.frameworks.yacs.judging import Objection, Refusal
from indexer.frameworks.yacs.launches import run_of_launch
from indexer.frameworks.yacs.matching import SUFFIXES, ConfigMatcher, in_common
from indexer.frameworks.yacs.merges import Merge
from indexer.frameworks.yacs.overrides import apply_pairs, judge_pairs, read_pairs, split_at_equals_signs
from indexer.frameworks.yacs.reporting import doubt_for, fault_for
from indexer.launches.launch import ParsedLaunch
from indexer.lookups.key_paths import key_path
from indexer.lookups.queries import Evidence
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import is_within, relative
from indexer.plumbing.spelling import is_misspelling
from indexer.source import facts
from indexer.workspace.roles import project_of

_YAML_READERS = ("yaml", "ruamel", "omegaconf", "hydra", "mmcv", "mmengine")
"""The packages by which a project may read a YAML file that yacs never gets."""


class YacsConfigs(ConfigSource):
    def __init__(self, codebase: Codebase, matcher: ConfigMatcher) -> None:
        self.checker = codebase.checker
        self._library = codebase.zoo.machine.library
        self._home = codebase.zoo.base
        self._queries = codebase.resolver.queries
        self._codebase = codebase
        self._launches = codebase.launches
        self._documents = codebase.documents
        self._matcher = matcher
        self._first_of_all_refused = cache(self._find_first_of_all_refused)

    @cached_property
    def paths(self) -> Sequence[str]:
        return list(filter(self.takes, self._matcher.yaml_files))

    def takes(self, path: str) -> bool:
        """Return whether a file is merged into defaults of which we know at least a part."""
        if not path.endswith(SUFFIXES):
            return False
        return any(merge.defaults.top.keys for merge in self._matcher.merges_of_config(path))

    def forget(self, path: str) -> None:
        self._first_of_all_refused.cache_clear()

    def events(self, path: str) -> list[Fault | Doubt]:
        merges = self._matcher.merges_of_config(path)
        refusals = self._matcher.refused_by_all(merges, path)
        if any(merge.defaults.top.unread for merge in merges):
            refusals = [refusal for refusal in refusals if not refusal.unread]  # `HiddenDefaults` has the one doubt
        is_merged = bool(self._matcher.scripts_given(path)) or self._is_surely_merged(path, refusals)
        events = {refusal.keys: self._event(refusal, path, is_merged) for refusal in refusals}
        reported = {keys for keys, event in events.items() if isinstance(event, Fault)}
        return [*events.values(), *self._warnings_of_scripts(path, reported)]

    def _warnings_of_scripts(self, config: str, reported: set[tuple[str, ...]]) -> Iterator[Fault]:
        """Yield what each script that gets a config refuses of it, but for the keys that are `reported` already."""
        scripts = self._matcher.scripts_given(config)
        for script in {merge.start.path for merge in self._matcher.merges}:
            if self._first_of_all_refused(script) == config:
                scripts[script] = self._matcher.merges_of_script(script)
        for script, merges in sorted(scripts.items()):
            refusals = self._matcher.refused_by_all(merges, config)
            unreported = [refusal for refusal in refusals if refusal.keys not in reported]
            yield from self._faults_in_script(script, unreported, config)

    def check_launch(self, launch: ParsedLaunch) -> CheckedRun | None:
        run = run_of_launch(launch, self._codebase, self._matcher)
        return self.check_run(run) if run else None

    def check_run(self, run: ConfiguredRun) -> CheckedRun | None:
        merges = self._merges_of_run(run)
        if not merges:
            return None
        values = ConfigTable()
        values.is_open = True
        refusals: list[Refusal] = []
        try:
            if run.config:
                loaded = self._documents.load(run.config)
                if loaded.error:
                    raise loaded.error
                values = loaded.values.copy() if isinstance(loaded.values, ConfigTable) else ConfigTable()
                values.is_open = loaded.is_partial
                refusals = self._matcher.refused_by_all(merges, run.config)
            pairs = read_pairs(run.words if run.script else split_at_equals_signs(run.words))
        except ConfigError as error:
            return CheckedRun(None, [Fault("invalid-config", error.place, error.subject, error.problem, error.advice)])
        refusals += in_common([list(judge_pairs(merge.defaults, values, pairs)) for merge in merges])
        events = [self._event(refusal, run.config or run.script or "", is_merged=True) for refusal in refusals]
        unread_words = run.words[2 * len(pairs) :]
        if run.script and unread_words:
            place = unread_words[0].place.location()
            events.append(Doubt(Reason.NOT_FOLLOWED, place, "the rest of the command", "a word of it"))
        return CheckedRun(apply_pairs(values, pairs), events)

    def _merges_of_run(self, run: ConfiguredRun) -> list[Merge]:
        if run.config and not run.config.endswith(SUFFIXES):
            return []
        if run.script:
            return self._matcher.merges_of_script(run.script)
        return self._matcher.merges_of_config(run.config) if run.config else []

    def _event(self, refusal: Refusal, config: str, is_merged: bool) -> Fault | Doubt:
        """Return what to say of a key that no merge of the tree takes."""
        place = refusal.place.location()
        subject = f"the key {refusal.name}"
        if refusal.unread:
            return doubt_for(refusal.unread, place, subject, self._library)
        if not is_merged and not _is_misspelt(refusal):
            return Doubt(Reason.NOT_FOLLOWED, place, subject, "whether yacs gets this file")
        if declaration := self._declaration(refusal, config):  # a script outside the tree may run it first
            code = f"{relative(declaration.path, self._home)}:{declaration.location().line}"
            return Doubt(Reason.CHANGED_BY_CODE, place, subject, code)
        return replace(fault_for(refusal), certainty=Certainty.SURE if is_merged else Certainty.LIKELY)

    def _is_surely_merged(self, config: str, refusals: Sequence[Refusal]) -> bool:
        """Return whether a config that nothing pairs with a script is yacs's, and not meant for another reader."""
        undeclared = [refusal for refusal in refusals if refusal.objection is Objection.UNDECLARED]
        if all(map(_is_misspelt, undeclared)):
            return True
        merging = {merge.call.path for merge in self._matcher.merges}
        others = [path for path in self._code_around(config) if path not in merging]
        return not any(self._queries.importers(package, others) for package in _YAML_READERS)

    def _code_around(self, config: str) -> list[str]:
        return [path for path in self._queries.files if self._matcher.serves(path, config)]

    def _declaration(self, refusal: Refusal, config: str) -> Evidence | None:
        """Return an assignment that declares an undeclared key, in code that was not run before the merge."""
        if refusal.objection is not Objection.UNDECLARED:
            return None
        for block in self._queries.blocks_holding(refusal.keys[-1], self._code_around(config)):
            assignments = (node for node in block.nodes if isinstance(node, facts.Assign))
            for assignment in assignments:
                if any(key_path(target)[1:] == refusal.keys for target in assignment.targets):
                    return Evidence(block, assignment.site)
        return None

    def _faults_in_script(self, script: str, refusals: Sequence[Refusal], config: str) -> Iterator[Fault]:
        """Yield what one script refuses of a config that other code may take. One call left out is one fault."""
        merged_by = Location(script, label="merged by")
        blocks_left_out = set()
        for refusal in refusals:
            if refusal.unread:
                continue
            fault = replace(fault_for(refusal), related=(merged_by,), certainty=Certainty.LIKELY)
            if refusal.objection is Objection.UNDECLARED:
                problem = f"{relative(script, self._home)} merges this file into defaults that have no {refusal.name}"
                fault = replace(fault, problem=problem)
            declaration = self._declaration(refusal, config)
            if declaration is None:
                yield fault
            elif declaration.block not in blocks_left_out:
                blocks_left_out.add(declaration.block)
                function = declaration.block.function
                action = f"call {function.name}" if function else "declare it"
                related = (declaration.location("declared at"), merged_by)
                yield replace(fault, advice=f"{action} there before the merge", related=related, suggestion=None)

    def _find_first_of_all_refused(self, script: str) -> str | None:
        """Return the first config of a script's project, if the script is given any config and refuses every one."""
        if script not in self._launches.scripts:
            return None
        matcher = self._matcher
        merges = matcher.merges_of_script(script)
        project = project_of(self._library, script)
        first = None
        for config in self.paths:
            if is_within(config, project) and not set(merges).isdisjoint(matcher.merges_of_config(config)):
                if all(refusal.unread for refusal in matcher.refused_by_all(merges, config)):
                    return None
                first = first or config
        if first is None or not self._launches.takes_any(script):
            return None
        refusals = matcher.refused_by_all(matcher.merges_of_config(first), first)
        return first if self._is_surely_merged(first, refusals) else None


class HiddenDefaults:
    """The merges whose defaults we cannot see all of. Each is one doubt, as we cannot tell which files it gets."""

    def __init__(self, codebase: Codebase, matcher: ConfigMatcher) -> None:
        self.checker = codebase.checker
        self._library = codebase.zoo.machine.library
        self._matcher = matcher

    @cached_property
    def paths(self) -> Sequence[str]:
        merges = self._matcher.merges if self._matcher.yaml_files else []
        return sorted({merge.call.path for merge in merges if merge.defaults.top.unread})

    def takes(self, path: str) -> bool:
        return path in self.paths

    def events(self, path: str) -> list[Doubt]:
        doubts = []
        for merge in self._matcher.merges:
            unread = merge.defaults.top.unread
            if unread and merge.call.path == path:
                doubts.append(doubt_for(unread, merge.call.location(), "the config that is merged here", self._library))
        return doubts


def _is_misspelt(refusal: Refusal) -> bool:
    return refusal.objection is Objection.UNDECLARED and is_misspelling(refusal.keys[-1], refusal.choices)
