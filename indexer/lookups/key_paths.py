"""Reads names and keys off a single node: what it spells, and which keys it puts into a mapping or takes out."""

from collections.abc import Iterator

from indexer.source import facts


def text_of(node: object) -> str | None:
    """Return the value of a string constant, and None for any other node."""
    return node.value if isinstance(node, facts.Constant) and isinstance(node.value, str) else None


def last_name(node: object) -> str:
    """Return `c` for the variable `c` and for the attribute `a.b.c`, and the empty string for any other node."""
    if isinstance(node, facts.Name):
        return node.id
    return node.name if isinstance(node, facts.Attribute) else ""


def key_path(node: facts.Expression) -> tuple[str, ...]:
    """Return `("config", "model", "name")` for `config["model"].name`. A part that is computed is the empty string."""
    match node:
        case facts.Attribute(owner, name):
            return (*key_path(owner), name)
        case facts.Subscript(owner, key):
            return (*key_path(owner), text_of(key) or "")
    return (last_name(node),)


def keys_removed(node: object) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield the key path and the site of each key that a node takes out of a mapping."""
    match node:
        case facts.Call(facts.Attribute(owner, "pop"), [key, *_]) | facts.Call(facts.Name("delattr"), [owner, key]):
            yield (*key_path(owner), text_of(key) or ""), node.site
        case facts.Delete(deleted):
            for target in _targets(deleted):
                if isinstance(target, (facts.Subscript, facts.Attribute)):
                    sites = [part.site for part in facts.walk(target) if isinstance(part, facts.Constant)]
                    yield key_path(target), max(sites, default=-1)


def keys_stored(node: object) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield the key path and the site of each store that a node makes."""
    match node:
        case facts.Assign(targets, value) if value is not None:
            for assigned in targets:
                yield from ((key_path(target), node.site) for target in _targets(assigned))
        case facts.Call(facts.Attribute(owner, "setdefault"), [key, *_]):
            yield (*key_path(owner), text_of(key) or ""), node.site
        case facts.Call(facts.Name("setattr"), [owner, key, _]):
            yield (*key_path(owner), text_of(key) or ""), node.site
        case facts.Call(facts.Attribute(_, "update"), [owner, facts.Constant(str(dotted)), _, *_]):
            yield (*key_path(owner), *dotted.split(".")), node.site  # `Configs.update(config, "model.name", value)`
        case facts.Call(facts.Attribute(owner, "update"), arguments, keywords):
            for part in facts.walk([arguments, keywords]):
                if isinstance(part, facts.Keyword):
                    yield (*key_path(owner), part.name or ""), node.site
                elif isinstance(part, facts.DictItem):
                    yield (*key_path(owner), text_of(part.key) or ""), node.site


def _targets(target: facts.Expression) -> Iterator[facts.Expression]:
    """Yield `a.x` and `b.y` for the target `a.x, b.y`."""
    if isinstance(target, facts.Display):
        for item in target.items:
            yield from _targets(item)
    else:
        yield target


def variables_stored_under(body: facts.Block) -> Iterator[str]:
    """Yield the `key` of each `mapping[key] = value` and `setattr(owner, key, value)` in some code."""
    for node in facts.walk(body):
        match node:
            case facts.Assign([facts.Subscript(_, facts.Name(key))]):
                yield key
            case facts.Call(facts.Name("setattr"), [_, facts.Name(key), _]):
                yield key
