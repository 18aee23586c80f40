"""Sums up what a config's own code does to its input, as records that validation can allow for.

That code is a pydantic validator that runs before the types are checked, or a dataclass's `__post_init__`. A *mark* is
what makes a method a validator: the result of `field_validator(...)` or one of its kin.
"""

from collections.abc import Iterator
from typing import TypeGuard

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Class, Deferred, Function, Instance, Value
from indexer.lock.records import Validator
from indexer.schemas.effects import InputChange, InputFlow, changed_container, is_name
from indexer.schemas.inspector import Inspector, member, members, truth
from indexer.source import facts

_ANY_INPUT = ("any",)
_INPUT_KINDS = {"str", "int", "float", "bool", "list", "tuple", "dict"}


def is_mark(value: Value) -> TypeGuard[Instance]:
    """Tell whether a value is what `field_validator(...)` or one of its kin gave."""
    if not isinstance(value, Instance):
        return False
    maker = dotted_name(value.of) or ""
    return maker.startswith("pydantic.") and maker.endswith(("_validator", ".validator"))


def marks_of(inspector: Inspector, cls: Class, name: str) -> list[Instance]:
    """Return what makes a member a validator: decorators, or the call in `name = field_validator("x")(function)`."""
    assignment = cls.scope.assigned.get(name)
    if assignment and isinstance(assignment.value, facts.Call) and len(assignment.value.args) == 1:
        mark_call = assignment.value.function
        if isinstance(mark_call, facts.Call) and facts.dotted(mark_call.function):
            maker = dotted_name(inspector.final(Deferred(mark_call.function, cls.scope))) or ""
            if maker.startswith("pydantic."):
                mark = inspector.final(Deferred(mark_call, cls.scope))
                return [mark] if is_mark(mark) else []
    function = primary(member(cls.scope, name))
    if isinstance(function, Function):
        return [decorator for decorator in function.decorators if is_mark(decorator)]
    return []


def read_validators(inspector: Inspector, cls: Class) -> Iterator[Validator]:
    """Yield a class's own validators, and those of its bases that an undecorated method takes the place of."""
    for base in hierarchy.resolution_order(cls):
        if not isinstance(base, Class):
            continue
        for name in members(base.scope):
            marks = marks_of(inspector, base, name)
            if not marks:
                continue
            # Pydantic keeps a base's mark, and calls whichever method has that name in the end.
            home = hierarchy.defining(cls, name) or base
            is_overridden = home is not base and not marks_of(inspector, home, name)
            if base is not cls and not is_overridden:
                continue
            label = name if home is cls else f"{home.definition.name}.{name}"
            for mark in marks:
                validator = _read_validator(inspector, label, member(home.scope, name), mark)
                if validator:
                    yield validator


def _read_validator(inspector: Inspector, name: str, function: Value, mark: Instance) -> Validator | None:
    """Return the record of one validator, or None if it can only refuse."""
    mode = _mode_of(mark)
    if mode == "after":
        return None
    is_for_whole_model = (dotted_name(mark.of) or "").endswith(("model_validator", "root_validator"))
    if is_for_whole_model:
        flow = _input_flow(inspector, function, is_method=True) if mode == "before" else None
        if flow is None:
            return Validator(name, "anything")
        return _model_validator(name, flow)
    inputs: tuple[str, ...] = _ANY_INPUT
    if mode == "before":
        inputs = rewritten_inputs(inspector, function, is_method=True)
    if not inputs:
        return None
    keys = tuple(key if isinstance(key, str) else "*" for key in mark.args)
    return Validator(name, "rewrites", keys, inputs)


def _mode_of(mark: Instance) -> Value:
    """Return when a validator runs: `before`, `after`, or anything else for a mode that is not followed."""
    if "**" in mark.keywords:
        return "unknown"
    if truth(mark.keywords.get("pre")) is False:  # pydantic 1's word for `before`
        return mark.keywords.get("mode", "after")
    if "each_item" in mark.keywords:
        return "unknown"
    return "before"


