"""`zoo-index config`"""

import os

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, show, show_json
from indexer.configs.tree import ConfigError
from indexer.pipeline.configs import ConfigFiles, file_access, require_config
from indexer.pipeline.request import make_request
from indexer.plumbing.doubts import Reason
from indexer.plumbing.errors import sentence
from indexer.plumbing.paths import absolute, relative
from indexer.render import configs as render
from indexer.render.terminal import printable


@click.command("config")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@options.as_json
@click.option("--explain", is_flag=True, help="Add the defaults left unsaid, and the line that set each value.")
@options.python
@options.lock
def command(files: tuple[str, ...], as_json: bool, explain: bool, python: str | None, lock: str | None) -> int:
    """Print a config as its library would see it, with its bases merged.

    It exits 1 if one of them does not load.
    """
    paths = [absolute(file) for file in files]
    for path in paths:
        require_config(path)
    request = make_request(lock=lock, python=python)
    configs = ConfigFiles(file_access(request, variables=os.environ))
    unsaid = {}
    if explain:
        from indexer.explain.defaults import unsaid_defaults

        unsaid = unsaid_defaults(request, paths)
    status = 0
    absent_packages: set[str] = set()
    for path in paths:
        config = configs.load(path)
        values = config.error or config.values
        absent_packages.update(doubt.cause for doubt in config.doubts if doubt.reason is Reason.NOT_INSTALLED)
        defaults: render.Defaults | None = unsaid.get(path)
        if isinstance(values, ConfigError):
            place = values.place
            complain(f"{relative(place.file)}:{place.line}:{place.column}: {sentence(values.problem, values.advice)}")
            status, values, defaults = 1, None, None
        if as_json:
            show_json(render.as_json(values, defaults))
        elif values is not None:
            heading = [f"# {printable(relative(path))}"] if len(paths) > 1 else []
            show(heading + render.as_text(path, values, defaults))
    for package in sorted(absent_packages):
        notice(f"note: the configs of {package} are not installed here, so what they set is left out")
    return status
