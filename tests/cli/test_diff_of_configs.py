"""`diff A B`, where both are configs."""

import shutil

import pytest
from kit import write

BASE = """
    model = dict(type="Net", depth=50, sizes=(1, 2))
    pipeline = [dict(type="Load"), dict(type="Resize", scale=8), dict(type="Pack")]
"""


def test_values_are_compared_with_the_bases_merged(cli):
    write({"base.py": BASE, "deep.py": '_base_ = "base.py"\nmodel = dict(depth=101, frozen=True)\n'})
    assert cli("diff", "base.py", "deep.py").out.splitlines() == [
        "2 differences.",
        "  ~ model.depth: 50 -> 101",
        "  + model.frozen: True",
    ]
    assert cli("diff", "deep.py", "base.py", "--json").json == [
        {"change": "changed", "key": "model.depth", "path": ["model", "depth"], "old": 101, "new": 50},
        {"change": "removed", "key": "model.frozen", "path": ["model", "frozen"], "old": True},
    ]
    assert "- changed `model.depth`: `50` -> `101`" in cli("diff", "base.py", "deep.py", "--format", "markdown").out


def test_a_step_put_into_a_list_does_not_change_those_after_it(cli):
    write(
        {
            "a.py": BASE,
            "b.py": BASE.replace('dict(type="Resize", scale=8)', 'dict(type="Flip"), dict(type="Resize", scale=9)'),
        }
    )
    assert cli("diff", "a.py", "b.py").out.splitlines()[1:] == [
        "  + pipeline.1: {'type': 'Flip'}",
        "  ~ pipeline.2.scale: 8 -> 9",
    ]


@pytest.mark.parametrize(
    ("json", "last_line"),
    [
        ('{"b": null, "a": 1}', "No differences."),
        ('{"a": true, "b": null}', "  ~ a: 1 -> True"),
        ('{"a": 1}', "  - b: None"),
    ],
)
def test_formats_and_order_do_not_count_but_types_and_nulls_do(json, last_line, cli):
    write({"a.yaml": "a: 1\nb:\n", "b.json": json})
    assert cli("diff", "a.yaml", "b.json").out.splitlines()[-1] == last_line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.yaml"], "a.yaml is a config; name a second one"),
        (["HEAD", "a.yaml"], "HEAD is no file, and a config can be compared only with another"),
        (["a.yaml", "broken.yaml"], "broken.yaml:"),
    ],
)
def test_what_cannot_be_compared_is_named(arguments, message, cli):
    write({"a.yaml": "a: 1\n", "broken.yaml": "a: [1\n"})
    done = cli("diff", *arguments)
    assert (done.status, message in done.err) == (2, True)


def test_a_lockfile_may_be_named_like_a_config(sample, cli):
    shutil.copy("zoo-index.lock", "old.json")
    assert cli("diff", "old.json", "zoo-index.lock").out == "No changes.\n"
