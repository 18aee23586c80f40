"""Loads a YAML, JSON or TOML config over the files that it inherits from, by a key for bases or by Hydra's defaults."""

import os
import re
from dataclasses import dataclass, field
from posixpath import basename, dirname

from indexer.configs import formats, hydra
from indexer.configs.tree import ConfigError, Place, Reader, Table, Text, Value, is_within_limits
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.paths import absolute

MAX_BASES_DEEP = 50
STRICT_BASE = "_BASE_"
"""Its path starts at the file's own directory. Each zoo that has one of the other keys has its own rule."""
_BASE_KEYS = (STRICT_BASE, "BASE", "_base_")
INHERITS = re.compile(rb"""^\W{0,8}(?:_BASE_|BASE|_base_|defaults)["']?[ \t]*[:=]""", re.MULTILINE)
_OTHER_WAYS = re.compile(r"(?i)_*(?:includes?|imports?|extends?|inherits?|inherit_from|parent|base|base_config)_*")


@dataclass
class Document:
    values: Value = None
    error: ConfigError | None = None
    bases: set[str] = field(default_factory=set)
    """Every file that it is made from, and any that was looked for in vain."""
    is_partial: bool = False
    """It inherits from something that we have not read."""
    is_composed: bool = False
    """Its bases are Hydra's defaults, each of which is a whole in itself."""
    absent_options: list[ConfigError] = field(default_factory=list)
    """The defaults that have no file. Code may have stored them."""


class Documents:
    """Each file is read once, until `forget` is told of a change."""

    def __init__(self, read: Reader) -> None:
        self.read = read
        self._documents: dict[str, Document] = {}
        self._chain: list[str] = []

    def forget(self, path: str) -> None:
        self._documents = {name: it for name, it in self._documents.items() if name != path and path not in it.bases}

    def heirs(self, path: str) -> list[str]:
        """Of the configs that are loaded, those that inherit from a file."""
        return [name for name, document in self._documents.items() if path in document.bases]

    def load(self, path: str) -> Document:
        if path not in self._documents:
            document = Document()
            self._chain.append(path)
            try:
                document.values = self._merged(path, document)
            except ConfigError as error:
                document.error = error
            finally:
                self._chain.pop()
            if document.error and self._chain:
                return document  # how deep it lies, and where a cycle closes, depends on who asks
            self._documents[path] = document
        return self._documents[path]

    def _merged(self, path: str, document: Document) -> Value:
        own = formats.read(path, self.read(path) or b"")
        if type(own) is not Table:
            return own
        document.is_partial = any(_OTHER_WAYS.fullmatch(str(key)) for key in own)
        values = Table(own.place)
        for key in _BASE_KEYS:
            names: list[Value] = own[key] if isinstance(own.get(key), list) else [own.get(key)]
            if key in own and all(_is_file_name(it) or (key == STRICT_BASE and isinstance(it, Text)) for it in names):
                own = own.without(key)
                for name in names:
                    values = merge(values, self._named_base(path, name, document, is_strict=key == STRICT_BASE))
        if (defaults := hydra.defaults(path, own, self.read)) is None:
            return merge(values, own) if values else own
        document.is_composed = True
        for default in defaults:
            if default is hydra.SELF:
                values = merge(values, own.without("defaults"))
            elif default.path and self.read(default.path) is not None:
                inner = self._base(default.path, default.place, document)
                values = merge(hydra.cleared(values, default), hydra.in_package(inner, default))
                if not is_within_limits([values]):
                    raise ConfigError(default.place, formats.TOO_LARGE)
            elif not default.is_optional:
                document.is_partial = True
                if default.path:
                    document.bases.add(default.path)
                    document.absent_options.append(_absent(default.place, default.option, default.path, "option"))
        return values

    def _named_base(self, path: str, name: Text, document: Document, *, is_strict: bool) -> Table:
        base = absolute(name.replace("\0", ""), dirname(path))
        if self.read(base) is not None:
            return self._base(base, name.place, document)
        document.bases.add(base)
        if is_strict and "://" not in name and not name.startswith(("/", "~")):
            raise _absent(name.place, name, base, "base")
        document.is_partial = True
        return Table()

    def _base(self, path: str, place: Place, heir: Document) -> Table:
        heir.bases.add(path)
        if path in self._chain:
            cycle = " -> ".join(map(basename, [*self._chain[self._chain.index(path) :], path]))
            raise ConfigError(place, f"the bases form a cycle: {cycle}", "remove one of them", subject="cycle")
        if len(self._chain) > MAX_BASES_DEEP:
            raise ConfigError(place, f"the bases are deeper than the limit of {MAX_BASES_DEEP} files")
        base = self.load(path)
        heir.bases |= base.bases
        heir.is_partial |= base.is_partial
        if base.error and heir.is_composed and base.error.problem == "the file is empty":
            return Table()
        if base.error:
            raise base.error
        if type(base.values) is not Table:
            heir.is_partial = True
            return Table()
        return base.values


def _is_file_name(value: Value) -> bool:
    return isinstance(value, Text) and value.endswith(formats.SUFFIXES)


def _absent(place: Place, name: str, path: str, noun: str) -> ConfigError:
    others = os.listdir(dirname(path)) if os.path.isdir(dirname(path)) else []
    written = basename(name)
    choices = [name.removesuffix(written) + (it if "." in written else it.partition(".")[0]) for it in sorted(others)]
    advice = did_you_mean(name, choices, 0.7) or "add the file, or name another"
    error = ConfigError(place, f"there is no file for the {noun} {str(name)!r}", advice, subject=str(name))
    error.missing = path
    return error


def merge(base: Table, child: Table) -> Table:
    """The child laid over its base, mapping by mapping. Neither is changed."""
    merged = base.copy()
    merged.place = base.place or child.place
    for key, value in child.items():
        if type(value) is Table and type(merged.get(key)) is Table:
            replaces = value.get("_delete_") is True or value.get("_inherited_") is False
            value = value.without("_delete_", "_inherited_") if replaces else merge(merged[key], value)
        merged.put(key, value, child.places.get(key))
    return merged
