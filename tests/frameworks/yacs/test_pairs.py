"""`--set` on a yacs config gives and refuses what the real `merge_from_list` does."""

import json
import runpy
import shlex

import pytest
from kit import write

PROJECT = {
    "train.py": """
        import sys
        from yacs.config import CfgNode

        def load(path, words):
            settings = CfgNode({"MODEL": {"RATE": 0.1, "SIZES": (1,), "NAME": "plain", "NOTE": None, "LIMIT": 1}})
            settings.EXTRA = CfgNode(new_allowed=True)
            settings.register_deprecated_key("OLD.KEY")
            settings.register_renamed_key("OLD.RATE", "MODEL.RATE")
            settings.merge_from_file(path)
            settings.merge_from_list(words)
            return settings

        if __name__ == "__main__":
            load(sys.argv[1], sys.argv[2:])
    """,
    "small.yaml": """
        MODEL: {RATE: 0.5, SIZES: [2], NAME: small, NOTE: 3, LIMIT: null}
        EXTRA: {GIVEN: 1}
    """,
}


def by_yacs(words):
    try:
        return json.loads(json.dumps(runpy.run_path("train.py")["load"]("small.yaml", words)))
    except (AssertionError, KeyError, ValueError):
        return None


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("MODEL.RATE 1e-3 MODEL.SIZES (1,2) MODEL.NAME a/b=c EXTRA.GIVEN 2", None),
        ("MODEL.LIMIT text", None),
        ("MODEL.RATE None MODEL.RATE 1", None),
        ("MODEL.NOTE text", "MODEL.NOTE is a str here and an int"),
        ("MODEL.RATE 1", "write it with a decimal point"),
        ("MODEL 1", "MODEL is an int here and a section"),
        ("MODEL.RAET 0.1", "declare no MODEL.RAET; did you mean 'RATE'?"),
        ("EXTRA.NEW 1", "declare no EXTRA.NEW"),
        ("OLD.RATE 0.1", "write MODEL.RATE"),
        ("MODEL.RATE", "MODEL.RATE has no value"),
    ],
)
def test_pairs_are_merged_as_in_yacs(cli, line, complaint):
    write(PROJECT)
    words = shlex.split(line)
    result = cli("config", "small.yaml", "--json", *(f"--set={word}" for word in words))
    assert result.json == by_yacs(words)
    assert complaint in result.err if complaint else result.status == 0


def test_validate_takes_a_pair_as_one_word(cli):
    write(PROJECT)
    assert cli("validate", "small.yaml", "--set", "MODEL.RATE=0.2", "--set", "OLD.KEY=1").status == 0
    (finding,) = cli("validate", "small.yaml", "--set", "MODEL.RAET=0.2", "--format", "json").json
    (same,) = cli("validate", "--set", "OLD.KEY=1", "MODEL.RAET=0.2", "small.yaml", "--format", "json").json
    assert same["message"] == finding["message"]
    assert (finding["rule"], finding["severity"]) == ("unknown-key", "error")
