"""Works out the `${...}` of a composed config, as reading them would. No resolver of a project is ever run."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from indexer.configs.tree import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_VALUES,
    UNKNOWN,
    ConfigTable,
    ConfigValue,
    Text,
    UnknownValue,
    text_at,
    to_json,
)
from indexer.frameworks.hydra.interpolation import (
    KeyReference,
    MalformedInterpolationError,
    Part,
    ResolverCall,
    Template,
    is_interpolated,
    parse_template,
)
from indexer.frameworks.hydra.overrides import read_scalar
from indexer.frameworks.hydra.structured import is_missing

KeyPath = tuple[str | int, ...]
"""The keys and list positions that lead from the root to a value."""
Failure = Literal["absent", "mandatory", "cycle", "too-large"]


def spell(path: Sequence[object]) -> str:
    return ".".join(map(str, path))


class ValueAtPath(NamedTuple):
    """A value with its own path, against which the relative interpolations inside it count."""

    value: ConfigValue
    path: KeyPath


class InterpolationError(Exception):
    """Reading a value would raise."""

    def __init__(self, failure: Failure, wanted: KeyPath, siblings: Sequence[object] = ()) -> None:
        super().__init__(failure)
        self.failure = failure
        self.wanted = wanted
        """The path that was asked for, up to the key at which it fails."""
        self.siblings = siblings
        """The keys that are there in place of an absent one."""
        self.source: ValueAtPath | None = None
        """The text in which the failing reference is written."""

    @property
    def problem(self) -> str:
        key = spell(self.wanted)
        return {
            "absent": f"the config has no key {key!r}",
            "mandatory": f"{key!r} is mandatory, and is given no value",
            "cycle": f"{key!r} refers to itself",
            "too-large": f"{key!r} is past the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values when resolved",
        }[self.failure]


class Resolver:
    """Reads the values of one config. What depends on the run comes back as `UNKNOWN`."""

    def __init__(self, root: ConfigTable) -> None:
        self._root = ValueAtPath(root, ())
        self._resolved: dict[KeyPath, ValueAtPath] = {}
        self._in_progress: list[KeyPath] = []
        self._room = MAX_VALUES

    def select(self, keys: Sequence[str | int]) -> ValueAtPath:
        """Return the value under some keys, resolved. Raises InterpolationError."""
        current = self._root
        is_open = False
        for key in keys:
            if isinstance(current.value, UnknownValue):
                break
            # A part that we could not read is merged in depth, so it may have added to any mapping below.
            is_open = is_open or (isinstance(current.value, ConfigTable) and current.value.is_open)
            try:
                current = self.resolve(_child(current, key))
            except InterpolationError:
                if not is_open:
                    raise
                current = ValueAtPath(UNKNOWN, (*current.path, key))
        return current

    def resolve(self, located: ValueAtPath) -> ValueAtPath:
        """Return what a value stands for. A mapping or list keeps its own interpolations. Raises InterpolationError."""
        if not is_interpolated(located.value):
            return located
        if located.path in self._resolved:
            return self._resolved[located.path]
        if located.path in self._in_progress:
            raise InterpolationError("cycle", located.path)
        if len(self._in_progress) > MAX_DEPTH:
            raise InterpolationError("too-large", self._in_progress[0])
        self._in_progress.append(located.path)
        try:
            self._resolved[located.path] = self._template(parse_template(str(located.value)), located.path)
        except MalformedInterpolationError:  # only in a text that code has stored: those of files are refused earlier
            return ValueAtPath(UNKNOWN, located.path)
        except InterpolationError as error:
            error.source = error.source or located
            raise
        finally:
            self._in_progress.pop()
        return self._resolved[located.path]

    def resolve_deeply(self, located: ValueAtPath, errors: list[InterpolationError], depth: int = 0) -> ConfigValue:
        """Return a value with all that is known filled in. What fails stays as written, and is added to `errors`."""
        self._room -= 1
        if self._room < 0 or depth > MAX_DEPTH:
            raise InterpolationError("too-large", located.path)
        try:
            value, path = self.resolve(located)
        except InterpolationError as error:
            errors.append(error)
            return located.value
        if isinstance(value, list):
            items = (ValueAtPath(item, (*path, index)) for index, item in enumerate(value))
            return [self.resolve_deeply(item, errors, depth + 1) for item in items]
        if isinstance(value, ConfigTable):
            table = value.copy()
            for key, item in value.items():
                table[key] = self.resolve_deeply(ValueAtPath(item, (*path, key)), errors, depth + 1)
            return table
        if isinstance(value, UnknownValue):
            return located.value
        if type(value) is str and isinstance(located.value, Text):
            return text_at(value, located.value.place)
        return value

    def _template(self, template: Template, path: KeyPath) -> ValueAtPath:
        if len(template) == 1:
            return self._part(template[0], path)
        pieces = [self._part(part, path).value for part in template]
        if any(isinstance(piece, UnknownValue) for piece in pieces):
            return ValueAtPath(UNKNOWN, path)
        text = "".join(str(to_json(piece) if isinstance(piece, ConfigTable | list) else piece) for piece in pieces)
        if len(text) > MAX_BYTES:
            raise InterpolationError("too-large", path)
        return ValueAtPath(text, path)

    def _part(self, part: Part, path: KeyPath) -> ValueAtPath:
        if isinstance(part, KeyReference):
            return self._reference(part, path)
        if isinstance(part, ResolverCall):
            return self._call(part, path)
        return ValueAtPath(part, path)

    def _reference(self, reference: KeyReference, path: KeyPath) -> ValueAtPath:
        keys: list[str] = []
        for part in reference.keys:
            key = self._part(part, path).value
            if not isinstance(key, str | int):
                return ValueAtPath(UNKNOWN, path)
            keys += str(key).split(".")
        if reference.dots > len(path):
            raise InterpolationError("absent", ("." * reference.dots + spell(keys),))
        start = path[: -reference.dots] if reference.dots else ()
        found = self.select([*start, *keys])
        if isinstance(found.value, ConfigTable | list) and path[: len(found.path)] == found.path:
            raise InterpolationError("cycle", found.path)
        return found

    def _call(self, call: ResolverCall, path: KeyPath) -> ValueAtPath:
        """Of OmegaConf's own resolvers, work out those that read nothing but the config."""
        arguments = [self._argument(argument, path) for argument in call.arguments]
        key = arguments[0].value
        if call.name == "oc.decode" and isinstance(key, str) and key.isalnum():
            return ValueAtPath(read_scalar(key), path)
        if call.name not in ("oc.select", "oc.dict.keys") or not isinstance(key, str):
            return ValueAtPath(UNKNOWN, path)
        undotted = key.lstrip(".")
        try:
            found = self._reference(KeyReference(len(key) - len(undotted), (undotted,)), path)
        except InterpolationError as error:
            if call.name != "oc.select" or error.source or error.failure == "cycle":
                raise
            return arguments[1] if len(arguments) > 1 else ValueAtPath(None, path)
        if call.name == "oc.select":
            return found
        return ValueAtPath(list(found.value) if isinstance(found.value, ConfigTable) else UNKNOWN, path)

    def _argument(self, argument: Template, path: KeyPath) -> ValueAtPath:
        if len(argument) == 1 and isinstance(argument[0], str):
            return ValueAtPath(read_scalar(argument[0]), path)
        return self._template(argument, path)


def _child(parent: ValueAtPath, key: str | int) -> ValueAtPath:
    container = parent.value
    if isinstance(container, list) and str(key).isdecimal() and int(key) < len(container):
        key = int(key)
        child = container[key]
    elif not isinstance(container, ConfigTable):
        raise InterpolationError("absent", (*parent.path, key))
    elif key not in container:
        raise InterpolationError("absent", (*parent.path, key), list(container))
    else:
        child = container[key]
    if is_missing(child):
        raise InterpolationError("mandatory", (*parent.path, key))
    return ValueAtPath(child, (*parent.path, key))
