"""Gives each Python file the dotted name by which it is imported."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from posixpath import basename, dirname

from indexer.plumbing.paths import ancestors, is_within
from indexer.workspace.tree import Tree

_IMPORT = r"[ \t]*(?:from|import)[ \t]+([A-Za-z_][\w.]*)"
_LINE_STARTS = (r"\A(?:\xef\xbb\xbf)?", r"[\r\n]")
_SAMPLE = 60


@dataclass(frozen=True)
class Names:
    of: dict[str, str]
    """The module name of each Python file."""
    packages: dict[str, str]
    """The name of each topmost package, by its directory."""


def name_modules(tree: Tree) -> Names:
    files = [path for path in tree.contents if path.endswith(".py")]
    with_init = {dirname(path) for path in files if basename(path) == "__init__.py"} | set(tree.packages_above)
    stems = {path[:-3] for path in files} | {place for path in files for place in ancestors(dirname(path))}
    groups: dict[str, list[str]] = defaultdict(list)
    tops: dict[str, str] = {}
    for path in files:
        if (folder := dirname(path)) not in tops:
            tops[folder] = next((p for p in reversed([*ancestors(folder)]) if p in with_init), folder)
        groups[tops[folder]].append(path)

    imports = {top: _imports(tree, members) for top, members in groups.items()}
    votes = {top: _votes(top, imports[top], stems) for top in groups}
    all_votes = sum(votes.values(), Counter[str]())
    import_roots = {root: _import_root(tree, root) for root in tree.roots}
    names, packages = {}, {}
    for top, members in groups.items():
        root = max((root for root in tree.roots if is_within(top, root)), key=len, default=top)
        prefix = _prefix(top, import_roots.get(root, root), votes[top], all_votes, is_package=top in with_init)
        if top in with_init:
            packages[top] = prefix = _declared_prefix(top, imports[top], stems) or prefix
        for path in members:
            parts = [prefix, *path[len(top) : -3].split("/")]
            names[path] = ".".join(part for part in parts if part and part != "__init__") or "__init__"
    return Names(names, packages)


def _import_root(tree: Tree, root: str) -> str:
    """A root without `__init__.py` is a namespace package, unless it is a project, whose name differs by clone."""
    marks = {f"{root}/{name}" for name in ("pyproject.toml", "setup.py")}
    is_project = is_within(tree.home, root) or not marks.isdisjoint(tree.paths)
    return root if is_project or basename(root) == "src" or not basename(root).isidentifier() else dirname(root)


def _imports(tree: Tree, files: list[str]) -> Counter[str]:
    sample = files[:: max(1, len(files) // _SAMPLE)]
    found = (tree.contents.find(path, start + _IMPORT) for path in sample for start in _LINE_STARTS)
    return Counter(name.decode() for names in found for name in names)


def _votes(top: str, imports: Counter[str], stems: set[str]) -> Counter[str]:
    """How many absolute imports would be found from each directory that could be on the import path."""
    votes: Counter[str] = Counter()
    for place in ancestors(top):
        for name, times in imports.items():
            # A lone name proves little: `import logging` is not about a `logging.py` nearby.
            if "." in name and f"{place}/{name.replace('.', '/')}" in stems:
                votes[place] += times
    return votes


def _prefix(top: str, root: str, votes: Counter[str], all_votes: Counter[str], *, is_package: bool) -> str:
    if votes:
        start = max(votes, key=lambda place: (votes[place], len(place)))
    elif is_package:
        start = dirname(top)
    else:
        start = next((place for place in ancestors(top) if place in all_votes), root)
    return top[len(start) :].strip("/").replace("/", ".")


def _declared_prefix(top: str, imports: Counter[str], stems: set[str]) -> str | None:
    """The name of a package that was taken out of its namespace, as `modelzoo/` may be out of `acme/`."""
    found: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for name, times in imports.items():
        head, matched, rest = f".{name}".partition(f".{basename(top)}.")
        if matched:
            prefix = f"{head}.{basename(top)}".lstrip(".")
            (found if f"{top}/{rest.replace('.', '/')}" in stems else missed)[prefix] += times
    best = max(found, key=lambda prefix: (found[prefix], prefix), default=None)
    if best is None or found[best] < 4 * missed[best]:
        return None
    tail = "/" + best.replace(".", "/")
    return None if any(stem.endswith(tail) and stem != top for stem in stems) else best
