"""Loads a YAML, JSON or TOML config that names its bases under a key, as many zoos' own loaders let it."""

import re
from collections.abc import Sequence
from posixpath import dirname

from indexer.configs import formats
from indexer.configs.loading import BaseReference, ConfigLoader, FileAccess, LoadedConfig
from indexer.configs.tree import ConfigTable, Text
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import absolute, ancestors

_STRICT_KEY = "_BASE_"
"""Its path starts at the file's own directory. With the other keys, some zoos start at a folder above."""
_REPLACING_KEY = "_base_"
"""Only the loaders that have this key let a section replace its base's, by `_delete_` or `_inherited_`."""
_BASE_KEYS = (_STRICT_KEY, "BASE", _REPLACING_KEY)
INHERITS = re.compile(rb"""^\W{0,8}(?:_BASE_|BASE|_base_)["']?[ \t]*[:=]""", re.MULTILINE)
"""Finds the files that are worth parsing for their bases."""
_OTHER_WAYS = re.compile(r"(?i)_*(?:includes?|imports?|extends?|inherits?|inherit_from|parent|base|base_config)_*")
"""Keys by which a project's own loader may bring in more, in a way that we do not know."""
_ELSEWHERE = re.compile(r"^[/~]|::|://|[$%{]")
"""Finds a base that lies on another machine or in a package, or whose path has a variable."""


@dataclass
class Document(LoadedConfig):
    may_replace: bool = False
    """Its sections may say that they replace those of its bases."""


class Documents(ConfigLoader[Document]):
    cycle_subject = "cycle"

    def __init__(self, files: FileAccess) -> None:
        super().__init__(files, Document)

    def bases_of(self, config: Document, own: ConfigTable) -> tuple[Sequence[BaseReference], ConfigTable]:
        config.is_partial = config.includes_more = any(_OTHER_WAYS.fullmatch(str(key)) for key in own)
        config.may_replace = _REPLACING_KEY in own
        references = []
        for key in _BASE_KEYS:
            names = _named_files(own, key)
            if names is None:
                continue
            own = own.without(key)
            for name in names:
                path = self._find_base(config, key, name)
                if self.exists(path) or not _ELSEWHERE.search(name):
                    references.append(BaseReference(path, name, name.place))
                else:
                    config.bases.add(path)
                    config.is_partial = True
                    config.doubts.append(Doubt(Reason.NOT_HERE, name.place.location(), "what a base sets", str(name)))
        return references, own

    def _find_base(self, heir: Document, key: str, name: str) -> str:
        """Return the nearest file that a base's name may mean, or if there is none, the path beside its heir."""
        folder = dirname(heir.path)
        name = name.replace("\0", "")
        starts_here = key == _STRICT_KEY or name.startswith("../")
        paths = (absolute(name, start) for start in ([folder] if starts_here else ancestors(folder)))
        return next(filter(self.exists, paths), absolute(name, folder))

    def merge(self, config: Document, base: ConfigTable, child: ConfigTable) -> ConfigTable:
        merged = base.copy()
        merged.place = base.place or child.place
        for key, value in child.items():
            inherited = merged.get(key)
            if type(value) is ConfigTable and type(inherited) is ConfigTable:
                if config.may_replace and (value.get("_delete_") is True or value.get("_inherited_") is False):
                    value = value.without("_delete_", "_inherited_")
                else:
                    value = self.merge(config, inherited, value)
            merged.put(key, value, child.places.get(key))
        return merged


def names_bases(values: ConfigTable) -> bool:
    return any(_named_files(values, key) for key in _BASE_KEYS)


def _named_files(own: ConfigTable, key: str) -> list[Text] | None:
    """Return the files that a key names, or None if the key is absent or means something else, as in `BASE: 64`."""
    if key not in own:
        return None
    values = own[key] if isinstance(own[key], list) else [own[key]]
    names = [value for value in values if isinstance(value, Text)]
    if key != _STRICT_KEY:
        names = list(filter(formats.is_data_file, names))
    return names if len(names) == len(values) else None
