import pytest

from indexer.plumbing.spelling import intended

KNOWN = ["saw", "drill", "humming", "build_otter_backbone", "mse"]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("dril", ["drill"]),
        ("dirll", ["drill"]),
        ("drell", ["drill"]),
        ("saww", ["saw"]),
        ("MSE", ["mse"]),
        ("biuld_oter_backbone", ["build_otter_backbone"]),
        ("drill", []),
        ("mae", []),
        ("hamring", []),
        ("build_beaver_backbone", []),
        ("", []),
    ],
)
def test_a_slip_is_one_edit_or_two_in_a_long_word(word, expected):
    assert intended(word, KNOWN) == expected
