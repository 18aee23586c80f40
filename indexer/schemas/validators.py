"""Sums up what a config's own code does to its input, so that validation can allow for it.

Only what the code plainly shows is trusted. Anything else is taken to be able to change everything.
"""

from collections.abc import Iterator
from typing import TypeGuard

from indexer.interpreter import hierarchy
from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Class, Deferred, Function, Instance, Value
from indexer.lock.records import Effect, Validator
from indexer.schemas.inspector import Inspector, member, members, truth
from indexer.source import facts as f

_ANY = ("any",)
_INPUT_KINDS = {"str", "int", "float", "bool", "list", "tuple", "dict"}
_READS = {"get", "keys", "items", "values", "copy", "lower", "upper", "strip", "startswith", "endswith", "split"}
_INNOCENT = {
    "isinstance", "set", "list", "len", "sorted", "type", "str", "repr", "print", "warn", "any", "all", "tuple",
    "int", "float", "bool", "min", "max", "sum", "abs", "range", "enumerate", "zip", "hasattr", "callable",
}  # fmt: skip


def is_mark(value: Value) -> TypeGuard[Instance]:
    """Whether it is what `field_validator(...)` or one of its kin gave."""
    maker = dotted_name(value.of) or "" if isinstance(value, Instance) else ""
    return maker.startswith("pydantic.") and maker.endswith("_validator" if "_" in maker else ".validator")


def marks_of(m: Inspector, cls: Class, name: str) -> list[Instance]:
    """What makes a member a validator: a decorator, or the same call in an assignment."""
    if statement := cls.scope.assigned.get(name):
        match statement.value:
            case f.Call(f.Call(maker) as call, [_]) if f.dotted(maker):
                if (dotted_name(m.final(Deferred(maker, cls.scope))) or "").startswith("pydantic."):
                    return list(filter(is_mark, [m.final(Deferred(call, cls.scope))]))
    function = primary(member(cls.scope, name))
    return list(filter(is_mark, function.decorators)) if isinstance(function, Function) else []


def read_validators(m: Inspector, cls: Class) -> Iterator[Validator]:
    """A class's own validators, and those of its bases that an undecorated method takes the place of."""
    for base in [base for base in hierarchy.resolution_order(cls) if isinstance(base, Class)]:
        for name in members(base.scope):
            if not (marks := marks_of(m, base, name)):
                continue
            home = hierarchy.defining(cls, name) or base
            if base is cls or (home is not base and not marks_of(m, home, name)):
                label = name if home is cls else f"{home.definition.name}.{name}"
                yield from filter(None, (_read_validator(m, label, member(home.scope, name), mark) for mark in marks))


def _read_validator(m: Inspector, name: str, function: Value, mark: Instance) -> Validator | None:
    is_early = truth(mark.keywords.get("pre")) is not False
    mode = "before" if is_early else mark.keywords.get("mode", "after")
    if "**" in mark.keywords or (is_early and "each_item" in mark.keywords):
        mode = "unknown"
    if mode == "after":
        return None
    if (dotted_name(mark.of) or "").endswith(("model_validator", "root_validator")):
        return _model_validator(m, name, function) if mode == "before" else Validator(name, "anything")
    keys = tuple(key if isinstance(key, str) else "*" for key in mark.args)
    inputs = rewritten_inputs(m, function, 1) if mode == "before" else _ANY
    return Validator(name, "rewrites", keys, inputs) if inputs else None


def _body(m: Inspector, function: Value, position: int) -> tuple[f.Block, str] | None:
    """A function's statements, and the name of the parameter that takes the input."""
    if isinstance(function := primary(function), Function) and (parameters := function.definition.parameters):
        position = position if parameters[0].name in ("cls", "self") else 0
        body = m.library.body(function.scope.module.path or "", function.definition)
        if body is not None and position < len(parameters) and _always_leaves(body):
            return body, parameters[position].name
    return None


def _always_leaves(block: f.Block) -> bool:
    """Whether code ends in `return` or `raise`. Running off its end would replace the input with None."""
    match block[-1] if block else None:
        case f.If(arms, otherwise):
            return all(_always_leaves(inner) for inner in (*(arm.body for arm in arms), otherwise))
        case f.Try(body, handlers, otherwise):
            return all(_always_leaves(inner) for inner in ([*body, *otherwise], *(arm.body for arm in handlers)))
        case last:
            return isinstance(last, f.Exit)


def _is(node: object, name: str) -> bool:
    return isinstance(node, f.Name) and node.id == name


def _conditioned(
    block: f.Block, tests: tuple[f.Expression, ...] = ()
) -> Iterator[tuple[f.Statement, tuple[f.Expression, ...]]]:
    """Each statement, with the tests that are known to hold where it runs."""
    for statement in block:
        if isinstance(statement, f.If):
            for arm in statement.arms:
                yield f.Evaluate(arm.test), tests
                yield from _conditioned(arm.body, (*tests, arm.test))
            yield from _conditioned(statement.otherwise, tests)
        else:
            yield statement, tests


