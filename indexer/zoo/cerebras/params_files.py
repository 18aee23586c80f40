"""Finds the params files in each model's folder, and tells which of them are written for another model."""

import contextlib
import fnmatch
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from posixpath import basename

from indexer.plumbing.paths import is_within
from indexer.registries.ledger import Entry
from indexer.registries.profiles.schema import Links, SectionOutline
from indexer.source import yamltree
from indexer.workspace.library import Library

_SCALAR = re.compile(r"[\w./-]+")


class ShippedParams:
    """The params files of a zoo's models, by the short names that the zoo's own command gives them.

    Models may share a folder, or have theirs within another's. A file there says whose it is:

        trainer:
          init:
            model:
              name: finch
    """

    def __init__(self, library: Library, run_paths: Mapping[Entry, str | None]) -> None:
        """`run_paths` has each model's folder, or None if it is not known."""
        self._library = library
        self._roots: dict[str, yamltree.Node | None] = {}
        yaml_paths = [path for path in library.tree.paths if path.endswith((".yaml", ".yml"))]
        self._paths: dict[Entry, list[str]] = {}
        for entry, run_path in run_paths.items():
            if run_path:
                inside = [path for path in yaml_paths if is_within(path, run_path)]
                self._paths[entry] = [path for path in inside if _is_params_file(path, entry.profile.links)]
        self._claims = Counter(path for paths in self._paths.values() for path in paths)
        """For each file, how many models have it in their folder."""

    def in_folder(self, entry: Entry) -> tuple[str, ...]:
        """Return the names of all the params files under a model's run path."""
        return _short_names(self._paths.get(entry, []), entry.profile.links)

    def of_others(self, entry: Entry) -> tuple[str, ...]:
        """Return the names of those files that another model's folder holds too, and that name another model."""
        shared = [path for path in self._paths.get(entry, []) if self._claims[path] > 1]
        foreign = [path for path in shared if self._names_another_model(path, entry)]
        return _short_names(foreign, entry.profile.links)

    def paths(self, entry: Entry) -> list[str]:
        return self._paths.get(entry, [])

    def naming(self, entry: Entry, models: Collection[str]) -> list[tuple[str, yamltree.Node]]:
        """Return the files in a model's folder that are for one of some models, each with the node of that name."""
        found = []
        for path in self.paths(entry):
            text = self._library.content(path).replace(b"\0", b"").decode("latin-1")  # in UTF-16 too
            if any(model in text and _has_word(text, model) for model in models):  # which spares parsing most files
                found += [(path, node) for node in self._model_names(path, entry) if node.value in models]
        return found

    def _names_another_model(self, path: str, entry: Entry) -> bool:
        named = {node.value for node in self._model_names(path, entry)}
        return bool(named) and entry.name not in named

    def _model_names(self, path: str, entry: Entry) -> list[yamltree.Node]:
        if path not in self._roots:
            self._roots[path] = None
            with contextlib.suppress(yamltree.YamlError):  # the check of params files reports it
                self._roots[path] = yamltree.read(self._library.content(path)).root
        root = self._roots[path]
        if root is None:
            return []
        return [node for layout in entry.profile.layouts.values() for node in _model_names(root, layout)]


def _has_word(text: str, word: str) -> bool:
    """Tell whether a text has a word that is not just a part of a longer name or path."""
    lines = [line for line in text.split("\n") if word in line]
    return word in _SCALAR.findall("\n".join(lines))


def _is_params_file(path: str, links: Links) -> bool:
    depth = links.yaml_configs.count("/") + 1
    ending = "/".join(path.split("/")[-depth:])
    return fnmatch.fnmatchcase(ending, links.yaml_configs)


def _short_names(paths: list[str], links: Links) -> tuple[str, ...]:
    stems = [basename(path).rpartition(".")[0] for path in paths]
    return tuple(sorted(stem.removeprefix(links.yaml_prefix) for stem in stems))


def _model_names(node: yamltree.Node, section: SectionOutline) -> Iterator[yamltree.Node]:
    """Yield the names that a part of a file gives wherever its layout expects a model."""
    if section.holds == "model":
        for key in section.name or ("name",):
            name = node.get(key)
            if name and isinstance(name.value, str):
                yield name
    for key, inner_section in section.keys.items():
        if inner := node.get(key):
            yield from _model_names(inner, inner_section)
