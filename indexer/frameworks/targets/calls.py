"""The calls by which code builds a part of a config, and the arguments that they add to it.

optimizer = instantiate(cfg.optimizer, params=model.parameters())
"""

from collections.abc import Sequence

from indexer.frameworks.targets.dialects import Dialect
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import key_path
from indexer.lookups.queries import CallSite, CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

_MAX_ALIASES = 5


@dataclass(frozen=True)
class BuildCall:
    keys: tuple[str, ...]
    """The end of the path to the part. It has none if the part is just some variable."""
    keywords: frozenset[str] = frozenset()
    has_positional: bool = False
    has_unknown_keywords: bool = False
    is_recursive: bool = True
    is_by_hand: bool = False
    """The code takes only the class from the config, or names another. What arguments that gets is then unknown."""

    def may_build(self, path: Sequence[str]) -> bool:
        """Tell whether it may be given the part at a path. Code often gets at a part by other names for its parents."""
        return not self.keys or self.keys[-1:] == tuple(path[-1:])

    def surely_builds(self, path: Sequence[str]) -> bool:
        ends = list(zip(reversed(self.keys), reversed(path), strict=False))
        return bool(ends) and all(key == other for key, other in ends)


def build_calls(queries: CodeQueries, dialect: Dialect) -> list[BuildCall]:
    """Return the calls of a dialect's library that build a part, or import its class."""
    calls = [_build_call(site, dialect) for site in queries.calls(*dialect.builders)] if dialect.builders else []
    if dialect.importers:
        for site in queries.calls(*dialect.importers):
            keys = _keys_of(site.block, site.call.args[0]) if site.call.args else ()
            if keys[-1:] == (dialect.path_key,):
                calls.append(BuildCall(keys[:-1], is_by_hand=True))
    return calls


def _build_call(site: CallSite, dialect: Dialect) -> BuildCall:
    keywords = {keyword.name: keyword.value for keyword in site.call.keywords}
    part = site.call.args[0] if site.call.args else keywords.pop("config", None)
    recursive = keywords.get(dialect.recursive_key)
    return BuildCall(
        keys=_keys_of(site.block, part) if part else (),
        keywords=frozenset(name for name in keywords if name and name not in dialect.own_keys),
        has_positional=len(site.call.args) > 1,
        has_unknown_keywords=None in keywords or dialect.partial_key in keywords,
        is_recursive=recursive is None or (isinstance(recursive, facts.Constant) and recursive.value is True),
        is_by_hand=dialect.path_key in keywords,
    )


def _keys_of(block: CodeBlock, expression: facts.Expression) -> tuple[str, ...]:
    """Return `("model", "net")` for `cfg.model.net`, and for `part.net` after `part = cfg.model`."""
    variable, *keys = key_path(expression)
    for _ in range(_MAX_ALIASES):
        match block.local_bindings.get(variable):
            case [facts.Assign([facts.Name()], facts.Attribute() | facts.Subscript() as value)]:
                variable, *keys = *key_path(value), *keys
    while "" in keys:  # a key that is computed
        keys = keys[keys.index("") + 1 :]
    return tuple(keys)
