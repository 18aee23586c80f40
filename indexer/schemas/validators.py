"""Sums up what a config's own code does to its input, so that validation can allow for it.

Only what the code plainly shows is trusted. Anything else is taken to be able to change everything.
"""

from collections.abc import Iterator

from indexer.interpreter import attributes
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Class, Function, Instance, Value, dotted_name, primary, truth
from indexer.lock.records import Effect, Validator
from indexer.source import facts as f

_ANY = ("any",)
_INPUT_KINDS = {"str", "int", "float", "bool", "list", "tuple", "dict"}
_READS = {"get", "keys", "items", "values", "copy", "lower", "upper", "strip", "startswith", "endswith", "split"}
_INNOCENT = {
    "isinstance",
    "set",
    "list",
    "len",
    "sorted",
    "type",
    "str",
    "repr",
    "print",
    "warn",
    "any",
    "all",
    "tuple",
}


def read_validator(m: Machine, name: str, function: Function) -> Validator | None:
    for decorator in function.decorators:
        maker = dotted_name(decorator.of) or "" if isinstance(decorator, Instance) else ""
        if not (maker.startswith("pydantic.") and maker.endswith("validator")):
            continue
        mode = "before" if truth(decorator.keywords.get("pre")) else decorator.keywords.get("mode", "after")
        if mode == "after":
            return None
        if maker.endswith(("model_validator", "root_validator")):
            return _model_validator(m, name, function) if mode == "before" else Validator(name, "anything")
        keys = tuple(key if isinstance(key, str) else "*" for key in decorator.args)
        inputs = rewritten_inputs(m, function, 1) if mode == "before" else _ANY
        return Validator(name, "rewrites", keys, inputs) if inputs else None
    return None


def _body(m: Machine, function: Value, position: int) -> tuple[f.Block, str] | None:
    """A function's statements, and the name of the parameter that takes the input."""
    if isinstance(function := primary(function), Function) and (parameters := function.definition.parameters):
        position = position if parameters[0].name in ("cls", "self") else 0
        body = m.library.body(function.scope.module.path or "", function.definition)
        if body is not None and position < len(parameters):
            return body, parameters[position].name
    return None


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
            case f.Assign(targets, value) if _is(value, name) and not isinstance(targets[0], f.Name):
                yield "escape", None
            case f.Assign() | f.Augment() | f.Delete():
                for target in node.targets if isinstance(node, f.Assign) else [node.target]:
                    while isinstance(target, f.Subscript) and not _is(target.value, name):
                        target = target.value
                    if isinstance(target, f.Subscript):
                        yield "set", target.key
                    elif name in f.words(target):
                        yield "escape", None
                if isinstance(node, f.Assign) and _is(node.value, name):
                    yield "escape", None
            case f.Call(f.Attribute(owner, method), args) if _is(owner, name) and method not in _READS:
                yield (
                    ("fill" if method == "setdefault" else "set" if method == "pop" else "escape"),
                    (args[0] if args else None),
                )
            case f.Call(function, args, keywords) if not _is_innocent(function):
                if any(_is(arg, name) for arg in (*args, *(keyword.value for keyword in keywords))):
                    yield "escape", None


def _is_innocent(function: f.Expression) -> bool:
    name = f.dotted(function) or ""
    return name in _INNOCENT or name.startswith(("os.path.", "logging.", "warnings."))


def rewritten_inputs(m: Machine, function: Value, position: int) -> tuple[str, ...]:
    """The kinds of value that a before-validator may replace."""
    if (found := _body(m, function, position)) is None:
        return _ANY
    body, name = found
    kinds: set[str] = set()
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


def _model_validator(m: Machine, name: str, function: Function) -> Validator | None:
    if (found := _body(m, function, 1)) is None:
        return Validator(name, "anything")
    body, data = found
    changes = [(way, key, tests) for statement, tests in _conditioned(body) for way, key in _changes(statement, data)]
    changes += [("set", key, ()) for key in _taken_out(body, data)] if changes or _mutates_anything(body) else []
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
    changed = {base for node in f.walk(body) if (base := _changed_name(node))} - {data}
    for node in f.walk(body):
        if isinstance(node, f.Assign | f.Walrus | f.Loop) and changed & (
            {node[0]} if isinstance(node, f.Walrus) else f.words(node[0])
        ):
            match node[1]:
                case f.Subscript(owner, key) | f.Call(f.Attribute(owner, "get"), [key, *_]) if _is(owner, data):
                    yield key
                case value if any(word.partition(".")[0] == data for word in f.words(value)):
                    yield None


def _changed_name(node: object) -> str | None:
    match node:
        case f.Assign([f.Subscript(f.Name(name))]) | f.Delete(f.Subscript(f.Name(name))):
            return name
        case f.Call(f.Attribute(f.Name(name), "pop" | "setdefault" | "update" | "append" | "extend" | "clear")):
            return name
    return None


def _mutates_anything(body: f.Block) -> bool:
    return any(map(_changed_name, f.walk(body)))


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


def read_post_init(m: Machine, cls: Class) -> Iterator[Validator]:
    """The keys that a dataclass sets for itself, and those that its helpers set in the configs nested in it."""
    if not isinstance(function := cls.scope.names.get("__post_init__"), Function):
        return
    path = cls.scope.module.path or ""
    if own := _stored_keys(m.library.body(path, function.definition)):
        yield Validator("__post_init__", "sets", own)
    called = (word.removeprefix("self.") for word in function.definition.words.split() if word.startswith("self."))
    helpers = (home.scope.names[name] for name in called if (home := attributes.defining(cls, name)))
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
