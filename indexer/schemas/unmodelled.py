"""Tells whether we understand all of a config class.

Everything here is a list of what we know of pydantic. A class that holds anything else is taken to be able to accept
anything, so that a feature we have never heard of cannot make us refuse a valid file.
"""

from collections.abc import Iterator

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, to_json
from indexer.interpreter.values import Class, External, Function, Instance, Value
from indexer.lock.records import Validator
from indexer.plumbing.codec import ABSENT
from indexer.schemas import validators
from indexer.schemas.inspector import Inspector, member, members
from indexer.schemas.options import (
    MODELLED_OPTIONS,
    PYDANTIC_DECORATORS,
    decorators_of,
    may_be_model,
    read_options,
    written_options,
)
from indexer.schemas.shapes import has_plain_body, is_config
from indexer.source import facts
from indexer.workspace.library import Library
from indexer.workspace.whole_files import walk_file

_HARMLESS_OPTIONS = {
    "title", "model_title_generator", "field_title_generator", "frozen", "use_enum_values", "validate_assignment",
    "arbitrary_types_allowed", "from_attributes", "loc_by_alias", "ignored_types", "json_schema_extra", "json_encoders",
    "revalidate_instances", "validate_default", "validate_return", "protected_namespaces", "hide_input_in_errors",
    "defer_build", "regex_engine", "validation_error_cause", "use_attribute_docstrings", "cache_strings",
    "serialize_by_alias", "ser_json_timedelta", "ser_json_temporal", "ser_json_bytes", "ser_json_inf_nan",
    "val_json_bytes", "json_schema_mode_override", "json_schema_serialization_defaults_required",
}  # fmt: skip
"""These have no bearing on which YAML a config accepts."""
_HARMLESS_MODULES = ("builtins.", "abc.", "typing.", "functools.", "contextlib.", "warnings.", "dataclasses.")
"""No decorator of these makes a validator."""
_HARMLESS_PYDANTIC_DECORATORS = {
    "computed_field",
    "field_serializer",
    "model_serializer",
    "PrivateAttr",
    "validate_call",
}
_CLASS_HOOKS = ("__init_subclass__", "__pydantic_init_subclass__", "__pydantic_on_complete__")
_METACLASS_HOOKS = ("__new__", "__call__", "__prepare__")
_RESHAPING = {
    "model_rebuild", "create_model", "rebuild_dataclass", "make_dataclass", "model_fields", "model_config",
    "__pydantic_fields__", "__pydantic_validator__", "__annotations__", "__dataclass_fields__", "setattr",
}  # fmt: skip
"""The functions and attributes by which code can change what a finished class accepts."""


def unmodelled(inspector: Inspector, cls: Class) -> Iterator[Validator]:
    """Yield a validator that may do anything, named for the first part of a config class that is not understood."""
    if not is_config(inspector, cls):
        return
    part = next(_unmodelled_parts(inspector, cls), None)
    if part:
        yield Validator(f"({part})", "anything")


def _unmodelled_parts(inspector: Inspector, cls: Class) -> Iterator[str]:
    options = written_options(inspector, cls)
    for key, value in options.items():
        if not _is_understood_option(key, value):
            yield f"the option {key}"
    for decorator, callee in decorators_of(inspector, cls):
        if not _is_harmless_decorator(inspector, decorator, callee):
            yield "a decorator"
    path = cls.scope.module.path or ""
    is_in_tree = path in inspector.library.tree.contents
    if is_in_tree and _forces_a_rebuild(inspector.library, path):
        yield "a forced rebuild in its module"

    bases = [base for base in hierarchy.resolution_order(cls)[1:] if isinstance(base, Class)]
    for base in bases:
        if any(_reshapes(inspector, member(base.scope, hook)) for hook in _CLASS_HOOKS):
            yield "a hook of a base"
    if not all(_is_harmless_metaclass(ancestor.metaclass) for ancestor in (cls, *bases)):
        yield "its metaclass"
    if cls.is_dataclass and any(_hands_down_options(inspector, base, options) for base in bases):
        yield "the options of a base"

    # A base that is a config has a record of its own. A mixin has none, so its body is judged here.
    mixins = [base for base in bases if not is_config(inspector, base)]
    may_have_validators = may_be_model(cls) or options or (is_in_tree and _imports_pydantic(inspector.library, path))
    for part in (cls, *mixins):
        if not has_plain_body(part):
            yield "a statement in its body"
        if may_have_validators:
            yield from (name for name in members(part.scope) if not _is_understood_member(inspector, part, name))


