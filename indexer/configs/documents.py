"""Loads a YAML, JSON or TOML config that names its bases under a key, as many zoos' own loaders let it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import dirname

from indexer.configs import formats
from indexer.configs.loading import BaseReference, ConfigLoader, FileAccess, LoadedConfig
from indexer.configs.tree import Table, Text
from indexer.plumbing.paths import absolute

STRICT_BASE = "_BASE_"
"""Its path starts at the file's own directory. Each zoo that has one of the other keys has its own rule."""
_REPLACING_BASE = "_base_"
"""Only the loaders that have this key let a section replace its base's, by `_delete_` or `_inherited_`."""
_BASE_KEYS = (STRICT_BASE, "BASE", _REPLACING_BASE)
INHERITS = re.compile(rb"""^\W{0,8}(?:_BASE_|BASE|_base_)["']?[ \t]*[:=]""", re.MULTILINE)
"""Finds the files that are worth parsing for their bases."""
_OTHER_WAYS = re.compile(r"(?i)_*(?:includes?|imports?|extends?|inherits?|inherit_from|parent|base|base_config)_*")
"""Keys by which a project's own loader may bring in more, in a way that we do not know."""


@dataclass
class Document(LoadedConfig):
    may_replace: bool = False
    """Its sections may say that they replace those of its bases."""


class Documents(ConfigLoader[Document]):
    cycle_subject = "cycle"

    def __init__(self, files: FileAccess) -> None:
        super().__init__(files, Document)

    def bases_of(self, config: Document, own: Table) -> tuple[Sequence[BaseReference], Table]:
        config.is_partial = any(_OTHER_WAYS.fullmatch(str(key)) for key in own)
        config.may_replace = _REPLACING_BASE in own
        references = []
        for key in _BASE_KEYS:
            names = _named_files(own, key)
            if names is None:
                continue
            own = own.without(key)
            for name in names:
                reference = BaseReference(absolute(name.replace("\0", ""), dirname(config.path)), name, name.place)
                if self.exists(reference.path) or _must_exist(key, name):
                    references.append(reference)
                else:
                    config.bases.add(reference.path)
                    config.is_partial = True
        return references, own

    def merge(self, config: Document, base: Table, child: Table) -> Table:
        return merge(base, child, may_replace=config.may_replace)


def _named_files(own: Table, key: str) -> list[Text] | None:
    """Return the files that a key names, or None if the key is absent or means something else, as in `BASE: 64`."""
    if key not in own:
        return None
    values = own[key] if isinstance(own[key], list) else [own[key]]
    names = [value for value in values if isinstance(value, Text)]
    if key != STRICT_BASE:
        names = [name for name in names if name.endswith(formats.SUFFIXES)]
    return names if len(names) == len(values) else None


def _must_exist(key: str, name: str) -> bool:
    """Tell whether a base is surely sought beside its heir, and not on a server or on another machine."""
    return key == STRICT_BASE and "://" not in name and not name.startswith(("/", "~"))


def merge(base: Table, child: Table, *, may_replace: bool = False) -> Table:
    """Return the child laid over its base, mapping by mapping. Neither is changed."""
    merged = base.copy()
    merged.place = base.place or child.place
    for key, value in child.items():
        inherited = merged.get(key)
        if type(value) is Table and type(inherited) is Table:
            if may_replace and (value.get("_delete_") is True or value.get("_inherited_") is False):
                value = value.without("_delete_", "_inherited_")
            else:
                value = merge(inherited, value, may_replace=may_replace)
        merged.put(key, value, child.places.get(key))
    return merged
