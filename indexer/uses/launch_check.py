"""Judges a launch: its arguments, its configs, the names among its values, and the config that it composes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field, replace

from indexer.configs.tree import Place
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Program, Use, UseEvent
from indexer.frameworks.protocol import CheckedRun, Codebase, ConfigSource
from indexer.launches.arguments import ParsedArguments, ScriptParsers
from indexer.launches.finding import Found
from indexer.launches.given_configs import ConfigFinder
from indexer.launches.launch import Launch, ParsedLaunch, is_prose, place_of
from indexer.lookups.records import EACH, NameLookup
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import relative
from indexer.source.commands.records import Word
from indexer.uses.data import DataConfigs


@dataclass
class CheckedCommands:
    """What the commands of one file come to."""

    events: dict[Checker, list[UseEvent]] = field(default_factory=lambda: defaultdict(list))
    """By the checker that knows their registries."""
    files: list[tuple[Place, str]] = field(default_factory=list)
    """Each word that names a script or a config, and that file."""
    summary: list[str] = field(default_factory=list)
    """What was checked, in words."""
    free_words: list[Word] = field(default_factory=list)
    """The arguments of a typed launch that are neither a choice nor a name. A framework may have read them still."""
    has_read: Callable[[Place], bool] = lambda place: False
    """That of the launch's framework, if there is one."""

    def unread_words(self) -> list[Word]:
        """Return the arguments of a typed launch whose values played no part. Ask once the events are checked."""
        return [word for word in self.free_words if not self.has_read(place_of(word))]


class LaunchCheck:
    def __init__(self, codebase: Codebase, sources: Sequence[ConfigSource], data: DataConfigs) -> None:
        self._codebase = codebase
        self._sources = sources
        self._data = data
        self._parsers = ScriptParsers(codebase.zoo.machine.library, codebase.resolver.queries)

    def check(self, origin: str, found: Sequence[Found]) -> CheckedCommands:
        """Return what the commands of a file come to. In prose, no fault is more than a warning."""
        checked = CheckedCommands()
        configs = ConfigFinder(self._codebase.launches, self._codebase.resolver.scripts)
        for launch in found:
            if isinstance(launch, Launch):
                self._check_launch(launch, configs, checked)
            else:
                checked.events[self._codebase.checker].append(launch)
        if is_prose(origin):
            for checker, events in checked.events.items():
                checked.events[checker] = [_as_in_prose(event) for event in events]
        return checked

    def _check_launch(self, launch: Launch, configs: ConfigFinder, checked: CheckedCommands) -> None:
        events = checked.events[self._codebase.checker]
        checked.files.append((launch.place, launch.script))
        checked.summary.append(relative(launch.script))
        # A framework may take the whole command line, unless the script falls back on a parser where that is absent.
        if not self._parsers.may_take_alone(launch) and self._compose(ParsedLaunch(launch), checked):
            return
        parsed = self._parsers.parse(launch)
        events += parsed.faults
        if parsed.ends_the_run:
            return
        if parsed.faults or not parsed.unclear:
            checked.summary.append("its arguments")
        elif launch.words:
            events.append(Doubt(Reason.NOT_FOLLOWED, launch.place.location(), "this command line", parsed.unclear))

        given = configs.given_to(launch, parsed.values)
        events += given.events
        checked.files += ((place_of(word), path) for word, path in given.present.items())
        refused = {fault.place for fault in parsed.faults}
        names = [use for use in self._names(launch, parsed.values) if use.place not in refused]
        events += names
        checked.summary += (repr(use.name) for use in names if use.certainty is not Certainty.POSSIBLE)
        paths = list(given.present.values())
        run = self._compose(ParsedLaunch(launch, parsed.values, paths), checked)
        if run is None:
            self._check_configs(launch, paths, checked)
        if launch.is_typed and launch.is_direct:
            checked.free_words = self._free_words(launch, parsed)
            checked.has_read = run.has_read if run else checked.has_read

    def _free_words(self, launch: Launch, parsed: ParsedArguments) -> list[Word]:
        stored = []
        judged = set(parsed.chosen)
        for attribute, words in parsed.values.items():
            stored += words
            if self._lookups(launch.script, attribute):
                judged.update(words)
        judged_places = {word.written for word in judged}
        return [word for word in stored if word.written not in judged_places]

    def _compose(self, parsed: ParsedLaunch, checked: CheckedCommands) -> CheckedRun | None:
        """Have the launch's framework judge it. Return what that comes to, or None if there is no framework."""
        for source in self._sources:
            run = source.check_launch(parsed)
            if run is None:
                continue
            checked.events[source.checker] += run.events
            if run.values is not None and not source.is_exclusive:
                config = parsed.configs[-1] if parsed.configs else parsed.launch.script
                checked.events[self._data.checker] += self._data.uses_in(config, run.values)
            checked.summary += map(relative, parsed.configs)
            checked.summary.append("the config that it composes" if run.values is not None else "its overrides")
            return run
        return None

    def _check_configs(self, launch: Launch, paths: Sequence[str], checked: CheckedCommands) -> None:
        """Check the configs of a typed launch as they stand. `check` comes to the tree's configs by itself."""
        if not launch.is_typed:
            return
        for path in paths:
            for source in self._sources:
                if source.takes(path):
                    checked.events[source.checker] += source.events(path)
                    checked.summary.append(relative(path))
                    if source.is_exclusive:
                        break
            else:
                checked.events[self._data.checker] += self._data.load_faults(path)

    # Values that reach a registry

    def _names(self, launch: Launch, values: Mapping[str, Sequence[Word]]) -> Iterator[Use]:
        """Yield a use for each value that the script looks up, as in `create_model(args.model)`."""
        resolver = self._codebase.resolver
        program = Program((launch.script,))
        for attribute, words in values.items():
            known = [word for word in words if word.is_known]
            lookups = self._lookups(launch.script, attribute) if known else []
            if not lookups:
                continue
            is_replaced = resolver.queries.sets(attribute, among={launch.script, *(each.path for each in lookups)})
            for word in known if EACH in lookups[0].origin.keys else known[-1:]:
                uses = [resolver.use(each, word.text, place_of(word), program, Certainty.SURE) for each in lookups]
                # Which of several lookups a run gets to may hang on its other arguments.
                accepted = [use for use in uses if resolver.find(use).verdict in ("found", "open")]
                use = min(accepted or uses, key=lambda use: use.certainty)
                is_sure = not is_replaced and (accepted or not self._is_made_by_reader(word, launch.origin))
                yield use if is_sure else replace(use, certainty=Certainty.POSSIBLE)

    def _is_made_by_reader(self, name: Word, origin: str) -> bool:
        """Tell whether a document has a name as a string of code too, as a tutorial that registers it has."""
        lines = self._codebase.launches.files.read_text(origin).split("\n") if is_prose(origin) else []
        others = (line for number, line in enumerate(lines, 1) if number != name.stretch.line)
        return any(f"'{name.text}'" in line or f'"{name.text}"' in line for line in others)

    def _lookups(self, script: str, attribute: str) -> list[NameLookup]:
        found = []
        for lookup in self._codebase.resolver.lookup_search.lookups:
            origin = lookup.origin
            if origin.keys not in ((attribute,), (attribute, EACH)) or origin.literal or origin.is_document:
                continue
            if lookup.path == script and not origin.is_own_attribute:
                found.append(lookup)
        return found


def _as_in_prose(event: UseEvent) -> UseEvent:
    if isinstance(event, Doubt) or event.certainty is not Certainty.SURE:
        return event
    return replace(event, certainty=Certainty.LIKELY)
