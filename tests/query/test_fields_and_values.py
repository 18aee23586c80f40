"""`describe NAME.FIELD`, and `search KEY=VALUE`."""

import shutil

import pytest
from kit import SEARCHED_ZOO, write, zoo


@pytest.fixture
def otters(index):
    zoo(**SEARCHED_ZOO)
    write(
        {
            "configs/river.yaml": "model:\n  pdrop: 1e-1\n  mixture: {num_experts: 4}\n",
            "configs/base.py": "model = dict(type='sea_otter', whiskers=40)\n",
            "configs/heir.py": "_base_ = 'base.py'  # it inherits whiskers\n",
        }
    )
    index(".")


@pytest.mark.parametrize(
    ("name", "kind", "key", "default"),
    [
        ("otter.pdrop", "field", "pdrop", "0.1"),
        ("otter.embedding_dropout_rate", "field", "pdrop", "0.1"),
        ("model:otter.mixture.num_experts", "field", "num_experts", "1"),
        ("OtterConfig.vocabulary", "field", "vocabulary", None),
        ("sea_otter.whiskers", "parameter", "whiskers", "40"),
    ],
)
def test_one_field_is_described(name, kind, key, default, otters, cli):
    answer = cli("describe", name, "--json").json
    assert (answer["kind"], answer["key"], answer["default_source"]) == (kind, key, default)
    assert f"search {key}=" in cli("describe", name).out


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("otter.vocabluary", "otter has no field 'vocabluary'; did you mean 'vocabulary'?"),
        ("otter.mixture.nope", "otter.mixture has no field 'nope'; its fields are num_experts"),
        ("otter.num_experts", "did you mean otter.mixture.num_experts?"),
        ("otter.pdrop.rate", "otter.pdrop has no field 'rate'; its type is no config"),
        ("sea_otter.wiskers", "sea_otter has no parameter 'wiskers'; did you mean 'whiskers'?"),
        ("walrus.tusks", "walrus.tusks is not indexed"),
    ],
)
def test_a_field_that_is_not_there_is_named(name, message, otters, cli):
    done = cli("describe", name)
    assert (done.status, message in done.err) == (2, True)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("pdrop=0.1", ["otter", "configs/river.yaml"]),
        ("embedding_dropout_rate=0.1", ["otter"]),
        ("num_experts=4", ["configs/river.yaml"]),
        ("num_experts=true", []),
        ("mixture.num_experts=", ["otter", "configs/river.yaml"]),
        ("model.num_experts=", []),
        ("pdrop=0.1 num_experts=1", ["otter"]),
        ("whiskers=40", ["configs/base.py"]),
        ("type=Sea_Otter", ["configs/base.py"]),
        ("pdrop=0.1 configs/river", ["configs/river.yaml"]),
    ],
)
def test_a_value_is_found_in_defaults_and_in_the_config_that_writes_it(words, expected, otters, cli):
    hits = cli("search", *words.split(), "--json").json
    assert [hit["name"] for hit in hits if hit["kind"] != "config"] == expected


def test_a_search_for_a_value_says_what_it_could_not_look_at(otters, cli):
    write({"configs/broken.yaml": "pdrop: [0.1\n"})
    done = cli("search", "pdrop=0.1")
    assert "configs/river.yaml:2  model.pdrop = " in done.out
    assert "configs/broken.yaml" in done.err


def test_without_the_sources_the_defaults_are_still_searched(sample, cli):
    shutil.rmtree("modelzoo")
    done = cli("search", "pooling=mean")
    assert "default pooling = 'mean'" in done.out
    assert "no config was searched" in done.err


@pytest.mark.parametrize("doc", ["grouped query attention", "grouped-query attention", "grouped_query attention"])
def test_a_hyphen_makes_no_difference_on_either_side(doc, index, cli):
    zoo(heron=f'@registry.register_model("heron")\nclass Heron:\n    "It has {doc}."\n')
    index("zoo")
    for text in ("grouped query attention", "grouped-query"):
        assert [hit["name"] for hit in cli("search", text, "--json").json] == ["heron"]
