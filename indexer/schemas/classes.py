"""What a config class says of its input as a whole: its options, and whether we understand all of it.

Everything here is a list of what we know. A class that holds anything else is taken to be able to accept anything.
"""

from collections.abc import Iterator

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, to_json
from indexer.interpreter.values import Class, Deferred, Dict, External, Function, Instance, Partial, Value
from indexer.lock.members import PYDANTIC_BASES
from indexer.lock.records import Validator
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas import validators
from indexer.schemas.inspector import Inspector, member, members
from indexer.schemas.shapes import has_plain_body, is_config
from indexer.source import facts as f

_OPTIONS = {
    "extra", "populate_by_name", "validate_by_name", "validate_by_alias", "strict", "alias_generator", "allow_inf_nan",
    "coerce_numbers_to_str", "str_strip_whitespace", "str_to_lower", "str_to_upper", "str_min_length", "str_max_length",
}  # fmt: skip
_HARMLESS_OPTIONS = {
    "title", "model_title_generator", "field_title_generator", "frozen", "use_enum_values", "validate_assignment",
    "arbitrary_types_allowed", "from_attributes", "loc_by_alias", "ignored_types", "json_schema_extra", "json_encoders",
    "revalidate_instances", "validate_default", "validate_return", "protected_namespaces", "hide_input_in_errors",
    "defer_build", "regex_engine", "validation_error_cause", "use_attribute_docstrings", "cache_strings",
    "serialize_by_alias", "ser_json_timedelta", "ser_json_temporal", "ser_json_bytes", "ser_json_inf_nan",
    "val_json_bytes", "json_schema_mode_override", "json_schema_serialization_defaults_required",
}  # fmt: skip
_PYDANTIC_DECORATORS = ("pydantic.dataclasses.dataclass", "pydantic.with_config", "pydantic.config.with_config")
_HARMLESS_HOMES = ("builtins.", "abc.", "typing.", "functools.", "contextlib.", "warnings.", "dataclasses.")
_HARMLESS_MARKS = {"computed_field", "field_serializer", "model_serializer", "PrivateAttr", "validate_call"}
_CLASS_HOOKS = ("__init_subclass__", "__pydantic_init_subclass__", "__pydantic_on_complete__")
_REBUILD = r"model_rebuild\(\s*force"
_RESHAPING = {
    "model_rebuild", "create_model", "rebuild_dataclass", "make_dataclass", "model_fields", "model_config",
    "__pydantic_fields__", "__pydantic_validator__", "__annotations__", "__dataclass_fields__", "setattr",
}  # fmt: skip


def read_options(m: Inspector, cls: Class) -> dict[str, Json]:
    found = {key: to_json(value) for key, value in _written_options(m, cls).items() if key in _OPTIONS}
    return {key: (("allow" if key == "extra" else True) if value is ABSENT else value) for key, value in found.items()}


def _written_options(m: Inspector, cls: Class) -> dict[str, Value]:
    """Each option that the class itself sets. `**` stands for some that cannot be read."""
    given: dict[str, Value] = {}
    if isinstance(nested := m.final(member(cls.scope, "Config")), Class):
        for base in reversed(hierarchy.resolution_order(nested)):
            names = members(base.scope) if isinstance(base, Class) else {"**": True}
            given |= {key: value for key, value in names.items() if not key.startswith("__")}
    if not _is_model(cls):
        given = {}
    if "model_config" in cls.scope.names:
        given |= _as_options(m.final(member(cls.scope, "model_config")))
    # A dataclass that has `extra` among its options is one that pydantic builds.
    if "__pydantic_config__" in cls.scope.names:
        given |= {"extra": "ignore"} | _as_options(m.final(member(cls.scope, "__pydantic_config__")))
    for node, callee in _decorators(m, cls) if cls.is_dataclass else ():
        if dotted_name(callee) in _PYDANTIC_DECORATORS:
            given.setdefault("extra", "ignore")
            call = _value_of(m, cls, node)
            if isinstance(call, Instance | Partial):
                config = call.args[0] if call.args else call.keywords.get("config")
                given |= {key: value for key, value in call.keywords.items() if key in (*_OPTIONS, "**")}
                given |= {} if config is None else _as_options(config)
            elif isinstance(node, f.Call):
                given["**"] = True
    if _is_model(cls):
        given |= {key: value for key, value in cls.keywords.items() if key in _OPTIONS}
        if any(keyword.name is None for keyword in cls.definition.keywords):
            given["**"] = True
    return given


def _as_options(config: Value) -> dict[str, Value]:
    if not isinstance(config, Dict):
        return {"**": True}
    return config.named() | ({"**": True} if config.gap else {})


def _is_model(cls: Class) -> bool:
    """Whether it is, or through a base that we have not read may be, a pydantic model."""
    return any(dotted_name(base) in PYDANTIC_BASES for base in hierarchy.resolution_order(cls)) or (
        not hierarchy.is_fully_read(cls)
    )


