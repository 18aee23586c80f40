"""Loads a YAML, JSON or TOML config that names its bases under a key, as many zoos' own loaders let it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from posixpath import dirname

from indexer.configs import formats, hydra
from indexer.configs.loading import BaseReference, ConfigLoader, FileAccess, LoadedConfig
from indexer.configs.tree import ConfigError, Place, Table, Text, Value, is_within_limits
from indexer.plumbing.findings import suggest
from indexer.plumbing.paths import absolute

STRICT_BASE = "_BASE_"
"""Its path starts at the file's own directory. Each zoo that has one of the other keys has its own rule."""
_REPLACING_BASE = "_base_"
"""Only the loaders that have this key let a section replace its base's, by `_delete_` or `_inherited_`."""
_BASE_KEYS = (STRICT_BASE, "BASE", _REPLACING_BASE)
INHERITS = re.compile(rb"""^\W{0,8}(?:_BASE_|BASE|_base_|defaults)["']?[ \t]*[:=]""", re.MULTILINE)
"""Finds the files that are worth parsing for their bases."""
_OTHER_WAYS = re.compile(r"(?i)_*(?:includes?|imports?|extends?|inherits?|inherit_from|parent|base|base_config)_*")
"""Keys by which a project's own loader may bring in more, in a way that we do not know."""


@dataclass
class Document(LoadedConfig):
    may_replace: bool = False
    """Its sections may say that they replace those of its bases."""
    is_composed: bool = False
    """Its bases are Hydra's defaults, each of which is a whole in itself."""
    absent_options: list[ConfigError] = field(default_factory=list)
    """The defaults that have no file. Code may have stored them."""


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

    def values_of(self, config: Document) -> Value:
        own = super().values_of(config)
        defaults = hydra.defaults(config.path, own, self.files.read) if type(own) is Table else None
        return own if defaults is None else self._composed(config, own, defaults)

    def _composed(self, config: Document, own: Table, defaults: Sequence[hydra.Default]) -> Table:
        """Return a config with the files that Hydra's list of defaults brings in."""
        config.is_composed = True
        values = Table(own.place)
        for default in defaults:
            if default is hydra.SELF:
                values = merge(values, own.without("defaults"))
            elif default.path and self.exists(default.path):
                values = merge(hydra.cleared(values, default), hydra.in_package(self._option(config, default), default))
                if not is_within_limits([values]):
                    raise ConfigError(default.place, formats.TOO_LARGE)
            elif not default.is_optional:
                config.is_partial = True
                if default.path:
                    config.bases.add(default.path)
                    config.absent_options.append(self._absent_option(default.place, default.option, default.path))
        return values

    def _option(self, config: Document, default: hydra.Default) -> Table:
        try:
            values = self.inherit(config, BaseReference(default.path, default.option, default.place)).values
        except ConfigError as error:
            if error.problem == "the file is empty":
                return Table()
            raise
        config.is_partial |= type(values) is not Table
        return values if type(values) is Table else Table()

    def _absent_option(self, place: Place, option: str, path: str) -> ConfigError:
        folder, slash, written = option.rpartition("/")
        files = self.files.listing(dirname(path))
        choices = [folder + slash + (file if "." in written else file.partition(".")[0]) for file in files]
        suggestion = suggest(option, choices, 0.7)
        problem = f"there is no file for the option {str(option)!r}"
        advice = suggestion.question or "add the file, or name another"
        return ConfigError(place, problem, advice, subject=str(option), suggestion=suggestion, missing=path)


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
