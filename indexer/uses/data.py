"""The YAML, JSON and TOML configs of a tree, as a source of uses and faults."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from posixpath import basename, dirname

from indexer.configs.documents import INHERITS, STRICT_BASE
from indexer.configs.formats import SUFFIXES
from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, ConfigValue
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.frameworks.protocol import Codebase, ConfigSource
from indexer.names.config_names import ConfigName, ConfigNames
from indexer.plumbing.paths import is_within
from indexer.workspace.roles import project_of


class DataConfigs(ConfigSource):
    def __init__(self, codebase: Codebase, frameworks: Sequence[ConfigSource]) -> None:
        """`frameworks` are the sources that may load a file in their own way, or keep it for themselves."""
        zoo, plain = codebase.zoo, codebase.resolver
        self.checker = codebase.data_checker
        self.documents = codebase.documents
        self._plain, self._library, self._frameworks = plain, zoo.machine.library, frameworks
        self._launches, self._files = codebase.launches, codebase.data_files
        self.names = ConfigNames(plain, lambda: ((it, self.load(it).values) for it in self._candidates))
        self._named: dict[str, list[ConfigName]] = {}
        self._fails_always = cache(self._find_failure)

    # Which files

    @cached_property
    def _candidates(self) -> list[str]:
        """Those that a look at their text does not rule out."""
        return [path for path in self._files if not self._is_taken(path) and self._may_be_config(path)]

    def _is_taken(self, path: str) -> bool:
        return any(source.is_exclusive and source.takes(path) for source in self._frameworks)

    def load(self, path: str) -> LoadedConfig:
        for source in self._frameworks:
            if config := source.load(path):
                return config
        return self.documents.load(path)

    def heirs(self, path: str) -> list[str]:
        return self.documents.heirs(path)

    def _text(self, path: str) -> bytes:
        try:
            return self.documents.files.read(path) or b""
        except ConfigError:
            return b""

    def _may_be_config(self, path: str) -> bool:
        data = self._text(path)
        return bool(INHERITS.search(data) or self.names.patterns.may_be_in(data))

    @cached_property
    def paths(self) -> Sequence[str]:
        return [path for path in self._candidates if self.takes(path)]

    def takes(self, path: str) -> bool:
        """Whether there is anything in it to check."""
        if not path.endswith(SUFFIXES) or self._is_taken(path) or not self._may_be_config(path):
            return False
        document = self.load(path)
        if document.error:
            return self._is_meant_to_load(path, document.error)
        return bool(document.bases or self._names_in(path))

    def _is_meant_to_load(self, path: str, error: ConfigError) -> bool:
        """A file that is no plain YAML may be a template, or have several documents."""
        text = self._text(path)
        is_about_bases = bool(error.missing or error.subject or "bases" in error.problem)
        return (
            is_about_bases or STRICT_BASE.encode() in text or (b"{{" not in text and bool(self._launches.naming(path)))
        )

    def _heirs(self, path: str) -> list[str]:
        return [other for other in self._candidates if path in self.documents.load(other).bases]

    def reached_through(self, path: str) -> list[str]:
        return self._heirs(path)

    def forget(self, path: str) -> None:
        self.documents.forget(path)
        self._named.clear()
        self._fails_always.cache_clear()

    # What is in them

    def events(self, path: str) -> list[Use | Fault]:
        document = self.load(path)
        if document.error:
            return [_load_fault(document.error)]
        heirs = self._heirs(path)
        uses = [use for named in self._names_in(path) for use in self._in_programs(path, named)]
        return [self._allowing_for(use, path, document, heirs) for use in uses]

    def uses_in(self, path: str, values: ConfigValue) -> list[Use]:
        """Return the uses of names in the config of one run, which a framework has made from a file."""
        return [use for named in self.names.find(path, values, lambda: True) for use in self._in_programs(path, named)]

    def load_faults(self, path: str) -> list[Fault]:
        error = self.documents.load(path).error if path.endswith(SUFFIXES) else None
        return [_load_fault(error)] if error else []

    def _names_in(self, path: str) -> list[ConfigName]:
        if path not in self._named:
            values = self.load(path).values
            self._named[path] = self.names.find(path, values, lambda: bool(self._launches.naming(path)))
        return self._named[path]

    def _allowing_for(self, use: Use, path: str, document: LoadedConfig, heirs: Sequence[str]) -> Use:
        """A base is checked through its heirs, which may replace what it sets and add what it lacks."""
        if use.arguments is not None and (heirs or document.is_partial):
            use = replace(use, arguments=(keywords := use.arguments.copy()))
            keywords.is_open = True
        is_replaced = heirs and not self._launches.naming(path)
        return replace(use, certainty=Certainty.POSSIBLE) if is_replaced else use

    # For which programs

    def _in_programs(self, path: str, named: ConfigName) -> list[Use]:
        """The use, for each script that is known to make it. Failing those, for whichever script may."""
        launches, use = self._launches, named.use
        if use.certainty is Certainty.POSSIBLE:
            return [use]
        given = [it for it in self._scripts_given(path, self._lacks_names) if self._asks(it, named)]
        if given:
            return [replace(use, program=Program((it,))) for it in given if not self._replaces(it, named)]
        first = next((it for it in launches.scripts if self._asks(it, named)), None)
        scripts = [first, *(it for it in launches.scripts if it != first)] if first else []
        return [replace(use, program=Program(tuple(scripts)))]

    def _asks(self, script: str, named: ConfigName) -> bool:
        return script == named.match.pattern.lookup.path or self._launches.calls(script, named.callers)

    def _replaces(self, script: str, named: ConfigName) -> bool:
        """Whether a script sets that part of the config itself."""
        keys = [re.escape(key) for key in named.match.keys if key.isidentifier()][-2:]
        pattern = r"^[^#\n]*[.\"']" + r"[\].\[\"']+".join(keys) + r"""(?:["']\])? *=[^=]"""
        return bool(re.search(pattern.encode(), self._library.content(script), re.MULTILINE))

    def _scripts_given(self, path: str, lacks: Callable[[str, str], bool | None]) -> list[str]:
        """Those that name a config; and for the first config of a project, its scripts that fail with every one."""
        return self._launches.naming(path) + [it for it, first in self._fails_always(lacks).items() if first == path]

    def _find_failure(self, lacks: Callable[[str, str], bool | None]) -> dict[str, str]:
        found = {}
        for script in filter(self._launches.takes_any, self._launches.scripts):
            home, first = project_of(self._library, script), ""
            for config in (it for it in self.paths if is_within(it, home) and not self.documents.load(it).error):
                if (verdict := lacks(script, config)) is False:
                    break
                first = first or (config if verdict and not self._heirs(config) else "")
            else:
                found[script] = first
        return found

    def _lacks_names(self, script: str, config: str) -> bool | None:
        """None if it would make nothing of the config."""
        uses = [it.use for it in self._names_in(config) if it.use.certainty and self._asks(script, it)]
        answers = [self._plain.find(replace(use, program=Program((script,)))) for use in uses]
        return any(it.verdict == "unloaded" for it in answers) if answers else None


def _load_fault(error: ConfigError) -> Fault:
    """A whole folder of bases may be a submodule's, or that of the library over which this project is copied."""
    folder = dirname(error.missing)
    if error.missing and not (os.path.isdir(folder) and os.listdir(folder)):
        problem = f"configs that inherit from {basename(folder)}/ are not checked, as that folder is not here"
        return Fault("absent-bases", error.place, basename(folder), problem, f"{error.problem}; fetch it to check them")
    return Fault("invalid-config", error.place, error.subject or error.problem, error.problem, error.advice)
