"""Registries whose keys are groups, with the names one or more dicts further in."""

from kit import write

STORE = """
    from dataclasses import dataclass

    import hidden

    def describe(node): ...

    @dataclass
    class Node:
        name: str
        content: object
        show: object = describe

    NODES = {}

    def store(group, name, content):
        folder = NODES
        for part in filter(None, group.split("/")):
            if part not in folder:
                folder[part] = {}
            folder = folder[part]
        folder[name + ".yaml"] = Node(name + ".yaml", hidden.convert(content), describe)

    class Saw: ...
    class Axe: ...
"""


def test_a_second_member_of_a_group_is_no_duplicate(findings, names):
    source = """
    class Summary:
        def __init__(self, title):
            self.title = title

    PARTS = {}

    def register(cls, group=None):
        if group is None:
            PARTS[cls.__name__] = cls
            return
        if group not in PARTS:
            PARTS[group] = {}
        PARTS[group][cls.__name__] = Summary(cls.__name__)

    class Saw: ...
    class Axe: ...
    class Box: ...

    register(Box)
    register(Saw, "tools")
    register(Axe, "tools")
    """
    write({"shed/__init__.py": source})
    assert "Box" in names()
    assert findings() == []


def test_a_record_that_repeats_its_key_does_not_point_at_a_module_of_that_name(findings):
    calls = """
    store("tools", "saw", "no component")
    """
    write({"shed/__init__.py": STORE + calls, "saw.py": "TEETH = 24"})
    assert findings() == []


def test_the_names_beside_groups_are_listed_as_well_as_those_in_them(cli, names):
    source = """
    PARTS = {}

    def register(name, *groups):
        def add(cls):
            folder = PARTS
            for group in groups:
                folder = folder.setdefault(group, {})
            folder[name] = cls
            return cls
        return add

    @register("box")
    class Box: ...

    @register("saw", "tools")
    class Saw: ...

    @register("drill", "machines", "electric")
    class Drill: ...

    def build():
        return PARTS["box"](), PARTS["tools"]["saw"](), PARTS["boxx"](), PARTS["tools"]["saww"]()
    """
    write({"shed/__init__.py": source})
    assert sorted(names()) == ["box", "drill", "saw"]
    assert [row["message"] for row in cli("check", "--format", "json").json] == [
        "'boxx' is not in shed.PARTS as a part; did you mean 'box'?",
        "'saww' is not in shed.PARTS as a tool; did you mean 'saw'?",
    ]
