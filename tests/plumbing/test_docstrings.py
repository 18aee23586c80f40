"""The summary of a docstring."""

import pytest

from indexer.plumbing.docstrings import summary


@pytest.mark.parametrize(
    ("doc", "expected"),
    [
        ("A maze. It has walls.\n\nAnd a door.", "A maze. It has walls."),
        ("## Description\n\nA maze by A. Turner. It has walls.\n\n## Rewards", "A maze by A. Turner."),
        ("# Maze\n## Description\nA maze\nwith walls.\n\nAnd a door.", "A maze\nwith walls."),
        ("Maze\n====\n\nA maze.", "A maze."),
        ("# Maze", "# Maze"),
        ("#1 of the mazes.\n\nIt has walls.", "#1 of the mazes."),
        ("Parameters\n----------\nsize : int", ""),
    ],
)
def test_the_summary_is_the_first_prose(doc, expected):
    assert summary(doc) == expected