def _changes(statement: f.Statement, name: str) -> Iterator[tuple[str, f.Expression | None]]:
    """How a statement may change the input or return something else: the way, and the key if it has one."""
    for node in f.walk(statement):
        match node:
            case f.Exit("return", value) if not _is(value, name):
                yield "return", value
            case f.Exit("raise", value) if any(word.endswith(("UseDefault", "Omit")) for word in f.words(value)):
                yield "escape", None
            case f.Assign(targets, value) if _is(value, name) or name in _bound_names(targets):
                yield "escape", None
            case f.Augment(target) | f.Loop(target) if name in _bound_names([target]):
                yield "escape", None
            case f.Walrus(bound) if bound == name:
                yield "escape", None
            case f.Call(f.Attribute(owner, "setdefault" | "pop" as method), [key, *_]) if _is(owner, name):
                yield "fill" if method == "setdefault" else "set", key
            case _:
                for root, first_key in _touched_places(node):
                    if root == name:
                        yield "escape" if first_key is None else "set", first_key


def _bound_names(targets: object) -> set[str]:
    if isinstance(targets, f.Name):
        return {targets.id}
    if isinstance(targets, f.Display | f.Starred):
        return _bound_names(targets[-1])
    if isinstance(targets, list | tuple) and not isinstance(targets, f.Expression):
        return {name for target in targets for name in _bound_names(target)}
    return set()


def _touched(node: object) -> Iterator[f.Expression]:
    """What one step of code may change: what it stores into, calls a method of, or hands to other code."""
    match node:
        case f.Assign(targets):
            parts = (part for it in targets for part in (it.items if isinstance(it, f.Display) else [it]))
            yield from (part for part in parts if not isinstance(part, f.Name))
        case f.Augment(target) | f.Delete(target):
            yield target
        case f.Call(function, args, keywords) if not _is_innocent(function):
            if isinstance(function, f.Attribute):
                if function.name in _READS:
                    return
                yield function.value
            yield from (*args, *(keyword.value for keyword in keywords))


def _touched_places(node: object) -> list[tuple[str, f.Expression | None]]:
    return [place for part in _touched(node) for place in _places(part)]


def _places(expression: f.Expression | None) -> Iterator[tuple[str, f.Expression | None]]:
    """Each name that an expression reaches into, with the first key on the way: `data` and `a` for `data[a][b]`."""
    pending: list[tuple[object, f.Expression | None]] = [(expression, None)]
    while pending:
        node, key = pending.pop()
        match node:
            case f.Name(name):
                yield name, key
            case f.Subscript(owner, inner) | f.Call(f.Attribute(owner, "get" | "setdefault"), [inner, *_]):
                pending.append((owner, inner))
            case f.Attribute(owner) | f.Starred(owner) | f.Call(f.Attribute(owner)) | f.Walrus(_, owner):
                pending.append((owner, None))
            case f.Display(_, parts) | f.Chain(["or" | "and", *_], parts):
                pending += [(part, None) for part in parts]
            case f.DictDisplay(items):
                pending += [(item.value, None) for item in items]
            case f.Conditional(_, one, other):
                pending += [(one, None), (other, None)]


def _is_innocent(function: f.Expression) -> bool:
    name = f.dotted(function) or ""
    return name in _INNOCENT or name.startswith(("os.path.", "logging.", "warnings."))


def rewritten_inputs(m: Inspector, function: Value, position: int) -> tuple[str, ...]:
    """The kinds of value that a before-validator may replace."""
    if (found := _body(m, function, position)) is None:
        return _ANY
    body, name = found
    kinds = {"list", "dict"} if list(_taken_out(body, name)) else set()
    for statement, tests in _conditioned(body):
        if any(_changes(statement, name)):
            kinds.update(next((narrow for test in tests if (narrow := _narrowed(test, name))), _ANY))
    return _ANY if "any" in kinds else tuple(sorted(kinds))


def _narrowed(test: f.Expression, name: str) -> list[str]:
    match test:
        case f.Chain(["is"], [subject, f.Constant(None)]) if _is(subject, name):
            return ["none"]
        case f.Chain(["and", *_], operands):
            return next((kinds for operand in operands if (kinds := _narrowed(operand, name))), [])
        case f.Call(f.Name("isinstance"), [subject, types]) if _is(subject, name) and f.words(types) <= _INPUT_KINDS:
            named = {kind.replace("tuple", "list") for kind in f.words(types)}
            return sorted(named | {"bool"} if "int" in named else named)
    return []


