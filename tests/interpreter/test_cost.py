"""Work grows no faster than the code asks for. It is counted, never timed."""

import sys

import pytest
from interpreter.simulate import import_main, result_of
from kit import write

from indexer.workspace.environment import Environment


def lines_run(directory, source):
    """How many lines of our own it takes to follow a program, so that work which pays no steps counts too."""
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += 1
        return tally if "interpreter" in frame.f_code.co_filename else None

    write({"main.py": source}, directory)
    before = sys.gettrace()
    sys.settrace(tally)
    try:
        machine, main = import_main(directory)
    finally:
        sys.settrace(before)
    return result_of(machine, main), count


@pytest.mark.parametrize(
    ("start", "add"), [("set()", "items.add(n)"), ("[]", "items.append(n)"), ("{}", "items[n] = n")]
)
def test_adding_items_one_by_one_is_linear(start, add, tmp_path):
    source = "items = {}\nfor n in range({}): {}\nresult = len(items)\n"
    few, little = lines_run(tmp_path / "few", source.format(start, 200, add))
    many, much = lines_run(tmp_path / "many", source.format(start, 800, add))
    assert (few, many) == (200, 800)
    assert much < 4.5 * little


def test_a_dependency_is_read_only_as_far_as_it_is_needed(tmp_path):
    installed = {
        "big/__init__.py": "from big import heavy\nfrom big.base import Base\n",
        "big/base.py": "import big.heavy\nclass Base:\n    kind = 'base'\n",
        "big/heavy.py": "",
    }
    write(installed, tmp_path / "site")
    write({"main.py": "import big\nclass A(big.Base): pass\nbig.heavy.compute(1)\nresult = A.kind\n"}, tmp_path / "zoo")
    machine, main = import_main(tmp_path / "zoo", Environment(((tmp_path / "site").as_posix(),)))
    assert result_of(machine, main) == "base"
    assert not any(path.endswith("heavy.py") for path in machine.library.installed)


def test_a_search_that_doubles_under_undecided_conditions_is_cut_off(tmp_path):
    source = """
        import outside
        def search(depth):
            if depth and outside.fits(depth):
                search(depth - 1)
            if depth and outside.fits(-depth):
                search(depth - 1)
        search(DEPTH)
        result = "reached"
    """
    _, shallow = lines_run(tmp_path / "shallow", source.replace("DEPTH", "8"))
    result, deep = lines_run(tmp_path / "deep", source.replace("DEPTH", "30"))
    assert result == "reached"
    assert deep < 3 * shallow
