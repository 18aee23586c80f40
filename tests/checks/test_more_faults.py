"""More faults never give fewer findings: a second, a third and a tenth of one kind are each reported."""

import os
import random
import string

import pytest
import small_zoos
from kit import ORCHARD, TABLE_ZOO, seeds
from small_zoos import lay_out


def slips_of(name, generator):
    """Return ten different misspellings of a name."""
    position = generator.randrange(1, len(name))
    return [name[:position] + letter + name[position:] for letter in generator.sample("bcdfgjkpqvwxz", 10)]


def strange_words(generator):
    return ["".join(generator.choices(string.ascii_lowercase, k=9)) for _ in range(10)]


def each_in_a_file(path, text):
    return lambda words: [
        (path.replace("*", str(number)), text.replace("*", word)) for number, word in enumerate(words)
    ]


def all_in_one_file(path, after, text):
    return lambda words: [(path, after, after + "".join(text.replace("*", word) for word in words))]


def two_files_each(words):
    text = "from farm.registry import register\n@register('*')\nclass Shed: ...\n"
    edits = each_in_a_file("farm/models/one*.py", text)(words) + each_in_a_file("farm/models/two*.py", text)(words)
    imports = "".join(f"from . import one{number}, two{number}\n" for number in range(len(words)))
    return [*edits, ("farm/models/__init__.py", "barn\n", f"barn\n{imports}")]


FARM = small_zoos.HOME_GROWN
# Each kind has a zoo, the name that is misspelt (or None, for words that are like no name), and its edits.
KINDS = {
    "misspelt name in a config": (FARM, "hayloft", each_in_a_file("configs/*.yaml", "model: {name: *}\n")),
    "strange name in a config": (FARM, None, each_in_a_file("configs/*.yaml", "model: {name: *}\n")),
    "strange name in code": (FARM, None, all_in_one_file("train.py", "    pass\n", "    create('*')\n")),
    "unknown key": (FARM, None, all_in_one_file("configs/barn.yaml", "    doors: 2\n", "    *: 1\n")),
    "missing base": (FARM, None, each_in_a_file("configs/*.yaml", "_base_: *.yaml\n")),
    "broken import": (FARM, None, all_in_one_file("farm/models/__init__.py", "barn\n", "from .* import Shed\n")),
    "duplicate": (FARM, None, two_files_each),
    "forgotten file": (
        FARM,
        None,
        each_in_a_file("farm/models/shed*.py", "from farm.registry import register\n@register('*')\nclass Shed: ...\n"),
    ),
    "undeclared key": (small_zoos.DETECTRON, None, all_in_one_file("configs/otter.yaml", "MODEL:\n", "  *: 1\n")),
    "name in a Python config": (ORCHARD, "long", each_in_a_file("configs/c*.py", "model = dict(type='Tree', stem=dict(type='*'))\n")),
    "missing target": (small_zoos.HYDRA, None, each_in_a_file("conf/model/m*.yaml", "_target_: src.models.tide.*\n")),
    "key in a params file": (
        TABLE_ZOO,
        None,
        all_in_one_file("zoo/models/big/configs/params_base.yaml", "name: big", ", *: 1"),
    ),
    "copied model": (
        TABLE_ZOO,
        None,
        lambda words: [(f"zoo/models/{word}/model.py", TABLE_ZOO["zoo/models/small/model.py"]) for word in words],
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", seeds(1))
def test_each_further_fault_of_a_kind_is_reported_with_the_earlier_ones(kind, seed, cli, monkeypatch):
    files, name, edits_for = KINDS[kind]
    generator = random.Random(f"{kind} {seed}")
    words = slips_of(name, generator) if name else strange_words(generator)
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("../site"))
    earlier = set()
    for count in (1, 2, 3, 10):
        lay_out(files, *edits_for(words[:count]))
        rows = [row for row in cli("check", "--format", "json").json if row["severity"] != "note"]
        found = {(word, row["severity"]) for word in words for row in rows if word in row["message"]}
        assert {word for word, _ in found} == set(words[:count])
        assert earlier <= found  # nor does an error turn into a warning
        earlier = found
