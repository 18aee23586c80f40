"""What the editor is told of a group's option, a `${a.b}` and a `cfg.a.b`."""

from pathlib import Path

import pytest
from kit import write

from indexer.pipeline.config_files import open_config_files
from indexer.pipeline.configs import file_access
from indexer.pipeline.request import make_request
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import absolute, relative

PROJECT = {
    "train.py": """\
        import hydra

        def build(model):
            return model["width"]

        @hydra.main(version_base=None, config_path="conf", config_name="config")
        def main(cfg):
            build(cfg.model)
            other.model
    """,
    "conf/config.yaml": """\
        defaults:
          - model: small
          - experiment: null
        name: run-${model.width}
    """,
    "conf/model/small.yaml": "width: 8\nhalf: ${.width}\n",
    "conf/model/big/wide.yaml": "defaults:\n  - small\nwidth: 512\nheads: 4\n",
    "conf/experiment/first.yaml": "# @package _global_\ndefaults:\n  - override /model: big/wide\n",
    "run.sh": "python train.py experiment=first\n",
}


@pytest.fixture
def sources():
    write(PROJECT)
    request = make_request()
    with open_config_files(request, file_access(request)) as config_files:
        yield config_files.uses.config_sources


def cursor(file, before):
    """Return the place just behind the first occurrence of a text."""
    text = Path(file).read_text()
    lines = text[: text.index(before) + len(before)].split("\n")
    return Location(absolute(file), len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize(
    ("file", "before", "definitions", "summary"),
    [
        ("conf/config.yaml", "model: sm", ["conf/model/small.yaml:1"], "model/small.yaml"),
        ("conf/experiment/first.yaml", "/model: b", ["conf/model/big/wide.yaml:1"], "model/big/wide.yaml"),
        ("conf/model/big/wide.yaml", "- sm", ["conf/model/small.yaml:1"], "model/small.yaml"),
        ("run.sh", "experiment=fi", ["conf/experiment/first.yaml:1"], "experiment/first.yaml"),
        ("conf/config.yaml", "${model.wi", ["conf/model/small.yaml:1", "conf/model/big/wide.yaml:3"], "8"),
        ("conf/model/small.yaml", "${.wi", ["conf/model/small.yaml:1"], "8"),
        ("train.py", 'model["wi', ["conf/model/small.yaml:1", "conf/model/big/wide.yaml:3"], "8"),
        ("train.py", "cfg.mo", ["conf/config.yaml:2", "conf/model/big/wide.yaml:2"], "{width, half}"),
    ],
)
def test_a_word_leads_to_its_definitions(sources, file, before, definitions, summary):
    (meaning,) = filter(None, (source.meaning_at(cursor(file, before)) for source in sources))
    assert [f"{relative(place.file)}:{place.line}" for place in meaning.definitions] == definitions
    assert meaning.summary == summary


@pytest.mark.parametrize(("file", "before"), [("train.py", "other.mo"), ("conf/config.yaml", "name: ru")])
def test_other_words_mean_nothing(sources, file, before):
    assert not any(source.meaning_at(cursor(file, before)) for source in sources)


@pytest.mark.parametrize(
    ("file", "line_of", "typed", "words"),
    [
        ("conf/config.yaml", "- model", "  - model: ", ["big/wide", "small"]),
        ("conf/experiment/first.yaml", "- override", "  - override /model: big/w", ["wide"]),
        ("conf/config.yaml", "name", "name: ${", ["model", "name"]),
        ("conf/config.yaml", "name", "name: ${model.", ["width", "half", "heads"]),
        ("train.py", "build(cfg", "    print(cfg.model.h", ["width", "half", "heads"]),
        ("train.py", "return", "    return model.", ["width", "half", "heads"]),
        ("run.sh", "python", "python train.py +experiment=", ["first"]),
    ],
)
def test_completions(sources, file, line_of, typed, words):
    at = cursor(file, line_of)
    assert [meaning.word for source in sources for meaning in source.completions_at(at, typed)] == words