def _is_understood_option(key: str, value: Value) -> bool:
    if key in _HARMLESS_OPTIONS or key == "alias_generator":  # of which only its presence counts
        return True
    return key in MODELLED_OPTIONS and to_json(value) is not ABSENT


def _forces_a_rebuild(library: Library, path: str) -> bool:
    """Tell whether a file calls `model_rebuild(force=...)`, which follows a change to a finished class's fields."""
    if not library.holds(path, "model_rebuild"):
        return False
    for fact in walk_file(library, path, "model_rebuild"):
        if not isinstance(fact, facts.Call) or not isinstance(fact.function, facts.Attribute):
            continue
        if fact.function.name == "model_rebuild" and any(keyword.name == "force" for keyword in fact.keywords):
            return True
    return False


def _imports_pydantic(library: Library, path: str) -> bool:
    return any(statement.module.startswith("pydantic") for statement in library.sketch(path).imports)


def _hands_down_options(inspector: Inspector, base: Class, own_options: dict[str, Value]) -> bool:
    """Tell whether a base dataclass has options that matter. Whether they are inherited varies with the version."""
    if not base.is_dataclass:
        return False
    inherited = read_options(inspector, base)
    if inherited == {"extra": "ignore"}:  # which only says that pydantic builds it
        return not own_options
    return bool(inherited)


def _is_harmless_decorator(inspector: Inspector, decorator: facts.Expression, callee: Value) -> bool:
    is_unread = isinstance(callee, External) and inspector.overlay.function(callee) is None
    if not is_unread:
        return not _reshapes(inspector, getattr(callee, "function", callee))
    name = dotted_name(callee) or ""
    if name in PYDANTIC_DECORATORS:
        return True
    # `@dataclass(init=False)` leaves the constructor to a base.
    if isinstance(decorator, facts.Call) and any(keyword.name == "init" for keyword in decorator.keywords):
        return False
    return name.startswith(_HARMLESS_MODULES)


def _is_harmless_metaclass(metaclass: Value) -> bool:
    if not isinstance(metaclass, Class):
        return dotted_name(metaclass) in ("builtins.type", "abc.ABCMeta")
    for base in hierarchy.resolution_order(metaclass):
        if isinstance(base, Class) and any(hook in base.scope.names for hook in _METACLASS_HOOKS):
            return False
    return True


def _reshapes(inspector: Inspector, function: Value) -> bool:
    """Tell whether code that is handed a finished class touches what decides its input, or makes another class."""
    if not isinstance(function, Function):
        return False
    names_used = function.definition.words.replace(".", " ").split()
    if not _RESHAPING.isdisjoint(names_used):
        return True
    body = inspector.library.body(function.scope.module.path or "", function.definition)
    return any(isinstance(fact, facts.ClassDef) for fact in facts.walk(body))


def _is_understood_member(inspector: Inspector, cls: Class, name: str) -> bool:
    """Tell whether a member is known to be a validator that we read, or known to be none."""
    value = inspector.final(member(cls.scope, name))
    if name in cls.scope.annotated or name in ("model_config", "__pydantic_config__"):
        return True
    if name in cls.scope.assigned:
        if validators.marks_of(inspector, cls, name):
            return True
        if to_json(value) is not ABSENT or isinstance(value, (Class, External)):
            return True
        return isinstance(value, Instance) and not _comes_from_a_mark(value)
    if isinstance(value, Function):
        return all(map(_is_known_decorator, value.decorators))
    return True


def _comes_from_a_mark(value: Instance) -> bool:
    """Tell whether a value is what `field_validator(...)` gave, or what calling that gave."""
    maker = value.of
    if validators.is_mark(value):
        return True
    return isinstance(maker, Instance) and _comes_from_a_mark(maker)


def _is_known_decorator(decorator: Value) -> bool:
    if validators.is_mark(decorator):
        return True
    if isinstance(decorator, Instance):
        decorator = decorator.of
    name = dotted_name(decorator) or ""
    if name.startswith("pydantic."):
        return name.rpartition(".")[2] in _HARMLESS_PYDANTIC_DECORATORS
    return name.startswith(_HARMLESS_MODULES)