def _input_flow(inspector: Inspector, function: Value, *, is_method: bool) -> InputFlow | None:
    """Return the body of a validator with the name of its input, or None if it cannot be followed."""
    function = primary(function)
    if not isinstance(function, Function):
        return None
    names = [parameter.name for parameter in function.definition.parameters]
    class_name = ""
    # Pydantic makes a class method of a validator whose first parameter is called `cls`.
    if is_method and names and (function.binding == "class" or names[0] in ("cls", "self")):
        class_name = names.pop(0)
    if not names:
        return None
    body = inspector.library.body(function.scope.module.path or "", function.definition)
    if body is None or not _always_leaves(body):
        return None
    return InputFlow(body, function.scope, names[0], class_name)


def _always_leaves(block: facts.Block) -> bool:
    """Tell whether code ends in `return` or `raise`. Running off its end would replace the input with None."""
    if not block:
        return False
    last = block[-1]
    if isinstance(last, facts.If):
        return all(_always_leaves(arm.body) for arm in last.arms) and _always_leaves(last.otherwise)
    if isinstance(last, facts.Try):
        return _always_leaves([*last.body, *last.otherwise]) and all(_always_leaves(arm.body) for arm in last.handlers)
    return isinstance(last, facts.Exit)


# Validators of one field


def rewritten_inputs(inspector: Inspector, function: Value, *, is_method: bool) -> tuple[str, ...]:
    """Return the kinds of value that a validator may replace: `str` for `if isinstance(value, str): return [value]`."""
    flow = _input_flow(inspector, function, is_method=is_method)
    if flow is None:
        return _ANY_INPUT
    kinds = set()
    if list(flow.keys_changed_by_other_names()):
        kinds = {"list", "dict"}
    for change in flow.changes():
        narrowed = _kinds_allowed_by(change.tests, flow)
        if not narrowed:
            return _ANY_INPUT
        kinds |= narrowed
    return tuple(sorted(kinds))


def _kinds_allowed_by(tests: tuple[facts.Expression, ...], flow: InputFlow) -> set[str]:
    """Return the kinds that the input can have where all of these tests hold, or nothing if they do not say."""
    for test in tests:
        kinds: set[str] = set()
        match test:
            case facts.Chain(["is"], [subject, facts.Constant(None)]) if flow.is_input(subject):
                kinds = {"none"}
            case facts.Chain(["and", *_], operands):
                kinds = _kinds_allowed_by(tuple(operands), flow)
            case facts.Call(facts.Name("isinstance"), [subject, types]) if flow.is_input(subject):
                kinds = _kinds_of_types(facts.words(types))
        if kinds:
            return kinds
    return set()


def _kinds_of_types(type_names: set[str]) -> set[str]:
    if not type_names <= _INPUT_KINDS:
        return set()
    kinds = {name.replace("tuple", "list") for name in type_names}
    if "int" in kinds:
        kinds.add("bool")
    return kinds


# Validators of a whole model


def _model_validator(name: str, flow: InputFlow) -> Validator | None:
    changes = list(flow.changes())
    changes += [InputChange("set", key) for key in flow.keys_changed_by_other_names()]
    if not changes:
        return None
    if all(change.way == "return" and _keeps_only_fields(change.subject, flow) for change in changes):
        return Validator(name, "filters")
    keys: set[str] = set()
    for change in changes:
        key = _key_name(change, flow)
        if key is None:
            return Validator(name, "anything", unless=_key_whose_absence_is_needed(flow))
        keys.add(key)
    only_fills = all(change.way == "fill" for change in changes)
    return Validator(name, "fills" if only_fills else "sets", tuple(sorted(keys - {""})))


def _key_name(change: InputChange, flow: InputFlow) -> str | None:
    """Return the one key that a change touches. `@x` is the key that the class variable `x` names."""
    key = change.subject
    if change.way not in ("set", "fill"):
        return None
    if isinstance(key, facts.Constant) and isinstance(key.value, str):
        return key.value
    if isinstance(key, facts.Attribute) and is_name(key.value, flow.class_name):
        return f"@{key.name}"
    return None


