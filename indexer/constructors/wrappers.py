"""Tells what the wrapper that a decorator makes does to the keywords of a call.

def timed(function):
    def wrapper(*args, **kwargs):
        kwargs.setdefault("verbose", False)
        return function(*args, **kwargs)
    return wrapper
"""

from enum import IntEnum, auto

from indexer.source import facts

_KEEPING_METHODS = ("get", "items", "keys", "values", "setdefault", "update")
"""The methods of a dict that take no key out."""


class KeywordEffect(IntEnum):
    """Of several decorators' effects, the greatest counts."""

    UNCHANGED = auto()
    MAY_ADD = auto()
    """Each keyword gets through, perhaps with another value, and more may join them."""
    UNKNOWN = auto()


def effect_of_wrapper(wrapper: facts.FunctionDef, body: facts.Block, wrapped_name: str) -> KeywordEffect:
    """Return the effect of a wrapper, which knows the decorated function as `wrapped_name`."""
    kinds = [parameter.kind for parameter in wrapper.parameters]
    # A first parameter is a method's receiver. Any other named one could keep a keyword for the wrapper itself.
    if kinds not in (["*", "**"], ["either", "*", "**"], ["positional", "*", "**"]):
        return KeywordEffect.UNKNOWN
    args, kwargs = (facts.Name(parameter.name) for parameter in wrapper.parameters[-2:])
    nodes = list(facts.walk(body))
    calls = [node for node in nodes if type(node) is facts.Call and facts.dotted(node.function) == wrapped_name]
    if not calls or not all(_passes_only(call, kwargs) for call in calls):
        return KeywordEffect.UNKNOWN

    other_mentions = _count(kwargs, nodes) - len(calls)
    own_arguments = [*(facts.Name(parameter.name) for parameter in wrapper.parameters[:-2]), facts.Starred(args)]
    hands_args_on = _count(args, nodes) == len(calls) and all(list(call.args) == own_arguments for call in calls)
    if not other_mentions and hands_args_on:
        return KeywordEffect.UNCHANGED
    if other_mentions == sum(_keeping_mentions(node, kwargs) for node in nodes):
        return KeywordEffect.MAY_ADD
    return KeywordEffect.UNKNOWN


def _passes_only(call: facts.Call, kwargs: facts.Name) -> bool:
    """Tell whether a call's only keywords are `**kwargs`."""
    return [(keyword.name, keyword.value) for keyword in call.keywords] == [(None, kwargs)]


def _count(variable: facts.Name, nodes: list[object]) -> int:
    return sum(type(node) is facts.Name and node == variable for node in nodes)


def _keeping_mentions(node: object, kwargs: facts.Name) -> int:
    """Return how many of a node's own parts are the variable, where it cannot lose a key."""
    match node:
        case facts.Call(facts.Attribute(facts.Name() as owner, method)) if method in _KEEPING_METHODS:
            return int(owner == kwargs)
        case facts.Chain(["in" | "not in"], [_, facts.Name() as owner]):
            return int(owner == kwargs)
        case facts.Assign([facts.Subscript(facts.Name() as owner)]):
            return int(owner == kwargs)
        case facts.Assign([facts.Name() as target], value) if target == kwargs and _has_all_of(value, kwargs):
            return 1
        case facts.DictItem(None, facts.Name() as spread):
            return int(spread == kwargs)
    return 0


def _has_all_of(value: facts.Expression | None, kwargs: facts.Name) -> bool:
    """Tell whether a value has every key of the variable, as `{**more, **kwargs}` has."""
    match value:
        case facts.DictDisplay(items):
            return any(item.key is None and item.value == kwargs for item in items)
        case facts.Call(facts.Attribute(owner, "items")):
            return owner == kwargs
        case facts.Call(facts.Name("dict" | "list"), [inner]):
            return _has_all_of(inner, kwargs)
        case facts.Chain(operators, operands) if set(operators) == {"+"}:
            return any(_has_all_of(operand, kwargs) for operand in operands)
    return False
