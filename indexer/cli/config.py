"""`zoo-index config`"""

import os
from collections.abc import Sequence
from dataclasses import replace

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, show, show_json
from indexer.configs.loading import LoadedConfig
from indexer.configs.parts import find_part
from indexer.configs.tree import ConfigError, Place
from indexer.frameworks.protocol import CommandWord
from indexer.pipeline.config_files import open_config_files
from indexer.pipeline.configs import file_access, require_config
from indexer.pipeline.request import make_request
from indexer.plumbing.doubts import Reason
from indexer.plumbing.errors import sentence
from indexer.plumbing.paths import absolute, relative
from indexer.render import configs as render
from indexer.render.terminal import printable


@click.command("config", cls=options.CommandWithOverrides)
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(), callback=options.expand_wildcards
)
@click.option("--key", metavar="A.B", help="Print only the part under this dotted key. An item of a list is a number.")
@options.overrides
@click.option("--resolve", is_flag=True, help="Fill in each ${...} that does not depend on the run.")
@options.as_json
@click.option("--explain", is_flag=True, help="Add the line that set each value, and the defaults of the rest.")
@options.python
@options.lock
def command(
    files: tuple[str, ...],
    key: str | None,
    overrides: tuple[str, ...],
    resolve: bool,
    as_json: bool,
    explain: bool,
    python: str | None,
    lock: str | None,
) -> int:
    """Print a config as its library would see it, with its bases merged.

    It exits 1 if one of them does not load, or lacks the key.
    """
    paths = [absolute(file) for file in files]
    for path in paths:
        require_config(path)
    request = make_request(lock=lock, python=python)
    words = [CommandWord(word, Place("--set", number)) for number, word in enumerate(overrides, 1)]
    status = 0
    with open_config_files(request, file_access(request, variables=os.environ)) as config_files:
        configs = [config_files.load(path, words, resolves=resolve) for path in paths]
        for config in configs:
            try:
                shown = _part_to_show(config, key)
            except ConfigError as error:
                _complain_of(error, config.path)
                status = 1
                if as_json:
                    show_json(None)
                continue
            if explain:
                from indexer.explain.defaults import unsaid_defaults

                shown = replace(shown, defaults=unsaid_defaults(config_files.uses, config.path, words))
            if as_json:
                show_json(render.as_json(shown))
            else:
                _show_text(shown, config.path, is_whole=key is None, has_heading=len(paths) > 1)
    mention_what_is_left_out(configs)
    return status


def _part_to_show(config: LoadedConfig, key: str | None) -> render.ShownConfig:
    """Raises `ConfigError`."""
    if config.error:
        raise config.error
    if key is None:
        return render.ShownConfig(config.values)
    value, place = find_part(config.values, key)
    return render.ShownConfig(value, place=place)


def _show_text(shown: render.ShownConfig, path: str, *, is_whole: bool, has_heading: bool) -> None:
    if has_heading:
        show(f"# {printable(relative(path))}")
    show(render.as_python(shown, is_whole=is_whole) if path.endswith(".py") else render.as_yaml(shown))


def _complain_of(error: ConfigError, config: str) -> None:
    place = error.place
    where = relative(config)  # for the fault of an option, which is in no file
    if os.path.isabs(place.file):
        where = f"{relative(place.file)}:{place.line}:{place.column}"
    complain(f"{where}: {sentence(error.problem, error.advice)}")


def mention_what_is_left_out(configs: Sequence[LoadedConfig]) -> None:
    doubts = [doubt for config in configs for doubt in config.doubts]
    for package in sorted({doubt.cause for doubt in doubts if doubt.reason is Reason.NOT_INSTALLED}):
        notice(f"note: the configs of {package} are not installed here, so what they set is left out")
    for cause in sorted({doubt.cause for doubt in doubts if doubt.reason is Reason.NOT_HERE}):
        notice(f"note: {cause} is not here, so what it sets is left out")
