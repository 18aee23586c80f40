"""`zoo-index config`"""

import os
from collections.abc import Sequence

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, show, show_json
from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError
from indexer.pipeline.config_files import open_config_files
from indexer.pipeline.configs import file_access, require_config
from indexer.pipeline.request import make_request
from indexer.plumbing.doubts import Reason
from indexer.plumbing.errors import sentence
from indexer.plumbing.paths import absolute, relative
from indexer.render import configs as render
from indexer.render.terminal import printable


@click.command("config")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@options.overrides
@click.option("--resolve", is_flag=True, help="Fill in each ${...} that does not depend on the run.")
@options.as_json
@click.option("--explain", is_flag=True, help="Add the defaults left unsaid, and the line that set each value.")
@options.python
@options.lock
def command(
    files: tuple[str, ...],
    overrides: tuple[str, ...],
    resolve: bool,
    as_json: bool,
    explain: bool,
    python: str | None,
    lock: str | None,
) -> int:
    """Print a config as its library would see it, with its bases merged.

    It exits 1 if one of them does not load.
    """
    paths = [absolute(file) for file in files]
    for path in paths:
        require_config(path)
    request = make_request(lock=lock, python=python)
    with open_config_files(request, file_access(request, variables=os.environ)) as config_files:
        configs = [config_files.load(path, overrides, resolves=resolve) for path in paths]
    unsaid = {}
    if explain:
        from indexer.explain.defaults import unsaid_defaults

        unsaid = unsaid_defaults(request, paths)
    for config in configs:
        defaults: render.Defaults | None = unsaid.get(config.path)
        if config.error:
            _complain_of(config.error)
            if as_json:
                show_json(None)
        elif as_json:
            show_json(render.as_json(config.values, defaults))
        elif config.values is not None:
            heading = [f"# {printable(relative(config.path))}"] if len(paths) > 1 else []
            show(heading + render.as_text(config.path, config.values, defaults))
    _mention_what_is_left_out(configs)
    return 1 if any(config.error for config in configs) else 0


def _complain_of(error: ConfigError) -> None:
    place = error.place
    # An override is in no file, and is quoted in the message.
    where = f"{relative(place.file)}:{place.line}:{place.column}: " if os.path.isabs(place.file) else ""
    complain(where + sentence(error.problem, error.advice))


def _mention_what_is_left_out(configs: Sequence[LoadedConfig]) -> None:
    doubts = [doubt for config in configs for doubt in config.doubts]
    for package in sorted({doubt.cause for doubt in doubts if doubt.reason is Reason.NOT_INSTALLED}):
        notice(f"note: the configs of {package} are not installed here, so what they set is left out")
    for cause in sorted({doubt.cause for doubt in doubts if doubt.reason is Reason.NOT_HERE}):
        notice(f"note: {cause} is not here, so what it sets is left out")
