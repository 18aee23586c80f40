"""A range, and a listing of files, is not the tuple of its items."""

import pytest
from interpreter.simulate import UNKNOWN, simulate
from kit import write


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("f'span-{range(3)}'", "span-range(0, 3)"),
        ("str([range(1, 9, 2)[1:]])", "[range(3, 9, 2)]"),
        ("[range(2) == (0, 1), range(2) == range(0, 2), range(0) == range(4, 2)]", [False, True, True]),
        ("[isinstance(range(2), tuple), isinstance(range(2), range)]", [False, True]),
        ("[len(range(5)), range(5)[-1], range(2, 5).index(3), bool(range(0))]", [5, 4, 1, False]),
        ("[2 in range(3), 'a' in range(3), (0, 1) in {range(2): 1}]", [True, False, False]),
        ("[*reversed(range(3)), *range(1)]", [2, 1, 0, 0]),
        ("range(2)", UNKNOWN),  # it is no JSON data
        ("bool(Path(__file__).parent.glob('*.txt'))", True),
        ("next(Path(__file__).parent.iterdir()).name", "main.py"),
    ],
)
def test_the_value_is_pythons(expression, expected, tmp_path):
    write({"main.py": f"from pathlib import Path\nresult = {expression}\n"}, tmp_path)
    assert simulate(tmp_path) == expected
