"""Says which scripts ask for the names in a config. A name is there only if the script that asks has imported it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from indexer.constructors.uses import Certainty, Program, Use
from indexer.frameworks.protocol import Codebase
from indexer.names.config_names import ConfigName
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import is_within, relative
from indexer.workspace.roles import project_of


class AskingScripts:
    def __init__(
        self,
        codebase: Codebase,
        configs: Callable[[], Sequence[str]],
        names_in: Callable[[str], Sequence[ConfigName]],
        heirs_of: Callable[[str], Sequence[str]],
    ) -> None:
        """`configs` gives those of the tree that load."""
        self._zoo = codebase.zoo
        self._resolver = codebase.resolver
        self._launches = codebase.launches
        self._configs = configs
        self._names_in = names_in
        self._heirs_of = heirs_of
        self._failing_scripts: dict[str, str] | None = None
        """For each script that fails with every config of its project, the config at which that is reported."""

    def forget(self) -> None:
        self._failing_scripts = None

    def events_of(self, config: str, name: ConfigName) -> list[Use | Doubt]:
        """Return a name's use by each script that is known to get the config; failing those, by whichever may."""
        if name.use.certainty is Certainty.POSSIBLE:
            return [name.use, name.doubt] if name.doubt else [name.use]
        given = [script for script in self._scripts_given(config) if self._asks_for(script, name)]
        if given:
            return [event for script in given for event in self._events_in(script, name)]
        scripts = self._launches.scripts
        first = next((script for script in scripts if self._asks_for(script, name)), None)
        if first is None:
            return [replace(name.use, program=Program())]
        # The name is loaded if any script loads it. A finding speaks of the first.
        others = (script for script in scripts if script != first)
        return [replace(name.use, program=Program((first, *others)))]

    def _events_in(self, script: str, name: ConfigName) -> list[Use | Doubt]:
        """Return a name's use by one script, unless that script sets the same key to something else."""
        use = replace(name.use, program=Program((script,)))
        keys = [key for key in name.match.keys if key.isidentifier()][-2:]
        store = self._resolver.queries.sets(*keys, among=[script]) if keys else None
        if store is None:
            return [use]
        if use.place is None or self._resolver.find(use).verdict == "found":
            return []
        where = f"{relative(script, self._zoo.base)}:{store.location().line}"
        return [Doubt(Reason.CHANGED_BY_CODE, use.place.location(), repr(str(use.name)), where)]

    def _asks_for(self, script: str, name: ConfigName) -> bool:
        return script == name.match.pattern.lookup.path or self._launches.calls(script, name.callers)

    def _scripts_given(self, config: str) -> list[str]:
        """Return the scripts that something pairs with a config, and those that fail whichever config they get."""
        if self._failing_scripts is None:
            open_scripts = filter(self._launches.takes_any, self._launches.scripts)
            self._failing_scripts = {script: self._first_if_all_fail(script) for script in open_scripts}
        failing = [script for script, first in self._failing_scripts.items() if first == config]
        return self._launches.naming(config) + failing

    def _first_if_all_fail(self, script: str) -> str:
        """Return the first config of a script's project, if each that it can use has a name that it does not load."""
        project = project_of(self._zoo.machine.library, script)
        first = ""
        for config in self._configs():
            verdicts = self._verdicts(script, config) if is_within(config, project) else []
            if not verdicts:
                continue
            if "unloaded" not in verdicts:
                return ""
            if not first and not self._heirs_of(config):
                first = config
        return first

    def _verdicts(self, script: str, config: str) -> list[str]:
        """Return what the registries say to each name of a config that a script asks for."""
        verdicts: list[str] = []
        for name in self._names_in(config):
            if name.use.certainty is not Certainty.POSSIBLE and self._asks_for(script, name):
                verdicts.append(self._resolver.find(replace(name.use, program=Program((script,)))).verdict)
        return verdicts
