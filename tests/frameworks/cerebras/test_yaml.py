"""A params file is read as PyYAML reads it, and a pattern as pydantic matches it."""

import random

import pydantic
import pytest
import yaml
from kit import seeds, write

from indexer.frameworks.cerebras import patterns
from indexer.source import yamltree

PIECES = [
    "a", "b", "1", "1e-4", ": ", ":", ", ", " ", "\t", "\n", "\n  ", "- ", "? ", "?", "[", "]", "{", "}", "&x ", "*x ",
    "<<: ", "=", "# c", "---\n", "...\n", "|", "'", '"', "!!str ", "!!map ", "!!seq ", "!!int ", "! ", "%YAML 1.2\n",
    '"\\UFFFFFFFF"', "~", "\r\n",
]  # fmt: skip
FRAMES = ["k: @", "k: [@]", "k: {@}", "k: &x {a: 1}\nj: @", "k:\n  @\nj: 1", "@\nk: 1"]


def loaded(text):
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, OverflowError, LookupError):
        return None


@pytest.mark.parametrize("seed", seeds(2))
def test_yaml_is_read_as_safe_load_reads_it(seed):
    rng, readable = random.Random(seed), 0
    for _ in range(1000):
        text = rng.choice(FRAMES).replace("@", "".join(rng.choices(PIECES, k=rng.randint(1, 5))))
        try:
            ours = yamltree.read(text.encode(), exact=True).root.plain()
        except yamltree.YamlError as error:
            if "cyclic" in error.problem:
                continue
            ours = None
        assert ours == loaded(text), text
        readable += ours is not None
    assert 100 < readable < 900


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        ("a: 1\nb: 2\t# steps\n", 2, "tab"),
        ("a: 1\n---\n", 2, "second YAML document"),
        ("a: &x 1\nb: &x 2\n", 2, "&x is defined twice"),
        ("a: 1\nb: =\n", 2, "quote it"),
        ("a: 1\nb: !!map [1]\n", 2, "!!map is not allowed"),
        ('a: 1\nb: "\\UFFFFFFFF"\n', 2, "out of range"),
    ],
)
def test_what_the_zoos_loader_refuses_is_named(content, line, said, sample, cli):
    write({"params.yaml": content})
    (finding,) = cli("validate", "params.yaml", "--format", "json").json
    assert (finding["rule"], finding["line"]) == ("invalid-yaml", line) and said in finding["message"]


ATOMS = [
    "a",
    "b",
    ".",
    "[ab]",
    "[^a]",
    "[a-c_]",
    r"\d",
    r"\w",
    r"\S",
    r"\.",
    "^",
    "$",
    "(a|b_)",
    "(?:a*)",
    r"\b",
    "(|1)",
]
REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,2}", "*?", "|"]


@pytest.mark.parametrize("seed", seeds(1))
def test_a_pattern_fails_only_where_pydantic_finds_no_match(seed):
    rng, failures = random.Random(seed), 0
    for _ in range(200):
        pattern = "".join(rng.choice(ATOMS) + rng.choice(REPEATS) for _ in range(rng.randint(1, 4)))
        adapter = pydantic.TypeAdapter(pydantic.constr(pattern=pattern))
        for text in ("".join(rng.choices("ab_1. ", k=rng.randrange(5))) for _ in range(10)):
            if patterns.fails(pattern, text):
                failures += 1
                with pytest.raises(pydantic.ValidationError):
                    adapter.validate_python(text)
    assert failures > 300