def _value_of(m: Inspector, cls: Class, node: f.Expression) -> Value:
    return m.final(Deferred(node, cls.scope.parent or cls.scope))


def _decorators(m: Inspector, cls: Class) -> Iterator[tuple[f.Expression, Value]]:
    """Each decorator, with what it calls. Nothing is called again, since that might register the class twice."""
    for decorator in cls.definition.decorators:
        node = decorator.value
        callee = node.function if isinstance(node, f.Call) else node
        yield node, _value_of(m, cls, callee) if f.dotted(callee) else None


def unmodelled(m: Inspector, cls: Class) -> Iterator[Validator]:
    """A validator that may do anything, named for the first part of a config class that we do not understand."""
    if is_config(m, cls) and (part := next(_unmodelled_parts(m, cls), None)):
        yield Validator(f"({part})", "anything")


def _unmodelled_parts(m: Inspector, cls: Class) -> Iterator[str]:
    options = _written_options(m, cls)
    for key, value in options.items():
        is_read = key in _OPTIONS and (key == "alias_generator" or to_json(value) is not ABSENT)
        if not is_read and key not in _HARMLESS_OPTIONS:
            yield f"the option {key}"
    if not all(_is_harmless_decorator(m, node, callee) for node, callee in _decorators(m, cls)):
        yield "a decorator"
    contents, path = m.library.tree.contents, cls.scope.module.path or ""
    if path in contents and contents.find(path, _REBUILD):
        yield "a forced rebuild in its module"
    lineage = [base for base in hierarchy.resolution_order(cls) if isinstance(base, Class)]
    if any(_reshapes(m, member(base.scope, hook)) for base in lineage[1:] for hook in _CLASS_HOOKS):
        yield "a hook of a base"
    if any(not _is_harmless_metaclass(base.metaclass) for base in lineage):
        yield "its metaclass"
    if cls.is_dataclass and any(_is_configured(m, base, options) for base in lineage[1:] if base.is_dataclass):
        yield "the options of a base"  # whether a dataclass inherits them depends on pydantic's version
    for part in [cls, *(base for base in lineage[1:] if not is_config(m, base))]:
        if not has_plain_body(part):
            yield "a statement in its body"
        if _is_model(cls) or options or (path in contents and contents.holds(path, "pydantic")):
            yield from (name for name in members(part.scope) if not _is_understood(m, part, name))


def _is_configured(m: Inspector, base: Class, own: dict[str, Value]) -> bool:
    inherited = read_options(m, base)
    return bool(inherited) and (inherited != {"extra": "ignore"} or not own)


def _is_harmless_decorator(m: Inspector, node: f.Expression, callee: Value) -> bool:
    if isinstance(callee, External) and m.overlay.function(callee) is None:
        name = dotted_name(callee) or ""
        keywords = {keyword.name for keyword in node.keywords} if isinstance(node, f.Call) else set()
        return name in _PYDANTIC_DECORATORS or (name.startswith(_HARMLESS_HOMES) and "init" not in keywords)
    return not _reshapes(m, getattr(callee, "function", callee))


def _is_harmless_metaclass(maker: Value) -> bool:
    if isinstance(maker, Class):
        lineage = [base for base in hierarchy.resolution_order(maker) if isinstance(base, Class)]
        return not any(name in base.scope.names for base in lineage for name in ("__new__", "__call__", "__prepare__"))
    return dotted_name(maker) in ("builtins.type", "abc.ABCMeta")


def _reshapes(m: Inspector, function: Value) -> bool:
    """Whether code that is handed a finished class touches what decides its input, or makes another class."""
    if not isinstance(function, Function):
        return False
    if not _RESHAPING.isdisjoint(function.definition.words.replace(".", " ").split()):
        return True
    body = m.library.body(function.scope.module.path or "", function.definition)
    return any(isinstance(node, f.ClassDef) for node in f.walk(body))


def _is_understood(m: Inspector, cls: Class, name: str) -> bool:
    """Whether a member is known to be a validator that we read, or known to be none."""
    value = m.final(member(cls.scope, name))
    if name in cls.scope.annotated or name in ("model_config", "__pydantic_config__"):
        return True
    if name in cls.scope.assigned:
        if validators.marks_of(m, cls, name):
            return True
        is_data = to_json(value) is not ABSENT or isinstance(value, Class | External)
        return is_data or (isinstance(value, Instance) and not _comes_from_a_mark(value))
    return not isinstance(value, Function) or all(map(_is_known_mark, value.decorators))


def _comes_from_a_mark(value: Instance) -> bool:
    """Whether it is a validator's mark, or what calling one gave."""
    return validators.is_mark(value) or (isinstance(value.of, Instance) and _comes_from_a_mark(value.of))


def _is_known_mark(decorator: Value) -> bool:
    name = dotted_name(decorator.of if isinstance(decorator, Instance) else decorator) or ""
    is_pydantic = name.startswith("pydantic.") and name.rpartition(".")[2] in _HARMLESS_MARKS
    return is_pydantic or name.startswith(_HARMLESS_HOMES) or validators.is_mark(decorator)
