"""Decides what to say of a YAML, JSON or TOML file that does not load.

A config that no longer parses is an error. But a tree also has templates, data and other tools' files, which need not
parse. So a file is at fault only if something shows that it is meant to load as a config, and is otherwise a doubt.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs import formats, salvage
from indexer.configs.tree import MAX_BYTES, ConfigError, ConfigTable, LoadFailure
from indexer.constructors.uses import Certainty, Fault
from indexer.frameworks.protocol import Codebase
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import relative

_ALWAYS_FAULTS = (LoadFailure.REFUSED, LoadFailure.ENDLESS_BASES, LoadFailure.CONFLICT)


class BrokenFiles:
    def __init__(
        self,
        codebase: Codebase,
        holds_a_config: Callable[[str, ConfigTable], bool],
        sound_configs: Callable[[], Sequence[str]],
    ) -> None:
        """`holds_a_config` tells whether some values of a file name a component or a base."""
        self._home = codebase.zoo.base
        self._launches = codebase.launches
        self._files = codebase.documents.files
        self._holds_a_config = holds_a_config
        self._sound_configs = sound_configs

    @cached_property
    def _config_folders(self) -> set[tuple[str, str]]:
        """Each folder that has a config, with that config's suffix."""
        return {(dirname(path), formats.suffix_of(path)) for path in self._sound_configs()}

    def lies_among_configs(self, path: str) -> bool:
        return (dirname(path), formats.suffix_of(path)) in self._config_folders

    def event_for(self, path: str, data: bytes, error: ConfigError) -> Fault | Doubt | None:
        """Return the fault or the doubt that an error comes to, or None if the file seems to be no config."""
        if error.kind in _ALWAYS_FAULTS:
            return self.fault_for(error)
        if error.place.file != path:
            return self._event_for_base(error)
        if error.kind is LoadFailure.EMPTY:
            return None
        if error.kind is LoadFailure.UNREADABLE or salvage.is_preprocessed(data, error):
            is_too_large = len(data) > MAX_BYTES
            return self._doubt_for(error) if is_too_large or self._shows_a_config(path, data) else None

        if self._launches.naming(path):
            return self.fault_for(error)
        if not (self.lies_among_configs(path) or self._shows_a_config(path, data)):
            return self._doubt_for(error)
        if error.kind is LoadFailure.ENCODING:  # whether it loads depends on the locale, and on how it is opened
            return replace(self.fault_for(error), certainty=Certainty.LIKELY)
        return self.fault_for(error)

    def _event_for_base(self, error: ConfigError) -> Fault | Doubt:
        """Return what to say of a file that a config inherits from, and that so is meant to load."""
        is_beyond_us = error.kind in (LoadFailure.UNREADABLE, LoadFailure.EMPTY)
        if is_beyond_us or salvage.is_preprocessed(self._files.read(error.place.file) or b"", error):
            return self._doubt_for(error)
        return self.fault_for(error)

    def _shows_a_config(self, path: str, data: bytes) -> bool:
        return self._holds_a_config(path, salvage.readable_part(path, data))

    def fault_for(self, error: ConfigError) -> Fault:
        folder = dirname(error.missing)
        if error.missing and not self._files.listing(folder):
            return Fault.for_absent_bases(error, basename(folder))
        return Fault.for_error(error)

    def _doubt_for(self, error: ConfigError) -> Doubt:
        return Doubt(Reason.FILE_SKIPPED, error.place.location(), relative(error.place.file, self._home), error.problem)
