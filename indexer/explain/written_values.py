"""Finds the configs of a tree that write a value, for `search KEY=VALUE`."""

from collections.abc import Hashable, Iterator

from indexer.configs import formats
from indexer.configs.documents import Documents
from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigTable, ConfigValue, Place, children, to_json
from indexer.frameworks import all_frameworks
from indexer.frameworks.openmmlab.files import find_configs
from indexer.pipeline.configs import file_access
from indexer.pipeline.request import Request
from indexer.pipeline.run import take_snapshot
from indexer.plumbing.paths import relative
from indexer.query.answers import Answer
from indexer.query.values import WantedValue


class WrittenValues:
    """The values in a tree's configs. No code is read, and only the files that spell the key are loaded."""

    def __init__(self, request: Request) -> None:
        self._tree = take_snapshot(request)
        self._files = file_access(request)
        data_files = filter(formats.is_data_file, self._tree.paths)
        self._paths = sorted({*data_files, *find_configs(self._tree, self._files.listing)})
        self._frameworks = [framework(self._files) for framework in all_frameworks()]
        self._documents = Documents(self._files)
        self.unloaded: set[str] = set()
        """The files that spell a key that was asked for, and do not load."""

    def that_fit(self, wanted: WantedValue) -> Iterator[Answer]:
        """Yield a hit for each config that itself has the value, at the first place. Its heirs are left out."""
        for path in self._paths:
            if not self._spells(path, wanted.keys[-1]):
                continue
            config = self._load(path)
            if config.error:
                self.unloaded.add(path)
                continue
            for keys, value, place in _entries(config.values, ()):
                if place.file == path and keys[-1] == wanted.keys[-1] and wanted.fits(keys, to_json(value)):
                    text = f"{'.'.join(map(str, keys))} = {to_json(value)!r}"
                    yield {
                        "kind": "config file",
                        "name": relative(path),
                        "matched": "value",
                        "text": text,
                        "line": place.line,
                    }
                    break

    def _spells(self, path: str, key: str) -> bool:
        data = self._tree.contents.get(path) or self._files.read(path) or b""
        return key.encode(errors="replace") in data.replace(b"\0", b"")  # so that it is found in UTF-16 too

    def _load(self, path: str) -> LoadedConfig:
        for framework in self._frameworks:
            if config := framework.load(path):
                return config
        return self._documents.load(path)


def _entries(
    value: ConfigValue, keys: tuple[Hashable, ...]
) -> Iterator[tuple[tuple[Hashable, ...], ConfigValue, Place]]:
    """Yield each key that a file wrote, at any depth: the keys that lead to it, its value and its place."""
    if type(value) is ConfigTable:
        for key, child in value.items():
            if key in value.places:
                yield (*keys, key), child, value.places[key]
            yield from _entries(child, (*keys, key))
    else:
        for position, child in enumerate(children(value)):
            yield from _entries(child, (*keys, position))
