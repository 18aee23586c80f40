"""A notebook is a script, and its `!` lines are commands."""

import json
from pathlib import Path

import pytest
from trainer import faults, lay_out, notes


def notebook(*sources, split=True, **layout):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": list(sources[-1:])}]
    for source in sources:
        text = source.splitlines(keepends=True) if split else source
        cells.append({"cell_type": "code", "metadata": {"source": "x"}, "outputs": [], "source": text})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, **layout or {"indent": 1}).encode()


def in_cells(cli):
    """The cell, the line in it, and the text of the file at each finding."""
    rows = [row for row in cli("check", "--format", "json").json if row["severity"] == "error"]
    lines = Path("tour.ipynb").read_text().split("\n")
    return [(row["cell"], row["cell_line"], lines[row["line"] - 1][row["column"] - 1 :][:5]) for row in rows]


CELLS = ["%pip install nets\nfrom nets import NETS", "%%time\nif True:\n    !ls \\\n  -l\n    'é😀', NETS[\"lagre\"]()"]


@pytest.mark.parametrize(
    "saved",
    [
        notebook(*CELLS),
        notebook(*CELLS, split=False, indent=None),
        notebook(*CELLS, indent=2, ensure_ascii=False).replace(b"\n", b"\r\n"),
        notebook(*(cell.replace("\n", "\r\n") for cell in CELLS)),
    ],
    ids=["as Jupyter saves it", "on one line", "with CRLF", "with CRLF in its cells"],
)
def test_a_finding_has_the_place_in_the_file_and_the_cell(saved, cli):
    lay_out({"tour.ipynb": saved})
    assert in_cells(cli) == [(3, 5, "lagre")]
    assert "\n  in cell 3, line 5\n" in cli("check").out


def test_a_cell_may_be_indented_as_a_whole(cli):
    lay_out({"tour.ipynb": notebook("    from nets import NETS", "  (", "\n  # try\n  NETS['smal']", "NETS['lagre']")})
    assert in_cells(cli) == [(4, 3, "smal'"), (5, 1, "lagre")]


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("x = 1\n!python train.py --epochs {x} --net lagre", 2),
        ("%run train.py --net lagre", 1),
        ("%%bash\nNET=lagre\npython train.py --net $NET", 2),
        ("%cd configs\n!cd .. && python train.py --net=lagre", 2),
    ],
)
def test_a_line_for_the_shell_is_a_command(cell, line, cli):
    lay_out({"tour.ipynb": notebook(cell)})
    assert in_cells(cli) == [(2, line, "lagre")]


@pytest.mark.parametrize(
    "cells",
    [
        ["%cd /content/other", "!python train.py --other"],
        ["%%writefile configs/new.yaml\nseed: 2", "!python train.py --config configs/new.yaml"],
        ["%%html\nNETS['lagre']"],
        ["from nets import NETS, register\n@register('mine')\nclass Mine: ...", "NETS['mine']()"],
        ["from nets import register\n@register('small')\nclass Again: ..."],
    ],
)
def test_what_a_notebook_does_for_itself_is_no_finding_and_stays_out_of_the_lockfile(cells, cli, names):
    lay_out({"tour.ipynb": notebook(*cells)})
    assert faults(cli) == []
    assert names() == ["large", "small"]


def test_a_cell_that_does_not_parse_is_a_note_and_the_others_are_checked(cli):
    lay_out({"tour.ipynb": notebook("def f(:", *CELLS), "merged.ipynb": "<<<<<<< HEAD\n{}"})
    assert in_cells(cli) == [(4, 5, "lagre")]
    assert [note.partition(";")[0] for note in notes(cli)] == [
        "some code in merged.ipynb is not checked: it cannot be parsed",
        "some code in tour.ipynb is not checked: it cannot be parsed",
    ]


def test_rename_edits_notebooks_scripts_and_documents_in_place(cli):
    files = {
        "tour.ipynb": notebook('from nets import NETS\nNETS["large"]()', "!python train.py --net large\nx = 1"),
        "run.sh": b"NET=large\npython train.py --net=$NET\n",
        "README.md": b"A large net:\n```\npython train.py --net large\n```\n",
    }
    files["tour.ipynb"] = files["tour.ipynb"].replace(b"--net large", b"--net NAME", 1)  # in the cell of prose
    lay_out(files)
    used = [(row["file"], row["how"]) for row in cli("usages", "large", "--json").json]
    assert used == [("README.md", "command"), ("run.sh", "command"), ("tour.ipynb", "code"), ("tour.ipynb", "code")]
    renamed = cli("rename", "large", "huge", "--write")
    assert renamed.status == 0, renamed.err
    for name, before in files.items():
        assert Path(name).read_bytes() == before.replace(b"large", b"huge").replace(b"A huge", b"A large")
