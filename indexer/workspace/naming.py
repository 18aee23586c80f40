"""Gives each Python file the dotted name by which it is imported.

A path alone does not settle that: `src/acme/zoo/model.py` may be `zoo.model`, `acme.zoo.model` or `src.acme.zoo.model`.
The tree's own absolute imports tell. Files are named in groups, each a topmost package or a folder that is in none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import ancestors, is_within
from indexer.workspace.contents import NOTEBOOK
from indexer.workspace.tree import Tree

# Two patterns, since one for both kinds of line start could not skip ahead to the next line break.
_IMPORT = r"[ \t]*(?:from|import)[ \t]+([A-Za-z_][\w.]*)"
_IMPORT_PATTERNS = (r"\A(?:\xef\xbb\xbf)?" + _IMPORT, r"[\r\n]" + _IMPORT)
_FILES_SAMPLED = 60
"""About how many files of a group are searched. They all spell their package the same way."""
_FOUND_PER_MISSED = 4
"""How many imports must fit a package's declared name for each that does not."""


@dataclass(frozen=True)
class ModuleNames:
    """What the files and folders of a tree are called in imports."""

    files: dict[str, str]
    """The module name of each Python file."""
    packages: dict[str, str]
    """The name of each topmost package, by its directory."""
    namespace_folders: set[str]
    """The folders that dotted imports pass through and never start from, as `src` in `import src.tasks.scores`."""


def name_modules(tree: Tree) -> ModuleNames:
    """Return the name of each Python file and topmost package of a tree."""
    files = [path for path in tree.contents if path.endswith(".py")]
    with_init = {dirname(path) for path in files if basename(path) == "__init__.py"}
    with_init.update(tree.packages_above)
    groups = _group_by_top(files, with_init)
    stems = _importable_stems(files)
    imports = {top: _count_imports(tree, members) for top, members in groups.items()}

    # For each group, how many of its imports would be found from each directory above it.
    found_from: dict[str, Counter[str]] = {top: Counter() for top in groups}
    passed_through: set[str] = set()
    for top in groups:
        for start, name, stem in _resolutions(top, imports[top], stems):
            found_from[top][start] += imports[top][name]
            passed_through.update(place for place in ancestors(stem) if len(place) > len(start))
    starts: set[str] = set().union(*found_from.values())
    default_starts = {root: _default_start(tree, root) for root in tree.roots}

    names = {}
    packages = {}
    for top, members in groups.items():
        if found_from[top]:
            start = _likeliest_start(found_from[top])
        elif top in with_init:
            start = dirname(top)
        else:
            start = _nearest_start(top, starts, default_starts)
        prefix = top[len(start) :].strip("/").replace("/", ".")
        if top in with_init:
            prefix = _declared_name(top, imports[top], stems) or prefix
            packages[top] = prefix
        for path in members:
            names[path] = _module_name(prefix, path[len(top) :])
    # A notebook is a script that nothing can import.
    names |= {path: basename(path).replace(".", "-") for path in tree.contents if path.endswith(NOTEBOOK)}
    return ModuleNames(names, packages, passed_through - starts)


def _group_by_top(files: list[str], with_init: set[str]) -> dict[str, list[str]]:
    """Return the files by the topmost package around them, or where there is none, by their own folder."""
    tops: dict[str, str] = {}
    groups = defaultdict(list)
    for path in files:
        folder = dirname(path)
        if folder not in tops:
            packages = [place for place in ancestors(folder) if place in with_init]
            tops[folder] = packages[-1] if packages else folder
        groups[tops[folder]].append(path)
    return groups


def _importable_stems(files: list[str]) -> set[str]:
    """Return each path that an import could end at: the files less `.py`, and the folders above them."""
    stems = {path.removesuffix(".py") for path in files}
    for folder in set(map(dirname, files)):
        stems.update(ancestors(folder))
    return stems


def _count_imports(tree: Tree, files: list[str]) -> Counter[str]:
    """Return how often each module is imported by an absolute name, in a sample of the files."""
    counts: Counter[str] = Counter()
    step = max(1, len(files) // _FILES_SAMPLED)
    for path in files[::step]:
        for pattern in _IMPORT_PATTERNS:
            counts.update(name.decode() for name in tree.contents.find(path, pattern))
        counts.subtract(_imports_in_docstrings(tree.contents.unnoted(path)))
    return +counts


def _imports_in_docstrings(source: bytes) -> list[str]:
    """Return the modules that examples import. A user may have the package by another name."""
    names = []
    for quotes in (b'"""', b"'''"):
        quoted = b" ".join(source.split(quotes)[1::2])
        if b"import " in quoted:
            names += [name.decode() for name in re.findall(_IMPORT_PATTERNS[1].encode(), quoted)]
    return names


def _resolutions(top: str, imports: Counter[str], stems: set[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each directory above `top` from which an import would be found, with that import and where it ends."""
    # A lone name proves little: `import logging` is not about a `logging.py` nearby.
    tails = {name: name.replace(".", "/") for name in imports if "." in name}
    for start in ancestors(top):
        for name, tail in tails.items():
            stem = f"{start}/{tail}"
            if stem in stems:
                yield start, name, stem


def _likeliest_start(found_from: Counter[str]) -> str:
    """Return the directory from which most imports are found, and of several the deepest."""
    return max(found_from, key=lambda start: (found_from[start], len(start)))


def _nearest_start(folder: str, starts: set[str], default_starts: dict[str, str]) -> str:
    """Return where names start for a folder whose own imports do not say: where those of its neighbours do."""
    for place in ancestors(folder):
        if place in starts:
            return place
    roots = [root for root in default_starts if is_within(folder, root)]
    return default_starts[max(roots, key=len)] if roots else folder


def _default_start(tree: Tree, root: str) -> str:
    """Return where names start under a root without `__init__.py`, if no import says.

    The root is taken for a namespace package, unless it is a project, whose folder has another name in each clone.
    """
    project_files = {f"{root}/pyproject.toml", f"{root}/setup.py"}
    is_project = is_within(tree.home, root) or not project_files.isdisjoint(tree.paths)
    if is_project or basename(root) == "src" or not basename(root).isidentifier():
        return root
    return dirname(root)


def _declared_name(top: str, imports: Counter[str], stems: set[str]) -> str | None:
    """Return the full name of a package that was taken out of its namespace.

    A folder `modelzoo/` whose files say `from acme.modelzoo.common import x` is `acme.modelzoo`, with no `acme/` here.
    """
    found: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for name, times in imports.items():
        namespace, matched, inner = f".{name}".partition(f".{basename(top)}.")
        if not matched:
            continue
        full_name = f"{namespace}.{basename(top)}".lstrip(".")
        if f"{top}/{inner.replace('.', '/')}" in stems:
            found[full_name] += times
        else:
            missed[full_name] += times

    best = max(found, key=lambda name: (found[name], name), default=None)
    if best is None or found[best] < _FOUND_PER_MISSED * missed[best]:
        return None
    tail = "/" + best.replace(".", "/")
    if any(stem.endswith(tail) and stem != top for stem in stems):  # the imports mean that other folder
        return None
    return best


def _module_name(prefix: str, path_in_group: str) -> str:
    parts = [prefix, *path_in_group.removesuffix(".py").split("/")]
    return ".".join(part for part in parts if part and part != "__init__") or "__init__"