def _model_validator(m: Inspector, name: str, function: Value) -> Validator | None:
    if (found := _body(m, function, 1)) is None:
        return Validator(name, "anything")
    body, data = found
    changes = [(way, key, tests) for statement, tests in _conditioned(body) for way, key in _changes(statement, data)]
    changes += [("set", key, ()) for key in _taken_out(body, data)]
    if not changes:
        return None
    if all(way == "return" and _is_filter(key, body, data) for way, key, _ in changes):
        return Validator(name, "filters")
    keys = [_key_name(key) if way in ("set", "fill") else None for way, key, _ in changes]
    if None in keys:
        return Validator(name, "anything", unless=_only_if_absent(body, data))
    effect: Effect = "fills" if all(way == "fill" for way, _, _ in changes) else "sets"
    return Validator(name, effect, tuple(sorted({key for key in keys if key})))


def _taken_out(body: f.Block, data: str) -> Iterator[f.Expression | None]:
    """The keys of values that are bound to a name and then changed through it."""
    changed = {root for node in f.walk(body) for root, _ in _touched_places(node)} - {data, "cls"}
    bindings = [node for node in f.walk(body) if isinstance(node, f.Assign | f.Walrus | f.Loop | f.Clause)]
    for node in reversed(bindings):
        if changed & ({node.name} if isinstance(node, f.Walrus) else _bound_names(node[0])):
            sources = {word.partition(".")[0] for word in f.words(node[1])}
            if data in sources:
                yield from [key for root, key in _places(node[1]) if root == data] or [None]
            changed |= sources - {data, "cls"}


def _changed_name(node: object) -> str | None:
    match node:
        case f.Assign([f.Subscript(f.Name(name))]) | f.Delete(f.Subscript(f.Name(name))):
            return name
        case f.Call(f.Attribute(f.Name(name), "pop" | "setdefault" | "update" | "append" | "extend" | "clear")):
            return name
    return None


def _key_name(key: f.Expression | None) -> str | None:
    match key:
        case f.Constant(str(text)):
            return text
        case f.Attribute(f.Name("cls"), variable):
            return f"@{variable}"
    return None


def _only_if_absent(body: f.Block, data: str) -> str:
    """The key, if all that the validator does stands under `if key not in data`."""
    match body:
        case [f.If([f.Arm(f.Chain(["not in"], [f.Constant(str(key)), owner]))], []), f.Exit("return", result)]:
            return key if _is(owner, data) and _is(result, data) else ""
    return ""


def _is_filter(value: f.Expression | None, body: f.Block, data: str) -> bool:
    """Whether a returned value is the input less the keys that are no fields, and perhaps less its nulls."""
    if isinstance(value, f.Name):
        name = value.id
        sources = [s.value for s in f.statements(body) if isinstance(s, f.Assign) and _is(s.targets[0], name)]
        value = sources[0] if len(sources) == 1 and name not in map(_changed_name, f.walk(body)) else None
    match value:
        case f.Comprehension("dict", f.Display(_, [f.Name(key), item]), [clause]):
            pair = f.Display("tuple", [f.Name(key), item])
            is_kept = item == f.Subscript(f.Name(data), f.Name(key)) or (
                clause.target == pair and f"{data}.items" in f.words(clause)
            )
            operators = {op for node in f.walk(clause.conditions) if isinstance(node, f.Chain) for op in node.operators}
            return is_kept and "cls.model_fields" in f.words(clause) and operators <= {"in", "and", "is not"}
    return False


def read_post_init(m: Inspector, cls: Class) -> Iterator[Validator]:
    """The keys that a dataclass sets for itself, and those that its helpers set in the configs nested in it."""
    if not isinstance(function := member(cls.scope, "__post_init__"), Function):
        return
    path = cls.scope.module.path or ""
    if own := _stored_keys(m.library.body(path, function.definition)):
        yield Validator("__post_init__", "sets", own)
    called = (word.removeprefix("self.") for word in function.definition.words.split() if word.startswith("self."))
    helpers = (member(home.scope, name) for name in called if (home := hierarchy.defining(cls, name)))
    static = (it for it in helpers if isinstance(it, Function) and it.binding == "static")
    if nested := _stored_keys([m.library.body(it.scope.module.path or "", it.definition) for it in static]):
        yield Validator("__post_init__", "nested", nested)


def _stored_keys(code: object) -> tuple[str, ...]:
    """The attributes that code assigns to. If it also stores under computed keys, every word that could be one."""
    nodes = list(f.walk(code))
    targets = [target for node in nodes if isinstance(node, f.Assign) for target in node.targets]
    keys = {target.name for target in targets if isinstance(target, f.Attribute)}
    if "setattr" in f.words(code) or any(map(_changed_name, nodes)):
        keys |= {it.value for it in nodes if isinstance(it, f.Constant) and isinstance(it.value, str)}
    return tuple(sorted(filter(str.isidentifier, keys)))
