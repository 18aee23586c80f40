"""Format 2 loses nothing, keeps its lines short, and gives a small diff for a small edit."""

import difflib
import random

import pytest
from kit import seeds
from made_up_records import class_record, docstring, random_records, reworded, text_of_lock

from indexer.lock import file as lockfile
from indexer.lock.build import Build
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, Field, FunctionRecord, Method, ParameterRecord, Registration, Shape


def read_back(records):
    return sorted(map(repr, Index(text_of_lock(records), "zoo-index.lock").records()))


def changed_bytes(before, after):
    lines = difflib.unified_diff(text_of_lock(before).splitlines(), text_of_lock(after).splitlines(), n=0)
    return sum(len(line) for line in lines if not line.startswith("@@"))


@pytest.mark.parametrize("seed", seeds(20))
def test_records_come_back_as_they_were(seed):
    records = random_records(random.Random(seed), odd=True)
    assert read_back(records) == sorted(map(repr, records))


@pytest.mark.parametrize(
    "record",
    [
        FunctionRecord("a.f", Method("other", (ParameterRecord("x", "1", "Literal['a = b']"),)), "src/a.py"),
        FunctionRecord("a.f", Method("f", (ParameterRecord("x", "lambda a, b: (a)", kind="positional"),), doc="")),
        FunctionRecord("f", Method("f", (ParameterRecord("x", kind="keyword"),), returns="(a)"), "b.py"),
        ClassRecord("a.B", "a/__init__.py", exports=("c.B", "c.Other"), doc="\n    \n    \n        x\\n    y $abcd"),
        ClassRecord("a.B", fields=(Field("x", default=1), Field("y", default=1.0, default_source="1."))),
        ClassRecord("a.B", fields=(Field("x", shape=Shape("literal", values=(0, "a") * 400)),), doc="same.\n\n" * 300),
        Registration("a:b", "c in d", "e f", "g.H", "g.py"),
        Registration("kind", 'a:"b"\n    in c', "d", None, "e.py"),
        Build(tuple(f"root{number}" for number in range(200))),
    ],
    ids=lambda record: repr(record)[:50],
)
def test_an_odd_record_comes_back_as_it_was(record):
    assert read_back([record]) == [repr(record)]


def test_a_wrapped_build_is_found_in_a_damaged_lockfile(tmp_path):
    build = Build(tuple(f"root{number}" for number in range(200)))
    (tmp_path / "cut.lock").write_text(text_of_lock([build]).removesuffix("end\n"))
    assert lockfile.recorded_build(str(tmp_path / "cut.lock")) == build


@pytest.mark.parametrize("seed", seeds(3))
def test_the_order_of_the_records_plays_no_part(seed):
    rng = random.Random(seed)
    records = random_records(rng, odd=True)
    assert text_of_lock(rng.sample(records, len(records))) == text_of_lock(records)


@pytest.mark.parametrize("seed", seeds(3))
def test_lines_are_short_and_no_hook_would_change_them(seed):
    text = text_of_lock(random_records(random.Random(seed), odd=True))
    lines = text.splitlines()
    assert lines == text.split("\n")[:-1] == [line.rstrip() for line in lines]
    assert max(map(len, lines)) <= 500


def test_repeated_text_is_stored_once():
    entry = "    init_cfg (dict): How the weights are set at the start."
    classes = [ClassRecord(f"a.C{number}", doc=f"Part {number}.\n\nArgs:\n{entry}") for number in range(9)]
    assert text_of_lock(classes).count("How the weights are set") == 1


@pytest.mark.parametrize("seed", seeds(10))
def test_one_word_in_a_long_docstring_makes_a_small_diff(seed):
    rng = random.Random(seed)
    others = random_records(rng, odd=False)
    long_doc = docstring(rng, entries=80)
    twin = class_record(rng, "zoo.Twin", doc=long_doc)  # so that the edit also ends the sharing of some text
    before = ClassRecord("zoo.Edited", doc=long_doc)
    after = ClassRecord("zoo.Edited", doc=reworded(rng, long_doc))
    assert len(long_doc) > 5000
    assert 0 < changed_bytes([*others, twin, before], [*others, twin, after]) < 2000
