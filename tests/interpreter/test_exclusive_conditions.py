"""Two conditions are taken to exclude each other only if they do, and the usual ways to write such a pair are seen."""

import itertools
import random

import pytest
from interpreter.simulate import import_main
from kit import seeds, write


def exclusive_pairs(conditions, directory):
    """Return the pairs of conditions whose guards exclude each other. Each condition guards a store of its own."""
    lines = ["from outside import a, b, major, parse, version", "TABLE = {}"]
    lines += [f"if {condition}: TABLE[{condition!r}] = 1" for condition in conditions]
    write({"main.py": "\n".join(lines)}, directory)
    machine, _ = import_main(directory)
    pairs = set()
    for first, second in itertools.permutations(machine.trace.stores, 2):
        if any(one.excludes(other) for one, other in itertools.product(first.at.guards, second.at.guards)):
            pairs.add((first.key, second.key))
    return pairs


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("major >= 2", "major < 2"),
        ("2 <= major", "major < 2"),
        ("major >= 3", "major <= 2"),
        ("major == 1", "major == 2"),
        ("major == 1", "major > 1"),
        ("version >= (2, 0)", "version < (1, 13)"),
        ("parse(version) > parse('2.0')", "parse(version) < parse('2.0')"),
        ("'cpu' == version", "version == 'cuda'"),
        ("a and major >= 2", "a and major < 2"),
        ("a and b", "not a"),
        ("not (a or b)", "b"),
    ],
)
def test_these_exclude_each_other(first, second, tmp_path):
    assert exclusive_pairs([first, second], tmp_path) == {(first, second), (second, first)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("major >= 2", "major <= 2"),
        ("major > 1", "major < 2"),  # it may be 1.5
        ("major != 1", "major != 2"),
        ("major >= 3", "version < 2"),
        ("version >= '1.9'", "version < '1.10'"),  # as versions they overlap, although as text they do not
        ("a or b", "not a"),
        ("not (a and b)", "a"),
    ],
)
def test_these_can_hold_together(first, second, tmp_path):
    assert exclusive_pairs([first, second], tmp_path) == set()


def random_condition(rng, depth):
    if depth == 0:
        operator = rng.choice(["<", "<=", "==", "!=", ">=", ">"])
        bound = rng.randint(1, 3)
        return rng.choice(["a", "b", f"major {operator} {bound}", f"{bound} {operator} major"])
    left = random_condition(rng, rng.randrange(depth))
    right = random_condition(rng, rng.randrange(depth))
    return rng.choice([f"({left} and {right})", f"({left} or {right})", f"(not {left})"])


@pytest.mark.parametrize("seed", seeds(3))
def test_no_run_passes_two_conditions_that_are_said_to_exclude_each_other(seed, tmp_path):
    rng = random.Random(seed)
    conditions = sorted({random_condition(rng, rng.randrange(4)) for _ in range(60)})
    pairs = exclusive_pairs(conditions, tmp_path)
    assert pairs
    for a, b, doubled in itertools.product([False, True], [False, True], range(1, 8)):
        names = {"a": a, "b": b, "major": doubled / 2}
        passed = [condition for condition in conditions if eval(condition, names)]
        assert not pairs.intersection(itertools.permutations(passed, 2))


@pytest.mark.parametrize(("older", "is_duplicate"), [("engine.MAJOR == 1", False), ("engine.MAJOR <= 2", True)])
def test_a_name_is_a_duplicate_only_if_both_its_conditions_can_hold(older, is_duplicate, cli):
    source = f"""
        import engine

        MODELS = {{}}

        def register(name):
            def add(cls):
                if name in MODELS:
                    raise KeyError(name)
                MODELS[name] = cls
                return cls
            return add

        @register("plain")
        class Plain: ...

        if engine.MAJOR >= 2:
            @register("fused")
            class New: ...

        if {older}:
            @register("fused")
            class Old: ...
    """
    write({"zoo/__init__.py": source})
    rules = [finding["rule"] for finding in cli("check", "zoo", "--format", "json").json]
    assert ("duplicate-registration" in rules) == is_duplicate
