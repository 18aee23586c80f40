"""Whatever the code, the interpreter neither fails nor hangs, and goes on with the next statement."""

import random
import textwrap

import pytest
from interpreter.simulate import import_main, result_of
from kit import seeds, write

from indexer.interpreter.models import MODELS
from indexer.interpreter.state import STEPS

ODD = {
    "an empty loop without end": "while True: pass",
    "an iterator without end": """
        class Forever:
            def __iter__(self): return self
            def __next__(self): return 1
        items = list(Forever())
    """,
    "a list that grows as it is read": """
        items = [1]
        for item in items: items.append(item)
    """,
    "recursion without end": """
        def f(n): return f(n + 1) + f(n + 2)
        f(0)
    """,
    "recursion that only the environment ends": """
        import os
        def f(name): return f(name + "a") + f(name + "b") if os.getenv(name) else ""
        f("")
    """,
    "a hook that calls itself": """
        class A:
            def __getattr__(self, name): return self.other
        A().x
    """,
    "a list that holds itself": """
        import copy
        a = []
        a.append(a)
        b = copy.deepcopy(a)
        x = a == b, str(a), sorted([a, b])
    """,
    "a tuple that doubles": """
        t = (int,)
        for _ in range(99): t = (t, t)
        x = isinstance(1, t), t is t[0]
        y = {t: 1}
    """,
    "an unknown that doubles": """
        import os
        a = b = os.getenv("A")
        for _ in range(99): a, b = a + a, b + b
        if a:
            if b: x = 1
    """,
    "text that doubles": """
        text = 'a'
        for _ in range(99): text += text
    """,
    "huge numbers": "x = 9 ** 9 ** 9, 1 << 10 ** 9, round(1, -10 ** 9), [0] * 10 ** 30, [1][10 ** 30], range(10 ** 30)",
    "huge formats": "x = f'{1:999999999}', '%999999999d' % 1, '{:{}}'.format(1, 10 ** 9), 'a'.zfill(10 ** 9)",
    "a slice as a key": """
        table = {}
        table[1:2] = 3
        x = table[1:2], slice([], {}) in table, [1][::0], 'a'['b':]
    """,
    "patterns that backtrack": """
        import re
        text = "a" * 60
        x = [re.match(pattern, text) for pattern in ("(a*)*b", "(a?a?)*b", "(a|a)" * 60 + "b", "a*" * 30 + "b", "(){999999999}")]
    """,
    "a product of products": """
        import itertools
        x = list(itertools.product(range(99), repeat=19))
    """,
    "a class with a thousand bases": "A = type('A', tuple(type('B', (), {}) for _ in range(1000)), {})",
    "a metaclass that calls its class again": """
        class M(type):
            def __call__(cls): return cls()
        class A(metaclass=M): pass
        A()
    """,
}
ARGUMENTS = [
    *("None", "True", "0", "-1", "10 ** 30", "1.5", "''", "'a'", "'{0.x}%('", "()", "(1, 'a')", "[]", "[[1], 2]", "{}", "{1}"),
    *("{'a': A}", "slice(1, 'a')", "A", "A()", "Kind", "Kind.ONE", "f", "os", "int", "iter([1])", "Path(__file__)", "__file__"),
    *("os.getenv('A')", "outside.thing", "outside.make()", "(1 if os.getenv('A') else 'a')", "*outside.things", "ValueError()"),
]  # fmt: skip
KEYWORDS = ["", "", "", "key=f", "context=1", "**outside.options"]
PRELUDE = """
import enum, os, outside
from pathlib import Path
class A: pass
class Kind(enum.Enum): ONE = 1
def f(*args): return args
"""


@pytest.mark.parametrize("name", ODD)
def test_odd_code_ends_only_its_own_statement(name, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.interpreter.machine.STEPS", STEPS // 10)
    write({"main.py": textwrap.dedent(ODD[name]) + "\nresult = 'reached'\n"}, tmp_path)
    assert result_of(*import_main(tmp_path)) == "reached"


@pytest.mark.parametrize("seed", seeds(1))
def test_every_model_takes_any_arguments(seed, tmp_path):
    rng = random.Random(seed)
    lines = [PRELUDE, *sorted({f"import {name.partition('.')[0]}" for name in MODELS})]
    for name in sorted(MODELS):
        for count in (0, 1, 1, 2, 2, 3):
            arguments = [*rng.choices(ARGUMENTS, k=count), rng.choice(KEYWORDS)]
            lines.append(f"[*{name}({', '.join(filter(None, arguments))})]")
    write({"main.py": "\n".join([*lines, "result = 'reached'\n"])}, tmp_path)
    assert result_of(*import_main(tmp_path)) == "reached"


def test_a_slip_in_a_model_is_noted_and_ends_only_its_statement(tmp_path, monkeypatch):
    monkeypatch.setattr(MODELS["builtins.bool"], "run", lambda context, args, keywords: args[5])
    write({"main.py": "bool(1)\n"}, tmp_path)
    with pytest.raises(AssertionError, match="IndexError"):
        import_main(tmp_path)


def test_a_loop_of_imports_is_not_cut_short_by_the_work_between_them(tmp_path):
    main = f"""
        import importlib
        def load():
            for number in range(30):
                importlib.import_module(f"part{{number}}")
                for _ in range({STEPS // 40}): pass
            return "loaded"
        result = load()
    """
    write({"main.py": main, **{f"part{number}.py": "" for number in range(30)}}, tmp_path)
    assert result_of(*import_main(tmp_path)) == "loaded"