def _key_whose_absence_is_needed(flow: InputFlow) -> str:
    """Return the key, if all that the validator does stands under `if key not in data`."""
    match flow.body:
        case [facts.If([arm], []), facts.Exit("return", result)] if flow.is_input(result):
            match arm.test:
                case facts.Chain(["not in"], [facts.Constant(str(key)), owner]) if flow.is_input(owner):
                    return key
    return ""


def _keeps_only_fields(result: facts.Expression | None, flow: InputFlow) -> bool:
    """Tell whether a result is the input less the keys that are no fields, and perhaps less its nulls.

    return {key: value for key, value in data.items() if key in cls.model_fields and value is not None}
    """
    if isinstance(result, facts.Name):
        result = _only_value_of(result.id, flow.body)
    match result:
        case facts.Comprehension("dict", facts.Display(_, [facts.Name() as key, value]), [clause]):
            names_used = facts.words(clause)
            is_looked_up = value == facts.Subscript(facts.Name(flow.input_name), key)
            is_item = clause.target == facts.Display("tuple", [key, value]) and f"{flow.input_name}.items" in names_used
            operators: set[str] = set()
            for fact in facts.walk(clause.conditions):
                if isinstance(fact, facts.Chain):
                    operators.update(fact.operators)
            tests_fields = f"{flow.class_name}.model_fields" in names_used and operators <= {"in", "and", "is not"}
            return (is_looked_up or is_item) and tests_fields
    return False


def _only_value_of(name: str, body: facts.Block) -> facts.Expression | None:
    """Return what a variable is set to, if that happens once and nothing changes the value later."""
    assigned = []
    for statement in facts.statements(body):
        if isinstance(statement, facts.Assign) and is_name(statement.targets[0], name):
            assigned.append(statement.value)
    if len(assigned) != 1 or name in map(changed_container, facts.walk(body)):
        return None
    return assigned[0]


# Dataclasses


def read_post_init(inspector: Inspector, cls: Class) -> Iterator[Validator]:
    """Yield the keys that a dataclass sets for itself, and those that its helpers set in the configs nested in it."""
    post_init = member(cls.scope, "__post_init__")
    if not isinstance(post_init, Function):
        return
    own_keys = _stored_keys([inspector.library.body(cls.scope.module.path or "", post_init.definition)])
    if own_keys:
        yield Validator("__post_init__", "sets", own_keys)
    helper_bodies = []
    for helper in _static_methods_called(cls, post_init):
        helper_bodies.append(inspector.library.body(helper.scope.module.path or "", helper.definition))
    nested_keys = _stored_keys(helper_bodies)
    if nested_keys:
        yield Validator("__post_init__", "nested", nested_keys)


def _static_methods_called(cls: Class, method: Function) -> Iterator[Function]:
    """Yield the static methods that a method names on `self`. They have no `self`, so they work on other configs."""
    if not method.definition.parameters:
        return
    receiver = method.definition.parameters[0].name
    for word in method.definition.words.split():
        owner, _, name = word.partition(".")
        home = hierarchy.defining(cls, name) if owner == receiver else None
        if home:
            helper = member(home.scope, name)
            if isinstance(helper, Function) and helper.binding == "static":
                yield helper


def _stored_keys(bodies: list[facts.Block | None]) -> tuple[str, ...]:
    """Return the attributes that code assigns to. If it also stores under computed keys, every text that may be one."""
    keys: set[str] = set()
    texts = set()
    has_computed_keys = "setattr" in facts.words(bodies)
    for fact in facts.walk(bodies):
        if isinstance(fact, facts.Assign):
            keys.update(target.name for target in fact.targets if isinstance(target, facts.Attribute))
        if isinstance(fact, facts.Constant) and isinstance(fact.value, str):
            texts.add(fact.value)
        if changed_container(fact):
            has_computed_keys = True
    if has_computed_keys:
        keys |= texts
    return tuple(sorted(key for key in keys if key.isidentifier()))
