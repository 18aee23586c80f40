"""OpenMMLab's part in a launch: the config that its script loads, and the words of `--cfg-options`."""

from indexer.frameworks.launched import run_of
from indexer.frameworks.protocol import ConfiguredRun
from indexer.launches.launch import ParsedLaunch
from indexer.lookups.key_paths import last_name
from indexer.lookups.queries import CodeQueries
from indexer.source import facts


def run_of_launch(parsed: ParsedLaunch, queries: CodeQueries) -> ConfiguredRun | None:
    """Return the run of a script that does as the libraries' own tools do:

    cfg = Config.fromfile(args.config)
    cfg.merge_from_dict(args.cfg_options)
    """
    launch = parsed.launch
    configs = [path for path in parsed.configs if path.endswith(".py")]
    if len(configs) != 1 or not queries.method_calls("fromfile", [launch.script]):
        return None
    merges = queries.method_calls("merge_from_dict", [launch.script])
    names = {last_name(merge.call.args[0]) for merge in merges if merge.call.args}
    # Older tools take `--options` too, and copy it over.
    for block in queries.blocks_mentioning(names, [launch.script]):
        for node in block.nodes:
            if isinstance(node, facts.Assign) and last_name(node.targets[0]) in names:
                names.add(last_name(node.value))
    words = [word for name, given in (parsed.values or {}).items() if name in names for word in given]
    if not words and not launch.is_typed:  # `check` comes to the config as it stands by itself
        return None
    return run_of(launch, configs[0], words)
