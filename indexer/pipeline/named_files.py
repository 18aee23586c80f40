"""Finds the configs that the paths on a command line stand for.

An unchanged `check` imports this module and reads no config, so what reads them is imported late.
"""

import os
from collections.abc import Iterator

from indexer.frameworks import is_python_config
from indexer.plumbing.paths import absolute

_SHIPPED_CONFIGS = ".mim"
"""The one hidden folder that holds configs: those that an installed package ships."""


def python_configs(path: str, *, only_recognized: bool) -> list[str]:
    """Return the Python configs in a directory, or a named file. With `only_recognized`, it must look like one."""
    files = [file for file in files_under(path) if file.endswith(".py")]
    if os.path.isdir(path) or only_recognized:
        return [file for file in files if is_python_config(file, bytes_of(file))]
    return files


def data_files(path: str) -> list[str]:
    """Return the YAML, JSON and TOML files in a directory, or a named file itself."""
    from indexer.configs.formats import is_data_file

    files = list(files_under(path))
    return list(filter(is_data_file, files)) if os.path.isdir(path) else files


def files_under(path: str) -> Iterator[str]:
    """Yield a file itself, or those below a directory, in order. Hidden folders and environments are left out."""
    if os.path.isfile(path):
        yield absolute(path)
    for directory, folders, names in os.walk(path):
        folders[:] = sorted(folder for folder in folders if is_searched(f"{directory}/{folder}"))
        files = (absolute(name, directory) for name in sorted(names))
        yield from filter(os.path.isfile, files)


def is_searched(directory: str) -> bool:
    name = os.path.basename(directory)
    if name.startswith(".") and name != _SHIPPED_CONFIGS:
        return False
    return not any(os.path.exists(f"{directory}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))


def bytes_of(path: str) -> bytes:
    """Return what can be read of a file, to tell its kind by. Whoever checks it says what is wrong with it."""
    from indexer.configs.tree import ConfigError, read_disk

    try:
        return read_disk(path) or b""
    except ConfigError:
        return b""
