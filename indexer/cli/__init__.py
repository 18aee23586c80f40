"""The `zoo-index` command, and the one place where errors become messages and exit codes.

It takes a command line, and gives text and an exit status. Each command is the `command` of the module of its name,
with a line in `_JOBS` below. Start at `registries.py`, which is a short one, and then `check.py`.

The commands share `options.py` (options and arguments), `output.py` (results and notices), `reporting.py` (findings
and doubts), `absence.py` (where a name that was not found may be) and `libraries.py` (installed libraries).

An *upstream* is the lockfile of a library that the tree extends.
"""

import gc
import io
import os
import sys
from importlib import import_module
from types import ModuleType

import click

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.stack import in_one_block
from indexer.plumbing.version import VERSION

# Each command has its line for `--help` here, so that none is imported just to be listed.
_JOBS = {
    "Index and check": {
        "init": "Set up the pre-commit hooks, the lockfile and a baseline.",
        "build": "Read the sources and write the lockfile.",
        "check": "Find faults in names, configs and launch commands.",
        "preflight": "Check one launch command without running it.",
    },
    "Find and explain": {
        "list": "List the registrations, or those of one kind.",
        "search": "Search names, fields, parameters and docs.",
        "describe": "Describe a registration, class, function or module.",
        "usages": "List the configs and code that ask for a name.",
        "why": "Show what loads a name, or why it is not found.",
        "registries": "List the registries, and how each was found.",
        "converters": "List checkpoint converters, or chain them.",
    },
    "Write configs": {
        "validate": "Check configs against the classes that they name.",
        "new": "Print a config to start from, for a name.",
        "config": "Print a config with its bases merged.",
        "schema": "Print a JSON Schema for params files.",
    },
    "Change the zoo": {
        "rename": "Rename a registered name, and every use of it.",
        "impact": "List the registrations that a change can reach.",
        "diff": "Show what changed between two lockfiles or git refs.",
    },
    "Browse and edit": {
        "html": "Write a catalogue to browse, as one page.",
        "graph": "Print the graph of the zoo, or around a name.",
        "server": "Run the language server, for an editor.",
    },
    "As cszoo spells them": {
        "model": "List and describe models.",
        "data_processor": "List and describe data processors.",
    },
}
_COMMANDS = [name for commands in _JOBS.values() for name in commands]
_OFTEN_QUICK = ("build", "check", "describe", "list", "search", "validate")
"""The commands that are often done so soon that Python's own shutdown would show in their time."""
_MODULES = {"list": "listing", "model": "cszoo", "data_processor": "cszoo"}
"""The commands whose module has another name. `cszoo.py` has those that mirror the Cerebras zoo's own `cszoo`."""


class _LazyGroup(click.Group):
    """Imports a command only when it is run, so that a query does not pay for a build."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module_name = _MODULES.get(cmd_name, cmd_name)
        attribute = cmd_name if module_name == "cszoo" else "command"
        command: click.Command = getattr(import_module(f"indexer.cli.{module_name}"), attribute)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="zoo-index", message="%(prog)s %(version)s")
def cli() -> None:
    """Index a model zoo's registry from its source, and query it without importing anything.

    \b
      zoo-index build ./modelzoo    write zoo-index.lock
      zoo-index describe NAME       ask it about a model
      zoo-index check               find duplicates and other wiring faults

    Exit status: 0 fine, 1 findings or a stale lockfile, 2 could not do the job.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if not stream.isatty():  # a file gets the same bytes on every system, and not Windows's cp1252
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    gc.disable()  # the process is short-lived, and nearly all that it makes lives to the end
    if sys.argv[1:2] == ["build"]:
        _leave_out_networkx_algorithms()
    status = in_one_block(lambda: run(sys.argv[1:]))
    if sys.argv[1:2] and sys.argv[1] in _OFTEN_QUICK:
        os._exit(status)  # their output is flushed, and taking Python apart would only make them slower
    gc.freeze()  # or Python looks through all of it once more as it exits
    sys.exit(status)


def _leave_out_networkx_algorithms() -> None:
    """Have this process import only networkx's graphs. The rest is two thirds of its import, and 11 MiB."""
    for part in ("algorithms", "drawing", "generators", "linalg", "readwrite"):
        sys.modules[f"networkx.{part}"] = ModuleType(f"networkx.{part}")


def run(args: list[str]) -> int:
    from indexer.cli.output import complain

    try:
        return int(cli.main([*map(_as_path, args)], "zoo-index", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        return 130
    except ZooIndexError as error:
        complain(str(error))
    except OSError as error:
        complain(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    except Exception as error:
        if os.environ.get("ZOO_INDEX_DEBUG"):
            raise
        complain(f"a bug in zoo-index stopped it ({type(error).__name__}: {error}); set ZOO_INDEX_DEBUG=1 to see where")
    return 2


def _as_path(argument: str) -> str:
    """Put `./` before a file's name that starts with a dash. pre-commit passes names with no `--` before them."""
    is_file = argument.startswith("-") and argument.endswith((".py", ".yaml", ".yml")) and os.path.isfile(argument)
    return f"./{argument}" if is_file else argument
