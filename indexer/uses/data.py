"""The YAML, JSON and TOML configs of a tree, as a source of the names that code looks up by their keys."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from indexer.configs import formats
from indexer.configs.documents import INHERITS, names_bases
from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue
from indexer.constructors.uses import Certainty, Fault, Use, UseEvent
from indexer.frameworks.open_keys import doubts_about_missing_keys, with_open_keys
from indexer.frameworks.protocol import Codebase, ConfigSource
from indexer.names.config_names import ConfigName, ConfigNames
from indexer.plumbing.doubts import Doubt
from indexer.uses.broken_files import BrokenFiles
from indexer.uses.scripts import AskingScripts


class DataConfigs(ConfigSource):
    def __init__(self, codebase: Codebase, frameworks: Sequence[ConfigSource]) -> None:
        """`frameworks` are the sources that may load a file in their own way, or keep it for themselves."""
        self.checker = codebase.data_checker
        self.names = ConfigNames(codebase.resolver, self._all_values)
        self._documents = codebase.documents
        self._files = codebase.data_files
        self._launches = codebase.launches
        self._frameworks = frameworks
        self._broken = BrokenFiles(codebase, self._holds_a_config, self._sound_configs_of_all)
        self._scripts = AskingScripts(codebase, self._sound_configs, self._names_in, self.reached_through)
        self._names_by_file: dict[str, list[ConfigName]] = {}
        self._heirs_by_base: dict[str, list[str]] | None = None

    # Which files

    @cached_property
    def paths(self) -> Sequence[str]:
        return [path for path in self._files if self.takes(path)]

    @property
    def skipped(self) -> list[str]:
        """The files that may be configs and could not be read, though no fault of theirs can be shown."""
        return [path for path in self._files if self.doubt_about(path)]

    def takes(self, path: str) -> bool:
        return isinstance(self._load_event(path), Fault) or self._is_sound_config(path)

    def doubt_about(self, path: str) -> Doubt | None:
        """Return why a file was skipped, if it was."""
        event = self._load_event(path)
        return event if isinstance(event, Doubt) else None

    def _load_event(self, path: str) -> Fault | Doubt | None:
        """Return what to say of a file that may be a config and does not load."""
        if not formats.is_data_file(path) or self._is_taken(path):
            return None
        if not (self._may_be_config(path) or self._broken.lies_among_configs(path)):
            return None
        error = self.load(path).error
        return self._broken.event_for(path, self._bytes_of(path), error) if error else None

    @cached_property
    def _candidates(self) -> list[str]:
        return list(filter(self._is_candidate, self._files))

    def _is_candidate(self, path: str) -> bool:
        return formats.is_data_file(path) and not self._is_taken(path) and self._may_be_config(path)

    def _is_taken(self, path: str) -> bool:
        return any(source.is_exclusive and source.takes(path) for source in self._frameworks)

    def _may_be_config(self, path: str) -> bool:
        """Tell whether a file's text has a key that makes it worth parsing."""
        text = self._bytes_of(path).replace(b"\0", b"")  # so that the keys of a UTF-16 file are found too
        return bool(INHERITS.search(text) or self.names.patterns.may_be_in(text))

    def _bytes_of(self, path: str) -> bytes:
        try:
            return self._documents.files.read(path) or b""
        except ConfigError:
            return b""

    def _is_sound_config(self, path: str) -> bool:
        """Tell whether a file loads, and has a base or a name to check."""
        if not self._is_candidate(path):
            return False
        config = self.load(path)
        return not config.error and bool(config.bases or self._names_in(path))

    def _sound_configs(self) -> list[str]:
        return list(filter(self._is_sound_config, self._candidates))

    def _sound_configs_of_all(self) -> list[str]:
        """Return the configs that load, the frameworks' among them."""
        configs = self._sound_configs()
        for source in self._frameworks:
            configs += source.paths
        return configs

    def _holds_a_config(self, path: str, values: ConfigTable) -> bool:
        """Tell whether a part of a file's values shows it to be a config."""
        names = self.names.find(path, values, is_run=lambda: False)
        return names_bases(values) or any(name.use.certainty is not Certainty.POSSIBLE for name in names)

    # Loading

    def load(self, path: str) -> LoadedConfig:
        for source in self._frameworks:
            if config := source.load(path):
                return config
        return self._documents.load(path)

    def load_faults(self, path: str) -> list[Fault]:
        """Return why a file does not load. The user has named it, so it is a config whatever it holds."""
        error = self._documents.load(path).error if formats.is_data_file(path) else None
        return [self._broken.fault_for(error)] if error else []

    def heirs(self, path: str) -> list[str]:
        return self._documents.heirs(path)

    def reached_through(self, path: str) -> list[str]:
        if self._heirs_by_base is None:
            self._heirs_by_base = defaultdict(list)
            for heir in self._candidates:
                for base in self._documents.load(heir).bases:
                    self._heirs_by_base[base].append(heir)
        return self._heirs_by_base.get(path, [])

    def forget(self, path: str) -> None:
        self._documents.forget(path)
        self._names_by_file.clear()
        self._heirs_by_base = None
        self._scripts.forget()

    # What is in them

    def events(self, path: str) -> list[UseEvent]:
        config = self.load(path)
        if config.error:
            failure = self._load_event(path)
            return [failure] if failure else []
        events: list[UseEvent] = [*config.doubts]
        for name in self._names_in(path):
            for event in self._scripts.events_of(path, name):
                if isinstance(event, Use):
                    if config.includes_more and not self.reached_through(path):
                        events += doubts_about_missing_keys(self.checker, event)
                    event = self._allowing_for_heirs(event, config)
                events.append(event)
        return events

    def uses_in(self, path: str, values: ConfigValue) -> list[UseEvent]:
        """Return the uses of names in the config of one run, which a framework has made from a file."""
        events: list[UseEvent] = []
        for name in self.names.find(path, values, is_run=lambda: True):
            events += self._scripts.events_of(path, name)
        return events

    def _all_values(self) -> Iterator[tuple[str, ConfigValue]]:
        return ((path, self.load(path).values) for path in self._candidates)

    def _names_in(self, path: str) -> list[ConfigName]:
        if path not in self._names_by_file:
            self._names_by_file[path] = self.names.find(path, self.load(path).values, lambda: self._is_launched(path))
        return self._names_by_file[path]

    def _is_launched(self, path: str) -> bool:
        return bool(self._launches.naming(path))

    def _allowing_for_heirs(self, use: Use, config: LoadedConfig) -> Use:
        """Weaken a use in a base, which is checked through its heirs. They may replace its name, and add keys."""
        is_base = bool(self.reached_through(config.path))
        if is_base or config.is_partial:
            use = with_open_keys(use)
        if is_base and not self._is_launched(config.path):
            return replace(use, certainty=Certainty.POSSIBLE)
        return use
