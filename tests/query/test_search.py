"""`search`, from the lockfile."""

import pytest
from kit import SEARCHED_ZOO, python, zoo


@pytest.fixture
def search(cli, index):
    zoo(**SEARCHED_ZOO)
    index("zoo")
    return lambda *words: [
        tuple(hit.values())[1:] for hit in cli("search", *words, "--json").json if hit["kind"] != "config"
    ]


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("otter", ("otter", "name", "otter")),
        ("Sea-Otter", ("sea_otter", "name", "sea_otter")),
        ("num_experts", ("otter", "field", "mixture.num_experts")),
        ("embedding_dropout_rate", ("otter", "field", "pdrop: embedding_dropout_rate")),
        ("OtterConfig", ("otter", "config", "OtterConfig")),
        ("whiskers", ("sea_otter", "parameter", "whiskers")),
        ("kelp", ("sea_otter", "doc", "It sleeps in kelp.")),
        ("otter routed", ("otter", "doc", "mixture.num_experts: How many a token is routed among.")),
        ("Swimmer", ("Swimmer", "name", "Swimmer")),
    ],
)
def test_the_best_hit_says_what_matched(text, best, search):
    assert search(text)[0] == best


@pytest.mark.parametrize("text", ["otetr", "oter", "ottter", "otler"])
def test_one_typo_is_forgiven(text, search):
    assert search(text)[0] == ("otter", "name", "otter", True)  # which says that it is a guess


def test_a_whole_name_comes_before_its_start_and_then_its_middle(search):
    assert [name for name, matched, _ in search("otter") if matched == "name"][:3] == [
        "otter",
        "otterhound",
        "sea_otter",
    ]


def test_what_finds_nothing_says_so(search, cli):
    assert search("elp") == search("otter", "(.*") == []
    assert (cli("search", "walrus").status, cli("search", "walrus").err) == (0, "nothing matches 'walrus'\n")
    assert [cli("search", text).status for text in (" ", "x" * 201)] == [2, 2]


def test_a_yaml_config_finds_its_model(sample, cli):
    assert cli("search", "vit_tiny", "--json").json == [
        {"kind": "model", "name": "vit", "matched": "yaml", "text": "vit_tiny"}
    ]


def test_queries_import_neither_networkx_nor_libcst(sample):
    code = """
        import contextlib, io, json, sys
        from indexer.cli import run
        with contextlib.redirect_stdout(io.StringIO()):
            statuses = [run(args) for args in (["search", "gptj"], ["describe", "gptj"], ["list"], ["registries"], ["--help"])]
        print(json.dumps([statuses, sorted({"networkx", "libcst", "indexer.cli.build"} & set(sys.modules))]))
    """
    assert python(code) == [[0] * 5, []]
