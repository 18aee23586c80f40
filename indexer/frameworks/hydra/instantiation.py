"""The calls that `instantiate` would make in a survey's trials, as uses for the checker of constructors."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Place
from indexer.constructors.checker import Checker
from indexer.constructors.uses import NO_REGISTRY, Fault, Program, Use, UseEvent
from indexer.frameworks.hydra.interpolation import is_interpolated
from indexer.frameworks.hydra.resolving import InterpolationError
from indexer.frameworks.hydra.structured import is_missing
from indexer.frameworks.hydra.survey import Survey
from indexer.frameworks.hydra.trials import Trial
from indexer.frameworks.targets.dialects import HYDRA
from indexer.frameworks.targets.nodes import KeyTrail, TargetNode, Targets, is_dotted_path
from indexer.lookups.literals import place_of
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.doubts import Doubt, Reason


class InstantiationCheck:
    def __init__(self, survey: Survey, targets: Targets, checker: Checker) -> None:
        self._survey = survey
        self._targets = targets
        self._checker = checker
        self._nodes = [(trial, node) for trial in survey.trials for node in self._nodes_of(trial)]
        self._by_target: dict[Place, list[TargetNode]] = defaultdict(list)
        self._by_trail: dict[KeyTrail, dict[str, TargetNode]] = defaultdict(dict)
        for _, node in self._nodes:
            self._by_target[node.target.place].append(node)
            self._by_trail[node.trail].setdefault(node.target, node)

    def _nodes_of(self, trial: Trial) -> Iterator[TargetNode]:
        if trial.composition is None:
            return
        for node in self._targets.nodes(trial.composition.values):
            yield _with_resolved_target(trial, node) if is_interpolated(node.target) else node

    def events(self) -> Iterator[tuple[str, UseEvent]]:
        """Yield each event with the file that it is checked through. A call that many trials share comes once."""
        seen: set[Hashable] = set()
        for trial, node in self._nodes:
            place = node.target.place
            files = {key_place.file for key_place in node.table.places.values()}
            if place.file not in trial.own_files and files.isdisjoint(trial.own_files):
                continue
            event = node_event(self._targets, node)
            keys: Hashable = None
            if isinstance(event, Use) and event.arguments is not None:
                arguments = self._accountable(trial, node, event.arguments)
                keys = frozenset(arguments.places.items())
                # One use of each target says which arguments are lacking, given all that any composition adds.
                arguments.is_open |= place in seen or not trial.is_sound or trial.is_guess
                arguments.update({key: UNKNOWN for key in self._keys_given(node) if key not in arguments})
                event = replace(event, arguments=arguments)
            if event and (place, keys) not in seen:
                seen.update([place, (place, keys)])
                yield (place.file if files == {place.file} else trial.head), event

    def events_of_leftovers(self, values: ConfigValue) -> Iterator[UseEvent]:
        """Yield the events of the targets in a file that no composition has, since it fails or replaces them."""
        for node in self._targets.nodes(values):
            if node.target.place not in self._by_target and (event := node_event(self._targets, node)):
                if isinstance(event, Use) and event.arguments is not None:
                    event.arguments.is_open = True
                yield event

    def _keys_given(self, node: TargetNode) -> list[str]:
        """Return the arguments that a target gets in any composition, or from a written command."""
        keys: list[str] = []
        for other in self._by_target[node.target.place]:
            arguments_key = other.dialect.arguments_key
            given = other.table.get(arguments_key) if arguments_key else other.table
            keys += given if isinstance(given, ConfigTable) else ()
        prefix = ".".join(node.trail) + "."
        typed = (override.key for override in self._survey.typed_overrides if override.key.startswith(prefix))
        keys += (key.removeprefix(prefix).partition(".")[0] for key in typed)
        return [key for key in dict.fromkeys(keys) if key != node.dialect.path_key and key not in HYDRA.own_keys]

    def _accountable(self, trial: Trial, node: TargetNode, arguments: ConfigTable) -> ConfigTable:
        """Return the arguments, with places only for the keys that are surely meant for this target.

        A key without a place is never blamed. The others were merely paired with the target by the trial.
        """
        sure_files = trial.own_files | trial.fixed_files
        target_file = node.target.place.file
        accountable = arguments.copy()
        for key, place in arguments.places.items():
            if place.file == target_file or (place.file in sure_files and target_file in sure_files):
                continue
            if place.file not in trial.own_files or self._suits_another(node, key, place):
                del accountable.places[key]
        return accountable

    def _suits_another(self, node: TargetNode, key: Hashable, place: Place) -> bool:
        """Tell whether a target that the command line may choose in this one's place takes a key."""
        for other in self._by_trail[node.trail].values():
            if other.target != node.target and other.is_dotted:
                arguments = ConfigTable()
                arguments.is_open = True
                arguments.put(key, UNKNOWN, place)
                use = replace(self._targets.use(other), arguments=arguments)
                if not any(fault.place == place for fault in self._checker.faults([use])):
                    return True
        return False


def targets_in_overrides(queries: CodeQueries, script: str) -> Iterator[Use]:
    """Yield the paths that a script puts into overrides for `compose`, as in `"++model._target_=nets.Wide"`."""
    for text, found in queries.strings(f"{HYDRA.path_key}=", among=[script]):
        key, _, target = text.partition("=")
        if key.endswith(HYDRA.path_key) and " " not in key and is_dotted_path(target):
            place = place_of(found.block.library, script, found.site, text)
            if place.end_column - place.column == len(text):
                place = place._replace(column=place.end_column - len(target))
            yield Use(NO_REGISTRY, target, None, place, Program(scripts=(script,)))


def node_event(targets: Targets, node: TargetNode) -> UseEvent | None:
    target = node.target
    if node.is_dotted:
        return targets.module_fault(node) or targets.use(node)
    if is_interpolated(target):
        return Doubt(Reason.NOT_FOLLOWED, target.place.location(), repr(str(target)), "the interpolation")
    if is_missing(target) or node.dialect is not HYDRA or node.is_handed_over:
        return None
    if not targets.is_built(HYDRA, node.trail):  # a project's own code may read such a name in its own way
        return Doubt(Reason.NOT_FOLLOWED, target.place.location(), repr(str(target)), "what it names")
    problem = f"cannot import {str(target)!r}, which is no dotted path"
    return Fault("unknown-name", target.place, str(target), problem, "write its module before it")


def _with_resolved_target(trial: Trial, node: TargetNode) -> TargetNode:
    """Return a node whose `_target_: ${other}` is replaced by the text that is written there, if there is one."""
    try:
        found = trial.resolver.select([*node.trail, node.dialect.path_key]).value if trial.resolver else None
    except InterpolationError:
        return node
    if not isinstance(found, str) or not hasattr(found, "place"):
        return node
    table = node.table.copy()
    table[node.dialect.path_key] = found
    return replace(node, table=table)
