"""A run that has spent too long in calls that register nothing stops following the costliest of them."""

from kit import write

from indexer.interpreter import thrift

ZOO = """
    TOOLS = {}

    def tool(name):
        def add(cls):
            TOOLS[name] = cls
            return cls
        return add

    def slow_name(number):
        for _ in range(50):
            pass
        return f"slow{number}"

    @tool(slow_name(1))
    class First: ...

    @tool(slow_name(2))
    class Second: ...

    @tool("plain")
    class Third: ...
"""


def test_within_the_limit_every_call_is_followed(names):
    write({"shop/__init__.py": ZOO})
    assert names("shop", "--no-cache") == ["plain", "slow1", "slow2"]


def test_past_it_what_registers_is_still_followed_and_a_lost_name_is_reported(names, cli, monkeypatch):
    monkeypatch.setattr(thrift, "FRUITLESS_STEPS", 0)
    monkeypatch.setattr(thrift, "STEPS_PER_NAME", 0)
    monkeypatch.setattr(thrift, "FRUITLESS_STEPS_PER_FUNCTION", 40)
    write({"shop/__init__.py": ZOO})
    assert names("shop", "--no-cache") == ["plain", "slow1"]
    assert "dynamic-registration" in [
        finding["rule"] for finding in cli("check", "--no-cache", "--format", "json").json
    ]


NESTED = """
    import outside

    TOOLS = {}

    def slow_name():
        for _ in range(4000):
            pass
        return "slow"

    def add(cls):
        if %s:
            TOOLS[slow_name()] = cls
        TOOLS[cls.__name__] = cls
        return cls

    @add
    class Saw: ...

    @add
    class Axe: ...
"""


def test_a_costly_call_is_followed_under_one_undecided_condition(names):
    write({"shop/__init__.py": NESTED % "outside.a"})
    assert set(names("shop")) == {"Axe", "Saw", "slow"}


def test_under_several_it_is_given_up_and_the_lost_name_is_reported(names, findings):
    write({"shop/__init__.py": NESTED % "outside.a:\n          if outside.b:\n           if outside.c"})
    assert set(names("shop")) == {"Axe", "Saw"}
    assert "dynamic-registration" in [rule for rule, _ in findings("shop")]
