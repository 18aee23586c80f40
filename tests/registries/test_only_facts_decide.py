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
