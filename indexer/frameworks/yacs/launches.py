"""yacs's part in a launch: the `KEY VALUE` pairs that its script gives to `merge_from_list`."""

from collections.abc import Sequence
from itertools import takewhile

from indexer.frameworks.launched import run_of
from indexer.frameworks.protocol import Codebase, ConfiguredRun
from indexer.frameworks.yacs.matching import SUFFIXES, ConfigMatcher
from indexer.launches.launch import ParsedLaunch
from indexer.lookups.key_paths import last_name
from indexer.source.commands.records import Word


def run_of_launch(parsed: ParsedLaunch, codebase: Codebase, matcher: ConfigMatcher) -> ConfiguredRun | None:
    """Return the config and the pairs of a launch, or None if it gives yacs nothing that is not checked elsewhere.

    cfg.merge_from_list(args.opts)     # so the pairs are the words that the parser stores as `opts`
    """
    launch = parsed.launch
    if parsed.values is None or not launch.words:
        return None
    merges = matcher.merges_of_script(launch.script)
    if not merges:
        return None
    resolver = codebase.resolver
    calls = resolver.queries.method_calls("merge_from_list", resolver.scripts.files_loaded(launch.script))
    names = {last_name(site.call.args[0]) for site in calls if site.call.args}
    words: list[Word] = []
    for name, given in parsed.values.items():
        if name in names:
            words += given
    if names and not parsed.values:  # the parser is a library's
        sections = {str(key) for merge in merges for key in merge.defaults.top.keys}
        words = _pairs_at_end(launch.words, sections)
    # Of several configs, we do not know which it merges, or in what order.
    configs = [path for path in parsed.configs if path.endswith(SUFFIXES) and matcher.merges_of_config(path)]
    config = configs[0] if len(configs) == 1 else None
    if words or (launch.is_typed and config):
        return run_of(launch, config, words)
    return None


def _pairs_at_end(words: Sequence[Word], sections: set[str]) -> list[Word]:
    """Return the words from the first that is a key in a declared section, up to any further flag."""
    for start, word in enumerate(words):
        section, dot, _ = word.text.partition(".")
        if dot and section in sections:
            return list(takewhile(lambda later: not later.text.startswith("--"), words[start:]))
    return []
