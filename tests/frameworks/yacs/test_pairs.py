"""The `KEY VALUE` pairs of a command line, judged as the real `merge_from_list` does."""

import pytest
from yacs.config import CfgNode

from indexer.configs.tree import Place, text_at
from indexer.frameworks.yacs.defaults import DeclaredNode, DeclaredValue, Defaults
from indexer.frameworks.yacs.judging import judge_pairs

MODEL = DeclaredNode({"RATE": DeclaredValue(frozenset({float})), "SIZES": DeclaredValue(frozenset({tuple}))})
DEFAULTS = Defaults(DeclaredNode({"MODEL": MODEL}), frozenset({"OLD.KEY"}), {"OLD.RATE": "MODEL.RATE"})


def real_yacs_takes(words):
    node = CfgNode({"MODEL": {"RATE": 0.1, "SIZES": (1,)}})
    node.register_deprecated_key("OLD.KEY")
    node.register_renamed_key("OLD.RATE", "MODEL.RATE")
    try:
        node.merge_from_list(words)
    except (AssertionError, KeyError, ValueError):
        return False
    return True


@pytest.mark.parametrize(
    ("line", "objections"),
    [
        ("MODEL.RATE 1e-3 MODEL.SIZES [1,2]", []),
        ("OLD.KEY 1", []),
        ("MODEL.RATE 1", ["WRONG_TYPE"]),
        ("MODEL 1", ["WRONG_TYPE"]),
        ("MODEL.RAT 0.1 SOLVER.RATE 0.1", ["UNDECLARED", "UNDECLARED"]),
        ("OLD.RATE 0.1", ["RENAMED"]),
    ],
)
def test_pairs(line, objections):
    words = [text_at(word, Place("run.sh")) for word in line.split()]
    assert [refusal.objection.name for refusal in judge_pairs(DEFAULTS, words)] == objections
    assert real_yacs_takes(line.split()) == (not objections)
