"""yacs's part in a launch: the `KEY VALUE` pairs that its script gives to `merge_from_list`."""

from collections.abc import Sequence

from indexer.frameworks.launched import run_of
from indexer.frameworks.protocol import Codebase, ConfiguredRun
from indexer.frameworks.yacs.matching import SUFFIXES, ConfigMatcher
from indexer.launches.launch import ParsedLaunch
from indexer.lookups.queries import last_name
from indexer.source.commands.records import Word


def run_of_launch(parsed: ParsedLaunch, codebase: Codebase, matcher: ConfigMatcher) -> ConfiguredRun | None:
    launch = parsed.launch
    if parsed.values is None or not launch.words or not (merges := matcher.merges_of_script(launch.script)):
        return None
    resolver = codebase.resolver
    calls = resolver.queries.method_calls("merge_from_list", resolver.scripts.files_loaded(launch.script))
    names = {last_name(site.call.args[0]) for site in calls if site.call.args}
    words = [word for name, given in parsed.values.items() if name in names for word in given]
    if names and not parsed.values:  # the parser is a library's
        sections = {str(key) for merge in merges for key in merge.defaults.top.keys}
        words = _pairs_at_end(launch.words, sections)
    # Of several configs, we do not know which it merges, or in what order.
    configs = [path for path in parsed.configs if path.endswith(SUFFIXES) and matcher.merges_of_config(path)]
    if not words and not (launch.is_typed and len(configs) == 1):
        return None
    return run_of(launch, configs[0] if len(configs) == 1 else None, words)


def _pairs_at_end(words: Sequence[Word], sections: set[str]) -> list[Word]:
    """Return the words from the first that is a key in a declared section, up to any further flag."""
    for start, word in enumerate(words):
        section, dot, _ = word.text.partition(".")
        if dot and section in sections:
            flags = (end for end in range(start, len(words)) if words[end].text.startswith("--"))
            return list(words[start : next(flags, None)])
    return []
