"""Checks that each `${name:...}` calls a resolver that OmegaConf, Hydra or the tree's code registers."""

from collections.abc import Iterator
from functools import cached_property

from indexer.configs.tree import ConfigValue, Text
from indexer.constructors.uses import Fault, UseEvent
from indexer.frameworks.hydra.interpolation import is_interpolated, parse_template, resolver_calls
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.survey import leaves
from indexer.interpreter.standard_names import fixed_names
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.spelling import intended

_OMEGACONFS = ("oc.create", "oc.decode", "oc.deprecated", "oc.env", "oc.select", "oc.dict.keys", "oc.dict.values")
_BUILT_IN = {*_OMEGACONFS, "now", "hydra", "python_version", "env"}
"""`env` is what OmegaConf called `oc.env` before 2.2."""
_REGISTRARS = tuple(
    f"{owner}.{method}"
    for owner in ("omegaconf.OmegaConf", "omegaconf.omegaconf.OmegaConf")
    for method in ("register_new_resolver", "register_resolver", "legacy_register_resolver")
)


class ResolverCheck:
    def __init__(self, project: HydraProject) -> None:
        self._project = project

    @cached_property
    def _registered(self) -> set[str | None]:
        """The names that code registers. None stands for those that we cannot tell."""
        names: set[str | None] = set()
        for site in self._project.queries.calls(*_REGISTRARS):
            given = [*site.call.args[:1], *(keyword.value for keyword in site.call.keywords if keyword.name == "name")]
            name = self._project.code_values.value(site.block, given[0]) if given else None
            names.add(str(name) if isinstance(name, str) else None)
        return names

    @cached_property
    def _imports_other_libraries(self) -> bool:
        """Whether the tree imports anything that could register resolvers out of our sight."""
        queries, library = self._project.queries, self._project.library
        harmless = {"hydra", "omegaconf", *fixed_names("standard_library")}
        harmless.update(part for name in library.names.values() for part in name.split("."))
        statements = (statement for path in queries.files for statement in queries.import_statements(path))
        return any(not each.level and each.module.partition(".")[0] not in harmless for each in statements)

    def events(self, values: ConfigValue, *, only_misspellings: bool = False) -> Iterator[UseEvent]:
        """Yield the events of one file. `only_misspellings` is for one that OmegaConf may never read."""
        for text, _ in leaves(values):
            if isinstance(text, Text) and is_interpolated(text):
                names = (call.name for call in resolver_calls(parse_template(str(text))) if call.name is not None)
                unknown = [name for name in names if name not in _BUILT_IN and name not in self._registered]
                for name in unknown:
                    yield from self._events_of_unknown(name, text, only_misspellings)

    def _events_of_unknown(self, name: str, text: Text, only_misspellings: bool) -> Iterator[UseEvent]:
        meant = intended(name, [*_BUILT_IN, *filter(None, self._registered)])
        if only_misspellings and not meant:
            return
        subject = f"the resolver {name!r}"
        if None in self._registered:
            yield Doubt(Reason.OPEN_REGISTRY, text.place.location(), subject, "OmegaConf's table of resolvers")
        elif not meant and self._imports_other_libraries:
            yield Doubt(Reason.NOT_HERE, text.place.location(), subject, "the code that registers it")
        else:
            suggestion = Suggestion(name, tuple(meant))
            advice = suggestion.question or "register it with OmegaConf.register_new_resolver"
            yield Fault("unknown-name", text.place, name, f"nothing registers {subject}", advice, suggestion=suggestion)
