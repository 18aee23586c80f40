"""Finds the environment that the user works in when none is named: the project's own, or the one that is active."""

import glob
import os
from collections.abc import Iterable

from indexer.plumbing.paths import absolute, relative
from indexer.workspace.environment import Environment
from indexer.workspace.installations import SCRIPT_FOLDERS, is_virtual, of_prefix

PROJECT_ENVIRONMENTS = (".venv", "venv")


def find_environment(project_directories: Iterable[str]) -> Environment:
    """Return the project's own environment, or else the active one. It is empty if there is neither."""
    for directory in project_directories:
        for name in PROJECT_ENVIRONMENTS:
            prefix = f"{directory}/{name}"
            if os.path.isdir(prefix) and (environment := of_prefix(prefix)):
                return environment
    return active_environment()


def active_environment() -> Environment:
    """Return the environment that is active in the user's shell. It is empty if none is, or if that one is broken."""
    prefix = _active_prefix()
    return of_prefix(prefix) if prefix else Environment()


def advice_for_no_environment() -> str:
    """Return what the user can do when `find_environment` has found none."""
    if prefix := _active_prefix():
        return f"the active one, {relative(prefix)}, has no site-packages: create it again, or name one with --python"
    if _is_in_hooks_environment():
        return "none is on the PATH that the hook was given, so name it as `python` in [tool.zoo-index]"
    return "name it with --python or activate it"


def _active_prefix() -> str | None:
    if _is_in_hooks_environment():
        return _prefix_on_path()
    # A virtual environment inside conda hides conda's packages, so conda is no second choice.
    return _variable("VIRTUAL_ENV") or _variable("CONDA_PREFIX")


def _prefix_on_path() -> str | None:
    """Return the environment that was active before pre-commit activated the hook's own.

    pre-commit overwrites `VIRTUAL_ENV`, but only adds to the front of `PATH`, where the user's environment still is.
    """
    # `activate` sets this, and pre-commit leaves it. Tools such as `uv run` set only `VIRTUAL_ENV` and `PATH`.
    has_activated_venv = bool(os.environ.get("VIRTUAL_ENV_PROMPT"))
    conda = _variable("CONDA_PREFIX")
    is_behind_another_python = False
    for directory in map(absolute, os.get_exec_path()):
        prefix = directory
        if os.path.basename(directory) in SCRIPT_FOLDERS:
            prefix = os.path.dirname(directory)
        if _was_made_by_pre_commit(prefix):
            continue
        if is_virtual(prefix):
            # Behind another Python and never activated, it is on the PATH only for some tool's sake.
            if has_activated_venv or not is_behind_another_python:
                return prefix
        elif prefix == conda and not has_activated_venv:
            return conda
        if any(os.path.isfile(f"{directory}/{name}") for name in ("python", "python3", "python.exe")):
            is_behind_another_python = True
    return None


def _is_in_hooks_environment() -> bool:
    prefixes = (_variable("VIRTUAL_ENV"), _variable("CONDA_PREFIX"))
    return any(prefix and _was_made_by_pre_commit(prefix) for prefix in prefixes)


def _was_made_by_pre_commit(prefix: str) -> bool:
    return bool(glob.glob(f"{glob.escape(prefix)}/.install_state_v*"))


def _variable(name: str) -> str | None:
    """Return the path that an environment variable holds."""
    value = os.environ.get(name)
    return absolute(value) if value else None
