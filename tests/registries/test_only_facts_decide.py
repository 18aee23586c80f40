"""What is a registry, and what is wrong with one, follows from what code does: never from counts, spelling or remarks."""

import pytest
from kit import write

DUPLICATE = [("duplicate-registration", "error")]


@pytest.mark.parametrize("settings", [1, 3, 10])
def test_constants_beside_decorated_classes_hide_no_duplicate(settings, findings):
    source = f"""
        KIT = {{}}
        def keep(name, value):
            KIT[name] = value
        def tool(name):
            return lambda cls: keep(name, cls)
        for number in range({settings}):
            keep(f"size{{number}}", number)
        @tool("saw")
        class Saw: ...
        @tool("saw")
        class Jigsaw: ...
    """
    write({"shed/__init__.py": source})
    assert findings("shed") == DUPLICATE


@pytest.mark.parametrize(("use", "expected"), [("KIT[name]()", ["saw", "size", "weight"]), ("KIT[name]", [])])
def test_a_table_of_mixed_values_counts_if_its_entries_are_called(use, expected, index):
    source = f"""
        class Saw: ...
        KIT = {{"saw": Saw, "size": 3, "weight": 4}}
        OTHER = {{"other": Saw}}
        def take(name):
            return {use}
        def take_other(name):
            return OTHER[name]
    """
    write({"shed/__init__.py": source})
    assert [row["name"] for row in index("shed") if row["registry"] == "shed.KIT"] == expected
