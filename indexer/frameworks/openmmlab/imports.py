"""What is imported for a config before anything is built: by `custom_imports`, and by keys that scripts read."""

from collections.abc import Iterator
from dataclasses import field

from indexer.configs.tree import ConfigTable, ConfigValue, Place, Text
from indexer.constructors.catalogue import Importing
from indexer.constructors.uses import Certainty, Fault, Program
from indexer.frameworks.openmmlab.launching import ConfigScripts
from indexer.frameworks.openmmlab.registries import LIBRARIES
from indexer.names.registrations import ZooRegistrations
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason

_KEY = "custom_imports"


@dataclass
class _Imports:
    files: list[str] = field(default_factory=list)
    is_open: bool = False
    events: list[Fault | Doubt] = field(default_factory=list)


class ConfigImports:
    def __init__(self, registrations: ZooRegistrations, scripts: ConfigScripts) -> None:
        self._registrations = registrations
        self._scripts = scripts

    def program(self, path: str, values: ConfigTable) -> tuple[Program, list[Fault | Doubt]]:
        """Return the program that a config is built in, and the faults and doubts of its imports."""
        imports = _Imports(is_open=values.is_open)
        self._add_custom_imports(imports, path, values)
        self._add_plug_ins(imports, path, values)
        scope = values.get("default_scope")
        program = Program(
            imports=tuple(imports.files),
            scope=str(scope) if isinstance(scope, str) else None,
            is_open=imports.is_open,
            foreign=self._registrations.foreign_packages(path),
        )
        return program, imports.events

    def _add_custom_imports(self, imports: _Imports, path: str, values: ConfigTable) -> None:
        wanted = values.get(_KEY)
        if type(wanted) is ConfigTable:
            imports.is_open |= wanted.is_open
            names = wanted.get("imports")
            must_succeed = wanted.get("allow_failed_imports", False) is False
        else:
            names = wanted
            must_succeed = False  # the fault below is enough
            if wanted and isinstance(wanted, (list, tuple, str)) and _KEY in values.places:
                problem = f"{_KEY} must be a dict"
                advice = f"write {_KEY} = dict(imports=[...])"
                imports.events.append(Fault("invalid-config", values.places[_KEY], _KEY, problem, advice))
        for name in _as_list(names):
            if isinstance(name, str):
                self._add_module(imports, path, name, must_succeed=must_succeed)
            else:
                imports.is_open = True

    def _add_module(self, imports: _Imports, path: str, name: str, *, must_succeed: bool) -> None:
        found = self._registrations.import_from(path, name)
        imports.files += found.files
        package = name.partition(".")[0]
        # A library that is not installed registers into its own scope, which is open already.
        if found.is_absent and not found.fails and package not in LIBRARIES:
            imports.is_open = True
            if isinstance(name, Text) and self._registrations.has_module(package) is None:
                imports.events.append(Doubt(Reason.NOT_INSTALLED, name.place.location(), repr(str(name)), package))
        if not isinstance(name, Text):
            return
        if found.fails and must_succeed:
            imports.events.append(_failed_import(name, name.place, found))
            imports.is_open = True  # what it was to register is the same fault
        if found.files:
            imports.events += self._imported_twice(found.files[-1], name)

    def _imported_twice(self, file: str, name: Text) -> Iterator[Fault]:
        if other := self._scripts.second_import(file, name):
            problem = f"{name} is also imported as {other.name}, so it runs, and registers, twice"
            advice = f"import it as {name} there too"
            yield Fault("imported-twice", name.place, name, problem, advice, (other.location,), Certainty.LIKELY)

    def _add_plug_ins(self, imports: _Imports, path: str, values: ConfigTable) -> None:
        """Add the folders that a script imports by a key of the config, such as `plugin_dir = "projects/plugin/"`."""
        for key in self._scripts.importing_keys:
            folder = values.get(key)
            if isinstance(folder, str):
                found = self._registrations.import_from(path, folder.strip("./").replace("/", "."))
                imports.files += found.files
                imports.is_open |= not found.files


def _as_list(names: ConfigValue) -> list[ConfigValue]:
    if isinstance(names, (list, tuple)):
        return list(names)
    return [] if names is None else [names]


def _failed_import(name: str, place: Place, found: Importing) -> Fault:
    problem = f"{_KEY} names {name!r}, and {found.problem}"
    certainty = Certainty.LIKELY if found.is_absent else Certainty.SURE
    return Fault("unknown-import", place, name, problem, found.advice or "remove it", certainty=certainty)
