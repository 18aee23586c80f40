"""Works out the import path of an interpreter, an environment or a directory of packages, from their files alone.

The rules are those of the standard library's `site.py`. A "prefix" is the top of an installation, such as `.venv`,
`/usr` or a conda environment, and a "site" is a directory of packages in it.
"""

import glob
import os
import re

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, is_within, real, relative
from indexer.workspace.environment import Environment
from indexer.workspace.site_packages import of_sites, read_leniently

SCRIPT_FOLDERS = ("bin", "Scripts")
WHAT_TO_NAME = "name a Python interpreter, an environment, or a directory of packages"

_INTERPRETER = re.compile(r"(?:python|pypy)w?(?:(?P<version>\d\.\d+)|\d?)[a-z]?(?:\.exe)?", re.IGNORECASE)
_WINDOWS_LIBRARY = re.compile(r"python(\d)(\d+)\.dll", re.IGNORECASE)
_WINDOWS_SITE = "Lib/site-packages"
_SITES = (
    "local/lib/python{version}/dist-packages",  # Debian's own Python has this one and the next
    "lib/python3/dist-packages",
    "local/lib/python{version}/site-packages",
    "lib64/python{version}/site-packages",
    "lib/python{version}/site-packages",
    "lib/python{version}t/site-packages",  # a free-threaded build
    "lib/pypy{version}/site-packages",
    _WINDOWS_SITE,
)


def open_environment(path: str) -> Environment:
    """Return the environment that a user named. Raises ZooIndexError, with the cause, if the path is none."""
    if not os.path.exists(path):
        problem = "is a link to something that is gone" if os.path.islink(path) else "does not exist"
        raise ZooIndexError(f"{relative(path)} {problem}; {WHAT_TO_NAME}")
    if not os.path.isdir(path):
        return _of_interpreter(path)
    if environment := of_prefix(path):
        return environment
    if is_virtual(path):
        raise ZooIndexError(f"the environment {relative(path)} has no site-packages; create it again")
    if os.path.isfile(f"{path}/__init__.py"):
        raise ZooIndexError(f"{relative(path)} is itself a package; name the directory that holds it")
    if os.path.basename(path) in SCRIPT_FOLDERS:
        return open_environment(os.path.dirname(path))
    if not os.access(path, os.R_OK | os.X_OK):
        raise ZooIndexError(f"cannot read {relative(path)}: permission denied")
    return of_sites([path])


def is_virtual(prefix: str) -> bool:
    """Return whether a directory is a virtual environment."""
    return os.path.isfile(f"{prefix}/pyvenv.cfg")


def of_prefix(prefix: str, version: str | None = None) -> Environment:
    """Return what is installed under a prefix. It is empty if the directory is no installation."""
    config = _read_venv_config(prefix)
    if stated := re.match(r"\d\.\d+", config.get("version") or config.get("version_info", "")):
        version = stated[0]
    present = _versions_under(prefix)
    if present and version not in present:
        version = present[-1]

    sites = _sites_under(prefix, version)
    if not sites:
        return Environment()
    if not is_virtual(prefix):
        return of_sites(_user_sites(prefix, version) + sites)
    if config.get("include-system-site-packages", "true").lower() == "true" and config.get("home"):
        base = _base_prefix(prefix, config, version)
        sites += _user_sites(base, version) + _sites_under(base, version)
    return of_sites(sites)


def _of_interpreter(path: str) -> Environment:
    if not _INTERPRETER.fullmatch(os.path.basename(path)):
        raise ZooIndexError(f"{relative(path)} is not a Python interpreter; {WHAT_TO_NAME}")
    # A virtual environment's interpreter is a link out of it, so links are followed only if it is in none.
    prefix = os.path.dirname(os.path.dirname(path))
    if is_virtual(prefix):
        return open_environment(prefix)

    directory, name = os.path.split(real(path))
    version = _version_in(name)
    if environment := of_prefix(_prefix_around(directory, version), version):
        return environment
    advice = "if it is a shim, name the interpreter that it starts, or that one's site-packages"
    raise ZooIndexError(f"found no site-packages for {relative(path)}; {advice}")


def _read_venv_config(prefix: str) -> dict[str, str]:
    config = {}
    for line in read_leniently(f"{prefix}/pyvenv.cfg").splitlines():
        key, _, value = line.partition("=")
        config[key.strip().lower()] = value.strip()
    return config


def _base_prefix(venv: str, config: dict[str, str], version: str | None) -> str:
    """Return the installation that a virtual environment was made from.

    `home` is the directory of the interpreter as it was typed. That may hold only a link, as `~/.local/bin` often
    does, and Python follows the link to find its library.
    """
    home = absolute(config["home"], venv)
    candidates = [f"{venv}/bin/python", absolute(config.get("executable", ""), venv)]
    candidates += [f"{home}/{name}" for name in (f"python{version}", "python3", "python")]
    for interpreter in map(real, candidates):
        if os.path.isfile(interpreter) and not is_within(interpreter, real(venv)):
            return _prefix_around(os.path.dirname(interpreter), version)
    return _prefix_around(home, version)


def _prefix_around(directory: str, version: str | None) -> str:
    """Return the prefix of an interpreter's directory: the one above `bin`, or on Windows the directory itself."""
    parent = os.path.dirname(directory)
    if _versions_under(parent) or _sites_under(parent, version):
        return parent
    return directory


def _user_sites(prefix: str, version: str | None) -> list[str]:
    """Return where `pip install --user` puts packages for the installation at `prefix`, if there are any."""
    if os.environ.get("PYTHONNOUSERSITE") or version is None:
        return []
    if os.path.isdir(f"{prefix}/{_WINDOWS_SITE}"):
        default_base = f"{os.environ.get('APPDATA') or '~'}/Python"
        layouts = [f"Python{version.replace('.', '')}/site-packages"]
    elif ".framework/Versions/" in real(prefix):  # on macOS, the builds of python.org, Homebrew and Apple
        default_base = f"~/Library/Python/{version}"
        layouts = ["lib/python/site-packages"]
    else:
        default_base = "~/.local"
        layouts = [f"lib/{name}/site-packages" for name in (f"python{version}", f"python{version}t", f"pypy{version}")]
    base = absolute(os.environ.get("PYTHONUSERBASE") or os.path.expanduser(default_base))
    return [f"{base}/{layout}" for layout in layouts if os.path.isdir(f"{base}/{layout}")]


def _versions_under(prefix: str) -> list[str]:
    """Return the versions of Python that are installed under a prefix, oldest first."""
    versions = set()
    for path in glob.glob(f"{glob.escape(prefix)}/lib*/py*"):
        if version := _version_in(os.path.basename(path)):
            versions.add(version)
    for path in glob.glob(f"{glob.escape(prefix)}/python*.dll"):
        if numbers := _WINDOWS_LIBRARY.fullmatch(os.path.basename(path)):
            versions.add(f"{numbers[1]}.{numbers[2]}")
    return sorted(versions, key=lambda version: [int(part) for part in version.split(".")])


def _version_in(name: str) -> str | None:
    """Return the `3.12` of a name such as `python3.12`."""
    match = _INTERPRETER.fullmatch(name)
    return match["version"] if match else None


def _sites_under(prefix: str, version: str | None) -> list[str]:
    # `lib64` is often a link to `lib`. The later spelling is the one kept.
    by_real_path = {}
    for pattern in _SITES:
        path = absolute(pattern.format(version=version), prefix)
        if os.path.isdir(path):
            by_real_path[real(path)] = path
    return list(by_real_path.values())
