"""Works out the import path of an interpreter, an environment or a directory of packages, from their files alone."""

import contextlib
import glob
import os
import re
from collections.abc import Iterable

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, relative
from indexer.workspace.environment import Environment

PROJECT_ENVIRONMENTS = (".venv", "venv")
_INTERPRETER = re.compile(r"(?:python|pypy)w?(?:(\d\.\d+)|\d?)[a-z]?(?:\.exe)?", re.IGNORECASE)
_SITES = (
    "local/lib/python{}/dist-packages",  # Debian's own Python has these two
    "lib/python3/dist-packages",
    "local/lib/python{}/site-packages",
    "lib64/python{}/site-packages",
    "lib/python{}/site-packages",
    "lib/python{}t/site-packages",
    "lib/pypy{}/site-packages",
    "Lib/site-packages",
)


def open_environment(path: str) -> Environment:
    """The environment that a user named."""
    advice = "name a Python interpreter, an environment, or a directory of packages"
    if not os.path.exists(path):
        problem = "is a link to something that is gone" if os.path.islink(path) else "does not exist"
        raise ZooIndexError(f"{relative(path)} {problem}; {advice}")
    if not os.path.isdir(path):
        return _of_interpreter(path, advice)
    if environment := _of_prefix(path):
        return environment
    if os.path.isfile(f"{path}/pyvenv.cfg"):
        raise ZooIndexError(f"the environment {relative(path)} has no site-packages; create it again")
    if os.path.isfile(f"{path}/__init__.py"):
        raise ZooIndexError(f"{relative(path)} is itself a package; name the directory that holds it")
    if os.path.basename(path) in ("bin", "Scripts"):
        return open_environment(os.path.dirname(path))
    if not os.access(path, os.R_OK | os.X_OK):
        raise ZooIndexError(f"cannot read {relative(path)}: permission denied")
    return _of_sites([path])


def find_environment(project_directories: Iterable[str]) -> Environment:
    """The project's own environment, or else the one that is active."""
    prefixes = [f"{directory}/{name}" for directory in project_directories for name in PROJECT_ENVIRONMENTS]
    return next(filter(None, map(_of_prefix, prefixes + _active_prefixes())), Environment())


def active_environments() -> list[Environment]:
    return [_of_prefix(prefix) for prefix in _active_prefixes()]


def of_directories(paths: Iterable[str]) -> Environment:
    """Plain entries of an import path, in which Python reads no `.pth` file."""
    return Environment(tuple(dict.fromkeys(absolute(path) for path in paths if os.path.isdir(path))))


def _active_prefixes() -> list[str]:
    prefixes = [absolute(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    # pre-commit activates a hook's own environment, and leaves this mark in each one that it makes.
    return [prefix for prefix in prefixes if not glob.glob(f"{glob.escape(prefix)}/.install_state_v*")]


def _of_interpreter(path: str, advice: str) -> Environment:
    if not _INTERPRETER.fullmatch(os.path.basename(path)):
        raise ZooIndexError(f"{relative(path)} is not a Python interpreter; {advice}")
    # A virtual environment's interpreter is a link out of it, so links are followed only if it is in none.
    prefix = os.path.dirname(os.path.dirname(path))
    if os.path.isfile(f"{prefix}/pyvenv.cfg"):
        return open_environment(prefix)
    directory, name = os.path.split(absolute(os.path.realpath(path)))
    named = _INTERPRETER.fullmatch(name)
    version = named[1] if named else None
    if environment := _of_prefix(os.path.dirname(directory), version) or _of_prefix(directory, version):
        return environment
    advice = "if it is a shim, name the interpreter that it starts, or that one's site-packages"
    raise ZooIndexError(f"found no site-packages for {relative(path)}; {advice}")


def _of_prefix(prefix: str, version: str | None = None) -> Environment:
    """What is installed under a directory such as `.venv` or `/usr`. It is empty if that is no such directory."""
    rows = [line.partition("=") for line in _read(f"{prefix}/pyvenv.cfg").splitlines()]
    config = {key.strip().lower(): value.strip() for key, _, value in rows}
    if stated := re.match(r"\d\.\d+", config.get("version") or config.get("version_info", "")):
        version = stated[0]
    versions = _versions(prefix)
    if versions and version not in versions:
        version = versions[-1]
    sites = _sites(prefix, version)
    if not sites:
        return Environment()
    user = [] if os.environ.get("PYTHONNOUSERSITE") else _sites(absolute(os.path.expanduser("~/.local")), version)
    if not config:
        return _of_sites(user + sites)
    if config.get("include-system-site-packages", "").lower() == "true" and config.get("home"):
        home = absolute(config["home"], prefix)  # the directory of the base interpreter
        sites += user + (_sites(os.path.dirname(home), version) or _sites(home, version))
    return _of_sites(sites)


def _versions(prefix: str) -> list[str]:
    """The versions of Python that have a directory under the prefix, oldest first."""
    names = [os.path.basename(path) for path in glob.glob(f"{glob.escape(prefix)}/lib*/py*")]
    versions = {named[1] for name in names if (named := _INTERPRETER.fullmatch(name)) and named[1]}
    return sorted(versions, key=lambda version: [int(part) for part in version.split(".")])


def _sites(prefix: str, version: str | None) -> list[str]:
    # `lib64` is often a link to `lib`. The later spelling is the one kept.
    paths = [absolute(pattern.format(version), prefix) for pattern in _SITES]
    return list({os.path.realpath(path): path for path in paths if os.path.isdir(path)}.values())


def _of_sites(sites: list[str]) -> Environment:
    """Each directory of packages, followed by what its `.pth` files and editable installs add."""
    directories: list[str] = []
    packages: dict[str, str] = {}
    for site in sites:
        directories.append(site)
        for path in sorted(glob.glob(f"{glob.escape(site)}/*.pth")):
            for line in _read(path).splitlines():
                if hook := re.match(r"import[ \t]+(\w+)", line):
                    packages = _hooked_packages(site, hook[1]) | packages
                elif line.strip() and not line.startswith("#"):
                    directories.append(os.path.join(site, line.rstrip()))
        for path in sorted(glob.glob(f"{glob.escape(site)}/*.egg-link")):
            directories += [os.path.join(site, line.strip()) for line in _read(path).splitlines()[:1]]
    return Environment(of_directories(directories).directories, packages)


def _hooked_packages(site: str, hook: str) -> dict[str, str]:
    """What an import hook maps: setuptools writes `MAPPING = {...}`, and hatch and pdm `F.map_module(name, file)`."""
    import ast

    text = _read(f"{site}/{hook}.py")
    pairs: list[tuple[object, object]] = []
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError):
        for mapping in re.findall(r"^MAPPING\b[^=\n]*= *(\{[^}]*\})", text, re.MULTILINE):
            pairs += dict(ast.literal_eval(mapping)).items()
        for arguments in re.findall(r"\.map_module(\(.*\))", text):
            name, file = ast.literal_eval(arguments)
            pairs.append((name, file))
    places = {str(name): absolute(str(place), site) for name, place in pairs}
    return {name: place.removesuffix(".py").removesuffix("/__init__") for name, place in places.items()}


def _read(path: str) -> str:
    """A file that is absent or cannot be read adds nothing: a dependency's faults are not the project's."""
    with contextlib.suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()
    return ""
