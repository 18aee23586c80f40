"""Whatever a Python config holds, reading it neither fails nor hangs, and what we claim to know is what Python gives."""

import contextlib
import copy
import json
import random
import warnings

import pytest
from kit import seeds

from indexer.configs import operations
from indexer.configs.loading import FileAccess
from indexer.configs.tree import ConfigTable, Imported, UnknownValue, to_json
from indexer.frameworks.openmmlab.loading import PythonConfigLoader

BASE = b"rate = 0.1\nmodel = dict(type='Net', parts=[dict(size=1), dict(size=2)], norm=None)\n"
START = "import copy\na = [1, 2]\nb = dict(x=1, y=[3])\nc = 'text'\n"
ATOMS = ["a", "b", "c", "0", "1", "-2", "0.5", "None", "True", "'x'", "'y'", "''", "[]", "()", "{}", "b['y']"]
EXPRESSIONS = [
    *(f"(@ {sign} @)" for sign in ("+", "-", "*", "/", "//", "%", "|", "<<", "==", "<", "in", "not in", "and", "or")),
    *(f"{name}(@)" for name in "list tuple dict len str int bool sorted sum max min copy.copy copy.deepcopy".split()),
    *("[@, @]", "(@, @)", "[*@, @]", "dict(x=@, y=@)", "dict(@, x=@)", "{@: @}", "{**@, 'x': @}", "(@ if @ else @)"),
    *("(@)[@]", "(@)[@:@]", "(not @)", "(@ is None)", 'f"{@}"', "list(zip(@, @))", "list(enumerate(@))", "{@}"),
    *("[@ for i in @]", "[i for i in @ if @]", "{i: @ for i in @}", "list(range(@))", "(@).get(@)", "(@).pop(@)"),
    *("(@).copy()", "list((@).items())", "(@).join(@)", "(@).format(@)", "(@).index(@)", "(@).setdefault(@, @)"),
    *("(lambda: @)()", "(@ < @ < @)", "isinstance(@, list)"),
]
STATEMENTS = [
    *("a = @", "b = @", "c = @", "a += @", "a *= 2", "b |= @", "a, c = @", "a[@] = @", "b[@] = @", "del b[@]"),
    *("a.append(@)", "a.extend(@)", "a.insert(@, @)", "a.reverse()", "b.update(@)", "b.update(x=@)", "b.clear()"),
    *("if @:\n    a = @\nelse:\n    b = @", "for c in @:\n    a = [a, c]", "for c in @:\n    if @: break\n    a = c"),
    *("def f(x):\n    x.append(1)\nf(@)", "try:\n    a = @\nexcept Exception:\n    b = @", "assert @ or 1"),
]
ODD = [
    *("_base_", "_base_.model", "_base_.model.parts", "{{_base_.rate}}", "{{_base_.no}}", "'{{$A:1}}'", "model"),
    *("10**400", "1e999", "b'x'", "1j", "...", "range(10**30)", "'\\ud800'", "dict(_delete_=True)", "copy", "unset"),
]


def program(rng, atoms):
    def fill(text, depth):
        first, *rest = text.split("@")
        choices = (rng.choice(EXPRESSIONS if depth and rng.random() < 0.5 else atoms) for _ in rest)
        return first + "".join(fill(choice, depth - 1) + part for choice, part in zip(choices, rest, strict=True))

    return [fill(rng.choice(STATEMENTS), 2) + "\n" for _ in range(12)]


def load(data):
    return PythonConfigLoader(FileAccess({"/config.py": data, "/base.py": BASE}.get)).load("/config.py")


def run(text):
    """The variables, or None if Python refuses the text."""
    names = {}
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(text, names)
        return copy.deepcopy({name: names[name] for name in "abc"})
    return None


def agrees(ours, real):
    if isinstance(ours, UnknownValue | Imported) or (type(ours) is list and operations.GAP in ours):
        return True
    if type(ours) is ConfigTable:
        known = [key for key in ours if not isinstance(ours[key], UnknownValue)]
        has_the_keys = type(real) is dict and (ours.is_open or list(ours) == list(real))
        return has_the_keys and all(key in real and agrees(ours[key], real[key]) for key in known)
    if type(ours) in (list, tuple):
        return type(ours) is type(real) and len(ours) == len(real) and all(map(agrees, ours, real))
    return ours == real


@pytest.mark.parametrize("seed", seeds(10))
def test_what_is_worked_out_is_what_python_gives(seed):
    rng = random.Random(seed)
    for _ in range(10):
        text = START
        for statement in program(rng, ATOMS):
            real = run(text + statement)
            if real is None or "{{" in statement or "..." in repr(real):
                continue
            config = load((text + statement).encode())
            assert config.error is None, text + statement
            assert all(agrees(config.values.get(name, UnknownValue()), real[name]) for name in real), text + statement
            # What is changed through an unknown value is not followed.
            if operations.is_plain(config.values.without("copy", "f")):
                text += statement


@pytest.mark.parametrize(
    "code",
    [
        "assert a.pop()",
        "c: a.pop() = 1",
        "c: a.pop()",
        "b[a.pop()]: int",
        "b['y'][a.pop() - 2] += 1",
        "def f(x=a.pop()): pass",
        "c = lambda x=a.pop(): x",
        "class C:\n    a.pop()",
        "def f(g): a.pop()\n@f\ndef g(): pass",
        "def f(): a.pop()\ntry:\n    f()\nfinally:\n    pass",
        "(lambda: a.pop())()",
        "c = 0 < a.pop() < 5",
        "c = {a.pop()}",
        "(a if id(0) else []).pop()",
        "def f(x): x.pop()\nf((lambda: a)())",
        "c = id(0) and a.pop()",
        "c = a.pop() if id(0) else 0",
        "c = [a.pop() for _ in {1}]",
        "c = [a.pop()].index(len(a) + 1) + [len(a)].count(a.pop())",
    ],
)
def test_a_change_is_not_missed_wherever_it_is_made(code):
    values, real = load((START + code).encode()).values, run(START + code)
    assert real["a"] != [1, 2]
    assert all(agrees(values[name], real[name]) for name in "abc")


@pytest.mark.parametrize(
    "code",
    [
        "assert len(a) == 2 and hasattr(a, 'pop'), a.pop()",
        "def f(): a.pop()",
        "class C:\n    def f(self): a.pop()",
        "c = a if id(0) else 0 < len(a) < 5",
        "c = [a for a, _ in {(1, 2)}]",
    ],
)
def test_code_that_changes_nothing_costs_no_knowledge(code):
    assert load((START + code).encode()).values["a"] == [1, 2]


@pytest.mark.parametrize("seed", seeds(10))
def test_an_odd_or_damaged_config_gives_values_or_a_cause(seed):
    rng = random.Random(seed)
    for _ in range(60):
        lines = program(rng, ATOMS + ODD)[: rng.randint(1, 4)]
        data = bytearray(f"_base_ = 'base.py'\n{START}{''.join(lines)}model = {rng.choice('abc')}".encode())
        for _ in range(rng.choice([0, 0, 0, 1, 3])):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 3)] = rng.choice([b"", b"\0", b"\xff", b"\r", b"\f", b"\t", "é".encode()])
        config = load(bytes(data))
        assert config.error.problem if config.error else json.dumps(to_json(config.values)), data
