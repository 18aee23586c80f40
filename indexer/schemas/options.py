"""Reads the options of a config class, in each of the places where pydantic lets them be written.

class A(BaseModel, strict=True):
    model_config = ConfigDict(extra="forbid")

    class Config:
        populate_by_name = True

@pydantic.dataclasses.dataclass(config=ConfigDict(extra="forbid"))
class B: ...
"""

from collections.abc import Iterator

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, to_json
from indexer.interpreter.values import Class, Deferred, Dict, Instance, Partial, Value
from indexer.lock.members import PYDANTIC_BASES
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas.inspector import Inspector, member, members
from indexer.source import facts

MODELLED_OPTIONS = {
    "extra", "populate_by_name", "validate_by_name", "validate_by_alias", "strict", "alias_generator", "allow_inf_nan",
    "coerce_numbers_to_str", "str_strip_whitespace", "str_to_lower", "str_to_upper", "str_min_length", "str_max_length",
}  # fmt: skip
"""The options that the lockfile keeps, because validation follows them."""
PYDANTIC_DECORATORS = ("pydantic.dataclasses.dataclass", "pydantic.with_config", "pydantic.config.with_config")
_UNREAD = "**"
"""The key that stands for some options that cannot be read."""


def read_options(inspector: Inspector, cls: Class) -> dict[str, Json]:
    """Return the options of a class for its record. One whose value is not known counts as switched on."""
    options = {}
    for key, value in written_options(inspector, cls).items():
        if key not in MODELLED_OPTIONS:
            continue
        data = to_json(value)
        if data is ABSENT:
            data = "allow" if key == "extra" else True
        options[key] = data
    return options


def written_options(inspector: Inspector, cls: Class) -> dict[str, Value]:
    """Return each option that the class itself sets, without those that it inherits."""
    options: dict[str, Value] = {}
    nested_config = inspector.final(member(cls.scope, "Config"))
    if isinstance(nested_config, Class) and may_be_model(cls):
        options |= _from_nested_class(nested_config)
    if "model_config" in cls.scope.names:
        options |= _from_dict(inspector.final(member(cls.scope, "model_config")))
    # `extra` among the options of a dataclass is what marks it as one that pydantic builds.
    if "__pydantic_config__" in cls.scope.names:
        options["extra"] = "ignore"
        options |= _from_dict(inspector.final(member(cls.scope, "__pydantic_config__")))
    if cls.is_dataclass:
        for decorator, callee in decorators_of(inspector, cls):
            if dotted_name(callee) in PYDANTIC_DECORATORS:
                options.setdefault("extra", "ignore")
                options |= _from_decorator(inspector, cls, decorator)
    if may_be_model(cls):
        options |= {key: value for key, value in cls.keywords.items() if key in MODELLED_OPTIONS}
        if any(keyword.name is None for keyword in cls.definition.keywords):
            options[_UNREAD] = True
    return options


def may_be_model(cls: Class) -> bool:
    """Tell whether a class is a pydantic model, or may be one through a base that we have not read."""
    if any(dotted_name(base) in PYDANTIC_BASES for base in hierarchy.resolution_order(cls)):
        return True
    return not hierarchy.is_fully_read(cls)


def decorators_of(inspector: Inspector, cls: Class) -> Iterator[tuple[facts.Expression, Value]]:
    """Yield each decorator of a class, with what it calls. Nothing is called, as that might register it twice."""
    for decorator in cls.definition.decorators:
        callee = decorator.value
        if isinstance(callee, facts.Call):
            callee = callee.function
        if facts.dotted(callee):
            yield decorator.value, _value_beside(inspector, cls, callee)
        else:
            yield decorator.value, None


def _value_beside(inspector: Inspector, cls: Class, expression: facts.Expression) -> Value:
    """Return the value of an expression in the scope that holds a class."""
    return inspector.final(Deferred(expression, cls.scope.parent or cls.scope))


def _from_nested_class(config: Class) -> dict[str, Value]:
    options: dict[str, Value] = {}
    for base in reversed(hierarchy.resolution_order(config)):
        if isinstance(base, Class):
            options |= {key: value for key, value in members(base.scope).items() if not key.startswith("__")}
        else:
            options[_UNREAD] = True
    return options


def _from_decorator(inspector: Inspector, cls: Class, decorator: facts.Expression) -> dict[str, Value]:
    call = _value_beside(inspector, cls, decorator)
    if not isinstance(call, (Instance, Partial)):
        if isinstance(decorator, facts.Call):
            return {_UNREAD: True}
        return {}
    options = {key: value for key, value in call.keywords.items() if key in MODELLED_OPTIONS or key == _UNREAD}
    config = call.args[0] if call.args else call.keywords.get("config")
    if config is not None:
        options |= _from_dict(config)
    return options


def _from_dict(config: Value) -> dict[str, Value]:
    if not isinstance(config, Dict):
        return {_UNREAD: True}
    if config.gap:
        return config.named() | {_UNREAD: True}
    return config.named()
