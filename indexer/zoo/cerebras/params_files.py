"""Finds the params files in each model's folder, and tells which of them are written for another model."""

import fnmatch
from collections import Counter
from collections.abc import Iterator, Mapping
from posixpath import basename

from indexer.plumbing.paths import is_within
from indexer.registries.ledger import Entry
from indexer.registries.profiles.schema import Links, Section
from indexer.source import yamltree
from indexer.workspace.library import Library


class ParamsFiles:
    """The params files of a zoo's models, by the short names that the zoo's own command gives them.

    Models may share a folder, or have theirs within another's. A file there says whose it is:

        trainer:
          init:
            model:
              name: finch
    """

    def __init__(self, library: Library, run_paths: Mapping[Entry, str | None]) -> None:
        self._library = library
        yaml_paths = [path for path in library.tree.paths if path.endswith((".yaml", ".yml"))]
        self._paths: dict[Entry, list[str]] = {}
        for entry, run_path in run_paths.items():
            if run_path:
                inside = [path for path in yaml_paths if is_within(path, run_path)]
                self._paths[entry] = [path for path in inside if _is_params_file(path, entry.profile.links)]
        self._claims = Counter(path for paths in self._paths.values() for path in paths)

    def in_folder(self, entry: Entry) -> tuple[str, ...]:
        """Return the names of all the params files under a model's run path."""
        return _short_names(self._paths.get(entry, []), entry.profile.links)

    def of_others(self, entry: Entry) -> tuple[str, ...]:
        """Return the names of those files that another model's folder holds too, and that name another model."""
        shared = [path for path in self._paths.get(entry, []) if self._claims[path] > 1]
        foreign = [path for path in shared if self._names_another_model(path, entry)]
        return _short_names(foreign, entry.profile.links)

    def _names_another_model(self, path: str, entry: Entry) -> bool:
        try:
            root = yamltree.read(self._library.content(path)).root
        except yamltree.YamlError:
            return False  # the check of params files reports it
        named = {name for layout in entry.profile.layouts.values() for name in _model_names(root, layout)}
        return bool(named) and entry.name not in named


def _is_params_file(path: str, links: Links) -> bool:
    depth = links.yaml_configs.count("/") + 1
    ending = "/".join(path.split("/")[-depth:])
    return fnmatch.fnmatchcase(ending, links.yaml_configs)


def _short_names(paths: list[str], links: Links) -> tuple[str, ...]:
    stems = [basename(path).rpartition(".")[0] for path in paths]
    return tuple(sorted(stem.removeprefix(links.yaml_prefix) for stem in stems))


def _model_names(node: yamltree.Node, section: Section) -> Iterator[str]:
    """Yield the names that a part of a file gives wherever its layout expects a model."""
    if section.holds == "model":
        for key in section.name or ("name",):
            name = node.get(key)
            if name and isinstance(name.value, str):
                yield name.value
    for key, inner_section in section.keys.items():
        if inner := node.get(key):
            yield from _model_names(inner, inner_section)
